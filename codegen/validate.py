"""The rules that tie an entry's keys to its signature and its kind."""

import math
from collections import Counter
from collections.abc import Iterator

from .model import (
    FUNCTOR_KINDS,
    KINDS,
    MAX_ARGUMENTS,
    MAX_OPERANDS,
    MAX_RESULTS,
    MAX_TENSOR_OPERANDS,
    Op,
    Signature,
    TensorValue,
)
from .problems import InvalidError, unknown
from .signature import type_problem
from .values import default_value

# The key at fault, and the message.
Problems = Iterator[tuple[str, str]]

_NOT_VIEWS = tuple(kind for kind in KINDS if kind != "view")
_KINDS_OF_KEY = {
    "dispatch": _NOT_VIEWS,
    "dtypes": _NOT_VIEWS,
    "check": tuple(kind for kind in _NOT_VIEWS if kind != "decomposition"),
    "derivatives": tuple(kind for kind in KINDS if kind != "decomposition"),
    "prepack": ("structured",),
    "prepack_args": ("structured",),
    "unpack": ("structured",),
    "rewrites": (*FUNCTOR_KINDS, "structured", "composite"),
    "quantizes": ("structured",),
    "sizes": ("structured", "factory", "composite"),
    "layout_only": ("structured", "composite", "view", "factory", "decomposition"),
    "promote": FUNCTOR_KINDS,
    "result": FUNCTOR_KINDS,
    "rule": tuple(kind for kind in KINDS if kind not in (*FUNCTOR_KINDS, "decomposition")),
    **dict.fromkeys(("roles", "absent", "scalars", "cases", "max_ulp"), ("pointwise",)),
}
_KINDS_OF_TRAIT = {
    "needs_elements": ("reduction",),
    "any_out": ("structured",),
    "mixed_devices": ("structured",),
    "updates_self": ("structured",),
    "product": ("structured",),
    "channels_last": ("structured",),
    "either_layout": ("structured", "composite"),
    "reads_strides": ("view",),
    "undoable": ("structured",),
    "quantizer": ("structured",),
    "same_size_is_identity": ("structured", "composite"),
    "literal_dims": ("reduction",),
    "may_copy": ("view",),
    "uninitialised": ("factory", "decomposition"),
    "random": ("structured", "dynamic", "factory", "composite", "decomposition"),
    "varargs": ("decomposition",),
}
# What the shared drivers understand after `Tensor self`.
_DRIVER_ARGUMENTS: dict[str, dict[str, tuple[str, ...]]] = {
    "reduction": {
        "dim": ("int", "int?", "int[1]", "int[1]?", "int[]", "int[]?"),
        "keepdim": ("bool",),
        "dtype": ("ScalarType?",),
    },
    "scan": {"dim": ("int",), "dtype": ("ScalarType?",)},
}
_TYPES_OF_ROLE = {
    "mask": ("Tensor", "bool"),
    "parameter": ("Scalar", "float"),
    "value": ("Scalar", "float"),
}


def signature_problems(signature: Signature) -> Iterator[str]:
    """What is wrong with a signature whatever the kind."""
    if signature.base.endswith("_"):
        yield "a name that ends in '_' is an in-place form; drop it and use 'variants: [inplace]'"
    if signature.overload == "default":
        yield "'default' is the overload with no name; remove '.default'"
    if len(signature.params) > MAX_ARGUMENTS:
        yield f"expected at most {MAX_ARGUMENTS} arguments, but got {len(signature.params)}"
    if not 1 <= len(signature.results) <= MAX_RESULTS:
        yield f"expected 1 to {MAX_RESULTS} results, but got {len(signature.results)}"
    names = [param.name for param in signature.params] + [each.name for each in signature.results]
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            yield f"repeated argument or result '{name}'; rename one"
    if signature.find("result"):
        yield "'result' is the examples' word for the result; rename the argument"
    after_default = False
    for param in signature.params:
        if problem := type_problem(param.type):
            yield problem
        elif param.type.is_written and param.name == "out":
            yield f"'{param}' is the out form's; remove it and use 'variants: [out, inplace]'"
        elif param.default is not None:
            after_default = True
            try:
                default_value(param)
            except InvalidError as error:
                yield f"in the default of '{param.name}': {error}"
        elif after_default and not param.keyword_only:
            yield f"'{param.name}' follows a default; give it one, or put '*' before it"
    for result in signature.results:
        is_flag = str(result.type) == "bool" and len(signature.results) == 1
        if not is_flag and (result.type.base != "Tensor" or result.type.suffix not in ("", "[]")):
            yield f"unsupported result type '{result.type}'; an op returns Tensor"


