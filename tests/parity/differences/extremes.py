"""Arguments at the edge of their type's range. tests/robustness/ draws such calls."""

import math

import torch

from ..call import Call, Outcome, Refusal, tensors_in
from ..expectation import expected, map_results
from ..records import Difference, example, tensor
from ..torch_side import run_torch, torch_has, torch_refuses

_LARGEST = 2**63 - 1


def _as_infinities(call: Call) -> dict[str, float]:
    largest = torch.finfo(torch.float32).max
    return {
        name: math.copysign(math.inf, value)
        for name, value in call.args.items()
        if isinstance(value, float) and largest < abs(value) < math.inf
    }


def _overflows_float32(call: Call) -> bool:
    if call.op.kind not in ("pointwise", "decomposition") or not _as_infinities(call):
        return False
    return torch_has(call) and torch_refuses(call, "converted to type float without overflow")


HUGE_FLOAT_SCALARS = Difference(
    topic="A scalar past float32's range, in a float32 pointwise op or decomposition",
    pytorch="Takes it as infinite in arithmetic, but raises for `alpha` and most others.",
    oploom="Takes it as infinite, or raises `ValueError` where it is a value to fill with.",
    applies=_overflows_float32,
    expected=lambda call: expected(call.with_args(**_as_infinities(call))),
    example=example("add.Tensor", self=tensor([1.0]), other=tensor([2.0]), alpha=1e39),
)


def _with_wide_alpha(call: Call) -> Outcome:
    dtype = call.common_dtype if call.op.kind == "pointwise" else call["self"].dtype
    wide = torch.float64 if dtype.is_floating_point else torch.int64
    data = {k: v.to(wide) for k, v in call.args.items() if torch.is_tensor(v) and k != "index"}
    return map_results(run_torch(call.with_args(**data)), lambda result: result.to(dtype))


HUGE_ALPHA = Difference(
    topic="An `alpha` past the range of float16 or an integer dtype, or of any in `index_add`",
    pytorch="Raises.",
    oploom="Computes in a wider dtype, and wraps or rounds the result.",
    ops=("add.*", "sub.*", "rsub.*", "index_add"),
    applies=lambda call: (
        (isinstance(call["alpha"], int) or call.op.name == "index_add" or not _as_infinities(call))
        and abs(call["alpha"]) > 127
        and torch_refuses(call, "without overflow")
    ),
    expected=_with_wide_alpha,
    example=example("add.Scalar", self=tensor([1], torch.int8), other=1, alpha=257),
)


def _counted_exactly(call: Call) -> Outcome:
    if call.tensors:  # Any step past the end takes just one element.
        return expected(call.with_args(step=max([*call["self"].shape, 1])))
    numbers = range(call["start"], call["end"], call["step"])
    if len(numbers) == 0 and call["start"] != call["end"]:
        return Refusal()
    return [tensor(list(numbers), torch.int64).to(call["dtype"] or torch.int64)]


def _has_huge_step(call: Call) -> bool:
    bounds = [call["start"] or 0, call["end"] or 0, call["step"]]
    if not all(isinstance(number, int) for number in bounds):
        return False
    return call["step"] > 2**58 if call.tensors else abs(call["step"]) >= 2**58


HUGE_STEPS = Difference(
    topic="A `step` near 2^63",
    pytorch="Overflows as it counts the elements, and finds too few or raises.",
    oploom="Counts exactly.",
    ops=("slice.Tensor", "arange.start_step"),
    applies=_has_huge_step,
    expected=_counted_exactly,
    example=example("slice.Tensor", self=tensor([1, 2, 3]), start=1, step=_LARGEST),
)

ELU_OF_ZERO = Difference(
    topic="`elu` of 0, with an `alpha` or `input_scale` that is not finite",
    pytorch="0.",
    oploom="NaN, by the formula for inputs that are not positive.",
    ops=("elu",),
    applies=lambda call: not math.isfinite(call["alpha"]) or not math.isfinite(call["input_scale"]),
    expected=lambda call: map_results(
        run_torch(call), lambda result: result.masked_fill(call["self"] == 0, math.nan)
    ),
    example=example("elu", self=tensor([0.0]), input_scale=math.inf),
)


def _has_empty_operand(call: Call) -> bool:
    operands = [call[name] for name in ("query", "key", "value")]
    is_empty = call["query"].numel() == 0 or call["value"].numel() == 0
    batches = {operand.shape[:-2] for operand in operands}
    return is_empty and len(batches) > 1 and not call["enable_gqa"] and not torch_refuses(call)


def _with_broadcast_batch(call: Call) -> Outcome:
    try:
        batch = torch.broadcast_shapes(*(call[n].shape[:-2] for n in ("query", "key", "value")))
    except RuntimeError:
        return Refusal()
    return map_results(run_torch(call), lambda result: result.expand(*batch, *result.shape[-2:]))


