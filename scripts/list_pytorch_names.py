"""Rewrites python/oploom/_pytorch_names.py from the PyTorch that is installed."""

import textwrap
from pathlib import Path

import torch

OWNERS = {
    "": torch,
    "Tensor": torch.Tensor,
    "linalg": torch.linalg,
    "nn": torch.nn,
    "nn.functional": torch.nn.functional,
}
VERSION = torch.__version__.partition("+")[0]
HEADER = f'"""The public names of PyTorch {VERSION}, from scripts/list_pytorch_names.py."""'


def main() -> None:
    lines = [HEADER, "", "NAMES = {"]
    for path, owner in OWNERS.items():
        names = " ".join(name for name in dir(owner) if not name.startswith("_"))
        indent = " " * 8
        words = textwrap.fill(names, 100, initial_indent=indent, subsequent_indent=indent)
        lines += [f'    "{path}": """', words, '    """,']
    target = Path(__file__).parents[1] / "python/oploom/_pytorch_names.py"
    target.write_text("\n".join([*lines, "}", ""]), encoding="utf-8")


if __name__ == "__main__":
    main()
