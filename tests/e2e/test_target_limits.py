"""The hand-written limits of the shipped targets, each held against the runtime that it is about.

Where the tests have that runtime, it must really fail on the node, and be right on what the target makes of it.
"""

import re
import subprocess
import sys
from dataclasses import dataclass, field

import numpy as np
import onnx
import onnxruntime
import pytest
from harness import FUSEOPT, ROOT, assert_same, optimize, parse
from onnx.reference import ReferenceEvaluator
from runtimes import RuntimeFailure, run_on

pytestmark = pytest.mark.newest_ort

RUNTIMES = {name: name for name in ("ort-1.20", "ort-1.22", "ort-1.24", "openvino")} | {"ort-1.32": "ort"}
SIZES = {"B": 2, "S": 3, "P": 2, "H": 2}


@dataclass
class Case:
    """A graph whose results are y, z and w, as far as it has them. `truth` says whose results count, if anyone's."""

    title: str
    inputs: str
    nodes: str
    breaks: str  # the targets whose limit it breaks
    suits: str = ""  # and some that have no such limit
    opset: int = 18
    truth: str | None = "ort"
    patched: bool = False  # only a release's first patch fails, and the tests have its last
    given: dict = field(default_factory=dict)
    constants: dict = field(default_factory=dict)

    def model(self):
        nodes = self.nodes.replace("ms.", "com.microsoft.")
        made = re.findall(r"\w+", " ".join(re.findall(r'([\w, "]+) = [\w.]+[<(]', nodes)))
        element = next((name for name in ("double", "float16") if self.inputs.startswith(name)), "float")
        outputs = ", ".join(f"{element}[] {name}" for name in "yzw" if name in made)
        text = f"g ({self.inputs}) => ({outputs}) {{ {nodes} }}"
        model = parse(text, self.opset, imports={"com.microsoft": 1}, **self.constants)
        for output in model.graph.output:
            output.type.tensor_type.ClearField("shape")
        return model

    def feed(self):
        random, feed = np.random.default_rng(0), {}
        for value in self.model().graph.input:
            tensor = value.type.tensor_type
            shape = [SIZES.get(dim.dim_param, dim.dim_value) for dim in tensor.shape.dim]
            dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
            data = random.standard_normal(shape) if dtype.kind == "f" else random.integers(0, 2, shape)
            feed[value.name] = np.asarray(self.given.get(value.name, data)).astype(dtype)
        return feed

    def expected(self):
        if self.truth == "onnx":
            return [ReferenceEvaluator(self.model()).run(None, self.feed())]
        return run_on(self.truth, self.model(), [self.feed()])


def each_target(cases, side="breaks"):
    pairs = [(case, target) for case in cases for target in getattr(case, side).split()]
    return pytest.mark.parametrize(("case", "target"), pairs, ids=[f"{target}: {c.title}" for c, target in pairs])


ROWS = "float[2,3,8] x, float[8] g, float[8] b"
EMPTY_ROWS = "float[2,3,0] x, float[0] g"
HEADS = "float[2,2,3,4] q, float[2,2,5,4] k, float[2,2,5,4] v"
FLAT = "float[2,3,8] q, float[2,5,8] k, float[2,5,8] v"
PACKED = "float[2,3,8] x, float[8,24] u, float[24] b"
TABLES = "int32[2,3] i, float[5,8] t, float[5,8] p, float[8] g"
GROUPS = "float[1,3,16] q, float[1,3,8] k, float[1,3,8] v, float[1,1,2,8] a, float[1,1,2,8] b, int32[1] l, int32 t"
RECURRENT = "float[2,3,4] x, float[1,{0},4] u, float[1,{0},2] r"
IMAGE = "float[1,1,4,4] x"
MHA = "ms.MultiHeadAttention<num_heads=2>"
GQA = "y, z, w = ms.GroupQueryAttention<num_heads=2, kv_num_heads=1{}>(q, k, v, a, b, l, t{})"
CACHE = {"l": [4], "t": 5}
ALL_ORT = "ort-1.20 ort-1.32"

