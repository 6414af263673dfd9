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


def sections(text, *flags):
    """The lines of a rule's explanation, by the first word of their title."""
    head, *parts = fusec(text, "--explain", "--rule", "r", *flags).stdout.split("\n\n")
    found = {re.match(r" *(\w+)", part)[1]: [line[4:] for line in part.splitlines()[1:]] for part in parts}
    return {"head": head.splitlines(), **found}


def test_it_leads_with_the_pattern_in_the_rule_s_own_names():
    text = """pattern scaled(v, k) { t = Tanh(v); where k > 0; return t * k; }
        // Caps. Really.
        rule r(x, y0: float, c: scalar) {
          h = Softmax(x - y0 / (1 + Exp(x)), axis=-1);
          y = scaled(h + x, c) | Relu(h);
          where rank(x) == 2;
          y => x;
        }"""
    found = sections(text, "--no-stdlib")
    assert list(found) == ["head", "Pattern", "Spellings", "Conditions", "Arms", "Targets", "In", "Steps"]
    assert found["head"][1] == "  Caps. (my.fuse:3)"
    assert found["Pattern"] == [
        "y = one of",
        "├─ scaled(h + x, c)",
        "└─ Relu(h)",
        "scaled(h + x, c) = t * c",
        "h = Softmax with axis=-1, of",
        "└─ the sum of",
        "   ├─ x",
        "   └─ minus y0 / (1 + Exp(x))",
        "t = Tanh(h + x)",
    ]
    assert found["Conditions"] == ["x, y0: float", "c: scalar", "rank(x) == 2", "c > 0"]


def test_an_argument_keeps_its_brackets():
    text = "pattern twice(v) = 2 * v;" + rule("twice(Relu(x) + x)")
    assert sections(text, "--no-stdlib")["Pattern"][-1] == "twice(Relu(x) + x) = 2 * (Relu(x) + x)"


def test_the_spellings_are_counted_and_described():
    assert sections(rule("0.5 * x * (1 + Erf(x / sqrt(2)))"))["Spellings"][0] == "At least 72 graphs match."
    said = sections(rule("f(Max(x, Cast?(b, to=_)))", params="x, b: any, f: op(Relu, Erf)"))["Spellings"]
    assert {
        "The operands of Max may be in either order.",
        "The model may lack the Cast.",
        "f may be Relu | Erf.",
    } < set(said)


def outcomes(text):
    lines = sections(text)["Targets"]
    return {
        name: outcome.strip()
        for names, outcome in zip(lines[::2], lines[1::2], strict=True)
        for name in names[:-1].split(", ")
    }


def test_it_says_what_each_target_gets():
    found = outcomes(
        """target old extends onnx with opset=13 {}
        target chip { without Gelu; also ms.Gelu; }
        rule r(x: float) { y = Relu(x); y => Erf(x) if target.tensorrt; y => ms.Gelu(x); y => Gelu(x); }"""
    )
    assert found["onnx"] == "arm 3, with Gelu"
    assert found["ort"] == found["ort-1.20 to ort-1.32"] == "arm 2, with ms.Gelu; or else arm 3, with Gelu"
    assert found["tensorrt"] == "arm 1, with Erf; or else arm 3, with Gelu"
    assert found["chip"] == "arm 2, with ms.Gelu"
    assert found["old"].startswith("nothing: ")


def test_an_internal_operator_is_followed_with_its_attributes():
    found = outcomes(rule("Relu(x)", 'internal.Gelu(x, approximate="tanh")'))
    assert (found["onnx"], found["ort"]) == ("arm 1, which becomes Gelu", "arm 1, which becomes ms.FastGelu or Gelu")


def test_the_steps_have_readable_names_and_the_tree_names_the_company():
    first = rule("Erf(Relu(x) | Tanh(x))", "x", where="rank(x) == 2")
    found = sections(first + headed("s(x)", "y = Erf(Neg(x)); y => x;"), "--no-stdlib")
    assert found["In"] == ["at Erf: with s"]
    assert [" ".join(line.split()[1:]) for line in found["Steps"] if "default" not in line] == [
        "my.fuse:2 root y is the node's output",
        "my.fuse:2 producer y comes from the Erf node Erf1",
        "my.fuse:2 choice operand 0 of Erf1 is Relu(x)",
        "my.fuse:2 producer operand 0 of Erf1 comes from the Relu node Relu1",
        "my.fuse:2 bind x is operand 0 of Relu1",
        "my.fuse:2 or operand 0 of Erf1 is Tanh(x)",
        "my.fuse:2 producer operand 0 of Erf1 comes from the Tanh node Tanh1",
        "my.fuse:2 bind x is operand 0 of Tanh1",
        "my.fuse:3 guard rank(x) == 2",
        "my.fuse:4 arm 1 y => x;",
    ]
    assert not re.search(r"\bt\d+\b", call(FUSEC, "--explain", "--rule", "layer_norm").stdout)


def test_the_c_of_one_rule_is_what_the_build_compiles(work):
    text = rule("Erf(x)") + headed("s(x)", "y = Tanh(x); y => x;")
    printed = fusec(text, "--explain", "--c", "--rule", "r").stdout
    fusec(text, "-o", "c")
    assert "OP_Erf" in printed and "OP_Tanh" not in printed and printed in (work / "c/matchers/own.my.c").read_text()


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
