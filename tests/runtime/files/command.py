"""Runs the oploom-run of the dev build."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

COMMAND = Path(__file__).resolve().parents[3] / "build/dev/runtime/command/oploom-run"


def run(
    *args: str | Path, status: int = 0, launcher: Sequence[str] = ()
) -> subprocess.CompletedProcess[str]:
    result = subprocess.run([*launcher, COMMAND, *args], capture_output=True, encoding="utf-8")
    assert result.returncode == status, result.stderr[:2000]
    return result


def refusal(*args: str | Path) -> str:
    result = run(*args, status=1)
    assert result.stdout == ""
    return result.stderr


def write(name: str, text: str) -> str:
    Path(name).write_text(text, "utf-8")
    return name


def identity_graph(**inputs: tuple[str, Sequence[int | str]]) -> str:
    """A graph whose outputs are its inputs, each given as a dtype and a shape."""
    lines = [
        f"- {{name: {name}, dtype: {dtype}, shape: [{', '.join(map(str, shape))}]}}"
        for name, (dtype, shape) in inputs.items()
    ]
    outputs = f"outputs: [{', '.join(inputs)}]"
    return write("identity.yaml", "\n".join(["format: 1", "inputs:", *lines, outputs]))
