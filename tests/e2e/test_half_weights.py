"""A gain is folded into float16 weights only if they keep their digits."""

import numpy as np
import pytest
from harness import check, parse

PRODUCTS = ["Conv(x, w)", "ConvTranspose(x, w)", "Gemm(x, w)", "Gemm<transB=1>(x, w)"]


def scaled(product, weights, gain, data):
    """The product, a gain, and a way back to numbers that the tolerance does not hide."""
    tail = (1,) * product.startswith("Conv")
    x = np.float16(data).reshape(1, -1, *tail)
    body = f"p = {product} s = Mul(p, gain) f = Cast<to=1>(s) t = Mul(f, back) y = Cast<to=10>(t)"
    weights = np.float16(weights).reshape(*weights.shape, *tail)
    signature = f"(float16{list(x.shape)} x) => (float16{list(x.shape)} y)"
    model = parse(f"g {signature} {{ {body} }}", w=weights, gain=np.float16(gain), back=np.float32(1e3))
    return check(model, feeds=[{"x": x}])


@pytest.mark.parametrize("product", PRODUCTS)
def test_a_channel_of_small_weights_is_judged_alone(product):
    scaled(product, np.diag([100, 2e-4]), 1e-4, [1, 6e4])


@pytest.mark.parametrize("product", PRODUCTS)
def test_one_large_weight_does_not_excuse_many_small_ones(product):
    scaled(product, np.eye(16) + 2e-4, 1e-4, [0] + [6e4] * 15)


@pytest.mark.parametrize("product", PRODUCTS)
def test_a_small_weight_among_ordinary_ones_is_folded(product):
    assert scaled(product, np.array([[1, 1e-4], [0, 1]]), 0.1, [1, 2]).ops["Mul"] == 1
