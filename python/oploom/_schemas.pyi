from collections.abc import Sequence
from typing import Any, final

from oploom import _C

@final
class Layout:
    """Stands for a tensor in `Schema.infer`."""

    def __init__(
        self, sizes: Sequence[int], strides: Sequence[int], dtype: _C.dtype, /
    ) -> None: ...

@final
class Parameter:
    name: str
    type: str  # As a signature spells it, with `int[]` for every list of integers.
    keyword_only: bool
    length: int  # The N of a list such as `int[N]`, or 0.
    written: bool
    takes_number: bool
    has_default: bool
    default: object

@final
class Schema:
    name: str
    in_place_name: str
    signature: str
    kind: str
    parameters: list[Parameter]
    results: tuple[str, ...]  # Their names, which may be empty.
    sizes: str  # What the entry states, or nothing.
    has_out: bool
    has_inplace: bool
    random: bool
    literal_dims: bool
    def function(self, in_place: bool, /) -> _C.OpFunction: ...
    def infer(
        self, values: list[object], /
    ) -> tuple[tuple[_C.dtype, tuple[int, ...] | None, tuple[int, ...]], ...]:
        """Each result's dtype, sizes and strides. The sizes are None if the data decide them."""

def find(name: str, /) -> Schema | None: ...
def tensors_to_save(schema: Schema, args: list[Any], wanted: int, /) -> tuple[int, int]:
    """A bit for each argument, and for each result, whose elements the gradients need."""

def gradients_of(
    schema: Schema,
    library: object,
    args: list[Any],
    results: list[Any],
    gradients: list[Any],
    wanted: int,
    /,
) -> list[Any]:
    """For each argument that has a bit in `wanted`, its gradient, or None for 0."""