# fmt: off
LOWERED = [
    Case("FastGelu of a scalar", "float x", "y = ms.FastGelu(x)", ALL_ORT, "openvino", truth="openvino"),
    Case("a negative epsilon", ROWS, "y = ms.SkipLayerNormalization<epsilon=-0.01>(x, x, g, b)", ALL_ORT, "openvino",
         truth="openvino"),
    Case("a negative epsilon, simplified", ROWS, "y = ms.SkipSimplifiedLayerNormalization<epsilon=-0.01>(x, x, g)",
         ALL_ORT, "openvino", truth="openvino"),
    Case("a negative epsilon, embedded", TABLES,
         'y, m = ms.EmbedLayerNormalization<epsilon=-0.01>(i, "", t, p, "", g, g)', ALL_ORT, "openvino",
         truth="openvino"),
    Case("a simplified norm's bias", ROWS, "y = ms.SkipSimplifiedLayerNormalization<epsilon=0.1>(x, x, g, b)",
         "ort-1.20", "ort-1.22", patched=True),
    Case("a skip in float16", "float16[2,3,8] x, float16[8] g",
         "y = ms.SkipLayerNormalization<epsilon=0.1>(x, x, g, g)",
         "ort-1.20", "ort-1.22", patched=True),
    Case("QuickGelu in float16", "float16[2,8] x", "y = ms.QuickGelu(x)", "openvino", ALL_ORT),
    Case("GroupNorm in float16", "float16[B,3,3,4] x, float[4] g", "y = ms.GroupNorm<groups=2, activation=0>(x, g, g)",
         "openvino", truth=None),
    Case("a bias without beta", ROWS, 'y = ms.SkipLayerNormalization<epsilon=0.1>(x, x, g, "", b)', "openvino",
         ALL_ORT),
    Case("the sum of the embeddings",
         TABLES, 'y, m, z = ms.EmbedLayerNormalization<epsilon=0.1>(i, "", t, p, "", g, g)',
         "openvino", ALL_ORT),
    Case("a scale for each batch", "float[2,3,8] x, float[2,1,8] g", "y = LayerNormalization(x, g)",
         "ort-1.20 openvino", "ort-1.21 ort-1.22"),
    Case("a scale of one element", "float[2,3,8] x, float[1] g", "y = LayerNormalization(x, g)", "ort-1.22 ort-1.23",
         "ort-1.24"),
    Case("a scale for each token", "float[2,3,8] x, float[3,8] g", "y = RMSNormalization(x, g)", "ort-1.23",
         "ort-1.24 openvino", 23),
    Case("angles shared by the batch", "float[2,2,3,4] x, float[1,3,2] c", "y = RotaryEmbedding(x, c, c)",
         "ort-1.24 ort-1.32", "openvino", 23, "openvino"),
    Case("interleaved left out", "float[2,2,3,4] x, float[5,2] c, int64[2,3] p", "y = ms.RotaryEmbedding(x, p, c, c)",
         "openvino", ALL_ORT),
    Case("a start offset", "float[2,2,3,4] x, float[5,2] c, int64[1] p",
         "y = ms.RotaryEmbedding<interleaved=1>(x, p, c, c)",
         "openvino", ALL_ORT, given={"p": [1]}),
    Case("a mask shared by the queries", HEADS + ", float[2,1,1,5] m", "y = Attention(q, k, v, m)", "ort-1.24 ort-1.32",
         "openvino", 23, "onnx"),
    Case("a mask of rank 1", HEADS + ", float[5] m", "y = Attention(q, k, v, m)", "ort-1.32 openvino", "", 23, "onnx"),
    Case("a short mask", HEADS + ", float[3,4] m", "y = Attention(q, k, v, m)", "ort-1.32", "", 24, "onnx"),
    Case("a past without a present", HEADS, 'y = Attention(q, k, v, "", k, v)', "ort-1.32", "openvino", 23, "onnx"),
    Case("a present without a past", FLAT, "y, z, w = Attention<q_num_heads=2, kv_num_heads=2>(q, k, v)",
         "ort-1.23 tensorrt", "ort-1.24", 23),
    Case("grouped heads", "float[2,4,3,4] q, float[2,2,5,4] k", "y = Attention(q, k, k)", "ort-1.23", "ort-1.24", 23),
    Case("grouped heads, a mask for each", "float[2,4,3,4] q, float[2,2,5,4] k, float[1,4,3,5] m",
         "y = Attention(q, k, k, m)", "ort-1.24", "ort-1.28 ort-1.32", 23),
    Case("key lengths", HEADS + ", int64[2] n", 'y = Attention(q, k, v, "", "", "", n)', "ort-1.24 tensorrt",
         "ort-1.25", 24,
         given={"n": [2, 4]}),
    Case("softcap with a mask", HEADS + ", float[3,5] m", "y = Attention<softcap=0.5>(q, k, v, m)",
         "ort-1.24 ort-1.26 tensorrt", "ort-1.27 ort-1.32", 23),
    Case("a lone causal query", "float[2,2,1,4] q, float[2,2,5,4] k", "y = Attention<is_causal=1>(q, k, k)",
         "ort-1.24 ort-1.27", "ort-1.28 ort-1.32", 23),
    Case("causal after a past", HEADS, 'y, z, w = Attention<is_causal=1>(q, k, v, "", k, v)', "openvino tensorrt",
         "ort-1.24", 23),
    Case("causal and masked", HEADS + ", float[1,1,3,5] m", "y = Attention<is_causal=1>(q, k, v, m)", "tensorrt",
         "ort-1.32", 23),
    Case("a bias shared by the queries", FLAT + ", float[2,1,1,5] m", f'y = {MHA}(q, k, v, "", "", m)',
         ALL_ORT, "openvino",
         truth="openvino"),
    Case("split values of another width", "float[2,3,8] q, float[2,2,5,4] k, float[2,2,5,6] v", f"y = {MHA}(q, k, v)",
         ALL_ORT, "openvino", truth="openvino"),
    Case("a bias shared by the heads", FLAT + ", float[2,1,3,5] m", f'y = {MHA}(q, k, v, "", "", m)',
         "ort-1.20 ort-1.21",
         "ort-1.22"),
    Case("padding across sequences", FLAT + ", int32[2,5] m", f'y = {MHA}(q, k, v, "", m)', "ort-1.20",
         "ort-1.21 ort-1.22",
         given={"m": [[1, 1, 0, 1, 1], [1, 0, 0, 0, 0]]}),
    Case("packed, with a bias shared by the heads", PACKED + ", float[2,1,3,3] m",
         'y = ms.Attention<num_heads=2>(x, u, b, "", "", m)', "ort-1.20 ort-1.21", "ort-1.22 openvino"),
    Case("packed, with a bias shared by the queries", PACKED + ", float[2,2,1,3] m",
         'y = ms.Attention<num_heads=2>(x, u, b, "", "", m)', ALL_ORT, "openvino", truth="openvino"),
    Case("a causal flag over huge scores", "float[1,2,2] x",
         "y = ms.MultiHeadAttention<num_heads=1, unidirectional=1>(x, x, x)",
         "openvino", ALL_ORT, given={"x": [[[200, 0], [400, 0]]]}),
    Case("packed, with a causal flag over huge scores", "float[1,2,2] x, float[2,6] u, float[6] b",
         "y = ms.Attention<num_heads=1, unidirectional=1>(x, u, b)", "openvino", ALL_ORT,
         given={"x": [[[200, 0], [400, 0]]], "u": np.kron([1, -1, 1], np.eye(2)), "b": np.zeros(6)}),
    Case("packed, with a scale", PACKED, "y = ms.Attention<num_heads=2, scale=0.2>(x, u, b)", "openvino", ALL_ORT),
    Case("a window", GROUPS, GQA.format(", local_window_size=2", ""), "ort-1.22 ort-1.23", "ort-1.24", given=CACHE),
    Case("a sink", GROUPS + ", float[2] s", GQA.format("", ', "", "", "", "", s'), "ort-1.22", "ort-1.23", given=CACHE),
    Case("grouped, with a bias", GROUPS + ", float[1,1,3,5] m", GQA.format("", ', "", "", "", m'), "ort-1.20 ort-1.21",
         "ort-1.22", given=CACHE),
    Case("a past of fixed length", GROUPS, GQA.format("", ""), "openvino", ALL_ORT, given=CACHE),
    Case("the statistics", ROWS, "y, z = LayerNormalization(x, g)", "tensorrt", ALL_ORT),
]

