"""Convolution, pooling, resizing, padding, and the other layers of vision and speech models."""

import math

import torch
from torch import Tensor

from ..call import Call, Outcome, Refusal
from ..expectation import expected, map_results
from ..records import Difference, example, tensor
from ..schema import HALVES, OPS
from ..torch_side import run_torch, torch_refuses

_ROW = tensor([[[1.0, 2.0, 3.0]]])
_IMAGE = _ROW[None]
_WINDOWS = ("conv*", "*_pool[123]d*", "*upsample_*", "grid_sampler*", "im2col", "col2im")


def _results(call: Call) -> list[Tensor]:
    outcome = run_torch(call)
    return [] if isinstance(outcome, Refusal) else outcome


def _lacks_dtype(call: Call) -> bool:
    return str(call.tensors[0].dtype).removeprefix("torch.") not in call.op.dtypes


INTEGER_WINDOWS = Difference(
    topic="Integers in convolution, pooling, interpolation and dropout",
    pytorch="Takes some, depending on the op and the device.",
    oploom="Raises `TypeError`. Only nearest resizing takes uint8.",
    ops=(*_WINDOWS, "*_dropout", "functional_*fold", "functional_grid_sample"),
    applies=lambda call: _lacks_dtype(call) and not torch_refuses(call),
    expected=lambda call: Refusal(TypeError),
    example=example("max_pool2d", self=_IMAGE.long(), kernel_size=[1, 2]),
)


def _in_float32(call: Call) -> Outcome:
    dtype = call.tensors[0].dtype
    wide = expected(call.with_tensors(lambda each: each.float() if each.dtype == dtype else each))
    return map_results(wide, lambda each: each.to(dtype) if each.is_floating_point() else each)


NARROW_WINDOWS = Difference(
    topic="16-bit floats in `avg_pool3d` and the distances",
    pytorch="Has no CPU kernel.",
    oploom="Computes in float32, and rounds once.",
    ops=("avg_pool3d", "*cdist*", "*pdist*"),
    applies=lambda call: call.tensors[0].dtype in HALVES and torch_refuses(call),
    expected=_in_float32,
    example=example("avg_pool3d", self=_IMAGE.half(), kernel_size=[1, 1, 2]),
)

NO_PIXELS_LEFT = Difference(
    topic="A transposed convolution whose padding leaves no pixel",
    pytorch="Raises, or for some dtypes gives an empty result.",
    oploom="Raises `ValueError`.",
    ops=("convolution", "conv_transpose*"),
    applies=lambda call: any(0 in y.shape[2 - call["weight"].dim() :] for y in _results(call)),
    expected=lambda call: Refusal(ValueError),
    example=example(
        "conv_transpose2d.input", input=torch.ones(0, 1, 2, 2), weight=_IMAGE, padding=[1, 0]
    ),
)

PERMUTED_VOLUME = Difference(
    topic="`max_pool3d` of one sample whose dim 1 is innermost",
    pytorch="Raises.",
    oploom="Takes any strides.",
    ops=("max_pool3d*", "adaptive_max_pool3d"),
    applies=lambda call: torch_refuses(call, "Unsupported memory format"),
    expected=lambda call: expected(call.with_args(self=call["self"].contiguous())),
    example=example("max_pool3d", self=torch.ones(2, 2, 2, 2).movedim(3, 1), kernel_size=[1]),
)

VOLUME_OF_MINUS_INFINITY = Difference(
    topic="The index from `max_pool3d_with_indices` of a channels-last window of minus infinities",
    pytorch="With a dilation, it may lie outside the window.",
    oploom="That of the window's first element, as in any other layout.",
    ops=("max_pool3d_with_indices",),
    applies=lambda call: not call["self"].is_contiguous() and bool(call["self"].isneginf().any()),
    expected=lambda call: expected(call.with_args(self=call["self"].contiguous())),
    example=example(
        "max_pool3d_with_indices",
        self=torch.full((1, 3, 1, 1, 2), -math.inf).movedim(4, 1),
        kernel_size=[2, 1, 1],
        padding=[1, 0, 0],
        dilation=[2, 1, 1],
    ),
)

LONE_FLOAT32_BIAS = Difference(
    topic="`instance_norm` of 16-bit floats with float32 parameters, but no `weight`",
    pytorch="Raises on the CPU.",
    oploom="Takes them, as `batch_norm` does.",
    ops=("instance_norm",),
    applies=lambda call: (
        torch_refuses(call, "mixed dtype")
        and call["input"].dtype in HALVES
        and all(each.dtype == torch.float32 for each in call.tensors if each is not call["input"])
    ),
    expected=_in_float32,
    example=example(
        "instance_norm",
        **{
            "input": _ROW.bfloat16(),
            "weight": None,
            "bias": tensor([1.0]),
            "use_input_stats": False,
        },
        **{"running_mean": tensor([0.0]), "running_var": tensor([1.0])},
        **{"momentum": 0.1, "eps": 0.0, "cudnn_enabled": False},
    ),
)


