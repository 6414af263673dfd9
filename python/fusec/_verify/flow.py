"""What a model does with its values: their types, where each input goes, and how exactly each output is computed."""

import contextlib
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import onnx
import onnx.inliner
from numpy.typing import NDArray
from onnx import GraphProto, ModelProto, NodeProto, TensorProto

# The gap above 1 in each float type.
EPSILON: dict[int, float] = {
    TensorProto.BFLOAT16: 2.0**-7,
    TensorProto.FLOAT16: 2.0**-10,
    TensorProto.FLOAT: 2.0**-23,
    TensorProto.DOUBLE: 2.0**-52,
}
KEEPS_VALUES = {"Cast", "Expand", "Flatten", "Identity", "Reshape", "Slice", "Squeeze", "Transpose", "Unsqueeze"}
COMPARISONS = {"Clip", "Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Max", "Min"}
NEVER_ROUNDS = (KEEPS_VALUES - {"Cast"}) | COMPARISONS | {"Abs", "Ceil", "Floor", "Neg", "Relu", "Round", "Sign"}
NEVER_ROUNDS |= {"Concat", "Constant", "ConstantOfShape", "Gather", "GatherElements", "GatherND", "MaxPool", "Pad"}
NEVER_ROUNDS |= {"ReduceMax", "ReduceMin", "Split", "Tile", "TopK", "Trilu", "Where", "If", "Loop", "Scan"}
READS_SHAPE = {"Shape", "Size", "RandomNormalLike", "RandomUniformLike", "EyeLike"}
LARGEST_CONSTANT = 64  # elements; larger tensors are weights, whose values do not matter here


class Use(NamedTuple):
    node: NodeProto
    operand: int


def subgraphs(node: NodeProto) -> list[GraphProto]:
    return [graph for a in node.attribute for graph in ([a.g] if a.HasField("g") else a.graphs)]


def graphs(graph: GraphProto) -> Iterator[GraphProto]:
    yield graph
    for node in graph.node:
        for inner in subgraphs(node):
            yield from graphs(inner)


def inlined(model: ModelProto) -> ModelProto:
    with contextlib.suppress(Exception):  # onnx's C++ raises many kinds; the calls are then opaque
        if model.functions:
            return onnx.inliner.inline_local_functions(model)
    return model


def drop_weights(model: ModelProto) -> None:
    for graph in graphs(model.graph):
        for tensor in [*graph.initializer, *(a.t for node in graph.node for a in node.attribute if a.HasField("t"))]:
            if math.prod(tensor.dims) > LARGEST_CONSTANT:
                tensor.CopyFrom(TensorProto(name=tensor.name, dims=tensor.dims, data_type=tensor.data_type))


def reachable(starts: Iterable[str], following: Callable[[str], Iterable[str]]) -> set[str]:
    found = set(starts)
    waiting = list(found)
    while waiting:
        new = set(following(waiting.pop())) - found
        found |= new
        waiting += new
    return found


