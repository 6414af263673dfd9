"""Lowering, under targets that lack an operator: ONNX's cases, graphs that they leave out, and whole models."""

import re
import subprocess
from collections import Counter, defaultdict
from functools import cache

import numpy as np
import onnx
import pytest
from harness import (
    EXPORTS,
    FUSEC,
    assert_same,
    call,
    check,
    count_ops,
    normal,
    operator_cases,
    optimize,
    parse,
    run,
    stored_feeds,
)
from onnx import numpy_helper
from onnx.reference import ReferenceEvaluator

pytestmark = pytest.mark.newest_ort

# How many of each operator's cases are lowered. The others are refused.
COUNTS = """
Abs 1, AffineGrid 4, And 8, Attention 64, AveragePool 11, BatchNormalization 2, BitwiseAnd 2, BitwiseNot 2,
BitwiseOr 3, BitwiseXor 2, BlackmanWindow 2, CastLike 6, CausalConvWithState 13, Ceil 2, Celu 1, CenterCropPad 6,
Clip 12, ConstantOfShape 3, Cos 2, DepthToSpace 2, DequantizeLinear 2, Div 6, Dropout 6, DynamicQuantizeLinear 3,
Einsum 5, Elu 3, Equal 5, Erf 1, Expand 2, Flatten 9, Floor 2, Gelu 4, Gemm 11, GlobalAveragePool 2, GlobalMaxPool 2,
Greater 5, GreaterOrEqual 5, GroupNormalization 2, HammingWindow 2, HannWindow 2, HardSigmoid 3, HardSwish 1,
Hardmax 7, InstanceNormalization 2, IsInf 4, IsNaN 2, LRN 2, LayerNormalization 19, LeakyRelu 3, Less 5,
LessOrEqual 5, LogSoftmax 7, LpNormalization 6, MatMul 1, MatMulInteger 1, Max 11, Mean 3,
MeanVarianceNormalization 1, Min 11, Mish 1, Mod 7, Neg 2, NegativeLogLikelihoodLoss 18, Or 8, PRelu 2,
QuantizeLinear 2, RMSNormalization 19, Reciprocal 2, ReduceL1 9, ReduceL2 9, ReduceLogSum 5, ReduceLogSumExp 9,
ReduceMax 9, ReduceMean 8, ReduceMin 9, ReduceSumSquare 9, Relu 1, RotaryEmbedding 8, Selu 3, Shrink 2, Sigmoid 2,
Sign 1, Size 2, Softmax 7, SoftmaxCrossEntropyLoss 34, Softplus 2, Softsign 2, SpaceToDepth 2, Split 16, Sqrt 2,
Squeeze 2, Sub 4, Sum 3, Swish 1, Tan 2, Tanh 2, TensorScatter 3, ThresholdedRelu 3, Trilu 18, Unsqueeze 7, Where 1,
Xor 8
"""
LOWERED = {op: int(count) for op, count in re.findall(r"(\w+) (\d+)", COUNTS)}

TARGETS = """
target small extends onnx with opset=13 { without Gemm, Softmax, HardSwish; }
target lean extends onnx with opset=17 {
  without LayerNormalization, Erf, Sub, Neg, Div, Pow, Flatten, Squeeze, Unsqueeze, Split, ReduceMean;
  without Gemm, Softmax, Trilu;
}
target tiny with opset=13 { only Conv, Relu, Add, Mul, MaxPool, GlobalAveragePool, Reshape, MatMul, Clip; }
target convolving with opset=13 { only Conv, Relu, Add, Mul, Reshape, Tanh, GlobalMaxPool; }
target rows extends onnx with opset=13 { limit Softmax(x, axis=a) where a == -1 and rank(x) <= 2; }
target newer extends onnx with opset=24 { without GlobalLpPool; }
"""
LEAN = set(re.findall(r"\w+", re.search(r"without (LayerNormalization[^;]*)", TARGETS)[1]))


@pytest.fixture(scope="module")
def optimizer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lowering")
    lacking = "".join(f"target no_{op} extends onnx {{ without {op}; }}\n" for op in LOWERED)
    (folder / "targets.fuse").write_text(TARGETS + lacking)
    call(FUSEC, "build", folder / "targets.fuse", "-o", folder / "optimizer")
    return folder / "optimizer"


