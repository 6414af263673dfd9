"""fusec.optimize, over the programs of the build tree."""

import json
import shutil

import fusec
import onnx
import pytest
from harness import BUILD, MODELS, ROOT, count_ops, parse

BERT, LLAMA = MODELS / "bert-script14.onnx", MODELS / "llama-script17.onnx"
WRONG_RULE = "rule wrong(x: T[...]) { y = Sin(x); y => %s(x); }\n"
SINE = parse("g (float[N] x) => (float[N] y) { y = Sin(x) }")


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setattr(fusec._native, "PREFIX", BUILD)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_a_path_and_a_proto_give_the_same_model(tmp_path):
    proto = onnx.load(BERT)
    model, report = fusec.optimize(proto, target="ort", verify=True)
    assert proto == onnx.load(BERT)
    assert report["rules"]["layer_norm"]["fired"] == 5
    assert fusec.optimize(str(BERT), tmp_path / "out.onnx", target="ort").model == model
    assert onnx.load(tmp_path / "out.onnx") == model


def test_options_are_passed_on():
    model, report = fusec.optimize(BERT, opset="keep", options=["--dim", "batch=2"])
    assert report["opset"]["after"] == 14
    assert model.graph.input[0].type.tensor_type.shape.dim[0].dim_value == 2


def test_external_data_is_loaded_when_there_is_no_output():
    model, _ = fusec.optimize(BERT, options=["--external-data"])
    onnx.checker.check_model(model)
    assert not any(tensor.external_data for tensor in model.graph.initializer)


@pytest.mark.opens_sessions
def test_in_place_with_verification(tmp_path):
    path = shutil.copy(BERT, tmp_path / "model.onnx")
    fusec.optimize(path, path, verify=BERT.with_suffix(".npz"))
    assert count_ops(onnx.load(path))["LayerNormalization"] == 5


def test_errors_carry_the_optimizers_message(tmp_path):
    with pytest.raises(fusec.Error, match=r"missing\.onnx.*No such file"):
        fusec.optimize(tmp_path / "missing.onnx")
    with pytest.raises(fusec.Error, match=r"target.*gpu"):
        fusec.optimize(BERT, target="gpu")
    with pytest.raises(fusec.Error, match=r"^ModelProto"):
        fusec.optimize(onnx.ModelProto())
    (tmp_path / "typo.fuse").write_text(WRONG_RULE % "Sigmod")
    with pytest.raises(fusec.Error, match=r"(?s)typo\.fuse:1:.*Sigmoid"):
        fusec.optimize(BERT, patterns=[tmp_path / "typo.fuse"])


def test_patterns_are_compiled_once(cache):
    builds = []
    for _ in range(2):
        model, _ = fusec.optimize(LLAMA, patterns=[ROOT / "examples/swiglu.fuse"])
        assert count_ops(model)["SwiGLU"] == 2
        builds.append({path: path.stat().st_mtime_ns for path in cache.rglob("fuseopt")})
    assert len(builds[0]) == 1 and builds[1] == builds[0]


def test_a_changed_import_is_compiled_again(tmp_path):
    (tmp_path / "main.fuse").write_text('import "part.fuse";\n')
    for op in ("Cos", "Tan"):
        (tmp_path / "part.fuse").write_text(WRONG_RULE % op)
        assert count_ops(fusec.optimize(SINE, patterns=[tmp_path / "main.fuse"]).model) == {op: 1}


def test_a_failed_verification_writes_nothing(tmp_path):
    (tmp_path / "wrong.fuse").write_text(WRONG_RULE % "Cos")
    with pytest.raises(fusec.VerificationError, match="the models differ"):
        fusec.optimize(SINE, tmp_path / "out.onnx", patterns=[tmp_path / "wrong.fuse"], verify=True)
    assert not (tmp_path / "out.onnx").exists()


@pytest.mark.parametrize("flag", ["--dry-run", "--dry"])
def test_a_dry_run_returns_the_model_and_writes_nothing(flag, tmp_path):
    model, report = fusec.optimize(BERT, options=[flag])
    assert len(model.graph.node) == report["nodes"]["after"] < report["nodes"]["before"]
    assert fusec.optimize(BERT, tmp_path / "out.onnx", options=[flag]).model == model
    assert list(tmp_path.iterdir()) == []


