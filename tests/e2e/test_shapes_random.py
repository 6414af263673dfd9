"""Random graphs of layout operators and shape arithmetic, grown so that they run on at least one feed.

On every feed that the original accepts, the inferred shapes must be the real ones and the optimized model must agree.
"""

import itertools
import random

import numpy as np
import onnx
import pytest
from harness import assert_same, normal, open_session, optimize, run
from onnx import helper, numpy_helper
from onnxruntime.capi import onnxruntime_pybind11_state as ort_errors
from test_shapes import assert_describes, infer

REFUSALS = (ort_errors.Fail, ort_errors.InvalidArgument, ort_errors.RuntimeException)
INPUTS = {"x": ("B", "S", 4), "past": ("B", "P", 4), "mask": ("B", "T")}


def feed_of(**sizes):
    return {name: normal(*(sizes.get(dim, dim) for dim in dims)) for name, dims in INPUTS.items()}


class Grower:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.opset = self.random.choice([14, 18])
        self.feed = feed_of(B=2, S=4, P=2, T=self.random.choice([4, 6]))
        self.arrays, self.nodes, self.constants = dict(self.feed), [], []
        self.names = (f"v{index}" for index in itertools.count())

    def model(self):
        inputs = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, dims) for name, dims in INPUTS.items()]
        outputs = [onnx.ValueInfoProto(name=node.output[0]) for node in self.nodes]
        graph = helper.make_graph(self.nodes, "g", inputs, outputs, self.constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", self.opset)], ir_version=10)

    def constant(self, *values):
        self.constants.append(numpy_helper.from_array(np.int64(values), next(self.names)))
        return self.constants[-1].name

    def add(self, op, *inputs, **attributes):
        self.nodes.append(helper.make_node(op, inputs, [next(self.names)], **attributes))
        return self.nodes[-1].output[0]

    def tensor(self):
        return self.random.choice(list(self.arrays))

    def size_of(self, name, axis):
        return self.add("Gather", self.add("Shape", name), self.constant(axis))

    def size(self, depth=2):
        """A vector of one computed element."""
        kind = self.random.randrange(4 if depth else 2)
        if kind == 0:
            return self.constant(self.random.randint(-2, 4))
        if kind == 1:
            name = self.tensor()
            return self.size_of(name, self.random.randrange(self.arrays[name].ndim))
        op = self.random.choice(["Add", "Sub", "Mul", "Min", "Max", "Div", "Mod"])
        left = self.size(depth - 1)
        return self.add(op, left, self.constant(self.random.randint(2, 3)) if op in "DivMod" else self.size(depth - 1))

    def add_step(self):
        name, choice = self.tensor(), self.random.choice
        rank = self.arrays[name].ndim
        axis = self.random.randrange(rank)
        match choice(["slice", "slice", "reshape", "reshape", "expand", "add", "concat", "matmul", "range", "turn"]):
            case "slice":
                return self.add(
                    "Slice", name, self.size(), self.size(), self.constant(axis), self.constant(choice([1, 1, 2, -1]))
                )
            case "reshape":
                parts = [
                    self.constant(-1),
                    self.size_of(self.tensor(), choice([0, -1])),
                    self.constant(choice([0, 1, 2])),
                ]
                target = self.add("Concat", *self.random.sample(parts, choice([2, 3])), axis=0)
                return self.add("Reshape", name, target, allowzero=1)
            case "expand":
                return self.add("Expand", name, self.add("Concat", self.size(1), self.size(1), axis=0))
            case "add":
                return self.add("Add", name, self.tensor())
            case "concat":
                return self.add("Concat", name, self.tensor(), axis=axis)
            case "matmul":
                return self.add("MatMul", name, self.tensor())
            case "range":
                ends = [
                    self.add("Squeeze", size) for size in (self.size(), self.size(), self.constant(choice([1, 2, -1])))
                ]
                return self.add("Cast", self.add("Range", *ends), to=onnx.TensorProto.FLOAT)
        return self.add("Transpose", name, perm=self.random.sample(range(rank), rank))

    def grow(self, attempts):
        for _ in range(attempts):
            kept = len(self.nodes)
            name = self.add_step()
            try:
                result = run(self.model(), [self.feed])[0][-1]
            except REFUSALS:
                result = np.zeros(0)
            if result.ndim and 0 < result.size < 2000:
                self.arrays[name] = result
            else:
                del self.nodes[kept:]
        return self.model()


def accepted_feeds(model):
    """The feeds that the model runs on with no tensor empty, for runtimes are lax about those, and its results."""
    session = open_session(model)
    for b, s, p, t in itertools.product([1, 2], [1, 2, 4], [1, 2, 3], [1, 2, 4, 6]):
        feed = feed_of(B=b, S=s, P=p, T=t)
        try:
            arrays = session.run(None, feed)
        except REFUSALS:
            continue
        if all(array.size for array in arrays):
            yield feed, arrays


@pytest.mark.parametrize("seed", range(60))
def test_random_graph(seed):
    grower = Grower(seed)
    model = grower.grow(16)
    names = [value.name for value in model.graph.output]
    feeds, results = zip(*accepted_feeds(model), strict=True)
    inferred = infer(model)
    for feed, arrays in zip(feeds, results, strict=True):
        assert_describes(model, inferred, feed, dict(zip(names, arrays, strict=True)))

    tensors = [index for index, name in enumerate(names) if name in grower.arrays]
    del model.graph.output[:]
    model.graph.output.extend(helper.make_tensor_value_info(names[i], onnx.TensorProto.FLOAT, None) for i in tensors)
    assert_same([[arrays[i] for i in tensors] for arrays in results], run(optimize(model).model, feeds))
