"""Warnings and -Werror, and the mistakes in patterns that nothing uses."""

import re

import pytest
from authoring import errors, fusec, headed, rule
from harness import FUSEC, ROOT, call

pytestmark = pytest.mark.usefixtures("work")


def warnings(text, *flags):
    """Each as 'line:column: message'."""
    stderr = fusec(text, "check", *flags, timeout=60).stderr
    return [f"{place}: {message}" for place, message in re.findall(r"^\S+?:(\d+:\d+): warning: (.*)", stderr, re.M)]


UNDECLARED = "assumption 'tidy' is not declared; add 'assume tidy;' under a comment that says what it means"
WARNINGS = {
    "pattern p(v) = Relu(v);\n" + headed(): ["1:9: pattern 'p' is never used"],
    "pattern p(v) = Relu(v);\npattern q(v) = p(v);\n" + headed(): [
        "1:9: pattern 'p' is never used",
        "2:9: pattern 'q' is never used",
    ],
    "pattern p(v) = Relu(v);": [],
    "private pattern p(v) = Relu(v);": ["1:17: pattern 'p' is never used"],
    "private pattern p(v) = Relu(v);\npattern q(v) = p(v);": [],
    "pattern p(v, w) = Relu(v);\n" + rule("p(x, 1)"): ["1:14: 'w' is never used"],
    "pattern p(v, _w) = Relu(v);\n" + rule("p(x, 1)"): [],
    "pattern p(v) { let k = 2; return v; }\n" + rule("Relu(x)", "p(x)"): ["1:20: 'k' is never used"],
    "pattern p(f, v) = f(v);\n" + rule("p(Relu, x)"): [],
    "pattern t() = float | double;\ntarget chip extends onnx { also Cos(t()); }": [],
    rule("Add(x, b)", params="x, b"): [
        "1:11: 'b' is matched but never used; write _ for an operand that does not matter"
    ],
    rule("Add(x, b)", params="x: any, b: const"): [],
    rule("Add(x, b)", "Relu(y)", "x, b"): [],
    rule("Relu(x)", where="assume.tidy"): [f"3:9: {UNDECLARED}"],
    rule("Relu(x)", where="option.tidy"): [f"3:9: {UNDECLARED}"],
    rule("Relu(x)", where="assume.finite_maksed"): [
        "3:9: assumption 'finite_maksed' is not declared; did you mean 'finite_masked'?"
    ],
    "assume tidy;": ["1:8: assumption 'tidy' has no comment above it to say what is taken for granted"],
    "// All is tidy.\nassume tidy;\n" + rule("Relu(x)", where="assume.tidy"): [],
}


@pytest.mark.parametrize("text", WARNINGS)
def test_warning(text):
    assert warnings(text) == WARNINGS[text]


@pytest.mark.parametrize("command", [["check"], ["test"], ["refute"], ["--explain"], ["-o", "out"], ["build", "-oout"]])
def test_werror_stops_every_command(command, work):
    done = fusec(rule("Relu(x)", where="assume.tidy"), *command, "-Werror", status=1)
    assert done.stderr.startswith(f"my.fuse:3:9: error: {UNDECLARED} [-Werror]\n")
    assert done.stdout == "" and not (work / "out").exists()


def test_a_warning_alone_stops_nothing(work):
    done = fusec(rule("Relu(x)", where="assume.tidy"), "-o", "out")
    assert done.stderr == f"my.fuse:3:9: warning: {UNDECLARED}\n    where assume.tidy;\n          ^~~~~~~~~~~\n"
    assert (work / "out/rules.c").exists()
    assert fusec(headed(), "check", "-Werror").stderr == ""
    assert "-Werror" in fusec(headed(), "check", "-Wall", status=2).stderr


def test_a_users_import_is_warned_about(work):
    (work / "other.fuse").write_text("assume tidy;")
    assert fusec('import "other.fuse";', "check").stderr.startswith("other.fuse:1:8: warning:")


def test_the_library_is_warned_about_only_as_an_input(work):
    library = work / "share/fusec/patterns"
    library.mkdir(parents=True)
    (library / "sloppy.fuse").write_text("assume tidy;")
    (work / "bin").mkdir()
    (work / "bin/fusec").write_bytes(FUSEC.read_bytes())
    (work / "bin/fusec").chmod(0o755)
    (work / "my.fuse").write_text('import "sloppy.fuse";')
    assert call(work / "bin/fusec", "check", "-Werror", "my.fuse").stderr == ""
    assert "warning" in call(work / "bin/fusec", "check", library).stderr


def test_the_examples_have_no_warning():
    for example in sorted(ROOT.glob("examples/**/*.fuse")):
        call(FUSEC, "check", "-Werror", example)


def rival(name, params, match, where="", order=""):
    return headed(f"{name}({params}){order}", f"y = {match}; {where and f'where {where}; '}y => Abs(x) + {ord(name)};")


