"""Writes a rule with one deletion as a rule of its own, so that many can be compiled together."""

import hashlib
import re
from dataclasses import dataclass, replace

from deletions import Deletion
from library import CALL, Declaration, Library, parameters, stage_of


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Mutant:
    name: str
    file: str  # the original's
    lines: tuple[str, ...]  # copies of the patterns that change, the rule, and its tests
    operator: tuple[Declaration, str] | None  # one that changes, and its new text
    key: str  # of its text, and that of the patterns which it uses
    tests_key: str

    @property
    def is_tested(self) -> bool:
        return self.lines[-1].startswith("test ")


def plain_name(rule: Declaration) -> str:
    """The mutant of a case is a rule by itself."""
    return rule.name.replace(".", "_")


def renamed_rule(rule: Declaration, text: str, name: str) -> str:
    """It is off, so that no other mutant meets it, and goes before the original, which may run always."""
    end = parameters(text)[1] + 1
    head = f"rule {name}{text[text.index('(') : end]}{stage_of(text)}"
    return f"{head} before {rule.name} with default=off {text[text.index('{', end) :]}"


def mutant_of(library: Library, rule: Declaration, deletion: Deletion | None = None, form: int = 0) -> Mutant:
    """Without a deletion, or with one from an operator, the rule is a plain copy."""
    owner, text = (deletion.owner, deletion.texts[form]) if deletion else (rule, rule.text)
    operator = (owner, text) if owner.kind == "op" else None
    name = f"{plain_name(rule)}_{digest(deletion.key)[:8] if deletion and not operator else 'copy'}"
    used = library.used_by(rule)
    copied = [each for each in used if each == owner or owner in library.used_by(each)]

    def copy(original: Declaration) -> str:
        def call(found: re.Match[str]) -> str:
            return f"{name}_{found[0]}" if library.pattern(original.file, found[1]) in copied else found[0]

        return CALL.sub(call, text if original == owner else original.text)

    lines = (*map(copy, copied), renamed_rule(rule, copy(rule), name))
    key = digest(text, *lines, *(each.text for each in used))
    return Mutant(name, rule.file, (*lines, *rule.tests), operator, key, digest(*rule.tests))


def replay_of(library: Library, rule: Declaration, mutant: Mutant, report: str) -> Mutant:
    """The whole rule, with a mutant's counterexample as its test."""
    name = f"{plain_name(rule)}_{digest(mutant.key, report)[:8]}"
    if target := re.search(r'^target ("[^"]*")', report, re.MULTILINE):
        report = report.replace(target[1], f'"{name}"')  # another counterexample may declare the same
    targets = re.findall(r"^target .*", report, re.MULTILINE)
    (test,) = re.findall(r"^test .*?^}", report, re.MULTILINE | re.DOTALL)
    copy = mutant_of(library, replace(rule, tests=[" ".join(test.split())]))
    lines = (*targets, renamed_rule(rule, rule.text, name), copy.lines[-1])
    return replace(copy, name=name, lines=lines, key=digest(copy.key, copy.tests_key))
