"""The words for absent operands, cases, private patterns, sets of attributes and kinds of operator."""

import re

import pytest
from authoring import errors, fusec, headed, rule, with_test
from harness import FUSEC, ROOT, call

pytestmark = pytest.mark.usefixtures("work")

RULES = ROOT / "tests/e2e/twins/words.fuse"


def test_the_rules_pass_their_tests():
    count = len(re.findall(r"(?m)^test ", RULES.read_text()))
    assert call(FUSEC, "test", RULES).stdout == f"{count} passed, 0 failed\n"


def test_the_search_refutes_exactly_the_wrong_ones():
    output = call(FUSEC, "refute", RULES, "--budget", "600", status=1).stdout
    verdicts = dict(re.findall(r"(?m)^\S+:\d+: (\w+): (REFUTED|UNCHECKED|none found)", output))
    names = re.findall(r"(?m)^rule (\w+)", RULES.read_text())
    assert verdicts == {name: "REFUTED" if name.startswith("wrong") else "none found" for name in names}


def test_a_test_fails_if_the_rule_is_refused_for_another_reason():
    text = rule("Relu(Relu(x))", "Relu(x)", where="rank(x) == 2") + "".join(
        f'test "{title}" (x: float[3]) {{ return {graph}; expect unchanged because "{reason}"; }}\n'
        for title, graph, reason in [
            ("right", "Relu(Relu(x))", "rank(x) == 2"),
            ("other", "Relu(Relu(x))", "graph output"),
            ("typo", "Tanh(Tanh(x))", "rank(x) == 2"),
        ]
    )
    output = fusec(text, "test", status=1).stdout
    assert re.findall(r'FAILED "(\w+)"', output) == ["other", "typo"]
    assert re.search(r"for another reason: my.fuse:3: .*rank\(x\) == 2", output)


def test_a_private_pattern_serves_its_own_file_only():
    fusec("private pattern inner(v) = Relu(v);\npattern outer(v) = inner(inner(v));", "check", name="shared.fuse")
    fusec('import "shared.fuse";\npattern inner(v) = Tanh(v);\n' + rule("inner(outer(x))"), "check")
    (message,) = errors('import "shared.fuse";\n' + rule("inner(x)"))
    assert re.fullmatch(r"3:7: pattern 'inner' is private to \S*shared.fuse", message)


WINDOW = "x, w: any, a: attributes"
MISTAKES = {
    rule("Conv(x, w, a)", "Relu(x, a)", WINDOW): "3:16: Relu has no attribute 'auto_pad'",
    rule(
        "Conv(x, w, a)", "x + a", WINDOW
    ): "3:12: 'a' is a set of attributes: give it to an operator, or read one as a.NAME",
    rule("Conv(x, w, a)", "x", WINDOW, "a.groups == 1"): "3:9: unknown name 'a.groups'; did you mean 'a.group'?",
    rule("Conv(x, w, a, a)", "x", WINDOW): "2:21: a call that is matched has one variable for its other attributes",
    rule("Conv(x, w, ...)", "Conv(x, w, ...)", "x, w"): (
        "3:19: to pass a node's attributes on, name them with a parameter of the type 'attributes'"
    ),
    rule("Conv(x, w) + a", "x", WINDOW): "2:20: 'a' is a set of attributes, not a tensor",
    rule("Conv(x, w)", "Conv(x, w, a)", WINDOW): "1:19: 'a' is unbound: nothing in the match gives it a value",
    "op a.B(x: T) {w: attributes(Conv), group: int} -> (y: T);": "1:36: the attribute 'group' is declared twice",
    rule(
        "f(x)", params="x: any, f: op(elemntwise)"
    ): "1:22: unknown operator 'elemntwise'; did you mean 'elementwise'?",
    rule("f(x, perm=_)", params="x: any, f: op(elementwise)"): "2:7: no operator that 'f' stands for fits this call",
    rule("Relu(x) if true"): "2:7: 'if' computes a value, so it cannot be matched; a condition goes after 'where'",
    rule("Relu(x)", "x if 1 else x"): "3:13: expected a condition, but this is a number",
    headed(body="y = Relu(x); let z... = x; y => z;"): "1:30: a name made by 'let' has no type, no '?' and no '...'",
    with_test(body='return Relu(x); expect x because "no";'): (
        "2:59: a reason is some of the words in which the rule above is refused, after 'expect unchanged'"
    ),
}


@pytest.mark.parametrize("text", MISTAKES)
def test_a_mistake_is_named(text):
    assert errors(text)[0] == MISTAKES[text]