def test_an_output_and_a_report_among_the_options(tmp_path):
    output, report = tmp_path / "out.onnx", tmp_path / "report.json"
    result = fusec.optimize(BERT, options=["-qo", output, f"--report={report}"])
    assert onnx.load(output) == result.model
    assert json.loads(report.read_text())["nodes"] == result.report["nodes"]
    with pytest.raises(fusec.Error, match="two outputs"):
        fusec.optimize(BERT, output, options=["--output", tmp_path / "other.onnx"])


def test_a_report_may_not_replace_the_model(tmp_path):
    path = shutil.copy(BERT, tmp_path / "model.onnx")
    with pytest.raises(fusec.Error, match=r"model\.onnx"):
        fusec.optimize(path, options=["--report", path])
    assert path.read_bytes() == BERT.read_bytes()


def test_only_what_was_asked_for_is_printed(capsys):
    fusec.optimize(BERT)
    assert capsys.readouterr().out == ""
    fusec.optimize(BERT, options=["--why-not", "rms_norm"])
    assert "rms_norm" in capsys.readouterr().out


@pytest.mark.parametrize("flag", ["--list", "--help", "--version", "--report", "--assume"])
def test_options_that_cannot_work_are_named(flag):
    with pytest.raises(fusec.Error, match=flag):
        fusec.optimize(BERT, options=[flag])


@pytest.mark.opens_sessions
def test_verification_keeps_the_assumptions():
    model, _ = fusec.optimize(LLAMA, target="ort", verify=True, options=["--assume", "causal-unpadded"])
    assert count_ops(model)["GroupQueryAttention"] == 2


def test_keyword_arguments():
    model, report = fusec.optimize(
        LLAMA, outputs=["logits"], slice_outputs=["logits[:,-1]"], quantizable=True, value_info=False, verify=True
    )
    assert [len(value.type.tensor_type.shape.dim) for value in model.graph.output] == [2]
    assert not model.graph.value_info and not report["rules"]["attention"]["fired"]
    with pytest.raises(TypeError):
        fusec.optimize(LLAMA, outputs="logits")
    with pytest.raises(fusec.Error, match="at least one"):
        fusec.optimize(LLAMA, outputs=[])


@pytest.mark.parametrize(
    ("release", "target"), [("1.22.1", "ort-1.22"), ("1.32.0", "ort-1.32"), ("2.1.0", "ort"), ("1.9.0", None)]
)
def test_the_installed_target(release, target, monkeypatch):
    monkeypatch.setattr(fusec._targets.metadata, "packages_distributions", lambda: {"onnxruntime": ["onnxruntime-gpu"]})
    monkeypatch.setattr(fusec._targets.metadata, "version", {"onnxruntime-gpu": release}.get)
    if target:
        assert fusec.optimize(SINE, target="installed").report["target"] == target
    else:
        with pytest.raises(fusec.Error, match=r"1\.9 is older"):
            fusec.optimize(SINE, target="installed")


def test_the_runtime_that_is_really_installed():
    import onnxruntime

    assert (
        fusec.optimize(SINE, target="installed").report["target"] == "ort-" + onnxruntime.__version__.rpartition(".")[0]
    )


def test_a_folder(tmp_path):
    (tmp_path / "in").mkdir()
    shutil.copy(BERT, tmp_path / "in/model.onnx")
    onnx.save(SINE, tmp_path / "in/sine.onnx")
    (tmp_path / "wrong.fuse").write_text(WRONG_RULE % "Cos")
    with pytest.raises(fusec.VerificationError, match=r"^sine\.onnx"):
        fusec.optimize_folder(tmp_path / "in", tmp_path / "out", patterns=[tmp_path / "wrong.fuse"], verify=True)
    assert not (tmp_path / "out").exists()
    reports = fusec.optimize_folder(tmp_path / "in", tmp_path / "out", target="ort")
    assert reports["model.onnx"]["nodes"]["after"] == len(onnx.load(tmp_path / "out/model.onnx").graph.node)
    with pytest.raises(fusec.Error, match="optimize_folder"):
        fusec.optimize(tmp_path / "in")