OVERLAPPING = [
    (("x", "Relu(Neg(x))"), ("x", "Relu(x)")),
    (("x", "Relu(x) | Tanh(x)"), ("x: any, f: op(Erf, Tanh)", "f(x)")),
    (("x", "Sub(Neg(x), _)"), ("x", "Sub(_, Relu(x))")),
    (("x", "Max(Neg(x), 0)"), ("x", "Max(0, x)")),
    (("x", "Relu(Cast?(Neg(x), to=_))"), ("x", "Relu(Neg(x))")),
    (("x: T[_,4]", "Relu(x)"), ("x: float[..., H]", "Relu(x)")),
    (("x", "Softmax(x, axis=0|1)"), ("x", "Softmax(x, axis=1)")),
    (("x", "LeakyRelu(x)"), ("x: any, a: scalar", "LeakyRelu(x, alpha=a)", "a > 0")),
    (("x", "2 * Relu(x) * Tanh(x)"), ("x: any, c: scalar", "x * c")),
    (("x", "Sub(Relu(x), Tanh(x))"), ("x", "Relu(x) - _")),
    (("x", "odd(Erf(x))"), ("x", "Erf(x)")),
    (("x", "Add(Relu(x), 1)"), ("x", "1 + x")),
    (("x: any, b?: const", "Relu(Neg(x) + b)"), ("x", "Relu(Neg(x))")),
    (("x: any, zs...: const", "Concat(x, zs..., axis=0)"), ("x", "Concat(x, _, _, axis=0)")),
    (("x", "Relu(x)", "rank(x) == 2"), ("x", "Relu(x)")),
    (("x", "Relu(x)", "rank(x) > 1"), ("x", "Relu(x)", "rank(x) < 4")),
]
APART = [
    (("x", "Relu(Neg(x))"), ("x", "Relu(Abs(x))")),
    (("x", "Relu(Neg(x))"), ("x: const", "Relu(x)")),
    (("x: float", "Relu(x)"), ("x: (double|float16)", "Relu(x)")),
    (("x: T[_,_]", "Relu(x)"), ("x: T[_,_,_, ...]", "Relu(x)")),
    (("x: T[N,N]", "Relu(x)"), ("x: T[2,3]", "Relu(x)")),
    (("x", "Tile(x, [1, 2])"), ("x", "Tile(x, [2, 1])")),
    (("x", "LeakyRelu(x)"), ("x", "LeakyRelu(x, alpha=0.5)")),
    (("x", "Conv(x, _)"), ("x: any, b: const", "Conv(x, _, b)")),
    (("x", "Concat(x, _, axis=0)"), ("x", "Concat(x, _, _, axis=0)")),
    (("x", "x * 2"), ("x", "x * 3")),
    (("x", "x + 2"), ("x", "x - 2")),
    (("x", "Relu(x) + Tanh(x)"), ("x", "Relu(x) - Tanh(x)")),
    (("x", "x * Sigmoid(x)"), ("x", "x * Tanh(x)")),
    (("x", "Sub(x, x)"), ("x", "Sub(x, Neg(x))")),
    (("x", "x * Sigmoid(x)"), ("x", "Relu(x) * _")),
    (("x", "Relu(x)", "rank(x) == 2"), ("x", "Relu(x)", "rank(x) == 3")),
    (("x", "Relu(x)", "rank(x) == 2"), ("x: T[_,_,_]", "Relu(x)")),
    (("x", "Relu(x)", "static(x)"), ("x", "Relu(x)", "not static(x)")),
    (("x", "Relu(x)", "target.ort"), ("x", "Relu(x)", "not target.ort")),
    (("x: any, a: int", "Softmax(x, axis=a)", "a != -1"), ("x", "Softmax(x, axis=-1)")),
    (("x: any, b?: const", "Conv(x, _, b)", "has(b)"), ("x", "Conv(x, _)")),
]
CURE = "can match at the same node, and no order is stated; add 'after r' to keep the present one, or 'before r'"


@pytest.mark.parametrize(("a", "b"), OVERLAPPING + APART)
def test_overlap(a, b):
    expected = [f"2:6: rules 's' and 'r' (my.fuse:1) {CURE}"] if (a, b) in OVERLAPPING else []
    assert warnings(rival("r", *a) + rival("s", *b), "--no-stdlib") == expected
    assert warnings(rival("r", *b) + rival("s", *a), "--no-stdlib") == expected


@pytest.mark.parametrize("cure", [" after r", " before r", " in simplify"])
def test_an_overlap_is_cured(cure):
    assert warnings(rival("r", "x", "Erf(x)") + rival("s", "x", "Erf(x)", order=cure), "--no-stdlib") == []


