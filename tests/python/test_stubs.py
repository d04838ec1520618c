"""The generated docstrings and stubs."""

import ast
import json
import shutil
import subprocess
import sys
from pathlib import Path

import oploom as ol
from codegen.lower import outputs
from codegen.render import render
from codegen.schema import read_schema
from tests.python.fresh_interpreter import run_fresh

REPOSITORY = Path(__file__).parents[2]
DOC = "\"\"\"; raise SystemExit #''' {{ 7 * 7 }} {0} %s \\N{x} \\ größer \x1b \\"
AWKWARD_ENTRIES = f"""
- func: awkward.int(Tensor self, int from, *, int lambda=1) -> (Tensor first, Tensor second)
  doc: {json.dumps(DOC)}
  kind: structured
  variants: [out, method]
  dispatch: {{CPU: awkward}}
  examples:
    - {{self: [1], from: 0, result: [[1], [1]]}}
"""
# Reading PyTorch's types would take most of a minute. `./dev lint` checks the code that uses them.
MYPY_SETTINGS = """
[mypy]
[mypy-torch.*,transformers.*,oploom._torch.*,oploom.runtime._importer.*]
follow_imports = skip
follow_imports_for_stubs = true
[mypy-oploom.runtime,oploom._run]
warn_return_any = false
"""
USAGE = """
import numpy as np
from typing_extensions import assert_type

import oploom as ol

x = ol.ones(2, 3, dtype=ol.float32)
assert_type(ol.cumsum(input=x, dim=0, out=x), ol.Tensor)
assert_type(ol.add(np.ones(3), 2, alpha=0.5).view(2, -1).sum(0, keepdim=True), ol.Tensor)
assert_type((2 - x[0, ...] < 1).long().T, ol.Tensor)
assert_type(x.sort(descending=True).indices, ol.Tensor)
assert_type(ol.sort(x), ol.return_types.sort)
assert_type(ol.unflatten_dense_tensors(x, [x]), tuple[ol.Tensor, ...])
assert_type(ol.ops.add_.Tensor(x, 1), ol.Tensor)
assert_type(ol.ops.transpose.int(x, 0, 1).shape, tuple[int, ...])
assert_type(x.awkward(1).second, ol.Tensor)
ol.unique_consecutive(x).shape
with ol.profile() as p:
    assert_type(p.table(sort_by="calls"), str)

# Strict mode reports an ignore that is not needed.
ol.cumsum(x)  # type: ignore[call-arg]
ol.cumsum(x, "0")  # type: ignore[arg-type]
x.cumsum(0, out=x)  # type: ignore[call-arg]
ol.no_such_op  # type: ignore[attr-defined]
ol.ops.add.no_such_overload  # type: ignore[attr-defined]
"""


def python_files(tmp_path, source):
    (tmp_path / "ops.yaml").write_text(source, "utf-8")
    files = render(outputs(read_schema(tmp_path / "ops.yaml")))
    return {Path(path).name: text for path, text in files.items() if path.startswith("python/")}


def test_doc_text_stays_text(tmp_path):
    files = python_files(tmp_path, AWKWARD_ENTRIES)
    docs = ast.literal_eval(ast.parse(files["_op_docs.py"]).body[-1].value)
    assert docs["awkward.int"].endswith(f"\n    {DOC}")
    for name in ("_op_functions.pyi", "_op_methods.pyi", "_op_overloads.pyi"):
        nodes = ast.walk(ast.parse(files[name]))
        (function,) = (node for node in nodes if isinstance(node, ast.FunctionDef))
        assert [ast.literal_eval(statement.value) for statement in function.body] == [DOC]


def test_mypy_accepts_right_calls_and_refuses_wrong_ones(tmp_path):
    shutil.copytree(REPOSITORY / "python/oploom", tmp_path / "oploom")
    source = (REPOSITORY / "ops.yaml").read_text("utf-8") + AWKWARD_ENTRIES
    for name, text in python_files(tmp_path, source).items():
        (tmp_path / "oploom" / name).write_text(text, "utf-8")
    (tmp_path / "usage.py").write_text(USAGE, "utf-8")
    (tmp_path / "mypy.ini").write_text(MYPY_SETTINGS, "utf-8")
    command = [sys.executable, "-m", "mypy", "--strict", "usage.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_stubs_of_tensor_name_exactly_its_public_attributes():
    declared = set()
    for name, kind in (("_C.pyi", "Tensor"), ("_op_methods.pyi", "OpMethods")):
        tree = ast.parse((Path(ol.__file__).parent / name).read_text("utf-8"))
        (body,) = (node.body for node in tree.body if getattr(node, "name", "") == kind)
        declared |= {node.name for node in body if isinstance(node, ast.FunctionDef)}
        declared |= {node.target.id for node in body if isinstance(node, ast.AnnAssign)}
    # In this process, other tests' packs may have added methods.
    code = """
        import oploom as ol
        print(*dir(ol.Tensor))
        print(*(name for name, value in vars(ol.Tensor).items() if type(value) is ol._C.OpMethod))
    """
    present, from_ops = (set(line.split()) for line in run_fresh(code).splitlines())
    assert {name for name in declared ^ present if not name.startswith("_")} == set()
    assert from_ops <= declared
