"""The smaller words of the language: absent, else, private, because, attributes, kinds of operator, and cases."""

import re

import pytest
from authoring import build, errors, fusec, headed, rule, with_test
from harness import FUSEC, ROOT, call, check, normal, optimize, parse

pytestmark = pytest.mark.usefixtures("work")

RULES = ROOT / "tests/e2e/twins/words.fuse"


def test_the_rules_pass_their_tests():
    count = len(re.findall(r"(?m)^test ", RULES.read_text()))
    assert call(FUSEC, "test", RULES).stdout == f"{count} passed, 0 failed\n"


def test_the_search_refutes_exactly_the_wrong_ones():
    output = call(FUSEC, "refute", RULES, "--budget", "600", status=1).stdout
    verdicts = dict(re.findall(r"(?m)^\S+:\d+: ([\w.]+): (REFUTED|UNCHECKED|none found)", output))
    names = re.findall(r"(?m)^rule ([\w.]+)", RULES.read_text())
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


def test_explain_shows_an_absent_operand():
    assert re.search(r"absent +operand 1 of Clip1 is left out", fusec(rule("Clip(x, absent, 6)"), "--explain").stdout)


def test_a_private_pattern_serves_its_own_file_only():
    fusec("private pattern inner(v) = Relu(v);\npattern outer(v) = inner(inner(v));", "check", name="shared.fuse")
    fusec('import "shared.fuse";\npattern inner(v) = Tanh(v);\n' + rule("inner(outer(x))"), "check")
    (message,) = errors('import "shared.fuse";\n' + rule("inner(x)"))
    assert re.fullmatch(r"3:7: pattern 'inner' is private to \S*shared.fuse", message)


CASES = """
// Sinks a negation.
rule sink(x: float) with default=off { y = Tanh(-x); y => -Tanh(x); }
rule sink.sine(x: float) { y = Sin(-x); y => -Sin(x); }
rule rival(x: float) before sink { y = Sin(Neg(Abs(x))); y => -Sin(Abs(x)); }
rule conv_affine(x: float) in basic { y = Floor(Floor(x)); y => Floor(x); }
"""


def test_the_cases_of_a_rule_are_one_rule_to_the_optimizer():
    program = build(CASES, "-Werror")
    model = parse("""g (float[4] a, float[4] b) => (float[4] t, float[4] s, float[4] r) {
        n = Neg(a)  t = Tanh(n)  m = Neg(b)  s = Sin(m)  p = Abs(a)  o = Neg(p)  r = Sin(o) }""")
    assert not optimize(model, program=program).fired.get("sink")
    result = check(model, "--enable", "sink", "--require", "sink=2", program=program)
    assert (result.fired["sink"], result.fired["rival"]) == (2, 1)
    assert [name for name in result.report["rules"] if "." in name] == []

    conv = parse(
        "g (float[1,1,4] x) => (float[1,1,4] y) { c = Conv(x, w) y = Mul(c, k) }", w=normal(1, 1, 1), k=normal(1)
    )
    assert "Mul" in optimize(conv, program=program).ops
    assert "Mul" in optimize(conv, "--disable", "conv_affine").ops
    assert check(conv, "--only", "conv_affine").ops == {"Conv": 1}


def test_one_function_serves_convolutions_with_any_attributes():
    program = build((ROOT / "examples/conv_activation.fuse").read_text())
    windows = ['<auto_pad = "SAME_UPPER">', "<strides = [2, 2]>", '<auto_pad = "VALID">', "<pads = [1, 0, 1, 0]>", ""]
    for activations in (["Relu"] * 5, ["Relu", "Sigmoid", "Sigmoid", "Relu", "Relu"]):
        nodes = [f"c{i} = Conv{windows[i]}(x, w) y{i} = {name}(c{i})" for i, name in enumerate(activations)]
        outputs = ", ".join(f"float[1,2,?,?] y{i}" for i in range(5))
        model = parse(f"g (float[1,2,6,6] x) => ({outputs}) {{ {' '.join(nodes)} }}", w=normal(2, 2, 3, 3))
        result = check(model, "--functions", program=program)
        assert [node.op_type for node in result.model.graph.node] == ["ConvAct"] * 5


def test_why_not_follows_a_rule_into_its_steps():
    model = parse("""g (float[1,2,3,4] q, float[1,2,4,3] k) => (float[1,2,3,4] y) {
        s = MatMul(q, k)  t = Erf(s)  p = Softmax<axis = -1>(t)  y = MatMul(p, q) }""")
    result = optimize(model, "--why-not", "sdpa")
    assert result.ops == {"MatMul": 2, "Erf": 1, "Softmax": 1}
    (miss,) = result.report["rules"]["sdpa"]["near_misses"]
    assert re.search(r"sdpa_\w+: .*Erf", miss["detail"])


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
    headed("r.a(x)"): "1:6: a name with one dot is a further case of a rule; this needs 'rule r' above it",
    headed() + headed("r.a(x) in basic"): "2:6: a case has the stage and the options of 'r'",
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
