"""fuseopt's options, messages and exit statuses."""

import json
import re
import shutil
import subprocess
from itertools import dropwhile

import numpy as np
import onnx
import pytest
from harness import FUSEC, FUSEOPT, MODELS, ROOT, SANITIZED, call, check, fuseopt, optimize, parse

BERT = MODELS / "bert-script14.onnx"
NORMS = 5  # one after the embeddings, and two in each of the two layers


def test_summary_agrees_with_the_report_and_the_model():
    result = optimize(BERT)
    nodes = result.report["nodes"]
    assert nodes["after"] == sum(result.ops.values())
    assert f"{nodes['before']} -> {nodes['after']} nodes, opset 14 -> " in result.summary
    assert f"layer_norm {NORMS}" in result.summary
    assert result.report["bytes"] == {"before": BERT.stat().st_size, "after": result.model.ByteSize()}
    assert result.report["operators"]["LayerNormalization"] == {"before": 0, "after": NORMS}


def test_sites_name_nodes_of_the_input_and_the_output():
    result = optimize(BERT)
    before, after = ({node.name for node in model.graph.node} for model in (onnx.load(BERT), result.model))
    sites = result.report["rules"]["layer_norm"]["sites"]
    assert len(sites) == NORMS
    for site in sites:
        assert site["replaced"] and set(site["replaced"]) <= before - after
        assert site["created"] and set(site["created"]) <= after


def test_hints_name_the_option_that_fuses_more():
    assert "--target ort would fuse more" in optimize(BERT).summary
    assert "--target ort would" not in optimize(BERT, "--target", "ort").summary
    kept = optimize(BERT, "--opset", "keep")
    assert kept.report["opset"] == {"before": 14, "after": 14}
    assert "a higher --opset would fuse more" in kept.summary


def test_quiet_prints_nothing(tmp_path):
    done = fuseopt(BERT, "-o", tmp_path / "out.onnx", "--quiet")
    assert done.stdout + done.stderr == ""


def test_dry_run_writes_no_model(tmp_path):
    assert "no model written" in fuseopt(BERT, "-o", tmp_path / "out.onnx", "--dry-run").stdout
    assert not list(tmp_path.iterdir())


def test_an_unmet_requirement_writes_the_report_but_no_model(tmp_path):
    output, report = tmp_path / "out.onnx", tmp_path / "report.json"
    done = fuseopt(BERT, "-o", output, "--report", report, "--require", f"layer_norm={NORMS + 1}", status=1)
    assert f"fired {NORMS} times" in done.stderr
    assert not output.exists()
    assert json.loads(report.read_text())["rules"]["layer_norm"]["fired"] == NORMS
    fuseopt(BERT, "-o", output, "--require", f"layer_norm={NORMS}")
    assert output.exists()


def test_disable_and_only():
    without = check(BERT, "--disable", "layer_norm")
    assert not without.fired["layer_norm"] and without.fired["gelu"]
    only = check(BERT, "--only", "layer_norm,dead_code")
    assert only.fired == {"layer_norm": NORMS, "select_layer_norm": NORMS}
    assert {name for name, step in only.report["passes"].items() if step["enabled"]} == {"dead_code"}
    staged = check(BERT, "--only", "stage:any,fold")
    assert {staged.report["rules"][name]["stage"] for name in staged.fired} == {"any"}


@pytest.mark.parametrize("name", ["fold", "merge_constants", "shape_arithmetic", "merge_nodes", "dead_code"])
def test_no_pass_is_needed_for_a_right_result(name):
    result = check(MODELS / "gpt2-script14.onnx", "--disable", name, "--target", "ort")
    assert result.report["passes"][name] == {"enabled": False, "fired": 0}


def test_list_names_every_pass_and_rule():
    report = optimize(BERT).report
    listed = re.findall(r"^  (\S+)", fuseopt("--list").stdout, re.MULTILINE)
    assert {*report["passes"], *report["rules"]} <= set(listed)
    assert len(listed) == len(set(listed))


def test_stated_shapes_reach_the_output():
    model = parse("g (float[N,M] x) => (float[N,M] y) { y = Relu(x) }")
    for flags, expected in [(["--input-shape", "x:2,K"], [2, "K"]), (["--dim", "N=3", "--dim", "M=4"], [3, 4])]:
        dims = optimize(model, *flags).model.graph.input[0].type.tensor_type.shape.dim
        assert [dim.dim_param or dim.dim_value for dim in dims] == expected


def test_fold_limit():
    graph = "g (float[64,64] x) => (float[64,64] y) { w = Add(row, column) y = MatMul(x, w) }"
    model = parse(graph, row=np.arange(64, dtype=np.float32), column=np.ones((64, 1), np.float32))
    assert check(model, "--fold-limit", "1K").ops["Add"] == 1
    assert check(model, "--fold-limit", "16K").ops["Add"] == 0


