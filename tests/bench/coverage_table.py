"""Counts the sites that fuseopt fuses in folders of models, by exporter and precision, for docs/coverage.md."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import onnx
from families import all_nodes, count_fused, count_unfused
from run import FIGURES, ROOT, table

COLUMNS = {"norm": "Norm", "gelu": "Gelu", "attention": "Attention", "rotary": "Rotary", "groupnorm": "Group norm"}
TARGETS = ("onnx", "ort", "ort-1.32")
GROUP_NORM_TARGETS = (*TARGETS, "tensorrt")
EXPORTERS = {
    "script": "PyTorch, TorchScript",
    "dynamo": "PyTorch, dynamo",
    "keras": "Keras, tf2onnx",
    "tf2onnx": "Keras, tf2onnx",
    "jax2onnx": "Flax, jax2onnx",
    "paddle": "Paddle, paddle2onnx",
}
QUANTIZERS = {"MatMulNBits": "int4", "DynamicQuantizeLinear": "int8, dynamic", "QuantizeLinear": "int8, QDQ"}


def exporter(path: Path, model: onnx.ModelProto) -> str:
    """By the file's name where it tells, because a quantizer overwrites the producer."""
    named = re.search(f"-({'|'.join(EXPORTERS)})", path.stem)
    return EXPORTERS[named[1]] if named else model.producer_name or "unknown"


def precision(model: onnx.ModelProto) -> str:
    ops = {node.op_type for node in all_nodes(model)}
    is_half = any(tensor.data_type == onnx.TensorProto.FLOAT16 for tensor in model.graph.initializer)
    return next((name for op, name in QUANTIZERS.items() if op in ops), "float16" if is_half else "float32")


def true_sites(path: Path, model: onnx.ModelProto) -> Counter[str]:
    facts = json.loads(path.with_suffix(".json").read_text()) if path.with_suffix(".json").exists() else {}
    return Counter(facts["sites"]) if "sites" in facts else count_unfused(model)


def optimized(fuseopt: Path, path: Path, target: str) -> onnx.ModelProto | None:
    """None if fuseopt refuses the model for that target."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, path.name)
        done = subprocess.run([fuseopt, path, "-o", output, "--target", target, "--quiet"])
        if done.returncode == 1:
            return None
        done.check_returncode()
        return onnx.load(output, load_external_data=False)


@dataclass
class Tally:
    models: int = 0
    sites: Counter[str] = field(default_factory=Counter)
    fused: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # by target

    def add(self, sites: Counter[str], fused: dict[str, Counter[str]]) -> None:
        self.models += 1
        self.sites += sites
        for target, counts in fused.items():
            self.fused[target] += counts

    def cell(self, family: str) -> str:
        targets = GROUP_NORM_TARGETS if family == "groupnorm" else TARGETS
        counts = [str(self.fused[target][family]) for target in targets]
        shown = counts if len(set(counts)) > 1 else counts[:1]
        return f"{' · '.join(shown)} / {self.sites[family]}" if self.sites[family] else ""

    def cells(self) -> tuple[str, ...]:
        return str(self.models), *map(self.cell, COLUMNS)


@dataclass
class Survey:
    fuseopt: Path
    rows: defaultdict[tuple[str, str], Tally] = field(default_factory=lambda: defaultdict(Tally))
    total: Tally = field(default_factory=Tally)
    refusals: list[str] = field(default_factory=list)

    def add(self, path: Path) -> None:
        model = onnx.load(path, load_external_data=False)
        sites, before, fused = true_sites(path, model), count_fused(model), {}
        for target in GROUP_NORM_TARGETS if sites["groupnorm"] else TARGETS:
            if result := optimized(self.fuseopt, path, target):
                fused[target] = (count_fused(result) - before) & sites
            else:
                self.refusals.append(f"`{path.stem}` for `{target}`")
        for tally in (self.rows[exporter(path, model), precision(model)], self.total):
            tally.add(sites, fused)

    def figures(self) -> str:
        rows = [(*key, *tally.cells()) for key, tally in sorted(self.rows.items())]
        text = table(("Exporter", "Precision", "Models", *COLUMNS.values()), *rows, ("All", "", *self.total.cells()))
        refused = f"\nRefused, and counted as unfused: {', '.join(self.refusals)}.\n" if self.refusals else ""
        return f"{text}\n{refused}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="each holds NAME-EXPORTER.onnx files")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build tree to measure")
    parser.add_argument("--dry-run", action="store_true", help="print the table, and leave the page alone")
    args = parser.parse_args()

    survey = Survey(args.build / "bin/fuseopt")
    for folder in args.folders:
        if not (paths := sorted(folder.glob("*.onnx"))):
            parser.error(f"no models in {folder}")
        for path in paths:
            survey.add(path)
    sys.stdout.write(figures := survey.figures())
    if not args.dry_run:
        page = ROOT / "docs/coverage.md"
        page.write_text(FIGURES.sub(lambda _: figures, page.read_text()))


if __name__ == "__main__":
    main()