def is_plain(value):
    """Of a type that NumPy and ONNX Runtime's kernels share."""
    names = ["FLOAT", "FLOAT16", "DOUBLE", "BOOL", "INT8", "UINT8", "INT32", "INT64", "UINT32"]
    return onnx.TensorProto.DataType.Name(value.type.tensor_type.elem_type) in names


@cache
def cases_by_operator():
    cases = defaultdict(list)
    for case in operator_cases():
        graph = onnx.load(case / "model.onnx").graph
        if len(graph.node) == 1 and "expanded" not in case.name and all(map(is_plain, [*graph.input, *graph.output])):
            cases[graph.node[0].op_type].append(case)
    return cases


def stored(case, kind, values):
    return [
        numpy_helper.to_array(onnx.load_tensor(case / f"test_data_set_0/{kind}_{i}.pb")) for i in range(len(values))
    ]


@pytest.mark.parametrize("op", LOWERED)
def test_onnx_cases_are_right_or_refused(op, optimizer, tmp_path):
    statuses = Counter()
    for case in cases_by_operator()[op]:
        command = [optimizer, case / "model.onnx", "-o", tmp_path / "out.onnx", "--target", f"no_{op}"]
        status = subprocess.run(command, capture_output=True, check=False).returncode
        statuses[status] += 1
        if status == 0:
            model = onnx.load(tmp_path / "out.onnx")
            onnx.checker.check_model(model, full_check=True)
            assert op not in count_ops(model), case.name
            feed = dict(zip((v.name for v in model.graph.input), stored(case, "input", model.graph.input), strict=True))
            assert_same([stored(case, "output", model.graph.output)], run(model, [feed]))
    assert set(statuses) <= {0, 1}
    assert statuses[0] == LOWERED[op]


def graph(inputs, body, opset=18, **weights):
    """Its outputs' types are left open, as is the rank of an input written `float[]`."""
    model = parse(f"g ({inputs}) => (float y) {{ {body} }}", opset=opset, **weights)
    model.graph.output[0].ClearField("type")
    return model


def ints(*values):
    return np.array(values, np.int64)


X = {"x": 3 * normal(2, 4, 6)}
IMAGE = {"x": 3 * normal(2, 3, 4, 4)}
EXTREMES = {"x": np.array([-np.inf, -3e38, -1e4, -1, 0, 1e-30, 1, 1e4, 3e38, np.inf], np.float32)}
ANY = "float[] x"
MOVED = "s = Shape(z) y = Reshape<allowzero=1>(x, s)"

