# mypy: disable-error-code="import-not-found"
"""Exports a small causal decoder of audio frames, made of Flax's layers, by jax2onnx: samples_flax.py FOLDER."""

import sys
from pathlib import Path
from typing import Any

import jax.numpy as jnp
import numpy as np
import onnx
from flax import nnx
from jax2onnx import to_onnx
from samples import SIZES, random_weights, write_feeds, write_sites

LAYERS, FEATURES, WIDTH, HEADS = 2, 8, 32, 4
DEPTH = WIDTH // HEADS


def rotate(heads: Any, positions: Any) -> Any:
    angles = positions[:, :, None, None] / 10000 ** (np.arange(0, DEPTH, 2, dtype=np.float32) / DEPTH)
    sin, cos = jnp.sin(angles), jnp.cos(angles)
    first, second = jnp.split(heads, 2, axis=-1)
    return jnp.concatenate([first * cos - second * sin, second * cos + first * sin], axis=-1)


class Block(nnx.Module):  # type: ignore[misc]
    def __init__(self, rngs: Any) -> None:
        self.before, self.between = nnx.RMSNorm(WIDTH, rngs=rngs), nnx.RMSNorm(WIDTH, rngs=rngs)
        self.query, self.key, self.value = (nnx.LinearGeneral(WIDTH, (HEADS, DEPTH), rngs=rngs) for _ in range(3))
        self.out = nnx.LinearGeneral((HEADS, DEPTH), WIDTH, axis=(-2, -1), rngs=rngs)
        self.up, self.down = nnx.Linear(WIDTH, 2 * WIDTH, rngs=rngs), nnx.Linear(2 * WIDTH, WIDTH, rngs=rngs)

    def __call__(self, x: Any, positions: Any, mask: Any) -> Any:
        normal = self.before(x)
        query, key = rotate(self.query(normal), positions), rotate(self.key(normal), positions)
        x += self.out(nnx.dot_product_attention(query, key, self.value(normal), mask=mask))
        return x + self.down(nnx.gelu(self.up(self.between(x))))


class Decoder(nnx.Module):  # type: ignore[misc]
    def __init__(self, rngs: Any) -> None:
        self.stem = nnx.Linear(FEATURES, WIDTH, rngs=rngs)
        self.stem_norm = nnx.GroupNorm(WIDTH, num_groups=4, rngs=rngs)
        self.blocks = nnx.List([Block(rngs) for _ in range(LAYERS)])
        self.norm = nnx.LayerNorm(WIDTH, rngs=rngs)

    def __call__(self, frames: Any, positions: Any, keep: Any) -> Any:
        causal = nnx.make_attention_mask(positions, positions, jnp.greater_equal)
        mask = nnx.combine_masks(causal, nnx.make_attention_mask(keep, keep), dtype=bool)
        x = nnx.gelu(self.stem_norm(self.stem(frames)))
        for block in self.blocks:
            x = block(x, positions, mask)
        return self.norm(x)


def feed(random: np.random.Generator, batch: int, length: int, padding: slice) -> dict[str, Any]:
    keep = np.ones((batch, length), np.float32)
    keep[-1, padding] = 0
    frames = random.standard_normal((batch, length, FEATURES), np.float32)
    return {"frames": frames, "positions": keep.cumsum(1), "keep": keep}


def main(folder: str) -> None:
    path, random = Path(folder, "flax_decoder-jax2onnx21.onnx"), np.random.default_rng(0)
    model = Decoder(nnx.Rngs(0))
    for place, weights in nnx.to_flat_state(nnx.state(model, nnx.Param)):
        weights[...] = jnp.asarray(random_weights(random, weights.shape, place[-1] == "scale"))
    feeds = [feed(random, *sizes) for sizes in SIZES]
    shapes = [("batch", "seq", *value.shape[2:]) for value in feeds[0].values()]
    onnx.save(to_onnx(model, shapes, opset=21, input_names=list(feeds[0])), path)
    write_feeds(path, feeds)
    write_sites(path, norm=2 * LAYERS + 1, gelu=LAYERS + 1, attention=LAYERS, rotary=2 * LAYERS, groupnorm=1)


if __name__ == "__main__":
    main(*sys.argv[1:])
