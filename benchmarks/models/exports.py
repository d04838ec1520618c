"""Writes a model's files once: its exports, its inputs, and what eager PyTorch gives for them."""

import contextlib
import json
import logging
import sys
import warnings

import numpy as np
import timm
import torch
import transformers
from torch import Tensor, nn
from torch.utils.flop_counter import FlopCounterMode

from .catalogue import Model


class FirstOutput(nn.Module):
    def __init__(self, inner: nn.Module, **options: bool) -> None:
        super().__init__()
        self.inner, self.options = inner, options

    def forward(self, first: Tensor, mask: Tensor | None = None) -> Tensor:
        masks = {} if mask is None else {"attention_mask": mask}
        output: Tensor = self.inner(first, **masks, **self.options)[0]
        return output


def with_statistics(module: nn.Module, *inputs: Tensor) -> nn.Module:
    """Gives batch norm real statistics, so that random weights keep the activations' scale."""
    for layer in module.modules():
        if isinstance(layer, nn.modules.batchnorm._BatchNorm):
            layer.momentum = None
    with torch.no_grad():
        module.train()(*inputs)
    return module.eval()


def pretrained(model: Model) -> nn.Module:
    torch.manual_seed(0)
    module: nn.Module
    if model.kind == "timm":
        module = timm.create_model(model.hub_name, pretrained="." in model.hub_name)
        if "." not in model.hub_name:
            with_statistics(module, torch.randn(4, *model.shape[1:]))
    elif model.kind == "decoder":
        inner = transformers.AutoModelForCausalLM.from_pretrained(model.hub_name, dtype="float32")
        module = FirstOutput(inner, use_cache=False)
    else:
        inner = transformers.AutoModel.from_pretrained(model.hub_name, dtype="float32")
        module = FirstOutput(inner.encoder if inner.config.is_encoder_decoder else inner)
    return module.eval().requires_grad_(False)


def inputs_for(model: Model) -> tuple[Tensor, ...]:
    if model.kind not in ("encoder", "decoder"):
        return (torch.randn(model.shape),)
    ids = torch.randint(1000, 20000, model.shape)
    return (ids,) if model.kind == "decoder" else (ids, torch.ones_like(ids))


def export(model: Model) -> None:
    # The exporters have much to say, and standard output is for the tables.
    logging.disable(logging.WARNING)
    with warnings.catch_warnings(), contextlib.redirect_stdout(sys.stderr):
        warnings.simplefilter("ignore")
        _export(model)


def _export(model: Model) -> None:
    import oploom as ol

    module, inputs = pretrained(model), inputs_for(model)
    dims = [{1: torch.export.Dim("length", max=512)}] * len(inputs)
    program = torch.export.export(
        module, inputs, dynamic_shapes=dims if model.has_any_length else None
    )
    ol.runtime.from_torch(program).save(model.folder / "graph.yaml")
    if not model.has_any_length:
        torch.onnx.export(program, f=model.folder / "model.onnx", verbose=False)
    with FlopCounterMode(display=False) as counter:
        expected = module(*inputs)
    np.savez(model.folder / "inputs.npz", *(each.numpy() for each in inputs))
    np.save(model.folder / "expected.npy", expected.numpy())
    weight_bytes = sum(each.nbytes for each in module.parameters())
    facts = {"flops": counter.get_total_flops(), "weight_bytes": weight_bytes}
    # Written last, so that it marks the folder as complete.
    (model.folder / "facts.json").write_text(json.dumps(facts), encoding="utf-8")
