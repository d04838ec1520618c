"""Every package that the tree imports is named in requirements/."""

import ast
import re
import sys
from collections.abc import Iterator

from tests.project.tree_copy import REPOSITORY

FOLDERS = ("benchmarks", "codegen", "examples", "python", "scripts", "tests")
OWN = {*FOLDERS, "oploom", "planted", "sampler", "signal_ops"}
PACKAGES = {"clang": "libclang", "PIL": "pillow", "sklearn": "scikit-learn", "yaml": "pyyaml"}


def imported() -> Iterator[str]:
    for path in (path for folder in FOLDERS for path in (REPOSITORY / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (each.name for each in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and node.level == 0:
                yield node.module


def test_every_imported_package_is_required() -> None:
    lists = "".join(path.read_text("utf-8") for path in REPOSITORY.glob("requirements/*.txt"))
    modules = {name.partition(".")[0] for name in imported()} - OWN - sys.stdlib_module_names
    assert "torch" in modules
    assert {PACKAGES.get(name, name) for name in modules} <= set(re.findall(r"(?m)^[\w-]+", lists))
