"""The benchmark's inputs. Each is made once, and kept in the work folder."""

import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack
from itertools import islice, product
from pathlib import Path
from typing import BinaryIO

import onnx
from onnx import numpy_helper


def made(path: Path, make: Callable[[Path], object]) -> Path:
    """An interrupted run must not leave half a file that the next one would take for whole."""
    if not path.exists():
        print(f"making {path.name}", file=sys.stderr)
        partial = path.with_suffix(".partial")
        make(partial)
        partial.rename(path)
    return path


def export(folder: Path, name: str) -> Path:
    command = [sys.executable, "-W", "ignore", str(Path(__file__).with_name("export.py")), name]
    return made(folder / f"{name}.onnx", lambda path: subprocess.run([*command, path], check=True))


class Layer:
    """The second layer of an exported transformer, of which copies can be put in front of it."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        def span(index: int) -> range:
            places = [i for i, node in enumerate(graph.node) if re.search(rf"layers?\.{index}/", node.name)]
            return range(places[0], places[-1] + 1)

        self.graph, self.span = graph, span(1)
        self.nodes = [graph.node[i] for i in self.span]
        self.entry, self.exit = graph.node[span(0)[-1]].output[0], self.nodes[-1].output[0]
        read, self.written = ({name for n in self.nodes for name in getattr(n, side)} for side in ("input", "output"))
        self.inputs = [value for value in graph.input if value.name in read]
        self.outputs = [value for value in graph.output if value.name in self.written]
        self.weights = [tensor for tensor in graph.initializer if tensor.name in read]

    def copy(self, index: int, entry: str, data: BinaryIO | None) -> list[onnx.NodeProto]:
        """Its nodes, with caches of their own. The weights are shared, unless there is a file for new ones."""
        own = [*self.written, *(value.name for value in self.inputs), *(w.name for w in self.weights if data)]
        names = {self.entry: entry, **{name: f"{name}@{index}" for name in own}}
        for values, place in [(self.inputs, self.graph.input), (self.outputs, self.graph.output)]:
            place.extend(onnx.ValueInfoProto(name=names[value.name], type=value.type) for value in values)
        if data:
            self.graph.initializer.extend(external_copy(w, names[w.name], index, data) for w in self.weights)
        return [rewired(node, names, f"{node.name}@{index}") for node in self.nodes]


def rewired(node: onnx.NodeProto, names: dict[str, str], name: str) -> onnx.NodeProto:
    inputs, outputs = ([names.get(value, value) for value in side] for side in (node.input, node.output))
    return onnx.NodeProto(name=name, op_type=node.op_type, input=inputs, output=outputs, attribute=node.attribute)


def external_copy(weight: onnx.TensorProto, name: str, index: int, data: BinaryIO) -> onnx.TensorProto:
    tensor = onnx.TensorProto(name=name, dims=weight.dims, data_type=weight.data_type)
    tensor.data_location = onnx.TensorProto.EXTERNAL
    offset = data.seek(-data.tell() % 4096, 1)
    length = data.write((numpy_helper.to_array(weight) * (1 + (index + 1) / 1024)).tobytes())  # no two are equal
    for key, value in [("location", Path(data.name).name), ("offset", offset), ("length", length)]:
        tensor.external_data.add(key=key, value=str(value))
    return tensor


def deepen(source: Path, target: Path, nodes: int = 0, size: int = 0) -> None:
    """Repeats a layer until the model has so many nodes, or so many bytes with the new weights in a side file."""
    model = onnx.load(source)
    layer, old = Layer(model.graph), list(model.graph.node)
    copies = round((nodes - len(old)) / len(layer.nodes))
    if size:
        copies = round((size - source.stat().st_size) / sum(weight.ByteSize() for weight in layer.weights))
    del model.graph.node[layer.span.start :]
    entry = layer.entry
    with ExitStack() as stack:
        data = stack.enter_context(target.with_suffix(".data").open("wb")) if size else None
        for index in range(copies):
            model.graph.node.extend(layer.copy(index, entry, data))
            entry = f"{layer.exit}@{index}"
    model.graph.node.extend(rewired(node, {layer.entry: entry}, node.name) for node in old[layer.span.start :])
    target.write_bytes(model.SerializeToString())


def with_nodes(folder: Path, nodes: int) -> Path:
    return made(folder / f"llama_{nodes}.onnx", lambda path: deepen(export(folder, "llama_deep"), path, nodes=nodes))


def with_gigabytes(folder: Path, gigabytes: int) -> Path:
    size = gigabytes * 10**9
    return made(folder / f"bert_{gigabytes}gb.onnx", lambda path: deepen(export(folder, "bert_base"), path, size=size))


def idle_rules(folder: Path, count: int) -> Path:
    """Rules with the library's roots. Many match two or three levels of a real model; the last never does."""
    roots = ["{} * z", "{} + z", "{} / z", "MatMul({}, z)", "Pow({}, z)"]
    common = ["Sqrt({})", "Neg({})", "Sigmoid({})", "Erf({})", "Softmax({}, axis=-1)", "Transpose({}, perm=[0,2,1,3])"]
    rare = ["Acos", "Asin", "Atan", "Cosh", "Sinh", "Tan"]
    rules = (
        f"rule idle_{index}(x, z: any) {{\n  y = {root.format(outer.format(inner.format(f'{leaf}(x)')))};\n"
        "  y => Max(x, z);\n}\n"
        for index, (leaf, inner, outer, root) in enumerate(islice(product(rare, common, common, roots), count))
    )
    path = folder / "idle.fuse"
    path.write_text("\n".join(rules))
    return path
