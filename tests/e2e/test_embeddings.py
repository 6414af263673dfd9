"""Sums of table lookups under a LayerNormalization, against ONNX Runtime's fused kernel."""

import numpy as np
import pytest
from harness import MODELS, check, normal, optimize, parse, run
from hypothesis import given, settings
from hypothesis import strategies as st
from onnxruntime.capi.onnxruntime_pybind11_state import InvalidArgument

FUSED, ORT, NONNEGATIVE = "EmbedLayerNormalization", ("--target", "ort"), ("--assume", "nonnegative-ids")
TYPES = {"float": np.float32, "float16": np.float16, "double": np.float64, "int32": np.int32, "int64": np.int64}
PADDING = 1


def lookup(i, spelling):
    """Reads table{i} and ids{i} into rows{i}."""
    text = {
        "plain": "rows# = Gather(table#, ids#)",
        "column": "wide# = Gather(table#, ids#)  rows# = Squeeze(wide#, before_last)",
        "where": "all# = Gather(table#, ids#)  pad# = Equal(ids#, padding)  wide# = Unsqueeze(pad#, last)"
        "  rows# = Where(wide#, zero, all#)",
        "product": "all# = Gather(table#, ids#)  pad# = Equal(ids#, padding)  real# = Not(pad#)"
        "  weight# = CastLike(real#, zero)  wide# = Unsqueeze(weight#, last)  rows# = Mul(all#, wide#)",
    }
    return text[spelling].replace("#", str(i))


def block(tables, width=8, axis=-1, epsilon=1e-5, elem="float", index="int64", pairs=None, outputs="", bias=True):
    """Each table is (rows, the ids' dimensions, spelling). `pairs` picks the two terms of each Add."""
    terms, lines = [f"rows{i}" for i in range(len(tables))], [lookup(i, t[2]) for i, t in enumerate(tables)]
    for step, (a, b) in enumerate(pairs or [(0, 0)] * (len(tables) - 1)):
        first, second = terms.pop(a % len(terms)), terms.pop(b % len(terms))
        terms.insert(0, f"sum{step}" if terms else "total")
        lines.append(f"{terms[0]} = Add({first}, {second})")
    lines.append(f"y = LayerNormalization<axis={axis}, epsilon={epsilon:e}>(total, gain{', bias' * bias})")
    inputs = ", ".join(f"{index}[{dims}{',1' * (how == 'column')}] ids{i}" for i, (_, dims, how) in enumerate(tables))
    results = ", ".join(f"{elem}[?,?,?] {name}" for name in ["y", *outputs.split()])
    weights = {f"table{i}": normal(t[0], width, dtype=TYPES[elem], seed=i) for i, t in enumerate(tables)}
    weights |= {name: normal(width, dtype=TYPES[elem], seed=10 + i) for i, name in enumerate(["gain", "bias"])}
    weights |= {"padding": TYPES[index](PADDING), "zero": TYPES[elem](0), "last": [-1], "before_last": [-2]}
    return parse(f"g ({inputs}) => ({results}) {{ {'  '.join(lines)} }}", **weights)


def feed(tables, sizes, index="int64", negative=True):
    random, values = np.random.default_rng(0), {}
    for i, (rows, dims, spelling) in enumerate(tables):
        shape = [int(sizes.get(dim, dim)) for dim in dims.split(",")] + [1] * (spelling == "column")
        values[f"ids{i}"] = random.integers(-rows * negative, rows, shape).astype(TYPES[index])
    return values


def table(*dims):
    spellings = st.sampled_from(["plain", "plain", "column", "where", "product"])
    return st.tuples(st.integers(1, 40), st.sampled_from(dims), spellings)


@settings(max_examples=150)
@given(
    words=table("B,S"),
    others=st.lists(table("B,S", "1,S", "S", "B,1"), min_size=1, max_size=4),
    pairs=st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=4, max_size=4),
    axis=st.sampled_from([-1, 2, -1, 2, 1, -2, 0]),
    epsilon=st.sampled_from([1e-12, 1e-5, 1e-3, 0.5]),
    elem=st.sampled_from(["float", "float", "float16", "double"]),
    index=st.sampled_from(["int64", "int32"]),
    width=st.sampled_from([5, 8, 33]),
    sizes=st.fixed_dictionaries({"B": st.integers(1, 4), "S": st.integers(1, 50)}),
    outputs=st.sampled_from(["", "total"]),
    bias=st.booleans(),
    nonnegative=st.booleans(),
)
def test_fuses_exactly_what_the_kernel_can_run(words, others, pairs, sizes, nonnegative, **options):
    tables = [words, *others]
    model = block(tables, pairs=pairs[: len(others)], **options)
    feeds = [feed(tables, s, options["index"], not nonnegative) for s in (sizes, {"B": 2, "S": 3})]
    result = check(model, *ORT, *NONNEGATIVE * nonnegative, feeds=feeds)
    fusable = len(tables) <= 3 and options["axis"] in (-1, 2) and options["elem"] != "double"
    assert result.ops[FUSED] == fusable
    if fusable:
        assert not {"Add", "Mul", "LayerNormalization"} & set(result.ops)


BERT = [(30, "B,S", "plain"), (4, "1,S", "plain"), (2, "B,S", "plain")]


@pytest.mark.parametrize("batch, length", [(0, 3), (2, 0), (2, 9)], ids=["no rows", "no tokens", "few positions"])
def test_extreme_sizes(batch, length):
    assert check(block(BERT), *ORT, feeds=[feed(BERT, {"B": batch, "S": length})]).ops[FUSED] == 1


