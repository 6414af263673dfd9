"""Inferred shapes, read from the output's value_info, against the ones that really occur."""

import operator

import numpy as np
import onnx
import pytest
from harness import EXPORTS, assert_enough, check, fuseopt, normal, optimize, parse, run, sampled_cases, stored_feeds
from onnx import helper, numpy_helper

INFER_ONLY = ("--only", "merge_constants")
FUNCTIONS = {
    "floordiv": operator.floordiv,
    "exactdiv": operator.truediv,
    "div": lambda a, b: int(a / b),
    "rounddiv": lambda a, b: int(a / b),
    "min": min,
    "max": max,
    "broadcast": lambda a, b: b if a == 1 else a,
}


def dims_of(value):
    """Numbers, expressions, and None for unknown; None in place of the list if the rank is unknown."""
    tensor = value.type.tensor_type
    if not tensor.HasField("shape"):
        return None
    return [dim.dim_value if dim.HasField("dim_value") else dim.dim_param or None for dim in tensor.shape.dim]


def with_outputs(model, names):
    """A copy that states no types but its inputs'."""
    copy = onnx.ModelProto()
    copy.CopyFrom(model)
    del copy.graph.value_info[:]
    del copy.graph.output[:]
    copy.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    return copy


def infer(model, *flags):
    """The value_info of every node's outputs, with no help from the model's own."""
    written = optimize(with_outputs(model, []), *INFER_ONLY, *flags).model.graph.value_info
    return {value.name: value for value in written}


def assert_describes(model, inferred, feed, arrays):
    """Returns how many of the arrays have every size inferred."""
    sizes = {
        dim.replace(".", "_"): size
        for value in model.graph.input
        if value.name in feed and dims_of(value)
        for dim, size in zip(dims_of(value), feed[value.name].shape, strict=True)
        if isinstance(dim, str)
    }
    complete = 0
    for name, array in arrays.items():
        if name not in inferred or not inferred[name].type.HasField("tensor_type"):
            continue
        assert inferred[name].type.tensor_type.elem_type == helper.np_dtype_to_tensor_dtype(array.dtype), name
        if (dims := dims_of(inferred[name])) is None:
            continue
        assert len(dims) == array.ndim, name
        for dim, size in zip(dims, array.shape, strict=True):
            formula = str(dim).replace(".", "_")  # paddle2onnx numbers its names after a dot
            assert dim is None or eval(formula, {**FUNCTIONS, **sizes}) == size, (name, dims, array.shape)
        complete += None not in dims
    return complete


def assert_produces(model, inferred, names, feeds):
    """Each named value has a full symbolic shape, and it is the one that ONNX Runtime produces."""
    exposed = with_outputs(model, names)
    for feed, arrays in zip(feeds, run(exposed, feeds), strict=True):
        assert assert_describes(model, inferred, feed, dict(zip(names, arrays, strict=True))) == len(names)


def assert_all_inferred(model, feeds):
    inferred = infer(model)
    names = [name for node in model.graph.node if node.op_type != "Constant" for name in node.output if name]
    assert_produces(model, inferred, names, feeds)
    return inferred


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: path.stem)
def test_every_value_of_a_real_export(path):
    assert_all_inferred(onnx.load(path), stored_feeds(path))


@pytest.mark.parametrize("target", ["onnx", "ort"])
@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: path.stem)
def test_value_info_after_fusion(path, target):
    model = optimize(path, "--target", target).model
    written = {value.name: value for value in model.graph.value_info}
    names = [node.output[0] for node in model.graph.node if node.output[0] in written]
    assert len(names) >= len(model.graph.node) - len(model.graph.output)
    assert_produces(model, written, names, stored_feeds(path))
    again = optimize(model, "--only", "shape_arithmetic").model
    assert (again.graph.node, again.graph.value_info) == (model.graph.node, model.graph.value_info)


def load_case(folder):
    """The model, its feed and its outputs; None unless they are all tensors."""
    model = onnx.load(folder / "model.onnx")
    if not all(value.type.HasField("tensor_type") for value in [*model.graph.input, *model.graph.output]):
        return None

    def read(kind, values):
        files = (folder / f"test_data_set_0/{kind}_{index}.pb" for index in range(len(values)))
        return {v.name: numpy_helper.to_array(onnx.load_tensor(f)) for v, f in zip(values, files, strict=True)}

    return model, read("input", model.graph.input), read("output", model.graph.output)


def fix_operands(model, feed):
    """Make constants of the inputs that may be axes, sizes or scales."""
    for value in list(model.graph.input)[len(model.graph.input) > 1 :]:
        if feed[value.name].ndim <= 1 and feed[value.name].dtype.kind in "if":
            model.graph.initializer.append(numpy_helper.from_array(feed[value.name], value.name))
            model.graph.input.remove(value)


