"""Which feeds are generated, and the shapes in each."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from .inputs import Input

DEFAULTS = {"nonempty", "finite-masked", "well-conditioned", "small-sizes", "regrouping", "stepwise"}
KNOWN = DEFAULTS | {
    "causal-unpadded",
    "nonnegative-ids",
    "bounded-scores",
    "unmasked-key",
    "counted-cache",
    "quantizable",
}
SAMPLES_PER_SIDE = 50  # convolutions over raw audio need thousands of samples
LARGE_SAMPLE = 100_000  # elements


@dataclass(frozen=True)
class Promises:
    """The assumptions that hold, by the names that fuseopt gives them."""

    names: frozenset[str] = frozenset(DEFAULTS)

    @classmethod
    def of(cls, assume: Iterable[str], no_assume: Iterable[str], strict: bool) -> "Promises":
        granted, withdrawn = (
            {name for word in words for name in word.replace("_", "-").split(",") if name}
            for words in (assume, no_assume)
        )
        return cls(frozenset((granted if strict else granted | DEFAULTS) - withdrawn))

    def __contains__(self, name: str) -> bool:
        return name in self.names


@dataclass(frozen=True)
class Plan:
    batch: int
    tokens: int
    past: int
    side: int  # of an image or a spectrogram
    padding: Literal["right", "left", "none", "holes", "row"]  # `row` hides a whole row
    scale: float = 1  # of floats
    top: int = 1000  # of integers that index no known table
    numbers: Literal["normal", "positive", "flat", "hidden-nan"] = "normal"
    odd: bool = False  # implausible: integers negative, positions in any order, masks with any value
    sizes: Literal["matched", "apart", "ones"] = "matched"  # of dimensions that are named apart
    ordinary: bool = False  # the model should take it, so that a refusal is worth a note

    @property
    def is_extreme(self) -> bool:
        """The original may overflow, which the second model need not repeat."""
        return self.scale > 1 or self.odd or self.numbers == "flat"


PLANS = [
    Plan(2, 7, 5, 64, "right", ordinary=True),  # a prompt after a cache
    Plan(3, 5, 3, 96, "left", top=64, ordinary=True),
    Plan(1, 1, 6, 224, "none", top=10, ordinary=True),  # a decoding step
    Plan(4, 24, 0, 32, "right", top=2, ordinary=True),  # a first prompt
    Plan(1, 4, 2, 128, "none", numbers="positive", ordinary=True),
    Plan(2, 9, 0, 32, "left", scale=0.01, top=5),
    Plan(3, 6, 4, 32, "holes", scale=6, top=300, odd=True),
    Plan(2, 8, 1, 64, "row", top=2),
    Plan(5, 3, 2, 32, "holes", scale=50, top=100_000),
    Plan(2, 4, 3, 32, "holes", scale=1000, top=2**40, odd=True),
    Plan(17, 2, 7, 32, "right", top=30, numbers="positive", scale=255),
    Plan(1, 140, 9, 32, "left"),
    Plan(3, 3, 3, 32, "right"),  # for dimensions that must be equal, and are not named so
    Plan(5, 5, 5, 32, "left", top=64),
    Plan(2, 5, 4, 32, "right", sizes="apart"),
    Plan(3, 6, 2, 32, "holes", top=3, sizes="ones"),
]
# What breaks each default assumption.
DEGENERATE = {
    "nonempty": [Plan(0, 3, 2, 32, "none"), Plan(2, 0, 0, 0, "none")],
    "finite-masked": [Plan(2, 6, 0, 32, side, numbers="hidden-nan") for side in ("right", "holes")],
    "well-conditioned": [Plan(2, 4, 2, 32, "none", numbers="flat")],
}


def static_size(value: Input) -> int:
    return math.prod(dim for dim in value.dims if isinstance(dim, int))


def plans_for(inputs: list[Input], promises: Promises) -> list[Plan]:
    plans = PLANS + [plan for name, more in DEGENERATE.items() if name not in promises for plan in more]
    if any(static_size(value) > LARGE_SAMPLE for value in inputs):
        plans = [replace(plan, batch=min(plan.batch, 3)) for plan in plans]
    if any(value.role == "data" and len(value.dims) > 3 and value.attends for value in inputs):
        # Attention over an image takes time by the fourth power of its side.
        plans = [replace(plan, side=min(plan.side, 64 if plan.tokens == 1 else 32)) for plan in plans]
        plans = [replace(plan, batch=min(plan.batch, 5)) for plan in plans]
    if "bounded-scores" in promises:
        plans = [replace(plan, scale=min(plan.scale, 6)) for plan in plans]
    if "causal-unpadded" in promises:
        plans = [replace(plan, sizes="matched") for plan in plans]
        if "stepwise" in promises and any(value.role == "cache" for value in inputs):
            plans = [replace(plan, batch=1) if plan.tokens > 1 and plan.past else plan for plan in plans]
            plans.append(Plan(3, 1, 5, 32, "none"))
    if inputs and all(isinstance(dim, int) for v in inputs for dim in v.dims) and max(map(static_size, inputs)) < 64:
        plans += [replace(plan, ordinary=False) for plan in plans] * 3  # one feed holds few samples
    return plans


class Shapes:
    """Every input's shape under a plan. Masks come last, since they span the others."""

    def __init__(self, inputs: list[Input], plan: Plan, convolves: bool) -> None:
        self.plan, self.convolves = plan, convolves
        self.only_vectors = all(len(value.dims) < 2 for value in inputs)
        self.symbols: dict[str, int] = {}
        self.of: dict[str, list[int]] = {}
        self.first: dict[str, list[int]] = {}  # by role
        self.past = 0
        for value in sorted(inputs, key=lambda value: value.role == "mask"):
            wanted = self.mask_sizes(value) if value.role == "mask" else self.sizes(value)
            shape = self.of[value.name] = [self.settle(*pair) for pair in zip(value.dims, wanted, strict=True)]
            if value.role == "cache" and "cache" not in self.first and not value.is_cross:
                self.past = shape[-2]
            if len(shape) > 1 and not value.is_cross:
                self.first.setdefault(value.role, shape)

    @property
    def tokens(self) -> int:
        if "ids" in self.first:
            return self.first["ids"][-1]
        data = self.first.get("data", [])
        return data[1] if len(data) == 2 else self.plan.tokens

    def settle(self, dim: int | str, wanted: int) -> int:
        if isinstance(dim, int):
            return dim
        if self.plan.sizes == "apart":
            wanted += len(self.symbols) % 2 * 32 if wanted == self.plan.side else len(self.symbols)
        elif self.plan.sizes == "ones" and len(self.symbols) % 2:
            wanted = 1
        return self.symbols.setdefault(dim, wanted)

    def sizes(self, value: Input) -> list[int]:
        return [self.size(value, axis) for axis in range(len(value.dims))]

    def size(self, value: Input, axis: int) -> int:
        plan, rank = self.plan, len(value.dims)
        if rank == 1 and (self.only_vectors or value.role == "positions"):
            return plan.tokens
        if axis == value.batch_axis:
            return plan.batch
        if value.role == "cache":
            return plan.tokens if value.is_cross else plan.past
        if value.role != "data" or (rank == 3 and axis == 1):
            return plan.tokens
        if not self.convolves:
            return 3 if rank > 3 and axis == 1 else plan.tokens
        if rank == 2:
            return plan.side * SAMPLES_PER_SIDE
        return 3 if rank == 4 and axis == 1 else plan.side

    def mask_sizes(self, value: Input) -> list[int]:
        wanted, data = self.sizes(value), self.first.get("data", [])
        if self.convolves and len(data) == 4 and len(wanted) > 2:  # over an image
            wanted[-2:] = data[-2:]
        elif len(wanted) > 1 and not value.is_cross:
            wanted[-1] = self.past + self.tokens
        if len(wanted) == 4:
            wanted[1] = 1
        return wanted
