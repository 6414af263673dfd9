"""Runs a model on a named runtime.

    outputs = run_on("ort-1.22", model, feeds)

    ort            the newest ONNX Runtime, with its own optimizations off
    ort-optimized  the same with them on, as users run it
    ort-1.20       that release, with them off; also ort-1.22 and ort-1.24
    openvino       OpenVINO's CPU plug-in, in float
    tract          tract

Two releases cannot share a process, so each runtime has a worker, which lives until the tests end or a model kills it.
"""

import atexit
import os
import pickle
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when onnxruntime loads

ASIDE = Path(__file__).resolve().parents[2] / ".venv/aside"
workers = {}


class RuntimeFailure(Exception):
    """The runtime refused the model or a feed, or died of it."""


def aside(name):
    """A folder of scripts/aside.txt."""
    if not (ASIDE / name).is_dir():
        raise FileNotFoundError(f"{ASIDE / name} is missing: scripts/test installs what scripts/aside.txt lists")
    return ASIDE / name


def ort_session(source, optimized=False):
    import onnxruntime as ort

    options = ort.SessionOptions()
    if not optimized:
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return ort.InferenceSession(source, options, providers=["CPUExecutionProvider"])


@cache
def openvino_core():
    import openvino

    return openvino.Core()


def run_in_tract(path, feeds):
    import tract

    model = tract.onnx().load(path)
    names = [model.input_name(i) for i in range(model.input_count())]
    runnable = model.into_model().into_runnable()
    return [[result.to_numpy() for result in runnable.run([feed[name] for name in names])] for feed in feeds]


def run_here(runtime, path, feeds):
    if runtime == "tract":
        return run_in_tract(path, feeds)
    if runtime != "openvino":
        session = ort_session(path, runtime == "ort-optimized")
        return [session.run(None, feed) for feed in feeds]
    settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1, "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0}
    model = openvino_core().compile_model(openvino_core().read_model(path), "CPU", settings)
    read = {name for port in model.inputs for name in port.names}
    return [list(model({k: v for k, v in feed.items() if k in read}).to_tuple()) for feed in feeds]


def serve(runtime):
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a runtime prints must not land among the replies
    while sys.stdin.buffer.peek(1):
        request = pickle.load(sys.stdin.buffer)
        try:
            reply = run_here(runtime, *request)
        except Exception as error:
            reply = str(error)
        pickle.dump(reply, replies)
        replies.flush()


def start(runtime):
    path = "" if runtime in ("ort", "ort-optimized") else str(aside(runtime))
    command, environment = [sys.executable, __file__, runtime], {**os.environ, "PYTHONPATH": path}
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)


@atexit.register
def stop_all():
    for worker in workers.values():
        worker.communicate()


def run_on(runtime, model, feeds):
    """The outputs for each feed, of a ModelProto or a file."""
    if runtime not in workers:
        workers[runtime] = start(runtime)
    worker = workers[runtime]
    with tempfile.TemporaryDirectory() as folder:
        path = model
        if not isinstance(model, str | os.PathLike):
            path = Path(folder, "model.onnx")
            path.write_bytes(model.SerializeToString())
        try:
            pickle.dump((os.path.abspath(path), feeds), worker.stdin)
            worker.stdin.flush()
            reply = pickle.load(worker.stdout)
        except (EOFError, BrokenPipeError):
            workers.pop(runtime).communicate()
            reply = f"ended with status {worker.returncode}"
    if isinstance(reply, str):
        raise RuntimeFailure(f"{runtime}: {reply}")
    return reply


if __name__ == "__main__":
    serve(sys.argv[1])
