"""A selective build: the ops that were asked for, and those that they use.

Only their table rows and loops are generated. The linker then drops the hand-written code that
those do not reach.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from . import kernels
from .derivatives import Resolver
from .forms import lower_forms
from .formulas import Formula, parts_of
from .graph_ops import BACKWARD, ops_in_graph
from .lower import Output, tables_and_loops
from .model import DTYPE_GROUPS, DTYPES, Op
from .problems import GeneratorError, Report, unknown
from .rewrites import resolve

# The folders of kernels/ whose functions call ops.
_CALLERS = ("composite", "decomposition")


def closure(start: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    found, waiting = set(), list(start)
    while waiting:
        if (item := waiting.pop()) not in found:
            found.add(item)
            waiting += neighbours(item)
    return found


def _calls_by_function(path: Path) -> dict[str, list[str]]:
    """The names that each function of a formatted C++ file calls."""
    calls: dict[str, list[str]] = defaultdict(list)
    text = re.sub(r"//.*", "", path.read_text("utf-8"))
    _, *parts = re.split(r"^\w.*?([\w:]+)\(", text, flags=re.MULTILINE)
    functions = parts[::2]
    for function, body in zip(functions, parts[1::2], strict=True):
        calls[function] += re.findall(r"(?<!std::)\b((?:composite::|decomposition::)?\w+)\(", body)
        calls[function] += set(re.findall(r"\w+", body)) & set(functions)  # Also by pointer.
    return calls


class Selector:
    def __init__(self, ops: Sequence[Op], root: Path) -> None:
        self.ops = {op.name: op for op in ops}
        self._root = root
        self._by_cpp_name: dict[str, set[str]] = {}
        for name, forms in lower_forms(ops).items():
            for form in forms:
                self._by_cpp_name.setdefault(form.name, set()).add(name)
        sources = [path for each in _CALLERS for path in root.glob(f"kernels/{each}/*.cc")]
        self._composites = [*map(_calls_by_function, sources)]

    def called_by(self, name: str) -> set[str]:
        """Every overload of each op that a composite calls by name, or a helper in its file does.

        tests/project/test_selection.py checks this against the compiled objects.
        """
        own = [f.qualified for f in kernels.functions(self.ops[name]) if f.namespace in _CALLERS]
        called = {each for calls in self._composites for each in closure(own, calls.__getitem__)}
        return {op for each in called for op in self._by_cpp_name.get(each, ())}

    def replacements_for(self, used: set[str]) -> set[str]:
        """The ops that may replace a pattern in a graph of those."""

        def may_match(formula: Formula) -> bool:
            if formula.kind == "Choice":
                return any(map(may_match, formula.operands))
            return (not formula.op or formula.op in used) and all(map(may_match, formula.operands))

        ops = list(self.ops.values())
        patterns = [(op, resolve(op, each, ops).pattern) for op in ops for each in op.rewrites]
        return {op.name for op, pattern in patterns if may_match(pattern)}

    def for_tracing(self, name: str) -> set[str]:
        """What a tape calls to go back through the ops that this one calls."""
        resolver = Resolver(list(self.ops.values()))
        called = closure([name], lambda each: [*self.cases_of(each), *self.called_by(each)])
        ruled = [op for op in map(self.ops.__getitem__, called) if op.derivatives]
        formulas = [term.formula for op in ruled for term in resolver.terms(op, Report())]
        services = {op.name for op in self.ops.values() if op.serves}
        return services | {part.op for part in parts_of(formulas) if part.kind == "Call"}

    def cases_of(self, name: str) -> list[str]:
        return [target for cases in self.ops[name].cases.values() for target in cases.values()]

    def narrowed(self, wanted: Iterable[str], dtypes: tuple[str, ...]) -> list[Op]:
        """Every op, marked with what is built of it."""
        built = closure(wanted, lambda name: [*self.cases_of(name), *self.called_by(name)])
        # A composite may call an op on other dtypes than its own.
        called = closure((op for name in built for op in self.called_by(name)), self.cases_of)
        return [
            replace(
                op,
                is_left_out=name not in built,
                selected_dtypes=DTYPES if name in called else dtypes,
            )
            for name, op in self.ops.items()
        ]

    def needs_sleef(self, ops: Iterable[Op]) -> bool:
        def includes(header: str) -> list[str]:
            text = (self._root / header).read_text("utf-8")
            return re.findall(r'#include "(kernels/math/.+)"', text)

        functors = (kernels.loops(op).header for op in ops if op.has_functor)
        return "kernels/math/library_functions.h" in closure(functors, includes)


def selective_outputs(
    ops: Sequence[Op],
    root: Path,
    names: Sequence[str],
    graphs: Sequence[Path],
    dtypes: Sequence[str],
) -> Iterator[Output]:
    """With neither names nor graphs, every op is selected; with no dtypes, every dtype."""
    selector = Selector(ops, root)
    wanted = _wanted(ops, names, graphs) if names or graphs else set(selector.ops)
    if graphs:
        wanted |= selector.replacements_for(wanted)
        for name in {name for graph in graphs for name, _ in ops_in_graph(graph)}:
            if name.startswith(BACKWARD):
                wanted |= selector.for_tracing(name.removeprefix(BACKWARD))
    chosen = _dtypes(dtypes) if dtypes else DTYPES
    narrowed = selector.narrowed(wanted, chosen)
    yield from tables_and_loops(narrowed)
    built = [op for op in narrowed if not op.is_left_out]
    context = {
        "ops": sorted(op.name for op in built),
        "needs_sleef": selector.needs_sleef(built),
        "dtype_bits": sum(1 << DTYPES.index(dtype) for dtype in chosen),
    }
    yield Output("selection.cmake", "selection.cmake.j2", context)


def _wanted(ops: Sequence[Op], names: Sequence[str], graphs: Sequence[Path]) -> set[str]:
    exact: dict[str, set[str]] = {}
    by_base: dict[str, set[str]] = {}
    for op in ops:
        for name in (op.name, op.inplace_name) if "inplace" in op.variants else (op.name,):
            exact[name] = exact[name if "." in name else f"{name}.default"] = {op.name}
            by_base.setdefault(name.partition(".")[0], set()).add(op.name)
    # A person who names no overload means them all; a graph means the default one.
    for op in ops:
        by_base |= dict.fromkeys(op.aliases, by_base[op.signature.base])
    asked = [("oploom-gen", name, exact | by_base) for name in names]
    for graph in graphs:
        for name, line in ops_in_graph(graph):
            asked.append((f"{graph}:{line}", name.removeprefix(BACKWARD), exact))
    unknowns = [
        f"{at}: {unknown('op', name, known)}" for at, name, known in asked if name not in known
    ]
    if unknowns:
        raise GeneratorError("\n".join(unknowns))
    return {each for _, name, known in asked for each in known[name]}


def _dtypes(words: Sequence[str]) -> tuple[str, ...]:
    for word in words:
        if word not in (known := (*DTYPE_GROUPS, *DTYPES)):
            raise GeneratorError(f"oploom-gen: {unknown('dtype', word, known)}")
    chosen = {dtype for word in words for dtype in DTYPE_GROUPS.get(word, (word,))}
    return tuple(dtype for dtype in DTYPES if dtype in chosen)
