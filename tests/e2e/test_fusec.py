"""fusec as a rule's author meets it: its messages, its C, and the optimizers that it builds."""

import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import onnx
import pytest
from harness import BUILD, EXPORTS, FUSEC, MODELS, ROOT, call, check, normal, optimize, parse

SWIGLU = ROOT / "examples/swiglu.fuse"
LIBRARY = sorted(ROOT.glob("patterns/*/*.fuse"))


@pytest.fixture(autouse=True)
def work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def fusec(text, *words, name="my.fuse", **options):
    with open(name, "wb") as file:
        file.write(text if isinstance(text, bytes) else text.encode())
    return call(FUSEC, *words, name, **options)


def errors(text, *flags):
    """Each as 'line:column: message'."""
    stderr = fusec(text, "check", *flags, status=1, timeout=60).stderr
    return [f"{place}: {message}" for place, message in re.findall(r"^\S+?:(\d+:\d+): error: (.*)", stderr, re.M)]


def build(text, *flags):
    fusec(text, "build", "-o", "myopt", *flags)
    return os.path.abspath("myopt")


def rule(match, arm="x", params="x", where=None):
    guard = f"  where {where};\n" if where else ""
    return f"rule r({params}) {{\n  y = {match};\n{guard}  y => {arm};\n}}\n"


def headed(head="r(x)", body="y = Relu(x); y => x;"):
    return f"rule {head} {{ {body} }}\n"


def with_test(inputs="x: float[2]", options="", body="return Relu(x); expect x;"):
    return headed() + f'test "t" ({inputs}) {options}{{ {body} }}'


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
        "3:8: '|' chooses between patterns; use 'or' in a condition, and when() in a replacement"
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
    "op a.F(x: T) {k: number} -> (y: T);": "1:15: an attribute's type is int, float, string, ints or floats",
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


def test_a_hidden_rule_is_cured_as_the_message_says():
    fusec(headed() + headed("s(x) before r", "y = Relu(Neg(x)); y => x;"), "check")


def test_an_import_cycle_and_a_long_chain_are_refused(work):
    (work / "a.fuse").write_text('import "b.fuse";')
    (work / "b.fuse").write_text('// back\nimport "a.fuse";')
    assert errors('import "a.fuse"; // top') == ["2:8: import cycle: 'a.fuse' leads back to this file"]
    for i in range(70):
        (work / f"{i}.fuse").write_text(f'import "{i + 1}.fuse";')
    assert errors('import "0.fuse";') == ["1:8: imports are nested more than 64 deep"]


def test_imports_are_found_beside_the_file_then_on_the_path_and_read_once(work):
    for folder in ("near", "far"):
        (work / folder).mkdir()
    (work / "far/base.fuse").write_text("pattern twice(v) = Neg(Neg(v));" + headed("base(x)"))
    (work / "near/a.fuse").write_text('import "b.fuse"; import "base.fuse";')
    (work / "near/b.fuse").write_text('import "base.fuse";')
    text = 'import "near/a.fuse";\n' + rule("twice(x)")
    assert "cannot read 'base.fuse'" in errors(text)[0]
    fusec(text, "-I", "far", "--no-stdlib", "-o", "out", "--depfile", "deps")
    assert (work / "deps").read_text() == "out/matchers.c: my.fuse near/a.fuse near/b.fuse far/base.fuse\n"


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ([], 2, "no .fuse file is given"),
        (["build", SWIGLU], 2, "-o must say where the output goes"),
        (["check", SWIGLU, "--dot"], 2, "--dot goes with --explain, and --explain with no other command"),
        (["check", "none.fuse"], 1, "none.fuse: No such file or directory"),
        (["check", "."], 1, ".: Is a directory"),
        (["--explain", SWIGLU, "--rule", "swigl"], 1, "no rule is named 'swigl'; did you mean 'swiglu'?"),
        (["test", ROOT / "patterns/lib/stages.fuse"], 1, "there is no test block to run"),
        (["--explain", ROOT / "patterns/lib/stages.fuse"], 1, "there is no rule to explain"),
    ],
)
def test_a_bad_command_is_refused(words, status, message):
    assert call(FUSEC, *words, status=status).stderr.splitlines()[0] == f"fusec: {message}"


def test_a_model_is_not_taken_for_rules():
    assert "this is not UTF-8 text" in call(FUSEC, "check", EXPORTS[0], status=1).stderr


def test_build_does_not_write_over_its_source(work):
    assert "would replace" in fusec(headed(), "build", "-o", "./my.fuse", status=1).stderr
    assert (work / "my.fuse").read_text() == headed()


