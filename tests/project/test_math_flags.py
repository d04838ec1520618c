"""A user's flags, or a parent project's, must not change oploom's results."""

import json
import os
import shlex
import subprocess

import pytest

from tests.project.tree_copy import REPOSITORY


def command_of(target: str) -> list[str]:
    entries = json.loads((REPOSITORY / "build/dev/compile_commands.json").read_text("utf-8"))
    words = next(shlex.split(e["command"]) for e in entries if f"/{target}.dir/" in e["command"])
    return words[: words.index("-o")]


@pytest.mark.parametrize("flag", ["-ffast-math", "-Ofast", "-ffinite-math-only"])
@pytest.mark.parametrize("target", ["oploom_kernels", "oploom_baseline", "sampler_baseline"])
def test_fast_math_is_undone(target: str, flag: str) -> None:
    compiler, *options = command_of(target)
    command = [compiler, flag, *options, "-E", "-dM", "-x", "c++", os.devnull]
    macros = subprocess.check_output(command, text=True)
    assert "__FINITE_MATH_ONLY__ 0" in macros
    assert "__ASSOCIATIVE_MATH__" not in macros
