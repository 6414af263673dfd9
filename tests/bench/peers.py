"""Run another optimizer on one model: peers.py PEER IN.onnx OUT.onnx. Each imports only its own package."""

import os
import sys
from pathlib import Path

# ONNX Runtime's transformer optimizer has to be told the model's type, heads and hidden size.
HINTS = {"bert_base": ("bert", 12, 768), "smollm_135m": ("gpt2", 9, 576), "llama_deep": ("gpt2", 4, 64)}


def ort_session(source: str, target: str) -> None:
    import onnxruntime as ort

    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = target
    ort.InferenceSession(source, options, providers=["CPUExecutionProvider"])


def ort_transformers(source: str, target: str) -> None:
    from onnxruntime.transformers.fusion_options import FusionOptions
    from onnxruntime.transformers.optimizer import optimize_model

    kind, heads, hidden = HINTS[Path(source).stem]
    options = FusionOptions(kind)
    options.use_raw_attention_mask(True)  # the default assumes that padding is on the right
    optimize_model(source, kind, heads, hidden, options).save_model_to_file(target)


def onnxscript(source: str, target: str) -> None:
    import onnx_ir as ir
    from onnxscript.rewriter.ort_fusions import optimize_for_ort

    model = ir.load(source)
    optimize_for_ort(model)
    ir.save(model, target)


def onnxslim(source: str, target: str) -> None:
    from onnxslim import slim

    slim(source, target)


def onnxsim(source: str, target: str) -> None:
    import onnx
    from onnxsim import simplify

    onnx.save(simplify(source)[0], target)


PEERS = {
    peer.__name__.replace("_", "-"): peer for peer in (ort_session, ort_transformers, onnxscript, onnxslim, onnxsim)
}

if __name__ == "__main__":
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    PEERS[sys.argv[1]](*sys.argv[2:])
