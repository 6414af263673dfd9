"""fuseopt --draft and --suggest: what they print must pass its tests and the search, and fire where it says."""

import re

import numpy as np
import onnx
import pytest
from authoring import HOSTILE_VALUE, build, fusec, saved
from harness import MODELS, SANITIZED, call, check, fuseopt, normal, optimize, parse

pytestmark = [pytest.mark.usefixtures("work"), pytest.mark.newest_ort]

LLAMA = MODELS / "llama-script17.onnx"


def proven(text):
    """An optimizer with these rules."""
    if not SANITIZED:  # other files run these two under the sanitizers
        fusec(text, "test", "-Werror")
        fusec(text, "refute", "--budget", "1000")
    return build(text)


def suggested(model, *flags):
    """The optimized model, once each suggested rule has fired as often as its comment says."""
    text = fuseopt(saved(model), "--suggest", *flags).stdout
    counts = dict(
        zip(re.findall(r"^rule (\w+)", text, re.M), map(int, re.findall(r"^// (\d+) repeats", text, re.M)), strict=True)
    )
    assert counts
    result = check(model, "--functions", *flags, program=proven(text))
    assert {name: result.fired[name] for name in counts} == counts
    return result, text


def patterns_in(text):
    return re.findall(r"^  y = (.*);", text, re.M)


@pytest.mark.parametrize(
    ("name", "target"), [("llama-script17", "onnx"), ("llama-dynamo18", "ort-1.24"), ("llama-script17_half", "onnx")]
)
def test_on_a_llama_it_finds_the_gated_mlp(name, target):
    result, text = suggested(MODELS / f"{name}.onnx", *(["--target", target] if target != "onnx" else []))
    assert patterns_in(text)[0].count("MatMul(") >= 2
    assert not {"Sigmoid", "QuickGelu"} & {node.op_type for node in result.model.graph.node}


@pytest.mark.parametrize("name", ["resnet-script17raw", "vit-script17", "keras_gpt_neox-keras3", "bert-script14_int8"])
def test_suggestions_for_other_exports_hold(name):
    suggested(MODELS / f"{name}.onnx")


def chain(steps, count, **weights):
    """`steps` gives v{n} from v{i}."""
    body = "\n".join(steps.format(i=i, n=i + 1) for i in range(count))
    return parse(f"g (float[N,8] v0) => (float[N,8] v{count}) {{ {body} }}", **weights)


def test_a_periodic_chain_gives_its_period_and_not_a_multiple():
    model = chain("a{i} = Tanh(v{i})  b{i} = Sin(a{i})  v{n} = Erf(b{i})", 12)
    _, text = suggested(model)
    assert patterns_in(text) == ["Erf(Sin(Tanh(x)))"] and "// 12 repeats of 3 nodes." in text


def test_a_number_is_literal_only_if_every_repeat_has_it():
    gains = {f"k{i}": np.float32(i + 1) for i in range(4)}
    model = chain(
        "a{i} = Sin(v{i})  b{i} = Div(k{i}, a{i})  c{i} = Tanh(b{i})  v{n} = Add(c{i}, half)",
        4,
        half=np.float32(0.5),
        **gains,
    )
    assert patterns_in(suggested(model)[1]) == ["Tanh(Div(k, Sin(x))) + 0.5"]


def test_operands_in_another_order_are_the_same_repeat():
    orders = ["s0, v0", "v1, s1", "s2, v2"]
    body = "".join(f"s{i} = Erf(v{i})  v{i + 1} = Mul({order})\n" for i, order in enumerate(orders))
    _, text = suggested(parse(f"g (float[4] v0) => (float[4] v3) {{ {body} }}"))
    assert "// 3 repeats of 2 nodes." in text


