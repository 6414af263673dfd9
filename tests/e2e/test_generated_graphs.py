"""Graphs that `fusec refute` generates, in the real runtimes.

The search checks a rule against the operators' bodies. Here each body, and each target's limits, meet the kernels.
"""

import re
import subprocess
from collections import Counter

import numpy as np
import onnx
import pytest
from harness import FUSEC, ROOT, TOLERANCE
from runtimes import RuntimeFailure, run_on

FILES = [ROOT / "patterns" / folder for folder in ("recognize", "select")]
# The targets whose results each runtime must get right.
TARGETS = {
    "ort": {"onnx", "ort", "ort-1.32"},
    "ort-1.24": {"onnx", "ort", "ort-1.24"},
    "ort-1.22": {"ort-1.22"},
    "ort-1.20": {"ort-1.20"},
    "openvino": {"onnx", "openvino"},
}


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """The stems of the saved graphs, each with its target."""
    folder = tmp_path_factory.mktemp("samples")
    # So short a search may leave an arm unchecked, which is status 3. The full one is another test's business.
    done = subprocess.run(
        [FUSEC, "refute", *FILES, "--budget", "600", "--sample", folder], capture_output=True, check=False
    )
    assert done.returncode in (0, 3), done.stdout + done.stderr
    stems = {}
    for path in sorted(folder.glob("*.before.onnx")):
        stem = str(path).removesuffix(".before.onnx")
        stems[stem] = re.fullmatch(r".*/[\w.]+-\d+-(ort-1\.\d\d|\D+)\d+", stem)[1]
    return stems


def outputs(runtime, stem, form, feed):
    model = onnx.load(f"{stem}.{form}.onnx")
    model.ir_version = min(model.ir_version, 10)
    return run_on(runtime, model, [{value.name: feed[value.name] for value in model.graph.input}])[0]


def gap(expected, actual, elem):
    """The largest difference, in tolerances of the largest value."""
    worst = 0
    for want, got in zip(expected, actual, strict=True):
        if (want.shape, want.dtype) != (got.shape, got.dtype):
            return np.inf
        want, got = want.astype(float), got.astype(float)
        finite = np.isfinite(want)
        differences = np.nan_to_num(np.abs(got[finite] - want[finite]), nan=np.inf)
        worst = max(worst, differences.max(initial=0) / max(1, np.abs(want[finite]).max(initial=0)))
    return worst / TOLERANCE[elem]


def verdict(runtime, stem):
    try:
        holder = onnx.load(f"{stem}.feed.onnx")
        feed = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in holder.graph.initializer}
        expected, spelled_out = (outputs("ort", stem, form, feed) for form in ("before", "expanded"))
        original = outputs(runtime, stem, "before", feed)
    except RuntimeFailure:
        return "the original does not run"
    elem = "float16" if any(array.dtype == np.float16 for array in [*feed.values(), *expected]) else "float32"
    # Generated numbers are often extreme. Where unfused forms already disagree, the graph shows nothing.
    if max(gap(expected, spelled_out, elem), gap(expected, original, elem)) > 0.1:
        return "ill-conditioned"
    try:
        found = gap(expected, outputs(runtime, stem, "after", feed), elem)
    except RuntimeFailure as failure:
        return f"FAULT: {stem}: {failure}"
    return "right" if found <= 1 else f"FAULT: {stem}: off by {found:.3g} tolerances"


@pytest.mark.parametrize("runtime", TARGETS)
def test_the_kernels_agree(samples, runtime):
    verdicts = Counter(verdict(runtime, stem) for stem, target in samples.items() if target in TARGETS[runtime])
    assert not [each for each in verdicts if each.startswith("FAULT")]
    assert verdicts["right"] > verdicts.total() / 2, verdicts
