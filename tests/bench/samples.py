"""Writes the files that go with a sample model: its feeds, and its true count of sites."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from families import FUSED, count_fused
from numpy.typing import NDArray

SIZES = [(3, 9, slice(-2, None)), (1, 1, slice(0)), (2, 5, slice(2))]  # batch, length, and the last row's padding


def write_feeds(path: Path, feeds: Sequence[dict[str, NDArray[Any]]]) -> None:
    arrays: dict[str, Any] = {f"{i}/{name}": value for i, feed in enumerate(feeds) for name, value in feed.items()}
    np.savez_compressed(path.with_suffix(".npz"), **arrays)


def write_sites(path: Path, **blocks: int) -> None:
    """The sites are the architecture's blocks of each family, less those that the exporter has fused."""
    onnx.checker.check_model(path)  # tf2onnx only warns of an operator that it cannot convert
    fused = count_fused(onnx.load(path))
    sites = {family: blocks.get(family, 0) - fused[family] for family in FUSED}
    if min(sites.values()) < 0:
        raise ValueError(f"{path} has more fused operators than blocks: {dict(fused)}")
    path.with_suffix(".json").write_text(json.dumps({"sites": sites}) + "\n")


def random_weights(random: np.random.Generator, shape: tuple[int, ...], is_gain: bool) -> NDArray[np.float32]:
    """Large enough that a wrong fusion shows; no gain is 1 and no bias 0."""
    return random.normal(float(is_gain), 0.2, shape).astype(np.float32)
