"""Normalizations, residual sums and Gelu, through fuseopt and ONNX Runtime."""

import itertools
import math
import re

import numpy as np
import onnx
import pytest
from harness import check, count_ops, normal, optimize, parse
from onnx import numpy_helper

TARGETS = ["onnx", "ort"]
TYPES = {"float": np.float32, "float16": np.float16, "double": np.float64}
SCALARS = {
    "half": 0.5, "one": 1, "two": 2, "three": 3, "eps": 1e-5, "root2": math.sqrt(2), "inv_root2": math.sqrt(0.5),
    "cubic": 0.044715, "slope": math.sqrt(2 / math.pi),
}  # fmt: skip

LAYER_NORM = """
    m = MEAN(x)  d = Sub(x, m)  sq = Pow(d, two)  var = MEAN(sq)  ve = Add(var, eps)  sd = Sqrt(ve)
    n = Div(d, sd)  ng = Mul(n, g)  y = Add(ng, b)
"""
RMS_NORM = """
    sq = Pow(x, two)  var = MEAN(sq)  ve = Add(var, eps)  sd = Sqrt(ve)  r = Div(one, sd)  n = Mul(x, r)  y = Mul(g, n)
"""
GELU = "u = Div(x, root2)  e = Erf(u)  p = Add(e, one)  xp = Mul(x, p)  y = Mul(xp, half)"
TANH_GELU = """
    cube = Pow(x, three)  c = Mul(cube, cubic)  s = Add(x, c)  u = Mul(s, slope)  e = Tanh(u)  p = Add(e, one)
    h = Mul(x, half)  y = Mul(h, p)
"""
FORMULAS = {"layer_norm": LAYER_NORM, "rms_norm": RMS_NORM, "gelu": GELU, "gelu_tanh": TANH_GELU}


def edited(text, edits):
    for old, new in edits.items():
        assert old in text
        text = text.replace(old, new)
    return text


def build(body, opset=14, elem="float", inputs="T[B,S,8] x", outputs="T[B,S,8] y", nodes=False, **weights):
    """A model with the constants that its body names. MEAN is over the last axis, as the opset spells it."""
    body = re.sub(r"MEAN\((\w+)\)", r"ReduceMean<axes=[-1]>(\1)" if opset < 18 else r"ReduceMean(\1, last)", body)
    vectors = {name: normal(8, seed=seed) for seed, name in enumerate(["g", "b", "bias"])}
    known = {name: np.asarray(value, TYPES[elem]) for name, value in {**SCALARS, **vectors}.items()}
    known |= {"last": np.array([-1]), **weights}
    used = {name: value for name, value in known.items() if name in re.findall(r"\w+", body)}
    signature = f"({inputs}) => ({outputs})".replace("T[", f"{elem}[")
    model = parse(f"model {signature} {{ {body} }}", opset, **({} if nodes else used))
    for name, value in used.items() if nodes else ():
        model.graph.node.insert(
            0, onnx.helper.make_node("Constant", [], [name], value=onnx.numpy_helper.from_array(value))
        )
    return model


def opset_of(result):
    return next(entry.version for entry in result.model.opset_import if entry.domain == "")


def fused_name(rule, target):
    standard = {"layer_norm": "LayerNormalization", "rms_norm": "RMSNormalization"}.get(rule, "Gelu")
    return "FastGelu" if (rule, target) == ("gelu_tanh", "ort") else standard


@pytest.mark.parametrize("rule", FORMULAS)
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("opset", "elem", "nodes"),
    [(9, "float", True), (13, "float", False), (18, "float", True), (21, "float", False), (14, "float16", False)],
)
def test_formula_becomes_one_node(rule, target, opset, elem, nodes):
    result = check(build(FORMULAS[rule], opset, elem, nodes=nodes), "--target", target)
    assert result.ops == {fused_name(rule, target): 1}
    needed = {"layer_norm": 17, "rms_norm": 23}.get(rule, 20 if target == "onnx" else 0)
    assert opset_of(result) == max(opset, needed)


@pytest.mark.parametrize("rule", FORMULAS)
@pytest.mark.parametrize("target", TARGETS)
def test_empty_batch(rule, target):
    model = build(f"x = Add(a, skip) {FORMULAS[rule]}", inputs="T[B,S,8] a, T[B,S,8] skip")
    result = check(model, "--target", target, feeds=[{"a": normal(0, 3, 8), "skip": normal(0, 3, 8)}])
    assert result.fired[rule] == 1


