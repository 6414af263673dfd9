"""The syntax of targets, assumptions and lowering rules, and what their clauses mean for a node."""

import itertools
import os

import onnx
import pytest
from authoring import (
    HOSTILE,
    HOSTILE_VALUE,
    build,
    errors,
    fusec,
    headed,
    rule,
    with_test,
)
from harness import call, check, parse

pytestmark = pytest.mark.usefixtures("work")


def target(clauses="", options=""):
    return f"target t {options} {{\n  {clauses}\n}}\n"


KERNEL = "a kernel lists element types by position, such as float | double; anything else needs 'limit'"
MISTAKES = {
    # Declarations
    target(options="extends onx"): "1:18: unknown target 'onx'; did you mean 'onnx'?",
    target(options="with portable=[ort, opnvino]"): "1:30: unknown target 'opnvino'; did you mean 'openvino'?",
    target(options="with opsett=13"): "1:15: unknown option 'opsett'; did you mean 'opset'?",
    target(options="with opset=12"): "1:21: a target's opset is a whole number from 13 to ",
    target(options="with opset=1000"): "1:21: a target's opset is a whole number from 13 to ",
    target(options="with ir=3"): "1:18: a target's ir is a whole number from 7 to ",
    target(options="with lower=no"): "1:21: expected on or off",
    target(options="with release=1.24"): "1:23: expected a name, in double quotes if it has marks in it",
    target(options="extends t"): "1:8: target 't' leads back to itself through 'extends' or 'portable'",
    "target a extends b {}\ntarget b extends a {}": "1:8: target 'a' leads back to itself",
    "target a {}\ntarget a {}": "2:8: target 'a' is already declared at my.fuse:1",
    'target "" {}': "1:8: expected a name",
    "target acme-2 {}": "1:12: a target's name that has '-' in it goes in double quotes",
    target("witout Gemm;"): "2:3: expected 'only', 'without', 'also', 'limit', 'avoid' or '}', found 'witout'",
    'domain a = "a" with target=orrt;': "1:28: unknown target 'orrt'; did you mean 'ort'?",
    rule("Relu(x)", where="target.openvin"): "3:9: unknown target 'openvin'; did you mean 'openvino'?",
    'target "_t" {}\n' + with_test(options='with target="_t"'): "3:36: '_t' is a building block",
    # Lists
    target("without Gem;"): "2:11: unknown operator 'Gem'; did you mean 'Gemm'?",
    target("also FusedMatMul;"): "2:8: unknown operator 'FusedMatMul'; did you mean 'ms.FusedMatMul'?",
    target("only 1;"): "2:8: expected an operator, such as Conv or ms.Gelu, or a domain, such as ms.*",
    target("only Cos(float32);"): "2:12: unknown element type 'float32'; did you mean 'float'?",
    target("only Cos(float, float);"): "2:8: Cos does not have 2 inputs",
    target("only Softmax(axis=1);"): f"2:21: {KERNEL}",
    target("only Cos(floatz());"): "2:12: unknown pattern 'floatz'",
    target("only Cos(p());") + "pattern p() = float | p();": "4:23: pattern 'p' uses itself",
    target("only Cos since 9 before 9;"): "2:8: no opset is at least 9 and before 9",
    target("without Cos(double);"): "2:11: 'without' takes whole operators; types and opsets go in 'only' and 'also'",
    target("without Cos where true;"): "2:3: 'without' takes a list of operators; a condition needs 'limit' or",
    # Patterns
    target("limit Softmax(x, axs=a) where a == 1;"): "2:20: Softmax has no attribute 'axs'; did you mean 'axis'?",
    target("limit Softmax(x) where axis == 1;"): "2:26: unknown name 'axis'; name it in the pattern",
    target("limit Softmax(x, axis=a.b);"): "2:25: a variable's name has no dot",
    target(f"limit Pad(x, pads=[{', '.join(f'p{i}' for i in range(600))}]);"): "2:3: this has more than 500 names",
    target("limit Relu(x, z);"): "2:9: Relu takes at most 1 operand, not 2",
    target("limit a, b = Relu(x);"): "2:3: Relu does not have 2 outputs",
    target("limit Relu, Neg where true;"): "2:3: this takes one pattern",
    target("limit x where true;"): "2:9: a clause is about one operator",
    target("limit Cast(x, to=flaot);"): "2:20: unknown name 'flaot'; did you mean 'float'?",
    target("avoid Cos(double);"): "2:13: here an operand is named; its type is given as (x: double)",
    # Assumptions and lowering
    "assume a;\nassume a;": "2:8: assumption 'a' is already declared at my.fuse:1",
    "assume a with default=yes;": "1:23: expected on or off",
    headed("r(x) with default=allways"): "1:24: expected on, off or always",
    headed("r(x) in lowr"): "1:14: unknown stage 'lowr'; did you mean 'lower'?",
    "stage a after lower;": "1:15: 'lower' runs whenever a node is illegal, so it has no place among the stages",
}


