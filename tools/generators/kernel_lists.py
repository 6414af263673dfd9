"""What a runtime can run, by operator, opset and element type, and how a target's `also` clause says it."""

from dataclasses import dataclass
from itertools import combinations

Types = frozenset[str]
Kernel = dict[str, Types]  # what it takes for each type variable of the operator's schema

FLOATS = "float16 float double"
INTEGERS = "int8 int16 int32 int64 uint8 uint16 uint32 uint64"
FLOAT8S = "float8e4m3fn float8e4m3fnuz float8e5m2 float8e5m2fnuz"
# Larger sets come first, since a list uses the first that fits.
NAMED_SETS = {
    "plain_types": f"{FLOATS} bfloat16 {INTEGERS} bool string",
    "int_types": INTEGERS,
    "float8_types": FLOAT8S,
    "float_types": FLOATS,
}
ELEMENTS = (
    f"{NAMED_SETS['plain_types']} {FLOAT8S} int4 uint4 int2 uint2 float4e2m1 float8e8m0 complex64 complex128".split()
)


@dataclass(frozen=True)
class Operand:
    place: tuple[bool, int]  # whether it is an output, and its position
    variable: str
    types: Types  # all that the schema allows
    implied: bool  # its type follows from an earlier operand's, or may be no tensor's
    unchecked: bool = False  # fusec has no schema for it, so the list must refuse what the schema does too


@dataclass
class Version:
    """An operator at one opset."""

    operands: list[Operand]
    kernels: list[Kernel]


@dataclass
class Registry:
    opset: int
    ir: int
    operators: dict[str, dict[int, Version]]  # by name, as a target spells it, and then by opset


def in_both(a: Registry, b: Registry) -> Registry:
    operators: dict[str, dict[int, Version]] = {}
    for name, versions in a.operators.items():
        operators[name] = {}
        for opset, ours in versions.items():
            theirs = b.operators.get(name, {}).get(opset, Version([], [])).kernels
            shared = ({v: types & q.get(v, types) for v, types in p.items()} for p in ours.kernels for q in theirs)
            kernels = [k for k in shared if all(k[o.variable] or not o.types for o in ours.operands)]
            operators[name][opset] = Version(ours.operands, kernels)
    return Registry(min(a.opset, b.opset), min(a.ir, b.ir), operators)


def joined(a: Kernel, b: Kernel) -> Kernel | None:
    """One kernel that takes exactly what the two do, if there is one."""
    union = {variable: a[variable] | b[variable] for variable in a}
    return union if union in (a, b) or sum(a[variable] != b[variable] for variable in a) == 1 else None


def fewest(kernels: list[Kernel]) -> list[Kernel]:
    kernels = sorted(kernels, key=lambda kernel: [sorted(types) for types in kernel.values()])
    for i, j in combinations(range(len(kernels)), 2):
        if (both := joined(kernels[i], kernels[j])) is not None:
            return fewest([both, *(kernel for k, kernel in enumerate(kernels) if k not in (i, j))])
    return kernels


@dataclass
class Span:
    """A kernel over a run of opsets. A type that a version's schema lacks is neither taken nor refused there."""

    since: int
    before: int
    taken: dict[tuple[bool, int], Types]
    refused: dict[tuple[bool, int], Types]
    stated: set[tuple[bool, int]]

    def absorb(self, later: "Span") -> bool:
        places = self.taken.keys() & later.taken.keys()
        if self.before != later.since or any(
            self.taken[p] & later.refused[p] or self.refused[p] & later.taken[p] for p in places
        ):
            return False
        for place in later.taken:
            self.taken[place] = later.taken[place] | self.taken.get(place, Types())
            self.refused[place] = later.refused[place] | self.refused.get(place, Types())
        self.before, self.stated = later.before, self.stated | later.stated
        return True


def spans(versions: dict[int, Version]) -> list[Span]:
    found: list[Span] = []
    for opset, version in sorted(versions.items()):
        for kernel in fewest(version.kernels):
            taken = {o.place: kernel[o.variable] for o in version.operands}
            refused = {
                o.place: (Types(ELEMENTS) if o.unchecked else o.types) - kernel[o.variable] for o in version.operands
            }
            span = Span(opset, opset + 1, taken, refused, {o.place for o in version.operands if not o.implied})
            if not any(earlier.absorb(span) for earlier in found):
                found.append(span)
    return found


def set_text(types: Types) -> str:
    words, left = [], set(types)
    for name, members in NAMED_SETS.items():
        if left.issuperset(members.split()):
            words.append(f"{name}()")
            left.difference_update(members.split())
    return " | ".join(words + [name for name in ELEMENTS if name in left])


def operands_text(span: Span, outputs: bool) -> str:
    narrowed = {i: span.taken[side, i] for side, i in span.stated if side == outputs and span.refused[side, i]}
    return ", ".join(set_text(narrowed[i]) if i in narrowed else "_" for i in range(max(narrowed, default=-1) + 1))


def items(name: str, versions: dict[int, Version]) -> list[str]:
    """An operator's entries in an `also` clause. The first and last opsets at which it exists are left open."""
    texts = []
    for span in spans(versions):
        inputs, outputs = operands_text(span, False), operands_text(span, True)
        if outputs and not inputs and (False, 0) in span.taken:
            inputs = "_"
        text = f"{name}({inputs}) -> ({outputs})" if outputs else f"{name}({inputs})" if inputs else name
        text += f" since {span.since}" if span.since > min(versions) else ""
        text += f" before {span.before}" if span.before <= max(versions) else ""
        texts.append(text)
    return list(dict.fromkeys(texts))


def spelled(domain: str, name: str, is_standard: bool) -> str:
    prefix = {"": "" if is_standard else "ai.onnx.", "com.microsoft": "ms."}.get(domain, f"{domain}.")
    return prefix + name
