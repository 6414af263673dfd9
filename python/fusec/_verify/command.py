"""The command line."""

import argparse
import math
import sys
from pathlib import Path

from .._errors import VerificationError
from .comparison import compare
from .plans import Promises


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
    add = parser.add_argument
    add("before", type=Path, metavar="BEFORE.onnx")
    add("after", type=Path, metavar="AFTER.onnx")
    add("--inputs", type=Path, metavar="FILE.npz", help="use these arrays, keyed by input name")
    add("--tolerance", type=tolerance_argument, help="the relative error allowed in floats, whatever the noise")
    add("--assume", action="append", default=[], metavar="NAMES", help="generate inputs that keep these promises")
    add("--no-assume", action="append", default=[], metavar="NAMES", help="also generate inputs that break these")
    add("--strict", action="store_true", help="also generate inputs that break every default assumption")
    add("--outputs", action="append", default=[], metavar="NAMES", help="AFTER has only these outputs")
    add("--slice-output", action="append", default=[], metavar="NAME[INDEX]", help="AFTER has only this part of one")
    args = parser.parse_args(arguments)
    cuts = [f"--outputs={names}" for names in args.outputs] + [f"--slice-output={part}" for part in args.slice_output]
    promises = Promises.of(args.assume, args.no_assume, args.strict)
    try:
        report = compare(args.before, args.after, args.inputs, args.tolerance, promises, cuts)
    except VerificationError as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 2
    print(report)
    return 0 if report.passed else 1