# ---- The C


def sources(folder):
    return {path.name: path.read_bytes() for path in sorted(folder.iterdir())}


def test_the_c_depends_on_neither_the_folder_nor_the_order_of_the_files(work):
    shutil.copytree(ROOT / "patterns", work / "elsewhere")
    call(FUSEC, "--no-stdlib", *LIBRARY, "-o", "a")
    call(FUSEC, "--no-stdlib", *sorted((work / "elsewhere").rglob("*.fuse"), reverse=True), "-o", "b")
    assert list(sources(work / "a")) == ["matchers.c", "rules.c"]
    assert sources(work / "a") == sources(work / "b")


@pytest.mark.parametrize("piece", ["Sub(Relu(x) | Tanh(x) | Neg(x), {})", "Cast?({}, to=_)", "Max(Relu(x) * x, {})"])
def test_the_c_grows_linearly_with_choices_that_multiply(piece, work):
    def lines(count):
        match = "x"
        for _ in range(count):
            match = piece.format(match)
        fusec(rule(f"Erf({match})"), "--no-stdlib", "-o", "out")
        return sum(text.count(b"\n") for text in sources(work / "out").values())

    small, medium, large = lines(20), lines(40), lines(80)
    assert 0 < large - medium <= 2.1 * (medium - small)


def test_the_c_has_no_warnings_under_gcc_or_clang():
    call(FUSEC, "--no-stdlib", *LIBRARY, *ROOT.glob("examples/*.fuse"), "-o", ".")
    for compiler in ("gcc", "clang"):
        flags = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only", f"-I{BUILD}/include/fusec"]
        call(compiler, *flags, "matchers.c", "rules.c")


HOSTILE = r"*/ \" \\ %s%n ??/ <b>&amp; $(touch ran) é"
HOSTILE_VALUE = r'*/ " \ %s%n ??/ <b>&amp; $(touch ran) é'
HOSTILE_RULES = f"""
domain own = "{HOSTILE}";
op own.Tag(int: T[Dims...]) {{default: string = "{HOSTILE}", m: string}} -> (s: T[Dims...]) = Relu(int);
// {HOSTILE} \\
rule main(root, NULL: any, goto: int) {{ // ??/
  fail = Concat(root, NULL, axis=goto); // \\
  m = Relu(fail);
  where "{HOSTILE}" != "";
  m => own.Tag(fail, m="{HOSTILE}");
}}
test "{HOSTILE}" (s, m: float[2]) {{
  return Relu(Concat(s, m, axis=0));
  expect own.Tag(_, m="{HOSTILE}");
}}
"""


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_any_text_and_any_name_stay_text_in_c(compiler, work):
    options = {
        "name": 'a "b" \\ $(touch ran) ??).fuse',
        "env": {**os.environ, "CC": f"{compiler} -Wall -Wextra -Werror"},
    }
    assert fusec(HOSTILE_RULES, "test", "--no-stdlib", **options).stdout == "1 passed, 0 failed\n"
    fusec(HOSTILE_RULES, "build", "--no-stdlib", "-o", "my opt;", **options)
    model = parse("g (float[2] a, float[2] b) => (float[4] y) { c = Concat<axis=0>(a, b) y = Relu(c) }")
    node = optimize(model, program=work / "my opt;").model.graph.node[-1]
    assert (node.domain, node.attribute[0].s.decode()) == (HOSTILE_VALUE, HOSTILE_VALUE)
    assert not (work / "ran").exists()


def drawn_texts(dot):
    done = subprocess.run(["dot", "-Tsvg"], input=dot, capture_output=True, text=True, check=True)
    assert done.stderr == ""
    pictures = [ElementTree.fromstring("<?xml" + text) for text in done.stdout.split("<?xml")[1:]]
    return [[text.text for text in picture.iterfind(".//{*}text")] for picture in pictures]


def test_any_text_stays_text_in_a_picture():
    rule_picture, tree = drawn_texts(fusec(HOSTILE_RULES, "--explain", "--dot", "--no-stdlib").stdout)
    assert {"rule main", "Concat", "own.Tag", f'm="{HOSTILE}"'} < set(rule_picture)
    assert tree == ["stage custom", "Relu", "operand 0 is Concat", "main"]


