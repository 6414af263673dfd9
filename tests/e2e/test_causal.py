"""Masks that are proved causal become a flag, near misses do not, and a counted cache works in one buffer."""

import numpy as np
import onnx
import pytest
from harness import MODELS, assert_same, check, normal, open_session, optimize, parse, run, stored_feeds

GRAPH = """g (float[B,2,S,4] q, float[B,2,S,4] k, float[B,2,S,4] v, float[B,2,P,4] pk, float[B,2,P,4] pv)
=> (float[B,2,S,4] y)
<int64 zero = {0}, int64 one = {1}, int64 two = {2}, int64[1] first = {0}, int64[1] second = {1},
 int64[2] both = {0, 1}, float none = {0}, float low = {-3.4028234663852886e38}> {
  qs = Shape(q)  ps = Shape(pk)  s = Gather(qs, two)  p = Gather(ps, two)  t = Add(p, s)
  s1 = Unsqueeze(s, first)  p1 = Unsqueeze(p, first)  t1 = Unsqueeze(t, first)
  square = Concat<axis=0>(s1, s1)  before = Concat<axis=0>(s1, p1)  whole = Concat<axis=0>(s1, t1)
  keys = Range(zero, t, one)  own = Range(p, t, one)  queries = Unsqueeze(own, second)  next = Add(p, one)
  %s
  y, pk2, pv2 = Attention(q, k, v, mask, pk, pv)
}"""
CHOSEN = "mask = Where(seen, none, low)"
CAUSAL = {
    "at most": f"seen = LessOrEqual(keys, queries) {CHOSEN}",
    "at least": f"seen = GreaterOrEqual(queries, keys) {CHOSEN}",
    "less than the next": f"after = Add(queries, one) seen = Less(keys, after) {CHOSEN}",
    "not greater": f"ahead = Greater(keys, queries) seen = Not(ahead) {CHOSEN}",
    "a difference": f"gap = Sub(queries, keys) seen = GreaterOrEqual(gap, zero) {CHOSEN}",
    "a product": "ahead = Less(queries, keys) f = Cast<to=1>(ahead) mask = Mul(f, low)",
    "upper": "all = Expand(low, whole) mask = Trilu(all, next)",
    "lower": "all = ConstantOfShape<value=float[1]{1}>(whole) f = Trilu<upper=0>(all, p) seen = Cast<to=9>(f) "
    + CHOSEN,
    "two triangles": "all = Expand(low, whole) upper = Trilu(all, one) ahead = Greater(keys, queries) "
    "f = Cast<to=1>(ahead) mask = Mul(upper, f)",
    "zeros for the past": "all = Expand(low, square) new = Trilu(all, one) old = ConstantOfShape(before) "
    "mask = Concat<axis=1>(old, new)",
}
OTHER = {
    "the own key is hidden": f"seen = Less(keys, queries) {CHOSEN}",
    "the next key is seen": f"after = Add(queries, one) seen = LessOrEqual(keys, after) {CHOSEN}",
    "backwards": f"seen = GreaterOrEqual(keys, queries) {CHOSEN}",
    "a sum": f"gap = Add(queries, keys) seen = LessOrEqual(gap, p) {CHOSEN}",
    "a window": "gap = Sub(queries, keys) near = Less(gap, two) past = GreaterOrEqual(gap, zero) "
    f"seen = And(near, past) {CHOSEN}",
    "the past is not counted": "all = Expand(low, whole) mask = Trilu(all, one)",
    "the past is hidden": "all = Expand(low, square) new = Trilu(all, one) old = Expand(low, before) "
    "mask = Concat<axis=1>(old, new)",
    "the past comes last": "all = Expand(low, square) new = Trilu(all, one) old = ConstantOfShape(before) "
    "mask = Concat<axis=1>(new, old)",
    "every other position": f"far = Add(t, s) even = Range(p, far, two) column = Unsqueeze(even, second) "
    f"seen = LessOrEqual(keys, column) {CHOSEN}",
}
FEEDS = [
    {
        name: normal(2, 2, past if name[0] == "p" else new, 4, seed=seed)
        for seed, name in enumerate(["q", "k", "v", "pk", "pv"])
    }
    for new, past in [(1, 3), (4, 0), (3, 2)]
]


