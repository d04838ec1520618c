"""Prints the model back as YAML."""

import dataclasses
import math
from collections.abc import Iterable, Mapping
from typing import Any

import yaml

from .model import DTYPE_GROUPS, Derivatives, Example, Op, Rewrite, TensorValue
from .values import dtype_of

_TEXTS = ("doc", "ref", "sizes")


class _Quoted(str):
    """A string argument, which unquoted could read as a number or as None."""


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(
    _Quoted, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, '"')
)


def schema_source(ops: Iterable[Op]) -> str:
    """YAML that reads back as the same ops."""
    return "\n".join(_entry_source(op) for op in ops)


def example_source(op: Op, example: Example) -> str:
    strings = {param.name for param in op.params if param.type.plain == "str"}
    data = {
        name: _Quoted(value) if name in strings and value is not None else _data(value)
        for name, value in example.args.items()
    }
    several = len(example.results) != 1 or op.signature.returns_list
    return _flow(data | {"result": _data(example.results if several else example.results[0])})


def dtypes_in_short(dtypes: tuple[str, ...]) -> list[str]:
    return [word for word, group in DTYPE_GROUPS.items() if group == dtypes] or list(dtypes)


def _entry_source(op: Op) -> str:
    blank = Op(op.signature, kind="")
    lines = [f"- func: {_flow([str(op.signature)])[1:-1]}"]
    for key in (each.name for each in dataclasses.fields(op) if each.compare):
        value = getattr(op, key)
        if key == "examples":
            lines += ["  examples:", *(f"    - {example_source(op, each)}" for each in value)]
        elif value != getattr(blank, key):
            data = dtypes_in_short(value) if key == "dtypes" else _data(value)
            lines.append(f"  {key}: {_flow([_Quoted(value) if key in _TEXTS else data])[1:-1]}")
    return "\n".join(lines) + "\n"


def _flow(data: object) -> str:
    options: dict[str, Any] = {"default_flow_style": True, "sort_keys": False, "width": math.inf}
    return str(yaml.dump(data, Dumper=_Dumper, **options)).strip()


def _data(value: object) -> object:
    if isinstance(value, TensorValue):
        return _tensor(value)
    if isinstance(value, Rewrite):
        return _data({key: each for key, each in vars(value).items() if key != "line"})
    if isinstance(value, Derivatives):
        return value.word or ({"let": dict(value.let)} if value.let else {}) | dict(value.formulas)
    if isinstance(value, Mapping):
        return {key: _data(item) for key, item in value.items()}
    return [_data(item) for item in value] if isinstance(value, tuple) else value


def _tensor(tensor: TensorValue) -> object:
    if not tensor.values:
        return {"dtype": tensor.dtype, "shape": list(tensor.shape)}
    nested: list[Any] = list(tensor.values)
    for size in reversed(tensor.shape):
        nested = [nested[start : start + size] for start in range(0, len(nested), size)]
    if tensor.dtype == dtype_of(list(tensor.values)):
        return nested[0]
    return {"dtype": tensor.dtype, "values": nested[0]}