def test_every_library_rule_is_explained_and_drawn():
    names = sorted(optimize(EXPORTS[0]).report["rules"])
    assert sorted(re.findall(r"^(\w+)   stage", call(FUSEC, "--explain", *LIBRARY).stdout, re.M)) == names
    pictures = drawn_texts(call(FUSEC, "--explain", "--dot", *LIBRARY).stdout)
    assert sorted(text[5:] for texts in pictures for text in texts if text.startswith("rule ")) == names


def test_explain_shows_choices_guards_arms_and_sharing():
    first = rule("Erf(Relu(x) | Tanh(x))", "x", where="rank(x) == 2")
    text = fusec(first + headed("s(x)", "y = Erf(Neg(x)); y => x;"), "--explain", "--no-stdlib", "--rule", "r").stdout
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert lines[:2] == ["r stage custom root Erf", "shares [Erf] with s"]
    steps = [line.split(" ", 1)[1] for line in lines[2:]]
    assert [step for step in steps if step.split()[1] in ("choice", "or", "guard", "arm")] == [
        "my.fuse:2 choice t4 is Relu(x)",
        "my.fuse:2 or t4 is Tanh(x)",
        "my.fuse:3 guard rank(x) == 2",
        "my.fuse:4 arm 1 y => x;",
    ]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("  ", "\t").encode(),
        lambda text: text.replace("SiLU", "SïLÜ ✓").encode(),
        lambda text: text.replace("SiLU", "SïLÜ").encode("latin-1"),
        lambda text: text.rstrip().encode(),
        lambda text: (text + "// the end").encode(),
    ],
    ids=["crlf", "cr", "bom", "tabs", "accents", "latin-1", "no last newline", "last comment"],
)
def test_a_file_reads_the_same_however_it_was_saved(change):
    text = SWIGLU.read_text()
    assert fusec(change(text), "--explain").stdout == fusec(text, "--explain").stdout != ""
    assert errors(change(text.replace("op acme.", "op ")))[0].startswith("11:4: ")


def test_cc_chooses_the_compiler_and_no_shell_reads_it(work):
    (work / "tmp").mkdir()
    for compiler, message in [
        ("no-such-cc; touch ran", "cannot run no-such-cc;: No such file or directory"),
        ("false", "the C compiler failed; CC chooses another"),
    ]:
        environment = {**os.environ, "CC": compiler, "TMPDIR": str(work / "tmp")}
        assert call(FUSEC, "build", SWIGLU, "-o", "out", status=1, env=environment).stderr == f"fusec: {message}\n"
    assert sorted(work.rglob("*")) == [work / "tmp"]


# ---- Tests and optimizers of one's own


def test_the_examples_pass_their_tests():
    assert call(FUSEC, "test", *ROOT.glob("examples/*.fuse")).stdout.endswith(" passed, 0 failed\n")


def test_swapped_operands_fail_by_their_numbers():
    stdout = fusec(SWIGLU.read_text().replace("acme.SwiGLU(a, b)", "acme.SwiGLU(b, a)"), "test", status=1).stdout
    assert re.fullmatch(
        r'my.fuse:19: FAILED "the factors come in any order" \(rule swiglu, opset 13, target ort\)\n'
        r"  the numbers change: output 1 is off by up to [0-9.]+, and 0.0001 is allowed\n1 passed, 1 failed\n",
        stdout,
    )


SOFT_CAP = """
op acme.SoftCap(x: T[...]) {cap: float} -> (y: T[...]) since 3 = cap * Tanh(x / cap);
rule soft_cap(x: any, c: scalar) { y = c * Tanh(x / c); y => acme.SoftCap(x, cap=c); }
"""


def test_a_failed_test_says_why():
    failures = {
        "return Tanh(x / 50) * 30; expect rewritten;": "my.fuse:3: expected c again, which is 30; found 50",
        "return Tanh(x / 50) * 50.0001; expect rewritten;": "expected c again, which is 50.0001; found 50",
        "let t = Tanh(x / 5); return t * 5, t; expect rewritten;": "of Tanh (float[N]) is also a graph output",
        "return Relu(x); expect rewritten;": "the rule does not fire, and nothing in the graph comes near it",
        "return Tanh(x / 5) * 5; expect acme.SoftCap(x, cap=3);": "has cap=5; the rule wants 3",
        "return Tanh(x / 5) * 5; expect unchanged;": "the rule fires, but the graph should stay unchanged",
    }
    text = SOFT_CAP + "".join(f'test "t" (x: float[N]) {{ {body} }}\n' for body in failures)
    lines = fusec(text, "test", "--no-stdlib", status=1).stdout.splitlines()
    assert [line[-len(why) :] for line, why in zip(lines[1::2], failures.values(), strict=True)] == [*failures.values()]


