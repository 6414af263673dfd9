"""`fusec test` measures an error against the size of the values, and excuses only what rounding explains."""

import re

import pytest
from harness import FUSEC, call

# The parameters, the graph, what it is rewritten to, and the test's inputs.
TINY, PLAIN = "x: float[B,16] = random(-1e-6, 1e-6)", "x: float[B,16]"
WRONG = {
    "tiny_inputs": ("x", "Abs(x)", "Sign(x) * x * 1.01", TINY),
    "tiny_results": ("x", "Tanh(x) * 1e-6", "Sinh(x) / Cosh(x) * 1.01e-6", PLAIN),
    "tiny_doubles": ("x", "Add(x, x)", "x * 2.02", "x: double[B,16] = random(-1e-12, 1e-12)"),
    "tiny_offset": ("x", "Relu(x)", "Max(x, 0) + 1e-8", TINY),
    "beside_a_mask": ("x", "Where(Less(x, 0), -1e9, x)", "Where(Greater(x, 0), x * 1.01, -1e9)", TINY),
    "dropped_rounding": ("x", "Cast(Cast(x, to=float16), to=float)", "Identity(x)", TINY),
    "new_cancellation": ("x", "Neg(x)", "Sub(Sub(1, x), 1)", TINY),
}
RIGHT = {
    "shift_and_back": ("x", "Sub(Add(x, 1000), 1000)", "Identity(x)", PLAIN),
    "small_difference": ("x", "Sub(Exp(x), 1)", "2 * Exp(x / 2) * Sinh(x / 2)", TINY),
    "same_in_double": ("x", "Sub(Sqrt(x + 1), 1)", "x / (Sqrt(x + 1) + 1)", "x: double[B,16] = random(-1e-9, 1e-9)"),
    "nothing_left": ("x", "Sub(Log(Exp(x)), x)", "x * 0", PLAIN),
    "folded_weights": (
        "x: any, w: const",
        "Sub(Mul(Sin(x), w), Div(Sin(x), Reciprocal(w)))",
        "Sin(x) * fold(w / 3) * 3 - Sin(x) * w",
        PLAIN + ", w: const float[16]",
    ),
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path = tmp_path_factory.mktemp("tolerance") / "rules.fuse"
    path.write_text(
        "".join(
            f"rule {name}({parameters}) {{ y = {graph}; y => {result}; }}\n"
            f'test "{name}" ({inputs}) {{ return {graph}; expect rewritten; }}\n'
            for name, (parameters, graph, result, inputs) in (WRONG | RIGHT).items()
        )
    )
    return call(FUSEC, "test", path, status=1).stdout


@pytest.mark.parametrize("name", WRONG)
def test_a_small_wrong_result_fails(report, name):
    assert re.search(rf'FAILED "{name}".*\n  the numbers change', report), report


def test_right_rules_pass_despite_cancellation(report):
    assert report.endswith(f"{len(RIGHT)} passed, {len(WRONG)} failed\n"), report