def test_what_saves_more_traffic_comes_first():
    pairs = [("a", "Sin", "Cos", 4), ("b", "Erf", "Tanh", 2)]
    body = "".join(f"{x}_{i} = {f}({x}{i})  y{x}{i} = {g}({x}_{i})\n" for x, f, g, count in pairs for i in range(count))

    def order(width):
        sizes = {"a": 4, "b": width}
        ends = (
            ", ".join(f"float[{sizes[x]}] {y}{x}{i}" for x, _, _, count in pairs for i in range(count))
            for y in ("", "y")
        )
        return patterns_in(fuseopt(saved(parse("g ({}) => ({}) {{ {} }}".format(*ends, body))), "--suggest").stdout)

    assert order(4) == ["Cos(Sin(x))", "Tanh(Erf(x))"]
    assert order(100000) == ["Tanh(Erf(x))", "Cos(Sin(x))"]


def test_a_value_that_is_read_elsewhere_is_not_fused_away():
    steps = "".join(f"a{i} = Sin(x{i})  y{i} = Cos(a{i})\n" for i in range(3))
    ends = "(float[4] x0, float[4] x1, float[4] x2) => (float[4] y0, float[4] y1, float[4] y2, float[4] a1)"
    assert "// 2 repeats" in suggested(parse(f"g {ends} {{ {steps} }}"))[1]


def test_repeats_in_a_subgraph_are_found():
    branch = "b () => (float[4] v) { a = Sin(x)  v = Tanh(a) }"
    model = parse(
        f"g (float[4] x, bool c) => (float[4] y) {{ y = If(c) <then_branch = {branch}, else_branch = {branch}> }}"
    )
    assert "// 2 repeats of 2 nodes." in suggested(model)[1]


def test_a_second_round_takes_no_name_of_the_first():
    model = chain("a{i} = Sin(v{i})  v{n} = Tanh(a{i})", 2)
    model.graph.node.append(onnx.helper.make_node("SinTanh", ["v0"], ["other"], domain="com.example"))
    model.graph.output.append(onnx.helper.make_tensor_value_info("other", 1, None))
    text = fuseopt(saved(model), "--suggest").stdout
    assert "op my.SinTanh_2(" in text
    again = call(build(text), saved(model), "--suggest", "--disable", "sin_tanh").stdout
    assert "op my.SinTanh_3(" in again and "rule sin_tanh_2(" in again


def test_with_nothing_to_suggest_the_file_is_valid_too():
    text = fuseopt(saved(chain("v{n} = Tanh(v{i})", 1)), "--suggest").stdout
    assert text.startswith("// No subgraph")
    assert optimize(chain("v{n} = Tanh(v{i})", 1), program=proven(text)).ops == {"Tanh": 1}
    assert "no test block" in fusec("", "test", status=1).stderr


def test_names_from_the_model_stay_text():
    model = chain("a{i} = MatMul(v{i}, w{i})  v{n} = Tanh(a{i})", 2, w0=normal(8, 8), w1=normal(8, 8, seed=1))
    for node in model.graph.node:
        node.name = f"{HOSTILE_VALUE}\n{node.output[0]}"
    model.graph.node[-1].output[0] = model.graph.output[0].name = f"}}\n{HOSTILE_VALUE}"
    model.graph.input[0].type.tensor_type.shape.dim[0].dim_param = "\n] {"
    assert patterns_in(suggested(model)[1]) == ["Tanh(MatMul(x, w))"]


# ---- --draft


def drafted(model, starts, ends, *flags):
    return fuseopt(saved(model), *(flags or ["--draft"]), "--from", starts, "--to", ends).stdout


def test_a_draft_has_sizes_and_weights_as_variables():
    model = parse(
        """g (float[batch,64] x) => (float[batch,64] y) <float cap = {30}> {
          m = MatMul(x, w)  a = Add(m, b)  t = Tanh(a)  c = Mul(t, cap)  y = Softmax(c) }""",
        w=normal(64, 64),
        b=normal(64),
    )
    text = drafted(model, "x", "c")
    assert text.splitlines() == [
        'domain my = "com.example";',
        "",
        "// 4 nodes.",
        "op my.MatMulAddTanhMul(x: float[B,C], w: float[C,D], b: float[D]) -> (y: float[B,D]) {",
        "  return Tanh(MatMul(x, w) + b) * 30;",
        "}",
        "",
        "// Fuses MatMul, Add, Tanh and Mul.",
        "rule matmul_add_tanh_mul(x: float[B,C], w: const float[C,D], b: const float[D]) {",
        "  y = Tanh(MatMul(x, w) + b) * 30;",
        "  y => my.MatMulAddTanhMul(x, w, b);",
        "}",
        "",
        'test "as in the model" (x: float[2,4], w: const float[4,4], b: const float[4]) {',
        "  return Tanh(MatMul(x, w) + b) * 30;",
        "  expect my.MatMulAddTanhMul(x, w, b);",
        "}",
    ]
    fusec(text, "fmt", "--check")
    assert check(model, "--functions", program=proven(text)).fired["matmul_add_tanh_mul"] == 1


