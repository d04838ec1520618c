"""The grid of sizes, layouts and dtypes, and one call on it as plain data."""

import itertools
import math
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

# Odd powers of two, so that rows and columns differ and a recipe cannot confuse them.
SIZES = {"small": 1 << 9, "medium": 1 << 17, "large": 1 << 21}
# For benchmarks/scaling.
OTHER_SIZES = {"2K": 1 << 11, "8K": 1 << 13, "32K": 1 << 15, "8M": 1 << 23}
LAYOUTS = ("dense", "transposed", "broadcast", "gapped")
INNERS = ("long", "short")
DTYPES = ("float32", "bfloat16", "int64", "bool")
SHORT = 4
BATCHES = 4
CHANNELS = 16


@dataclass(frozen=True)
class Point:
    size: str
    layout: str
    inner: str
    dtype: str

    def extents(self) -> dict[str, int]:
        """What the letters of a shape stand for: R rows of C columns, or B batches of Q rows."""
        count = (SIZES | OTHER_SIZES)[self.size]
        square = 1 << (count.bit_length() - 1) // 2
        columns = {"short": SHORT, "long": square, "wide": count // BATCHES}[self.inner]
        rows = count // columns
        half = columns // 2
        plain = {"N": count, "R": rows, "C": columns, "H": half, "B": BATCHES, "Q": rows // BATCHES}
        plain["M"] = count // 3
        return plain | _image_extents(count // BATCHES, self.inner)


def _image_extents(count: int, inner: str) -> dict[str, int]:
    """K channels of L pixels, which are Y by X, or Z by V by X. O, Z and T are 1, 2 and 3."""
    pixels = count // CHANNELS
    width = SHORT if inner == "short" else 1 << pixels.bit_length() // 2
    height = pixels // width
    image = {"K": CHANNELS, "L": pixels, "Y": height, "X": width, "V": height // 2}
    # Twice L, Y and X; the windows of 2 by 2; and the gates of an LSTM and of a GRU.
    derived = {"D": 2 * pixels, "E": 2 * height, "F": 2 * width, "J": (height - 1) * (width - 1)}
    return image | derived | {"G": 4 * CHANNELS, "I": 3 * CHANNELS, "O": 1, "Z": 2, "T": 3}


def points(full: bool) -> Iterator[Point]:
    """Unless `full`, only float32 meets the other layouts and the short inner dim."""
    for point in itertools.starmap(Point, itertools.product(SIZES, LAYOUTS, INNERS, DTYPES)):
        is_plain = (point.layout, point.inner) == ("dense", "long")
        if full or is_plain or (point.dtype == "float32" and point.size != "small"):
            yield point


@dataclass(frozen=True)
class Letters:
    """An argument that is a list of extents, or with `single` just one."""

    shape: str
    single: bool = False


@dataclass(frozen=True)
class Operand:
    shape: str
    holds: Literal["data", "sorted", "mask", "indices", "offsets", "counts"] = "data"
    below: str = "C"  # For indices and offsets.
    is_last_data: bool = False  # Only this one is broadcast, as a bias would be.
    owner: str = ""  # Tensors are reused from op to op, but not one that an op may write.
    crosses: bool = False  # Transposed where the others are dense.

    def _is_transposed(self, point: Point) -> bool:
        return self.crosses or point.layout == "transposed"

    def values(self, point: Point, seed: str) -> NDArray[Any]:
        extents = point.extents()
        shape = [extents[letter] for letter in self.shape]
        if not shape:
            return np.ones((), np.float32)
        if self.holds == "data" and self._is_transposed(point):
            shape[-2:] = shape[-2:][::-1]
        elif self.holds == "data" and point.layout == "gapped":
            shape[-1] *= 2
        random = np.random.default_rng(zlib.crc32(seed.encode()))
        if self.holds == "mask" or (self.holds == "data" and point.dtype == "bool"):
            return random.integers(2, size=shape, dtype=np.uint8).astype(bool)
        if self.holds == "sorted":
            return np.sort(replace(self, holds="data").values(replace(point, layout="dense"), seed))
        if self.holds == "offsets":
            return np.arange(shape[0]) * extents[self.below] // max(shape[0] - 1, 1)
        if self.holds != "data":
            return random.integers(4 if self.holds == "counts" else extents[self.below], size=shape)
        if point.dtype == "int64":
            return random.integers(1, 60, size=shape)
        return random.random(shape, np.float32) * 0.9 + 0.05

    def tensor(self, library: ModuleType, point: Point, seed: str) -> Any:
        tensor = library.from_dlpack(self.values(point, seed))
        if self.holds in ("data", "sorted"):
            dtype = getattr(library, point.dtype)
            tensor = tensor.astype(dtype) if library is np else tensor.to(dtype)
        if self.holds != "data" or not self.shape:
            return tensor
        if point.layout == "gapped":
            return tensor[..., ::2]
        if self._is_transposed(point) and len(self.shape) > 1:
            return tensor.swapaxes(-1, -2)
        if point.layout == "broadcast" and self.is_last_data:
            return library.broadcast_to(tensor[:1], tensor.shape)
        return tensor


@dataclass(frozen=True)
class Dtype:
    name: str = ""  # Empty for the point's.


@dataclass(frozen=True)
class Case:
    op: str
    variant: str  # What tells it from the op's other cases, such as "dim 0".
    args: Mapping[str, Any]
    point: Point
    has_stated_values: bool
    positional: tuple[str, ...]  # The parameters that may be given by position.

    def largest_operand(self) -> int:
        extents = self.point.extents()
        values = [
            each for arg in self.args.values() for each in (arg if isinstance(arg, list) else [arg])
        ]
        shapes = [value.shape for value in values if isinstance(value, Operand | Letters)]
        return max((math.prod(extents[letter] for letter in shape) for shape in shapes), default=0)

    def __str__(self) -> str:
        point = self.point
        parts = (self.op, self.variant, point.size, point.layout, point.inner, point.dtype)
        return " ".join(filter(None, parts))
