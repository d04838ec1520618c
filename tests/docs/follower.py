"""Follows a page as its reader would: block by block, in an empty folder."""

import os
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import oploom
from tests.docs.markdown import REPOSITORY, Block, blocks_in

BUILD = Path(oploom.__file__).parents[2]
# Output, and commands that build or install, which tests/install runs in its own way.
_NEED_NO_TEST = ("", "text", "sh", "cmake")


class Follower:
    """Each method takes the page's next block of one language.

    A `program` is the code around the block, which stands at the line `BLOCK`: what the page takes
    for granted, and then checks of what it says.
    """

    def __init__(self, page: str, folder: Path) -> None:
        self.folder = folder
        self._blocks = blocks_in(page)

    def left_over(self) -> list[Block]:
        return [block for block in self._blocks if block.language not in _NEED_NO_TEST]

    def python(self, program: str = "BLOCK", **environment: str) -> str:
        """Runs it in a new interpreter, and returns what it prints."""
        (self.folder / "main.py").write_text(_around(program, self._take("python")), "utf-8")
        return self._run(sys.executable, "main.py", PYTHONPATH=str(BUILD / "python"), **environment)

    def cpp(self, program: str, *arguments: str) -> str:
        """Compiles and runs it, and returns what it prints. The block's includes go first."""
        block = self._take("cpp")
        includes = "".join(re.findall(r"(?m)^#include .*\n", block))
        source = includes + _around(program, block.replace(includes, "", 1))
        (self.folder / "main.cc").write_text(source, "utf-8")
        folders = [f"-I{REPOSITORY / each}" for each in (".", "include", "generated/include")]
        linking = (f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-loploom")
        self._run("c++", "-std=c++20", "-Wall", "-Werror", *folders, "main.cc", *linking)
        return self._run("./a.out", *arguments)

    def quotes(self, language: str, path: str) -> None:
        """Holds that its lines are in that file, which other tests build or run."""
        lines = _unindented(self._take(language))
        assert lines.strip() and lines in _unindented((REPOSITORY / path).read_text("utf-8"))

    def leaves_to_another_test(self, blocks: list[Block]) -> None:
        """Takes blocks that a slower test reads from the page and builds."""
        self._blocks = [block for block in self._blocks if block not in blocks]

    def graph(self, name: str) -> None:
        """Saves it under that name, for commands() to run."""
        (self.folder / name).write_text(self._take("yaml"), "utf-8")

    def commands(self) -> list[str]:
        """Runs each line of a shell block that calls oploom-run, and returns what each prints."""
        lines = [shlex.split(line, comments=True) for line in self._take("sh").splitlines()]
        return [self._run(BUILD / "runtime/command" / name, *rest) for name, *rest in lines]

    def _take(self, language: str) -> str:
        block = next((each for each in self._blocks if each.language == language), None)
        assert block, f"the page has no further {language} block"
        self._blocks.remove(block)
        return block.text

    def _run(self, *command: str | Path, **environment: str) -> str:
        done = subprocess.run(
            command, cwd=self.folder, env=os.environ | environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout


def _around(program: str, block: str) -> str:
    before, after = textwrap.dedent(program).split("BLOCK")
    return before + block + after


def _unindented(text: str) -> str:
    return "".join(f"\n{line.strip()}" for line in text.splitlines()) + "\n"
