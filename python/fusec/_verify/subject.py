"""One of the two models that are compared."""

from functools import cached_property
from pathlib import Path

import onnx

from .._errors import VerificationError
from . import chance, inputs
from .control import control_of
from .cuts import Cut
from .flow import Flow
from .runtime import Feed, Runtime


def read(path: Path) -> onnx.ModelProto:
    try:
        return onnx.load(path, format="protobuf", load_external_data=False)
    except Exception as error:  # the file system's or protobuf's
        raise VerificationError(f"cannot read {path}: {' '.join(str(error).split())}") from error


class Subject:
    def __init__(self, path: Path) -> None:
        self.path, self.folder, self.model = path, path.absolute().parent, read(path)
        self.is_random = chance.seed(self.model)
        self.source = self.model.SerializeToString() if self.is_random else path
        self.flow = Flow(self.model)
        self.cut: Cut | None = None

    def cut_outputs(self, runs: list[list[str]]) -> None:
        """The file runs as it is, and NumPy cuts its results."""
        outputs = self.model.graph.output
        self.cut = Cut([value.name for value in outputs], runs)
        for place in reversed(range(len(outputs))):
            if place not in self.cut.kept:
                del outputs[place]

    def load(self, runtime: Runtime, optimized: bool = False) -> str:
        """Returns why it does not load, if so."""
        failure = runtime.load(self.source, self.folder, optimized, self.cut)
        return failure and f"ONNX Runtime cannot load {self.path}: {failure}"

    @cached_property
    def control(self) -> bytes:
        model = read(self.path)
        chance.seed(model)
        return control_of(model, self.flow)

    def defaults(self) -> Feed:
        """Of the inputs that have one."""
        tensors = inputs.overridable(read(self.path)) if inputs.overridable(self.model) else []
        try:
            return {tensor.name: onnx.numpy_helper.to_array(tensor, str(self.folder)) for tensor in tensors}
        except Exception as error:  # the file system's, numpy's or onnx's
            raise VerificationError(f"cannot read the defaults of {self.path}: {error}") from error