GRAPHS = {
    "Softmax of unknown rank": ("small", graph(ANY, "y = Softmax<axis=1>(x)"), X),
    "old Softmax of unknown rank": ("small", graph(ANY, "y = Softmax(x)", 11), X),
    "Softmax of rows only": ("rows", graph("float[N,4,6] x", "y = Softmax(x)"), X),
    "Softmax of a middle axis": ("rows", graph("float[N,4,6] x", "y = Softmax<axis=1>(x)"), X),
    "LayerNormalization of unknown rank": ("lean", graph(ANY, "y = LayerNormalization(x, g)", g=normal(6)), X),
    "Flatten of unknown rank": ("no_Flatten", graph(ANY, "y = Flatten<axis=2>(x)"), X),
    "Unsqueeze of unknown rank": ("lean", graph(ANY, "y = Unsqueeze(x, a)", a=ints(-1, 1)), X),
    "Squeeze of every 1": ("lean", graph(ANY, "y = Squeeze(x)"), {"x": normal(1, 0, 1, 3)}),
    "Trilu of unknown rank": ("small", graph(ANY, "y = Trilu<upper=0>(x)"), X),
    "uneven Split of unknown rank": (
        "small",
        graph(ANY, "a, b, c, d = Split<axis=0, num_outputs=4>(x) y = Concat<axis=0>(d, b)"),
        {"x": normal(7, 2)},
    ),
    "Split in nine": (
        "lean",
        graph("float[N,9] x", "a, b, c, d, e, f, g, h, i = Split<axis=1, num_outputs=9>(x) y = Sum(a, e, i)"),
        {"x": normal(2, 9)},
    ),
    "Reshape of nothing": (
        "small",
        graph("float[A,B] x, float[C,D,E] z", MOVED),
        {"x": normal(0, 5), "z": normal(3, 0, 0)},
    ),
    "Reshape of something": (
        "small",
        graph("float[A,B] x, float[C,D,E] z", MOVED),
        {"x": normal(6, 2), "z": normal(2, 3, 2)},
    ),
    "Unsqueeze of an empty past": (
        "lean",
        graph("float[B,P,L] x", "y = Unsqueeze(x, a)", 13, a=ints(0)),
        {"x": normal(2, 0, 3)},
    ),
    "mean of an empty axis": ("lean", graph("float[B,P] x", "y = ReduceMean(x, a)", a=ints(1)), {"x": normal(2, 0)}),
    "Einsum that broadcasts its sum": (
        "no_Einsum",
        graph("float[A,B] x, float[C,D] z", 'y = Einsum<equation="ij,jk->ik">(x, z)'),
        {"x": normal(2, 1), "z": normal(3, 4)},
    ),
    "Max of many": (
        "no_Max",
        graph("float[N,4,6] x", "y = Max(x, a, b, c)", a=normal(6), b=normal(4, 1), c=normal(2, 1, 1)),
        X,
    ),
    "Erf at the extremes": ("lean", graph("float[N] x", "y = Erf(x)"), EXTREMES),
    "Softplus at the extremes": ("no_Softplus", graph("float[N] x", "y = Softplus(x)"), EXTREMES),
    "Min at the extremes": ("tiny", graph("float[N] x", "y = Min(x, c)", c=np.float32(2)), EXTREMES),
    "LogSumExp of hidden rows": (
        "no_ReduceLogSumExp",
        graph("float[N,2] x", "y = ReduceLogSumExp(x, a)", a=ints(1)),
        {"x": np.array([[-np.inf, -np.inf], [-np.inf, 1], [500, 499]], np.float32)},
    ),
    "LeakyRelu by Relu": ("tiny", graph("float[N,4,6] x", "y = LeakyRelu<alpha=0.1>(x)"), X),
    "Abs by Relu": ("tiny", graph("float[N,4,6] x", "y = Abs(x)"), X),
    "Div by a constant": ("tiny", graph("float[N,4,6] x", "y = Div(x, c)", c=normal(6)), X),
    "sum by MatMul": ("tiny", graph("float[2,4,6] x", "y = ReduceSum(x, a)", a=ints(2)), X),
    "mean by a pool": ("tiny", graph("float[N,4,6] x", "y = ReduceMean(x, a)", a=ints(1, 2)), X),
    "head of a classifier": (
        "tiny",
        graph(
            "float[N,3,4,4] x",
            "h = HardSwish(x) p = ReduceMean(h, a) f = Flatten(p) y = Gemm<transB=1>(f, w, b)",
            a=ints(2, 3),
            w=normal(5, 3),
            b=normal(5),
        ),
        IMAGE,
    ),
    "Clip by Relu": ("convolving", graph("float[N,4,6] x", "y = HardSigmoid(x)"), X),
    "Sigmoid by Tanh": ("convolving", graph("float[N,4,6] x", "y = Sigmoid(x)"), X),
    "MatMul by Conv": ("convolving", graph("float[N,4,6] x", "y = MatMul(x, w)", w=normal(6, 5)), X),
    "ReduceMax by a pool": ("convolving", graph("float[N,4,6] x", "y = ReduceMax(x, a)", a=ints(2)), X),
    "GlobalLpPool": ("newer", graph("float[N,3,4,4] x", "y = GlobalLpPool<p=3>(x)"), IMAGE),
    "Resize of some axes": (
        "small",
        graph("float[N,3,4,4] x", 'y = Resize<axes=[3, 2], mode="linear">(x, , , s)', s=ints(7, 5)),
        IMAGE,
    ),
    "Pad of some axes": (
        "small",
        graph("float[N,4,6] x, int64[2] p", 'y = Pad<mode="edge">(x, p, , a)', a=ints(1)),
        {**X, "p": ints(1, 2)},
    ),
    "CenterCropPad of some axes": (
        "small",
        graph("float[N,4,6] x", "y = CenterCropPad<axes=[2, 1]>(x, s)", s=ints(3, 7)),
        X,
    ),
    "Attention with a hidden row": (
        "small",
        graph("float[B,2,3,4] x, bool[3,3] m", "y = Attention<is_causal=1, softcap=2.0>(x, x, x, m)", 23),
        {"x": normal(2, 2, 3, 4), "m": np.array([[0, 1, 1], [0, 0, 0], [1, 0, 1]], bool)},
    ),
}


