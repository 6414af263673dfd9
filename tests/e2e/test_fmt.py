"""fusec fmt."""

import os
import random
import re
import resource
import signal
from pathlib import Path

import pytest
from authoring import HOSTILE_RULES, LIBRARY, fusec
from harness import FUSEC, ROOT, call

pytestmark = pytest.mark.usefixtures("work")

SAMPLES = [*ROOT.glob("examples/*.fuse"), *ROOT.glob("tests/e2e/*/*.fuse"), *ROOT.glob("tests/released/*/*.fuse")]
TOKEN = re.compile(
    r'//.*|"(?:[^"\\]|\\.)*"|[A-Za-z_]\w*(?:\.\w+)*(?:\.\*)?|\d+(?:\.\d+)?(?:e-?\d+)?|\.\.\.|[=<>!]=|[=-]>|\S'
)

TIDY = """\
import "common.fuse";

domain npu = "com.example" with version=2;

// A comment stays above its declaration.
op npu.Dense(x: T[Rows..., K], w?: T[K,N]) {relu: int = 0} -> (y: T[...]) where K % 4 == 0;

rule r(x: any, xs...: float, f?: op(Relu, Tanh), c?: scalar = -1) in basic with default=off {
  a, _ = Split(x, split=[1,2], axis=-1);  // beside

  // On its own.
  y: (float | double)[_,4] = Cast?(f(a), to=_) * -c - sum(xs...) | Concat(Relu(xs)..., ...);
  where not (c < 0) and shape(x)[[0, 1]] in [[1, 2]];
  y => npu.Dense(x, relu=has(f)) if c != 0;
  // At the end.
}

target small extends onnx with opset=13 {
  also ms.*, Cos(float) -> (float) since 7;
  limit y, z = Softmax(x, axis=a) where a == -1;
}

target "empty" {}

// The last word.
"""


def formatted(text):
    assert fusec(text, "fmt").stdout == ""
    return Path("my.fuse").read_bytes().decode()


def test_the_library_and_the_examples_are_formatted():
    call(FUSEC, "fmt", "--check", ROOT / "patterns", ROOT / "examples")


def respaced(text, space):
    """The same tokens, comments and blank lines, with `space()` between the tokens of each line."""
    return "\n".join("".join(space() + token for token in TOKEN.findall(line)) for line in text.split("\n"))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: respaced(text, lambda: " "),
        lambda text: respaced(text, lambda: "\t  "),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n\n" + text.replace("\n\n", "  \n\n\n\n").rstrip(),
        lambda text: text.replace(", ", ",\n").replace("{\n", "{").replace("}\n\nt", "}t"),
    ],
    ids=["as it is", "spaces", "tabs", "CRLF and BOM", "blank lines", "line breaks"],
)
def test_there_is_one_layout(change):
    assert formatted(change(TIDY)) == TIDY


def test_a_long_line_breaks_at_its_loosest_joints():
    name = "a_name_that_is_rather_long"
    text = "pattern p(v) = Relu(v) if has(v) else Tanh(v) + Erf(v) if rank(v) > 2 else v;".replace("v", name)
    assert formatted(text).splitlines() == [
        f"pattern p({name}) = Relu({name}) if has({name})",
        f"    else Tanh({name}) + Erf({name}) if rank({name}) > 2",
        f"    else {name};",
    ]


def test_a_last_comma_gives_each_item_a_line():
    assert formatted("rule r(a,b:float,c:int,){where a,b,;y=>[1,\n// why\n];}").splitlines() == [
        "rule r(",
        "    a, b: float,",
        "    c: int,",
        ") {",
        "  where",
        "      a,",
        "      b,",
        "  ;",
        "  y => [",
        "      1,",
        "      // why",
        "  ];",
        "}",
    ]


def test_a_comment_may_stand_anywhere_and_formatting_settles(work):
    """Seeded: comments, line breaks and blank lines go between the tokens of real files."""
    chance, before = random.Random(0), {}
    gaps = [" "] * 30 + ["\n", "\n\n", " // é beside\n", "\n// above\n", "\n\n  // apart\n\n"]
    for index, path in enumerate([*SAMPLES, *LIBRARY[::5]]):
        before[work / f"{index}.fuse"] = respaced(path.read_text(), lambda: chance.choice(gaps))
    for path, text in before.items():
        path.write_text(text)
    call(FUSEC, "fmt", work)
    call(FUSEC, "fmt", "--check", work)
    for path, text in before.items():
        assert TOKEN.findall(path.read_text()) == [token.rstrip() for token in TOKEN.findall(text)]


@pytest.mark.parametrize("text", [HOSTILE_RULES, "pattern p(v) = [1. ..., - -v, v-1];\n", "", "//"])
def test_tokens_do_not_run_together_and_text_stays(text):
    assert TOKEN.findall(formatted(text)) == TOKEN.findall(text)


def test_check_names_the_first_line_that_would_change_and_writes_nothing():
    untidy = TIDY.replace("version=2", "version = 2")
    assert fusec(untidy, "fmt", "--check", status=1).stderr == "fusec: my.fuse:3: not formatted\n"
    assert Path("my.fuse").read_text() == untidy


def test_a_file_with_errors_is_left_alone_and_the_others_are_formatted(work):
    (work / "good.fuse").write_text("stage  a;")
    done = fusec("rule  r(x) { y = ; }", "fmt", "good.fuse", "absent.fuse", status=1)
    assert "my.fuse:1:18: error: expected an expression" in done.stderr and "absent.fuse: No such file" in done.stderr
    assert [(work / name).read_text() for name in ("my.fuse", "good.fuse")] == ["rule  r(x) { y = ; }", "stage a;\n"]


def test_a_link_and_a_mode_are_kept_and_a_tidy_file_is_not_touched(work):
    real, link = work / "real.fuse", work / "link.fuse"
    real.write_text("stage  a;")
    real.chmod(0o640)
    link.symlink_to(real)
    call(FUSEC, "fmt", link)
    first = real.stat()
    call(FUSEC, "fmt", link)
    assert link.is_symlink() and real.read_text() == "stage a;\n" and first.st_mode & 0o777 == 0o640
    assert real.stat().st_ino == first.st_ino


def test_a_write_that_fails_loses_nothing(work):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    assert "my.fuse: File too large" in fusec(f"\n{TIDY}", "fmt", status=1, preexec_fn=limit).stderr
    assert os.listdir(work) == ["my.fuse"] and (work / "my.fuse").read_text() == f"\n{TIDY}"