@pytest.mark.parametrize("text", MISTAKES, ids=lambda text: MISTAKES[text][:60])
def test_a_mistake_gets_one_message(text):
    assert [error[: len(MISTAKES[text])] for error in errors(text)] == [MISTAKES[text]]


def test_each_broken_clause_and_what_follows_is_reported():
    text = target("only Relu Neg;\n  also ,;") + "assume;\ntarget u { limit; }"
    assert [error.split(":")[0] for error in errors(text)] == ["2", "3", "5", "6"]


@pytest.mark.parametrize("word", ["target", "assume", "extends", "only", "without", "also", "limit", "avoid"])
def test_a_new_word_is_an_ordinary_name_elsewhere(word):
    text = f"""stage {word};
        domain {word} = "com.{word}";
        op {word}.F({word}_in: T[...]) {{{word}: int = 0}} -> (y: T[...]) = Abs({word}_in);
        pattern {word}(v) {{ {word} = Neg(v); return {word}; }}
        rule {word}(x) in {word} {{ {word} = Abs(Neg(x)); {word} => {word}.F(x, {word}=1); }}
        test "t" ({word}: float[2]) with rules={word} {{ return Abs(Neg({word})); expect rewritten; }}
        rule user(x) {{ y = Erf({word}(x)); y => x; }}
        // Something is taken for granted.
        assume {word};
        target {word} {{ limit {word} = Relu(x) where has({word}) and assume.{word}; also {word}.*; }}
        target "_b" extends {word} {{ avoid Relu({word}) where target.{word} and static({word}); }}"""
    assert fusec(text, "check", "--no-stdlib").stderr == ""


def test_lists_are_exempt_from_the_limits_on_terms():
    doubling = "".join(f"pattern p{i + 1}() = p{i}() | p{i}();\n" for i in range(100))
    text = "pattern p0() = float;\n" + doubling + target("only " + "Cos(p100() | double),\n" * 25000 + ";")
    assert fusec(text, "--explain", "--target", "t").stdout.count("only Cos(float | double)") == 25000


def test_any_text_in_a_target_stays_text(work):
    text = f"""domain d = "{HOSTILE}" with target="{HOSTILE}";
        // {HOSTILE} \\
        target "{HOSTILE}" with family="{HOSTILE}", runtime="{HOSTILE}", release="{HOSTILE}" {{
          // {HOSTILE} \\
          limit Gelu(m, approximate=s) where s == "{HOSTILE} // ";
          also d.*;
        }}
        // {HOSTILE} \\
        assume a;"""
    fusec(text, "build", "--no-stdlib", "-o", "myopt", env={**os.environ, "CC": "gcc -Wall -Wextra -Werror -trigraphs"})
    assert HOSTILE_VALUE in call("./myopt", "--list").stdout
    onnx.save(parse("g (float[2] x) => (float[2] y) { y = Gelu(x) }", opset=20), "in.onnx")
    stderr = call("./myopt", "in.onnx", "--dry-run", "--target", HOSTILE_VALUE, status=1).stderr
    assert f'where s == "{HOSTILE} // "' in stderr
    assert not (work / "ran").exists()


