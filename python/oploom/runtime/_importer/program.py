"""From a program of `torch.export` to a graph: its inputs, weights, nodes and outputs."""

from collections.abc import Iterator, Mapping
from typing import Any

import torch
from torch.export import ExportedProgram
from torch.export.graph_signature import InputKind, InputSpec, OutputKind
from torch.fx import Node

from oploom import _C
from oploom._schemas import Schema
from oploom._torch.values import DTYPES
from oploom.runtime._importer.decompositions import decomposed
from oploom.runtime._importer.flattening import flattened
from oploom.runtime._importer.guards import (
    UserInput,
    check_dimensions,
    check_guards,
    check_saved_guards,
    declared_shape,
)
from oploom.runtime._importer.isolation import run_isolated
from oploom.runtime._importer.matching import substitutes_for
from oploom.runtime._importer.mistakes import (
    CACHE_ADVICE,
    refuse_lost_writes,
    refuse_shared_examples,
    refuse_training_mode,
    refuse_unfit_state,
)
from oploom.runtime._importer.names import dim_names, input_names, output_names
from oploom.runtime._importer.nodes import Translator, supported_dtype
from oploom.runtime._importer.sizes import Sizes
from oploom.runtime._importer.squeezes import sizes_to_check
from oploom.runtime._importer.stopped_gradients import mark_stopped_gradients
from oploom.runtime._importer.traced import place_of, stored_tensor, traced_value
from oploom.runtime._importer.training_mode import rewrite_training_calls
from oploom.runtime._importer.weights import add_state, add_weight
from oploom.runtime._importer.writer import UnsupportedError, Writer
from oploom.runtime._native import Graph

_WEIGHTS = (InputKind.PARAMETER, InputKind.BUFFER, InputKind.CONSTANT_TENSOR)
_WRITES_OF_WEIGHTS = (OutputKind.BUFFER_MUTATION, OutputKind.PARAMETER_MUTATION)


def import_program(exported: ExportedProgram, custom_ops: Mapping[Any, Any]) -> Graph:
    if not isinstance(exported, ExportedProgram):
        raise TypeError(
            "from_torch: expected the result of torch.export.export(model, inputs), "
            f"but got {type(exported).__name__}"
        )
    substitutes = substitutes_for(custom_ops)
    return run_isolated(lambda: _import(exported, substitutes))


def _import(exported: ExportedProgram, substitutes: Mapping[str, Schema]) -> Graph:
    writer = Writer(advice=CACHE_ADVICE if _has_transformers_cache(exported) else "")
    refuse_shared_examples(writer, exported)
    flat = flattened(exported)
    refuse_lost_writes(writer, flat.graph)
    refuse_unfit_state(writer, flat)
    squeezed = sizes_to_check(flat)
    mark_stopped_gradients(flat)
    rewrite_training_calls(flat.graph)
    refuse_training_mode(writer, flat.graph)
    try:
        program = decomposed(flat, substitutes)
    except UnsupportedError as error:
        # A tensor that oploom lacks is the likely cause, and the clearer thing to report.
        for what, place in list(_unsupported_tensors(flat.graph)) or [(str(error), "")]:
            writer.refuse(what, place)
        raise writer.refusal() from error.__cause__
    _Translation(writer, exported, program, squeezed, substitutes).write()
    return writer.finish()


def _has_transformers_cache(exported: ExportedProgram) -> bool:
    return "Cache" in f"{exported.call_spec.in_spec}{exported.call_spec.out_spec}"


def _unsupported_tensors(graph: torch.fx.Graph) -> Iterator[tuple[str, str]]:
    for node in graph.nodes:
        if isinstance(value := traced_value(node), torch.Tensor):
            try:
                _dtype_of_dense(value)
            except UnsupportedError as error:
                yield str(error), place_of(node)


