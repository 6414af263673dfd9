"""What a file holds comes through, in whichever way ONNX lets it be spelled."""

import numpy as np
import onnx
import pytest
from harness import check, fuseopt, normal, optimize, parse
from onnx import TensorProto, helper, numpy_helper

RELU = "g (float[N,4] x) => (float[N,4] y) { y = Relu(x) }"
SUM = "g (float[N,4] x) => (float[N,4] y) { y = Add(x, w) }"
BRANCHES = """g (float[N,4] x, bool c) => (float[N,4] y) {
    y = If(c) <then_branch = a () => (float[N,4] r) { t = Neg(x) r = Add(t, w) },
               else_branch = b () => (float[N,4] r) <float[1] k = {3}> { t = Mul(x, k) r = Identity(t) }>
}"""
UNKNOWN_FIELD = b"\xfa\x3f\x05later"  # number 1023
NUMBER_TYPES = sorted(set(helper.get_all_tensor_dtypes()) - {TensorProto.STRING})


def holding(*tensors, opset=25):
    """A model that hands the tensors to an operator that nothing knows."""
    model = parse("g () => (float[1] y) { y = other.Use() }", opset, 13, {"other": 1})
    model.graph.initializer.extend(tensors)
    model.graph.node[0].input.extend(tensor.name for tensor in tensors)
    return model


def noted(result, words):
    return any(words in note for note in result.report["notes"])


@pytest.mark.parametrize("elem", NUMBER_TYPES, ids=TensorProto.DataType.Name)
@pytest.mark.parametrize("count", [0, 5, 999])
def test_typed_fields_become_the_same_raw_data(elem, count):
    values = (np.arange(count) % 2 + 1).astype(helper.tensor_dtype_to_np_dtype(elem))
    typed = helper.make_tensor("w", elem, [count], values)
    assert not typed.HasField("raw_data")
    (stored,) = optimize(holding(typed)).model.graph.initializer
    assert (stored.data_type, stored.dims) == (elem, [count])
    assert stored.raw_data == numpy_helper.from_array(values).raw_data


def test_strings_and_unknown_element_types_are_carried_over():
    strings = helper.make_tensor("s", TensorProto.STRING, [2], [b"a", b"bc"])
    future = TensorProto(name="f", data_type=99, dims=[7], raw_data=b"xyz")
    assert list(optimize(holding(strings, future)).model.graph.initializer) == [strings, future]


@pytest.mark.parametrize(
    ("attribute", "output"),
    [
        ("value = float[2] {1, 2}", "float[2]"),
        ("value_float = 1.5", "float"),
        ("value_floats = [1.5, 2.5]", "float[2]"),
        ("value_int = -7", "int64"),
        ("value_ints = [1, -2]", "int64[2]"),
        ('value_string = "a"', "string"),
        ('value_strings = ["a", "b"]', "string[2]"),
    ],
)
def test_constant_nodes_become_initializers(attribute, output):
    assert not check(parse(f"g () => ({output} y) {{ y = Constant<{attribute}>() }}")).ops


def test_outputs_may_be_inputs_constants_and_each_other():
    text = """g (float[4] x) => (float[4] x, float[4] a, float[4] b, float[4] c, float[4] w, float[4] d) {
        a = Neg(x) b = Neg(x) c = Identity(x) d = Identity(w) }"""
    assert check(parse(text, w=normal(4))).ops == {"Neg": 1, "Identity": 3}


def test_equal_sequences_are_outputs_where_identity_takes_none():
    text = """g (float[4] x) => (seq(float[4]) a, seq(float[4]) b) {
        a = SequenceConstruct(x, x) b = SequenceConstruct(x, x) }"""
    assert check(parse(text, opset=13)).ops == {"SequenceConstruct": 2}


def test_an_overridable_initializer_stays_one():
    model = parse("g (float[4] x, float[4] w) => (float[4] y) { n = Neg(w) y = Add(x, n) }", w=normal(4))
    check(model, feeds=[{"x": normal(4)}, {"x": normal(4), "w": normal(4, seed=1)}])


def test_initializers_of_ir_version_three_are_constants():
    text = "g (float[4] x, float[4] w) => (float[4] y) { n = Neg(w) y = Add(x, n) }"
    result = check(parse(text, opset=8, ir_version=3, w=normal(4)))
    assert (result.ops, result.model.ir_version) == ({"Add": 1}, 4)


def test_a_sparse_initializer_stays_sparse():
    model = parse(SUM)
    values, indices = numpy_helper.from_array(normal(2), "w"), numpy_helper.from_array(np.array([0, 3]))
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(values, indices, [4]))
    assert check(model, "--target", "ort").model.graph.sparse_initializer == model.graph.sparse_initializer


