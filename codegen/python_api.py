"""The docstrings and type stubs of the Python package. Its bindings come from the op table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from keyword import iskeyword

from .model import MODULES, Op, Parameter

# The names are those of python/oploom/_typing.pyi, which the stubs import as _t.
_TYPES = {
    "Tensor": "_t.TensorLike",
    "Tensor[]": "_t.TensorList",
    "Scalar": "_t.Number",
    "int": "_t.Int",
    "int[]": "_t.Ints",
    "float[]": "_t.Numbers",
    "bool[]": "_t.Bools",
    "float": "_t.Number",
    "bool": "_t.Bool",
    "str": "_t.Str",
    "ScalarType": "_t.DType",
    "Device": "_t.Device",
}
# Its functions take `inplace`, and those that have its prefix are nowhere else.
_LAYERS = "nn.functional"


@dataclass(frozen=True)
class Stub:
    name: str
    params: list[str]
    returns: str
    doc: str  # A literal, so that the text stays text.


def python_files(ops: Sequence[Op]) -> Iterator[tuple[str, str, Mapping[str, object]]]:
    """The path, template and context of each file."""
    ops = sorted(ops, key=lambda op: op.name)
    groups: dict[str, list[Op]] = {}
    for op in ops:
        if not iskeyword(op.signature.base):
            groups.setdefault(op.signature.base, []).append(op)
    tuples = _named_tuples(ops)
    functions: dict[str, list[Stub]] = {}
    methods: dict[str, list[Stub]] = {}
    packets: dict[str, dict[str, list[Stub]]] = {}
    modules: dict[str, dict[str, list[Stub]]] = {module: {} for module in MODULES}
    for base, overloads in groups.items():
        for op in overloads:
            returns = _returns(op, tuples.get(op.name))
            if op.module:
                name = op.name_in_module
                modules[op.module].setdefault(name, []).extend(_stubs(op, name, op.module, returns))
            for name, in_place in _names(op):
                if not in_place and not base.startswith(MODULES[_LAYERS]):
                    functions.setdefault(name, []).extend(_stubs(op, name, "function", returns))
                if "method" in op.variants:
                    methods.setdefault(name, []).extend(_stubs(op, name, "method", returns))
                overload = (op.inplace_name if in_place else op.name).partition(".")[2] or "default"
                if not iskeyword(overload):
                    stubs = _stubs(op, overload, "overload", returns, in_place)
                    packets.setdefault(name, {})[overload] = list(stubs)

    fields = {tuples[op.name]: _fields(op) for op in ops if op.name in tuples}
    docs = {repr(op.name): repr(f"{op.signature}\n    {' '.join(op.doc.split())}") for op in ops}
    contexts: dict[str, Mapping[str, object]] = {
        "docs.py": {"docs": docs, "decompositions": [op.name for op in ops if op.is_decomposition]},
        "names.py": {"tables": _name_tables(ops)},
        "functions.pyi": {"functions": functions},
        "methods.pyi": {"methods": methods},
        "overloads.pyi": {"packets": packets},
        "results.pyi": {"tuples": fields},
    }
    for name, context in contexts.items():
        yield f"python/oploom/_op_{name}", f"python/{name}.j2", context
    for module, its_functions in modules.items():
        path = f"python/oploom/_op_{module.rpartition('.')[2]}.pyi"
        yield path, "python/functions.pyi.j2", {"functions": its_functions}


def _names(op: Op) -> Iterator[tuple[str, bool]]:
    """Each name of the op, and whether it is that of the in-place form."""
    for name in (op.signature.base, *op.aliases):
        yield name, False
        if "inplace" in op.variants:
            yield (op.inplace_base if name == op.signature.base else f"{name}_"), True


def _name_tables(ops: Sequence[Op]) -> dict[str, Mapping[object, object]]:
    """What the package needs besides the op table, by the name of its constant."""
    tables: dict[str, dict[object, object]] = {"ALIASES": {}, "OPERATORS": {}, "INPLACE_AFTER": {}}
    for op in ops:
        base = op.signature.base
        for name, in_place in _names(op):
            if name not in (base, op.inplace_base):
                tables["ALIASES"][name] = op.inplace_base if in_place else base
        if op.operator:
            tables["OPERATORS"][op.operator, sum(not each.default for each in op.params)] = base
        if op.module == _LAYERS and "inplace" in op.variants:
            flags = [i for i, each in enumerate(op.params) if each.type.base == "bool"]
            tables["INPLACE_AFTER"][base] = max(flags, default=0)
    for module in MODULES:
        names = {op.name_in_module: op.signature.base for op in ops if op.module == module}
        tables[module.rpartition(".")[2].upper()] = dict(names.items())
    return dict(tables)


def pack_stubs(ops: Sequence[Op]) -> Mapping[str, object]:
    """What the stub of a pack's package prints. Its in-place forms are functions too."""
    tuples = {name: f"_{tuple_}_result" for name, tuple_ in _named_tuples(ops).items()}
    functions: dict[str, list[Stub]] = {}
    for op in ops:
        base, returns = op.signature.base, tuples.get(op.name) or _returns(op, None)
        for name in (base, f"{base}_") if "inplace" in op.variants else (base,):
            if not iskeyword(name):
                stubs = _stubs(op, name, "function", returns, in_place=name != base)
                functions.setdefault(name, []).extend(stubs)
    fields = {tuples[op.name]: _fields(op) for op in ops if op.name in tuples}
    return {"functions": functions, "tuples": fields}


