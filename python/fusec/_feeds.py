"""Inputs for a model: generated to suit it, or read from a file.

A model's signature does not say that a mask is as long as the cache and the new tokens together, or how large
an id may be. Roles are guessed from the inputs' names and types; a wrong guess shows when the original model
refuses the feed.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Any, Literal

import numpy as np
import onnx
from numpy.typing import NDArray

from ._errors import VerificationError

Feed = dict[str, NDArray[Any]]
Role = Literal["mask", "positions", "cache", "length", "flag", "ids", "data"]


@dataclass(frozen=True)
class Sizes:
    batch: int
    tokens: int
    past: int
    side: int  # of an image or a spectrogram
    padding: Literal["left", "right", "none"]


# A prompt after a cache, padded on either side; a decoding step; a first prompt.
PLANS = [Sizes(2, 7, 5, 64, "right"), Sizes(3, 5, 3, 96, "left"), Sizes(1, 1, 6, 224, "none")]
PLANS += [Sizes(4, 24, 0, 32, "right"), Sizes(1, 4, 2, 128, "none")]
SAMPLES_PER_SIDE = 50  # convolutions over raw audio need thousands of samples
KEEPS_VALUES = {"Cast", "Expand", "Flatten", "Identity", "Reshape", "Slice", "Squeeze", "Transpose", "Unsqueeze"}
KEEPS_ROWS = {"Cast", "DequantizeLinear", "Identity", "Mul", "ScatterND"}  # of a table; the last two zero a row


@dataclass
class Input:
    name: str
    dtype: np.dtype[Any]
    dims: list[int | str]  # a size, or the symbol of a dynamic one

    @property
    def role(self) -> Role:
        name, rank = self.name.lower(), len(self.dims)
        if "mask" in name:
            return "mask"
        if self.dtype.kind == "f":
            return "cache" if rank >= 3 and re.search("past|cache", name) else "data"
        if self.dtype.kind == "b":
            return "flag" if "cache" in name else "data"
        if "position" in name:
            return "positions"
        return "length" if rank <= 1 and re.search(r"len(gth)?s?\b", name) else "ids"

    @property
    def batch_axis(self) -> int:
        """Some caches stack keys and values in front of the batch."""
        return int(self.role == "cache" and len(self.dims) == 5)


def describe(value: onnx.ValueInfoProto) -> Input:
    tensor = value.type.tensor_type
    dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type) if tensor.HasField("shape") else None
    if dtype is None or dtype.kind not in "fiub":
        raise VerificationError(f"cannot generate input '{value.name}': give the inputs with --inputs FILE.npz")
    dims: list[int | str] = [
        dim.dim_value if dim.HasField("dim_value") and dim.dim_value >= 0 else dim.dim_param or f"{value.name}[{axis}]"
        for axis, dim in enumerate(tensor.shape.dim)
    ]
    return Input(value.name, dtype, dims)


def required_inputs(model: onnx.ModelProto) -> list[onnx.ValueInfoProto]:
    stored = {tensor.name for tensor in model.graph.initializer}
    return [value for value in model.graph.input if value.name not in stored]


def table_rows(graph: onnx.GraphProto) -> dict[str, int]:
    """For each input that indexes constant tables, the rows of the smallest."""
    rows = {tensor.name: tensor.dims[0] for tensor in graph.initializer if tensor.dims}
    origin = {value.name: value.name for value in graph.input}
    limits: dict[str, int] = {}
    for node in graph.node:
        if node.op_type == "Constant" and node.attribute and node.attribute[0].t.dims:
            rows[node.output[0]] = node.attribute[0].t.dims[0]
        elif node.op_type in KEEPS_ROWS and node.input[0] in rows:
            rows[node.output[0]] = rows[node.input[0]]
        elif node.op_type in KEEPS_VALUES and node.input[0] in origin:
            origin[node.output[0]] = origin[node.input[0]]
        elif node.op_type == "Gather" and node.input[0] in rows and node.input[1] in origin:
            name = origin[node.input[1]]
            limits[name] = min(rows[node.input[0]], limits.get(name, rows[node.input[0]]))
    return limits


class Generator:
    """Makes feeds for `inputs`, with ids that fit the tables of `graph`."""

    def __init__(self, inputs: list[Input], graph: onnx.GraphProto) -> None:
        self.inputs, self.random = inputs, np.random.default_rng(0)
        rows = table_rows(graph)
        # Ids do not repeat until they must, so that as many rows as possible are read.
        self.ids: dict[str, Iterator[int]] = {
            value.name: cycle(self.random.permutation(rows.get(value.name) or self.guess_rows(value.name)).tolist())
            for value in inputs
            if value.role == "ids"
        }

    @staticmethod
    def guess_rows(name: str) -> int:
        return 64 if re.search("ids|token", name) and not re.search("type|segment", name) else 2

    def size(self, value: Input, axis: int, sizes: Sizes) -> int:
        rank = len(value.dims)
        if axis == value.batch_axis and not (rank == 1 and value.role == "positions"):
            return sizes.batch
        if value.role == "cache":
            return sizes.tokens if re.search("encoder|cross", value.name) else sizes.past
        if value.role != "data" or (rank == 3 and axis == 1):
            return sizes.tokens
        if rank == 2:
            return sizes.side * SAMPLES_PER_SIDE
        return 3 if rank == 4 and axis == 1 else sizes.side

    def shapes(self, sizes: Sizes) -> tuple[dict[str, list[int]], int]:
        """Every input's shape, and the length of the cache. Masks come last, since they span the others."""
        symbols: dict[str, int] = {}
        shapes: dict[str, list[int]] = {}
        first: dict[Role, list[int]] = {}
        past = 0
        for value in sorted(self.inputs, key=lambda value: value.role == "mask"):
            wanted = [self.size(value, axis, sizes) for axis in range(len(value.dims))]
            if value.role == "mask" and len(wanted) > 1 and "encoder" not in value.name:
                wanted[-1] = past + (first.get("ids") or [sizes.tokens])[-1]
            shape = [
                dim if isinstance(dim, int) else symbols.setdefault(dim, size)
                for dim, size in zip(value.dims, wanted, strict=True)
            ]
            if value.role == "cache" and "cache" not in first:
                past = shape[-2]
            first.setdefault(value.role, shape)
            shapes[value.name] = shape
        return shapes, past

    def values(self, value: Input, shape: list[int], sizes: Sizes, past: int) -> NDArray[Any]:
        if value.role == "mask":
            mask = np.ones(shape)
            if len(shape) > 1 and shape[-1] > 2 and sizes.padding != "none":
                mask[-1, ..., slice(2) if sizes.padding == "left" else slice(-2, None)] = 0
            return mask
        if value.role == "positions":
            return np.broadcast_to(past + np.arange(shape[-1]) if shape else past, shape)
        if value.role == "length":
            return np.full(shape, past if "past" in value.name else sizes.tokens)
        if value.role == "flag":
            return np.full(shape, past > 0)
        if value.role == "ids":
            return np.reshape(list(islice(self.ids[value.name], math.prod(shape))), shape)
        numbers = self.random.standard_normal(shape)
        return np.asarray(numbers > 0 if value.dtype.kind == "b" else numbers)

    def feed(self, sizes: Sizes) -> Feed:
        shapes, past = self.shapes(sizes)
        return {v.name: np.array(self.values(v, shapes[v.name], sizes, past), dtype=v.dtype) for v in self.inputs}