def test_why_not_needs_no_output():
    text = fuseopt(BERT, "--why-not", "layer_norm", "--opset", "keep", "--quiet").stdout
    assert f"layer_norm fired 0 times, and had {NORMS} near misses" in text
    assert "--opset 17" in text and ".fuse:" in text


def test_profile_covers_passes_and_stages():
    names = re.findall(r"^  (\S.*?) +[\d.]+ ms", fuseopt(BERT, "--dry-run", "--profile", "-q").stdout, re.MULTILINE)
    assert {"read", "fold", "stage:simplify", "total"} <= set(names)


def test_odd_names_stay_text(tmp_path):
    source = tmp_path / "in.onnx"
    odd = b'\xff"\\\n\x1b[m%s'
    source.write_bytes(BERT.read_bytes().replace(b"LayerNorm", odd))
    result = optimize(source, "--why-not", "layer_norm", "--opset", "keep")
    assert "\x1b" not in result.summary and "\\x1b[m%s" in result.summary
    sites = optimize(source).report["rules"]["layer_norm"]["sites"]
    assert '\\xff"\\\n\x1b[m%s' in sites[0]["replaced"][0]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--target", "gpu"], "no target is called 'gpu'"),
        (["--targte=ort"], "did you mean --target"),
        (["-x"], "unknown option"),
        (["--quiet=1"], "unknown option"),
        (["--opset"], "needs a value"),
        (["--opset", "0"], "keep or a number"),
        (["--opset", "99999999999999999999"], "keep or a number"),
        (["--fold-limit", "-1"], "number of bytes"),
        (["--fold-limit", "9999999999999G"], "number of bytes"),
        (["--input-shape", "input_ids"], "its sizes"),
        (["--input-shape", "input_ids:1,,2"], "its sizes"),
        (["--input-shape", "input_ids:-1,2"], "its sizes"),
        (["--input-shape", "input_idz:1,2"], "input_idz"),
        (["--dim", "batch"], "NAME=SIZE"),
        (["--dim", "bacth=1"], "bacth"),
        (["--disable", "gelu,layernorm"], "did you mean 'layer_norm'"),
        (["--why-not", "fold"], "no rule is called 'fold'"),
        (["--assume", "nonnegative-id"], "did you mean 'nonnegative-ids'"),
        (["--require", "gelu"], "RULE=COUNT"),
        (["--external-data", "--inline-data"], "exclude each other"),
        (["second.onnx"], "one model at a time"),
    ],
)
def test_bad_usage_gets_one_line_and_no_output(flags, message, tmp_path):
    done = fuseopt(BERT, "-o", tmp_path / "out.onnx", *flags, status=2)
    assert message in done.stderr and done.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_input_and_output_are_asked_for():
    assert "no model given" in fuseopt(status=2).stderr
    assert "-o OUT.onnx" in fuseopt(BERT, status=2).stderr


def test_the_report_never_replaces_a_model(tmp_path):
    shutil.copy(BERT, tmp_path / "in.onnx")
    for report, status in [("./in.onnx", 2), ("out.onnx", 2), ("./out.onnx", 1)]:
        done = fuseopt("in.onnx", "-o", "out.onnx", "--report", report, status=status, cwd=tmp_path)
        assert "would overwrite" in done.stderr
    assert (tmp_path / "in.onnx").read_bytes() == BERT.read_bytes()
    assert not (tmp_path / "out.onnx").exists()


def test_an_unwritable_report_is_an_error(tmp_path):
    done = fuseopt(BERT, "--dry-run", "--report", tmp_path / "missing/report.json", status=1)
    assert "report.json: cannot write: No such file" in done.stderr


@pytest.mark.parametrize(
    ("program", "page"),
    [
        (FUSEOPT, "docs/command-line.md"),
        (FUSEOPT, "tools/packaging/fuseopt.1.in"),
        (FUSEC, "tools/packaging/fusec.1.in"),
    ],
)
def test_every_option_is_documented(program, page):
    text = (ROOT / page).read_text().replace("\\-", "-")
    options = set(re.findall(r"--[a-z][a-z-]+", call(program, "--help").stdout))
    assert "--output" in options
    assert {option for option in options if option not in text} == set()


def cannot_start(kilobytes):
    """Whether the loader fails, before any of our code runs."""
    command = ["prlimit", f"--data={kilobytes * 1024}", FUSEOPT, "--version"]
    return subprocess.run(command, capture_output=True, check=False).returncode == 127


@pytest.mark.skipif(SANITIZED, reason="ASan needs a vast address space")
def test_running_out_of_memory_at_any_point_is_an_error(tmp_path):
    refusals = 0
    limits = range(1024, 65536, 32)
    for kilobytes in dropwhile(cannot_start, limits):
        command = ["prlimit", f"--data={kilobytes * 1024}", FUSEOPT, MODELS / "llama-script17.onnx", "-o", "out.onnx"]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)
        if done.returncode == 0:
            break
        assert (done.returncode, list(tmp_path.iterdir())) == (1, []) and "memory" in done.stderr
        refusals += 1
    assert refusals > 3 and done.returncode == 0
