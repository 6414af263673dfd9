"""What fusec says of mistakes."""

import pytest
from authoring import errors, fusec, headed, rule, with_test

pytestmark = pytest.mark.usefixtures("work")


def tower(first, step, height):
    """Patterns p0 to pHEIGHT, each made of the one before."""
    steps = [f"pattern p{i + 1}(v) = {step.format(f'p{i}')};\n" for i in range(height)]
    return rule(f"p{height}(x)") + f"pattern p0(v) = {first};\n" + "".join(steps)


DECLARE = "list it among the parameters, or define it above"
MISTAKES = {
    # Names
    rule("Sigmod(x)"): "2:7: unknown operator 'Sigmod'; did you mean 'Sigmoid'?",
    rule("sigmoid(x)"): "2:7: unknown operator 'sigmoid'; did you mean 'Sigmoid'?",
    rule("FusedMatMul(x, x)"): "2:7: unknown operator 'FusedMatMul'; did you mean 'ms.FusedMatMul'?",
    rule("acme.Thing(x)"): "2:7: unknown operator 'acme.Thing'; declare it with 'op'",
    rule("heads(x)"): "2:7: pattern 'heads' needs 'import \"lib/common.fuse\";'",
    "pattern unused(v) = Sigmod(v);": "1:21: unknown operator 'Sigmod'; did you mean 'Sigmoid'?",
    rule("Add(x, b) * b", "b"): "2:14: unknown name 'b'; list it among the parameters, or define it above",
    rule("Relu(x)", "z", "x, z"): "1:11: 'z' is unbound: nothing in the match gives it a value",
    rule("Relu(x)", "x", "x, z"): "1:11: 'z' is never used",
    rule("Relu(x)", "x", "x, x"): "1:11: 'x' is already defined",
    rule("Relu(x)", where="H > 1"): "3:9: 'H' is unbound: nothing in the match gives it a value",
    # Calls
    rule("Softmax(x, axs=1)"): "2:18: Softmax has no attribute 'axs'; did you mean 'axis'?",
    rule("Gemm(x, x, scale=1)"): "2:18: Gemm has no attribute 'scale'; it has alpha, beta, transA, transB",
    rule("Relu(x, x)"): "2:7: Relu takes at most 1 operand, not 2",
    rule("MatMul(x)"): "2:7: MatMul needs its argument 'B'",
    rule("Relu(x)", "Concat(x, x)"): "3:8: Concat needs its argument 'axis'",
    rule('Softmax(x, axis="last")'): "2:23: expected a number, but this is a string",
    rule("Softmax(x, axis=1, axis=2)"): "2:31: 'axis' is given twice",
    rule("Softmax(axis=1, x)"): "2:23: operands come before lists and named arguments",
    headed(body="a, b = Relu(x); a, b => x, x;"): "1:13: Relu does not have 2 outputs",
    rule("sqrt(x)"): "2:7: sqrt() is for numbers; the operator is Sqrt",
    rule("Relu(x)", "max(x, 0)"): "3:8: max() is for numbers; the operator is Max",
    # Types
    rule("Relu(x)", params="x: float32[B]"): "1:11: unknown name 'float32'; did you mean 'float'?",
    rule("Relu(x)", params="x: Float"): "1:11: a capitalized name stands for any type; did you mean 'float'?",
    rule("Relu(x)", params="x: T[batch]"): (
        "1:13: unknown name 'batch'; capitalize a dimension or a type, and list any other name among the parameters"
    ),
    rule("Sigmoid(x)", params="x: int64"): "2:15: this type cannot hold: Sigmoid never takes int64 here",
    rule("Add(x, b)", params="x: float, b: int64"): (
        "2:14: this type cannot hold: Add needs it to be float, like its operand 'A'"
    ),
    rule("(Equal(x, x): float)"): "2:21: this type cannot hold: Equal never gives float",
    rule("Relu((x: T[_]))", params="x: T[_,_]"): "2:16: this type cannot hold: the value is declared as T[_,_]",
    rule("Softmax(x, axis=a)", params="x, a"): (
        "2:23: 'a' is a tensor; here it would have to be a scalar, int, ints or string"
    ),
    rule("Relu(x)", where="x > 0"): (
        "3:9: expected a number, but this is a tensor; declare a one-element constant as 'scalar'"
    ),
    rule("Relu(x)", where="rank(x)"): "3:9: expected a condition, but this is a number",
    rule("Relu(x)", params="x: T = 1"): "1:15: only an optional variable has a default; write 'x?'",
    rule("Sum(xs)", "xs[0]", "xs..."): "2:11: 'xs' is a list; match it inside an expression followed by '...'",
    rule("x * a * b", params="x: any, a, b: scalar"): (
        "2:15: the scalars of a sum or product merge into one, so it takes numbers or one scalar variable"
    ),
    # Rules
    rule("x"): "2:3: a match must end in an operator, and name its first output",
    rule("Relu(x)", "x | x"): (
        "3:8: '|' chooses between patterns; use 'or' in a condition, and 'a if c else b' in a replacement"
    ),
    rule("Relu(x)", "x, x"): "3:3: this arm gives 2 values in place of 1",
    rule("Relu(x)", "_"): "3:8: '_' matches anything, but is no replacement",
    headed(body="y = Relu(x);"): "1:6: a rule needs a match, 'y = ...;', and an arm, 'y => ...;'",
    headed(body="y = Relu(x); z => x;"): "1:26: unknown name 'z'; an arm replaces a value that the match defines",
    headed("r(x, z)", "a = Relu(x); b = Neg(z); a, b => x, z;"): (
        "1:16: this cannot be found: it must always share a value with the rest of the match"
    ),
    headed() + headed(): "2:6: rule 'r' is already defined at my.fuse:1",
    headed() + headed("s(x)", "y = Relu(Neg(x)); y => x;"): (
        "2:6: rule 's' never fires: 'r' (my.fuse:1) is tried first and matches all that it does; add 'before r'"
    ),
    headed("r(x) in basics"): "1:14: unknown stage 'basics'; did you mean 'basic'?",
    headed("r(x) before gelu"): "1:18: 'gelu' is in stage basic; only the rules of one stage are ordered",
    headed("r(x) before r"): "1:6: rule 'r' would come before itself",
    headed("r(x) with defualt=off"): "1:16: unknown option 'defualt'; did you mean 'default'?",
    "stage a before basic after layout;\nstage b;": (
        "1:1: this contradicts the order in which the stages are declared"
    ),
    "stage first before simplify;": "1:1: no stage may come before 'simplify'",
    "pattern p(v) = Neg(p(v));\n" + rule("p(x)"): "1:20: pattern 'p' uses itself",
    "pattern p(v) = Neg(v);\n" + rule("p(x, x)"): "3:7: pattern 'p' takes 1 argument, not 2",
    # Operators
    "op Swish2(x) -> (y);": "1:4: an operator is declared with its domain, as in acme.Swish2",
    "op Relu(x) -> (y);": "1:4: Relu is a standard operator, and needs no declaration",
    "op a.F(x: T) {k: number} -> (y: T);": (
        "1:15: an attribute's type is int, float, string, ints or floats; "
        "attributes(Conv) stands for all those of a standard operator"
    ),
    "op a.F(x) -> (y) = a.F(x);": "1:20: the body of an operator can only use operators declared above it",
    "op a.F(x) -> (y, z) = x;": "1:4: the body must return 2 values, one for each output",
    "op a.F(x) -> (y) since 1;\nop a.G(x) -> (y) since 2;": (
        "2:4: the operators of a domain have one version: this has 2, and a.F has 1"
    ),
    "op internal.F(x) -> (y);": "1:4: an internal operator needs a body, to stand in for it where no rule takes it",
    # Tests
    with_test("x"): "2:11: a test's input has a full type, such as float[B,8]",
    with_test(body="return Relu(x);"): "2:6: a test has one 'expect': a pattern, 'rewritten' or 'unchanged'",
    with_test(body="y = Relu(x); return y; expect x;"): (
        "2:26: a graph is built, not matched: start this line with 'let'"
    ),
    with_test(body="return Relu(x); expect unchangd;"): "2:49: unknown name 'unchangd'; did you mean 'unchanged'?",
    with_test(options="with assume=nothing"): "2:36: no rule asks for assume.nothing",
    with_test(options="with target=cuda"): "2:36: unknown target 'cuda'",
    # Syntax
    headed(body="y = Relu(x) // here\n y => x;"): "1:24: expected ';' at the end of this line",
    headed(body="y = Relu(x); y -> x;"): "1:28: unexpected '->'; an arm is written 'y => ...;'",
    headed(body="y = Relu(x; y => x;"): "1:23: expected ')' or ',', found ';'",
    rule("Relu(x)", where="rank(x) = 2"): "3:17: unexpected '='; a comparison is written '=='",
    rule("Relu(x)", where="true && true"): "3:14: write 'and' for '&&'",
    rule("x ** 2"): "2:9: a power is written Pow(x, y)",
    rule("Gelu(x, approximate='tanh')"): "2:27: a string goes in double quotes",
    rule("x * 99999999999999999999"): "2:11: this number does not fit in 64 bits",
    rule("x * 1e999"): "2:11: this number is too large; write inf for infinity",
    "rule é(x) {}": "1:6: unexpected 'é': outside strings and comments, only ASCII is allowed",
    "# it's a comment\n" + headed(): "1:1: comments start with //",
    'import "a\\b.fuse";': '1:8: a backslash in a string must come before " or \\',
    'import "nothing.fuse";': "1:8: cannot read 'nothing.fuse': No such file or directory",
    'import "my.fuse";': "1:8: import cycle: 'my.fuse' leads back to this file",
    # Unterminated text
    'import "common.fuse': "1:8: this string is not closed on its line",
    "/* never closed\n" + headed(): "1:1: comments start with //",
    "rule r(x) { y = Relu(x); y => x;": "1:33: expected a statement or '}', but the file ends",
    "rule r(x) { y = Relu(": "1:22: expected an expression, but the file ends",
    # Limits
    rule("(" * 20000 + "x" + ")" * 20000): "2:9991: this expression is nested more than 200 deep",
    rule("Relu(" * 1000 + "x" + ")" * 1000): "2:4002: this expression is nested more than 200 deep",
    rule("+".join(["x"] * 100)): "2:7: a sum or product has at most 60 terms",
    tower("Relu(v)", "{0}(v) | {0}(v)", 60): "1:6: with its patterns written out, this has more than 20000 terms",
    tower("Relu(v)", "{0}({0}(v))", 60): "1:6: with its patterns written out, this is nested more than 400 deep",
    tower("Relu(v)", "{0}(v)", 1000): "1:6: with its patterns written out, this is nested more than 400 deep",
}


