"""Loading op packs."""

from __future__ import annotations

import os

from oploom import _C, ops

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_with_methods: set[str] = set()


def load_pack(path: str | bytes | os.PathLike[str] | os.PathLike[bytes]) -> Any:
    """Loads a pack's shared library, and returns its ops, which are also `ops.NAMESPACE`.

    Raises OSError if the file cannot be read or loaded, and ValueError if it is no pack, was built
    for another version, or has a namespace that is taken. Loading a pack again does nothing.
    """
    name = _C.load_pack(os.fsencode(path))
    if name not in _with_methods:
        _with_methods.add(name)
        _add_methods(name)
    return getattr(ops, name)


def _table_of(name: str) -> _C.OpTable:
    table = _C.pack_ops(name)
    assert table is not None
    return table


def _add_methods(pack: str) -> None:
    for name, method in _table_of(pack).methods().items():
        if hasattr(_C.Tensor, name):
            import warnings

            message = f"Tensor already has {name!r}, so {pack}::{name} is only a function"
            warnings.warn(message, stacklevel=3)
        else:
            setattr(_C.Tensor, name, method)


def functions_of(path: str) -> dict[str, _C.OpFunction]:
    """Loads a pack for its generated package, and gives a function for each name."""
    pack = load_pack(path)
    return {name: getattr(pack, name)._any for name in dir(pack)}
