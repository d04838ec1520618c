"""How a tensor is pickled.

Pickles name `oploom.serialization.rebuild_tensor`, and must open in every later release. So that
name stays, and a new layout gets a new version beside the old ones.

Version 1 is `(1, dtype name, shape, device name, bytes)`: row-major, little-endian elements.
"""

from oploom import _C

__all__ = ["rebuild_tensor"]

_VERSION = 1


def _reduce_tensor(tensor: _C.Tensor) -> tuple[object, tuple[object, ...]]:
    view = tensor[...]  # Its own object, which no out= can resize.
    return rebuild_tensor, (
        _VERSION,
        view.dtype.name,
        view.shape,
        str(view.device),
        _C.to_bytes(view),
    )


def rebuild_tensor(version: object, *fields: object) -> _C.Tensor:
    if version != _VERSION:
        raise ValueError(
            f"the tensor was pickled in format {version!r}, but oploom {_C.__version__} reads "
            f"only format {_VERSION}"
        )
    match fields:
        case str(dtype), tuple(shape), str(device), bytes(data):
            return _C.from_bytes(data, dtype, shape).to(device)
    raise ValueError("a pickled tensor must have a dtype name, a shape, a device name and bytes")
