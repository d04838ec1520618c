"""Turns the YAML of one entry into an Op, judging each key on its own."""

import ast
import re
import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from . import model
from .load import Items, Keys, Node, Text, as_choice, as_items, as_keys, as_plain, as_text, mismatch
from .problems import InvalidError, Report, closest, unknown
from .signature import parse_signature
from .validate import op_problems, signature_problems
from .values import read_example

REQUIRED_KEYS = ("func", "doc", "kind", "examples")


def _one_or_more(node: Node, what: str, choices: Iterable[str]) -> list[str]:
    items = node.items if isinstance(node, Items) and node.items else (node,)
    return [as_choice(item, what, choices) for item in items]


def _word_set(node: Node, what: str, choices: tuple[str, ...]) -> tuple[str, ...]:
    items = as_items(node, f"a list such as [{', '.join(choices)}]")
    words = [as_choice(item, what, choices) for item in items]
    for word in words:
        if words.count(word) > 1:
            raise InvalidError(f"repeated {what} '{word}'; keep one")
    return tuple(choice for choice in choices if choice in words)


def _dtypes(node: Node) -> tuple[str, ...]:
    words = _one_or_more(node, "dtype", [*model.DTYPE_GROUPS, *model.DTYPES])
    chosen = {dtype for word in words for dtype in model.DTYPE_GROUPS.get(word, (word,))}
    return tuple(dtype for dtype in model.DTYPES if dtype in chosen)


def _name(node: Node, expected: str) -> str:
    name = as_text(node, expected)
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise mismatch(node, expected)
    return name


def _cpp_name(node: Node) -> str:
    return _name(node, "a C++ name with no namespace")


def _dispatch(node: Node) -> str | dict[str, str]:
    """One name, which read_entry() gives to each backend of the kind, or a name by backend."""
    if isinstance(node, Text):
        return _cpp_name(node)
    keys = as_keys(node, "a name, or a mapping such as {CPU: name}")
    for backend, line in keys.key_lines.items():
        if backend not in model.BACKENDS:
            raise InvalidError(unknown("backend", backend, model.BACKENDS), line)
    return {each: _cpp_name(keys.values[each]) for each in model.BACKENDS if each in keys.values}


def _roles(node: Node) -> dict[str, str]:
    roles = as_keys(node, "a mapping such as {argument: mask}").values
    return {name: as_choice(role, "role", model.ROLES) for name, role in roles.items()}


def _absent(node: Node) -> dict[str, str]:
    values = as_keys(node, "a mapping such as {argument: lowest}").values
    return {name: as_choice(value, "stand-in", model.STAND_INS) for name, value in values.items()}


def _cases(node: Node) -> dict[str, dict[str, str]]:
    form = "a mapping such as {argument: {value: other_op}}"
    return {
        name: {value: as_text(op, form) for value, op in as_keys(cases, form).values.items()}
        for name, cases in as_keys(node, form).values.items()
    }


def _prepack(node: Node) -> dict[str, str]:
    functions = as_keys(node, "a mapping such as {argument: function}").values
    return {name: _cpp_name(function) for name, function in functions.items()}


def _argument_names(node: Node) -> tuple[str, ...]:
    return tuple(_name(item, "an argument's name") for item in as_items(node, "a list of names"))


def _max_ulp(node: Node) -> float:
    expected = "a number from 0.5 to 1000000"
    value = as_plain(node, expected)
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0.5 <= value <= 1e6:
        raise mismatch(node, expected)
    return float(value)


def _expression(node: Node) -> str:
    source = as_text(node, "a Python expression").strip()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse(source, mode="eval")
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        raise mismatch(node, "a Python expression") from None
    return source


def _formulas(node: Node) -> tuple[str, ...]:
    return tuple(map(_expression, node.items if isinstance(node, Items) and node.items else [node]))


def _sizes(node: Node) -> tuple[str, ...]:
    return tuple(as_text(item, "a size") for item in as_items(node, "sizes such as [..., n]"))


def _by_name(read: Callable[[Node], Any]) -> Callable[[Node], dict[str, Any]]:
    def read_mapping(node: Node) -> dict[str, Any]:
        return {name: read(each) for name, each in as_keys(node, "a mapping").values.items()}

    return read_mapping


