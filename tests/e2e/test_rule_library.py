"""The rule library's own tests: they pass, every rule has them, and ONNX Runtime agrees with their graphs.

`fusec test` checks numbers with our kernels and the operators' bodies. ONNX Runtime shares neither.
"""

import re

import numpy as np
import onnx
import pytest
from harness import FUSEC, ROOT, assert_same, call, run
from runtimes import run_on

LIBRARY = sorted(ROOT.glob("patterns/*/*.fuse"))
FILES = [*LIBRARY, *sorted(ROOT.glob("examples/*.fuse"))]
RUNNABLE_DOMAINS = {"", "com.microsoft"}
NEWEST_OPSET = 25  # that every tested release loads


def expectations_by_rule():
    """What follows `expect` in each test, under the rule above that test."""
    rules = {}
    for path in FILES:
        expectations = []
        text = re.sub(r"//.*", "", path.read_text())
        for rule, expected in re.findall(r"^rule\s+([\w.]+)|\bexpect\s+([^;]+);", text, re.MULTILINE):
            if rule:
                expectations = rules[rule] = []
            else:
                expectations.append(expected)
    return rules


def lowering_rules():
    """Each rule `in lower`, and whether it has a `where`."""
    text = re.sub(r"//.*", "", "".join(path.read_text() for path in FILES))
    rules = re.findall(r"^rule\s+(\w+)[^{]*\bin lower\b[^{]*\{(.*?)^\}", text, re.MULTILINE | re.DOTALL)
    return {name: bool(re.search(r"\bwhere\b", body)) for name, body in rules}


LOWERING = lowering_rules()
# Where `fusec test` has no reference kernel, test_lowering.py checks the rule against ONNX's cases or ONNX Runtime.
RULES = {rule: tests for rule, tests in expectations_by_rule().items() if tests or rule not in LOWERING}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """The folder of the graphs on which a rule fired."""
    folder = tmp_path_factory.mktemp("graphs")
    done = call(FUSEC, "test", *FILES, "--save", folder, timeout=900)
    passed = re.search(r"(\d+) passed, 0 failed", done.stdout)
    assert int(passed[1]) >= sum(map(len, RULES.values())) > 0
    return folder


@pytest.mark.parametrize("rule", RULES)
def test_rule_has_a_test_that_fires_and_a_near_miss(rule):
    kinds = {expected.startswith("unchanged") for expected in RULES[rule]}
    assert kinds == {True, False} or (kinds == {False} and LOWERING.get(rule) is False)


def test_no_rule_or_pattern_is_long():
    declarations = [each for path in LIBRARY for each in re.split(r"(?m)^(?=[a-z/])", path.read_text())]
    lengths = {
        found[1]: each.strip().count("\n")
        for each in declarations
        if (found := re.match(r"(?:rule|(?:private )?pattern) ([\w.]+)", each))
    }
    assert lengths["gelu"] == 3
    assert [name for name, length in lengths.items() if length > 15] == []


def read_feed(path):
    model = onnx.load(path)
    names = [output.name for output in model.graph.output]
    return dict(zip(names, run(model, [{}])[0], strict=True)) if names else {}


def results_of(stem):
    """The outputs of each form of one graph, but for those that hold an operator of the user's own."""
    feed, results = read_feed(f"{stem}.feed.onnx"), {}
    for form in ("before", "after", "expanded"):
        model = onnx.load(f"{stem}.{form}.onnx")
        if form == "expanded" or {node.domain for node in model.graph.node} <= RUNNABLE_DOMAINS:
            feeds = [{value.name: feed[value.name] for value in model.graph.input}]
            # Only OpenVINO has a kernel for it on the CPU, and none in half precision.
            elsewhere = any(node.op_type == "GroupNorm" for node in model.graph.node)
            if elsewhere and any(array.dtype == np.float16 for array in feed.values()):
                continue
            results[form] = (run_on("openvino", model, feeds) if elsewhere else run(model, feeds))[0]
    return results


@pytest.mark.parametrize("rule", [*RULES, "all"])
def test_onnx_runtime_agrees(saved, rule, subtests):
    stems = [str(path).removesuffix(".feed.onnx") for path in sorted(saved.glob(f"{rule}-*.feed.onnx"))]
    assert stems or rule == "all"
    stems = [stem for stem in stems if int(re.search(r"\d+$", stem)[0]) <= NEWEST_OPSET]
    for stem in stems:
        with subtests.test(stem):
            expected, *others = results_of(stem).values()
            assert others
            for actual in others:
                assert_same(expected, actual)
