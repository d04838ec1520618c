"""What the generator reads from the sources' text, against what the compiler made of them."""

import re
import subprocess
from pathlib import Path

import pytest

from codegen import kernels
from codegen.forms import lower_forms
from codegen.model import DTYPES
from codegen.schema import read_schema
from codegen.selection import Selector
from tests.project.tree_copy import REPOSITORY

OPS = read_schema(REPOSITORY / "ops.yaml")
BUILD = REPOSITORY / "build" / "dev"
TARGETS = ("oploom", "oploom_kernels", "oploom_baseline", "oploom_runtime", "oploom_cuda_emulated")

Symbols = dict[str, tuple[set[str], set[str]]]


@pytest.fixture(scope="module")
def selector() -> Selector:
    return Selector(OPS, REPOSITORY)


def source_of(built: Path, folder: Path) -> str:
    path = built.relative_to(folder).as_posix().removesuffix(".o").replace("__/", "")
    return f"runtime/{path}" if folder.name == "oploom_runtime.dir" else path


@pytest.fixture(scope="module")
def symbols() -> Symbols:
    """For each source of the build, what its object defines and what it leaves undefined."""
    found = {}
    folders = [each for each in BUILD.rglob("*.dir") if each.stem in TARGETS]
    for folder in folders:
        sources = {str(built): source_of(built, folder) for built in folder.rglob("*.o")}
        listing = subprocess.check_output(
            ["nm", "--extern-only", "--demangle", *sources], text=True
        )
        for built, rows in re.findall(r"(?m)^(/.*):\n((?:.+\n)*)", listing):
            if (REPOSITORY / sources[built]).exists():
                found[sources[built]] = (
                    set(re.findall(r"(?m)^\w+ [TDRB] (.*)", rows)),
                    set(re.findall(r"(?m)^ +U (.*)", rows)),
                )
    assert found, "build the dev preset first"
    return found


def test_the_files_of_each_op_link_on_their_own(selector: Selector, symbols: Symbols) -> None:
    written = {path: each for path, each in symbols.items() if not path.startswith("generated/")}
    definer = {name: path for path, (defined, _) in written.items() for name in defined}
    lacking = set()
    for op in OPS:
        files = selector.files_for([op])
        wanted = {name for path in files & written.keys() for name in written[path][1]}
        for function in kernels.functions(op):
            start = f"oploom::{function.qualified}("
            wanted |= {name for name in definer if name.startswith(start)}
        lacking |= {
            (name, definer[name]) for name in wanted & definer.keys() if definer[name] not in files
        }
    assert lacking == set()


def test_every_op_that_a_composite_calls_is_found(selector: Selector, symbols: Symbols) -> None:
    public = symbols["generated/ops.cc"][0]
    forms = lower_forms(OPS)
    checked = 0
    for path, (_, undefined) in symbols.items():
        linked = {re.split(r"[(\[]", name)[0].rpartition("::")[2] for name in undefined & public}
        users = [op for op in OPS if path in selector.files_for([op])] if linked else []
        called = {name for op in users for name in selector.called_by(op.name)}
        assert linked <= {form.name for name in called for form in forms[name]}, path
        checked += len(linked)
    assert checked > 5


def test_only_ops_that_need_a_library_get_it(selector: Selector) -> None:
    def needs(name: str) -> set[str]:
        ops = [op for op in selector.narrowed([name], DTYPES) if not op.is_left_out]
        files = selector.files_for(ops)
        sleef = {"SLEEF"} if selector.sources.call_sleef(files) else set()
        return sleef | selector.sources.foreign_includes(files) & {"cblas.h"}

    assert needs("sin") == needs("pow.Tensor_Tensor") == {"SLEEF"}
    assert needs("mm") == {"cblas.h"}
    for name in ("add.Tensor", "floor_divide", "logsumexp", "sort", "index_select", "view"):
        assert needs(name) == set(), name
