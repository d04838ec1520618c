"""Includes run one way, and only ops.yaml and what implements an op know its name."""

import re
from collections.abc import Iterator
from pathlib import Path

import pytest

from codegen.schema import read_schema
from tests.project.tree_copy import REPOSITORY

OPS = read_schema(REPOSITORY / "ops.yaml")

# The public headers that declare ops, or include one that does.
WITH_OPS = ("oploom/ops.h", "oploom/oploom.h", "oploom/operators.h")
CORE = ("oploom/", "core/")
SHARED = (*CORE, "kernels/math/", "kernels/plan/", "kernels/meta/")
# For each folder, the beginnings of the paths that its files may include.
MAY_INCLUDE = {
    "include/oploom/pack": (*CORE, "kernels/math/", "kernels/cuda/device/launch.h"),
    "include": ("oploom/", *WITH_OPS),
    "core": CORE,
    "kernels/math": (*CORE, "kernels/math/"),
    "kernels/plan": SHARED,
    "kernels/meta": (*CORE, "kernels/math/", "kernels/meta/", "generated/shape_rules.h"),
    "kernels/cpu": (*SHARED, "kernels/cpu/", "generated/cpu_kernels.h"),
    "kernels/cuda": (*SHARED, "kernels/cuda/", "generated/cuda_kernels.h"),
    "kernels/shared": (*SHARED, "kernels/shared/", "generated/"),
    "kernels/composite": (*CORE, *WITH_OPS, "kernels/composite/", "generated/composite_kernels.h"),
    "kernels/decomposition": (
        *CORE,
        "oploom/ops.h",
        "kernels/decomposition/",
        "generated/decomposition_kernels.h",
    ),
    "generated/cpu": ("kernels/math/", "kernels/cpu/"),
    "generated/tests": (*CORE, *WITH_OPS, "tests/op_checks/"),
    "generated": (*CORE, *WITH_OPS, "kernels/", "generated/"),
    "runtime": (*CORE, "runtime/"),
    "python": (*CORE, "runtime/", "python/", "kernels/composite/subscript.h"),
}

# In these folders, a subfolder is a family. A family includes its own headers, the headers directly
# in the folder, and those of other families that start as listed here.
# The families of a backend use each other through entry headers, <family>/<family>.h.
BETWEEN_OPS = {
    "index": ("sort/sort.h",),
    "layers": ("matmul/matmul.h",),
    "conv": ("matmul/matmul.h",),
}
MAY_USE: dict[str, dict[str, tuple[str, ...]]] = {
    "kernels/cpu": {**BETWEEN_OPS, "tile": ("simd/",)},
    "kernels/cuda": {**BETWEEN_OPS, "tile": ("device/",), "backend.cc": ("pointwise/pointwise.h",)},
    "kernels/math": {"reducers": ("functors/",), "random": ("functors/",)},
    "runtime": {
        "passes": ("graph/",),
        "plan": ("graph/",),
        "run": ("graph/", "passes/", "plan/"),
        "files": ("graph/",),
        "gradients": ("graph/",),
        "transforms": ("graph/", "gradients/interpreter.h", "passes/pattern_matcher.h"),
    },
}
# Every other family of a backend may use these.
BUILDING_BLOCKS = ("tile", "simd", "device")


def cpp_sources(*folders: str) -> Iterator[Path]:
    for folder in folders:
        paths = (REPOSITORY / folder).rglob("*")
        yield from (path for path in paths if path.suffix in (".h", ".cc", ".inc", ".cu", ".cuh"))


def includes_of(path: Path) -> list[str]:
    return re.findall(r'# *include (?:"|<(?=oploom/))([^">]+)', path.read_text("utf-8"))


def code_of(path: Path) -> str:
    return re.sub(r"//.*", "", path.read_text("utf-8"))


def family_may_include(path: str, header: str) -> bool:
    for folder, uses in MAY_USE.items():
        if path.startswith(f"{folder}/") and header.startswith(f"{folder}/"):
            family = path.removeprefix(f"{folder}/").partition("/")[0]
            target = header.removeprefix(f"{folder}/")
            other, in_family, _ = target.partition("/")
            is_open = other in BUILDING_BLOCKS and family not in BUILDING_BLOCKS
            is_listed = target.startswith(uses.get(family, ()))
            return not in_family or other == family or is_open or is_listed
    return True


