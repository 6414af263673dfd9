"""fusec --explain, as text and as pictures."""

import re
import subprocess
from xml.etree import ElementTree

import pytest
from authoring import HOSTILE, HOSTILE_RULES, LIBRARY, SWIGLU, fusec, headed, rule
from harness import EXPORTS, FUSEC, call, optimize

pytestmark = pytest.mark.usefixtures("work")


def drawn_texts(dot):
    done = subprocess.run(["dot", "-Tsvg"], input=dot, capture_output=True, text=True, check=True)
    assert done.stderr == ""
    pictures = [ElementTree.fromstring("<?xml" + text) for text in done.stdout.split("<?xml")[1:]]
    return [[text.text for text in picture.iterfind(".//{*}text")] for picture in pictures]


def test_any_text_stays_text_in_a_picture():
    rule_picture, tree = drawn_texts(fusec(HOSTILE_RULES, "--explain", "--dot", "--no-stdlib").stdout)
    assert {"rule main", "Concat", "own.Tag", f'm="{HOSTILE}"'} < set(rule_picture)
    assert tree == ["stage custom", "Relu", "operand 0 is Concat", "main"]


def test_every_library_rule_is_explained_and_drawn():
    names = sorted(optimize(EXPORTS[0]).report["rules"])
    assert sorted(re.findall(r"^(\w+)   stage", call(FUSEC, "--explain", *LIBRARY).stdout, re.M)) == names
    pictures = drawn_texts(call(FUSEC, "--explain", "--dot", *LIBRARY).stdout)
    assert sorted(text[5:] for texts in pictures for text in texts if re.fullmatch(r"rule \w+", text)) == names


def test_explain_shows_choices_guards_arms_and_sharing():
    first = rule("Erf(Relu(x) | Tanh(x))", "x", where="rank(x) == 2")
    text = fusec(first + headed("s(x)", "y = Erf(Neg(x)); y => x;"), "--explain", "--no-stdlib", "--rule", "r").stdout
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert lines[:2] == ["r stage custom root Erf", "shares [Erf] with s"]
    steps = [line.split(" ", 1)[1] for line in lines[2:]]
    assert [step for step in steps if step.split()[1] in ("choice", "or", "guard", "arm")] == [
        "my.fuse:2 choice t4 is Relu(x)",
        "my.fuse:2 or t4 is Tanh(x)",
        "my.fuse:3 guard rank(x) == 2",
        "my.fuse:4 arm 1 y => x;",
    ]


def test_a_library_file_is_named_by_its_path_in_the_library():
    assert " recognize/norm.fuse:" in call(FUSEC, "--explain", "--rule", "layer_norm", SWIGLU).stdout


def test_a_target_is_shown_with_all_that_it_inherits():
    text = """pattern floats() = float | double;
        target "_base" with opset=18, ir=9, family=acme { only Relu, Cos(floats()) since 7 before 22, ai.onnx.ml.*; }
        target "_other" with opset=15 { limit Softmax(x, axis=a)  // the last
                                          where a == -1; }
        // A chip. It is small.
        target chip extends "_base", "_other" with portable=onnx, runtime="Acme", release="2.1" { avoid Erf; }"""
    shown = fusec(text, "--explain", "--target", "chip").stdout
    assert [" ".join(line.split()) for line in shown.splitlines() if line] == [
        "target chip A chip.",
        "opset up to 15",
        "ir up to 9",
        "lower on",
        "family acme",
        "portable onnx",
        "runtime Acme 2.1",
        "from _base (my.fuse:2)",
        "my.fuse:2 only Relu, Cos(float | double) since 7 before 22, ai.onnx.ml.*",
        "from _other (my.fuse:3)",
        "my.fuse:3 limit Softmax(x, axis=a) where a == -1",
        "from chip (my.fuse:6), which extends _base, _other",
        "my.fuse:6 avoid Erf",
    ]


def test_a_library_target_is_shown_without_a_file():
    assert "also Cos(" in call(FUSEC, "--explain", "--target", "ort-1.22").stdout
