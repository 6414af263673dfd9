"""Random small graphs, with static and dynamic sizes, keep their results through the whole optimizer."""

import math
import os

import numpy as np
import onnx
import pytest
from harness import check, normal, parse
from hypothesis import HealthCheck, given, note, settings
from hypothesis import strategies as st
from onnx import TensorProto, helper, numpy_helper

EXAMPLES = int(os.environ.get("FUSEC_RANDOM_GRAPHS", "60"))
LARGEST = 2**63 - 1
# The size of the dynamic axis in each feed.
SIZES = (1, 2, 5)


class Builder:
    """Grows a graph of float tensors. A value is (name, shapes), with one shape per feed."""

    def __init__(self, draw, shape):
        self.draw, self.nodes, self.weights = draw, [], []
        self.opset = self.of(13, 14, 17, 18, 21)
        self.input = helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)
        self.values = [("x", [[size if dim == "N" else dim for dim in shape] for size in SIZES])]

    def of(self, *choices):
        return self.draw(st.sampled_from(choices))

    def int(self, low, high):
        return self.draw(st.integers(low, high))

    def constant(self, array):
        array = np.array(array, np.int64) if isinstance(array, list | int) else np.asarray(array, np.float32)
        self.weights.append(numpy_helper.from_array(array, f"w{len(self.weights)}"))
        return self.weights[-1].name

    def random(self, *shape):
        return normal(*shape, seed=len(self.weights)) / 2

    def node(self, op, *inputs, **attributes):
        names = [x if isinstance(x, str) else self.constant(x) for x in inputs]
        self.nodes.append(helper.make_node(op, names, [f"v{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def model(self):
        chosen = dict([self.values[-1], self.of(*self.values[1:])])
        outputs = [helper.make_tensor_value_info(k, TensorProto.FLOAT, [None] * len(v[0])) for k, v in chosen.items()]
        graph = helper.make_graph(self.nodes, "g", [self.input], outputs, self.weights)
        return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", self.opset)])

    def feeds(self):
        return [{"x": normal(*shape, seed=99) * 2} for shape in self.values[0][1]]


def static(shapes):
    """The sizes, with 1 for those that vary."""
    return [sizes[0] if len(set(sizes)) == 1 else 1 for sizes in zip(*shapes, strict=True)]


def each(shapes, function):
    """The shapes that a numpy function gives."""
    return [list(function(np.empty(shape)).shape) for shape in shapes]


def unary(b, x, shapes):
    return b.node(b.of("Relu", "Neg", "Identity", "Dropout", "Sigmoid", "Abs", "Tanh", "HardSigmoid"), x), shapes


def with_constant(b, x, shapes):
    op = b.of("Add", "Mul", "Sub", "Div", "Min", "Max")
    shape = b.of([], [1], [b.of(n, 1) for n in static(shapes)[b.int(0, len(shapes[0])) :]], [1, *static(shapes)][-5:])
    value = b.of(*(np.full(shape, number, np.float32) for number in (0, 1, -1, 3, 6)), b.random(*shape))
    operands = [x, np.where(abs(value) < 0.5, 2, value)] if op == "Div" else [x, value][:: b.of(1, -1)]
    return b.node(op, *operands), [list(np.broadcast_shapes(s, shape)) for s in shapes]


def with_sibling(b, x, shapes):
    other = b.of(*(name for name, sizes in b.values if sizes == shapes))
    return b.node(b.of("Add", "Sub", "Max", "Min"), x, other), shapes


def clip(b, x, shapes):
    return b.node("Clip", x, b.of("", -1.0, 0.0, 2.0), b.of("", -0.5, 0.0, 1.0, 6.0)), shapes


def casts(b, x, shapes):
    # Rounding would magnify the differences that are allowed, so only the input is narrowed.
    lossy = (TensorProto.FLOAT16, TensorProto.INT32, TensorProto.INT64, TensorProto.BOOL) if x == "x" else ()
    for _ in range(b.int(0, 2)):
        x = b.node("Cast", x, to=b.of(TensorProto.FLOAT, TensorProto.DOUBLE, *lossy))
    return b.node("Cast", x, to=TensorProto.FLOAT), shapes


def transpose(b, x, shapes):
    axes = list(range(len(shapes[0])))
    perm = [axes.pop(b.int(0, len(axes) - 1)) for _ in shapes[0]]
    return b.node("Transpose", x, perm=perm), each(shapes, lambda a: a.transpose(perm))


def reshape(b, x, shapes):
    kept = b.int(0, min(len(shapes[0]) - 1, 3))
    common = math.gcd(*(math.prod(shape[kept:]) for shape in shapes))
    factor = b.of(*(n for n in (1, 2, 3, 4, 6) if common % n == 0))
    rest = b.of([-1], [factor, -1], [-1, factor])
    target = [0] * kept + rest
    if b.of(False, True):
        target = b.node("Concat", b.node("Slice", b.node("Shape", x), [0], [kept]), rest, axis=0)
    return b.node("Reshape", x, target), each(shapes, lambda a: a.reshape(*a.shape[:kept], *rest))


def unit_axes(b, x, shapes):
    rank = len(shapes[0])
    units = [i for i in range(rank) if all(shape[i] == 1 for shape in shapes)]
    if units and rank > 1 and b.of(True, False):
        axis = b.of(*units) - b.of(0, rank)
        return b.node("Squeeze", x, [axis]), each(shapes, lambda a: a.squeeze(axis))
    axis = b.int(-rank, rank)
    if rank > 4 or b.of(False, False, True):
        return b.node("Flatten", x, axis=axis), each(shapes, lambda a: a.reshape(math.prod(a.shape[:axis]), -1))
    return b.node("Unsqueeze", x, [axis]), each(shapes, lambda a: np.expand_dims(a, axis))


def slices(b, x, shapes):
    axis = b.int(-len(shapes[0]), len(shapes[0]) - 1)
    forward = b.of(0, 0, 1, -1, -3), b.of(LARGEST, 1, 2, 4, -1), b.of(1, 1, 2)
    start, end, step = b.of(forward, forward, (-1, -LARGEST, -1))
    sliced = each(shapes, lambda a: a.take(np.arange(a.shape[axis])[start:end:step], axis))
    if any(0 in shape for shape in sliced):
        return unary(b, x, shapes)
    return b.node("Slice", x, [start], [end], [axis], [step]), sliced


def expand(b, x, shapes):
    other, sizes = b.of(*b.values)
    try:
        grown = [list(np.broadcast_shapes(*pair)) for pair in zip(shapes, sizes, strict=True)]
    except ValueError:
        other, grown = x, shapes
    return b.node("Expand", x, b.node("Shape", other)), grown


def concat(b, x, shapes):
    axis = b.int(0, len(shapes[0]) - 1)
    other = b.of(*(name for name, sizes in b.values if sizes == shapes))
    return b.node("Concat", x, other, axis=axis), each(shapes, lambda a: np.concatenate([a, a], axis))


def size_as_number(b, x, shapes):
    other, sizes = b.of(*b.values)
    size = b.node("Gather", b.node("Shape", other), b.int(-len(sizes[0]), len(sizes[0]) - 1))
    size = b.node(b.of("Add", "Sub", "Mul", "Div", "Mod"), b.node("Sub", size, b.int(0, 3)), b.of(1, 2, -2))
    return b.node("Add", x, b.node("Cast", size, to=TensorProto.FLOAT)), shapes


def linear(b, x, shapes):
    depth, width = shapes[0][-1], b.int(1, 3)
    if any(shape[-1] != depth for shape in shapes):
        return transpose(b, x, shapes)
    if len(shapes[0]) == 2 and b.of(True, False):
        flip = b.int(0, 1)
        weight, bias = b.random(*[depth, width][:: 1 - 2 * flip]), b.of("", b.random(width), b.random(1, 1))
        y = b.node("Gemm", x, weight, bias, transB=flip, alpha=b.of(1.0, 0.5), beta=b.of(1.0, 2.0, 0.0))
    else:
        y = b.node("MatMul", x, b.random(depth, width))
    return y, [[*shape[:-1], width] for shape in shapes]


def per_channel(b, x, shapes):
    channels, ones = shapes[0][1], [1] * (len(shapes[0]) - 2)
    if b.of(True, False):
        scale, bias, mean, variance = (b.random(channels) + i / 8 for i in range(4))
        return b.node("BatchNormalization", x, scale, bias, mean, abs(variance) + 0.5, epsilon=b.of(1e-5, 0.5)), shapes
    shape = b.of([channels, *ones], [1, channels, *ones], [], static(shapes)[-1:])
    return b.node(b.of("Mul", "Add", "Sub"), *[x, b.random(*shape)][:: b.of(1, -1)]), shapes


def pad(b, x, shapes):
    amounts = [(0, 0), (0, 0)] + [(b.int(0, 1), b.int(0, 2)) for _ in shapes[0][2:]]
    flat = [pair[side] for side in (0, 1) for pair in amounts]
    y = b.node("Pad", x, flat, b.of("", 0.0, 1.0), mode=b.of("constant", "constant", "edge"))
    return y, each(shapes, lambda a: np.pad(a, amounts))


def conv(b, x, shapes):
    channels, rank = shapes[0][1], len(shapes[0]) - 2
    groups = b.of(*(n for n in (1, 2) if channels % n == 0))
    each_group, stride = b.int(1, 2), b.int(1, 2)
    kernel = min(b.int(1, 3), *(size for shape in shapes for size in shape[2:]))
    made, padding = groups * each_group, b.of(0, kernel // 2)
    bias = b.of("", b.random(made))
    options = {"group": groups, "strides": [stride] * rank, "pads": [padding] * 2 * rank}
    if b.of(False, False, True):
        y = b.node("ConvTranspose", x, b.random(channels, each_group, *[kernel] * rank), bias, **options)
        return y, [[s[0], made, *((n - 1) * stride + kernel - 2 * padding for n in s[2:])] for s in shapes]
    sizes = [[s[0], made, *((n + 2 * padding - kernel) // stride + 1 for n in s[2:])] for s in shapes]
    if b.of(False, False, True):
        options.update(pads=None, auto_pad=b.of("SAME_UPPER", "SAME_LOWER"))
        sizes = [[s[0], made, *(-(-n // stride) for n in s[2:])] for s in shapes]
    return b.node("Conv", x, b.random(made, channels // groups, *[kernel] * rank), bias, **options), sizes


ELEMENTWISE = [unary, with_constant, with_sibling, clip, casts]
LAYOUT = [transpose, reshape, unit_axes, slices, expand, concat, size_as_number]
KINDS = {
    "elementwise": ([["N", 3], [2, 1, 3]], ELEMENTWISE),
    "layout": ([["N", 6], [2, "N", 4], ["N", 1, "N"], [2, 3, 4]], LAYOUT),
    "slices": ([["N", 6, 5], [7, "N"]], [slices]),
    "linear": ([["N", 3], [3, 3], [2, "N", 3]], [linear, with_constant, transpose, reshape]),
    "dense": ([["N", 3], [3, 3]], [linear, per_channel]),
    "convolution": ([["N", 2, 4, 4], [1, 4, "N"], [2, 2, 2, 2]], [conv, per_channel, pad, clip]),
    "mixed": ([["N", 4], [2, "N", 3]], [*ELEMENTWISE, *LAYOUT, linear]),
}


@st.composite
def graphs(draw, kind):
    inputs, steps = KINDS[kind]
    b = Builder(draw, draw(st.sampled_from(inputs)))
    for _ in range(b.int(2, 7)):
        b.values.append(b.of(*steps)(b, *b.of(b.values[-1], b.values[-1], b.values[-1], b.of(*b.values))))
    return b


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=EXAMPLES, suppress_health_check=[HealthCheck.too_slow])
@given(data=st.data())
def test_results_are_kept(kind, data):
    builder = data.draw(graphs(kind))
    model = builder.model()
    note(onnx.printer.to_text(model))
    check(model, "--target", builder.of("onnx", "ort"), feeds=builder.feeds())


CLAMPS = ["Relu({})", "Max({}, low)", "Min({}, high)", "Clip({}, low, high)", "Clip({}, low)", 'Clip({}, "", high)']


@pytest.mark.parametrize("first", CLAMPS)
@pytest.mark.parametrize("second", CLAMPS)
def test_merged_clamps_keep_what_becomes_of_infinities(first, second):
    text = f"g (float[N] x) => (float[N] y) {{ a = {first.format('x')}\n y = {second.format('a')} }}"
    model = parse(text, low=np.float32(1), high=np.float32(5))
    result = check(model, feeds=[{"x": np.float32([np.nan, np.inf, -np.inf, -1, 3, 7])}])
    assert result.ops.total() == 1
