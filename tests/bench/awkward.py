"""Checks that work is linear: optimizes graphs of awkward shapes, at one size and at ten times that.

    python tests/bench/awkward.py [--size N] [--program FUSEOPT] [SHAPE...]

The exit status is 1 if ten times the graph takes over 20 times the processor time, or 15 times the memory.
"""

import argparse
import math
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

FLOAT, INT64, BOOL = TensorProto.FLOAT, TensorProto.INT64, TensorProto.BOOL
SECONDS_AT_LEAST, SECONDS_AT_MOST, BYTES_AT_MOST = 0.05, 15, 4 << 30


class Builder:
    """A model in the making. Each call names its result."""

    def __init__(self) -> None:
        imports = [helper.make_opsetid("", 18), helper.make_opsetid("local", 1)]
        self.model = helper.make_model(helper.make_graph([], "g", [], []), opset_imports=imports, ir_version=9)
        self.graph = self.model.graph
        self.names = 0
        self.flags: list[str] = []

    def name(self) -> str:
        self.names += 1
        return f"v{self.names}"

    def input(self, *shape: int | str, elem: int = FLOAT) -> str:
        self.graph.input.append(helper.make_tensor_value_info(self.name(), elem, shape))
        return str(self.graph.input[-1].name)

    def constant(self, value: Any, dtype: type = np.float32) -> str:
        self.graph.initializer.append(numpy_helper.from_array(np.asarray(value, dtype), self.name()))
        return str(self.graph.initializer[-1].name)

    def ints(self, *values: int) -> str:
        return self.constant(values, np.int64)

    def node(self, op: str, *inputs: str, **attributes: Any) -> str:
        self.graph.node.append(helper.make_node(op, inputs, [self.name()], **attributes))
        return str(self.graph.node[-1].output[0])

    def output(self, *values: str) -> None:
        self.graph.output.extend(helper.make_tensor_value_info(value, FLOAT, None) for value in values)

    def reader(self, value: str) -> str:
        """A node that merges with no other."""
        return self.node("Elu", value, alpha=float(self.names))

    def branch(self, op: str, *inputs: str) -> onnx.GraphProto:
        node = helper.make_node(op, inputs, [self.name()])
        return helper.make_graph([node], "b", [], [helper.make_tensor_value_info(node.output[0], FLOAT, None)])


