"""Sizes that are folded or recomputed must be those that each runtime gives, down to the smallest inputs."""

import itertools
import random

import numpy as np
import pytest
from harness import assert_same, optimize, parse
from runtimes import RuntimeFailure, run_on

RUNTIMES = ["ort-1.24", "ort", "ort-optimized"]


def assert_agrees(model, feeds, *flags, runtimes=RUNTIMES):
    """Wherever the original runs, and the runtime's optimizer does not spoil it. Returns how often that is."""
    result, compared = optimize(model, *flags).model, 0
    for runtime, feed in itertools.product(runtimes, feeds):
        try:
            expected = run_on(runtime.removesuffix("-optimized"), model, [feed])
            if runtime.endswith("-optimized"):
                assert_same(expected, run_on(runtime, model, [feed]))
        except (RuntimeFailure, AssertionError):
            continue
        assert_same(expected, run_on(runtime, result, [feed]))
        compared += 1
    return compared


def lines(*lengths):
    return [{"x": np.ones((1, 1, length), np.float32)} for length in lengths]


def shape_after(body, length="L", opset=19, **weights):
    return parse(f"g (float[1,1,{length}] x) => (int64[?] y) {{ {body} y = Shape(t) }}", opset, **weights)


def random_window(rng):
    """A node that makes t of x, and its constants."""
    op = rng.choice(["MaxPool", "AveragePool", "LpPool", "Conv", "ConvTranspose"])
    kernel, stride = rng.randint(1, 4), rng.randint(1, 4)
    settings = [f"kernel_shape = [{kernel}]", f"strides = [{stride}]", f"dilations = [{rng.choice([1, 1, 2])}]"]
    padding = rng.choice(["", "", "VALID", "SAME_UPPER", "SAME_LOWER"])
    settings += [f'auto_pad = "{padding}"' if padding else f"pads = [{rng.randrange(kernel)}, {rng.randrange(kernel)}]"]
    if op == "ConvTranspose":
        settings += [
            rng.choice([f"output_padding = [{rng.randrange(stride)}]", f"output_shape = [{rng.randint(1, 9)}]"])
        ]
    if "Pool" in op:
        return f"t = {op}<{', '.join(settings)}, ceil_mode = {rng.randrange(2)}>(x)", {}
    return f"t = {op}<{', '.join(settings)}>(x, w)", {"w": np.ones((1, 1, kernel), np.float32)}


def random_other(rng):
    far = [0, 1, 3, -1, -3, 2**31 - 1, -(2**31), 2**63 - 1, -(2**63)]
    match rng.randrange(5):
        case 0:
            return "t = Resize(x, , w)", {
                "w": np.float32([1, 1, rng.choice([0.25, 0.5, 0.6, 0.7, 1 / 3, 1.1, 1.5, 3])])
            }
        case 1:
            ends = {"a": [rng.choice(far)], "b": [rng.choice(far)], "c": [2], "d": [rng.choice([1, 2, -1, -3])]}
            return "t = Slice(x, a, b, c, d)", ends
        case 2:
            dtype = rng.choice([np.float32, np.int32, np.int64])
            steps = [1, 2, -1, -3, *([0.1, 0.3] if dtype is np.float32 else [])]
            ends = {"a": dtype(rng.randint(-2, 9)), "d": dtype(rng.choice(steps))}
            return "n = Size(x) b = CastLike(n, a) t = Range(a, b, d)", ends
        case 3:
            pads = [0, 0, rng.randint(-2, 2), 0, 0, rng.randint(-2, 2)]
            return f't = Pad<mode = "{rng.choice(["constant", "edge", "reflect"])}">(x, w)', {"w": pads}
    return f"{rng.choice(['t, a, b', 'a, b, t'])} = Split<axis = 2, num_outputs = 3>(x)", {}


@pytest.mark.parametrize("seed", range(4))
def test_random_operators_on_short_inputs(seed):
    rng, compared = random.Random(seed), 0
    for _ in range(10):
        body, weights = rng.choice([random_window, random_window, random_other])(rng)
        opset, length = rng.choice([19, 22]), rng.randint(1, 9)
        try:
            compared += assert_agrees(shape_after(body, "L", opset, **weights), lines(1, 2, 3, length))
            compared += assert_agrees(shape_after(body, length, opset, **weights), lines(length))
        except AssertionError as error:
            raise AssertionError(f"{body} {weights} at opset {opset}") from error
    assert compared > 50


