"""Deletes each guard, type and shape constraint of the rule library in turn, and counts those whose loss is noticed."""

import argparse
import hashlib
import json
import re
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from deletions import Deletion, all_deletions
from library import Declaration, Library
from mutants import Mutant, digest, mutant_of, replay_of
from workshop import ToolError, Workshop

HERE = Path(__file__).resolve().parent
LEAST_SCORE = 0.9
BATCH = 150
CLASSES = ("idle", "harmless", "missed")
# What a test says when the numbers are right, but the graph is not the expected one.
ONLY_EXPECTATION = re.compile(
    "the rule fires, but|the rule does not fire|the result is not as expected|these rules go on"
)


class Results:
    """What fusec says of each mutant, at each step: check, test, refute or strict. They are kept between runs."""

    def __init__(self, workshop: Workshop, options: argparse.Namespace) -> None:
        self.workshop, self.options = workshop, options
        self.path: Path = options.cache or options.build / "mutation.json"
        self.known: dict[str, list[str]] = json.loads(self.path.read_text()) if self.path.exists() else {}
        programs = [workshop.fusec, workshop.original, *sorted(workshop.archive.parent.iterdir())]
        self.tools = digest(*(hashlib.sha256(path.read_bytes()).hexdigest() for path in programs))

    def key(self, mutant: Mutant, step: str) -> str:
        setting = mutant.tests_key if step == "test" else f"{self.options.seed} {self.options.budget}"
        return f"{mutant.key} {step} {setting}"

    def stamp(self, mutant: Mutant) -> str:
        """What else a result depends on. The search takes the tests as seeds."""
        return digest(self.tools, mutant.tests_key)

    def get(self, mutant: Mutant, step: str) -> str | None:
        stamp, result = self.known.get(self.key(mutant, step), (None, None))
        return result if stamp == self.stamp(mutant) or self.options.reuse else None

    def take(self, step: str, mutants: list[Mutant]) -> dict[Mutant, str]:
        if step == "check":
            return dict.fromkeys(mutants, "") | dict.fromkeys(self.workshop.rejected(mutants), "rejected")
        if step == "test":
            return self.workshop.test(mutants)
        search = [f"--seed={self.options.seed}", f"--budget={self.options.budget}"]
        return self.workshop.refute(mutants, *search, *["--strict"] * (step == "strict"))

    def require(self, wanted: Iterable[tuple[Mutant, str]]) -> None:
        groups: dict[object, dict[Mutant, set[str]]] = defaultdict(lambda: defaultdict(set))
        for mutant, step in wanted:
            if self.get(mutant, step) is None:
                groups[mutant.file, mutant.operator][mutant].add(step)
        for steps in groups.values():
            for first in range(0, len(steps), BATCH):
                self.run_batch(dict(list(steps.items())[first : first + BATCH]))

    def run_batch(self, steps: dict[Mutant, set[str]]) -> None:
        if any(each != {"check"} for each in steps.values()):
            print(f"{next(iter(steps)).file}: {len(steps)} to run", file=sys.stderr)
            self.workshop.link(list(steps))
        for step in sorted(set().union(*steps.values())):
            for mutant, result in self.take(step, [each for each in steps if step in steps[each]]).items():
                self.known[self.key(mutant, step)] = [self.stamp(mutant), result]
        partial = self.path.with_suffix(".partial")
        partial.write_text(json.dumps(self.known))
        partial.replace(self.path)


@dataclass
class Outcome:
    tests: str  # what they say against the deletion
    refute: str  # its counterexample
    unchecked: bool

    @property
    def caught(self) -> bool:
        return bool(self.tests or self.refute)

    @property
    def shown_wrong(self) -> bool:
        return bool(self.refute) or not all(map(ONLY_EXPECTATION.match, self.tests.splitlines()))


Mutants = dict[Deletion, dict[Declaration, Mutant]]


