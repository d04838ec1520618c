"""The tests of the manual can fail."""

from pathlib import Path

import pytest

from tests.docs.follower import Follower


@pytest.mark.parametrize(
    "page",
    [
        "```python\n1\n```",
        "```c++\n1\n```",
        "1. A step\n\n   ```yaml\n   a: 1\n   ```\n",
        "~~~cpp\n1\n~~~",
        "```\noutput\n```\n```sh\nls\n```\n````py\n1\n````",
    ],
)
def test_a_block_that_nothing_covers_is_left_over(page: str, tmp_path: Path) -> None:
    assert len(Follower(page, tmp_path).left_over()) == 1


def test_wrong_code_and_a_stale_quotation_fail(tmp_path: Path) -> None:
    page = Follower("```python\n1 / 0\n```\n```cpp\nx;\n```\n```yaml\nkind: sca\n```", tmp_path)
    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        page.python()
    with pytest.raises(AssertionError, match="error"):
        page.cpp("int main() {\nBLOCK\n}")
    with pytest.raises(AssertionError):
        page.quotes("yaml", "ops.yaml")
