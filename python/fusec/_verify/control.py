"""The control: the original model with its rounding done otherwise, which shows how much of each result is noise.

Every value that a node had to round is moved by a unit or two in its last place. The move is a hash of the value,
so that equal values stay equal, as they do under real rounding: the scores of a wholly masked row must. An extra
input salts the hash, and each salt is another way to round.
"""

import numpy as np
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, helper

from .flow import EPSILON, NEVER_ROUNDS, Flow, graphs, inlined
from .runtime import Feed

PREFIX = "fusec.control/"
SALT = PREFIX + "salt"
RUNS = 16
MARGIN = 3  # times the largest change that any run showed
ROUNDS_EXACTLY = {"Add", "Sub", "Mul", "Div", "Cast", "CastLike", "Sqrt", "Reciprocal", "Mod", "DequantizeLinear"}
APPROXIMATES = {"Exp", "Log", "Pow", "Sin", "Cos", "Tan", "Tanh", "Erf", "Sigmoid", "LeakyRelu", "PRelu"}
# How far a value moves, in epsilons of its type. The other operators add many terms up, half precision in float.
EXACT, APPROXIMATE, SUMMED = 1, 2, 6


def salted(feed: Feed, run: int) -> Feed:
    return feed | {SALT: np.array(np.random.default_rng(run).uniform(1, 2), np.float32)}


class Shaker:
    """Writes the nodes that move one value."""

    def __init__(self, flow: Flow) -> None:
        self.flow, self.count, self.random = flow, 0, np.random.default_rng(0)
        self.nodes: list[NodeProto] = []
        self.constants: dict[tuple[float, int], TensorProto] = {}

    def name(self) -> str:
        self.count += 1
        return f"{PREFIX}{self.count}"

    def op(self, op: str, *operands: str, result: str = "", to: int | None = None, keepdims: int | None = None) -> str:
        self.nodes.append(helper.make_node(op, operands, [result or self.name()], to=to, keepdims=keepdims))
        return str(self.nodes[-1].output[0])

    def number(self, value: float, kind: int = TensorProto.FLOAT) -> str:
        if (value, kind) not in self.constants:
            self.constants[value, kind] = helper.make_tensor(self.name(), kind, [], [value])
        return self.constants[value, kind].name

    def shake(self, source: str, kind: int, units: float, result: str) -> str:
        op, number, epsilon = self.op, self.number, EPSILON[kind]
        wide = kind if kind == TensorProto.DOUBLE else TensorProto.FLOAT
        value = source if kind == wide else op("Cast", source, to=wide)
        size = op("Abs", value)
        limit = number(6e4 if kind == TensorProto.FLOAT16 else 1e30, wide)  # the fill of a mask must not overflow
        bounded = op("Min", size, limit)
        # A tensor of small whole numbers, such as a mask or a count, is exact.
        whole = op("Min", op("Floor", size), number(1 / (16 * epsilon), wide))
        is_inexact = op("Greater", op("ReduceMax", op("Sub", bounded, whole), keepdims=0), number(0, wide))
        gate = op("Cast", op("And", is_inexact, op("Less", size, limit)), to=wide)
        key = op("Mul", SALT, number(self.random.uniform(1e7, 2e7)))
        angle = op("Mul", op("Add", op("Cast", bounded, to=TensorProto.FLOAT), number(1e-3)), key)
        move = op("Mul", op("Cast", op("Sin", angle), to=wide), number(units * epsilon, wide))
        step = op("Mul", op("Mul", move, gate), bounded)
        if kind == wide:
            return op("Add", value, step, result=result)
        return op("Cast", op("Add", value, step), result=result, to=kind)

    def is_shaken(self, name: str) -> bool:
        return name in self.flow.dynamic and self.flow.types.get(name, 0) in EPSILON

    def rewrite(self, graph: GraphProto) -> None:
        self.nodes = []
        for node in graph.node:
            adds_up = node.op_type not in ROUNDS_EXACTLY | APPROXIMATES | NEVER_ROUNDS
            units = SUMMED if adds_up else APPROXIMATE if node.op_type in APPROXIMATES else EXACT
            results = [name for name in node.output if self.is_shaken(name) and self.flow.rounds(name)]
            for index, name in enumerate(node.input):
                # Its sums may cancel, which only a change in the terms shows.
                if adds_up and results and self.is_shaken(name) and self.flow.types[name] == TensorProto.FLOAT:
                    node.input[index] = self.shake(name, TensorProto.FLOAT, SUMMED, self.name())
            renamed = {name: self.name() for name in results}
            node.output[:] = [renamed.get(name, name) for name in node.output]
            self.nodes.append(node)
            for name, raw in renamed.items():
                kind = self.flow.types[name]
                self.shake(raw, kind, units if EPSILON[kind] < 1e-6 else EXACT, name)
        rewritten = GraphProto(node=self.nodes)
        del graph.node[:]
        graph.node.extend(rewritten.node)


def control_of(model: ModelProto, flow: Flow) -> bytes:
    """Changes `model`, which `flow` describes."""
    model, shaker = inlined(model), Shaker(flow)
    for graph in reversed(list(graphs(model.graph))):
        shaker.rewrite(graph)
    model.graph.initializer.extend(shaker.constants.values())
    model.graph.input.append(helper.make_tensor_value_info(SALT, TensorProto.FLOAT, []))
    model.ir_version = max(model.ir_version, 4)
    serialized: bytes = model.SerializeToString()
    return serialized
