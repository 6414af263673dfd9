"""Find what the ONNX Runtime that Python imports can run on the CPU.

Its kernel registry says most of it. An operator that is defined as a function also runs without a kernel if its
body does, which only loading a model can tell.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

import onnx
from kernel_lists import ELEMENTS, Kernel, Operand, Registry, Types, Version, spelled
from onnx import helper

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when onnxruntime loads
import onnxruntime as ort
from onnxruntime.capi import onnxruntime_pybind11_state as native

Schema = Any  # the runtime's own OpSchema, which has no type stubs
DOMAINS = ("", "ai.onnx.ml", "com.microsoft")
OPEN_END = 2**31 - 1
LIBRARIES = Path(native.__file__).parent
SCHEMAS: list[Schema] = sorted(native.get_all_operator_schema(), key=lambda schema: schema.since_version)
STANDARD = [s for s in onnx.defs.get_all_schemas_with_history() if not s.domain]
STANDARD_NAMES = {s.name for s in STANDARD}
FUNCTIONS = {("", s.name, s.since_version) for s in STANDARD if s.has_function or s.has_context_dependent_function}  # type: ignore[attr-defined]
FUNCTIONS |= {("com.microsoft", name, 1) for name in ("Gelu", "FastGelu", "QuickGelu")}
# These two take any tensor: the first becomes an initializer, and the second a Loop.
WITHOUT_KERNEL = ("Constant", "SequenceMap")
# The shapes of a function's inputs, unless it is to have only those that it requires, each of rank 4.
SHAPES: dict[str, list[list[int]]] = {
    "AffineGrid": [[1, 2, 3], [4]],
    "CausalConvWithState": [[2, 4, 4], [4, 1, 2]],
    "CenterCropPad": [[4, 4], [2]],
    "Clip": [[4], [], []],
    "GroupNormalization": [[4, 2, 4, 4], [2], [2]],
    "LinearAttention": [[2, 4, 4]] * 3,
    "NegativeLogLikelihoodLoss": [[4, 4], [4]],
    "Range": [[], [], []],
    "RotaryEmbedding": [[4, 4, 4, 4], [4, 4, 2], [4, 4, 2]],
    "SoftmaxCrossEntropyLoss": [[4, 4], [4]],
}
ATTRIBUTES = {"LinearAttention": {"update_rule": "linear"}}


def elements(names: list[str]) -> Types:
    return Types(element for element in ELEMENTS if f"tensor({element})" in names)


def loads(node: onnx.NodeProto, inputs: list[onnx.ValueInfoProto], opset: int, ir: int) -> bool:
    graph = helper.make_graph([node], "probe", inputs, [onnx.ValueInfoProto(name=name) for name in node.output])
    imports = [helper.make_opsetid(domain, version) for domain, version in {"": 17, node.domain: opset}.items()]
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    model = helper.make_model(graph, opset_imports=imports, ir_version=ir).SerializeToString()
    try:
        ort.InferenceSession(model, options, providers=["CPUExecutionProvider"], enable_fallback=False)
    except Exception:  # the runtime has a class for each cause, with no common base
        return False
    return True


def highest_versions() -> tuple[int, int]:
    node, x = helper.make_node("Neg", ["x"], ["y"]), helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, [1])
    opset = next(n for n in count(17) if not loads(node, [x], n + 1, 8))
    return opset, next(n for n in count(8) if not loads(node, [x], 17, n + 1))


def function_loads(schema: Schema, opset: int, element: str) -> bool:
    inputs = []
    shapes = SHAPES.get(schema.name, [[4, 4, 4, 4]] * schema.min_input)
    for i, (parameter, shape) in enumerate(zip(schema.inputs, shapes, strict=False)):
        allowed = elements(parameter.types)
        is_index = allowed == {"int32", "int64"}
        chosen = "int64" if is_index and i else next(e for e in (element, *ELEMENTS) if e in allowed)
        inputs.append(helper.make_tensor_value_info(f"x{i}", getattr(onnx.TensorProto, chosen.upper()), shape))
    outputs = [f"y{i}" for i in range(schema.min_output)]
    given = {name: 2 for name, a in schema.attributes.items() if a.required} | ATTRIBUTES.get(schema.name, {})
    node = helper.make_node(schema.name, [value.name for value in inputs], outputs, domain=schema.domain)
    node.attribute.extend(helper.make_attribute(name, value) for name, value in given.items())
    return loads(node, inputs, opset, 10)


def operands(schema: Schema) -> Iterator[Operand]:
    settled = set()
    data = next((p.typeStr for p in schema.inputs if "tensor(float16)" in p.types or "tensor(float)" in p.types), None)
    for is_output, parameters in ((False, schema.inputs), (True, schema.outputs)):
        for i, parameter in enumerate(parameters):
            opaque = not all(name.startswith("tensor(") for name in parameter.types)
            variable = parameter.typeStr
            unchecked = variable == data and schema.domain == "com.microsoft"
            yield Operand((is_output, i), variable, elements(parameter.types), opaque or variable in settled, unchecked)
            if parameter.option.name != "Optional":
                settled.add(variable)


def serves(definition: Any, version: int) -> bool:
    """A kernel with an open end serves only the version at which it starts."""
    first, last = definition.version_range
    return bool(first == version or first < version <= last < OPEN_END)


def with_casts(kernel: Kernel, everything: Kernel, inputs: set[str]) -> Kernel:
    """The runtime runs a float kernel between two Casts for a node that reads float16."""
    if not any("float16" in everything[variable] for variable in inputs):
        return kernel
    return {v: types | (everything[v] & {"float16"}) if "float" in types else types for v, types in kernel.items()}


def registered(schema: Schema, _opset: int, definitions: list[Any]) -> Version:
    places = list(operands(schema))
    everything = {o.variable: o.types for o in places}
    if schema.name in WITHOUT_KERNEL:
        return Version(places, [everything])
    kernels = []
    for definition in definitions:
        if serves(definition, schema.since_version) and not schema.deprecated:
            said = {variable: elements(names) for variable, names in definition.type_constraints.items()}
            kernel = {variable: types & said.get(variable, types) for variable, types in everything.items()}
            if all(kernel[o.variable] or o.implied for o in places):
                kernels.append(kernel)
    return Version(places, kernels)


def runnable(schema: Schema, opset: int, definitions: list[Any]) -> Version:
    version = registered(schema, opset, definitions)
    everything = {o.variable: o.types for o in version.operands}
    if (schema.domain, schema.name, schema.since_version) not in FUNCTIONS:
        inputs = {parameter.typeStr for parameter in schema.inputs}
        return Version(version.operands, [with_casts(kernel, everything, inputs) for kernel in version.kernels])
    first = version.operands[0].variable
    untaken = everything[first].difference(*(kernel[first] for kernel in version.kernels))
    if expanded := Types(element for element in untaken if function_loads(schema, opset, element)):
        # A variable that may be what the first may be was given the same type.
        version.kernels.append(
            {v: expanded if types == everything[first] else types for v, types in everything.items()}
        )
    return version


def registry(provider: str = "CPU", version_at: Callable[[Schema, int, list[Any]], Version] = runnable) -> Registry:
    definitions, history = defaultdict(list), defaultdict(list)
    for definition in native.get_all_opkernel_def():
        if definition.provider == f"{provider}ExecutionProvider":
            definitions[definition.domain, definition.op_name].append(definition)
    for schema in SCHEMAS:
        if schema.domain in DOMAINS:
            history[schema.domain, schema.name].append(schema)
    opset, ir = highest_versions()
    newest = {d: max(h[-1].since_version for (domain, _), h in history.items() if domain == d) for d in DOMAINS}
    newest[""] = opset
    operators = {}
    for (domain, name), schemas in history.items():
        at = {n: schema for schema in schemas for n in range(schema.since_version, newest[domain] + 1)}
        versions = {n: version_at(schema, n, definitions[domain, name]) for n, schema in at.items()}
        operators[spelled(domain, name, name in STANDARD_NAMES)] = versions
    return Registry(opset, ir, operators)
