"""Exports pretrained models from Hugging Face. Each is exported once, and kept in the work folder."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx
import torch
import transformers as hf
from export import BATCH, PAST, TOKENS, Inputs, cache_names, causal, integers, save, whisper_encoder
from huggingface_hub import hf_hub_download
from workloads import made

Traceable = tuple[Any, Inputs, list[str]]


class WhisperDecoder(torch.nn.Module):  # type: ignore[misc]
    """The first step reads the encoder's states and gives both caches; later steps read the caches alone."""

    def __init__(self, inner: Any) -> None:
        super().__init__()
        self.inner = inner

    def forward(self, ids: Any, states: Any, *past: Any) -> tuple[Any, ...]:
        own, cross = past[: len(past) // 2], past[len(past) // 2 :]
        layers = list(zip(own[::2], own[1::2], cross[::2], cross[1::2], strict=True))
        cache = hf.EncoderDecoderCache.from_legacy_cache(layers or None)
        result = self.inner.get_decoder()(ids, encoder_hidden_states=states, past_key_values=cache, use_cache=True)
        layers = result.past_key_values.to_legacy_cache()
        parts = [slice(0, 2)] if past else [slice(0, 2), slice(2, 4)]
        caches = (tensor for part in parts for layer in layers for tensor in layer[part])
        return (self.inner.proj_out(result.last_hidden_state), *caches)


def whisper_decoder(model: Any, with_past: bool) -> Traceable:
    config, caches = model.config, cache_names(model.config.decoder_layers)
    heads, frames = config.decoder_attention_heads, config.max_source_positions
    inputs = {
        "input_ids": integers(TOKENS, "seq"),
        "hidden": (torch.randn(BATCH, frames, config.d_model), {0: "batch"}),
    }
    outputs = ["logits", *(f"present.{name}" for name in caches)]
    if not with_past:
        return WhisperDecoder(model), inputs, [*outputs, *(f"cross.{name}" for name in caches)]
    for kind, length, axes in [("past", PAST, {0: "batch", 2: "past"}), ("cross", frames, {0: "batch"})]:
        inputs |= {f"{kind}.{n}": (torch.randn(BATCH, heads, length, config.d_model // heads), axes) for n in caches}
    return WhisperDecoder(model), inputs, outputs


def classifier(model: Any) -> Traceable:
    return model, {"pixel_values": (torch.randn(1, 3, 224, 224), {0: "batch"})}, ["logits"]


def detector(model: Any) -> Traceable:
    inputs = {
        "pixel_values": (torch.randn(BATCH, 3, 96, 128), {0: "batch", 2: "height", 3: "width"}),
        "pixel_mask": (torch.ones(BATCH, 96, 128, dtype=torch.int64), {0: "batch", 1: "height", 2: "width"}),
    }
    return model, inputs, ["logits", "boxes", "decoder_hidden", "encoder_hidden"]


def recognizer(model: Any) -> Traceable:
    return model, {"input_values": (torch.randn(BATCH, 4000), {0: "batch", 1: "samples"})}, ["logits"]


def exported(path: Path, build: Callable[[], Traceable]) -> Path:
    return made(path, lambda partial: save(*build(), str(partial)))


def whisper(name: str, folder: Path) -> list[Path]:
    """The encoder, the decoder, and the decoder with past."""

    def load() -> Any:
        return hf.WhisperForConditionalGeneration.from_pretrained(name)

    stem = Path(name).name
    return [
        exported(folder / f"{stem}-encoder.onnx", lambda: whisper_encoder(load())),
        exported(folder / f"{stem}-decoder.onnx", lambda: whisper_decoder(load(), with_past=False)),
        exported(folder / f"{stem}-decoder-past.onnx", lambda: whisper_decoder(load(), with_past=True)),
    ]


def language_model(name: str, folder: Path) -> list[Path]:
    path = folder / f"{Path(name).name}.onnx"
    return [exported(path, lambda: causal(hf.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)))]


def image_model(name: str, folder: Path) -> list[Path]:
    path = folder / f"{Path(name).name}.onnx"
    return [exported(path, lambda: classifier(hf.AutoModelForImageClassification.from_pretrained(name)))]


def detection_model(name: str, folder: Path) -> list[Path]:
    def load() -> Any:  # the checkpoint holds the backbone's weights too
        return hf.AutoModelForObjectDetection.from_pretrained(name, use_pretrained_backbone=False)

    return [exported(folder / f"{Path(name).name}.onnx", lambda: detector(load()))]


def speech_model(name: str, folder: Path) -> list[Path]:
    path = folder / f"{Path(name).name}.onnx"
    return [exported(path, lambda: recognizer(hf.AutoModelForCTC.from_pretrained(name)))]


def merged_translator(name: str, folder: Path) -> list[Path]:
    """Optimum's encoder, and its decoder that has the first step and the later ones as the branches of an If."""
    command = [sys.executable, "-m", "optimum.exporters.onnx", "--task", "text2text-generation-with-past", "-m", name]
    stem = Path(name).name
    files = made(folder / stem, lambda partial: subprocess.run([*command, partial], check=True, stdout=sys.stderr))
    parts = {"encoder": "encoder_model.onnx", "decoder-merged": "decoder_model_merged.onnx"}
    return [made(folder / f"{stem}-{part}.onnx", (files / file).rename) for part, file in parts.items()]


def kokoro(name: str, folder: Path) -> list[Path]:
    """The published file, and a copy with the harmonics as an input: their phases make noise of any rounding."""
    published, harmonics = hf_hub_download(name, "onnx/model.onnx"), "/decoder/decoder/generator/Concat_3_output_0"

    def cut(path: Path) -> None:
        model = onnx.load(published)
        (maker,) = (node for node in model.graph.node if harmonics in node.output)
        model.graph.node.remove(maker)
        model.graph.input.append(onnx.helper.make_tensor_value_info(harmonics, onnx.TensorProto.FLOAT, [1, 22, None]))
        path.write_bytes(model.SerializeToString())

    whole = made(folder / "kokoro.onnx", lambda path: shutil.copy(published, path))
    return [whole, made(folder / "kokoro-cut.onnx", cut)]