def op_problems(op: Op) -> Problems:
    for key, kinds in _KINDS_OF_KEY.items():
        if key in op.lines and op.kind not in kinds:
            yield key, f"'{key}' does not apply to kind {op.kind}; remove it"
    for trait in op.traits:
        if op.kind not in (kinds := _KINDS_OF_TRAIT[trait]):
            yield "traits", f"the trait '{trait}' is for kind {', '.join(kinds)}; remove it"
    if op.ref and {"random", "uninitialised"} & set(op.traits):
        yield "ref", "no reference can give this op's results; remove 'ref'"
    if op.rewrites and (len(op.signature.results) != 1 or "out" not in op.variants):
        yield "rewrites", "only an op with one result and an out form can replace a pattern"
    if op.quantizes and not op.prepack:
        yield "quantizes", "name the argument that takes the quantized weight in 'prepack'"
    if "undoable" in op.traits and "updates_self" not in op.traits:
        yield "traits", "the trait 'undoable' needs 'updates_self'"
    tensors = [param.name for param in op.params if param.type.base == "Tensor"]
    for name in op.layout_only:
        if name not in tensors:
            yield "layout_only", unknown("Tensor argument", name, tensors)
    yield from _prepack(op)
    yield from _aliasing(op)
    yield from _variants(op)
    yield from _examples(op)
    if op.kind != "view":
        yield from _dispatch(op)
    if op.kind == "pointwise":
        yield from _pointwise(op)
    elif op.has_functor:
        yield from _reduction_or_scan(op)


def _prepack(op: Op) -> Problems:
    tensors = [param.name for param in op.params if str(param.type) == "Tensor"]
    if op.prepack and (len(op.prepack) > 1 or not set(op.prepack) <= set(tensors)):
        yield "prepack", f"expected one Tensor argument to prepack, of: {', '.join(tensors)}"
    if op.prepack_args and "prepack" not in op.lines:
        yield "prepack_args", "there is no function to pass them to; add 'prepack'"
    if op.unpack and "prepack" not in op.lines:
        yield "unpack", "there is nothing to undo; add 'prepack'"
    others = [param.name for param in op.params if param.name not in op.prepack]
    for name in op.prepack_args:
        if name not in others:
            yield "prepack_args", unknown("other argument", name, others)
        else:
            others.remove(name)


def _aliasing(op: Op) -> Problems:
    results = op.signature.results
    written = [param for param in op.params if param.type.is_written]
    aliased = any(param.type.alias for param in op.params if param not in written)
    flags = [param.name for param in op.params if str(param.type) == "bool"]
    if op.writes_when and not written:
        yield "writes_when", "no argument is written; mark one as 'Tensor(a!)'"
    elif op.writes_when and op.writes_when not in flags:
        yield "writes_when", unknown("bool argument", op.writes_when, flags)
    if op.is_decomposition:
        if op.signature.returns_list and (len(results) > 1 or "out" in op.variants):
            yield "func", "an op that returns Tensor[] has no other result, and no out form"
    elif op.signature.returns_bool:
        yield "func", "only a decomposition returns bool; return a Tensor"
    elif written and op.kind not in ("structured", "composite"):
        yield "func", f"kind {op.kind} cannot write to '{written[0]}'; use 'kind: structured'"
    elif written and "inplace" in op.variants and op.params[0] in written:
        yield "variants", f"'{op.params[0]}' is written already; remove 'inplace'"
    elif op.kind == "view":
        if len(results) != 1 or not results[0].type.alias or not aliased:
            yield "func", "a view takes a 'Tensor(a)', and returns 'Tensor(a)' or 'Tensor(a)[]'"
    elif aliased or any(result.type.alias for result in results):
        yield "func", "only a view has alias annotations; remove them or use 'kind: view'"
    elif op.signature.returns_list:
        yield "func", "only a view returns Tensor[]; return a fixed number of tensors"


def _has_self(op: Op, first: bool) -> bool:
    params = op.params[:1] if first else op.params
    return any(p.name == "self" and (p.type.base, p.type.suffix) == ("Tensor", "") for p in params)


def _variants(op: Op) -> Problems:
    if "method" in op.variants and not _has_self(op, first=False):
        yield "variants", "a method needs an argument 'Tensor self'; add it or remove 'method'"
    if "out" in op.variants and op.kind == "view":
        yield "variants", "a view has no out form; remove 'out'"
    if "inplace" not in op.variants:
        if op.inplace_overload:
            yield "inplace_overload", "there is no in-place form to name; add 'variants: [inplace]'"
        return
    if op.kind in ("reduction", "dynamic", "view", "factory"):
        yield "variants", f"kind {op.kind} has no in-place form; remove 'inplace'"
    elif not _has_self(op, first=True) or len(op.signature.results) != 1:
        yield "variants", "in place needs 'Tensor self' first and one result; remove 'inplace'"


