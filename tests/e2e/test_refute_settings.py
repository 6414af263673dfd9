"""Counterexamples that need more than a graph: a withdrawn assumption, a random draw, or a target that nobody wrote."""

import re
import sys

from harness import BUILD, FUSEC, ROOT, call

RULES = """
rule doubt(x: float) { y = Sub(x, x); y => Min(Abs(Sign(x)), 0) if not assume.regrouping; }
rule never_training(x) { y = Dropout(x, _, _); y => x; }
"""


def test_a_strict_counterexample_withdraws_the_assumptions_in_its_test(tmp_path):
    path = tmp_path / "rules.fuse"
    path.write_text(RULES)
    output = call(FUSEC, "refute", path, "--strict", "--budget", "500", status=1).stdout
    tests = re.findall(r"(?ms)^test .*?^}\n", output)
    path.write_text("".join(f"{rule}\n{test}" for rule, test in zip(RULES.strip().splitlines(), tests, strict=True)))
    failures = call(FUSEC, "test", path, status=1).stdout
    assert re.findall(r"\(rule (\w+),.*\n  the numbers change", failures) == ["doubt", "never_training"]


def test_a_later_arm_of_the_library_is_tried_without_the_earlier_ones(tmp_path):
    script = [sys.executable, ROOT / "tests/mutation/mutate.py", "--build", BUILD, "--cache", tmp_path / "cache.json"]
    report = call(*script, "--rule", "select_gelu", "--verbose").stdout
    assert re.search(r'arm 2 if form == "tanh"\nREFUTED.*\n.*\n\ntarget .* without com.microsoft.Gelu', report)
