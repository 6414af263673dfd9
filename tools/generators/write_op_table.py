"""Write the standard operator table from the installed onnx package: write_op_table.py FOLDER."""

import sys
from collections import defaultdict
from pathlib import Path

import onnx
from onnx.defs import OpSchema

HEADER = f"// Written by tools/generators/write_op_table.py from the schemas of onnx {onnx.__version__}. Do not edit.\n"
ARITY = {"Single": "ONE", "Optional": "MAYBE", "Variadic": "MANY"}
ELEMENTS = {f"tensor({name.lower()})": number for name, number in onnx.TensorProto.DataType.items()}


def operand(parameter: OpSchema.FormalParameter, groups: list[str]) -> str:
    types = sum({1 << ELEMENTS.get(name, 0) for name in parameter.types})
    grouped = parameter.type_str in groups and parameter.is_homogeneous
    group = groups.index(parameter.type_str) + 1 if grouped else 0
    return f"{ARITY[parameter.option.name]}({parameter.name}, {group}, {types:#x})"  # type: ignore[attr-defined]


def attribute(attr: OpSchema.Attribute) -> str:
    default, kind = attr.default_value, attr.type.name  # type: ignore[attr-defined]
    if default.type == onnx.AttributeProto.STRING:
        return f'WORD({attr.name}, "{default.s.decode()}")'
    if default.type in (onnx.AttributeProto.INT, onnx.AttributeProto.FLOAT):
        return f"NUMBER({attr.name}, {kind}, {onnx.helper.get_attribute_value(default)!r})"
    return f"{'NEEDS' if attr.required else 'TAKES'}({attr.name}, {kind})"


def listed(macro: str, items: list[str]) -> str:
    return f"{macro}({', '.join(items)})" if items else "NONE"


def version(schema: OpSchema) -> str:
    groups = [constraint.type_param_str for constraint in schema.type_constraints]
    fields = [
        schema.name,
        schema.since_version,
        str(schema.deprecated).lower(),
        schema.min_input,
        schema.min_output,
        listed("OPERANDS", [operand(p, groups) for p in schema.inputs]),
        listed("OPERANDS", [operand(p, groups) for p in schema.outputs]),
        listed("ATTRS", [attribute(a) for _, a in sorted(schema.attributes.items())]),
    ]
    return f"    VERSION({', '.join(map(str, fields))}),\n"


def main(folder: Path) -> None:
    history: dict[str, list[OpSchema]] = defaultdict(list)
    for schema in sorted(onnx.defs.get_all_schemas_with_history(), key=lambda s: (s.name, s.since_version)):
        if schema.domain == "":
            history[schema.name].append(schema)
    tables = (
        f"static const OpSchema {name}_versions[] = {{\n{''.join(map(version, schemas))}}};\n"
        for name, schemas in history.items()
    )
    newest = f"const int NEWEST_OPSET = {onnx.defs.onnx_opset_version()};\n"
    (folder / "standard_names.inc").write_text(HEADER + "".join(f"OP({name})\n" for name in history))
    (folder / "standard_versions.inc").write_text(HEADER + newest + "".join(tables))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