class _Translation:
    def __init__(
        self,
        writer: Writer,
        exported: ExportedProgram,
        program: ExportedProgram,
        squeezed: list[tuple[torch.SymInt, str]],
        substitutes: Mapping[str, Schema],
    ) -> None:
        self._writer, self._exported, self._program = writer, exported, program
        self._squeezed = squeezed
        self._sizes = Sizes(self._writer)
        self._translator = Translator(self._writer, self._sizes, substitutes)
        # Taken first, so that no weight or node has them.
        self._input_names = iter([name and writer.name(name) for name in input_names(exported)])
        self._output_names = iter([name and writer.name(name) for name in output_names(exported)])
        writer.dim_names = dim_names(exported)
        self._weights: dict[object, str] = {}
        # The names in the graph of the weights that the program writes.
        self._state = {
            str(spec.target): ""
            for spec in program.graph_signature.output_specs
            if spec.kind in _WRITES_OF_WEIGHTS
        }

    def write(self) -> None:
        self._add_placeholders()
        for node in self._program.graph.nodes:
            self._check_squeezed_sizes()
            if node.op == "call_function":
                self._translator.translate(node)
        if self._squeezed:
            self._writer.refuse("a squeeze of a dim whose size the graph does not compute")
        self._add_outputs()
        self._name_parameters()
        self._check_output_dtypes()

    def _check_squeezed_sizes(self) -> None:
        """Each as soon as the graph can compute it."""
        waiting = []
        for size, message in self._squeezed:
            if not all(map(self._sizes.knows, size.node.expr.free_symbols)):
                waiting.append((size, message))
                continue
            try:
                self._writer.check(
                    self._writer.number("ne", self._sizes.of_traced(size), 1), message
                )
            except UnsupportedError as error:
                self._writer.refuse(str(error), "in a squeezed dim")
        self._squeezed = waiting

    def _add_placeholders(self) -> None:
        nodes = self._program.graph.find_nodes(op="placeholder")
        inputs = []
        for node, spec in zip(nodes, self._program.graph_signature.input_specs, strict=True):
            value: Any = node.name
            try:
                if spec.kind is InputKind.USER_INPUT:
                    value = self._add_input(node)
                elif spec.kind in _WEIGHTS and (node.users or spec.target in self._state):
                    value = self._add_weight(spec)
                elif spec.kind is InputKind.CUSTOM_OBJ:
                    raise UnsupportedError("an object of a custom class")
            except UnsupportedError as error:
                self._writer.refuse(str(error), f"for {spec.target or node.name}")
            self._translator.values[node] = value
            if spec.kind is InputKind.USER_INPUT:
                shown = value if isinstance(node.meta["val"], torch.Tensor) else node.name
                inputs.append(UserInput(shown, value, node.meta["val"]))
                self._sizes.learn_from(value, node.meta["val"])

        # Decomposing may narrow what the export allowed, but forgets what a saved one needs.
        for program in (self._exported, self._program):
            check_dimensions(self._writer, self._sizes, inputs, program.range_constraints)
        check_saved_guards(self._writer, self._sizes, inputs, self._exported)
        check_guards(self._writer, self._sizes, inputs)

    def _add_input(self, node: Node) -> Any:
        traced, graph = node.meta["val"], self._writer.graph
        name = next(self._input_names) or self._writer.name(node.name)
        if isinstance(traced, torch.SymInt):
            return self._writer.number("item", graph.input(name, _C.int64, []))
        if not isinstance(traced, torch.Tensor):
            return traced  # The export fixed its value.
        dtype = _dtype_of_dense(traced)
        return graph.input(name, dtype, declared_shape(traced, self._writer.dim_names))

    def _add_weight(self, spec: InputSpec) -> str:
        name = str(spec.target)
        tensor = stored_tensor(self._program, name)
        _dtype_of_dense(tensor)
        if tensor.is_meta or isinstance(tensor, torch._subclasses.FakeTensor):
            raise UnsupportedError("the values of a weight that has none")
        if name in self._state:
            self._state[name] = add_state(self._writer, name, tensor)
            return self._state[name]
        # Tied weights are stored once.
        if (key := _identity(tensor)) not in self._weights:
            self._weights[key] = add_weight(self._writer, name, tensor)
        return self._weights[key]

    def _name_parameters(self) -> None:
        """One that the program does not read keeps its name and its shape, for a gradient of 0."""
        signature = self._program.graph_signature
        for name in (*signature.parameters, *signature.buffers):
            tensor = stored_tensor(self._exported, name)
            if tensor.layout is not torch.strided or tensor.dtype not in DTYPES:
                continue
            value = self._state.get(name) or self._weights.get(_identity(tensor))
            if value is None and tensor.requires_grad:
                zeros = {"dtype": DTYPES[tensor.dtype]}
                value = self._writer.call(name, "zeros", [list(tensor.shape)], zeros)
            if value is not None:
                self._writer.graph._name_parameter(name, value, tensor.requires_grad)

    def _add_outputs(self) -> None:
        (results,) = self._program.graph.output_node().args
        specs = self._program.graph_signature.output_specs
        for result, spec in zip(results, specs, strict=True):
            if spec.kind in _WRITES_OF_WEIGHTS:
                if state := self._state[str(spec.target)]:  # Or else it has been refused.
                    self._writer.graph.update(state, self._translator.values[result])
            elif spec.kind is OutputKind.USER_INPUT_MUTATION:
                what = f"a write to the input {spec.target}"
                advice = "a graph only reads it, so return the new value, or keep it in a buffer"
                self._writer.refuse(what, advice)
            elif spec.kind is not OutputKind.USER_OUTPUT:
                self._writer.refuse(f"an output of the kind {spec.kind.name.lower()}")
            else:
                self._add_output(result, next(self._output_names))

    def _add_output(self, result: Any, name: str) -> None:
        traced, graph = traced_value(result), self._writer.graph
        if isinstance(traced, str):
            self._writer.refuse("an output that is text")
            return
        if (value := self._translator.argument(result)) is None:
            return
        if not isinstance(traced, torch.Tensor):
            value = self._translator.as_tensor("output", result)
        if name:
            graph.node("alias", [value], {}, [name])
        graph.output(name or value)

    def _check_output_dtypes(self) -> None:
        """A program does not record an autocast that was on around its export."""
        pairs = zip(_user_outputs(self._exported), _user_outputs(self._program), strict=True)
        for before, after in pairs:
            if isinstance(before, torch.Tensor) and before.dtype != after.dtype:
                self._writer.refuse(
                    f"an output of {before.dtype} from ops that give {after.dtype}",
                    "if autocast was on around the export, move it into the model's forward",
                )


def _identity(tensor: torch.Tensor) -> object:
    return tensor.device, tensor.data_ptr(), tensor.dtype, tensor.shape, tensor.stride()


def _user_outputs(program: ExportedProgram) -> list[Any]:
    (results,) = traced_value(program.graph.output_node().args)
    pairs = zip(results, program.graph_signature.output_specs, strict=True)
    return [result for result, spec in pairs if spec.kind is OutputKind.USER_OUTPUT]


def _dtype_of_dense(tensor: torch.Tensor) -> _C.dtype:
    if tensor.layout is not torch.strided:
        raise UnsupportedError(f"the layout {tensor.layout}")
    return supported_dtype(tensor.dtype)
