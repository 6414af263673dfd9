"""Only the main graph's inputs are promises. Every other declared shape here is that of one trace."""

import numpy as np
import pytest
from harness import assert_same, normal, optimize, parse, run
from runtimes import run_on
from test_shapes import dims_of

WEIGHTS = {"at0": [0], "at1": [1], "eps": np.float32(1e-5), "gain": normal(8), "bias": normal(8, seed=1)}
NORM = """mean = ReduceMean<axes = [-1]>(old) d = Sub(old, mean) sq = Mul(d, d) var = ReduceMean<axes = [-1]>(sq)
    e = Add(var, eps) r = Sqrt(e) unit = Div(d, r) scaled = Mul(unit, gain) normed = Add(scaled, bias)"""


def feeds_of(**others):
    return [{"x": normal(rows, 8), **{name: np.array(value) for name, value in others.items()}} for rows in (1, 3)]


def optimized(text, feeds, *flags):
    """The result must be right with the runtime's own optimizations too, which believe what a file declares."""
    model = parse(text, imports={"com.microsoft": 1, "l": 1}, **WEIGHTS)
    result = optimize(model, *flags)
    for runtime in ("ort", "ort-optimized"):
        assert_same(run(model, feeds), run_on(runtime, result.model, feeds))
    return result


def test_value_info_after_an_unknown_operator():
    text = """g (float[N,8] x) => (int64[2] y) <float[1,8] t> { t = com.microsoft.Trilu(x) y = Shape(t) }"""
    optimized(text, feeds_of())


def test_a_stale_output_does_not_pass_its_shape_to_the_value_that_it_copies():
    text = """g (float[N,8] x, int64[1] axes) => (float[1,1,8] y, int64[3] z) {
        t = Unsqueeze(x, axes) y = Identity(t) z = Shape(t) }"""
    assert dims_of(optimized(text, feeds_of(axes=[0])).model.graph.output[0]) == [1, 1, 8]


def test_an_output_that_can_never_be_right_is_corrected():
    text = "g (float[N,8] x) => (float[N,4] y, float[N] z) { y = Neg(x) z = Abs(x) }"
    assert [dims_of(value) for value in optimized(text, feeds_of()).model.graph.output] == [["N", 8], ["N", 8]]


@pytest.mark.parametrize("flag", [False, True])
def test_the_outputs_of_branches(flag):
    text = """g (float[N,8] x, bool flag) => (int64[2] y) {
        t = If(flag) <then_branch = a () => (float[N,8] p) { p = com.microsoft.Trilu(x) },
                      else_branch = b () => (float[N,8] q) { q = Concat<axis = 0>(x, x) }>
        y = Shape(t) }"""
    optimized(text, feeds_of(flag=flag))


def test_the_inputs_of_a_kept_function():
    text = """g (float[N,8] x) => (int64[2] y) { y = l.f(x) }
        <domain: "l", opset_import: ["": 17]> f (float[1,8] v) => (w) { n = Neg(v) w = Shape(n) }"""
    optimized(text, feeds_of(), "--keep-functions")


@pytest.mark.parametrize(
    ("step", "carried"),
    [
        ("new = Identity(normed)", ["N", 8]),
        ("new = Concat<axis = 0>(normed, x)", [None, 8]),
        ("new = ReduceSum(normed, at0)", [None, 8]),
    ],
)
def test_a_carried_value_keeps_the_sizes_that_every_turn_keeps(step, carried):
    text = f"""g (float[N,8] x, int64 turns) => (float[?,8] y, int64[?,2] shapes) {{
        y, shapes = Loop(turns, , x) <body = b (int64 i, bool go, float[1,8] old)
                => (bool on, float[1,8] new, int64[2] s) {{
            on = Identity(go) s = Shape(old) {NORM} {step} }}> }}"""
    result = optimized(text, feeds_of(turns=3) + feeds_of(turns=0))
    assert result.ops["LayerNormalization"] == 1
    assert dims_of(result.model.graph.node[-1].attribute[0].g.input[2]) == carried


def test_a_carried_value_may_change_rank():
    text = """g (float[N,8] x, int64 turns) => (int64[?] y) {
        last, n = Loop(turns, , x, at0) <body = b (int64 i, bool go, float[] old, int64[1] m)
                => (bool on, float[] new, int64[1] k) {
            on = Identity(go) s = Shape(old) rank = Shape(s) k = Add(m, rank) new = Unsqueeze(old, at0) }>
        shape = Shape(last) y = Concat<axis = 0>(shape, n) }"""
    optimized(text, feeds_of(turns=3))


@pytest.mark.parametrize("length", [2, 7])
def test_growth_reaches_the_end_of_a_line_of_carried_values(length):
    olds, news = (", ".join(f"float[1,8] {name}{i}" for i in range(length)) for name in ("old", "new"))
    shifts = " ".join(f"new{i + 1} = Neg(old{i})" for i in range(length - 1))
    text = f"""g (float[N,8] x, int64 turns) => (int64[2] y) {{
        {", ".join(f"v{i}" for i in range(length))} = Loop(turns, {", x" * length})
            <body = b (int64 i, bool go, {olds}) => (bool on, {news}) {{
                on = Identity(go) new0 = Concat<axis = 0>(old0, x) {shifts} }}>
        y = Shape(v{length - 1}) }}"""
    optimized(text, feeds_of(turns=9))


def test_an_inner_loop_does_not_keep_a_guess_that_the_outer_one_gave_up():
    text = """g (float[N,8] x, int64 turns) => (float[?,8] y, int64[?,2] shapes) {
        y, shapes = Loop(turns, , x) <body = b (int64 i, bool go, float[N,8] old)
                => (bool on, float[N,8] new, int64[2] s) {
            on = Identity(go)
            same = Loop(turns, , old) <body = c (int64 j, bool more, float[N,8] a) => (bool still, float[N,8] z) {
                still = Identity(more) z = Neg(a) }>
            s = Shape(same) new = Concat<axis = 0>(same, x) }> }"""
    optimized(text, feeds_of(turns=3))


def test_a_scan_fuses_on_the_sizes_that_it_is_given():
    text = f"""g (float[N,8] x) => (float[?,8] y, int64[?,2] shapes) {{
        y, shapes = Scan(x, x) <num_scan_inputs = 1, body = b (float[?,?] old, float[?] row)
                => (float[?,?] new, int64[2] s) {{
            s = Shape(old) {NORM} new = Add(normed, row) }}> }}"""
    assert optimized(text, feeds_of()).ops["LayerNormalization"] == 1


@pytest.mark.parametrize(
    "body",
    [
        "s = SplitToSequence(x) old = ConcatFromSequence<axis = 0>(s)",
        "s = SequenceConstruct(x, x) old = SequenceAt(s, place)",
        "old = LayerNormalization(x, gain)",
    ],
)
def test_fusion_goes_on_without_value_info(body):
    model = parse(f"g (float[N,8] x, int64 place) => (float[?,8] normed) {{ {body} {NORM} }}", 16, **WEIGHTS)
    inferred = optimize(model, "--only", "merge_constants").model.graph.value_info
    assert next(dims_of(value) for value in inferred if value.name == "scaled")[1] == 8
