"""Dropout and batch norm in training mode, as calls that a graph can make and differentiate."""

import math
from typing import Any

import torch
from torch import Tensor

from oploom._torch.registration import register_with_torch
from oploom.runtime._importer.matching import named_arguments
from oploom.runtime._importer.stopped_gradients import stop_gradient

aten = torch.ops.aten


def rewrite_training_calls(graph: torch.fx.Graph) -> None:
    for node in graph.nodes:
        if node.target not in _REWRITES:
            continue
        given = named_arguments(node)
        flag, function = _REWRITES[node.target]
        if given.get(flag):
            node.target, node.args, node.kwargs = function, (), given


def _dropout(input: Tensor, p: float, train: bool = True) -> Tensor:
    return aten.native_dropout.default(input, p, train)[0] if p > 0 else input


def _channel_dropout(input: Tensor, p: float, train: bool) -> Tensor:
    mask = input.new_ones([*input.shape[:2], *[1] * (input.dim() - 2)])
    return input * _dropout(mask, p, train)


def _in_place(function: Any) -> Any:
    def write(p: float, train: bool, **given: Tensor) -> Tensor:
        return given["self"].copy_(function(given["self"], p, train))

    return write


def _batch_norm(
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    momentum: float,
    eps: float,
    **_: Any,
) -> Any:
    ops = register_with_torch("_batch_norm_training", namespace="oploom_import")
    output, mean, variance = ops._batch_norm_training(input, weight, bias, eps)
    if running_mean is not None and running_var is not None:
        count = input.numel() // input.shape[1]
        for running, fresh in (
            (running_mean, mean),
            (running_var, variance * (count / (count - 1))),
        ):
            running.copy_(running.to(fresh.dtype).lerp(stop_gradient(fresh), momentum))
    return output


def _instance_norm(
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    momentum: float,
    eps: float,
    **_: Any,
) -> Any:
    if running_mean is not None and running_var is not None:
        variance, mean = torch.var_mean(stop_gradient(input), list(range(2, input.dim())))
        for running, fresh in ((running_mean, mean), (running_var, variance)):
            running.lerp_(fresh.mean(0).to(running.dtype), momentum)
    return aten.instance_norm.default(input, weight, bias, None, None, True, 0.0, eps, False)


def _attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    dropout_p: float,
    attn_mask: Tensor | None = None,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor:
    if enable_gqa:
        key, value = (x.repeat_interleave(query.size(-3) // x.size(-3), -3) for x in (key, value))
    scores = query @ key.mT * (query.size(-1) ** -0.5 if scale is None else scale)
    if is_causal:
        scores = scores + scores.new_full(scores.shape[-2:], -math.inf).triu(1)
    if attn_mask is None:
        return _dropout(scores.softmax(-1), dropout_p) @ value
    is_bool = attn_mask.dtype is torch.bool
    scores = scores.where(attn_mask, -math.inf) if is_bool else scores + attn_mask.to(scores.dtype)
    # A query that has no key gives zeros, and no NaN in either direction.
    has_none = scores.amax(-1, keepdim=True) == -math.inf
    weights = scores.masked_fill(has_none, 0).softmax(-1).masked_fill(has_none, 0)
    return _dropout(weights, dropout_p) @ value


# The argument that says that a call is in training mode, and what then replaces it.
_REWRITES: dict[Any, tuple[str, Any]] = {
    aten.dropout.default: ("train", _dropout),
    aten.dropout_.default: ("train", _in_place(_dropout)),
    aten.feature_dropout.default: ("train", _channel_dropout),
    aten.feature_dropout_.default: ("train", _in_place(_channel_dropout)),
    aten.batch_norm.default: ("training", _batch_norm),
    aten.instance_norm.default: ("use_input_stats", _instance_norm),
    aten.scaled_dot_product_attention.default: ("dropout_p", _attention),
}