def _fields(op: Op) -> list[str]:
    return [result.name for result in op.signature.results]


def _named_tuples(ops: Sequence[Op]) -> dict[str, str]:
    """The name of each op's named tuple, by the rule of python/oploom/return_types.py."""
    first_fields: dict[str, list[str]] = {}
    names = {}
    for op in ops:
        fields = _fields(op)
        if len(fields) > 1 and all(fields):
            is_first = first_fields.setdefault(op.signature.base, fields) == fields
            name = op.signature.base if is_first else op.identifier
            if not iskeyword(name) and not any(iskeyword(f) or f[0] == "_" for f in fields):
                names[op.name] = name
    return names


def _returns(op: Op, named_tuple: str | None) -> str:
    if named_tuple:
        return f"_r.{named_tuple}"
    if op.signature.returns_list:
        return "tuple[_t.Tensor, ...]"
    if op.signature.returns_bool:
        return "_t.Bool"
    return _one_or_tuple("_t.Tensor", len(op.signature.results))


def _one_or_tuple(item: str, count: int) -> str:
    return item if count == 1 else f"tuple[{', '.join([item] * count)}]"


def _annotated(op: Op, param: Parameter, name: str) -> str:
    annotation = _TYPES[param.type.plain]
    if param.type.plain == "Tensor" and op.role(param):
        annotation = "_t.Operand"
    if param.type.has_holes:
        annotation = "_t.OptionalTensors"
    takes_single = param.type.plain == "int[]" and param.type.length > 0
    annotation += " | _t.Number" * (param.type.plain == "float[]" and param.type.length == 1)
    takes_none = param.type.optional or (param.type.plain, param.default) == ("int[]", "[]")
    annotation += " | _t.Int" * takes_single + " | None" * takes_none
    return f"{name}: {annotation}" + " = ..." * (param.default is not None)


def _stubs(op: Op, name: str, style: str, returns: str, in_place: bool = False) -> Iterator[Stub]:
    """The op as a function, a method or an overload; twice if a list may be spelt out."""
    params = [param for param in op.params if style != "method" or param.name != "self"]
    is_function = style not in ("method", "overload")
    renamed = {"self": "input"} if is_function and not op.signature.find("input") else {}
    positional = ["self"] * (style == "method")
    keywords: list[str] = []
    for param in params:
        shown = renamed.get(param.name, param.name)
        if not param.keyword_only and iskeyword(shown):
            # No call can spell such a name, so it and those before it go by position.
            positional = [each for each in positional if each != "/"]
            positional += [_annotated(op, param, f"{shown}_"), "/"]
        elif not iskeyword(shown):
            (keywords if param.keyword_only else positional).append(_annotated(op, param, shown))
    if style == _LAYERS and "inplace" in op.variants:
        positional.append("inplace: _t.Bool = ...")
    if "out" in op.variants and style != "method" and not in_place:
        out = _one_or_tuple("_t.TensorLike", len(op.signature.results))
        keywords.append(f"out: {out} | None = None")

    doc = repr(" ".join(op.doc.split()))
    yield Stub(name, positional + ["*"] * bool(keywords) + keywords, returns, doc)
    others = [param for param in op.params if not param.keyword_only and param.name != "self"]
    if "varargs" in op.traits:
        spelt_out = f"*{others[-1].name}: _t.TensorLike"
        yield Stub(name, [*positional[:-1], spelt_out, *keywords], returns, doc)
    elif len(others) == 1 and others[0].type.plain == "int[]" and positional[-1] != "/":
        yield Stub(name, [*positional[:-1], f"*{others[0].name}: _t.Int", *keywords], returns, doc)
