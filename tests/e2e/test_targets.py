"""What a target's description means: what rewrites may make, what is lowered, and what is refused."""

import numpy as np
import onnx
import pytest
from harness import FUSEC, MODELS, call, check, fuseopt, normal, optimize, parse

BERT, LLAMA = MODELS / "bert-script14.onnx", MODELS / "llama-dynamo18.onnx"
OWN = """
import "common.fuse";

target small extends onnx with opset=13 {
  without Gemm, Softmax, HardSwish;
}
target "acme-2" extends small {
  also Softmax;
  // The unit works along rows.
  limit Softmax(x, axis=a) where a == -1 and rank(x) <= 2;
}
target tiny with opset=13 {
  only Conv, Relu, Add, Mul, MaxPool, GlobalAveragePool, Reshape, MatMul, Clip;
}
target both extends tiny, "acme-2" {}
target typed {
  also Asin(float), Cos(float | double) before 22, Atan before 22;
}
target picky {
  only Sin, Cos;
  limit Sin(x) where rank(x) == 1;
}
target slow extends onnx {
  avoid Gemm;
}
target rowwise extends small {}
target ours extends "ort-1.24" {
  without ms.SkipLayerNormalization;
}
target no_round extends onnx {
  without Round, Sub;
}

domain acme = "com.acme" with target=rowwise;
op acme.Rows(x: T[...], g: T[_]) {epsilon: float} -> (y: T[shape(x)...]) = LayerNormalization(x, g, epsilon=epsilon);

rule rows(x, g: any, eps: scalar) {
  y = LayerNormalization(x, g, axis=-1, epsilon=eps);
  y => acme.Rows(x, g, epsilon=eps);
}

op acme.Attend(q: T[B,S,_], k, v: T[B,N,_,D]) {scale: float} -> (y: T[B, S, N * D]);

rule attend(q, k, v: any, s: scalar) in attention {
  y = merged(internal.Sdpa(heads(q), k, v, scale=s));
  y => acme.Attend(q, k, v, scale=s);
}

domain npu = "com.npu";
op npu.Twice(x: T[...]) -> (y: T[shape(x)...]) = x + x;

rule twice(x) {
  y = Add(Tan(x), Tan(x));
  y => npu.Twice(Tan(x));
}

// Right for the numbers of the test, which are not halves.
rule own_round(x) in lower {
  y = Round(x);
  y => Ceil(x - 0.5);
}

target relu6 extends onnx {
  limit Clip(x, low, high) where low == 0 and high == 6;
  limit MatMul(x, (w: const any));
}
target smooth extends onnx {
  without Sigmoid;
}
target no_curves extends onnx {
  without Sigmoid, Tanh, HardSwish, HardSigmoid;
}

rule sigmoid_by_tanh(x) in lower {
  y = Sigmoid(x);
  y => 0.5 * Tanh(0.5 * x) + 0.5;
}

rule tanh_by_sigmoid(x) in lower {
  y = Tanh(x);
  y => 2 * Sigmoid(2 * x) - 1;
}

rule swish_by_gate(x) in lower {
  y = HardSwish(x);
  y => x * HardSigmoid(x, alpha=1.0 / 6, beta=0.5);
}

// The library has other rules of these names.
rule lower_softmax(x) { y = Cosh(Neg(x)); y => Cosh(x); }
rule select_layer_norm(x) { y = Cosh(Abs(x)); y => Cosh(x); }

rule own_gemm(x, w, b) with default=off {
  y = Gemm(x, w, b);
  y => MatMul(x, w) + b;
}

rule own_gelu(x) in simplify with default=off {
  y = Gelu(x);
  y => 0.5 * x * (1 + Erf(x / sqrt(2)));
}
"""


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "own.fuse").write_text(OWN)
    call(FUSEC, "build", folder / "own.fuse", "-o", folder / "own")
    return folder / "own"


def unary(line, shape="float[B,8]", opset=18, **weights):
    return parse(f"g ({shape} x) => ({shape} y) {{ {line} }}", opset=opset, **weights)


def dense(line):
    return unary(line, w=normal(8, 8), b=normal(8))


def refusal(own, model, target, tmp_path, *flags):
    onnx.save(model, tmp_path / "in.onnx")
    done = call(own, tmp_path / "in.onnx", "-o", tmp_path / "out.onnx", "--target", target, *flags, status=1)
    assert not (tmp_path / "out.onnx").exists()
    assert "in.onnx" in done.stderr
    return done.stderr


@pytest.mark.parametrize("model", [BERT, LLAMA], ids=["bert", "llama"])
def test_an_export_comes_within_a_small_target(own, model):
    result = check(model, "--target", "small", program=own)
    assert result.report["opset"]["after"] == 13
    assert result.model.ir_version == 7
    assert not {"Gemm", "Softmax", "HardSwish"} & set(result.ops)
    assert "small" in result.report["runs_on"]


