"""Real exporter output keeps its results, for both targets."""

import pytest
from harness import EXPORTS, check, fuseopt

every_export = pytest.mark.parametrize("path", EXPORTS, ids=lambda path: path.stem)
both_targets = pytest.mark.parametrize("target", ["onnx", "ort"])


@every_export
@both_targets
def test_results_are_kept_with_fewer_nodes(path, target):
    nodes = check(path, "--target", target).report["nodes"]
    assert nodes["after"] < nodes["before"]


@every_export
@both_targets
def test_output_is_reproducible_and_final(path, target, tmp_path):
    first, again, twice = (tmp_path / name for name in ("first.onnx", "again.onnx", "twice.onnx"))
    for source, output in [(path, first), (path, again), (first, twice)]:
        fuseopt(source, "-o", output, "--target", target)
    assert first.read_bytes() == again.read_bytes(), "two runs differ"
    assert first.read_bytes() == twice.read_bytes(), "optimizing the output changed it"
