"""Attention and rotary embeddings through fuseopt and ONNX Runtime, and the kernel limits that rules rely on."""

import itertools

import numpy as np
import onnx
import pytest
from harness import EXPORTS, MODELS, assert_same, check, normal, optimize, parse, run, stored_feeds

TARGETS = {"onnx": ("--target", "onnx"), "ort": ("--target", "ort"), "old ort": ("--target", "ort", "--opset", "keep")}
LOWEST = np.finfo(np.float32).min
SCALES = {
    "none": ("q", "qh", "kt", "raw"),
    "before the split": ("Mul(q, k1)", "qh", "kt", "raw"),
    "on q": ("q", "Mul(k1, qh)", "kt", "raw"),
    "on q and k": ("q", "Mul(qh, k1)", "Div(kt, k2)", "raw"),
    "on the scores": ("q", "qh", "kt", "Div(raw, k2)"),
}
MASKS = {
    "none": ("", "scores"),
    "padding": (", float[B,1,1,L] m", "Add(scores, m)"),
    "one for all": (", float[S,L] m", "Add(m, scores)"),
    "per head": (", float[2,1,L] m", "Add(scores, m)"),
    "per query": (", float[B,1,S,1] m", "Add(scores, m)"),
    "boolean": (", bool[B,1,S,L] m", "Where(m, scores, lowest)"),
}
CONSTANTS = {
    "k1": np.float32(0.7),
    "k2": np.float32(3),
    "zero": np.float32(0),
    "lowest": LOWEST,
    "minus_inf": np.float32("-inf"),
    "split": [0, 0, 2, 4],
    "merge": [0, 0, 8],
}


def call_or_copy(expression):
    return expression if "(" in expression else f"Identity({expression})"


def attention(scale="on the scores", mask=MASKS["none"], weights="Identity(p)", more_outputs="", batch="B"):
    q, qh, kt, scores = map(call_or_copy, SCALES[scale])
    return parse(
        f"""g (float[{batch},S,8] q, float[B,L,8] k, float[B,L,8] v{mask[0]}) => (float[B,S,8] y{more_outputs}) {{
            qs = {q}
            q4 = Reshape(qs, split)
            qh = Transpose<perm=[0,2,1,3]>(q4)
            k4 = Reshape(k, split)
            kt = Transpose<perm=[0,2,3,1]>(k4)
            v4 = Reshape(v, split)
            vh = Transpose<perm=[0,2,1,3]>(v4)
            a = {qh}
            b = {kt}
            raw = MatMul(a, b)
            scores = {scores}
            masked = {call_or_copy(mask[1])}
            p = Softmax<axis=-1>(masked)
            nan = IsNaN(p)
            w = {weights}
            o = MatMul(w, vh)
            ot = Transpose<perm=[0,2,1,3]>(o)
            y = Reshape(ot, merge)
        }}""",
        **CONSTANTS,
    )


@pytest.mark.parametrize("target", TARGETS)
def test_every_scale_and_mask_fuses(target):
    for scale, mask in itertools.product(SCALES, MASKS.values()):
        ops = check(attention(scale, mask), *TARGETS[target]).ops
        assert ops["Attention" if target == "onnx" else "MultiHeadAttention"] == 1
        assert not ops.keys() & {"Softmax", "Transpose", "MatMul"}


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("fill, guards", [("minus_inf", 1), ("lowest", 0)])
def test_the_guard_stays_only_where_a_row_can_be_all_minus_infinity(target, fill, guards):
    mask = (", bool[B,1,S,L] m", f"Identity(scores)\nbias = Where(m, zero, {fill})\nsum = Add(masked, bias)")
    model = attention(mask=mask, weights="Where(nan, zero, p)")
    next(node for node in model.graph.node if node.op_type == "Softmax").input[0] = "sum"
    keep = np.ones((2, 1, 3, 4), bool)
    keep[0, 0, 1] = keep[1, 0, :, :2] = False
    feed = {"q": normal(2, 3, 8), "k": normal(2, 4, 8, seed=1), "v": normal(2, 4, 8, seed=2), "m": keep}
    ops = check(model, *TARGETS[target], feeds=[feed]).ops
    assert (ops["Softmax"], ops["IsNaN"]) == (0, guards)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    "model",
    [attention(more_outputs=", float[B,2,S,L] p"), attention(batch="1"), attention(weights="Sqrt(p)")],
    ids=["the weights are an output", "the batch of q broadcasts", "the weights are changed"],
)
def test_what_cannot_be_fused_is_left_valid(target, model):
    result = check(model, *TARGETS[target])
    assert result.ops["Softmax"] == 1
    assert all(node.domain != "internal" for node in result.model.graph.node)


