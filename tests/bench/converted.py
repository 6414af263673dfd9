"""Lowers the precision of an ONNX file with ONNX Runtime's tools. Each function reads `source` and writes `path`."""

from pathlib import Path

import onnx


def halved(source: Path, path: Path) -> None:
    from onnxruntime.transformers.float16 import convert_float_to_float16

    path.write_bytes(convert_float_to_float16(onnx.load(source), keep_io_types=True).SerializeToString())


def int8(source: Path, path: Path) -> None:
    """The weights, and the activations as they come."""
    from onnxruntime.quantization import quantize_dynamic

    quantize_dynamic(source, path)


def int4(source: Path, path: Path) -> None:
    """The weights alone, for MatMulNBits."""
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer, logger

    logger.setLevel("WARNING")  # or it writes a line for each node
    quantizer = MatMulNBitsQuantizer(onnx.load(source), block_size=32, is_symmetric=True)
    quantizer.process()
    path.write_bytes(quantizer.model.model.SerializeToString())
