"""What the engine guarantees of every rewrite, whatever the rule."""

import onnx
import pytest
from harness import check, normal, parse

ORT = ("--target", "ort")


def residual(lines, outputs="float[B,S,8] y"):
    return parse(
        f"g (float[B,S,8] x, float[B,S,8] r) => ({outputs}) {{ s = Add(x, r)\n{lines} }}",
        opset=18,
        w=normal(8),
        rows=[0, 1],
    )


def test_a_rewrite_that_would_form_a_cycle_is_refused():
    model = residual("g = ReduceMax<keepdims=0>(s, rows)\ny = LayerNormalization(s, g)")
    result = check(model, *ORT)
    assert result.ops["LayerNormalization"] == 1
    assert "cycle" in [miss["reason"] for miss in result.report["rules"]["skip_layer_norm"]["near_misses"]]


def test_a_cycle_through_a_subgraph_is_seen():
    branch = "b () => (float[8] o) { o = ReduceMax<keepdims=0>(s, rows) }"
    lines = f"""top = ReduceMax<keepdims=0>(x)
        c = Cast<to=9>(top)
        g = If<then_branch={branch}, else_branch={branch.replace("Max", "Min")}>(c)
        y = LayerNormalization(s, g)"""
    assert check(residual(lines), *ORT).ops["LayerNormalization"] == 1


def test_an_early_reader_of_a_second_output_moves_after_the_fused_node():
    lines = "early = Relu(s)\ng = ReduceMax<keepdims=0>(r, rows)\ny = LayerNormalization(s, g)"
    result = check(residual(lines, "float[B,S,8] y, float[B,S,8] early"), *ORT)
    assert [node.op_type for node in result.model.graph.node] == ["ReduceMax", "SkipLayerNormalization", "Relu"]


@pytest.mark.parametrize("taken", ["/block/SkipLayerNormalization", "/block/"])
def test_a_fused_node_is_named_after_those_it_replaces_and_unlike_any_other(taken):
    model = residual("n = LayerNormalization(s, w)\ny = Relu(n)")
    for node, name in zip(model.graph.node, ["/block/Add", "/block/norm/Norm", taken], strict=True):
        node.name = name
    fused, relu = check(model, *ORT).model.graph.node
    assert fused.name.startswith("/block/SkipLayerNormalization")
    assert fused.name != relu.name == taken


def test_a_near_miss_says_which_dimensions_to_equate():
    model = parse(
        "g (float[B,S,8] x, float[C,S,8] r) => (float[D,S,8] y) { s = Add(x, r)\ny = LayerNormalization(s, w) }",
        w=normal(8),
    )
    feeds = [{"x": normal(2, 3, 8), "r": normal(2, 3, 8, seed=1)}]
    [miss] = check(model, *ORT, feeds=feeds).report["rules"]["skip_layer_norm"]["near_misses"]
    assert miss["remedy"] in ("would match with --dim B=C", "would match with --dim C=B")
    fixed = check(model, *ORT, *miss["remedy"].split()[-2:], feeds=feeds)
    assert fixed.ops == {"SkipLayerNormalization": 1}
    onnx.checker.check_model(fixed.model)
