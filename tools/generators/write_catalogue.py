"""Write docs/rules.md: each rule of patterns/ with its summary, and what it does to one of its tests."""

import argparse
import re
import subprocess
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RULE = re.compile(
    r"^(?P<comment>(?://.*\n)*)rule\s+(?P<name>\w+)(?P<head>\([^{]*)\{(?P<body>(?s:.*?))^\}", re.MULTILINE
)
INTRODUCTION = """# The standard rules

Each rule of `patterns/`, by [stage](language.md#stages-and-order), with what it does to one small graph. A rule that
is a step of a longer fusion is shown with the steps after it. Where the default target makes nothing of the graph,
the target that does is named. `ms.` stands for the domain `com.microsoft`, `constant` for a tensor that is too large
to print, and lists of weights are rounded. A rule without such a graph is shown as it is written.

`fusec --explain --rule NAME` says what else a rule matches, `fuseopt --why-not NAME` why it did not fire on your model,
and `fuseopt --disable NAME` turns it off. `tools/generators/write_catalogue.py` writes this page from the rules' tests.
"""
HEADINGS = {"any": "In every stage", "lower": "Lowering: only where the target cannot run the node"}
SAVED = re.compile(r"(?P<rule>\w+)(?P<case>[^-]*)-(?P<test>\d+)-(?P<target>.*?)(?P<opset>\d\d)\.before\.onnx")
LONG = 240  # characters of an example; a later test is taken if it is shorter


@dataclass
class Rule:
    name: str
    stage: str
    file: str
    summary: str
    body: str


def read_rules(path: Path) -> list[Rule]:
    rules = []
    for found in RULE.finditer(path.read_text(encoding="utf-8")):
        summary = " ".join(line.removeprefix("//").strip() for line in found["comment"].splitlines())
        summary = re.sub(r"(?<=\.) .*", "", summary)
        if re.search(r"\bdefault\s*=\s*off\b", found["head"]):
            summary += f" Needs `--enable {found['name']}`."
        stage = re.search(r"\)\s*in\s+(\w+)", found["head"])
        body = textwrap.dedent(re.sub(r"(?s)\n  test \(.*", "", found["body"])).strip()
        file = f"{path.parent.name}/{path.name}"
        rules.append(Rule(found["name"], stage[1] if stage else "custom", file, summary, body))
    return rules


def read_stages(path: Path) -> list[str]:
    code = re.sub(r"//.*", "", path.read_text(encoding="utf-8"))
    return ["any", *(word for word in re.findall(r"\w+", code) if word != "stage"), "lower"]


def as_prose(text: str) -> str:
    """Formulas in a comment must not turn into emphasis or tags."""
    parts = re.split(r"(`[^`]*`)", text)
    parts[::2] = [re.sub(r"([*<\\])", r"\\\1", part) for part in parts[::2]]
    return "".join(parts)


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def written_out(name: str, formula: str, reader: str) -> str:
    is_infix = bool(re.search(r" [-+*/] ", re.sub(r"\w*\((?:[^()]|\([^()]*\))*\)", "", formula)))
    is_operand = bool(re.search(rf"[-+*/] {name}\b|\b{name} [-+*/]", reader))
    return re.sub(rf"\b{name}\b(?!=)", lambda _: f"({formula})" if is_infix and is_operand else formula, reader)


