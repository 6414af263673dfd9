"""fuseopt --show, whole and around a value."""

import re
from itertools import pairwise

import numpy as np
import onnx
import pytest
from authoring import HOSTILE_VALUE, fusec, saved
from harness import EXPORTS, MODELS, fuseopt, normal, parse

pytestmark = pytest.mark.usefixtures("work")

LLAMA = MODELS / "llama-script17.onnx"
# It fires on any graph, so a pasted test is built and evaluated.
KEEP = "rule keep(f: op(_), xs...: any) { y = f(xs...); y => y; }\n"


def shown(model, *flags):
    done = fuseopt(saved(model), *flags)
    assert done.stderr == ""
    return done.stdout


def lines_of(text):
    return [line.strip() for line in text.splitlines()]


def test_maths_is_infix_with_types_and_small_constants():
    model = parse(
        """g (float[batch,seq,8] x) => (float[batch,seq,4] y) <float two = {2}, int64[1] last = {-1}> {
          a = MatMul(x, w)  b = Sub(a, two)  c = Tanh(a)  d = Add(b, c)  e = Div(a, d)
          m = ReduceMax(e, last)  y = Mul(m, e) }""",
        opset=18,
        w=normal(8, 4),
    )
    assert shown(model, "--show").splitlines() == [
        "// The graph at the stage custom, at opset 18.",
        "",
        'test "the main graph" (x: float[Batch,Seq,8], w: const float[8,4]) {',
        "  let a = MatMul(x, w);  // float[batch,seq,4]",
        "  let e = a / (a - 2 + Tanh(a));  // float[batch,seq,4]",
        "  let m = ReduceMax(e, axes=[-1]);  // float[batch,seq,1]",
        "  let y = m * e;  // float[batch,seq,4]",
        "  return y;",
        "  expect rewritten;",
        "}",
    ]


def test_each_stage_shows_what_its_rules_see():
    first, custom, last = (shown(LLAMA, flag) for flag in ("--show=simplify", "--show", "--show=lower"))
    assert "ReduceMean(" in first and "RMSNormalization(" not in first
    assert "RMSNormalization(" in custom and "Softmax(" in custom
    assert "Attention(" in last and "Softmax(" not in last
    assert shown(LLAMA, "--show=any") == first


def layers(count, odd_one=None):
    body = "".join(
        f"a{i} = MatMul(h{i}, w{i})  b{i} = {'Erf' if i == odd_one else 'Tanh'}(a{i})  h{i + 1} = Add(b{i}, h{i})\n"
        for i in range(count)
    )
    weights = {f"w{i}": normal(8, 8, seed=i) for i in range(count)}
    return parse(f"g (float[N,8] h0) => (float[N,8] y) {{ {body} y = Relu(h{count}) }}", **weights)


def test_a_repeated_layer_is_shown_once_with_its_count():
    text = shown(layers(40), "--show")
    assert "// A layer of 3 nodes, 40 times:" in lines_of(text)
    assert text.count("MatMul(") == 1
    fusec(text, "check")


def test_a_layer_that_differs_is_not_hidden():
    text = shown(layers(21, odd_one=10), "--show")
    assert text.count("Erf(") == 1 and text.count("// A layer of 3 nodes") == 2


