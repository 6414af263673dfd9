"""Times whole processes."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Callable[[Path], Sequence[str | Path]]  # from an empty folder for the output
TIMED_OUT = 124  # the status of timeout(1)


@dataclass
class Cost:
    seconds: float
    memory: int  # peak resident bytes
    failure: str = ""


def run_once(command: Command, work: Path, limit: float, inspect: Callable[[Path], None] | None = None) -> Cost:
    """time(1) measures the memory, because a child of this process would start from this process's peak."""
    with tempfile.TemporaryDirectory(dir=work) as folder, tempfile.NamedTemporaryFile("r") as usage:
        words = ["time", "--format=%M", f"--output={usage.name}", "timeout", str(limit), *command(Path(folder))]
        os.sync()
        started = time.perf_counter()
        done = subprocess.run(words, capture_output=True, text=True, errors="replace", check=False)
        cost = Cost(time.perf_counter() - started, int(usage.read().split()[-1]) * 1024)
        if done.returncode == TIMED_OUT:
            cost.failure = f"over {limit:g} s"
        elif done.returncode:
            cost.failure = f"failed: {(done.stderr.strip().splitlines() or [str(done.returncode)])[-1]}"
        elif inspect:
            inspect(Path(folder))
        return cost


def side_by_side(commands: Sequence[Command], work: Path, repeats: int) -> list[Cost]:
    """Takes turns, after a round that warms the file cache: the median time and the highest peak of each."""
    rounds = [[run_once(command, work, limit=600) for command in commands] for _ in range(repeats + 1)]
    if failures := [cost.failure for costs in rounds for cost in costs if cost.failure]:
        raise SystemExit(f"a timed command {failures[0]}")
    return [
        Cost(statistics.median(cost.seconds for cost in costs), max(cost.memory for cost in costs))
        for costs in zip(*rounds[1:], strict=True)
    ]
