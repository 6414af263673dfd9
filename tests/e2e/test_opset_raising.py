"""A fusion that needs a newer opset takes every other node along, or does not happen."""

import numpy as np
import pytest
from harness import assert_same, check, normal, optimize, parse, random_feed, run

# Becomes RMSNormalization, of opset 23.
NORM = "sq = Mul(n, n) m = {mean} e = Add(m, eps) r = Sqrt(e) d = Div(n, r) normed = Mul(d, gain)"
WEIGHTS = {
    "eps": np.float32(1e-5),
    "gain": normal(8),
    "last": np.array([-1]),
    "three": np.abs(normal(3)) + 1,
    "up": np.float32([1, 1, 1.5, 2.5]),
    "down": np.float32([1, 1, 0.6, 0.7]),
    "mixed": np.float32([1, 1, 0.6, 1.5]),
    "nothing": np.float32([]),
    "sizes": np.array([2, 3, 7, 9]),
    "places": np.zeros((1, 1, 1, 1), np.int64),
    "updates": normal(1, 1, 1, 1),
    "grid": normal(2, 3, 3, 2),
    "boxes": np.float32([[0, 1, 3, 4]]),
    "first": np.array([0]),
    "signal": np.array([2, 3, 12, 2]),
}


def model_of(opset, body, rank=4, functions=""):
    """`body` makes y of x."""
    mean = "ReduceMean<axes = [2]>(sq)" if opset < 18 else "ReduceMean(sq, last)"
    shape = ",".join("?" * rank)
    text = f"""g (float[2,3,4,6] x, float[2,3,8] n) => (float[{shape}] y, float[2,3,8] normed) {{
        {body} {NORM.format(mean=mean)} }} {functions}"""
    return parse(text, opset, 8 if functions or opset > 14 else 7, {"l": 1}, **WEIGHTS)


def opset_of(model):
    return next(entry.version for entry in model.opset_import if not entry.domain)


