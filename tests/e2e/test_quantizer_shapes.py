"""Types and shapes are known after the operators that quantizers and optimizers leave, and are the runtime's own."""

import numpy as np
import pytest
from harness import optimize, run
from onnx import helper, numpy_helper

RANDOM = np.random.default_rng(0)
SCALE, ZERO, SIGNED_ZERO = np.float32(0.1), np.uint8(3), np.int8(0)
_ = None


def real(*shape):
    return RANDOM.standard_normal(shape).astype(np.float32)


def unsigned(*shape):
    return RANDOM.integers(0, 99, shape, np.uint8)


def signed(*shape):
    return RANDOM.integers(-9, 9, shape, np.int8)


def quantized(*shape):
    return [unsigned(*shape), SCALE, ZERO]


IDS = np.array([[0, 2, 1], [1, 1, 0]], np.int32)
TABLES = [unsigned(4, 8), unsigned(5, 8), _, unsigned(8), unsigned(8), _]
CASES = [
    ("DynamicQuantizeMatMul", [real(2, 3, 4), signed(4, 5), SCALE], {}),
    ("MatMulIntegerToFloat", [unsigned(2, 3, 4), signed(4, 5), SCALE, SCALE, ZERO], {}),
    ("QAttention", [unsigned(2, 3, 4), signed(4, 24), real(24), SCALE, SCALE], {"num_heads": 2}),
    ("QEmbedLayerNormalization", [IDS, _, *TABLES, SCALE, SCALE, _, SCALE, SCALE, ZERO, ZERO, _, ZERO, ZERO], {}),
    (
        "DynamicQuantizeLSTM",
        [real(5, 2, 4), signed(1, 4, 12), signed(1, 3, 12), *[_] * 5, *[SCALE.reshape(1), SIGNED_ZERO.reshape(1)] * 2],
        {"hidden_size": 3},
    ),
    ("QuantizeLinear", [real(2, 3), SCALE, SIGNED_ZERO], {}),
    ("QuantizeLinear", [real(2, 3), SCALE], {}),
    ("DequantizeLinear", quantized(2, 3), {}),
    ("QLinearAdd", [*quantized(4), *quantized(2, 3, 4), SCALE, ZERO], {}),
    ("QLinearAdd", [*quantized(2, 3, 4), *quantized(1), SCALE, ZERO], {}),
    ("QLinearMul", [*quantized(2, 3, 4), *quantized(2, 3, 4), SCALE, ZERO], {}),
    ("QLinearSigmoid", [*quantized(2, 3), SCALE, ZERO], {}),
    ("QLinearLeakyRelu", [*quantized(2, 3), SCALE, ZERO], {"alpha": 0.1}),
    ("QLinearSoftmax", [*quantized(2, 3), SCALE, ZERO], {"opset": 13}),
    ("QLinearGlobalAveragePool", [*quantized(2, 3, 4, 5), SCALE, ZERO], {"channels_last": 0}),
    ("QLinearGlobalAveragePool", [*quantized(2, 3, 4, 5), SCALE, ZERO], {"channels_last": 1}),
    ("QGemm", [*quantized(2, 4), *quantized(5, 4)], {"transB": 1}),
    ("QGemm", [*quantized(4, 2), *quantized(4, 5), _, SCALE, ZERO], {"transA": 1}),
    ("GatherBlockQuantized", [unsigned(4, 16), IDS, real(4, 2)], {"block_size": 16}),
    ("GatherBlockQuantized", [unsigned(4, 16), IDS, real(4, 1)], {"block_size": 16, "bits": 8}),
    ("SimplifiedLayerNormalization", [real(2, 3, 4), real(4)], {"axis": -1, "epsilon": 0.1}),
]


def measured(op, operands, attributes):
    """A model that gives the node's result, its shape, and a number cast to its type. The first operand is fed."""
    names = ["" if operand is None else f"i{i}" for i, operand in enumerate(operands)]
    given = [(name, np.asarray(operand)) for name, operand in zip(names, operands, strict=True) if name]
    outputs = ["y", "index"] if op == "QEmbedLayerNormalization" else ["y"]
    domain = "" if op == "SimplifiedLayerNormalization" else "com.microsoft"
    nodes = [
        helper.make_node(op, names, outputs, domain=domain, **attributes),
        helper.make_node("Shape", ["y"], ["shape"]),
        helper.make_node("CastLike", ["one", "y"], ["typed"]),
    ]
    first = given[0][1]
    graph = helper.make_graph(
        nodes,
        "g",
        [helper.make_tensor_value_info("i0", helper.np_dtype_to_tensor_dtype(first.dtype), first.shape)],
        [helper.make_empty_tensor_value_info(name) for name in ("y", "shape", "typed")],
        [numpy_helper.from_array(array, name) for name, array in [*given[1:], ("one", np.array(1))]],
    )
    imports = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, ir_version=10, opset_imports=imports), {"i0": first}


@pytest.mark.parametrize(("op", "operands", "attributes"), CASES, ids=[case[0] for case in CASES])
def test_the_type_and_shape_are_folded_to_what_the_kernel_gives(op, operands, attributes):
    model, feed = measured(op, operands, attributes)
    result = optimize(model, "--target", "ort")
    assert set(result.ops) == {op}
    ((y, shape, typed),) = run(result.model, [feed])
    assert (tuple(shape), typed.dtype) == (y.shape, y.dtype)


def test_operands_that_stretch_each_other_give_no_shape():
    model, feed = measured("QLinearAdd", [*quantized(3, 1), *quantized(1, 4), SCALE, ZERO], {})
    ((_, shape, _),) = run(optimize(model, "--target", "ort").model, [feed])
    assert tuple(shape) == (3, 4)