@pytest.mark.parametrize("symbolic", [False, True])
def test_operator_cases_of_the_standard(symbolic):
    complete = total = 0
    for model, feed, outputs in filter(None, map(load_case, sampled_cases())):
        fix_operands(model, feed)
        for index, value in enumerate(model.graph.input if symbolic else []):
            for axis, dim in enumerate(value.type.tensor_type.shape.dim):
                dim.dim_param = f"d{index}_{axis}"
        try:
            complete += assert_describes(model, infer(model), feed, outputs)
        except AssertionError as error:
            raise AssertionError(f"{model.graph.name}: {error}") from error
        total += len(outputs)
    # The rest are of sizes that depend on data, and of operators for training, text and signals.
    assert complete > 0.8 * total
    assert_enough(total, 1251)


def graph(inputs, body, opset=17, **weights):
    return parse(f"g ({inputs}) => (float[] y) {{ {body} }}", opset, **weights)


def feeds_for(model, *all_sizes):
    """One feed for each dictionary of sizes."""
    return [
        {value.name: normal(*(sizes.get(dim, dim) for dim in dims_of(value))) for value in model.graph.input}
        for sizes in all_sizes
    ]


INTEGERS = {"zero": 0, "one": 1, "at0": [0], "at1": [1], "at2": [2], "last": [-1], "end": [2**63 - 1]}
IDIOMS = {
    "rows and back": (
        "rows = Reshape(x, to_rows) b = Shape<end=1>(x) t = Concat<axis=0>(b, last, width) y = Reshape(rows, t)",
        ["B", "S", 8],
    ),
    "windows": ("y = Reshape(x, to_windows)", ["4*B*S", 2]),
    "range": ("s = Shape(x) p = Gather(s, zero) n = Gather(s, one) e = Add(p, n) y = Range(p, e, one)", ["S"]),
    "float range": (
        "s = Shape(x) n = Gather(s, one) f = Cast<to=1>(n) y = Range(float0, f, float1)",
        ["S"],
    ),
    "slice to a limit": ("y = Slice(x, at0, at2, at1)", ["B", "min(2, S)", 8]),
    "slice to the end": ("y = Slice(x, at0, end, at1)", ["B", "S", 8]),
    "slice to the size": ("n = Size(x) e = Reshape(n, last) y = Slice(x, at2, e, at2)", ["B", "S", 6]),
    "every other": ("y = Slice(x, at0, end, at1, at2)", ["B", "floordiv(S + 1, 2)", 8]),
    "reversed": ("e = Neg(end) y = Slice(x, last, e, at1, last)", ["B", "S", 8]),
    "expand with -1": (
        "b = Shape<end=1>(x) t = Concat<axis=0>(b, last) m = Equal(t, last) w = Where(m, at1, t) y = Expand(row, w)",
        ["B", 8],
    ),
    "table of positions": (
        "n = Shape<start=1, end=2>(x) p = Slice(table, at0, n) y = Add(x, p)",
        ["B", "S", 8],
    ),
    "padding to a multiple": (
        "n = Shape<start=1, end=2>(x) r = Mod(n, at2) p = Concat<axis=0>(at0, at0, at0, at0, r, at0) y = Pad(x, p)",
        ["B", "2*S - 2*floordiv(S, 2)", 8],
    ),
    "padding by a remainder": (
        "n = Shape<start=1, end=2>(x) m = Neg(n) r = Mod(m, width) p = Concat<axis=0>(at0, at0, at0, at0, r, at0) "
        "y = Pad(x, p)",
        ["B", "8*floordiv(S + 7, 8)", 8],
    ),
    "einsum": ('y = Einsum<equation="...qd,...kd->...qk">(x, x)', ["B", "S", "S"]),
}


@pytest.mark.parametrize("name", IDIOMS)
def test_idiom(name):
    body, expected = IDIOMS[name]
    weights = {"to_rows": [-1, 8], "to_windows": [-1, 2], "width": [8], "row": normal(1, 8), "table": normal(5, 8)}
    model = graph("float[B,S,8] x", body, **INTEGERS, **weights, float0=np.float32(0), float1=np.float32(1))
    inferred = assert_all_inferred(model, feeds_for(model, {"B": 1, "S": 1}, {"B": 2, "S": 5}, {"B": 3, "S": 2}))
    assert dims_of(inferred["y"]) == expected


