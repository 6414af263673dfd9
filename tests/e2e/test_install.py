"""Each way of installing gives a product that works from an empty place, away from the checkout."""

import os
import re
import shutil
import sys
import sysconfig

import onnx
import pytest
from harness import BUILD, MODELS, ROOT, call, count_ops


@pytest.fixture
def work(tmp_path, monkeypatch):
    """The current folder, with a model and the examples in it."""
    for path in (MODELS / "llama-script17.onnx", ROOT / "examples/swiglu.fuse", ROOT / "examples/embed.c"):
        shutil.copy(path, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path


def ops_after(program):
    call(program, "llama-script17.onnx", "-o", "out.onnx")
    return count_ops(onnx.load("out.onnx"))


def try_programs(folder):
    assert ops_after(folder / "fuseopt")["RMSNormalization"] == 5
    call(folder / "fusec", "test", "swiglu.fuse")
    call(folder / "fusec", "build", "swiglu.fuse", "-o", "myopt")
    assert ops_after("./myopt")["SwiGLU"] == 2


def files_in(folder):
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    return folder


@pytest.fixture(scope="module")
def prefix(packages, tmp_path_factory):
    folder = tmp_path_factory.mktemp("deb")
    call("dpkg-deb", "--extract", *packages.glob("*.deb"), folder)
    return folder / "usr"


def test_the_deb_works(prefix, work):
    try_programs(prefix / "bin")


def test_the_tarball_and_cmake_install_hold_the_same_files(packages, prefix, work):
    shutil.unpack_archive(*packages.glob("*.tar.gz"), work / "tar")
    call("cmake", "--install", BUILD, "--prefix", work / "a place")
    assert files_in(*(work / "tar").iterdir()) == files_in(work / "a place") == files_in(prefix)
    try_programs(work / "a place/bin")


def test_nothing_refers_to_the_checkout(prefix):
    places = [os.fsencode(f"{place}/") for place in (ROOT, BUILD)]
    assert [name for name in files_in(prefix) if any(place in (prefix / name).read_bytes() for place in places)] == []


def test_the_deb_needs_only_the_c_library(packages):
    assert re.fullmatch(r"libc6 \(.*\)\n", call("dpkg-deb", "--field", *packages.glob("*.deb"), "Depends").stdout)


@pytest.mark.parametrize("name", ["fusec", "fuseopt"])
def test_man_pages_render(prefix, name):
    done = call("groff", "-man", "-ww", "-Tutf8", "-P-cbu", prefix / f"share/man/man1/{name}.1")
    assert "SYNOPSIS" in done.stdout and done.stderr == ""


def test_libfusec_shows_only_its_header(prefix):
    shown = call("nm", "--extern-only", "--defined-only", "--format=just-symbols", prefix / "lib/libfusec.a").stdout
    assert set(shown.split()) == set(re.findall(r"(fusec_\w+)\(", (prefix / "include/fusec.h").read_text()))


def test_the_c_example_with_pkg_config(prefix, work):
    flags = call("pkg-config", "--cflags", "--libs", prefix / "lib/pkgconfig/fusec.pc").stdout.split()
    call("cc", "-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "embed.c", *flags, "-o", "embed")
    assert "nodes became" in call("./embed", "llama-script17.onnx", "out.onnx").stdout
    assert "Softmax" not in count_ops(onnx.load("out.onnx"))
    assert "missing.onnx" in call("./embed", "missing.onnx", "out.onnx", status=1).stderr
    call("cc", "-shared", "-fPIC", "embed.c", *flags, "-o", "embed.so")


def test_the_cmake_package(prefix, work):
    (work / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.25)
        project(user C)
        find_package(fusec 0.1 REQUIRED)
        add_executable(embed embed.c)
        target_link_libraries(embed PRIVATE fusec::libfusec)
        fusec_add_optimizer(myopt PATTERNS swiglu.fuse)
    """)
    call("cmake", "-S", ".", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    call("cmake", "--build", "build")
    assert "nodes became" in call("build/embed", "llama-script17.onnx", "out.onnx").stdout
    assert ops_after("build/myopt")["SwiGLU"] == 2


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The checkout's files as they are now, committed or not, in a repository of their own."""
    folder = tmp_path_factory.mktemp("repository")
    listed = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Snapshot"]):
        call("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *command, cwd=folder)
    return folder


def try_python_package(requirement, work):
    """Installs into a new environment, which borrows only onnx and ONNX Runtime from this one."""
    call(sys.executable, "-m", "venv", "--without-pip", "venv")
    programs = work / "venv/bin"
    call(sys.executable, "-m", "pip", "--python", programs / "python", "install", "--no-deps", requirement, timeout=900)
    (site,) = work.glob("venv/lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    try_programs(programs)
    script = "import fusec; fusec.optimize('llama-script17.onnx', 'py.onnx', patterns=['swiglu.fuse'], verify=True, "
    call(programs / "python", "-c", script + "options=['--functions'])")
    assert count_ops(onnx.load("py.onnx"))["SwiGLU"] == 2
    assert "agree" in call(programs / "fusec-verify", "llama-script17.onnx", "py.onnx").stdout


def test_the_wheel_from_a_git_url(repository, work):
    """`pip install`, of a folder or a URL, builds this same wheel, but for the C optimizer, which takes a minute."""
    unoptimized = "--config-settings=cmake.build-type=None"
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", unoptimized, f"git+{repository.as_uri()}", timeout=900)
    (wheel,) = work.glob("fusec-*-py3-none-*.whl")
    try_python_package(wheel, work)