def test_empty_rows_are_left_alone():
    model = build(edited(RMS_NORM, {"Mul(g, n)": "Neg(n)"}), inputs="T[B,0] x", outputs="T[B,0] y")
    assert not check(model).fired


@pytest.mark.parametrize("rule", FORMULAS)
@pytest.mark.parametrize("limit", ["keep", "16"])
def test_opset_too_low_for_the_operator(rule, limit):
    model = build(FORMULAS[rule])
    result = check(model, "--opset", limit)
    assert (result.ops, opset_of(result)) == (count_ops(model), 14)


def test_opset_limit_admits_one_fusion_of_two():
    model = build(edited(LAYER_NORM, {"y =": "z ="}) + edited(GELU, {"(x,": "(z,"}))
    result = check(model, "--opset", "19")
    assert (result.fired, opset_of(result)) == ({"layer_norm": 1, "select_layer_norm": 1}, 17)


@pytest.mark.parametrize("rule", FORMULAS)
def test_double_is_left_alone(rule):
    model = build(FORMULAS[rule], elem="double")
    assert not optimize(model, "--target", "ort").fired[rule]


def products(factors):
    """Every order and bracketing of three factors, as nodes that give y."""
    for a, b, c in itertools.permutations(factors):
        yield f"t = Mul({a}, {b})  y = Mul(t, {c})"
        yield f"t = Mul({b}, {c})  y = Mul({a}, t)"


@pytest.mark.parametrize("product", list(products(["half", "x", "p"])))
@pytest.mark.parametrize("total", ["Add(e, one)", "Add(one, e)"])
@pytest.mark.parametrize("scaled", ["Div(x, root2)", "Mul(x, inv_root2)", "Mul(inv_root2, x)"])
def test_gelu_groupings(product, total, scaled):
    assert check(build(f"u = {scaled}  e = Erf(u)  p = {total}  {product}")).ops == {"Gelu": 1}


@pytest.mark.parametrize("product", list(products(["half", "x", "p"])))
@pytest.mark.parametrize(
    "inner",
    [
        "xx = Mul(x, x)  cube = Mul(x, xx)  c = Mul(cubic, cube)  s = Add(c, x)  u = Mul(slope, s)",
        "cx = Mul(x, cubic)  c = Mul(cx, x)  s = Add(one, c)  sx = Mul(x, slope)  u = Mul(sx, s)",
    ],
)
def test_tanh_gelu_groupings(product, inner):
    assert check(build(f"{inner}  e = Tanh(u)  p = Add(one, e)  {product}")).ops == {"Gelu": 1}


@pytest.mark.parametrize(
    "edits",
    [
        {"Pow(d, two)": "Mul(d, d)"},
        {"n = Div(d, sd)": "again = Sub(x, m)  n = Div(again, sd)"},
        {"sq = Pow(d, two)": "wide = Cast<to=1>(d)  sq = Pow(wide, two)"},
        {"n = Div(d, sd)": "r = Reciprocal(sd)  n = Mul(r, d)"},
        {"n = Div(d, sd)  ng = Mul(n, g)": "r = Div(g, sd)  ng = Mul(d, r)"},
        {"ng = Mul(n, g)  y = Add(ng, b)": "y = Mul(n, g)"},
        {"n = Div(d, sd)  ng = Mul(n, g)  y = Add(ng, b)": "y = Div(d, sd)"},
        {"(var, eps)": "(eps, var)", "(n, g)": "(g, n)", "(ng, b)": "(b, ng)"},
        {"MEAN(": "ReduceMean<axes=[2]>("},
        {"eps": "three"},
        {"ve = Add(var, eps)  sd = Sqrt(ve)": "sd = Sqrt(var)"},
    ],
    ids=str,
)
def test_layer_norm_spellings(edits):
    assert check(build(edited(LAYER_NORM, edits))).ops == {"LayerNormalization": 1}


@pytest.mark.parametrize(
    ("rule", "edits"),
    [
        ("layer_norm", {"m = MEAN(x)  d = Sub(x, m)": "v = Cast<to=1>(x)  m = MEAN(v)  d = Sub(v, m)",
                        "n = Div(d, sd)": "q = Div(d, sd)  n = Cast<to=10>(q)"}),
        ("layer_norm", {"sq = Pow(d, two)": "v = Cast<to=1>(d)  sq = Pow(v, two)",
                        "sd = Sqrt(ve)": "q = Sqrt(ve)  sd = Cast<to=10>(q)"}),
        ("rms_norm", {"sq = Pow(x, two)": "v = Cast<to=1>(x)  sq = Pow(v, two)",
                      "n = Mul(x, r)": "q = Mul(v, r)  n = Cast<to=10>(q)"}),
    ],
)  # fmt: skip
def test_half_precision_with_statistics_in_float(rule, edits):
    wide = {name: np.float32(SCALARS[name]) for name in ("one", "two", "eps")}
    assert check(build(edited(FORMULAS[rule], edits), elem="float16", **wide)).ops == {fused_name(rule, "onnx"): 1}


