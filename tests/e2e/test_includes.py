"""No files, and no folders, include each other in a circle. A header and its .c file count as one."""

import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter

import pytest
from harness import ROOT

# The folders below which the build finds "layer/file.h".
BASES = [ROOT, ROOT / "common", ROOT / "runtime", ROOT / "runtime/include"]
SOURCES = [path for top in ("common", "dsl", "compiler", "runtime") for path in sorted(ROOT.glob(f"{top}/**/*.[chly]"))]


def includes():
    for path in SOURCES:
        for name in re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE):
            for base in [path.parent, *BASES]:
                if (base / name).exists():
                    yield path.relative_to(ROOT), (base / name).relative_to(ROOT)
                    break


def find_cycle(edges):
    graph = defaultdict(set)
    for user, used in edges:
        graph[user] |= {used} - {user}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return [str(node) for node in reversed(error.args[1])]
    return []


@pytest.mark.parametrize("unit", [lambda path: path.with_suffix(""), lambda path: path.parent], ids=["file", "folder"])
def test_includes_form_no_cycle(unit):
    edges = [(unit(user), unit(used)) for user, used in includes()]
    assert len(edges) > len(SOURCES) / 2
    assert find_cycle(edges) == []


def test_only_the_emitter_knows_the_runtimes_names():
    header = (ROOT / "runtime/match/rules.h").read_text()
    names = {*re.findall(r"^\w[\w ]* \*?(\w+)\(", header, re.MULTILINE), *re.findall(r"#define (\w+)", header)}
    assert {"match_producer", "INTEGER"} < names
    for path in ROOT.glob("compiler/**/*.[ch]"):
        strings = " ".join(re.findall(r'"(?:[^"\\\n]|\\.)*"', path.read_text()))
        assert path.parent.name == "emit" or not names & set(re.findall(r"\w+", strings)), path
