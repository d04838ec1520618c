"""The ranges of the dtypes."""

from oploom import _C

# The bits of the exponent.
_EXPONENTS = {_C.float16: 5, _C.bfloat16: 8, _C.float32: 8, _C.float64: 11}


class _Limits:
    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value}" for name, value in vars(self).items())
        return f"{type(self).__name__}({fields})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Limits) and vars(self) == vars(other)


class finfo(_Limits):
    """The limits of a floating dtype."""

    def __init__(self, type: _C.dtype = _C.float32) -> None:
        if type not in _EXPONENTS:
            raise TypeError(f"finfo: expected a floating dtype, but got {type!r}; see iinfo")
        self.bits = 8 * type.itemsize
        fraction, bias = self.bits - 1 - _EXPONENTS[type], 2 ** (_EXPONENTS[type] - 1) - 1
        self.eps: float = 2.0**-fraction
        self.max: float = (2 - self.eps) * 2.0**bias
        self.min = -self.max
        self.tiny: float = 2.0 ** (1 - bias)
        self.smallest_normal = self.tiny
        self.resolution: float = 10.0 ** (1 - len(str(2**fraction)))
        self.dtype = type.name


class iinfo(_Limits):
    """The limits of an integer dtype."""

    def __init__(self, type: _C.dtype) -> None:
        if not isinstance(type, _C.dtype) or type.is_floating_point or type is _C.bool:
            raise TypeError(f"iinfo: expected an integer dtype, but got {type!r}; see finfo")
        self.bits = 8 * type.itemsize
        self.min: int = -(2 ** (self.bits - 1)) if type.is_signed else 0
        self.max: int = self.min + 2**self.bits - 1
        self.dtype = type.name
