"""Write the lists of what each runtime can run, in patterns/targets/kernels.

    write_kernels.py 1.33.0 1.33.1    ONNX Runtime 1.33: what both patches have. Other releases keep their lists.
    write_kernels.py cuda             The CUDA provider of the newest release that has a list.
    write_kernels.py openvino         The newest OpenVINO.
    write_kernels.py                  All of them again, from the patches that the files name.

Each runtime is installed under --packages, without its dependencies, and asked in a process of its own.
"""

import argparse
import importlib
import multiprocessing
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from typing import Any

from kernel_lists import NAMED_SETS, Registry, in_both, items

FOLDER = Path(__file__).resolve().parents[2] / "patterns/targets/kernels"
HEADER = "// Written by tools/generators/write_kernels.py. Do not edit.\n"
DOMAINS = "ai.onnx.*, ai.onnx.ml.*, ai.onnx.preview.*, ai.onnx.preview.training.*, ms.*"


@dataclass
class Release:
    patches: list[str] = field(default_factory=list)
    opset: int = 0
    ir: int = 0
    operators: dict[str, list[str]] = field(default_factory=dict)  # each one's entries in an `also` clause


def numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def release_of(patch: str) -> str:
    return patch.rsplit(".", 1)[0]


def listed(registry: Registry) -> dict[str, list[str]]:
    return {name: entries for name, versions in registry.operators.items() if (entries := items(name, versions))}


def probe_with(package: Path, module: str) -> Any:
    sys.path.insert(0, str(package))
    return importlib.import_module(module).registry()


def probe(requirement: str, module: str, packages: Path) -> Any:
    package = packages / requirement.replace("==", "-")
    if not package.exists():
        install = ["install", "--quiet", "--disable-pip-version-check", "--no-deps", "--target", str(package)]
        subprocess.run([sys.executable, "-m", "pip", *install, requirement], check=True)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(probe_with, package, module).result()


def probe_release(patches: list[str], packages: Path) -> Release:
    shared = reduce(in_both, (probe(f"onnxruntime=={patch}", "probe_ort", packages) for patch in patches))
    return Release(sorted(patches, key=numbers), shared.opset, shared.ir, listed(shared))


def clause(keyword: str, entries: list[str]) -> str:
    """The last comma makes `fusec fmt` keep a line for each entry."""
    return f"  {keyword}\n" + "".join(f"      {entry},\n" for entry in entries) + "  ;\n" if entries else ""


def in_order(operators: dict[str, list[str]]) -> list[str]:
    return [entry for name in sorted(operators) for entry in operators[name]]


def whole_list(operators: dict[str, list[str]]) -> str:
    return f"  without {DOMAINS};\n" + clause("also", in_order(operators))


def difference(operators: dict[str, list[str]], base: dict[str, list[str]]) -> str:
    changed = {name: entries for name, entries in operators.items() if entries != base.get(name)}
    return clause("without", sorted(base.keys() - operators.keys())) + clause("also", in_order(changed))


def release_text(release: Release, previous: Release | None) -> str:
    name = f'"_ort-{release_of(release.patches[0])}-kernels"'
    options = f"family=ort, opset={release.opset}, ir={release.ir}"
    comment = f"// What loads on the CPU in ONNX Runtime {', '.join(release.patches)}.\n"
    if previous is None:
        head = f'import "types.fuse";\n\n{comment}target {name} with {options}'
        return f"{HEADER}{head} {{\n{whole_list(release.operators)}}}\n"
    base = f"ort-{release_of(previous.patches[0])}"
    head = f'import "{base}.fuse";\n\n{comment}target {name} extends "_{base}-kernels" with {options}'
    return f"{HEADER}{head} {{\n{difference(release.operators, previous.operators)}}}\n"


