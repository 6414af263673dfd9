"""--functions writes one function for the nodes of an operator, however their attributes and sizes differ."""

import numpy as np
import onnx
import pytest
from harness import FUSEC, assert_same, call, check, normal, optimize, parse, random_feed, run, walk
from runtimes import run_on

OPERATORS = """
op acme.Cap(x: T[...]) {cap: float, shift: float = 0.25} -> (y: T[shape(x)...])
  = cap * Tanh(x * (1 / sqrt(max(cap, 2)))) - shift;
op acme.Leaky(x: T[...]) {slope: float, axis: int} -> (y: T[shape(x)...])
  = Softmax(LeakyRelu(x, alpha=slope), axis=axis);
op acme.Outer(x: T[...]) {cap: float} -> (y: T[shape(x)...])
  = acme.Leaky(acme.Cap(x, cap=2 * cap), slope=cap, axis=-1);
op acme.Groups(x: T[B,E]) {n: int} -> (y: T[B,E])
  = Reshape(Softmax(Reshape(x, [B, n, E / n]), axis=-1), [B, E]) / sqrt(E);
op acme.Mean(x: T[...]) {over: ints} -> (y: T[shape(x)...]) = x - ReduceMean(x, axes=over) * len(over) + over[0];
op acme.Dense(x: T[Rows..., K], w: T, b?: T) {relu: int = 0, flip: int = 0} -> (y: T[...]) {
  let linear = MatMul(x, when(flip != 0, Transpose(w, perm=[1,0]), w)) + b;
  return when(relu != 0, Relu(linear), linear);
}
op acme.Steep(x: T[...]) {k: float} -> (y: T[shape(x)...]) = Elu(x, alpha=2 * k);
op acme.Act(x: T[...]) {kind: string} -> (y: T[shape(x)...]) = when(kind == "tanh", Tanh(x), Sin(x));
op acme.Limit(x: T[...]) {top?: float} -> (y: T[shape(x)...]) = when(has(top), Min(x, top), Neg(x));
op acme.Wide(x: T[_, H]) -> (y: T[shape(x)...]) = when(H > 4, Sin(x), Cos(x));
op acme.Pair(x: T[...]) -> (y, z?: T[shape(x)...]) = Sin(x), Cos(x);
"""
INPUTS = "float[N,4] x, float[N,12] u, float[2,N,4] t"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("optimizer")
    (folder / "ops.fuse").write_text(OPERATORS)
    call(FUSEC, "build", folder / "ops.fuse", "--no-stdlib", "-o", folder / "own")
    return folder / "own"


def calling(*calls, opset=17):
    """A model whose outputs are those of the calls."""
    nodes = " ".join(f"y{i} = acme.{text}" for i, text in enumerate(calls))
    weights = {"w": normal(4, 3), "v": normal(5, 12), "b": normal(3)}
    used = {name: array for name, array in weights.items() if f" {name}," in nodes or f" {name})" in nodes}
    model = parse(f"g ({INPUTS}) => () {{ {nodes} }}", opset, 8, {"acme": 1}, **used)
    for i, text in enumerate(calls):
        model.graph.output.append(onnx.helper.make_tensor_value_info(f"y{i}", 1, [None] * (2 + ("(t" in text))))
    return model


def written(program, *calls, opset=17, flags=()):
    """The result, once each call is found to give what it gives with a function of its own."""
    model = calling(*calls, opset=opset)
    result = optimize(model, "--functions", *flags, program=program)
    onnx.checker.check_model(result.model, full_check=True)
    feeds = [random_feed(model, 3)]
    alone = [optimize(calling(text, opset=opset), "--functions", program=program).model for text in calls]
    expected = [run(each, feeds)[0][0] for each in alone]
    for runtime in ("ort", "ort-optimized", "ort-1.24"):
        assert_same(expected, run_on(runtime, result.model, feeds)[0])
    return result


def references(function):
    return {attribute.ref_attr_name for node in walk(function.node) for attribute in node.attribute} - {""}


