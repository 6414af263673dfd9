"""Finds the constraints of a declaration, and writes it without each."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from library import CALL, Declaration, Library, Span, inside, outermost, parameters, split

FOLDERS = ("simplify/", "recognize/", "select/", "lower/")
NOT_TENSORS = {"scalar", "int", "ints", "floats", "string", "op", "attributes"}
TYPE = re.compile(r": (?P<const>const\b ?)?(?P<element>\w+|\([\w| ]+\))?(?P<shape>\[)?")


@dataclass(frozen=True)
class Deletion:
    owner: Declaration
    what: str
    texts: tuple[str, ...]  # the owner without it; the first that compiles is used
    assumes: bool = False  # it is part of a guard that names an assumption

    @property
    def key(self) -> str:
        return f"{self.owner.name}: {self.what}"


def edited(text: str, span: Span, new: str) -> str:
    return text[: span[0]] + new + text[span[1] :]


# ---- Types


def subject(text: str, colon: int) -> str:
    """The name or the call that a type is given to."""
    if text[colon - 1] != ")":
        return re.split(r"\W", text[:colon].rstrip("?."))[-1]
    return next(
        f"{call[1]}()" for call in re.finditer(r"(\w*)\??\(", text) if inside(text, call.end() - 1)[1] == colon - 1
    )


def shape_edits(text: str, opening: int) -> Iterator[tuple[str, Span, str]]:
    start, end = inside(text, opening)
    spans = split(text, ",", (start, end))
    sizes = [text[slice(*span)] for span in spans]
    for span, size in zip(spans, sizes, strict=True):
        if size not in ("_", "..."):
            yield f"size {size}", span, "..." if size.endswith("...") else "_"
    if set(sizes) <= {"_", "..."}:
        if sizes != ["..."]:
            yield "rank", (start, end), "..."
    elif not any(size.endswith("...") for size in sizes):
        yield "rank", (start, start), "..., "  # the sizes stay bound


def type_deletions(owner: Declaration) -> Iterator[Deletion]:
    text = owner.text
    # An operator's attributes and outputs constrain no match.
    for found in TYPE.finditer(text, *(parameters(text) if owner.kind == "op" else (0, len(text)))):
        const, element, shape = found.groups()
        if element in NOT_TENSORS:
            continue
        edits = []
        if const:
            edits.append(("const", found.span("const"), "" if element else "any"))
        if element not in (None, "any", "_"):
            edits.append((f"type {element}", found.span("element"), "_" if shape else "" if const else "any"))
        if shape:
            edits += shape_edits(text, found.start("shape"))
        for what, span, new in edits:
            yield Deletion(owner, f"{subject(text, found.start())} {what}", (edited(text, span, new),))


# ---- Guards


def statements(owner: Declaration) -> list[Span]:
    text = owner.text
    _, after = next(outermost(text, r"[={](?= )", (parameters(text)[1] + 1, len(text))))
    return split(text, ";", inside(text, after - 1) if text[after - 1] == "{" else (after, len(text)))


def guards(owner: Declaration) -> Iterator[tuple[str, Span]]:
    """Each condition, with the words that lead to it."""
    text = owner.text
    if owner.kind == "op":
        for _, start in outermost(text, " where ", (0, len(text))):
            yield "where", split(text, r" = | \{", (start, len(text)))[0]
        return
    arms = 0
    for start, end in statements(owner):
        if text.startswith("where ", start):
            yield from (("where", span) for span in split(text, ",", (start + len("where "), end)))
        elif "=>" in text[start:end]:
            arms += 1
            last = split(text, " else ", (start, end))[-1]
            yield from ((f"arm {arms} if", span) for span in split(text, " if ", last)[1:])


def conjuncts(text: str, span: Span) -> list[Span]:
    return [span] if len(split(text, " or ", span)) > 1 else split(text, " and ", span)


class GuardReader:
    """Follows a rule's guards into the `let` lines and patterns that they name."""

    def __init__(self, library: Library) -> None:
        self.library = library

    def deletions(self, owner: Declaration) -> Iterator[Deletion]:
        for label, condition in guards(owner):
            for span in conjuncts(owner.text, condition):
                assumes = self.assumes(owner, span)
                yield self.deletion(owner, label, span, assumes)
                yield from self.within(owner, label, span, assumes)

    def assumes(self, owner: Declaration, span: Span) -> bool:
        text = owner.text[slice(*span)]
        let = self.let(owner, text)
        return self.assumes(owner, let) if let else "assume." in self.library.expanded(owner, text)

    @staticmethod
    def let(owner: Declaration, name: str) -> Span | None:
        head = f"let {name} = "
        lines = statements(owner) if owner.kind != "op" else []
        return next(((start + len(head), end) for start, end in lines if owner.text.startswith(head, start)), None)

    @staticmethod
    def deletion(owner: Declaration, label: str, span: Span, assumes: bool) -> Deletion:
        # The second form keeps the names in use, and is never computed.
        text = owner.text[slice(*span)]
        forms = tuple(edited(owner.text, span, new) for new in ("true", f"(true or {text})"))
        return Deletion(owner, f"{label} {text}".strip(), forms, assumes)

    def within(self, owner: Declaration, label: str, span: Span, assumes: bool) -> Iterator[Deletion]:
        """The conjuncts inside a condition. Those under a `not` are left, since the guard would grow stricter."""
        text, (start, end) = owner.text, span
        call = CALL.match(text, start)
        opening = call.end() - 1 if call else start
        if len(parts := split(text, " or ", span)) > 1:
            for part in parts:
                yield from self.within(owner, label, part, assumes)
        elif len(parts := split(text, " and ", span)) > 1:
            for part in parts:
                yield self.deletion(owner, label, part, assumes)
                yield from self.within(owner, label, part, assumes)
        elif let := self.let(owner, text[start:end]):
            yield from self.within(owner, f"{text[start:end]} =", let, assumes)
        elif text[opening] == "(" and inside(text, opening)[1] == end - 1:
            if not call or call[1] == "proved":
                yield from self.within(owner, label, inside(text, opening), assumes)
            elif pattern := self.library.pattern(owner.file, call[1]):
                first, last = statements(pattern)[-1]
                first += len("return ") * pattern.text.startswith("return ", first)
                yield from self.within(pattern, "", (first, last), self.assumes(pattern, (first, last)))


