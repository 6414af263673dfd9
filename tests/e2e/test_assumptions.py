"""What rewrites take for granted is named, reported, and can be withdrawn; the result is then right without it."""

import numpy as np
import pytest
from harness import EXPORTS, check, fuseopt, normal, optimize, parse

LOWEST = np.finfo(np.float32).min
TARGETS = ["onnx", "ort"]


def attention(masking, mask="float[B,1,S,L] m", elem="float", **weights):
    heads = f"{elem}[B,2,S,4] q, {elem}[B,2,L,4] k, {elem}[B,2,L,4] v"
    body = f"t = Transpose<perm=[0,1,3,2]>(k) a = MatMul(q, t) {masking} p = Softmax(b) y = MatMul(p, v)"
    return parse(f"g ({heads}, {mask}) => ({elem}[B,2,S,4] y) {{ {body} }}", opset=18, **weights)


def heads(batch=2, dtype=np.float32):
    return {name: normal(batch, 2, 3, 4, seed=seed, dtype=dtype) for seed, name in enumerate("qkv")}


def rows(*values, dtype=np.float32):
    return np.broadcast_to(np.array(values, dtype), (2, 1, 3, 3)).copy()


@pytest.mark.parametrize("target", TARGETS)
def test_a_wholly_masked_row_keeps_its_equal_weights(target):
    mask = rows([LOWEST] * 3, [LOWEST, -np.inf, LOWEST], [0, -1.5, LOWEST])
    result = check(attention("b = Add(a, m)"), "--target", target, feeds=[{**heads(), "m": mask}])
    assert result.ops["Softmax"] == 0


@pytest.mark.parametrize("fill", [LOWEST, -1e9, -1e30])
@pytest.mark.parametrize("masking", ["b = Where(m, a, fill)", "w = Where(m, zero, fill) b = Add(a, w)"])
def test_a_row_that_is_all_fill_costs_no_further_node(masking, fill):
    model = attention(masking, "bool[B,1,S,L] m", fill=np.float32(fill), zero=np.float32(0))
    result = check(model, feeds=[{**heads(), "m": rows([0, 0, 0], [1, 0, 0], [1, 1, 1], dtype=bool)}])
    assert (result.ops["Attention"], result.ops["Where"], result.ops["Equal"]) == (1, 1, 0)


def hidden_nan():
    feed = {**heads(), "m": rows(*[[1, 1, 0]] * 3, dtype=bool)}
    feed["k"][:, :, 2] = np.nan
    return attention("b = Where(m, a, fill)", "bool[B,1,S,L] m", fill=np.float32(-np.inf)), feed


def guarded_nan():
    model = attention("b = Add(a, zero)", zero=np.float32(0))
    model.graph.node[-1].input[0] = "safe"
    guard = parse("g () => () { bad = IsNaN(p) safe = Where(bad, zero, p) }").graph.node
    for node in guard:
        model.graph.node.insert(len(model.graph.node) - 1, node)
    feed = {**heads(), "m": rows(0, 0, 0)}
    feed["q"][0, 0, 0] = np.nan
    return model, feed


def empty_batch():
    return attention("b = Add(a, m)"), {**heads(0), "m": np.zeros((0, 1, 3, 3), np.float32)}


def no_visible_key():
    return attention("b = Add(a, m)"), {**heads(), "m": rows([-np.inf] * 3, [0] * 3, [0] * 3)}


def half_mask():
    mask = rows([-65504] * 3, [0] * 3, [0] * 3, dtype=np.float16)
    return attention("b = Add(a, m)", "float16[B,1,S,L] m", "float16"), {**heads(dtype=np.float16), "m": mask}


def rounding_sum():
    body = "s = Add(x, big) t = Add(s, r) y = LayerNormalization(t, g)"
    model = parse(
        f"g (float[B,8] x, float[B,8] r) => (float[B,8] y) {{ {body} }}", big=np.full(8, 2**24, np.float32), g=normal(8)
    )
    return model, {"x": normal(2, 8) * 4, "r": np.full((2, 8), -(2**24), np.float32)}


def rounding_bias():
    body = "c = Conv(x, w, big) y = Add(c, back)"
    big = np.full(2, 2**24, np.float32)
    model = parse(
        f"g (float[1,2,4] x) => (float[1,2,4] y) {{ {body} }}", w=normal(2, 2, 1), big=big, back=-big[:, None]
    )
    return model, {"x": normal(1, 2, 4) * 4}


def rounding_masks():
    model = attention("c = Add(a, m) n = Neg(m) b = Add(c, n)")
    return model, {**heads(), "m": rows(-1e8, -1e8, 0)}


def flat_rows():
    body = """m = ReduceMean(x, last) d = Sub(x, m) s = Mul(d, d) v = ReduceMean(s, last)
        e = Add(v, eps) r = Sqrt(e) y = Div(d, r)"""
    model = parse(f"g (float[B,64] x) => (float[B,64] y) {{ {body} }}", opset=18, last=[-1], eps=np.float32(1e-5))
    return model, {"x": normal(2, 64) + 4096}


