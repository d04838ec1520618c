"""The part of a result that PyTorch states, and which the two libraries must therefore share."""

from collections.abc import Mapping
from typing import Any


def comparable(op: str, arguments: Mapping[str, Any], results: list[Any]) -> list[Any]:
    if op in ("sort", "argsort", "topk") or op.startswith(("sort.", "argsort.")):
        # PyTorch leaves the order of ties open, so the indices stand for what they point at.
        *values, indices = results
        return [*values, arguments["self"].gather(arguments["dim"], indices)]
    if "embedding_bag" in op or op in ("kthvalue", "median.dim"):
        return results[:1]  # For the others, see docs/differences.md.
    return results
