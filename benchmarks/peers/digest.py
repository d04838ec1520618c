"""A result in a form that is small enough to send between processes and compare."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

SAMPLE_SIZE = 1 << 16
# Of the largest element. NumPy's float32 sums and scans keep no more at these lengths.
TOLERANCE = 1e-3


@dataclass(frozen=True)
class Digest:
    shape: tuple[int, ...]
    dtype: str
    sample: NDArray[Any]  # Every element, or those at seeded positions.
    total: float  # Of every element.

    @staticmethod
    def of(array: NDArray[Any], sample_size: int = SAMPLE_SIZE) -> "Digest":
        sample = array.flatten() if array.size <= sample_size else _sample(array, sample_size)
        return Digest(array.shape, array.dtype.name, sample, float(array.sum(dtype=np.float64)))

    def matches(self, other: "Digest", tolerance: float = TOLERANCE) -> bool:
        if (self.shape, self.dtype) != (other.shape, other.dtype):
            return False
        if self.sample.dtype.kind != "f":
            return (
                np.array_equal(self.sample, other.sample)
                and np.isclose(self.total, other.total, rtol=1e-12, atol=0).item()
            )
        ours, theirs = self.sample.astype(np.float64), other.sample.astype(np.float64)
        # PyTorch's products can stick at a subnormal where 0 is right.
        floor = float(np.finfo(self.sample.dtype).tiny)
        allowed = max(tolerance * np.abs(theirs[np.isfinite(theirs)]).max(initial=0), floor)
        is_total_close = np.isclose(
            self.total, other.total, 0, allowed * np.prod(self.shape), equal_nan=True
        )
        return bool(is_total_close and np.allclose(ours, theirs, 0, allowed, equal_nan=True))


def _sample(array: NDArray[Any], size: int) -> NDArray[Any]:
    positions = np.random.default_rng(0).integers(array.size, size=size)
    picked: NDArray[Any] = array[np.unravel_index(positions, array.shape)]
    return picked
