"""Runs fusec on mutants.

The engine treats the library's rules differently from a user's, so the mutants must be part of the library. They are
added to a private copy of the installation, and only the matchers that differ from the original's are compiled.
"""

import os
import re
import shlex
import shutil
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

from library import Library
from mutants import Mutant, digest

SECONDS_FOR_A_RULE = 60


class ToolError(Exception):
    pass


def run(*command: str | Path, seconds: int = 600) -> tuple[int, str]:
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
    ) as process:
        try:
            output = process.communicate(timeout=seconds)[0]
        except (subprocess.TimeoutExpired, KeyboardInterrupt):
            os.killpg(process.pid, signal.SIGKILL)  # fusec's own children too
            raise
    return process.returncode, output


def must_run(*command: str | Path) -> None:
    status, output = run(*command)
    if status:
        raise ToolError(f"{shlex.join(map(str, command))} failed:\n{output}")


class Workshop:
    def __init__(self, build: Path, library: Library, folder: Path) -> None:
        self.build, self.library, self.folder = build, library, folder
        self.fusec = folder / "bin/fusec"
        self.patterns = folder / "share/fusec/patterns"
        self.file = self.patterns / "mutants.fuse"
        self.archive = folder / "lib/fusec/libfusec_library.a"
        self.fusec.parent.mkdir(parents=True)
        shutil.copy(build / "bin/fusec", self.fusec)
        shutil.copytree(build / "lib/fusec", self.archive.parent)
        shutil.copytree(build / "include", folder / "include")
        shutil.copytree(library.folder, self.patterns)
        self.original = self.archive.rename(folder / "original.a")
        # The mutants come to 40 MB of C, which clang compiles in a third of gcc's time.
        os.environ.setdefault("CC", "clang" if shutil.which("clang") else "cc")
        self.owners: list[Mutant | None] = []  # of each line of the file
        self.write([])
        self.unchanged = set(self.matchers())

    def write(self, mutants: Sequence[Mutant]) -> None:
        """The mutants share their file and their operator."""
        sources = dict(self.library.sources)
        for original, text in (each.operator for each in mutants[:1] if each.operator):
            padding = "\n" * original.written.count("\n")  # other matchers keep their line numbers
            sources[original.file] = sources[original.file].replace(original.written, text + padding)
        lines = [f'import "{each.file}";' for each in mutants[:1]]
        self.owners = [None] * len(lines) + [each for each in mutants for _ in each.lines]
        sources[self.file.name] = "\n".join([*lines, *(line for each in mutants for line in each.lines), ""])
        for name, source in sources.items():
            (self.patterns / name).write_text(source)

    def matchers(self) -> list[str]:
        emitted = self.folder / "emitted"
        must_run(self.fusec, "--no-stdlib", self.patterns, "-o", emitted)
        return [path.read_text() for path in sorted(emitted.glob("matchers/*.c"))]

    def rejected(self, mutants: Sequence[Mutant]) -> set[Mutant]:
        """Those that do not compile."""
        bad: set[Mutant] = set()
        while rest := [each for each in mutants if each not in bad]:
            self.write(rest)
            status, output = run(self.fusec, "check", self.file)
            if not status:
                break
            blamed = {self.owners[int(line) - 1] for line in re.findall(r"mutants\.fuse:(\d+):\d+: error", output)}
            if not rest[0].operator and (None in blamed or not blamed):
                raise ToolError(output)
            bad.update(rest if rest[0].operator else filter(None, blamed))
        return bad

    def link(self, mutants: Sequence[Mutant]) -> None:
        """After this, any of these mutants can be run."""
        self.write(mutants)
        objects = []
        for matcher in self.matchers():
            source = self.folder / f"{digest(matcher)}.c"
            if matcher in self.unchanged:
                continue
            objects.append(source.with_suffix(".o"))
            if not objects[-1].exists():
                source.write_text(matcher)
                compiler = os.environ["CC"].split()
                folders = [f"-I{self.folder}/{each}" for each in ("include/fusec", "emitted/matchers")]
                must_run(*compiler, "-std=c11", *folders, "-c", source, "-o", objects[-1])
        # A linker script in the archive's place.
        self.archive.write_text("INPUT(" + " ".join(f'"{path}"' for path in [*objects, self.original]) + ")\n")

    def call(self, mutants: Sequence[Mutant], *arguments: str) -> str:
        self.write(mutants)
        return run(self.fusec, *arguments, self.file, seconds=SECONDS_FOR_A_RULE * (len(mutants) + 1))[1]

    def test(self, mutants: Sequence[Mutant]) -> dict[Mutant, str]:
        """What the tests say against each; nothing if they pass."""
        results = dict.fromkeys(mutants, "")
        tested = [each for each in mutants if each.is_tested]
        output = self.call(tested, "test") if tested else "0 passed, 0 failed"
        if not re.search(r"^\d+ passed, \d+ failed", output, re.MULTILINE):
            raise ToolError(output)
        for each in tested:
            results[each] = "\n".join(re.findall(rf"FAILED .*\(rule {each.name}, .*\n  (.*)", output))
        return results

    def refute(self, mutants: Sequence[Mutant], *options: str) -> dict[Mutant, str]:
        """The report on each, which starts with REFUTED, UNCHECKED or `none found`."""
        output = self.call(mutants, "refute", *options)
        _, *parts = re.split(r"^(?:\S*mutants\.fuse:\d+: (\w+): |\d+ refuted, )", output, flags=re.MULTILINE)
        reports = dict(zip(parts[::2], parts[1::2], strict=True))
        if any(each.name not in reports for each in mutants):
            raise ToolError(output)
        return {each: reports[each.name].strip() for each in mutants}
