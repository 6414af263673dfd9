"""fusec-verify passes what is the same, fails what is not, and never passes what it could not run."""

from contextlib import closing

import numpy as np
import onnx
import pytest
from fusec._verify.runtime import Runtime
from harness import EXPORTS, MODELS, fuseopt, parse

pytestmark = pytest.mark.opens_sessions
BERT = MODELS / "bert-script14.onnx"


def unary(body, shape="N,4", kind="float", **weights):
    return parse(f"g ({kind}[{shape}] x) => ({kind}[{shape}] y) {{ {body} }}", **weights)


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: path.stem)
def test_generated_inputs_suit_real_exports(verify, path, tmp_path):
    fuseopt(path, "-o", tmp_path / "out.onnx")
    status, text = verify(path, tmp_path / "out.onnx")
    assert status == 0 and "does not run" not in text, text


@pytest.mark.parametrize("name", ["word_embeddings.weight", "1.output.dense.bias", "embeddings.LayerNorm.weight"])
@pytest.mark.newest_ort
def test_one_changed_weight_fails(verify, name):
    model = onnx.load(BERT)
    (tensor,) = (tensor for tensor in model.graph.initializer if tensor.name.endswith(name))
    weights = onnx.numpy_helper.to_array(tensor).copy()
    weights.flat[-1] += 0.05
    tensor.CopyFrom(onnx.numpy_helper.from_array(weights, tensor.name))
    status, text = verify(BERT, model)
    assert status == 1 and "hidden" in text and "FAILED" in text


def test_a_fault_at_one_size_only_is_found(verify):
    status, _ = verify(unary("y = Identity(x)"), unary("y = ReduceMean<axes=[0]>(x)"))
    assert status == 1


@pytest.mark.parametrize(
    ("kind", "dtype", "error", "status"),
    [
        ("float", np.float32, 1e-5, 0),
        ("float", np.float32, 3e-3, 1),
        ("float16", np.float16, 3e-3, 0),
        ("double", np.float64, 1e-5, 1),
    ],
)
def test_tolerance_follows_the_type(verify, kind, dtype, error, status):
    before, after = (unary("y = Mul(x, k)", kind=kind, k=dtype(k)) for k in (1, 1 + error))
    assert verify(before, after)[0] == status
    assert verify(before, after, "--tolerance", "0.01")[0] == 0


def test_small_outputs_are_judged_on_their_own_scale(verify):
    before, after = (unary("y = Mul(x, k)", k=np.float32(k)) for k in (1e-6, 2e-6))
    assert verify(before, after)[0] == 1


def test_new_nans_fail(verify):
    status, text = verify(unary("y = Abs(x)"), unary("r = Sqrt(x) y = Mul(r, r)"))
    assert status == 1 and "NaN" in text


def test_outputs_that_are_all_nan_prove_nothing(verify):
    model = unary("y = Mul(x, k)", k=np.float32("nan"))
    status, text = verify(model, model)
    assert status == 2 and "all NaN" in text


def test_an_original_that_does_not_run_asks_for_inputs(verify, tmp_path):
    model = parse("g (float[N] x) => (float[131] y) { y = Reshape(x, to) }", to=np.array([131]))
    status, text = verify(model, model)
    assert status == 2 and "--inputs" in text and "agree" not in text
    np.savez(tmp_path / "in.npz", x=np.ones(131, np.float32))
    assert verify(model, model, "--inputs", tmp_path / "in.npz")[0] == 0


def test_one_size_is_not_enough(verify):
    model = parse("g (float[N] x) => (float[7] y) { y = Reshape(x, to) }", to=np.array([7]))
    status, text = verify(model, model)
    assert status == 2 and "only one size of N" in text


def test_several_feeds_from_a_file(verify):
    status, text = verify(BERT, BERT, "--inputs", BERT.with_suffix(".npz"))
    assert status == 0 and "3 feeds" in text


def test_dimensions_that_the_user_fixed_are_followed(verify, tmp_path):
    fuseopt(BERT, "-o", tmp_path / "out.onnx", "--dim", "batch=2")
    status, text = verify(BERT, tmp_path / "out.onnx")
    assert status == 0 and "[2, 'seq']" in text


def test_another_interface_fails(verify):
    status, text = verify(BERT, unary("y = Identity(x)"))
    assert status == 1 and "inputs and outputs differ" in text


