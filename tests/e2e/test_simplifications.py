"""Small simplifications, on the attributes and outputs where a kernel could differ from the reference."""

import itertools

import numpy as np
import pytest
from harness import assert_same, check, normal, optimize, parse
from runtimes import run_on

PLACES = ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"]


def resized(sizes, attributes='mode="nearest"', **constants):
    """`sizes` computes `wanted` from `sides`, the height and width as floats."""
    return parse(
        f"""g (float[B,2,H,W] x) => (float[B,2,?,?] y) {{
            lead = Shape<end=2>(x)
            last = Shape<start=2>(x)
            sides = Cast<to=1>(last)
            {sizes}
            whole = Cast<to=7>(wanted)
            all = Concat<axis=0>(lead, whole)
            y = Resize<{attributes}>(x, , , all) }}""",
        **{name: np.float32(value) for name, value in constants.items()},
    )


@pytest.mark.parametrize(("mode", "places"), list(itertools.product(["nearest", "linear", "cubic"], PLACES)))
def test_sizes_that_are_multiples_become_scales(mode, places):
    attributes = f'mode="{mode}", coordinate_transformation_mode="{places}"'
    model = resized("scaled = Mul(sides, k) wanted = Floor(scaled)", attributes, k=[2, 3])
    assert check(model).ops == {"Resize": 1}


@pytest.mark.parametrize(
    ("sizes", "k", "followed"),
    [
        ("scaled = Mul(sides, k) tripled = Mul(scaled, three) wanted = Ceil(tripled)", 0.5, True),
        ("scaled = Div(sides, k) wanted = Ceil(scaled)", 2, True),
        ("wanted = Mul(k, sides)", 4, True),
        ("scaled = Mul(k, sides) wanted = Ceil(scaled)", 1023 / 1024, False),
        ("wanted = Mul(sides, k)", 1.1, False),
        ("scaled = Div(sides, k) wanted = Ceil(scaled)", 3, False),
    ],
)
def test_sizes_in_float_are_followed_only_where_that_is_exact(sizes, k, followed):
    feeds = [{"x": normal(1, 2, height, height + 3)} for height in range(1, 12)]
    assert ("Cast" not in check(resized(sizes, k=k, three=3), feeds=feeds).ops) == followed


def test_a_fraction_of_a_size_is_true():
    model = parse(
        """g (float[N,1] x) => (bool y) {
            s = Shape(x)  f = Cast<to=1>(s)  h = Mul(f, half)  b = Cast<to=9>(h)  y = Gather(b, last) }""",
        half=np.float32(0.5),
        last=1,
    )
    check(model)


@pytest.mark.parametrize("opset", [11, 17, 19])
@pytest.mark.parametrize(("pads", "strides"), [([1, 1, 1, 1], [1, 1]), ([0, 2, 0, 1], [2, 1]), ([0, 0, 1, 1], [2, 2])])
@pytest.mark.parametrize("pool", ["AveragePool", "MaxPool"])
def test_padding_before_a_pool(pool, pads, strides, opset):
    model = parse(
        f"""g (float[B,2,H,W] x) => (float[B,2,?,?] y) {{
            r = Relu(x)  p = Pad(r, pads)  y = {pool}<kernel_shape=[3,3], strides={strides}>(p) }}""",
        opset,
        pads=[0, 0, *pads[:2], 0, 0, *pads[2:]],
    )
    result = check(model, "--opset", "keep", feeds=[{"x": normal(2, 2, side, side + 1)} for side in (3, 4, 7)])
    # From opset 19, ONNX Runtime 1.24 miscounts padding at the end of the first axis.
    assert ("Pad" in result.ops) == (pool == "AveragePool" and opset == 19 and pads[2] > pads[1])


@pytest.mark.parametrize("outputs", ["y", "all, y", "all, last, y"])
def test_zero_states_go_whichever_output_is_read(outputs):
    rank = "?,?,?,?" if outputs == "y" else "?,?,?"
    model = parse(
        f"""g (float[S,B,4] x) => (float[{rank}] y) {{
            b = Shape<start=1, end=2>(x)
            sizes = Concat<axis=0>(two, b, three)
            zeros = ConstantOfShape(sizes)
            {outputs} = LSTM<hidden_size=3, direction="bidirectional">(x, w, r, , , zeros, zeros) }}""",
        two=[2],
        three=[3],
        w=normal(2, 12, 4),
        r=normal(2, 12, 3),
    )
    assert check(model).ops == {"LSTM": 1}


