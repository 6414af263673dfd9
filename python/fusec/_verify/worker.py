"""The process that holds ONNX Runtime's sessions, so that a kernel's crash is a result. runtime.py starts it."""

import os
import pickle
import sys
from typing import Any


def open_session(source: str | bytes, folder: str, optimized: bool) -> Any:
    import onnxruntime as ort

    options = ort.SessionOptions()
    if not optimized:
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if isinstance(source, bytes):
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", folder)
    return ort.InferenceSession(source, options, providers=["CPUExecutionProvider"])


def serve() -> None:
    """A request is what to open, or a feed. A reply is a list of outputs, or why there are none."""
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what the runtime prints must not land among the replies
    sys.path[:] = pickle.load(requests)
    session: Any = None
    while True:
        try:
            request = pickle.load(requests)
        except EOFError:
            return
        try:
            if isinstance(request, tuple):
                session = None  # one model in memory at a time
                session = open_session(*request)
            reply = pickle.dumps([] if isinstance(request, tuple) else session.run(None, request))
        except Exception as error:  # the runtime's errors share no other base
            reply = pickle.dumps(" ".join(str(error).split()) or type(error).__name__)
        replies.write(reply)
        replies.flush()


if __name__ == "__main__":
    serve()
