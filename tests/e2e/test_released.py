"""What worked with release 0.1.0 still works. Its files are in tests/released."""

import json
import os
import re
import sys
from collections import defaultdict

import fusec
import numpy as np
import onnx
import pytest
from harness import BUILD, FUSEC, MODELS, ROOT, SANITIZED, call, check, count_ops, fuseopt, normal, optimize, parse

RELEASED = ROOT / "tests/released"
LIBRARY = {path.name: path.read_text() for path in sorted(RELEASED.glob("patterns/*.fuse"))}
NAMES = {group: names for group, *names in map(str.split, (RELEASED / "names.txt").read_text().split("\n\n"))}
STAGES = ["simplify", "basic", "custom", "layout", "rotary", "cores", "attention", "residual", "leftover", "any"]
RULES = [rule for group, rules in NAMES.items() if group.startswith("stage:") for rule in rules]
BERT, LLAMA = MODELS / "bert-script14.onnx", MODELS / "llama-script17.onnx"
SWIGLU = RELEASED / "examples/swiglu.fuse"

compiles_a_library = pytest.mark.skipif(SANITIZED, reason="it would take minutes")


@pytest.fixture(scope="module")
def own_files(tmp_path_factory):
    """The released library as a user's files. An exact copy would be taken for the library's own file."""
    folder = tmp_path_factory.mktemp("own")
    for name, text in LIBRARY.items():
        (folder / name).write_text(f"{text}// A user's copy.\n")
    return sorted(folder.iterdir())


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    for path in RELEASED.glob("examples/*.fuse"):
        (folder / path.name).write_text(f"{path.read_text()}// A user's copy.\n")
    return sorted(folder.iterdir())


@compiles_a_library
def test_the_files_pass_their_own_tests(own_files, examples):
    count = sum(len(re.findall(r"^test ", path.read_text(), re.MULTILINE)) for path in [*own_files, *examples])
    assert f"{count} passed, 0 failed" in call(FUSEC, "test", *own_files, *examples, timeout=900).stdout


@pytest.mark.parametrize("flags", [[], ["--no-stdlib"]], ids=["with_stdlib", "alone"])
@compiles_a_library
def test_the_library_builds_an_optimizer(own_files, flags, tmp_path):
    program = tmp_path / "own"
    call(FUSEC, "check", *own_files, *flags)
    call(FUSEC, "build", *own_files, *flags, "-o", program, timeout=900)
    ops = check(BERT, program=program).ops
    assert (ops["LayerNormalization"], ops["Gelu"], ops["Attention"]) == (5, 2, 2)
    ops = check(LLAMA, "--target", "ort", program=program).ops
    assert ops["SkipSimplifiedLayerNormalization"] + ops["RMSNormalization"] == 5 and not ops["Softmax"]
    # The release removed a Cast to the same type in C. That is now a standard rule, and three sums need it.
    assert ops["SkipSimplifiedLayerNormalization"] == (1 if flags else 4)


@pytest.mark.parametrize("flags", [[], ["--no-stdlib"]], ids=["with_stdlib", "alone"])
def test_the_examples_build_an_optimizer(examples, flags, tmp_path):
    program = tmp_path / "own"
    call(FUSEC, "build", *examples, *flags, "-o", program)
    assert check(LLAMA, "--functions", program=program).ops["SwiGLU"] == 2
    sums = parse("g (float[4] a, float[4] b, float[4] c) => (float[4] y) { s = Add(a, b) y = Add(s, c) }")
    assert check(sums, program=program).ops == {"Sum": 1}


@pytest.mark.parametrize("name", LIBRARY)
def test_each_file_checks_beside_the_present_library(name, tmp_path):
    (tmp_path / name).write_text(f"{LIBRARY[name]}// A user's copy.\n")
    call(FUSEC, "check", tmp_path / name)


