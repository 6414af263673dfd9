"""Every checked-in model, optimized for a runtime, gives the right results on that runtime itself."""

from functools import cache

import numpy as np
import pytest
from harness import EXPORTS, assert_same, normal, optimize, parse, run, stored_feeds
from runtimes import RuntimeFailure, run_on

# A target, and a runtime that it stands for. `ort` is the newest release.
PAIRS = [(name, name) for name in ("ort-1.20", "ort-1.22", "ort-1.24", "openvino")] + [("ort-1.32", "ort")]
PAIRS += [(target, runtime) for target in ("onnx", "ort") for runtime in ("ort-1.24", "ort", "ort-optimized")]
PAIRS += [("onnx", "openvino")]


@cache
def optimized(path, target):
    return optimize(path, "--target", target).model


@cache
def expected(path, runtime):
    """Runtimes have their own arithmetic for int8 and half precision. Otherwise the newest ONNX Runtime decides."""
    is_coarse = path.stem.endswith(("_int8", "_half"))
    return run_on(runtime if is_coarse else "ort", path, stored_feeds(path))


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: path.stem)
@pytest.mark.parametrize(("target", "runtime"), PAIRS)
def test_a_model_is_right_on_the_runtime_of_its_target(target, runtime, path):
    assert_same(expected(path, runtime), run_on(runtime, optimized(path, target), stored_feeds(path)))


@pytest.mark.parametrize(("runtime", "newest"), [("ort-1.20", 21), ("ort-1.22", 22), ("ort-1.24", 25)])
def test_each_worker_is_the_release_that_it_is_named_for(runtime, newest):
    text, feeds = "g (float[1] x) => (float[1] y) { y = Neg(x) }", [{"x": np.ones(1, np.float32)}]
    with pytest.raises(RuntimeFailure, match=r"(?i)opset"):
        run_on(runtime, parse(text, newest + 1), feeds)
    assert run_on(runtime, parse(text, newest), feeds)[0][0].tolist() == [-1]


@pytest.mark.parametrize("target", ["onnx", "openvino"])
def test_openvino_keeps_a_mask_whose_width_is_open(target):
    body = "t = Transpose<perm=[0,1,3,2]>(k) a = MatMul(q, t) b = Add(a, m) p = Softmax(b) y = MatMul(p, k)"
    model = parse(f"g (float[2,6,3,4] q, float[2,6,3,4] k, float[N] m) => (float[2,6,3,4] y) {{ {body} }}")
    feeds = [{"q": normal(2, 6, 3, 4), "k": normal(2, 6, 3, 4, seed=1), "m": np.float32([0, -1e4, 1])}]
    assert_same(run(model, feeds), run_on("openvino", optimize(model, "--target", target).model, feeds))
