"""Writes the PaddlePaddle model of tests/models, and its feeds: export_paddle.py OUT.onnx.

Needs paddlepaddle 3.3 and paddle2onnx 2.1.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import paddle
import paddle2onnx

WORDS, POSITIONS, SEGMENTS, WIDTH, PADDING = 40, 32, 2, 8, 0


class Embeddings(paddle.nn.Layer):  # type: ignore[misc]
    """The input block of an ERNIE model."""

    def __init__(self) -> None:
        super().__init__()
        self.words = paddle.nn.Embedding(WORDS, WIDTH, padding_idx=PADDING)
        self.positions = paddle.nn.Embedding(POSITIONS, WIDTH)
        self.segments = paddle.nn.Embedding(SEGMENTS, WIDTH)
        self.norm = paddle.nn.LayerNorm(WIDTH)

    def forward(self, input_ids: Any, token_type_ids: Any) -> Any:
        ones = paddle.ones_like(input_ids)
        places = paddle.cumsum(ones, axis=1) - ones
        return self.norm(self.words(input_ids) + self.positions(places) + self.segments(token_type_ids))


def export(path: Path) -> None:
    random, model = np.random.default_rng(0), Embeddings()
    for parameter in model.parameters():  # the padding row too, so that only the lookup can make it zero
        parameter.set_value(random.standard_normal(parameter.shape, np.float32))
    model.eval()
    with tempfile.TemporaryDirectory() as folder:
        inputs = [paddle.static.InputSpec([None, None], "int64", name) for name in ("input_ids", "token_type_ids")]
        paddle.jit.save(model, f"{folder}/model", inputs)
        paddle2onnx.export(
            f"{folder}/model.json", f"{folder}/model.pdiparams", str(path), opset_version=17, optimize_tool="None"
        )
    feeds: dict[str, Any] = {}
    for index, shape in enumerate([(3, 9), (1, 1), (2, 5)]):
        ids = random.integers(1, WORDS, shape)
        ids[1:, -2:] = PADDING
        feeds |= {f"{index}/input_ids": ids, f"{index}/token_type_ids": random.integers(0, SEGMENTS, shape)}
    np.savez_compressed(path.with_suffix(".npz"), **feeds)


if __name__ == "__main__":
    export(Path(sys.argv[1]))
