"""The fake results of an op, for PyTorch's tracers, from the op's own shape rule.

Note [Symbolic sizes]: a shape rule computes on integers, so it cannot give a symbolic size. What
the rules of pointwise ops, reductions and scans do to sizes follows from the kind, and is done here
on symbols. Any other op's sizes are those that its entry states under `sizes`, or are unbacked.
"""

import math
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import torch
from torch.fx.experimental.symbolic_shapes import constrain_range
from torch.utils._pytree import tree_leaves

import oploom
from oploom._schemas import Schema
from oploom._torch.values import TORCH_DTYPES, described, dtype_of, example_of, stride_order

Point = tuple[int, ...]  # A value for each symbolic size among the arguments.
_REFUSALS = (IndexError, TypeError, ValueError, RuntimeError)


def _symbolic_sizes(values: list[Any]) -> list[torch.SymInt]:
    return [
        size
        for leaf in tree_leaves(values)
        for size in (leaf.shape if isinstance(leaf, torch.Tensor) else [leaf])
        if isinstance(size, torch.SymInt)
    ]


def fake_results(schema: Schema, values: list[Any]) -> list[torch.Tensor]:
    """`values` has one for each parameter."""
    rule = _Rule(schema, values)
    shapes: Sequence[Sequence[Any]]
    if rule.layouts[0][1] is None:
        context = torch.library.get_ctx()
        shapes = [[context.new_dynamic_size() for _ in range(rank)] for rank in rule.find_ranks()]
    elif not rule.symbols:
        shapes = rule.shapes
    elif schema.kind in ("pointwise", "reduction", "scan"):
        shapes = [_shape_by_kind(schema, values)] * len(rule.layouts)
    elif schema.sizes:
        shapes = _stated_shapes(schema, values, rule)
    else:
        shapes = _unbacked_shapes(rule)

    device = _device(values)
    results = []
    for shape, (dtype, _, strides) in zip(shapes, rule.layouts, strict=True):
        order = stride_order(strides) if strides else list(range(len(shape)))
        results.append(torch.empty_permuted(shape, order, dtype=TORCH_DTYPES[dtype], device=device))
    return results


def _device(values: list[Any]) -> torch.device:
    named = [value for value in values if isinstance(value, torch.device)]
    held = [leaf.device for leaf in tree_leaves(values) if isinstance(leaf, torch.Tensor)]
    return next(iter(named or [each for each in held if each.type != "cpu"]), torch.device("cpu"))


def _shape_by_kind(schema: Schema, values: list[Any]) -> Sequence[Any]:
    shapes = [value.shape for value in values if isinstance(value, torch.Tensor)]
    if schema.kind != "reduction":
        return tuple(torch.broadcast_shapes(*shapes))  # type: ignore[no-untyped-call]
    given = {each.name: value for each, value in zip(schema.parameters, values, strict=True)}
    dims, rank = given.get("dim"), len(shapes[0])
    if dims is None or (dims == [] and not schema.literal_dims):
        dims = list(range(rank))
    reduced = {int(dim) % max(rank, 1) for dim in tree_leaves(dims)}
    if given.get("keepdim"):
        return [1 if dim in reduced else size for dim, size in enumerate(shapes[0])]
    return [size for dim, size in enumerate(shapes[0]) if dim not in reduced]


class _Rule:
    """A call's shape rule, as a function of the symbolic sizes in its arguments."""

    def __init__(self, schema: Schema, values: list[Any]) -> None:
        self._schema, self._values = schema, values
        distinct = {size.node.expr: size for size in _symbolic_sizes(values)}
        self.symbols: list[Any] = list(distinct.values())
        self._places = {expression: i for i, expression in enumerate(distinct)}

        # A size that depends on the data has no example, so look for one that the rule takes.
        fixed = [
            size
            for leaf in tree_leaves(values)
            if isinstance(leaf, torch.Tensor)
            for size in leaf.shape
            if example_of(size)
        ]
        guesses = [1024, *map(example_of, fixed), 1]
        points = [tuple(example_of(each, guess) for each in self.symbols) for guess in guesses]
        self.start: Point = next(filter(self.shapes_at, dict.fromkeys(points)), points[0])
        self.layouts = schema.infer(self._arguments(self.start))
        self.shapes = [sizes or () for _, sizes, _ in self.layouts]

    def shapes_at(self, point: Point) -> list[tuple[int, ...]] | None:
        """None if the rule refuses these sizes."""
        try:
            return [sizes or () for _, sizes, _ in self._schema.infer(self._arguments(point))]
        except _REFUSALS:
            return None

    def example(self) -> list[Any]:
        """The arguments that gave `shapes`, in which a tensor has only its `shape`."""

        def plain(value: Any) -> object:
            if isinstance(value, list | tuple):
                return [plain(item) for item in value]
            if isinstance(value, torch.Tensor):
                return SimpleNamespace(shape=tuple(map(plain, value.shape)))
            return described(value, lambda number: self._number(number, self.start))

        return [plain(value) for value in self._values]

    def find_ranks(self) -> list[int]:
        """Only the kernel of a dynamic op knows them, so it runs once, on zeros."""

        def filled(value: Any) -> object:
            if isinstance(value, list | tuple):
                return [filled(item) for item in value]
            if not isinstance(value, torch.Tensor):
                return described(value, lambda number: self._number(number, self.start))
            sizes = [self._number(size, self.start) for size in value.shape]
            return oploom.zeros(sizes, dtype=dtype_of(value.dtype))

        names = (parameter.name for parameter in self._schema.parameters)
        arguments = dict(zip(names, map(filled, self._values), strict=True))
        results = self._schema.function(False)(**arguments)
        return [each.ndim for each in (results if isinstance(results, tuple) else [results])]

    def _arguments(self, point: Point) -> list[object]:
        return [described(each, lambda size: self._number(size, point)) for each in self._values]

    def _number(self, number: Any, point: Point) -> Any:
        if isinstance(number, torch.SymInt):
            return point[self._places[number.node.expr]]
        if isinstance(number, int) or self._schema.kind == "pointwise":
            return example_of(number, unknown=1)
        return number.node.pytype(number)  # It may decide a size, so guard on its value.


def _stated_shapes(schema: Schema, values: list[Any], rule: _Rule) -> Sequence[Sequence[Any]]:
    def evaluate(arguments: list[Any]) -> list[tuple[Any, ...]]:
        names = (parameter.name for parameter in schema.parameters)
        # The expression comes from the op's own library, which is code that is already running.
        stated = eval(schema.sizes, {"math": math} | dict(zip(names, arguments, strict=True)))
        return [tuple(shape) for shape in ([stated] if len(schema.results) == 1 else stated)]

    if (stated := evaluate(rule.example())) != rule.shapes:
        raise ValueError(
            f"{schema.name}: the entry's `sizes` gives {stated}, but its rule gives {rule.shapes}"
        )
    return evaluate(values)


def _unbacked_shapes(rule: _Rule) -> Sequence[Sequence[Any]]:
    def new_size() -> Any:
        # Unlike new_dynamic_size(), this does not make torch.compile break the graph.
        size = rule.symbols[0].node.shape_env.create_unbacked_symint()
        constrain_range(size, min=0)
        return size

    return [[new_size() for _ in shape] for shape in rule.shapes]
