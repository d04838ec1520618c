"""Makes oploom's ops, and those of packs, ops of PyTorch."""

import operator
import threading
from collections.abc import Iterable
from typing import Any

import torch

from oploom import _C, _schemas
from oploom._schemas import Schema
from oploom._torch.kernels import Kernels
from oploom._torch.signatures import Form, form_name, forms_of, signature

_lock = threading.Lock()
# PyTorch forgets a library's ops once the library is collected.
_libraries: dict[str, torch.library.Library] = {}
_registered: dict[str, Schema] = {}  # By the functional form's name in PyTorch.


def register_with_torch(ops: object, *, namespace: str | None = None) -> Any:
    """Registers ops as `torch.ops.NAMESPACE.OP`, and returns `torch.ops.NAMESPACE`.

    `ops` is a pack, a name, or a list of these. A name is that of an op, as in "cumsum" or
    "my_pack::scale", of one overload, as in "sum.dim_IntList", or of a loaded pack. The namespace
    is by default the pack's, and "oploom" for built-in ops. Registering an op again does nothing.
    If any op is refused, none is registered.
    """
    listed = ops if isinstance(ops, Iterable) and not isinstance(ops, str) else [ops]
    schemas = list({each.name: each for item in listed for each in _find(item)}.values())
    if namespace is None:
        namespace = _default_namespace(schemas)
    if not (namespace.isascii() and namespace.isidentifier()) or namespace in _RESERVED:
        raise ValueError(f"{namespace!r} cannot be the namespace of new PyTorch ops")
    with _lock:
        new = [schema for schema in schemas if not _is_registered(namespace, schema)]
        _check_names_are_free(namespace, new)
        for schema in new:
            _register(namespace, schema)
    return getattr(torch.ops, namespace)


def registered_schema(name: str) -> Schema | None:
    """The op whose functional form PyTorch knows as `namespace::op.overload`."""
    return _registered.get(name)


def _op_for_formula(schema: Schema) -> Any:
    """PyTorch's op for one that a gradient calls, in a namespace that users do not pick."""
    namespace = "_".join(["oploom_gradients", *schema.name.split("::")[:-1]])
    name = form_name(schema, Form.FUNCTIONAL)
    with _lock:
        if not _is_registered(namespace, schema):
            _register(namespace, schema)
    return operator.attrgetter(name if "." in name else f"{name}.default")(
        getattr(torch.ops, namespace)
    )


_RESERVED = ("aten", "prim", "prims", "higher_order")


def _find(item: object) -> list[Schema]:
    name = item if isinstance(item, str) else getattr(item, "__name__", None)
    if not isinstance(name, str):
        raise TypeError(f"expected a pack or the name of an op, but got {type(item).__name__}")
    if pack := _C.pack_ops(name):
        found = (each for base in pack.names() for each in _overloads(f"{name}::{base}"))
        return [schema for schema in found if schema.kind != "view"]
    schemas = list(filter(None, [_schemas.find(name)])) if "." in name else _overloads(name)
    if not schemas:
        raise ValueError(
            f"there is no op or loaded pack {name!r}; an op's in-place form comes with the op"
        )
    if any(schema.kind == "view" for schema in schemas):
        raise ValueError(f"{name} is a view, and PyTorch cannot trace another library's views")
    with_kernels = [schema for schema in schemas if schema.kind != "decomposition"]
    if not with_kernels:
        raise ValueError(f"{name} is a decomposition, which has no shape rule to trace with")
    return with_kernels


def _overloads(name: str) -> list[Schema]:
    pack, _, base = name.rpartition("::")
    table = _C.pack_ops(pack) if pack else _C.builtin_ops
    if table is None or base not in table.names():
        return []
    return list(filter(None, (_schemas.find(f"{name}.{each}") for each in table.overloads(base))))


def _default_namespace(schemas: list[Schema]) -> str:
    names = {schema.name.rpartition("::")[0] or "oploom" for schema in schemas}
    if len(names) > 1:
        raise ValueError(f"expected a namespace=, since the ops are from {sorted(names)}")
    return next(iter(names), "oploom")


def _is_registered(namespace: str, schema: Schema) -> bool:
    known = _registered.get(f"{namespace}::{form_name(schema, Form.FUNCTIONAL)}")
    return known is not None and known.name == schema.name


def _check_names_are_free(namespace: str, schemas: list[Schema]) -> None:
    taken = set(torch._C._dispatch_get_all_op_names())
    for schema in schemas:
        for form in forms_of(schema):
            torch._C.parse_schema(signature(schema, form))
            name = f"{namespace}::{form_name(schema, form)}"
            if name in taken:
                raise ValueError(f"cannot register {schema.name}: the name {name} is taken")
            taken.add(name)


def _register(namespace: str, schema: Schema) -> None:
    if namespace not in _libraries:
        _libraries[namespace] = torch.library.Library(namespace, "FRAGMENT")  # type: ignore[no-untyped-call]
    library: Any = _libraries[namespace]
    for form in forms_of(schema):
        # A CUDA graph would replay neither oploom's own allocations nor its waits for the host.
        tags = [torch.Tag.pt2_compliant_tag, torch.Tag.cudagraph_unsafe]
        tags += [torch.Tag.nondeterministic_seeded] * schema.random
        name, kernels = form_name(schema, form), Kernels(namespace, schema, form, _op_for_formula)
        library.define(signature(schema, form), tags=tags)
        library.impl(name, kernels.run, "CompositeExplicitAutograd")
        library.impl(name, kernels.autograd, "Autograd", with_keyset=True)
        torch.library.register_fake(f"{namespace}::{name}", kernels.fake, lib=library)
    _registered[f"{namespace}::{form_name(schema, Form.FUNCTIONAL)}"] = schema
