"""From a schema file to its ops, or to all of its errors."""

from dataclasses import replace
from pathlib import Path

from .clashes import check_clashes, namespace_problem
from .derivatives import check_derivatives
from .entries import read_entry
from .load import Keys, as_items, load
from .model import Op
from .problems import GeneratorError, InvalidError, Report, SchemaError, quoted
from .rewrites import check_rewrites


def check_namespace(name: str) -> None:
    if problem := namespace_problem(name):
        raise GeneratorError(f"oploom-gen: a pack cannot be called {quoted(name)}: {problem}")


def _check_pack(ops: list[Op], report: Report) -> None:
    for op in ops:
        for key in ("rewrites", "quantizes", "serves", "aliases", "module"):
            if getattr(op, key):
                report.add(op.lines[key], f"{op.name}: a pack cannot have '{key}'")
        if op.is_decomposition:
            report.add(op.lines["kind"], f"{op.name}: in a pack, use 'kind: composite'")
        for trait in ("product", "undoable", "quantizer"):
            if trait in op.traits:
                report.add(op.lines["traits"], f"{op.name}: a pack cannot have the trait '{trait}'")


def _with_shared_names(ops: list[Op]) -> list[Op]:
    """What one overload says in `aliases` and `module` holds for them all."""
    aliases = {op.signature.base: op.aliases for op in ops if op.aliases}
    modules = {op.signature.base: op.module for op in ops if op.module}
    return [
        replace(
            op,
            aliases=aliases.get(op.signature.base, ()),
            module=modules.get(op.signature.base, ""),
        )
        for op in ops
    ]


def read_schema(path: Path, namespace: str | None = None) -> tuple[Op, ...]:
    """Raises SchemaError with every problem, or OSError if the file cannot be read."""
    if namespace is not None:
        check_namespace(namespace)
    report = Report()
    ops: list[Op] = []
    declared: dict[str, Keys] = {}
    with report.catching(1):
        entries = as_items(load(path, report), "a list of entries that start with '- func: '")
        if not entries:
            raise InvalidError("the schema has no ops; add an entry that starts with '- func: '")
        for entry in entries:
            with report.catching(entry.line):
                if op := read_entry(entry, declared, report):
                    ops.append(op)
    ops = _with_shared_names(ops)
    check_clashes(ops, declared, report)
    ops = [replace(op, namespace=namespace or "") for op in ops]
    if not report.problems:
        check_derivatives(ops, report)
    if namespace:
        _check_pack(ops, report)
    elif not report.problems:
        check_rewrites(ops, report)
    if report.problems:
        raise SchemaError(str(path), report.problems)
    return tuple(ops)
