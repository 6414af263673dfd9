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
    target: Literal["onnx", "ort"] = "onnx",
    opset: int | Literal["keep"] | None = None,
    patterns: Iterable[FilePath] = (),
    verify: bool | FilePath = False,
    options: Iterable[str] = (),
) -> Result:
    """Optimize a model, and return the new one with a report.

    Args:
        model: A file, or a ModelProto, which is left unchanged.
        output: Where to write the result; it may be the input. External data is then left on disk, and is
            not loaded into the returned model.
        target: "onnx" emits standard operators only; "ort" may also use ONNX Runtime's.
        opset: The highest opset that a fusion may raise the model to; 23 by default.
        patterns: .fuse files whose rules join the standard ones. They need a C compiler, once.
        verify: Compare both models in ONNX Runtime before writing: True for generated inputs, or a .npz file.
        options: Further words for fuseopt's command line, such as ["--dim", "batch=1"].

    Raises:
        Error: With the optimizer's or the rule compiler's message.
        VerificationError: If the results differ, or could not be compared.
    """
    import onnx

    if isinstance(patterns, str | os.PathLike) or isinstance(options, str):
        raise TypeError("patterns and options are lists")
    program = optimizer_with([Path(pattern).absolute() for pattern in patterns])
    flags = [f"--target={target}", *([] if opset is None else [f"--opset={opset}"]), *options]
    with tempfile.TemporaryDirectory(prefix="fusec-") as folder:
        trial, report = Path(folder, "optimized.onnx"), Path(folder, "report.json")
        if isinstance(model, onnx.ModelProto):
            source = Path(folder, "ModelProto")
            source.write_bytes(model.SerializeToString())
        else:
            source = Path(model)

        def write(path: Path) -> None:
            try:
                call(program, *flags, "--quiet", "--report", report, "-o", path, "--", source)
            except Error as error:
                raise Error(str(error).replace(folder + os.sep, "")) from None

        if verify or output is None:
            write(trial)
        if verify:
            demand_same(source, trial, None if verify is True else Path(verify))
        # The optimizer is deterministic, and only it knows how to replace a model and its side file safely.
        if output is not None:
            write(Path(output))
        result = onnx.load(output or trial, format="protobuf", load_external_data=output is None)
        return Result(result, json.loads(report.read_text(encoding="utf-8")))


def demand_same(before: Path, after: Path, inputs: Path | None) -> None:
    from ._verify import compare

    comparison = compare(before, after, inputs)
    if not comparison.passed:
        raise VerificationError(str(comparison))