@pytest.mark.parametrize("spelling", ["plain", "where"])
@pytest.mark.parametrize("bad", [30, -31, 2**32 + 3, -(2**32)])
def test_an_id_outside_the_table_is_still_refused(bad, spelling):
    tables = [(30, "B,S", spelling), *BERT[1:]]
    model, values = block(tables), feed(tables, {"B": 2, "S": 3})
    result = check(model, *ORT, feeds=[values])
    assert result.ops[FUSED] == 1
    values["ids0"][1, 1] = bad
    for refuser in (model, result.model):
        with pytest.raises(InvalidArgument):
            run(refuser, [values])


def test_assuming_nonnegative_ids_leaves_only_the_kernel():
    tables = [(30, "B,S", "where"), *BERT[1:]]
    model, values = block(tables, index="int32"), feed(tables, {"B": 3, "S": 20}, "int32", negative=False)
    assert PADDING in values["ids0"]
    assert check(model, *ORT, *NONNEGATIVE, feeds=[values]).ops == {FUSED: 1}


def test_ids_whose_dimensions_have_other_names_may_broadcast():
    tables = [(30, "B,S", "plain"), (9, "C,L", "plain"), (2, "D,M", "plain")]
    sizes = [(2, 3, 2, 3, 2, 3), (1, 3, 2, 1, 1, 1), (1, 1, 1, 1, 4, 5), (0, 3, 1, 3, 1, 1)]
    feeds = [feed(tables, dict(zip("BSCLDM", row, strict=True))) for row in sizes]
    assert check(block(tables), *ORT, feeds=feeds).ops[FUSED] == 1


@pytest.mark.parametrize("count", [4, 5])
def test_a_longer_sum_fuses_its_last_addition(count):
    tables = [(7, "B,S", "plain")] * count
    ops = check(block(tables), *ORT, feeds=[feed(tables, {"B": 2, "S": 3})]).ops
    assert ops == {"Gather": count, "Add": count - 2, "SkipLayerNormalization": 1}


def test_a_lookup_that_is_an_output_stays():
    assert check(block(BERT, outputs="rows0 total"), *ORT, feeds=[feed(BERT, {"B": 2, "S": 3})]).ops[FUSED] == 0


@pytest.mark.parametrize("rows, width, fused", [(5, 4, 1), ("V", 4, 0), (5, "H", 0)])
def test_tables_that_are_inputs_need_known_sizes(rows, width, fused):
    model = parse(f"""g (int64[B,S] i, int64[B,S] j, float[{rows},{width}] w, float[{width}] g) => (float[?,?,?] y) {{
        a = Gather(w, i)  b = Gather(w, j)  s = Add(a, b)  y = LayerNormalization(s, g, g)
    }}""")
    values = {"i": np.array([[4, -2]]), "j": np.array([[0, 1]]), "w": normal(5, 4), "g": normal(4)}
    assert check(model, *ORT, feeds=[values]).ops[FUSED] == fused


def test_a_masked_infinity_stays_nan():
    tables = [(3, "B,S", "product"), (4, "B,S", "plain")]
    model = block(tables)
    model.graph.initializer[0].raw_data = np.where(np.arange(3)[:, None] == PADDING, np.inf, normal(3, 8)).tobytes()
    feeds = [feed(tables, {"B": 3, "S": 9})]
    assert np.isnan(run(model, feeds)[0][0]).any()
    check(model, *ORT, feeds=feeds)


def test_a_padded_table_with_another_reader_is_stored_once():
    tables = [(5000, "B,S", "where"), *BERT[1:]]
    model = block(tables, width=32)
    tied = parse("g () => (float[?,?,?] logits) { rows = Gather(table0, ids2)  logits = Mul(rows, y) }").graph
    model.graph.node.extend(tied.node)
    model.graph.output.extend(tied.output)
    result = check(model, *ORT, feeds=[feed(tables, {"B": 2, "S": 3})])
    assert result.ops[FUSED] == 1
    assert result.model.ByteSize() < 1.1 * model.ByteSize()


@pytest.mark.parametrize("name", ["bert-script14", "distilbert-dynamo18"])
def test_a_fixed_shape_still_fuses(name):
    path = MODELS / f"{name}.onnx"
    values = {key[2:]: value for key, value in np.load(path.with_suffix(".npz")).items() if key.startswith("0/")}
    shapes = [f"--input-shape={key}:{','.join(map(str, value.shape))}" for key, value in values.items()]
    assert check(path, *ORT, *shapes, feeds=[values]).fired["embed_layer_norm_fixed"] == 1


def test_the_standard_target_has_no_such_kernel():
    assert optimize(block(BERT)).ops == {"Gather": 3, "Add": 2, "LayerNormalization": 1}


def test_paddle2onnx_export():
    ops = check(MODELS / "ernie_embeddings-paddle17.onnx", *ORT).ops
    assert ops[FUSED] == 1
    assert not {"Add", "Mul", "LayerNormalization"} & set(ops)


def test_a_width_that_the_file_does_not_state_keeps_the_kernel_away():
    body = "a = Gather(w, i) c = Gather(p, i) s = Add(a, c) t = Add(b, g) y = LayerNormalization(s, g, b)"
    signature = "(int64[B,S] i, float[H] b) => (float[B,S,4] y, float[4] t)"
    model = parse(f"g {signature} {{ {body} }}", w=normal(9, 4), p=normal(9, 4, seed=1), g=normal(4))
    feeds = [{"i": np.array([[1, 2, 3]]), "b": normal(4, seed=2)}]
    assert not check(model, "--target", "ort", feeds=feeds).ops["EmbedLayerNormalization"]