# A clause, and nodes that it allows and refuses.
LIMITS = [
    ("Softmax(x, axis=a) where a == -1", ["Softmax(m)", "Softmax<axis=1>(m)"], ["Softmax<axis=0>(m)"]),
    ("Softmax(x) where rank(x) == 2", ["Softmax<axis=0>(m)"], ["Softmax(v)"]),
    ("Softmax where false", ["Relu(m)"], ["Softmax(m)"]),
    ("Gemm(a, b, c) where not has(c)", ["Gemm<alpha=2.0>(m, m)"], ["Gemm(m, m, v)"]),
    ("Gemm(a, b, (c: T[_]))", ["Gemm(m, m)", "Gemm(m, m, v)"], ["Gemm(m, m, m)"]),
    ("Gemm(a, b, transB=0)", ["Gemm<transA=1>(m, m)"], ["Gemm<transB=1>(m, m)"]),
    ("a + b where rank(a) >= rank(b)", ["Add(m, v)"], ["Add(v, m)"]),
    ("Concat(xs...) where len(xs) < 3", ["Concat<axis=0>(v, v)"], ["Concat<axis=0>(v, v, v)"]),
    ("Concat(a) where rank(a) == 1", ["Concat<axis=0>(v, v, v)"], ["Concat<axis=0>(m, m)"]),
    ("Transpose(x, perm=[first, rest...]) where first == 1", ["Transpose(m)"], ["Transpose(v)"]),
    ("Reshape(x, shape=s) where static(s) and len(s) == 1", ["Reshape(m, flat)"], ["Reshape(m, given)"]),
    ("Cast(x, to=t) where t in [double, int64]", ["Cast<to=11>(m)"], ["Cast<to=6>(m)"]),
    ("y: T[_] = Relu(x)", ["Relu(v)"], ["Relu(m)"]),
    ("Erf(Softmax(x))", ["Softmax<axis=0>(m) y = Erf(z)"], ["Relu(m) y = Erf(z)"]),
    ("Sin((x: T[_])) | Cos((x: T[_,_]))", ["Sin(v)", "Cos(m)"], ["Sin(m)", "Cos(v)"]),
]


@pytest.fixture(scope="module")
def limited(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limited")
    text = "".join(f"target t{i} {{ limit {clause}; }}\n" for i, (clause, _, _) in enumerate(LIMITS))
    fusec(text, "build", "--no-stdlib", "-o", folder / "myopt", name=folder / "my.fuse")
    return folder / "myopt"


@pytest.mark.parametrize("number", range(len(LIMITS)), ids=[clause for clause, _, _ in LIMITS])
def test_a_limit_allows_and_refuses(number, limited):
    clause, allowed, refused = LIMITS[number]
    for node in allowed + refused:
        first = "z" if " y = " in node else "y"
        graph = f"g (float[3,3] m, float[3] v, int64[1] given) => (y) <int64[1] flat = {{9}}> {{ {first} = {node} }}"
        onnx.save(onnx.shape_inference.infer_shapes(parse(graph)), "in.onnx")
        done = call(limited, "in.onnx", "--dry-run", "--target", f"t{number}", status=int(node in refused))
        assert (clause in done.stderr) == (node in refused), node


def test_and_and_or_keep_three_values():
    values = {"true": True, "false": False, "N > 4": None}
    text = ""
    for i, (a, b, word) in enumerate(itertools.product(values, values, ["and", "or"])):
        decisive, sides = word == "or", [values[a], values[b]]
        result = decisive if decisive in sides else None if None in sides else not decisive
        for j, wanted in enumerate([True, False]):
            guard = f"proved({'' if wanted else 'not '}({a} {word} {b}))"
            text += headed(f"r{i}_{j}(x: T[N])", f"y = Neg(Neg(x)); where {guard}; y => x;")
            outcome = "rewritten" if result is wanted else "unchanged"
            text += f'test "t" (x: float[B]) with opset=18 {{ return Neg(Neg(x)); expect {outcome}; }}\n'
    assert fusec(text, "test", "--no-stdlib").stdout == "36 passed, 0 failed\n"


def test_an_assumption_is_used_only_when_it_is_consulted():
    text = """assume direct with default=on; assume by_let with default=on;
        rule r(x) {
          y = Neg(Neg(x));
          let granted = assume.by_let;
          where rank(x) == 1 or assume.direct, rank(x) == 1 or granted;
          y => x;
        }"""
    program = build(text, "--no-stdlib")
    for shape, used in [("[2]", False), ("[2,2]", True)]:
        result = check(parse(f"g (float{shape} x) => (float{shape} y) {{ n = Neg(x) y = Neg(n) }}"), program=program)
        assert result.fired["r"] == 1
        assert ("direct" in result.summary, "by-let" in result.summary) == (used, used)


def test_a_stage_of_ones_own_may_be_called_lower():
    model = parse("g (float[2] x) => (float[2] y) { n = Neg(x) y = Neg(n) }")
    text = headed("r(x) in lower", "y = Neg(Neg(x)); y => x;")
    assert check(model, program=build(text, "--no-stdlib")).ops == {"Neg": 2}
    assert check(model, program=build("stage lower;" + text, "--no-stdlib")).fired == {"r": 1}
