"""Matrix products, softmax, the layer norms and attention."""

import math

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from ..call import Call, Outcome, Refusal
from ..expectation import expected
from ..records import Difference, example, tensor
from ..schema import HALVES
from ..torch_side import run_torch, torch_refuses

_ATTENTION = "scaled_dot_product_attention"
_ROWS = tensor([[1.0], [2.0]])
_TWO_ROWS = _ROWS[None, None]


def _is_empty_and_integral(call: Call) -> bool:
    dtype = call["dtype"] or call.tensors[0].dtype
    return not dtype.is_floating_point and any(each.numel() == 0 for each in call.tensors)


EMPTY_INTEGERS = Difference(
    topic="Softmax, attention or a random op of empty integers",
    pytorch="Returns before it checks the dtype.",
    oploom="Raises `TypeError`, as for any other size.",
    ops=(
        "_softmax",
        "_log_softmax",
        "softmax.int",
        "log_softmax.int",
        _ATTENTION,
        "randn_like",
        "normal.*Tensor*",
        "normal_functional",
        "bernoulli",
        "bernoulli.Tensor",
    ),
    applies=lambda call: _is_empty_and_integral(call) and not torch_refuses(call),
    expected=lambda call: Refusal(TypeError),
    example=example("softmax.int", self=tensor([], torch.int64), dim=0),
)

HALF_TO_FLOAT = Difference(
    topic="`half_to_float`",
    pytorch="Only for float16 on CUDA.",
    oploom="For both 16-bit floats, on every device.",
    ops=("_softmax", "_log_softmax"),
    applies=lambda call: call["half_to_float"] and call["self"].dtype in HALVES,
    expected=lambda call: expected(call.with_args(self=call["self"].float(), half_to_float=False)),
    example=example("_softmax", self=tensor([1, 2], torch.float16), dim=0, half_to_float=True),
)

DROPOUT = Difference(
    topic="`dropout_p` in attention",
    pytorch="Drops weights at random.",
    oploom="Raises `ValueError` unless it is 0.",
    ops=(_ATTENTION,),
    applies=lambda call: call["dropout_p"] != 0 and not torch_refuses(call),
    expected=lambda call: Refusal(ValueError),
    example=example(_ATTENTION, query=_ROWS, key=_ROWS, value=_ROWS, dropout_p=0.5),
)


def _with_one_mask(call: Call) -> Outcome:
    mask = call["attn_mask"]
    seen = torch.ones(call["query"].shape[-2], call["key"].shape[-2], dtype=torch.bool).tril()
    both = mask & seen if mask.dtype == torch.bool else torch.where(seen, mask, -math.inf)
    return expected(call.with_args(attn_mask=both, is_causal=False))


CAUSAL_AND_MASKED = Difference(
    topic="`attn_mask` with `is_causal`",
    pytorch="Applies both for some shapes, and raises for others.",
    oploom="Applies both.",
    ops=(_ATTENTION,),
    applies=lambda call: torch_refuses(call, "attn_mask should not be set when is_causal"),
    expected=_with_one_mask,
    example=example(
        _ATTENTION, query=_ROWS, key=_ROWS, value=_ROWS, attn_mask=_ROWS > 1, is_causal=True
    ),
)


def _as_one_feature(call: Call) -> Outcome:
    wide = expected(call.with_args(weight=call["weight"][None], bias=call["bias"][..., None]))
    return wide if isinstance(wide, Refusal) else [wide[0][..., 0]]


VECTOR_WEIGHT = Difference(
    topic="`linear` with a 1-d `weight` and a `bias`",
    pytorch="Raises for some ranks of `input`.",
    oploom="Broadcasts `bias` to the result, as for a 2-d `weight`.",
    ops=("linear",),
    applies=lambda call: (
        call["weight"].dim() == 1
        and call["bias"] is not None
        and torch_refuses(call, "mat2 must be a matrix")
    ),
    expected=_as_one_feature,
    example=example("linear", input=_ROWS, weight=tensor([3.0]), bias=tensor([1.0])),
)


def _with_plain_mean(call: Call) -> Outcome:
    results = run_torch(call)
    if isinstance(results, Refusal):
        return results
    dims = list(range(-len(call["normalized_shape"]), 0))
    mean = call["input"].double().mean(dims, keepdim=True)
    return [results[0], mean.to(results[1].dtype), results[2]]


INFINITE_MEAN = Difference(
    topic="The mean from `native_layer_norm`, of a line with an infinity",
    pytorch="NaN.",
    oploom="What `mean` gives.",
    ops=("native_layer_norm",),
    applies=lambda call: bool(call["input"].isinf().any()),
    expected=_with_plain_mean,
    example=example(
        "native_layer_norm",
        input=tensor([1.0, math.inf]),
        normalized_shape=[2],
        weight=None,
        bias=None,
        eps=1e-5,
    ),
)


def _by_the_formula(call: Call) -> Outcome:
    """Without PyTorch's fused kernel."""
    with sdpa_kernel(SDPBackend.MATH):
        return run_torch(call.with_args())


def _with_nan_rows(call: Call) -> Outcome:
    fused, plain = run_torch(call), _by_the_formula(call)
    if isinstance(fused, Refusal) or isinstance(plain, Refusal):
        return fused
    return [fused[0].masked_fill((fused[0] == 0) & plain[0].isnan(), math.nan)]


def _hides_nan_rows(call: Call) -> bool:
    operands = [call["query"], call["key"], tensor(call["scale"] or 0.0, torch.float64)]
    if all(each.isfinite().all() for each in operands) or torch_refuses(call):
        return False
    return not torch.equal(run_torch(call)[0].isnan(), _with_nan_rows(call)[0].isnan())


CAUSAL_WITH_NO_POSITIVE_SCALE = Difference(
    topic="`is_causal` with a `scale` of 0 or less",
    pytorch="Scales the mask too for some shapes, and gives NaN.",
    oploom="Scales only the scores.",
    ops=(_ATTENTION,),
    applies=lambda call: (
        call["is_causal"]
        and call["attn_mask"] is None
        and call["scale"] is not None
        and call["scale"] <= 0
        and call["query"].numel() * call["value"].numel() > 0
        and call["dropout_p"] == 0
    ),
    expected=_by_the_formula,
    example=example(
        _ATTENTION, query=_TWO_ROWS, key=_TWO_ROWS, value=_TWO_ROWS, is_causal=True, scale=-1.0
    ),
)

NAN_SCORES = Difference(
    topic="Attention where all the scores of a row are NaN",
    pytorch="Gives zeros for some shapes, as for a row that is masked out.",
    oploom="NaN.",
    ops=(_ATTENTION,),
    applies=_hides_nan_rows,
    expected=_with_nan_rows,
    example=example(_ATTENTION, query=tensor([[[[math.nan]]]]), key=_TWO_ROWS, value=_TWO_ROWS),
)