class Flow:
    """Takes the model apart: its weights are gone afterwards."""

    def __init__(self, model: ModelProto) -> None:
        drop_weights(model)
        model = inlined(model)
        with contextlib.suppress(Exception):  # the declared types are then all that is known
            model = onnx.shape_inference.infer_shapes(model)
        self.types: dict[str, int] = {}
        self.dims: dict[str, list[int]] = {}  # 0 where dynamic
        self.constants: dict[str, TensorProto] = {}
        self.uses: dict[str, list[Use]] = defaultdict(list)
        self.makers: dict[str, NodeProto] = {}
        self.after: dict[str, list[str]] = defaultdict(list)  # the values computed from a value's elements
        self.before: dict[str, list[str]] = defaultdict(list)
        for graph in graphs(model.graph):
            self.declare(graph)
            for node in graph.node:
                self.enter(node)
        self.ops = {node.op_type for node in self.makers.values()}
        self.dynamic = self.downstream(value.name for value in model.graph.input)

    def declare(self, graph: GraphProto) -> None:
        for value in [*graph.value_info, *graph.output, *graph.input]:
            self.types[value.name] = value.type.tensor_type.elem_type
            self.dims[value.name] = [dim.dim_value for dim in value.type.tensor_type.shape.dim]
        for tensor in graph.initializer:
            self.enter_constant(tensor.name, tensor)

    def enter_constant(self, name: str, tensor: TensorProto) -> None:
        self.types[name], self.dims[name], self.constants[name] = tensor.data_type, list(tensor.dims), tensor

    def enter(self, node: NodeProto) -> None:
        operands, results = list(filter(None, node.input)), list(filter(None, node.output))
        for index, name in enumerate(node.input):
            self.uses[name].append(Use(node, index))
        self.makers.update(dict.fromkeys(results, node))
        if node.op_type == "Constant" and results and node.attribute:
            value = onnx.helper.get_attribute_value(node.attribute[0])
            if isinstance(value, int | float):
                kind = TensorProto.INT64 if isinstance(value, int) else TensorProto.FLOAT
                value = onnx.helper.make_tensor("", kind, [], [value])
            if isinstance(value, TensorProto):
                self.enter_constant(results[0], value)
        if results and not self.types.get(results[0]):
            self.types[results[0]] = self.guess_type(node)
        if node.op_type not in READS_SHAPE:
            self.link(operands[:1] if node.op_type == "CastLike" else operands, results)
        for graph in subgraphs(node):
            inputs, outputs = [value.name for value in graph.input], [value.name for value in graph.output]
            self.link(operands + outputs, inputs)
            self.link(outputs, results)
            if node.op_type == "Loop" and outputs:  # the condition decides the trip count too
                self.uses[outputs[0]].append(Use(node, 0))

    def guess_type(self, node: NodeProto) -> int:
        """onnx infers nothing at an operator of another domain, and little after it. 0 is unknown."""
        kinds = [self.types.get(name, 0) for name in node.input]
        if node.op_type == "Cast":
            return next((attribute.i for attribute in node.attribute if attribute.name == "to"), 0)
        if node.op_type == "EmbedLayerNormalization":
            kinds = kinds[2:]
        is_other_type = "Quantize" in node.op_type or node.op_type.startswith(("Arg", "Is", "Less", "Greater"))
        if is_other_type or node.op_type in READS_SHAPE | {"CastLike", "Equal", "NonZero"} or subgraphs(node):
            return 0
        return kinds[-1 if node.op_type == "Where" else 0] if kinds else 0

    def link(self, sources: list[str], results: list[str]) -> None:
        for name in sources:
            self.after[name] += results
        for name in results:
            self.before[name] += sources

    def downstream(self, names: Iterable[str]) -> set[str]:
        return reachable(names, self.after.__getitem__)

    def all_uses(self, name: str) -> list[Use]:
        """Of the value, and of everything computed from it."""
        return [use for value in self.downstream([name]) for use in self.uses[value]]

    def near_uses(self, name: str, through: set[str]) -> list[Use]:
        """Of the value, and of what these operators make of it."""

        def following(value: str) -> list[str]:
            passed = [node for node, operand in self.uses[value] if node.op_type in through]
            return [result for node in passed for result in node.output if passes(node, value)]

        def passes(node: NodeProto, value: str) -> bool:
            return node.op_type not in KEEPS_VALUES or node.input[0] == value

        return [use for value in reachable([name], following) for use in self.uses[value]]

    def constant(self, name: str) -> NDArray[Any] | None:
        """A small constant's value."""
        tensor = self.constants.get(name)
        if tensor is None or math.prod(tensor.dims) > LARGEST_CONSTANT or tensor.external_data:
            return None
        with contextlib.suppress(ValueError, TypeError, KeyError):  # the runtime names a broken tensor better
            return onnx.numpy_helper.to_array(tensor).astype(float)
        return None

    def rounds(self, name: str) -> bool:
        """Whether the value is a float that its node had to round."""
        node, kind = self.makers.get(name), self.types.get(name, 0)
        if node is None or kind not in EPSILON or node.op_type in NEVER_ROUNDS:
            return False
        if node.op_type in ("Cast", "CastLike"):
            return any(EPSILON.get(self.types.get(source, 0), 1) < EPSILON[kind] for source in node.input[:1])
        return True

    def precision(self, output: str) -> float:
        """The coarsest rounding on the way to an output. A decision, such as a comparison, passes none on."""

        def sources(name: str) -> list[str]:
            return [source for source in self.before[name] if self.types.get(source, 0) in (0, *EPSILON)]

        return max((EPSILON[self.types[name]] for name in reachable([output], sources) if self.rounds(name)), default=0)

    def quantized(self) -> set[str]:
        """The values that follow from rounding an activation to a few steps."""
        ops = ("DynamicQuantize", "QuantizeLinear", "QLinear", "QAttention", "Round")
        starts = [name for name, node in self.makers.items() if node.op_type.startswith(ops) and name in self.dynamic]
        return self.downstream(starts)
