"""What comes after the optimizer: ONNX Runtime's quantizer, and a runtime that refuses value_info."""

import numpy as np
import onnx
import pytest
from harness import MODELS, assert_same, check, optimize, run, stored_feeds
from runtimes import RuntimeFailure, run_on


def quantized(model, path):
    from onnxruntime.quantization import quantize_dynamic

    onnx.save(model, path)
    quantize_dynamic(path, path)
    return onnx.load(path)


def weight_bytes(model):
    return sum(tensor.ByteSize() - len(tensor.name) for tensor in model.graph.initializer if len(tensor.dims) == 2)


def error_of(model, path):
    feeds = stored_feeds(path)
    pairs = zip(run(path, feeds), run(model, feeds), strict=True)
    return max(np.linalg.norm(want[0] - got[0]) / np.linalg.norm(want[0]) for want, got in pairs)


@pytest.mark.newest_ort
@pytest.mark.parametrize("target", ["onnx", "ort"])
@pytest.mark.parametrize("name", ["bert-script14", "gpt2-script14", "llama-script17", "clip_text-script17"])
def test_it_quantizes_as_well_as_the_original(name, target, tmp_path):
    path = MODELS / f"{name}.onnx"
    plain = quantized(onnx.load(path), tmp_path / "plain.onnx")
    ours = quantized(check(path, "--quantizable", "--target", target).model, tmp_path / "ours.onnx")
    assert weight_bytes(ours) <= 1.02 * weight_bytes(plain)
    assert error_of(ours, path) <= 1.5 * error_of(plain, path)


@pytest.mark.newest_ort
def test_an_exporters_attention_is_taken_apart(tmp_path):
    path = MODELS / "distilbert-dynamo23.onnx"
    assert error_of(quantized(check(path, "--quantizable").model, tmp_path / "ours.onnx"), path) < 0.05


def test_tract_needs_value_info_left_out():
    path = MODELS / "t5_encoder-dynamo18raw.onnx"
    feeds = stored_feeds(path)[:1]
    with pytest.raises(RuntimeFailure):
        run_on("tract", optimize(path).model, feeds)
    bare = check(path, "--no-value-info").model
    assert not bare.graph.value_info
    assert_same(run(path, feeds), run_on("tract", bare, feeds))
