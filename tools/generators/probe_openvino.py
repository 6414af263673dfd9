"""Find the operators that the OpenVINO that Python imports can convert, by offering it one node of each.

It converts element types that its CPU plug-in lacks, so the list has none.
"""

import faulthandler
import multiprocessing
import resource
import sys

import onnx
import openvino
from kernel_lists import Registry, Version, spelled
from onnx import helper
from probe_ort import DOMAINS, SCHEMAS, STANDARD_NAMES

NO_CONVERSION = 3  # an exit status


def offer(core: openvino.Core, domain: str, name: str, opset: int) -> bool:
    """The node is seldom a valid one, but only an operator without a conversion gets this complaint."""
    node = helper.make_node(name, ["x"], ["y"], domain=domain)
    x = helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, [2, 2, 2, 2])
    graph = helper.make_graph([node], "probe", [x], [onnx.ValueInfoProto(name="y")])
    imports = [helper.make_opsetid(*pair) for pair in {"": 17, domain: opset}.items()]
    try:
        core.read_model(helper.make_model(graph, opset_imports=imports, ir_version=10).SerializeToString())
    except RuntimeError as error:
        return "No conversion rule found" not in str(error)
    return True


def converts(core: openvino.Core, domain: str, name: str, opset: int) -> bool:
    """In a process of its own, since a conversion may crash on such a node."""

    def attempt() -> None:
        faulthandler.disable()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        sys.exit(0 if offer(core, domain, name, opset) else NO_CONVERSION)

    process = multiprocessing.get_context("fork").Process(target=attempt)
    process.start()
    process.join()
    return process.exitcode != NO_CONVERSION


def registry() -> tuple[str, Registry]:
    core = openvino.Core()
    if not offer(core, "", "Relu", 17) or offer(core, "", "NoSuchOperator", 17):
        raise RuntimeError("OpenVINO no longer reports a missing conversion in the same words")
    schemas = [*onnx.defs.get_all_schemas_with_history(), *SCHEMAS]
    versions = sorted({(s.domain, s.name, s.since_version) for s in schemas if s.domain in DOMAINS})
    newest = {domain: max(since for d, _, since in versions if d == domain) for domain in DOMAINS}
    operators: dict[str, dict[int, Version]] = {}
    for domain, name, since in versions:
        version = Version([], [{}] if converts(core, domain, name, since) else [])
        known = operators.setdefault(spelled(domain, name, name in STANDARD_NAMES), {})
        known.update(dict.fromkeys(range(since, newest[domain] + 1), version))
    return openvino.__version__.split("-")[0], Registry(0, 0, operators)