def test_slices_of_every_kind():
    limits = [0, 1, 3, -1, -3, 2**63 - 1, -(2**63)]
    cases = [(s, e, t) for s in limits for e in limits for t in (1, 2, -1, -2) if t > 0 or e != 2**63 - 1]
    body = " ".join(f"y{i} = Slice(x, s{i}, e{i}, at0, t{i})" for i in range(len(cases)))
    weights = {f"{k}{i}": [v] for i, case in enumerate(cases) for k, v in zip("set", case, strict=True)}
    model = graph("float[N] x", body, at0=[0], **weights)
    assert_all_inferred(model, feeds_for(model, *({"N": n} for n in range(6))))


def test_convolutions_and_pools_of_any_size():
    body = """
        a = Conv<strides=[2, 3], pads=[1, 0, 1, 2], dilations=[1, 2]>(x, w)
        b = MaxPool<kernel_shape=[2, 2], strides=[2, 2], ceil_mode=1>(a)
        c = ConvTranspose<strides=[2, 2], pads=[1, 1, 0, 0], output_padding=[1, 0]>(b, w)
        d = AveragePool<kernel_shape=[3, 3], strides=[2, 2], auto_pad="SAME_UPPER">(c)
        y = Resize(d, , scales)
    """
    model = graph("float[B,2,H,W] x", body, w=normal(2, 2, 3, 3), scales=np.float32([1, 1, 2, 0.5]))
    assert_all_inferred(model, feeds_for(model, *({"B": 1, "H": n, "W": n + 9} for n in range(5, 14))))


def test_a_product_teaches_equal_lengths_and_broadcasting_does_not():
    inputs = "float[S,4] q, float[K,4] keys, float[V,4] values, float[M] mask"
    body = """
        k = Concat<axis=0>(keys, q) v = Concat<axis=0>(values, q) t = Transpose(k) scores = MatMul(q, t)
        p = Add(scores, mask) y = MatMul(scores, v) also = MatMul(p, v) m = Neg(mask)
    """
    model = graph(inputs, body)
    inferred = assert_all_inferred(model, feeds_for(model, *({"S": 2, "K": 3, "V": 3, "M": m} for m in (1, 5))))
    assert dims_of(inferred["v"]) == ["K + S", 4]
    assert dims_of(inferred["p"]) == ["S", "K + S"]
    assert dims_of(inferred["m"]) == ["M"]


def test_div_gives_a_size_that_a_reshape_divided_exactly():
    body = """
        heads = Reshape(x, target) n = Shape<start=1>(x) k = Div(n, at2) t = Concat<axis=0>(at1, k, at1)
        e = ConstantOfShape(t) both = Add(heads, e) y = Flatten(both)
    """
    model = graph("float[B,H] x", body, target=[0, -1, 2], **INTEGERS)
    inferred = assert_all_inferred(model, feeds_for(model, {"B": 1, "H": 2}, {"B": 3, "H": 6}))
    assert dims_of(inferred["y"]) == ["B", "H"]


def test_a_branch_teaches_nothing():
    body = """
        y = If(flag) <then_branch = t () => (float[] p) { p = MatMul(a, b) },
                      else_branch = e () => (float[] q) { q = Neg(a) }>
        n = Neg(b)
    """
    inferred = infer(graph("bool flag, float[M,K] a, float[J,N] b", body))
    assert dims_of(inferred["y"]) == ["M", None]
    assert dims_of(inferred["n"]) == ["J", "N"]


def test_a_carried_value_may_grow():
    body = """
        y = Loop(turns, , x) <body = b (int64 i, bool go, float[?,2] old) => (bool on, float[?,2] new) {
            on = Identity(go) new = Concat<axis=0>(old, x) }>
    """
    assert dims_of(infer(graph("int64 turns, float[3,2] x", body))["y"]) == [None, 2]


def test_an_overridable_target_is_unknown():
    model = graph("float[6] x, int64[2] target", "y = Reshape(x, target)", target=[2, 3])
    assert dims_of(infer(model)["y"]) == [None, None]


def test_value_info_gives_only_element_types():
    text = (
        "g (float[B,4] x) => (float[] y) <float[1,4] a, float[B,7] b> { a = Neg(x) b = my.Op(a) c = Neg(b) y = Neg(c) }"
    )
    written = optimize(parse(text, imports={"my": 1}), *INFER_ONLY).model.graph.value_info
    assert {value.name: dims_of(value) for value in written} == {"a": ["B", 4], "b": None, "c": None}
    assert {value.type.tensor_type.elem_type for value in written} == {onnx.TensorProto.FLOAT}


