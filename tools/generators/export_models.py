"""Writes the PyTorch models of tests/models, and their feeds: export_models.py FOLDER [NAME...].

Needs the packages of tests/bench/requirements.txt. The weights are random, and large enough that a wrong fusion shows.
"""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
import transformers as hf
from transformers import masking_utils
from transformers.integrations.executorch import sdpa_mask_without_vmap

NAMES = """bert-script14 bert-script14_int8 clip_text-script17 distilbert-dynamo18 distilbert-dynamo23 gpt2-script14
    llama-dynamo18 llama-script17 llama-script17_half resnet-script17raw t5_encoder-dynamo18raw vit-script17
    whisper_decoder_past-script17 whisper_encoder-script14"""
HIDDEN, HEADS, LAYERS, VOCABULARY, FRAMES = 32, 4, 2, 96, 12


@dataclass(frozen=True)
class Sizes:
    batch: int
    tokens: int
    past: int
    padding: slice  # of the last row


@dataclass(frozen=True)
class Exporter:
    dynamo: bool
    opset: int
    attention: str
    cleans_up: bool = True


TRACED = Sizes(2, 7, 5, slice(-2, None))
FED = [Sizes(3, 9, 4, slice(-2, None)), Sizes(1, 1, 6, slice(0)), Sizes(2, 5, 3, slice(2))]
EXPORTERS = {
    "script14": Exporter(False, 14, "eager"),
    "script17": Exporter(False, 17, "sdpa"),
    "script17raw": Exporter(False, 17, "sdpa", cleans_up=False),
    "dynamo18": Exporter(True, 18, "sdpa"),
    "dynamo18raw": Exporter(True, 18, "eager", cleans_up=False),
    "dynamo23": Exporter(True, 23, "sdpa"),
}
Inputs = dict[str, tuple[Any, dict[int, str]]]  # a sample, and its dynamic axes
Tensors = dict[str, Any]


def ids(sizes: Sizes, low: int = 3, high: int = VOCABULARY) -> tuple[Any, dict[int, str]]:
    return torch.randint(low, high, (sizes.batch, sizes.tokens)), {0: "batch", 1: "seq"}


def mask(sizes: Sizes, length: int, axis: str) -> tuple[Any, dict[int, str]]:
    keep = torch.ones(sizes.batch, length, dtype=torch.int64)
    keep[-1, sizes.padding] = 0
    return keep, {0: "batch", 1: axis}


def cache(prefix: str, shape: tuple[int, ...], axes: dict[int, str]) -> Inputs:
    names = (f"{prefix}.{layer}.{part}" for layer in range(LAYERS) for part in ("key", "value"))
    return {name: (torch.randn(shape), {0: "batch", **axes}) for name in names}


def text(_: Any, sizes: Sizes) -> Inputs:
    return {"input_ids": ids(sizes), "attention_mask": mask(sizes, sizes.tokens, "seq")}


def typed_text(config: Any, sizes: Sizes) -> Inputs:
    types = ids(sizes, 0, 2)
    return text(config, sizes) | {"token_type_ids": types}


def image(_: Any, sizes: Sizes) -> Inputs:
    return {"pixel_values": (torch.randn(sizes.batch, 3, 16, 16), {0: "batch"})}


def audio(config: Any, sizes: Sizes) -> Inputs:
    return {"input_features": (torch.randn(sizes.batch, config.num_mel_bins, 2 * FRAMES), {0: "batch"})}


