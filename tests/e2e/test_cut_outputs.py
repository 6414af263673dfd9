"""--outputs and --slice-output: NumPy says what is right, and the work for the rest must go."""

import numpy as np
import onnx
import pytest
from harness import MODELS, assert_same, check, fuseopt, normal, optimize, parse, run, stored_feeds
from hypothesis import given, settings
from hypothesis import strategies as st

LLAMA = MODELS / "llama-script17.onnx"
TWO = "g (float[N,5,4] x) => (float[N,5,4] y, float[N,5,4] z) { y = Tanh(x) z = Neg(y) }"
bounds = st.none() | st.integers(-7, 7)
items = st.integers(-3, 2) | st.builds(slice, bounds, bounds, st.sampled_from([None, 1, 2, -1, -3]))


def text_of(item):
    if isinstance(item, slice):
        return ":".join("" if part is None else str(part) for part in (item.start, item.stop, item.step))
    return "..." if item is ... else str(item)


@settings(max_examples=60)
@given(st.lists(items, min_size=1, max_size=3), st.none() | st.integers(0, 3))
def test_an_index_means_what_it_does_in_numpy(index, ellipsis):
    index = index if ellipsis is None else [*index[:ellipsis], ..., *index[ellipsis:]]
    result = optimize(parse(TWO), "--slice-output", f"y[{', '.join(map(text_of, index))}]").model
    onnx.checker.check_model(result, full_check=True)
    x = normal(3, 5, 4)
    assert_same([[np.asarray(np.tanh(x)[tuple(index)]), -np.tanh(x)]], run(result, [{"x": x}]))


def test_the_declared_shape_follows():
    [y, z] = optimize(parse(TWO), "--slice-output", "y[1:,0,:3]").model.graph.output
    assert [onnx.helper.printable_value_info(value) for value in (y, z)] == ["%y[FLOAT, ?x3]", "%z[FLOAT, Nx5x4]"]


def test_an_old_opset():
    result, x = optimize(parse(TWO, opset=9, ir_version=4), "--slice-output", "y[...,-1:,1]").model, normal(2, 5, 4)
    assert_same(np.tanh(x)[..., -1:, 1], run(result, [{"x": x}])[0][0])


def test_kept_outputs_stay_in_order_and_the_rest_is_not_computed():
    assert [value.name for value in optimize(parse(TWO), "--outputs", "z,y").model.graph.output] == ["y", "z"]
    assert optimize(parse(TWO), "--outputs", "y").ops == {"Tanh": 1}


def test_a_name_may_hold_commas_and_brackets():
    model = parse(TWO)
    model.graph.output[1].name = model.graph.node[1].output[0] = "z[0],é"
    result, x = optimize(model, "--outputs", "z[0],é", "--slice-output", "z[0],é[0]").model, normal(2, 5, 4)
    assert_same([[-np.tanh(x)[0]]], run(result, [{"x": x}]))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--outputs", "logit"], "no output named 'logit'; did you mean 'logits'?"),
        (["--outputs", ""], "no output named ''"),
        (["--outputs", "present.0.key", "--slice-output", "logits[0]"], "no output named 'logits'"),
        (["--slice-output", "logits[:,:,:,:]"], "too many indices"),
        (["--slice-output", "logits[...,96]"], "96 is outside an axis of size 96"),
        *(
            (["--slice-output", f"logits{index}"], "such as")
            for index in ("", "[]", "[::0]", "[1 2]", "[...,...]", "[None]")
        ),
    ],
)
def test_refusals(flags, message, work):
    assert message in fuseopt(LLAMA, "-o", "out.onnx", *flags, status=2).stderr
    assert not list(work.iterdir())


def test_an_output_that_is_an_input_cannot_be_sliced(work):
    onnx.save(parse("g (float[4] x) => (float[4] x, float[4] y) { y = Neg(x) }"), "in.onnx")
    assert "also an input" in fuseopt("in.onnx", "--dry-run", "--slice-output", "x[:1]", status=2).stderr


def test_out_still_abbreviates_output(work):
    fuseopt(LLAMA, "--out", "out.onnx", "--qu")
    assert (work / "out.onnx").exists()


def products_over_all_rows(model):
    """MatMuls whose result has an axis of the input's tokens."""
    tokens = model.graph.input[0].type.tensor_type.shape.dim[1].dim_param or 17
    shapes = {value.name: value.type.tensor_type.shape.dim for value in [*model.graph.value_info, *model.graph.output]}
    products = [shapes[node.output[0]] for node in model.graph.node if node.op_type == "MatMul"]
    return sum(len(dims) == 3 and tokens in (dims[1].dim_param, dims[1].dim_value) for dims in products)


@pytest.mark.parametrize("target", ["onnx", "ort"])
@pytest.mark.parametrize(
    ("name", "index", "saved"),
    [("bert-script14", 0, 4), ("distilbert-dynamo18", 0, 4), ("llama-script17", slice(-1, None), 4)],
)
def test_the_last_layer_runs_for_one_token(name, index, saved, target):
    path = MODELS / f"{name}.onnx"
    output, feeds = onnx.load(path).graph.output[0].name, stored_feeds(path)
    cut = optimize(
        path, "--target", target, "--outputs", output, "--slice-output", f"{output}[:,{text_of(index)}]"
    ).model
    assert_same([[results[0][:, index]] for results in run(path, feeds)], run(cut, feeds))
    assert products_over_all_rows(cut) <= products_over_all_rows(optimize(path, "--target", target).model) - saved


def test_a_classifier_needs_no_flag():
    model = onnx.load(MODELS / "vit-script17.onnx")
    hidden = model.graph.output.pop().name
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.array(0), "first"))
    model.graph.node.append(onnx.helper.make_node("Gather", [hidden, "first"], ["pooled"], axis=1))
    model.graph.output.append(onnx.helper.make_tensor_value_info("pooled", onnx.TensorProto.FLOAT, [None, None]))
    result = check(model, feeds=stored_feeds(MODELS / "vit-script17.onnx"))
    assert result.fired["fewer_rows"] >= 12


@pytest.mark.opens_sessions
def test_verify_reads_the_cuts_from_the_model(verify):
    model = parse(TWO)
    once = optimize(model, "--outputs", "y,z", "--slice-output", "y[:,::-2]").model
    twice = optimize(once, "--outputs", "y", "--slice-output", "y[:,1]").model
    for before, after in [(model, once), (once, twice), (model, twice)]:
        status, text = verify(before, after)
        assert status == 0 and "--slice-output" in text, text


@pytest.mark.opens_sessions
def test_verify_holds_the_model_to_the_cut(verify):
    model = parse(TWO)
    cut = optimize(model, "--outputs", "y", "--slice-output", "y[:,1]").model
    assert verify(model, cut, "--outputs", "y", "--slice-output", "y[:,2]")[0] == 1
    del cut.metadata_props[:]
    assert verify(model, cut)[0] == 1
    assert verify(model, cut, "--outputs", "y", "--slice-output", "y[:,1]")[0] == 0
    assert verify(model, cut, "--outputs", "w")[0] == verify(model, cut, "--slice-output", "y[::0]")[0] == 2