Shape = Callable[[Builder, int], None]
Link = Callable[[Builder, str], str]
SHAPES: dict[str, Shape] = {}
LINKS: dict[str, Link] = {
    "identity": lambda b, v: b.node("Identity", v),
    "neutral": lambda b, v: b.node("Mul", v, b.constant(1)),
    "transpose": lambda b, v: b.node("Transpose", v, perm=[0, 2, 3, 1]),
    "reshape": lambda b, v: b.node("Reshape", v, b.ints(0, -1, 2 << b.names % 3)),
    "cast": lambda b, v: b.node("Cast", v, to=(FLOAT, TensorProto.DOUBLE)[b.names // 2 % 2]),
    "slice": lambda b, v: b.node("Slice", v, b.ints(0), b.ints(3), b.ints(1)),
    "clamp": lambda b, v: b.node("Min", v, b.constant(1e6 - b.names)),
    "dropout": lambda b, v: b.node("Dropout", v),
    "sum": lambda b, v: b.node("Add", v, b.constant(b.names)),
    "product": lambda b, v: b.node("Mul", v, b.constant(1 + 1e-5 * (b.names % 7))),
}


def chain(link: Link, readers: str) -> Shape:
    def build(b: Builder, n: int) -> None:
        value = b.input("B", 4, 4, 4)
        for _ in range(n):
            value = link(b, value)
            if readers == "each":
                b.output(b.reader(value))
        b.output(*(b.reader(value) for _ in range(n if readers == "last" else 1)))

    return build


for link_name, each_link in LINKS.items():
    for which in ("each", "last"):
        SHAPES[f"{link_name}_chain_read_at_{which}"] = chain(each_link, which)


def shape(build: Shape) -> Shape:
    SHAPES[build.__name__] = build
    return build


def after_product(b: Builder, n: int, op: str, steps: Sequence[str], by_channel: bool) -> None:
    n //= 10
    x, w = (b.input("B", 16, "S"), np.ones((n, 16, 4))) if op == "Conv" else (b.input("B", 64), np.ones((64, n)))
    value = b.node(op, x, b.constant(w))
    k = b.constant(np.full((n, 1) if op == "Conv" else n, 1.001) if by_channel else 1.001)
    for i in range(n):
        value = b.node(steps[i % len(steps)], value, k)
    b.output(value)


SHAPES["gains_after_conv"] = lambda b, n: after_product(b, n, "Conv", ["Mul"], False)
SHAPES["shifts_after_conv"] = lambda b, n: after_product(b, n, "Conv", ["Add"], True)
SHAPES["both_after_conv"] = lambda b, n: after_product(b, n, "Conv", ["Mul", "Add"], True)
SHAPES["both_after_gemm"] = lambda b, n: after_product(b, n, "Gemm", ["Mul", "Add"], False)


@shape
def convs_sharing_weights(b: Builder, n: int) -> None:
    w = b.constant(np.ones((n // 10, 16, 4)))
    for i in range(n // 10):
        b.output(b.node("Mul", b.node("Conv", b.input("B", 16, "S"), w), b.constant(2 + i % 2 * i)))


@shape
def folds_of_one_weight(b: Builder, n: int) -> None:
    value = b.constant(np.ones((n // 10, 64)))
    for _ in range(n // 10):
        value = b.node("Add", value, b.constant(b.names))
    b.output(b.node("Add", b.input(64), value))


@shape
def reductions_of_one_weight(b: Builder, n: int) -> None:
    w, x = b.constant(np.ones((n // 10, 64))), b.input(1)
    b.output(*(b.node("Add", x, b.node("ReduceSum", w)) for _ in range(n // 10)))


@shape
def lookups_in_one_table(b: Builder, n: int) -> None:
    table = b.constant(np.concatenate([np.zeros((n, 8)), np.arange(8)[None]]))
    b.output(*(b.node("Gather", table, b.input("B", elem=INT64)) for _ in range(n)))


@shape
def readers_of_one_constant(b: Builder, n: int) -> None:
    k = b.constant(np.append(np.ones(n - 1), 2).reshape(1, 1, n))
    b.output(*(b.node(("Add", "Mul", "Max")[i % 3], b.input("B", "S", n), k) for i in range(n)))


@shape
def attention_with_one_mask(b: Builder, n: int) -> None:
    length = math.isqrt(8 * n)
    mask, value = b.constant(np.triu(np.full((1, 1, length, length), -1e4), 1)), b.input("B", 2, length, 4)
    for _ in range(n // 10):
        scores = b.node("Add", b.node("MatMul", value, b.node("Transpose", value, perm=[0, 1, 3, 2])), mask)
        value = b.node("MatMul", b.node("Softmax", scores), value)
    b.output(value)


@shape
def fan_out(b: Builder, n: int) -> None:
    x = b.input("B", "S", 4)
    b.output(*(b.node("MatMul", x, b.constant(np.full((4, 4), i))) for i in range(n)))


@shape
def wide_concat(b: Builder, n: int) -> None:
    x = b.input("B", 4)
    b.output(b.node("Concat", *(b.node("Identity", b.reader(x)) for _ in range(n)), axis=1))


@shape
def wide_split(b: Builder, n: int) -> None:
    pieces = [b.name() for _ in range(n)]
    b.graph.node.append(helper.make_node("Split", [b.input("B", n)], pieces, axis=1, num_outputs=n))
    b.output(b.node("Sum", *(b.node("Relu", b.node("Relu", piece)) for piece in pieces)))


@shape
def outputs_of_one_value(b: Builder, n: int) -> None:
    x = b.reader(b.input("B", 4))
    b.output(*(b.node("Identity", x) for _ in range(n)))


@shape
def named_sizes(b: Builder, n: int) -> None:
    value = b.input("B", 4)
    for i in range(n):
        value = b.node("Reshape", b.node("Add", value, b.input(f"B{i}", 4)), b.node("Shape", value))
    b.output(value)


@shape
def branches(b: Builder, n: int) -> None:
    value, conditions = b.input("B", 4), [b.input(elem=BOOL), b.constant(True, np.bool_)]
    for i in range(n):
        value = b.node(
            "If", conditions[i % 2], then_branch=b.branch("Identity", value), else_branch=b.branch("Neg", value)
        )
    b.output(value)


@shape
def sequence_inserts(b: Builder, n: int) -> None:
    x, items = b.input("B", 4), b.node("SequenceEmpty")
    for _ in range(n):
        items = b.node("SequenceInsert", items, b.reader(x))
    b.output(b.node("ConcatFromSequence", items, axis=0))


@shape
def unknown_operators(b: Builder, n: int) -> None:
    value = b.input("B", 4)
    for i in range(n):
        value = b.node(f"Op{i}", value, domain="local", body=b.branch("Neg", value))
    b.output(value)


@shape
def overloads(b: Builder, n: int) -> None:
    value = b.input("B", 4)
    for i in range(n):
        value = b.node("Op", value, domain="local", overload=str(i))
    b.output(value)


@shape
def functions(b: Builder, n: int) -> None:
    value, imports = b.input("B", 4), b.model.opset_import[:1]
    for i in range(n):
        body = [helper.make_node("Identity", ["a"], ["t"]), helper.make_node("MatMul", ["t", "a"], ["r"])]
        b.model.functions.append(helper.make_function("local", f"f{i}", ["a"], ["r"], body, imports))
        value = b.node(f"f{i}", value, domain="local")
    b.output(value)


@shape
def kept_functions(b: Builder, n: int) -> None:
    functions(b, n)
    b.flags = ["--keep-functions"]


@shape
def notes(b: Builder, n: int) -> None:
    functions(b, n)
    for i, function in enumerate(b.model.functions):
        function.opset_import.extend(helper.make_opsetid(f"unused{i}", version) for version in (1, 2))


@shape
def written_functions(b: Builder, n: int) -> None:
    value = b.input("B", 4)
    for i in range(n // 3):
        value = b.node("Mul", value, b.node("Sigmoid", b.node("Mul", value, b.constant(2 + i))))
    b.output(value)
    b.flags = ["--target", "ort", "--functions"]


def cost(program: Path, build: Shape, size: int) -> tuple[float, float]:
    """Processor seconds and megabytes; infinite for a run that fails or passes a limit."""
    builder = Builder()
    build(builder, size)
    with tempfile.TemporaryDirectory() as folder:
        source, usage = Path(folder, "in.onnx"), Path(folder, "usage")
        source.write_bytes(builder.model.SerializeToString())
        limits = ["prlimit", f"--cpu={SECONDS_AT_MOST}", f"--data={BYTES_AT_MOST}"]
        command = [str(program), str(source), "-o", f"{folder}/out.onnx", "--quiet", *builder.flags]
        if subprocess.run(["time", "-o", str(usage), "-f", "%U %S %M", *limits, *command], check=False).returncode:
            return math.inf, math.inf
        user, system, kilobytes = map(float, usage.read_text().split())
    return max(user + system, SECONDS_AT_LEAST), kilobytes / 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help="only those whose names hold one of these words")
    parser.add_argument("--size", type=int, default=3000)
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[2] / "build/bin/fuseopt")
    args = parser.parse_args()
    failed = []
    for name, build in SHAPES.items():
        if args.shapes and not any(word in name for word in args.shapes):
            continue
        (seconds, memory), (longer, more) = (cost(args.program, build, size) for size in (args.size, 10 * args.size))
        print(f"{name:30} {seconds:5.2f} -> {longer:5.2f} s, {memory:4.0f} -> {more:4.0f} MB", flush=True)
        if not (longer <= 20 * seconds < math.inf and more <= 15 * memory):
            failed.append(name)
    print("not linear:", ", ".join(failed) or "none")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
