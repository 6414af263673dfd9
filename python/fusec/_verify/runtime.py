"""Runs models in ONNX Runtime, in another process."""

import contextlib
import importlib.util
import os
import pickle
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from .._errors import VerificationError
from .cuts import Cut

Feed = dict[str, NDArray[Any]]
Outcome = list[Any] | str  # the outputs, or why there are none


class Runtime:
    """Holds one model at a time. If the process dies, the next run starts another and loads the model again."""

    def __init__(self) -> None:
        if importlib.util.find_spec("onnxruntime") is None:
            raise VerificationError("verifying needs ONNX Runtime: pip install onnxruntime")
        self.worker: subprocess.Popen[bytes] | None = None
        self.model: tuple[str | bytes, str, bool] = ("", "", False)
        self.cut: Cut | None = None

    def load(self, source: Path | bytes, folder: Path, optimized: bool = False, cut: Cut | None = None) -> str:
        """Returns why the model does not load, if so. `folder` has its external data."""
        self.cut = cut
        self.model = (source if isinstance(source, bytes) else os.fspath(source), os.fspath(folder), optimized)
        return str(self.ask(self.model) or "")

    def run(self, feed: Feed) -> Outcome:
        if self.worker is None and (failure := self.ask(self.model)):
            return failure
        outcome = self.ask(feed)
        return outcome if isinstance(outcome, str) or not self.cut else self.cut.apply(outcome)

    def ask(self, request: object) -> Outcome:
        messages = [request]
        if self.worker is None:
            command = [sys.executable, os.fspath(Path(__file__).with_name("worker.py"))]
            environment = {**os.environ, "ORT_DISABLE_TELEMETRY": "1"}
            self.worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
            messages.insert(0, sys.path)
        assert self.worker.stdin and self.worker.stdout
        try:
            for message in messages:
                pickle.dump(message, self.worker.stdin)
            self.worker.stdin.flush()
            reply: Outcome = pickle.load(self.worker.stdout)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            status = self.worker.wait()
            self.close()
            return f"ONNX Runtime died: {signal.strsignal(-status) if status < 0 else f'status {status}'}"
        return reply

    def close(self) -> None:
        if self.worker:
            with contextlib.suppress(BrokenPipeError), self.worker:
                self.worker.kill()
        self.worker = None
