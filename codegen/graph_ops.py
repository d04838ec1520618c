"""The ops that a graph file names. Everything else in the file is left for the runtime to judge."""

from pathlib import Path

from .load import Items, Keys, Node, as_items, as_keys, as_text, load
from .problems import InvalidError, Report, SchemaError

# Before the name of an op whose gradient is traced: see runtime/graph/backward_op.h.
BACKWARD = "graph::backward::"


def ops_in_graph(path: Path) -> list[tuple[str, int]]:
    """Each node's op and line, but for the ops of packs and of the runtime itself."""
    report, found = Report(), []
    with report.catching(1):
        graph = load(path, report, max_mebibytes=64)  # As the runtime allows.
        if not isinstance(graph, Keys) or not (_find(graph, "format") and _find(graph, "outputs")):
            raise InvalidError("expected a graph file, which has the keys 'format' and 'outputs'")
        nodes = _find(graph, "nodes")
        for node in as_items(nodes, "a list of nodes") if nodes else ():
            with report.catching(node.line):
                op = _find(as_keys(node, "a node"), "op")
                if op is None:
                    raise InvalidError("the node has no 'op'")
                found.append((as_text(op, "an op's name"), op.line))
    if report.problems:
        raise SchemaError(str(path), report.problems)
    return [(name, line) for name, line in found if "::" not in name.removeprefix(BACKWARD)]


def _find(keys: Keys, key: str) -> Node | None:
    """The key's value, perhaps from the mappings that `<<` merges in."""
    if key in keys.values or "<<" not in keys.values:
        return keys.values.get(key)
    merged = keys.values["<<"]
    sources = merged.items if isinstance(merged, Items) else (merged,)
    values = (_find(as_keys(source, "a mapping to merge"), key) for source in sources)
    return next(filter(None, values), None)
