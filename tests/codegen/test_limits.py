"""Past a limit a schema is refused, and below it one generates, within caps on memory and CPU."""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pytest

from tests.codegen.sample_entries import STRUCTURED, entry

ROOT = Path(__file__).resolve().parents[2]
CAPS = ("prlimit", f"--data={512 << 20}", "--cpu=60")


def generate(schema: Path, output: Path) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "codegen", "generate", "--schema", schema, "--output", output]
    return subprocess.run([*CAPS, *command], cwd=ROOT, capture_output=True, encoding="utf-8")


def doubling(first: str, levels: int) -> str:
    return f"- &a0 {first}\n" + "".join(f"- &a{i + 1} [*a{i}, *a{i}]\n" for i in range(levels))


def numbered(count: int, **keys: str) -> str:
    return "".join(
        entry(func=f"op{i}(Tensor self) -> Tensor", dispatch=f"{{CPU: Op{i}}}", **keys)
        for i in range(count)
    )


def with_missing_cases(count: int) -> str:
    func = "op{}(Tensor self, str mode='a') -> Tensor"
    cases = "{{mode: {{b: op{}x}}}}"
    return "".join(entry(func=func.format(i), cases=cases.format(i)) for i in range(count))


def taking(count: int) -> str:
    params = "".join(f", int a{i}=0" for i in range(count))
    return entry(STRUCTURED, func=f"f(Tensor self{params}) -> Tensor")


REFUSED: dict[str, tuple[Callable[[], str], str]] = {
    "flow nesting": (lambda: "[" * 1_000_000, "32 deep"),
    "block nesting": (lambda: "- " * 1_000_000, "32 deep"),
    "alias items": (lambda: doubling("x", 28), "aliases expand"),
    "alias text": (lambda: doubling("x" * 100_000, 12), "aliases expand"),
    "signature": (lambda: taking(30_000), "characters"),
    "digits": (lambda: entry(max_ulp="1" * 200_000 + "x"), "expected a number"),
    "no endless guessing": (lambda: with_missing_cases(300), "unknown op 'op299x'\n"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusal(schema_file: Callable[[str], Path], tmp_path: Path, name: str) -> None:
    source, message = REFUSED[name]
    done = generate(schema_file(source()), tmp_path / "out")
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert message in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_huge_file_is_not_read(schema_file: Callable[[str], Path], tmp_path: Path) -> None:
    path = schema_file(entry())
    os.truncate(path, 8 << 30)
    assert "4 MiB" in generate(path, tmp_path / "out").stderr


def test_2500_ops(schema_file: Callable[[str], Path], tmp_path: Path) -> None:
    source = numbered(2500, variants="[method, out, inplace]")
    done = generate(schema_file(source), tmp_path / "out")
    assert done.returncode == 0, done.stderr
    assert "op2499_out(" in (tmp_path / "out/include/oploom/ops.h").read_text("utf-8")


def test_a_long_example(schema_file: Callable[[str], Path], tmp_path: Path) -> None:
    values = list(range(120_000, 150_000))
    source = entry(examples=f"[{{self: &x {values}, result: *x}}]")
    done = generate(schema_file(source), tmp_path / "out")
    assert done.returncode == 0, done.stderr
    assert "149999" in (tmp_path / "out/tests/op_cases.cc").read_text("utf-8")
