"""The C that fusec writes."""

import os
import shutil

import pytest
from authoring import (
    HOSTILE_RULES,
    HOSTILE_VALUE,
    LIBRARY,
    SWIGLU,
    fusec,
    headed,
    rule,
)
from harness import BUILD, FUSEC, ROOT, call, optimize, parse

pytestmark = pytest.mark.usefixtures("work")


def sources(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in sorted(folder.rglob("*.[ch]"))}


def test_the_c_depends_on_neither_the_folder_nor_the_order_of_the_files(work):
    shutil.copytree(ROOT / "patterns", work / "elsewhere")
    call(FUSEC, "--no-stdlib", *LIBRARY, "-o", "a")
    call(FUSEC, "--no-stdlib", *sorted((work / "elsewhere").rglob("*.fuse"), reverse=True), "-o", "b")
    assert {"matchers.c", "rules.c", "matchers/recognize.norm.c"} < set(sources(work / "a"))
    assert sources(work / "a") == sources(work / "b")


@pytest.mark.parametrize("piece", ["Sub(Relu(x) | Tanh(x) | Neg(x), {})", "Cast?({}, to=_)", "Max(Relu(x) * x, {})"])
def test_the_c_grows_linearly_with_choices_that_multiply(piece, work):
    def lines(count):
        match = "x"
        for _ in range(count):
            match = piece.format(match)
        fusec(rule(f"Erf({match})"), "--no-stdlib", "-o", "out")
        return sum(text.count(b"\n") for text in sources(work / "out").values())

    small, medium, large = lines(20), lines(40), lines(80)
    assert 0 < large - medium <= 2.1 * (medium - small)


def test_the_c_has_no_warnings_under_gcc_or_clang():
    call(FUSEC, "--no-stdlib", *LIBRARY, *ROOT.glob("examples/*.fuse"), "-o", ".")
    for compiler in ("gcc", "clang"):
        flags = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only", f"-I{BUILD}/include/fusec"]
        call(compiler, *flags, "matchers.c", "rules.c")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_any_text_and_any_name_stay_text_in_c(compiler, work):
    options = {
        "name": 'a "b" \\ $(touch ran) ??).fuse',
        "env": {**os.environ, "CC": f"{compiler} -Wall -Wextra -Werror"},
    }
    assert fusec(HOSTILE_RULES, "test", "--no-stdlib", **options).stdout == "1 passed, 0 failed\n"
    fusec(HOSTILE_RULES, "build", "--no-stdlib", "-o", "my opt;", **options)
    model = parse("g (float[2] a, float[2] b) => (float[4] y) { c = Concat<axis=0>(a, b) y = Relu(c) }")
    node = optimize(model, program=work / "my opt;").model.graph.node[-1]
    assert (node.domain, node.attribute[0].s.decode()) == (HOSTILE_VALUE, HOSTILE_VALUE)
    assert not (work / "ran").exists()


def test_cc_chooses_the_compiler_and_no_shell_reads_it(work):
    (work / "tmp").mkdir()
    for compiler, message in [
        ("no-such-cc; touch ran", "cannot run no-such-cc;: No such file or directory"),
        ("false", "the C compiler failed; CC chooses another"),
    ]:
        environment = {**os.environ, "CC": compiler, "TMPDIR": str(work / "tmp")}
        assert call(FUSEC, "build", SWIGLU, "-o", "out", status=1, env=environment).stderr == f"fusec: {message}\n"
    assert sorted(work.rglob("*")) == [work / "tmp"]


def test_a_change_to_one_file_rewrites_only_its_part(work):
    (work / "other.fuse").write_text(headed("other(x)", "y = Neg(x); y => x;"))
    fusec(headed(), "other.fuse", "-o", "out")
    assert list(sources(work / "out")) == [
        *(f"matchers/{name}" for name in ("operators.h", "own.my.c", "own.other.c")),
        "matchers.c",
        "rules.c",
    ]
    for name in sources(work / "out"):
        os.utime(work / "out" / name, (0, 0))
    fusec(headed(body="y = Relu(x); y => Abs(x);"), "other.fuse", "-o", "out")
    rewritten = [name for name in sources(work / "out") if (work / "out" / name).stat().st_mtime]
    assert rewritten == ["matchers/own.my.c", "matchers.c"]


def test_parts_of_files_that_are_gone_are_removed_and_nothing_else(work):
    fusec(headed(), "-o", "out", name="gone.fuse")
    (work / "out/matchers/mine.c").write_text("// Written by hand.")
    fusec(headed(), "-o", "out")
    assert sorted(os.listdir("out/matchers")) == ["mine.c", "operators.h", "own.my.c"]


def test_files_of_one_name_get_a_part_each_and_each_compiles_alone(work):
    for folder, match in (("a", "Neg"), ("b", "Abs")):
        (work / folder).mkdir()
        ops = f"op {folder}.F(x) -> (y) = x; op {folder}.F_body(x) -> (y); op {folder}.F.body(x) -> (y);"
        (work / folder / "my.fuse").write_text(ops + headed(f"{folder}(x)", f"y = {match}(x); y => x;"))
    call(FUSEC, "a", "b", "-o", "ab")
    call(FUSEC, "b", "a", "-o", "ba")
    assert sources(work / "ab") == sources(work / "ba")
    parts = sorted(work.glob("ab/matchers/*.c"))
    assert [part.name for part in parts] == ["own.my+2.c", "own.my.c"]
    call("gcc", "-fsyntax-only", "-Wall", "-Werror", f"-I{BUILD}/include/fusec", *parts, "ab/matchers.c")