# What may have no other form. The target must refuse these, unless it finds one.
UNSUITED = [
    Case("empty rows", EMPTY_ROWS, "y = LayerNormalization(x, g)", "ort-1.22 ort-1.32", truth=None),
    Case("empty rows, RMS", EMPTY_ROWS, "y = RMSNormalization(x, g)", "ort-1.32", opset=23, truth=None),
    Case("empty rows, skip", EMPTY_ROWS, "y = ms.SkipLayerNormalization(x, x, g, g)", ALL_ORT, truth=None),
    Case("empty rows, simplified", EMPTY_ROWS, "y = ms.SkipSimplifiedLayerNormalization(x, x, g)", ALL_ORT,
         truth=None),
    Case("an empty bias", EMPTY_ROWS, "y = ms.BiasGelu(x, g)", "ort-1.24 ort-1.29", "ort-1.30 ort-1.32"),
    Case("an empty bias, tanh", EMPTY_ROWS, "y = ms.FastGelu(x, g)", "ort-1.24 ort-1.29", "ort-1.30 ort-1.32"),
    Case("angles of unknown number", "float[2,2,3,4] x, float[2,3,H] c", "y = RotaryEmbedding(x, c, c)", "openvino",
         "ort-1.32", 23),
    *(Case(f"{op} with the batch first", RECURRENT.format(2 * gates), f"y = {op}<hidden_size=2, layout=1>(x, u, r)",
           ALL_ORT, truth="onnx") for op, gates in (("RNN", 1), ("GRU", 3), ("LSTM", 4))),
    Case("a zero point for each filter", "uint8[1,1,3,3] x, uint8[2,1,2,2] u, uint8 a, uint8[2] b",
         "c = ConvInteger(x, u, a, b) y = Cast<to=1>(c)", ALL_ORT, truth=None),
    Case("a volume to sample", "float[1,1,2,2,2] x, float[1,2,2,2,3] g", "y = GridSample(x, g)", "openvino tensorrt",
         ALL_ORT, 20),
    Case("wrapping", IMAGE, 'y = Pad<mode="wrap">(x, p)', "openvino", ALL_ORT, 19, constants={"p": [0, 0, 1, 1] * 2}),
    Case("antialiasing", IMAGE, 'y = Resize<mode="linear", antialias=1>(x, "", "", s)', "openvino tensorrt", ALL_ORT,
         constants={"s": [1, 1, 2, 2]}),
    Case("a zero point", IMAGE, "q = QuantizeLinear(x, s, o) y = Cast<to=1>(q)", "tensorrt", ALL_ORT,
         constants={"s": np.float32(0.1), "o": np.int8(3)}),
    Case("a zero point to subtract", "int8[4] q", "y = DequantizeLinear(q, s, o)", "tensorrt", ALL_ORT,
         constants={"s": np.float32(0.1), "o": np.int8(3)}),
    *(Case(f"a dilated {op}", IMAGE, f"y = {op}<kernel_shape=[2,2], dilations=[2,2]>(x)", "tensorrt", ALL_ORT, 19)
      for op in ("AveragePool", "MaxPool", "LpPool")),
    *(Case(f"{op} along fed axes", IMAGE + ", int64[1] a", f"y = {op}(x, a)", "tensorrt", ALL_ORT)
      for op in ("CumSum", "Squeeze", "Unsqueeze", "ReduceL1", "ReduceL2", "ReduceLogSum", "ReduceLogSumExp",
         "ReduceMax",
                 "ReduceMean", "ReduceMin", "ReduceProd", "ReduceSum", "ReduceSumSquare")),
    Case("a fed depth", "int64[2] i, int64 d, float[2] v", "y = OneHot(i, d, v)", "tensorrt", ALL_ORT, given={"d": 3}),
    Case("an unsorted top", "float[4] x", "y, i = TopK<sorted=0>(x, k)", "tensorrt", ALL_ORT, constants={"k": [1]}),
    Case("a scatter that adds", "float[4] x, int64[2,1] i, float[2] u", 'y = ScatterND<reduction="add">(x, i, u)',
         "tensorrt", ALL_ORT),
    Case("a cache of rank 3", "float[2,4,3] c, float[2,1,3] u", "y = TensorScatter(c, u)", "tensorrt", "ort-1.32", 24),
    Case("a coupled gate", RECURRENT.format(8), "y = LSTM<hidden_size=2, input_forget=1>(x, u, r)", "tensorrt",
         ALL_ORT),
]
# fmt: on