def test_no_rule_makes_what_the_target_lacks_or_avoids(own):
    model = dense("p = MatMul(x, w) y = Add(p, b)")
    assert check(model, program=own).ops == {"Gemm": 1}
    for target in ("small", "slow"):
        result = check(model, "--target", target, program=own)
        assert result.ops == {"MatMul": 1, "Add": 1}
        (miss,) = result.report["rules"]["gemm"]["near_misses"]
        assert "own.fuse:" in miss["detail"] and f"target {target}" in miss["detail"]


def test_what_is_only_avoided_may_stay(own):
    assert check(dense("y = Gemm(x, w, b)"), "--target", "slow", program=own).ops == {"Gemm": 1}


@pytest.mark.parametrize(("shape", "axis", "kept"), [("B,8", 1, True), ("B,8", 0, False), ("B,2,8", -1, False)])
def test_a_node_is_lowered_only_if_it_breaks_a_limit(own, shape, axis, kept):
    result = check(unary(f"y = Softmax<axis={axis}>(x)", f"float[{shape}]"), "--target", "acme-2", program=own)
    assert (result.ops == {"Softmax": 1}) == kept
    assert "acme-2" in result.report["runs_on"]


@pytest.mark.parametrize(("high", "kept"), [(6, True), (5, False)])
def test_a_limit_reads_constant_operands(own, high, kept):
    numbers = {"w": normal(8, 8), "low": np.float32(0), "high": np.float32(high)}
    result = check(unary("p = MatMul(x, w) y = Clip(p, low, high)", **numbers), "--target", "relu6", program=own)
    assert (result.ops == {"MatMul": 1, "Clip": 1}) == kept


def test_a_node_must_suit_every_base(own, tmp_path):
    assert check(dense("y = Gemm(x, w, b)"), "--target", "both", program=own).ops == {"MatMul": 1, "Add": 1}
    assert "Softmax, 1 node" in refusal(own, unary("y = Softmax(x)"), "both", tmp_path)


def test_a_refusal_gives_operator_count_node_and_limit(own, tmp_path):
    model = unary("a = Sin(x) b = Sin(a) c = Cos(b) y = Atan(c)")
    model.graph.node[0].name = "first\nsine"
    head, sine, atan = refusal(own, model, "picky", tmp_path).splitlines()
    assert "target picky" in head
    assert 'Sin, 2 nodes, such as "first\\x0asine" (float[B,8])' in sine and "rank(x) == 1" in sine
    assert "Atan, 1 node" in atan and "own.fuse:" in atan


def test_a_kernel_has_types_and_opsets(own, tmp_path):
    assert "no kernel" in refusal(own, unary("y = Asin(x)", "double[B,8]"), "typed", tmp_path)
    assert "no kernel" in refusal(own, unary("y = Atan(x)", opset=22), "typed", tmp_path)


def test_the_opset_does_not_rise_past_a_kernel(own):
    lines = "c = Cos(x) s = Mul(c, c) m = ReduceMean(s, last) r = Sqrt(m) y = Div(c, r)"
    result = check(unary(lines, last=[-1]), "--target", "typed", program=own)
    assert result.report["opset"]["after"] == 18
    assert any("cannot rise above 21" in note and "Cos" in note for note in result.report["notes"])
    assert check(unary(lines, last=[-1]), program=own).ops["RMSNormalization"] == 1


def test_lowering_goes_by_way_of_other_illegal_operators(own):
    result = check(unary("y = Round(x)"), "--target", "no_round", program=own)
    assert result.fired["own_round"] == 1
    assert not {"Round", "Sub"} & set(result.ops)
    assert check(unary("y = Round(x)"), program=own).ops == {"Round": 1}


def test_a_users_lowering_goes_before_the_librarys(own):
    assert check(unary("y = Sigmoid(x)"), "--target", "smooth", program=own).ops["Tanh"] == 1
    result = check(unary("s = Sigmoid(x) t = Tanh(s) y = HardSwish(t)"), "--target", "no_curves", program=own)
    assert (result.fired["tanh_by_sigmoid"], result.fired["swish_by_gate"]) == (1, 1)
    assert not {"Sigmoid", "Tanh", "HardSwish", "HardSigmoid"} & set(result.ops)


def test_a_namesake_does_not_take_away_a_lowering_or_a_selection(own):
    assert check(unary("y = Softmax(x)"), "--target", "small", program=own).fired["lower_softmax_standard"] == 1
    assert optimize(BERT, program=own).ops["LayerNormalization"] == 5
    assert check(unary("n = Neg(x) y = Cosh(n)"), program=own).fired["lower_softmax"] == 1


def test_a_refusal_names_what_the_general_lowering_lacks(own, tmp_path):
    assert "lower_softmax_standard: Div: target tiny" in refusal(own, unary("y = Softmax(x)"), "tiny", tmp_path)


