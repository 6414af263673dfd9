"""Times inference before and after fuseopt, in ONNX Runtime with all of its own optimizations on."""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import workloads
from numpy.typing import NDArray
from run import FIGURES, ROOT, table
from sessions import open_session

PAGE = ROOT / "docs/latency.md"
RELEASE = "ort-" + version("onnxruntime").rpartition(".")[0]
TARGETS = ["onnx", "ort", RELEASE]  # the goals are for the last
NO_SLOWER = 1.01
SESSIONS = 3
LAST_LOGITS = ("--slice-output", "logits[:,-1:]")
ONE_BUFFER = ("--assume", "causal-unpadded,counted-cache")
PUBLISHED = {"minilm": "onnx/model.onnx", "minilm_quantized": "onnx/model_quantized.onnx"}
Feed = dict[str, NDArray[Any]]


class Load(NamedTuple):
    label: str
    tokens: int = 0
    past: int = 0
    most: float = NO_SLOWER
    flags: tuple[str, ...] = ()


LOADS = {
    "bert_base": [Load("128 tokens", 128), Load("1 token", 1)],
    "minilm": [Load("128 tokens", 128), Load("16 tokens", 16)],
    "minilm_quantized": [Load("128 tokens", 128), Load("16 tokens", 16)],
    "distilbert_classifier": [Load("128 tokens", 128, most=0.88)],
    "vit_classifier": [Load("one image", most=0.88)],
    "whisper_tiny_encoder": [Load("30 s of audio")],
    "smollm_135m": [
        Load("prompt of 128", 128, 1),
        Load("the same, last logits only", 128, 1, 0.78, LAST_LOGITS),
        Load("step after 512", 1, 512, 0.80),
        Load("the same, in one buffer", 1, 512, 0.72, ONE_BUFFER),
    ],
    "llama_deep": [Load("prompt of 128", 128, 1), Load("step after 512", 1, 512)],
}


def source_of(name: str, work: Path) -> Path:
    from huggingface_hub import hf_hub_download

    return (
        Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", PUBLISHED[name]))
        if name in PUBLISHED
        else workloads.export(work, name)
    )


def make_feed(session: Any, tokens: int, past: int) -> Feed:
    """A batch of one, without padding."""
    random, feed = np.random.default_rng(0), {}
    sizes = {
        "batch": 1,
        "batch_size": 1,
        "seq": tokens,
        "sequence_length": tokens,
        "past": past,
        "total": past + tokens,
    }
    for value in session.get_inputs():
        shape = [sizes.get(size, size) for size in value.shape]
        is_float = value.type == "tensor(float)"
        feed[value.name] = random.standard_normal(shape, np.float32) if is_float else np.ones(shape, np.int64)
    feed["input_ids"] = random.integers(0, 96, (1, tokens))
    feed["position_ids"] = np.arange(past, past + tokens)[None]
    return {value.name: feed[value.name] for value in session.get_inputs()}


def in_one_buffer(session: Any, feed: Feed) -> Callable[[], Any]:
    """Each cache gets room for as many tokens again, and is bound as both past and present."""
    from onnxruntime import OrtValue

    binding = session.io_binding()
    binding.bind_output("logits")
    for name, value in feed.items():
        is_cache = name.startswith("past")
        bound = OrtValue.ortvalue_from_numpy(np.concatenate([value, value], axis=2) if is_cache else value)
        binding.bind_ortvalue_input(name, bound)
        if is_cache:
            binding.bind_ortvalue_output(name.replace("past", "present"), bound)
    return partial(session.run_with_iobinding, binding)


def timings(calls: list[Callable[[], Any]], rounds: int, seconds: float) -> NDArray[np.float64]:
    """A row for each round, in which the calls take turns in a random order. One more round warms up."""
    random, rows, deadline = np.random.default_rng(0), list[NDArray[np.float64]](), time.perf_counter() + seconds
    while len(rows) <= rounds or time.perf_counter() < deadline:
        rows.append(np.zeros(len(calls)))
        for index in random.permutation(len(calls)):
            started = time.perf_counter()
            calls[index]()
            rows[-1][index] = time.perf_counter() - started
    return np.array(rows[1:])


def optimized(source: Path, target: str, load: Load, args: argparse.Namespace) -> Any:
    with tempfile.TemporaryDirectory(dir=args.work) as folder:
        path = Path(folder, "out.onnx")
        subprocess.run(
            [args.build / "bin/fuseopt", source, "-o", path, "--target", target, "-q", *load.flags], check=True
        )
        return open_session(path)


def time_new_sessions(source: Path, load: Load, args: argparse.Namespace) -> NDArray[np.float64]:
    sessions = [
        open_session(source),
        open_session(source),
        *(optimized(source, target, load, args) for target in TARGETS),
    ]
    feed = make_feed(sessions[0], load.tokens, load.past)
    calls: list[Callable[[], Any]] = [partial(session.run, None, feed) for session in sessions]
    if load.flags == ONE_BUFFER:  # standard operators have no such kernel
        calls[3:] = [in_one_buffer(session, feed) for session in sessions[3:]]
    return timings(calls, args.rounds, args.seconds)


def measure(name: str, load: Load, args: argparse.Namespace) -> tuple[str, ...]:
    """Two sessions of one file can differ by 6% for as long as they live, so the rounds of several are pooled."""
    source = source_of(name, args.work)
    times = np.concatenate([time_new_sessions(source, load, args) for _ in range(SESSIONS)])
    ratios = np.median(times[:, 1:] / times[:, :1], axis=0)
    verdict = "met" if ratios[-1] <= load.most else "**missed**"
    original = f"{np.median(times[:, 0]) * 1e3:.1f} ms"
    return (f"`{name}`", load.label, original, *(f"{ratio:.3f}" for ratio in ratios), f"{load.most:.2f}", verdict)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="The exit status is 1 if a goal is missed.")
    parser.add_argument("--only", nargs="+", choices=LOADS, help="time only these models, and write no docs")
    parser.add_argument("--rounds", type=int, default=7, help="the fewest runs of each session (7)")
    parser.add_argument("--seconds", type=float, default=4, help="the least time for each set of sessions (4)")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build tree to measure")
    parser.add_argument("--work", type=Path, default=ROOT / "build-bench", help="for the exports; needs 3 GB")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    args.work.mkdir(parents=True, exist_ok=True)

    rows = [measure(name, load, args) for name in args.only or LOADS for load in LOADS[name]]
    figures = table(("Model", "Input", "Original", "Control", *(f"`{name}`" for name in TARGETS), "Goal", ""), *rows)
    print(figures)
    if not args.only:
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[:1]
        heading = " on ".join([f"With ONNX Runtime {version('onnxruntime')}", *processor])
        PAGE.write_text(FIGURES.sub(lambda _: f"{heading}:\n\n{figures}\n", PAGE.read_text()))
    return int(any(row[-1] != "met" for row in rows))


if __name__ == "__main__":
    sys.exit(main())
