"""Opsets that are newer than the stored operator cases, judged by ONNX's reference implementation."""

import numpy as np
import onnx
import pytest
from harness import assert_same, normal, optimize, parse
from onnx.reference import ReferenceEvaluator
from test_operator_cases import constant_outputs
from test_shapes import dims_of, infer

WEIGHTS = {
    "x": normal(1, 2, 4, 4),
    "w": normal(4, 3),
    "signed": np.int8([-128, -5, 5, 127]),
    "shifts": np.int8([1, 2, 7, 3]),
    "places": np.int32([[0, 1]]),
    "row": normal(1, 4, 4),
    "groups": normal(2, 3, 5),
    "picks": np.zeros((4, 2), np.int64),
}
FOLDED = [
    "y = Expm1(x)",
    "a = Abs(x) y = Log1p(a)",
    'y = BitShift<direction = "RIGHT">(signed, shifts)',
    'y = BitShift<direction = "LEFT">(signed, shifts)',
    'y = SpaceToDepth<blocksize = 2, mode = "CRD">(x)',
    "y = SpaceToDepth<blocksize = 2>(x)",
    "y = GatherND(x, places)",
    "y = ScatterND(x, places, row)",
]
ONLY_INFERRED = [
    "y = Attention<left_window_size = 1>(x, x, x)",
    "y = Gemm<transA = 1>(x, w)",
    "y = GroupedMatMul(w, groups, picks)",
    "a = Exp(x) y = Mod(x, a)",
    'y = ScatterND<reduction = "mean">(x, places, row)',
    "y = SwiGLU(x, x)",
]


@pytest.mark.parametrize("body", FOLDED + ONLY_INFERRED)
def test_values_and_shapes(body):
    model = parse(f"g () => (y) {{ {body} }}", 29, 14, **WEIGHTS)
    expected = ReferenceEvaluator(model).run(None, {})
    result = optimize(model).model
    assert_same(expected, ReferenceEvaluator(result).run(None, {}))
    assert dims_of(infer(model)["y"]) == list(expected[0].shape)
    assert body not in FOLDED or constant_outputs(result.graph)


def test_six_bit_floats_are_packed():
    model = parse("g (float[5] x) => (float[5] y) { f = Cast<to = 1>(w) y = Add(x, f) }", 28, 14)
    model.graph.initializer.add(
        name="w", data_type=onnx.TensorProto.FLOAT6E2M3, dims=[5], int32_data=[1, 63, 8, 42, 21]
    )
    before, after = (onnx.numpy_helper.to_array(m.graph.initializer[0]) for m in (model, optimize(model).model))
    assert_same(before.astype(np.float32), after.astype(np.float32))
