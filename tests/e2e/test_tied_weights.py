"""A table and its transposed copy are stored once, and only if every element agrees."""

import numpy as np
import onnx
import pytest
from harness import check, normal, parse

GRAPH = "g (int64[B,S] ids) => (%s[B,S,V] y) { rows = Gather(table, ids) h = Tanh(rows) y = MatMul(h, w) %s }"


def tied(table, w, more=""):
    return parse(GRAPH % ("float16" if table.dtype == np.float16 else "float", more), table=table, w=w)


def stored_bytes(model):
    return sum(len(tensor.raw_data) for tensor in model.graph.initializer)


@pytest.mark.parametrize(
    ("rows", "width", "dtype"),
    [(3000, 48, np.float32), (30, 4000, np.float32), (300, 300, np.float32), (9000, 17, np.float16)],
)
def test_stored_once(rows, width, dtype):
    table = normal(rows, width, dtype=dtype) / 8
    result = check(tied(table, table.T), feeds=[{"ids": np.array([[0, rows - 1, -2]])}])
    assert stored_bytes(result.model) == table.nbytes
    # No runtime has to build the transpose.
    assert [node.input[0] for node in result.model.graph.node if node.op_type == "Gather"] == ["w"]


@pytest.mark.parametrize("place", [(0, 1), (47, 0), (17, 10922), (17, 10923), (31, 15000), (47, 24999)])
def test_one_element_differs(place):
    table = normal(25000, 48)
    w = table.T.copy()
    w[place] = np.nextafter(w[place], np.inf)
    assert stored_bytes(check(tied(table, w)).model) == 2 * table.nbytes


def test_a_table_that_another_operator_reads_stays():
    table = normal(3000, 48)
    model = tied(table, table.T, "z = Add(table, h)")
    model.graph.output.append(onnx.helper.make_tensor_value_info("z", 1, ["B", 3000, 48]))
    result = check(model, feeds=[{"ids": np.array([[3]])}])
    assert [tensor.name for tensor in result.model.graph.initializer] == ["table"]


@pytest.mark.parametrize("flags", [["--disable", "merge_transposed"], ["--quantizable"], ["--fold-limit", "1M"]])
def test_both_are_kept_on_request(flags):
    table = normal(3000, 48)
    assert stored_bytes(check(tied(table, table.T), *flags).model) == 2 * table.nbytes
