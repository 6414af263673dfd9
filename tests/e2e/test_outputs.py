"""Where the model and the report may go, and that a failed run leaves the earlier ones."""

import json
import os
import re
import socket
import subprocess

import onnx
import pytest
from harness import FUSEOPT, call, fuseopt, normal, parse

TEXT = "g (float[2,512] x) => (float[2,8] y) { a = Identity(x) y = MatMul(a, w) }"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The current folder, with an input that has a side file, and an earlier output and report."""
    monkeypatch.chdir(tmp_path)
    onnx.save(parse(TEXT, w=normal(512, 8)), "in.onnx", save_as_external_data=True, location="weights.bin")
    (tmp_path / "out.onnx").write_text("the earlier model")
    (tmp_path / "report.json").write_text("the earlier report")
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def start(*flags, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    return subprocess.run([FUSEOPT, "in.onnx", *flags], check=False, timeout=60, **streams)


def plain_output():
    fuseopt("in.onnx", "-o", "plain.onnx")
    with open("plain.onnx", "rb") as file:
        return file.read()


@pytest.mark.parametrize("flag", ["-o", "--report"])
@pytest.mark.parametrize("name", ["weights.bin", "./here/weights.bin", "soft", "hard"])
def test_the_inputs_side_file_is_no_output(folder, flag, name):
    os.symlink(".", "here")
    os.symlink("weights.bin", "soft")
    os.link("weights.bin", "hard")
    before = contents(folder)
    done = fuseopt("in.onnx", "-o", "out.onnx", flag, name, status=1)
    assert f"{name}: writing there would overwrite the input's external data" in done.stderr
    assert contents(folder) == before


@pytest.mark.parametrize("name", ["in.onnx", "weights.bin"])
def test_a_stream_may_not_lead_into_the_input(folder, name):
    before = contents(folder)
    with open(name, "ab") as stdout:
        assert start("-o", "/dev/stdout", stdout=stdout).returncode == 1
    assert contents(folder) == before


@pytest.mark.parametrize("report", ["here/new.onnx", "dangling", "new.onnx.data", "here/new.onnx.1.data"])
def test_the_report_keeps_clear_of_the_new_model(folder, report):
    os.symlink(".", "here")
    os.symlink("new.onnx", "dangling")
    before = contents(folder)
    done = fuseopt("in.onnx", "-o", "new.onnx", "--external-data", "--report", report, status=1)
    assert "would overwrite the output" in done.stderr and contents(folder) == before


@pytest.mark.parametrize("report", ["missing/report.json", ".", "/dev/full", ""])
def test_a_report_that_cannot_be_written_leaves_the_earlier_model(folder, report):
    before = contents(folder)
    assert (
        "cannot write" in fuseopt("in.onnx", "-o", "out.onnx", "--external-data", "--report", report, status=1).stderr
    )
    assert contents(folder) == before


def test_a_summary_that_cannot_be_written_leaves_the_earlier_files(folder):
    before = contents(folder)
    with open("/dev/full", "wb") as full:
        done = start("-o", "out.onnx", "--report", "report.json", stdout=full)
        assert start("--list", stdout=full).returncode == 1
    assert done.returncode == 1 and b"standard output: cannot write" in done.stderr
    assert start("-o", "out.onnx", preexec_fn=lambda: os.close(1)).returncode == 1
    assert contents(folder) == before


def test_a_reader_of_the_summary_may_leave_early(folder):
    reader, writer = os.pipe()
    os.close(reader)
    assert start("-o", "out.onnx", stdout=writer).returncode == 0
    os.close(writer)
    assert (folder / "out.onnx").read_bytes() == plain_output()


@pytest.mark.parametrize("report", ["report.json", "new.json"])
@pytest.mark.parametrize("step", ["fsync:when=1", "fsync:when=2", "linkat:when=2", "linkat:when=3", "the model"])
def test_a_failure_at_any_step_leaves_the_earlier_files(folder, step, report):
    before = contents(folder)
    command = ["strace", "-o", os.devnull, FUSEOPT, "in.onnx", "-o", "out.onnx", "--external-data", "--report", report]
    if step == "the model":
        # An earlier report is exchanged, by another call.
        command[3:3] = ["-e", f"inject=/^rename(at)?$:error=EIO:when={1 if report in before else 2}"]
    else:
        command[3:3] = ["-e", "inject={}:error=EIO:{}".format(*step.split(":"))]
    untraced = {**os.environ, "LSAN_OPTIONS": "detect_leaks=0"}  # the leak check needs ptrace for itself
    assert "Input/output error" in call(*command, status=1, env=untraced).stderr
    assert contents(folder) == before


def test_only_files_that_replace_others_are_synced():
    def steps(*flags):
        command = ["strace", "-e", "trace=fsync,/^rename,/^unlink", FUSEOPT, "in.onnx", "-o", "new.onnx", *flags]
        traced = call(*command, env={**os.environ, "LSAN_OPTIONS": "detect_leaks=0"}).stderr
        return re.findall(r"^(fsync|rename|unlink)", traced, re.MULTILINE)

    assert steps("--external-data") == ["rename"]
    assert steps() == ["fsync", "rename", "fsync", "unlink"]  # the model; the folder, before the side file goes
    assert steps("--external-data") == ["fsync", "fsync", "fsync", "rename"]  # both files, and the folder


def test_a_link_to_the_report_is_followed(folder):
    os.symlink("report.json", "link")
    fuseopt("in.onnx", "-o", "out.onnx", "--report", "link")
    assert json.loads((folder / "report.json").read_text())["nodes"] == {"before": 2, "after": 1}
    assert set(contents(folder)) == {"in.onnx", "weights.bin", "out.onnx", "report.json", "link"}


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "link"])
def test_standard_output_gets_the_model_alone(folder, name):
    os.symlink("/dev/stdout", "link")
    done = start("-o", name, "--profile", "--why-not", "gelu")
    assert done.stdout == plain_output() and b"2 -> 1 nodes" in done.stderr
    with open("redirected", "wb") as file:
        assert start("-o", name, stdout=file, stderr=subprocess.STDOUT).returncode == 0
    assert (folder / "redirected").read_bytes() == plain_output()


def test_standard_output_may_be_a_socket():
    ours, theirs = socket.socketpair()
    with ours, ours.makefile("rb") as received:
        with theirs:
            assert start("-o", "/dev/stdout", stdout=theirs).returncode == 0
        assert received.read() == plain_output()


def test_standard_output_gets_the_report_alone():
    done = start("-o", "out.onnx", "--report", "/dev/stdout")
    assert json.loads(done.stdout)["nodes"]["after"] == 1 and b"2 -> 1 nodes" in done.stderr
    assert start("-o", "/dev/stdout", "--report", "/dev/fd/1").returncode == 2


def test_everything_may_be_thrown_away():
    done = start("-o", os.devnull, "--report", os.devnull, stdout=subprocess.DEVNULL)
    assert (done.returncode, done.stderr) == (0, b"")