@pytest.mark.parametrize("text", MISTAKES, ids=lambda text: MISTAKES[text][:60])
def test_a_mistake_gets_one_message(text):
    assert errors(text) == [MISTAKES[text]]


def test_a_message_shows_the_line_and_a_caret():
    assert fusec(
        "// é\n" + headed(body='\ty = Gelu(Sigmod(x), approximate="é"); y => z;'), "check", status=1
    ).stderr == (
        "my.fuse:2:23: error: unknown operator 'Sigmod'; did you mean 'Sigmoid'?\n"
        '  rule r(x) { \ty = Gelu(Sigmod(x), approximate="é"); y => z; }\n'
        "              \t         ^~~~~~\n"
        f"my.fuse:2:57: error: unknown name 'z'; {DECLARE}\n"
        '  rule r(x) { \ty = Gelu(Sigmod(x), approximate="é"); y => z; }\n'
        "              \t                                           ^\n"
    )


def test_a_run_reports_several_errors_and_writes_nothing(work):
    broken = headed("a(x)", "y = Relu(x; y => x;") + "pattern (v) = v;\n" + headed("b(x)", "y = Relu(x); y => * x;")
    assert [error.split(":")[0] for error in errors(broken)] == ["1", "2", "3"]
    wrong = headed("a(x)", "y = Rellu(x); y => x;") + headed("b(x)", "y = Relu(x, x); y => x;") + headed("c(x, z)")
    assert [error.split(":")[0] for error in errors(wrong)] == ["1", "2", "3"]
    fusec(wrong, "-o", "out", status=1)
    fusec(wrong, "build", "-o", "out", status=1)
    assert not (work / "out").exists()


