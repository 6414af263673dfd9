"""The target that suits the installed ONNX Runtime."""

import re
from importlib import metadata
from pathlib import Path

from ._errors import Error
from ._native import call


def installed_release() -> str:
    """Asks the packaging, since importing the runtime would start its telemetry. Its builds have several names."""
    for name in metadata.packages_distributions().get("onnxruntime", []):
        return ".".join(metadata.version(name).split(".")[:2])
    raise Error('target="installed" needs ONNX Runtime: pip install onnxruntime')


def resolve_target(target: str, program: Path) -> str:
    """A release that is newer than all the known ones gets `ort`, which relies on the least."""
    if target != "installed":
        return target
    known = re.findall(r"^  (\S+)", call(program, "--list").rpartition("\ntargets\n")[2], re.MULTILINE)
    if target in known:  # one of the user's own
        return target
    release = installed_release()
    if f"ort-{release}" in known:
        return f"ort-{release}"
    if [int(part) for part in release.split(".")] < [1, 20]:
        raise Error(f'target="installed": ONNX Runtime {release} is older than any target; the oldest is ort-1.20')
    return "ort"
