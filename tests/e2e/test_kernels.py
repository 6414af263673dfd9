"""Single operators on random constants, awkward values included: what folds must match ONNX Runtime."""

import os
import zlib
from collections import Counter

import numpy as np
import onnx
import pytest
from harness import assert_same, optimize, parse, run
from kernels import interpret
from onnx import helper, numpy_helper
from onnxruntime.capi.onnxruntime_pybind11_state import NotImplemented as NoKernel

CASES = int(os.environ.get("FUSEC_KERNEL_CASES", "25"))
FLOATS = ["float32", "float32", "float64", "float16"]
SIGNED = ["int8", "int16", "int32", "int64"]
UNSIGNED = ["uint8", "uint16", "uint32", "uint64"]
NUMBERS = FLOATS + SIGNED + UNSIGNED
WIDE = ["float32", "float64", "int32", "int64"]
ALL = [*NUMBERS, "bool"]
FAMILIES = []


def family(function):
    FAMILIES.append(function)
    return function


class Draw:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def int(self, low, high):
        return int(self.random.integers(low, high + 1))

    def ints(self, low, high, count):
        return [self.int(low, high) for _ in range(count)]

    def of(self, *choices):
        return choices[self.int(0, len(choices) - 1)]

    def shape(self, low=0, high=4, empty=True):
        return [0 if empty and self.int(0, 24) == 0 else self.int(1, 4) for _ in range(self.int(low, high))]

    def within(self, shape):
        """A shape that broadcasts to `shape`."""
        return [self.of(size, size, 1) for size in shape[self.int(0, len(shape)) :]]

    def axes(self, rank, low=1):
        return [int(axis) - self.of(0, rank) for axis in self.random.permutation(rank)[: self.int(low, rank)]]

    def axis(self, shape):
        return self.int(-len(shape), len(shape) - 1)

    def tensor(self, shape, dtype="float32", awkward=False):
        dtype = np.dtype(dtype)
        if dtype.kind == "f":
            data, odd = self.random.standard_normal(shape) * 2, [np.nan, np.inf, -np.inf, 0, 0.5, -2.5, 1, -1, 100]
        elif dtype.kind == "b":
            data, odd = self.random.integers(0, 2, shape), [0]
        else:
            limits = np.iinfo(dtype)
            data = self.random.integers(max(limits.min, -9), 10, shape)
            odd = [limits.min, limits.max, limits.max - 1, limits.max // 2 + 2, limits.max // 3]
        data = np.array(data).astype(dtype)
        if awkward and data.size and self.int(0, 1):
            for _ in range(self.int(1, 3)):
                data.flat[self.int(0, data.size - 1)] = self.of(*odd)
        return data


def case(op, *inputs, opset=21, outputs=1, **attributes):
    """Lists become int64 tensors, and None omits an input or an attribute."""
    arrays = [np.array(x, np.int64) if isinstance(x, list | int) else x for x in inputs]
    while arrays[-1] is None:
        arrays.pop()
    names = ["" if x is None else f"x{i}" for i, x in enumerate(arrays)]
    node = helper.make_node(op, names, [f"y{i}" for i in range(outputs)], **attributes)
    weights = [numpy_helper.from_array(x, name) for x, name in zip(arrays, names, strict=True) if name]
    graph = helper.make_graph([node], "g", [], [onnx.ValueInfoProto(name=name) for name in node.output], weights)
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", opset)])


@family
def functions(d):
    names = """Abs Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Erf Exp Floor Log Neg Reciprocal Round Sigmoid Sin
        Sinh Sqrt Tan Tanh IsNaN IsInf Sign Relu Softplus Softsign HardSwish Mish"""
    return case(d.of(*names.split()), d.tensor(d.shape(), d.of(*FLOATS), True))


@family
def activations(d):
    x = d.tensor(d.shape(), awkward=True)
    alpha = d.of(None, 0.3, 2.0)
    return d.of(
        case(d.of("Celu", "Elu", "LeakyRelu", "ThresholdedRelu"), x, alpha=alpha),
        case("HardSigmoid", x, alpha=alpha, beta=d.of(None, 0.1)),
        case("Selu", x, alpha=alpha, gamma=d.of(None, 3.0)),
        case("Shrink", x, lambd=alpha, bias=d.of(None, 1.5)),
        case("Gelu", x, approximate=d.of(None, "tanh")),
        case("PRelu", x, d.tensor(d.within(x.shape), awkward=True)),
    )


@family
def integer_functions(d):
    return case(d.of("Abs", "Neg", "Sign", "BitwiseNot", "Relu"), d.tensor(d.shape(), d.of(*SIGNED, "uint64"), True))


def operands(d, dtype, count=2):
    shape = d.shape()
    return [d.tensor(d.of(shape, d.within(shape)), dtype, True) for _ in range(count)]


@family
def arithmetic(d):
    op = d.of("Add", "Sub", "Mul", "Div", "Mod", "Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual")
    return case(op, *operands(d, d.of(*NUMBERS)), fmod=d.int(0, 1) if op == "Mod" else None)


@family
def powers(d):
    return case("Pow", d.tensor([3], d.of(*WIDE), True), d.tensor(d.of([], [3]), d.of(*WIDE), True))


@family
def bits(d):
    return d.of(
        case(d.of("And", "Or", "Xor", "Equal"), *operands(d, "bool")),
        case(d.of("BitwiseAnd", "BitwiseOr", "BitwiseXor"), *operands(d, d.of(*SIGNED, *UNSIGNED))),
        case("BitShift", *operands(d, d.of(*UNSIGNED)), direction=d.of("LEFT", "RIGHT")),
    )


@family
def selections(d):
    dtype = d.of(*WIDE, "uint8", "uint64")
    x, *others = operands(d, dtype, d.int(2, 4))
    low, high = (d.of(None, d.tensor([], dtype, True)) for _ in range(2))
    return d.of(
        case(d.of("Max", "Min", "Sum", "Mean"), x, *others),
        case("Where", d.tensor(d.within(x.shape), "bool"), x, others[0]),
        case("Clip", x, low, high),
        case("Clip", x, opset=10, min=d.of(None, -1.0), max=d.of(None, 0.5)),
    )


@family
def casts(d):
    x, to = d.tensor(d.shape(0, 1), d.of(*ALL), True), np.dtype(d.of(*ALL))
    return d.of(case("Cast", x, to=helper.np_dtype_to_tensor_dtype(to)), case("CastLike", x, np.zeros(1, to)))


@family
def views(d):
    x = d.tensor(d.shape(1), d.of(*ALL))
    target = [d.of(size, size, 0, -1) for size in d.of(x.shape, x.shape[::-1], [x.size])]
    return d.of(
        case("Reshape", x, target, allowzero=d.int(0, 1)),
        case("Flatten", x, axis=d.int(-x.ndim, x.ndim)),
        case("Squeeze", x, d.of(None, [i for i, size in enumerate(x.shape) if size == 1])),
        case("Unsqueeze", x, opset=11, axes=d.axes(x.ndim + 2)[:2]),
        case("Shape", x, start=d.int(-5, 5), end=d.of(None, d.int(-5, 5))),
    )


@family
def layouts(d):
    x = d.tensor(d.of(d.shape(1), [2, 37, 70]), d.of(*ALL))
    blocks = d.tensor([2, 8, 2, 4])
    return d.of(
        case("Transpose", x, perm=d.of(None, d.random.permutation(x.ndim).tolist())),
        case("Expand", x, d.ints(1, 2, d.int(0, 1)) + [d.int(0, 3) if n == 1 else d.of(1, n) for n in x.shape]),
        case("Tile", x, d.ints(0, 3, x.ndim)),
        case("Trilu", x, d.of(None, d.int(-4, 4)), upper=d.int(0, 1)),
        case("Concat", x, x, x[:0], axis=d.of(0, -x.ndim)),
        case("Concat", x, x, axis=d.axis(x.shape)),
        case("DepthToSpace", blocks, blocksize=2, mode=d.of("DCR", "CRD")),
        case("SpaceToDepth", blocks, blocksize=2),
    )


@family
def slices(d):
    x = d.tensor(d.shape(1), d.of(*ALL))
    axes = d.axes(x.ndim)
    extremes = [2**63 - 1, -(2**63), 2**31 - 1, -(2**31)]
    starts, ends = ([d.of(*d.ints(-6, 6, 8), *extremes) for _ in axes] for _ in range(2))
    return case("Slice", x, starts, ends, axes, d.of(None, [d.of(1, -1, -1, 2, -3, 2**31) for _ in axes]))


@family
def splits(d):
    x = d.tensor(d.shape(1, empty=False))
    axis = d.axis(x.shape)
    first, count = d.int(0, x.shape[axis]), d.int(1, 3)
    return d.of(
        case("Split", x, [first, x.shape[axis] - first], axis=axis, outputs=2),
        case("Split", x, axis=axis, num_outputs=count, outputs=count),
        case("Split", x, axis=axis, outputs=count, opset=11),
    )


@family
def pads(d):
    x = d.tensor(d.shape(1, 3, empty=False), d.of(*WIDE))
    axes = d.of(None, d.axes(x.ndim))
    mode = d.of("constant", "edge", "reflect", "wrap")
    amounts = d.ints(-2 if mode == "constant" else 0, 2, 2 * len(axes or x.shape))
    return case("Pad", x, amounts, d.of(None, d.tensor([], x.dtype)), axes, mode=mode)


@family
def indexing(d):
    x = d.tensor(d.shape(1, 3, empty=False), d.of(*WIDE), True)
    axis, depth = d.axis(x.shape), d.int(1, x.ndim)
    size, reduction = x.shape[axis], d.of("none", "add", "mul", "max", "min")
    each = d.random.integers(-size, size, [d.int(1, n) for n in x.shape])
    tuples = np.stack([d.random.integers(-n, n, [2]) for n in x.shape[:depth]], -1)
    return d.of(
        case("Gather", x, np.array(d.random.integers(-size, size, d.shape(0, 2))), axis=axis),
        case("GatherElements", x, each, axis=axis),
        case("GatherND", x, tuples),
        case("GatherND", x, d.random.integers(-1, 1, [x.shape[0], 2, 1]), batch_dims=1),
        case("ScatterElements", x, each, d.tensor(each.shape, x.dtype), axis=axis, reduction=reduction),
        case("ScatterND", x, tuples, d.tensor([2, *x.shape[depth:]], x.dtype), reduction=reduction),
        case("Compress", x, d.tensor([size], "bool"), axis=d.of(None, axis)),
        case("NonZero", x),
    )


@family
def generators(d):
    dtype = d.of(*WIDE)
    fill = numpy_helper.from_array(d.tensor([1], d.of(*ALL), True))
    return d.of(
        case("Range", *(d.tensor([], dtype) for _ in range(3))),
        case("Range", *(np.array(v, "float32") for v in (d.int(-3, 3) / 10, d.int(1, 30) / 10, 0.1))),
        case("ConstantOfShape", d.shape(), value=d.of(None, fill)),
        case("EyeLike", d.tensor(d.shape(2, 2), dtype), k=d.int(-3, 3)),
        case("OneHot", d.tensor(d.shape(1, 2), "int64"), d.int(1, 9), d.tensor([2]), axis=d.int(-2, 1)),
    )


@family
def reductions(d):
    op = "Reduce" + d.of("L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum", "SumSquare")
    x = d.tensor(d.shape(), d.of(*WIDE), True)
    axes = d.of(None, d.axes(x.ndim, 0))
    return d.of(
        case(op, x, axes, keepdims=d.int(0, 1), noop_with_empty_axes=d.of(0, 0, 1)),
        case(op, x, axes=axes or None, keepdims=d.int(0, 1), opset=11),
    )


@family
def along_an_axis(d):
    x = d.tensor(d.shape(1, empty=False), d.of(*WIDE), True)
    axis = d.axis(x.shape)
    return d.of(
        case(d.of("ArgMax", "ArgMin"), x, axis=axis, keepdims=d.int(0, 1), select_last_index=d.int(0, 1)),
        case("CumSum", x, axis, exclusive=d.int(0, 1), reverse=d.int(0, 1)),
        case("TopK", x, [d.int(0, x.shape[axis])], axis=axis, largest=d.int(0, 1), outputs=2),
        case(d.of("Softmax", "LogSoftmax", "Hardmax"), d.tensor(x.shape, awkward=True), axis=axis, opset=d.of(11, 13)),
    )


@family
def normalizations(d):
    x = d.tensor([2, 4, *d.shape(1, 2, empty=False)])
    axis = d.axis(x.shape)
    row = [d.tensor(d.of(x.shape[axis:], d.within(x.shape))) for _ in range(2)]
    channel = [abs(d.tensor([4])) for _ in range(4)]
    return d.of(
        case("LayerNormalization", x, *row[: d.int(1, 2)], axis=axis, epsilon=0.1, outputs=d.int(1, 3)),
        case("RMSNormalization", x, row[0], axis=axis, opset=23),
        case("BatchNormalization", x, *channel, epsilon=d.of(None, 0.1)),
        case("InstanceNormalization", x, *channel[:2], epsilon=0.1),
        case("GroupNormalization", x, *channel[:2], num_groups=d.of(1, 2, 4), epsilon=0.1),
    )


@family
def other_normalizations(d):
    x = d.tensor(d.shape(1), awkward=True)
    image = d.tensor(d.shape(4, 4, empty=False))
    return d.of(
        case("LpNormalization", x, axis=d.axis(x.shape), p=d.int(1, 2)),
        case("MeanVarianceNormalization", image, axes=d.of(None, d.axes(4))),
        case("LRN", image, size=d.of(1, 3, 5), alpha=0.3, beta=d.of(None, 0.5), bias=d.of(None, 2.0)),
    )


@family
def products(d):
    m, k, n = d.ints(1, 4, 3)
    batch, dtype, flip_a, flip_b = d.shape(0, 2, empty=False), d.of(*WIDE), d.of(1, -1), d.of(1, -1)
    a, b = d.of([k], [*d.within(batch), m, k]), d.of([k], [*d.within(batch), k, n])
    equation, shapes = d.of(
        ("...ij,...jk->...ki", [[*batch, m, k], [*batch, k, n]]),
        ("bA, Aa", [[m, k], [k, n]]),
        ("...ii->...i", [[*batch, m, m]]),
        ("i,ij,j->", [[m], [m, n], [n]]),
        ("bij,bjk->bik", [[1, m, k], [2, d.of(1, k), n]]),
    )
    gemm = d.tensor([m, k][::flip_a]), d.tensor([k, n][::flip_b]), d.of(None, d.tensor(d.within([m, n])))
    return d.of(
        case("MatMul", d.tensor(a, dtype), d.tensor(b, dtype)),
        case("Gemm", *gemm, transA=int(flip_a < 0), transB=int(flip_b < 0), alpha=0.5, beta=d.of(None, 0.0, 2.0)),
        case("Einsum", *(d.tensor(shape, dtype) for shape in shapes), equation=equation),
    )


@family
def windows(d):
    rank, groups = d.int(1, 3), d.int(1, 2)
    x, kernel = d.tensor([d.of(2, 2, 1, 0), 2 * groups, *d.ints(4, 7, rank)]), d.ints(1, 3, rank)
    padding = d.of(
        {"pads": [d.int(0, size - 1) for size in kernel * 2], "dilations": d.ints(1, 2, rank)},
        {"auto_pad": d.of("SAME_UPPER", "SAME_LOWER", "VALID")},
    )
    common = {"strides": d.ints(1, 3, rank), **padding}
    pool = {"kernel_shape": kernel, "ceil_mode": d.int(0, 1), **common}
    conv, bias = {"group": groups, **common}, d.of(None, d.tensor([3 * groups]))
    return d.of(
        case("Conv", x, d.tensor([3 * groups, 2, *kernel]), bias, **conv),
        case("ConvTranspose", x, d.tensor([2 * groups, 3, *kernel]), bias, output_padding=d.ints(0, 1, rank), **conv),
        case("AveragePool", x, count_include_pad=d.int(0, 1), opset=d.of(19, 22), **pool),
        case("MaxPool", x, outputs=d.int(1, 2), storage_order=d.int(0, 1), **pool),
        case("LpPool", x, p=d.int(1, 3), **pool),
        case(d.of("GlobalAveragePool", "GlobalMaxPool", "GlobalLpPool"), x),
    )


def headed(d, flat, batch, heads, tokens, size):
    return d.tensor([batch, tokens, heads * size] if flat else [batch, heads, tokens, size])


@family
def attention(d):
    flat, shared, queries, keys, past = d.int(0, 1), d.int(1, 2), d.int(1, 3), d.int(1, 3), d.of(0, 2)
    heads = shared * d.int(1, 2)
    q, k, v = (headed(d, flat, 2, *sizes) for sizes in [(heads, queries, 4), (shared, keys, 4), (shared, keys, 3)])
    mask = d.of(None, d.tensor([*d.within([2, heads]), queries, past + keys], d.of("float32", "bool")))
    cache = [d.tensor([2, shared, past, size]) for size in (4, 3) if past]
    settings = {"is_causal": d.int(0, 1), "scale": d.of(None, 0.3), "softcap": d.of(None, None, 2.0)}
    counts = {"q_num_heads": heads, "kv_num_heads": shared} if flat else {}
    return case("Attention", q, k, v, mask, *cache, opset=d.of(23, 24), outputs=1 + len(cache), **settings, **counts)


@family
def rotary(d):
    flat, width, positions = d.int(0, 1), d.of(4, 8), d.of(None, d.random.integers(0, 5, [2, 3]))
    angles = [d.tensor([2, 3, width // 2] if positions is None else [5, width // 2]) for _ in range(2)]
    settings = {"num_heads": 2, "interleaved": d.int(0, 1), "rotary_embedding_dim": width % 8}
    return case("RotaryEmbedding", headed(d, flat, 2, 2, 3, 8), *angles, positions, opset=23, **settings)


@family
def resizes(d):
    mode = d.of("nearest", "nearest", "linear", "cubic")
    x = d.tensor([d.int(1, 2), 2, *d.ints(1, 6, 2)], d.of(*WIDE[::2], "uint8") if mode == "nearest" else "float32")
    scales = np.array([1, 1, *(d.of(0.5, 0.6, 1, 1.5, 2, 2, 3, 1.7) for _ in range(2))], "float32")
    sizes = [*x.shape[:2], *d.ints(1, 9, 2)]
    mapping = d.of(None, "asymmetric", "align_corners", "pytorch_half_pixel", "half_pixel_symmetric")
    rounding = d.of(None, "floor", "ceil", "round_prefer_ceil")
    settings = {"mode": mode, "coordinate_transformation_mode": mapping, "nearest_mode": rounding}
    if mode == "cubic":
        settings |= {"exclude_outside": d.int(0, 1), "cubic_coeff_a": d.of(None, -0.5)}
    policy, old = d.of(None, "not_larger", "not_smaller"), mode.replace("cubic", "linear")
    return d.of(
        case("Resize", x, None, scales, **settings),
        case("Resize", x, None, None, sizes, **settings),
        case(
            "Resize", x, None, None, sizes[2:], axes=d.of([2, 3], [3, 2]), keep_aspect_ratio_policy=policy, **settings
        ),
        case("Resize", x, scales, mode=old, opset=10),
        case("Upsample", x, np.maximum(scales, 1), mode=old, opset=9),
    )


@family
def images(d):
    x, corners = d.tensor([2, 2, *d.ints(1, 5, 2)]), d.int(0, 1)
    sampling = {"mode": d.of("linear", "nearest", "cubic"), "padding_mode": d.of("zeros", "border", "reflection")}
    regions = np.sort(abs(d.tensor([3, 2, 2])), 1).reshape(3, 4)
    bins = {"output_height": 2, "output_width": 3, "sampling_ratio": d.int(0, 2), "spatial_scale": d.of(1.0, 0.5)}
    limits = [d.int(0, 4)], np.array([0.2], "float32"), d.of(None, d.tensor([1]))
    return d.of(
        case("GridSample", x, d.tensor([2, 2, 3, 2]) / 2, align_corners=corners, **sampling),
        case("AffineGrid", d.tensor([2, 2, 3]), list(x.shape), align_corners=corners),
        case("RoiAlign", x, regions, d.ints(0, 1, 3), opset=d.of(10, 16), **bins),
        case("NonMaxSuppression", abs(d.tensor([2, 6, 4])), d.tensor([2, 2, 6]), *limits, center_point_box=corners),
        case("CenterCropPad", x, d.ints(1, 7, 2), axes=[-1, 2]),
    )


@family
def signals(d):
    x, half = d.tensor([2, d.int(4, 9), 1]), d.int(0, 1)
    return d.of(
        case("DFT", x, d.of(None, d.int(2, 11)), onesided=half),
        case("DFT", d.tensor([2, 3, 4, 2]), None, d.of(None, 1, 2, -3), inverse=half),
        case("STFT", x, d.int(1, 3), d.of(None, d.tensor([4])), 4, onesided=half),
        case(d.of("Hann", "Hamming", "Blackman") + "Window", d.int(2, 9), periodic=half),
    )


@family
def sequences(d):
    op, gates, outputs = d.of(("RNN", 1, 2), ("GRU", 3, 2), ("LSTM", 4, 3))
    direction, count = d.of(("forward", 1), ("reverse", 1), ("bidirectional", 2))
    x, lengths = d.tensor([3, 2, 4]), d.ints(1, 3, 2)
    shapes = [[count, 6 * gates], [count, 2, 3], *([[count, 2, 3], [count, 9]] if op == "LSTM" else [])]
    bias, *states = (d.of(None, d.tensor(shape) / 4) for shape in shapes)
    weights = [d.tensor([count, 3 * gates, width]) / 4 for width in (4, 3)]
    settings = {"direction": direction, "hidden_size": 3, "linear_before_reset": d.int(0, 1) if op == "GRU" else None}
    network = case(op, x, *weights, bias, d.of(None, np.int32(lengths)), *states, outputs=outputs, **settings)
    write = {"mode": d.of("linear", "circular"), "opset": 24}
    return d.of(
        network,
        network,
        case("ReverseSequence", x, lengths),
        case("TensorScatter", d.tensor([2, 2, 5, 3]), d.tensor([2, 2, 2, 3]), d.of(None, lengths), **write),
    )


@family
def losses(d):
    rest = d.shape(0, 2, empty=False)
    operands = d.tensor([3, 4, *rest]), d.random.integers(0, 4, [3, *rest]), d.of(None, abs(d.tensor([4])))
    op = d.of("NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss")
    return case(op, *operands, reduction=d.of("mean", "sum", "none"), ignore_index=d.of(None, 1))


def quantized(d, shape, elem):
    dtype = helper.tensor_dtype_to_np_dtype(getattr(onnx.TensorProto, elem.upper()))
    span = 2 ** int(elem.removeprefix("u").removeprefix("int"))
    return np.array(d.random.integers(0, span, shape) - (0 if elem[0] == "u" else span // 2)).astype(dtype)


def steps(d, shape):
    return np.array(d.of(0.25, d.random.uniform(0.01, 0.1)) * d.random.integers(1, 4, shape), "float32")


def quantizations(d):
    x, elem = d.tensor(d.shape(1, 3, empty=False)), d.of("int8", "uint8", "int16", "uint16", "int4", "uint4")
    x = d.of(x, np.round(x * 8) / 8)  # which has ties
    axis, block = d.axis(x.shape), d.int(2, 3)
    blocks = [-(-size // block) if i == axis % x.ndim else size for i, size in enumerate(x.shape)]
    shape, block = d.of(([], None), ([x.shape[axis]], None), (blocks, block) if blocks != [1] else ([1], None))
    scale, zero = steps(d, shape), d.of(None, quantized(d, shape, elem), quantized(d, shape, elem))
    there = case("QuantizeLinear", x, scale, zero, axis=axis, block_size=block)
    # NumPy has no type in which ONNX Runtime could return 4 bits.
    there.graph.node.append(helper.make_node("DequantizeLinear", ["y0", *there.graph.node[0].input[1:]], ["z"]))
    there.graph.node[1].attribute.extend(there.graph.node[0].attribute)
    there.graph.output[0].name = "z"
    back = case("DequantizeLinear", quantized(d, x.shape, elem), scale, zero, axis=axis, block_size=block)
    return d.of(there, there, back, case("DynamicQuantizeLinear", x, outputs=3))


def quantized_products(d):
    left, right = d.of(("uint8", "uint8"), ("uint8", "int8"), ("int8", "int8"))
    is_conv, each = d.int(0, 1), d.of([], [4])
    shapes = ([2, 4, 5, 5], [4, 2, 2, 3]) if is_conv else ([*d.shape(0, 2, empty=False), 3], [3, 4])
    # Without VNNI, ONNX Runtime saturates the sum of two products at 16 bits.
    a, b = quantized(d, shapes[0], left), quantized(d, shapes[1], right) // 2
    zeros = quantized(d, [], left), quantized(d, [] if is_conv else each, right) // 2
    linear = a, steps(d, []), zeros[0], b, steps(d, each), zeros[1], steps(d, []) * 50, quantized(d, [], left)
    linear, zeros = [*map(np.asarray, linear)], [*map(np.asarray, zeros)]
    if not is_conv:
        return d.of(case("MatMulInteger", a, b, *zeros[: d.int(0, 2)]), case("QLinearMatMul", *linear))
    window = {"group": 2, "pads": d.ints(0, 1, 4), "strides": d.ints(1, 2, 2)}
    return d.of(
        case("ConvInteger", a, b, *zeros[: d.int(0, 2)], **window),
        case("QLinearConv", *linear, d.of(None, d.tensor([4], "int32") * 500), **window),
    )


def folds_rightly(model):
    result = optimize(model, "--only", "fold")
    if set(result.ops) - {"Identity"}:
        return False
    try:
        expected = run(model, [{}])
    except NoKernel:
        return False
    assert_same(expected, run(result.model, [{}]))
    return True


def stays_and_is_interpreted_rightly(model):
    assert optimize(model).ops == Counter(node.op_type for node in model.graph.node)
    status, outputs = interpret(model)
    assert status == "done"
    assert_same(run(model, [{}]), [outputs])
    return True


def count_compared(make, compare):
    compared = 0
    for seed in range(CASES):
        model = make(Draw([zlib.crc32(make.__name__.encode()), seed]))
        try:
            compared += compare(model)
        except Exception as error:
            raise AssertionError(onnx.printer.to_text(model)) from error
    return compared


@pytest.mark.parametrize("make", FAMILIES, ids=lambda make: make.__name__)
@pytest.mark.newest_ort
def test_what_folds_matches_onnx_runtime(make):
    assert count_compared(make, folds_rightly) >= CASES // 4


@pytest.mark.parametrize("make", [quantizations, quantized_products], ids=lambda make: make.__name__)
def test_quantized_operators_do_not_fold_but_match_onnx_runtime(make):
    assert count_compared(make, stays_and_is_interpreted_rightly) == CASES


def is_invalid_only_where_onnx_runtime_fails(model):
    status, _ = interpret(model)
    if status == "invalid":
        with pytest.raises(Exception, match="ONNXRuntimeError"):
            run(model, [{}])
    return status in ("done", "disputed", "invalid", "undefined")


@pytest.mark.parametrize("make", FAMILIES, ids=lambda make: make.__name__)
@pytest.mark.newest_ort
def test_what_is_called_invalid_does_not_run(make):
    assert count_compared(make, is_invalid_only_where_onnx_runtime_fails) == CASES


ONES = np.ones([2, 3], "float32")
STATUSES = [
    ("invalid", case("Add", ONES, ONES.T)),
    ("invalid", case("Add", ONES, ONES.astype("float16"))),
    ("invalid", case("Gather", ONES, 2)),
    ("invalid", case("ArgMax", ONES[:0])),
    ("undefined", case("Cast", ONES * 300, to=onnx.TensorProto.INT8)),
    ("undefined", case("ReduceMean", ONES[:0])),
    ("no kernel", case("Det", ONES[:, :2])),
    ("no kernel", case("Cast", ONES, to=onnx.TensorProto.FLOAT8E5M2)),
    ("too large", case("Expand", ONES, [1 << 30, 1, 1])),
    ("disputed", case("Relu", ONES * np.nan)),
    ("disputed", case("ReduceMax", ONES[:0])),
]


@pytest.mark.parametrize("precision", ["real", "wide"])
@pytest.mark.parametrize(("status", "model"), STATUSES, ids=[model.graph.node[0].op_type for _, model in STATUSES])
def test_the_reason_for_declining_is_told(status, model, precision):
    assert interpret(model, precision)[0] == status


def test_only_the_real_precision_rounds_and_overflows():
    x = np.array([300, 1 + 2**-12], "float32")
    model = parse("g () => (float[2] y) { h = Cast<to=10>(x) s = Mul(h, h) y = Cast<to=1>(s) }", x=x)
    assert interpret(model)[1][0].tolist() == [np.inf, 1]
    assert interpret(model, "wide")[1][0].tolist() == [90000, (1 + 2**-12) ** 2]


def test_every_half_float_and_the_ties_between_them_cast_as_in_numpy():
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    finite = np.sort(halves[np.isfinite(halves)]).astype(np.float32)
    for x, to in [(halves, np.float32), ((finite[1:] + finite[:-1]) / 2, np.float16)]:
        model = case("CastLike", x, np.zeros(1, to))
        (folded,) = optimize(model).model.graph.initializer
        np.testing.assert_array_equal(numpy_helper.to_array(folded), x.astype(to), strict=True)
