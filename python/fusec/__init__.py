"""Fuse and simplify ONNX models.

model, report = fusec.optimize("bert.onnx", "bert.opt.onnx", target="ort", verify=True)
"""

from ._errors import Error, VerificationError
from ._optimize import Result, optimize, optimize_folder

__all__ = ["Error", "Result", "VerificationError", "optimize", "optimize_folder"]
