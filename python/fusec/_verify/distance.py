"""How far one result is from another, and how far it may be."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .values import Array

# By the gap above 1 in the coarsest type that an output was computed in: double, float, float16 and bfloat16.
TOLERANCE = {2.0**-52: 1e-7, 2.0**-23: 2e-4, 2.0**-10: 4e-3, 2.0**-7: 3e-2}
# Larger values are taken for the fill of a mask, which must not set the scale of the values beside it.
LARGEST_TYPICAL = 1e4
FINEST_LOCAL_SCALE = 0.01  # of the tensor's
ULPS_OF_OFFSET = 64
CLOSE = 0.05  # of the scale


@dataclass(frozen=True, order=True)
class Difference:
    share: float = 0.0  # of the error that is allowed
    error: float = 0.0
    remark: str = ""


def mismatch(remark: str) -> Difference:
    return Difference(math.inf, math.inf, remark)


def layout(value: Any) -> str:
    """Everything about an output but its elements."""
    if isinstance(value, list):
        return f"[{', '.join(map(layout, value))}]"
    if isinstance(value, dict):
        return f"a map of {sorted(value)}"
    return "nothing" if value is None else f"{value.dtype}{list(value.shape)}"


def elements(value: Any) -> Array:
    """A tensor, or all the elements of a sequence or map."""
    if isinstance(value, dict):
        return np.array([value[key] for key in sorted(value)], np.float32)
    if isinstance(value, list) and value:
        return np.concatenate([elements(part).ravel() for part in value])
    return np.atleast_1d(value) if isinstance(value, np.ndarray) else np.zeros(0, np.float32)


def gaps(want: Array, got: Array) -> Array:
    """Infinite where only one is NaN or infinite."""
    same = want == got
    if want.dtype.kind not in "fiub":
        return np.where(same, 0, math.inf)
    with np.errstate(invalid="ignore", over="ignore"):
        gap = np.abs(got.astype(float) - want.astype(float))
    if want.dtype.kind != "f":
        return np.where(same, 0, np.maximum(gap, 1))  # large integers are equal as doubles
    return np.where(same | (np.isnan(want) & np.isnan(got)), 0, np.where(np.isnan(gap), math.inf, gap))


def typical(magnitudes: Array) -> float:
    ordinary = magnitudes[(magnitudes > 0) & (magnitudes < LARGEST_TYPICAL)]
    return float(np.percentile(ordinary, 90)) if ordinary.size else 1.0


def finite(array: Array) -> Array:
    return np.where(np.isfinite(array), array, 0).astype(float)


def plain_scale(want: Array) -> Array:
    """An element's magnitude plus the tensor's typical one."""
    magnitudes = np.abs(finite(want))
    return np.asarray(magnitudes + typical(magnitudes))


def local_scale(want: Array) -> Array:
    """The same, but large rows or columns do not excuse an error in small ones."""
    magnitudes = np.abs(finite(want))
    whole = typical(magnitudes)
    local = np.full(want.shape, whole)
    for axis in range(want.ndim):
        others = tuple(other for other in range(want.ndim) if other != axis)
        if want.size >= 4 * want.shape[axis] > 0:
            local = np.minimum(local, magnitudes.max(others, keepdims=True))
    return np.asarray(magnitudes + np.maximum(local, whole * FINEST_LOCAL_SCALE))


def allowance(want: Array, precision: float) -> Array:
    """The error that each element may have before any noise is measured."""
    if want.dtype.kind != "f":
        return np.zeros(want.shape)
    precision = max(precision, float(np.finfo(want.dtype).eps))
    allowed = TOLERANCE[precision] * local_scale(want)
    if want.size >= 8:  # an offset that all elements share excuses only its own rounding
        values = finite(want)
        spread = np.abs(values - np.median(values))
        if spread.any():
            around = TOLERANCE[precision] * (spread + typical(spread)) + ULPS_OF_OFFSET * precision * np.abs(values)
            allowed = np.minimum(allowed, around)
    return np.asarray(allowed + np.finfo(want.dtype).smallest_subnormal)


def judge(want: Array, errors: Array, allowed: Array) -> Difference:
    beyond = errors > allowed
    if want.dtype.kind != "f" and beyond.any():
        return mismatch(f"{np.count_nonzero(beyond)} of {want.size} elements differ")
    if np.isinf(errors[beyond]).any():
        return mismatch("NaN or infinity in other places")
    counted = (errors > 0) & np.isfinite(errors)
    with np.errstate(divide="ignore"):
        return Difference(float((errors[counted] / allowed[counted]).max(initial=0)), errors[counted].max(initial=0))


def is_evidence(want: Array, errors: Array) -> bool:
    """Whether the result has something to get wrong, and noise did not have to excuse most of it."""
    if want.dtype.kind != "f":
        telling = np.ones(want.shape, bool) if want.dtype.kind not in "iub" else want != 0
        return bool(telling.any() and (errors[telling] == 0).mean() >= 0.5)
    telling = finite(want) != 0
    if not telling.any() or not errors.any():
        return bool(telling.any())
    return bool((errors <= CLOSE * plain_scale(want))[telling].mean() >= 0.5)
