"""ONNX's own operator test cases, with their inputs made constant: what folds gives the expected values."""

import numpy as np
import onnx
from harness import operator_cases, optimize
from onnx import numpy_helper

FEWEST_FOLDED = 1100


def with_constant_inputs(case):
    """None for a case with sequences or optionals."""
    model = onnx.load(case / "model.onnx")
    graph = model.graph
    if not all(value.type.HasField("tensor_type") for value in [*graph.input, *graph.output]):
        return None
    for i, value in enumerate(graph.input):
        graph.initializer.append(onnx.load_tensor(case / f"test_data_set_0/input_{i}.pb"))
        graph.initializer[-1].name = value.name
    del graph.input[:]
    model.ir_version = max(model.ir_version, 4)
    return model


def constant_outputs(graph):
    """None unless every output is constant."""
    known = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type != "Identity":
            return None
        known[node.output[0]] = known[node.input[0]]
    return [numpy_helper.to_array(known[value.name]) for value in graph.output]


def is_close(expected, actual):
    if (expected.dtype, expected.shape) != (actual.dtype, actual.shape):
        return False
    tolerance = {"float64": 1e-5, "float32": 1e-3, "float16": 4e-3, "bfloat16": 2e-2}.get(expected.dtype.name)
    if tolerance is None:
        return expected.tolist() == actual.tolist() or expected.tobytes() == actual.tobytes()
    return np.allclose(actual.astype(float), expected.astype(float), tolerance, tolerance / 100, equal_nan=True)


def test_folded_cases_give_the_expected_values():
    folded, wrong = 0, []
    for case in operator_cases():
        model = with_constant_inputs(case)
        outputs = model and constant_outputs(optimize(model).model.graph)
        if not outputs:
            continue
        folded += 1
        for i, actual in enumerate(outputs):
            if not is_close(numpy_helper.to_array(onnx.load_tensor(case / f"test_data_set_0/output_{i}.pb")), actual):
                wrong.append(case.name)
    assert wrong == []
    assert folded >= FEWEST_FOLDED
