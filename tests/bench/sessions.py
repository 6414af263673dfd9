"""Opens models in ONNX Runtime, on one thread and without its telemetry."""

import os
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when onnxruntime loads


def open_session(model: Path | bytes, optimizing: bool = True) -> Any:
    import onnxruntime as ort

    options = ort.SessionOptions()
    if not optimizing:
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])