def is_right_on(runtime, model, case):
    try:
        results = run_on(runtime, model, [case.feed()])
        if case.truth:
            assert_same(case.expected(), results)
    except (RuntimeFailure, AssertionError):
        return False
    return True


def runs_on(model):
    return optimize(model, "--only", "dead_code").report["runs_on"]


@pytest.mark.parametrize("case", LOWERED + UNSUITED, ids=lambda case: case.title)
def test_a_limit_says_where_the_node_runs(case):
    listed = runs_on(case.model())
    for target in case.breaks.split() + case.suits.split():
        suits = target in case.suits.split()
        assert (target in listed) == suits, target
        if target in RUNTIMES:
            assert is_right_on(RUNTIMES[target], case.model(), case) == (suits or case.patched), target


def assert_right_for(target, case, model):
    """Where the tests lack the runtime, the newest ONNX Runtime checks the numbers."""
    assert target in runs_on(model)
    results = run_on(RUNTIMES.get(target, "ort"), model, [case.feed()])
    if case.truth:
        assert_same(case.expected(), results)


@each_target(LOWERED)
def test_a_node_beyond_a_limit_is_lowered(case, target):
    assert_right_for(target, case, optimize(case.model(), "--target", target).model)


@each_target(UNSUITED)
def test_a_node_beyond_a_limit_is_never_written(case, target, tmp_path):
    source, output = tmp_path / "in.onnx", tmp_path / "out.onnx"
    onnx.save(case.model(), source)
    done = subprocess.run([FUSEOPT, source, "-o", output, "--target", target], capture_output=True, text=True)
    if done.returncode == 0:
        assert_right_for(target, case, onnx.load(output))
    else:
        assert done.returncode == 1 and not output.exists()
        assert f"target {target} has a limit" in done.stderr


