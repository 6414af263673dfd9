"""The examples in README.md and docs/.

Every `fuse` block must compile, alone or with the page's earlier files, and pass its tests. In the pages of SESSIONS, a
block whose first line is a comment with a file's name is written to that file, and each `$` line of a `console` block
is run; its output must be as shown, where `...` stands for any text.
"""

import os
import re
import runpy
import subprocess
import sys

import pytest
from harness import BUILD, EXPORTS, FUSEC, MODELS, ROOT, SANITIZED, call, optimize

PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
SESSIONS = ["../README.md", "tutorial.md", "authoring.md", "targets.md", "refute.md"]
LANGUAGE = (ROOT / "docs/language.md").read_text()


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


EXAMPLES = {
    f"{page.name}-{index}": text for page in PAGES for index, (kind, text) in enumerate(blocks(page)) if kind == "fuse"
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_fuse_block_compiles_and_passes_its_tests(name, tmp_path):
    page, index = name.rsplit("-", 1)
    for kind, text in blocks(next(path for path in PAGES if path.name == page))[: int(index)]:
        if named := kind == "fuse" and re.match(r"// (\w+\.fuse)\n", text):
            (tmp_path / named[1]).write_text(text)
    (tmp_path / "example.fuse").write_text(EXAMPLES[name])
    count = len(re.findall(r'^test "', EXAMPLES[name], re.MULTILINE))
    done = call(FUSEC, "test" if count else "check", tmp_path / "example.fuse")
    assert done.stdout + done.stderr == (f"{count} passed, 0 failed\n" if count else "")


@pytest.fixture
def environment(tmp_path):
    """As after installing: the programs are on the path, and CMake finds the package."""
    tools = tmp_path / "tools"
    tools.mkdir()
    verify = tools / "fusec-verify"
    verify.write_text("#!/usr/bin/env python\nfrom fusec._verify import main\nraise SystemExit(main())\n")
    verify.chmod(0o755)
    path = os.pathsep.join([str(BUILD / "bin"), str(tools), os.path.dirname(sys.executable), os.environ["PATH"]])
    flags = {"LDFLAGS": "-fsanitize=address,undefined"} if SANITIZED else {}
    return {**os.environ, **flags, "PATH": path, "PYTHONPATH": str(ROOT / "python"), "CMAKE_PREFIX_PATH": str(BUILD)}


def run_console(text, **options):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        words = ["bash", "-o", "pipefail", "-c", command]
        done = subprocess.run(words, capture_output=True, text=True, timeout=300, check=False, **options)
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
        wanted = ".*".join(re.escape(part) for part in re.split(r"(?m)^\.\.\.\n|\.\.\.$", shown))
        assert re.fullmatch(wanted, done.stdout, re.DOTALL), f"{command}\n{done.stdout}"


@pytest.mark.parametrize("page", SESSIONS)
def test_the_commands_print_what_is_shown(page, tmp_path, environment):
    for folder in ("examples", "patterns"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    (tmp_path / "models").symlink_to(MODELS)
    assert "console" in dict(blocks(ROOT / "docs" / page))
    for kind, text in blocks(ROOT / "docs" / page):
        if kind == "console":
            run_console(text, cwd=tmp_path, env=environment)
        elif named := re.match(r"(?://|#) (\w+\.\w+)\n", text):
            (tmp_path / named[1]).write_text(text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_reference_names_every_keyword_built_in_stage_and_option():
    names = re.findall(r'^"(\w+)"\s+return TOKEN_', (ROOT / "dsl/lexer.l").read_text(), re.MULTILINE)
    names += re.findall(r'^BUILTIN\("([a-z][\w.]*)"', (ROOT / "common/ops/builtins.inc").read_text(), re.MULTILINE)
    names += re.findall(r"(\w+)[,;] *(?://|$)", (ROOT / "patterns/lib/stages.fuse").read_text(), re.MULTILINE)
    assert {"rule", "fold", "leftover"} < set(names)
    assert [name for name in names if not re.search(rf"`{re.escape(name)}(?:[`(]|(?<=\.))", LANGUAGE)] == []
    flags = set(re.findall(r"--[a-z-]+", call(FUSEC, "--help").stdout)) - {"--help", "--version", "--output"}
    assert [flag for flag in flags if flag not in LANGUAGE] == []


def test_the_catalogue_is_current():
    written = runpy.run_path(ROOT / "tools/generators/write_catalogue.py")["catalogue"](
        ROOT / "patterns", BUILD / "bin"
    )
    assert (ROOT / "docs/rules.md").read_text() == written, "run tools/generators/write_catalogue.py"


def test_the_catalogue_has_every_rule_in_its_stage_with_a_summary():
    read_rules = runpy.run_path(ROOT / "tools/generators/write_catalogue.py")["read_rules"]
    rules = [rule for path in ROOT.glob("patterns/*/*.fuse") for rule in read_rules(path)]
    linked = optimize(EXPORTS[0]).report["rules"]
    assert {rule.name: rule.stage for rule in rules} == {name: rule["stage"] for name, rule in linked.items()}
    assert [rule.name for rule in rules if not rule.summary] == []