def _wraps_past_a_crop(call: Call) -> bool:
    if call["mode"] not in (None, "circular") or torch_refuses(call):
        return False
    pairs = zip(call["pad"][::2], call["pad"][1::2], call["self"].shape[::-1], strict=False)
    return any(max(before, after) > size + min(before, after, 0) for before, after, size in pairs)


WRAPPING_PAST_A_CROP = Difference(
    topic="Circular padding that is longer than what a crop leaves",
    pytorch="Copies elements that it has not written yet.",
    oploom="Raises `ValueError`.",
    ops=("pad", "_pad_circular"),
    applies=_wraps_past_a_crop,
    expected=lambda call: Refusal(ValueError),
    example=example("_pad_circular", self=torch.arange(18.0).view(2, 3, 3).mT, pad=[3, -1]),
    pytorch_is_unpredictable=True,
)


def _is_unchecked(call: Call) -> bool:
    if call.op.name == "_pdist_forward":
        return not call["p"] >= 0
    vectors = [each for each in call.tensors if each is not call["input"]]
    return any(each.shape != call["input"].shape[1:2] for each in vectors)


UNCHECKED_ARGUMENTS = Difference(
    topic="A bad `p` in `_pdist_forward`, or a wrong length in `_native_batch_norm_legit`",
    pytorch="Only the public functions check these.",
    oploom="Raises `ValueError`.",
    ops=("_pdist_forward", "_native_batch_norm_legit*"),
    applies=_is_unchecked,
    expected=lambda call: Refusal(ValueError),
    example=example("_pdist_forward", self=_ROW[0].T.contiguous(), p=-1.0),
)

EMPTY_DROPOUT = Difference(
    topic="The mask from `native_dropout` of an empty tensor",
    pytorch="Has the input's dtype.",
    oploom="Is bool, as for any other size.",
    ops=("native_dropout",),
    applies=lambda call: call["input"].numel() == 0 and not torch_refuses(call),
    expected=lambda call: [call["input"], call["input"].bool()],
    example=example("native_dropout", input=tensor([]), p=0.5, train=True),
)


def _is_far(call: Call) -> Tensor:
    x: Tensor = call["self"]
    return (x == -math.inf) | (x > torch.finfo(torch.float32).max / 6)


GATES_FAR_OUT = Difference(
    topic="`hardswish` and `mish` far from 0",
    pytorch="NaN for minus infinity, and `hardswish` overflows near the largest float.",
    oploom="The limits: -0, and the argument.",
    ops=("hardswish", "mish"),
    applies=lambda call: call["self"].is_floating_point() and bool(_is_far(call).any()),
    expected=lambda call: map_results(
        run_torch(call), lambda y: torch.where(_is_far(call), call["self"].clamp(min=-0.0), y)
    ),
    example=example("mish", self=tensor([-math.inf])),
)


def _promoted(call: Call) -> Outcome:
    """A 16-bit result is computed in float32, so a 0-d operand is not rounded first."""
    dtype = call.common_dtype
    working = torch.float32 if dtype in HALVES else dtype
    operands = {name: torch.as_tensor(each) for name, each in call.operands.items()}
    cast = {name: x.to(dtype if x.dim() else working).to(working) for name, x in operands.items()}
    return map_results(expected(call.with_args(**cast)), lambda result: result.to(dtype))


MIXED_SLOPES = Difference(
    topic="`_prelu_kernel` of two dtypes",
    pytorch="Raises.",
    oploom="Promotes them, like any pointwise op. `prelu` raises.",
    ops=("_prelu_kernel",),
    applies=lambda call: torch_refuses(call, "Found dtype"),
    expected=_promoted,
    example=example("_prelu_kernel", self=tensor([-1.0]), weight=tensor([2.0], torch.float64)),
)


def _as_embedding_bag(call: Call) -> Outcome:
    args = {param.name: call[param.name] for param in call.op.params}
    padding = None if (call["padding_idx"] or 0) < 0 else call["padding_idx"]
    return expected(Call(OPS["embedding_bag.padding_idx"], args | {"padding_idx": padding}))


INNER_BAG = Difference(
    topic="`_embedding_bag`, and `embedding_bag` with no `padding_idx`",
    pytorch="Leaves some of its last three results unset.",
    oploom="Gives what `embedding_bag.padding_idx` gives.",
    ops=("_embedding_bag", "embedding_bag"),
    applies=lambda call: True,
    expected=_as_embedding_bag,
    example=example("_embedding_bag", weight=_ROW[0], indices=tensor([0]), offsets=tensor([0])),
)

STRIDED_PDIST = Difference(
    topic="`_pdist_forward` of a matrix that is not contiguous",
    pytorch="Raises; only `pdist` takes one.",
    oploom="Takes any strides.",
    ops=("_pdist_forward",),
    applies=lambda call: not call["self"].is_contiguous(),
    expected=lambda call: expected(call.with_args(self=call["self"].contiguous())),
    example=example("_pdist_forward", self=tensor([[1.0, 2.0], [4.0, 8.0]]).T),
)