def _let(node: Node) -> dict[str, tuple[str, ...]]:
    """A list of mappings lets rewrites share some names through a YAML anchor."""
    mappings = node.items if isinstance(node, Items) else (node,)
    return {name: each for one in mappings for name, each in _by_name(_formulas)(one).items()}


def _rewrite(node: Node) -> model.Rewrite:
    readers: dict[str, Callable[[Node], Any]] = {
        "match": _formulas,
        "let": _let,
        "shapes": _by_name(_sizes),
        "args": _by_name(_expression),
    }
    keys = as_keys(node, "a rewrite such as {match: formula}")
    for key, line in keys.key_lines.items():
        if key not in readers:
            raise InvalidError(unknown("key", key, readers), line)
    if "match" not in keys.values:
        raise InvalidError("the rewrite has no 'match'; add it", keys.line)
    fields = {key: readers[key](value) for key, value in keys.values.items()}
    return model.Rewrite(**fields, line=keys.line)


def _rewrites(node: Node) -> tuple[model.Rewrite, ...]:
    return tuple(map(_rewrite, as_items(node, "a list of rewrites")))


def _derivatives(node: Node) -> model.Derivatives:
    if isinstance(node, Text):
        if node.text not in ("none", "traced"):
            raise mismatch(node, "a mapping such as {self: formula}, or the word none")
        return model.Derivatives(word=node.text)
    keys = as_keys(node, "a mapping such as {self: formula}")
    formulas, lines = dict(keys.values), dict(keys.key_lines)
    let: dict[str, str] = {}
    if (names := formulas.pop("let", None)) is not None:
        for one in names.items if isinstance(names, Items) else (names,):
            let |= _by_name(_expression)(one)
            lines |= as_keys(one, "a mapping").key_lines
    for name, formula in formulas.items():
        if isinstance(formula, Text) and not formula.text:
            hint = "add one, or quote the formula before it if that has a comma"
            raise InvalidError(f"'{name}' has no formula; {hint}", lines[name])
    sources = {name: _expression(formula) for name, formula in formulas.items()}
    return model.Derivatives(sources, let, lines=lines)


# Every key but `examples`, which needs the signature, and `inherits`.
_READERS: dict[str, Callable[[Node], Any]] = {
    "func": lambda node: parse_signature(as_text(node, "a signature")),
    "doc": lambda node: as_text(node, "a sentence (quoted, if it has ': ' or starts with '[')"),
    "kind": lambda node: as_choice(node, "kind", model.KINDS),
    "dtypes": _dtypes,
    "promote": lambda node: as_choice(node, "promotion", model.PROMOTIONS),
    "result": lambda node: tuple(_one_or_more(node, "dtype", [*model.DTYPES, "same"])),
    "roles": _roles,
    "absent": _absent,
    "scalars": lambda node: as_choice(node, "scalar policy", model.SCALAR_POLICIES),
    "cases": _cases,
    "prepack": _prepack,
    "prepack_args": _argument_names,
    "unpack": _cpp_name,
    "writes_when": lambda node: _name(node, "an argument's name"),
    "operator": lambda node: as_choice(node, "quoted operator", model.OPERATORS),
    "aliases": lambda node: tuple(map(_cpp_name, as_items(node, "a list of names"))),
    "module": lambda node: as_choice(node, "module", model.MODULES),
    "rewrites": _rewrites,
    "quantizes": _rewrites,
    "derivatives": _derivatives,
    "layout_only": _argument_names,
    "serves": lambda node: as_choice(node, "service", model.SERVICES),
    "check": _cpp_name,
    "max_ulp": _max_ulp,
    "rule": _cpp_name,
    "traits": lambda node: _word_set(node, "trait", model.TRAITS),
    "variants": lambda node: _word_set(node, "variant", model.VARIANTS),
    "inplace_overload": lambda node: _name(node, "an overload's name"),
    "dispatch": _dispatch,
    "ref": _expression,
    "sizes": _expression,
}
KEYS = (*_READERS, "examples", "inherits")
_NOT_INHERITED = (
    "func",
    "examples",
    "inplace_overload",
    "inherits",
    "rewrites",
    "quantizes",
    "serves",
    "aliases",
    "module",
)


