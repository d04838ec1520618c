"""`nn.functional`. A model of `nn.Module`s runs through `oploom.runtime.from_torch`."""

from oploom import _missing
from oploom.nn import functional

__all__ = ["functional"]

TYPE_CHECKING = False
if not TYPE_CHECKING:

    def __getattr__(name):
        raise _missing.error_for("nn", name)