def test_an_internal_operator_that_no_rule_takes_is_written_out():
    result = check(attention(mask=MASKS["padding"]), "--disable", "attention", "--disable", "attention_core")
    assert result.fired["sdpa"] == 1
    assert result.ops["Softmax"] == 1


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", ["llama-script17", "llama-dynamo18", "gpt2-script14"])
def test_a_decoder_starts_from_an_empty_past(target, name):
    feed = dict(stored_feeds(MODELS / f"{name}.onnx")[0])
    feed["attention_mask"] = feed["attention_mask"][:, -feed["input_ids"].shape[1] :]
    feed |= {key: value[:, :, :0] for key, value in feed.items() if key.startswith("past")}
    assert check(MODELS / f"{name}.onnx", *TARGETS[target], feeds=[feed]).ops["Softmax"] == 0


def test_group_query_attention_needs_the_users_word():
    model = MODELS / "llama-script17.onnx"
    step = next(feed for feed in stored_feeds(model) if len(feed["input_ids"]) == 1)
    assert optimize(model, "--target", "ort").ops["GroupQueryAttention"] == 0
    result = check(model, "--target", "ort", "--assume", "causal-unpadded", feeds=[step])
    assert result.ops["GroupQueryAttention"] == 2


def test_three_projections_are_packed_on_request():
    result = check(MODELS / "bert-script14.onnx", "--target", "ort", "--enable", "attention_pack")
    assert (result.ops["Attention"], result.ops["MultiHeadAttention"]) == (2, 0)


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: path.stem)
def test_functions_let_a_runtime_without_the_kernels_run_the_model(path):
    model = check(path, "--target", "ort", "--functions").model
    assert model.functions or "resnet" in path.stem
    for item in (*model.graph.node, *model.functions, *model.opset_import):
        item.domain = item.domain.replace("com.microsoft", "elsewhere")
    onnx.checker.check_model(model)
    feeds = stored_feeds(path)
    assert_same(run(path, feeds), run(model, feeds))


def kernel(signature, call):
    return parse(f"g {signature} {{ {call} }}", opset=23, ir_version=11, imports={"com.microsoft": 1})


@pytest.mark.newest_ort
def test_kernel_limit_a_mask_is_not_broadcast_over_queries():
    feed = {"q": normal(2, 3, 8), "m": normal(2, 1, 1, 3)}
    for call in (
        'com.microsoft.MultiHeadAttention<num_heads=2>(q, q, q, "", "", m)',
        "Attention<q_num_heads=2, kv_num_heads=2>(q, q, q, m)",
    ):
        with pytest.raises(Exception, match=r"attention_bias|attn_mask"):
            run(kernel("(float[2,3,8] q, float[2,1,1,3] m) => (float[2,3,8] y)", f"y = {call}"), [feed])


def test_kernel_limit_a_past_is_ignored_without_present_outputs():
    signature = "(float[1,1,8] q, float[1,2,3,4] past) => (float[1,1,8] y)"
    call = 'com.microsoft.MultiHeadAttention<num_heads=2>(q, q, q, "", "", "", past, past)'
    feed = {"q": normal(1, 1, 8), "past": normal(1, 2, 3, 4, seed=1)}
    [[alone]], [[with_present]] = (run(kernel(signature, f"{y} = {call}"), [feed]) for y in ("y", "y, k, v"))
    assert not np.allclose(alone, with_present, atol=1e-2)


def test_kernel_limit_a_skip_is_not_broadcast_into_the_input():
    signature = "(float[1,3,8] x, float[2,3,8] skip, float[8] g) => (float[A,3,8] y)"
    model = kernel(signature, "y = com.microsoft.SkipLayerNormalization(x, skip, g)")
    [[y]] = run(model, [{"x": normal(1, 3, 8), "skip": normal(2, 3, 8), "g": normal(8)}])
    assert y.shape == (1, 3, 8)


def old_gpt2():
    """A fill of -10000 for the future, and a second mask for padding."""
    return parse(
        """g (float[B,2,S,4] x, int64[B,S] attention_mask) => (float[B,2,S,4] y) {
            keys = Neg(x)
            kt = Transpose<perm=[0,1,3,2]>(keys)
            scores = MatMul(x, kt)
            square = Shape<start=2>(scores)
            all = Expand(yes, square)
            causal = Trilu<upper=0>(all)
            filled = Where(causal, scores, fill)
            shown = Cast<to=1>(attention_mask)
            hidden = Sub(one, shown)
            terms = Mul(hidden, fill)
            padding = Unsqueeze(terms, axes)
            masked = Add(filled, padding)
            p = Softmax<axis=-1>(masked)
            y = MatMul(p, x) }""",
        yes=True,
        fill=np.float32(-10000),
        one=np.float32(1),
        axes=[1, 2],
    )


def test_a_mild_fill_beside_padding_needs_both_promises(verify):
    assert "Softmax" in optimize(old_gpt2(), "--assume", "bounded-scores").ops
    both = ("--assume", "bounded-scores,unmasked-key")
    result = optimize(old_gpt2(), *both)
    assert "Softmax" not in result.ops
    assert verify(old_gpt2(), result.model, *both)[0] == 0
    assert verify(old_gpt2(), result.model, "--assume", "bounded-scores")[0] == 1
    assert verify(old_gpt2(), result.model, "--assume", "unmasked-key")[0] == 1
