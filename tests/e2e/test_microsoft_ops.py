"""ONNX Runtime's own operators, as an input may hold them: their lowering gives what their kernels give."""

import numpy as np
import onnx
import onnxruntime
import pytest
from harness import assert_same, fuseopt, optimize, run
from onnx import helper

RANDOM = np.random.default_rng(0)
RELEASE = tuple(int(part) for part in onnxruntime.__version__.split(".")[:2])
LOWEST = float(np.finfo(np.float32).min)
_ = None


def real(*shape):
    return RANDOM.standard_normal(shape).astype(np.float32)


def ints(values, dtype=np.int32):
    return np.array(values, dtype)


def node(op, operands, outputs=(1,), **attributes):
    """A model of one node, and its feed. Axes of size 2, 3 and 5 have names, so they are symbolic."""
    feed = {f"i{i}": operand for i, operand in enumerate(operands) if operand is not None}
    inputs = ["" if operand is None else f"i{i}" for i, operand in enumerate(operands)]
    names = [f"o{i}" if wanted else "" for i, wanted in enumerate(outputs)]
    symbols = {2: "B", 3: "S", 5: "L"}
    values = [
        helper.make_tensor_value_info(
            name, helper.np_dtype_to_tensor_dtype(array.dtype), [symbols.get(size, size) for size in array.shape]
        )
        for name, array in feed.items()
    ]
    graph = helper.make_graph(
        [helper.make_node(op, inputs, names, domain="com.microsoft", **attributes)],
        "g",
        values,
        [helper.make_empty_tensor_value_info(name) for name in names if name],
    )
    imports = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, ir_version=10, opset_imports=imports), feed


def multi_head(bias=_, padding=_, mask=_, past=_, keys=5, **attributes):
    caches = [] if past is None else [real(2, 4, past, 4), real(2, 4, past, 4)]
    operands = [real(2, 3, 16), real(2, keys, 16), real(2, keys, 16), bias, padding, mask, *caches]
    return node("MultiHeadAttention", operands, (1, 1, 1), num_heads=4, **attributes)


def packed(padding=_, past=_, mask=_, width=48, outputs=(1,), **attributes):
    operands = [real(2, 3, 8), real(8, width) / 2, real(width), padding, past, mask]
    return node("Attention", operands, outputs, num_heads=4, **attributes)


def grouped(tokens, past, last_keys, extra=(), *, one_operand=False, **attributes):
    batch = len(last_keys)
    new = [real(batch, tokens, 256), _, _] if one_operand else [real(batch, tokens, width) for width in (128, 64, 64)]
    caches = [_, _] if past is None else [real(batch, 4, past, 16), real(batch, 4, past, 16)]
    operands = [*new, *caches, ints(last_keys), ints(max(last_keys) + 1), *extra]
    return node("GroupQueryAttention", operands, (1, 1, 1), num_heads=8, kv_num_heads=4, **attributes)


def rotary(shape, positions, half, **attributes):
    operands = [real(*shape), ints(positions, np.int64), real(9, half), real(9, half)]
    return node("RotaryEmbedding", operands, **attributes)


def embedding(segments=_, mask=_, positions=_, outputs=(1, 1)):
    tables = [real(9, 8), real(9, 8), _ if segments is None else real(4, 8), real(8), real(8)]
    operands = [ints([[1, 8, 0], [4, 4, 2]]), segments, *tables, mask, positions]
    return node("EmbedLayerNormalization", operands, outputs, epsilon=1e-5, mask_index_type=1)


def in_half(case, scale=1):
    model, feed = case
    for value in model.graph.input:
        if feed[value.name].dtype == np.float32:
            value.type.tensor_type.elem_type = onnx.TensorProto.FLOAT16
            feed[value.name] = (feed[value.name] * scale).astype(np.float16)
    return model, feed


LEFT_PADDED = ints([[0, 0, 1], [1, 1, 1]])
ANGLES = [real(9, 8), real(9, 8)]
POSITIONS = [[4, 0, 8], [1, 2, 3]]
SUM = (1, 0, 0, 1)

