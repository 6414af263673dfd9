"""Partial evaluation, what is never folded, and the passes that clean up."""

import numpy as np
import onnx
import pytest
from harness import check, fuseopt, normal, optimize, parse

NO_OPS = "same_shape,same_type,named_type,whole_slice,no_padding,one_piece,empty_pieces,idle_dropout"
PASSES = ("--only", f"fold,merge_constants,merge_nodes,dead_code,{NO_OPS}")
LARGEST = 2**63 - 1


def through(body, opset=17, **weights):
    """A model from x to y. The body computes r, which a Neg keeps from being a graph output itself."""
    model = parse(f"g (float[N,4] x) => (y) {{ {body}\n y = Neg(r) }}", opset, **weights)
    inferred = onnx.shape_inference.infer_shapes(model).graph.output[0]
    has_rank = inferred.type.tensor_type.HasField("shape")
    model.graph.output[0].CopyFrom(inferred if has_rank else onnx.helper.make_tensor_value_info("y", 1, [None, 4]))
    return model


def left(model, *flags, **options):
    """The operators left besides the final Neg, once the results are checked."""
    ops = check(model, *PASSES, *flags, **options).ops
    ops["Neg"] -= 1
    return dict(+ops)


@pytest.mark.parametrize(
    ("body", "weights"),
    [
        ("r = Cast<to=1>(x)", {}),
        ("r = CastLike(x, x)", {}),
        ("r = Reshape(x, s)", {"s": [-1, 4]}),
        ("s = Shape(x)\n r = Reshape(x, s)", {}),
        ("r = Expand(x, s)", {"s": [1, 4]}),
        ("s = Shape(x)\n r = Expand(x, s)", {}),
        ("r = Slice(x, a, b)", {"a": [0, -4], "b": [LARGEST, 9]}),
        ("r = Tile(x, s)", {"s": [1, 1]}),
        ("r = Pad(x, p)", {"p": [0, 0, 0, 0]}),
        ("r = Split<axis=1>(x)", {}),
        ("r = Concat<axis=0>(x)", {}),
        ("r = Concat<axis=-2>(e, x, e)", {"e": normal(0, 4)}),
        ("r = Dropout(x)", {}),
        ("r, mask = Dropout(x, p, t)", {"p": np.float32(0.5), "t": False}),
    ],
)
def test_a_node_that_changes_nothing_goes(body, weights):
    assert left(through(body, **weights)) == {}


@pytest.mark.parametrize(
    ("op", "operands", "weights"),
    [
        ("Slice", "x, a, b, axes, steps", {"a": [-1], "b": [-LARGEST], "axes": [1], "steps": [-1]}),
        ("Slice", "x, a, b", {"a": [0], "b": [2]}),
        ("Pad", "x, p", {"p": [0, 1, 0, -1]}),
        ("Expand", "x, s", {"s": [1, 1, 4]}),
        ("Reshape", "x, s", {"s": [4, -1]}),
        ("Tile", "x, s", {"s": [2, 1]}),
    ],
)
def test_a_lookalike_stays(op, operands, weights):
    assert left(through(f"r = {op}({operands})", **weights)) == {op: 1}


def test_only_the_static_part_of_a_shape_folds():
    body = "s = Shape(x)\n n = Gather(s, i)\n f = Cast<to=1>(n)\n r = Mul(x, f)"
    assert left(through(body, i=1)) == {"Mul": 1}
    assert left(through(body, i=0)) == {"Shape": 1, "Gather": 1, "Cast": 1, "Mul": 1}


def test_size_folds_when_the_shape_is_static():
    body = "m = ReduceSum(x, axes)\n n = Size(m)\n f = Cast<to=1>(n)\n r = Mul(x, f)"
    assert left(through(body, axes=[0])) == {"Mul": 1}


def test_cast_like_needs_only_the_type():
    assert left(through("d = Cast<to=11>(x)\n e = Sin(d)\n r = CastLike(x, e)")) == {"Cast": 1}
    assert left(through("c = CastLike(two, x)\n r = Mul(x, c)", two=2)) == {"Mul": 1}


def test_concat_keeps_the_operands_that_are_not_empty():
    result = check(through("r = Concat<axis=0>(e, x, e, w)", e=normal(0, 4), w=normal(1, 4)), *PASSES)
    assert result.model.graph.node[0].input == ["x", "w"]


def test_dropout_stays_for_its_mask():
    body = "d, mask = Dropout(x)\n r = Where(mask, d, zero)"
    assert left(through(body, zero=np.float32(0))) == {"Dropout": 1, "Where": 1}


BRANCHES = """r = If(c) <
    then_branch = a () => (float[N,4] u) { k = Add(w, w)\n u = Mul(x, k) },
    else_branch = b () => (float[N,4] v) { v = Sin(x) }>"""


@pytest.mark.parametrize(("condition", "ops"), [(True, {"Mul": 1}), (False, {"Sin": 1})])
def test_a_constant_if_is_inlined(condition, ops):
    assert left(through(BRANCHES, c=condition, w=normal(4))) == ops