def generate(inputs: list[Input], graph: onnx.GraphProto) -> list[Feed]:
    generator = Generator(inputs, graph)
    return [generator.feed(sizes) for sizes in PLANS]


def unvaried(inputs: list[Input], feeds: list[Feed]) -> list[str]:
    """The dynamic dimensions that have one size in all of `feeds`. Those sized as an image's channels may."""
    seen: dict[str, set[int]] = defaultdict(set)
    for value in inputs:
        for axis, dim in enumerate(value.dims):
            is_channels = value.role == "data" and len(value.dims) == 4 and axis == 1
            if isinstance(dim, str) and not is_channels:
                seen[dim] |= {feed[value.name].shape[axis] for feed in feeds}
    return [symbol for symbol, sizes in seen.items() if len(sizes) < 2]


def load(path: Path, names: set[str]) -> list[Feed]:
    """Arrays are keyed by input name, or by LABEL/NAME to hold several feeds."""
    feeds: dict[str, Feed] = defaultdict(dict)
    try:
        with np.load(path) as arrays:
            for key, array in arrays.items():
                label, _, name = ("", "", key) if key in names else key.partition("/")
                if name not in names:
                    raise VerificationError(f"{path}: '{key}' is not among the model's inputs, {sorted(names)}")
                feeds[label][name] = array
    except VerificationError:
        raise
    except Exception as error:  # numpy passes on whatever its zip and array readers raise
        raise VerificationError(f"{path}: not a readable .npz file: {error}") from error
    return list(feeds.values()) or [{}]
