"""--why-not always answers, and in the words of the rule."""

import json
import re

import numpy as np
import pytest
from authoring import fusec
from harness import EXPORTS, FUSEC, call, fuseopt, optimize, parse

RULES = """
stage first before custom;
rule early(x) in first { y = Sin(Sin(x)); y => Sin(x); }
rule late(x) { y = Sin(Sin(x)); y => Cos(x); }
rule longer(x) { y = Erf(Tan(Tan(x))); y => Erf(x); }
rule shorter(x) { y = Tan(Tan(x)); y => Tan(x); }
rule maker(x) { y = Floor(x); y => Ceil(Ceil(x)); }
rule too_soon(x) in first { y = Ceil(Ceil(x)); y => Ceil(x); }
rule deep(x) { y = Exp(Abs(Neg(Neg(x)))); y => x; }
rule asleep(x) with default=off { y = Sign(x); y => x; }
rule lowering(x) in lower { y = Neg(x); y => 0 - x; }
rule weighted(x: any, w: const) { y = PRelu(x, w); y => Relu(x); }
rule axes(x) { y = Softmax(Relu(x), axis=-3|-2); y => x; }
rule permuted(x) { y = Transpose(x, perm=[0, Rest...]); y => x; }
rule sized(x) { y = Atan((Relu(x): T[_, 8])); y => x; }
rule guarded(x: T[A,B]) { y = Asin(x); where 2 * A == B; y => x; }
rule summed(xs...: any) { y = Acos(sum(Sigmoid(xs)...)); y => Sum(xs...); }
rule wrapped(x: T[_,_,_]) in lower { y = Cosh(x); y => (Exp(x) + Exp(-x)) / 2; }
target chip extends onnx { without Cosh; }
"""
SLOT = re.compile(r"(?<![\w\"/.])t\d+\b(?![\"/.])|it is false|an argument of")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("why_not")
    (folder / "my.fuse").write_text(RULES)
    call(FUSEC, "build", "--no-stdlib", folder / "my.fuse", "-o", folder / "myopt")
    return folder / "myopt"


def ask(program, rule, nodes, *flags, **weights):
    """The rule's entry in the report, for a graph from x to y."""
    model = parse(f"g (float[64,64] x) => (float[64,64] y) {{ {nodes} }}", **weights)
    result = optimize(model, "--why-not", rule, *flags, program=program)
    entry = result.report["rules"][rule]
    assert all(f"\n  {answer}\n" in result.summary for answer in entry["why_not"])
    return entry


SINES = "a = Sin(x) y = Sin(a)"
ANSWERS = [
    ("late", SINES, "", "it matched at node 'y', but the rule early came first"),
    ("shorter", "a = Tan(x) b = Tan(a) y = Erf(b)", "", "it matched at node 'b', but the rule longer came first"),
    (
        "late",
        "a = Sin(w) b = Sin(a) y = Add(x, b)",
        "",
        "there was Sin at node 'a' and 1 more, but the pass fold came first",
    ),
    ("late", "a = Sin(x) y = Abs(x)", "", "there was Sin at node 'a', but the pass dead_code came first"),
    ("too_soon", "y = Floor(x)", "", "it matched at node 'y/Ceil_1', but only after its stage, first, had run"),
    ("deep", SINES, "", "its match ends in Exp, and the model has no such node"),
    ("deep", "a = Sin(x) y = Exp(a)", "", "it came nearest at node 'y': my.fuse:9:24: expected Abs, found Sin \"a\""),
    ("asleep", SINES, "", "it is switched off by default; add --enable asleep"),
    ("late", SINES, "--disable=late", "it is switched off by --disable"),
    ("late", SINES, "--only=early", "it is switched off by --only; add --enable late"),
    ("lowering", "y = Neg(x)", "", "its stage, lower, did not run: the target onnx lowers only with --lower"),
    ("lowering", "y = Neg(x)", "--lower", "it matched at node 'y', but only what the target cannot run is lowered"),
]


@pytest.mark.parametrize(("rule", "nodes", "flag", "answer"), ANSWERS)
def test_a_rule_without_a_near_miss_is_explained(program, rule, nodes, flag, answer):
    entry = ask(program, rule, nodes, *flag.split(), w=np.ones(64, np.float32))
    assert (entry["fired"], entry["near_misses"], entry["why_not"]) == (0, [], [answer])