def test_a_second_model_that_does_not_load_fails(verify):
    status, text = verify(unary("y = Identity(x)"), unary("y = Nonsense(x)"))
    assert status == 1 and "cannot load" in text


def test_unreadable_files_are_named(verify, tmp_path):
    junk = tmp_path / "junk"
    junk.write_text("not what it should be")
    for arguments in [(junk, BERT), (BERT, tmp_path / "junk.missing"), (BERT, BERT, "--inputs", junk)]:
        status, text = verify(*arguments)
        assert status == 2 and "junk" in text


def with_default(body, default=2, dtype=np.float32, listed=True, ir_version=10):
    kind = {np.float32: "float", np.int64: "int64", np.bool_: "bool"}[dtype]
    text = f"g (float[N] x{f', {kind} k' * listed}) => (float[N] y) {{ f = Cast<to=1>(k) {body} }}"
    return parse(text, 9, ir_version, k=dtype(default), two=np.float32(default))


def test_an_input_with_a_default_must_stay_an_input(verify):
    before = with_default("y = Mul(x, f)")
    assert verify(before, with_default("y = Mul(f, x)"))[0] == 0
    assert verify(before, with_default("y = Mul(x, f)", default=3))[0] == 1
    status, text = verify(before, with_default("y = Mul(x, f)", listed=False))
    assert status == 1 and "cannot be fed k" in text


@pytest.mark.parametrize("dtype", [np.float32, np.int64, np.bool_])
def test_an_input_with_a_default_must_still_be_read(verify, dtype):
    assert verify(*(with_default(f"y = Mul(x, {name})", 1, dtype) for name in ("f", "two")))[0] == 1


def test_the_initializers_of_ir_3_are_not_inputs(verify):
    before = parse("g (float[N] x, float k) => (float[N] y) { y = Mul(x, k) }", 8, 3, k=np.float32(2))
    assert verify(before, parse("g (float[N] x) => (float[N] y) { y = Add(x, x) }"))[0] == 0


def test_a_model_that_the_runtimes_optimizer_breaks_fails(verify):
    """ONNX Runtime takes 1 / a * b for b / a, in integers too."""
    signature = "g (int64[N] a, int64[N] b) => (int64[N] y)"
    before = parse(f"{signature} {{ d = Div(one, a) n = Neg(d) m = Mul(n, b) y = Neg(m) }}", one=np.int64(1))
    after = parse(f"{signature} {{ d = Div(one, a) y = Mul(d, b) }}", one=np.int64(1))
    status, text = verify(before, after)
    assert status == 1 and "optimizations on" in text
    assert verify(after, after)[0] == 0


def test_the_control_finds_external_data(verify, tmp_path):
    model = unary("s = Add(x, k) y = Sub(s, k)", "N,512", k=np.full(512, 1e4, np.float32))
    onnx.save(model, tmp_path / "split.onnx", save_as_external_data=True, location="split.data")
    status, text = verify(tmp_path / "split.onnx", unary("y = Identity(x)", "N,512"))
    assert status == 0 and "within the rounding noise" in text


def test_a_given_tolerance_is_not_widened_by_noise(verify):
    before = unary("s = Add(x, k) y = Sub(s, k)", k=np.float32(1e4))
    assert verify(before, unary("y = Identity(x)"), "--tolerance", "1e-5")[0] == 1


def test_a_runtime_that_dies_is_a_result_and_starts_again(tmp_path):
    feed = {"x": np.ones((1, 4), np.float32)}
    with closing(Runtime()) as runtime:
        assert runtime.load(unary("y = Neg(x)").SerializeToString(), tmp_path) == ""
        runtime.worker.kill()
        assert "died" in runtime.run(feed)
        assert runtime.run(feed)[0].tolist() == [[-1] * 4]


def test_an_unknown_assumption_is_noted(verify):
    status, text = verify(unary("y = Neg(x)"), unary("y = Neg(x)"), "--assume", "sorted-ids")
    assert status == 0 and "may break 'sorted-ids'" in text


def test_a_cache_under_the_causal_promise(verify, tmp_path):
    llama = MODELS / "llama-script17.onnx"
    fuseopt(llama, "-o", tmp_path / "out.onnx", "--target", "ort", "--assume", "causal-unpadded")
    assert verify(llama, tmp_path / "out.onnx", "--assume", "causal-unpadded")[0] == 0
    assert verify(llama, tmp_path / "out.onnx")[0] == 1