def test_subgraphs_may_reuse_names_and_read_outer_values():
    feeds = [{"x": normal(2, 4), "c": np.array(flag)} for flag in (True, False)]
    check(parse(BRANCHES, w=normal(4)), feeds=feeds)


def test_a_branch_that_returns_an_outer_value_gets_an_identity():
    text = """g (float[4] x, bool c) => (float[4] y) {
        y = If(c) <then_branch = a () => (float[4] p) { p = Identity(x) },
                   else_branch = b () => (float[4] q) { q = Neg(w) }> }"""
    feeds = [{"x": normal(4), "c": np.array(flag)} for flag in (True, False)]
    assert check(parse(text, w=normal(4, seed=1)), feeds=feeds).ops == {"If": 1, "Identity": 2}


def test_documentation_metadata_and_unknown_fields_survive():
    model = parse("g (float[N,4] x) => (float[N,4] y) { t = Add(x, w) y = Elu<alpha = 2.0>(t) }", w=normal(4))

    def parts(model):
        graph = model.graph
        node = graph.node[1]
        return [model, graph, graph.input[0], graph.output[0], graph.initializer[0], node, node.attribute[0]]

    for index, part in enumerate(parts(model)):
        part.doc_string = f"part {index}"
        part.MergeFromString(UNKNOWN_FIELD)
        if hasattr(part, "metadata_props"):
            part.metadata_props.add(key="key", value=str(index))
    for before, after in zip(parts(model), parts(check(model).model), strict=True):
        assert after.doc_string == before.doc_string
        assert getattr(after, "metadata_props", None) == getattr(before, "metadata_props", None)
        assert after.SerializeToString().endswith(UNKNOWN_FIELD)


def test_attributes_of_every_kind_survive():
    tensor, kind = numpy_helper.from_array(normal(300)), helper.make_tensor_type_proto(TensorProto.FLOAT, [1])
    values = {"a": 1, "b": 0.5, "c": b"x\0y", "d": [1], "e": [0.5], "f": ["x"], "g": tensor, "h": [tensor], "i": kind}
    model = holding()
    model.graph.node[0].attribute.extend(helper.make_attribute(*item) for item in values.items())
    assert optimize(model).model.graph.node[0].attribute == model.graph.node[0].attribute


def test_both_spellings_of_the_standard_domain_are_read():
    model = parse(RELU)
    model.graph.node[0].domain = model.opset_import[0].domain = "ai.onnx"
    assert [entry.domain for entry in check(model).model.opset_import] == [""]


def test_node_names_are_made_unique():
    model = parse("g (float[4] x) => (float[4] y) { a = Sin(x) b = Cos(a) y = Exp(b) }")
    for node, name in zip(model.graph.node, ["n", "n", "n_1"], strict=True):
        node.name = name
    names = [node.name for node in optimize(model).model.graph.node]
    assert names[0] == "n"
    assert len(set(names)) == 3


def test_quantization_annotations_follow_their_tensors():
    model = parse("g (float[4] x) => (float[4] y) { dead = Sin(x) y = Relu(x) }", scale=np.float32(0.5))
    for name in ("y", "dead"):
        annotation = model.graph.quantization_annotation.add(tensor_name=name)
        annotation.quant_parameter_tensor_names.add(key="SCALE_TENSOR", value="scale")
    result = check(model)
    assert result.model.graph.quantization_annotation == model.graph.quantization_annotation[:1]
    assert [tensor.name for tensor in result.model.graph.initializer] == ["scale"]
    assert noted(result, "1 of 2 quantization annotations")


def test_operators_of_a_newer_opset_are_left_alone():
    text = "g (float[4] x) => (float[4] y) { k = Constant<value_int = 1>() a = Identity(x) y = Add(a, k) }"
    model = parse(text, opset=99, ir_version=77)
    result = optimize(model)
    assert result.ops == {"Constant": 1, "Identity": 1, "Add": 1}
    assert (result.model.opset_import, result.model.ir_version) == (model.opset_import, 77)
    assert noted(result, "opset 99")
    assert noted(result, "IR version 77")


@pytest.mark.parametrize("call", ["Add(w)", "Relu(w, w)", 'Softmax<axis = "x">(w)', "Transpose<perm = [9]>(w)"])
def test_a_malformed_node_is_left_alone(call):
    model = parse(f"g () => (float[4] y) {{ y = {call} }}", w=normal(4))
    (before,), (after,) = model.graph.node, optimize(model).model.graph.node
    assert (after.op_type, after.input, after.attribute) == (before.op_type, before.input, before.attribute)


def test_an_output_with_subgraphs_is_final(tmp_path):
    source, first, second = (tmp_path / name for name in ("in.onnx", "first.onnx", "second.onnx"))
    onnx.save(parse(BRANCHES, w=normal(4)), source)
    fuseopt(source, "-o", first)
    fuseopt(first, "-o", second)
    assert first.read_bytes() == second.read_bytes()
