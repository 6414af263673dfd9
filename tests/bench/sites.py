"""Counts the places that a fused operator could cover, so that optimizers are scored without their own reports."""

from collections import Counter
from pathlib import Path

import onnx
from onnx import GraphProto, NodeProto

NORMS = {"LayerNormalization", "RMSNormalization", "SimplifiedLayerNormalization"}
MEANS = {"ReduceMean", "GlobalAveragePool"}
VARIANCES: list[list[set[str]]] = [[], [{"Sub"}], [{"Max"}, {"Sub"}]]  # what stands above the mean of the squares


def subgraphs(node: NodeProto) -> list[GraphProto]:
    return [attribute.g for attribute in node.attribute if attribute.HasField("g")]


class Graph:
    def __init__(self, graph: GraphProto, outer: dict[str, NodeProto]) -> None:
        self.nodes = graph.node
        self.producers = outer | {output: node for node in self.nodes for output in node.output}

    def source(self, value: str) -> NodeProto:
        node = self.producers.get(value, NodeProto())
        return self.source(node.input[0]) if node.op_type in ("Cast", "Identity") else node

    def follow(self, node: NodeProto, *path: set[str]) -> NodeProto | None:
        """The node reached by going to an operand of each of these kinds in turn."""
        if not path:
            return node
        parents = (parent for parent in map(self.source, node.input) if parent.op_type in path[0])
        return next(filter(None, (self.follow(parent, *path[1:]) for parent in parents)), None)

    def normalized(self, node: NodeProto) -> NodeProto | None:
        """What a normalization reads, given its operator or the Sqrt of its spelled-out form."""
        if node.op_type in NORMS:
            return self.source(node.input[0])
        squares = (self.follow(node, {"Add"}, *path, MEANS, {"Pow", "Mul"}) for path in VARIANCES)
        if node.op_type == "Sqrt" and (square := next(filter(None, squares), None)):
            operand = self.source(square.input[0])
            return self.source(operand.input[0]) if operand.op_type == "Sub" else operand
        return None

    def sites_at(self, node: NodeProto) -> int:
        """Each kind of site is known by the one primitive that gives its unfused form away."""
        if node.op_type in ("Erf", "Tanh", "Softmax"):  # Gelu and attention
            return 1
        if node.op_type == "Concat":  # a rotary embedding
            return int(self.follow(node, {"Neg"}, {"Slice", "Split"}) is not None)
        if node.op_type == "SkipLayerNormalization":  # embeddings, half fused
            return int(self.follow(node, {"Gather"}) is not None)
        if (total := self.normalized(node)) is None:
            return 0
        is_sum = total.op_type in ("Add", "Sum") and all(
            self.source(v).op_type not in ("", "Constant") for v in total.input
        )
        return (node.op_type == "Sqrt") + is_sum  # the norm itself, and the residual or embeddings before it

    def sites(self) -> Counter[str]:
        """With those of branches and loop bodies."""
        found: Counter[str] = Counter()
        for node in self.nodes:
            found[node.op_type] += self.sites_at(node)
            for inner in subgraphs(node):
                found.update(Graph(inner, self.producers).sites())
        return +found


def sites_by_operator(path: Path) -> Counter[str]:
    return Graph(onnx.load(path, load_external_data=False).graph, {}).sites()


def count_sites(path: Path) -> int:
    return sites_by_operator(path).total()
