"""`fusec refute`: it catches wrong rules, accuses no right ones, and says what it could not check."""

import re
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import FUSEC, ROOT, SANITIZED, assert_same, call, run
from onnx import numpy_helper

TWINS = Path(__file__).parent / "twins"
CLIP = "rule clip(x: float, top: scalar) {\n  y = Clip(x, min=0, max=top);\n  y => Relu(x);\n}\n"
NEGATION = "rule twice(x: float) {\n  y = Neg(Neg(x));\n  y => x;\n}\n"


def rules_in(text):
    return re.findall(r"(?m)^rule ([\w.]+)", text)


def verdicts(output):
    return dict(re.findall(r"(?m)^\S+:\d+: ([\w.]+): (REFUTED|UNCHECKED|none found)", output))


@pytest.fixture
def refute(tmp_path):
    def refute(text, *flags, status=0):
        (tmp_path / "rules.fuse").write_text(text)
        return call(FUSEC, "refute", tmp_path / "rules.fuse", *flags, status=status)

    return refute


def run_saved(stem, part):
    feed = onnx.load(f"{stem}.feed.onnx")
    feeds = {tensor.name: numpy_helper.to_array(tensor) for tensor in feed.graph.initializer}
    return run(onnx.load(f"{stem}.{part}.onnx"), [feeds])


def test_each_wrong_rule_is_refuted_by_a_test_that_fails(tmp_path):
    text = (TWINS / "wrong.fuse").read_text()
    output = call(FUSEC, "refute", TWINS / "wrong.fuse", status=1).stdout
    assert verdicts(output) == dict.fromkeys(rules_in(text), "REFUTED")
    for name, test in re.findall(r"(?ms)^\S+: (\w+): REFUTED.*?\n\n(.*?^}\n)", output):
        end = text.index("\n}\n", text.index(f"rule {name}(")) + 3
        text = text[:end] + test + text[end:]
    (tmp_path / "pasted.fuse").write_text(text)
    failures = call(FUSEC, "test", tmp_path / "pasted.fuse", status=1).stdout
    assert re.findall(
        r"\(rule (\w+),.*\n  .*(?:numbers change|type or shape|cannot be evaluated)", failures
    ) == rules_in(text)


def test_no_right_rule_is_accused():
    output = call(FUSEC, "refute", TWINS / "right.fuse", "--budget", "300" if SANITIZED else "2000").stdout
    assert verdicts(output) == dict.fromkeys(rules_in((TWINS / "right.fuse").read_text()), "none found")


@pytest.mark.skipif(SANITIZED, reason="it would take minutes")
def test_the_library_has_no_counterexample_and_no_unchecked_arm():
    output = call(FUSEC, "refute", ROOT / "patterns", timeout=900).stdout
    rules = [name for path in ROOT.glob("patterns/**/*.fuse") for name in rules_in(path.read_text())]
    assert verdicts(output) == dict.fromkeys(rules, "none found")


def test_the_output_depends_on_the_seed_and_not_on_the_workers(refute):
    def search(*flags):
        return refute(CLIP + NEGATION, "--budget", "300", *flags, status=1).stdout

    assert search("--jobs", "1") == search("--jobs", "3") != search("--seed", "1")
    assert verdicts(refute(CLIP + NEGATION, "--rule", "twice", "--budget", "300").stdout) == {"twice": "none found"}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("rule r(x: float) {\n y = Relu(x);\n where rank(x) < 0;\n y => x;\n}", "line 4 never fired"),
        ("rule r(x) {\n y = Identity(x);\n y => x;\n y => Neg(x);\n}", "line 4 never fired; another arm did"),
        ("op acme.F(x: T[D...]) -> (y: T[D...]);\nrule r(x) {\n y = Relu(x);\n y => acme.F(x);\n}", "F has no body"),
        ("rule r(x) {\n y = Abs(x);\n where assume.positive;\n y => x;\n}", "relies on positive"),
    ],
    ids=["guard", "arm", "body", "assumption"],
)
def test_what_is_not_checked_is_no_pass(refute, text, reason):
    output = refute(text, "--budget", "200", status=3).stdout
    assert verdicts(output) == {"r": "UNCHECKED"} and reason in output


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("rule r(x: float) { y = Sub(x, x); y => Min(Abs(Sign(x)), 0); }", ["--strict"]),
        (
            "rule r(x: float[N]) { y = ReduceSum(Softmax(x, axis=-1)); where not static(N); y => [1]; }",
            ["--no-assume", "nonempty"],
        ),
    ],
    ids=["finite", "nonempty"],
)
def test_a_rule_may_be_right_only_under_an_assumption(refute, text, flags):
    refute(text, "--budget", "1000")
    refute(text, *flags, status=1)


