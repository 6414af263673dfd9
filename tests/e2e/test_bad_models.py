"""A bad model gets one line that names the file and the cause, within a cap on memory and time."""

import os
import resource

import pytest
from harness import SANITIZED, fuseopt, normal, parse
from onnx import TensorProto

SUM = "g (float[4] x) => (float[4] y) { y = Add(x, w) }"
GOOD = parse(SUM, w=normal(4)).SerializeToString()
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"


def cap_resources():
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))


@pytest.fixture
def refusal(tmp_path):
    def refuse(content, *flags):
        source, target = tmp_path / "bad.onnx", tmp_path / "out.onnx"
        if content is not None:
            source.write_bytes(content if isinstance(content, bytes) else content.SerializeToString())
        before = set(tmp_path.iterdir())
        (line,) = fuseopt(source, "-o", target, *flags, status=1, preexec_fn=cap_resources).stderr.splitlines()
        assert line.count(str(source)) == 1
        assert set(tmp_path.iterdir()) == before
        return line.replace(str(source), "")

    return refuse


def field(number, payload):
    """A length-delimited protobuf field, with its length padded to four bytes."""
    length = [len(payload) >> shift & 0x7F | (0x80 if shift < 21 else 0) for shift in (0, 7, 14, 21)]
    return bytes([number << 3 | 2, *length]) + payload


def nested_graphs(depth):
    graph = b""
    for _ in range(depth):
        graph = field(1, field(4, b"Op") + field(5, field(1, b"g") + field(6, graph) + b"\xa0\x01\x05"))
    return b"\x08\x08" + field(8, b"\x10\x11") + field(7, graph)


FILES = {
    "empty": b"",
    "Git LFS pointer": LFS_POINTER,
    "zip archive": b"PK\3\4" + bytes(30),
    "web page": b"<!DOCTYPE html>",
    "not an ONNX model": b"Some plain text.\n",
    "runs past the end": GOOD[:30],
    "no opset is imported": GOOD[: GOOD.rindex(b"\x42\x04")],
    "it has no graph": b"\x08\x08",
    "invalid wire type": GOOD + b"\x0f",
    "ModelProto.graph has the wrong wire type": b"\x38\x01",
    "ModelProto.graph is given twice": GOOD * 10_000,
    "NUL": GOOD.replace(b"Add", b"A\0d"),
    "subgraphs are nested more than 64 deep": nested_graphs(65),
    "messages are nested more than 256 deep": nested_graphs(3000),
}


@pytest.mark.parametrize("cause", FILES)
def test_damaged_files(refusal, cause):
    assert cause in refusal(FILES[cause])


def test_the_deepest_nesting_allowed_is_read(tmp_path):
    (tmp_path / "deep.onnx").write_bytes(nested_graphs(64))
    fuseopt(tmp_path / "deep.onnx", "-o", tmp_path / "out.onnx")


@pytest.mark.parametrize(
    ("make", "cause"),
    [(str, "No such file"), (os.mkdir, "the folder has no .onnx file"), (os.mkfifo, "not a regular file")],
)
def test_what_is_not_a_file(refusal, tmp_path, make, cause):
    make(tmp_path / "bad.onnx")
    assert cause in refusal(None)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("a = Neg(y) y = Neg(a)", "cycle"),
        ("y = Add(x, y)", "cycle"),
        ("y = If(x) <then_branch = t () => (float[4] a) { a = Neg(y) }>", "cycle"),
        ("y = Neg(x) y = Abs(x)", "'y' is defined twice"),
        ("x = Neg(y) y = Constant<value_int = 1>()", "'x' is defined twice"),
        ("y = Neg(z)", "'z' is read by a Neg node but never defined"),
        ("z = Neg(x)", "output 'y' is never defined"),
    ],
)
def test_broken_graphs(refusal, body, cause):
    assert cause in refusal(parse(f"g (float[4] x) => (float[4] y) {{ {body} }}"))


def test_a_name_cannot_break_the_line(refusal):
    assert "\\x0a" in refusal(GOOD.replace(b"\x0a\x01w", b"\x0a\x01\n"))


