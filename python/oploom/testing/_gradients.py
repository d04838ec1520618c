"""Compares an op's gradients with finite differences, in float64."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import oploom as ol
from oploom.testing._entry import Arguments, Entry, Results, as_results, map_tensors
from oploom.testing._samples import with_gaps

Function = Callable[..., Results]

_STEP = 1e-6
# Of the largest slope. The differences themselves are good to about 1e-9.
_TOLERANCE = 1e-6
# Each function of the library is defined on one of these at least.
_RANGES = ((0.1, 0.9), (1.1, 2.5), (-4, 4))
_REFUSALS = (IndexError, TypeError, ValueError)


def gradients(entry: Entry) -> None:
    for arguments in _samples(entry):
        _compare(_function_of(entry, arguments), _inputs(entry, arguments), arguments)


def second_gradients(entry: Entry) -> None:
    """The gradients, as a function of the inputs and of the cotangents."""
    for arguments in _samples(entry):
        function, inputs = _function_of(entry, arguments), _inputs(entry, arguments)

        def pulled(
            *both: ol.Tensor, function: Function = function, count: int = len(inputs)
        ) -> Results:
            return _pull(function, both[:count], both[count:])

        _compare(pulled, inputs + _cotangents(function(*inputs), seed=2), arguments)


def graph_gradients(entry: Entry) -> None:
    """A graph knows no shapes when it is differentiated, and must agree all the same."""
    for arguments in _samples(entry):
        function, inputs = _function_of(entry, arguments), _inputs(entry, arguments)
        cotangents = _cotangents(function(*inputs), seed=1)
        expected = _pull(function, inputs, cotangents)
        graph, given, wrt = _weighted_sum(entry, arguments, cotangents)
        try:
            module = ol.runtime.Module(ol.runtime.with_gradients(graph, wrt))
        except ValueError as error:
            if "which a graph cannot allow" in str(error):
                continue
            raise
        _reseed(entry)
        for number, (ours, theirs) in enumerate(zip(module(*given)[1:], expected, strict=True)):
            if ours.shape != theirs.shape:
                raise AssertionError(f"a gradient has shape {ours.shape}, for {arguments}")
            _expect_near(
                _elements(ours), _elements(theirs), f"input {number} in a graph", arguments
            )


GRADIENT_CHECKS: list[Callable[[Entry], None]] = [gradients, second_gradients, graph_gradients]


def gradient_checks_for(entry: Entry) -> list[Callable[[Entry], None]]:
    if not entry.differentiable or "float64" not in entry.dtypes:
        return []
    if entry.states_derivatives:
        return GRADIENT_CHECKS
    # A composite that states nothing may well call an op that has no gradient.
    try:
        for arguments in _samples(entry):
            function, inputs = _function_of(entry, arguments), _inputs(entry, arguments)
            _pull(function, inputs, _cotangents(function(*inputs), seed=1))
    except (AssertionError, NotImplementedError):
        return []
    return [gradients, graph_gradients]


def _compare(function: Function, inputs: Results, arguments: Arguments) -> None:
    cotangents = _cotangents(function(*inputs), seed=1)

    def total(changed: Results) -> float:
        pairs = zip(function(*changed), cotangents, strict=True)
        return math.fsum(float((result * weight).sum()) for result, weight in pairs)

    for number, gradient in enumerate(_pull(function, inputs, cotangents)):
        tensor, slopes = inputs[number], []
        if (gradient.shape, gradient.dtype) != (tensor.shape, tensor.dtype):
            raise AssertionError(f"the gradient {gradient} is unlike input {number} of {arguments}")
        for index in range(tensor.numel()):
            step = ol.zeros([tensor.numel()], dtype=tensor.dtype)
            step[index] = _STEP
            above, below = (
                total([*inputs[:number], _like(tensor, moved), *inputs[number + 1 :]])
                for moved in (tensor + step.view(tensor.shape), tensor - step.view(tensor.shape))
            )
            slopes.append((above - below) / (2 * _STEP))
        _expect_near(_elements(gradient), slopes, f"input {number}", arguments)


def _like(model: ol.Tensor, values: ol.Tensor) -> ol.Tensor:
    """Some views depend on the strides."""
    return values.contiguous() if model.is_contiguous() else with_gaps(values)


def _expect_near(actual: list[float], wanted: list[float], what: str, arguments: Arguments) -> None:
    bound = _TOLERANCE * max([1.0, *map(abs, wanted)])
    for index, (got, slope) in enumerate(zip(actual, wanted, strict=True)):
        if not abs(got - slope) <= bound:
            raise AssertionError(
                f"expected a gradient of {slope} at flat index {index} of {what}, but got {got}. "
                f"The arguments were {arguments}"
            )


def _elements(tensor: ol.Tensor) -> list[float]:
    elements: list[float] = tensor.reshape([tensor.numel()]).tolist()
    return elements


def _pull(
    function: Function, inputs: Sequence[ol.Tensor], cotangents: Sequence[ol.Tensor]
) -> Results:
    return list(ol.func.vjp(function, *inputs)[1](cotangents))


def _cotangents(results: Results, seed: int) -> Results:
    generator = random.Random(seed)
    return [_uniform(generator, result.shape, 0.5, 1.5) for result in results]


def _reseed(entry: Entry) -> None:
    if not entry.is_repeatable:
        ol.manual_seed(0)


def _is_input(entry: Entry, name: str, tensor: ol.Tensor) -> bool:
    return name in entry.differentiable and tensor.is_floating_point()


def _with_inputs(
    entry: Entry, arguments: Arguments, change: Callable[[ol.Tensor], Any]
) -> Arguments:
    def changed(name: str) -> Any:
        one = {name: arguments[name]}
        return map_tensors(one, lambda x: change(x) if _is_input(entry, name, x) else x)[name]

    return {name: changed(name) for name in arguments}


def _inputs(entry: Entry, arguments: Arguments) -> Results:
    found: Results = []
    _with_inputs(entry, arguments, found.append)
    return found


def _function_of(entry: Entry, arguments: Arguments) -> Function:
    """From the differentiable tensors to the floating results."""
    written = [param["name"] for param in entry.params if param["written"]]

    def function(*inputs: ol.Tensor) -> Results:
        remaining = iter(inputs)
        given = _with_inputs(entry, arguments, lambda _: next(remaining))
        given |= map_tensors({name: given[name] for name in written}, ol.clone)
        _reseed(entry)
        results = as_results(entry.overload(entry.name)(**given))
        return [result for result in results if result.is_floating_point()]

    return function


def _weighted_sum(
    entry: Entry, arguments: Arguments, cotangents: Results
) -> tuple["ol.runtime.Graph", Results, list[str]]:
    """A graph whose every size is dynamic, its inputs, and the names of those to differentiate."""
    graph, given = ol.runtime.Graph(), []

    def as_input(tensor: ol.Tensor) -> str:
        given.append(tensor)
        return graph.input(f"x{len(given)}", tensor.dtype, [None] * tensor.ndim)

    named = map_tensors(_with_inputs(entry, arguments, as_input), as_input)
    wrt = [name for name, _, _ in graph.inputs[: len(_inputs(entry, arguments))]]
    results = entry.call(arguments)[: -len(entry.written_tensors(arguments)) or None]
    is_list = isinstance(entry.overload(entry.name)(**map_tensors(arguments, ol.clone)), tuple)
    if entry.kind == "view" and is_list:
        whole = graph.call(entry.qualified_name, **named)
        names = [graph.call("graph::get", whole, i) for i in range(len(results))]
    else:
        names = graph.call_many(len(results), entry.qualified_name, **named)
    floats = [name for name, each in zip(names, results, strict=True) if each.is_floating_point()]
    total = graph.call("zeros", [], dtype=ol.float64)
    for name, cotangent in zip(floats, cotangents, strict=True):
        term = graph.call("sum", graph.call("mul.Tensor", name, as_input(cotangent)))
        total = graph.call("add.Tensor", total, term)
    graph.output(total)
    return graph, given, wrt


def _uniform(generator: random.Random, shape: Sequence[int], low: float, high: float) -> ol.Tensor:
    values = [generator.uniform(low, high) for _ in range(math.prod(shape))]
    return ol.tensor(values, dtype=ol.float64).view(shape)


def _is_sample(entry: Entry, arguments: Arguments) -> bool:
    """Whether the op takes the arguments, and is finite there."""
    inputs = _inputs(entry, arguments)
    try:
        results = _function_of(entry, arguments)(*inputs)
    except _REFUSALS:
        return False
    is_exact = all(each.dtype is ol.float64 and each.isfinite().all() for each in results)
    return bool(inputs and results and is_exact)


def _samples(entry: Entry) -> list[Arguments]:
    samples = [arguments for arguments in _candidates(entry) if _is_sample(entry, arguments)]
    if not any(each.numel() for arguments in samples for each in _inputs(entry, arguments)):
        raise AssertionError("no example stays valid and finite in float64; add one that does")
    return samples


def _candidates(entry: Entry) -> Iterator[Arguments]:
    generator = random.Random(0)
    for example in entry.examples:
        given = entry.arguments_of(example)
        given |= {name: ol.float64 for name, each in given.items() if isinstance(each, ol.dtype)}

        def near(tensor: ol.Tensor) -> ol.Tensor:
            """Off the example's own values, where a function often has a corner."""
            start = tensor.double().nan_to_num(0.25, 3, -3).clamp(-20, 20)
            return start + _uniform(generator, tensor.shape, 0.01, 0.1)

        floats = map_tensors(given, lambda x: x.double() if x.is_floating_point() else x)
        # An example's integers may be data, or may be positions, which must stay as they are.
        data = map_tensors({name: given[name] for name in entry.differentiable}, near)
        kept = _with_inputs(entry, floats, near)
        tried = [kept | data, *(kept | data | {name: kept[name]} for name in data)]
        arguments = next((each for each in tried if _is_sample(entry, each)), kept)
        yield arguments
        yield map_tensors(arguments, with_gaps)
        yield from _resized(arguments)
        if entry.has_functor:
            yield from _broadcast(entry, arguments, generator)


def _resized(arguments: Arguments) -> Iterator[Arguments]:
    """With a first dim of 0 or of 1, in every tensor or in one. The op may refuse any of them."""
    for length in (0, 1):

        def cut(tensor: ol.Tensor, length: int = length) -> ol.Tensor:
            return tensor[:length].clone() if tensor.ndim else tensor

        shorter = map_tensors(arguments, cut)
        yield shorter
        names = [name for name, value in arguments.items() if isinstance(value, ol.Tensor)]
        yield from (arguments | {name: shorter[name]} for name in names if len(names) > 1)


def _broadcast(entry: Entry, arguments: Arguments, generator: random.Random) -> Iterator[Arguments]:
    names = [name for name in entry.differentiable if isinstance(arguments[name], ol.Tensor)]
    shapes = [(2, 1, 2), (3, 1), (), (1, 2)] if entry.kind == "pointwise" else [(2, 3, 2)]
    others = {name: x.reshape(-1)[0] for name, x in arguments.items() if isinstance(x, ol.Tensor)}
    for low, high in _RANGES:
        drawn = (_uniform(generator, shape, low, high) for shape in shapes)
        yield arguments | others | dict(zip(names, drawn, strict=False))
