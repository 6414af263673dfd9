"""What a model's inputs are for.

A signature does not say that a mask is as long as the cache and the new tokens together, or how large an id may be.
Roles are guessed from names, types and uses. A role decides only what is plausible: every input also gets values
that are not, and a wrong guess shows when the original model refuses a feed.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import onnx

from .._errors import VerificationError
from .flow import COMPARISONS, EPSILON, KEEPS_VALUES, Flow, Use

Role = Literal["mask", "positions", "cache", "length", "ids", "data"]

ARITHMETIC = {"Add", "Sub", "Mul", "Where", "Concat"}
ATTENDS = {"Softmax", "Attention", "MultiHeadAttention", "GroupQueryAttention"}
# The operands whose values decide how much memory or time a node takes.
SIZES = {"ConstantOfShape": [0], "Range": [0, 1, 2], "Loop": [0], "Resize": [1, 2, 3], "AffineGrid": [1]}
SIZES |= {op: [1] for op in ("Expand", "Tile", "Pad", "OneHot", "Upsample", "DFT", "CenterCropPad", "Col2Im")}
SIZES |= {op: [0] for op in ("HannWindow", "HammingWindow", "BlackmanWindow")}
# For each operand that indexes a table, the operand that is the table.
TABLES = {"Gather": {1: 0}, "GatherElements": {1: 0}, "GatherBlockQuantized": {1: 0}, "RotaryEmbedding": {3: 1}}
TABLES |= {"EmbedLayerNormalization": {0: 2, 1: 4, 8: 3}}


@dataclass
class Input:
    name: str
    dtype: np.dtype[Any]
    dims: list[int | str]  # a size, or the symbol of a dynamic one
    role: Role
    rows: int  # of the smallest table that it indexes, or 0
    landmarks: list[float]  # the constants that it is compared with
    is_size: bool
    is_divisor: bool
    is_additive: bool  # a mask that is added to scores
    attends: bool

    @property
    def batch_axis(self) -> int:
        """Some caches stack keys and values in front of the batch."""
        return int(self.role == "cache" and len(self.dims) == 5)

    @property
    def is_cross(self) -> bool:
        return bool(re.search("encoder|cross|memory", self.name))


def dims_of(value: onnx.ValueInfoProto) -> list[int | str]:
    return [
        dim.dim_value if dim.HasField("dim_value") and dim.dim_value >= 0 else dim.dim_param or f"{value.name}[{axis}]"
        for axis, dim in enumerate(value.type.tensor_type.shape.dim)
    ]


def table_rows(flow: Flow, use: Use) -> int:
    table = TABLES.get(use.node.op_type, {}).get(use.operand)
    dims = [] if table is None else flow.dims.get(use.node.input[table], [])
    axis = next((a.i for a in use.node.attribute if a.name in ("axis", "gather_axis")), 0)
    return dims[axis] if -len(dims) <= axis < len(dims) else 0


def landmarks(flow: Flow, name: str) -> set[float]:
    nodes = [node for node, _ in flow.near_uses(name, KEEPS_VALUES) if node.op_type in COMPARISONS]
    constants = (flow.constant(operand) for node in nodes for operand in node.input)
    return {float(number) for array in constants if array is not None for number in array.flat if abs(number) < 2**62}


def is_added_to_scores(flow: Flow, name: str) -> bool:
    uses = flow.near_uses(name, KEEPS_VALUES | {"Add"})
    return flow.types[name] in EPSILON and any(node.op_type in ATTENDS for node, _ in uses)


def guess_role(name: str, kind: str, rank: int, rows: int, additive: bool) -> Role:
    if ("mask" in name and not rows) or (kind == "b" and rank > 1) or (additive and "bias" in name):
        return "mask"
    if kind in "fb":
        return "cache" if rank >= 3 and re.search("past|cache", name) else "data"
    if "position" in name:
        return "positions"
    if rank <= 2 and re.search(r"(^|[_.]|seq)len(gth)?s?($|[_.])", name):
        return "length"
    return "ids" if rank < 4 or rows else "data"


def describe(value: onnx.ValueInfoProto, old: Flow, new: Flow) -> Input:
    tensor, name = value.type.tensor_type, value.name
    is_known = tensor.HasField("shape") and tensor.elem_type in onnx.helper.get_all_tensor_dtypes()
    dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type) if is_known else None
    if dtype is None or dtype.kind not in "fiub":
        raise VerificationError(f"cannot generate input '{name}': give the inputs with --inputs FILE.npz")
    near, everywhere = old.near_uses(name, KEEPS_VALUES), old.all_uses(name)
    direct = min(filter(None, (table_rows(old, use) for use in near)), default=0)
    shifted = (table_rows(old, use) for use in old.near_uses(name, KEEPS_VALUES | ARITHMETIC))
    additive = is_added_to_scores(old, name)
    return Input(
        name,
        dtype,
        dims_of(value),
        guess_role(name.lower(), dtype.kind, len(tensor.shape.dim), direct, additive),
        rows=direct or min(filter(None, shifted), default=0),
        landmarks=sorted(landmarks(old, name) | landmarks(new, name)),
        is_size=any(operand in SIZES.get(node.op_type, []) for node, operand in everywhere),
        is_divisor=any(node.op_type in ("Div", "Mod") and operand == 1 for node, operand in near),
        is_additive=additive,
        attends=any(node.op_type in ATTENDS for node, _ in everywhere),
    )


def required(model: onnx.ModelProto) -> list[onnx.ValueInfoProto]:
    stored = {tensor.name for tensor in model.graph.initializer}
    stored |= {tensor.values.name for tensor in model.graph.sparse_initializer}
    return [value for value in model.graph.input if value.name not in stored]


def overridable(model: onnx.ModelProto) -> list[onnx.TensorProto]:
    """The inputs' defaults. Before IR version 4 every initializer had to be listed as an input, and none is one."""
    names = {value.name for value in model.graph.input} if model.ir_version >= 4 else set()
    return [tensor for tensor in model.graph.initializer if tensor.name in names]


def interface_fault(old: onnx.ModelProto, new: onnx.ModelProto) -> str:
    def names(values: Sequence[Any]) -> list[str]:
        return [value.name for value in values]

    first, second = ((names(required(model)), names(model.graph.output)) for model in (old, new))
    if first != second:
        return f"the inputs and outputs differ: {first} against {second}"
    if lost := sorted(set(names(overridable(old))) - set(names(overridable(new)))):
        return f"the inputs and outputs differ: the second model cannot be fed {', '.join(lost)}, which has a default"
    return ""
