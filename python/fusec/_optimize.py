"""fusec.optimize: runs the optimizer and reads what it wrote."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ._errors import Error, VerificationError
from ._native import call, optimizer_with
from ._options import Options, flags_for, parse
from ._targets import resolve_target

# onnx is imported on use, since the `fusec` and `fuseopt` commands load this package too.
if TYPE_CHECKING:
    import onnx

FilePath = str | os.PathLike[str]


class Result(NamedTuple):
    model: onnx.ModelProto
    report: dict[str, Any]
    """What `fuseopt --report` writes."""


def optimize(
    model: FilePath | onnx.ModelProto,
    output: FilePath | None = None,
    *,
    target: str = "onnx",
    opset: int | Literal["keep"] | None = None,
    outputs: Iterable[str] | None = None,
    slice_outputs: Iterable[str] = (),
    quantizable: bool = False,
    value_info: bool = True,
    patterns: Iterable[FilePath] = (),
    verify: bool | FilePath = False,
    options: Iterable[str] = (),
) -> Result:
    """Optimize a model, and return the new one with a report.

    Args:
        model: A file, or a ModelProto, which is left unchanged.
        output: Where to write the result; it may be the input. External data is then left on disk, and is
            not loaded into the returned model.
        target: Any that `fuseopt --list` shows, or one from `patterns`. "onnx" emits standard operators only.
            "installed" is the target of the ONNX Runtime release that this Python has.
        opset: The highest opset that a fusion may raise the model to; 23 by default.
        outputs: The names of the outputs to keep; all by default.
        slice_outputs: The parts of outputs to keep, in NumPy's notation, such as ["logits[:,-1:]"].
        quantizable: Make only what ONNX Runtime's quantize_dynamic handles.
        value_info: False leaves out the types and shapes of inner values.
        patterns: .fuse files whose rules join the standard ones. They need a C compiler, once.
        verify: Compare both models in ONNX Runtime before writing: True for generated inputs, or a .npz file.
        options: Further words for fuseopt's command line, such as ["--dim", "batch=1"]. With "--dry-run" the
            model is returned, and not written.

    Raises:
        Error: With the optimizer's or the rule compiler's message.
        VerificationError: If the results differ, or could not be compared.
    """
    import onnx

    if not isinstance(model, onnx.ModelProto) and Path(model).is_dir():
        raise Error(f"{model}: this is a folder, which fusec.optimize_folder takes")
    program, chosen = parse_request(patterns, options, output)
    if chosen.output and chosen.output.exists() and not chosen.output.is_file():
        raise Error(f"{chosen.output}: the output must be a regular file, since it is read back")
    flags = [
        *flags_for(resolve_target(target, program), opset, outputs, slice_outputs, quantizable, value_info),
        *chosen.flags,
    ]
    with tempfile.TemporaryDirectory(prefix="fusec-") as folder:
        trial, report = Path(folder, "optimized.onnx"), Path(folder, "report.json")
        if isinstance(model, onnx.ModelProto):
            source = Path(folder, "ModelProto")
            source.write_bytes(model.SerializeToString())
        else:
            source = Path(model)

        def run(output: Path | None, report: Path) -> str:
            try:
                return run_optimizer(program, flags, source, output, report)
            except Error as error:
                raise Error(str(error).replace(folder + os.sep, "")) from None

        if verify or chosen.report or not chosen.output:
            printed = run(trial, report)
        if verify:
            demand_same(source, trial, None if verify is True else Path(verify), chosen)
        # The optimizer is deterministic, and only it knows how to replace a model and its side file safely.
        if chosen.output or chosen.report:
            printed = run(chosen.output, chosen.report or report)
        print(printed, end="")  # what --why-not or --profile asked for
        result = onnx.load(chosen.output or trial, format="protobuf", load_external_data=not chosen.output)
        return Result(result, json.loads(report.read_text(encoding="utf-8")))


def optimize_folder(
    folder: FilePath,
    output: FilePath,
    *,
    target: str = "onnx",
    opset: int | Literal["keep"] | None = None,
    outputs: Iterable[str] | None = None,
    slice_outputs: Iterable[str] = (),
    quantizable: bool = False,
    value_info: bool = True,
    patterns: Iterable[FilePath] = (),
    verify: bool = False,
    options: Iterable[str] = (),
) -> dict[str, dict[str, Any]]:
    """Make a new folder with every .onnx file optimized, and the other files copied.

    The keyword arguments are those of `optimize`. One that names an input, a dimension or an output holds for the
    models that have it. A failure leaves no output.

    Returns:
        The report of each model, by its path within the folder.
    """
    if not Path(folder).is_dir():
        raise Error(f"{folder}: not a folder")
    program, chosen = parse_request(patterns, options, output)
    flags = [
        *flags_for(resolve_target(target, program), opset, outputs, slice_outputs, quantizable, value_info),
        *chosen.flags,
    ]
    with tempfile.TemporaryDirectory(prefix="fusec-") as scratch:
        trial, report = Path(scratch, "optimized"), Path(scratch, "report.json")
        if verify:
            run_optimizer(program, flags, Path(folder), trial, report)
            for name in reports_in(report):
                try:
                    demand_same(Path(folder, name), trial / name, None, chosen)
                except VerificationError as error:
                    raise VerificationError(f"{name}: {error}") from None
        report = chosen.report or report
        print(run_optimizer(program, flags, Path(folder), chosen.output, report), end="")
        return reports_in(report)


def run_optimizer(program: Path, flags: list[str], source: Path, output: Path | None, report: Path) -> str:
    """Returns what it printed. Without an output it is a dry run."""
    destination: list[str | Path] = ["-o", output] if output else ["--dry-run"]
    return call(program, *flags, "--quiet", "--report", report, *destination, "--", source)


def reports_in(path: Path) -> dict[str, dict[str, Any]]:
    return {report["name"]: report for report in json.loads(path.read_text(encoding="utf-8"))["models"]}


def parse_request(
    patterns: Iterable[FilePath], options: Iterable[str], output: FilePath | None
) -> tuple[Path, Options]:
    """The optimizer to run, and what the options say."""
    if isinstance(patterns, str | os.PathLike) or isinstance(options, str):
        raise TypeError("patterns and options are lists")
    chosen = parse(options, None if output is None else Path(output))
    return optimizer_with([Path(pattern).absolute() for pattern in patterns]), chosen


def demand_same(before: Path, after: Path, inputs: Path | None, options: Options) -> None:
    from ._verify import Promises, compare

    report = compare(before, after, inputs, promises=Promises.of(options.assume, options.no_assume, options.strict))
    if not report.passed:
        raise VerificationError(str(report))
