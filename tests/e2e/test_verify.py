"""fusec-verify passes what is the same, fails what is not, and never passes what it could not run."""

import numpy as np
import onnx
import pytest
from fusec._verify import main
from harness import EXPORTS, MODELS, fuseopt, parse

BERT = MODELS / "bert-script14.onnx"


@pytest.fixture
def verify(tmp_path, capsys):
    def verify(before, after, *flags):
        paths = []
        for name, model in [("before.onnx", before), ("after.onnx", after)]:
            if isinstance(model, onnx.ModelProto):
                onnx.save(model, tmp_path / name)
                model = tmp_path / name
            paths.append(model)
        status = main([str(word) for word in (*paths, *flags)])
        return status, "".join(capsys.readouterr())

    return verify


def unary(body, shape="N,4", kind="float", **weights):
    return parse(f"g ({kind}[{shape}] x) => ({kind}[{shape}] y) {{ {body} }}", **weights)


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: path.stem)
def test_generated_inputs_suit_real_exports(verify, path, tmp_path):
    fuseopt(path, "-o", tmp_path / "out.onnx")
    status, text = verify(path, tmp_path / "out.onnx")
    assert (status, text.splitlines()[-1]) == (0, "the models agree on 5 feeds")


@pytest.mark.parametrize("name", ["word_embeddings.weight", "1.output.dense.bias", "embeddings.LayerNorm.weight"])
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
    model = parse("g (float[N] x) => (float[13] y) { y = Reshape(x, to) }", to=np.array([13]))
    status, text = verify(model, model)
    assert status == 2 and "--inputs" in text and "agree" not in text
    np.savez(tmp_path / "in.npz", x=np.ones(13, np.float32))
    assert verify(model, model, "--inputs", tmp_path / "in.npz")[0] == 0


def test_one_size_is_not_enough(verify):
    model = parse("g (float[N] x) => (float[2] y) { y = Reshape(x, to) }", to=np.array([2]))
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