CASES = {
    "gelu": node("Gelu", [real(2, 8)]),
    "bias gelu": node("BiasGelu", [real(2, 8), real(8)]),
    "fast gelu": node("FastGelu", [real(2, 8), real(8)]),
    "quick gelu": node("QuickGelu", [real(2, 8)], alpha=1.0),
    "product, transposed": node("FusedMatMul", [real(2, 4, 3), real(5, 4)], transA=1, transB=1, alpha=0.5),
    "product of a vector": node("FusedMatMul", [real(4), real(4, 3)], transA=1),
    "product, batch inside": node(
        "FusedMatMul", [real(4, 2, 6, 3), real(4, 2, 6, 5)], transA=1, transBatchA=1, transBatchB=1
    ),
    "product that only its scale keeps in range": in_half(
        node("FusedMatMul", [real(3, 8), real(8, 5)], alpha=1e-3), 400
    ),
    "conv and clip": node(
        "FusedConv", [real(2, 4, 6, 6), real(8, 4, 1, 1), real(8)], activation="Clip", activation_params=[0.0, 1.5]
    ),
    "conv and residual": node(
        "FusedConv", [real(2, 4, 6, 6), real(8, 4, 4, 1), _, real(2, 8, 6, 6)], activation="Relu", pads=[2, 0, 1, 0]
    ),
    "gemm and leak": node(
        "FusedGemm", [real(2, 4), real(6, 4)], transB=1, activation="LeakyRelu", activation_alpha=0.2
    ),
    "skip": node("SkipLayerNormalization", [real(2, 3, 8), real(3, 8), real(8), real(8), real(8)], SUM),
    "skip of another batch": node("SkipLayerNormalization", [real(4, 3, 8), real(2, 3, 8), real(8)], SUM),
    "skip, simplified": node("SkipSimplifiedLayerNormalization", [real(2, 3, 8), real(1, 3, 8), real(8)], SUM),
    "skip with large halves": in_half(node("SkipSimplifiedLayerNormalization", [real(3, 8), real(3, 8), real(8)]), 300),
    "embedding": embedding(),
    "embedding with everything": embedding(LEFT_PADDED, LEFT_PADDED, ints([[2, 0, 7]]), (1, 1, 1)),
    "rotary": rotary((2, 4, 3, 8), POSITIONS, 4),
    "rotary, flat and interleaved": rotary((2, 3, 16), POSITIONS, 4, interleaved=1),
    "rotary from an offset": rotary((2, 3, 16), [4], 4, num_heads=2),
    "rotary, partial": rotary((2, 3, 32), POSITIONS, 4, num_heads=2, rotary_embedding_dim=8),
    "rotary, partial and interleaved": rotary((2, 4, 3, 12), 1, 4, num_heads=4, rotary_embedding_dim=8, interleaved=1),
    "heads with biases": multi_head(real(48), mask=real(2, 1, 3, 5), scale=0.3),
    "heads with lengths": multi_head(padding=ints([2, 5]), mask_filter_value=-2.0),
    "heads with flags": multi_head(padding=ints([[0, 1, 2, -1, 1], [1, 1, 1, 0, 0]]), mask=real(1, 4, 3, 5)),
    "heads with flags for each query": multi_head(
        padding=(real(2, 3, 5) > -1).astype(np.int32) | ints([1, 0, 0, 0, 0])
    ),
    "heads, causal": multi_head(keys=3, unidirectional=1),
    "heads, causal over more keys": multi_head(unidirectional=1),
    "heads, causal with a past": multi_head(real(48), keys=3, past=5, unidirectional=1),
    "heads, causal with an empty past": multi_head(keys=3, past=0, unidirectional=1),
    "heads, causal and left-padded": multi_head(
        padding=LEFT_PADDED, keys=3, unidirectional=1, mask_filter_value=LOWEST
    ),
    "heads, causal in half": in_half(multi_head(keys=3, unidirectional=1)),
    "heads that are split already": node(
        "MultiHeadAttention", [real(2, 3, 16), real(2, 4, 5, 4), real(2, 4, 5, 4), real(48)], num_heads=4
    ),
    "heads with wider values": node(
        "MultiHeadAttention", [real(2, 3, 16), real(2, 5, 16), real(2, 5, 24), real(56)], num_heads=4
    ),
    "packed with lengths": packed(ints([1, 3]), mask=real(2, 4, 3, 3)),
    "packed with flags": packed(LEFT_PADDED, mask_filter_value=LOWEST),
    "packed with narrow values": packed(width=40, qkv_hidden_sizes=[16, 16, 8]),
    "packed with a past": packed(past=real(2, 2, 4, 5, 4), outputs=(1, 1), unidirectional=1),
    "groups, prompt": grouped(3, _, [2, 2]),
    "groups, prompt into a shared cache": grouped(3, 7, [2, 2], one_operand=True),
    "groups, step with a growing cache": grouped(1, 5, [5, 2], scale=0.2),
    "groups, step in a shared cache": grouped(1, 7, [1, 4], softcap=1.5),
    "groups, several tokens after a past": grouped(3, 5, [7], local_window_size=2),
    "groups, rotary prompt": grouped(3, 0, [2, 2], ANGLES, do_rotary=1),
    "groups, rotary step": grouped(1, 7, [1, 4], ANGLES, one_operand=True, do_rotary=1, rotary_interleaved=1),
    "groups, step at given positions": grouped(1, 7, [1, 4], [*ANGLES, ints([[7], [0]], np.int64)], do_rotary=1),
    "groups, prompt at given positions": grouped(3, _, [2, 2], [*ANGLES, ints(POSITIONS, np.int64)], do_rotary=1),
    "groups with a bias": grouped(1, 7, [1, 4], [_, _, _, real(2, 1, 1, 5)], softcap=2.0),
    "groups with sinks": grouped(3, _, [2, 2], [_, _, _, _, real(8)]),
    "groups with a smooth softmax": grouped(3, _, [2, 2], smooth_softmax=1),
    "groups in half": in_half(grouped(1, 5, [5, 2])),
    "groups, padded prompt": grouped(3, _, [2, 0], ANGLES, do_rotary=1),
    "groups, padded prompt with a window": grouped(5, _, [4, 2], local_window_size=2),
}


