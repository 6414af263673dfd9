"""Reads the declarations of .fuse files as text. Each starts in the first column, as the library's do."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

STRING = r'"(?:\\.|[^"\\])*"'
KEYWORDS = "import|rule|pattern|op|domain|stage|assume|target|test"
CALL = re.compile(r"(?<![\w.])([a-z]\w*)\(")

Span = tuple[int, int]


@dataclass(frozen=True)
class Declaration:
    kind: str
    name: str
    file: str  # within the library
    text: str  # on one line, and with a type of its own on each parameter
    written: str
    tests: list[str] = field(default_factory=list, compare=False)


def outermost(text: str, pattern: str, span: Span) -> Iterator[Span]:
    """Where the pattern occurs within the span, outside brackets and strings."""
    depth = 0
    for found in re.compile(rf"(?P<wanted>{pattern})|{STRING}|[][(){{}}]").finditer(text, *span):
        if found["wanted"] and not depth:
            yield found.span()
        if not found[0].startswith('"'):
            depth += sum(map(found[0].count, "([{")) - sum(map(found[0].count, ")]}"))


def split(text: str, separator: str, span: Span) -> list[Span]:
    edges = [span[0], *(edge for found in outermost(text, separator, span) for edge in found), span[1]]
    return [
        (end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip()))
        for start, end in zip(edges[::2], edges[1::2], strict=True)
        if text[start:end].strip()
    ]


def inside(text: str, opening: int) -> Span:
    """What the bracket at that place encloses."""
    return opening + 1, next(outermost(text, r"[])}]", (opening + 1, len(text))))[0]


def parameters(text: str) -> Span:
    return inside(text, text.index("("))


def type_each_parameter(text: str) -> str:
    """Writes `a, b: T` as `a: T, b: T`."""
    span = parameters(text)
    typed: list[str] = []
    latest = ""
    for start, end in reversed(split(text, ",", span)):
        name, colon, rest = text[start:end].partition(":")
        latest = colon + rest or latest
        typed.insert(0, name + latest)
    return text[: span[0]] + ", ".join(typed) + text[span[1] :]


def stage_of(text: str) -> str:
    """The words after a rule's parameters that name its stage, if any do."""
    stage = re.match(r" in \w+", text[parameters(text)[1] + 1 :])
    return stage[0] if stage else ""


def with_stage_of(earlier: Declaration, case: str) -> str:
    """A further case of a rule does not repeat the stage."""
    end = parameters(case)[1] + 1
    return case[:end] + stage_of(earlier.text) + case[end:]


def without_comments(text: str) -> str:
    return re.sub(rf"({STRING})|//.*", lambda found: found[1] or "", text)


class Library:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.sources = {
            # Mutants stand in a file of their own, from which they must see every pattern.
            path.relative_to(folder).as_posix(): re.sub(r"(?m)^private ", "", without_comments(path.read_text()))
            for path in sorted(folder.rglob("*.fuse"))
        }
        self.declarations: list[Declaration] = []
        for file in self.sources:
            self._read(file)
        self.patterns = {(each.file, each.name): each for each in self.declarations if each.kind == "pattern"}
        self.imports = {
            file: [
                (folder / file).parent.joinpath(name).resolve().relative_to(folder.resolve()).as_posix()
                for name in re.findall(r'^import "(.*)";', source, re.MULTILINE)
            ]
            for file, source in self.sources.items()
        }

    def _read(self, file: str) -> None:
        rule = None
        for written in map(str.strip, re.split(rf"^(?=(?:{KEYWORDS}) )", self.sources[file], flags=re.MULTILINE)):
            text = re.sub(r"\s*\n\s*", " ", written)
            if text.startswith("test ") and rule:
                rule.tests.append(text)
            elif head := re.match(r"(rule|pattern|op) ([\w.]+)", text):
                text = with_stage_of(rule, text) if rule and head[1] == "rule" and "." in head[2] else text
                each = Declaration(head[1], head[2], file, type_each_parameter(text), written)
                self.declarations.append(each)
                rule = each if each.kind == "rule" else rule

    def pattern(self, file: str, name: str) -> Declaration | None:
        """The pattern that a name means in a file: its own, or else the nearest that it imports."""
        files = [file]
        for each in files:
            if (each, name) in self.patterns:
                return self.patterns[each, name]
            files += [other for other in self.imports[each] if other not in files]
        return None

    def used_by(self, user: Declaration) -> list[Declaration]:
        """The patterns that it calls, and those that they call."""
        found = [user]
        for each in found:
            for name in CALL.findall(each.text, each.text.index("(")):
                pattern = self.pattern(each.file, name)
                if pattern and pattern not in found:
                    found.append(pattern)
        return found[1:]

    def expanded(self, user: Declaration, text: str) -> str:
        """A part of a declaration, followed by the patterns that it uses."""
        return " ".join([text, *(each.text for each in self.used_by(replace(user, text=f"({text})")))])
