"""A schema as other tools write it, and in the places where people keep it, means the same."""

import json
from collections.abc import Callable
from pathlib import Path

import pytest
import yaml

from codegen.cli import main
from codegen.model import Op

Read = Callable[[str | bytes], tuple[Op, ...]]

PLAIN = """\
- func: twice(Tensor self) -> Tensor
  doc: Doubles each élément.
  kind: pointwise
  dtypes: [float32, int64]
  dispatch: {CPU: Twice}
  examples:
    - {self: [0, 0.5], result: [0, 1.0]}
- func: twice_again(Tensor self) -> Tensor
  doc: Doubles each élément.
  kind: pointwise
  dtypes: [float32, int64]
  dispatch: {CPU: Twice}
  examples:
    - {self: [0, 0.5], result: [0, 1.0]}
"""
DATA = yaml.safe_load(PLAIN)
FOLDED = PLAIN.replace("doc: Doubles each", "doc: >-\n    Doubles\n    each")

SPELLINGS = {
    "block style": yaml.safe_dump(DATA, default_flow_style=False, indent=4),
    "flow style": yaml.safe_dump(DATA, default_flow_style=True, width=30),
    "anchors": yaml.safe_dump([DATA[0], DATA[0] | {"func": DATA[1]["func"]}]),
    "JSON": json.dumps(DATA, indent=2),
    "folded text": FOLDED,
    "folded text, BOM and CRLF": "\ufeff" + FOLDED.replace("\n", "\r\n"),
    "CR": FOLDED.replace("\n", "\r"),
    "trailing spaces and no last newline": PLAIN.replace("\n", "  \n").rstrip(),
}


@pytest.mark.parametrize("how", SPELLINGS)
def test_spelling(read: Read, how: str) -> None:
    assert read(SPELLINGS[how]) == read(PLAIN)


def test_paths_with_spaces_and_accents(tmp_path: Path) -> None:
    def generated_in(folder: Path, name: str) -> dict[Path, bytes]:
        folder.mkdir()
        (folder / name).write_text(PLAIN, "utf-8")
        out = folder / f"{name} out"
        assert main(["generate", "--schema", str(folder / name), "--output", str(out)]) == 0
        return {p.relative_to(out): p.read_bytes() for p in out.rglob("*") if p.is_file()}

    plain = generated_in(tmp_path / "plain", "ops.yaml")
    assert plain
    assert generated_in(tmp_path / "mes modèles (2)", "opérateurs à moi.yaml") == plain
