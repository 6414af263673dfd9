"""Calls of local functions, inlined and kept."""

import numpy as np
import pytest
from harness import assert_same, check, normal, optimize, parse, run

HEADER = '<domain: "l", opset_import: ["": 17, "l": 1]>'


def model_of(body, *functions, inputs="float[N,4] x"):
    text = "\n".join([f"g ({inputs}) => (float[N,4] y) {{ {body} }}", *(HEADER + f for f in functions)])
    return parse(text, imports={"l": 1})


SCALE = "scale <by: float = 3.0> (x) => (y) { k = Constant<value_float: float = @by>() y = Mul(x, k) }"
LEAKY = "leaky <slope> (x) => (y) { y = LeakyRelu<alpha: float = @slope>(x) }"
OUTER = "outer <k> (x) => (y) { t = l.scale<by: float = @k>(x) y = Sin(t) }"
LIMIT = "limit (x, low, high) => (y) { y = Clip(x, low, high) }"
PAIR = "pair (x) => (a, b) { a = Sin(x) b = Cos(x) }"
CHOOSE = """choose <slope> (x) => (y) { total = ReduceSum<keepdims = 0>(x) zero = Constant<value_float = 0.0>()
    c = Greater(total, zero)
    y = If(c) <then_branch = t () => (float[A,4] p) { p = l.leaky<slope: float = @slope>(x) },
               else_branch = e () => (float[A,4] q) { q = Add(x, total) }> }"""
CASES = {
    "references and defaults": model_of("a = l.scale<by = 2.0>(x) b = Sin(a) y = l.scale(b)", SCALE),
    "an absent attribute": model_of("a = l.leaky<slope = 0.5>(x) b = Sin(a) y = l.leaky(b)", LEAKY),
    "nested calls": model_of("a = l.outer<k = 5.0>(x) y = l.outer<k = 7.0>(a)", SCALE, OUTER),
    "omitted inputs": model_of("k = Constant<value_float = 0.5>() a = l.limit(x, , k) y = l.limit(a)", LIMIT),
    "several outputs": model_of("a, b = l.pair(x) c, d = l.pair(b) y = Add(a, d)", PAIR),
    "subgraphs": model_of("a = l.choose<slope = 0.5>(x) n = Neg(a) y = l.choose<slope = 2.0>(n)", LEAKY, CHOOSE),
}


@pytest.mark.parametrize("case", CASES)
def test_inlined(case):
    model = check(CASES[case]).model
    assert not model.functions
    assert [entry.domain for entry in model.opset_import] == [""]


@pytest.mark.parametrize("case", CASES)
def test_kept(case):
    model = check(CASES[case], "--keep-functions").model
    assert [f.name for f in model.functions] == [f.name for f in CASES[case].functions]


def test_overloads_are_told_apart():
    model = model_of("a = l.f(x) y = l.f(a)", "f (x) => (y) { y = Sin(x) }", "f (x) => (y) { y = Exp(x) }")
    model.functions[1].overload = model.graph.node[1].overload = "second"
    # ONNX Runtime confuses the two, so it is no reference here.
    x = normal(2, 4)
    assert_same([[np.exp(np.sin(x))]], run(optimize(model).model, [{"x": x}]))


def test_a_graph_passed_as_an_attribute_reads_the_values_of_the_caller():
    body = "n = Neg(x) y = l.either<yes = t () => (float[N,4] p) { p = Exp(n) }>(x, c)"
    either = """either <yes> (x, c) => (y) {
        y = If(c) <then_branch: graph = @yes, else_branch = e () => (float[A,4] n) { n = Sin(x) }> }"""
    x = normal(2, 4)
    inlined = optimize(model_of(body, either, inputs="float[N,4] x, bool c")).model
    assert_same([[np.exp(-x)], [np.sin(x)]], run(inlined, [{"x": x, "c": np.array(c)} for c in (True, False)]))


def test_unused_functions_are_removed():
    model = check(model_of("y = l.outer<k = 2.0>(x)", PAIR, SCALE, OUTER), "--keep-functions").model
    assert [function.name for function in model.functions] == ["scale", "outer"]


def test_a_call_with_too_many_operands_stays():
    assert optimize(model_of("y = l.leaky(x, x)", LEAKY)).ops == {"leaky": 1, "LeakyRelu": 1}


def test_a_body_at_an_older_opset_is_converted():
    function = '<domain: "l", opset_import: ["": 11]> f (x) => (y) { y = Unsqueeze<axes = [0]>(x) }'
    model = parse(f"g (float[4] x) => (float[1,4] y) {{ y = l.f(x) }} {function}", imports={"l": 1})
    x = normal(4)
    for flags in ([], ["--keep-functions"]):
        assert_same([[x[None]]], run(optimize(model, *flags).model, [{"x": x}]))


def test_a_body_that_cannot_be_converted_stays_a_function():
    function = '<domain: "l", opset_import: ["": 6]> f (x) => (y) { y = Add<broadcast = 1>(x, x) }'
    model = parse(f"g (float[4] x) => (float[4] y) {{ y = l.f(x) }} {function}", imports={"l": 1})
    assert optimize(model).model.functions[0].opset_import == model.functions[0].opset_import
