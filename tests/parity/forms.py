"""The forms in which one sample is called: functional, method, in place and out."""

from collections.abc import Iterator

from torch import Tensor

from codegen.model import Op

from .call import Call, Refusal
from .expectation import expected
from .sampling.draw import DENSE_OR_GAPPED, Draw
from .schema import DTYPES, OPS


def forms_of(call: Call, draw: Draw) -> list[Call]:
    others = list(_other_forms(call, draw))
    # With a functor there are hundreds of samples, so each need only take one other form.
    return [call, draw.choice(others)] if others and call.op.has_functor else [call, *others]


def _other_forms(call: Call, draw: Draw) -> Iterator[Call]:
    variants = call.op.variants
    can_be_method = "method" in variants and not _means_another_overload(call)
    if can_be_method:
        yield call.in_form("functional", as_method=True)
    if "inplace" in variants and not _is_expanded(call["self"]):
        yield call.in_form("inplace", as_method=can_be_method and draw.chance(0.5))
    results = expected(call)
    if "out" in variants and not isinstance(results, Refusal):
        # Factories and casts take their dtype from the out, so it must be that of the result.
        other_dtype = call.op.has_functor and draw.chance(0.25)
        outs = [
            result.new_full(result.shape, 77, dtype=draw.choice(DTYPES) if other_dtype else None)
            for result in results
        ]
        layout = draw.choice(DENSE_OR_GAPPED)
        yield call.in_form("out", tuple(draw.laid_out(out, layout) for out in outs))


def _means_another_overload(call: Call) -> bool:
    """A method hands a number to the overload that takes one, where it may not promote."""
    numbers = [name for name, value in call.operands.items() if not isinstance(value, Tensor)]
    siblings = [op for op in OPS.values() if op.signature.base == call.op.signature.base]
    # If no overload takes that number, the first one takes every number as a tensor.
    own = [name for name, role in call.op.roles.items() if role == "parameter"]
    widens = any(_takes_a_tensor(op, name) for op in siblings for name in own)
    takes_it = any(op.roles.get(name) == "parameter" for op in siblings for name in numbers)
    return takes_it or (widens and bool(set(numbers) - set(own)))


def _takes_a_tensor(op: Op, name: str) -> bool:
    return any(each.name == name and each.type.plain == "Tensor" for each in op.params)


def _is_expanded(tensor: Tensor) -> bool:
    return any(n > 1 and step == 0 for n, step in zip(tensor.shape, tensor.stride(), strict=True))