EMPTY_ATTENTION = Difference(
    topic="Attention with an empty `query` or `value`",
    pytorch="Gives the batch dims of `query`.",
    oploom="Broadcasts the batch dims, as for any size.",
    ops=("scaled_dot_product_attention",),
    applies=_has_empty_operand,
    expected=_with_broadcast_batch,
    example=example(
        "scaled_dot_product_attention",
        query=torch.zeros(1, 0, 2),
        key=torch.zeros(3, 0, 2),
        value=torch.zeros(3, 0, 2),
    ),
)

HUGE_SCALE = Difference(
    topic="A `scale` past float32's range, in attention",
    pytorch="For some shapes, scales `query` and `key` by its square root, and stays finite.",
    oploom="Takes it as infinite, except in float64.",
    ops=("scaled_dot_product_attention",),
    applies=lambda call: "scale" in _as_infinities(call) and call["query"].dtype != torch.float64,
    expected=lambda call: expected(call.with_args(**_as_infinities(call))),
    example=example(
        "scaled_dot_product_attention",
        query=torch.zeros(1, 1),
        key=torch.ones(1, 1),
        value=torch.ones(1, 1),
        scale=3.5e38,
    ),
)

NAN_ORDER = Difference(
    topic="A norm of order NaN, over no elements",
    pytorch="0.",
    oploom="NaN.",
    ops=("linalg_vector_norm",),
    applies=lambda call: math.isnan(call["ord"]) and call["self"].numel() == 0,
    expected=lambda call: map_results(run_torch(call), lambda result: result + math.nan),
    example=example("linalg_vector_norm", self=torch.zeros(0), ord=math.nan),
)

NAN_CORRECTION = Difference(
    topic="A variance with a `correction` of NaN",
    pytorch="Divides by 0.",
    oploom="NaN.",
    ops=("var.correction", "std.correction", "var_mean.correction"),
    applies=lambda call: math.isnan(call["correction"] or 0) and not torch_refuses(call),
    expected=lambda call: [
        result + math.nan if index == 0 else result
        for index, result in enumerate(tensors_in(run_torch(call)))
    ],
    example=example("var.correction", self=tensor([1.0, 2.0]), correction=math.nan),
)


def _is_high_norm_of_one(call: Call) -> bool:
    if not 1000 < abs(call["ord"]) < math.inf or torch_refuses(call):
        return False
    return next(tensors_in(run_torch(call))).numel() == call["self"].numel()


def _by_the_formula(call: Call) -> Outcome:
    order = float(call["ord"])
    return map_results(
        run_torch(call), lambda size: (size.double() ** order).pow(1 / order).to(size.dtype)
    )


HIGH_NORM_OF_ONE = Difference(
    topic="A norm of one element, whose power overflows float64",
    pytorch="Gives its magnitude, though it overflows for two elements.",
    oploom="Overflows for one as well.",
    ops=("linalg_vector_norm",),
    applies=_is_high_norm_of_one,
    expected=_by_the_formula,
    example=example("linalg_vector_norm", self=tensor([3.0]), ord=2000),
)


def _ends_early(call: Call) -> bool:
    indices, offsets = call["indices"], call["offsets"]
    if not call["include_last_offset"] or (indices.dim(), offsets.dim()) != (1, 1):
        return False
    return len(offsets) > 0 and 0 <= int(offsets[-1]) < len(indices)


def _without_the_rest(call: Call) -> Outcome:
    end, bags = int(call["offsets"][-1]), len(call["offsets"]) - 1
    names = [name for name in ("indices", "per_sample_weights") if call[name] is not None]
    results = expected(call.with_args(**{name: call[name][:end] for name in names}))
    if isinstance(results, Refusal):
        return results
    rest = results[1].new_full([len(call["indices"]) - end], bags)
    return [results[0], torch.cat([results[1], rest]), *results[2:]]


EARLY_LAST_OFFSET = Difference(
    topic="`include_last_offset`, with indices past the last offset",
    pytorch="May add them to the last bag, or write out of bounds.",
    oploom="Puts them in no bag.",
    ops=("embedding_bag.padding_idx",),
    applies=_ends_early,
    expected=_without_the_rest,
    example=example(
        "embedding_bag.padding_idx",
        weight=tensor([[1.0], [2.0]]),
        indices=tensor([0, 1]),
        offsets=tensor([0, 1]),
        scale_grad_by_freq=False,
        mode=2,
        sparse=False,
        per_sample_weights=None,
        include_last_offset=True,
        padding_idx=None,
    ),
    pytorch_is_unpredictable=True,
)
