"""What a comparison found."""

from dataclasses import dataclass, field

from .distance import Difference


@dataclass
class Report:
    outputs: dict[str, Difference] = field(default_factory=dict)
    feeds: int = 0
    notes: list[str] = field(default_factory=list)
    fault: str = ""  # what kept the second model from giving results at all

    @property
    def passed(self) -> bool:
        return not self.fault and all(difference.share <= 1 for difference in self.outputs.values())

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def enter(self, name: str, found: Difference) -> None:
        worst = self.outputs.get(name, Difference())
        share, error = max(worst.share, found.share), max(worst.error, found.error)
        self.outputs[name] = Difference(share, error, worst.remark or found.remark)

    def __str__(self) -> str:
        width = max(map(len, ["output", *self.outputs]))
        lines = [f"{'output':{width}}  largest error"] if self.outputs else []
        for name, difference in self.outputs.items():
            verdict = "ok" if difference.share <= 1 else f"FAILED, {difference.share:.3g} times the tolerance"
            found = f"{difference.error:<13.2e}  {verdict}"
            lines.append(f"{name:{width}}  " + (f"FAILED: {difference.remark}" if difference.remark else found))
        lines += [f"note: {note}" for note in self.notes]
        feeds = f"{self.feeds} feed{'' if self.feeds == 1 else 's'}"
        lines.append(f"the models agree on {feeds}" if self.passed else self.fault or "the models differ")
        return "\n".join(lines)
