"""A user's declarations in place of the library's, which has grown to use more than they offer."""

import os
import re
import shutil

import pytest
from authoring import (
    build,
    headed,
    rule,
)
from harness import FUSEC, MODELS, call, check, optimize, parse

pytestmark = pytest.mark.usefixtures("work")


def test_an_operator_of_ones_own_replaces_the_librarys():
    declaration = 'import "ms.fuse";\nop ms.Gelu(x: T[Dims...]) -> (y: T[Dims...]) where rank(x) == 1 = Gelu(x);'
    program = build(declaration + rule("Tan(x)", "ms.Gelu(x)"))
    model = parse("g (float[4] a, float[2,4] b) => (float[4] x, float[2,4] y) { x = Tan(a) y = Tan(b) }")
    assert optimize(model, "--target", "ort", program=program).ops == {"Gelu": 1, "Tan": 1}
    result = check(MODELS / "bert-script14.onnx", "--target", "ort", program=program)
    assert result.fired["layer_norm"] > 0
    assert ("com.microsoft", "Gelu") not in {(node.domain, node.op_type) for node in result.model.graph.node}


LIBRARY_FILES = {
    "lib/ops.fuse": """
        domain ms = "com.microsoft";
        op ms.Scale(x: T[...]) {by: float = 1.0} -> (y: T[...]) = x * by;
        op ms.Twice(x: T[...]) -> (y: T[...]) = ms.Scale(x, by=2.0);
        op internal.Thrice(x: T[...]) -> (y: T[...]) = ms.Scale(x, by=3.0);
        op ms.Same(x: T[...]) -> (y: T[...]) = ms.Scale(x);""",
    "select/rules.fuse": """import "../lib/ops.fuse";
        rule uses_attribute(x) before plain { y = Sin(x); y => ms.Scale(x, by=2.0); }
        test "dropped with its rule" (x: float[2]) { return Sin(x); expect rewritten; }
        rule uses_internal(x) { y = Tan(x); y => internal.Thrice(x); }
        rule uses_operator(x) after plain { y = Cos(x); y => ms.Scale(x); }
        test "dropped" (x: float[2]) { return ms.Scale(x, by=2.0); expect unchanged; }
        rule plain(x) { y = Erf(x); y => x; }""",
    "select/other.fuse": "assume lucky with default=on; rule other(x) { y = Neg(x); y => x; }",
    "targets/chip.fuse": """
        target chip { limit ms.Scale(x, by=b) where b > 0; without Gemm; }
        target newer extends chip {}""",
}
SCALE = "op ms.Scale(x: T[...]) -> (y: T[...])"


@pytest.fixture
def run(work):
    """Runs a fusec whose library is the files above."""
    (work / "small/bin").mkdir(parents=True)
    shutil.copy(FUSEC, work / "small/bin")
    for name, text in LIBRARY_FILES.items():
        path = work / "small/share/fusec/patterns" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def run(text, *words, **options):
        (work / "my.fuse").write_text(text)
        return call(work / "small/bin/fusec", *words, "my.fuse", **options)

    return run


def rule_order(run, text):
    return re.findall(r"^(\w+)   stage", run(text, "--explain", "small/share/fusec/patterns").stdout, re.M)


def test_what_does_not_fit_a_replaced_operator_is_dropped(run):
    assert rule_order(run, "") == ["other", "uses_attribute", "plain", "uses_internal", "uses_operator"]
    assert rule_order(run, SCALE + ";") == ["other", "plain", "uses_operator"]
    assert "limit ms.Scale" in run("", "--explain", "--target", "chip").stdout
    shown = run(SCALE + ";", "--explain", "--target", "chip").stdout
    assert "without Gemm" in shown and "limit" not in shown


def test_only_the_files_that_use_a_replaced_operator_are_compiled_again(run):
    run(SCALE + ";", "-o", "out")
    parts = ["lib.ops.c", "operators.h", "own.my.c", "select.rules.c", "targets.chip.c"]
    assert sorted(os.listdir("out/matchers")) == parts


def test_a_replacement_may_use_an_operator_that_the_library_writes_with_it(run, work):
    run(SCALE + " = ms.Same(x);", "-o", "out")
    assert ".body" not in (work / "out/matchers/lib.ops.c").read_text()
    assert ".body" in (work / "out/matchers/own.my.c").read_text()


def test_a_users_own_rule_is_never_dropped(run):
    stderr = run(SCALE + ";" + rule("Abs(x)", "internal.Thrice(x)"), "check", status=1).stderr
    assert "my.fuse:3:8: error: the body of internal.Thrice does not fit the operators that are replaced" in stderr


def test_the_librarys_order_gives_way(run):
    assert "plain" in rule_order(run, headed("plain(x) in simplify"))
    order = rule_order(run, headed("mine(x) before uses_attribute after uses_operator"))
    assert order.index("uses_operator") < order.index("mine") < order.index("uses_attribute")
    assert "mine" in rule_order(run, SCALE + ";" + headed("mine(x) before uses_attribute"))


def test_a_users_prefix_does_not_change_the_librarys(run):
    text = 'domain ms = "my.space"; op ms.Scale(x) -> (y);' + rule("Abs(x)", "ms.Scale(x)")
    assert "uses_attribute" in rule_order(run, text)


def test_a_replaced_target_reaches_those_that_extend_it(run):
    def sources_of(text, name):
        return re.findall(r"^from (\w+) \((\S+):", run(text, "--explain", "--target", name).stdout, re.M)

    library, own = "targets/chip.fuse", "my.fuse"
    assert sources_of("target chip {}", "newer") == [("chip", own), ("newer", library)]
    assert sources_of("target chip extends chip {}", "newer") == [("chip", library), ("chip", own), ("newer", library)]
    assert sources_of("target chip extends newer {}", "chip") == [("chip", library), ("newer", library), ("chip", own)]


def test_a_replaced_assumption_has_the_users_default(run, work):
    run("// Mine. Not theirs.\nassume lucky;", "-o", "out")
    assert '{.name = "lucky", .summary = "Mine.", .granted = false}' in (work / "out/rules.c").read_text()


def test_a_copy_of_a_library_file_uses_the_imports_beside_it(run, work):
    (work / "copy/lib").mkdir(parents=True)
    (work / "copy/select").mkdir()
    (work / "copy/select/rules.fuse").write_text(LIBRARY_FILES["select/rules.fuse"])
    (work / "copy/lib/ops.fuse").write_text(LIBRARY_FILES["lib/ops.fuse"] + "pattern extra(v) = Abs(v);")
    assert run('import "copy/select/rules.fuse";' + rule("extra(x)"), "check").stderr == ""