def test_only_twenty_errors_are_shown():
    stderr = fusec("".join(headed(f"r{i}(x, z)") for i in range(100)), "check", status=1).stderr
    assert stderr.count("error:") == 20
    assert stderr.endswith("only the first 20 errors are shown\n")


def test_exponential_lists_in_an_attribute_are_refused():
    steps = "".join(f"pattern p{i + 1}(v, a) = p{i}(v, [a..., a...]);\n" for i in range(60))
    found = errors(rule("p60(x, [1])") + "pattern p0(v, a) = Transpose(v, perm=a);\n" + steps)
    assert "1:6: with its patterns written out, this has more than 20000 terms" in found


def test_definitions_that_each_use_the_last_twice_stay_small():
    lines = "".join(f"d{i + 1} = Sub(d{i}, d{i}); " for i in range(100))
    text = headed("r(d0)", f"{lines}d100 => d0;")
    assert fusec(text, "--explain", timeout=60).stdout.count("producer") == 100
    assert fusec(text, "--explain", "--dot", "--rule", "r", timeout=60).stdout.count('"Sub"') == 100


TILE = "Tile(x, [2, 1])"
HIDDEN = [
    (("x", "Relu(x)", "x"), ("x", "Relu(Neg(x))", "Abs(x)")),
    (("x: T[A,B]", "Neg(Neg(x))", "x"), ("z: float[2,N]", "Neg(Neg(z))", "Abs(z)")),
    (("x", TILE, "Concat(x, x, axis=0)"), ("z", "Tile(z, [2, 1])", "Concat(z, z, axis=0)")),
    (("x, r: any", "Tile(x, r)", "x"), ("z, q: any", "Tile(z, q)", "z")),
]
REACHABLE = [
    # The earlier arm is legal only for some shapes, or in some targets.
    (("x", "Tile(x, _)", "x"), ("x", TILE, "Concat(x, x, axis=0)")),
    (("x", "Tile(x, repeats=_)", "x"), ("x", TILE, "Concat(x, x, axis=0)")),
    (("x", "Tile(x, [_, 1])", "x"), ("x", TILE, "Concat(x, x, axis=0)")),
    (("x", "Cast(x, to=_)", "x"), ("x", "Cast(x, to=bool)", "Not(Equal(x, 0))")),
    (("x", "Relu(x)", "Max(x, 0)"), ("x", "Relu(x)", "Clip(x, 0)")),
    # The patterns differ.
    (("x", "Tile(x, [1, 1])", "x"), ("x", TILE, "x")),
    (("x: T[A,A]", "Relu(x)", "x"), ("x: T[A,B]", "Relu(x)", "x")),
    (("x: const", "Relu(x)", "x"), ("x", "Relu(x)", "x")),
    # One Neg may feed both, and the earlier rule is then refused for its second reader.
    (("x, z", "PRelu(Neg(x), z)", "x"), ("x", "PRelu(Neg(x), Abs(Neg(x)))", "x")),
]


def pair(earlier, later, order=""):
    (a, b, c), (d, e, f) = earlier, later
    return headed(f"r({a})", f"y = {b}; y => {c};") + headed(f"s({d}){order}", f"y = {e}; y => {f};")


@pytest.mark.parametrize(("earlier", "later"), HIDDEN)
def test_a_hidden_rule_is_reported(earlier, later):
    assert errors(pair(earlier, later))[0].startswith("2:6: rule 's' never fires: 'r' (my.fuse:1)")


def test_a_hidden_rule_is_cured_as_the_message_says():
    assert fusec(pair(*HIDDEN[0], " before r"), "check").stderr == ""


@pytest.mark.parametrize(("earlier", "later"), REACHABLE)
def test_a_rule_that_can_fire_is_not_called_hidden(earlier, later):
    assert "never fires" not in fusec(pair(earlier, later), "check").stderr


def test_a_rule_that_keeps_an_inner_value_is_not_hidden():
    keeper = headed("s(x)", "n = Neg(x); y = Erf(n); y => n;")
    assert "never fires" not in fusec(headed("r(x)", "y = Erf(Neg(x)); y => x;") + keeper, "check").stderr