@pytest.mark.parametrize("name", GRAPHS)
def test_onnx_runtime_agrees(name, optimizer):
    target, model, feed = GRAPHS[name]
    result = optimize(model, "--target", target, program=optimizer)
    assert any(rule.startswith("lower_") for rule in result.fired)
    assert_same(run(model, [feed]), run(result.model, [feed]))


ROWS = {"x": normal(3, 4), "z": normal(3, 4, seed=1)}
HEADS = {"x": normal(2, 2, 5, 4), "z": normal(2, 2, 3, 4, seed=1)}
NEWEST = {
    "Attention": (
        graph(
            "float[B,2,S,4] x, float[B,2,L,4] z", "y = Attention<left_window_size=1, right_window_size=1>(x, z, z)", 25
        ),
        HEADS,
    ),
    "SwiGLU": (graph("float[N,4] x, float[N,4] z", "y = SwiGLU<alpha=1.5>(x, z)", 28), ROWS),
    "GeGLU": (graph("float[N,4] x, float[N,4] z", 'y = GeGLU<approximate="tanh">(x, z)', 29), ROWS),
    "Gemm": (graph("float[N,4,6] x", "y = Gemm<transB=1>(x, w)", 29, w=normal(5, 6)), X),
    "SpaceToDepth": (graph("float[N,3,4,4] x", 'y = SpaceToDepth<blocksize=2, mode="CRD">(x)', 28), IMAGE),
    "MeanVarianceNormalization": (
        graph("float[N,3,4,4] x", "y = MeanVarianceNormalization<epsilon=0.5>(x)", 29),
        IMAGE,
    ),
    "GroupedMatMul": (
        graph(
            "float[2,4] x",
            "y = GroupedMatMul<transB=1>(x, w, g, b)",
            29,
            w=normal(3, 5, 4),
            g=ints([2, 0], [1, 1]),
            b=normal(3, 5),
        ),
        {"x": normal(2, 4)},
    ),
}


@pytest.mark.parametrize("name", NEWEST)
def test_the_newest_operators_agree_with_the_onnx_reference(name, optimizer):
    model, feed = NEWEST[name]
    lowered = optimize(model, "--target", "small", program=optimizer).model
    assert_same([ReferenceEvaluator(model).run(None, feed)], run(lowered, [feed]))


def test_bernoulli_keeps_its_chances(optimizer):
    model = optimize(graph("float[3,N] x", "y = Bernoulli<seed=1.0>(x)"), "--target", "small", program=optimizer).model
    drawn = run(model, [{"x": np.repeat(np.float32([[0], [0.25], [1]]), 4000, axis=1)}])[0][0]
    assert set(drawn.flat) == {0, 1}
    assert drawn.mean(axis=1) == pytest.approx([0, 0.25, 1], abs=0.03)


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: path.stem)
def test_models_fit_small_targets(path, optimizer):
    small = check(path, "--target", "small", program=optimizer)
    assert small.model.opset_import[0].version <= 13
    assert not {"Gemm", "Softmax"} & set(small.ops)

    # What was fused for ONNX Runtime comes apart again.
    fused = optimize(path, "--target", "ort").model
    lean = check(fused, "--target", "lean", feeds=stored_feeds(path), program=optimizer)
    assert not LEAN & set(lean.ops)
    assert {node.domain for node in lean.model.graph.node} == {""}
