"""The `oploom-run` command of the wheel, whose program lies beside the library that it links."""

import os
import signal
import sys


def main() -> None:
    # Python ignores these, and a program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(__file__), "bin", "oploom-run")
    os.execv(program, ["oploom-run", *sys.argv[1:]])