@pytest.mark.parametrize(
    ("rule", "edits"),
    [
        ("layer_norm", {"Sub(x, m)": "Sub(m, x)"}),
        ("layer_norm", {"Pow(d, two)": "Pow(x, two)"}),
        ("layer_norm", {"MEAN(x)": "ReduceMean<axes=[1]>(x)"}),
        ("layer_norm", {"MEAN(": "ReduceMean<axes=[-1], keepdims=0>("}),
        ("layer_norm", {"ve = Add(var, eps)  sd = Sqrt(ve)": "ve = Sqrt(var)  sd = Add(ve, half)"}),
        ("rms_norm", {"Pow(x, two)": "Abs(x)"}),
        ("rms_norm", {"MEAN(sq)": "ReduceMax<axes=[-1]>(sq)"}),
        ("rms_norm", {"Div(one, sd)": "Div(sd, two)"}),
        ("gelu", {"root2": "two"}),
        ("gelu", {"Add(e, one)": "Sub(e, one)"}),
        ("gelu", {"Mul(xp, half)": "Div(xp, half)"}),
        ("gelu_tanh", {"three": "two"}),
        ("gelu_tanh", {"slope": "inv_root2"}),
    ],
    ids=str,
)
def test_near_miss(rule, edits):
    model = build(edited(FORMULAS[rule], edits), inputs="T[8,8,8] x", outputs="T[8,8,8] y")
    assert not check(model).fired[rule]


def test_a_mean_without_axes_is_over_all():
    model = build(edited(LAYER_NORM, {"MEAN(": "ReduceMean("}), inputs="T[8,8,8] x", outputs="T[8,8,8] y")
    assert check(model).fired["layer_norm"] == 1


READ_ELSEWHERE = [("layer_norm", "m"), ("layer_norm", "sd"), ("rms_norm", "var"), ("gelu", "e"), ("gelu_tanh", "p")]


@pytest.mark.parametrize(("rule", "value"), READ_ELSEWHERE)
@pytest.mark.parametrize(
    "reader",
    [
        "z = Identity(VALUE)",
        "z = Neg(VALUE)",
        "z = If(flag) <then_branch = a () => (float[?,?,?] z1) { z1 = Neg(VALUE) },"
        "              else_branch = c () => (float[?,?,?] z2) { z2 = Abs(VALUE) }>",
    ],
    ids=["output", "node", "subgraph"],
)
def test_value_read_outside_the_match(rule, value, reader):
    body = f"{FORMULAS[rule]} {reader.replace('VALUE', value)}"
    assert not check(build(body, inputs="T[B,S,8] x, bool flag", outputs="T[B,S,8] y, T[?,?,?] z")).fired[rule]


BODIES = {
    "If": (
        "T[B,S,8] x, bool flag",
        "out = If(flag) <then_branch = a () => (float[B,S,8] y) { BODY },"
        "                else_branch = c () => (float[B,S,8] z) { z = Neg(x) }>",
    ),
    "Loop": (
        "T[B,S,8] first, bool flag",
        "out = Loop(trips, flag, first) <body = a (int64 i, bool go, float[B,S,8] x) => (bool on, float[B,S,8] y)"
        "                                { on = Identity(go) BODY }>",
    ),
    "Scan": (
        "T[B,S,8] rows, bool flag",
        "out = Scan(rows) <num_scan_inputs = 1, body = a (float[S,8] x) => (float[S,8] y) { BODY }>",
    ),
}


@pytest.mark.parametrize("rule", FORMULAS)
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("owner", BODIES)
def test_inside_a_body(rule, target, owner):
    inputs, text = BODIES[owner]
    model = build(text.replace("BODY", FORMULAS[rule]), inputs=inputs, outputs="T[B,S,8] out", trips=np.array(2))
    feeds = [{model.graph.input[0].name: normal(2, 3, 8), "flag": np.array(flag)} for flag in (True, False)]
    result = check(model, "--target", target, feeds=feeds)
    assert result.ops[fused_name(rule, target)] == result.ops[owner] == 1