def is_allowed(path: str, header: str) -> bool:
    allowed = next((MAY_INCLUDE[each] for each in MAY_INCLUDE if path.startswith(f"{each}/")), ())
    if header in WITH_OPS:
        return header in allowed
    return header.startswith(allowed) and ".." not in header and family_may_include(path, header)


def test_includes_run_one_way() -> None:
    includes = [
        (path.relative_to(REPOSITORY).as_posix(), header)
        for path in cpp_sources("include", "core", "kernels", "generated", "runtime", "python")
        for header in includes_of(path)
    ]
    assert includes
    assert [include for include in includes if not is_allowed(*include)] == []


@pytest.mark.parametrize(
    ("path", "header"),
    [
        ("core/a.cc", "kernels/cpu/drivers.h"),
        ("core/a.cc", "oploom/oploom.h"),
        ("core/a.cc", "core/../generated/op_table.h"),
        ("kernels/cpu/a.cc", "oploom/ops.h"),
        ("kernels/cpu/a.cc", "kernels/cuda/device/launch.h"),
        ("kernels/cuda/a.cu", "kernels/cpu/drivers.h"),
        ("kernels/cpu/sort/a.cc", "kernels/cpu/index/index.h"),
        ("kernels/cpu/index/a.cc", "kernels/cpu/sort/rows.h"),
        ("kernels/cpu/tile/a.h", "kernels/cpu/sort/sort.h"),
        ("kernels/cpu/loops.h", "kernels/cpu/sort/sort.h"),
        ("kernels/cuda/device/a.h", "kernels/cuda/tile/divider.h"),
        ("kernels/math/functors/a.h", "kernels/math/reducers/sum.h"),
        ("kernels/math/vec.h", "kernels/math/functors/exp.h"),
        ("kernels/shared/a.cc", "kernels/cpu/sort/sort.h"),
        ("kernels/plan/a.cc", "kernels/shared/backend.h"),
        ("runtime/graph/a.cc", "runtime/plan/plan.h"),
        ("runtime/command/a.cc", "runtime/graph/program.h"),
        ("kernels/unlisted/a.cc", "core/op.h"),
        ("runtime/a.cc", "python/a.h"),
    ],
)
def test_the_table_refuses_the_other_way(path: str, header: str) -> None:
    assert not is_allowed(path, header)


def test_shared_bodies_reach_a_backend_only_through_entry_headers() -> None:
    families = {
        family
        for path in cpp_sources("kernels/shared")
        for family in re.findall(r"# *include OPLOOM_FAMILY\((\w+)\)", code_of(path))
    }
    assert families
    for family in families:
        for backend in ("cpu", "cuda"):
            assert (REPOSITORY / "kernels" / backend / family / f"{family}.h").exists()
    for path in cpp_sources("kernels/shared"):
        assert not re.findall(r"\b(?:cpu|cuda)::\w+", code_of(path)), path
    for path in cpp_sources("kernels/cpu", "kernels/cuda", "kernels/plan", "kernels/meta"):
        assert "OPLOOM_FAMILY" not in code_of(path), path


def test_plans_run_nothing() -> None:
    runs = re.compile(r"\b(?:Context|backend\w*|copy_elements|fill_elements|parallel_for)\b")
    for path in cpp_sources("kernels/plan"):
        assert not runs.findall(code_of(path)), path


def test_the_core_and_the_runtime_name_no_op() -> None:
    names = "|".join(re.escape(op.name) for op in OPS)
    bases = "|".join(op.signature.base for op in OPS)
    mention = re.compile(rf'"(?:{names}|{bases})"|\b(?:oploom|meta|cpu|composite)::(?:{bases})\b')
    for path in cpp_sources("core", "runtime"):
        code = code_of(path)
        assert not mention.findall(code), path
        assert not re.search(r"\bops::", code), path


def test_the_generator_names_no_op() -> None:
    names = {name for op in OPS for name in (op.name, op.signature.base)}
    names -= {op.kind for op in OPS}  # An op and a kind may share a word.
    names -= {"t"}  # Also the letter of the escape for a tab.
    names -= {"all", "any", "std"}  # Also a set of dtypes, plain English, and a C++ namespace.
    names -= {"zero"}  # Also a value of the key `stand_ins`.
    for path in [*REPOSITORY.glob("codegen/*.py"), *REPOSITORY.glob("templates/**/*.j2")]:
        assert not names & set(re.findall(r'"([\w.]+)"', path.read_text("utf-8"))), path
