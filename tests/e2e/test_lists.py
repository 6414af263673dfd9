"""Lists of roots, and lists of the outputs of one node."""

import re

import numpy as np
import onnx
import pytest
from authoring import errors, fusec
from harness import FUSEC, ROOT, call, check, normal, optimize, parse

PACKING = ROOT / "examples/packing.fuse"
RULES = """
rule pack_evenly(x: any, ws...: T[H,E]) with default=off {
  ys... = MatMul(x, ws)...;
  ys... => Split(MatMul(x, Concat(ws..., axis=1)), axis=-1);
}
rule pack_activated(x: any, ws...: const T[H,E], bs...: const T[E], f: op(Relu, Elu)) with default=off {
  products... = MatMul(x, ws)...;
  ys...: T[_,_] = f(products + bs)...;
  ys... => Split(f(MatMul(x, fold(Concat(ws..., axis=1))) + fold(Concat(bs..., axis=0))), axis=-1);
}
rule share_reciprocal(xs...: float, d: float) with default=off {
  ys... = Div(xs, d)...;
  let inverse = Reciprocal(d);
  ys... => [(xs * inverse)...];
}
rule count_siblings(x, ws...: any) with default=off { ys... = MatMul(x, ws)...; ys... => ys; }
rule too_few(x, ws...: any) with default=off { ys... = MatMul(x, ws)...; ys... => [ys[0]]; }
rule hoist(x: any, axis: int) with default=off {
  parts...: float = Split(Neg(x), axis=axis);
  parts... => Split(0 - x, axis=axis);
}
rule same_twice(a, b: T[Dims...], f: op(Neg, Identity)) with default=off { y = f(a) + f(b); y => f(a + b); }
"""


