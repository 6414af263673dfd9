"""Feeds that the original model accepts, with its results: generated, or read from a file."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .._errors import VerificationError
from .inputs import Input
from .plans import Promises, plans_for
from .runtime import Feed, Runtime
from .values import Array, Generator

CAPS = [None, 90, 24, 8, 2]  # on integers, tried in turn: nothing says how large an input's may be
MOST_SINGLE_OVERRIDES = 8


@dataclass
class Trial:
    feed: Feed
    results: list[Any]
    is_extreme: bool = False  # the original's NaNs and infinities need not be repeated


def shapes_text(feed: Feed) -> str:
    shown = [f"{name}{list(value.shape)}" for name, value in feed.items()]
    return ", ".join(shown[:4] + ["..."] * (len(shown) > 4)) or "no inputs"


def generated(runtime: Runtime, generator: Generator, refusals: list[str]) -> Iterator[Trial]:
    """`refusals` gets those of the ordinary feeds."""
    inputs = generator.inputs
    caps = CAPS if any(value.dtype.kind in "iu" and value.role != "mask" for value in inputs) else CAPS[:1]
    # A row of scores that are all -inf gives NaN, where a fused kernel may give zeros. `nonempty` rules it out.
    has_mask = "nonempty" in generator.promises and any(value.role == "mask" and value.attends for value in inputs)
    plans = plans_for(inputs, generator.promises)
    for number, plan in enumerate(plans if inputs else plans[:1]):
        reasons = []
        for cap in caps:
            feed = generator.feed(plan, number, cap)
            outcome = runtime.run(feed)
            if not isinstance(outcome, str):
                yield Trial(feed, outcome, plan.is_extreme or (has_mask and plan.padding != "none"))
                break
            reasons.append(f"{shapes_text(feed)}: {outcome}")
        else:
            refusals += reasons[-1:] * plan.ordinary


def overriding(runtime: Runtime, bases: list[Trial], defaults: Feed) -> Iterator[Trial]:
    """Other values for the inputs that have defaults: all floats at once, and the rest, often sizes, one by one."""
    random = np.random.default_rng(0)

    def near(default: Array) -> Array:
        factors = random.uniform(1.2, 1.6, default.shape)
        return np.asarray(np.where(default == 0, factors - 1, default * factors), default.dtype)

    floats = {name: array for name, array in defaults.items() if array.dtype.kind == "f"}
    changes = [{name: near(array) for name, array in floats.items()} for _ in range(2 * bool(floats))]
    exact = [(name, array) for name, array in defaults.items() if array.dtype.kind in "iub"]
    for name, array in exact[:MOST_SINGLE_OVERRIDES]:
        others = [~array] if array.dtype.kind == "b" else [array + 1, array - 1, np.flip(array)]
        changes += [{name: np.array(other, array.dtype, order="C")} for other in others]
    for change in changes:
        for base in bases[:2]:
            feed = base.feed | change
            if not isinstance(outcome := runtime.run(feed), str):
                yield Trial(feed, outcome, is_extreme=True)


def unvaried(inputs: list[Input], trials: list[Trial], promises: Promises) -> str:
    """What stayed the same in all the trials, and should not have. An image's channels may."""
    seen: dict[str, set[int]] = defaultdict(set)
    for value in inputs:
        for axis, dim in enumerate(value.dims):
            if isinstance(dim, str) and not (len(value.dims) >= 4 and axis == 1):
                seen[dim] |= {trial.feed[value.name].shape[axis] for trial in trials}
    if fixed := [symbol for symbol, sizes in seen.items() if len(sizes) < 2]:
        return f"at only one size of {', '.join(fixed)}"
    for value in inputs:
        is_promised = "causal-unpadded" in promises and value.role in ("mask", "length")
        numbers = np.concatenate([trial.feed[value.name].ravel() for trial in trials])
        if numbers.size and numbers.min() == numbers.max() and not is_promised and value.rows != 1:
            return f"on only one value of {value.name}"
    return ""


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
