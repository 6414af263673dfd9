"""fusec-verify: runs two models in ONNX Runtime, with its own optimizations off, and compares the results."""

import argparse
import math
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from . import _feeds
from ._errors import VerificationError
from ._feeds import Feed

TOLERANCE = {"float16": 2e-2, "float32": 2e-4, "float64": 1e-7}
# Larger values are taken for the fill of a mask, which must not set the scale of the values beside it.
LARGEST_TYPICAL = 1e4
ASK = "give inputs that suit it with --inputs FILE.npz"


@dataclass(frozen=True, order=True)
class Difference:
    share: float = 0.0  # of the error that is allowed
    error: float = 0.0
    remark: str = ""


def mismatch(remark: str) -> Difference:
    return Difference(math.inf, math.inf, remark)


def compare_floats(want: NDArray[Any], got: NDArray[Any], tolerance: float) -> Difference:
    """An element may be off by `tolerance` times the sum of its magnitude and the tensor's typical one."""
    finite = np.isfinite(want)
    if not np.array_equal(want[~finite], got[~finite], equal_nan=True) or not np.isfinite(got[finite]).all():
        return mismatch("NaN or infinity in other places")
    want, got = want[finite].astype(np.float64), got[finite].astype(np.float64)
    errors, magnitudes = np.abs(got - want), np.abs(want)
    if not errors.any():
        return Difference()
    typical = magnitudes[(magnitudes > 0) & (magnitudes < LARGEST_TYPICAL)]
    allowed = tolerance * (magnitudes + (np.percentile(typical, 90) if typical.size else 1))
    return Difference(float((errors / allowed).max()) if tolerance else math.inf, float(errors.max()))


def compare_values(want: Any, got: Any, tolerances: dict[str, float]) -> Difference:
    if isinstance(want, dict) and isinstance(got, dict) and want.keys() == got.keys():
        want, got = (np.array([side[key] for key in want], np.float32) for side in (want, got))
    if isinstance(want, list) and isinstance(got, list) and len(want) == len(got):
        return max((compare_values(a, b, tolerances) for a, b in zip(want, got, strict=True)), default=Difference())
    if not isinstance(want, np.ndarray) or not isinstance(got, np.ndarray):
        return Difference() if want is None and got is None else mismatch("another kind or length")
    if (want.dtype, want.shape) != (got.dtype, got.shape):
        return mismatch(f"{got.dtype}{list(got.shape)} for {want.dtype}{list(want.shape)}")
    if want.dtype.name in tolerances:
        return compare_floats(want, got, tolerances[want.dtype.name])
    unequal = np.count_nonzero(want != got)
    return mismatch(f"{unequal} of {want.size} elements differ") if unequal else Difference()


@dataclass
class Comparison:
    outputs: dict[str, Difference] = field(default_factory=dict)
    feeds: int = 0
    notes: list[str] = field(default_factory=list)
    fault: str = ""  # what kept the second model from giving results at all

    @property
    def passed(self) -> bool:
        return not self.fault and all(difference.share <= 1 for difference in self.outputs.values())

    def __str__(self) -> str:
        width = max(map(len, ["output", *self.outputs]))
        lines = [f"{'output':{width}}  largest error"] if self.outputs else []
        for name, difference in self.outputs.items():
            verdict = "ok" if difference.share <= 1 else f"FAILED, {difference.share:.3g} times the tolerance"
            found = f"{difference.error:<13.2e}  {verdict}"
            lines.append(f"{name:{width}}  " + (f"FAILED: {difference.remark}" if difference.remark else found))
        lines += [f"note: {note}" for note in self.notes]
        feeds = f"{self.feeds} feed{'' if self.feeds == 1 else 's'}"
        lines.append(f"the models agree on {feeds}" if self.passed else self.fault or "the models differ")
        return "\n".join(lines)


def one_line(error: Exception) -> str:
    return " ".join(str(error).split())


def read(path: Path) -> onnx.ModelProto:
    try:
        return onnx.load(path, format="protobuf", load_external_data=False)
    except Exception as error:  # the file system's or protobuf's
        raise VerificationError(f"cannot read {path}: {one_line(error)}") from error


def run(path: Path, feeds: list[Feed]) -> list[list[Any] | str]:
    """For each feed, the outputs or why there are none. ONNX Runtime's errors share no base but Exception."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import onnxruntime as ort
    except ImportError as error:
        raise VerificationError("verifying needs ONNX Runtime: pip install onnxruntime") from error
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    try:
        session = ort.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:
        raise VerificationError(f"ONNX Runtime cannot load {path}: {one_line(error)}") from error
    results: list[list[Any] | str] = []
    for feed in feeds:
        try:
            results.append(session.run(None, feed))
        except Exception as error:
            results.append(one_line(error))
    return results


def refusal(result: list[Any] | str, names: list[str]) -> str:
    """Why the original's result is no basis for a comparison, if it is not."""
    if isinstance(result, str):
        return result
    for name, value in zip(names, result, strict=True):
        if isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.size and np.isnan(value).all():
            return f"its output '{name}' is all NaN"
    return ""