def declarations(name):
    """Those of a released file and of all that it imports."""
    text = re.sub(r"//.*", "", LIBRARY[name])
    own = re.split(r"^(?=(?:import|domain|stage|pattern|op|rule|test) )", text, flags=re.MULTILINE)
    imported = [each for other in re.findall(r'^import "(.*)"', text, re.MULTILINE) for each in declarations(other)]
    return imported + [each for each in own if each.startswith(("pattern", "op", "rule", "test"))]


@pytest.mark.parametrize("name", LIBRARY)
def test_an_import_gives_the_patterns_that_it_gave(name, tmp_path):
    """Each pattern is left out of the released text in turn, so that its users there must find the library's."""
    texts = declarations(name)
    patterns = {found[1]: text for text in texts if (found := re.match(r"pattern (\w+)", text))}
    users, tried = [text for text in texts if text not in patterns.values()], set()
    path = tmp_path / "user.fuse"
    while untried := set(patterns) - tried:
        used = untried & set(re.findall(r"(\w+)\(", "".join(users))) or untried
        users = [patterns[pattern] for pattern in used]
        path.write_text(f'import "{name}";\n' + "".join(text for text in texts if text not in users))
        call(FUSEC, "check", path)
        tried |= used


def test_stages_keep_their_names_and_order(tmp_path):
    rules = [f"rule in_{stage}(x) in {stage} {{ y = Sin(Tan(x) - {n}); y => x; }}" for n, stage in enumerate(STAGES)]
    (tmp_path / "user.fuse").write_text("\n".join(rules))
    call(FUSEC, "build", tmp_path / "user.fuse", "-o", tmp_path / "own")
    listed = re.findall(r"^  in_(\w+)", call(tmp_path / "own", "--list").stdout, re.MULTILINE)
    assert listed == ["any", *STAGES[:-1]]


def test_names_are_listed_reported_and_taken():
    listed = set(fuseopt("--list").stdout.split())
    assert {*NAMES["passes"], *RULES, *NAMES["assumptions"]} <= listed
    stages = [group for group in NAMES if group.startswith("stage:")]
    everything = ",".join([*NAMES["passes"], *RULES, *stages])
    for flag, enabled in [("--disable", False), ("--enable", True), ("--only", True)]:
        report = optimize(BERT, flag, everything, "--assume", ",".join(NAMES["assumptions"])).report
        assert {report["rules"][rule]["enabled"] for rule in RULES} == {enabled}
        assert {report["passes"][name]["enabled"] for name in NAMES["passes"]} == {enabled}
    fuseopt(BERT, "--why-not", ",".join(RULES), *(f"--require={rule}=0" for rule in RULES))


def test_a_rule_may_be_ordered_against_any_released_one(tmp_path):
    rules = [
        f"rule before_{rule}(x) in {group[6:]} before {rule} {{ y = Sin(Tan(x) - {RULES.index(rule)}); y => x; }}"
        for group, names in NAMES.items()
        if group.startswith("stage:")
        for rule in names
    ]
    (tmp_path / "user.fuse").write_text("\n".join(rules))
    call(FUSEC, "check", tmp_path / "user.fuse")


@pytest.mark.parametrize(
    "flags",
    [
        "--target onnx --opset 17 --functions --inline-data --fold-limit 1M --profile --quiet",
        "--target=ort --opset keep --keep-functions --external-data --dim batch=2 -q",
        "--input-shape input_ids:1,8 --assume nonnegative-ids --enable attention_pack --disable gelu",
        "--only layer_norm --require layer_norm=5 --why-not gelu --report report.json",
    ],
)
def test_fuseopt_flags(flags, tmp_path):
    fuseopt(BERT, "--output", "out.onnx", *flags.split(), cwd=tmp_path)
    assert count_ops(onnx.load(tmp_path / "out.onnx"))["Softmax"] <= 2
    fuseopt(BERT, "-o", "none.onnx", "--dry-run", *flags.split(), cwd=tmp_path)
    assert not (tmp_path / "none.onnx").exists()


