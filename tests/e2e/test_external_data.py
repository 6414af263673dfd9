"""Side files: where they are read from, how they are written, and that no failure loses one."""

import os
import resource
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import FUSEOPT, SANITIZED, assert_same, call, fuseopt, normal, parse, run
from onnx import TensorProto

TEXT = "g (float[2,512] x) => (float[4,64] y) { a = MatMul(x, v) b = Sin(a) c = MatMul(b, w) y = Reshape(c, s) }"
FEEDS = [{"x": normal(2, 512)}]


def model_of(seed):
    return parse(TEXT, v=normal(512, 513, seed=seed), w=normal(513, 128, seed=seed), s=np.array([4, 64]))


def save(path, seed=0, location="weights.bin"):
    path.parent.mkdir(exist_ok=True)
    onnx.save(model_of(seed), path, save_as_external_data=True, location=location)
    return path


def assert_whole(path, seed=0):
    onnx.checker.check_model(path, full_check=True)
    assert_same(run(model_of(seed), FEEDS), run(path, FEEDS))


def places(path):
    tensors = onnx.load(path, load_external_data=False).graph.initializer
    return {t.name: {entry.key: entry.value for entry in t.external_data} for t in tensors if t.external_data}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def out(tmp_path):
    """An output with a side file, made from the model of seed 0. Another input lies at in/other.onnx."""
    save(tmp_path / "in/other.onnx", seed=1, location="other.bin")
    fuseopt(save(tmp_path / "in/model.onnx"), "-o", tmp_path / "out.onnx", "--external-data")
    return tmp_path / "out.onnx"


def overwrite(out, *flags, **options):
    return fuseopt(out.parent / "in/other.onnx", "-o", out, *flags, **options)


def test_offsets_are_aligned_and_small_operands_stay_inline(out):
    shutil.rmtree(out.parent / "in")
    assert_whole(out)
    found = places(out)
    assert {name: place["location"] for name, place in found.items()} == {"v": "out.onnx.data", "w": "out.onnx.data"}
    assert [int(place["offset"]) % 4096 for place in found.values()] == [0, 0]


def test_a_long_list_of_sizes_stays_inline(tmp_path):
    names = ", ".join(f"y{i}" for i in range(200))
    outputs = ", ".join(f"float[{1 + i % 2}] y{i}" for i in range(200))
    model = parse(f"g (float[300] x) => ({outputs}) {{ {names} = Split(x, sizes) }}", sizes=np.array([1, 2] * 100))
    onnx.save(model, tmp_path / "m.onnx")
    fuseopt(tmp_path / "m.onnx", "-o", tmp_path / "m.onnx", "--external-data")
    assert list(contents(tmp_path)) == ["m.onnx"]


def test_a_small_model_comes_out_as_one_file(tmp_path):
    fuseopt(save(tmp_path / "in/model.onnx"), "-o", tmp_path / "out.onnx")
    assert not places(tmp_path / "out.onnx")
    assert_whole(tmp_path / "out.onnx")


def test_more_side_files_than_descriptors(tmp_path):
    steps = " ".join(f"t{i + 1} = Pow(w{i}, t{i})" for i in range(200))
    weights = {f"w{i}": np.random.default_rng(i).uniform(0.5, 1, 300).astype(np.float32) for i in range(200)}
    model = parse(f"g (float[300] t0) => (float[300] t200) {{ {steps} }}", **weights)
    feeds = [{"t0": normal(300)}]
    expected = run(model, feeds)
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, all_tensors_to_one_file=False)
    few = lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))  # noqa: E731
    fuseopt(tmp_path / "m.onnx", "-o", tmp_path / "out.onnx", preexec_fn=few)
    assert_same(expected, run(tmp_path / "out.onnx", feeds))


@pytest.mark.parametrize("location", ["weights.bin", "model.onnx.data"])
@pytest.mark.parametrize("placement", ["--external-data", "--inline-data"])
def test_in_place(tmp_path, location, placement):
    path = save(tmp_path / "model.onnx", location=location)
    path.chmod(0o600)
    fuseopt(path, "-o", path, placement)
    assert_whole(path)
    assert path.stat().st_mode & 0o777 == 0o600


def test_running_again_gives_the_same_files(out):
    before = contents(out.parent)
    for source in (out.parent / "in/model.onnx", out):
        fuseopt(source, "-o", out, "--external-data")
        assert contents(out.parent) == before


@pytest.mark.parametrize(("placement", "files"), [("--external-data", 2), ("--inline-data", 1)])
def test_an_earlier_output_is_replaced_with_its_side_file(out, placement, files):
    overwrite(out, placement)
    assert_whole(out, seed=1)
    assert len(contents(out.parent)) == files


