"""Every overload under its ATen name, as in `torch.ops.aten`.

`ops.sum.dim_IntList(x, [0])`, `ops.cumsum.default(x, 0, out=o)` and `ops.add_.Tensor(x, y)` each
name one overload; `ops.sum(x, [0])` picks one. A pack's ops are in `ops.NAMESPACE`.
"""

from oploom import _C
from oploom._op_names import ALIASES


class _OverloadPacket:
    """The overloads of one name, as attributes."""

    def __init__(self, table: _C.OpTable, name: str, prefix: str = "") -> None:
        self.__name__ = name
        self.__qualname__ = prefix + name
        self._any = table.function(name, f"ops.{prefix}{name}._any")
        self._overloads = table.overloads(name)
        vars(self).update(self._overloads)

    def overloads(self) -> list[str]:
        return list(self._overloads)

    def __call__(self, /, *args: object, **kwargs: object) -> object:
        return self._any(*args, **kwargs)

    def __repr__(self) -> str:
        return f"<ops oploom.ops.{self.__qualname__}: {', '.join(self._overloads)}>"

    def __reduce__(self) -> str:
        return self.__qualname__


class _PackOps:
    """The ops of one pack, as attributes."""

    def __init__(self, table: _C.OpTable, name: str) -> None:
        self.__name__ = name
        vars(self).update({op: _OverloadPacket(table, op, f"{name}.") for op in table.names()})

    def __getattr__(self, name: str) -> _OverloadPacket:
        raise AttributeError(f"the pack {self.__name__!r} has no op {name!r}")

    def __dir__(self) -> list[str]:
        return [name for name in vars(self) if name != "__name__"]

    def __repr__(self) -> str:
        return f"<pack oploom.ops.{self.__name__}: {', '.join(dir(self))}>"

    def __reduce__(self) -> str:
        return self.__name__


TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from oploom._op_overloads import *  # noqa: F403

    def __getattr__(name: str) -> Any: ...
else:
    # Packets are made on first use, and not kept as globals: some would hide builtins.
    _packets = {}

    def __getattr__(name):
        name = ALIASES.get(name, name)
        if name not in _packets:
            if name in _C.builtin_ops.names():
                _packets.setdefault(name, _OverloadPacket(_C.builtin_ops, name))
            elif table := _C.pack_ops(name):
                _packets.setdefault(name, _PackOps(table, name))
            else:
                raise AttributeError(f"oploom has no op {name!r}, and no such pack is loaded")
        return _packets[name]

    def __dir__():
        return _C.builtin_ops.names() + _C.pack_names()
