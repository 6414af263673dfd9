"""Rules that keep their root: they wrap it, count it or tag it, once."""

import onnx
import pytest
from authoring import errors, fusec, headed
from harness import FUSEC, MODELS, ROOT, call, check, normal, optimize, parse, walk

RULES = r"""
stage late;
target old extends onnx with opset=18, ir=8 {}

rule wrap(x) with default=off { y = Tanh(x); y => Neg(Neg(y)); }
rule wrap_part(x) with default=off { a, b = Split(x, axis=_); a, b => Abs(a), b; }
rule count(x) with default=off { y = Erf(x); y => y; }
rule count_pairs(x) with default=off { a = Sin(x); b = Cos(x); a, b => a, b; }
rule count_always(x) in any with default=off { y = Sigmoid(x); y => y; }
rule around(x) with default=off, repeat=off { y = Relu(x); y => Abs(Relu(Abs(x) + x) / 2); }
rule around_for_ever(x) with default=off { y = Relu(x); y => Abs(Relu(Abs(x) + x) / 2); }

rule mark(x) with default=off { y = Elu(x); y => tag(tag(y, "device", "npu"), "note", "%s \" é"); }
rule mark_new(x) with default=off { y = Softsign(x); y => x / tag(Abs(x) + 1, "device", "dsp"); }
rule mark_input(x) with default=off { y = Elu(x); y => Elu(tag(x, "a", "b")); }
rule mark_second(x) with default=off, repeat=off { y = Sinh(x); y => (tag(Exp(x), "a", "b") - Exp(-x)) / 2; }
rule mark_sum(a, b) with default=off { y = Max(a, b); y => tag(y, "device", "cpu"); }
rule remake(x) in late with default=off { y = Elu(Abs(x)); y => Elu(Relu(x) + Relu(-x)); }
rule take_apart(x) in late with default=off { y = Elu(x); y => Relu(x) + Exp(Min(x, 0)) - 1; }
rule join(x) in late with default=off { y = Max(Elu(x), 0); y => Relu(x); }
"""