def test_a_draft_of_attention_takes_its_heads_and_sizes_from_the_model():
    text = drafted(LLAMA, "self_attn_mul_8,self_attn_reshape_4,self_attn_reshape_6", "self_attn_reshape_7")
    (name,) = re.findall(r"^rule (\w+)", text, re.M)
    assert "which the model has 2 times" in text
    assert check(LLAMA, "--functions", program=proven(text)).fired[name] == 2


def test_inner_values_that_others_read_and_several_ends_become_outputs():
    model = parse(
        """g (float[N,6] x, float[N,3] skip) => (float[N,3] a, float[N,3] b, float[N,3] z) {
          p, q = Split <axis = 1> (x)  s = Add(p, skip)  a = Tanh(s)  b = Mul(q, s)  z = Erf(s) }"""
    )
    text = drafted(model, "x", "a,b", "--draft=leftover")
    assert "  y1, y2, y3 => my." in text and " in leftover {" in text
    result = check(model, "--functions", program=proven(text))
    assert [node.op_type for node in result.model.graph.node] == ["SplitAddTanhMul", "Erf"]


@pytest.mark.parametrize(
    ("starts", "ends", "message"),
    [
        ("c", "a", "no value of --to is computed from one of --from"),
        ("a", "b,other", "'other' is not computed from a value of --from"),
        ("a,b", "d", None),
        ("x,b", "d", "it cannot start at 'b', which is computed from a part of it"),
        ("d", "y", "the node y = RandomUniformLike(d): it may give another result each time"),
    ],
)
def test_a_draft_that_could_not_fire_is_refused(starts, ends, message):
    model = parse(
        """g (float[4] x, float[4] z) => (float[4] y, float[4] other) {
          a = Sin(x)  b = Cos(a)  c = Erf(b)  d = Sub(c, a)  y = RandomUniformLike(d)  other = Tanh(z) }"""
    )
    done = fuseopt(saved(model), "--draft", "--from", starts, "--to", ends, status=2 if message else 0)
    assert message in done.stderr if message else patterns_in(done.stdout) == ["Erf(x1) - x2"]


def test_a_draft_through_a_subgraph_names_the_node_in_the_way():
    branch = "b () => (float[4] v) { v = Sin(a) }"
    model = parse(
        f"""g (float[4] x, bool c) => (float[4] y) {{
          a = Tanh(x)  i = If(c) <then_branch = {branch}, else_branch = {branch}>  y = Erf(i) }}"""
    )
    done = fuseopt(saved(model), "--draft", "--from", "x", "--to", "y", status=2)
    assert "the node i = If(c, " in done.stderr and "its attribute then_branch cannot be written" in done.stderr


@pytest.mark.parametrize(
    ("operand", "result", "call", "k"),
    [
        ("float[2,50000,768]", "float[2,768]", "Gather <axis = 1> (a, k)", np.int64(70)),
        ("float[2,100,64]", "float[2,64]", "Gather <axis = 1> (a, k)", np.int64(-70)),
        ("float[3000000000,5000]", "float[3000000000,5000]", "Add(a, k)", np.float32(2)),
        ("float[4]", "float[4]", "Add(a, k)", np.float32([1, np.nan, np.inf, 2])),
        ("int64[4]", "int64[4]", "Max(a, k)", np.int64(-(2**63))),
    ],
)
def test_a_draft_with_extreme_numbers_passes_its_test_and_fires(operand, result, call, k):
    model = parse(f"g ({operand} x) => ({result} y) {{ a = Abs(x)  y = {call} }}", k=k)
    text = drafted(model, "x", "y")
    assert "No sizes" not in text
    fusec(text, "test")
    assert len(optimize(model, program=build(text)).model.graph.node) == 1