@pytest.mark.parametrize(
    ("case", "name"),
    [
        (hidden_nan, "finite-masked"),
        (guarded_nan, "finite-masked"),
        (empty_batch, "nonempty"),
        (no_visible_key, "nonempty"),
        (half_mask, "regrouping"),
        (rounding_sum, "regrouping"),
        (rounding_bias, "regrouping"),
        (rounding_masks, "regrouping"),
        (flat_rows, "well-conditioned"),
    ],
)
def test_an_assumption_is_reported_and_can_be_withdrawn(case, name):
    model, feed = case()
    granted = optimize(model, "--target", "ort")
    assert name in granted.report["assumptions"]
    assert name in next(line for line in granted.summary.splitlines() if line.startswith("  assumes"))
    for flags in (["--strict"], ["--no-assume", name]):
        for target in TARGETS:
            assert name not in check(model, "--target", target, *flags, feeds=[feed]).report["assumptions"]


def test_what_is_proved_is_not_assumed():
    model = attention("b = Identity(a)")
    fixed = ("--dim", "B=2", "--dim", "S=3", "--dim", "L=3")
    result = optimize(model, *fixed, "--strict")
    assert (result.ops["Attention"], result.report["assumptions"]) == (1, [])
    assert optimize(model, *fixed).report["assumptions"] == []


def test_strict_keeps_what_is_granted_by_name():
    model = attention("b = Identity(a)")
    assert optimize(model, "--strict").ops["Attention"] == 0
    assert optimize(model, "--assume", "nonempty", "--strict").ops["Attention"] == 1
    assert optimize(model, "--no-assume", "nonempty", "--assume", "nonempty").ops["Attention"] == 0
    assert "did you mean 'nonempty'?" in fuseopt("x.onnx", "--dry-run", "--no-assume", "nonemtpy", status=2).stderr


def grouped_step(masking, **weights):
    body = f"""
        q1 = Reshape(q, split) qh = Transpose<perm=[0,2,1,3]>(q1)
        k1 = Reshape(k, split) kh = Transpose<perm=[0,2,1,3]>(k1) keys = Concat<axis=2>(pk, kh)
        v1 = Reshape(v, split) vh = Transpose<perm=[0,2,1,3]>(v1) values = Concat<axis=2>(pv, vh)
        t = Transpose<perm=[0,1,3,2]>(keys) a = MatMul(qh, t) {masking} p = Softmax(b) o = MatMul(p, values)
        u = Transpose<perm=[0,2,1,3]>(o) y = Reshape(u, merge)"""
    inputs = "float[1,2,16] q, float[1,2,8] k, float[1,2,8] v, float[1,1,3,8] pk, float[1,1,3,8] pv, float[1,1,2,5] m"
    outputs = "float[1,2,16] y, float[1,1,5,8] keys, float[1,1,5,8] values"
    model = parse(
        f"g ({inputs}) => ({outputs}) {{ {body} }}", opset=18, split=[0, 0, -1, 8], merge=[0, 0, 16], **weights
    )
    sizes = {"q": (1, 2, 16), "k": (1, 2, 8), "v": (1, 2, 8), "pk": (1, 1, 3, 8), "pv": (1, 1, 3, 8)}
    feed = {name: normal(*size, seed=seed) for seed, (name, size) in enumerate(sizes.items())}
    return model, {**feed, "m": np.triu(np.full((1, 1, 2, 5), LOWEST), 4)}


@pytest.mark.parametrize(
    ("masking", "bias", "grouped"),
    [
        ("b = Add(a, m)", None, 1),
        ("c = Add(a, bias) b = Add(c, m)", normal(1, 1, 1, 5), 0),
        ("c = Add(m, bias) b = Add(a, c)", normal(5), 0),
        ("b = Add(a, bias)", np.triu(np.full((2, 5), LOWEST), 4) - np.arange(5, dtype=np.float32) * 1e-1, 0),
        ("b = Add(a, bias)", np.float32([LOWEST, 0, 0, 0, 0]), 0),
    ],
)
def test_a_causal_mask_is_dropped_but_no_bias(masking, bias, grouped):
    model, feed = grouped_step(masking, **({} if bias is None else {"bias": bias}))
    result = check(model, "--target", "ort", "--assume", "causal-unpadded", feeds=[feed])
    assert (result.ops["GroupQueryAttention"], result.ops["Softmax"]) == (grouped, 0)


@pytest.mark.parametrize(("target", "fused"), [("ort", 0), pytest.param("ort-1.28", 1, marks=pytest.mark.newest_ort)])
def test_a_bias_for_each_grouped_head_fuses_only_where_the_kernel_takes_it(target, fused):
    model, feed = grouped_step("c = Add(a, bias) b = Add(c, m)", bias=normal(1, 2, 1, 5))
    ops = check(model, "--target", target, "--assume", "causal-unpadded", feeds=[feed]).ops
    assert (ops["GroupQueryAttention"], ops["Attention"], ops["Softmax"]) == (0, fused, 1 - fused)


@pytest.mark.parametrize("flags", ["", "--target ort --opset keep", "--opset keep", "--target ort-1.22", "--strict"])
def test_a_second_run_changes_nothing(flags, tmp_path):
    for model in EXPORTS:
        fuseopt(model, "-o", tmp_path / "once.onnx", *flags.split())
        fuseopt(tmp_path / "once.onnx", "-o", tmp_path / "twice.onnx", *flags.split())
        assert (tmp_path / "once.onnx").read_bytes() == (tmp_path / "twice.onnx").read_bytes(), model.name