def test_shape_arithmetic_does_not_grow():
    model = parse("g (float[B,S,H,W] x) => (int64[3] y) { s = Shape(x)  y = Gather(s, order) }", order=[3, 0, 2])
    assert check(model).ops == {"Shape": 1, "Gather": 1}


def test_the_shape_of_a_scalar_is_a_constant():
    model = parse("g (float x) => (float y) { s = Shape(x)  c = ConstantOfShape(s)  y = Max(x, c) }")
    assert check(model).ops == {"Max": 1}


def test_a_copy_goes_where_only_the_output_has_a_type():
    model = parse(
        """g (float[B,2] x) => (float[B,2] y) {
            scaled = ai.onnx.ml.Scaler<offset=[1.0], scale=[2.0]>(x)  y = Identity(scaled) }""",
        imports={"ai.onnx.ml": 1},
    )
    assert check(model).ops == {"Scaler": 1}


def stretched():
    return parse(
        """g (float[B,S] x, float[M,L] mask) => (float[?] y, int64[2] sizes) {
            sum = Add(x, mask)
            rows = Reshape(x, open)
            n = Size(rows)
            target = Reshape(n, one)
            y = Reshape(sum, target)
            sizes = Shape(sum) }""",
        one=[1],
        open=[0, 0, -1],
    )


def test_a_reshape_to_the_old_count_shows_that_nothing_was_stretched():
    feeds = [{"x": normal(2, 3), "mask": normal(*sizes)} for sizes in [(1, 3), (2, 1), (2, 3)]]
    result = check(stretched(), feeds=feeds)
    assert [node.input[0] for node in result.model.graph.node if node.output[0] == "sizes"] == ["x"]


def test_a_broadcast_size_is_computed_from_the_inputs():
    feeds = [{"x": normal(*a), "mask": normal(*b)} for a, b in [((1, 3), (2, 1)), ((2, 3), (1, 3)), ((1, 1), (0, 2))]]
    model = parse("g (float[B,S] x, float[M,L] mask) => (int64[2] sizes) { sum = Add(x, mask)  sizes = Shape(sum) }")
    assert "Add" not in check(model, feeds=feeds).ops


def test_a_constant_named_like_its_own_if_is_no_news():
    model = parse("""g (bool c) => (float[1] y) {
        y = If(c) <then_branch = a () => (float[1] y) { y = Constant<value = float[1] {1}>() },
                   else_branch = b () => (float[1] y) { y = Constant<value = float[1] {2}>() }> }""")
    assert "hides" not in optimize(model).summary


def test_an_empty_past_does_not_show_that_nothing_was_stretched():
    model = parse(
        """g (float[A,2,P,4] x, float[B,2,P,4] z) => (float[?,2,?,4] y) {
            sum = Add(x, z)  a = Shape<end=1>(x)  target = Concat<axis=0>(a, rest)  y = Reshape(sum, target) }""",
        rest=[2, 0, 4],
    )
    check(model, feeds=[{"x": normal(1, 2, 0, 4), "z": normal(3, 2, 0, 4)}])


def test_scales_for_listed_axes_load_on_an_old_runtime():
    model = parse(
        """g (float[B,2,H,W] x) => (float[B,2,?,?] y) {
            last = Shape<start=2>(x)  sizes = Mul(last, two)  y = Resize<axes=[2,3]>(x, , , sizes) }""",
        18,
        two=2,
    )
    result, feeds = optimize(model), [{"x": normal(1, 2, 3, 4)}]
    assert result.ops == {"Resize": 1}
    assert_same(run_on("ort-1.24", model, feeds), run_on("ort-1.24", result.model, feeds))


def test_a_table_that_an_einsum_shares_is_not_copied():
    model = parse(
        """g (int64[B,S] ids) => (float[B,S,2000] y) {
            x = Gather(table, ids)  y = Einsum<equation="btd,vd->btv">(x, table) }""",
        table=normal(2000, 64) / 8,
    )
    assert check(model).model.ByteSize() < 1.01 * model.ByteSize()