def causal(config: Any, sizes: Sizes) -> Inputs:
    shape = (sizes.batch, getattr(config, "num_key_value_heads", HEADS), sizes.past, config.hidden_size // HEADS)
    positions = torch.arange(sizes.past, sizes.past + sizes.tokens).repeat(sizes.batch, 1)
    return {
        "input_ids": ids(sizes),
        "attention_mask": mask(sizes, sizes.past + sizes.tokens, "total"),
        "position_ids": (positions, {0: "batch", 1: "seq"}),
        **cache("past", shape, {2: "past"}),
    }


def crossing(_: Any, sizes: Sizes) -> Inputs:
    states = torch.randn(sizes.batch, FRAMES, HIDDEN)
    return {
        "input_ids": ids(sizes),
        "encoder_hidden_states": (states, {0: "batch"}),
        **cache("past", (sizes.batch, HEADS, sizes.past, HIDDEN // HEADS), {2: "past"}),
        **cache("cross", (sizes.batch, HEADS, FRAMES, HIDDEN // HEADS), {}),
    }


def call(model: Any, values: Tensors) -> Tensors:
    plain = {name: value for name, value in values.items() if "." not in name}
    if len(plain) == len(values):
        return {"hidden": model(**plain).last_hidden_state}
    kinds = ["past", "cross"] if "cross.0.key" in values else ["past"]
    layers = [[values[f"{kind}.{i}.{part}"] for kind in kinds for part in ("key", "value")] for i in range(LAYERS)]
    past = (hf.EncoderDecoderCache if "cross" in kinds else hf.DynamicCache).from_legacy_cache(layers)
    result = model(**plain, past_key_values=past, use_cache=True)
    outputs = {"logits": result.logits} if "logits" in result else {"hidden": result.last_hidden_state}
    for index, layer in enumerate(result.past_key_values.to_legacy_cache()):
        outputs |= {f"present.{index}.key": layer[0], f"present.{index}.value": layer[1]}
    return outputs


@dataclass
class Architecture:
    kind: Any
    config: dict[str, Any]
    inputs: Callable[[Any, Sizes], Inputs]
    part: str = ""

    def build(self, attention: str) -> Any:
        config = self.kind.config_class(**self.config)
        config._attn_implementation = attention if self.kind._supports_sdpa else "eager"
        whole = self.kind(config, **({"add_pooling_layer": False} if self.kind in (hf.BertModel, hf.ViTModel) else {}))
        model = getattr(whole, self.part) if self.part else whole
        for name, weights in model.named_parameters():
            is_gain = weights.ndim == 1 and name.endswith("weight")
            weights.data.normal_(float(is_gain), 0.2 if weights.ndim == 1 else weights[0].numel() ** -0.5)
        for name, statistics in model.named_buffers():
            if "running_" in name:
                statistics.uniform_(*((0.5, 1.5) if name.endswith("var") else (-0.3, 0.3)))
        return model.eval()


TOKENS = {"vocab_size": VOCABULARY, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
STACK = {"hidden_size": HIDDEN, "num_attention_heads": HEADS, "num_hidden_layers": LAYERS}
TEXT = STACK | TOKENS | {"intermediate_size": 64, "max_position_embeddings": 32}
T5 = TOKENS | {"d_model": HIDDEN, "d_kv": 8, "d_ff": 64, "num_layers": LAYERS, "num_heads": HEADS}
SIDE = {"layers": LAYERS, "ffn_dim": 64, "attention_heads": HEADS}
WHISPER = TOKENS | {f"{side}_{name}": value for side in ("encoder", "decoder") for name, value in SIDE.items()}
WHISPER |= {"d_model": HIDDEN, "num_mel_bins": 8, "max_source_positions": FRAMES, "max_target_positions": 32}
RESNET = {"embedding_size": 8, "hidden_sizes": [8, 16], "depths": [1, 2], "layer_type": "basic"}
ARCHITECTURES = {
    "bert": Architecture(hf.BertModel, TEXT, typed_text),
    "clip_text": Architecture(hf.CLIPTextModel, TEXT, text),
    "distilbert": Architecture(hf.DistilBertModel, TEXT | {"hidden_dim": 64}, text),
    "gpt2": Architecture(hf.GPT2LMHeadModel, TEXT, causal),
    "llama": Architecture(hf.LlamaForCausalLM, TEXT | {"hidden_size": 64, "num_key_value_heads": 2}, causal),
    "resnet": Architecture(hf.ResNetModel, RESNET, image),
    "t5_encoder": Architecture(hf.T5EncoderModel, T5 | {"feed_forward_proj": "gated-gelu"}, text),
    "vit": Architecture(hf.ViTModel, STACK | {"intermediate_size": 64, "image_size": 16, "patch_size": 4}, image),
    "whisper_decoder_past": Architecture(hf.WhisperModel, WHISPER, crossing, "decoder"),
    "whisper_encoder": Architecture(hf.WhisperModel, WHISPER, audio, "encoder"),
}


class Flat(torch.nn.Module):  # type: ignore[misc]
    """Gives a model the tensors-in, tensors-out signature that the exporters want."""

    def __init__(self, inner: Any, names: list[str]) -> None:
        super().__init__()
        self.inner, self.names = inner, names

    def forward(self, values: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(call(self.inner, dict(zip(self.names, values, strict=True))).values())


def use_traceable_masks() -> None:
    """The stock mask builders use vmap, which TorchScript cannot trace."""

    def sdpa(*args: Any, **options: Any) -> Any:
        return sdpa_mask_without_vmap(*args, **{**options, "allow_is_causal_skip": False})

    def eager(*args: Any, dtype: Any = torch.float32, **options: Any) -> Any:
        return torch.where(sdpa(*args, **options), torch.tensor(0.0, dtype=dtype), torch.finfo(dtype).min)

    masking_utils.ALL_MASK_ATTENTION_FUNCTIONS.register("sdpa", sdpa)
    masking_utils.ALL_MASK_ATTENTION_FUNCTIONS.register("eager", eager)


def trace(model: Any, inputs: Inputs, exporter: Exporter, path: Path) -> None:
    samples = {name: sample for name, (sample, _) in inputs.items()}
    options: dict[str, Any] = {"input_names": list(inputs), "output_names": list(call(model, samples))}
    if exporter.dynamo:
        axes = tuple(dict.fromkeys(axes, torch.export.Dim.DYNAMIC) for _, axes in inputs.values())
        options |= {"dynamic_shapes": (axes,), "optimize": exporter.cleans_up, "external_data": False, "verbose": False}
    else:
        options["dynamic_axes"] = {name: axes for name, (_, axes) in inputs.items()}
        options["do_constant_folding"] = exporter.cleans_up
    flat = Flat(model, list(inputs)).eval()
    torch.onnx.export(
        flat, (tuple(samples.values()),), path, dynamo=exporter.dynamo, opset_version=exporter.opset, **options
    )


def export(name: str, path: Path) -> None:
    kind, _, how = name.partition("-")
    how, _, precision = how.partition("_")
    architecture, dtype = ARCHITECTURES[kind], torch.float16 if precision == "half" else torch.float32
    torch.manual_seed(0)
    model = architecture.build(EXPORTERS[how].attention).to(dtype)

    def inputs(sizes: Sizes) -> Inputs:
        made = architecture.inputs(model.config, sizes).items()
        return {key: (value.to(dtype) if value.is_floating_point() else value, axes) for key, (value, axes) in made}

    trace(model, inputs(TRACED), EXPORTERS[how], path)
    if precision == "int8":
        from onnxruntime.quantization import quantize_dynamic

        quantize_dynamic(path, path)
    proto = onnx.load(path)
    for node in proto.graph.node:  # the stack traces name local folders
        kept = [entry for entry in node.metadata_props if not entry.key.endswith("stack_trace")]
        del node.metadata_props[:]
        node.metadata_props.extend(kept)
    onnx.save(proto, path)
    used = [value.name for value in proto.graph.input]
    feeds = {f"{index}/{key}": feed[key][0].numpy() for index, feed in enumerate(map(inputs, FED)) for key in used}
    np.savez_compressed(path.with_suffix(".npz"), **feeds)


def main(folder: str, *names: str) -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    use_traceable_masks()
    for name in names or NAMES.split():
        with torch.no_grad():
            export(name, Path(folder, f"{name}.onnx"))


if __name__ == "__main__":
    main(*sys.argv[1:])