@pytest.mark.parametrize("name", CASES)
def test_lowering_gives_what_the_kernel_gives(name):
    if "padded prompt" in name and RELEASE < (1, 32):
        pytest.skip("older kernels leave arbitrary numbers in a prompt's padding")
    model, feed = CASES[name]
    lowered = optimize(model, "--lower", "--opset", "13").model
    assert {made.domain for made in lowered.graph.node} == {""}
    assert_same(run(model, [feed]), run(lowered, [feed]))


UNSURE = {
    "tables wider than the rotated part": rotary((2, 3, 16), POSITIONS, 8, num_heads=1, rotary_embedding_dim=8),
    "a rotation inside Attention": packed(do_rotary=1),
    "padding of an unknown layout": packed(ints([1] * 5)),
}


@pytest.mark.parametrize("name", UNSURE)
def test_a_node_of_unsure_meaning_is_refused(name, tmp_path):
    onnx.save(UNSURE[name][0], tmp_path / "in.onnx")
    assert "com.microsoft" in fuseopt(tmp_path / "in.onnx", "-o", tmp_path / "out.onnx", "--lower", status=1).stderr
    assert not (tmp_path / "out.onnx").exists()


def test_a_shared_cache_keeps_its_length():
    model, feed = CASES["groups, step in a shared cache"]
    sized = onnx.ModelProto()
    sized.CopyFrom(model)
    sized.graph.node.append(helper.make_node("Shape", ["o1"], ["sizes"]))
    sized.graph.output.append(helper.make_empty_tensor_value_info("sizes"))
    assert run(optimize(sized, "--target", "ort").model, [feed])[0][-1].tolist() == [2, 4, 7, 16]