def test_an_order_through_a_third_rule_is_stated():
    between = rival("m", "x", "Tanh(x)", order=" before s after r")
    assert warnings(rival("r", "x", "Erf(x)") + rival("s", "x", "Erf(x)") + between) == []


def test_an_overlap_with_the_library_is_shown_in_the_users_file():
    gelu = headed("a(x) in basic", "y = 0.5 * x * (1 + Erf(x / sqrt(2))); y => Gelu(x);")
    [warning] = warnings(gelu)
    assert warning.startswith("1:6: rules 'a' and 'gelu' (recognize/") and "add 'before gelu' to keep" in warning
    assert warnings(headed("a(x) in lower", "y = Softmax(x, axis=_); y => Exp(x);")) == []


WRONG_PATTERNS = {
    "pattern p(v) = Relu(v, v) | Tanh(v);": "1:16: Relu takes at most 1 operand, not 2",
    "pattern p(v) = Softmax(v, axsi=1);": "1:27: Softmax has no attribute 'axsi'; did you mean 'axis'?",
    "pattern p(value) = Relu(valeu);": "1:25: unknown name 'valeu'; did you mean 'value'?",
    "pattern p(v) = rnak(v) == 3;": "1:16: unknown pattern or function 'rnak'; did you mean 'rank'?",
    "pattern p(f, v) = f(Neg(v, v));": "1:21: Neg takes at most 1 operand, not 2",
    "pattern p(v) = Relu(p(v));": "1:21: pattern 'p' uses itself",
    "pattern p(v) { d = Neg(v); return Relu(v); }": "1:16: 'd' is never used",
    "pattern p(v) { where H > 1; return Relu(v); }": "1:22: 'H' is unbound: nothing in the match gives it a value",
    "pattern p(v) = q(v, v);\npattern q(v) = v;": "1:16: pattern 'q' takes 1 argument, not 2",
    "pattern p() = float | doubel;": "1:23: unknown element type 'doubel'; did you mean 'double'?",
}


@pytest.mark.parametrize("text", WRONG_PATTERNS)
def test_an_unused_pattern_is_checked(text):
    assert WRONG_PATTERNS[text] in warnings(text)
    assert errors(text, "-Werror") == [f"{WRONG_PATTERNS[text]} [-Werror]"]


def test_a_misspelt_operator_in_an_unused_pattern_is_an_error():
    assert errors("pattern p(v) = Tahn(v);") == ["1:16: unknown operator 'Tahn'; did you mean 'Tanh'?"]


def test_an_unused_pattern_that_is_right_for_some_arguments_has_no_error():
    text = """
        pattern matched(v) = Relu(v) | Max(v, 0);
        pattern formula(a, b) { let gap = a - b; return when(gap > 0, gap, -gap); }
        pattern applied(f, v, axes) = f(v, [0], keepdims=0, axes=axes);
        pattern about(v, a, b) = v * near(1, a * b);
        pattern twice(v, k) { d = Softmax(v * k, axis=k); where k > 0; return d; }
        pattern each(xs) = Concat(Relu(xs)..., axis=0);
        pattern squares(ns) = [(ns * ns)...];
        pattern typed(v, t, sizes) = (v: t[sizes..., 4]);
        pattern pooled(v, rest) = MaxPool(v, rest);
        pattern ungrouped(window) = window.group == 1;
        pattern bare(v, w) = Conv(v, w, absent, ...);
        pattern floats() = float | double;
        pattern more() = floats() | sequence;
        pattern unsure() = assume.nonempty;
    """
    assert fusec(text, "check").stderr == ""


NOT_HIDDEN = [
    # These pass over a node on which they have fired, or which they made.
    headed("r(x)", "y = Relu(x); y => Abs(y);") + headed("s(x)", "y = Relu(x); y => Abs(y);"),
    headed("r(x) with repeat=off", "y = Relu(x); y => Relu(Abs(x));")
    + headed("s(x)", "y = Relu(x); y => Relu(Abs(x));"),
    # Only a rule that reads `version` matches a Softmax of several axes.
    headed("r(x)", "y = Softmax(x, axis=_); y => x;")
    + headed("s(x)", "y = Softmax(x, axis=_); where version(y) < 13; y => x;"),
    headed("r(x)", "y = Relu(x) + Erf(x); y => Abs(x);") + headed("s(x)", "y = Relu(x) - Erf(x); y => Abs(x);"),
    headed("r(x)", "y = x + 2; y => Abs(x);") + headed("s(x)", "y = x - 2; y => Abs(x);"),
    # `x * 1` also matches a bare x.
    headed("r(x: any, c: scalar)", "y = Relu(x * c); y => Abs(x);") + headed("s(x)", "y = Relu(x * 1); y => Abs(x);"),
]


@pytest.mark.parametrize("text", NOT_HIDDEN)
def test_never_fires_is_not_said_without_proof(text):
    assert "never fires" not in fusec(text, "check").stderr
