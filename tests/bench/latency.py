"""Times inference before and after fuseopt, in ONNX Runtime with all of its own optimizations on."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import workloads
from numpy.typing import NDArray
from run import ROOT, table
from sessions import open_session

TARGETS = ["onnx", "ort"]
NO_SLOWER = 1.03
Load = tuple[str, int, int, float]  # a label, new tokens, cached tokens, and the highest ratio allowed
LOADS: dict[str, list[Load]] = {
    "bert_base": [("128 tokens", 128, 0, NO_SLOWER), ("1 token", 1, 0, NO_SLOWER)],
    "whisper_tiny_encoder": [("30 s of audio", 0, 0, 0.95)],
    "smollm_135m": [("prompt of 128", 128, 1, NO_SLOWER), ("step after 512", 1, 512, 0.88)],
    "llama_deep": [("prompt of 128", 128, 1, NO_SLOWER), ("step after 512", 1, 512, NO_SLOWER)],
}


def make_feed(session: Any, tokens: int, past: int) -> dict[str, NDArray[Any]]:
    """A batch of one, without padding, for a model of export.py."""
    random, sizes = np.random.default_rng(0), {"batch": 1, "seq": tokens, "past": past, "total": past + tokens}
    feed: dict[str, NDArray[Any]] = {}
    for value in session.get_inputs():
        shape = [sizes.get(size, size) for size in value.shape]
        is_float = value.type == "tensor(float)"
        feed[value.name] = random.standard_normal(shape, np.float32) if is_float else np.ones(shape, np.int64)
    if "position_ids" in feed:
        feed["position_ids"] = np.arange(past, past + tokens)[None]
    return feed


def medians(sessions: list[Any], feed: dict[str, NDArray[Any]], rounds: int) -> list[float]:
    """The sessions take turns, so that a drift in the machine's speed falls on all. The first round warms up."""
    times: list[list[float]] = [[] for _ in sessions]
    for _ in range(rounds + 1):
        for session, taken in zip(sessions, times, strict=True):
            started = time.perf_counter()
            session.run(None, feed)
            taken.append(time.perf_counter() - started)
    return [median(taken[1:]) for taken in times]


def measure(name: str, fuseopt: Path, work: Path, rounds: int) -> Iterator[tuple[str, ...]]:
    source = workloads.export(work, name)
    with tempfile.TemporaryDirectory(dir=work) as folder:
        outputs = [Path(folder, f"{target}.onnx") for target in TARGETS]
        for target, output in zip(TARGETS, outputs, strict=True):
            subprocess.run([fuseopt, source, "-o", output, "--target", target, "--quiet"], check=True)
        sessions = [open_session(path) for path in [source, *outputs]]
    for label, tokens, past, most in LOADS[name]:
        before, *after = medians(sessions, make_feed(sessions[0], tokens, past), rounds)
        ratios = (f"{seconds / before:.2f}" for seconds in after)
        verdict = "met" if max(after) <= most * before else "**missed**"
        yield (f"`{name}`", label, f"{before * 1e3:.1f} ms", *ratios, f"{most:g}", verdict)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="The exit status is 1 if a goal is missed.")
    parser.add_argument("--only", nargs="+", choices=LOADS, default=list(LOADS), help="time only these models")
    parser.add_argument("--rounds", type=int, default=15, help="runs of each model, of which the median counts (15)")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build tree to measure")
    parser.add_argument("--work", type=Path, default=ROOT / "build-bench", help="for the exports; needs 3 GB")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    args.work.mkdir(parents=True, exist_ok=True)

    rows = [row for name in args.only for row in measure(name, args.build / "bin/fuseopt", args.work, args.rounds)]
    print(table(("Model", "Input", "Original", *(f"`--target {name}`" for name in TARGETS), "At most", ""), *rows))
    return int(any(row[-1] != "met" for row in rows))


if __name__ == "__main__":
    sys.exit(main())
