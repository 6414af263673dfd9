"""The families of fusion, and the operators that are their fused forms."""

from collections import Counter
from collections.abc import Iterable, Iterator

from onnx import ModelProto, NodeProto
from sites import NORMS, Graph, subgraphs

FUSED = {
    "norm": NORMS | {"SkipLayerNormalization", "SkipSimplifiedLayerNormalization", "EmbedLayerNormalization"},
    "gelu": {"Gelu", "BiasGelu", "FastGelu", "BiasSplitGelu"},
    "attention": {"Attention", "MultiHeadAttention", "GroupQueryAttention"},
    "rotary": {"RotaryEmbedding"},
    "groupnorm": {"GroupNormalization", "GroupNorm", "SkipGroupNorm"},
}
PRIMITIVES = {"Sqrt": "norm", "Erf": "gelu", "Tanh": "gelu", "Softmax": "attention", "Concat": "rotary"}


def nested(nodes: Iterable[NodeProto]) -> Iterator[NodeProto]:
    for node in nodes:
        yield node
        for graph in subgraphs(node):
            yield from nested(graph.node)


def all_nodes(model: ModelProto) -> list[NodeProto]:
    """With those of branches, loop bodies and local functions."""
    return [node for body in [model.graph.node, *(f.node for f in model.functions)] for node in nested(body)]


def count_fused(model: ModelProto) -> Counter[str]:
    """An attention that rotates its own queries and keys holds two rotary embeddings."""
    nodes = all_nodes(model)
    counts = Counter({family: sum(node.op_type in ops for node in nodes) for family, ops in FUSED.items()})
    counts["rotary"] += 2 * sum(a.name == "do_rotary" and a.i for node in nodes for a in node.attribute)
    return counts


def count_unfused(model: ModelProto) -> Counter[str]:
    """In the main graph, by the primitive that gives each family away. Group norms have none."""
    graph = Graph(model.graph, {})
    return Counter(PRIMITIVES[n.op_type] for n in graph.nodes if n.op_type in PRIMITIVES and graph.sites_at(n))
