"""An entry as the initialisers of core/op.h's Op."""

from dataclasses import dataclass

from . import cpp, kernels
from .escape import cpp_string
from .model import DTYPES, TRAITS, Op, Parameter
from .values import default_value

Fields = dict[str, str]

# The arguments that shared code reads, where they have these types.
_SHARED_ARGUMENTS = {
    "dim": ("int", "int[]"),
    "keepdim": ("bool",),
    "dtype": ("ScalarType",),
    "device": ("Device",),
}


@dataclass(frozen=True)
class Row:
    op: Op
    list_defaults: dict[str, list[str]]  # By the name of the array that holds each.
    params: list[Fields]
    results: list[Fields]
    cases: dict[str, str]  # From each value to an op's identifier.
    checks: list[str]  # The statements of the check, where the Op cannot point straight at one.
    rule: kernels.Function | None
    kernel: kernels.Function | None
    kernel_thunk: str
    unboxed: list[str]
    fields: Fields


def lower_row(op: Op) -> Row:
    # CUDA kernels have a table of their own, in their own library.
    by_role = {each.role: each for each in kernels.functions(op) if each.namespace != "cuda"}
    if op.is_left_out:
        by_role = {}
    checks = _checks(op, by_role.get("check"))
    kernel = by_role.get("kernel")
    thunk = f"{op.identifier}_{kernel.namespace}_kernel" if kernel else ""
    source = "args" if op.kind == "view" else "call.args"
    dtypes = op.result or ("same",) * len(op.signature.results)
    return Row(
        op=op,
        list_defaults={
            _array_name(op, param): [cpp.number(item) for item in value]
            for param in op.params
            if param.default and isinstance(value := default_value(param), tuple) and value
        },
        params=[_param(op, param) for param in op.params],
        results=[
            _given(
                name=result.name and cpp_string(result.name),
                dtype=dtype != "same" and cpp.dtype(dtype),
            )
            for result, dtype in zip(op.signature.results, dtypes, strict=True)
        ],
        cases={
            value: op.identifier_of(target)
            for cases in op.cases.values()
            for value, target in cases.items()
        },
        checks=checks,
        rule=by_role.get("rule"),
        kernel=kernel,
        kernel_thunk=thunk,
        unboxed=[cpp.unboxed(param.type, f"{source}[{i}]") for i, param in enumerate(op.params)],
        fields=_facts(op) | _positions(op) | _code(op, by_role, thunk, bool(checks)),
    )


def _checks(op: Op, check: kernels.Function | None) -> list[str]:
    statements = []
    if check and op.namespace:
        statements.append(f"{check.qualified}(ArrayRef<Arg>(call.args, {len(op.params)}))")
    if op.has_functor and not op.is_left_out and op.selected_dtypes != DTYPES:
        statements.append(f"check_selected_dtype(call, {cpp.dtype_set(kernels.loop_dtypes(op))})")
        statements += [f"{check.qualified}(call)"] if check else []
    return statements


def _given(**fields: str | bool) -> Fields:
    """Leaves out the fields that are false or empty, for the struct's defaults to fill."""
    return {name: "true" if value is True else value for name, value in fields.items() if value}


def _array_name(op: Op, param: Parameter) -> str:
    return f"{op.identifier}_{param.name}_default"


def _param(op: Op, param: Parameter) -> Fields:
    role = op.role(param)
    value = default_value(param) if param.default else None
    if isinstance(value, tuple):
        default = f"IntList({_array_name(op, param) if value else ''})"
    else:
        default = "" if value is None else cpp.literal(value, param.type)
    return _given(
        name=cpp_string(param.name),
        type=cpp.arg_type(param.type),
        optional=param.type.optional,
        keyword_only=param.keyword_only,
        takes_single=param.type.length == 1,
        has_holes=param.type.has_holes,
        role=role is not None and f"Role::{cpp.camel_case(role)}",
        absent=param.name in op.absent and f"Absent::{cpp.camel_case(op.absent[param.name])}",
        has_default=param.default is not None,
        default_value=default,
    )


def _facts(op: Op) -> Fields:
    return _given(
        name=cpp_string(op.qualifier + op.name),
        signature=cpp_string(f"{op.qualifier}{op.signature}"),
        kind=f"Kind::{cpp.camel_case(op.kind)}",
        params=f"{op.identifier}_params" if op.params else "{}",
        results=f"{op.identifier}_results",
        returns_list=op.signature.returns_list,
        has_out="out" in op.variants,
        has_inplace="inplace" in op.variants,
        has_method="method" in op.variants,
        dtypes=op.dtypes != DTYPES and cpp.dtype_set(op.dtypes),
        promote=op.promote != "common" and f"Promote::{cpp.camel_case(op.promote)}",
        scalars=op.scalars != "refuse" and f"ScalarPolicy::{cpp.camel_case(op.scalars)}",
        **{trait: trait in op.traits for trait in TRAITS},
        max_ulp=op.max_ulp > 0 and f"{op.max_ulp}f",
    )


def _positions(op: Op) -> Fields:
    fields = {}
    for name, types in _SHARED_ARGUMENTS.items():
        if (param := op.signature.find(name)) and param.type.plain in types:
            fields[f"{name}_arg"] = str(op.params.index(param))
    if op.reducer_parameter:
        fields["parameter_arg"] = str(op.params.index(op.reducer_parameter))
    for name, cases in op.cases.items():
        position = [param.name for param in op.params].index(name)
        fields |= _given(case_arg=str(position), cases=bool(cases) and f"{op.identifier}_cases")
    return fields


def _code(op: Op, by_role: dict[str, kernels.Function], thunk: str, has_checks: bool) -> Fields:
    if op.kind == "view":
        return {"view_rule": "left_out_view_rule" if op.is_left_out else f"{op.identifier}_rule"}
    if op.is_left_out:
        return {"shape_rule": "left_out_rule"}
    packed = [i for i, param in enumerate(op.params) if param.name in op.prepack]
    check = "check" in by_role and by_role["check"].qualified
    driver = f"cpu::run_{op.kind}, OPLOOM_PER_LEVEL({op.identifier}_loops)"
    return _given(
        packed_arg=bool(packed) and str(packed[0]),
        prepack=bool(packed) and by_role["prepack"].qualified,
        check=f"{op.identifier}_check" if has_checks else check,
        shape_rule=f"meta::{op.kind}_rule" if op.has_functor else f"{op.identifier}_rule",
        cpu="{" + (driver if op.has_functor else thunk) + "}",
        any_device="Composite" in op.dispatch,
    )