# ---- What is avoided: `suits` names targets that do make the operator, or do raise the opset.

RMS = "s = Mul(x, x) m = ReduceMean<axes=[-1]>(s) r = Sqrt(m) y = Div(x, r)"
NORM = "c = ReduceMean<axes=[-1]>(a) x = Sub(a, c) " + RMS
GATE = "c = Mul(x, k) s = Sigmoid(c) y = Mul(x, s)"
CORE = "t = Transpose<perm=[0,1,3,2]>(k) s = MatMul(q, t) p = Softmax<axis=-1>(s) y = MatMul(p, v)"
SKIP = "s = Add(x, k) y = LayerNormalization(s, g, g)"
DOUBLES = "ort-1.32 ort-cuda openvino"

# fmt: off
NOT_MADE = {
    "LayerNormalization": Case("a norm in double", "double[2,8] a", NORM, DOUBLES, opset=17),
    "RMSNormalization": Case("an RMS norm in double", "double[2,8] x", RMS, DOUBLES, opset=17),
    "Attention": Case("attention in double", HEADS.replace("float", "double"), CORE, DOUBLES),
    "QuickGelu": Case("a gate in double", "double[2,8] x", GATE, DOUBLES, constants={"k": 1.702}),
    "FusedMatMul": Case("a scaled product in double", "double[3,3] x", "m = MatMul(x, x) y = Mul(m, k)", DOUBLES,
                        constants={"k": 0.1}),
    "SkipLayerNormalization": Case("a slow kernel", "float[2,3,8] x, float[2,3,8] k, float[8] g", SKIP,
                                   "ort-1.30 ort-1.32", "ort ort-1.29 ort-cuda"),
}
# fmt: on