def masked(text):
    model = parse(GRAPH % text, opset=23, ir_version=11)
    model.graph.output.extend(onnx.helper.make_tensor_value_info(name, 1, ["B", 2, None, 4]) for name in ("pk2", "pv2"))
    return model


@pytest.mark.parametrize("name", CAUSAL)
def test_a_causal_mask_goes(name):
    assert check(masked(CAUSAL[name]), feeds=FEEDS).ops == {"Attention": 1}


@pytest.mark.parametrize("name", OTHER)
def test_another_mask_stays(name):
    assert not check(masked(OTHER[name]), feeds=FEEDS).fired["causal_flag"]


@pytest.mark.parametrize(("shift", "fires"), [(0, 1), (1, 0)])
def test_a_part_of_a_stored_triangle(shift, fires):
    model = masked(
        f"starts = Concat<axis=0>(p1, first) ends = Concat<axis=0>(t1, t1) part = Slice(bias, starts, ends, both) "
        f"seen = Cast<to=9>(part) {CHOSEN}"
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.tri(8, k=shift, dtype=np.float32), "bias"))
    assert check(model, "--dim", "S=3", "--dim", "P=2", feeds=FEEDS[2:]).fired["causal_flag"] == fires


@pytest.mark.parametrize("target", ["onnx", "ort"])
def test_whispers_decoder_builds_no_mask(target):
    result = check(MODELS / "whisper_decoder_past-script17.onnx", "--target", target)
    assert result.fired["causal_flag"] == 2
    assert not result.ops["LessOrEqual"]


def without_position_ids(model):
    """The positions then come from the length of the past, as in older exports."""
    head = parse("""g (float[B,H,P,D] past, int64[B,S] ids) => (int64[B,S] position_ids)
        <int64 one_ = {1}, int64 two_ = {2}> {
          ps_ = Shape(past) is_ = Shape(ids) p_ = Gather(ps_, two_) s_ = Gather(is_, one_) t_ = Add(p_, s_)
          range_ = Range(p_, t_, one_) position_ids = Expand(range_, is_)
        }""").graph
    head.node[0].input[0], head.node[1].input[0] = "past.1.value", "input_ids"
    model.graph.node.extend(head.node)
    model.graph.initializer.extend(head.initializer)
    model.graph.input.remove(next(value for value in model.graph.input if value.name == "position_ids"))
    return model


@pytest.mark.parametrize("has_positions", [True, False])
@pytest.mark.parametrize("name", ["llama-script17", "llama-dynamo18"])
def test_one_buffer_serves_as_past_and_present(name, has_positions):
    import onnxruntime as ort

    path = MODELS / f"{name}.onnx"
    model = onnx.load(path) if has_positions else without_position_ids(onnx.load(path))
    result = optimize(model, "--target", "ort", "--assume", "causal-unpadded,counted-cache")
    assert "counted-cache" in result.report["assumptions"]
    session, stored = open_session(result.model), stored_feeds(path)[0]
    pasts = {name: value[:1, :, :0] for name, value in stored.items() if name.startswith("past")}
    buffers = {
        name: ort.OrtValue.ortvalue_from_numpy(np.full((1, past.shape[1], 12, past.shape[3]), 7, np.float32))
        for name, past in pasts.items()
    }
    done = 0
    for count in (4, 1, 1, 3):
        feed = {"input_ids": np.arange(count)[None] + 5 * done, "attention_mask": np.ones((1, done + count), np.int64)}
        if has_positions:
            feed["position_ids"] = np.arange(done, done + count)[None]
        [[logits, *presents]] = run(model, [feed | pasts])
        assert_same([logits, *presents], session.run(None, feed | pasts))
        binding = session.io_binding()
        binding.bind_output("logits")
        for key, value in feed.items():
            binding.bind_cpu_input(key, value)
        for key, buffer in buffers.items():
            binding.bind_ortvalue_input(key, buffer)
            binding.bind_ortvalue_output(key.replace("past", "present"), buffer)
        session.run_with_iobinding(binding)
        assert_same(logits, binding.get_outputs()[0].numpy())
        pasts, done = dict(zip(pasts, presents, strict=True)), done + count
