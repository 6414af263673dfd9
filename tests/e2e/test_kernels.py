"""Single operators on random constants, awkward values included: what folds must match ONNX Runtime."""

import os
import zlib

import numpy as np
import onnx
import pytest
from harness import assert_same, optimize, run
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
def products(d):
    m, k, n = d.ints(1, 4, 3)
    batch, dtype, flip_a, flip_b = d.shape(0, 2, empty=False), d.of(*WIDE), d.of(1, -1), d.of(1, -1)
    a, b = d.of([k], [*d.within(batch), m, k]), d.of([k], [*d.within(batch), k, n])
    equation, shapes = d.of(
        ("...ij,...jk->...ki", [[*batch, m, k], [*batch, k, n]]),
        ("bA, Aa", [[m, k], [k, n]]),
        ("...ii->...i", [[*batch, m, m]]),
        ("i,ij,j->", [[m], [m, n], [n]]),
    )
    gemm = d.tensor([m, k][::flip_a]), d.tensor([k, n][::flip_b]), d.of(None, d.tensor(d.within([m, n])))
    return d.of(
        case("MatMul", d.tensor(a, dtype), d.tensor(b, dtype)),
        case("Gemm", *gemm, transA=int(flip_a < 0), transB=int(flip_b < 0), alpha=0.5, beta=d.of(None, 0.0, 2.0)),
        case("Einsum", *map(d.tensor, shapes), equation=equation),
    )


@family
def windows(d):
    rank, groups = d.int(1, 3), d.int(1, 2)
    x, kernel = d.tensor([2, 2 * groups, *d.ints(4, 7, rank)]), d.ints(1, 3, rank)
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
        case("MaxPool", x, **pool),
        case("LpPool", x, p=d.int(1, 3), **pool),
        case(d.of("GlobalAveragePool", "GlobalMaxPool"), x),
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


@pytest.mark.parametrize("make", FAMILIES, ids=lambda make: make.__name__)
def test_what_folds_matches_onnx_runtime(make):
    compared = 0
    for seed in range(CASES):
        model = make(Draw([zlib.crc32(make.__name__.encode()), seed]))
        try:
            compared += folds_rightly(model)
        except Exception as error:
            raise AssertionError(onnx.printer.to_text(model)) from error
    assert compared >= CASES // 4


def test_every_half_float_and_the_ties_between_them_cast_as_in_numpy():
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    finite = np.sort(halves[np.isfinite(halves)]).astype(np.float32)
    for x, to in [(halves, np.float32), ((finite[1:] + finite[:-1]) / 2, np.float16)]:
        model = case("CastLike", x, np.zeros(1, to))
        (folded,) = optimize(model).model.graph.initializer
        np.testing.assert_array_equal(numpy_helper.to_array(folded), x.astype(to), strict=True)