def test_nodes_that_are_alike_but_joined_otherwise_are_no_repeats():
    def block(i, skip):
        steps = "".join(f"v{i}_{k + 1} = {op}(v{i}_{k})\n" for k, op in enumerate(["Tanh", "Erf", "Sin"] * 4))
        return f"{steps} v{i + 1}_0 = Sub(v{i}_12, v{i}_{skip})\n"

    def counts(second_skip):
        model = parse(f"g (float[4] v0_0) => (float[4] v2_0) {{ {block(0, 3)} {block(1, second_skip)} }}")
        return re.findall(r"A layer of (\d+) nodes, (\d+) times", shown(model, "--show"))

    assert (counts(3), counts(6)) == ([("13", "2")], [])


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: path.stem)
def test_the_whole_graph_compiles_and_neighbourhoods_run_as_tests(path):
    stage = "--show" if len(path.stem) % 2 else "--show=lower"
    whole = shown(path, stage, "--target", "ort")
    fusec(whole, "check")
    names = re.findall(r"^  let (\w+)", whole, re.M)
    tests = [shown(path, stage, "--target", "ort", "--around", name) for name in names[:: max(1, len(names) // 4)]]
    assert fusec(KEEP + "".join(tests), "test").stdout == f"{len(tests)} passed, 0 failed\n"


def test_a_neighbourhood_is_a_test_of_the_rule_above_it():
    rule = "rule silu(x: float) { y = x * Sigmoid(x); y => Swish(x); y => x / (1 + Exp(-x)); }\n"
    text = shown(LLAMA, "--show", "--around", "/inner/model/layers.1/mlp/act_fn/Sigmoid", "--radius", "2")
    assert "Softmax" not in text and "MatMul(" in text
    assert fusec(rule + text, "test").stdout == "1 passed, 0 failed\n"


def test_the_radius_counts_nodes_up_and_down():
    model = parse("g (float[4] x) => (float[4] y) { a = Sin(x) b = Cos(a) c = Erf(b) d = Tanh(c) y = Exp(d) }")
    for radius, ops in [("1", {"Erf", "Tanh"}), ("2", {"Cos", "Erf", "Tanh", "Exp"})]:
        assert set(re.findall(r"([A-Z]\w+)\(", shown(model, "--show", "--around", "c", "--radius", radius))) == ops


def test_sizes_too_large_for_a_test_are_made_smaller_together():
    model = parse(
        """g (int64[B,S] ids) => (float[B,S,8,12] y) <int64[4] target = {0, 0, 8, 12}> {
          e = Gather(table, ids)  r = Reshape(e, target)  y = Softmax(r) }""",
        table=normal(20000, 96),
    )
    text = shown(model, "--show", "--around", "r")
    assert "// float[20000,96]" in text and "const float[20000" not in text
    fusec(KEEP + text, "test")
    assert "const float[20000,96]" in shown(model, "--show")


def test_data_is_chosen_so_that_the_test_means_something():
    model = parse("g (float[N] x, int64[N] a, int64[N] b) => (float[N] y, int64[N] q) { y = Log(x) q = Div(a, b) }")
    fusec(KEEP + shown(model, "--show", "--around", "y,q"), "test")


def test_what_the_language_cannot_say_is_a_comment_and_subgraphs_follow():
    model = parse(
        """g (float[4] x, bool c) => (float[4] y) {
          a = Tanh(x)  b = acme.Magic <mode = "fast"> (a)
          y = If(c) <then_branch = t () => (float[4] u) { u = Erf(b) },
                     else_branch = e () => (float[4] v) { v = Sin(a) }>
        }""",
        imports={"acme": 1},
    )
    text = shown(model, "--show")
    assert '// let b = acme.Magic(a, mode="fast");' in text and "// let y = If(c, " in text
    assert re.findall(r'^test "(.*?)"', text, re.M) == [
        "the main graph",
        "the then_branch of y",
        "the else_branch of y",
    ]
    fusec(KEEP + text, "test")


NAMES = [HOSTILE_VALUE, "a\nb\r}", "rule", "float", "pi", "9", "", "É", "a,b", "x" * 500, "A", "a"]


def with_odd_names():
    """A chain in which every value, node and size has such a name, and one that is not UTF-8."""
    names = [name or "NOT_UTF8" for name in NAMES]
    nodes = [onnx.helper.make_node("Sin", [a], [b], name=f"{b}!") for a, b in pairwise(names)]
    ends = [[onnx.helper.make_tensor_value_info(name, 1, names[:3])] for name in (names[0], names[-1])]
    model = onnx.helper.make_model(
        onnx.helper.make_graph(nodes, "g", *ends), opset_imports=[onnx.helper.make_opsetid("", 17)]
    )
    return model.SerializeToString().replace(b"NOT_UTF8", b"NOT\xffUTF8")


@pytest.mark.parametrize(
    "flags", [["--around", "a,b", "--radius", "20"], ["--around", "rule!"], ["--around", HOSTILE_VALUE]], ids=str
)
def test_names_stay_text(flags):
    text = shown(with_odd_names(), "--show", *flags)
    assert "\ufffd" not in text and "\r" not in text
    fusec(KEEP + text, "test", "-Werror")


def test_with_an_output_the_model_is_written_and_the_summary_stands_aside(work):
    done = fuseopt(LLAMA, "--show", "-o", "out.onnx")
    fuseopt(LLAMA, "-o", "plain.onnx")
    assert done.stdout == shown(LLAMA, "--show") and "nodes" in done.stderr
    assert (work / "out.onnx").read_bytes() == (work / "plain.onnx").read_bytes()


def test_a_model_that_the_target_refuses_is_shown_all_the_same():
    model = parse("g (double[2,2] x) => (double y) { y = Det(x) }")
    fuseopt(saved(model), "--dry-run", "--target", "ort-1.20", status=1)
    assert "Det(x)" in shown(model, "--show=lower", "--target", "ort-1.20")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--show=custm"], "no stage is called 'custm'; did you mean 'custom'?"),
        (
            ["--show", "--around", "logitz"],
            "no value or node is called 'logitz' at the stage custom; did you mean 'logits'?",
        ),
        (
            ["--show", "--around", "/inner/model/norm/Sqrt_output_0"],
            "has been folded or fused away at the stage custom",
        ),
        (["--show", "--around", "logits", "--radius", "0"], "--radius takes a number of steps"),
        (["--dry-run", "--around", "logits"], "--around goes with --show"),
        (["--show", "--radius", "2"], "--radius goes with --around"),
        (["--show", "--suggest"], "exclude each other"),
        (["--draft", "--to", "logits"], "--draft needs --from and --to"),
        (["--show", "--from", "logits"], "--from and --to go with --draft"),
    ],
)
def test_bad_usage_is_named(flags, message):
    done = fuseopt(LLAMA, *flags, status=2)
    assert message in done.stderr and done.stdout == ""


def test_a_folder_is_refused():
    assert "take one model, not a folder" in fuseopt(MODELS, "--show", status=2).stderr


def test_short_forms_of_older_options_still_work():
    assert "tensorrt" in fuseopt(LLAMA, "--dr", "--t", "tensorrt", "--a", "causal-unpadded").stdout.lower()


def test_the_least_float_can_be_written_in_its_usual_digits():
    model = parse("g (float[4] x) => (float[4] y) { y = Max(x, least) }", least=np.finfo(np.float32).min)
    rule = "rule floor(x: float) { y = Max(x, -3.4028235e38); y => x; }\n"
    fusec(rule + shown(model, "--show", "--around", "y"), "test")


def test_a_test_names_the_opset_if_its_text_holds_at_no_other():
    model = parse("g (float[N,2] x) => (float[M,2] y) { y = Pad <pads = [1,0,1,0], value = 1.5> (x) }", opset=10)
    text = shown(model, "--show", "--around", "y")
    assert " with opset=10, N=2 {" in text
    fusec(KEEP + text, "test")