def test_an_if_on_a_static_size_is_inlined():
    body = f"s = Shape<start=1>(x)\n c = Equal(s, four)\n {BRANCHES}"
    assert left(through(body, four=[4], w=normal(4))) == {"Mul": 1}


def test_an_inlined_node_may_have_the_name_of_an_outer_one():
    model = through(BRANCHES, c=False, w=normal(4))
    model.graph.node[1].name = model.graph.node[0].attribute[1].g.node[0].name = "twin"
    assert left(model) == {"Sin": 1}


def test_the_branches_of_a_computed_if_are_folded():
    body = f"m = ReduceSum<keepdims=0>(x)\n c = Less(m, zero)\n {BRANCHES}"
    model = through(body, zero=np.float32(0), w=normal(4))
    assert left(model) == {"ReduceSum": 1, "Less": 1, "If": 1, "Mul": 1, "Sin": 1}


def test_a_branch_may_fold_to_a_constant_or_an_outer_value():
    model = parse(
        """g (bool c, float[4] x) => (float[4] y) { y = If(c) <
            then_branch = a () => (float[4] u) { u = Neg(w) },
            else_branch = b () => (float[4] v) { v = Cast<to=1>(x) }> }""",
        w=normal(4),
    )
    result = check(model, *PASSES, feeds=[{"c": np.array(c), "x": normal(4, seed=1)} for c in (True, False)])
    assert set(result.ops) <= {"If", "Identity", "Constant"}


def test_a_branch_teaches_nothing_about_sizes():
    model = parse(
        """g (bool c, float[N] x) => (int64[1] n, float[?] y) { y = If(c) <
            then_branch = a () => (float[?] u) { u = MatMul(x, w) },
            else_branch = b () => (float[?] v) { v = Neg(x) }>
            n = Shape(x) }""",
        w=normal(3, 3),
    )
    assert check(model, feeds=[{"c": np.array(False), "x": normal(5)}]).ops["Shape"] == 1


@pytest.mark.parametrize("opset", [11, 13, 18])
@pytest.mark.parametrize(
    ("body", "ops"),
    [
        ("a = Sin(x)\n s = SequenceConstruct(x, a)\n r = SequenceAt(s, last)", {"Sin": 1}),
        ("s = SequenceConstruct(x, x)\n r = ConcatFromSequence<axis=1>(s)", {"Concat": 1}),
        ("s = SequenceConstruct(x, x)\n r = ConcatFromSequence<axis=-1, new_axis=1>(s)", {"Unsqueeze": 1, "Concat": 1}),
        ("s = SplitToSequence<axis=1>(x, three)\n r = SequenceAt(s, last)", {"Split": 1}),
        ("s = SplitToSequence<axis=-1>(x, sizes)\n r = SequenceAt(s, zero)", {"Split": 1}),
        ("s = SplitToSequence<axis=1, keepdims=0>(x)\n r = SequenceAt(s, last)", {"Split": 1, "Squeeze": 1}),
        ("s = SplitToSequence<keepdims=0>(x)\n r = SequenceAt(s, last)", {"Gather": 1}),
        ("s = SplitToSequence(x)\n r = SequenceAt(s, last)", {"Gather": 1}),
        ("s = SplitToSequence(x, three)\n r = SequenceAt(s, zero)", {"Slice": 1}),
        ("s = SplitToSequence(x, three)\n r = SequenceAt(s, last)", {"SplitToSequence": 1, "SequenceAt": 1}),
        ("s = SplitToSequence<axis=1>(x, three)\n r = SequenceLength(s)", {}),
        (
            """e = SequenceEmpty()\n a = Sin(x)\n b = Cos(x)\n s = SequenceInsert(e, x)\n t = SequenceInsert(s, a, zero)
            u = SequenceInsert(t, b, last)\n v = SequenceErase(u)\n r = ConcatFromSequence<axis=0>(v)""",
            {"Sin": 1, "Cos": 1, "Concat": 1},
        ),
    ],
)
def test_sequences_become_tensors(body, ops, opset):
    assert left(through(body, opset, zero=0, last=-1, three=3, sizes=[1, 3])) == ops


def test_a_sequence_that_is_an_output_stays():
    model = parse("g (float[2,4] x) => (seq(float[1,4]) s) { s = SplitToSequence(x) }")
    assert check(model, *PASSES).ops == {"SplitToSequence": 1}


@pytest.mark.parametrize(
    "call",
    [
        "RandomNormal<shape=[4]>()",
        "RandomUniform<shape=[4]>()",
        "RandomNormalLike(w)",
        "RandomUniformLike(w)",
        "Bernoulli(w)",
        "Dropout(w, half, yes)",
    ],
)
def test_random_operators_are_neither_folded_nor_merged(call):
    text = f"g () => (float[4] y) {{ a = {call}\n b = {call}\n y = Sub(a, b) }}"
    model = parse(text, w=np.full(4, 0.5, np.float32), half=np.float32(0.5), yes=True)
    assert optimize(model).ops == {model.graph.node[0].op_type: 2, "Sub": 1}


