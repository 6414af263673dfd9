"""Exports pretrained models from Hugging Face. Each is exported once, and kept in the work folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers as hf
from export import BATCH, PAST, TOKENS, Inputs, cache_names, causal, integers, save, whisper_encoder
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