@pytest.mark.parametrize("op", NOT_MADE)
def test_an_avoided_operator_is_not_made(op):
    case = NOT_MADE[op]
    for target in case.breaks.split() + case.suits.split():
        result = optimize(case.model(), "--target", target)
        assert (op in result.ops) == (target in case.suits.split()), target
        assert_same(case.expected(), run_on("ort", result.model, [case.feed()]))


def test_a_tensor_that_is_declared_empty_is_not_expanded():
    case = Case("", "float[0,4,1] x", "c = Concat<axis=2>(x, x) r = Reshape<allowzero=1>(c, s) y = Sin(r)", "",
                constants={"s": [0, 8]})  # fmt: skip
    assert "Expand" in optimize(case.model(), "--target", "ort").ops
    for target in ("onnx", "openvino"):
        assert run_on("openvino", optimize(case.model(), "--target", target).model, [case.feed()])[0][0].shape == (0, 8)


CHANNELS = NORM.replace("axes=[-1]", "axes=[1]")
SINK = CORE.replace("p = Softmax<axis=-1>(s)", "c = Concat<axis=-1>(s, sink) all = Softmax(c) p = Slice(all, b, e, e)")
SLOWER = {
    "a soft cap": (HEADS, CORE.replace("p = Softmax<axis=-1>(s)", "c = Tanh(s) p = Softmax(c)"), "Softmax"),
    "a sink beside heads of its own": (HEADS + ", float[2,2,3,1] sink", SINK, "Softmax"),
    "a norm over three channels": ("float[2,3,4,4] a", CHANNELS, "Sqrt"),
}


@pytest.mark.parametrize("name", SLOWER)
def test_what_is_slower_on_one_runtime_is_fused_on_another(name):
    inputs, nodes, spelled_out = SLOWER[name]
    case = Case(name, inputs, nodes, "", opset=17, constants={"b": [0], "e": [-1]})
    for target in ("onnx", "ort", "ort-1.32"):
        assert spelled_out in optimize(case.model(), "--target", target).ops, target
    fused = optimize(case.model(), "--target", "openvino")
    assert spelled_out not in fused.ops
    assert_same(case.expected(), run_on("openvino", fused.model, [case.feed()]))


@pytest.mark.parametrize("target", ["onnx", "ort", "ort-1.20", "ort-1.24", "ort-1.32"])
def test_strictness_keeps_an_empty_batch_from_the_kernels(target):
    case = Case("", HEADS.replace("[2,", "[B,"), CORE, target)
    assert {"Attention", "MultiHeadAttention"} & set(optimize(case.model(), "--target", target).ops)
    feeds = [{name: value[:0] for name, value in case.feed().items()}]
    strict = optimize(case.model(), "--target", target, "--strict").model
    assert_same(run_on("ort", case.model(), feeds), run_on(RUNTIMES.get(target, "ort-1.24"), strict, feeds))


def test_strictness_keeps_an_empty_sum_from_the_fused_product():
    case = Case("", "float[S,8] x", "t = Transpose(x) y = MatMul(t, x)", "")
    assert "FusedMatMul" in optimize(case.model(), "--target", "ort").ops
    strict = optimize(case.model(), "--target", "ort", "--strict")
    assert "FusedMatMul" not in strict.ops
    feeds = [case.feed(), {"x": np.zeros((0, 8), np.float32)}]
    assert_same(run_on("ort", case.model(), feeds), run_on("ort-1.24", strict.model, feeds))


