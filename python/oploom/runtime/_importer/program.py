"""From a program of `torch.export` to a graph: its inputs, weights, nodes and outputs."""

from typing import Any

import torch
from torch.export import ExportedProgram
from torch.export.graph_signature import InputKind, InputSpec, OutputKind
from torch.fx import Node

from oploom import _C
from oploom.runtime._importer.decompositions import decomposed
from oploom.runtime._importer.guards import (
    UserInput,
    check_dimensions,
    check_guards,
    declared_shape,
)
from oploom.runtime._importer.nodes import Translator, supported_dtype
from oploom.runtime._importer.sizes import Sizes
from oploom.runtime._importer.writer import UnsupportedError, Writer
from oploom.runtime._native import Graph

_WEIGHTS = (InputKind.PARAMETER, InputKind.BUFFER, InputKind.CONSTANT_TENSOR)
_WRITES = {
    OutputKind.USER_INPUT_MUTATION: "input",
    OutputKind.BUFFER_MUTATION: "buffer",
    OutputKind.PARAMETER_MUTATION: "parameter",
}


def import_program(exported: ExportedProgram) -> Graph:
    if not isinstance(exported, ExportedProgram):
        raise TypeError(
            "from_torch: expected the result of torch.export.export(model, inputs), "
            f"but got {type(exported).__name__}"
        )
    return _Import(exported).graph()


class _Import:
    def __init__(self, exported: ExportedProgram) -> None:
        self._exported = exported
        self._program = decomposed(exported)
        self._writer = Writer()
        self._sizes = Sizes(self._writer)
        self._translator = Translator(self._writer, self._sizes)
        self._weights: dict[object, str] = {}

    def graph(self) -> Graph:
        self._add_placeholders()
        for node in self._program.graph.nodes:
            if node.op == "call_function":
                self._translator.translate(node)
        self._add_outputs()
        return self._writer.finish()

    def _add_placeholders(self) -> None:
        nodes = self._program.graph.find_nodes(op="placeholder")
        inputs = []
        for node, spec in zip(nodes, self._program.graph_signature.input_specs, strict=True):
            value: Any = node.name
            try:
                if spec.kind is InputKind.USER_INPUT:
                    value = self._add_input(node)
                elif spec.kind in _WEIGHTS and node.users:
                    value = self._add_weight(spec)
                elif spec.kind is InputKind.CUSTOM_OBJ:
                    raise UnsupportedError("an object of a custom class")
            except UnsupportedError as error:
                self._writer.refuse(str(error), f"for {spec.target or node.name}")
            self._translator.values[node] = value
            if spec.kind is InputKind.USER_INPUT:
                inputs.append(UserInput(node.name, value, node.meta["val"]))
                self._sizes.learn_from(value, node.meta["val"])

        # Decomposing may narrow what the export allowed, but forgets what a saved one needs.
        programs = (self._exported, self._program)
        for program in programs:
            check_dimensions(self._writer, self._sizes, inputs, program.range_constraints)
        guards = dict.fromkeys(guard for program in programs for guard in program._guards_code)
        check_guards(self._writer, self._sizes, inputs, self._exported, guards)

    def _add_input(self, node: Node) -> Any:
        traced, graph = node.meta["val"], self._writer.graph
        if isinstance(traced, torch.SymInt):
            return self._writer.number(
                "item", graph.input(self._writer.name(node.name), _C.int64, [])
            )
        if not isinstance(traced, torch.Tensor):
            return traced  # The export fixed its value.
        dtype = _dtype_of_dense(traced)
        return graph.input(self._writer.name(node.name), dtype, declared_shape(traced))

    def _add_weight(self, spec: InputSpec) -> str:
        name = str(spec.target)
        stored = self._program.state_dict
        tensor = stored[name] if name in stored else self._program.constants[name]
        _dtype_of_dense(tensor)
        if tensor.is_meta or isinstance(tensor, torch._subclasses.FakeTensor):
            raise UnsupportedError("the values of a weight that has none")
        # Tied weights are stored once.
        key = (tensor.device, tensor.data_ptr(), tensor.dtype, tensor.shape, tensor.stride())
        if key not in self._weights:
            values = tensor.detach().resolve_neg().cpu()
            self._weights[key] = self._writer.graph.constant(self._writer.name(name), values)
        return self._weights[key]

    def _add_outputs(self) -> None:
        (results,) = self._program.graph.output_node().args
        specs = self._program.graph_signature.output_specs
        for result, spec in zip(results, specs, strict=True):
            if spec.kind in _WRITES:
                what = f"a write to the {_WRITES[spec.kind]} {spec.target}"
                self._writer.refuse(what, "a graph only reads it, so return the new value instead")
            elif spec.kind is not OutputKind.USER_OUTPUT:
                self._writer.refuse(f"an output of the kind {spec.kind.name.lower()}")
            elif isinstance(result, Node) and isinstance(result.meta.get("val"), torch.Tensor):
                self._writer.graph.output(self._translator.values[result])
            elif isinstance(result.meta.get("val") if isinstance(result, Node) else result, str):
                self._writer.refuse("an output that is text")
            elif self._translator.argument(result) is not None:
                self._writer.graph.output(self._translator.as_tensor("output", result))


def _dtype_of_dense(tensor: torch.Tensor) -> _C.dtype:
    if tensor.layout is not torch.strided:
        raise UnsupportedError(f"the layout {tensor.layout}")
    return supported_dtype(tensor.dtype)
