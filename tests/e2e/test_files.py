"""What a file holds comes through, in whichever way ONNX lets it be spelled."""

import numpy as np
import onnx
import pytest
from harness import assert_same, check, fuseopt, normal, optimize, parse, run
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


def test_a_constant_may_be_defined_again_alike():
    constant = "w = Constant<value = float[4] {1, 2, 3, 4}>()"
    w = np.float32([1, 2, 3, 4])
    twice = parse(SUM, w=w)
    twice.graph.initializer.extend(list(twice.graph.initializer))
    for model in (twice, parse(SUM.replace("{", "{" + constant), w=w), parse(SUM.replace("{", "{" + constant * 2))):
        assert [tensor.name for tensor in check(model).model.graph.initializer] == ["w"]
    words = 'g () => (string[1] y) { s = Constant<value_strings = ["a"]>() s = Constant<value_strings = ["a"]>()'
    assert run(check(parse(words + " y = Identity(s) }")).model, [{}])[0][0] == ["a"]


def test_constants_of_one_name_that_differ_are_refused(tmp_path):
    onnx.save(parse(SUM.replace("{", "{ w = Constant<value = float[1] {1}>()"), w=np.float32([2])), tmp_path / "m")
    assert "'w' is defined twice, with different contents" in fuseopt(tmp_path / "m", "--dry-run", status=1).stderr


def test_a_constant_node_gives_an_input_its_default():
    text = "g (float[1] x, float[1] w) => (float[1] y) { w = Constant<value = float[1] {3}>() y = Add(x, w) }"
    check(parse(text), feeds=[{"x": normal(1)}, {"x": normal(1), "w": normal(1, seed=1)}])


def test_an_initializer_without_a_name_is_dropped():
    assert not check(parse(RELU, **{"": normal(1)})).model.graph.initializer


@pytest.mark.parametrize("domain", ["", "ai.onnx"])
@pytest.mark.parametrize(("first", "last"), [(11, 13), (13, 11)])
def test_the_last_import_of_a_domain_counts(first, last, domain):
    model = parse("g (float[2,2,2] x) => (float[2,2,2] y) { y = Softmax<axis = 1>(x) }", opset=first)
    model.opset_import.add(domain=domain, version=last)
    result = check(model)
    assert [entry.version for entry in result.model.opset_import] == [last] and noted(result, "imported at")


def test_a_constant_that_hides_an_outer_value_is_noted():
    assert noted(optimize(parse(BRANCHES, w=normal(4), k=normal(1))), "hides an outer value")
    assert not noted(optimize(parse(BRANCHES, w=normal(4), k=np.float32([3]))), "hides an outer value")


SEARCH = """g (float[4] x) => (float[4] y, float[4] z) {
    b = Identity(x) n = Neg(w) m = Mul(x, n)
    y = other.Search(m) <
        first = one (float[4] x) => (float[4] y, float[4] z) <float[1] w = {2}, float[1] spare = {7}> {
            t = Mul(x, w) u = Identity(t) y = Add(u, b) z = Identity(x) },
        second = two (float[4] m) => (float[4] y) <float[1] w = {2}, float[1] v = {3}> {
            k = Neg(v) t = Mul(m, w) y = Add(t, k) }>
    z = Add(y, w) }"""


def interface(graph):
    return [[item.name for item in items] for items in (graph.input, graph.output, graph.initializer)]


def test_subgraphs_of_unknown_operators_keep_their_names_and_constants():
    result = optimize(parse(SEARCH, imports={"other": 1}, w=np.float32([2])))
    graph = result.model.graph
    place = [node.op_type for node in graph.node].index("Search")
    copy, search = graph.node[place - 1 : place + 1]
    first, second = (attribute.g for attribute in search.attribute)
    assert interface(graph)[:2] == [["x"], ["y", "z"]]
    assert interface(first) == [["x"], ["y", "z"], ["w", "spare"]]
    assert interface(second) == [["m"], ["y"], ["w", "k"]]
    # The outer x, which `b` stood for, is hidden by the subgraph's own.
    assert (copy.op_type, copy.input) == ("Identity", ["x"])
    assert [node.input for node in first.node if node.op_type == "Add"] == [[first.node[0].output[0], copy.output[0]]]


def test_such_a_subgraph_keeps_its_names_when_it_is_inlined():
    text = """g (float[4] x) => (float[4] y) { t = local.f(x) y = local.f(t) }
        <domain: "local", opset_import: ["": 17, "other": 1]> f (a) => (b) {
            b = other.Search(a) <step = s (float[4] x) => (float[4] y) <float[1] w = {2}> { y = Mul(x, w) }> }"""
    nodes = optimize(parse(text, imports={"local": 1, "other": 1})).model.graph.node
    assert [interface(node.attribute[0].g) for node in nodes] == [[["x"], ["y"], ["w"]]] * 2


def test_a_search_runs_with_its_own_weights_in_a_side_file(tmp_path):
    text = """g (int32[B,S] input_ids, int32[1] limit) => (int32[B,L] logits) {
        logits = com.microsoft.GreedySearch(input_ids, limit) <eos_token_id = 0, pad_token_id = 0, decoder = step (
            int32[B,N] input_ids, int32[B,N] position_ids, int32[B,T] attention_mask, float[2,B,1,P,32] past_0)
            => (float[B,N,32] logits, float[2,B,1,T,32] present_0) <int64[2] axes = {0, 2}> {
                rows = Gather(table, input_ids) logits = Identity(rows) u = Unsqueeze(rows, axes)
                kv = Concat<axis = 0>(u, u) present_0 = Concat<axis = 3>(past_0, kv) }> }"""
    model = parse(text, imports={"com.microsoft": 1})
    model.graph.node[0].attribute[2].g.initializer.append(numpy_helper.from_array(normal(32, 32), "table"))
    onnx.save(model, tmp_path / "in.onnx")
    fuseopt(tmp_path / "in.onnx", "-o", tmp_path / "out.onnx", "--external-data")
    feeds = [{"input_ids": np.int32([[3, 4]]), "limit": np.int32([6])}]
    assert_same(run(model, feeds), run(tmp_path / "out.onnx", feeds))
    assert (tmp_path / "out.onnx.data").stat().st_size == 32 * 32 * 4


@pytest.mark.parametrize("placement", ["--inline-data", "--external-data"])
def test_a_file_starts_with_three_different_fields(placement, tmp_path):
    """OpenVINO knows a model by that."""
    onnx.save(parse(SUM.replace("4", "512"), imports={"a": 1, "b": 1}, w=normal(512)), tmp_path / "in.onnx")
    fuseopt(tmp_path / "in.onnx", "-o", tmp_path / "out.onnx", placement)
    ir_version, empty_producer_name, opset_import = b"\x08\x0a", b"\x12\x00", b"\x42"
    assert (tmp_path / "out.onnx").read_bytes().startswith(ir_version + empty_producer_name + opset_import)