def test_two_sizes_never_share_a_name():
    model = graph("float[a] p, float[b] q, float[c] r", "joined = Concat<axis=0>(p, q) other = Neg(r)")
    model.graph.input[2].type.tensor_type.shape.dim[0].dim_param = "a + b"
    inferred = infer(model)
    assert (dims_of(inferred["joined"]), dims_of(inferred["other"])) == ([None], ["a + b"])


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: path.stem)
def test_shapes_are_read_from_inputs_and_stay_as_they_are(path):
    flags = ("--only", "fold,shape_arithmetic,merge_constants,merge_nodes,dead_code")
    once = check(path, *flags).model
    # A broadcast size is read from a short vector that is made from sizes alone.
    inputs, computed = {value.name for value in once.graph.input}, set()
    for node in once.graph.node:
        if node.op_type in ("Shape", "Size"):
            assert node.input[0] not in computed
        elif (inputs | computed) & set(node.input):
            computed.update(node.output)
    assert optimize(once, "--only", "shape_arithmetic").model.graph == once.graph


@pytest.mark.parametrize("opset", [11, 14, 18])
def test_arithmetic_is_recomputed_at_the_models_opset(opset):
    body = """
        j = Concat<axis=1>(x, past) s = Shape(j) n = Gather(s, one) r = Range(zero, n, one) f = Cast<to=1>(r)
        e = Expand(f, s) y = Add(e, j)
    """
    model = parse(f"g (float[B,S] x, float[B,P] past) => (float[B,T] y) {{ {body} }}", opset, zero=0, one=1)
    result = check(model, "--only", "shape_arithmetic").model
    assert result.opset_import[0].version == opset
    assert {node.input[0] for node in result.graph.node if node.op_type == "Shape"} == {"x", "past"}


def test_a_size_that_depends_on_data_is_read_from_its_first_value():
    body = "found = NonZero(x) f = Cast<to=1>(found) n = Neg(f) s = Shape(n) y = ConstantOfShape(s)"
    result = check(parse(f"g (float[N] x) => (float[1,?] y) {{ {body} }}"), "--only", "shape_arithmetic,dead_code")
    assert list(result.ops) == ["NonZero", "Shape", "ConstantOfShape"]


def test_an_unread_input_stays_unread():
    text = "g (float[N] unread, float[N] x) => (int64[1] y) { n = Neg(x) y = Shape(n) }"
    assert [list(node.input) for node in check(parse(text)).model.graph.node] == [["x"]]


def test_sizes_inside_a_loop():
    text = """g (float[N] x) => (float[?] y) {
        y = Loop(three, , x) <body = b (int64 i, bool go, float[?] old) => (bool on, float[?] new) {
            on = Identity(go) n = Neg(old) grown = Shape(n) m = Neg(x) fixed = Shape(m) s = Add(grown, fixed)
            zeros = ConstantOfShape(s) new = Concat<axis=0>(old, zeros) }>
    }"""
    assert "Neg" not in check(parse(text, three=3)).ops


STATED = """g (float[B,S] x, float[B,T] z, float[2] w) => (int64[2] shape, float[B,U] y) {
    y = Concat<axis=1>(x, z) shape = Shape(y) }"""


def test_input_shape_fixes_every_axis_of_that_name():
    feed = {"x": normal(2, 3), "z": normal(2, 4), "w": normal(2)}
    result = check(parse(STATED), "--input-shape", "x:2,3", "--dim", "T=4", feeds=[feed])
    assert [dims_of(value) for value in result.model.graph.input] == [[2, 3], [2, 4], [2]]
    assert dims_of(result.model.graph.output[1]) == [2, 7]
    assert result.ops == {"Concat": 1}


def test_dim_declares_two_sizes_equal():
    assert dims_of(infer(parse(STATED), "--dim", "T=S")["y"]) == ["B", "2*S"]
    assert dims_of(infer(parse(STATED), "--dim", "T=S", "--dim", "S=T", "--dim", "T=3")["y"]) == ["B", 6]


def test_input_shape_can_tell_two_axes_apart():
    model = graph("float[S] x, float[S] mask", "y = Concat<axis=0>(x, mask)")
    assert dims_of(infer(model, "--input-shape", "mask:total")["y"]) == ["S + total"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--input-shape xx:1,2", "no input named 'xx'"),
        ("--input-shape x:1,2,3", "input 'x' has 2 dimensions, not 3"),
        ("--input-shape w:3", "axis 0 of input 'w' is fixed at 2"),
        ("--input-shape x:1,2 --input-shape z:2,2", "axis 0 of input 'z' is fixed at 1"),
        ("--dim batch=1", "no input has a dimension named 'batch'"),
        ("--dim S=U", "no input has a dimension named 'U'"),
        ("--dim S=1 --dim S=2", "'S' cannot be both 1 and 2"),
    ],
)
def test_a_statement_that_does_not_fit_is_refused(tmp_path, flags, message):
    onnx.save(parse(STATED), tmp_path / "in.onnx")
    done = fuseopt(tmp_path / "in.onnx", "-o", tmp_path / "out.onnx", *flags.split(), status=2)
    assert message in done.stderr
    assert not (tmp_path / "out.onnx").exists()
