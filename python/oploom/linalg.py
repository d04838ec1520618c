"""The ops that PyTorch has in `torch.linalg`, under their names there."""

from oploom import _C, _missing
from oploom._op_names import LINALG

TYPE_CHECKING = False
if TYPE_CHECKING:
    from oploom._op_linalg import *  # noqa: F403
else:
    __all__ = list(LINALG)
    globals().update(
        {name: _C.builtin_ops.function(op, f"linalg.{name}") for name, op in LINALG.items()}
    )

    def __getattr__(name):
        raise _missing.error_for("linalg", name)
