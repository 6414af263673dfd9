"""operator_seeds.py FOLDER: writes ONNX's operator test cases there, as they are and with constant inputs."""

import sys
from pathlib import Path

import onnx

CASES = Path(__file__).resolve().parents[2] / ".venv/aside/onnx-cases/onnx/backend/test/data/node"
LARGEST_SEED = 8192


def main(folder: Path) -> None:
    for case in CASES.iterdir():
        model = onnx.load(case / "model.onnx")
        forms = [model.SerializeToString()]
        if all(value.type.HasField("tensor_type") for value in model.graph.input):
            for index, value in enumerate(model.graph.input):
                model.graph.initializer.append(onnx.load_tensor(case / f"test_data_set_0/input_{index}.pb"))
                model.graph.initializer[-1].name = value.name
            del model.graph.input[:]
            forms.append(model.SerializeToString())
        for index, form in enumerate(forms):
            if len(form) <= LARGEST_SEED:
                (folder / f"{case.name}-{index}.onnx").write_bytes(form)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
