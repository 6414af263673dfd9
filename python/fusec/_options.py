"""The words of fuseopt's command line that fusec.optimize must understand itself."""

import argparse
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from ._errors import Error


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Error(f"options: {message}")


@dataclass
class Options:
    flags: list[str]  # for fuseopt, on every run
    output: Path | None
    report: Path | None
    assume: list[str]
    no_assume: list[str]
    strict: bool


def parse(words: Iterable[str], output: Path | None) -> Options:
    parser = Parser(add_help=False)
    parser.add_argument("-o", "--output", type=Path)
    parser.add_argument("--report", type=Path)
    for name in ("--assume", "--no-assume"):
        parser.add_argument(name, action="append", default=[])
    for names in (["--strict"], ["--dry-run"], ["-q", "--quiet"], ["--list"], ["-h", "--help"], ["--version"]):
        parser.add_argument(*names, action="store_true")
    found, flags = parser.parse_known_args([str(word) for word in words])
    for name in ("list", "help", "version"):
        if getattr(found, name):
            raise Error(f"--{name} optimizes nothing, so it is not for fusec.optimize: run `fuseopt --{name}`")
    if output and found.output and output != found.output:
        raise Error(f"two outputs were given: '{output}', and '{found.output}' in the options")
    output = None if found.dry_run else output or found.output
    flags += ["--strict"] * found.strict
    flags += [f"--assume={names}" for names in found.assume] + [f"--no-assume={names}" for names in found.no_assume]
    return Options(flags, output, found.report, found.assume, found.no_assume, found.strict)


def flags_for(
    target: str,
    opset: int | str | None,
    outputs: Iterable[str] | None,
    slices: Iterable[str],
    quantizable: bool,
    value_info: bool,
) -> list[str]:
    """The keyword arguments, as fuseopt takes them."""
    if isinstance(outputs, str) or isinstance(slices, str):
        raise TypeError("outputs and slice_outputs are lists")
    kept = [f"--outputs={name}" for name in outputs or ()]
    if outputs is not None and not kept:
        raise Error("outputs: a model needs at least one")
    flags = [f"--target={target}", *kept, *(f"--slice-output={part}" for part in slices)]
    flags += [] if opset is None else [f"--opset={opset}"]
    return flags + ["--quantizable"] * quantizable + ["--no-value-info"] * (not value_info)
