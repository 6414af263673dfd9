"""Puts fuseopt between other tools: Optimum's exporter and loaders, and ONNX Runtime's quantizer."""

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from converted import int8
from latency import RELEASE, make_feed, source_of, timings
from run import ROOT, table
from sessions import open_session
from workloads import made

TEXTS = ["translate English to German: The house is small.", "A short one."]
FOLDERS = {  # the exporter's task, and the loader
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english": (
        "text-classification",
        "ORTModelForSequenceClassification",
    ),
    "google-t5/t5-small": ("text2text-generation-with-past", "ORTModelForSeq2SeqLM"),
    "HuggingFaceTB/SmolLM2-135M-Instruct": ("text-generation-with-past", "ORTModelForCausalLM"),
}


def answer(folder: Path, loader: str) -> Any:
    """Greedy tokens, or classes."""
    import optimum.onnxruntime
    import transformers as hf

    model, tokenizer = (
        getattr(optimum.onnxruntime, loader).from_pretrained(folder),
        hf.AutoTokenizer.from_pretrained(folder),
    )
    if loader.endswith("CausalLM"):
        tokenizer.padding_side = "left"
    inputs = tokenizer(TEXTS, padding=True, return_tensors="pt")
    return (
        model.generate(**inputs, max_new_tokens=16) if loader.endswith("LM") else model(**inputs).logits.argmax(-1)
    ).tolist()


def megabytes(folder: Path) -> str:
    return f"{sum(path.stat().st_size for path in folder.rglob('*')) / 1e6:.0f} MB"


def through_optimum(name: str, flags: list[str], fuseopt: Path, work: Path) -> tuple[str, ...]:
    task, loader = FOLDERS[name]
    command = [sys.executable, "-m", "optimum.exporters.onnx", "--task", task, "-m", name]
    source = made(
        work / f"optimum-{Path(name).name}", lambda to: subprocess.run([*command, to], check=True, stdout=sys.stderr)
    )
    with tempfile.TemporaryDirectory(dir=work) as folder:
        subprocess.run([fuseopt, source, "-o", folder, "-q", *flags], check=True)
        verdict = "same" if answer(Path(folder), loader) == answer(source, loader) else "**other answer**"
        return (f"`{name}`", f"`{' '.join(flags)}`", f"{megabytes(source)} → {megabytes(Path(folder))}", verdict)


def orders(name: str, fuseopt: Path, work: Path) -> list[tuple[str, ...]]:
    def optimize(source: Path, path: Path, *flags: str) -> None:
        subprocess.run([fuseopt, source, "-o", path, "-q", "--target", RELEASE, *flags], check=True)

    source = source_of(name, work)
    with tempfile.TemporaryDirectory(dir=work) as folder:
        labels = [
            "Quantize only",
            "Quantize, then optimize",
            "`--quantizable`, then quantize",
            "That, then optimize again",
        ]
        plain, after, before, both = paths = [Path(folder, f"{index}.onnx") for index in range(len(labels))]
        int8(source, plain)
        optimize(plain, after)
        optimize(source, both, "--quantizable")
        int8(both, before)
        optimize(before, both)
        sizes, sessions = [path.stat().st_size for path in paths], [open_session(path) for path in paths]
    feed = make_feed(sessions[0], 128, 1)
    exact = open_session(source).run(None, feed)[0]
    errors = [np.linalg.norm(session.run(None, feed)[0] - exact) / np.linalg.norm(exact) for session in sessions]
    times = timings([partial(session.run, None, feed) for session in sessions], 15, 8)
    ratios = np.median(times / times[:, :1], axis=0)
    return [
        (f"`{name}`", label, f"{size / 1e6:.1f} MB", f"{ratio:.2f}", f"{error:.3f}")
        for label, size, ratio, error in zip(labels, sizes, ratios, errors, strict=True)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="The exit status is 1 if an answer changes.")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build tree to measure")
    parser.add_argument("--work", type=Path, default=ROOT / "build-bench", help="for the exports; needs 5 GB")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    fuseopt = args.build / "bin/fuseopt"

    rows = [
        row for name in ("minilm", "distilbert_classifier", "smollm_135m") for row in orders(name, fuseopt, args.work)
    ]
    print(table(("Model", "Order", "Size", "Time", "Error"), *rows), end="\n\n")
    variants = [["--target", "onnx"], ["--target", RELEASE, "--external-data"]]
    rows = [through_optimum(name, flags, fuseopt, args.work) for name in FOLDERS for flags in variants]
    print(table(("Model", "Options", "Folder", "Answer"), *rows))
    return int(any(row[-1] != "same" for row in rows))


if __name__ == "__main__":
    sys.exit(main())