@pytest.fixture(scope="module")
def myopt(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kept")
    (folder / "my.fuse").write_text(RULES)
    call(FUSEC, "build", folder / "my.fuse", ROOT / "examples/partition.fuse", "-o", folder / "myopt")
    return folder / "myopt"


def graph(lines, outputs="y", **options):
    listed = ", ".join(f"float[N,4] {name}" for name in outputs.split())
    return parse(f"g (float[N,4] x) => ({listed}) {{ {lines} }}", **options)


def tags(result):
    nodes = walk(result.model.graph.node)
    return [(node.op_type, {p.key: p.value for p in node.metadata_props}) for node in nodes if node.metadata_props]


def test_every_former_reader_reads_the_wrapper(myopt):
    branch = "b () => (float[N,4] o) { o = Sin(y) }"
    lines = f"""y = Tanh(x)  z = Cos(y)  top = ReduceMax<keepdims=0>(x)  c = Cast<to=9>(top)
        w = If<then_branch={branch}, else_branch={branch.replace("Sin(y)", "Tanh(z)")}>(c)"""
    result = check(graph(lines, "y z w"), "--only", "wrap", program=myopt)
    assert result.fired == {"wrap": 2}
    nodes = list(walk(result.model.graph.node))
    for tanh in (node for node in nodes if node.op_type == "Tanh"):
        assert [node.op_type for node in nodes if tanh.output[0] in node.input] == ["Neg"]
    assert [node.op_type for node in nodes if "y" in node.output] == ["Neg"]


def test_one_output_is_wrapped_and_the_other_stays(myopt):
    model = graph("r = Relu(x)  two = Concat<axis=1>(r, x)  y, z = Split<axis=1>(two)", "y z")
    result = check(model, "--only", "wrap_part", program=myopt)
    assert [node.op_type for node in result.model.graph.node] == ["Relu", "Concat", "Split", "Abs"]


def test_counting_leaves_the_model_as_it_would_be(myopt):
    model = MODELS / "bert-script14.onnx"
    sites = sum(node.op_type == "Softmax" for node in onnx.load(model).graph.node)
    counted = optimize(
        model, "--target", "ort", "--require", f"count_softmax={sites}", "--disable", "offload", program=myopt
    )
    assert counted.model == optimize(model, "--target", "ort").model
    assert counted.fired["count_softmax"] == sites > 0
    assert "Softmax" not in counted.ops and "count_softmax" in counted.summary


def test_each_site_counts_once_and_is_named(myopt):
    model = graph("a = Sin(x)  b = Cos(x)  c = Erf(a)  d = Sigmoid(b)  e = Identity(d)  y = Add(c, e)")
    model.graph.node[2].name = "erf"
    result = check(model, "--enable", "count,count_pairs,count_always", program=myopt)
    assert [result.fired[name] for name in ("count", "count_pairs", "count_always")] == [1, 1, 1]
    assert result.report["rules"]["count"]["sites"] == [{"replaced": ["erf"], "created": ["erf"]}]
    assert not result.report["rules"]["count"]["near_misses"]


def test_repeat_off_passes_over_the_rules_own_nodes(myopt, work):
    model = graph("a = Relu(x)  b = Sin(a)  y = Relu(b)")
    assert check(model, "--only", "around", program=myopt).fired == {"around": 2}
    onnx.save(model, "m.onnx")
    assert (
        "without end: around_for_ever"
        in call(myopt, "m.onnx", "--dry-run", "--only", "around_for_ever", status=1).stderr
    )


MARKS = {"device": "npu", "note": '%s " é'}


def test_a_tag_replaces_its_key_and_keeps_the_others(myopt):
    model = graph("y = Elu(x)")
    for key in ("device", "source"):
        model.graph.node[0].metadata_props.add(key=key, value="old")
    result = check(model, "--only", "mark", program=myopt)
    assert tags(result) == [("Elu", {"source": "old", **MARKS})]
    assert len(result.model.graph.node[0].metadata_props) == 3


def test_a_tag_on_a_new_node_raises_the_ir_version(myopt):
    result = check(graph("y = Softsign(x)", ir_version=8), "--only", "mark_new", program=myopt)
    assert (tags(result), result.model.ir_version) == ([("Add", {"device": "dsp"})], 10)
    lowered = check(graph("y = Elu(x)"), "--only", "mark", "--lower", "--opset", "13", program=myopt)
    assert (tags(lowered), lowered.model.ir_version) == ([("Elu", MARKS)], 10)


@pytest.mark.parametrize(
    ("rule", "target", "cause"),
    [("mark", "old", "a tag needs IR version 10, and the limit is 8"), ("mark_input", "onnx", 'no node makes "x"')],
)
def test_why_a_tag_cannot_be_set(myopt, rule, target, cause):
    result = check(graph("y = Elu(x)", ir_version=8), "--only", rule, "--target", target, program=myopt)
    assert (tags(result), result.model.ir_version) == ([], 8)
    assert cause in result.report["rules"][rule]["near_misses"][0]["detail"]


def test_a_tagged_node_is_not_merged_with_an_untagged_twin(myopt):
    result = check(graph("y = Sinh(x)  z = Exp(x)", "y z"), "--enable", "mark_second", program=myopt)
    assert (tags(result), result.ops["Exp"]) == ([("Exp", {"a": "b"})], 3)


@pytest.mark.parametrize(
    ("lines", "later", "tagged"),
    [
        ("a = Abs(x)  y = Elu(a)", "remake", ["Elu"]),
        ("y = Elu(x)", "take_apart", ["Add", "Exp", "Min", "Relu", "Sub"]),
        ("a = Elu(x)  y = Max(a, zero)", "mark_sum,join", []),
    ],
)
def test_new_nodes_inherit_the_tags_that_the_old_agree_on(myopt, lines, later, tagged):
    result = check(graph(lines, zero=normal() * 0), "--only", f"mark,{later}", program=myopt)
    assert set(result.fired) == {"mark", *later.split(",")}
    assert sorted(tags(result)) == [(op, MARKS) for op in tagged]


def test_the_partition_example_tags_what_fusion_left(myopt):
    result = check(MODELS / "bert-script14.onnx", "--target", "ort", program=myopt)
    assert tags(result) == [("MatMul", {"device": "npu"})] * result.fired["offload"] != []


def test_refute_judges_the_wrapper(work):
    text = headed("right(x: float)", "y = Relu(x); y => Abs(y);") + headed("wrong(x: float)", "y = Relu(x); y => -y;")
    said = fusec(text, "refute", "--no-stdlib", "--budget", "300", status=1).stdout
    assert "right: none found; it fired" in said and "wrong: REFUTED" in said


def test_misuse(work):
    assert "must get rid of its node" in errors(headed("r(x) in lower", "y = Relu(x); y => Abs(y);"))[0]
    assert "expected on or off" in errors(headed("r(x) with repeat=twice"))[0]
    assert "expected a string" in errors(headed(body='y = Relu(x); y => tag(y, "a", 1);'))[0]