def test_a_symbolic_size_is_no_attribute():
    text = rule("Cosh(x)", "LeakyRelu(x, alpha=N)", "x: T[N]") + 'test "t" (x: float[B]) { return Cosh(x); expect x; }'
    assert "LeakyRelu needs a fixed alpha, not the size B" in fusec(text, "test", "--no-stdlib", status=1).stdout


def test_nodes_with_different_attributes_share_a_function():
    model = parse(
        """g (float[N] x) => (float[N] y) <float one = {1.5}, float two = {2.5}> {
            a = Div(x, one) b = Tanh(a) c = Mul(b, one)
            d = Div(c, two) e = Tanh(d) f = Mul(e, two)
            h = Div(f, one) i = Tanh(h) y = Mul(i, one) }"""
    )
    result = check(model, "--functions", program=build(SOFT_CAP))
    assert [node.op_type for node in result.model.graph.node] == ["SoftCap"] * 3
    assert {entry.domain: entry.version for entry in result.model.opset_import} == {"": 17, "acme": 3}


def test_swiglu_fuses_real_llama_exports():
    program = build(SWIGLU.read_text())
    for name in ("llama-script17.onnx", "llama-dynamo18.onnx"):
        result = check(MODELS / name, "--functions", program=program)
        assert result.ops["SwiGLU"] == result.fired["swiglu"] == 2
        assert [(function.domain, function.name) for function in result.model.functions] == [("com.acme", "SwiGLU")]
        assert result.fired["rms_norm"] > 0
    alone = optimize(MODELS / "llama-script17.onnx", program=build(SWIGLU.read_text(), "--no-stdlib"))
    assert list(alone.report["rules"]) == ["swiglu"]


FEATURES = """
import "common.fuse";
stage first before basic;
stage second after basic;
stage last;
op own.Both(xs...: T[Dims...]) -> (low: T[Dims...], high?: T[Dims...]) = Min(xs...), Max(xs...);

rule pack(x: any, wq, wk, wv: const T[H,E]) in first {
  q = MatMul(x, wq);  k = MatMul(x, wk);  v = MatMul(x, wv);
  q, k, v => Split(MatMul(x, fold(Concat(wq, wk, wv, axis=1))), split=[E,E,E], axis=-1);
}
test "three" (x: float[N,4], a, b, c: const float[4,3]) {
  return Relu(MatMul(x, a)), MatMul(x, b), MatMul(x, c);
  expect rewritten;
}
test "two" (x: float[N,4], a, b: const float[4,3]) { return MatMul(x, a), MatMul(x, b); expect unchanged; }

rule both(xs...: any) in last {
  low = Min(xs...);
  high = Max(xs...);
  low, high => own.Both(xs...);
}
test "three operands" (a, b, c: float[N]) { return Min(a, b, c), Max(a, b, c); expect rewritten; }
test "other operands" (a, b, c: float[N]) { return Min(a, b), Max(a, c); expect unchanged; }

rule one_power(xs...: any, ks...: scalar) {
  y = Concat(Pow(xs, ks)..., axis=0);
  where min(ks) == max(ks);
  y => Pow(Concat(xs..., axis=0), ks[0]);
}
test "equal powers" (a, b: float[2]) { return Concat(Pow(a, 2), Pow(b, 2), axis=0); expect Pow(_, 2); }
test "unequal powers" (a, b: float[2]) { return Concat(Pow(a, 2), Pow(b, 3), axis=0); expect unchanged; }

rule rejoin(x: any, axis: int) in second {
  a, b = Split(x, axis=axis, split=_, num_outputs=_);
  y = Concat(a, b, axis=axis);
  y => x;
}
test "in order" (x: float[N,4]) { let a, b = Split(x, axis=1); return Concat(a, b, axis=-1); expect x; }
test "swapped" (x: float[N,4]) { let a, b = Split(x, axis=1); return Concat(b, a, axis=1); expect unchanged; }

rule view_last(x, target: any, act?: op(LeakyRelu, Tanh)) {
  y = Neg(act(Reshape(x, target)));
  where option.views_are_free;
  y => Reshape(Neg(act(x)), target);
}
test "with attributes" (x: float[6]) with assume=views_are_free {
  return Neg(LeakyRelu(Reshape(x, [2,3]), alpha=0.3));
  expect view(-LeakyRelu(x, alpha=0.3));
}
test "absent" (x: float[6]) with assume=views_are_free { return Neg(Reshape(x, [2,3])); expect view(-x); }
test "not assumed" (x: float[6]) { return Neg(Reshape(x, [2,3])); expect unchanged; }

rule gelu(x: (float|double)[..., 2|4]) in basic with default=off {
  y = x * Sigmoid(near(1.7, 0.01) * x);
  y => x / (1 + Exp(-1.702 * x));
}
test "replaces the library's" (x: float[N,4]) with opset=18, target=onnx {
  return Sigmoid(x * 1.702) * x;
  expect x / _;
}
test "other size" (x: float[N,3]) { return Sigmoid(x * 1.702) * x; expect unchanged; }
"""


