"""Writes the files that the fuzzers start from, into a folder for each format."""

import json
import sys
from pathlib import Path

GRAPH = """\
format: 2
weights: "w \\u00e9.safetensors"
checksum: xxh3:0123456789abcdef
inputs:
- {name: x, dtype: float32, shape: [batch, null, 2]}
state:
- {name: s, dtype: int64, shape: [4], next: y, key: "0.s"}
constants:
- {name: w, tensor: 'a/b', dtype: bool, shape: &sizes [2, 0x10]}
parameters:
- {key: a/b, value: w, requires_grad: false}
nodes:
- &first {out: y, op: add.Tensor, args: [x, -1.5e-3, .inf, .nan], kwargs: {alpha: true}}
- {<<: *first, out: [a, _]}
- op: graph::check  # A comment.
  args:
  - [*sizes, ~, !!str 1, 0o7]
  - |
    text
outputs: [y]
"""
SMALL_GRAPH = "format: 1\nnodes: [{op: a, args: [1]}]\noutputs: []"


def npy(version: int, descr: str, fortran: bool, shape: tuple[int, ...], size: int) -> bytes:
    header = repr({"descr": descr, "fortran_order": fortran, "shape": shape}).encode()
    length = len(header).to_bytes(2 if version == 1 else 4, "little")
    return b"\x93NUMPY" + bytes([version, 0]) + length + header + bytes(size)


def safetensors(header: dict[str, object], size: int) -> bytes:
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + bytes(size)


def main(folder: Path) -> None:
    a = {"dtype": "F32", "shape": [2, 1], "data_offsets": [0, 8]}
    b = {"dtype": "BOOL", "shape": [], "data_offsets": [8, 9], "more": [{"a": None}, 1.5, True]}
    seeds = {
        "graph": [GRAPH.encode(), SMALL_GRAPH.encode(), SMALL_GRAPH.encode("utf-16")],
        "npy": [
            npy(1, "<f4", False, (3,), 12),
            npy(2, ">i2", True, (2, 1, 3), 12),
            npy(3, "|b1", True, (0, 1 << 40), 0),
        ],
        "safetensors": [
            safetensors({"a": a}, 8),
            safetensors({"__metadata__": {"k": "v"}, "b": b, "a": a}, 9),
        ],
    }
    for name, files in seeds.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for i, data in enumerate(files):
            (folder / name / f"seed-{i}").write_bytes(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