REDUCTIONS = ["L1", "L2", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum", "SumSquare"]
CONVERTED = [
    *((11, f"y = Reduce{name}<axes = [1, -1]>(x)") for name in REDUCTIONS),
    *((11, f"y = {name}{axis}(x)") for name in ("Softmax", "LogSoftmax", "Hardmax") for axis in ("", "<axis = 3>")),
    (11, "a = Exp(x) y = ReduceLogSum(a)"),
    (7, "y = BatchNormalization<spatial = 1>(x, three, three, three, three)"),
    (7, "y = Upsample<scales = [1.0, 1.0, 2.0, 1.5]>(x)"),
    (9, 'y = Upsample<mode = "linear">(x, up)'),
    (9, "y = Slice<starts = [1], ends = [-1], axes = [3]>(x)"),
    (9, "y, where = TopK<k = 2>(x)"),
    (9, "y = Scatter(x, places, updates)"),
    (9, "y = MeanVarianceNormalization(x)"),
    (9, "y, mask = Dropout<ratio = 0.3>(x)"),
    (10, "y = Clip<min = -0.5>(x)"),
    (10, "y = Pad<pads = [0, 0, 1, 0, 0, 0, 0, 2], value = 1.5>(x)"),
    (10, 'y = Pad<pads = [0, 0, 1, 0, 0, 0, 0, 2], mode = "edge">(x)'),
    (10, "y = Resize(x, up)"),
    (10, "y = Resize(x, down)"),
    (10, 'y = Resize<mode = "linear">(x, mixed)'),
    (11, "y = Resize(x, nothing, nothing, sizes)"),
    (11, "a = Unsqueeze<axes = [0, 5]>(x) b = Sin(a) y = Squeeze<axes = [0, 5]>(b)"),
    (11, "a, y = Split<axis = 3, split = [2, 4]>(x)"),
    (13, "a, y, b = Split<axis = 3>(x)"),
    (16, "y = GridSample(x, grid)"),
    (16, 'y = GridSample<mode = "bicubic">(x, grid)'),
    (17, "a = Reshape(x, signal) y = DFT(a)"),
    (17, "a = Reshape(x, signal) y = DFT<axis = 2>(a)"),
]


@pytest.mark.parametrize(("opset", "body"), CONVERTED)
def test_converted(opset, body):
    result = check(model_of(opset, body))
    assert (opset_of(result.model), result.model.ir_version, result.ops["RMSNormalization"]) == (23, 11, 1)


POOL = "AveragePool<kernel_shape = [3, 3], strides = [2, 2], ceil_mode = 1, count_include_pad = 1>"
HELD_BACK = [
    (10, "y = Resize(x, mixed)", "opset 11: its rounding"),
    (11, 'y = Resize<coordinate_transformation_mode = "tf_half_pixel_for_nn">(x, nothing, up)', "opset 13"),
    (11, "a, mask = Dropout(x) y = Cast<to = 1>(mask)", "opset 12: its mask"),
    (17, f"y = {POOL}(x)", "opset 19"),
    (17, "y = GlobalLpPool(x)", "opset 22: target onnx avoids it"),
    (17, "y = RandomUniformLike<seed = 1.0>(x)", "opset 22: target onnx avoids it"),
]


@pytest.mark.parametrize(("opset", "body", "reason"), HELD_BACK)
def test_held_back_with_a_reason(opset, body, reason):
    result = check(model_of(opset, body))
    assert opset_of(result.model) == opset
    assert f"cannot be converted to {reason}" in result.summary


def test_roi_align_keeps_its_offsets():
    gelu = """root = Constant<value_float = 1.4142135>() one = Constant<value_float = 1.0>()
        half = Constant<value_float = 0.5>()
        a = Div(x, root) b = Erf(a) c = Add(b, one) f = Mul(x, c) h = Mul(f, half)"""
    result = check(model_of(13, f"{gelu} y = RoiAlign<output_height = 2>(h, boxes, first)"))
    assert (opset_of(result.model), result.ops["Gelu"]) == (20, 1)


def test_subgraphs_are_converted():
    body = """s = ReduceSum<keepdims = 0>(x) c = Greater(s, eps)
        y = If(c) <then_branch = t () => (float[?,?,?,?] p) { p = ReduceMax<axes = [1]>(x) },
                   else_branch = f () => (float[?,?,?,?] q) { q = ReduceMin<axes = [1]>(x) }>"""
    feeds = [{"x": normal(2, 3, 4, 6) + shift, "n": normal(2, 3, 8)} for shift in (-1, 1)]
    assert opset_of(check(model_of(13, body), feeds=feeds).model) == 23


@pytest.mark.parametrize(("axes", "opset"), [("axes = [1]", 23), ("axes: ints = @over", 17)])
def test_kept_functions_are_converted_unless_the_caller_sets_what_moves(axes, opset):
    function = f"""<domain: "l", opset_import: ["": 17]> f <over, slope> (x) => (y) {{
        t = Elu<alpha: float = @slope>(x) y = ReduceMax<{axes}>(t) }}"""
    model = model_of(17, "y = l.f<over = [1], slope = 2.0>(x)", functions=function)
    result = check(model, "--keep-functions").model
    assert (opset_of(result), opset_of(result.functions[0])) == (opset, opset)


@pytest.mark.parametrize(
    "body", ["y = Affine<alpha = 2.0, beta = 1.0>(x)", "y = ScaledTanh<alpha = 2.0, beta = 1.0>(x)"]
)
def test_an_operator_that_the_standard_lacks_holds_the_opset(body):
    model = model_of(9, body)
    result, feeds = optimize(model).model, [random_feed(model, 1)]
    assert opset_of(result) == 9
    assert_same(run(model, feeds), run(result, feeds))


@pytest.mark.parametrize("op", ["LayerNormalization", "SimplifiedLayerNormalization"])
def test_a_runtimes_own_normalization_does_not_hold_the_opset(op):
    model = model_of(14, f"t = {op}<axis = -1>(n, gain) y = Neg(t)", rank=3)
    result, feeds = optimize(model).model, [random_feed(model, 1)]
    assert opset_of(result) == 23
    assert_same(run(model, feeds), run(result, feeds))


@pytest.mark.parametrize("axis", [0, -2])
@pytest.mark.parametrize("source", ["Identity(x)", "Reshape<allowzero = 1>(x, target)"])
def test_an_even_split_still_takes_an_empty_axis(axis, source):
    text = f"""g (float[N,3] x, int64[R] target, float[2,3,8] n) => (float[?,?] a, float[?,?] b, float[2,3,8] normed) {{
        t = {source} a, b = Split<axis = {axis}>(t) {NORM.format(mean="ReduceMean<axes = [2]>(sq)")} }}"""
    feeds = [{"x": normal(rows, 3), "target": np.array([rows, 3]), "n": normal(2, 3, 8)} for rows in (0, 4)]
    result = check(parse(text, **WEIGHTS), feeds=feeds).model
    assert opset_of(result) == 23
    assert [len(node.input) for node in result.graph.node if node.op_type == "Split"] == [2]


def test_a_malformed_node_holds_the_opset_down():
    result = optimize(model_of(17, "y = ReduceMax<axes = 1.5>(x)"))
    assert opset_of(result.model) == 17
    assert "does not fit its operator's schema" in result.summary
