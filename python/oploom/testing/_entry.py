"""An entry of a pack's schema, as codegen/pack_cases.py recorded it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import oploom as ol

Arguments = dict[str, Any]
Results = list[ol.Tensor]


@dataclass(frozen=True)
class Entry:
    namespace: str
    name: str
    inplace_name: str
    kind: str
    params: list[dict[str, Any]]
    dtypes: list[str]
    variants: list[str]
    traits: list[str]
    backends: list[str]
    max_ulp: float
    ref: str
    differentiable: list[str]
    states_derivatives: bool
    examples: list[dict[str, Any]]

    @property
    def has_functor(self) -> bool:
        return self.kind in ("pointwise", "reduction", "scan")

    @property
    def is_repeatable(self) -> bool:
        return not {"random", "uninitialised"} & set(self.traits)

    @property
    def qualified_name(self) -> str:
        return f"{self.namespace}::{self.name}" if self.namespace else self.name

    def overload(self, name: str) -> Callable[..., Any]:
        base, _, overload = name.partition(".")
        packet = getattr(getattr(ol.ops, self.namespace) if self.namespace else ol.ops, base)
        function: Callable[..., Any] = getattr(packet, overload or "default")
        return function

    def call(self, arguments: Arguments, **more: object) -> Results:
        return self.call_as(self.name, arguments, **more)

    def call_as(self, name: str, arguments: Arguments, **more: object) -> Results:
        """The results, then the new value of each tensor that the op writes, which is restored."""
        written = self.written_tensors(arguments)
        before = [tensor.clone() for tensor in written]
        results = as_results(self.overload(name)(**arguments, **more))
        results += [tensor.clone() for tensor in written]
        for tensor, old in zip(written, before, strict=True):
            tensor.copy_(old)
        return results

    def written_tensors(self, arguments: Arguments) -> Results:
        found: Results = []
        names = [param["name"] for param in self.params if param["written"]]
        map_tensors({name: arguments[name] for name in names}, found.append)
        return found

    def arguments_of(self, example: dict[str, Any]) -> Arguments:
        pairs = zip(self.params, example["args"], strict=True)
        return {param["name"]: _value(value, param["type"]) for param, value in pairs}


def read_entries(namespace: str, path: Path) -> list[Entry]:
    return [Entry(namespace, **fields) for fields in json.loads(path.read_text("utf-8"))["ops"]]


def as_results(returned: Any) -> list[Any]:
    return list(returned) if isinstance(returned, tuple | list) else [returned]


def tensor_of(literal: dict[str, Any]) -> ol.Tensor:
    return ol.tensor(literal["values"], dtype=getattr(ol, literal["dtype"])).view(literal["shape"])


def map_tensors(arguments: Arguments, change: Callable[[ol.Tensor], Any]) -> Arguments:
    def changed(value: Any) -> Any:
        if isinstance(value, list):
            return [changed(item) for item in value]
        return change(value) if isinstance(value, ol.Tensor) else value

    return {name: changed(value) for name, value in arguments.items()}


def _value(value: Any, type_: str) -> Any:
    if isinstance(value, list):
        return [_value(item, type_) for item in value]
    if isinstance(value, dict):
        return tensor_of(value)
    return getattr(ol, value) if type_ == "ScalarType" and value is not None else value
