"""docs/op-packs.md quotes the example pack, which is compiled and tested."""

import re
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]


def test_the_guide_quotes_the_example_as_it_is():
    example = REPOSITORY / "examples/pack"
    sources = [path.read_text() for path in [example / "ops.yaml", *example.glob("kernels/*")]]
    guide = (REPOSITORY / "docs/op-packs.md").read_text()
    quotes = re.findall(r"(?s)```(?:yaml|cpp)\n(.*?)```", guide)
    assert len(quotes) == 4
    assert [quote for quote in quotes if not any(quote in source for source in sources)] == []
