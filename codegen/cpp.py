"""How C++ spells the schema's types and values."""

import math
from dataclasses import dataclass

from .escape import cpp_string
from .model import DTYPES, FLOATS, INTEGERS, Parameter, Type, Value


@dataclass(frozen=True)
class _Spelling:
    parameter: str
    arg_type: str  # In the enum ArgType.
    accessor: str  # Of the class Arg.


_SPELLINGS = {
    "Tensor": _Spelling("const Tensor&", "Tensor", "tensor"),
    "Tensor[]": _Spelling("TensorList", "TensorList", "tensors"),
    "Scalar": _Spelling("Scalar", "Scalar", "scalar"),
    "int": _Spelling("int64_t", "Int", "integer"),
    "int[]": _Spelling("IntList", "IntList", "integers"),
    "float[]": _Spelling("ArrayRef<double>", "FloatList", "reals"),
    "bool[]": _Spelling("ArrayRef<bool>", "BoolList", "booleans"),
    "float": _Spelling("double", "Float", "real"),
    "bool": _Spelling("bool", "Bool", "boolean"),
    "str": _Spelling("std::string_view", "String", "string"),
    "ScalarType": _Spelling("ScalarType", "ScalarType", "dtype"),
    "Device": _Spelling("Device", "Device", "device"),
}
_OPTIONALS = {"Tensor": "const std::optional<Tensor>&", "int[]": "OptionalIntList"}
_DTYPE_SETS = {
    DTYPES: "kAllDTypes",
    INTEGERS + FLOATS: "kNumbers",
    INTEGERS: "kIntegers",
    FLOATS: "kFloats",
}


def parameter_type(type_: Type) -> str:
    required = _SPELLINGS[type_.plain].parameter
    return _OPTIONALS.get(type_.plain, f"std::optional<{required}>") if type_.optional else required


def arg_type(type_: Type) -> str:
    return "ArgType::" + _SPELLINGS[type_.plain].arg_type


def required_type(type_: Type) -> str:
    """The type of a value that is not None."""
    return _SPELLINGS[type_.plain].parameter


def item_type(list_type: Type) -> str:
    return _SPELLINGS[list_type.plain.removesuffix("[]")].parameter


def unboxed(param: Parameter, arg: str) -> str:
    """The typed value of the expression `arg`, which is an Arg."""
    type_ = param.type
    accessor = _SPELLINGS[type_.plain].accessor
    if type_.plain == "int[]" and type_.length > 1:
        value = f"repeated_integers({arg}, {type_.length})"
    elif type_.length > (type_.plain != "bool[]"):
        value = f"fixed_list({arg}.{accessor}(), {type_.length}, {cpp_string(param.name)})"
    else:
        return f"optional_arg<&Arg::{accessor}>({arg})" if type_.optional else f"{arg}.{accessor}()"
    if type_.optional:
        return f"{arg}.is_none() ? std::nullopt : {parameter_type(type_)}({value})"
    return value


def camel_case(word: str) -> str:
    return "".join(part.capitalize() for part in word.split("_"))


def dtype(name: str) -> str:
    return "k" + {"uint8": "UInt8", "bfloat16": "BFloat16"}.get(name, name.capitalize())


# What a default may name.
CONSTANTS = (*map(dtype, DTYPES), "kCPU", "kCUDA")


def dtype_set(dtypes: tuple[str, ...]) -> str:
    return _DTYPE_SETS.get(dtypes) or f"dtype_set({', '.join(map(dtype, dtypes))})"


def number(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and math.isnan(value):
        return "kNaN"
    if isinstance(value, float) and math.isinf(value):
        return "kInfinity" if value > 0 else "-kInfinity"
    # The literal 9223372036854775808, which the minus would apply to, is too large.
    return "INT64_MIN" if isinstance(value, int) and value == -(2**63) else repr(value)


def literal(value: Value, type_: Type) -> str:
    """Any value but a tensor, as it would be passed for a parameter of that type."""
    if value is None:
        return "std::nullopt"
    if isinstance(value, tuple):
        return "{" + ", ".join(map(number, value)) + "}"
    if not isinstance(value, str):
        return number(value)
    if type_.plain == "ScalarType":
        return dtype(value)
    return "k" + value.upper() if type_.plain == "Device" else cpp_string(value)
