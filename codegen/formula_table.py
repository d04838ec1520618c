"""Formulas as the C++ constants of core/formula.h."""

from collections.abc import Callable, Iterable, Sequence

from . import cpp
from .escape import cpp_string
from .formulas import Formula, parts_of
from .model import Type


class FormulaTable:
    """Equal constants are defined once, so equal formulas have one address."""

    def __init__(self, prefix: str, number_of_name: Callable[[str], int]) -> None:
        self._prefix, self._number_of_name = prefix, number_of_name
        self._symbols: dict[tuple[str, str], str] = {}
        self._addresses: dict[Formula, str] = {}

    def add(self, formulas: Iterable[Formula]) -> None:
        for part in parts_of(formulas):
            self._addresses[part] = "&" + self._define("Formula", self._fields(part))

    def address(self, formula: Formula) -> str:
        return self._addresses[formula]

    def array(self, type_: str, items: list[str]) -> str:
        return self._define(f"std::array<{type_}, {len(items)}>", ", ".join(items))

    def list_of(self, formulas: Sequence[Formula]) -> str:
        return self._define(f"Formulas<{len(formulas)}>", ", ".join(map(self.address, formulas)))

    def definitions(self) -> list[str]:
        return [f"{type_} {name}{{{fields}}}" for (type_, fields), name in self._symbols.items()]

    def _define(self, type_: str, contents: str) -> str:
        return self._symbols.setdefault((type_, contents), f"{self._prefix}_{len(self._symbols)}")

    def _fields(self, part: Formula) -> str:
        fields = {
            "kind": f"Kind::{part.kind}",
            "name": part.name and str(self._number_of_name(part.name)),
            "literal": part.literal is not None and cpp.literal(part.literal, Type(part.type)),
            "op": part.op and cpp_string(part.op),
            "operands": part.operands and self.list_of(part.operands),
        }
        return ", ".join(f".{name} = {text}" for name, text in fields.items() if text)
