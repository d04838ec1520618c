"""How a graph, a module and a session are pickled.

Pickles name this module's `rebuild_` functions, and must open in every later release. So those
names stay, and a new layout gets a new version beside the old ones.

Version 1 of a graph is `(1, inputs, constants, nodes, outputs)`. An input is `(name, dtype name,
shape)`, a constant is `(name, tensor)`, and nodes and outputs are as `Graph` lists them.
Version 1 of a module is `(1, graph, options)`, with the options in a dict.
Version 2 of a graph adds its state, as a list of `(name, first, shape, next, key)`, where `first`
expands to `shape`. Version 3 then adds its parameters, as `Graph` lists them. A graph gets the
lowest version that holds it. Version 1 of a session is `(1, module, state)`, with a dict of state.
"""

import copyreg
from typing import Any

from oploom import _C
from oploom.runtime._native import Graph, Module, Session

__all__ = ["rebuild_graph", "rebuild_module", "rebuild_session"]

_NEWEST_VERSIONS = {"graph": 3, "module": 1, "session": 1}


def _reduce_graph(graph: Graph) -> tuple[Any, tuple[object, ...]]:
    inputs = [(name, dtype.name, shape) for name, dtype, shape in graph.inputs]
    # Tied weights become one object, which pickle stores once.
    distinct: dict[object, _C.Tensor] = {}
    constants = [
        (name, distinct.setdefault((value.data_ptr(), dtype, shape, value.stride()), value))
        for (name, dtype, shape), value in zip(graph.constants, graph._constant_values, strict=True)
    ]
    state = [
        (name, first, shape, next_value, key)
        for (name, _, shape, next_value, key), first in zip(
            graph.state, graph._first_values, strict=True
        )
    ]
    fields = (inputs, constants, graph.nodes, graph.outputs)
    if graph.parameters:
        return rebuild_graph, (3, *fields, state, graph.parameters)
    return rebuild_graph, (2, *fields, state) if state else (1, *fields)


def _reduce_module(module: Module) -> tuple[Any, tuple[object, ...]]:
    return rebuild_module, (1, module.graph, module._options)


def _reduce_session(session: Session) -> tuple[Any, tuple[object, ...]]:
    return rebuild_session, (1, session.module, session.copy()._state)


def _make_picklable() -> None:
    copyreg.pickle(Graph, _reduce_graph)
    copyreg.pickle(Module, _reduce_module)
    copyreg.pickle(Session, _reduce_session)


def _check_version(version: object, kind: str) -> None:
    newest = _NEWEST_VERSIONS[kind]
    if version not in range(1, newest + 1):
        raise ValueError(
            f"the {kind} was pickled in format {version!r}, but oploom {_C.__version__} reads "
            f"only up to format {newest}"
        )


def rebuild_graph(version: object, *fields: Any) -> Graph:
    _check_version(version, "graph")
    inputs, constants, nodes, outputs = fields[:4]
    graph = Graph()
    for name, dtype, shape in inputs:
        graph.input(name, getattr(_C, dtype), shape)
    for name, value in constants:
        graph._adopt_constant(name, value)
    for name, first, shape, next_value, key in fields[4] if version != 1 else ():
        graph.update(
            graph.add_state(name, first.expand(shape), "" if key == name else key), next_value
        )
    for parameter in fields[5] if version == 3 else ():
        graph._name_parameter(*parameter)
    for node in nodes:
        graph.node(*node)
    for name in outputs:
        graph.output(name)
    return graph


def rebuild_module(version: object, *fields: Any) -> Module:
    _check_version(version, "module")
    graph, options = fields
    return Module(graph, **options)


def rebuild_session(version: object, *fields: Any) -> Session:
    _check_version(version, "session")
    module, state = fields
    session: Session = module.session()
    session.state.update(state)
    return session
