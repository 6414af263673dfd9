"""Writing .fuse files and running fusec on them, in the current folder."""

import os
import re
from pathlib import Path

from harness import FUSEC, ROOT, call

SWIGLU = ROOT / "examples/swiglu.fuse"
LIBRARY = sorted(ROOT.glob("patterns/**/*.fuse"))


def fusec(text, *words, name="my.fuse", **options):
    with open(name, "wb") as file:
        file.write(text if isinstance(text, bytes) else text.encode())
    return call(FUSEC, *words, name, **options)


def saved(model):
    """The path of a model that is a file, a ModelProto or bytes."""
    if isinstance(model, Path):
        return model
    Path("in.onnx").write_bytes(model if isinstance(model, bytes) else model.SerializeToString())
    return Path("in.onnx")


def errors(text, *flags):
    """Each as 'line:column: message'."""
    stderr = fusec(text, "check", *flags, status=1, timeout=60).stderr
    return [f"{place}: {message}" for place, message in re.findall(r"^\S+?:(\d+:\d+): error: (.*)", stderr, re.M)]


def build(text, *flags):
    fusec(text, "build", "-o", "myopt", *flags)
    return os.path.abspath("myopt")


def rule(match, arm="x", params="x", where=None):
    guard = f"  where {where};\n" if where else ""
    return f"rule r({params}) {{\n  y = {match};\n{guard}  y => {arm};\n}}\n"


def headed(head="r(x)", body="y = Relu(x); y => x;"):
    return f"rule {head} {{ {body} }}\n"


def with_test(inputs="x: float[2]", options="", body="return Relu(x); expect x;"):
    return headed() + f'test "t" ({inputs}) {options}{{ {body} }}'


HOSTILE = r"*/ \" \\ %s%n ??/ <b>&amp; $(touch ran) é"
HOSTILE_VALUE = r'*/ " \ %s%n ??/ <b>&amp; $(touch ran) é'
HOSTILE_RULES = f"""
domain own = "{HOSTILE}";
op own.Tag(int: T[Dims...]) {{default: string = "{HOSTILE}", m: string}} -> (s: T[Dims...]) = Relu(int);
// {HOSTILE} \\
rule main(root, NULL: any, goto: int) {{ // ??/
  fail = Concat(root, NULL, axis=goto); // \\
  m = Relu(fail);
  where "{HOSTILE}" != "";
  m => own.Tag(fail, m="{HOSTILE}");
}}
test "{HOSTILE}" (s, m: float[2]) {{
  return Relu(Concat(s, m, axis=0));
  expect own.Tag(_, m="{HOSTILE}");
}}
"""