def compiling(library: Library, chosen: dict[Deletion, list[Declaration]], results: Results) -> Mutants:
    """Each deletion that compiles, in the rules where it does."""
    found: Mutants = defaultdict(dict)
    for form in range(2):
        tried = [
            (deletion, rule, mutant_of(library, rule, deletion, form))
            for deletion, rules in chosen.items()
            for rule in rules
            if form < len(deletion.texts) and rule not in found.get(deletion, {})
        ]
        results.require((mutant, "check") for _, _, mutant in tried)
        for deletion, rule, mutant in tried:
            if not results.get(mutant, "check"):
                found[deletion][rule] = mutant
    return {deletion: found[deletion] for deletion in chosen if deletion in found}


Search = tuple[Mutant, str]  # with its step


def wrong_anyway(library: Library, refuted: dict[Search, Declaration], results: Results) -> set[Search]:
    """Those on whose counterexample the whole rule is wrong too."""
    replays = {each: replay_of(library, rule, each[0], results.get(*each) or "") for each, rule in refuted.items()}
    results.require((replay, "test") for replay in replays.values())
    wrong = {each for each in replays if "the numbers change" in (results.get(replays[each], "test") or "")}
    for name, step in sorted({(refuted[each].name, each[1]) for each in wrong}):
        print(f"{name} is wrong on a counterexample of the step '{step}' with nothing deleted, so that does not count")
    return wrong


def outcomes_of(library: Library, mutants: Mutants, results: Results) -> dict[Deletion, Outcome]:
    """An objection counts only if the same step has none to a plain copy of the rule."""
    searches = [] if results.options.tests_only else ["refute", "strict"]
    trials = [
        (deletion, rule, mutant, step)
        for deletion, each in mutants.items()
        for rule, mutant in each.items()
        for step in ["test", *searches[: 1 + deletion.assumes]]
    ]
    results.require((mutant, step) for _, _, mutant, step in trials)

    def objection(mutant: Mutant, step: str) -> str:
        result = results.get(mutant, step) or ""
        return result if step == "test" or result.startswith("REFUTED") else ""

    copies = {rule: mutant_of(library, rule) for rule in dict.fromkeys(rule for _, rule, _, _ in trials)}
    controls = dict.fromkeys((rule, step) for _, rule, mutant, step in trials if objection(mutant, step))
    results.require((copies[rule], step) for rule, step in controls)
    void = [(rule, step) for rule, step in controls if objection(copies[rule], step)]
    for rule, step in void:
        print(f"{rule.name} fails the step '{step}' with nothing deleted, so that step catches none of its mutants")
        if results.options.verbose:
            print(objection(copies[rule], step))

    # Outside --strict the library is right, so a mutant that a test has caught needs no second look.
    doubtful = {
        (mutant, step): rule
        for _, rule, mutant, step in trials
        if step != "test" and (rule, step) not in void and objection(mutant, step)
        if step == "strict" or not objection(mutant, "test")
    }
    undeserved = wrong_anyway(library, doubtful, results)

    outcomes = {deletion: Outcome("", "", False) for deletion in mutants}
    for deletion, rule, mutant, step in trials:
        counts = (rule, step) not in void and (mutant, step) not in undeserved
        outcome, said = outcomes[deletion], objection(mutant, step) if counts else ""
        if step == "test":
            outcome.tests = f"{outcome.tests}\n{said}".strip()
        else:
            outcome.refute = outcome.refute or said
            outcome.unchecked |= (results.get(mutant, step) or "").startswith("UNCHECKED")
    return outcomes


def read_survivors(path: Path) -> dict[str, str]:
    """The class of each listed deletion."""
    classes: dict[str, str] = {}
    current = None
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if heading := re.fullmatch(rf"({'|'.join(CLASSES)}): \S.*", line):
            current = heading[1]
        elif (entry := re.fullmatch(r"  ([\w.]+): (.+)", line)) and current:
            for key in (f"{entry[1]}: {what}" for what in entry[2].split("; ")):
                if key in classes:
                    raise ToolError(f"{path}:{number}: '{key}' is listed twice")
                classes[key] = current
        elif line and not line.startswith("#"):
            raise ToolError(f"{path}:{number}: expected 'CLASS: reason', or an indented 'rule: deletion'")
    return classes


