"""Read the CUDA kernel registry of the onnxruntime-gpu that Python imports, without a GPU.

The provider lists its kernels only if NVIDIA's libraries load. It runs nothing in them to do so, and so libraries
of empty functions serve. Building those takes readelf and cc.
"""

import ctypes
import re
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

import probe_ort
from kernel_lists import Registry

NVIDIA = r"(?:__cu|cu|nv|create|getInfer|getNvO|getPlugin|getBuilder)\w+"  # the names of its functions


def load_empty_libraries(providers: list[Path], folder: Path) -> None:
    listing = subprocess.check_output(["readelf", "--wide", "--dynamic", "--dyn-syms", *providers], text=True)
    functions = defaultdict(set)  # by symbol version, which is the library's name or nothing
    for name, version in re.findall(rf" UND ({NVIDIA})(?:@(\S+))?", listing):
        functions[version].add(name)
    for library in set(re.findall(r"\(NEEDED\).*\[(lib(?:cu|nv).*)\]", listing)):
        source = "".join(f"long {name}(void) {{ return 0; }}\n" for name in functions[library] or functions[""])
        command = ["cc", "-shared", "-fPIC", f"-Wl,-soname,{library},--default-symver", "-x", "c", "-"]
        subprocess.run([*command, "-o", str(folder / library)], input=source, text=True, check=True)
        ctypes.CDLL(str(folder / library), ctypes.RTLD_GLOBAL)


def registry() -> tuple[Registry, Registry]:
    """What runs on the GPU, and what runs there or on the CPU."""
    libraries = probe_ort.LIBRARIES
    with tempfile.TemporaryDirectory() as folder:
        providers = [libraries / f"libonnxruntime_providers_{name}.so" for name in ("cuda", "tensorrt")]
        load_empty_libraries(providers, Path(folder))
    on_gpu, anywhere = probe_ort.registry("CUDA", probe_ort.registered), probe_ort.registry()
    for name, versions in on_gpu.operators.items():
        for opset, version in versions.items():
            anywhere.operators[name][opset].kernels += version.kernels
    return on_gpu, anywhere
