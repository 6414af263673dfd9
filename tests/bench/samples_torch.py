"""Exports small Qwen3, ModernBERT and SAM encoder models from Transformers: samples_torch.py FOLDER."""

import sys
from pathlib import Path

import transformers as hf
from run import ROOT
from samples import write_sites

sys.path.insert(0, str(ROOT / "tools/generators"))
import export_models
from export_models import HEADS, LAYERS, STACK, TEXT, Architecture, causal, image, text

QWEN3 = TEXT | {"hidden_size": 64, "head_dim": 64 // HEADS, "num_key_value_heads": 2}
MODERNBERT = TEXT | {"global_attn_every_n_layers": 2, "local_attention": 4, "reference_compile": False}
SAM = STACK | {"image_size": 16, "patch_size": 2, "mlp_dim": 64, "output_channels": 16}
WINDOWS = {"window_size": 3, "global_attn_indexes": [1]}
SAMPLES = {
    # Queries and keys have norms of their own.
    "qwen3-dynamo18": (
        Architecture(hf.Qwen3ForCausalLM, QWEN3, causal),
        {"norm": 4 * LAYERS + 1, "attention": LAYERS, "rotary": 2 * LAYERS},
    ),
    # The embeddings' norm stands for the first layer's.
    "modernbert-script14": (
        Architecture(hf.ModernBertModel, MODERNBERT, text),
        {"norm": 2 * LAYERS + 1, "gelu": LAYERS, "attention": LAYERS, "rotary": 2 * LAYERS},
    ),
    # The neck has two norms over channels.
    "sam_encoder-script14": (
        Architecture(hf.SamVisionModel, SAM | WINDOWS, image),
        {"norm": 2 * LAYERS + 2, "gelu": LAYERS, "attention": LAYERS},
    ),
}


def main(folder: str) -> None:
    for name, (architecture, blocks) in SAMPLES.items():
        export_models.ARCHITECTURES[name.partition("-")[0]] = architecture
        export_models.main(folder, name)
        write_sites(Path(folder, f"{name}.onnx"), **blocks)


if __name__ == "__main__":
    main(*sys.argv[1:])