def read_release(text: str, previous: Release) -> Release:
    """The reverse of release_text."""
    head = re.search(r"ONNX Runtime (.*)\.\n.*opset=(\d+), ir=(\d+)", text)
    if not head:
        raise ValueError("not a file that write_kernels.py wrote")
    said: dict[str, dict[str, list[str]]] = {"without": defaultdict(list), "also": defaultdict(list)}
    for keyword, entries in re.findall(r"^  (without|also)\n([^;]*);", text, re.MULTILINE):
        for entry in re.findall(r" *(.+),\n", re.sub(r"\n {7,}", " ", entries).replace("( ", "(")):
            said[keyword][re.split(r"[ (]", entry)[0]].append(entry)
    kept = {name: entries for name, entries in previous.operators.items() if name not in said["without"]}
    return Release(head[1].split(", "), int(head[2]), int(head[3]), kept | said["also"])


def read_releases() -> dict[str, Release]:
    releases, previous = {}, Release()
    for name in sorted((path.stem.removeprefix("ort-") for path in FOLDER.glob("ort-1.*.fuse")), key=numbers):
        releases[name] = previous = read_release((FOLDER / f"ort-{name}.fuse").read_text(), previous)
    return releases


def write_releases(releases: dict[str, Release]) -> None:
    sets = "".join(f"pattern {name}() = {members.replace(' ', ' | ')};\n" for name, members in NAMED_SETS.items())
    (FOLDER / "types.fuse").write_text(f'{HEADER}import "../microsoft.fuse";\n\n{sets}')
    previous = None
    for name in sorted(releases, key=numbers):
        (FOLDER / f"ort-{name}.fuse").write_text(release_text(releases[name], previous))
        previous = releases[name]


def write_cuda(release: Release, packages: Path) -> None:
    patch = release.patches[-1]
    on_gpu, anywhere = probe(f"onnxruntime-gpu=={patch}", "probe_cuda", packages)
    (FOLDER / "ort-cuda.fuse").write_text(
        f'{HEADER}import "ort-{release_of(patch)}.fuse";\n\n'
        f"// What has a CUDA kernel in ONNX Runtime {patch}.\n"
        f'target "_cuda-kernels" with family=ort {{\n{whole_list(listed(on_gpu))}}}\n\n'
        "// What has a kernel on the GPU or loads on the CPU.\n"
        f'target "_cuda-or-cpu-kernels" extends "_ort-{release_of(patch)}-kernels" {{\n'
        f"{difference(listed(anywhere), release.operators)}}}\n"
    )


def write_openvino(packages: Path) -> None:
    version, registry = probe("openvino", "probe_openvino", packages)
    (FOLDER / "openvino.fuse").write_text(
        f'{HEADER}import "types.fuse";\n\n// What OpenVINO {version} has a conversion for.\n'
        f'target "_openvino-operators" {{\n{whole_list(listed(registry))}}}\n'
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("runtimes", nargs="*", help="every patch of some releases of ONNX Runtime, cuda, or openvino")
    parser.add_argument("--packages", type=Path, default=Path(tempfile.gettempdir(), "fusec-releases"))
    parser.add_argument("--fusec", default=FOLDER.parents[2] / "build/bin/fusec", help="the program that formats them")
    args = parser.parse_args()
    releases, patches = read_releases(), defaultdict(list)
    runtimes = args.runtimes or [*(patch for r in releases.values() for patch in r.patches), "cuda", "openvino"]
    for runtime in runtimes:
        if re.fullmatch(r"1\.\d+\.\d+", runtime):
            patches[release_of(runtime)].append(runtime)
        elif runtime not in ("cuda", "openvino"):
            parser.error(f"'{runtime}' is not cuda, openvino or a version such as 1.32.0")
    releases |= {name: probe_release(each, args.packages) for name, each in patches.items()}
    write_releases(releases)
    if "cuda" in runtimes:
        write_cuda(releases[max(releases, key=numbers)], args.packages)
    if "openvino" in runtimes:
        write_openvino(args.packages)
    subprocess.run([args.fusec, "fmt", FOLDER], check=True)


if __name__ == "__main__":
    main()