@pytest.fixture(scope="module")
def myopt(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lists")
    (folder / "my.fuse").write_text(RULES)
    call(FUSEC, "build", "--no-stdlib", folder / "my.fuse", PACKING, "-o", folder / "myopt")
    return folder / "myopt"


def graph(lines, outputs, inputs="", opset=17, **shapes):
    listed = ", ".join(f"float[?,?] {name}" for name in outputs.split())
    weights = {name: normal(*shape, seed=seed) for seed, (name, shape) in enumerate(shapes.items())}
    return parse(f"g (float[N,4] x{inputs}) => ({listed}) {{ {lines} }}", opset=opset, **weights)


def operators(result):
    return [node.op_type for node in result.model.graph.node]


def misses(result, rule):
    return [miss["detail"] for miss in result.report["rules"][rule]["near_misses"]]


@pytest.mark.parametrize("opset", [11, 18])
def test_products_are_packed_in_the_graphs_order(myopt, opset):
    lines = "q = MatMul(x, a)  early = Relu(q)  k = MatMul(x, b)  v = MatMul(x, c)"
    result = check(graph(lines, "v early q k", opset=opset, a=(4, 2), b=(4, 5), c=(4, 3)), program=myopt)
    assert operators(result) == ["MatMul", "Split", "Relu"]
    assert result.model.graph.node[1].output == ["q", "k", "v"]


def test_items_that_do_not_fit_are_left_out(myopt):
    lines = (
        "p = MatMul(x, a)  q = MatMul(x, given)  r = MatMul(x, b)  s = MatMul(c, x)  t = MatMul(x, given)  u = Neg(t)"
    )
    model = graph(lines, "p q r s u", ", float[4,3] given", a=(4, 2), b=(4, 5), c=(2, 3))
    result = check(model, program=myopt, feeds=[{"x": normal(3, 4), "given": normal(4, 3)}])
    assert [list(node.output) for node in result.model.graph.node if node.op_type == "Split"] == [["p", "r"]]


def test_each_shared_size_makes_a_list_of_its_own(myopt):
    lines = "p = MatMul(x, a)  q = MatMul(x, b)  r = MatMul(x, c)  s = MatMul(x, d)  t = MatMul(x, e)"
    model = graph(lines, "p q r s t", a=(4, 2), b=(4, 3), c=(4, 2), d=(4, 3), e=(4, 5))
    result = check(model, "--only", "pack_evenly", program=myopt)
    splits = [list(node.output) for node in result.model.graph.node if node.op_type == "Split"]
    assert sorted(splits) == [["p", "r"], ["q", "s"]]
    assert any("expected E again" in detail for detail in misses(result, "pack_evenly"))


def test_a_subgraph_reads_an_item_and_packs_its_own(myopt):
    branch = "b () => (float[?,?] o) { i = MatMul(x, c)  j = MatMul(x, d)  o = Sum(i, j, p) }"
    other = "b () => (float[?,?] o) { o = MatMul(x, c) }"
    lines = f"""p = MatMul(x, a)  top = ReduceMax<keepdims=0>(x)  yes = Cast<to=9>(top)
        y = If<then_branch={branch}, else_branch={other}>(yes)  q = MatMul(x, b)"""
    result = check(graph(lines, "y q", a=(4, 2), b=(4, 2), c=(4, 2), d=(4, 2)), program=myopt)
    assert (result.fired, result.ops["MatMul"]) == ({"pack_products": 2}, 3)


BRANCH = "b () => (float[4,4] o) { o = MatMul(t, p) }"


@pytest.mark.parametrize(
    "weights",
    [
        "w = MatMul(t, p)",
        f"top = ReduceMax<keepdims=0>(x)  on = Cast<to=9>(top)  w = If<then_branch={BRANCH}, else_branch={BRANCH}>(on)",
    ],
)
@pytest.mark.parametrize("last", ["q = MatMul(x, b)  r = MatMul(x, w)", "r = MatMul(x, w)  q = MatMul(x, b)"])
def test_no_item_depends_on_another(myopt, weights, last):
    model = graph(f"p = MatMul(x, a)  t = Transpose(x)  {weights}  {last}", "p q r", a=(4, 4), b=(4, 4))
    result = check(model, "--only", "pack_evenly", program=myopt)
    assert result.fired == {"pack_evenly": 1}
    assert [len(node.output) for node in result.model.graph.node if node.op_type == "Split"] == [2]


@pytest.mark.parametrize("odd", range(3))
@pytest.mark.parametrize("how", ["read outside", "another operator", "another attribute"])
def test_an_odd_item_does_not_spoil_the_rest(myopt, odd, how):
    usual, special = "Elu<alpha=0.5>", {"another operator": "Relu", "another attribute": "Elu"}
    lines = " ".join(
        f"m{i} = MatMul(x, w{i})  s{i} = Add(b{i}, m{i})  y{i} = {special.get(how, usual) if i == odd else usual}(s{i})"
        for i in range(3)
    )
    shapes = {name: shape for i in range(3) for name, shape in [(f"w{i}", (4, 2)), (f"b{i}", (2,))]}
    model = graph(lines, "y0 y1 y2" + f" m{odd}" * (how == "read outside"), **shapes)
    result = check(model, "--only", "pack_activated", program=myopt)
    [split] = (node for node in result.model.graph.node if node.op_type == "Split")
    assert split.output == [f"y{i}" for i in range(3) if i != odd]


def test_a_list_of_values_replaces_the_roots(myopt):
    model = graph("d = Exp(x)  p = Div(x, d)  n = Neg(x)  q = Div(n, d)  r = Div(d, n)", "p q r")
    result = check(model, "--only", "share_reciprocal", program=myopt)
    assert (result.ops["Reciprocal"], result.ops["Mul"], result.ops["Div"]) == (1, 2, 1)


def wide(count):
    lines = " ".join(f"y{i} = MatMul(x, w{i})" for i in range(count))
    every = ", ".join(f"y{i}" for i in range(count))
    return graph(f"{lines} y = Sum({every})", "y", **{f"w{i}": (4, 2) for i in range(count)})


def test_thousands_of_roots_are_one_site(myopt):
    result = check(wide(5000), "--only", "pack_evenly", program=myopt)
    assert (operators(result), result.report["notes"]) == (["Concat", "MatMul", "Split", "Sum"], [])
    assert optimize(wide(5000), "--only", "count_siblings", program=myopt).fired == {"count_siblings": 1}


@pytest.mark.parametrize("opset", [11, 18])
def test_a_split_lists_more_than_64_sizes(myopt, opset):
    lines = " ".join(f"y{i} = MatMul(x, w{i})" for i in range(300))
    shapes = {f"w{i}": (4, 1 + i % 3) for i in range(300)}
    model = graph(lines, " ".join(f"y{i}" for i in range(300)), opset=opset, **shapes)
    assert operators(check(model, program=myopt)) == ["MatMul", "Split"]


def test_a_list_that_fails_is_gathered_once(myopt):
    result = optimize(wide(5000), "--only", "too_few", program=myopt)
    assert misses(result, "too_few") == ["the replacement has 1 items in place of 5000"]
    assert result.report["notes"] == []


def test_why_one_root_is_no_list(myopt):
    model = graph("p = MatMul(x, a)  q = MatMul(x, given)", "p q", ", float[4,3] given", a=(4, 2))
    details = misses(optimize(model, program=myopt), "pack_products")
    assert any(re.search(r'needs a second item that shares "x".*MatMul "q" is left out: .*const', d) for d in details)


def test_why_not_names_the_rule_that_took_the_list(myopt):
    flags = ["--enable", "pack_evenly"]
    result = optimize(wide(3), *flags, "--why-not", "pack_products", program=myopt)
    assert re.search("it matched at node .*, but the rule pack_evenly came first", result.summary)
    assert result.model == optimize(wide(3), *flags, program=myopt).model


def test_readers_that_form_a_chain_stop_at_a_limit(myopt):
    chain = " ".join(f"y{i + 1} = MatMul(z, y{i})" for i in range(2000))
    result = optimize(graph(f"y0 = Neg(z) {chain}", "y2000", ", float[4,4] z"), "--only", "pack_evenly", program=myopt)
    assert (result.fired, result.ops["MatMul"]) == ({}, 2000)
    assert "stopped at a search limit" in result.summary


def parts(count, order=None, extra="", outputs="y", axis=1):
    names = ", ".join(f"p{i}" for i in range(count))
    each = " ".join(f"r{i} = Tanh(p{i})" for i in range(count))
    joined = ", ".join(f"r{i}" for i in order or range(count))
    lines = f"t = Tile(x, times)  {names} = Split<axis=1>(t)  {each}  y = Concat<axis={axis}>({joined})  {extra}"
    model = graph(lines, outputs)
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.array([1, count]), "times"))
    return model