@pytest.mark.parametrize("opset", [11, 13, 18])
@pytest.mark.parametrize(
    ("calls", "referred"),
    [
        (["Cap<cap=1.5>(x)", "Cap<cap=30.0, shift=1.0>(t)"], {"cap", "shift"}),
        (["Leaky<slope=0.1, axis=0>(x)", "Leaky<slope=0.5, axis=1>(x)"], {"slope", "axis"}),
        (["Outer<cap=0.5>(x)", "Outer<cap=3.0>(u)"], {"cap"}),
        (["Groups<n=2>(x)", "Groups<n=3>(u)"], {"n"}),
        (["Mean<over=[0]>(x)", "Mean<over=[2]>(t)"], {"over"}),
    ],
)
def test_a_body_refers_to_its_attributes(program, calls, referred, opset):
    result = written(program, *calls, opset=opset)
    (function,) = result.model.functions
    assert references(function) == referred <= set(function.attribute) and not result.ops["If"]


def test_the_numbers_are_those_of_the_declaration(program):
    model = optimize(calling("Cap<cap=9.0>(x)", "Groups<n=3>(u)"), "--functions", program=program).model
    model.graph.node[0].attribute[0].f = 16
    feed = random_feed(model, 3)
    groups = np.exp(feed["u"].reshape(-1, 3, 4))
    softmax = (groups / groups.sum(-1, keepdims=True)).reshape(-1, 12)
    assert_same([16 * np.tanh(feed["x"] / 4) - 0.25, softmax / 12**0.5], run(model, [feed])[0])


@pytest.mark.parametrize(
    "calls",
    [
        ["Dense<relu=1>(x, w)", "Dense(x, w)", "Dense<relu=1>(t, w)"],
        ["Dense<relu=1>(x, w)", "Dense<flip=1>(u, v)", "Dense<flip=1, relu=1>(u, v)", "Dense(t, w)"],
        ["Steep<k=0.5>(x)", "Steep<k=1.5>(x)", "Steep<k=2.5>(t)"],
        ['Act<kind="tanh">(x)', 'Act<kind="sin">(x)'],
        ["Limit<top=0.5>(x)", "Limit(x)", "Limit<top=-0.5>(u)"],
        ["Wide(x)", "Wide(u)"],
    ],
    ids=lambda calls: calls[1],
)
def test_a_body_whose_structure_differs_chooses_by_if(program, calls):
    result = written(program, *calls)
    assert len(result.model.functions) == 1 and result.ops["If"] and not result.report["notes"]


def test_calls_may_want_different_outputs(program):
    text = "g (float[4] x) => (float[4] a, float[4] b, float[4] c) { a = acme.Pair(x) b, c = acme.Pair(a) }"
    model = optimize(parse(text, imports={"acme": 1}), "--functions", program=program).model
    x = normal(4)
    assert_same([np.sin(x), np.sin(np.sin(x)), np.cos(np.sin(x))], run(model, [{"x": x}])[0])
    assert len(model.functions) == 1


def test_numbering_is_the_last_resort_and_is_told(program):
    result = written(program, "Dense(x, w, b)", "Dense(x, w)", "Dense<relu=1>(x, w)")
    assert [node.op_type for node in result.model.graph.node] == ["Dense_2", "Dense", "Dense"]
    assert "1 is numbered, as Dense_2; a runtime's kernel for acme.Dense will not run it" in result.summary
    old = written(program, "Cap<cap=1.5>(x)", "Cap<cap=2.5>(x)", opset=11, flags=["--opset", "keep"])
    assert len(old.model.functions) == 2 and old.report["opset"]["after"] == 11


def test_the_nodes_of_a_runtime_keep_their_kernels():
    text = """g (float[N,4] x, float[N,8] u) => (float[N,4] a, float[N,4] b, float[N,N] c, float[N,3] d) {
        a = com.microsoft.QuickGelu<alpha=1.0>(x) b = com.microsoft.QuickGelu(a)
        c = com.microsoft.FusedMatMul<transB=1, alpha=0.5>(u, u) d = com.microsoft.FusedMatMul<alpha=2.0>(x, w) }"""
    before = parse(text, imports={"com.microsoft": 1}, w=normal(4, 3))
    model = check(before, "--target", "ort", "--functions").model
    assert sorted(function.name for function in model.functions) == ["FusedMatMul", "QuickGelu"]
    for item in (*model.graph.node, *model.functions, *model.opset_import):
        item.domain = item.domain.replace("com.microsoft", "elsewhere")
    onnx.checker.check_model(model, full_check=True)
    feeds = [random_feed(before, 3)]
    assert_same(run(before, feeds), run(model, feeds))