def test_roots_lists_outputs_options_and_stages():
    assert fusec(FEATURES, "test").stdout == "13 passed, 0 failed\n"
    assert fusec(FEATURES, "test", "--rule", "both").stdout == "2 passed, 0 failed\n"
    model = parse(
        "g (float[N,4] x) => (float[N,3] y) { q = MatMul(x, a) k = MatMul(x, b) v = MatMul(x, c) y = Sum(q, k, v) }",
        **{name: normal(4, 3, seed=seed) for seed, name in enumerate("abc")},
    )
    result = check(model, program=build(FEATURES))
    assert result.ops == {"MatMul": 1, "Split": 1, "Sum": 1}
    assert not result.report["rules"]["gelu"]["enabled"]
    stages = re.findall(r"^stage:(\w+)", call("./myopt", "--list").stdout, re.M)
    assert " ".join(stages).count("first basic second custom") == 1
    assert stages[-2:] == ["leftover", "last"]


def test_an_operator_of_ones_own_replaces_the_librarys():
    program = build('import "ms.fuse";\nop ms.Gelu(x: T[Dims...]) -> (y: T[Dims...]) where rank(x) == 1 = Gelu(x);')
    result = optimize(MODELS / "bert-script14.onnx", "--target", "ort", "--why-not", "gelu", program=program)
    assert "rank(x) == 1" in result.summary
    assert result.fired["layer_norm"] > 0


def test_rules_that_loop_are_named_and_write_no_model(work):
    ping, pong = headed("ping(x)", "y = Sin(x); y => Cos(x);"), headed("pong(x)", "y = Cos(x); y => Sin(x);")
    program = build(ping + pong + headed("once(x)", "y = Tan(x); y => x;"))
    onnx.save(parse("g (float[2] x) => (float[2] y) { s = Sin(x) y = Tan(s) }"), "in.onnx")
    stderr = call(program, "in.onnx", "-o", "out.onnx", status=1).stderr
    assert stderr.endswith("these rules go on rewriting without end: ping, pong\n")
    assert not (work / "out.onnx").exists()


def test_the_step_limit_is_reported():
    chain = "x"
    for _ in range(30):
        chain = f"Neg?({chain})"
    program = build(rule(f"Erf({chain})", where="rank(x) == 5"), "--no-stdlib")
    negations = " ".join(f"v{i + 1} = Neg(v{i})" for i in range(15))
    model = parse(f"g (float[2] v0) => (float[2] y) {{ {negations} y = Erf(v15) }}")
    assert check(model, program=program).report["notes"] == ["matching r stopped at a search limit; see --why-not r"]
    assert "the search stopped after 20000 steps back" in optimize(model, "--why-not", "r", program=program).summary


@pytest.mark.parametrize("target", ["onnx", "ort"])
@pytest.mark.parametrize("model", EXPORTS, ids=lambda path: path.stem)
def test_the_decision_trees_give_what_trying_every_rule_gives(model, target):
    shared = optimize(model, "--target", target)
    singly = optimize(model, "--target", target, "--why-not", ",".join(shared.report["rules"]))
    assert shared.fired == singly.fired != {}
    assert shared.model.SerializeToString() == singly.model.SerializeToString()


def test_alternatives_that_share_an_operator_variable_keep_their_own_attributes():
    text = """
        rule either_axis(x: any, f: op(Softmax)) {
          y = Abs(f(x, axis=0) | f(x, axis=1));
          y => f(x);
        }
        test "first" (x: float[2,3,4]) { return Abs(Softmax(x, axis=0)); expect Softmax(x, axis=0); }
        test "second" (x: float[2,3,4]) { return Abs(Softmax(x, axis=1)); expect Softmax(x, axis=1); }
        test "neither" (x: float[2,3,4]) { return Abs(Softmax(x, axis=2)); expect unchanged; }
    """
    assert "3 passed, 0 failed" in fusec(text, "test", "--no-stdlib").stdout
