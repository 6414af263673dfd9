"""What the engine guarantees of every rewrite, whatever the rule."""

import numpy as np
import onnx
import pytest
from harness import FUSEC, call, check, normal, optimize, parse

ORT = ("--target", "ort")


def residual(lines, outputs="float[B,S,8] y"):
    return parse(
        f"g (float[B,S,8] x, float[B,S,8] r) => ({outputs}) {{ s = Add(x, r)\n{lines} }}",
        opset=18,
        w=normal(8),
        rows=[0, 1],
    )


def test_a_rewrite_that_would_form_a_cycle_is_refused():
    model = residual("g = ReduceMax<keepdims=0>(s, rows)\ny = LayerNormalization(s, g)")
    result = check(model, *ORT)
    assert result.ops["LayerNormalization"] == 1
    assert "cycle" in [miss["reason"] for miss in result.report["rules"]["skip_layer_norm"]["near_misses"]]


def test_a_cycle_through_a_subgraph_is_seen():
    branch = "b () => (float[8] o) { o = ReduceMax<keepdims=0>(s, rows) }"
    lines = f"""top = ReduceMax<keepdims=0>(x)
        c = Cast<to=9>(top)
        g = If<then_branch={branch}, else_branch={branch.replace("Max", "Min")}>(c)
        y = LayerNormalization(s, g)"""
    assert check(residual(lines), *ORT).ops["LayerNormalization"] == 1


def test_an_early_reader_of_a_second_output_moves_after_the_fused_node():
    lines = "early = Relu(s)\ng = ReduceMax<keepdims=0>(r, rows)\ny = LayerNormalization(s, g)"
    result = check(residual(lines, "float[B,S,8] y, float[B,S,8] early"), *ORT)
    assert [node.op_type for node in result.model.graph.node] == ["ReduceMax", "SkipLayerNormalization", "Relu"]


@pytest.mark.parametrize("taken", ["/block/SkipLayerNormalization", "/block/"])
def test_a_fused_node_is_named_after_those_it_replaces_and_unlike_any_other(taken):
    model = residual("n = LayerNormalization(s, w)\ny = Relu(n)")
    for node, name in zip(model.graph.node, ["/block/Add", "/block/norm/Norm", taken], strict=True):
        node.name = name
    fused, relu = check(model, *ORT).model.graph.node
    assert fused.name.startswith("/block/SkipLayerNormalization")
    assert fused.name != relu.name == taken


def test_a_near_miss_says_which_dimensions_to_equate():
    model = parse(
        "g (float[B,S,8] x, float[C,S,8] r) => (float[D,S,8] y) { s = Add(x, r)\ny = LayerNormalization(s, w) }",
        w=normal(8),
    )
    feeds = [{"x": normal(2, 3, 8), "r": normal(2, 3, 8, seed=1)}]
    [miss] = check(model, *ORT, feeds=feeds).report["rules"]["skip_layer_norm"]["near_misses"]
    assert miss["remedy"] in ("would match with --dim B=C", "would match with --dim C=B")
    fixed = check(model, *ORT, *miss["remedy"].split()[-2:], feeds=feeds)
    assert fixed.ops == {"SkipLayerNormalization": 1}
    onnx.checker.check_model(fixed.model)


RULES = """
rule same_branches(c: any, f: op(If)) { y = f(Not(Not(c))); y => f(c); }
rule negated_scale(x: any, c: scalar) { y = -(Relu(x) * c); y => Relu(x) * -c; }
rule known_bounds(x: any, s, e: ints) { y = Slice(Abs(x), starts=s, ends=e); y => Abs(Slice(x, starts=s, ends=e)); }
"""


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """An optimizer with RULES and no others."""
    folder = tmp_path_factory.mktemp("rules")
    (folder / "own.fuse").write_text(RULES)
    call(FUSEC, "build", "--no-stdlib", folder / "own.fuse", "-o", folder / "own")
    return folder / "own"


def test_a_node_with_subgraphs_is_not_made_again(own):
    branch = "b () => (float[2] o) { o = Relu(x) }"
    model = parse(f"""g (bool c, float[2] x) => (float[2] y) {{ n = Not(c)
        m = Not(n)
        y = If<then_branch={branch}, else_branch={branch.replace("Relu", "Abs")}>(m) }}""")
    result = check(model, program=own, feeds=[{"c": np.array(c), "x": normal(2)} for c in (True, False)])
    assert result.ops == {"Not": 2, "If": 1, "Relu": 1, "Abs": 1}


