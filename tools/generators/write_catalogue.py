"""Write docs/rules.md from the rules in patterns/ and the comments above them."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RULE = re.compile(r"^(?P<comment>(?://.*\n)*)rule\s+(?P<name>\w+)(?P<head>\([^{]*)\{", re.MULTILINE)
INTRODUCTION = """# The standard rules

The rules of `patterns/`, by [stage](language.md#stages-and-order). `fuseopt --disable NAME` turns one off,
`fuseopt --why-not NAME` says where it nearly matched, and `fusec --explain --rule NAME FILE` prints its matcher.
`tools/generators/write_catalogue.py` writes this page from the comments above the rules.
"""
HEADINGS = {"any": "In every stage", "lower": "Lowering: only where the target cannot run the node"}


@dataclass
class Rule:
    name: str
    stage: str
    file: str
    summary: str


def read_rules(path: Path) -> list[Rule]:
    rules = []
    for found in RULE.finditer(path.read_text(encoding="utf-8")):
        summary = " ".join(line.removeprefix("//").strip() for line in found["comment"].splitlines())
        if re.search(r"\bdefault\s*=\s*off\b", found["head"]):
            summary += f" Needs `--enable {found['name']}`."
        stage = re.search(r"\)\s*in\s+(\w+)", found["head"])
        rules.append(Rule(found["name"], stage[1] if stage else "custom", f"{path.parent.name}/{path.name}", summary))
    return rules


def read_stages(path: Path) -> list[str]:
    code = re.sub(r"//.*", "", path.read_text(encoding="utf-8"))
    return ["any", *(word for word in re.findall(r"\w+", code) if word != "stage"), "lower"]


def as_cell(text: str) -> str:
    """Formulas in a comment must not turn into emphasis, tags or columns."""
    parts = re.split(r"(`[^`]*`)", text)
    parts[::2] = [re.sub(r"([*<\\])", r"\\\1", part) for part in parts[::2]]
    return "".join(parts).replace("|", r"\|")


def catalogue(folder: Path) -> str:
    rules = [rule for path in sorted(folder.glob("*/*.fuse")) for rule in read_rules(path)]
    lines = [INTRODUCTION]
    for stage in sorted({rule.stage for rule in rules}, key=read_stages(folder / "lib/stages.fuse").index):
        lines += [f"## {HEADINGS.get(stage, f'Stage `{stage}`')}", ""]
        lines += ["| Rule | What it does |", "|---|---|"]
        lines += [f"| [`{r.name}`](../patterns/{r.file}) | {as_cell(r.summary)} |" for r in rules if r.stage == stage]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    (ROOT / "docs/rules.md").write_text(catalogue(ROOT / "patterns"), encoding="utf-8")
