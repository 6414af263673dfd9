"""Runs a model whose inputs are all constant with the reference kernels, as rule tests do."""

import tempfile
from pathlib import Path

import onnx
from harness import BUILD, call
from onnx import numpy_helper


def constant_outputs(graph):
    """None unless every output is constant."""
    known = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type != "Identity":
            return None
        known[node.output[0]] = known[node.input[0]]
    return [numpy_helper.to_array(known[value.name]) for value in graph.output]


def interpret(model, precision="real"):
    """How it went, and the outputs or None."""
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in.onnx"), Path(folder, "out.onnx")
        source.write_bytes(model.SerializeToString())
        status = call(BUILD / "tests/interpret", source, target, precision).stdout.strip()
        return status, constant_outputs(onnx.load(target).graph) if target.exists() else None