@pytest.mark.parametrize("count", [1, 2, 65, 3000])
def test_a_split_of_any_width_is_undone(myopt, count):
    assert operators(check(parts(count), program=myopt)) == ["Tile", "Tanh"]


@pytest.mark.parametrize(
    "options",
    [
        {"order": [0, 2, 1]},
        {"order": [0, 1]},
        {"order": [1, 2]},
        {"order": [0, 1, 2, 2]},
        {"axis": 0},
        {"outputs": "y p1"},
        {"outputs": "y z", "extra": "z = Neg(r2)"},
    ],
    ids=str,
)
def test_a_split_stays_unless_all_its_parts_are_joined_in_order(myopt, options):
    result = check(parts(3, **options), program=myopt)
    assert not result.fired
    assert misses(result, "unsplit")


def test_the_outputs_of_one_node_are_the_root(myopt):
    model = graph("n = Neg(x)  a, b, c, d = Split<axis=1>(n)  y = Relu(c)", "a y")
    result = check(model, "--only", "hoist", program=myopt)
    assert (operators(result), len(result.model.graph.node[1].output)) == (["Sub", "Split", "Relu"], 4)


def test_an_operator_variable_that_is_used_twice_reads_each_nodes_operands(myopt):
    model = graph("e = Exp(x)  a = Neg(x)  b = Neg(e)  y = Add(a, b)", "y")
    assert operators(check(model, "--only", "same_twice", program=myopt)) == ["Exp", "Add", "Neg"]


