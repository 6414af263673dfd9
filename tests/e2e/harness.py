"""What the end-to-end tests share: build a graph, optimize it, and compare the two in ONNX Runtime.

    model = parse("g (float[N,4] x) => (float[N,4] y) { y = Identity(x) }")
    result = check(model, "--target", "ort")
    assert result.ops == {"Identity": 1}

FUSEC_BUILD names the build tree under test; the default is build/. If FUSEC_SEEDS names a folder, each model
that a test builds is copied there, for the fuzzer. For other runtimes, see runtimes.py.
"""

import json
import os
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from runtimes import aside, ort_session

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("FUSEC_BUILD", ROOT / "build")).resolve()
FUSEC, FUSEOPT = BUILD / "bin/fusec", BUILD / "bin/fuseopt"
SANITIZED = os.environ.get("FUSEC_SANITIZED") == "ON"
MODELS = ROOT / "tests/models"
EXPORTS = sorted(MODELS.glob("*.onnx"))
TOLERANCE = {"float16": 2e-2, "float32": 2e-4, "float64": 1e-7}


def call(*command, status=0, **options):
    """Run a program, and demand that exit status."""
    words = [str(word) for word in command]
    options = {"timeout": 300, **options}
    done = subprocess.run(words, capture_output=True, text=True, errors="replace", check=False, **options)
    assert done.returncode == status, f"{words} exited with {done.returncode}:\n{done.stdout}{done.stderr}"
    return done


def fuseopt(*arguments, **options):
    return call(FUSEOPT, *arguments, **options)


def parse(text, opset=17, ir_version=10, imports=None, **weights):
    """A model from a graph (and functions) in ONNX's text syntax. Keyword arrays become initializers."""
    domains = ", ".join(f'"{domain}": {version}' for domain, version in {"": opset, **(imports or {})}.items())
    model = onnx.parser.parse_model(f"<ir_version: {ir_version}, opset_import: [{domains}]>\n{text}")
    model.graph.initializer.extend(onnx.numpy_helper.from_array(np.asarray(v), k) for k, v in weights.items())
    return model


def normal(*shape, dtype=np.float32, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(dtype)


def walk(nodes):
    for node in nodes:
        yield node
        for attribute in node.attribute:
            for graph in [attribute.g, *attribute.graphs]:
                yield from walk(graph.node)


def count_ops(model):
    """Operator names with their counts, over all graphs and functions."""
    bodies = [model.graph, *model.functions]
    return Counter(node.op_type for body in bodies for node in walk(body.node))


@dataclass
class Result:
    model: onnx.ModelProto
    report: dict
    summary: str

    @property
    def ops(self):
        return count_ops(self.model)

    @property
    def fired(self):
        return Counter({name: rule["fired"] for name, rule in self.report["rules"].items() if rule["fired"]})


def optimize(model, *flags, program=FUSEOPT):
    """Optimize a ModelProto or a file."""
    with tempfile.TemporaryDirectory() as folder:
        source, target, report = (Path(folder, name) for name in ("in.onnx", "out.onnx", "report.json"))
        if isinstance(model, onnx.ModelProto):
            source.write_bytes(model.SerializeToString())
            if seeds := os.environ.get("FUSEC_SEEDS"):
                Path(seeds, Path(folder).name).write_bytes(source.read_bytes())
        else:
            source = model
        done = call(program, source, "-o", target, "--report", report, *flags)
        return Result(onnx.load(target), json.loads(report.read_text()), done.stdout)


def open_session(model):
    """A session with ONNX Runtime's own optimizations off."""
    return ort_session(model.SerializeToString() if isinstance(model, onnx.ModelProto) else model)


def run(model, feeds):
    """The outputs for each feed."""
    session = open_session(model)
    return [session.run(None, feed) for feed in feeds]


def operator_cases():
    """The folders of ONNX's own operator test cases."""
    return sorted((aside("onnx-cases") / "onnx/backend/test/data/node").iterdir())


def sampled_cases():
    """All of them, but a quarter under the sanitizers, which make each run five times as slow."""
    return operator_cases()[:: 4 if SANITIZED and not os.environ.get("FUSEC_ALL_CASES") else 1]


def assert_enough(count, fewest):
    """`fewest` is for all the cases. A sample need only show that the test is not idle."""
    assert count >= (fewest / 5 if SANITIZED else fewest)


def stored_feeds(path):
    """The feeds kept beside one of EXPORTS."""
    feeds = {}
    for key, value in np.load(path.with_suffix(".npz")).items():
        index, name = key.split("/", 1)
        feeds.setdefault(index, {})[name] = value
    return list(feeds.values())


def random_feed(model, smallest):
    """Named dimensions get distinct sizes from `smallest` up. Integers are 0 or 1."""
    random, sizes, feed = np.random.default_rng(smallest), {}, {}
    stored = {tensor.name for tensor in model.graph.initializer}
    for value in model.graph.input:
        if value.name in stored:
            continue
        tensor = value.type.tensor_type
        shape = [
            dim.dim_value if dim.HasField("dim_value") else sizes.setdefault(dim.dim_param, smallest + len(sizes))
            for dim in tensor.shape.dim
        ]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        data = random.standard_normal(shape) if dtype.kind == "f" else random.integers(0, 2, shape)
        feed[value.name] = np.asarray(data).astype(dtype)
    return feed


def assert_same(expected, actual):
    """Compare arrays, or nested lists of them: floats within their type's tolerance, the rest exactly."""
    if isinstance(expected, list):
        for want, got in zip(expected, actual, strict=True):
            assert_same(want, got)
    elif tolerance := TOLERANCE.get(expected.dtype.name):
        np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance, strict=True)
    else:
        np.testing.assert_array_equal(actual, expected, strict=True)


def check(model, *flags, feeds=None, program=FUSEOPT):
    """Optimize, and demand the same interface and results, and valid ONNX unless the target is ort."""
    before = model if isinstance(model, onnx.ModelProto) else onnx.load(model)
    if feeds is None:
        feeds = stored_feeds(model) if model in EXPORTS else [random_feed(before, size) for size in (1, 3)]
    result = optimize(model, *flags, program=program)
    for side in ("input", "output"):
        stored = {tensor.name for tensor in before.graph.initializer} if before.ir_version < 4 else set()
        old, new = ([v.name for v in getattr(m.graph, side) if v.name not in stored] for m in (before, result.model))
        assert new == old
    if "ort" not in flags:
        onnx.checker.check_model(result.model, full_check=True)
    assert_same(run(before, feeds), run(result.model, feeds))
    return result