SCALES = np.float32([1, 1, 1.5, 1.5])
# Each is spelled otherwise at opset 20, to which the Gelu after it raises the model.
RESPELLED = {
    9: [("Upsample(a, k)", np.float32([1, 1, 2, 2])), ("TopK <k = 2, axis = 2> (a)", None)],
    10: [('Resize <mode = "linear"> (a, k)', SCALES), ("Pad <pads = [0,0,1,1,0,0,1,1], value = 1.5> (a)", None)],
    13: [("RoiAlign(a, k, first)", np.float32([[0, 0, 2, 2]]))],
    17: [("DFT(a)", None), ('GridSample <mode = "bicubic"> (a, k)', normal(1, 2, 2, 2))],
}


def beside_a_gelu(opset, calls):
    """A model that makes y0, y1... from x by these calls, each with its constant k."""
    body = ""
    for i, (text, _) in enumerate(calls):
        results = f"c{i}, places" if "TopK" in text else f"c{i}"
        body += f"{results} = {text.replace(', k', f', k{i}')}  y{i} = Sin(c{i})\n"
    outputs = "".join(f"float[A{i},B{i},C{i},D{i}] y{i}, " for i in range(len(calls)))
    return parse(
        f"""g (float[1,2,4,2] x, float[4] z) => ({outputs} float[4] g)
          <float root = {{1.4142135}}, float one = {{1}}, float half = {{0.5}}, int64[1] first = {{0}}> {{
          a = Tanh(x)  {body}  d = Div(z, root)  e = Erf(d)  p = Add(e, one)  q = Mul(z, p)  g = Mul(q, half) }}""",
        opset=opset,
        **{f"k{i}": k for i, (_, k) in enumerate(calls) if k is not None},
    )


@pytest.mark.parametrize(("opset", "calls"), RESPELLED.items())
def test_a_body_keeps_its_meaning_when_the_opset_is_raised(opset, calls):
    model = beside_a_gelu(opset, calls)
    text = drafted(model, "x", ",".join(f"y{i}" for i in range(len(calls))))
    fusec(text, "test")
    result = check(model, "--functions", program=build(text))
    assert result.ops["Gelu"] == 1 and len(result.model.functions) == 1


def test_a_body_that_cannot_be_converted_is_an_error():
    model = beside_a_gelu(10, [("Resize(a, k)", SCALES)])
    program = build(drafted(model, "x", "y0"))
    done = call(program, saved(model), "-o", "out.onnx", "--functions", status=1)
    assert "cannot be converted to opset 11: its rounding depends on its scales" in done.stderr
    assert len(check(model, "--functions", "--opset", "10", program=program).model.functions) == 1


def test_an_arm_keeps_its_meaning_when_the_opset_is_lowered():
    program = build(
        """rule dft_sign(x: float) { y = DFT(-x); y => -DFT(x); }
        rule roi_sign(x, r, b: any) { y = RoiAlign(-x, r, b); y => -RoiAlign(x, r, b); }"""
    )
    graph = (
        "g (float[1,2,4,2] x) => (float[A,B,C,D] y) <int64 one = {{1}}, int64[1] b = {{0}}> {{ a = Neg(x)  y = {} }}"
    )
    model = parse(graph.format('DFT(a, "", one)'), opset=20)
    assert check(model, "--lower", "--opset", "17", program=program).fired["dft_sign"] == 1
    # Opset 13 has no half-pixel RoiAlign, and its default is the other kind.
    model = parse(graph.format("RoiAlign(a, r, b)"), opset=16, r=np.float32([[0, 0, 2, 2]]))
    assert "RoiAlign" in call(program, saved(model), "--dry-run", "--lower", "--opset", "13", status=1).stderr