def test_overridable_gain_stays_an_input_and_overridable_epsilon_blocks():
    x = normal(2, 3, 8)
    gain = build(LAYER_NORM, inputs="T[B,S,8] x, T[8] g")
    assert check(gain, feeds=[{"x": x}, {"x": x, "g": normal(8, seed=9)}]).ops == {"LayerNormalization": 1}
    epsilon = build(LAYER_NORM, inputs="T[B,S,8] x, float eps")
    assert not check(epsilon, feeds=[{"x": x, "eps": np.array(2, np.float32)}]).fired


SKIPS = {"layer_norm": "SkipLayerNormalization", "rms_norm": "SkipSimplifiedLayerNormalization"}


@pytest.mark.parametrize("rule", SKIPS)
@pytest.mark.parametrize("elem", ["float", "float16"])
@pytest.mark.parametrize("outputs", ["T[B,S,8] y", "T[B,S,8] y, T[B,S,8] x"])
@pytest.mark.parametrize(
    "total", ["x = Add(a, c)", "t = Add(a, bias)  x = Add(t, c)", "t = Add(bias, a)  x = Add(c, t)"]
)
def test_residual_sum(rule, elem, outputs, total):
    model = build(total + FORMULAS[rule], elem=elem, inputs="T[B,S,8] a, T[B,S,8] c", outputs=outputs)
    assert check(model, "--target", "ort").ops == {SKIPS[rule]: 1}


@pytest.mark.parametrize("rule", SKIPS)
@pytest.mark.parametrize("total", ["x = Add(a, c)", "x = Add(c, a)"])
@pytest.mark.parametrize(("skip", "fuses"), [("1,S,8", True), ("S,8", True), ("B,1,8", False), ("8", False)])
def test_skip_that_broadcasts(rule, total, skip, fuses):
    model = build(total + FORMULAS[rule], inputs=f"T[B,S,8] a, T[{skip}] c")
    assert check(model, "--target", "ort").ops[SKIPS[rule]] == fuses


def test_residual_sum_at_the_models_own_opset():
    model = build("x = Add(a, c)" + RMS_NORM, inputs="T[B,S,8] a, T[B,S,8] c")
    result = check(model, "--target", "ort", "--opset", "keep")
    assert (result.ops, opset_of(result)) == ({SKIPS["rms_norm"]: 1}, 14)
    assert check(model).ops == {"Add": 1, "RMSNormalization": 1}


@pytest.mark.parametrize(("formula", "fused"), [(GELU, "BiasGelu"), (TANH_GELU, "FastGelu")], ids=["erf", "tanh"])
@pytest.mark.parametrize("total", ["x = Add(a, bias)", "x = Add(bias, a)"])
@pytest.mark.parametrize("shape", [(8,), (1, 1, 8)])
def test_bias_before_gelu(formula, fused, total, shape):
    model = build(f"{total} {formula}", inputs="T[B,S,8] a", bias=normal(*shape))
    result = check(model, "--target", "ort")
    assert (result.ops, opset_of(result)) == ({fused: 1}, 14)
    assert check(model).ops == {"Add": 1, "Gelu": 1}


@pytest.mark.parametrize(
    ("opset", "call"),
    [(9, "y, m, v, sm, sv = BatchNormalization"), (15, "y, m, v = BatchNormalization<training_mode=1>")],
)
def test_batch_norm_in_training_stays_out_of_a_conv(opset, call):
    body = f"c = Conv(x, w)  {call}(c, g, b, bias, var)"
    model = build(body, opset, inputs="T[2,8,5] x", outputs="T[2,8,5] y", w=normal(8, 8, 1), var=np.ones(8, np.float32))
    assert check(model).ops == {"Conv": 1, "BatchNormalization": 1}


def test_a_folded_half_precision_bias_is_rounded_once():
    body = "c = Conv(x, w) y = BatchNormalization(c, one, one, one, one)"
    weights = {"w": np.ones((1, 1, 1), np.float16), "one": np.ones(1, np.float16)}
    graph = optimize(parse(f"g (float16[1,1,4] x) => (float16[1,1,4] y) {{ {body} }}", **weights)).model.graph
    (conv,) = graph.node
    (bias,) = (numpy_helper.to_array(each) for each in graph.initializer if each.name == conv.input[2])
    assert bias[0] == pytest.approx(1 - 1 / np.sqrt(1 + 1e-5), rel=0.03)