# ---- The whole library


def makes(library: Library, rule: Declaration, op: Declaration) -> bool:
    values = (rule.text[start:end] for start, end in statements(rule))
    made = " ".join(each for each in values if each.startswith("let ") or "=>" in each)
    named = [f"{name}(" for name in re.findall(rf"(\w+)\??: op\([^)]*{re.escape(op.name)}\b", rule.text)]
    return any(call in library.expanded(rule, made) for call in [f"{op.name}(", *named])


def all_deletions(library: Library) -> dict[Deletion, list[Declaration]]:
    """Each deletion, with the rules that it changes."""
    reader = GuardReader(library)
    rules = [each for each in library.declarations if each.kind == "rule" and each.file.startswith(FOLDERS)]
    ops = [each for each in library.declarations if each.kind == "op" and each.name.startswith("internal.")]
    found: dict[Deletion, list[Declaration]] = {}
    for rule in rules:
        for owner in [rule, *library.used_by(rule), *(op for op in ops if makes(library, rule, op))]:
            for deletion in [*type_deletions(owner), *reader.deletions(owner)]:
                if not deletion.owner.file.startswith("targets/") and rule not in found.setdefault(deletion, []):
                    found[deletion].append(rule)
    seen: Counter[str] = Counter()
    numbered = {}
    for deletion, changed in found.items():
        seen[deletion.key] += 1
        suffix = f" #{seen[deletion.key]}" if seen[deletion.key] > 1 else ""
        numbered[replace(deletion, what=deletion.what + suffix)] = changed
    return numbered