def test_an_overridable_initializer_is_not_a_constant():
    model = parse("g (float[4] w) => (float[4] y) { a = Sin(w)\n y = Add(a, twin) }", w=normal(4), twin=normal(4))
    assert check(model, feeds=[{}, {"w": normal(4, seed=1)}]).ops == {"Sin": 1, "Add": 1}


def test_quantized_weights_stay_quantized():
    model = through("w = DequantizeLinear(q, s)\n r = Mul(x, w)", q=np.arange(4, dtype=np.int8), s=np.float32(0.1))
    assert left(model) == {"DequantizeLinear": 1, "Mul": 1}


@pytest.mark.parametrize(
    "call",
    ["Div(w, zero)", "Mod(w, zero)", "Gather(w, two)", "Reshape(w, w)", "Cast<to=7>(huge)", "Range(zero, two, zero)"],
)
def test_a_node_that_would_fail_stays(call):
    model = parse(f"g () => (int64[?] y) {{ y = {call} }}", w=[3, 4], zero=0, two=2, huge=np.float32([1e30]))
    assert optimize(model).ops == {model.graph.node[0].op_type: 1}


def test_a_position_outside_a_sequence_stays():
    model = through("s = SequenceConstruct(x, x)\n r = SequenceAt(s, two)", two=2)
    assert optimize(model).ops["SequenceAt"] == 1


@pytest.mark.parametrize(("limit", "ops"), [(3991, {"ConstantOfShape": 1}), (3992, {})])
def test_growth_is_the_result_less_the_operands_that_die(limit, ops):
    model = parse("g () => (float[1000] y) { y = ConstantOfShape(s) }", s=[1000])
    assert check(model, "--fold-limit", limit).ops == ops


def test_a_weight_is_transposed_only_if_that_does_not_copy_it():
    alone = through("t = Transpose(w)\n r = MatMul(x, t)", w=normal(500, 4))
    tied = through("t = Transpose(w)\n m = MatMul(x, t)\n r = MatMul(m, w)", w=normal(500, 4))
    assert left(alone, "--fold-limit", 0) == {"MatMul": 1}
    assert left(tied, "--fold-limit", 1000) == {"Transpose": 1, "MatMul": 2}


def test_external_weights_fold(tmp_path):
    model = parse("g () => (float[40,30] y) { y = Transpose(w) }", w=normal(30, 40))
    onnx.save(model, tmp_path / "in.onnx", save_as_external_data=True, location="weights")
    fuseopt(tmp_path / "in.onnx", "-o", tmp_path / "out.onnx")
    (folded,) = onnx.load(tmp_path / "out.onnx").graph.initializer
    assert folded.name == "y"
    np.testing.assert_array_equal(onnx.numpy_helper.to_array(folded), normal(30, 40).T)


def test_equal_constants_let_equal_nodes_merge():
    model = through("a = Mul(x, v)\n b = Mul(w, x)\n r = Sub(a, b)", v=normal(4), w=normal(4), unused=normal(2))
    result = check(model, *PASSES)
    assert result.ops == {"Mul": 1, "Sub": 1, "Neg": 1}
    assert [tensor.name for tensor in result.model.graph.initializer] == ["v"]


def test_zeros_of_different_sign_do_not_merge():
    model = through("a = Div(x, p)\n b = Div(x, n)\n r = Sub(a, b)", p=np.float32(0), n=np.float32(-0.0))
    assert left(model) == {"Div": 2, "Sub": 1}


def test_a_long_chain_with_a_reader_at_each_link_collapses():
    links = " ".join(f"v{i + 1} = Transpose<perm=[1,2,0]>(v{i}) r{i} = Elu<alpha={i}.0>(v{i + 1})" for i in range(300))
    readers = ", ".join(f"r{i}" for i in range(300))
    model = parse(f"g (float[2,2,2] v0) => (float[2,2,2] y) {{ {links} y = Mean({readers}) }}")
    assert check(model).ops == {"Transpose": 2, "Elu": 300, "Mean": 1}


def after_conv(count, k):
    links = " ".join(f"v{i + 1} = Mul(v{i}, k)" for i in range(count))
    text = f"g (float[N,64,4] x) => (float[N,128,1] v{count}) {{ v0 = Conv(x, w) {links} }}"
    return check(parse(text, w=normal(128, 64, 4) / 16, k=k)).ops


def test_a_run_of_scalar_gains_folds_into_a_weight_at_once():
    assert after_conv(200, np.float32(1.001)) == {"Conv": 1}


def test_a_weight_is_not_folded_without_end():
    assert after_conv(40, 1 + normal(128, 1) / 100) == {"Conv": 1, "Mul": 8}


def test_sites_that_fold_one_weight_alike_share_the_result():
    links = " ".join(f"c{i} = Conv(v{i}, w) v{i + 1} = Mul(c{i}, k)" for i in range(50))
    text = f"g (float[N,128,2] v0) => (float[N,128,2] v50) {{ {links} }}"
    result = check(parse(text, w=normal(128, 128, 1) / 12, k=1 + normal(128, 1) / 100))
    assert result.ops == {"Conv": 50} and len(result.model.graph.initializer) == 1
