"""Tensors in .safetensors and .npy files. Nothing here unpickles, so a file can run no code."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from oploom import _C
from oploom.runtime import _native

if TYPE_CHECKING:
    from oploom._typing import Device, TensorLike


def save(obj: "TensorLike | Mapping[str, TensorLike]", f: str | os.PathLike[str]) -> None:
    """Writes a dict of tensors to a .safetensors file, or one tensor to a .npy file.

    It replaces the file whole or not at all.
    """
    is_dict = isinstance(obj, Mapping)
    wanted = ".safetensors" if is_dict else ".npy"
    if not is_dict and not hasattr(obj, "__dlpack__"):
        raise TypeError(f"save: expected a tensor or a dict of them, but got {type(obj).__name__}")
    if Path(f).suffix.lower() != wanted:
        what = "a dict of tensors" if is_dict else "one tensor"
        raise ValueError(f"save: {what} goes in a {wanted} file, but got {os.fspath(f)!r}")
    if isinstance(obj, Mapping):
        _native.save_safetensors(dict(obj), f)
    else:
        _native.save_npy(obj, f)


def load(
    f: str | os.PathLike[str], map_location: "Device | None" = None, *, weights_only: bool = True
) -> Any:
    """The dict of tensors in a .safetensors file, or the tensor in a .npy file.

    They are on the device `map_location`, or else the CPU. `weights_only` always holds.
    """
    suffix, device = Path(f).suffix.lower(), _C.device(map_location or "cpu")
    if suffix == ".npy":
        return _native.load_npy(f).to(device)
    if suffix == ".safetensors":
        return {name: each.to(device) for name, each in _native.load_safetensors(f).items()}
    raise ValueError(
        f"load: expected a .safetensors or .npy file, but got {os.fspath(f)!r}. oploom reads no "
        "pickles: load a .pt file with PyTorch, and save its tensors with oploom.save"
    )