def read_entry(node: Node, declared: dict[str, Keys], report: Report) -> model.Op | None:
    """The entry, unless its signature or kind is unusable. `declared` has those seen so far."""
    own = as_keys(node, "an entry that starts with '- func: '")
    keys = _with_inherited(own, declared)
    fields, reported = _read_keys(keys, report)
    signature = fields.pop("func", None)
    if signature is None:
        return None
    line = keys.key_lines["func"]
    problems = list(signature_problems(signature))
    for message in problems:
        report.add(line, message)
    if first := declared.get(signature.name):
        hint = f"remove one, or name an overload as in '{signature.base}.other'"
        earlier = first.key_lines["func"]
        report.add(line, f"repeated op '{signature.name}' (first on line {earlier}); {hint}")
    declared.setdefault(signature.name, keys)
    if problems:
        return None
    if "examples" in keys.values:
        fields["examples"] = _examples(keys.values["examples"], signature, report)
    if "kind" not in fields:
        return None
    if isinstance(name := fields.get("dispatch"), str):
        is_composite = fields["kind"] in ("composite", "decomposition")
        backends = ("Composite",) if is_composite else ("CPU", "CUDA")
        fields["dispatch"] = dict.fromkeys(backends, name)
    elif name is None and fields["kind"] == "decomposition":
        fields["dispatch"] = {"Composite": signature.base}
    if "derivatives" in fields and "derivatives" not in own.values:
        fields["derivatives"] = _for_tensors_only(fields["derivatives"], signature)
    op = model.Op(signature, lines=keys.key_lines, **fields)
    for key, message in op_problems(op):
        if key not in reported:
            report.add(keys.key_lines.get(key, line), f"{op.name}: {message}")
    return None if first else op


def _for_tensors_only(rule: model.Derivatives, signature: model.Signature) -> model.Derivatives:
    """An overload that takes a number inherits no formula for it."""
    numbers = {param.name for param in signature.params if param.type.base != "Tensor"}
    kept = {name: formula for name, formula in rule.formulas.items() if name not in numbers}
    return replace(rule, formulas=kept)


def _with_inherited(keys: Keys, declared: dict[str, Keys]) -> Keys:
    """The entry's keys, and those that it lacks from the entry that it `inherits`."""
    if "inherits" not in keys.values:
        return keys
    line = keys.key_lines["inherits"]
    name = as_text(keys.values["inherits"], "the name of an earlier op")
    if name not in declared:
        raise InvalidError(unknown("earlier op", name, declared), line)
    values = {key: node for key, node in declared[name].values.items() if key not in _NOT_INHERITED}
    return Keys(keys.line, values | keys.values, dict.fromkeys(values, line) | keys.key_lines)


def _read_keys(keys: Keys, report: Report) -> tuple[dict[str, Any], set[str | None]]:
    """The good values, and the keys that have had their error, which is enough for each."""
    fields: dict[str, Any] = {}
    reported: set[str | None] = set()
    for key, line in keys.key_lines.items():
        if key not in KEYS:
            report.add(line, unknown("key", key, KEYS))
            reported.add(closest(key, KEYS))
        elif key in _READERS:
            with report.catching(line):
                fields[key] = _READERS[key](keys.values[key])
            if key not in fields:
                reported.add(key)
    for key in REQUIRED_KEYS:
        if key not in keys.values and key not in reported:
            hint = f"add one of: {', '.join(model.KINDS)}" if key == "kind" else "add it"
            report.add(keys.line, f"the entry has no '{key}'; {hint}")
    return fields, reported


def _examples(node: Node, signature: model.Signature, report: Report) -> tuple[model.Example, ...]:
    examples = []
    if not isinstance(node, Items) or not node.items:
        report.add(node.line, "expected a list of examples; add '- {argument: ..., result: ...}'")
    for item in node.items if isinstance(node, Items) else ():
        with report.catching(item.line):
            examples.append(read_example(item, signature, report))
    return tuple(examples)