@pytest.mark.parametrize(("factor", "size"), [(0.3535, 200), (1e-4, 1e4), (300, 0.003)])
def test_half_attention_that_scales_first_does_not_overflow(factor, size):
    body = """a = Mul(x, factor) t = Transpose<perm=[0,1,3,2]>(x) b = Mul(t, factor)
              s = MatMul(a, b) p = Softmax(s) y = MatMul(p, x)"""
    model = parse(f"g (float16[1,2,3,4] x) => (float16[1,2,3,4] y) {{ {body} }}", factor=np.float16(factor))
    feeds = [{"x": np.full((1, 2, 3, 4), size, np.float16)}]
    result = optimize(model)
    assert result.ops["Attention"] == 1
    assert_same(run_on("ort", model, feeds), run_on("ort-1.24", result.model, feeds))


def beside_a_norm(inputs, nodes, **constants):
    """A norm that fuses only at opset 23, and something else that may hold the opset down."""
    return Case("", f"float[2,8] x, {inputs}", f"{RMS} {nodes}", "", opset=17, constants=constants)


@pytest.mark.parametrize("target", ["onnx", "ort-1.24", "ort-1.32"])
@pytest.mark.parametrize(
    ("sizes", "window", "is_safe"),
    [
        ("6,6", "kernel_shape=[3,3], strides=[2,2], pads=[1,1,1,1], ceil_mode=1", False),
        ("6,7", "kernel_shape=[2,3], pads=[0,0,1,2]", False),
        ("6,7", "kernel_shape=[5,3], pads=[2,1,2,1]", False),
        ("6,7", 'kernel_shape=[5,1], auto_pad="SAME_LOWER"', False),
        ("5,6,7", "kernel_shape=[3,3,3], pads=[1,0,2,1,0,2]", False),
        ("6,7", "kernel_shape=[3,5], pads=[1,2,1,2]", True),
        ("6,7", "kernel_shape=[2,2]", True),
    ],
)
def test_a_pool_is_raised_only_where_it_keeps_its_mean(target, sizes, window, is_safe):
    case = beside_a_norm(f"float[1,1,{sizes}] u", f"z = AveragePool<{window}, count_include_pad=1>(u)")
    result, runtime = optimize(case.model(), "--target", target), RUNTIMES.get(target, "ort-1.24")
    assert ("RMSNormalization" in result.ops) == (is_safe or target == "ort-1.32")
    assert_same(run_on(runtime, case.model(), [case.feed()]), run_on(runtime, result.model, [case.feed()]))


@pytest.mark.parametrize(("pads", "raises"), [("", False), (", pads=[0,1,0,0]", False), (", pads=[0,1,0,1]", True)])
def test_a_pool_larger_than_its_input_keeps_its_mean(pads, raises):
    pool = f"AveragePool<kernel_shape=[2,6], strides=[3,3], count_include_pad=1{pads}>"
    case = beside_a_norm("float[1,1,4,4] u", f"z = {pool}(u)")
    result = optimize(case.model())
    assert ("RMSNormalization" in result.ops) == raises
    assert_same(run_on("ort", case.model(), [case.feed()]), run_on("ort", result.model, [case.feed()]))


READERS = ["Reshape(d, to)", "Transpose(d)", "Squeeze(d, axes)", "Unsqueeze(d, axes)", "Slice(d, axes, ends, ends)"]
READERS += ["MaxPool<kernel_shape=[2,2]>(d)"]