@pytest.mark.parametrize("program", [FUSEC, BUILD / "bin/fuseopt"], ids=lambda path: path.name)
def test_help_version_and_exit_statuses(program):
    assert call(program, "-h").stdout == call(program, "--help").stdout != ""
    assert re.fullmatch(rf"{program.name} \d+\.\d+\.\d+\n", call(program, "--version").stdout)
    call(program, "--no-such-flag", status=2)
    call(program, "missing", "-o", "nothing", status=1)


def test_fusec_flags(tmp_path):
    (tmp_path / "user.fuse").write_text('import "swiglu.fuse";\n')
    words = [tmp_path / "user.fuse", "-I", SWIGLU.parent, "--no-stdlib"]
    call(FUSEC, *words, "--output", tmp_path / "c", "--depfile", tmp_path / "deps")
    assert {"matchers.c", "rules.c"} <= {path.name for path in (tmp_path / "c").iterdir()}
    assert "swiglu.fuse" in (tmp_path / "deps").read_text()
    assert "Sigmoid" in call(FUSEC, "--explain", SWIGLU, "--rule", "swiglu").stdout
    assert "digraph" in call(FUSEC, "--explain", "--dot", SWIGLU, "--rule", "swiglu").stdout
    call(FUSEC, "test", SWIGLU, "--rule", "swiglu", "--save", tmp_path / "graphs")
    assert list(tmp_path.glob("graphs/swiglu-*.after.onnx"))


def test_fusec_verify_flags(tmp_path):
    def verify(*words, status=0):
        main = "import sys; from fusec._verify import main; sys.exit(main())"
        call(sys.executable, "-c", main, *words, status=status, env={**os.environ, "PYTHONPATH": str(ROOT / "python")})

    for op in ("Sin", "Cos"):
        onnx.save(parse(f"g (float[8] x) => (float[8] y) {{ y = {op}(x) }}"), tmp_path / op)
    np.savez(tmp_path / "feed.npz", x=normal(8))
    verify(tmp_path / "Sin", tmp_path / "Sin", "--inputs", tmp_path / "feed.npz", "--tolerance", "1e-3")
    verify(tmp_path / "Sin", tmp_path / "Cos", status=1)
    verify(tmp_path / "Sin", tmp_path / "missing", status=2)


def assert_fields(found, **kinds):
    assert {name: type(found[name]) for name in kinds} == kinds


def test_report_fields():
    report = optimize(BERT, "--opset", "17").report
    assert_fields(report, version=str, seconds=float, notes=list, operators=dict, passes=dict, rules=dict, timings=dict)
    for change in (report["nodes"], report["opset"], report["bytes"], report["operators"]["Add"]):
        assert_fields(change, before=int, after=int)
    assert_fields(report["timings"], read=float, fold=float, write=float)
    assert_fields(report["passes"]["fold"], enabled=bool, fired=int)
    assert_fields(report["rules"]["layer_norm"], stage=str, enabled=bool, fired=int, sites=list, near_misses=list)
    assert_fields(report["rules"]["layer_norm"]["sites"][0], replaced=list, created=list)
    miss = report["rules"]["bias_gelu"]["near_misses"] or report["rules"]["skip_layer_norm"]["near_misses"]
    assert_fields(miss[0], node=str, matched=int, total=int, file=str, line=int, column=int, source=str)
    assert_fields(miss[0], reason=str, detail=str, remedy=str)


def compile_with_released_header(source, program):
    cache = (BUILD / "CMakeCache.txt").read_text()
    compiler = re.search(r"^CMAKE_C_COMPILER:\w+=(.*)", cache, re.MULTILINE)[1]
    flags = ["-fsanitize=address,undefined"] if SANITIZED else []
    call(compiler, *flags, f"-I{RELEASED}", source, BUILD / "lib/libfusec.a", "-lm", "-o", program)


