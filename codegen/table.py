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
# Shared code never asks for an op's kind, only for these properties: see core/op.h.
_PROPERTIES = (
    "checks_dtypes",
    "strided_out",
    "aliased_out",
    "runs_when_empty",
    "dynamic",
    "device_from_out",
    "writes_arguments",
    *TRAITS,
)
# The properties that each kind and each trait implies.
_IMPLIED = {
    "pointwise": ("checks_dtypes", "strided_out", "aliased_out", "any_out"),
    "reduction": ("checks_dtypes", "strided_out"),
    "scan": ("checks_dtypes", "strided_out", "aliased_out"),
    "structured": ("runs_when_empty",),
    "dynamic": ("runs_when_empty", "dynamic"),
    "view": ("mixed_devices",),
    "factory": ("device_from_out",),
    "decomposition": ("runs_when_empty", "dynamic", "mixed_devices", "checks_dtypes"),
    "any_out": ("strided_out", "aliased_out"),
    "updates_self": ("strided_out",),
}


@dataclass(frozen=True)
class Row:
    op: Op
    arrays: dict[str, tuple[str, list[str]]]  # The type and items of each, by its name.
    params: list[Fields]
    results: list[Fields]
    cases: dict[str, str]  # From each value to an op's identifier.
    checks: list[str]  # The statements of the check, where the Op cannot point straight at one.
    rule: kernels.Function | None
    kernel: kernels.Function | None
    kernel_thunk: str
    prepack: str  # The call of the entry's `prepack` function, if it has one.
    unboxed: list[str]
    fields: Fields


def lower_row(op: Op) -> Row:
    if op.is_left_out:
        return _left_out_row(op)
    # CUDA kernels have a table of their own, in their own library.
    by_role = {each.role: each for each in kernels.functions(op) if each.namespace != "cuda"}
    checks = _checks(op, by_role.get("check"))
    kernel = by_role.get("kernel")
    thunk = f"{op.identifier}_{kernel.namespace}_kernel" if kernel else ""
    source = "args" if op.kind in ("view", "decomposition") else "call.args"
    dtypes = op.result or ("same",) * len(op.signature.results)
    return Row(
        op=op,
        arrays=_arrays(op),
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
        prepack=_prepack_call(op, by_role["prepack"]) if "prepack" in by_role else "",
        unboxed=[cpp.unboxed(param, f"{source}[{i}]") for i, param in enumerate(op.params)],
        fields=_facts(op) | _positions(op) | _code(op, by_role, thunk, bool(checks)),
    )


def _left_out_row(op: Op) -> Row:
    """Only what it takes to name the op in an error, since a small build has hundreds of these."""
    name = cpp_string(op.qualifier + op.name)
    is_viewed = op.kind == "view" or op.signature.returns_list
    fields = _given(
        name=name,
        signature=name,
        kind='""',
        params="{}",
        results="{}",
        has_inplace="inplace" in op.variants,
        has_method="method" in op.variants,
        shape_rule="left_out_rule",
        view_rule=is_viewed and "left_out_view_rule",
    )
    return Row(op, {}, [], [], {}, [], None, None, "", "", [], fields)


def _checks(op: Op, check: kernels.Function | None) -> list[str]:
    statements = []
    if check and op.namespace:
        statements.append(f"{check.qualified}(ArrayRef<Arg>(call.args, {len(op.params)}))")
    if op.has_functor and op.selected_dtypes != DTYPES:
        statements.append(f"check_selected_dtype(call, {cpp.dtype_set(kernels.loop_dtypes(op))})")
        statements += [f"{check.qualified}(call)"] if check else []
    return statements


def _given(**fields: str | bool) -> Fields:
    """Leaves out the fields that are false or empty, for the struct's defaults to fill."""
    return {name: "true" if value is True else value for name, value in fields.items() if value}


def _array_name(op: Op, param: Parameter) -> str:
    return f"{op.identifier}_{param.name}_default"


def _arrays(op: Op) -> dict[str, tuple[str, list[str]]]:
    arrays = {
        _array_name(op, param): (cpp.item_type(param.type), [cpp.number(item) for item in value])
        for param in op.params
        if param.default and isinstance(value := default_value(param), tuple) and value
    }
    if op.operands:
        positions = [str(op.params.index(param)) for param in op.loop_operands]
        arrays[f"{op.identifier}_operands"] = ("uint8_t", positions)
    return arrays


def _prepack_reads(op: Op) -> list[int]:
    """The positions of the argument to pack, and then of the others that the function takes."""
    names = [param.name for param in op.params]
    return [names.index(name) for name in (*op.prepack, *op.prepack_args)]


