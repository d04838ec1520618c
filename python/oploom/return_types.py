"""The named tuples that ops with named results return, such as `return_types.sort`."""

from oploom import _C

_types: dict[str, type] = {}


def _type_for(op: str, fields: tuple[str, ...]) -> type | None:
    """The type for an overload's results. It has the op's base name, unless another overload has
    taken that for other fields."""
    if len(fields) < 2 or not all(fields):
        return None
    from collections import namedtuple

    if "::" in op:
        return _pack_type_for(op, fields)
    base = op.partition(".")[0]
    siblings = _C.builtin_ops.result_names().items()
    named = sorted(item for item in siblings if item[0].partition(".")[0] == base and all(item[1]))
    first_fields = next((names for _, names in named if len(names) > 1), fields)
    name = base if fields == first_fields else op.replace(".", "_")
    return _types.setdefault(name, namedtuple(name, fields, rename=True, module=__name__))


def _pack_type_for(op: str, fields: tuple[str, ...]) -> type:
    """The type of a pack's overload, which pickle finds as `NAMESPACE::NAME:OVERLOAD`."""
    from collections import namedtuple

    shown = op.partition("::")[2].partition(".")[0]
    made = namedtuple("result", fields, rename=True, module=__name__)  # type: ignore[misc]
    made.__name__, made.__qualname__ = shown, op.replace(".", ":")
    return _types.setdefault(made.__qualname__, made)


TYPE_CHECKING = False
if TYPE_CHECKING:
    from oploom._op_results import *  # noqa: F403
else:

    def __getattr__(name):
        if name not in _types and (table := _C.pack_ops(name.partition("::")[0])):
            for op, fields in table.result_names().items():
                _type_for(op, fields)
        if name not in _types:
            for op, fields in _C.builtin_ops.result_names().items():
                if name in (op.partition(".")[0], op.replace(".", "_")):
                    _type_for(op, fields)
        if name not in _types:
            raise AttributeError(f"no op returns a named tuple called {name!r}")
        return _types[name]