def graph_of(path: Path, programs: Path) -> tuple[list[str], str]:
    """Its inputs, and its nodes as one line, in which only the values that are read twice have names."""
    text = output_of(programs / "fuseopt", path, "--show=simplify", "--only", "dead_code")
    text = re.sub(r"  // (?!let ).*", "", text).replace("com.microsoft.", "ms.")
    text = re.sub(r"\d\.\d{5,}(e[-+]\d+)?(?=[-+e\d., ]*\])", lambda number: f"{float(number[0]):.3g}", text)
    lets = re.findall(r"let (.*?) = (.*);", text)
    results = re.findall(r"  return (.*);", text) or [lets[-1][0] if lets else "its input"]
    lines = [*(f"{name} = {formula}" for name, formula in lets), results[0]]
    for name, _ in lets:
        place = next(i for i, line in enumerate(lines) if line.startswith(f"{name} = "))
        rest = "\n".join(lines[place + 1 :])
        if "," not in name and len(re.findall(rf"\b{name}\b(?!=)", rest)) == 1:
            lines[place:] = written_out(name, lines[place].partition(" = ")[2], rest).split("\n")
    return re.findall(r"\w+: (?:const )?\w+\[[^]]*\](?: = (?:\[[^]]*\]|[^,)\n]*))?", text), "; ".join(lines)


def example_of(before: Path, target: str, programs: Path) -> str:
    inputs, old = graph_of(before, programs)
    _, new = graph_of(before.with_name(before.name.replace(".before.", ".after.")), programs)
    given = ", ".join(re.sub(r" = \[[^]]{24,}\]", "", each) for each in inputs)
    lines = [f"given   {given}"] * bool(given) + [f"before  {old}", f"after   {new}"]
    lines += [f"target  {target}"] * (target != "onnx")
    return "\n".join(textwrap.fill(line, 116, subsequent_indent=" " * 8, break_on_hyphens=False) for line in lines)


def preference(found: re.Match[str]) -> tuple[bool, int, int, int]:
    """The first test of the rule's first case, on the default target, at a usual opset."""
    target = {"onnx": 0, "ort": 1}.get(found["target"], 2)
    return bool(found["case"]), int(found["test"]), target, abs(int(found["opset"]) - 18)


def examples(folder: Path, programs: Path) -> dict[str, str]:
    chosen: dict[str, str] = {}
    with tempfile.TemporaryDirectory() as saved:
        output_of(programs / "fusec", "test", folder, "--save", saved)
        names = sorted(path.name for path in Path(saved).iterdir())
        tests: dict[tuple[str, str], re.Match[str]] = {}
        for found in sorted(filter(None, map(SAVED.fullmatch, names)), key=preference):
            tests.setdefault((found["rule"], found["test"]), found)
        for (rule, _), found in tests.items():
            if rule not in chosen or len(chosen[rule]) > LONG:
                example = example_of(Path(saved, found[0]), found["target"], programs)
                chosen[rule] = min(chosen.get(rule, example), example, key=len)
    return chosen


def illustration(rule: Rule, example: str | None) -> str:
    """An internal operator that no later rule takes is saved as its formula, so such an example shows nothing."""
    if example is None:
        return rule.body
    before, _, after = example.partition("before  ")[2].partition("after   ")
    is_fused = after.count("(") <= max(2, before.count("(") / 2)
    is_expanded = not is_fused and re.search(r"=>[^;]*\b(internal\.|sdpa\()", rule.body)
    return rule.body if is_expanded or after.split() == before.split() else example


def catalogue(folder: Path, programs: Path) -> str:
    rules = [rule for path in sorted(folder.glob("*/*.fuse")) for rule in read_rules(path)]
    shown, parts = examples(folder, programs), [INTRODUCTION]
    for stage in sorted({rule.stage for rule in rules}, key=read_stages(folder / "lib/stages.fuse").index):
        parts.append(f"## {HEADINGS.get(stage, f'Stage `{stage}`')}\n")
        for rule in (rule for rule in rules if rule.stage == stage):
            parts.append(f"[**`{rule.name}`**](../patterns/{rule.file}) {as_prose(rule.summary)}\n")
            parts.append(f"```text\n{illustration(rule, shown.get(rule.name))}\n```\n")
    return "\n".join(parts)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="a build tree with today's rules")
    text = catalogue(ROOT / "patterns", parser.parse_args().build / "bin")
    (ROOT / "docs/rules.md").write_text(text, encoding="utf-8")
