"""The C programs that the wheel carries, and optimizers built from users' rules."""

import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ._errors import Error

# An ordinary installation: bin, lib, include and share.
PREFIX = Path(__file__).with_name("native")


def program(name: str) -> Path:
    return PREFIX / "bin" / name


def call(path: Path, *arguments: str | Path) -> str:
    """Returns what the program printed."""
    done = subprocess.run([path, *arguments], capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        message = done.stderr.strip().removeprefix(f"{path.name}: ")
        raise Error(message or f"{path.name} ended with status {done.returncode}")
    return done.stdout


def fingerprint(patterns: Sequence[Path]) -> str:
    """Hashes the generated C, which covers the files that the patterns import, and what it is linked with."""
    digest = hashlib.sha256(os.fsencode(os.environ.get("CC", "")))
    with tempfile.TemporaryDirectory() as folder:
        call(program("fusec"), *patterns, "-o", folder)
        for path in [*sorted(Path(folder).rglob("*.[ch]")), *sorted(PREFIX.glob("lib/fusec/*.a"))]:
            digest.update(path.read_bytes())
    return digest.hexdigest()[:32]


def optimizer_with(patterns: Sequence[Path]) -> Path:
    """An optimizer with the standard rules and these, built on first use."""
    if not patterns:
        return program("fuseopt")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "fusec")
    cached = cache / fingerprint(patterns) / "fuseopt"
    if not cached.exists():
        cached.parent.mkdir(parents=True, exist_ok=True)
        # Another process must never find half a program.
        with tempfile.TemporaryDirectory(dir=cached.parent) as folder:
            built = Path(folder, cached.name)
            call(program("fusec"), "build", *patterns, "-o", built)
            built.replace(cached)
    return cached


def become(name: str) -> None:
    os.execv(program(name), [str(program(name)), *sys.argv[1:]])


def fusec() -> None:
    become("fusec")


def fuseopt() -> None:
    become("fuseopt")
