"""Export a full-size architecture with random weights, by TorchScript at opset 17: export.py NAME OUT.onnx."""

import sys
from typing import Any

import torch
import transformers as hf
from transformers import masking_utils
from transformers.integrations.executorch import sdpa_mask_without_vmap

BATCH, TOKENS, PAST = 2, 7, 5
LLAMAS = {
    # SmolLM2-135M's sizes.
    "smollm_135m": hf.LlamaConfig(
        hidden_size=576,
        intermediate_size=1536,
        num_hidden_layers=30,
        num_attention_heads=9,
        num_key_value_heads=3,
        vocab_size=49152,
        tie_word_embeddings=True,
    ),
    # Many narrow layers, which weigh on the passes and not on the disk.
    "llama_deep": hf.LlamaConfig(
        hidden_size=64,
        intermediate_size=64,
        num_hidden_layers=80,
        num_attention_heads=4,
        num_key_value_heads=2,
        vocab_size=96,
    ),
}
Inputs = dict[str, tuple[Any, dict[int, str]]]  # a sample, and its dynamic axes


class Flat(torch.nn.Module):  # type: ignore[misc]
    """Gives a model the tensors-in, tensors-out signature that the exporter wants."""

    def __init__(self, inner: Any) -> None:
        super().__init__()
        self.inner = inner

    def forward(self, ids: Any, mask: Any, extra: Any, *past: Any) -> tuple[Any, ...]:
        if not past:
            return (self.inner(ids, mask, token_type_ids=extra).last_hidden_state,)
        cache = hf.DynamicCache.from_legacy_cache(list(zip(past[::2], past[1::2], strict=True)))
        result = self.inner(ids, attention_mask=mask, position_ids=extra, past_key_values=cache, use_cache=True)
        return (result.logits, *(tensor for layer in result.past_key_values.to_legacy_cache() for tensor in layer))


def integers(length: int, axis: str) -> tuple[Any, dict[int, str]]:
    return torch.randint(0, 2, (BATCH, length)), {0: "batch", 1: axis}


def bert() -> tuple[Any, Inputs, list[str]]:
    inputs = {name: integers(TOKENS, "seq") for name in ("input_ids", "attention_mask", "token_type_ids")}
    return Flat(hf.BertModel(hf.BertConfig(), add_pooling_layer=False)), inputs, ["hidden"]


def cache_names(layers: int) -> list[str]:
    return [f"{layer}.{part}" for layer in range(layers) for part in ("key", "value")]


def causal(model: Any) -> tuple[Any, Inputs, list[str]]:
    config, caches = model.config, cache_names(model.config.num_hidden_layers)
    heads = getattr(config, "num_key_value_heads", config.num_attention_heads)
    shape = (BATCH, heads, PAST, config.hidden_size // config.num_attention_heads)
    inputs = {
        "input_ids": integers(TOKENS, "seq"),
        "attention_mask": integers(PAST + TOKENS, "total"),
        "position_ids": integers(TOKENS, "seq"),
        **{f"past.{name}": (torch.randn(shape), {0: "batch", 2: "past"}) for name in caches},
    }
    return Flat(model), inputs, ["logits", *(f"present.{name}" for name in caches)]


def whisper_encoder(model: Any) -> tuple[Any, Inputs, list[str]]:
    features = torch.randn(1, model.config.num_mel_bins, 2 * model.config.max_source_positions)
    return model.get_encoder(), {"input_features": (features, {0: "batch"})}, ["hidden"]


def architecture(name: str) -> tuple[Any, Inputs, list[str]]:
    if name == "distilbert_classifier":
        inputs = {name: integers(TOKENS, "seq") for name in ("input_ids", "attention_mask")}
        return hf.DistilBertForSequenceClassification(hf.DistilBertConfig()), inputs, ["logits"]
    if name == "vit_classifier":
        inputs = {"pixel_values": (torch.randn(1, 3, 224, 224), {0: "batch"})}
        return hf.ViTForImageClassification(hf.ViTConfig()), inputs, ["logits"]
    if name == "whisper_tiny_encoder":  # the default sizes are the tiny model's
        return whisper_encoder(hf.WhisperModel(hf.WhisperConfig()))
    return bert() if name == "bert_base" else causal(hf.LlamaForCausalLM(LLAMAS[name]))


def traceable_mask(*args: Any, **options: Any) -> Any:
    """The stock mask builder uses vmap, which TorchScript cannot trace."""
    return sdpa_mask_without_vmap(*args, **{**options, "allow_is_causal_skip": False})


def save(model: Any, inputs: Inputs, outputs: list[str], path: str) -> None:
    masking_utils.ALL_MASK_ATTENTION_FUNCTIONS.register("sdpa", traceable_mask)
    with torch.no_grad():
        torch.onnx.export(
            model.eval(),
            tuple(sample for sample, _ in inputs.values()),
            path,
            dynamo=False,
            opset_version=17,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: axes for name, (_, axes) in inputs.items()},
        )


def export(name: str, path: str) -> None:
    torch.manual_seed(0)
    model, inputs, outputs = architecture(name)
    for parameter in model.parameters():  # fresh gains and biases are all equal, and would be merged
        parameter.data += 0.02 * torch.randn_like(parameter)
    save(model, inputs, outputs, path)


if __name__ == "__main__":
    export(*sys.argv[1:])
