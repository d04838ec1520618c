"""An entry as tests/op_checks/op_case.h's OpCase: its examples, and a call of each typed form."""

from dataclasses import dataclass

from . import cpp
from .forms import Form
from .model import Op, TensorValue, Type, Value
from .values import default_value

# OpCase's members, by variant and whether the form is a method.
_MEMBERS = {
    ("functional", False): "function",
    ("functional", True): "method",
    ("out", False): "out",
    ("inplace", False): "inplace",
    ("inplace", True): "inplace_method",
}
_HOLDERS = {
    "int[]": "Ints{}",
    "float[]": "std::vector<double>{}",
    "bool[]": "SmallVector<bool, 4>{}",
    "str": "std::string({})",
    "ScalarType": "{}",
    "Device": "{}",
}


@dataclass(frozen=True)
class TypedCall:
    variant: str
    callee: str
    args: list[str]
    reads_args: bool


@dataclass(frozen=True)
class Case:
    op: Op
    examples: list[tuple[list[str], list[str]]]  # Arguments and results.
    calls: dict[str, TypedCall]  # By the member that holds each.


def lower_case(op: Op, forms: tuple[Form, ...]) -> Case:
    examples = []
    for example in op.examples:
        given = example.args
        args = [
            _value(given[param.name] if param.name in given else default_value(param), param.type)
            for param in op.params
        ]
        examples.append((args, [_tensor(result) for result in example.results]))
    calls = {
        _MEMBERS[form.variant, form.is_method]: _call(op, form)
        for form in forms
        if not form.is_alias
    }
    return Case(op, examples, calls)


def _call(op: Op, form: Form) -> TypedCall:
    args = {p.name: cpp.unboxed(p, f"args[{i}]") for i, p in enumerate(op.params)}
    if form.variant == "inplace":
        args["self"] = "self"
    outs = [f"outs[{i}]" for i in range(len(op.signature.results)) if form.variant == "out"]
    callee = f"{args.pop('self')}.{form.name}" if form.is_method else f"oploom::{form.name}"
    reads_args = len(op.params) > (form.variant == "inplace")
    return TypedCall(form.variant, callee, outs + list(args.values()), reads_args)


def _tensor(tensor: TensorValue) -> str:
    sizes, values = (", ".join(map(cpp.number, each)) for each in (tensor.shape, tensor.values))
    return f"Literal{{{cpp.dtype(tensor.dtype)}, {{{sizes}}}, {{{values}}}}}"


def _value(value: Value, type_: Type) -> str:
    if value is None:
        return "std::monostate{}"
    if isinstance(value, TensorValue):
        return _tensor(value)
    if type_.plain == "Tensor[]" and isinstance(value, tuple):
        tensors = (_tensor(item) for item in value if isinstance(item, TensorValue))
        return "Literals{" + ", ".join(tensors) + "}"
    return _HOLDERS.get(type_.plain, "Scalar({})").format(cpp.literal(value, type_))