def test_lowering_ends_in_another_fused_operator():
    standard = optimize(LLAMA).model
    assert optimize(standard, "--target", "ort-1.22").ops["MultiHeadAttention"] == 2


def test_a_users_rule_takes_an_operator_that_the_target_lacks(own):
    lines = "m = ReduceMean(x, last) d = Sub(x, m) s = Mul(d, d) v = ReduceMean(s, last) r = Sqrt(v) y = Div(d, r)"
    assert optimize(unary(lines, last=[-1]), "--target", "rowwise", program=own).ops == {"Rows": 1}
    assert "Rows" not in optimize(unary(lines, last=[-1]), "--target", "small", program=own).ops


def test_a_users_rule_selects_attention_with_what_stands_around_it(own):
    assert optimize(MODELS / "vit-script17.onnx", "--target", "rowwise", program=own).ops["Attend"] == 2


def test_a_users_operator_is_legal_unless_the_target_says_only(own):
    model = unary("t = Tan(x) y = Add(t, t)")
    for target in ("onnx", "ort", "ort-1.24", "small"):
        result = optimize(model, "--target", target, program=own)
        assert result.ops["Twice"] == 1
        assert "given a kernel for com.npu.Twice" in result.summary
    fused = parse("g (float[4] x) => (float[4] y) { y = com.npu.Twice(x) }", imports={"com.npu": 1})
    assert optimize(fused, "--target", "tiny", program=own).ops == {"Add": 1}


def test_a_target_may_extend_a_shipped_one(own):
    ops = optimize(BERT, "--target", "ours", program=own).ops
    assert (ops["SkipLayerNormalization"], ops["MultiHeadAttention"]) == (0, 2)


@pytest.mark.parametrize("target", ["onnx", "ort"])
def test_a_users_lowering_is_never_undone(own, target):
    flags = ("--target", target, "--enable", "own_gemm,own_gelu")
    assert check(dense("y = Gemm(x, w, b)"), *flags, program=own).ops == {"MatMul": 1, "Add": 1}
    assert check(unary("y = Gelu(x)", opset=20), *flags, program=own).ops["Erf"] == 1


def test_an_output_that_is_an_input_needs_no_identity(own):
    model = parse(
        "g (float[B,8] x) => (float[B,8] y, float[B,8] z, float[B,8] w) { y = Identity(x) z = Relu(x) w = Relu(x) }"
    )
    assert set(check(model, "--target", "tiny", program=own).ops) <= {"Relu", "Reshape", "Mul", "Add"}


def test_the_default_targets_lower_only_on_request():
    fused = optimize(BERT, "--target", "ort").model
    assert optimize(fused).ops["MultiHeadAttention"] == 2
    assert {node.domain for node in optimize(fused, "--lower").model.graph.node} == {""}
    assert check(LLAMA, "--opset", "14").report["opset"]["after"] == 18
    assert check(LLAMA, "--opset", "14", "--lower").report["opset"]["after"] == 14
    assert "below 13" in fuseopt(LLAMA, "--dry-run", "--opset", "12", "--lower", status=1).stderr


def test_the_summary_and_the_report_say_where_the_result_runs():
    result = optimize(LLAMA)
    assert "runs on     ONNX Runtime 1.24 or newer, OpenVINO" in result.summary
    assert result.report["target"] == "onnx"
    assert {"ort-1.24", "ort-1.32", "openvino"} <= set(result.report["runs_on"])
    assert not {"ort-1.23", "tensorrt"} & set(result.report["runs_on"])
    assert "ONNX Runtime 1.20 or newer" in optimize(BERT, "--opset", "keep").summary


def test_a_dry_run_checks_the_model_as_it_came(own):
    assert (
        "the input is within the limits of target ort-1.20" in fuseopt(BERT, "--dry-run", "--target", "ort-1.20").stdout
    )
    assert "the input has Softmax, 2 nodes" in call(own, BERT, "--dry-run", "--target", "acme-2").stdout


def test_a_dry_run_tells_obstacles_from_what_is_only_newer(own):
    notes = call(own, LLAMA, "--dry-run", "--target", "small").stdout
    assert "the input has opset 18, and the limit is 13" in notes
    assert "target small lacks it" in notes and "its attribute 'start' needs opset 15" in notes
    assert "the input has MatMul" not in notes


def test_targets_are_listed_and_suggested(own):
    listed = call(own, "--list").stdout.split("\ntargets\n")[1].split()
    assert {"onnx", "ort", "ort-1.20", "ort-1.32", "openvino", "ort-cuda", "tensorrt", "acme-2"} <= set(listed)
    assert not [name for name in listed if name.startswith("_")]
    assert "did you mean 'openvino'?" in fuseopt(BERT, "--dry-run", "--target", "openvnio", status=2).stderr
