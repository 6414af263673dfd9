"""What patterns and conditions match. The cases are the tests of the files in matching/."""

import re
from pathlib import Path

import pytest
from authoring import errors, fusec, rule
from harness import FUSEC, ROOT, call

pytestmark = pytest.mark.usefixtures("work")

CASES = Path(__file__).parent / "matching"
ALL_RULES = "".join(path.read_text() for path in [*sorted(CASES.glob("*.fuse")), ROOT / "examples/qdq.fuse"])


def test_every_case_matches_or_not_as_it_says():
    count = sum(path.read_text().count("\ntest ") for path in CASES.glob("*.fuse"))
    assert call(FUSEC, "test", "--no-stdlib", CASES).stdout.endswith(f"{count} passed, 0 failed\n")


def without_tests(text):
    return re.sub(r"(?ms)^test .*?^}\n", "", text)


def verdicts(text, *flags, status):
    output = fusec(text, "refute", "--no-stdlib", *flags, status=status).stdout
    return dict(re.findall(r"(?m)^\S+:\d+: (\w+): (REFUTED|UNCHECKED|none found)", output))


def rules_of(text):
    return {match[1]: match[0] for match in re.finditer(r"(?ms)^rule (\w+).*?^}\n", text)}


def test_refute_fires_every_rule_without_its_tests_and_accuses_none():
    text = without_tests(ALL_RULES)
    assert verdicts(text, "--budget", "400", status=0) == dict.fromkeys(rules_of(text), "none found")


# A rule, and a change that makes it wrong.
TWINS = [
    ("transposed", "all(w == Transpose(w)), ", ""),
    ("transposed", "w == Transpose(w)", "w == -Transpose(w)"),
    ("identity", "w == EyeLike(w)", "w == 2 * EyeLike(w)"),
    ("in_range", "within(w, low, high)", "w >= low"),
    ("inverse", "all(near(b, 1 / a, 1e-6)), ", ""),
    ("no_offset", "zero == 0", "zero >= 0"),
    ("signs", "[-1, 1]", "[-1, 1, 2]"),
    ("dominated", "all(a >= b)", "any(a >= b)"),
    ("qdq_conv", " and near(b_scale, x_scale * w_scale, 1e-6)", ""),
    ("qdq_conv", "b_scale, x_scale * w_scale", "b_scale, w_scale"),
    ("qdq_conv", "symmetric(w, w_scale, w_zero, axis, -4)", "(rank(w_scale) == 0 or axis == -4) and all(w_zero >= 0)"),
    ("shifted", "beta - mean", "beta + mean"),
    ("less_a_scalar", "x - c", "x + c"),
    ("signed_gelu", "Erf(x /", "Erf(-x /"),
    ("qdq_matmul", "axis, -1)", "axis, -2)"),
]


def test_refute_catches_the_twins_that_drop_a_condition():
    text = without_tests(ALL_RULES)
    rules, twins = rules_of(text), {}
    for number, (name, right, wrong) in enumerate(TWINS):
        assert right in rules[name]
        twins[f"{name}_{number}"] = rules[name].replace(right, wrong).replace(name, f"{name}_{number}", 1)
    for each in rules.values():
        text = text.replace(each, "")
    assert verdicts(text + "".join(twins.values()), status=1) == dict.fromkeys(twins, "REFUTED")


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("all(x == 0, x == 1)", "all() takes one condition on the elements of constants"),
        ("any(rank(x))", "expected a condition, but this is a number"),
        ('all(x == "one")', "expected a number, but this is a string"),
        ("all(near(x, x, x))", "expected a number, but this is a tensor"),
        ("all(proved(x > 0))", "expected a number, but this is a tensor"),
        ("x * x == x", "or use all() or any()"),
    ],
)
def test_a_mistake_in_a_condition_on_elements(condition, message):
    (error,) = errors(rule("Relu(x)", where=condition), "--no-stdlib")
    assert message in error


def test_a_pattern_of_a_new_word_keeps_its_meaning():
    patterns = "pattern all(v) = rank(v) == 2;\npattern any(v) = Tanh(v);\n"
    fusec(patterns + rule("any(x)", "any(x)", "x: any", where="all(x)"), "check", "--no-stdlib")


def test_explain_shows_that_weights_are_read_last():
    text = fusec(rule("Relu(x)", where="all(x > 0), rank(x) == 2"), "--explain", "--no-stdlib").stdout
    assert re.findall(r"guard +(.*)", text) == ["rank(x) == 2", "all(x > 0)"]


@pytest.mark.parametrize(
    ("match", "message"),
    [
        ("odd(Cos(x))", "Cos is not an odd function"),
        ("even(Relu(x))", "Relu is not an even function"),
        ("Relu(odd(x))", "odd() takes the call of an operator on one tensor, such as Erf(x)"),
    ],
)
def test_only_the_table_says_what_is_odd_or_even(match, message):
    (error,) = errors(rule(match), "--no-stdlib")
    assert error.endswith(message)


def test_two_spellings_of_one_sum_may_each_have_a_rule():
    first = rule("Relu(a - b)", "Abs(a)", "a, b")
    fusec(first + rule("Relu(a + -b)", "Abs(a)", "a, b").replace("rule r", "rule s"), "check", "--no-stdlib")


def test_explain_shows_the_signs_of_a_sum():
    text = fusec(rule("a + (b - c) - 1", "a", "a, b, c"), "--explain", "--no-stdlib").stdout
    assert re.search(r"each way to read it as -scalar1 \+ term\d \+ term\d - term\d\n", text)


def test_a_further_root_is_found_through_many_differences():
    chain = "Tanh(" * 6 + "x" + " - 1)" * 6
    fusec(f"rule r(x) {{ p = {chain}; q = Relu(x); p, q => x, x; }}", "check", "--no-stdlib")
