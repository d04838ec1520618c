"""The mapping that `session.state` gives."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from oploom import _C
from oploom.runtime._native import Session

if TYPE_CHECKING:
    from oploom._typing import TensorLike


class SessionState(Mapping[str, _C.Tensor]):
    """A session's own tensors, by name. As with `state_dict`, clone one to keep its value."""

    def __init__(self, session: Session) -> None:
        self._session, self._tensors = session, session._state

    def __getitem__(self, name: str) -> _C.Tensor:
        return self._tensors[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tensors)

    def __len__(self) -> int:
        return len(self._tensors)

    def __setitem__(self, name: str, value: "TensorLike | float") -> None:
        self.update({name: value})

    def update(self, values: Mapping[str, "TensorLike | float"]) -> None:
        """Copies these values in: all of them, or none. A number stands for a 0-d tensor."""
        self._session._set_state({name: self._tensor(name, each) for name, each in values.items()})

    def _tensor(self, name: str, value: "TensorLike | float") -> "TensorLike":
        if not isinstance(value, int | float):
            return value
        dtype = self[name].dtype if name in self else _C.float64
        keeps_kind = isinstance(value, int) or dtype.is_floating_point
        return _C.tensor(value, dtype=dtype if keeps_kind else _C.float64)

    def __repr__(self) -> str:
        fields = (f"{name!r}: {each.dtype.name}{list(each.shape)}" for name, each in self.items())
        return f"<SessionState {{{', '.join(fields)}}}>"


def _add_state_property() -> None:
    def assign(session: Session, values: Mapping[str, "TensorLike"]) -> None:
        session.state.update(values)

    setattr(Session, "state", property(SessionState, assign, doc=SessionState.__doc__))  # noqa: B010