def test_a_training_model(refusal):
    model = parse(SUM, w=normal(4))
    model.training_info.add()
    assert "training_info" in refusal(model)


def with_weight(**fields):
    model = parse(SUM)
    model.graph.initializer.add(**{"name": "w", "data_type": TensorProto.FLOAT, "dims": [4], **fields})
    return model


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"raw_data": bytes(15)}, "holds 15 bytes, but its shape needs 16"),
        ({"float_data": [1] * 5}, "holds 20 bytes, but its shape needs 16"),
        ({"double_data": [1, 2]}, "the field of another type"),
        ({"dims": [2**40]}, "holds 0 bytes"),
        ({"dims": [-4]}, "negative or overflowing"),
        ({"dims": [2**32, 2**32]}, "negative or overflowing"),
        ({"data_type": 0}, "no element type"),
        ({"data_type": TensorProto.STRING, "string_data": [b"a"]}, "holds 1 strings"),
    ],
)
def test_broken_tensors(refusal, fields, cause):
    assert cause in refusal(with_weight(**fields))


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({}, "without a location"),
        ({"location": "gone.bin"}, "'gone.bin': No such file"),
        ({"location": "."}, "external data '.'"),
        ({"location": "../{outside.name}"}, "outside the model's folder"),
        ({"location": "{outside}"}, "outside the model's folder"),
        ({"location": "link.bin"}, "a symbolic link leads outside"),
        ({"location": "pointer.bin"}, "Git LFS pointer"),
        ({"location": "w.bin", "offset": "1"}, "out of range"),
        ({"location": "w.bin", "offset": str(2**63 - 1), "length": "16"}, "out of range"),
        ({"location": "w.bin", "offset": "-1"}, "invalid offset or length"),
        ({"location": "w.bin", "length": "many"}, "invalid offset or length"),
        ({"location": "w.bin", "length": "8"}, "holds 8 bytes, but its shape needs 16"),
    ],
)
def test_broken_external_data(refusal, tmp_path, entries, cause):
    outside = tmp_path.with_suffix(".bin")
    for path, content in [
        (outside, bytes(16)),
        (tmp_path / "w.bin", bytes(16)),
        (tmp_path / "pointer.bin", LFS_POINTER),
    ]:
        path.write_bytes(content)
    (tmp_path / "link.bin").symlink_to(outside)
    listed = [{"key": key, "value": value.format(outside=outside)} for key, value in entries.items()]
    assert cause in refusal(with_weight(data_location=TensorProto.EXTERNAL, external_data=listed))


def calling(*bodies):
    """The graph calls f0; body i is that of function fi."""
    header = '<domain: "l", opset_import: ["": 17, "l": 1]>'
    functions = "\n".join(f"{header} f{i} (x) => (y) {{ {body} }}" for i, body in enumerate(bodies))
    return parse(f"g (float[4] x) => (float[4] y) {{ y = l.f0(x) }}\n{functions}", imports={"l": 1})


@pytest.mark.parametrize("flags", [[], ["--keep-functions"]])
def test_recursive_functions(refusal, flags):
    assert "'f0' is recursive" in refusal(calling("y = l.f1(x)", "y = l.f0(x)"), *flags)


def test_calls_nested_too_deep(refusal):
    assert "more than 128 deep" in refusal(calling(*(f"y = l.f{i + 1}(x)" for i in range(128)), "y = Neg(x)"))


def test_calls_that_double_at_each_level(refusal):
    bodies = [f"t = l.f{i + 1}(x) y = l.f{i + 1}(t)" for i in range(60)]
    assert "inlining functions would make more than" in refusal(calling(*bodies, "y = Neg(x)"))


def test_inlining_that_nests_subgraphs_too_deep(refusal):
    bodies = [f"y = If(x) <then_branch = t () => (float[4] a) {{ a = l.f{i + 1}(x) }}>" for i in range(65)]
    assert "nests subgraphs more than 64 deep" in refusal(calling(*bodies, "y = Neg(x)"))
