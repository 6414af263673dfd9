# mypy: disable-error-code="import-not-found"
"""Exports small SigLIP and GPT-NeoX models from KerasHub, by Keras's own exporter: samples_keras.py FOLDER.

Both have Gelu's tanh form. TensorFlow computes the exact one by Erfc, which tf2onnx does not convert.
"""

import sys
from pathlib import Path
from typing import Any

import keras
import keras_hub
import numpy as np
from samples import SIZES, random_weights, write_feeds, write_sites

LAYERS, VOCABULARY, IMAGE = 2, 96, (16, 16, 3)
STACK = {"num_layers": LAYERS, "num_heads": 4, "intermediate_dim": 64}


def export(model: Any, feeds: list[dict[str, Any]], signature: dict[str, Any], path: Path) -> None:
    random = np.random.default_rng(0)
    for weights in model.trainable_weights:
        weights.assign(random_weights(random, tuple(weights.shape), weights.name == "gamma"))
    model(feeds[0])  # Keras exports only a model that has been called
    model.export(str(path), "onnx", verbose=False, input_signature=[signature])
    write_feeds(path, feeds)


def siglip(path: Path) -> None:
    """A ViT, pooled by one more attention, norm and MLP."""
    model = keras_hub.models.SigLIPVisionEncoder(
        patch_size=4, hidden_dim=32, intermediate_activation="gelu_approximate", image_shape=IMAGE, **STACK
    )
    random = np.random.default_rng(0)
    feeds = [{"images": random.standard_normal((batch, *IMAGE), np.float32)} for batch, _, _ in SIZES]
    export(model, feeds, {"images": keras.InputSpec("float32", (None, *IMAGE), name="images")}, path)
    write_sites(path, norm=2 * LAYERS + 2, gelu=LAYERS + 1, attention=LAYERS + 1)


def gpt_neox(path: Path) -> None:
    """It rotates a quarter of each head."""
    model = keras_hub.models.GPTNeoXBackbone(VOCABULARY, hidden_dim=64, max_sequence_length=32, **STACK)
    random, feeds = np.random.default_rng(0), []
    for batch, length, padding in SIZES:
        keep = np.ones((batch, length), np.int32)
        keep[-1, padding] = 0
        feeds.append({"token_ids": random.integers(0, VOCABULARY, keep.shape, np.int32), "padding_mask": keep})
    export(model, feeds, {name: keras.InputSpec("int32", (None, None), name=name) for name in feeds[0]}, path)
    write_sites(path, norm=2 * LAYERS + 1, gelu=LAYERS, attention=LAYERS, rotary=2 * LAYERS)


def main(folder: str) -> None:
    siglip(Path(folder, "keras_siglip-keras3.onnx"))
    gpt_neox(Path(folder, "keras_gpt_neox-keras3.onnx"))


if __name__ == "__main__":
    main(*sys.argv[1:])