@pytest.mark.parametrize("op", ["MaxPool", "AveragePool", "LpPool"])
def test_a_pool_on_an_input_shorter_than_its_window(op):
    model = shape_after(f"t = {op}<kernel_shape = [7], strides = [3]>(x)")
    assert assert_agrees(model, lines(4, 5, 6, 7, 10), runtimes=["ort-1.20", *RUNTIMES]) == 20


@pytest.mark.parametrize(
    "body", ["y = Mod(one, n)", "q = Div(two, twice) y = Mul(q, n)", "y = Mod<fmod = 1>(one, twice)"]
)
def test_no_reciprocal_of_a_size_is_made(body):
    text = f"g (float[1,1,L] x) => (int64[1] y) {{ n = Shape<start = 2>(x) twice = Add(n, n) {body} }}"
    assert assert_agrees(parse(text, one=[1], two=[2]), lines(1, 5)) == 6


@pytest.mark.parametrize(("to", "factor"), [(6, np.int32([1103515245])), (7, np.int64([2**47]))])
def test_a_size_times_a_large_number_wraps(to, factor):
    text = f"""g (float[1,1,L] x) => (int64[1] y) {{
        n = Shape<start = 2>(x) c = Cast<to = {to}>(n) m = Mul(c, k) q = Div(m, k) y = Cast<to = 7>(q) }}"""
    assert assert_agrees(parse(text, k=factor), lines(2, 70000)) == 6


def test_a_computed_zero_copies_the_size_of_the_input():
    body = "n = Shape<start = 2>(x) half = Div(n, two) target = Concat<axis = 0>(half, open) t = Reshape(x, target)"
    assert assert_agrees(shape_after(body, two=[2], open=[-1]), lines(1, 4)) == 6


TAKEN_FOR_GRANTED = {
    "int32": (
        "small-sizes",
        "n = Shape<start = 2>(x) c = Cast<to = 6>(n) m = Mul(c, big) r = Cast<to = 7>(m) y = Div(r, two)",
        70000,
    ),
    "float": ("small-sizes", "n = Size(x) f = Cast<to = 1>(n) t = Range(start, f, step) y = Shape(t)", 2**24 + 1),
    "target": (
        "nonempty",
        "n = Shape<start = 2>(x) s = Concat<axis = 0>(n, open) t = Reshape(table, s) y = Shape(t)",
        0,
    ),
    "concat": (
        "nonempty",
        "r = Transpose<perm = [2, 1, 0]>(x) t = Concat<axis = 1>(r, cube) "
        "a = Shape(x) b = Shape(t) y = Concat<axis = 0>(a, b)",
        0,
    ),
}


@pytest.mark.parametrize("name", TAKEN_FOR_GRANTED)
def test_what_inference_assumes_is_listed_and_can_be_withdrawn(name):
    assumption, body, length = TAKEN_FOR_GRANTED[name]
    weights = {"big": np.int32([2**16]), "two": [2], "open": [-1], "start": np.float32(0), "step": np.float32(2**22)}
    weights |= {"table": np.ones((3, 4), np.float32), "cube": np.ones((2, 1, 1), np.float32)}
    model = parse(f"g (float[1,1,L] x) => (int64[?] y) {{ {body} }}", **weights)
    assert assumption in optimize(model).summary
    assert assert_agrees(model, lines(length), "--strict", runtimes=["ort"]) == 1


def test_an_empty_batch_beside_an_open_size():
    text = """g (float[N,2,4] x) => (float[?,?] y) {
        n = Shape<end = 1>(x) target = Concat<axis = 0>(n, open) y = Reshape<allowzero = 1>(x, target) }"""
    feeds = [{"x": np.ones((rows, 2, 4), np.float32)} for rows in (0, 3)]
    assert assert_agrees(parse(text, open=[-1]), feeds, "--strict", runtimes=["ort"]) == 2


@pytest.mark.parametrize("op", ["Mul", "Div"])
def test_a_range_to_an_empty_limit_is_left_for_the_runtime_to_refuse(op):
    text = f"g (float[0] x) => (float[?] y) {{ limit = {op}(x, none) y = Range(one, limit, one) }}"
    assert "Range" in optimize(parse(text, none=np.float32([]), one=np.float32(1))).ops
