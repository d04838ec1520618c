"""Runs a graph of ops with planned memory. A graph comes from a file, from PyTorch or from code."""

import os
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from oploom import _C
from oploom.runtime import _native, _progress, _session, serialization
from oploom.runtime._native import Graph, Module, NodeTime, OpTime, Report, Session, load_graph

if TYPE_CHECKING:
    import torch
    from torch.export import ExportedProgram

    from oploom._typing import TensorLike

__all__ = [
    "Graph",
    "Module",
    "NodeTime",
    "OpTime",
    "Report",
    "Session",
    "from_torch",
    "from_transformers",
    "load",
    "load_graph",
    "quantize",
    "with_gradients",
    "with_optimizer",
    "with_weights",
]

serialization._make_picklable()
_session._add_state_property()


def load(path: str | os.PathLike[str], **options: int) -> Module:
    """The module in a graph file and the weights beside it. The options are those of `Module`."""
    return _native.take_graph(load_graph(path), **options)


def from_torch(
    exported_program: "ExportedProgram",
    *,
    custom_ops: Mapping[str, str] | None = None,
    **options: int,
) -> Module:
    """The module for what `torch.export.export` returned, with a copy of its weights.

    The buffers that the program writes become state. Raises one NotImplementedError that names
    everything in the program that oploom cannot run. `custom_ops` names the ops that stand for
    other libraries', as in `{"torchvision::nms": "my_pack::nms"}`. The options are those of
    `Module`.
    """
    from oploom.runtime._importer.program import import_program

    with _progress.progress("importing the program"):
        return _native.take_graph(import_program(exported_program, custom_ops or {}), **options)


def from_transformers(
    model: "str | os.PathLike[str] | torch.nn.Module",
    *,
    capacity: int | None = None,
    dtype: "_C.dtype | torch.dtype | None" = None,
    all_logits: bool = False,
    **options: int,
) -> Module:
    """The module for a causal language model of transformers, with its key-value cache as state.

    `model` is a model, or the name or folder of one, which is loaded in `dtype` (float32). A
    session takes the next token ids, `[1, n]`, and gives the logits after the last of them,
    `[1, vocabulary]`; with `all_logits`, those after each. The cache holds `capacity` tokens: by
    default 2,048, or the model's own limit if that is lower. The options are those of `Module`.
    """
    from oploom.runtime._importer.causal_lm import export_with_cache, load_model

    if isinstance(model, str | os.PathLike):
        model = load_model(model, dtype)
    elif dtype is not None:
        raise TypeError("dtype is for a model's name; convert a model itself with .to(dtype)")
    with _progress.progress("exporting the model"):
        program = export_with_cache(model, capacity, all_logits)
    return from_torch(program, custom_ops=None, **options)


def quantize(
    graph: Graph | Module, bits: int = 8, *, output_bits: int = 8, verbose: bool = True
) -> Graph:
    """A graph whose linear layers and embeddings have weights of 8 or 4 `bits`.

    The last layer before an output, such as the one that gives a language model's logits, keeps
    `output_bits` if that is more. If `verbose`, it reports what it shrank and left on stderr.
    """
    given = _graph_of(graph)
    for name, value in (("bits", bits), ("output_bits", output_bits)):
        if value not in (4, 8):
            raise ValueError(f"expected {name} to be 4 or 8, but got {value!r}")
    with _progress.progress("quantizing") as show:
        result, report = _native.quantize(
            given,
            bits,
            output_bits,
            lambda done, total: show(f"quantizing: {done} of {total} weights"),
        )
    if verbose:
        print(report, end="", file=sys.stderr)
    return result


def with_gradients(graph: Graph | Module, wrt: Iterable[str]) -> Graph:
    """A graph with further outputs: the gradient of the first one for each of `wrt`.

    If that output has several elements, it is the gradient of their sum. `wrt` has names of inputs,
    or PyTorch's names of parameters.
    """
    names = [wrt] if isinstance(wrt, str) else list(wrt)
    for name in names:
        if not isinstance(name, str):
            raise TypeError(f"expected wrt to hold names, but got {type(name).__name__}")
    return _native.with_gradients(_graph_of(graph), names)


def with_optimizer(graph: Graph | Module, optimizer: str, **options: Any) -> Graph:
    """A graph in which each run takes one step of "sgd" or "adamw" down its first output.

    It trains the parameters that required gradients, which become state. The options and their
    defaults are those of `torch.optim`. A session's `state["optimizer.lr"]` may be changed.
    """
    if optimizer not in _native.OPTIMIZERS:
        raise ValueError(f"expected the optimizer 'sgd' or 'adamw', but got {optimizer!r}")
    return _native.OPTIMIZERS[optimizer](_graph_of(graph), **options)


def with_weights(graph: Graph | Module, values: Mapping[str, "TensorLike"]) -> Graph:
    """A graph with copies of these values for its parameters and buffers, by PyTorch's names.

    `values` may be the state of a session that trained the same model. Names that the graph lacks,
    such as the optimiser's, are passed over.
    """
    return _native.with_weights(_graph_of(graph), dict(values))


def _graph_of(graph: Graph | Module) -> Graph:
    if not isinstance(graph, Graph | Module):
        raise TypeError(f"expected a Graph or a Module, but got {type(graph).__name__}")
    return graph.graph if isinstance(graph, Module) else graph
