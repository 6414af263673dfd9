"""The body of com.microsoft.MatMulNBits, against ONNX Runtime's kernel."""

import itertools

import onnx
from harness import FUSEC, assert_same, call, run

RULE = """
rule bias_into_product(x, w, s: any, z?: any, b: const T[_], k, n, bits, size: int) {
  y = Add(ms.MatMulNBits(x, w, s, z, K=k, N=n, bits=bits, block_size=size), b);
  y => ms.MatMulNBits(x, w, s, z, _, b, K=k, N=n, bits=bits, block_size=size);
}
"""


def rule_test(bits, zeros):
    """40 numbers in each row, so that the last of three blocks is not full."""
    zero = {
        "none": "",
        "packed": f", z: const uint8[5,{-(-3 * bits // 8)}] = random(0, 256)",
        "float": ", z: const float[5,3] = random(0, 4)",
    }[zeros]
    return f"""
test "{bits} bits, {zeros}" (x: float[B,2,40], w: const uint8[5,3,{2 * bits}] = random(0, 256),
                             s: const float[5,3] = random(0.01, 0.05), b: const float[5]{zero}) with opset=18 {{
  return ms.MatMulNBits(x, w, s{", z" if zero else ""}, K=40, N=5, bits={bits}, block_size=16) + b;
  expect rewritten;
}}
"""


def test_the_body_gives_what_the_kernel_gives(tmp_path):
    forms = [*itertools.product([2, 4, 8], ["none", "packed"]), (4, "float")]
    (tmp_path / "bias.fuse").write_text(RULE + "".join(itertools.starmap(rule_test, forms)))
    call(FUSEC, "test", tmp_path / "bias.fuse", "--save", tmp_path)
    stems = [str(path).removesuffix(".feed.onnx") for path in tmp_path.glob("*.feed.onnx")]
    assert len(stems) >= len(forms)
    for stem in stems:
        feeds = [{"x": run(f"{stem}.feed.onnx", [{}])[0][0]}]
        expanded = onnx.load(f"{stem}.expanded.onnx")
        assert {node.domain for node in expanded.graph.node} == {""}
        for form in ("before", "after"):
            assert_same(run(f"{stem}.{form}.onnx", feeds), run(expanded, feeds))
