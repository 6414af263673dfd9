"""How fusec finds and reads files, and its command line."""

import re

import pytest
from authoring import SWIGLU, errors, fusec, headed, rule
from harness import EXPORTS, FUSEC, ROOT, call

pytestmark = pytest.mark.usefixtures("work")


def test_an_import_cycle_and_a_long_chain_are_refused(work):
    (work / "a.fuse").write_text('import "b.fuse";')
    (work / "b.fuse").write_text('// back\nimport "a.fuse";')
    assert errors('import "a.fuse"; // top') == ["2:8: import cycle: 'a.fuse' leads back to this file"]
    for i in range(70):
        (work / f"{i}.fuse").write_text(f'import "{i + 1}.fuse";')
    assert errors('import "0.fuse";') == ["1:8: imports are nested more than 64 deep"]


def test_imports_are_found_beside_the_file_then_on_the_path_and_read_once(work):
    for folder in ("near", "far"):
        (work / folder).mkdir()
    (work / "far/base.fuse").write_text("pattern twice(v) = Neg(Neg(v));" + headed("base(x)"))
    (work / "near/a.fuse").write_text('import "b.fuse"; import "base.fuse";')
    (work / "near/b.fuse").write_text('import "base.fuse";')
    text = 'import "near/a.fuse";\n' + rule("twice(x)")
    assert "cannot read 'base.fuse'" in errors(text)[0]
    fusec(text, "-I", "far", "--no-stdlib", "-o", "out", "--depfile", "deps")
    assert (work / "deps").read_text() == "out/matchers.c: my.fuse near/a.fuse near/b.fuse far/base.fuse\n"


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ([], 2, "no .fuse file is given"),
        (["build", SWIGLU], 2, "-o must say where the output goes"),
        (["check", SWIGLU, "--dot"], 2, "--dot goes with --explain, and --explain with no other command"),
        (["check", SWIGLU, "--target", "ort"], 2, "--target goes with --explain, and without --rule, --dot or --c"),
        (["--explain", "--target", "openvin"], 1, "no target is named 'openvin'; did you mean 'openvino'?"),
        (["check", "none.fuse"], 1, "none.fuse: No such file or directory"),
        (["check", "."], 1, ".: this folder holds no .fuse file"),
        (["--explain", SWIGLU, "--rule", "swigl"], 1, "no rule is named 'swigl'; did you mean 'swiglu'?"),
        (["test", ROOT / "patterns/lib/stages.fuse"], 1, "there is no test block to run"),
        (["--explain", ROOT / "patterns/lib/stages.fuse"], 1, "there is no rule to explain"),
    ],
)
def test_a_bad_command_is_refused(words, status, message):
    assert call(FUSEC, *words, status=status).stderr.splitlines()[0] == f"fusec: {message}"


def test_a_model_is_not_taken_for_rules():
    assert "this is not UTF-8 text" in call(FUSEC, "check", EXPORTS[0], status=1).stderr


def test_build_does_not_write_over_its_source(work):
    assert "would replace" in fusec(headed(), "build", "-o", "./my.fuse", status=1).stderr
    assert (work / "my.fuse").read_text() == headed()


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("  ", "\t").encode(),
        lambda text: text.replace("SiLU", "SïLÜ ✓").encode(),
        lambda text: text.replace("SiLU", "SïLÜ").encode("latin-1"),
        lambda text: text.rstrip().encode(),
        lambda text: (text + "// the end").encode(),
    ],
    ids=["crlf", "cr", "bom", "tabs", "accents", "latin-1", "no last newline", "last comment"],
)
def test_a_file_reads_the_same_however_it_was_saved(change):
    text = SWIGLU.read_text()
    changed = re.sub("S[^i]L[^U]( ✓)?", "SiLU", fusec(change(text), "--explain").stdout)  # the summary is printed
    assert changed == fusec(text, "--explain").stdout != ""
    assert errors(change(text.replace("op acme.", "op ")))[0].startswith("11:4: ")


def test_a_folder_stands_for_the_files_below_it(work):
    (work / "rules/deep").mkdir(parents=True)
    (work / "rules/a.fuse").write_text(headed("first(x)"))
    (work / "rules/deep/b.fuse").write_text(headed("second(x)", "y = Neg(x); y => x;"))
    (work / "rules/notes.txt").write_text("not a rule")
    (work / "rules/deep/loop").symlink_to(work / "rules")
    assert re.findall(r"^(\w+)   stage", call(FUSEC, "--explain", "rules/").stdout, re.M) == ["first", "second"]


def test_a_copy_of_a_library_file_finds_its_imports_and_replaces_it(work):
    for original in ROOT.glob("patterns/targets/*.fuse"):
        (work / "copy.fuse").write_text(original.read_text() + "// Corrected.\n")
        assert call(FUSEC, "check", "copy.fuse").stderr == ""
