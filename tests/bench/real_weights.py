"""Optimizes pretrained models from Hugging Face for both targets, and checks that they still give the same answers."""

import argparse
import json
import math
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

import converted
import numpy as np
import pretrained
import tasks
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError
from run import FIGURES, ROOT, table
from sessions import open_session
from sites import count_sites, sites_by_operator
from tasks import Results, Session
from workloads import made

sys.path.insert(0, str(ROOT / "python"))
from fusec._verify.control import salted
from fusec._verify.distance import TOLERANCE, gaps, judge, plain_scale
from fusec._verify.subject import Subject

PAGE = ROOT / "docs/inference.md"
CONTROL_RUNS = 2
MARGIN = 2  # times the control's error

Task = Callable[[str, Sequence[Session]], tuple[object, str]]  # the answer, and a sample of it to show
Source = Callable[[str, Path], list[Path]]


def published(file: str, name: str, _: Path) -> list[Path]:
    return [Path(hf_hub_download(name, file))]


def lowered(convert: Callable[[Path, Path], None], source: Source, name: str, folder: Path) -> list[Path]:
    (original,) = source(name, folder)
    return [made(folder / f"{Path(name).name}-{convert.__name__}.onnx", partial(convert, original))]


MINILM, SMOLLM = "Xenova/all-MiniLM-L6-v2", "HuggingFaceTB/SmolLM2-135M-Instruct"
AS_PUBLISHED = partial(published, "onnx/model.onnx")
CASES: dict[str, tuple[str, Source, Task]] = {
    "whisper": ("openai/whisper-tiny", pretrained.whisper, tasks.transcribe),
    "minilm": (MINILM, AS_PUBLISHED, tasks.pair_sentences),
    "minilm-halved": (MINILM, partial(lowered, converted.halved, AS_PUBLISHED), tasks.pair_sentences),
    "minilm-quantized": (MINILM, partial(published, "onnx/model_quantized.onnx"), tasks.pair_sentences),
    "distilgpt2": ("distilbert/distilgpt2", pretrained.language_model, tasks.continue_text),
    "smollm": (SMOLLM, pretrained.language_model, tasks.continue_text),
    "smollm-int8": (SMOLLM, partial(lowered, converted.int8, pretrained.language_model), tasks.continue_text),
    "smollm-int4": (SMOLLM, partial(lowered, converted.int4, pretrained.language_model), tasks.continue_text),
    "t5": ("google-t5/t5-small", pretrained.merged_translator, tasks.translate),
    "resnet": ("microsoft/resnet-50", pretrained.image_model, tasks.classify),
    "detr": ("facebook/detr-resnet-50", pretrained.detection_model, tasks.detect),
    "wav2vec2": ("facebook/wav2vec2-base-960h", pretrained.speech_model, tasks.spell),
    "piper": ("rhasspy/piper-voices", partial(published, tasks.PIPER_VOICE), tasks.say_with_piper),
    "kokoro": ("onnx-community/Kokoro-82M-v1.0-ONNX", pretrained.kokoro, tasks.say_with_kokoro),
}


def optimize(fuseopt: Path, source: Path, output: Path, target: str) -> tuple[str, str]:
    """What became of the nodes, and of the sites."""
    report = output.with_suffix(".json")
    subprocess.run([fuseopt, source, "-o", output, "--target", target, "--report", report, "--quiet"], check=True)
    nodes, sites = json.loads(report.read_text())["nodes"], count_sites(source)
    if left := sites_by_operator(output):
        print(f"  {source.stem} for {target}: sites left at {dict(left)}", file=sys.stderr)
    return f"{nodes['before']:,} → {nodes['after']:,}", f"{sites - left.total()} of {sites}"


def error_share(subject: Subject, expected: Results, actual: Results) -> float:
    """The largest error over all outputs and steps, as a multiple of the tolerance. The outputs are floats."""
    precisions = [subject.flow.precision(value.name) for value in subject.model.graph.output]
    shares = [0.0]
    for wanted, found in zip(expected, actual, strict=True):
        for want, got, precision in zip(wanted, found, precisions, strict=True):
            allowed = TOLERANCE[max(precision, float(np.finfo(want.dtype).eps))] * plain_scale(want)
            shares.append(judge(want, gaps(want, got), allowed).share if want.shape == got.shape else math.inf)
    return max(shares)


def replayed_share(subject: Subject, original: Session, other: Session) -> float:
    """On the original's feeds, as the control is: in the task, one file's error becomes the next one's input."""
    return error_share(subject, original.results, [other.inner.run(None, feed) for feed in original.feeds])


def control_share(subject: Subject, original: Session) -> float:
    """The original's own rounding noise: its error on the same feeds, when it rounds otherwise."""
    session = open_session(subject.control, optimizing=False)
    runs = ([session.run(None, salted(feed, run)) for feed in original.feeds] for run in range(CONTROL_RUNS))
    return max(error_share(subject, original.results, results) for results in runs)


def is_near(error: float, control: float) -> bool:
    """A control without bounds measured nothing, and excuses nothing."""
    return error <= max(1, MARGIN * control if math.isfinite(control) else 0)


def compare(case: str, sources: list[Path], fuseopt: Path, work: Path) -> Iterator[tuple[str, ...]]:
    """A row for each file and target."""
    name, _, task = CASES[case]
    subjects, originals = list(map(Subject, sources)), list(map(Session, sources))
    expected, sample = task(name, originals)
    print(f"{case}: {sample.strip()!r}", file=sys.stderr)
    noise = list(map(control_share, subjects, originals))
    for target in ("onnx", "ort"):
        with tempfile.TemporaryDirectory(dir=work) as folder:
            outputs = [Path(folder, path.name) for path in sources]
            counts = [
                optimize(fuseopt, source, output, target) for source, output in zip(sources, outputs, strict=True)
            ]
            sessions = [Session(path) for path in outputs]
            same = task(name, sessions)[0] == expected
        errors = list(map(replayed_share, subjects, originals, sessions))
        for path, count, error, control in zip(sources, counts, errors, noise, strict=True):
            verdict = "**other answer**" if not same else "same" if is_near(error, control) else "**too far**"
            yield (path.stem if len(sources) > 1 else case, target, *count, f"{error:.2f}", f"{control:.2f}", verdict)


def write_page(figures: str) -> None:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    text = f"With ONNX Runtime {version('onnxruntime')} on {processor[1] if processor else 'a CPU'}:\n\n{figures}\n"
    PAGE.write_text(FIGURES.sub(lambda _: text, PAGE.read_text()))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="The exit status is 1 unless every result is the same."
    )
    parser.add_argument("--only", nargs="+", choices=CASES, help="run only these, and leave docs/inference.md alone")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build tree to check")
    parser.add_argument("--work", type=Path, default=ROOT / "build-bench", help="for the exports; needs 5 GB")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)

    rows: list[tuple[str, ...]] = []
    for case in args.only or CASES:
        name, source, _ = CASES[case]
        try:
            sources = source(name, args.work)
        except (HfHubHTTPError, LocalEntryNotFoundError) as error:
            print(f"{case}: not downloaded: {' '.join(str(error.__cause__ or error).split())}", file=sys.stderr)
            rows.append((case, "", "", "", "", "", "not downloaded"))
        else:
            rows += compare(case, sources, args.build / "bin/fuseopt", args.work)
    print(figures := table(("Model", "Target", "Nodes", "Sites fused", "Error", "Control", "Answer"), *rows))
    if not args.only:
        write_page(figures)
    return int(any(row[-1] != "same" for row in rows))


if __name__ == "__main__":
    sys.exit(main())
