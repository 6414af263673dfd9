"""The course of a comparison: feeds, both models with the runtime's optimizations off and on, and the verdict."""

import shlex
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto

from .._errors import VerificationError
from . import cuts, feeds, inputs
from .distance import elements, gaps
from .feeds import Trial, shapes_text
from .judge import Judge
from .plans import KNOWN, Promises
from .report import Report
from .runtime import Runtime
from .subject import Subject
from .values import Generator

ASK = "give inputs that suit it with --inputs FILE.npz"


class Fault(Exception):
    """The second model gives no results where the first does."""


class Comparison:
    def __init__(self, old: Subject, new: Subject, runtime: Runtime, tolerance: float | None) -> None:
        self.old, self.new, self.runtime, self.report = old, new, runtime, Report()
        self.judge = Judge(old, new, runtime, tolerance, self.report)
        self.trials: list[Trial] = []
        self.is_generated = False
        self.doubts: list[str] = []  # why agreement would prove too little

    def take_feeds(self, path: Path) -> None:
        for feed in feeds.load(path, {value.name for value in self.old.model.graph.input}):
            if isinstance(outcome := self.runtime.run(feed), str):
                raise VerificationError(f"{self.old.path} does not run on {shapes_text(feed)}: {outcome}")
            self.trials.append(Trial(feed, outcome))

    def described_inputs(self) -> list[inputs.Input]:
        """With the second model's dimensions, which the user may have fixed with --dim or --input-shape."""
        described = []
        for before, after in zip(inputs.required(self.old.model), inputs.required(self.new.model), strict=True):
            old, new = before.type.tensor_type, after.type.tensor_type
            if old.elem_type != new.elem_type:
                raise Fault(f"the inputs and outputs differ: '{after.name}' has another type")
            described.append(inputs.describe(after if new.HasField("shape") else before, self.old.flow, self.new.flow))
            if old.HasField("shape") and inputs.dims_of(before) != described[-1].dims:
                dims = described[-1].dims
                self.report.note(f"the second model declares '{after.name}' as {dims}; the inputs follow that")
        return described

    def generate_feeds(self, promises: Promises) -> None:
        described, flow, self.is_generated = self.described_inputs(), self.old.flow, True
        for name in sorted(promises.names - KNOWN):
            self.report.note(f"the inputs may break '{name}', an assumption that fusec-verify does not know")
        convolves = any("Conv" in op or "Pool" in op for op in flow.ops)
        in_half = any(flow.types.get(name) == TensorProto.FLOAT16 for name in flow.dynamic)
        refused: list[str] = []
        self.trials += feeds.generated(self.runtime, Generator(described, promises, convolves, in_half), refused)
        refusals = [f"{self.old.path} does not run on {text}" for text in refused]
        if not self.trials:
            raise VerificationError(f"{refusals[0]}\nnothing was compared; {ASK}")
        self.report.notes += refusals
        if fixed := feeds.unvaried(described, self.trials, promises):
            self.doubts += [*refusals, f"{self.old.path} ran {fixed}"]
        self.trials += list(feeds.overriding(self.runtime, self.trials, self.old.defaults()))

    def results_of_first(self, optimized: bool) -> list[tuple[Trial, list[Any]]]:
        """On the trials where it runs."""
        if failure := self.old.load(self.runtime, optimized):
            self.report.note(f"not compared with the runtime's optimizations on: {failure}")
            return []
        outcomes = [(trial, self.runtime.run(trial.feed)) for trial in self.trials]
        return [(trial, outcome) for trial, outcome in outcomes if not isinstance(outcome, str)]

    def results_of_second(self, trials: list[Trial], optimized: bool) -> list[list[Any]]:
        setting = "with the runtime's optimizations on, " * optimized
        if failure := self.new.load(self.runtime, optimized):
            raise Fault(setting + failure)
        results = []
        for trial in trials:
            if isinstance(outcome := self.runtime.run(trial.feed), str):
                where = f"{shapes_text(trial.feed)}, where {self.old.path} runs"
                raise Fault(f"{setting}{self.new.path} fails on {where}: {outcome}")
            results.append(outcome)
        return results

    def run_plainly(self) -> None:
        if self.old.is_random:  # the feeds that it refused have used up some of its numbers
            self.trials = [replace(trial, results=results) for trial, results in self.results_of_first(False)]
        self.report.feeds = len(self.trials)
        self.judge.settle(self.judge.cases(self.trials, self.results_of_second(self.trials, optimized=False)))

    def run_optimized(self) -> None:
        """The runtime's optimizer changes the first model's results too. Either of those is right for the second."""
        if not (firsts := self.results_of_first(optimized=True)):
            return
        trials, judge, chosen = [trial for trial, _ in firsts], self.judge, []
        for (trial, first), second in zip(firsts, self.results_of_second(trials, optimized=True), strict=True):
            for index, result in enumerate(second):
                if judge.agrees(replace(trial, results=first), index, result):
                    continue
                if case := judge.case(trial, index, result):
                    if judge.tolerance is None:
                        judge.add_noise(case, first[index])
                    chosen.append(case)
        judge.settle(chosen)
        if not self.report.passed:
            self.report.note("the difference shows only with the runtime's optimizations on")

    def is_stuck(self, index: int) -> bool:
        """Whether an output is the same on all feeds, as far as their shapes let that be seen."""
        first, *others = (elements(trial.results[index]).ravel() for trial in self.trials)
        if any(gaps(first[: other.size], other[: first.size]).any() for other in others):
            return False
        return first.dtype.kind in "fiub" and len({np.unique(part).tobytes() for part in [first, *others]}) == 1

    def weigh_evidence(self) -> None:
        for index, name in enumerate(self.judge.names):
            if name in self.judge.unlucky:
                self.doubts.append(f"output '{name}' is random, and the two models draw other numbers")
            elif name not in self.old.flow.dynamic and name not in self.new.flow.dynamic:
                continue  # no other values of the inputs would show more
            elif name not in self.judge.evidence:
                what = "all zero, all NaN, infinite, empty or mere rounding noise"
                self.doubts.append(f"output '{name}' of {self.old.path} is {what} on every feed")
            elif self.is_generated and len(self.trials) > 1 and self.is_stuck(index):
                self.doubts.append(f"output '{name}' of {self.old.path} is the same on every feed")
        if self.doubts:
            raise VerificationError("\n".join(self.doubts) + f"; that is no evidence: {ASK}")


def compare(
    before: Path,
    after: Path,
    feed_file: Path | None = None,
    tolerance: float | None = None,
    promises: Promises | None = None,
    cut_options: Sequence[str] = (),
) -> Report:
    """Raises VerificationError when there can be no verdict."""
    old, new = Subject(before), Subject(after)
    if runs := [list(cut_options)] if cut_options else cuts.recorded(old.model, new.model):
        old.cut_outputs(runs)
    if fault := inputs.interface_fault(old.model, new.model):
        return Report(fault=fault)
    with closing(Runtime()) as runtime:
        if failure := old.load(runtime):
            raise VerificationError(failure)
        comparison = Comparison(old, new, runtime, tolerance)
        for options in runs:
            comparison.report.note(f"the outputs of {before} were cut by {shlex.join(options)}")
        try:
            if feed_file:
                comparison.take_feeds(feed_file)
            else:
                comparison.generate_feeds(promises or Promises())
            comparison.run_plainly()
            if comparison.report.passed:
                comparison.run_optimized()
        except Fault as error:
            return Report(fault=str(error))
    if comparison.report.passed:
        comparison.weigh_evidence()
    return comparison.report
