"""How many sites each checked-in model fuses for each target. Run this file as a script to write the table anew."""

import runpy
import tempfile
from pathlib import Path

import onnx
import pytest
from harness import EXPORTS, MODELS, ROOT, count_ops, fuseopt

TARGETS = ["onnx", "ort", "ort-1.20", "ort-1.22", "ort-1.24", "ort-1.32", "openvino", "ort-cuda", "tensorrt"]
TABLE = MODELS / "sites.md"
HEAD = f"""# Sites fused

Sites are attention, rotary embeddings, Gelu, spelled-out norms, the sums before norms, and batch norms. They are
counted in the graphs, not taken from the report. `tests/e2e/test_fused_sites.py` checks this table, and writes it if
run as a script.

| Model | Sites | {" | ".join(TARGETS)} |
{"|---" * (len(TARGETS) + 2)}|
"""
count_sites = runpy.run_path(ROOT / "tests/bench/sites.py")["count_sites"]


def sites(path):
    return count_sites(path) + count_ops(onnx.load(path))["BatchNormalization"]


def row(path):
    cells = [total := sites(path)]
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "out.onnx")
        for target in TARGETS:
            fuseopt(path, "-o", output, "--target", target)
            cells.append(total - sites(output))
    return f"| {path.stem} | {' | '.join(map(str, cells))} |"


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: path.stem)
def test_the_sites_fused_are_those_in_the_table(path):
    assert [line for line in TABLE.read_text().splitlines() if line.startswith(f"| {path.stem} |")] == [row(path)]


if __name__ == "__main__":
    TABLE.write_text(HEAD + "".join(row(path) + "\n" for path in EXPORTS))