def shapes_text(feed: Feed) -> str:
    shown = [f"{name}{list(value.shape)}" for name, value in feed.items()]
    return ", ".join(shown[:4] + ["..."] * (len(shown) > 4))


def interface(model: onnx.ModelProto) -> tuple[list[str], list[str]]:
    return [value.name for value in _feeds.required_inputs(model)], [value.name for value in model.graph.output]


def tolerances_for(model: onnx.ModelProto, chosen: float | None) -> dict[str, float]:
    """A model that computes in half precision is no more exact for casting its outputs to float."""
    if chosen is None and any(tensor.data_type == onnx.TensorProto.FLOAT16 for tensor in model.graph.initializer):
        chosen = TOLERANCE["float16"]
    return TOLERANCE if chosen is None else dict.fromkeys(TOLERANCE, chosen)


def narrowed_inputs(old: onnx.ModelProto, new: onnx.ModelProto, notes: list[str]) -> list[_feeds.Input]:
    """The second model's inputs, whose dimensions the user may have fixed with --dim or --input-shape."""
    inputs = [_feeds.describe(value) for value in _feeds.required_inputs(new)]
    for before, after in zip(_feeds.required_inputs(old), inputs, strict=True):
        if before.type.tensor_type.HasField("shape") and _feeds.describe(before).dims != after.dims:
            notes.append(f"the second model declares '{after.name}' as {after.dims}; the inputs follow that")
    return inputs


def compare(before: Path, after: Path, inputs: Path | None = None, tolerance: float | None = None) -> Comparison:
    """Raises VerificationError when there can be no verdict."""
    old, new = read(before), read(after)
    if interface(old) != interface(new):
        return Comparison(fault=f"the inputs and outputs differ: {interface(old)} against {interface(new)}")
    comparison, names, tolerances = Comparison(), interface(old)[1], tolerances_for(old, tolerance)
    generated = [] if inputs else narrowed_inputs(old, new, comparison.notes)
    feeds = _feeds.load(inputs, {v.name for v in old.graph.input}) if inputs else _feeds.generate(generated, old.graph)
    del old, new

    usable, refusals = [], []
    for feed, result in zip(feeds, run(before, feeds), strict=True):
        if reason := refusal(result, names):
            refusals.append(f"{before} does not run on {shapes_text(feed)}: {reason}")
        else:
            usable.append((feed, result))
    if refusals and (inputs or not usable):
        raise VerificationError(refusals[0] + ("" if inputs else f"\nnothing was compared; {ASK}"))
    comparison.notes += refusals

    feeds = [feed for feed, _ in usable]
    try:
        results = run(after, feeds)
    except VerificationError as error:
        return Comparison(fault=str(error))
    for (feed, expected), actual in zip(usable, results, strict=True):
        if isinstance(actual, str):
            return Comparison(fault=f"{after} fails on {shapes_text(feed)}, where {before} runs: {actual}")
        comparison.feeds += 1
        for name, want, got in zip(names, expected, actual, strict=True):
            worst = comparison.outputs.get(name, Difference())
            found = compare_values(want, got, tolerances)
            comparison.outputs[name] = Difference(
                max(worst.share, found.share), max(worst.error, found.error), worst.remark or found.remark
            )
    if comparison.passed and (fixed := _feeds.unvaried(generated, feeds)):
        raise VerificationError("\n".join([*refusals, f"{before} ran at only one size of {', '.join(fixed)}; {ASK}"]))
    return comparison


def tolerance_argument(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="fusec-verify",
        description="Runs two ONNX models in ONNX Runtime and compares their outputs.",
        epilog="Exit status: 0 if they agree, 1 if they differ, 2 if they could not be compared.",
    )
    parser.add_argument("before", type=Path, metavar="BEFORE.onnx")
    parser.add_argument("after", type=Path, metavar="AFTER.onnx")
    parser.add_argument("--inputs", type=Path, metavar="FILE.npz", help="use these arrays, keyed by input name")
    parser.add_argument("--tolerance", type=tolerance_argument, help="the relative error allowed in float outputs")
    args = parser.parse_args(arguments)
    try:
        comparison = compare(args.before, args.after, args.inputs, args.tolerance)
    except VerificationError as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 2
    print(comparison)
    return 0 if comparison.passed else 1
