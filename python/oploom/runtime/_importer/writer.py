"""Appends to a graph under readable names, and gathers what could not be translated."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from oploom.runtime._native import Graph


class UnsupportedError(Exception):
    """One part of a program has no translation. The import goes on, to find the others."""


class Writer:
    def __init__(self, advice: str = "") -> None:
        self._advice = advice
        self.graph = Graph()
        # The names that the export gave to its symbols.
        self.dim_names: dict[str, str] = {}
        self._names = {"_"}
        self._next_suffix: dict[str, int] = {}
        self._numbers: dict[str, str] = {}
        self._problems: dict[str, list[str]] = {}

    def name(self, wanted: str) -> str:
        """A valid name that no value has yet, as like `wanted` as may be."""
        stem = name = re.sub(r"^(?![A-Za-z_])|[^A-Za-z0-9_.]", "_", wanted)
        while name in self._names:
            self._next_suffix[stem] = self._next_suffix.get(stem, 0) + 1
            name = f"{stem}.{self._next_suffix[stem]}"
        self._names.add(name)
        return name

    def call(
        self, name: str, op: str, args: Sequence[Any], keywords: Mapping[str, Any] | None = None
    ) -> str:
        result = self.name(name)
        self.graph.node(op, args, keywords or {}, [result])
        return result

    def number(self, operation: str, *args: Any) -> str:
        """One of the runtime's own nodes. The same one is written only once."""
        key = repr((operation, args))
        if key not in self._numbers:
            self._numbers[key] = self.call(operation, f"graph::{operation}", args)
        return self._numbers[key]

    def check(self, condition: Any, message: str) -> None:
        key = repr(("check", condition))
        if condition is not True and key not in self._numbers:
            self._numbers[key] = "_"
            self.graph.node("graph::check", [condition, message], {}, [])

    def refuse(self, what: str, place: str = "") -> None:
        self._problems.setdefault(what, []).append(place)

    def finish(self) -> Graph:
        if self._problems:
            raise self.refusal()
        return self.graph

    def refusal(self) -> NotImplementedError:
        lines = []
        for what, places in self._problems.items():
            notes = [f"{len(places)} times"] * (len(places) > 1) + [places[0]] * bool(places[0])
            lines.append(f"  {what} ({', '.join(notes)})" if notes else f"  {what}")
        if self._advice:
            lines.append(f"({self._advice})")
        return NotImplementedError("\n".join(["oploom cannot run this program. It needs:", *lines]))
