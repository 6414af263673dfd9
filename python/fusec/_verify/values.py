"""The values of generated inputs."""

import math
from collections.abc import Iterator
from itertools import cycle, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .inputs import Input
from .plans import Plan, Promises, Shapes
from .runtime import Feed

Array = NDArray[Any]
LARGEST_SIZE = 9  # for an input whose values are sizes
LARGEST_TABLE = 2**22
LARGEST_HALF_SCALE = 6
LARGEST_ATTENDING_SCALE = 50


def along_last(row: Array, shape: list[int]) -> Array:
    return np.broadcast_to(row, shape or [1]).reshape(shape)


class Generator:
    def __init__(self, inputs: list[Input], promises: Promises, convolves: bool, in_half: bool) -> None:
        self.inputs, self.promises, self.convolves, self.in_half = inputs, promises, convolves, in_half
        self.random = np.random.default_rng(0)
        self.rows = {value.name: self.each_row(value.rows) for value in inputs if value.rows}

    def each_row(self, rows: int) -> Iterator[int]:
        """The ends first, and then no repeat until there must be one, so that as many rows as possible are read."""
        rest = self.random.choice(rows, min(rows, LARGEST_TABLE), replace=False).tolist()
        return cycle(dict.fromkeys([rows - 1, 0, *rest]))

    def feed(self, plan: Plan, number: int, cap: int | None) -> Feed:
        """`cap` bounds all integers, for a model that refused larger ones."""
        shapes, feed, flags = Shapes(self.inputs, plan, self.convolves), {}, 0
        for value in self.inputs:
            shape = shapes.of[value.name]
            if value.dtype.kind == "b" and math.prod(shape) == 1 and value.role != "mask":
                array = np.full(shape, number >> flags % 4 & 1)  # switches go through their combinations
                flags += 1
            elif value.role == "mask":
                array = self.mask(value, shape, shapes)
            elif value.dtype.kind == "b":
                array = self.random.random(shape) < 0.5
            elif value.dtype.kind == "f":
                array = self.floats(value, shape, plan)
            else:
                array = self.integers(value, shape, shapes, cap)
            with np.errstate(over="ignore"):
                feed[value.name] = np.array(array).astype(value.dtype, order="C")
        if plan.numbers == "hidden-nan":
            self.spoil_some(feed)
        return feed

    def spoil_some(self, feed: Feed) -> None:
        """NaN in the last row of one float input, which padding on the right hides. Keys usually come second."""
        spoilable = [v.name for v in self.inputs if v.dtype.kind == "f" and v.role != "mask" and feed[v.name].size]
        for name in spoilable[1:2] or spoilable:
            array = feed[name]
            array[(-1, ..., -1, slice(None)) if array.ndim > 2 else (-1,) * array.ndim] = np.nan

    def sprinkle(self, array: Array, marks: list[float]) -> Array:
        """Equality with a constant, or a threshold far away, is never met by chance."""
        if not marks:
            return array
        return np.where(self.random.random(array.shape) < 0.3, self.random.choice(marks, array.shape), array)

    def floats(self, value: Input, shape: list[int], plan: Plan) -> Array:
        scale = min(plan.scale, 1 if value.is_size else LARGEST_HALF_SCALE if self.in_half else math.inf)
        if value.attends and "finite-masked" in self.promises:  # a huge score would show through its mask
            scale = min(scale, LARGEST_ATTENDING_SCALE)
        if plan.numbers == "flat":
            return np.asarray(1000 + self.random.standard_normal(shape) * (self.random.random(shape[:-1])[..., None]))
        if plan.numbers == "positive":
            return np.asarray(scale * self.random.uniform(0.01, 1, shape))
        array = np.asarray(scale * self.random.standard_normal(shape))
        if not plan.odd or value.is_size:
            return array
        near = [mark for mark in value.landmarks if abs(mark) < (1e3 if self.in_half else 1e8)]
        return self.sprinkle(array, [mark * factor for mark in near for factor in (1, 1, 0.9, 1.1, 2)])

    def integers(self, value: Input, shape: list[int], shapes: Shapes, cap: int | None) -> Array:
        plan, limits = shapes.plan, np.iinfo(value.dtype)
        top = value.rows or (limits.max + 1 if value.dtype.itemsize == 1 and plan.top > 10 else plan.top)
        top = min(top, limits.max + 1, cap or top, LARGEST_SIZE if value.is_size and not value.rows else top)
        is_signed = limits.min < 0 and "nonnegative-ids" not in self.promises and cap is None
        is_signed &= bool(value.rows) or not value.is_size
        if "nonnegative-ids" in self.promises:
            top = min(top, 2**31)
        if value.role == "length" and plan.top < 2**31:
            array = self.lengths(value, shape, shapes, cap)
        elif value.role == "positions" and not plan.odd:
            array = self.positions(shape, shapes) % (cap or value.rows or 2**31)
        elif value.rows and top == value.rows:
            array = np.reshape(list(islice(self.rows[value.name], math.prod(shape))), shape).astype(int)
        else:
            array = self.random.integers(0, min(top, 2048) if value.role == "positions" else top, shape)
        array = np.asarray(array)
        if is_signed and (plan.odd or value.dtype == np.int8) and value.role != "length":
            array = np.where(self.random.random(shape) < 0.4, -1 - array, array)
        if plan.padding in ("left", "holes") and cap is None and not (value.is_size and not value.rows):
            marks = [int(mark) + step for mark in value.landmarks for step in (-1, 0, 0, 1)]
            lowest = (-value.rows or limits.min) if is_signed and plan.odd else 0
            array = self.sprinkle(array, [mark for mark in marks if lowest <= mark < (value.rows or limits.max)])
        return np.where(array == 0, 1, array) if value.is_divisor else array

    def positions(self, shape: list[int], shapes: Shapes) -> Array:
        """They count on from the cache, from another start in each row."""
        starts = self.random.integers(0, 4, [*shape[:-1], 1]) * (shapes.plan.padding != "none")
        return along_last(shapes.past + starts + np.arange(shape[-1] if shape else 1), shape)

    def lengths(self, value: Input, shape: list[int], shapes: Shapes, cap: int | None) -> Array:
        """Full, as a model may demand, or shorter."""
        plan, name = shapes.plan, value.name.lower()
        sizes = [size for other in shapes.of.values() for size in other[1:]]
        longest = plan.tokens if plan.tokens in sizes or not sizes else max(sizes)
        full = shapes.past if "past" in name and shapes.past else longest + shapes.past
        full -= "seqlens_k" in name  # GroupQueryAttention counts from 0
        if plan.padding == "none" or "causal-unpadded" in self.promises or cap == 2:
            return np.full(shape, full)
        return np.asarray(self.random.integers(min(full, int(plan.padding != "row")), full + 1, shape))

    def kept(self, value: Input, shape: list[int], shapes: Shapes) -> Array:
        """Which places a mask lets through."""
        keep, padding = np.ones(shape, bool), shapes.plan.padding
        if "causal-unpadded" in self.promises and not value.is_cross:
            return np.tril(keep, shape[-1] - shape[-2]) if len(shape) > 2 else keep
        if padding == "none" or not keep.size:
            return keep
        if keep.size == 1:
            return np.asarray(self.random.random(shape) < 0.5)
        # The tokens run along the last axis that is longer than 1.
        rows = keep.reshape(-1, next(size for size in reversed(shape) if size > 1))
        places = np.arange(rows.shape[1])
        if padding == "holes":
            rows[:] = self.random.random(rows.shape) < 0.6
            rows[np.arange(len(rows)), self.random.integers(0, len(places), len(rows))] = True
        else:
            lengths = self.random.integers(1, len(places) + 1, (len(rows), 1))
            lengths[-1] = 0 if padding == "row" else max(1, len(places) - 2)
            rows[:] = (places[::-1] if padding == "left" else places) < lengths
        # Kernels differ on whether a half-precision fill swallows the scores, so there too every query gets a key.
        if "unmasked-key" in self.promises or (self.in_half and value.attends and "regrouping" in self.promises):
            rows[:, min(shapes.past, len(places) - 1)] = True
        return keep

    def mask(self, value: Input, shape: list[int], shapes: Shapes) -> Array:
        keep, plan = self.kept(value, shape, shapes), shapes.plan
        is_free = plan.odd and "causal-unpadded" not in self.promises
        if value.dtype.kind == "b":
            return ~keep if "padding" in value.name else keep
        if value.is_additive:
            fill = np.finfo(value.dtype).min if plan.padding in ("left", "row") else -1e4
            return np.where(keep, self.random.standard_normal(shape) * is_free, fill)
        if is_free and not value.attends:  # before a softmax, anything but 0 and 1 only overflows
            return self.floats(value, shape, plan) if value.dtype.kind == "f" else self.random.integers(0, 5, shape)
        return keep
