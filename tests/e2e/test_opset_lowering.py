"""ONNX's own operator cases at an older opset: each is refused, or is valid there and gives the same results."""

import os
import subprocess

import numpy as np
import onnx
import pytest
from harness import FUSEOPT, assert_same, check, normal, operator_cases, optimize, parse, run
from runtimes import RuntimeFailure, run_on
from test_shapes import fix_operands, load_case

# FUSEC_ALL_CASES=1 runs them all.
STRIDE = 1 if os.environ.get("FUSEC_ALL_CASES") else 9
RANDOM = ("bernoulli", "training_dropout")


def opset_of(model):
    return max((entry.version for entry in model.opset_import if not entry.domain), default=0)


def lowered(model, opset, folder):
    """None if it is refused."""
    source, target = folder / "in.onnx", folder / "out.onnx"
    onnx.save(model, source)
    target.unlink(missing_ok=True)
    command = [FUSEOPT, source, "-o", target, "--opset", str(opset), "--lower"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, target.exists()) in [(0, True), (1, False)], done.stderr
    return onnx.load(target) if target.exists() else None


def results(model, feed):
    """None if the runtime cannot run it."""
    if any(array.dtype.kind not in "fiub" or array.dtype.isbuiltin != 1 for array in feed.values()):
        return None
    try:
        return run_on("ort", model, [{value.name: feed[value.name] for value in model.graph.input}])
    except RuntimeFailure:
        return None


def check_case(model, feed, result, opset):
    """Whether the results could be compared."""
    assert opset_of(result) <= opset
    onnx.checker.check_model(result, full_check=True)
    if (expected := results(model, feed)) is None:
        return False
    actual = results(result, feed)
    assert actual is not None
    assert_same(expected, actual)
    return True


@pytest.mark.parametrize("opset", [13, 18])
def test_operator_cases(opset, tmp_path):
    cases = [
        case for case in operator_cases() if "expanded" not in case.name and not any(w in case.name for w in RANDOM)
    ]
    compared, refused, wrong = 0, [], []
    for case in cases[::STRIDE]:
        model, feed, _ = load_case(case) or (None, None, None)
        if not model or opset_of(model) <= opset:
            continue
        fix_operands(model, feed)
        try:
            if result := lowered(model, opset, tmp_path):
                compared += check_case(model, feed, result, opset)
            else:
                refused.append(case.name)
        except (AssertionError, onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
            wrong.append(f"{case.name}: {' '.join(str(error).split())[:200]}")
    print(f"{compared} compared; {len(refused)} refused:", *refused)
    assert not wrong, "\n".join(wrong)
    assert compared > 200 / STRIDE


@pytest.mark.parametrize(
    "body",
    [
        "y = ReduceMean<noop_with_empty_axes = 1>(x, last)",
        "y = Pad(x, pads, , last)",
        pytest.param("y = Resize<axes = [-1]>(x, , twice)", marks=pytest.mark.newest_ort),
        "a, y = Split<axis = 2, num_outputs = 2>(x)",
        "a, y = Split<axis = 3, num_outputs = 2>(x)",
        "y = AveragePool<kernel_shape = [2, 2], dilations = [1, 1], strides = [2, 2], ceil_mode = 1>(x)",
        "q = QuantizeLinear<output_dtype = 3>(x, scale) y = DequantizeLinear(q, scale)",
    ],
)
def test_restated_at_opset_13(body):
    weights = {"last": [-1], "pads": [1, 2], "twice": np.float32([2]), "scale": np.float32(0.1)}
    model = parse(f"g (float[N,2,4,5] x) => (float[?,?,?,?] y) {{ {body} }}", 21, **weights)
    result = check(model, "--opset", "13", "--lower")
    assert (opset_of(result.model), result.model.ir_version) == (13, 7)
    assert result.ops == optimize(model).ops


def test_an_older_ir_version_drops_newer_annotations():
    model = parse("g (float[N] x) => (float[N] y) { t = Add(x, w) y = Relu(t) }", 21, w=normal(1))
    graph = model.graph
    for item in (model, graph, graph.node[0], graph.input[0], graph.output[0], graph.initializer[0]):
        item.metadata_props.add(key="from", value="an annotation")
    result = check(model, "--opset", "17", "--lower").model
    assert result.ir_version == 8
    assert result.metadata_props == model.metadata_props
    assert result.SerializeToString().count(b"an annotation") == 1


def test_hamming_weights_keep_their_values():
    text = "g (int64 n) => (float[?] y) {{ y = HammingWindow{}(n) }}"
    model = parse(text.format(f"<alpha = {25 / 46}, beta = {21 / 46}>"), 29, 14)
    feeds = [{"n": np.array(5)}]
    assert_same(run(parse(text.format("")), feeds), run(optimize(model, "--opset", "18", "--lower").model, feeds))


def test_an_optional_of_an_unknown_type_is_not_taken_for_a_known_one():
    def lowering_of(elem_type):
        model = parse("g (optional(float[2]) x) => (int64[?] y) { t = OptionalGetElement(x) y = Shape(t) }", 21)
        model.graph.input[0].type.optional_type.elem_type.tensor_type.elem_type = elem_type
        return optimize(model, "--opset", "18", "--lower").fired

    known, undefined = onnx.TensorProto.FLOAT, onnx.TensorProto.UNDEFINED
    assert lowering_of(64 + known) == lowering_of(undefined) != lowering_of(known)
