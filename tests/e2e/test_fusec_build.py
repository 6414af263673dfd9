"""Tests and optimizers of one's own."""

import re

import onnx
import pytest
from authoring import SWIGLU, build, fusec, headed, rule
from harness import EXPORTS, FUSEC, MODELS, ROOT, call, check, normal, optimize, parse

pytestmark = pytest.mark.usefixtures("work")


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