def report(outcomes: dict[Deletion, Outcome], classes: dict[str, str], rejected: int) -> bool:
    caught = [each for each in outcomes.values() if each.caught]
    survivors = {deletion.key: each for deletion, each in outcomes.items() if not each.caught}
    counts = Counter(classes.get(key, "unexplained") for key in survivors)
    unexplained = [key for key in survivors if key not in classes]
    stale = [key for key in classes if key not in survivors]
    for key in unexplained:
        print(f"unexplained survivor: {key}{'  (an arm is unchecked)' * survivors[key].unchecked}")
    for key in stale:
        print(f"stale entry: {key}")

    def share(count: int) -> str:
        total = count + counts["missed"] + counts["unexplained"]
        return f"{count} of {total}, {count / total if total else 1:.1%}"

    print(f"{len(outcomes)} deletions; {rejected} more do not compile")
    print(f"caught: {len(caught)}")
    for name, by in {"tests alone": (True, False), "refute alone": (False, True), "both": (True, True)}.items():
        print(f"  by {name}: {sum((bool(each.tests), bool(each.refute)) == by for each in caught)}")
    for name in (*CLASSES, "unexplained"):
        print(f"{name}: {counts[name]}")
    print(f"score: {share(len(caught))}")
    print(f"without those that only fail a test's expectation: {share(sum(each.shown_wrong for each in caught))}")
    return not unexplained and not stale and len(caught) >= LEAST_SCORE * (len(caught) + counts["missed"])


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/mutate", description=__doc__)
    add = parser.add_argument
    add("files", nargs="*", type=Path, help="only the constraints in these files or folders of patterns/")
    add("--rule", action="append", default=[], help="only those of this rule, pattern or operator; may be repeated")
    add("--list", action="store_true", help="print the deletions, and run nothing")
    add("--verbose", action="store_true", help="print what caught each deletion")
    add("--tests-only", action="store_true", help="leave out fusec refute")
    add("--seed", type=int, default=0, help="for fusec refute")
    add("--budget", type=int, default=2000, help="for fusec refute: graphs for each mutant (default: %(default)s)")
    add("--reuse", action="store_true", help="accept cached results from another build, and searches from other tests")
    add("--cache", type=Path, help="the file of cached results (default: mutation.json in the build folder)")
    add("--survivors", type=Path, default=HERE / "survivors.txt", help="the file that explains the survivors")
    add("--build", type=Path, default=HERE.parents[1] / "build", help="the build folder")
    return parser.parse_args()


def is_chosen(owner: Declaration, library: Library, options: argparse.Namespace) -> bool:
    path = (library.folder / owner.file).resolve()
    in_files = not options.files or any(path.is_relative_to(each.resolve()) for each in options.files)
    return in_files and (not options.rule or owner.name in options.rule)


def mutate(options: argparse.Namespace) -> bool:
    library = Library(HERE.parents[1] / "patterns")
    chosen = {each: rules for each, rules in all_deletions(library).items() if is_chosen(each.owner, library, options)}
    if not chosen:
        raise ToolError("those files and rules have no constraint to delete")
    if options.list:
        print(*(each.key for each in chosen), sep="\n")
        return True
    names = {each.name for each in library.declarations if is_chosen(each, library, options)}
    whole = not options.files and not options.rule
    classes = {
        key: kind for key, kind in read_survivors(options.survivors).items() if whole or key.split(":")[0] in names
    }
    with tempfile.TemporaryDirectory(prefix="fusec-mutation-") as folder:
        results = Results(Workshop(options.build, library, Path(folder)), options)
        outcomes = outcomes_of(library, compiling(library, chosen, results), results)
    for deletion in chosen if options.verbose else []:
        outcome = outcomes.get(deletion)
        if not outcome or outcome.caught:
            print(
                f"== {deletion.key}\n"
                + (f"{outcome.tests}\n{outcome.refute}".strip() if outcome else "does not compile")
            )
    return report(outcomes, classes, len(chosen) - len(outcomes))


if __name__ == "__main__":
    try:
        sys.exit(0 if mutate(read_options()) else 1)
    except (ToolError, OSError) as error:
        print(f"mutate: {error}", file=sys.stderr)
        sys.exit(2)
