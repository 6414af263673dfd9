"""The mutation script, on one small file of the library."""

import re
import sys

import pytest
from harness import BUILD, ROOT, call

SURVIVORS = ROOT / "tests/mutation/survivors.txt"


@pytest.fixture(scope="module")
def mutate(tmp_path_factory):
    cache = tmp_path_factory.mktemp("mutation") / "cache.json"
    command = [sys.executable, ROOT / "tests/mutation/mutate.py", ROOT / "patterns/lower/activation.fuse"]
    return lambda *more, status=0: call(*command, "--build", BUILD, "--cache", cache, *more, status=status).stdout


def test_each_deletion_is_caught_or_explained(mutate):
    report = mutate("--verbose")
    assert re.search(r"== lower_gelu: arm 1 if form == \"none\"\nthe numbers change.*\nREFUTED", report)
    assert "== lower_tanh: x type T\ndoes not compile" in report
    assert "unexplained: 0" in report


def test_a_survivor_must_be_explained(mutate, tmp_path):
    (tmp_path / "none.txt").touch()
    report = mutate("--survivors", tmp_path / "none.txt", status=1)
    assert "unexplained survivor: lower_leaky_relu: arm 2 if is_signed(type(x))" in report


def test_an_entry_must_be_a_survivor(mutate, tmp_path):
    (tmp_path / "more.txt").write_text(SURVIVORS.read_text() + "idle: No.\n  lower_relu: where false\n")
    report = mutate("--survivors", tmp_path / "more.txt", status=1)
    assert "stale entry: lower_relu: where false" in report


def test_a_low_score_fails(mutate, tmp_path):
    (tmp_path / "missed.txt").write_text(re.sub(r"^(idle|harmless):", "missed:", SURVIVORS.read_text(), flags=re.M))
    report = mutate("--survivors", tmp_path / "missed.txt", status=1)
    assert "unexplained: 0" in report and "stale" not in report
    assert float(re.search(r"score: .*, (.*)%", report)[1]) < 90
