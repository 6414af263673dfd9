"""ONNX's own operator test cases, with their inputs made constant: the kernels give the expected values."""

import numpy as np
import onnx
from harness import assert_enough, optimize, sampled_cases
from kernels import constant_outputs, interpret
from onnx import numpy_helper

FEWEST_FOLDED = 1300
FEWEST_INTERPRETED = 1050
# A wide float has no bits to cast, and the other case has a tie only in float.
REAL_ONLY = ("test_bitcast", "test_dynamicquantizelinear")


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


def is_close(expected, actual):
    if (expected.dtype, expected.shape) != (actual.dtype, actual.shape):
        return False
    tolerance = {"float64": 1e-5, "float32": 1e-3, "float16": 4e-3, "bfloat16": 2e-2}.get(expected.dtype.name)
    if tolerance is None:
        return expected.tolist() == actual.tolist() or expected.tobytes() == actual.tobytes()
    return np.allclose(actual.astype(float), expected.astype(float), tolerance, tolerance / 100, equal_nan=True)


def is_random(case):
    """Its stored output is one draw of many."""
    return "bernoulli" in case.name or ("training_dropout" in case.name and "zero_ratio" not in case.name)


def expected_outputs(case, count):
    return [numpy_helper.to_array(onnx.load_tensor(case / f"test_data_set_0/output_{i}.pb")) for i in range(count)]


def test_folded_cases_give_the_expected_values():
    folded, wrong = 0, []
    for case in sampled_cases():
        model = with_constant_inputs(case)
        outputs = model and constant_outputs(optimize(model).model.graph)
        if not outputs:
            continue
        folded += 1
        if not all(map(is_close, expected_outputs(case, len(outputs)), outputs)):
            wrong.append(case.name)
    assert wrong == []
    assert_enough(folded, FEWEST_FOLDED)


def test_interpreted_cases_give_the_expected_values_in_both_precisions():
    interpreted, wrong = 0, []
    for case in sampled_cases():
        model = None if "_expanded" in case.name or is_random(case) else with_constant_inputs(case)
        if not model:
            continue
        status, outputs = interpret(model)
        if status == "invalid":
            wrong.append(f"{case.name}: invalid")
        if not outputs:
            continue
        interpreted += 1
        expected = expected_outputs(case, len(outputs))
        if not all(map(is_close, expected, outputs)):
            wrong.append(case.name)
        if case.name.startswith(REAL_ONLY):
            continue
        _, wide = interpret(model, "wide")
        if not wide or not all(
            is_close(want, got.astype(want.dtype)) for want, got in zip(expected, wide, strict=True)
        ):
            wrong.append(f"{case.name}: wide")
    assert wrong == []
    assert_enough(interpreted, FEWEST_INTERPRETED)
