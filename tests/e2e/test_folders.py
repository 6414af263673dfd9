"""fuseopt DIR -o DIR2."""

import json
import resource
import shutil

import onnx
import pytest
from harness import MODELS, assert_same, fuseopt, run, stored_feeds

BERT, LLAMA = MODELS / "bert-script14.onnx", MODELS / "llama-script17.onnx"


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def export(work):
    folder = work / "in"
    (folder / "onnx/empty").mkdir(parents=True)
    shutil.copy(BERT, folder / "encoder é.onnx")
    onnx.save(onnx.load(LLAMA), folder / "onnx/model.onnx", save_as_external_data=True, location="model.onnx_data")
    (folder / "config.json").write_bytes(b"\xef\xbb\xbf{}\r\n")
    (folder / "._model.onnx").write_bytes(b"a file of macOS")
    (folder / "nothing").touch()
    return folder


@pytest.mark.parametrize("flags", [[], ["--external-data"]])
def test_models_are_optimized_and_the_rest_is_copied(export, work, flags):
    before = contents(export)
    summary = fuseopt("in/", "-o", "out/", "--report", "report.json", *flags).stdout
    after = contents(work / "out")
    assert contents(export) == before
    assert sorted(path.name for path in work.iterdir()) == ["in", "out", "report.json"]
    models = ["encoder é.onnx", "onnx/model.onnx"]
    assert set(after) == set(before) - {"onnx/model.onnx_data"} | {f"{name}.data" for name in models if flags}
    assert all(after[name] == before[name] for name in ["config.json", "._model.onnx", "nothing"])
    assert "in/onnx/model.onnx -> out/onnx/model.onnx" in summary
    report = json.loads((work / "report.json").read_text())
    assert [model["name"] for model in report["models"]] == models
    assert report["nodes"]["after"] == sum(model["nodes"]["after"] for model in report["models"]) < 150
    shutil.rmtree(export)
    for name, source in zip(models, [BERT, LLAMA], strict=True):
        assert_same(run(source, stored_feeds(source)), run(work / "out" / name, stored_feeds(source)))


def test_links_are_followed_as_in_a_hugging_face_cache(export, work):
    (work / "snapshot").mkdir()
    for name in ["onnx/model.onnx", "onnx/model.onnx_data", "config.json"]:
        (work / "snapshot" / name.removeprefix("onnx/")).symlink_to(export / name)
    fuseopt("snapshot", "-o", "out")
    assert {path.name: path.is_symlink() for path in (work / "out").iterdir()} == {
        "model.onnx": False,
        "config.json": False,
    }


def test_an_option_holds_for_the_models_that_have_its_name(export, work):
    fuseopt("in", "-o", "out", "--outputs", "logits", "--slice-output", "logits[:,-1]", "--dim", "past=3")
    assert [value.name for value in onnx.load("out/onnx/model.onnx").graph.output] == ["logits"]
    assert onnx.load("out/encoder é.onnx").graph.output == onnx.load(BERT).graph.output
    assert "no model has an output named 'logit'" in fuseopt("in", "-o", "new", "--outputs", "logit", status=2).stderr
    assert not (work / "new").exists()


def test_the_output_may_be_empty_or_within_the_input(export, work):
    (work / "out").mkdir()
    fuseopt("in", "-o", "out")
    fuseopt("in", "-o", "in/optimized")
    assert contents(export / "optimized") == contents(work / "out") != {}


def test_side_files_that_are_shared_or_stale_are_kept(export, work):
    shutil.copy(export / "onnx/model.onnx", export / "onnx/model.pb")
    (export / "onnx/model.onnx.data").write_text("stale")
    fuseopt("in", "-o", "out", "--external-data")
    assert (work / "out/onnx/model.onnx.data").read_text() == "stale"
    feeds = stored_feeds(LLAMA)
    assert_same(run(onnx.load("out/onnx/model.pb"), feeds), run(work / "out/onnx/model.onnx", feeds))


def test_the_current_folder_cannot_be_replaced(export, work):
    (work / "here").mkdir()
    assert "from outside" in fuseopt(export, "-o", ".", status=1, cwd=work / "here").stderr


def test_a_dry_run(export, work):
    assert fuseopt("in", "--dry-run").stdout.count("no model written") == 2
    assert list(work.iterdir()) == [export]


def small_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))


@pytest.mark.parametrize(
    ("spoil", "flags", "message"),
    [
        (lambda folder: (folder / "z.onnx").write_bytes(BERT.read_bytes()[:999]), [], "in/z.onnx"),
        (lambda folder: (folder / "onnx/model.onnx_data").unlink(), [], "model.onnx_data"),
        (lambda folder: (folder / "vocab").write_bytes(bytes(2 << 20)), [], "out/vocab: cannot write"),
        (lambda folder: (folder / "lost").symlink_to("nowhere"), [], "in/lost: a link leads nowhere"),
        (lambda folder: (folder / "onnx/up").symlink_to(".."), [], "leads back"),
        (lambda folder: [path.unlink() for path in folder.rglob("*.onnx")], [], "no .onnx file"),
        (lambda _: None, ["--require", "rotary=1"], "is not met"),
        (lambda _: None, ["--report", "in/config.json"], "would overwrite"),
        (lambda _: None, ["--report", "/dev/full"], "cannot write"),
        (lambda _: None, ["-o", "in"], "new or empty folder"),
        (lambda _: None, ["-o", "in/config.json"], "new or empty folder"),
        (lambda _: None, ["-o", "missing/out"], "missing/out: cannot write"),
    ],
)
def test_a_failure_leaves_nothing(export, work, spoil, flags, message):
    spoil(export)
    before = contents(work)
    assert message in fuseopt("in", "-o", "out", *flags, status=1, preexec_fn=small_disk).stderr
    assert contents(work) == before
