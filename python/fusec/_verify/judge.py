"""Judges the second model's results against the first's."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from . import chance, control
from .distance import Difference, allowance, elements, gaps, is_evidence, judge, layout, mismatch, plain_scale
from .feeds import Trial, shapes_text
from .flow import inlined
from .report import Report
from .runtime import Runtime
from .subject import Subject
from .values import Array

SIZED_BY_VALUES = {"NonZero", "Compress", "Unique", "Range", "Loop", "NonMaxSuppression"}


@dataclass
class Case:
    """One output on one feed."""

    trial: Trial
    index: int
    want: Array
    errors: Array
    allowed: Array
    noise: Array | float = 0.0

    @property
    def margin(self) -> float:
        """How many times the measured noise is allowed. Single elements may exceed it, but not their average."""
        if self.errors.size < 8 or not np.any(self.noise):
            return control.MARGIN
        with np.errstate(divide="ignore", invalid="ignore"):
            shares = np.nan_to_num(self.errors / (self.allowed + self.noise), nan=0, posinf=control.MARGIN)
        return control.MARGIN if shares.mean() <= 1 else 1

    @property
    def difference(self) -> Difference:
        return judge(self.want, self.errors, self.allowed + self.margin * self.noise)

    @property
    def passes(self) -> bool:
        return bool((self.errors <= self.allowed + self.margin * self.noise).all())


class Judge:
    def __init__(self, old: Subject, new: Subject, runtime: Runtime, tolerance: float | None, report: Report) -> None:
        self.old, self.new, self.runtime, self.tolerance, self.report = old, new, runtime, tolerance, report
        self.names = [value.name for value in old.model.graph.output]
        self.precisions = [old.flow.precision(name) for name in self.names]
        self.quantized = old.flow.quantized()
        self.random = old.flow.downstream(
            name for node in chance.random_nodes(inlined(old.model)) for name in node.output
        )
        self.evidence: set[str] = set()
        self.steady: set[str] = set()  # outputs that stayed the same in spite of a random operator
        self.unlucky: set[str] = set()  # random outputs that drew other numbers

    def case(self, trial: Trial, index: int, result: Any) -> Case | None:
        """None if the shape or type is wrong, which is then entered in the report."""
        name, expected = self.names[index], trial.results[index]
        if layout(expected) == layout(result):
            return self.measure(trial, index, result)
        if name in self.random and any(op in self.old.flow.ops for op in SIZED_BY_VALUES):
            self.unlucky.add(name)
        else:
            self.report.enter(name, mismatch(f"{layout(result)} for {layout(expected)}"))
        return None

    def agrees(self, trial: Trial, index: int, result: Any) -> bool:
        return layout(trial.results[index]) == layout(result) and self.measure(trial, index, result).passes

    def measure(self, trial: Trial, index: int, result: Any) -> Case:
        want = elements(trial.results[index])
        errors = gaps(want, elements(result))
        if trial.is_extreme and want.dtype.kind == "f":
            errors[~np.isfinite(want)] = 0
        if not errors.any() or want.dtype.kind != "f":
            allowed = np.zeros(want.shape)
        elif self.tolerance is None:
            allowed = allowance(want, self.precisions[index])
        else:
            allowed = self.tolerance * plain_scale(want)
        return Case(trial, index, want, errors, allowed)

    def cases(self, trials: list[Trial], results: list[list[Any]]) -> list[Case]:
        pairs = zip(trials, results, strict=True)
        found = [self.case(trial, *output) for trial, outputs in pairs for output in enumerate(outputs)]
        return [case for case in found if case]

    def settle(self, cases: list[Case]) -> None:
        """Enters the cases in the report, once chance and noise have had their say on those that fail."""
        if self.old.is_random:
            cases = self.without_chance(cases)
        if self.tolerance is None:
            self.measure_noise([case for case in cases if not case.passes])
        for case in cases:
            self.report.enter(self.names[case.index], case.difference)
            if self.names[case.index] not in self.evidence and is_evidence(case.want, case.errors):
                self.evidence.add(self.names[case.index])

    def is_drawn(self, case: Case) -> bool:
        """Another run would draw other numbers, which is not noise."""
        return self.names[case.index] in self.random - self.steady

    def add_noise(self, case: Case, result: Any) -> None:
        """`result` is the first model's too, computed otherwise."""
        if layout(result) != layout(case.trial.results[case.index]) or self.is_drawn(case):
            return
        noise = gaps(case.want, elements(result))
        if self.names[case.index] in self.quantized and case.want.dtype.kind == "f":
            # One value that falls on the next step moves others, so chance decides which elements are hit.
            noise = np.maximum(noise, noise[np.isfinite(noise)].max(initial=0) / 2)
        case.noise = np.maximum(case.noise, noise)

    def measure_noise(self, failing: list[Case]) -> None:
        if failing and (failure := self.runtime.load(self.old.control, self.old.folder, cut=self.old.cut)):
            self.report.note(f"the rounding noise of {self.old.path} could not be measured: {failure}")
            return
        while failing:
            trial = failing[0].trial
            cases = [case for case in failing if case.trial is trial]
            for run in range(control.RUNS):
                outcome = self.runtime.run(control.salted(trial.feed, run))
                if isinstance(outcome, str):
                    continue
                for case in cases:
                    self.add_noise(case, outcome[case.index])
                if all(case.passes for case in cases):
                    self.report.note(f"errors beyond the tolerance are within the rounding noise of {self.old.path}")
                    break
            else:  # the verdict is in, and the other feeds would only make it late
                self.report.note(f"they differ on {shapes_text(trial.feed)}")
                return
            failing = [case for case in failing if case.trial is not trial]

    def draws(self, subject: Subject, case: Case, count: int) -> Array | None:
        """One output of that many runs; None if its shape is random too."""
        subject.load(self.runtime)
        outcomes = [self.runtime.run(case.trial.feed) for _ in range(count)]
        wanted = layout(case.trial.results[case.index])
        if any(isinstance(outcome, str) or layout(outcome[case.index]) != wanted for outcome in outcomes):
            return None
        return np.stack([elements(outcome[case.index]) for outcome in outcomes])

    def without_chance(self, cases: list[Case]) -> list[Case]:
        """Takes out the failing outputs that are random, and compares their distributions."""
        for index, name in enumerate(self.names):
            failing = [case for case in cases if case.index == index and not case.passes]
            if not failing or name not in self.random - self.unlucky:
                continue
            case = max(failing[:3], key=lambda case: case.want.size)
            first, second = (self.draws(subject, case, chance.DRAWS) for subject in (self.old, self.new))
            if first is not None and not gaps(first[1:], first[:-1]).any():
                self.steady.add(name)
                continue
            self.unlucky.add(name)
            if first is not None and second is not None and (remark := chance.unlike(first, second)):
                self.report.enter(name, mismatch(remark))
        return [case for case in cases if self.names[case.index] not in self.unlucky]