TWINS = {
    "reversed_weights": ("ws..., axis=1", "ws[len(ws) - 1 - range(len(ws))]..., axis=1"),
    "wrong_axis": (
        "MatMul(x, fold(Concat(ws..., axis=1))), split=[shape(ws)[1]...], axis=-1",
        "Concat(MatMul(x, ws)..., axis=-1), axis=0",
    ),
    "two_axes": ("Concat(f(parts)..., axis=axis)", "Concat(f(parts)..., axis=_)"),
    "not_elementwise": ("op(elementwise)", "op(Softmax)"),
    "attributes_dropped": ("op(elementwise)", "op(Elu)", "y => f(x)", "y => Elu(x)"),
}


def test_refute_needs_no_tests_and_tells_the_rules_from_wrong_twins(work):
    rules = dict(re.findall(r"^rule (\w+)(.*?^\})", PACKING.read_text(), re.MULTILINE | re.DOTALL))
    for name, edits in TWINS.items():
        [text] = (rules[right] for right in ("pack_products", "unsplit") if edits[0] in rules[right])
        for old, new in zip(edits[::2], edits[1::2], strict=True):
            text = text.replace(old, new)
        rules[name] = text
    said = fusec(
        "".join(f"rule {name}{text}\n" for name, text in rules.items()),
        "refute",
        "--no-stdlib",
        "--budget",
        "1500",
        status=1,
    )
    verdicts = dict(re.findall(r"^my.fuse:\d+: (\w+): (REFUTED|none found)", said.stdout, re.MULTILINE))
    assert verdicts == {name: "REFUTED" if name in TWINS else "none found" for name in rules}


def test_the_steps_show_the_lists():
    steps = call(FUSEC, "--explain", "--no-stdlib", PACKING).stdout
    assert "ys is also each other MatMul downstream of x that passes the steps above with the same x, T, H" in steps
    assert "parts is all the outputs of" in steps and "with the same attributes each time" in steps


def test_the_picture_shows_the_lists():
    picture = call(FUSEC, "--explain", "--dot", "--no-stdlib", "--rule", "pack_products", PACKING).stdout
    assert picture.count('label="ys..."') == 2 and 'label="ws...: const T[H,_]"' in picture


MISUSE = {
    "ys = Add(x, ws)...; ys => x;": "name it as in 'ys... ='",
    "ys... = Add(x, x); ys... => ws;": "an operator that has any number",
    "y, ys... = Split(x); y => x;": "the only name on the left",
    "ys... = Add(x, ws)...; ys => ws;": "'ys' is a list, so write '...'",
    "y = Sum(x, ws...); y... => ws;": "'y' is not a list",
    "ys... = Add(x, ws)...; ys... => Relu(x);": "or by a list, as in [Relu(xs)...]",
    "ys... = Add(x, ws)...; z = Relu(x); z => x; ys... => ws;": "has no other end",
}
LATER_MISUSE = {
    "ys... = (Add(x, ws) | Sub(x, ws))...; ys... => ws;": "must always share a tensor",
    "ps... = Split(x); ys... = Add(ps, ws)...; ys... => ws;": "cannot go along with a list of roots",
    "s = Sum(x, ws...); ys... = Add(s, ws)...; ys... => ws;": "'ws' has one item for each root",
}


@pytest.mark.parametrize("cases", [MISUSE, LATER_MISUSE])
def test_misuse(work, cases):
    said = errors(
        "".join(f"rule r{i}(x: any, ws...: any) {{ {body} }}\n" for i, body in enumerate(cases)), "--no-stdlib"
    )
    for line, message in enumerate(cases.values(), 1):
        assert any(error.startswith(f"{line}:") and message in error for error in said), (message, said)
