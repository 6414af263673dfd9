"""Models with random operators. Seeded alike, two models draw alike unless their random nodes were rearranged."""

from collections import Counter

import numpy as np
from onnx import ModelProto, NodeProto, helper

from .distance import finite, plain_scale
from .flow import graphs, subgraphs
from .values import Array

RANDOM = {"RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike", "Bernoulli", "Multinomial"}
DRAWS = 48
STANDARD_ERRORS = 8


def random_nodes(model: ModelProto) -> list[NodeProto]:
    calls = [node for function in model.functions for node in function.node]
    roots = [model.graph, *(graph for node in calls for graph in subgraphs(node))]
    nodes = [node for root in roots for graph in graphs(root) for node in graph.node] + calls
    return [node for node in nodes if node.op_type in RANDOM or (node.op_type == "Dropout" and len(node.input) > 2)]


def seed(model: ModelProto) -> bool:
    """Seeds each random node by its place among those of its operator. Returns whether there are any."""
    counts: Counter[str] = Counter()
    for node in random_nodes(model):
        counts[node.op_type] += 1
        if all(attribute.name != "seed" for attribute in node.attribute):
            number = 1000 * counts[node.op_type] + sum(node.op_type.encode()) % 1000
            node.attribute.append(helper.make_attribute("seed", number if node.op_type == "Dropout" else float(number)))
    return bool(counts)


def unlike(first: Array, second: Array) -> str:
    """How two stacks of draws cannot be from one distribution, if so."""
    first, second = finite(first), finite(second)
    if not np.ptp(second, axis=0).any() and (first[1:] != first[:-1]).reshape(len(first) - 1, -1).any(1).mean() > 0.5:
        return "it is random only in the first model"
    for what, a, b in [("mean", first, second), ("spread", deviations(first), deviations(second))]:
        # Element by element, and over all elements, which shows a smaller shift.
        for x, y in [(a, b), (a.reshape(len(a), -1).mean(1), b.reshape(len(b), -1).mean(1))]:
            standard_error = np.sqrt((x.var(0) + y.var(0)) / len(x))
            rounding = 0.01 * plain_scale(np.asarray(first.mean(0))).mean()
            if (np.abs(x.mean(0) - y.mean(0)) > STANDARD_ERRORS * standard_error + rounding).any():
                return f"its random values have another {what}"
    return ""


def deviations(draws: Array) -> Array:
    """From the next draw, two by two, so that they are independent."""
    return np.asarray(np.abs(draws[::2] - draws[1::2]))