@pytest.mark.parametrize("keep", [shutil.copy, os.rename])
def test_the_side_file_of_another_model_is_kept(out, keep):
    backup = out.with_name("backup")
    keep(out, backup)
    overwrite(out, "--external-data")
    assert_whole(out, seed=1)
    assert_whole(backup)


def test_an_unrelated_file_is_not_overwritten(tmp_path):
    (tmp_path / "out.onnx.data").write_text("mine")
    fuseopt(save(tmp_path / "in/model.onnx"), "-o", tmp_path / "out.onnx", "--external-data")
    assert_whole(tmp_path / "out.onnx")
    assert (tmp_path / "out.onnx.data").read_text() == "mine"


def file_size_limit(size):
    def apply():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    return apply


@pytest.mark.parametrize("placement", ["--external-data", "--inline-data"])
@pytest.mark.parametrize("room", [0, 1_200_000])
def test_a_full_disk_loses_nothing(out, placement, room):
    before = contents(out.parent)
    # Python ignores SIGXFSZ, so a write past the limit fails as on a full disk.
    done = overwrite(out, placement, status=1, preexec_fn=file_size_limit(room), restore_signals=False)
    assert f"{out}: cannot write" in done.stderr
    assert contents(out.parent) == before


@pytest.mark.parametrize("step", ["write:when=2", "linkat:when=1", "linkat:when=2", "/^rename", "/^unlink"])
def test_a_kill_at_any_step_leaves_a_whole_model(out, step):
    name, _, when = step.partition(":")
    inject = f"inject={name}:signal=KILL" + (f":{when}" if when else "")
    command = ["strace", "-o", os.devnull, "-e", inject, FUSEOPT, out.parent / "in/other.onnx", "-o", out]
    call(*command, "--external-data", status=-signal.SIGKILL)
    assert_whole(out, seed=int("unlink" in step))


def test_an_unwritable_folder_loses_nothing():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        path, program = save(folder / "model.onnx"), shutil.copy(FUSEOPT, folder)
        before = contents(folder)
        for entry in [*folder.iterdir(), folder]:
            entry.chmod(0o555)
        user = {"user": 65534} if os.geteuid() == 0 else {}
        assert "Permission denied" in call(program, path, "-o", path, status=1, **user).stderr
        assert contents(folder) == before


def test_a_pipe_is_written_to_and_not_replaced(out):
    pipe, copy = out.with_name("pipe"), out.with_name("copy.onnx")
    os.mkfifo(pipe)
    with copy.open("wb") as sink, subprocess.Popen(["timeout", "60", "cat", pipe], stdout=sink):
        fuseopt(out, "-o", pipe)
    assert pipe.is_fifo()
    assert_whole(copy)


def test_a_hugging_face_cache_is_read_and_its_blobs_are_left_alone(tmp_path):
    blobs, snapshot = tmp_path / "blobs", tmp_path / "snapshots/main/onnx"
    save(blobs / "model.onnx", location="model.onnx_data")
    snapshot.mkdir(parents=True)
    for name, digest in [("model.onnx", "0a1b"), ("model.onnx_data", "2c3d")]:
        (blobs / name).rename(blobs / digest)
        (snapshot / name).symlink_to(f"../../../blobs/{digest}")
    before = contents(blobs)
    for target in (tmp_path / "out.onnx", snapshot / "model.onnx"):
        fuseopt(snapshot / "model.onnx", "-o", target, "--external-data")
        assert_whole(target)
    assert contents(blobs) == before


def test_past_two_gibibytes_data_goes_external_in_little_memory(tmp_path):
    rows, columns = 2**15, 2**14 + 1
    size, source, target = rows * columns * 4, tmp_path / "in.onnx", tmp_path / "out.onnx"
    model = parse(f"g (float[1,{rows}] x) => (float[1,{columns}] y) {{ y = MatMul(x, w) }}")
    weight = model.graph.initializer.add(name="w", data_type=TensorProto.FLOAT, dims=[rows, columns])
    weight.data_location = TensorProto.EXTERNAL
    weight.external_data.add(key="location", value="in.bin")
    source.write_bytes(model.SerializeToString())
    with (tmp_path / "in.bin").open("wb") as data:
        data.seek(size - 4)
        data.write(b"last")
    assert "2 GiB" in fuseopt(source, "-o", target, "--inline-data", status=1).stderr

    little = None if SANITIZED else lambda: resource.setrlimit(resource.RLIMIT_DATA, (64 << 20, 64 << 20))
    fuseopt(source, "-o", target, preexec_fn=little)
    assert places(target) == {"w": {"location": "out.onnx.data", "offset": "0", "length": str(size)}}
    with (tmp_path / "out.onnx.data").open("rb") as data:
        (tmp_path / "out.onnx.data").unlink()
        data.seek(size - 8)
        assert data.read() == b"\0\0\0\0last"
