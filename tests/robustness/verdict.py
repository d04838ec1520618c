"""Whether oploom's answer to an extreme call will do: PyTorch's answer, or a typed error."""

import re
from dataclasses import replace

from torch import Tensor

from tests.parity.call import ERRORS, Call, Outcome, Refusal, describe
from tests.parity.comparison import problem_with, same_values
from tests.parity.expectation import expected
from tests.parity.oploom_side import Run, run_oploom

# What PyTorch says when it runs into a limit of its own, and so has no opinion of the call.
_PYTORCH_LIMITS = re.compile(
    "allocate memory|bad_alloc|max_size|vector::reserve|up to 64 dims|too many.* dims"
    "|(calculation|multiplication) overflow|represented as a SymInt|only concrete integers"
    "|Negative strides are not supported|invalid storage offset"  # When a view's product overflows.
    "|out of DATA bounds.* axis_dim=0"  # It looks at the wrong dim of an empty tensor.
    "|dimensions are invalid"  # oneDNN takes few dims.
    # When chunk's rounding up overflows.
    "|split_size can only be 0|split_size be non-negative, but got split_size=-1$"
)
TYPED_ERRORS = (*ERRORS, MemoryError, BufferError)


def is_huge(tensor: Tensor) -> bool:
    return tensor.numel() > 1 << 20


def reference(call: Call) -> Outcome | None:
    """None if PyTorch cannot tell."""
    try:
        outcome = expected(call)
    except (RuntimeError, MemoryError, OverflowError, *ERRORS):
        return None
    if isinstance(outcome, Refusal) and _PYTORCH_LIMITS.search(outcome.message):
        return None
    return outcome


def answer(call: Call) -> Run:
    try:
        return run_oploom(call, "cpu")
    except TYPED_ERRORS as error:  # Or a tensor was refused on its way in.
        return Run([], error, list(call.destinations))


def fault_of(call: Call, run: Run, wanted: Outcome | None) -> str | None:
    if run.error is not None:
        if not isinstance(run.error, TYPED_ERRORS):
            return f"raised {run.error!r}"
        pairs = zip(run.destinations, call.destinations, strict=True)
        untouched = all(now is then or same_values(now, then).all() for now, then in pairs)
        return None if untouched else "wrote, then raised"
    if wanted is None:
        return None
    if isinstance(wanted, Refusal) or not any(map(is_huge, [*wanted, *run.results])):
        return problem_with(call, run, "cpu")
    if [result.shape for result in run.results] != [result.shape for result in wanted]:
        return f"gave {describe(run.results)}, but should give {describe(wanted)}"
    call.memo["expected"] = list(map(_far_corner, wanted))
    return problem_with(call, replace(run, results=list(map(_far_corner, run.results))), "cpu")


def _far_corner(tensor: Tensor) -> Tensor:
    return tensor[tuple(slice(-2, None) for _ in tensor.shape)]
