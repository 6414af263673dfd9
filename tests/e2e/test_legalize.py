"""A target's limits hold in every corner of a model: functions, subgraphs, shape arithmetic, outputs and imports."""

import numpy as np
import onnx
import pytest
from harness import FUSEC, MODELS, assert_same, call, check, normal, optimize, parse, run, stored_feeds

TARGETS = """
target small extends onnx with opset=13 { without Gemm, Softmax; }
target no_functions extends onnx with ir=7 {}
target searching extends onnx with ir=9 { also other.*; }
target no_gather extends onnx { without Gather; }
target no_identity extends onnx { without Identity; }
target no_relu extends onnx { without Relu; }
target older extends openvino with opset=14 {}

domain other = "other";
domain acme = "com.acme";
op acme.Weights(x: T[...], g: T[_]) {epsilon: float} -> (y: T[shape(x)...])
  = Softmax(LayerNormalization(x, g, epsilon=epsilon));
"""
INLINED = "functions were inlined"


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "own.fuse").write_text(TARGETS)
    call(FUSEC, "build", folder / "own.fuse", "-o", folder / "own")
    return folder / "own"


def calling(body):
    text = f"""g (float[B,8] x) => (float[B,8] y) {{ t = local.f<axis=1>(x) y = local.f<axis=0>(t) }}
    <domain: "local", opset_import: ["": 18]> f <axis> (a) => (b) {{ {body} }}"""
    return parse(text, opset=18, imports={"local": 1})


@pytest.mark.parametrize("flags", [["--keep-functions"], ["--disable", "inline"]], ids=["kept", "not inlined"])
def test_a_function_that_cannot_be_lowered_in_place_is_inlined(own, flags):
    result = check(calling("b = Softmax<axis: int = @axis>(a)"), "--target", "small", *flags, program=own)
    assert not result.model.functions and not result.ops["Softmax"]
    assert INLINED in result.summary


def test_a_function_stays_if_the_target_can_hold_it(own):
    kept = check(calling("b = Tanh(a)"), "--target", "small", "--keep-functions", program=own)
    assert (kept.ops["f"], kept.model.ir_version) == (2, 8)
    assert INLINED not in kept.summary
    old = check(calling("b = Tanh(a)"), "--target", "no_functions", "--keep-functions", program=own)
    assert (old.ops, old.model.ir_version) == ({"Tanh": 2}, 7)


def holding_unread(elem_type):
    """Only the unknown operator may know what its subgraph's initializer is for."""
    body = "b (float[2] a) => (float[2] c) { c = Neg(a) }"
    model = parse(f"g (float[2] x) => (float[2] y) {{ y = other.Search<body={body}>(x) }}", imports={"other": 1})
    unread = onnx.helper.make_tensor("unread", elem_type, [1], [1])
    unread.metadata_props.add(key="origin", value="export")
    model.graph.node[0].attribute[0].g.initializer.append(unread)
    return model


def test_an_ir_limit_holds_for_initializers_that_no_node_reads(own, tmp_path):
    old = optimize(holding_unread(onnx.TensorProto.INT8), "--target", "searching", program=own).model
    (unread,) = old.graph.node[0].attribute[0].g.initializer
    assert (old.ir_version, unread.name, list(unread.metadata_props)) == (9, "unread", [])
    onnx.save(holding_unread(onnx.TensorProto.INT4), tmp_path / "in.onnx")
    refused = call(own, tmp_path / "in.onnx", "--dry-run", "--target", "searching", status=1)
    assert "IR version 9 cannot hold the value 'unread': int4 needs version 10" in refused.stderr


@pytest.mark.parametrize("target", ["small", "older"])
def test_our_own_functions_are_no_obstacle(own, target):
    source = MODELS / "gpt2-script14.onnx"
    portable = optimize(source, "--target", "ort", "--functions").model
    assert portable.functions
    result = check(portable, "--target", target, feeds=stored_feeds(source), program=own)
    assert target in result.report["runs_on"]