def test_a_model_that_is_refused_gets_its_answer_with_the_error(program, tmp_path):
    (tmp_path / "in.onnx").write_bytes(parse("g (float[2] x) => (float[2] y) { y = Cosh(x) }").SerializeToString())
    error = call(program, tmp_path / "in.onnx", "--target=chip", "--why-not=wrapped,asleep", status=1).stderr
    assert re.search(r"why not wrapped: it came nearest at node 'y': .*: x must be T\[_,_,_\]: expected 3 items", error)
    assert "why not asleep: it is switched off by default" in error


def test_a_rule_that_took_all_its_sites_has_nothing_to_add(program):
    entry = ask(program, "early", "a = Sin(x) b = Sin(a) y = Sin(b)")
    assert (entry["fired"], entry["why_not"]) == (2, [])


DETAILS = [
    ("axes", "a = Relu(x) y = Softmax(a)", 'Softmax "y" has axis=-1; the rule wants -3 or -2'),
    ("permuted", "y = Transpose(x)", 'Transpose "y" has perm=[1,0]; in the place of 1 the rule wants 0'),
    ("sized", "a = Relu(x) y = Atan(a)", "Relu(x) must be T[_, 8]: expected 8, found 64"),
    ("guarded", "y = Asin(x)", "the condition 2 * A == B does not hold: it compares 128 and 64, with A = 64, B = 64"),
]


@pytest.mark.parametrize(("rule", "nodes", "detail"), DETAILS)
def test_a_near_miss_says_what_was_wanted_and_found(program, rule, nodes, detail):
    assert [miss["detail"] for miss in ask(program, rule, nodes)["near_misses"]] == [detail]


def test_a_sum_that_is_too_long_is_named_as_the_cause(program):
    def summed(terms):
        steps = " ".join(
            f"e{i} = Sigmoid(s{i}) s{i + 1} = Abs(s{i}) a{i + 1} = Add(a{i}, e{i})" for i in range(1, terms)
        )
        return ask(program, "summed", f"s1 = Abs(x) a1 = Sigmoid(x) {steps} y = Acos(a{terms})", "--only=summed")

    assert summed(33)["fired"] == 1
    assert summed(34)["why_not"] == [
        "at node 'y' it met a limit: a sum or product is opened through 32 nodes, and the rest count as terms"
    ]


def test_the_fold_limit_is_named_with_a_value_that_helps(program):
    weights = {"row": np.ones(64, np.float32), "column": np.ones((64, 1), np.float32)}
    nodes = "w = Add(row, column) y = PRelu(x, w)"
    [miss] = ask(program, "weighted", nodes, "--fold-limit=1K", **weights)["near_misses"]
    assert miss["remedy"] == "w is computed from constants, but is too large to fold; needs --fold-limit 16K"
    assert ask(program, "weighted", nodes, "--fold-limit=16K", **weights)["fired"] == 1
    [miss] = ask(program, "weighted", nodes, "--disable=fold", **weights)["near_misses"]
    assert miss["remedy"] == "w is computed from constants, but the pass fold is switched off"


def test_a_failed_expectation_is_in_the_words_of_the_test(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = """
        rule r(x) { y = Relu(Relu(x)); y => Relu(x); }
        test "t" (x: float[2,2,2]) with opset=18 { return Softmax(Relu(Relu(x))); expect Softmax(_, axis=-3|-2); }
        test "u" (x: float[2]) with opset=18 { return Abs(Relu(Relu(x))); expect Abs(x * 2); }
    """
    done = fusec(text, "test", "--no-stdlib", status=1)
    assert "has axis=-1; the rule wants -3 or -2" in done.stdout + done.stderr
    assert "expected the product x * 2, found Relu" in done.stdout + done.stderr


@pytest.mark.parametrize("model", EXPORTS, ids=lambda path: path.stem)
def test_every_rule_of_the_library_answers_without_naming_a_slot(model, tmp_path):
    def rules(*flags):
        fuseopt(model, "--dry-run", "-q", "--target", "ort", "--report", tmp_path / "report.json", *flags)
        return json.loads((tmp_path / "report.json").read_text())["rules"]

    unasked = rules()
    assert not any(rule["why_not"] for rule in unasked.values())
    for name, rule in rules("--why-not", ",".join(unasked)).items():
        said = rule["why_not"] + [miss["detail"] for miss in rule["near_misses"]]
        assert rule["fired"] or said, name
        assert rule["sites"] == unasked[name]["sites"]
        assert not [text for text in said if SLOT.search(text)]