@pytest.mark.parametrize(("factor", "fired"), [(1e-2, 1), (3e-4, 0)])
def test_scalars_do_not_merge_into_one_that_loses_digits(own, factor, fired):
    lines = "r = Relu(x)\na = Mul(r, k)\nb = Mul(a, k)\ny = Neg(b)"
    model = parse(f"g (float16[2] x) => (float16[2] y) {{ {lines} }}", k=np.float16(factor))
    assert optimize(model, program=own).fired["negated_scale"] == fired


@pytest.mark.parametrize("last", [0, 2])
def test_a_constant_of_very_high_rank_is_no_list(own, last):
    model = parse(
        "g (float[4] x) => (float[N] y) { a = Abs(x)\ny = Slice(a, s, e) }",
        s=np.zeros([1] * 16 + [last], np.int64),
        e=[2],
    )
    [miss] = optimize(model, "--why-not", "known_bounds", program=own).report["rules"]["known_bounds"]["near_misses"]
    assert miss["reason"] == "attribute"


def test_a_test_input_too_large_to_count_is_refused(tmp_path):
    huge = ",".join(["4096"] * 6)
    (tmp_path / "huge.fuse").write_text(f'test "t" (w: const float[{huge}]) {{ return w; expect unchanged; }}')
    assert "w has too many elements" in call(FUSEC, "test", "--no-stdlib", tmp_path / "huge.fuse", status=1).stdout


def test_the_built_ins_that_no_standard_rule_uses(tmp_path):
    (tmp_path / "ones.fuse").write_text("""
        rule ones(x: T[N], w: const T[N]) { y = Mul(x, w); where floating(T) and uniform(w) == 1; y => x; }
        test "all ones" (x: float[3]) { return Abs(Mul(x, [1, 1, 1])); expect Abs(x); }
        test "the last differs" (x: float[3]) { return Mul(x, [1, 1, 2]); expect unchanged; }
        test "integers" (x: int64[3]) { return Mul(x, [1, 1, 1]); expect unchanged; }
    """)
    assert call(FUSEC, "test", "--no-stdlib", tmp_path / "ones.fuse").stdout == "3 passed, 0 failed\n"


@pytest.mark.parametrize("equation", ["bij,bjk->bik", "bij,bkj->bik"])
@pytest.mark.parametrize("summed", ["1", "K"])
def test_an_einsum_that_may_stretch_its_summed_axis_is_no_matmul(equation, summed):
    line = f'y = Einsum<equation="{equation}">(a, b)'
    model = parse(f"g (float[2,3,{summed}] a, float[2,4,4] b) => (float[2,3,4] y) {{ {line} }}")
    assert check(model, feeds=[{"a": normal(2, 3, 1), "b": normal(2, 4, 4)}]).ops == {"Einsum": 1}


def test_fold_in_range_checks_every_output_of_a_node(tmp_path):
    (tmp_path / "outputs.fuse").write_text("""
        rule state(x: float[1,1,1], w: const float[1,1,1]) {
          y = Sub(x, w);
          let _, last = RNN(w, w, w, hidden_size=1);
          y => x + fold_in_range(0 * last - w);
        }
        test "the first is omitted" (x: float[1,1,1], w: const float[1,1,1] = 2) { return x - w; expect x + -2; }

        rule deviation(x: double[1,2], w: const double[1,2]) {
          y = Max(x, w);
          let _, _, inverse = LayerNormalization(w, w, epsilon=0);
          y => Min(x, fold_in_range(Cast(Tanh(inverse), to=double)));
        }
        test "the last is infinite" (x: double[1,2], w: const double[1,2] = [0, 1e-60]) {
          return Max(x, w);
          expect unchanged because "LayerNormalization in fold_in_range()";
        }

        rule gain(x: float16[2], w: const float[2]) {
          y = Pow(x, w);
          let _, part = Split(Cast(w, to=float16), split=[1, 1]);
          y => x * fold_in_range(part);
        }
        test "the second is too small a factor" (x: float16[2] = random(1, 2), w: const float[2] = 1e-6) {
          return Pow(x, w);
          expect unchanged because "Cast in fold_in_range()";
        }
    """)
    assert call(FUSEC, "test", "--no-stdlib", tmp_path / "outputs.fuse").stdout == "3 passed, 0 failed\n"
