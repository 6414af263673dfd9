"""Outputs that were dropped or sliced. NumPy cuts the first model's results, so fuseopt's reading is checked too."""

import re
from types import EllipsisType
from typing import Any

import numpy as np
import onnx

from .._errors import VerificationError


def recorded(old: onnx.ModelProto, new: onnx.ModelProto) -> list[list[str]]:
    """The options of each run of fuseopt that the second model records, and the first does not."""
    earlier = {entry.key for entry in old.metadata_props}
    added = [entry for entry in new.metadata_props if entry.key not in earlier]
    return [entry.value.split("\n")[:-1] for entry in added if re.fullmatch(r"fusec\.cut\.\d+", entry.key)]


def index_item(text: str) -> int | slice | EllipsisType:
    if text.strip() == "...":
        return ...
    if ":" not in text:
        return int(text)
    start, stop, *step = (int(part) if part.strip() else None for part in text.split(":", 2))
    if step == [0]:
        raise ValueError(text)
    return slice(start, stop, *step)


def parse_slice(text: str) -> tuple[str, tuple[Any, ...]]:
    try:
        if found := re.fullmatch(r"(.+)\[([^\[]*?),?\s*\]", text, re.DOTALL):
            return found[1], tuple(map(index_item, found[2].split(",")))
    except ValueError:
        pass
    raise VerificationError(f"--slice-output takes an output and an index, such as logits[:,-1:], not '{text}'")


def values_of(prefix: str, options: list[str]) -> list[str]:
    return [option.removeprefix(prefix) for option in options if option.startswith(prefix)]


class Cut:
    def __init__(self, names: list[str], runs: list[list[str]]) -> None:
        self.names, self.kept = names, list(range(len(names)))
        self.slices: list[tuple[str, tuple[Any, ...]]] = []
        for options in runs:
            lists = values_of("--outputs=", options)
            wanted = [name for text in lists for name in ([text] if text in names else text.split(","))]
            self.slices += map(parse_slice, values_of("--slice-output=", options))
            if unknown := [name for name in wanted + [name for name, _ in self.slices] if name not in names]:
                raise VerificationError(f"the first model has no output named '{unknown[0]}'")
            self.kept = [place for place in self.kept if names[place] in wanted or not wanted]

    def apply(self, results: list[Any]) -> list[Any] | str:
        """The results as the second model should give them, or why there are none."""
        cut = dict(zip(self.names, results, strict=True))
        for name, index in self.slices:
            try:
                cut[name] = np.asarray(cut[name][index], cut[name].dtype)
            except (IndexError, TypeError) as error:
                return f"output '{name}' cannot be sliced: {error}"
        return [cut[self.names[place]] for place in self.kept]
