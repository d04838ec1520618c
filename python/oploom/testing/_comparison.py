"""Compares results element by element, in plain Python."""

import math
from collections.abc import Sequence
from typing import Any

import oploom as ol
from oploom.testing._entry import Arguments, Entry, Results

_EPSILON = {"float16": 2**-10, "bfloat16": 2**-7, "float32": 2**-23, "float64": 2**-52}
_SMALLEST = {"float16": 2**-24, "bfloat16": 2**-133, "float32": 2**-149, "float64": 5e-324}
# For an op that states no bound. A formula in float32 rounds several times, and a 16-bit one once.
_DEFAULT_ULPS = {"float16": 2, "bfloat16": 2, "float32": 64, "float64": 4096}


def expect_same(actual: Results, expected: Results, arguments: Arguments, what: str) -> None:
    _expect(actual, expected, None, arguments, what)


def expect_close(
    entry: Entry, actual: Results, expected: Results, arguments: Arguments, what: str
) -> None:
    _expect(actual, expected, entry, arguments, what)


def expect_layout(actual: Results, layouts: Sequence[tuple[str, Any]], what: str) -> None:
    found = [(tensor.dtype.name, list(tensor.shape)) for tensor in actual]
    wanted = [(dtype, list(shape)) for dtype, shape in layouts]
    if found != wanted:
        raise AssertionError(f"{what}: expected the results {wanted}, but got {found}")


def _expect(
    actual: Results, expected: Results, entry: Entry | None, arguments: Arguments, what: str
) -> None:
    expect_layout(actual, [(tensor.dtype.name, tensor.shape) for tensor in expected], what)
    for number, (ours, theirs) in enumerate(zip(actual, expected, strict=True)):
        pairs = zip(ours.reshape(-1).tolist(), theirs.reshape(-1).tolist(), strict=True)
        for index, (got, wanted) in enumerate(pairs):
            if got == wanted or (got != got and wanted != wanted):
                continue
            if entry is None or not abs(got - wanted) <= _tolerance(entry, ours.dtype, wanted):
                raise AssertionError(
                    f"{what}: expected {wanted} at flat index {index} of result {number}, but got "
                    f"{got}. The arguments were {arguments}"
                )


def _tolerance(entry: Entry, dtype: ol.dtype, wanted: float) -> float:
    if not dtype.is_floating_point or not math.isfinite(wanted):
        return 0
    epsilon = _EPSILON[dtype.name]
    if entry.max_ulp:
        # Either side may be off by the bound.
        return 2 * entry.max_ulp * max(epsilon * abs(wanted), _SMALLEST[dtype.name])
    return _DEFAULT_ULPS[dtype.name] * epsilon * max(abs(wanted), 1)