def _dispatch(op: Op) -> Problems:
    backends = set(op.dispatch)
    if op.kind in ("composite", "decomposition"):
        if backends != {"Composite"}:
            yield "dispatch", f"kind {op.kind} needs 'dispatch: {{Composite: function}}'"
    elif "Composite" in backends and op.has_functor:
        yield "dispatch", f"kind {op.kind} runs a functor; use 'dispatch: {{CPU: Functor}}'"
    elif "Composite" in backends and len(backends) > 1:
        yield "dispatch", "Composite serves every device; remove it or the other backends"
    elif not backends & {"CPU", "Composite"}:
        kernel = "Functor" if op.has_functor else "function"
        yield "dispatch", f"there is no CPU kernel; add 'dispatch: {{CPU: {kernel}}}'"
    for name in op.dispatch.values():
        if op.has_functor and not name[0].isupper():
            yield "dispatch", f"a functor is a type, so start '{name}' with a capital letter"


def _examples(op: Op) -> Problems:
    for number, example in enumerate(op.examples, 1):
        values = [] if {"random", "uninitialised"} & set(op.traits) else list(example.results)
        for value in example.args.values():
            items = value if isinstance(value, tuple) else (value,)
            values += [item for item in items if isinstance(item, TensorValue)]
        if any(math.prod(tensor.shape) != len(tensor.values) for tensor in values):
            yield "examples", f"example {number} has a tensor with only a shape; add its 'values'"


def _pointwise(op: Op) -> Problems:
    if len(op.signature.results) != 1:
        yield "func", "a pointwise op has one result; use 'kind: structured'"
    if len(op.operands) > MAX_OPERANDS:
        yield "func", f"expected at most {MAX_OPERANDS} operands, but got {len(op.operands)}"
    tensors = sum(param.type.plain == "Tensor" for param in op.operands)
    if tensors > MAX_TENSOR_OPERANDS:
        yield "func", f"expected at most {MAX_TENSOR_OPERANDS} Tensor operands, but got {tensors}"
    if not tensors:
        yield "func", "a pointwise op needs a Tensor argument; add one or use 'kind: factory'"
    elif not any(op.role(param) in ("operand", "divisor") for param in op.operands):
        yield "roles", "masks and parameters give no dtype; leave one argument as an operand"
    for param in op.params:
        if param.type.plain == "str" and param.name not in op.cases:
            yield "cases", f"nothing reads '{param}'; add 'cases: {{{param.name}: {{...}}}}'"
        elif param.type.plain != "str" and param not in op.operands:
            yield "func", f"a functor cannot take '{param}'; use Tensor or Scalar"
        elif param in op.operands and param.type.optional and param.name not in op.absent:
            yield "func", f"a functor cannot take None; add 'absent: {{{param.name}: zero}}'"
    optional = [param.name for param in op.operands if param.type.optional]
    for name in op.absent:
        if name not in optional:
            yield "absent", unknown("optional operand", name, optional)
    if op.promote == "to_bool":
        yield "promote", "to_bool is for reductions and scans; use 'result: bool'"
    operands = {param.name: param for param in op.operands}
    for name, role in op.roles.items():
        if name not in operands:
            yield "roles", unknown("operand", name, operands)
        elif operands[name].type.plain == "bool" and role != "mask":
            yield "roles", f"a bool is always a mask; remove the role of '{name}'"
        elif role in _TYPES_OF_ROLE and operands[name].type.plain not in _TYPES_OF_ROLE[role]:
            yield "roles", f"a {role} is a {_TYPES_OF_ROLE[role][0]}; change '{name}' or its role"
    if op.result not in ((), ("bool",)):
        yield "result", "a pointwise result is bool or follows its operands; see 'promote'"
    strings = {param.name: param for param in op.params if param.type.plain == "str"}
    if len(op.cases) > 1:
        yield "cases", "only one argument can select a case; keep one"
    for name, cases in op.cases.items():
        if name not in strings:
            yield "cases", unknown("str argument", name, strings)
        elif strings[name].default is None and not strings[name].type.optional:
            yield "cases", f"nothing selects the op's own functor; give '{name}' a default"
        elif (default := default_value(strings[name])) in cases:
            yield "cases", f"the default {default!r} runs the op's own functor; remove that case"


def _reduction_or_scan(op: Op) -> Problems:
    allowed = _DRIVER_ARGUMENTS[op.kind]
    if not _has_self(op, first=True):
        yield "func", f"a {op.kind} takes 'Tensor self' first"
    for param in op.params[1:]:
        if param == op.reducer_parameter and param.name not in allowed:
            continue
        if param.name not in allowed:
            yield "func", unknown(f"{op.kind} argument", param.name, allowed)
        elif str(param.type).replace("SymInt", "int") not in allowed[param.name]:
            expected = " or ".join(allowed[param.name])
            yield "func", f"expected '{param.name}' to be {expected}, but got {param.type}"
    if op.kind == "scan" and not op.signature.find("dim"):
        yield "func", "a scan needs an argument 'int dim'; add it"
    if len(op.signature.results) > 2:
        yield "func", "a reducer gives one or two results; use 'kind: structured'"
    if op.result and len(op.result) != (count := len(op.signature.results)):
        yield "result", f"expected a dtype or 'same' for each of {count} results"