def test_the_embedding_example(tmp_path):
    compile_with_released_header(RELEASED / "examples/embed.c", tmp_path / "embed")
    assert re.search(r"^ +5 layer_norm$", call(tmp_path / "embed", BERT, tmp_path / "out.onnx").stdout, re.MULTILINE)


def test_the_released_structures_read_the_same_report(tmp_path):
    compile_with_released_header(RELEASED / "report.c", tmp_path / "report")
    fields = defaultdict(list)
    printed = call(tmp_path / "report", BERT, tmp_path / "out.onnx", "opset", "17", "why-not", "gelu").stdout
    for path, _, value in (line.partition("=") for line in printed.splitlines()):
        fields[path].append(value)
    report = optimize(BERT, "--opset", "17", "--why-not", "gelu").report
    assert (fields["version"], fields["finished"], fields["status"]) == ([report["version"]], ["1"], ["1"] * 5)
    changes = {name: report[name] for name in ("nodes", "opset", "bytes")}
    for path, change in {**changes, **{f"operators.{op}": each for op, each in report["operators"].items()}}.items():
        assert fields[path] == [f"{change['before']} {change['after']}"]
    assert 0 < float(fields["timings.read"][0]) < float(fields["seconds"][0])
    assert set(NAMES["assumptions"]) <= set(fields["report.assumptions"])
    assert fields["report.notes"] == report["notes"]
    for name, step in {**report["passes"], **report["rules"]}.items():
        assert fields[f"{name}.state"] == [f"{step['enabled']:d} {name == 'gelu':d} {step['fired']}"]
        assert fields[f"{name}.stage"] == [str(step.get("stage"))]
        for side in ("replaced", "created"):
            assert fields[f"{name}.{side}"] == [node for site in step.get("sites", []) for node in site[side]]
        order = ["node", "matched", "total", "file", "line", "column", "source", "reason", "detail", "remedy"]
        misses = ["|".join(str(miss[field]) for field in order) for miss in step.get("near_misses", [])]
        assert fields[f"{name}.miss"] == misses
    counts = [[int(count) for count in fields[f"{name}.misses"][0].split()] for name in report["rules"]]
    _, needs_ort, needs_opset = map(sum, zip(*counts, strict=True))
    assert needs_ort > 0 and needs_opset > 0


def test_the_python_package(monkeypatch, tmp_path):
    monkeypatch.setattr(fusec._native, "PREFIX", BUILD)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert {"Error", "Result", "VerificationError", "optimize"} <= set(fusec.__all__)
    assert issubclass(fusec.VerificationError, fusec.Error)
    result = fusec.optimize(
        model=LLAMA,
        output=tmp_path / "out.onnx",
        target="ort",
        opset="keep",
        patterns=[SWIGLU],
        verify=LLAMA.with_suffix(".npz"),
        options=["--functions"],
    )
    model, report = result
    assert isinstance(result, fusec.Result) and (result.model, result.report) == (model, report)
    assert model == onnx.load(tmp_path / "out.onnx") and count_ops(model)["SwiGLU"] == 2
    assert json.loads(json.dumps(report))["opset"] == {"before": 17, "after": 17}
    assert count_ops(fusec.optimize(onnx.load(BERT), None, opset=17, verify=True).model)["LayerNormalization"] == 5
    with pytest.raises(fusec.Error):
        fusec.optimize(str(tmp_path / "missing.onnx"))


def test_a_users_operator_in_a_known_domain_needs_no_target(tmp_path):
    (tmp_path / "user.fuse").write_text("""
        domain mine = "com.microsoft";
        op mine.Twice(x: T[...]) -> (y: T[shape(x)...]) = x + x;
        rule twice(x) { y = Add(x, x); y => mine.Twice(x); }""")
    call(FUSEC, "build", tmp_path / "user.fuse", "-o", tmp_path / "own")
    for target in ("onnx", "ort"):
        model = parse("g (float[4] x) => (float[4] y) { y = Add(x, x) }")
        assert optimize(model, "--target", target, program=tmp_path / "own").ops == {"Twice": 1}
