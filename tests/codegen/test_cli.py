import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from codegen.cli import main
from tests.codegen.sample_entries import STRUCTURED, entry

Capture = pytest.CaptureFixture[str]
SCHEMA = Path("ops.yaml")


@pytest.fixture(autouse=True)
def project(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    SCHEMA.write_text(entry())


def contents(folder: str = ".") -> dict[str, bytes]:
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_only_changed_files_are_written() -> None:
    assert main(["generate"]) == 0
    for name in contents("generated"):
        os.utime(f"generated/{name}", (0, 0))
    SCHEMA.write_text(entry(doc="Other words."))
    assert main(["generate"]) == 0
    touched = {name for name in contents("generated") if Path("generated", name).stat().st_mtime}
    python = {f"python/oploom/_op_{name}" for name in ("docs.py", "functions.pyi", "overloads.pyi")}
    assert touched == {"include/oploom/ops.h", "docs/ops.md", *python}


def test_stale_generated_files_are_removed_and_others_kept() -> None:
    assert main(["generate"]) == 0
    shutil.copy("generated/cpu/loops_0.cc", "generated/cpu/loops_99.cc")
    Path("generated/cpu/notes.txt").write_text("mine")
    assert main(["generate", "--check"]) == 1
    assert main(["generate"]) == 0
    assert not Path("generated/cpu/loops_99.cc").exists()
    assert Path("generated/cpu/notes.txt").exists()


def test_check_flag_names_stale_files_and_writes_nothing(capsys: Capture) -> None:
    assert main(["generate"]) == 0
    assert main(["generate", "--check"]) == 0
    Path("generated/ops.cc").write_text("edited")
    before = contents()
    assert main(["generate", "--check"]) == 1
    assert capsys.readouterr().err == "generated/ops.cc: stale; run 'oploom-gen generate'\n"
    assert contents() == before


@pytest.mark.parametrize("command", [["generate"], ["check", "ops.yaml"], ["stub", "twice"]])
def test_errors_have_file_and_line_and_nothing_is_written(
    command: list[str], capsys: Capture
) -> None:
    SCHEMA.write_text(entry(kind="pointwize", varients="[out]"))
    assert main(command) == 1
    assert capsys.readouterr().err == (
        "ops.yaml:3: unknown kind 'pointwize'; did you mean 'pointwise'?\n"
        "ops.yaml:6: unknown key 'varients'; did you mean 'variants'?\n"
    )
    assert list(contents()) == ["ops.yaml"]


@pytest.mark.parametrize(
    ("command", "error"),
    [
        (["check", "absent.yaml"], "absent.yaml: No such file or directory"),
        (["check", "."], ".: Is a directory"),
        (["generate", "--output", "ops.yaml"], "Not a directory"),
        (["stub", "twise"], "unknown op 'twise'; did you mean 'twice'?"),
    ],
)
def test_bad_arguments(command: list[str], error: str, capsys: Capture) -> None:
    assert main(command) == 1
    assert error in capsys.readouterr().err


def test_a_failed_write_leaves_no_file_behind() -> None:
    Path("generated").mkdir()
    Path("generated/docs").write_text("in the way of the last output")
    assert main(["generate"]) == 1
    assert list(contents("generated")) == ["docs"]


def test_check_writes_nothing(capsys: Capture) -> None:
    assert main(["check", "ops.yaml"]) == 0
    assert capsys.readouterr().out == "ops.yaml: 1 op, no errors\n"
    assert list(contents()) == ["ops.yaml"]


def test_output_depends_on_neither_hash_seed_nor_locale_nor_package_name(repository: Path) -> None:
    shutil.copytree(repository / "codegen", "site/renamed")
    shutil.copytree(repository / "templates", "site/renamed/templates")
    shutil.copy(repository / "generated/signatures.json", "site/renamed")
    schema = str(repository / "tests/codegen/every_feature.yaml")
    assert main(["generate", "--schema", schema]) == 0
    for seed in "12":
        environment = {"PYTHONPATH": "site", "PYTHONHASHSEED": seed, "LC_ALL": "C"}
        command = ["-m", "renamed", "generate", "--schema", schema, "--output", seed]
        subprocess.run([sys.executable, *command], env=os.environ | environment, check=True)
        assert contents(seed) == contents("generated")


def test_stub_writes_a_functor_and_a_test_and_never_overwrites(capsys: Capture) -> None:
    assert main(["stub", "twice"]) == 0
    assert set(contents()) == {
        "ops.yaml",
        "kernels/math/functors/twice.h",
        "tests/ops/twice_test.cc",
    }
    Path("kernels/math/functors/twice.h").write_text("mine")
    Path("tests/ops/twice_test.cc").write_text("mine too")
    before = contents()
    assert main(["stub", "twice"]) == 0
    assert contents() == before
    assert capsys.readouterr().out.endswith("twice lacks nothing\n")


def test_stub_finds_functions_in_any_file_and_tells_overloads_apart() -> None:
    overload = entry(STRUCTURED, func="twice.n(Tensor self, int n=1) -> Tensor")
    SCHEMA.write_text(entry(STRUCTURED) + overload)
    Path("kernels/meta").mkdir(parents=True)
    Path("kernels/meta/shared.cc").write_text("TensorSpec meta::twice(\n const Tensor& /*x*/) {}")
    assert main(["stub", "twice"]) == 0
    first = set(contents("kernels"))
    assert first == {"meta/shared.cc", "cpu/twice.cc"}
    assert main(["stub", "twice.n"]) == 0
    assert set(contents("kernels")) - first == {"meta/twice.cc", "cpu/twice_n.cc"}


def test_stub_writes_one_kernel_for_both_backends() -> None:
    SCHEMA.write_text(entry(STRUCTURED, dispatch="{CPU: twice, CUDA: twice}"))
    for _ in range(2):
        assert main(["stub", "twice"]) == 0
        assert set(contents("kernels")) == {"meta/twice.cc", "shared/twice.cc"}
    assert "void backend::twice(" in Path("kernels/shared/twice.cc").read_text()


def test_stub_refuses_when_its_file_holds_something_else(capsys: Capture) -> None:
    SCHEMA.write_text(entry(STRUCTURED))
    Path("kernels/cpu").mkdir(parents=True)
    Path("kernels/cpu/twice.cc").write_text("mine")
    before = contents()
    assert main(["stub", "twice"]) == 1
    assert "never overwritten" in capsys.readouterr().err
    assert contents() == before