@pytest.mark.parametrize("element", ["int8", "uint8"])
@pytest.mark.parametrize("reader", READERS)
def test_a_quantized_model_still_loads_with_the_default_optimizations(reader, element):
    nodes = f"q = QuantizeLinear(u, step, zero) d = DequantizeLinear(q, step, zero) e = {reader} z = Neg(e)"
    constants = {"step": np.float32(0.1), "zero": np.array(3, element), "to": [4, 16], "axes": [0], "ends": [2]}
    case = beside_a_norm("float[1,4,4,4] u", nodes, **constants)
    result = optimize(case.model())
    assert ("RMSNormalization" in result.ops) == (element == "uint8")
    assert_same(case.expected(), run_on("ort-optimized", result.model, [case.feed()]))
    assert "RMSNormalization" in optimize(case.model(), "--target", "ort-1.26").ops


@pytest.mark.parametrize(
    ("reader", "raises"),
    [
        ("i = Identity(d) e = Transpose(i)", False),
        ("i = MatMul(d, square) e = Add(bias, i)", False),
        ("i = MatMul(d, square) e = Add(i, bias)", False),
        ("f = Reshape(d, rows) i = Gemm(f, square, bias) e = Reshape(i, to)", False),
        ("i = Reshape(d, to) e = Relu(i)", True),
    ],
)
def test_what_holds_the_opset_is_judged_after_simplifying(reader, raises):
    nodes = f"q = QuantizeLinear(u, step, zero) d = DequantizeLinear(q, step, zero) {reader} z = Neg(e)"
    weights = {"square": np.eye(4, dtype=np.float32), "bias": np.ones(4, np.float32), "to": [1, 4, 4, 4]}
    case = beside_a_norm("float[1,4,4,4] u", nodes, step=np.float32(0.1), zero=np.int8(3), rows=[-1, 4], **weights)
    result = optimize(case.model())
    assert ("RMSNormalization" in result.ops) == raises
    assert_same(case.expected(), run_on("ort-optimized", result.model, [case.feed()]))
    assert optimize(result.model).model == result.model


def test_a_product_with_quantized_weights_stays_a_matmul():
    nodes = "j = DequantizeLinear(q, step) i = MatMul(u, j) z = Mul(i, step)"
    case = beside_a_norm("float[2,4] u", nodes, q=np.eye(4, dtype=np.int8), step=np.float32(0.1))
    assert optimize(case.model(), "--target", "ort").ops["MatMul"] == 1


@pytest.mark.parametrize(
    ("nodes", "holds", "raises"),
    [
        ("z = GlobalLpPool(u)", "onnx ort-1.32", "openvino"),
        ("z = LpNormalization(u)", "onnx ort ort-1.24", "ort-1.25"),
        ("z = MaxPool<kernel_shape=[2,2]>(u)", "ort-cuda", "ort-1.32"),
    ],
)
def test_a_lost_kernel_holds_the_opset(nodes, holds, raises):
    case = beside_a_norm("float[1,2,4,4] u", nodes)
    for target in [*holds.split(), raises]:
        result = optimize(case.model(), "--target", target)
        assert (result.report["opset"]["after"] > 21) == (target == raises), target
        assert_same(case.expected(), run_on(RUNTIMES.get(target, "ort"), result.model, [case.feed()]))


def test_a_body_that_serves_only_some_opsets_holds_the_opset():
    """PRelu has no kernel for integers, and no new version at 19, where the runtime stops expanding it."""
    case = beside_a_norm("float[4] u", "i = Cast<to=6>(u) p = PRelu(i, i) z = Cast<to=1>(p)")
    assert_same(case.expected(), run_on("ort", optimize(case.model()).model, [case.feed()]))


def test_the_list_of_the_installed_release_is_current(monkeypatch):
    monkeypatch.setattr(sys, "path", [str(ROOT / "tools/generators"), *sys.path])
    import probe_ort
    import write_kernels

    version, registry = onnxruntime.__version__, probe_ort.registry()
    written = write_kernels.read_releases()[write_kernels.release_of(version)]
    assert version in written.patches, "run tools/generators/write_kernels.py with every patch of this release"
    assert (written.opset, written.ir) == (registry.opset, registry.ir)
    found = write_kernels.listed(registry)
    # The list of several patches has only what they share.
    assert written.operators == found if len(written.patches) == 1 else written.operators.keys() <= found.keys()