def _prepack_call(op: Op, function: kernels.Function) -> str:
    args = (cpp.unboxed(op.params[i], f"args[{i}]") for i in _prepack_reads(op))
    return f"{function.qualified}({', '.join(args)})"


def _param(op: Op, param: Parameter) -> Fields:
    role = op.role(param)
    value = default_value(param) if param.default else None
    if isinstance(value, tuple):
        default = f"{cpp.required_type(param.type)}({_array_name(op, param) if value else ''})"
    else:
        default = "" if value is None else cpp.literal(value, param.type)
    return _given(
        name=cpp_string(param.name),
        type=cpp.arg_type(param.type),
        optional=param.type.optional,
        keyword_only=param.keyword_only,
        length=param.type.length > 0 and str(param.type.length),
        written=param.type.is_written,
        has_holes=param.type.has_holes,
        layout_only=param.name in op.layout_only,
        role=role is not None and f"Role::{cpp.camel_case(role)}",
        absent=param.name in op.absent and f"Absent::{cpp.camel_case(op.absent[param.name])}",
        has_default=param.default is not None,
        default_value=default,
    )


def _facts(op: Op) -> Fields:
    holds = {
        *op.traits,
        *(each for word in (op.kind, *op.traits) for each in _IMPLIED.get(word, ())),
    }
    if any(param.type.is_written for param in op.params):
        holds |= {"writes_arguments", "runs_when_empty"}
    return _given(
        name=cpp_string(op.qualifier + op.name),
        signature=cpp_string(f"{op.qualifier}{op.signature}"),
        kind=cpp_string(op.kind),
        params=f"{op.identifier}_params" if op.params else "{}",
        results=f"{op.identifier}_results",
        returns_list=op.signature.returns_list,
        returns_bool=op.signature.returns_bool,
        operands=bool(op.operands) and f"{op.identifier}_operands",
        has_out="out" in op.variants,
        has_inplace="inplace" in op.variants,
        has_method="method" in op.variants,
        dtypes=op.dtypes != DTYPES and cpp.dtype_set(op.dtypes),
        promote=op.promote != "common" and f"Promote::{cpp.camel_case(op.promote)}",
        scalars=op.scalars != "refuse" and f"ScalarPolicy::{cpp.camel_case(op.scalars)}",
        **{name: name in holds for name in _PROPERTIES},
        max_ulp=op.max_ulp > 0 and f"{op.max_ulp}f",
    )


def _positions(op: Op) -> Fields:
    fields = {}
    for name, types in _SHARED_ARGUMENTS.items():
        if (param := op.signature.find(name)) and param.type.plain in types:
            fields[f"{name}_arg"] = str(op.params.index(param))
    if op.reducer_parameter:
        fields["parameter_arg"] = str(op.params.index(op.reducer_parameter))
    if flag := op.signature.find(op.writes_when):
        fields["writes_when_arg"] = str(op.params.index(flag))
    for name, cases in op.cases.items():
        position = [param.name for param in op.params].index(name)
        fields |= _given(case_arg=str(position), cases=bool(cases) and f"{op.identifier}_cases")
    return fields


def _code(op: Op, by_role: dict[str, kernels.Function], thunk: str, has_checks: bool) -> Fields:
    if op.kind == "view":
        return {"view_rule": f"{op.identifier}_rule"}
    if op.is_decomposition:
        return _given(
            shape_rule="no_shape_rule",
            decomposition=f"{op.identifier}_rule",
            cpu="{run_decomposition_into_new_memory}",
            any_device=True,
        )
    packed = _prepack_reads(op)
    sizes = f"{op.params[0].name}.shape" if "updates_self" in op.traits else op.sizes
    check = "check" in by_role and by_role["check"].qualified
    driver = f"cpu::run_{op.kind}, OPLOOM_PER_LEVEL({op.identifier}_loops)"
    return _given(
        packed_arg=bool(packed) and str(packed[0]),
        prepack_reads=bool(packed) and bin(sum(1 << i for i in packed)),
        prepack=bool(packed) and f"{op.identifier}_prepack",
        unpack="unpack" in by_role and by_role["unpack"].qualified,
        sizes=bool(sizes) and cpp_string(sizes),
        check=f"{op.identifier}_check" if has_checks else check,
        shape_rule=f"meta::{op.kind}_rule" if op.has_functor else f"{op.identifier}_rule",
        cpu="{" + (driver if op.has_functor else thunk) + "}",
        any_device="Composite" in op.dispatch,
    )
