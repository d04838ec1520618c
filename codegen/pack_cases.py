"""A pack's entry as the data that oploom.testing makes its checks from."""

from dataclasses import asdict

from .derivatives import is_traced
from .model import FLOATS, Op, TensorValue, Value
from .values import default_value


def case_data(op: Op) -> dict[str, object]:
    examples = []
    for example in op.examples:
        given = example.args
        args = [given[p.name] if p.name in given else default_value(p) for p in op.params]
        examples.append({"args": _data(tuple(args)), "results": _data(example.results)})
    params = [
        {"name": p.name, "type": p.type.plain, "role": op.role(p), "written": p.type.is_written}
        for p in op.params
    ]
    return {
        "name": op.name,
        "inplace_name": op.inplace_name,
        "kind": op.kind,
        "params": params,
        "dtypes": op.dtypes,
        "variants": op.variants,
        "traits": op.traits,
        "backends": list(op.dispatch),
        "max_ulp": op.max_ulp,
        "ref": op.ref,
        "differentiable": _differentiable(op),
        "states_derivatives": op.derivatives is not None,
        "examples": examples,
    }


def _differentiable(op: Op) -> list[str]:
    """The arguments whose gradients can be checked. A random op cannot be run again to trace it."""
    if is_traced(op):
        example = op.examples[0]
        taken = [x.dtype for x in example.args.values() if isinstance(x, TensorValue)]
        gives_floats = any(x.dtype in (*FLOATS, *taken[:1]) for x in example.results)
        tensors = [p for p in op.params if p.type.base == "Tensor" and not p.type.is_written]
        can_check = (gives_floats or op.kind == "view") and "random" not in op.traits
        can_check &= bool(set(op.dtypes) & set(FLOATS))
        return [p.name for p in tensors if can_check and p.name not in op.layout_only]
    formulas = op.derivatives.formulas if op.derivatives else {}
    return list(formulas) if op.kind == "pointwise" or set(formulas.values()) != {"0"} else []


def _data(value: Value | tuple[Value, ...]) -> object:
    if isinstance(value, TensorValue):
        return asdict(value)
    return [_data(item) for item in value] if isinstance(value, tuple) else value