def test_the_functions_that_are_written_are_lowered(own):
    lines = "t = com.acme.Weights<epsilon=0.5>(x, g) y = com.acme.Weights<epsilon=0.125>(t, g)"
    model = parse(f"g (float[B,8] x) => (float[B,8] y) {{ {lines} }}", imports={"com.acme": 1}, g=normal(8))
    result = optimize(model, "--target", "small", "--functions", program=own)
    onnx.checker.check_model(result.model, full_check=True)
    assert (result.report["opset"]["after"], result.ops["Weights"], result.ops["Softmax"]) == (13, 2, 0)
    feeds = [{"x": normal(3, 8)}]
    assert_same(run(optimize(model, "--functions", program=own).model, feeds), run(result.model, feeds))


def test_shape_arithmetic_makes_nothing_illegal(own):
    lines = "s = Shape(x) a = Slice(s, zero, one) b = Slice(s, one, two) n = Mul(a, b) y = Expand(c, n)"
    numbers = {"zero": [0], "one": [1], "two": [2], "c": np.float32(1)}
    model = parse(f"g (float[B,S] x) => (float[N] y) {{ {lines} }}", opset=13, **numbers)
    assert check(model, program=own).ops["Gather"]
    assert not check(model, "--target", "no_gather", program=own).ops["Gather"]


def test_a_second_run_changes_nothing(own):
    once = optimize(MODELS / "llama-dynamo18.onnx", "--target", "small", program=own)
    assert optimize(once.model, "--target", "small", program=own).ops == once.ops


@pytest.mark.parametrize(
    "graph",
    [
        "(float[2] x) => (float[2] y, float[2] z) { y = Identity(k) z = Identity(k) }",
        "(float[B] x) => (float[7] y, float[B] z) { y = Relu(x) z = Sin(y) }",
        """(bool c, float[2] x) => (float[2] y) { y = If(c) <
          then_branch = a () => (float[2] r) { r = Identity(k) },
          else_branch = b () => (float[2] s) { s = Identity(x) }> }""",
        """(float[2] x) => (float[2] y) { y = Loop(n, "", x) <
          body = b (int64 i, bool c, float[2] v) => (bool d, float[2] w) { d = Identity(c) w = Add(v, k) }> }""",
    ],
    ids=["a constant twice", "a stale declaration", "branches", "a loop's condition"],
)
def test_outputs_need_no_identity(own, graph):
    model = parse(f"g {graph}", k=normal(2), n=np.int64(3))
    assert check(model, program=own).ops["Identity"]
    assert not check(model, "--target", "no_identity", program=own).ops["Identity"]


def test_doubles_are_not_fused_into_what_is_defined_for_floats():
    lines = "s = Add(x, r) y = LayerNormalization(s, g)"
    model = parse(
        f"g (double[B,3,8] x, double[B,3,8] r) => (double[B,3,8] y) {{ {lines} }}", g=normal(8, dtype=np.float64)
    )
    assert check(model, "--target", "openvino").ops == {"Add": 1, "LayerNormalization": 1}


def test_a_domain_that_is_lowered_away_is_not_imported(own):
    model = parse("g (float[B,8] x) => (float[B,8] y) { y = com.microsoft.Gelu(x) }", imports={"com.microsoft": 1})
    result = check(model, "--target", "small", program=own)
    assert [(entry.domain, entry.version) for entry in result.model.opset_import] == [("", 13)]


@pytest.mark.parametrize("opset", [6, 7, 8])
def test_an_old_operator_is_not_asked_to_broadcast(own, opset):
    model = parse("g (float[B,8] x) => (float[B,8] y) { y = Relu(x) }", opset=opset, ir_version=4)
    result = check(model, "--target", "no_relu", program=own)
    assert (result.ops, result.report["opset"]["after"]) == ({"Max": 1}, 8)