def test_an_assumption_that_is_off_by_default_is_searched_and_honoured(refute):
    text = "rule r(t: float, i: int64) { y = Gather(t, i); where CONDITION; y => Gather(t, Abs(i)); }"
    refute(text.replace("CONDITION", "rank(i) >= 0"), status=1)
    assumed = text.replace("CONDITION", "not static(i) and assume.nonnegative_ids")
    refute(assumed, "--budget", "1000")
    refute(assumed, "--budget", "200", "--no-assume", "nonnegative-ids", status=3)


def test_a_saved_counterexample_differs_in_a_real_runtime(refute, tmp_path):
    refute(CLIP, "--save", tmp_path / "found", status=1)
    stem = tmp_path / "found/clip-0-ort18"
    assert not np.allclose(run_saved(stem, "before"), run_saved(stem, "after"))


def test_a_saved_sample_agrees_in_a_real_runtime(refute, tmp_path):
    refute(NEGATION, "--budget", "300", "--sample", tmp_path / "sample")
    stems = [str(path).removesuffix(".feed.onnx") for path in (tmp_path / "sample").glob("twice-*.feed.onnx")]
    assert len(stems) > 1
    for stem in stems:
        if onnx.load(f"{stem}.before.onnx").opset_import[0].version <= 22:
            assert_same(run_saved(stem, "before"), run_saved(stem, "expanded"))


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["--budget", "0"], 2, "--budget takes a whole number from 1"),
        (["--seed", "x"], 2, "--seed takes a whole number"),
        (["--no-assume", "nonemty"], 1, "did you mean 'nonempty'?"),
        (["--rule", "clap"], 1, "did you mean 'clip'?"),
    ],
)
def test_a_bad_option_is_named(refute, flags, status, message):
    done = refute(CLIP, *flags, status=status)
    assert message in done.stderr and not done.stdout


def test_a_mistake_in_the_file_is_not_a_counterexample(refute):
    done = refute(CLIP.replace("Relu", "Rleu"), status=1)
    assert "rules.fuse:3:" in done.stderr and not done.stdout


@pytest.mark.parametrize(
    ("head", "message"),
    [
        ("(x: float[2] = [1, 2, 3])", "the input has 2 elements, and the list 3"),
        ("(x: float[N] = [1, 2])", "a list needs the input's sizes"),
        ("(x: float[N] = 1) with M=2", "'M'"),
        ('(x: float[2] = "two")', "a number or a list of numbers"),
    ],
)
def test_the_data_of_a_test_must_fit_its_input(tmp_path, head, message):
    (tmp_path / "t.fuse").write_text(f'{NEGATION}test "t" {head} {{ return -(-x); expect x; }}')
    assert message in call(FUSEC, "check", tmp_path / "t.fuse", status=1).stderr


def test_an_old_softmax_over_several_axes_is_not_taken_for_todays(tmp_path):
    (tmp_path / "t.fuse").write_text("""
    rule apart(x: float, a: int) { y = Softmax(x, axis=a); y => Exp(x) / ReduceSum(Exp(x), axes=[a]); }
    test "the last axis" (x: float[2,3]) with opset=11 { return Softmax(x); expect rewritten; }
    test "two axes" (x: float[2,3,4]) with opset=11 { return Softmax(x); expect unchanged; }
    rule together(x: float, a: int) { y = Exp(x) / ReduceSum(Exp(x), axes=[a]); y => Softmax(x, axis=a); }
    test "it needs 13" (x: float[2,3]) with opset=11 { return Exp(x) / ReduceSum(Exp(x), axes=[0]); expect unchanged; }
    """)
    assert call(FUSEC, "test", tmp_path / "t.fuse").stdout == "3 passed, 0 failed\n"


def test_a_folded_weight_is_rounded_even_where_it_equals_an_old_one(refute):
    refute(
        """
        rule scale_weights(x: bfloat16[1,2], w: const bfloat16[2,2], k: const bfloat16[1]) {
          y = Mul(MatMul(x, w), k);
          where all(k == 1.6328125), all(w == [[1.6953125, 2.765625], [1.765625, 2.890625]]);
          y => MatMul(x, fold(w * k));
        }
        test "the products cancel" (x: bfloat16[1,2] = [-160, 151], k: const bfloat16[1] = 1.6328125,
                                    w: const bfloat16[2,2] = [1.6953125, 2.765625, 1.765625, 2.890625]) {
          return Mul(MatMul(x, w), k);
          expect rewritten;
        }""",
        "--budget",
        "1000",
    )
