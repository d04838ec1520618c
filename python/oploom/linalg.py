"""The ops that PyTorch has in `torch.linalg`, under their names there."""

from oploom import _C

__all__ = ["vector_norm"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from oploom._op_functions import linalg_vector_norm as vector_norm
else:
    vector_norm = _C.builtin_ops.functions()["linalg_vector_norm"]
