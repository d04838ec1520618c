"""The `oploom-run` command of the wheel, whose program lies beside the library that it links."""

import argparse
import os
import signal
import subprocess
import sys
import tempfile

PROGRAM = os.path.join(os.path.dirname(__file__), "bin", "oploom-run")


def main() -> None:
    arguments = sys.argv[1:]
    if exported := next((each for each in arguments if _is_program(each)), None):
        sys.exit(_import_and_run(exported, arguments))
    # Python ignores these, and a program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(PROGRAM, ["oploom-run", *arguments])


def _is_program(argument: str) -> bool:
    return argument.endswith(".pt2") and not argument.startswith("-")


def _import_and_run(exported: str, arguments: list[str]) -> int | str:
    """Returns the exit status, or a message."""
    import oploom as ol

    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--load", action="append", default=[])
    with tempfile.TemporaryDirectory() as folder:
        graph = os.path.join(folder, "graph.yaml")
        try:
            import torch

            for path in parser.parse_known_args(arguments)[0].load:
                ol.register_with_torch(ol.load_pack(path))
            with open(exported, "rb") as file:
                ol.runtime.from_torch(torch.export.load(file)).save(graph)
        except Exception as error:  # PyTorch raises many kinds for a damaged file.
            return f"oploom-run: cannot import {exported}: {error}"
        replaced = [graph if each is exported else each for each in arguments]
        return subprocess.run([PROGRAM, *replaced], check=False).returncode
