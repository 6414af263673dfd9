"""fusec-verify: runs two models in ONNX Runtime, and says whether they agree."""

from .command import main
from .comparison import compare
from .plans import Promises

__all__ = ["Promises", "compare", "main"]
