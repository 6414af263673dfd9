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
    if output and output.exists() and not output.is_file():
        raise Error(f"{output}: the output must be a regular file, since it is read back")
    flags += ["--strict"] * found.strict
    flags += [f"--assume={names}" for names in found.assume] + [f"--no-assume={names}" for names in found.no_assume]
    return Options(flags, output, found.report, found.assume, found.no_assume, found.strict)


def cut_flags(outputs: Iterable[str] | None, slices: Iterable[str]) -> list[str]:
    kept = [f"--outputs={name}" for name in outputs or ()]
    if outputs is not None and not kept:
        raise Error("outputs: a model needs at least one")
    return kept + [f"--slice-output={part}" for part in slices]
