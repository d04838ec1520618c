# Every op of oploom, once. docs/schema.md describes the keys.

# ---------------------------------------------------------------- pointwise

- func: add.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor
  doc: "`self + alpha * other`."
  kind: pointwise
  roles: {alpha: parameter}
  scalars: wrap
  operator: "+"
  variants: [out, inplace, method]
  dispatch: Add
  serves: add_gradients
  derivatives: {self: grad, other: grad * alpha}
  examples:
    - {self: [1, 2, 3], other: [10, 20, 30], result: [11, 22, 33]}
    - {self: [[1.0], [2.0]], other: [0.5, 1.5], alpha: 2, result: [[2.0, 4.0], [3.0, 5.0]]}

- func: add.Scalar(Tensor self, Scalar other, Scalar alpha=1) -> Tensor
  inherits: add.Tensor
  examples:
    - {self: [1, 2, 3], other: 10, result: [11, 12, 13]}
    - {self: [1, 2], other: 0.5, result: [1.5, 2.5]}

- func: sub.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor
  doc: "`self - alpha * other`."
  kind: pointwise
  dtypes: numeric
  roles: {alpha: parameter}
  scalars: wrap
  check: no_bool_operand
  operator: "-"
  variants: [out, inplace, method]
  dispatch: Sub
  derivatives: {self: grad, other: grad * -alpha}
  aliases: [subtract]
  examples:
    - {self: [10, 20], other: [1, 2], alpha: 3, result: [7, 14]}

- func: sub.Scalar(Tensor self, Scalar other, Scalar alpha=1) -> Tensor
  inherits: sub.Tensor
  examples:
    - {self: [10, 20], other: 1, result: [9, 19]}

- func: mul.Tensor(Tensor self, Tensor other) -> Tensor
  doc: "`self * other`."
  kind: pointwise
  scalars: wrap
  operator: "*"
  variants: [out, inplace, method]
  dispatch: Mul
  derivatives: {self: grad * other, other: grad * self}
  aliases: [multiply]
  examples:
    - {self: [1, 2, 3], other: [4, 5, 6], result: [4, 10, 18]}

- func: mul.Scalar(Tensor self, Scalar other) -> Tensor
  inherits: mul.Tensor
  examples:
    - {self: [1.0, 2.0], other: 2.5, result: [2.5, 5.0]}

- func: div.Tensor(Tensor self, Tensor other) -> Tensor
  doc: "`self / other`. Integers give float32."
  kind: pointwise
  promote: int_to_float
  operator: "/"
  variants: [out, inplace, method]
  dispatch: Div
  derivatives: {self: grad / other, other: -grad * (result / other)}
  aliases: [divide]
  examples:
    - {self: [1.0, -3.0, 1.0], other: [2.0, 4.0, 0.0], result: [0.5, -0.75, .inf]}
    - {self: [7], other: [2], result: [3.5]}

- func: div.Scalar(Tensor self, Scalar other) -> Tensor
  inherits: div.Tensor
  examples:
    - {self: [1.0, 3.0], other: 4, result: [0.25, 0.75]}

- func: div.Tensor_mode(Tensor self, Tensor other, *, str? rounding_mode) -> Tensor
  inherits: div.Tensor
  doc: "`self / other`, rounded toward zero for `'trunc'` and down for `'floor'`; both keep integers as integers, and refuse an integer zero. None is true division."
  cases: {rounding_mode: {trunc: _trunc_divide, floor: floor_divide}}
  examples:
    - {self: [7, -7], other: [2, 2], rounding_mode: floor, result: [3, -4]}
    - {self: [7.0, -7.0], other: [2.0, 2.0], rounding_mode: trunc, result: [3.0, -3.0]}
    - {self: [7, -7], other: [2, 2], rounding_mode: null, result: [3.5, -3.5]}

- func: div.Scalar_mode(Tensor self, Scalar other, *, str? rounding_mode) -> Tensor
  inherits: div.Tensor_mode
  examples:
    - {self: [7, -7], other: 2, rounding_mode: floor, result: [3, -4]}
    - {self: [7.0, -7.0], other: 2.0, rounding_mode: trunc, result: [3.0, -3.0]}
    - {self: [7, -7], other: 2, rounding_mode: null, result: [3.5, -3.5]}

- func: exp(Tensor self) -> Tensor
  doc: e to the power of each element.
  kind: pointwise
  promote: int_to_float
  max_ulp: 1.5
  variants: [out, inplace, method]
  dispatch: Exp
  derivatives: {self: grad * result}
  examples:
    - {self: [0.0, 1.0, -.inf], result: [1.0, 2.7182817, 0.0]}

- func: log(Tensor self) -> Tensor
  doc: The natural logarithm of each element.
  kind: pointwise
  promote: int_to_float
  max_ulp: 1
  variants: [out, inplace, method]
  dispatch: Log
  derivatives: {self: grad / self}
  examples:
    - {self: [1.0, 2.0, 0.0, -1.0], result: [0.0, 0.6931472, -.inf, .nan]}

- func: floor(Tensor self) -> Tensor
  doc: The greatest integer that is not above each element.
  kind: pointwise
  dtypes: numeric
  variants: [out, inplace, method]
  dispatch: Floor
  derivatives: {self: 0}
  examples:
    - {self: [1.5, -1.5, 2.0], result: [1.0, -2.0, 2.0]}

- func: where.self(Tensor condition, Tensor self, Tensor other) -> Tensor
  doc: "`self` where `condition` is true, and `other` elsewhere."
  kind: pointwise
  roles: {condition: mask}
  variants: [out, method]
  dispatch: Where
  derivatives:
    self: where(condition, grad, 0)
    other: where(condition, 0, grad)
  examples:
    - {condition: [true, false], self: [1, 2], other: [10, 20], result: [1, 20]}

- func: where.ScalarSelf(Tensor condition, Scalar self, Tensor other) -> Tensor
  inherits: where.self
  variants: [out]
  examples:
    - {condition: [true, false], self: 1, other: [10, 20], result: [1, 20]}

- func: where.ScalarOther(Tensor condition, Tensor self, Scalar other) -> Tensor
  inherits: where.self
  examples:
    - {condition: [true, false], self: [1, 2], other: 10, result: [1, 10]}

- func: where.Scalar(Tensor condition, Scalar self, Scalar other) -> Tensor
  kind: decomposition
  doc: "`where` of two numbers."
  dtypes: [bool, uint8]
  examples:
    - {condition: [true, false], self: 1, other: 2.5, result: [1.0, 2.5]}

- func: where(Tensor condition) -> Tensor[]
  doc: The coordinates of the elements that are not zero, as a tensor for each dim.
  kind: decomposition
  examples:
    - {condition: [[1.0, 0.0, 2.0], [0.0, 3.0, 0.0]], result: [[0, 0, 1], [0, 2, 1]]}

- func: eq.Tensor(Tensor self, Tensor other) -> Tensor
  doc: "`self == other`."
  kind: pointwise
  result: bool
  scalars: compare
  variants: [out, inplace, method]
  dispatch: Equal
  operator: "=="
  examples:
    - {self: [1.0, 2.0, .nan], other: [1.0, 3.0, .nan], result: [true, false, false]}

- func: eq.Scalar(Tensor self, Scalar other) -> Tensor
  inherits: eq.Tensor
  examples:
    - {self: [1, 2], other: 2, result: [false, true]}

- func: lt.Tensor(Tensor self, Tensor other) -> Tensor
  doc: "`self < other`."
  kind: pointwise
  result: bool
  scalars: compare
  variants: [out, inplace, method]
  dispatch: Less
  operator: "<"
  examples:
    - {self: [1, 2, 3], other: [2, 2, 2], result: [true, false, false]}

- func: lt.Scalar(Tensor self, Scalar other) -> Tensor
  inherits: lt.Tensor
  examples:
    - {self: [1, 2, 3], other: 3, result: [true, true, false]}
    - {self: {dtype: uint8, values: [0, 255]}, other: 300, result: [true, true]}

- func: rsub.Scalar(Tensor self, Scalar other, Scalar alpha=1) -> Tensor
  doc: "`other - alpha * self`."
  kind: pointwise
  dtypes: numeric
  roles: {alpha: parameter}
  scalars: wrap
  check: no_bool_operand
  variants: [out]
  dispatch: Rsub
  derivatives: {self: grad * -alpha}
  examples:
    - {self: [1, 2], other: 10, alpha: 3, result: [7, 4]}

- func: rsub.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor
  doc: "`other - alpha * self`."
  kind: decomposition
  dtypes: numeric
  variants: [out]
  examples:
    - {self: [1.0, 5.0, 2.0], other: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], alpha: 2, result: [[-1.0, -5.0, -2.0], [2.0, -9.5, -1.0]]}

- func: _trunc_divide(Tensor self, Tensor other) -> Tensor
  doc: What `div` does for `rounding_mode='trunc'`.
  kind: pointwise
  dtypes: numeric
  roles: {other: divisor}
  scalars: widen
  variants: [out, inplace]
  dispatch: TruncDivide
  derivatives: {self: 0, other: 0}
  examples:
    - {self: [7, -7], other: [2, 2], result: [3, -3]}

- func: floor_divide(Tensor self, Tensor other) -> Tensor
  doc: "`self / other` rounded down, as Python's `//`. Integer division by zero is an error."
  kind: pointwise
  dtypes: numeric
  roles: {other: divisor}
  scalars: widen
  variants: [out, inplace, method]
  inplace_overload: Tensor
  dispatch: FloorDivide
  derivatives: {self: 0, other: 0}
  operator: "//"
  examples:
    - {self: [7, -7, 7], other: [2, 2, -2], result: [3, -4, -4]}
    - {self: [7.5, -1.0], other: [2.0, 4.0], result: [3.0, -1.0]}

- func: floor_divide.Scalar(Tensor self, Scalar other) -> Tensor
  inherits: floor_divide
  examples:
    - {self: [7, -7], other: 2, result: [3, -4]}

- func: fmod.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The remainder of the division rounded toward zero. It has the sign of `self`. Integer division by zero is an error.
  kind: pointwise
  dtypes: numeric
  roles: {other: divisor}
  scalars: widen
  variants: [out, inplace, method]
  dispatch: Fmod
  derivatives:
    self: grad
    other: -grad * _trunc_divide(self, other)
  examples:
    - {self: [7, -7, 7], other: [3, 3, -3], result: [1, -1, 1]}
    - {self: [5.5, -5.5], other: [2.0, 2.0], result: [1.5, -1.5]}

- func: fmod.Scalar(Tensor self, Scalar other) -> Tensor
  inherits: fmod.Tensor
  examples:
    - {self: [7, -7], other: 3, result: [1, -1]}

- func: remainder.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The remainder of the division rounded down, as Python's `%`. It has the sign of `other`. Integer division by zero is an error.
  kind: pointwise
  dtypes: numeric
  roles: {other: divisor}
  scalars: widen
  variants: [out, inplace, method]
  dispatch: Remainder
  derivatives:
    self: grad
    other: -grad * floor_divide(self, other)
  operator: "%"
  examples:
    - {self: [7, -7, 7], other: [3, 3, -3], result: [1, 2, -2]}
    - {self: [5.5, -5.5], other: [2.0, 2.0], result: [1.5, 0.5]}

- func: remainder.Scalar(Tensor self, Scalar other) -> Tensor
  inherits: remainder.Tensor
  examples:
    - {self: [7, -7], other: 3, result: [1, 2]}

- func: pow.Tensor_Tensor(Tensor self, Tensor exponent) -> Tensor
  doc: "`self ** exponent`. For integers, a negative exponent gives 0 unless `self` is 1 or -1."
  kind: pointwise
  scalars: widen
  max_ulp: 4.5
  operator: "**"
  variants: [out, inplace, method]
  inplace_overload: Tensor
  dispatch: Pow
  derivatives:
    self: where(exponent == 0, 0, grad * (exponent * self ** (exponent - 1)))
    exponent: where((self == 0) & (exponent >= 0), 0, grad * (result * log(self)))
  examples:
    - {self: [2, -3, 5], exponent: [10, 3, 0], result: [1024, -27, 1]}
    - {self: [4.0, 2.0], exponent: [1.5, -1.0], result: [8.0, 0.5]}

- func: pow.Tensor_Scalar(Tensor self, Scalar exponent) -> Tensor
  doc: "`self ** exponent`. For integers, a negative exponent is an error."
  kind: pointwise
  check: no_negative_integer_power
  max_ulp: 4.5
  operator: "**"
  variants: [out, inplace, method]
  inplace_overload: Scalar
  dispatch: Pow
  derivatives:
    self: zeros_like(grad) if exponent == 0 else grad * (exponent * self ** (exponent - 1))
  examples:
    - {self: [2, -3], exponent: 3, result: [8, -27]}
    - {self: [4.0, 9.0], exponent: 0.5, result: [2.0, 3.0]}

- func: pow.Scalar(Scalar self, Tensor exponent) -> Tensor
  inherits: pow.Tensor_Tensor
  doc: "`self ** exponent`."
  dtypes: numeric
  variants: [out]
  examples:
    - {self: 2, exponent: [0, 3, 5], result: [1, 8, 32]}

- func: abs(Tensor self) -> Tensor
  doc: The absolute value of each element.
  kind: pointwise
  dtypes: numeric
  variants: [out, inplace, method]
  dispatch: Abs
  derivatives: {self: grad * sign(self)}
  aliases: [absolute]
  examples:
    - {self: [-2, 0, 3], result: [2, 0, 3]}
    - {self: [-1.5, -.inf], result: [1.5, .inf]}

- func: neg(Tensor self) -> Tensor
  doc: "`-self`."
  kind: pointwise
  dtypes: numeric
  operator: "-"
  variants: [out, inplace, method]
  dispatch: Neg
  derivatives: {self: -grad}
  aliases: [negative]
  examples:
    - {self: [-2, 0, 3], result: [2, 0, -3]}

- func: sign(Tensor self) -> Tensor
  doc: -1, 0 or 1, by the sign of each element. NaN gives 0.
  kind: pointwise
  variants: [out, inplace, method]
  dispatch: Sign
  derivatives: {self: 0}
  examples:
    - {self: [-2.5, 0.0, 3.0, .nan], result: [-1.0, 0.0, 1.0, 0.0]}

- func: signbit(Tensor self) -> Tensor
  doc: Whether the sign bit of each element is set.
  kind: pointwise
  result: bool
  variants: [out, method]
  dispatch: Signbit
  examples:
    - {self: [-2.0, -0.0, 0.0, 3.0], result: [true, true, false, false]}

- func: reciprocal(Tensor self) -> Tensor
  doc: "`1 / self`."
  kind: pointwise
  promote: int_to_float
  max_ulp: 0.5
  variants: [out, inplace, method]
  dispatch: Reciprocal
  derivatives: {self: -grad * result * result}
  examples:
    - {self: [2.0, -4.0, 0.0], result: [0.5, -0.25, .inf]}

- func: square(Tensor self) -> Tensor
  doc: "`self * self`."
  kind: pointwise
  dtypes: numeric
  variants: [out, inplace, method]
  dispatch: Square
  derivatives: {self: 2 * grad * self}
  examples:
    - {self: [-3, 4], result: [9, 16]}

- func: sqrt(Tensor self) -> Tensor
  doc: The square root of each element.
  kind: pointwise
  promote: int_to_float
  max_ulp: 0.5
  variants: [out, inplace, method]
  dispatch: Sqrt
  derivatives: {self: grad / (2 * result)}
  examples:
    - {self: [4.0, 2.0, -1.0], result: [2.0, 1.4142135, .nan]}

- func: rsqrt(Tensor self) -> Tensor
  doc: The reciprocal of the square root of each element.
  kind: pointwise
  promote: int_to_float
  max_ulp: 1.5
  variants: [out, inplace, method]
  dispatch: Rsqrt
  derivatives: {self: -0.5 * grad * result * result * result}
  examples:
    - {self: [4.0, 2.0, 0.0], result: [0.5, 0.70710677, .inf]}

- func: exp2(Tensor self) -> Tensor
  doc: 2 to the power of each element.
  kind: pointwise
  promote: int_to_float
  max_ulp: 1.5
  variants: [out, inplace, method]
  dispatch: Exp2
  derivatives: {self: grad * result * 0.6931471805599453}
  examples:
    - {self: [3.0, 0.5, -.inf], result: [8.0, 1.4142135, 0.0]}

- func: expm1(Tensor self) -> Tensor
  doc: "`exp(self) - 1`, accurate near 0."
  kind: pointwise
  promote: int_to_float
  max_ulp: 2.5
  variants: [out, inplace, method]
  dispatch: Expm1
  derivatives: {self: grad * exp(self)}
  examples:
    - {self: [1e-10, 1.0, -.inf], result: [1e-10, 1.7182819, -1.0]}

- func: log2(Tensor self) -> Tensor
  doc: The base 2 logarithm of each element.
  kind: pointwise
  promote: int_to_float
  max_ulp: 2
  variants: [out, inplace, method]
  dispatch: Log2
  derivatives: {self: grad / self * 1.4426950408889634}
  examples:
    - {self: [8.0, 10.0, 0.0], result: [3.0, 3.321928, -.inf]}

- func: log10(Tensor self) -> Tensor
  doc: The base 10 logarithm of each element.
  kind: pointwise
  promote: int_to_float
  max_ulp: 2
  variants: [out, inplace, method]
  dispatch: Log10
  derivatives: {self: grad / self * 0.4342944819032518}
  examples:
    - {self: [1000.0, 2.0, 0.0], result: [3.0, 0.30103, -.inf]}

- func: log1p(Tensor self) -> Tensor
  doc: "`log(1 + self)`, accurate near 0."
  kind: pointwise
  promote: int_to_float
  max_ulp: 1.5
  variants: [out, inplace, method]
  dispatch: Log1p
  derivatives: {self: grad / (1 + self)}
  examples:
    - {self: [1e-10, 1.0, -1.0], result: [1e-10, 0.6931472, -.inf]}

- func: sin(Tensor self) -> Tensor
  doc: The sine of each element.
  kind: pointwise
  promote: int_to_float
  max_ulp: 2.5
  variants: [out, inplace, method]
  dispatch: Sin
  derivatives: {self: grad * cos(self)}
  examples:
    - {self: [0.0, 1.0], result: [0.0, 0.84147096]}

- func: cos(Tensor self) -> Tensor
  doc: The cosine of each element.
  kind: pointwise
  promote: int_to_float
  max_ulp: 2.5
  variants: [out, inplace, method]
  dispatch: Cos
  derivatives: {self: -grad * sin(self)}
  examples:
    - {self: [0.0, 1.0], result: [1.0, 0.5403023]}

- func: tan(Tensor self) -> Tensor
  doc: The tangent of each element.
  kind: pointwise
  promote: int_to_float
  max_ulp: 4.5
  variants: [out, inplace, method]
  dispatch: Tan
  derivatives: {self: grad * (1 + result * result)}
  examples:
    - {self: [0.0, 1.0], result: [0.0, 1.5574077]}

- func: asin(Tensor self) -> Tensor
  doc: The inverse sine of each element.
  kind: pointwise
  promote: int_to_float
  max_ulp: 2.5
  variants: [out, inplace, method]
  dispatch: Asin
  derivatives: {self: grad * rsqrt((1 - self) * (1 + self))}
  aliases: [arcsin]
  examples:
    - {self: [0.5, -1.0, 2.0], result: [0.5235988, -1.5707964, .nan]}

- func: acos(Tensor self) -> Tensor
  doc: The inverse cosine of each element.
  kind: pointwise
  promote: int_to_float
  max_ulp: 2.5
  variants: [out, inplace, method]
  dispatch: Acos
  derivatives: {self: -grad * rsqrt((1 - self) * (1 + self))}
  aliases: [arccos]
  examples:
    - {self: [0.5, -1.0, 2.0], result: [1.0471976, 3.1415927, .nan]}

- func: atan(Tensor self) -> Tensor
  doc: The inverse tangent of each element.
  kind: pointwise
  promote: int_to_float
  max_ulp: 2.5
  variants: [out, inplace, method]
  dispatch: Atan
  derivatives: {self: grad / (1 + self * self)}
  aliases: [arctan]
  examples:
    - {self: [1.0, -.inf], result: [0.7853982, -1.5707964]}

- func: sinh(Tensor self) -> Tensor
  doc: The hyperbolic sine of each element.
  kind: pointwise
  promote: int_to_float
  max_ulp: 3
  variants: [out, inplace, method]
  dispatch: Sinh
  derivatives: {self: grad * cosh(self)}
  examples:
    - {self: [0.0, -1.0], result: [0.0, -1.1752012]}

- func: cosh(Tensor self) -> Tensor
  doc: The hyperbolic cosine of each element.
  kind: pointwise
  promote: int_to_float
  max_ulp: 2
  variants: [out, inplace, method]
  dispatch: Cosh
  derivatives: {self: grad * sinh(self)}
  examples:
    - {self: [0.0, -1.0], result: [1.0, 1.5430807]}

- func: tanh(Tensor self) -> Tensor
  doc: The hyperbolic tangent of each element.
  kind: pointwise
  promote: int_to_float
  max_ulp: 3
  variants: [out, inplace, method]
  dispatch: Tanh
  derivatives: {self: grad * (1 - result * result)}
  module: nn.functional
  examples:
    - {self: [0.0, -1.0, .inf], result: [0.0, -0.7615942, 1.0]}

- func: asinh(Tensor self) -> Tensor
  doc: The inverse hyperbolic sine of each element.
  kind: pointwise
  promote: int_to_float
  max_ulp: 2
  variants: [out, inplace, method]
  dispatch: Asinh
  derivatives:
    self: grad / hypot(self, 1)
  examples:
    - {self: [0.0, -1.0], result: [0.0, -0.8813736]}

- func: acosh(Tensor self) -> Tensor
  doc: The inverse hyperbolic cosine of each element.
  kind: pointwise
  promote: int_to_float
  max_ulp: 2.5
  variants: [out, inplace, method]
  dispatch: Acosh
  derivatives: {self: grad * rsqrt(self - 1) * rsqrt(self + 1)}
  examples:
    - {self: [1.0, 2.0, 0.0], result: [0.0, 1.316958, .nan]}

- func: atanh(Tensor self) -> Tensor
  doc: The inverse hyperbolic tangent of each element.
  kind: pointwise
  promote: int_to_float
  max_ulp: 2.5
  variants: [out, inplace, method]
  dispatch: Atanh
  derivatives: {self: grad / ((1 - self) * (1 + self))}
  examples:
    - {self: [0.5, -1.0, 2.0], result: [0.54930615, -.inf, .nan]}

- func: erf(Tensor self) -> Tensor
  doc: The error function of each element.
  kind: pointwise
  promote: int_to_float
  max_ulp: 2
  variants: [out, inplace, method]
  dispatch: Erf
  derivatives: {self: grad * exp(-self * self) * 1.1283791670955126}
  examples:
    - {self: [0.0, 0.5, -2.0], result: [0.0, 0.5204999, -0.9953223]}

- func: erfc(Tensor self) -> Tensor
  doc: "`1 - erf(self)`, accurate where that is tiny."
  kind: pointwise
  promote: int_to_float
  max_ulp: 5.5
  variants: [out, inplace, method]
  dispatch: Erfc
  derivatives: {self: grad * exp(-self * self) * -1.1283791670955126}
  examples:
    - {self: [0.0, 0.5, -2.0], result: [1.0, 0.47950011, 1.9953222]}

- func: sigmoid(Tensor self) -> Tensor
  doc: "`1 / (1 + exp(-self))`."
  kind: pointwise
  promote: int_to_float
  max_ulp: 3
  variants: [out, inplace, method]
  dispatch: Sigmoid
  derivatives: {self: grad * result * (1 - result)}
  module: nn.functional
  examples:
    - {self: [0.0, 2.0, -.inf], result: [0.5, 0.8807971, 0.0]}

- func: atan2(Tensor self, Tensor other) -> Tensor
  doc: The angle of the point with x `other` and y `self`, from -pi to pi.
  kind: pointwise
  promote: int_to_float
  max_ulp: 3.5
  variants: [out, inplace, method]
  dispatch: Atan2
  derivatives:
    let:
      radius: hypot(self, other)
    self: where(radius == 0, 0, grad * (other / radius) / radius)
    other: where(radius == 0, 0, -grad * (self / radius) / radius)
  aliases: [arctan2]
  examples:
    - {self: [1.0, 1.0, -1.0], other: [1.0, -1.0, 0.0], result: [0.7853982, 2.3561945, -1.5707964]}

- func: hypot(Tensor self, Tensor other) -> Tensor
  doc: "`sqrt(self ** 2 + other ** 2)`, without overflow."
  kind: pointwise
  dtypes: floating
  max_ulp: 3.5
  variants: [out, inplace, method]
  dispatch: Hypot
  derivatives:
    self: where(result == 0, 0, grad * (self / result))
    other: where(result == 0, 0, grad * (other / result))
  examples:
    - {self: [3.0, 5.0], other: [4.0, -12.0], result: [5.0, 13.0]}

- func: logaddexp(Tensor self, Tensor other) -> Tensor
  doc: "`log(exp(self) + exp(other))`, without overflow. For a result between -1 and 1, the error is in ULP of 1."
  kind: pointwise
  dtypes: floating
  max_ulp: 1.5
  variants: [out, method]
  dispatch: Logaddexp
  derivatives:
    let:
      gap: where(isinf(self) & (self == other), 0, self - other)
    self: grad * sigmoid(gap)
    other: grad * sigmoid(-gap)
  examples:
    - {self: [0.0, 1000.0, -.inf], other: [0.0, 1000.0, -.inf], result: [0.6931472, 1000.6932, -.inf]}

- func: ceil(Tensor self) -> Tensor
  doc: The least integer that is not below each element.
  kind: pointwise
  dtypes: numeric
  variants: [out, inplace, method]
  dispatch: Ceil
  derivatives: {self: 0}
  examples:
    - {self: [1.5, -1.5, 2.0], result: [2.0, -1.0, 2.0]}

- func: round(Tensor self) -> Tensor
  doc: The nearest integer to each element; a tie goes to the even one.
  kind: pointwise
  dtypes: numeric
  variants: [out, inplace, method]
  dispatch: Round
  derivatives: {self: 0}
  examples:
    - {self: [0.5, 1.5, 2.5, -2.75], result: [0.0, 2.0, 2.0, -3.0]}

- func: round.decimals(Tensor self, *, int decimals) -> Tensor
  doc: Each element rounded to that many decimal places, which may be negative.
  kind: decomposition
  dtypes: floating
  variants: [out, inplace, method]
  examples:
    - {self: [1.26, -0.374], decimals: 1, result: [1.3, -0.4]}
    - {self: [1260.0, 49.0], decimals: -2, result: [1300.0, 0.0]}

- func: trunc(Tensor self) -> Tensor
  doc: Each element rounded toward zero.
  kind: pointwise
  dtypes: numeric
  variants: [out, inplace, method]
  dispatch: Trunc
  derivatives: {self: 0}
  examples:
    - {self: [1.75, -1.75], result: [1.0, -1.0]}

- func: frac(Tensor self) -> Tensor
  doc: "`self - trunc(self)`."
  kind: pointwise
  dtypes: floating
  variants: [out, inplace, method]
  dispatch: Frac
  derivatives: {self: grad}
  examples:
    - {self: [1.75, -1.75], result: [0.75, -0.75]}

- func: isnan(Tensor self) -> Tensor
  doc: Whether each element is NaN.
  kind: pointwise
  result: bool
  variants: [out, method]
  dispatch: IsNan
  examples:
    - {self: [1.0, .inf, -.inf, .nan], result: [false, false, false, true]}

- func: isinf(Tensor self) -> Tensor
  doc: Whether each element is infinite.
  kind: pointwise
  result: bool
  variants: [out, method]
  dispatch: IsInf
  examples:
    - {self: [1.0, .inf, -.inf, .nan], result: [false, true, true, false]}

- func: isfinite(Tensor self) -> Tensor
  doc: Whether each element is neither infinite nor NaN.
  kind: pointwise
  result: bool
  variants: [out, method]
  dispatch: IsFinite
  examples:
    - {self: [1.0, .inf, -.inf, .nan], result: [true, false, false, false]}

- func: nan_to_num(Tensor self, float? nan=None, float? posinf=None, float? neginf=None) -> Tensor
  doc: Replaces NaN and the infinities; by default with 0 and the dtype's finite limits.
  kind: pointwise
  roles: {nan: value, posinf: value, neginf: value}
  absent: {nan: zero, posinf: highest_finite, neginf: lowest_finite}
  variants: [out, inplace, method]
  dispatch: NanToNum
  derivatives:
    self: where(isfinite(self), grad, 0)
  examples:
    - {self: [1.0, .inf, -.inf, .nan], nan: 2.0, posinf: 9.0, neginf: 7.0, result: [1.0, 9.0, 7.0, 2.0]}
    - {self: [1.0, .nan], result: [1.0, 0.0]}

- func: relu(Tensor self) -> Tensor
  doc: 0 for a negative element, and otherwise the element.
  kind: pointwise
  dtypes: numeric
  variants: [out, inplace, method]
  dispatch: Relu
  derivatives:
    self: where(result <= 0, 0, grad)
  module: nn.functional
  examples:
    - {self: [-1.0, 2.0, .nan], result: [0.0, 2.0, .nan]}

- func: gelu(Tensor self, *, str approximate='none') -> Tensor
  doc: "`self * Phi(self)`, where Phi is the normal distribution function. With `approximate='tanh'`, Phi(x) is `(1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x ** 3))) / 2`."
  kind: pointwise
  dtypes: floating
  cases: {approximate: {tanh: _gelu_tanh}}
  max_ulp: 10
  variants: [out, inplace]
  dispatch: Gelu
  derivatives:
    let:
      below: 0.5 * erfc(self * -0.7071067811865476)
      bell: exp(-0.5 * self * self)
    self: grad * addcmul(below, self, bell, value=0.3989422804014327)
  module: nn.functional
  examples:
    - {self: [-1.0, 0.0, 2.0], result: [-0.15865526, 0.0, 1.9544997]}
    - {self: [-1.0, 0.0, 2.0], approximate: tanh, result: [-0.15880801, 0.0, 1.9545977]}

- func: _gelu_tanh(Tensor self) -> Tensor
  doc: What `gelu` does for `approximate='tanh'`.
  kind: pointwise
  dtypes: floating
  max_ulp: 4
  variants: [out, inplace]
  dispatch: GeluTanh
  rewrites:
    - let:
        cube: [self ** 3, self * self * self]
        gate: 1 + tanh(0.7978845608028654 * (self + 0.044715 * cube))
      match: [0.5 * self * gate, self * (0.5 * gate)]
  derivatives:
    let:
      near: clamp(self, -50, 50)
      gate: sigmoid(near * (1.5957691216057308 + 0.07135481627260025 * near * near))
    self: grad * gate * (1 + (1 - gate) * near * (1.5957691216057308 + 0.21406444881780073 * near * near))
  examples:
    - {self: [-1.0, 0.0, 2.0], result: [-0.15880801, 0.0, 1.9545977]}

- func: silu(Tensor self) -> Tensor
  doc: "`self * sigmoid(self)`."
  kind: pointwise
  dtypes: floating
  max_ulp: 4
  variants: [out, inplace]
  dispatch: Silu
  derivatives:
    let:
      gate: sigmoid(self)
    self: grad * gate * (1 + self * (1 - gate))
  module: nn.functional
  examples:
    - {self: [-1.0, 0.0, 2.0], result: [-0.26894143, 0.0, 1.7615942]}

- func: elu(Tensor self, Scalar alpha=1, Scalar scale=1, Scalar input_scale=1) -> Tensor
  doc: "`scale * self` where `self` is positive, and `scale * alpha * expm1(input_scale * self)` elsewhere. The error bound is for the defaults."
  kind: pointwise
  dtypes: floating
  roles: {alpha: parameter, scale: parameter, input_scale: parameter}
  max_ulp: 2.5
  variants: [out, inplace]
  dispatch: Elu
  derivatives:
    self: where(self > 0, grad * scale, grad * exp(self * input_scale) * (scale * alpha * input_scale))
  module: nn.functional
  examples:
    - {self: [-1.0, 0.0, 2.0], result: [-0.63212055, 0.0, 2.0]}
    - {self: [-1.0, 0.0, 2.0], alpha: 2, scale: 3, input_scale: 0.5, result: [-2.360816, 0.0, 6.0]}

- func: leaky_relu(Tensor self, Scalar negative_slope=0.01) -> Tensor
  doc: "`self` where it is positive, and `negative_slope * self` elsewhere."
  kind: pointwise
  dtypes: floating
  roles: {negative_slope: parameter}
  variants: [out, inplace]
  dispatch: LeakyRelu
  derivatives:
    self: where(self > 0, grad, grad * negative_slope)
  module: nn.functional
  examples:
    - {self: [-1.0, 0.0, 2.0], negative_slope: 0.25, result: [-0.25, 0.0, 2.0]}

- func: hardtanh(Tensor self, Scalar min_val=-1, Scalar max_val=1) -> Tensor
  doc: "`clamp`, with the bounds cast to the dtype of `self`."
  kind: pointwise
  dtypes: numeric
  roles: {min_val: value, max_val: value}
  variants: [out, inplace]
  dispatch: Clamp
  derivatives:
    self: where((self <= min_val) | (self >= max_val), 0, grad)
  module: nn.functional
  examples:
    - {self: [-2.0, 0.5, 2.0], result: [-1.0, 0.5, 1.0]}
    - {self: [-1, 3, 7], min_val: 0, max_val: 6, result: [0, 3, 6]}

- func: softplus(Tensor self, Scalar beta=1, Scalar threshold=20) -> Tensor
  doc: "`log(1 + exp(beta * self)) / beta`, or `self` where `beta * self` is above `threshold`. The error bound is for the defaults."
  kind: pointwise
  dtypes: floating
  roles: {beta: parameter, threshold: parameter}
  max_ulp: 2
  variants: [out]
  dispatch: Softplus
  derivatives:
    self: where(self * beta > threshold, grad, grad * sigmoid(self * beta))
  module: nn.functional
  examples:
    - {self: [-1.0, 0.0, 2.0], result: [0.3132617, 0.6931472, 2.126928]}
    - {self: [-1.0, 0.0, 2.0], beta: 2, threshold: 3, result: [0.06346401, 0.3465736, 2.0]}

- func: hardsigmoid(Tensor self) -> Tensor
  doc: "`clamp((self + 3) / 6, 0, 1)`."
  kind: pointwise
  dtypes: floating
  max_ulp: 2
  variants: [out, inplace]
  dispatch: Hardsigmoid
  derivatives:
    self: where(abs(self) < 3, grad / 6, 0)
  module: nn.functional
  examples:
    - {self: [-4.0, -1.5, 0.0, 1.5, 4.0], result: [0.0, 0.25, 0.5, 0.75, 1.0]}

- func: hardswish(Tensor self) -> Tensor
  doc: "`self * hardsigmoid(self)`."
  kind: pointwise
  dtypes: floating
  max_ulp: 3
  variants: [out, inplace]
  dispatch: Hardswish
  derivatives:
    self: where(self <= -3, 0, where(self >= 3, grad, grad * (self / 3 + 0.5)))
  module: nn.functional
  examples:
    - {self: [-4.0, -1.5, 0.0, 1.5, 4.0], result: [0.0, -0.375, 0.0, 1.125, 4.0]}

- func: mish(Tensor self) -> Tensor
  doc: "`self * tanh(softplus(self))`."
  kind: pointwise
  dtypes: floating
  max_ulp: 5
  variants: [out, inplace]
  dispatch: Mish
  derivatives:
    let:
      gate: tanh(softplus(self))
    self: grad * (gate + self * sigmoid(self) * (1 - gate * gate))
  module: nn.functional
  examples:
    - {self: [-1.0, 0.0, 2.0], result: [-0.30340147, 0.0, 1.943959]}

- func: _prelu_kernel(Tensor self, Tensor weight) -> Tensor
  doc: "`leaky_relu` with a tensor of slopes."
  kind: pointwise
  dtypes: floating
  variants: [out]
  dispatch: LeakyRelu
  derivatives:
    self: where(self > 0, grad, grad * weight)
    weight: where(self > 0, 0, grad * self)
  examples:
    - {self: [-2.0, 3.0], weight: [0.25, 0.5], result: [-0.5, 3.0]}

- func: maximum(Tensor self, Tensor other) -> Tensor
  doc: The larger of each pair. NaN wins, and +0 is larger than -0.
  kind: pointwise
  variants: [out, method]
  dispatch: Maximum
  serves: running_maximum
  derivatives:
    let:
      share: where(self == other, grad / 2, grad)
    self: where(self < other, 0, share)
    other: where(self > other, 0, share)
  examples:
    - {self: [1.0, 5.0, .nan], other: [3.0, 2.0, 0.0], result: [3.0, 5.0, .nan]}

- func: minimum(Tensor self, Tensor other) -> Tensor
  doc: The smaller of each pair. NaN wins, and -0 is smaller than +0.
  kind: pointwise
  variants: [out, method]
  dispatch: Minimum
  derivatives:
    let:
      share: where(self == other, grad / 2, grad)
    self: where(self > other, 0, share)
    other: where(self < other, 0, share)
  examples:
    - {self: [1.0, 5.0, .nan], other: [3.0, 2.0, 0.0], result: [1.0, 2.0, .nan]}

- func: max.other(Tensor self, Tensor other) -> Tensor
  inherits: maximum
  examples:
    - {self: [1, 5], other: [3, 2], result: [3, 5]}

- func: min.other(Tensor self, Tensor other) -> Tensor
  inherits: minimum
  examples:
    - {self: [1, 5], other: [3, 2], result: [1, 2]}

- func: ne.Tensor(Tensor self, Tensor other) -> Tensor
  doc: "`self != other`."
  kind: pointwise
  result: bool
  scalars: compare
  variants: [out, inplace, method]
  dispatch: NotEqual
  operator: "!="
  examples:
    - {self: [1.0, 2.0, 3.0, .nan], other: [2.0, 2.0, 2.0, .nan], result: [true, false, true, true]}

- func: ne.Scalar(Tensor self, Scalar other) -> Tensor
  inherits: ne.Tensor
  examples:
    - {self: [1, 2, 3], other: 2, result: [true, false, true]}

- func: le.Tensor(Tensor self, Tensor other) -> Tensor
  doc: "`self <= other`."
  kind: pointwise
  result: bool
  scalars: compare
  variants: [out, inplace, method]
  dispatch: LessEqual
  operator: "<="
  examples:
    - {self: [1.0, 2.0, 3.0, .nan], other: [2.0, 2.0, 2.0, .nan], result: [true, true, false, false]}

- func: le.Scalar(Tensor self, Scalar other) -> Tensor
  inherits: le.Tensor
  examples:
    - {self: [1, 2, 3], other: 2, result: [true, true, false]}

- func: gt.Tensor(Tensor self, Tensor other) -> Tensor
  doc: "`self > other`."
  kind: pointwise
  result: bool
  scalars: compare
  variants: [out, inplace, method]
  dispatch: Greater
  operator: ">"
  examples:
    - {self: [1.0, 2.0, 3.0, .nan], other: [2.0, 2.0, 2.0, .nan], result: [false, false, true, false]}

- func: gt.Scalar(Tensor self, Scalar other) -> Tensor
  inherits: gt.Tensor
  examples:
    - {self: [1, 2, 3], other: 2, result: [false, false, true]}

- func: ge.Tensor(Tensor self, Tensor other) -> Tensor
  doc: "`self >= other`."
  kind: pointwise
  result: bool
  scalars: compare
  variants: [out, inplace, method]
  dispatch: GreaterEqual
  operator: ">="
  examples:
    - {self: [1.0, 2.0, 3.0, .nan], other: [2.0, 2.0, 2.0, .nan], result: [false, true, true, false]}

- func: ge.Scalar(Tensor self, Scalar other) -> Tensor
  inherits: ge.Tensor
  examples:
    - {self: [1, 2, 3], other: 2, result: [false, true, true]}

- func: logical_not(Tensor self) -> Tensor
  doc: Whether each element is zero.
  kind: pointwise
  result: bool
  variants: [out, inplace, method]
  dispatch: LogicalNot
  examples:
    - {self: [0, 2], result: [true, false]}

- func: logical_and(Tensor self, Tensor other) -> Tensor
  doc: Whether both elements are non-zero.
  kind: pointwise
  result: bool
  scalars: compare
  variants: [out, inplace, method]
  dispatch: LogicalAnd
  examples:
    - {self: [0, 0, 2, -1], other: [0, 3, 0, 4], result: [false, false, false, true]}

- func: logical_or(Tensor self, Tensor other) -> Tensor
  doc: Whether either element is non-zero.
  kind: pointwise
  result: bool
  scalars: compare
  variants: [out, inplace, method]
  dispatch: LogicalOr
  examples:
    - {self: [0, 0, 2, -1], other: [0, 3, 0, 4], result: [false, true, true, true]}

- func: logical_xor(Tensor self, Tensor other) -> Tensor
  doc: Whether exactly one of the elements is non-zero.
  kind: pointwise
  result: bool
  scalars: compare
  variants: [out, inplace, method]
  dispatch: LogicalXor
  examples:
    - {self: [0, 0, 2, -1], other: [0, 3, 0, 4], result: [false, true, true, false]}

- func: bitwise_not(Tensor self) -> Tensor
  doc: "`~self`; for bools, the logical not."
  kind: pointwise
  dtypes: [bool, integral]
  variants: [out, inplace, method]
  dispatch: BitwiseNot
  operator: "~"
  examples:
    - {self: [0, 5], result: [-1, -6]}
    - {self: [true, false], result: [false, true]}

- func: bitwise_and.Tensor(Tensor self, Tensor other) -> Tensor
  doc: "`self & other`."
  kind: pointwise
  dtypes: [bool, integral]
  scalars: wrap
  variants: [out, inplace, method]
  dispatch: BitwiseAnd
  operator: "&"
  examples:
    - {self: [12, -1], other: [10, 5], result: [8, 5]}

- func: bitwise_and.Scalar(Tensor self, Scalar other) -> Tensor
  inherits: bitwise_and.Tensor
  examples:
    - {self: [12, -1], other: 10, result: [8, 10]}

- func: bitwise_or.Tensor(Tensor self, Tensor other) -> Tensor
  doc: "`self | other`."
  kind: pointwise
  dtypes: [bool, integral]
  scalars: wrap
  variants: [out, inplace, method]
  dispatch: BitwiseOr
  operator: "|"
  examples:
    - {self: [12, -1], other: [10, 5], result: [14, -1]}

- func: bitwise_or.Scalar(Tensor self, Scalar other) -> Tensor
  inherits: bitwise_or.Tensor
  examples:
    - {self: [12, -1], other: 10, result: [14, -1]}

- func: bitwise_xor.Tensor(Tensor self, Tensor other) -> Tensor
  doc: "`self ^ other`."
  kind: pointwise
  dtypes: [bool, integral]
  scalars: wrap
  variants: [out, inplace, method]
  dispatch: BitwiseXor
  operator: "^"
  examples:
    - {self: [12, -1], other: [10, 5], result: [6, -6]}

- func: bitwise_xor.Scalar(Tensor self, Scalar other) -> Tensor
  inherits: bitwise_xor.Tensor
  examples:
    - {self: [12, -1], other: 10, result: [6, -11]}

- func: bitwise_left_shift.Tensor(Tensor self, Tensor other) -> Tensor
  doc: "`self << other`. A count that is negative, or at least the width, gives 0."
  kind: pointwise
  dtypes: integral
  scalars: widen
  variants: [out, inplace, method]
  dispatch: LeftShift
  operator: "<<"
  examples:
    - {self: [1, -3, 1], other: [4, 1, 64], result: [16, -6, 0]}

- func: bitwise_left_shift.Tensor_Scalar(Tensor self, Scalar other) -> Tensor
  inherits: bitwise_left_shift.Tensor
  examples:
    - {self: [4, -9], other: 2, result: [16, -36]}

- func: bitwise_right_shift.Tensor(Tensor self, Tensor other) -> Tensor
  doc: "`self >> other`, keeping the sign. A count that is negative, or at least the width, gives 0 or -1."
  kind: pointwise
  dtypes: integral
  scalars: widen
  variants: [out, inplace, method]
  dispatch: RightShift
  operator: ">>"
  examples:
    - {self: [16, -7, -7], other: [2, 1, 64], result: [4, -4, -1]}

- func: bitwise_right_shift.Tensor_Scalar(Tensor self, Scalar other) -> Tensor
  inherits: bitwise_right_shift.Tensor
  examples:
    - {self: [4, -9], other: 2, result: [1, -3]}

- func: clamp(Tensor self, Scalar? min=None, Scalar? max=None) -> Tensor
  doc: Each element raised to `min`, then lowered to `max`. One of the two may be None. NaN in any of the three gives NaN.
  kind: pointwise
  dtypes: numeric
  absent: {min: lowest, max: highest}
  check: has_a_bound
  variants: [out, inplace, method]
  dispatch: Clamp
  derivatives:
    let:
      unclipped: grad if max is None else where(self < max, grad, 0)
    self: unclipped if min is None else where(self > min, unclipped, 0)
  aliases: [clip]
  examples:
    - {self: [1, 5, 9], min: 2, max: 6, result: [2, 5, 6]}
    - {self: [-1.0, 3.0, .nan], max: 2.5, result: [-1.0, 2.5, .nan]}

- func: clamp.Tensor(Tensor self, Tensor? min=None, Tensor? max=None) -> Tensor
  doc: Each element raised to `min`, then lowered to `max`. One of the two may be None. NaN in any of the three gives NaN.
  kind: pointwise
  absent: {min: lowest, max: highest}
  check: has_a_bound
  variants: [out, inplace, method]
  dispatch: Clamp
  derivatives:
    let:
      raised: self if min is None else maximum(self, min)
      unclipped: grad if max is None else where(raised < max, grad, where(raised == max, grad / 2, 0))
      own: unclipped if min is None else where(self > min, unclipped, where(self == min, unclipped / 2, 0))
    self: own
    min: where(self > min, 0, unclipped - own)
    max: where(raised < max, 0, grad - unclipped)
  examples:
    - {self: [1, 5, 9], min: [2, 2, 2], max: [8, 4, 8], result: [2, 4, 8]}
    - {self: [1, 5], min: [3, 3], result: [3, 5]}

- func: clamp_min(Tensor self, Scalar min) -> Tensor
  doc: Each element raised to `min`. NaN in either gives NaN.
  kind: pointwise
  dtypes: numeric
  variants: [out, inplace, method]
  dispatch: Maximum
  derivatives:
    self: where(self > min, grad, 0)
  examples:
    - {self: [1, 5, 9], min: 4, result: [4, 5, 9]}

- func: clamp_min.Tensor(Tensor self, Tensor min) -> Tensor
  inherits: clamp_min
  dtypes: all
  derivatives:
    let:
      own: where(self > min, grad, where(self == min, grad / 2, 0))
    self: own
    min: grad - own
  examples:
    - {self: [1, 5, 9], min: [2, 4, 8], result: [2, 5, 9]}

- func: clamp_max(Tensor self, Scalar max) -> Tensor
  doc: Each element lowered to `max`. NaN in either gives NaN.
  kind: pointwise
  dtypes: numeric
  variants: [out, inplace, method]
  dispatch: Minimum
  derivatives:
    self: where(self < max, grad, 0)
  examples:
    - {self: [1, 5, 9], max: 4, result: [1, 4, 4]}

- func: clamp_max.Tensor(Tensor self, Tensor max) -> Tensor
  inherits: clamp_max
  dtypes: all
  derivatives:
    let:
      own: where(self < max, grad, where(self == max, grad / 2, 0))
    self: own
    max: grad - own
  examples:
    - {self: [1, 5, 9], max: [2, 4, 8], result: [1, 4, 8]}

- func: masked_fill.Scalar(Tensor self, Tensor mask, Scalar value) -> Tensor
  doc: "`value` where `mask` is true, and `self` elsewhere."
  kind: pointwise
  roles: {mask: mask, value: value}
  variants: [out, inplace, method]
  dispatch: MaskedFill
  derivatives:
    self: where(mask, 0, grad)
  examples:
    - {self: [[1, 2], [3, 4]], mask: [true, false], value: 9, result: [[9, 2], [9, 4]]}

- func: masked_fill.Tensor(Tensor self, Tensor mask, Tensor value) -> Tensor
  doc: "`value`, which has no dims, where `mask` is true, and `self` elsewhere."
  kind: decomposition
  variants: [out, inplace, method]
  examples:
    - {self: [1.0, 5.0, 2.0], mask: [true, false, true], value: 7.0, result: [7.0, 5.0, 7.0]}

- func: lerp.Scalar(Tensor self, Tensor end, Scalar weight) -> Tensor
  doc: "`self + weight * (end - self)`."
  kind: pointwise
  dtypes: floating
  roles: {weight: parameter}
  variants: [out, inplace, method]
  dispatch: Lerp
  derivatives: {self: grad * (1 - weight), end: grad * weight}
  examples:
    - {self: [0.0, 10.0], end: [4.0, 2.0], weight: 0.25, result: [1.0, 8.0]}
    - {self: [0.0, 10.0], end: [4.0, 2.0], weight: 0.75, result: [3.0, 4.0]}

- func: lerp.Tensor(Tensor self, Tensor end, Tensor weight) -> Tensor
  inherits: lerp.Scalar
  roles: {}
  derivatives: {self: grad * (1 - weight), end: grad * weight, weight: grad * (end - self)}
  examples:
    - {self: [0.0, 2.0], end: [4.0, 10.0], weight: [0.25, 0.75], result: [1.0, 8.0]}

- func: addcmul(Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1) -> Tensor
  doc: "`self + value * tensor1 * tensor2`."
  kind: pointwise
  dtypes: numeric
  roles: {value: parameter}
  variants: [out, inplace, method]
  dispatch: Addcmul
  derivatives: {self: grad, tensor1: grad * tensor2 * value, tensor2: grad * tensor1 * value}
  examples:
    - {self: [1, 2], tensor1: [3, 4], tensor2: [5, 6], value: 2, result: [31, 50]}

- func: addcdiv(Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1) -> Tensor
  doc: "`self + value * tensor1 / tensor2`. One of `tensor1` and `tensor2` must be floating."
  kind: pointwise
  dtypes: floating
  roles: {value: parameter}
  check: floating_quotient
  variants: [out, inplace, method]
  dispatch: Addcdiv
  derivatives:
    self: grad
    tensor1: grad / tensor2 * value
    tensor2: grad * (tensor1 / tensor2) / tensor2 * -value
  examples:
    - {self: [1.0, 2.0], tensor1: [3.0, 4.0], tensor2: [2.0, 8.0], value: 2, result: [4.0, 3.0]}

- func: isclose(Tensor self, Tensor other, float rtol=1e-05, float atol=1e-08, bool equal_nan=False) -> Tensor
  doc: Whether the two are equal, or finite and at most `atol + rtol * abs(other)` apart.
  kind: decomposition
  variants: [method]
  examples:
    - {self: [1.0, 2.0, .nan, .inf], other: [1.000001, 2.1, .nan, .inf], result: [true, false, false, true]}

- func: allclose(Tensor self, Tensor other, float rtol=1e-05, float atol=1e-08, bool equal_nan=False) -> bool
  doc: Whether `isclose` holds everywhere.
  kind: decomposition
  variants: [method]
  examples:
    - {self: [1.0, 2.0], other: [1.000001, 2.0], result: true}
    - {self: [1.0, 2.0], other: [1.0, 2.1], result: false}

- func: equal(Tensor self, Tensor other) -> bool
  doc: Whether the two have one shape, and equal elements.
  kind: decomposition
  variants: [method]
  examples:
    - {self: [1, 2], other: [1, 2], result: true}
    - {self: [1, 1], other: [1], result: false}

# ---------------------------------------------------------------- reductions

- func: sum(Tensor self, *, ScalarType? dtype=None) -> Tensor
  doc: The sum of all elements.
  kind: reduction
  promote: int_to_int64
  variants: [out, method]
  dispatch: Sum
  derivatives: {self: grad}
  examples:
    - {self: [[1, 2], [3, 4]], result: 10}

- func: sum.dim_IntList(Tensor self, int[1]? dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  inherits: sum
  doc: The sum over `dim`, in one pass whatever the set of dims. None or `[]` means all dims.
  examples:
    - {self: [[1, 2], [3, 4]], dim: [0], result: [4, 6]}
    - {self: [[1.0, 2.0], [3.0, 4.0]], dim: [-1], keepdim: true, result: [[3.0], [7.0]]}

- func: mean(Tensor self, *, ScalarType? dtype=None) -> Tensor
  doc: The mean of all elements. It is finite when they are.
  kind: reduction
  dtypes: floating
  variants: [out, method]
  dispatch: Mean
  derivatives:
    self: grad / (self.numel() // max(result.numel(), 1))
  examples:
    - {self: [1.0, 2.0, 6.0], result: 3.0}

- func: mean.dim(Tensor self, int[1]? dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  inherits: mean
  doc: The mean over `dim`. None or `[]` means all dims.
  examples:
    - {self: [[1.0, 2.0], [3.0, 6.0]], dim: [1], result: [1.5, 4.5]}

- func: sum_to_size(Tensor self, SymInt[] size) -> Tensor
  doc: The sum over the dims along which `size` would be broadcast to the shape of `self`.
  kind: composite
  traits: [same_size_is_identity]
  variants: [out, method]
  dispatch: sum_to_size
  sizes: size
  serves: undo_broadcast
  derivatives:
    self: expand(grad, self.shape)
  examples:
    - {self: [[1.0, 2.0], [3.0, 4.0]], size: [2], result: [4.0, 6.0]}
    - {self: [[1.0, 2.0], [3.0, 4.0]], size: [2, 1], result: [[3.0], [7.0]]}

- func: amax(Tensor self, int[1] dim=[], bool keepdim=False) -> Tensor
  doc: The maximum over `dim`; NaN if there is one. `[]` means all dims.
  kind: reduction
  traits: [needs_elements]
  variants: [out, method]
  dispatch: Max
  derivatives: &ties_along_dims
    let:
      ties: (self == result) | isnan(self)
    self: where(ties, grad / sum(ties, dim, True), 0)
  examples:
    - {self: [[1, 7], [3, 4]], dim: [0], result: [3, 7]}
    - {self: [1.0, .nan, 2.0], result: .nan}

- func: argmax(Tensor self, int? dim=None, bool keepdim=False) -> Tensor
  doc: The index of the first maximum along `dim`, or in the flattened tensor. NaN is largest.
  kind: reduction
  result: int64
  traits: [needs_elements]
  variants: [out, method]
  dispatch: ArgMax
  examples:
    - {self: [[1, 7, 7], [9, 4, 2]], dim: 1, result: [1, 0]}
    - {self: [[1.0, .inf], [.nan, 4.0]], result: 2}

- func: logsumexp(Tensor self, int[1] dim, bool keepdim=False) -> Tensor
  doc: "`log(sum(exp(self)))` over `dim`, in one pass and without overflow."
  kind: reduction
  promote: int_to_float
  variants: [out, method]
  dispatch: LogSumExp
  derivatives: {self: grad * exp(self - result)}
  examples:
    - {self: [[0.0, 0.0], [1000.0, 1000.0]], dim: [1], result: [0.6931472, 1000.6932]}

- func: nansum(Tensor self, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  doc: The sum over `dim`, with NaN as 0. None or `[]` means all dims.
  kind: reduction
  promote: int_to_int64
  variants: [out, method]
  dispatch: NanSum
  derivatives:
    self: where(isnan(self), 0, grad)
  examples:
    - {self: [[1.0, .nan], [3.0, 4.0]], dim: [0], result: [4.0, 4.0]}

- func: prod(Tensor self, *, ScalarType? dtype=None) -> Tensor
  doc: The product of all elements, accumulated in float64 or int64.
  kind: reduction
  promote: int_to_int64
  variants: [out, method]
  dispatch: Product
  derivatives:
    self: grad * reshape(_product_of_others(flatten(self), 0), self.shape)
  examples:
    - {self: [[1, 2], [3, 4]], result: 24}

- func: prod.dim_int(Tensor self, int dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  inherits: prod
  doc: The product along `dim`, accumulated in float64 or int64.
  derivatives:
    self: grad * _product_of_others(self, dim)
  examples:
    - {self: [[1, 2], [3, 4]], dim: 1, result: [2, 12]}

- func: var.correction(Tensor self, int[1]? dim=None, *, Scalar? correction=None, bool keepdim=False) -> Tensor
  doc: The sum of squared deviations from the mean over `dim`, divided by `max(count - correction, 0)`. A `correction` of None is 1. None or `[]` means all dims.
  kind: reduction
  dtypes: floating
  variants: [out, method]
  dispatch: Variance
  derivatives:
    let:
      freedom: max(self.numel() // max(result.numel(), 1) - (1 if correction is None else correction), 0)
      rough: self - mean(self, dim, True)
    self: grad * 2 / freedom * (rough - mean(rough, dim, True))
  examples:
    - {self: [1.0, 2.0, 6.0], result: 7.0}
    - {self: [[1.0, 3.0], [2.0, 8.0]], dim: [1], correction: 0, result: [1.0, 9.0]}

- func: var.dim(Tensor self, int[1]? dim, bool unbiased=True, bool keepdim=False) -> Tensor
  doc: "`var` with a `correction` of 1 if `unbiased`, and otherwise of 0."
  kind: composite
  dtypes: floating
  variants: [out, method]
  dispatch: var
  examples:
    - {self: [[1.0, 3.0], [2.0, 8.0]], dim: [1], unbiased: false, result: [1.0, 9.0]}

- func: var(Tensor self, bool unbiased=True) -> Tensor
  doc: "`var` with a `correction` of 1 if `unbiased`, and otherwise of 0."
  kind: decomposition
  dtypes: floating
  variants: [method]
  examples:
    - {self: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], unbiased: false, result: 2.5347223}

- func: std.correction(Tensor self, int[1]? dim=None, *, Scalar? correction=None, bool keepdim=False) -> Tensor
  doc: The square root of `var`.
  kind: reduction
  dtypes: floating
  variants: [out, method]
  dispatch: StandardDeviation
  derivatives:
    let:
      freedom: max(self.numel() // max(result.numel(), 1) - (1 if correction is None else correction), 0)
      rough: self - mean(self, dim, True)
    self: where(result == 0, 0, grad / freedom * ((rough - mean(rough, dim, True)) / result))
  examples:
    - {self: [1.0, 3.0, 5.0], result: 2.0}
    - {self: [[1.0, 3.0], [2.0, 8.0]], dim: [1], correction: 0, result: [1.0, 3.0]}

- func: std.dim(Tensor self, int[1]? dim, bool unbiased=True, bool keepdim=False) -> Tensor
  doc: "`std` with a `correction` of 1 if `unbiased`, and otherwise of 0."
  kind: decomposition
  dtypes: floating
  variants: [out, method]
  dispatch: deviation
  examples:
    - {self: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], dim: [1], unbiased: false, result: [1.6996732, 1.4719602]}

- func: std(Tensor self, bool unbiased=True) -> Tensor
  inherits: std.dim
  variants: [method]
  examples:
    - {self: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], unbiased: false, result: 1.5920811}

- func: var_mean.correction(Tensor self, int[1]? dim=None, *, Scalar? correction=None, bool keepdim=False) -> (Tensor, Tensor)
  doc: "`var` and `mean` in one pass, each with the bits that its own op gives."
  kind: reduction
  dtypes: floating
  variants: [out]
  dispatch: VarianceAndMean
  derivatives:
    let:
      count: self.numel() // max(result[0].numel(), 1)
      freedom: max(count - (1 if correction is None else correction), 0)
      rough: self - result[1]
    self: grad[0] * 2 / freedom * (rough - mean(rough, dim, True)) + grad[1] / count
  examples:
    - {self: [[1.0, 3.0], [2.0, 8.0]], dim: [1], result: [[2.0, 18.0], [2.0, 5.0]]}

- func: var_mean.dim(Tensor self, int[1]? dim, bool unbiased=True, bool keepdim=False) -> (Tensor, Tensor)
  doc: "`var_mean` with a `correction` of 1 if `unbiased`, and otherwise of 0."
  kind: decomposition
  dtypes: floating
  examples:
    - {self: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], dim: [1], unbiased: false, result: [[2.8888888, 2.1666667], [2.6666667, 2.5]]}

- func: var_mean(Tensor self, bool unbiased=True) -> (Tensor, Tensor)
  inherits: var_mean.dim
  examples:
    - {self: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], unbiased: false, result: [2.5347223, 2.5833333]}

- func: amin(Tensor self, int[1] dim=[], bool keepdim=False) -> Tensor
  doc: The minimum over `dim`; NaN if there is one. `[]` means all dims.
  kind: reduction
  traits: [needs_elements]
  variants: [out, method]
  dispatch: Min
  derivatives: *ties_along_dims
  examples:
    - {self: [[1, 7], [3, 4]], dim: [0], result: [1, 4]}
    - {self: [1.0, .nan, 2.0], result: .nan}

- func: aminmax(Tensor self, *, int? dim=None, bool keepdim=False) -> (Tensor min, Tensor max)
  doc: "`amin` and `amax` in one pass, along `dim` or of all elements."
  kind: reduction
  traits: [needs_elements]
  variants: [out, method]
  dispatch: MinAndMax
  derivatives:
    let:
      dims: None if dim is None else [dim]
      lowest: (self == min) | isnan(self)
      highest: (self == max) | isnan(self)
    self: where(lowest, grad[0] / sum(lowest, dims, True), 0) + where(highest, grad[1] / sum(highest, dims, True), 0)
  examples:
    - {self: [[1, 7], [3, 4]], dim: 1, result: [[1, 3], [7, 4]]}

- func: max(Tensor self) -> Tensor
  doc: The maximum of all elements; NaN if there is one.
  kind: reduction
  traits: [needs_elements]
  variants: [out, method]
  dispatch: Max
  derivatives: &ties
    let:
      ties: (self == result) | isnan(self)
    self: where(ties, grad / sum(ties), 0)
  examples:
    - {self: [[1, 7], [9, 4]], result: 9}

- func: max.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)
  doc: The first maximum along `dim`, or the first NaN, and its index.
  kind: reduction
  result: [same, int64]
  traits: [needs_elements]
  variants: [out, method]
  dispatch: FirstMax
  derivatives: &from_indices
    self: scatter_add(zeros_like(self), dim, indices, grad[0])
  examples:
    - {self: [[1, 7, 7], [9, 2, 2]], dim: 1, result: [[7, 9], [1, 0]]}

- func: min(Tensor self) -> Tensor
  doc: The minimum of all elements; NaN if there is one.
  kind: reduction
  traits: [needs_elements]
  variants: [out, method]
  dispatch: Min
  derivatives: *ties
  examples:
    - {self: [[1, 7], [9, 4]], result: 1}

- func: min.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)
  doc: The first minimum along `dim`, or the first NaN, and its index.
  kind: reduction
  result: [same, int64]
  traits: [needs_elements]
  variants: [out, method]
  dispatch: FirstMin
  derivatives: *from_indices
  examples:
    - {self: [[1, 7, 7], [9, 2, 2]], dim: 1, result: [[1, 2], [0, 1]]}

- func: argmin(Tensor self, int? dim=None, bool keepdim=False) -> Tensor
  doc: The index of the first minimum, or of the first NaN, along `dim` or in the flattened tensor.
  kind: reduction
  result: int64
  traits: [needs_elements]
  variants: [out, method]
  dispatch: ArgMin
  examples:
    - {self: [[7, 1, 1], [2, 4, 9]], dim: 1, result: [1, 0]}
    - {self: [[1.0, -.inf], [.nan, 4.0]], result: 2}

- func: any(Tensor self) -> Tensor
  doc: Whether some element is not zero. The result is bool, or uint8 for uint8.
  kind: reduction
  promote: to_bool
  variants: [out, method]
  dispatch: Max
  examples:
    - {self: [[0, 2], [0, 0], [1, 3]], result: true}

- func: any.dim(Tensor self, int dim, bool keepdim=False) -> Tensor
  inherits: any
  doc: As `any`, along `dim`.
  examples:
    - {self: [[0, 2], [0, 0], [1, 3]], dim: 1, result: [true, false, true]}

- func: any.dims(Tensor self, int[]? dim=None, bool keepdim=False) -> Tensor
  inherits: any
  doc: As `any`, over `dim`. None means all dims, and `[]` none.
  traits: [literal_dims]
  examples:
    - {self: [[0, 2], [0, 0], [1, 3]], dim: [1], result: [true, false, true]}
    - {self: [0, 2], dim: [], result: [false, true]}

- func: all(Tensor self) -> Tensor
  doc: Whether every element is not zero. The result is bool, or uint8 for uint8.
  kind: reduction
  promote: to_bool
  variants: [out, method]
  dispatch: Min
  examples:
    - {self: [[0, 2], [0, 0], [1, 3]], result: false}

- func: all.dim(Tensor self, int dim, bool keepdim=False) -> Tensor
  inherits: all
  doc: As `all`, along `dim`.
  examples:
    - {self: [[0, 2], [0, 0], [1, 3]], dim: 1, result: [false, false, true]}

- func: all.dims(Tensor self, int[]? dim=None, bool keepdim=False) -> Tensor
  inherits: all
  doc: As `all`, over `dim`. None means all dims, and `[]` none.
  traits: [literal_dims]
  examples:
    - {self: [[0, 2], [0, 0], [1, 3]], dim: [1], result: [false, false, true]}
    - {self: [0, 2], dim: [], result: [false, true]}

- func: count_nonzero.dim_IntList(Tensor self, int[1]? dim=None) -> Tensor
  doc: How many elements over `dim` are not zero. None or `[]` means all dims.
  kind: reduction
  promote: to_bool
  result: int64
  variants: [out, method]
  dispatch: Sum
  examples:
    - {self: [[0.0, 2.0], [.nan, 3.0]], dim: [0], result: [1, 2]}

- func: linalg_vector_norm(Tensor self, Scalar ord=2, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  doc: "`sum(abs(self) ** ord) ** (1 / ord)` over `dim`, accumulated in float64. An `ord` of 0 counts the elements that are not zero, and an infinite one gives the largest or smallest magnitude."
  kind: reduction
  dtypes: floating
  check: norm_is_defined
  variants: [out]
  dispatch: VectorNorm
  derivatives:
    let:
      x: type_as(self, result)
      ties: abs(x) == result
      share: where(ties, grad * sign(x) / sum(ties, dim, True), 0)
      power: where(x == 0, 0, grad * sign(x) * (abs(x) / result) ** (ord - 1))
      slope: grad * (x / result) if ord == 2 else share if ord == inf or ord == -inf else power
    self: zeros_like(grad) if ord == 0 else where(result == 0, 0, slope)
  module: linalg
  examples:
    - {self: [3.0, -4.0], result: 5.0}
    - {self: [[3.0, -4.0], [1.0, 0.0]], ord: 1, dim: [1], result: [7.0, 1.0]}
    - {self: [3.0, -4.0], ord: .inf, result: 4.0}
    - {self: [3.0, -4.0, 5.0], ord: 3, result: 6.0}

- func: linalg_norm(Tensor self, Scalar? ord=None, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  doc: The vector norm over one dim, or the matrix norm over two. With no `ord`, the root of the sum of squares. A matrix takes an `ord` of 1, -1, inf or -inf.
  kind: decomposition
  dtypes: floating
  variants: [out]
  module: linalg
  examples:
    - {self: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], result: 7.4330344}
    - {self: [[0.5, -1.0, 2.0], [1.5, 3.0, -2.0]], ord: 1, result: 4.0}
    - {self: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], ord: 3, dim: [1], result: [5.1172304, 4.5]}

- func: linalg_norm.ord_str(Tensor self, str ord, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  inherits: linalg_norm
  doc: The Frobenius norm, for an `ord` of `fro`.
  examples:
    - {self: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], ord: fro, result: 7.4330344}

- func: norm.vector(Tensor self, Scalar? p=None, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  doc: "`linalg_vector_norm`, as `torch.norm` spells it."
  kind: decomposition
  dtypes: floating
  variants: [out, method]
  examples:
    - {self: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], result: 7.4330344}
    - {self: [[0.5, -1.0, 2.0], [1.5, 3.0, -2.0]], p: 1, dim: [1], result: [3.5, 6.5]}

- func: norm.named(Tensor self, str p, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  inherits: norm.vector
  doc: The root of the sum of squares, for a `p` of `fro`.
  examples:
    - {self: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], p: fro, result: 7.4330344}

# ---------------------------------------------------------------- scans

- func: cumsum(Tensor self, int dim, *, ScalarType? dtype=None) -> Tensor
  doc: The running sum along `dim`, accumulated in float64 or int64.
  kind: scan
  promote: int_to_int64
  variants: [out, inplace, method]
  dispatch: Sum
  derivatives:
    self: flip(cumsum(flip(grad, [dim]), dim), [dim])
  examples:
    - {self: [1, 2, 3], dim: 0, result: [1, 3, 6]}
    - {self: [[1.0, 2.0], [3.0, 4.0]], dim: 0, dtype: float64, result: {dtype: float64, values: [[1.0, 2.0], [4.0, 6.0]]}}

- func: cumprod(Tensor self, int dim, *, ScalarType? dtype=None) -> Tensor
  doc: The running product along `dim`, accumulated in float64 or int64.
  kind: scan
  promote: int_to_int64
  variants: [out, inplace, method]
  dispatch: Product
  derivatives:
    self: _cumprod_backward(grad, type_as(self, grad), dim)
  examples:
    - {self: [[1, 2, 3], [4, 5, 6]], dim: -1, result: [[1, 2, 6], [4, 20, 120]]}

- func: cummax(Tensor self, int dim) -> (Tensor values, Tensor indices)
  doc: The running maximum along `dim`, and the last index that has it. A NaN stays until the next one.
  kind: scan
  result: [same, int64]
  variants: [out, method]
  dispatch: LastMax
  derivatives: *from_indices
  examples:
    - {self: [1, 3, 2, 3], dim: 0, result: [[1, 3, 3, 3], [0, 1, 1, 3]]}

- func: cummin(Tensor self, int dim) -> (Tensor values, Tensor indices)
  doc: The running minimum along `dim`, and the last index that has it. A NaN stays until the next one.
  kind: scan
  result: [same, int64]
  variants: [out, method]
  dispatch: LastMin
  derivatives: *from_indices
  examples:
    - {self: [3, 1, 2, 1], dim: 0, result: [[3, 1, 1, 1], [0, 1, 1, 3]]}

- func: logcumsumexp(Tensor self, int dim) -> Tensor
  doc: "`log(cumsum(exp(self)))` along `dim`, without overflow."
  kind: scan
  dtypes: floating
  variants: [out, method]
  dispatch: LogSumExp
  derivatives:
    self: _logcumsumexp_backward(grad, self, result, dim)
  examples:
    - {self: [0.0, 0.0, 1000.0], dim: 0, result: [0.0, 0.6931472, 1000.0]}

# ---------------------------------------------------------------- sorting and sets

- func: sort(Tensor self, int dim=-1, bool descending=False) -> (Tensor values, Tensor indices)
  doc: Sorts along `dim`, always stably. NaN is largest, and `-0 == +0`.
  kind: structured
  variants: [out, method]
  dispatch: sort
  sizes: self.shape, self.shape
  derivatives: *from_indices
  examples:
    - {self: [3, 1, 2, 1], result: [[1, 1, 2, 3], [1, 3, 2, 0]]}
    - {self: [[1.0, 4.0], [.nan, 2.0]], dim: 0, descending: true, result: [[[.nan, 4.0], [1.0, 2.0]], [[1, 0], [0, 1]]]}

- func: sort.stable(Tensor self, *, bool? stable, int dim=-1, bool descending=False) -> (Tensor values, Tensor indices)
  inherits: sort
  doc: As `sort`, which is stable whatever `stable` says.
  examples:
    - {self: [2, 1, 2], stable: true, descending: true, result: [[2, 2, 1], [0, 2, 1]]}

- func: _unique2(Tensor self, bool sorted=True, bool return_inverse=False, bool return_counts=False) -> (Tensor, Tensor, Tensor)
  doc: The distinct elements, always sorted, with the inverse and the counts where asked for. Each NaN is distinct.
  kind: dynamic
  rule: unique_flat
  variants: [out]
  dispatch: unique_flat
  derivatives: none
  examples:
    - {self: [3, 1, 3, 2], return_inverse: true, return_counts: true, result: [[1, 2, 3], [2, 0, 2, 1], [1, 1, 2]]}

- func: unique_dim(Tensor self, int dim, bool sorted=True, bool return_inverse=False, bool return_counts=False) -> (Tensor, Tensor, Tensor)
  doc: The distinct slices along `dim`, always sorted, with the inverse and the counts.
  kind: dynamic
  variants: [out]
  dispatch: unique_dim
  derivatives: none
  examples:
    - {self: [[2, 1], [1, 5], [2, 1]], dim: 0, return_inverse: true, return_counts: true, result: [[[1, 5], [2, 1]], [1, 0, 1], [1, 2]]}

- func: unique_consecutive(Tensor self, bool return_inverse=False, bool return_counts=False, int? dim=None) -> (Tensor, Tensor, Tensor)
  doc: The first of each run of equal elements, or of equal slices along `dim`.
  kind: dynamic
  variants: [out]
  dispatch: unique_consecutive
  derivatives: none
  examples:
    - {self: [3, 3, 1, 3], return_inverse: true, return_counts: true, result: [[3, 1, 3], [0, 0, 1, 2], [2, 1, 1]]}

- func: unique_all(Tensor self, int? dim=None, bool consecutive=False) -> (Tensor values, Tensor indices, Tensor inverse_indices, Tensor counts)
  doc: Any form of `unique`, with the index at which each value first occurs. PyTorch has no such op.
  kind: dynamic
  variants: [out, method]
  dispatch: unique_all
  derivatives: none
  examples:
    - {self: [3, 1, 3, 2], result: [[1, 2, 3], [1, 3, 0], [2, 0, 2, 1], [1, 1, 2]]}
    - {self: [[2, 1], [2, 1], [1, 5]], dim: 0, consecutive: true, result: [[[2, 1], [1, 5]], [0, 2], [0, 0, 1], [2, 1]]}

- func: argsort(Tensor self, int dim=-1, bool descending=False) -> Tensor
  doc: The indices that `sort` gives.
  kind: composite
  variants: [out, method]
  dispatch: argsort
  sizes: self.shape
  derivatives: {self: 0}
  examples:
    - {self: [3, 1, 2, 1], result: [1, 3, 2, 0]}
    - {self: [[1.0, 4.0], [.nan, 2.0]], dim: 0, descending: true, result: [[1, 0], [0, 1]]}

- func: argsort.stable(Tensor self, *, bool stable, int dim=-1, bool descending=False) -> Tensor
  inherits: argsort
  doc: As `argsort`, which is stable whatever `stable` says.
  examples:
    - {self: [2, 1, 2], stable: true, descending: true, result: [0, 2, 1]}

- func: topk(Tensor self, SymInt k, int dim=-1, bool largest=True, bool sorted=True) -> (Tensor values, Tensor indices)
  doc: The first `k` elements of a stable `sort` along `dim`, found by selection. They are in order whatever `sorted` says.
  kind: structured
  variants: [out, method]
  dispatch: topk
  derivatives: *from_indices
  examples:
    - {self: [4, 9, 1, 9, 7], k: 3, result: [[9, 9, 7], [1, 3, 4]]}
    - {self: [[1.0, 4.0], [.nan, 2.0]], k: 1, dim: 0, largest: false, result: [[[1.0, 2.0]], [[0, 1]]]}

- func: searchsorted.Tensor(Tensor sorted_sequence, Tensor self, *, bool out_int32=False, bool right=False, str? side=None, Tensor? sorter=None) -> Tensor
  doc: Where each element of `self` would go in the last dim of `sorted_sequence`, before its equals or with `right` after them. The order is that of `sort`. `sorter` holds the indices that sort an unsorted sequence.
  kind: structured
  variants: [out]
  dispatch: searchsorted
  derivatives: {sorted_sequence: 0, self: 0}
  examples:
    - {sorted_sequence: [1, 3, 3, 7], self: [[3, 0], [9, 4]], result: [[1, 0], [4, 3]]}
    - {sorted_sequence: [[1.0, 3.0], [2.0, 4.0]], self: [[3.0], [3.0]], right: true, result: [[2], [1]]}
    - {sorted_sequence: [7, 1, 3], self: [3, 8], sorter: [1, 2, 0], side: left, out_int32: true, result: {dtype: int32, values: [1, 3]}}

- func: searchsorted.Scalar(Tensor sorted_sequence, Scalar self, *, bool out_int32=False, bool right=False, str? side=None, Tensor? sorter=None) -> Tensor
  doc: Where the number would go in the sequence.
  kind: decomposition
  variants: [out]
  examples:
    - {sorted_sequence: [1.0, 3.0, 5.0], self: 3, result: 1}

- func: bucketize.Tensor(Tensor self, Tensor boundaries, *, bool out_int32=False, bool right=False) -> Tensor
  doc: For each element, how many of the sorted `boundaries` are less, or with `right`, not greater.
  kind: decomposition
  variants: [out]
  examples:
    - {self: [[0.0, 3.0], [4.0, 9.0]], boundaries: [1.0, 3.0, 5.0], result: [[0, 1], [2, 3]]}

- func: bucketize.Scalar(Scalar self, Tensor boundaries, *, bool out_int32=False, bool right=False) -> Tensor
  inherits: bucketize.Tensor
  examples:
    - {self: 3, boundaries: [1.0, 3.0, 5.0], right: true, result: 2}

- func: isin.Tensor_Tensor(Tensor elements, Tensor test_elements, *, bool assume_unique=False, bool invert=False) -> Tensor
  doc: Whether each of `elements` equals one of `test_elements`. NaN equals nothing, and `assume_unique` changes nothing.
  kind: structured
  variants: [out]
  dispatch: isin
  derivatives: {elements: 0, test_elements: 0}
  examples:
    - {elements: [[1, 2], [3, 4]], test_elements: [4, 1, 9], result: [[true, false], [false, true]]}
    - {elements: [0.0, .nan, 2.0], test_elements: [.nan, -0.0], invert: true, result: [false, true, true]}

- func: isin.Tensor_Scalar(Tensor elements, Scalar test_element, *, bool assume_unique=False, bool invert=False) -> Tensor
  doc: "`isin`, with a number for one of the tensors."
  kind: decomposition
  variants: [out]
  examples:
    - {elements: [1, 3, 1], test_element: 1, result: [true, false, true]}

- func: isin.Scalar_Tensor(Scalar element, Tensor test_elements, *, bool assume_unique=False, bool invert=False) -> Tensor
  inherits: isin.Tensor_Scalar
  examples:
    - {element: 3, test_elements: [1, 3], result: true}

- func: _kth_index(Tensor self, SymInt k) -> Tensor
  doc: "`argsort(self)[..., k - 1]`, found by selection. It is a step of `kthvalue` and `median`."
  kind: structured
  dtypes: numeric
  rule: kth_index
  variants: [out]
  dispatch: kth_index
  sizes: self.shape[:-1]
  derivatives: {self: 0}
  examples:
    - {self: [[4, 9, 1, 9, 7], [2, 2, 2, 2, 2]], k: 4, result: [1, 3]}
    - {self: [1.0, .nan, 0.5], k: 2, result: 0}

- func: kthvalue(Tensor self, SymInt k, int dim=-1, bool keepdim=False) -> (Tensor values, Tensor indices)
  doc: The `k`-th smallest element along `dim`, counted from 1, and its index. NaN is the largest, and ties keep their order.
  kind: decomposition
  dtypes: numeric
  variants: [out, method]
  examples:
    - {self: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], k: 2, result: [[2.0, 3.0], [2, 2]]}

- func: median.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)
  doc: The middle element along `dim`, or the lower of the two, and its index. A NaN gives NaN.
  kind: decomposition
  dtypes: numeric
  variants: [out, method]
  examples:
    - {self: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], dim: 1, result: [[2.0, 3.0], [2, 2]]}
    - {self: [4, 1, 3, 2], dim: 0, result: [2, 3]}

- func: median(Tensor self) -> Tensor
  inherits: median.dim
  doc: The middle one of all the elements, or the lower of the two. A NaN gives NaN.
  examples:
    - {self: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], result: 2.0}

- func: quantile(Tensor self, Tensor q, int? dim=None, bool keepdim=False, *, str interpolation="linear") -> Tensor
  doc: The values below which the shares `q` of the elements lie. Between two elements, `interpolation` is linear, lower, higher, midpoint or nearest. A vector `q` adds a first dim.
  kind: decomposition
  dtypes: [float32, float64]
  variants: [out, method]
  examples:
    - {self: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], q: [0.25, 0.625], dim: 1, result: [[1.5, 1.75], [2.75, 3.25]]}

- func: quantile.scalar(Tensor self, float q, int? dim=None, bool keepdim=False, *, str interpolation="linear") -> Tensor
  inherits: quantile
  examples:
    - {self: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], q: 0.25, result: 1.25}

- func: histc(Tensor self, int bins=100, Scalar min=0, Scalar max=0) -> Tensor
  doc: How many elements fall in each of `bins` equal parts of [`min`, `max`], or of their own range if those two are equal.
  kind: decomposition
  dtypes: floating
  variants: [out, method]
  examples:
    - {self: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], bins: 3, result: [2.0, 2.0, 2.0]}
    - {self: [1.0, 5.0, 2.0], bins: 2, min: 0, max: 3, result: [1.0, 1.0]}

# ---------------------------------------------------------------- views

- func: view(Tensor(a) self, SymInt[] size) -> Tensor(a)
  doc: The same elements with another shape, where the strides allow it. One size may be -1.
  kind: view
  traits: [reads_strides]
  variants: [method]
  derivatives: &reshaped
    self: reshape(grad, self.shape)
  examples:
    - {self: [1, 2, 3, 4], size: [2, -1], result: [[1, 2], [3, 4]]}

- func: view.dtype(Tensor(a) self, ScalarType dtype) -> Tensor(a)
  doc: A view of the same bytes as another dtype. If its elements are of another width, the last dim must be dense, and changes size. No gradient passes.
  kind: decomposition
  variants: [method]
  dispatch: reinterpret
  examples:
    - {self: [1.0, -2.0, 0.0, 0.5], dtype: int32, result: {dtype: int32, values: [1065353216, -1073741824, 0, 1056964608]}}

- func: transpose.int(Tensor(a) self, int dim0, int dim1) -> Tensor(a)
  doc: Swaps two dims.
  kind: view
  variants: [method]
  derivatives:
    self: transpose(grad, dim0, dim1)
  aliases: [swapaxes, swapdims]
  examples:
    - {self: [[1, 2, 3], [4, 5, 6]], dim0: 0, dim1: 1, result: [[1, 4], [2, 5], [3, 6]]}

- func: narrow(Tensor(a) self, int dim, SymInt start, SymInt length) -> Tensor(a)
  doc: "`length` positions along `dim`, from `start`."
  kind: view
  variants: [method]
  derivatives:
    let:
      first: start + self.shape[dim] if start < 0 else start
    self: slice_scatter(zeros_like(self), grad, dim, first, first + length)
  examples:
    - {self: [1, 2, 3, 4], dim: 0, start: 1, length: 2, result: [2, 3]}

- func: slice.Tensor(Tensor(a) self, int dim=0, SymInt? start=None, SymInt? end=None, SymInt step=1) -> Tensor(a)
  doc: "`start:end:step` along `dim`, with the bounds clamped as in Python. `step` must be positive."
  kind: view
  variants: [method]
  derivatives:
    self: slice_scatter(zeros_like(self), grad, dim, start, end, step)
  examples:
    - {self: [1, 2, 3, 4, 5], start: -4, step: 2, result: [2, 4]}

- func: select.int(Tensor(a) self, int dim, SymInt index) -> Tensor(a)
  doc: The slice at `index` along `dim`, without that dim.
  kind: view
  variants: [method]
  derivatives:
    self: select_scatter(zeros_like(self), grad, dim, index)
  examples:
    - {self: [[1, 2], [3, 4]], dim: 1, index: -1, result: [2, 4]}

- func: expand(Tensor(a) self, SymInt[] size, *, bool implicit=False) -> Tensor(a)
  doc: Repeats dims of size 1, and adds leading ones, with no copy. A size of -1 keeps the dim.
  kind: view
  variants: [method]
  serves: broadcast
  derivatives:
    self: sum_to_size(grad, self.shape)
  examples:
    - {self: [[1], [2]], size: [-1, 3], result: [[1, 1, 1], [2, 2, 2]]}

- func: unsqueeze(Tensor(a) self, int dim) -> Tensor(a)
  doc: Inserts a dim of size 1.
  kind: view
  variants: [method]
  derivatives: *reshaped
  examples:
    - {self: [1, 2], dim: 1, result: [[1], [2]]}

- func: unflatten_dense_tensors(Tensor(a -> *) flat, Tensor[] tensors) -> Tensor(a)[]
  doc: Views of the one-dimensional `flat` with the shapes of `tensors`. The inverse of `flatten_dense_tensors`.
  kind: view
  serves: split_gradients
  layout_only: [tensors]
  derivatives:
    flat: _pad_to_size(flatten_dense_tensors(grad), flat.shape)
  examples:
    - {flat: [1, 2, 3], tensors: [[[0], [0]], 0], result: [[[1], [2]], 3]}

- func: alias(Tensor(a) self) -> Tensor(a)
  doc: Another tensor on the same elements.
  kind: view
  variants: [method]
  derivatives: {self: grad}
  examples:
    - {self: [1, 2], result: [1, 2]}

- func: detach(Tensor(a) self) -> Tensor(a)
  doc: Another tensor on the same elements, through which no gradient flows.
  kind: view
  rule: alias
  variants: [method]
  derivatives: {self: 0}
  examples:
    - {self: [1.0, 2.0], result: [1.0, 2.0]}

- func: as_strided(Tensor(a) self, SymInt[] size, SymInt[] stride, SymInt? storage_offset=None) -> Tensor(a)
  doc: Any view that stays within the storage of `self`. `storage_offset` counts elements from the start of the storage, which for imported memory is the lowest address imported; by default the view starts where `self` does.
  kind: view
  traits: [reads_strides]
  variants: [method]
  derivatives: traced
  examples:
    - {self: [1, 2, 3, 4], size: [3, 2], stride: [1, 1], result: [[1, 2], [2, 3], [3, 4]]}

- func: reshape(Tensor(a) self, SymInt[] shape) -> Tensor(a)
  doc: As `view`, but a copy where the strides allow no view.
  kind: view
  traits: [may_copy]
  variants: [method]
  serves: restore_dims
  derivatives: *reshaped
  examples:
    - {self: [[1, 2, 3], [4, 5, 6]], shape: [-1, 2], result: [[1, 2], [3, 4], [5, 6]]}

- func: flatten.using_ints(Tensor(a) self, int start_dim=0, int end_dim=-1) -> Tensor(a)
  doc: Joins the dims from `start_dim` to `end_dim` into one, as `reshape` would.
  kind: view
  traits: [may_copy]
  variants: [method]
  derivatives: *reshaped
  examples:
    - {self: [[1, 2], [3, 4]], result: [1, 2, 3, 4]}
    - {self: [[[1, 2], [3, 4]]], start_dim: 1, result: [[1, 2, 3, 4]]}

- func: permute(Tensor(a) self, int[] dims) -> Tensor(a)
  doc: Reorders the dims, so that dim `i` of the result is dim `dims[i]` of `self`.
  kind: view
  variants: [method]
  derivatives:
    self: permute(grad, replace(dims, dims, range(0, len(dims))))
  examples:
    - {self: [[[1, 2, 3]], [[4, 5, 6]]], dims: [2, 0, 1], result: [[[1], [4]], [[2], [5]], [[3], [6]]]}

- func: t(Tensor(a) self) -> Tensor(a)
  doc: The transpose of a matrix. A tensor with fewer dims stays as it is.
  kind: view
  variants: [method]
  derivatives: {self: t(grad)}
  examples:
    - {self: [[1, 2, 3], [4, 5, 6]], result: [[1, 4], [2, 5], [3, 6]]}

- func: squeeze(Tensor(a) self) -> Tensor(a)
  doc: Removes every dim of size 1.
  kind: view
  variants: [method]
  derivatives: *reshaped
  examples:
    - {self: [[[1], [2]]], result: [1, 2]}

- func: squeeze.dim(Tensor(a) self, int dim) -> Tensor(a)
  doc: Removes `dim` if its size is 1.
  kind: view
  variants: [method]
  derivatives: *reshaped
  examples:
    - {self: [[[1], [2]]], dim: -1, result: [[1, 2]]}

- func: squeeze.dims(Tensor(a) self, int[] dim) -> Tensor(a)
  doc: Removes those of the dims whose size is 1.
  kind: view
  variants: [method]
  derivatives: *reshaped
  examples:
    - {self: [[[1], [2]]], dim: [0, 1], result: [[1], [2]]}

- func: diagonal(Tensor(a) self, int offset=0, int dim1=0, int dim2=1) -> Tensor(a)
  doc: Replaces two dims by a last one, which holds the elements at `i` in `dim1` and `i + offset` in `dim2`.
  kind: view
  variants: [method]
  derivatives: traced
  examples:
    - {self: [[1, 2, 3], [4, 5, 6]], offset: 1, result: [2, 6]}

- func: unfold(Tensor(a) self, int dimension, int size, int step) -> Tensor(a)
  doc: The windows of `size` positions along `dimension`, one every `step`. That dim counts the windows, and a new last dim runs along each.
  kind: view
  variants: [method]
  derivatives: traced
  examples:
    - {self: [1, 2, 3, 4, 5, 6], dimension: 0, size: 3, step: 2, result: [[1, 2, 3], [3, 4, 5]]}

- func: split.Tensor(Tensor(a -> *) self, SymInt split_size, int dim=0) -> Tensor(a)[]
  doc: Pieces of `split_size` positions along `dim`. The last may be shorter.
  kind: view
  variants: [method]
  derivatives:
    self: cat(grad, dim)
  examples:
    - {self: [1, 2, 3, 4, 5], split_size: 2, result: [[1, 2], [3, 4], [5]]}

- func: split_with_sizes(Tensor(a -> *) self, SymInt[] split_sizes, int dim=0) -> Tensor(a)[]
  doc: Pieces of the given sizes, which must add up to that of `dim`.
  kind: view
  variants: [method]
  derivatives:
    self: cat(grad, dim)
  examples:
    - {self: [[1, 2, 3], [4, 5, 6]], split_sizes: [1, 2], dim: 1, result: [[[1], [4]], [[2, 3], [5, 6]]]}

- func: split.sizes(Tensor(a -> *) self, SymInt[] split_size, int dim=0) -> Tensor(a)[]
  inherits: split_with_sizes
  doc: "`split_with_sizes`."
  rule: split_with_sizes
  examples:
    - {self: [1, 2, 3], split_size: [1, 2], result: [[1], [2, 3]]}

- func: chunk(Tensor(a -> *) self, int chunks, int dim=0) -> Tensor(a)[]
  doc: "`split` with the smallest size that gives at most `chunks` pieces."
  kind: view
  variants: [method]
  derivatives:
    self: cat(grad, dim)
  examples:
    - {self: [1, 2, 3, 4, 5], chunks: 2, result: [[1, 2, 3], [4, 5]]}

- func: unbind.int(Tensor(a -> *) self, int dim=0) -> Tensor(a)[]
  doc: Every slice along `dim`, without that dim.
  kind: view
  variants: [method]
  derivatives:
    self: stack(grad, dim)
  examples:
    - {self: [[1, 2], [3, 4]], dim: 1, result: [[1, 3], [2, 4]]}

- func: view_as(Tensor(a) self, Tensor other) -> Tensor(a)
  doc: "`view` to the shape of `other`."
  kind: decomposition
  variants: [method]
  layout_only: [other]
  examples:
    - {self: [[1, 2, 3], [4, 5, 6]], other: [0, 0, 0, 0, 0, 0], result: [1, 2, 3, 4, 5, 6]}

- func: reshape_as(Tensor(a) self, Tensor other) -> Tensor(a)
  doc: "`reshape` to the shape of `other`."
  kind: decomposition
  variants: [method]
  layout_only: [other]
  examples:
    - {self: [[1, 2, 3], [4, 5, 6]], other: [[0, 0], [0, 0], [0, 0]], result: [[1, 2], [3, 4], [5, 6]]}

- func: expand_as(Tensor(a) self, Tensor other) -> Tensor(a)
  doc: "`expand` to the shape of `other`."
  kind: decomposition
  variants: [method]
  layout_only: [other]
  examples:
    - {self: [1, 2, 3], other: [[1, 2, 3], [4, 5, 6]], result: [[1, 2, 3], [1, 2, 3]]}

- func: broadcast_to(Tensor(a) self, SymInt[] size) -> Tensor(a)
  doc: "`expand`."
  kind: decomposition
  variants: [method]
  examples:
    - {self: [1, 2], size: [2, 2], result: [[1, 2], [1, 2]]}

- func: mT(Tensor(a) self) -> Tensor(a)
  doc: A view with the last two dims swapped. In Python it is a property.
  kind: decomposition
  variants: [method]
  examples:
    - {self: [[1, 2, 3], [4, 5, 6]], result: [[1, 4], [2, 5], [3, 6]]}

- func: unflatten.int(Tensor(a) self, int dim, SymInt[] sizes) -> Tensor(a)
  doc: A view with `dim` split into `sizes`, one of which may be -1.
  kind: decomposition
  variants: [method]
  examples:
    - {self: [[1, 2, 3, 4]], dim: 1, sizes: [2, -1], result: [[[1, 2], [3, 4]]]}

- func: movedim.int(Tensor(a) self, int source, int destination) -> Tensor(a)
  doc: A view with the dims `source` moved to `destination`, and the others in their order.
  kind: decomposition
  variants: [method]
  aliases: [moveaxis]
  examples:
    - {self: [[[1, 2, 3], [4, 5, 6]]], source: 0, destination: 2, result: [[[1], [2], [3]], [[4], [5], [6]]]}

- func: movedim.intlist(Tensor(a) self, int[] source, int[] destination) -> Tensor(a)
  inherits: movedim.int
  examples:
    - {self: [[[1, 2, 3], [4, 5, 6]]], source: [0, 2], destination: [1, 0], result: [[[1, 4]], [[2, 5]], [[3, 6]]]}

- func: atleast_1d(Tensor(a) self) -> Tensor(a)
  doc: A view with dims of size 1 in front, until there is 1.
  kind: decomposition
  examples:
    - {self: 3, result: [3]}
    - {self: [1, 2], result: [1, 2]}

- func: atleast_1d.Sequence(Tensor(a)[] tensors) -> Tensor(a)[]
  inherits: atleast_1d
  traits: [varargs]
  examples:
    - {tensors: [3, [1, 2]], result: [[3], [1, 2]]}

- func: atleast_2d(Tensor(a) self) -> Tensor(a)
  doc: A view with dims of size 1 in front, until there are 2.
  kind: decomposition
  examples:
    - {self: 3, result: [[3]]}
    - {self: [1, 2], result: [[1, 2]]}

- func: atleast_2d.Sequence(Tensor(a)[] tensors) -> Tensor(a)[]
  inherits: atleast_2d
  traits: [varargs]
  examples:
    - {tensors: [3, [1, 2]], result: [[[3]], [[1, 2]]]}

- func: broadcast_tensors(Tensor(a)[] tensors) -> Tensor(a)[]
  doc: Views of the tensors, expanded to their common shape.
  kind: decomposition
  traits: [varargs]
  examples:
    - {tensors: [[[1], [2]], [3, 4, 5]], result: [[[1, 1, 1], [2, 2, 2]], [[3, 4, 5], [3, 4, 5]]]}

- func: meshgrid.indexing(Tensor(a)[] tensors, *, str? indexing=None) -> Tensor(a)[]
  doc: Views of the vectors, each along its own dim of one grid. An `indexing` of `xy` swaps the first two dims, and `ij` or None does not.
  kind: decomposition
  traits: [varargs]
  examples:
    - {tensors: [[1, 2], [3, 4, 5]], indexing: ij, result: [[[1, 1, 1], [2, 2, 2]], [[3, 4, 5], [3, 4, 5]]]}
    - {tensors: [[1, 2], [3, 4, 5]], indexing: xy, result: [[[1, 2], [1, 2], [1, 2]], [[3, 3], [4, 4], [5, 5]]]}

# ---------------------------------------------------------------- copies

- func: copy(Tensor self, Tensor src, bool non_blocking=False) -> Tensor
  doc: "`src`, broadcast to the shape of `self` and cast to its dtype. Mostly used in place, as `copy_`."
  kind: structured
  traits: [any_out, mixed_devices]
  variants: [out, inplace, method]
  dispatch: {Composite: copy}
  derivatives: {self: 0, src: grad * self.is_floating_point()}
  examples:
    - {self: [[0, 0], [0, 0]], src: [1.5, -2.5], result: [[1, -2], [1, -2]]}

- func: _to_copy(Tensor self, *, ScalarType? dtype=None, Device? device=None, bool non_blocking=False) -> Tensor
  doc: A copy, with another dtype or on another device if asked. A cast rounds once.
  kind: structured
  rule: to_copy
  traits: [any_out, mixed_devices]
  variants: [out]
  dispatch: {Composite: to_copy}
  sizes: self.shape
  derivatives: {self: grad}
  examples:
    - {self: [1, 0, 2], dtype: bool, result: [true, false, true]}
    - {self: [1.5, -2.0], dtype: float64, result: {dtype: float64, values: [1.5, -2.0]}}

- func: cat(Tensor[] tensors, int dim=0) -> Tensor
  doc: Joins tensors along `dim`, promoting their dtypes.
  kind: structured
  traits: [any_out, either_layout]
  variants: [out]
  dispatch: cat
  derivatives:
    let:
      lengths: "[(each.shape if each.ndim == grad.ndim else replace(grad.shape, dim, 0))[dim] for each in tensors]"
    tensors: "[reshape(piece, each.shape) for each, piece in zip(tensors, split_with_sizes(grad, lengths, dim))]"
  aliases: [concat, concatenate]
  examples:
    - {tensors: [[[1], [2]], [[3, 4], [5, 6]]], dim: 1, result: [[1, 3, 4], [2, 5, 6]]}

- func: flatten_dense_tensors(Tensor[] tensors) -> Tensor
  doc: The elements of all the tensors in one new vector. They must share a dtype and a device.
  kind: structured
  variants: [out]
  dispatch: flatten_dense_tensors
  derivatives:
    tensors: unflatten_dense_tensors(grad, tensors)
  examples:
    - {tensors: [[[1, 2], [3, 4]], 5, [6]], result: [1, 2, 3, 4, 5, 6]}

- func: clone(Tensor self) -> Tensor
  doc: A copy in new, writable memory, with the dims in the same order.
  kind: structured
  traits: [any_out]
  variants: [out, method]
  dispatch: {Composite: clone}
  sizes: self.shape
  derivatives: {self: grad}
  examples:
    - {self: [[1, 2], [3, 4]], result: [[1, 2], [3, 4]]}

- func: contiguous(Tensor(a) self) -> Tensor(a)
  doc: "`self` if it is row-major with no gaps, else a copy that is."
  kind: view
  traits: [may_copy]
  variants: [method]
  derivatives: {self: grad}
  examples:
    - {self: [[1, 2], [3, 4]], result: [[1, 2], [3, 4]]}

- func: type_as(Tensor(a) self, Tensor other) -> Tensor(a)
  doc: "`self` if it has the dtype and the device of `other`, else a row-major copy that does."
  kind: view
  traits: [may_copy]
  variants: [method]
  layout_only: [other]
  serves: undo_promotion
  derivatives:
    self: grad * other.is_floating_point()
  examples:
    - {self: [1.0, 2.0], other: [0.0], result: [1.0, 2.0]}
    - {self: [1.5, 2.0], other: {dtype: float64, values: 0.0}, result: {dtype: float64, values: [1.5, 2.0]}}

- func: fill.Scalar(Tensor self, Scalar value) -> Tensor
  doc: "`value` in every element. Mostly used in place, as `fill_`."
  kind: structured
  traits: [updates_self]
  variants: [out, inplace, method]
  dispatch: {Composite: fill}
  derivatives: {self: 0}
  examples:
    - {self: [[1, 2], [3, 4]], value: 7, result: [[7, 7], [7, 7]]}

- func: fill.Tensor(Tensor self, Tensor value) -> Tensor
  doc: "`value`, which has no dims, in every element."
  kind: decomposition
  variants: [out, inplace, method]
  layout_only: [self]
  examples:
    - {self: [1.0, 5.0, 2.0], value: 7.0, result: [7.0, 7.0, 7.0]}

- func: zero(Tensor self) -> Tensor
  inherits: fill.Scalar
  doc: Zero in every element. Mostly used in place, as `zero_`.
  rule: clone
  dispatch: {Composite: zero}
  examples:
    - {self: [1, 2], result: [0, 0]}

- func: fill_diagonal(Tensor self, Scalar fill_value, bool wrap=False) -> Tensor
  inherits: fill.Scalar
  doc: "`self` with `fill_value` wherever all the indices are equal. Past two dims, all sizes must be equal. With `wrap`, the diagonal of a tall matrix starts again after one row. Mostly used in place."
  dispatch: {Composite: fill_diagonal}
  derivatives:
    self: fill_diagonal(grad, 0, wrap)
  examples:
    - {self: [[1, 2, 3], [4, 5, 6]], fill_value: 0, result: [[0, 2, 3], [4, 0, 6]]}
    - {self: [[1, 2], [3, 4], [5, 6], [7, 8]], fill_value: 0, wrap: true, result: [[0, 2], [3, 0], [5, 6], [0, 8]]}

- func: stack(Tensor[] tensors, int dim=0) -> Tensor
  doc: Joins tensors of one shape along a new dim, promoting their dtypes.
  kind: structured
  traits: [any_out]
  variants: [out]
  dispatch: {Composite: stack}
  derivatives:
    tensors: unbind(grad, dim)
  examples:
    - {tensors: [[1, 2, 3], [4, 5, 6]], dim: 1, result: [[1, 4], [2, 5], [3, 6]]}

- func: flip(Tensor self, int[] dims) -> Tensor
  doc: Reverses the order along each of `dims`.
  kind: composite
  variants: [out, method]
  dispatch: flip
  sizes: self.shape
  derivatives:
    self: flip(grad, dims)
  examples:
    - {self: [[1, 2, 3], [4, 5, 6]], dims: [1], result: [[3, 2, 1], [6, 5, 4]]}

- func: roll(Tensor self, SymInt[1] shifts, int[1] dims=[]) -> Tensor
  doc: Moves the elements `shifts[i]` positions along `dims[i]`, wrapping round. With no dims, along the flattened tensor.
  kind: composite
  variants: [out, method]
  dispatch: roll
  sizes: self.shape
  derivatives:
    self: roll(grad, [-shift for shift in shifts], dims)
  examples:
    - {self: [[1, 2, 3], [4, 5, 6]], shifts: [1], result: [[6, 1, 2], [3, 4, 5]]}
    - {self: [[1, 2, 3], [4, 5, 6]], shifts: [1, -1], dims: [0, 1], result: [[5, 6, 4], [2, 3, 1]]}

- func: repeat(Tensor self, SymInt[] repeats) -> Tensor
  doc: Tiles `self` so many times along each dim. Extra counts add leading dims.
  kind: composite
  variants: [out, method]
  dispatch: repeat
  examples:
    - {self: [1, 2], repeats: [2, 2], result: [[1, 2, 1, 2], [1, 2, 1, 2]]}

- func: constant_pad_nd(Tensor self, SymInt[] pad, Scalar value=0) -> Tensor
  doc: Surrounds `self` with `value`. `pad` has a count before and one after for each dim, from the last backwards. A negative count crops.
  kind: composite
  traits: [either_layout]
  variants: [out]
  dispatch: constant_pad_nd
  examples:
    - {self: [[1, 2], [3, 4]], pad: [1, 2, -1, 0], value: 9, result: [[9, 3, 4, 9, 9]]}

- func: tril(Tensor self, SymInt diagonal=0) -> Tensor
  doc: Zeroes what lies above the given diagonal of the last two dims.
  kind: structured
  rule: triangle
  traits: [updates_self]
  variants: [out, inplace, method]
  dispatch: {Composite: tril}
  sizes: self.shape
  derivatives:
    self: tril(grad, diagonal)
  examples:
    - {self: [[1, 2, 3], [4, 5, 6]], result: [[1, 0, 0], [4, 5, 0]]}

- func: triu(Tensor self, SymInt diagonal=0) -> Tensor
  doc: Zeroes what lies below the given diagonal of the last two dims.
  kind: structured
  rule: triangle
  traits: [updates_self]
  variants: [out, inplace, method]
  dispatch: {Composite: triu}
  sizes: self.shape
  derivatives:
    self: triu(grad, diagonal)
  examples:
    - {self: [[1, 2, 3], [4, 5, 6]], diagonal: 1, result: [[0, 2, 3], [0, 0, 6]]}

- func: hstack(Tensor[] tensors) -> Tensor
  doc: "`cat` along dim 1, or along dim 0 of vectors."
  kind: decomposition
  variants: [out]
  examples:
    - {tensors: [[1, 2], [3]], result: [1, 2, 3]}
    - {tensors: [[[1, 2, 3], [4, 5, 6]], [[7], [8]]], result: [[1, 2, 3, 7], [4, 5, 6, 8]]}

- func: vstack(Tensor[] tensors) -> Tensor
  doc: "`cat` along dim 0, with a vector as a row."
  kind: decomposition
  variants: [out]
  aliases: [row_stack]
  examples:
    - {tensors: [[[1, 2, 3], [4, 5, 6]], [7, 8, 9]], result: [[1, 2, 3], [4, 5, 6], [7, 8, 9]]}

- func: tile(Tensor self, SymInt[] dims) -> Tensor
  doc: "`repeat`, which repeats the first dims once if `dims` is short."
  kind: decomposition
  variants: [method]
  examples:
    - {self: [[1, 2, 3], [4, 5, 6]], dims: [2], result: [[1, 2, 3, 1, 2, 3], [4, 5, 6, 4, 5, 6]]}

- func: diag_embed(Tensor self, int offset=0, int dim1=-2, int dim2=-1) -> Tensor
  doc: Zeros, with the last dim of `self` as the `diagonal` of two new dims.
  kind: decomposition
  variants: [out, method]
  examples:
    - {self: [[1, 2], [3, 4]], result: [[[1, 0], [0, 2]], [[3, 0], [0, 4]]]}
    - {self: [1, 2], offset: 1, result: [[0, 1, 0], [0, 0, 2], [0, 0, 0]]}

- func: diag(Tensor self, int diagonal=0) -> Tensor
  doc: A matrix with a vector on that diagonal, or a copy of that diagonal of a matrix.
  kind: decomposition
  variants: [out, method]
  examples:
    - {self: [1, 2], result: [[1, 0], [0, 2]]}
    - {self: [[1, 2, 3], [4, 5, 6]], diagonal: 1, result: [2, 6]}

- func: diff(Tensor self, int n=1, int dim=-1, Tensor? prepend=None, Tensor? append=None) -> Tensor
  doc: Each element less the one before it along `dim`, `n` times over, after joining `prepend` and `append`.
  kind: decomposition
  variants: [out, method]
  examples:
    - {self: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], result: [[4.0, -3.0], [-3.5, 2.5]]}
    - {self: [1, 4, 9], n: 2, prepend: [0], append: [20], result: [2, 2, 6]}

- func: pixel_shuffle(Tensor self, int upscale_factor) -> Tensor
  doc: Images with each run of `upscale_factor ** 2` channels spread over a square of pixels.
  kind: decomposition
  variants: [out]
  module: nn.functional
  examples:
    - {self: [[[1, 2]], [[3, 4]], [[5, 6]], [[7, 8]]], upscale_factor: 2, result: [[[1, 3, 2, 4], [5, 7, 6, 8]]]}

# ---------------------------------------------------------------- factories

- func: zeros(SymInt[] size, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: A tensor of zeros; float32 by default.
  kind: factory
  rule: sized
  variants: [out]
  dispatch: {Composite: zeros}
  examples:
    - {size: [2], result: [0.0, 0.0]}

- func: ones(SymInt[] size, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: A tensor of ones; float32 by default.
  kind: factory
  rule: sized
  variants: [out]
  dispatch: {Composite: ones}
  examples:
    - {size: [2, 1], result: [[1.0], [1.0]]}

- func: full(SymInt[] size, Scalar fill_value, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: A tensor filled with `fill_value`; by default bool, int64 or float32, as the value is.
  kind: factory
  variants: [out]
  dispatch: {Composite: full}
  examples:
    - {size: [3], fill_value: 7, result: [7, 7, 7]}

- func: arange(Scalar end, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: 0, 1, 2 and so on, up to but without `end`.
  kind: factory
  dtypes: numeric
  variants: [out]
  dispatch: {Composite: arange}
  examples:
    - {end: 4, result: [0, 1, 2, 3]}

- func: arange.start(Scalar start, Scalar end, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  inherits: arange
  doc: "`start`, `start + 1` and so on, up to but without `end`."
  examples:
    - {start: 0.5, end: 3, result: [0.5, 1.5, 2.5]}

- func: arange.start_step(Scalar start, Scalar end, Scalar step=1, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: "`start + i * step`, up to but without `end`."
  kind: factory
  dtypes: numeric
  variants: [out]
  dispatch: arange
  examples:
    - {start: 5, end: 0, step: -2, result: [5, 3, 1]}

- func: randn(SymInt[] size, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: Standard normal numbers from Philox4x32-10. A seed gives the same ones on any thread count, but not PyTorch's.
  kind: factory
  dtypes: floating
  rule: sized
  traits: [random]
  variants: [out]
  dispatch: randn
  examples:
    - {size: [2, 3], result: {dtype: float32, shape: [2, 3]}}

- func: empty.memory_format(SymInt[] size, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: A tensor whose elements are unspecified; float32 by default.
  kind: factory
  rule: sized
  traits: [uninitialised]
  variants: [out]
  dispatch: {Composite: empty}
  examples:
    - {size: [2, 3], result: {dtype: float32, shape: [2, 3]}}

- func: empty_strided(SymInt[] size, SymInt[] stride, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  inherits: empty.memory_format
  doc: As `empty`, with those strides. An `out` keeps its own.
  rule: empty_strided
  examples:
    - {size: [2, 3], stride: [1, 2], result: {dtype: float32, shape: [2, 3]}}

- func: empty_like(Tensor self, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: "`empty` with the shape and order of dims of `self`, and by default its dtype and device."
  kind: factory
  rule: sized_like
  traits: [uninitialised]
  variants: [out]
  dispatch: {Composite: empty_like}
  layout_only: [self]
  examples:
    - {self: [[1, 2], [3, 4]], result: {dtype: int64, shape: [2, 2]}}

- func: zeros_like(Tensor self, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: As `empty_like`, filled with zeros.
  kind: factory
  rule: sized_like
  variants: [out]
  dispatch: {Composite: zeros_like}
  serves: zero_gradient
  layout_only: [self]
  examples:
    - {self: [[1, 2], [3, 4]], result: [[0, 0], [0, 0]]}

- func: ones_like(Tensor self, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: As `empty_like`, filled with ones.
  kind: factory
  rule: sized_like
  variants: [out]
  dispatch: {Composite: ones_like}
  serves: first_gradient
  layout_only: [self]
  examples:
    - {self: [0.5, 2.5], result: [1.0, 1.0]}

- func: full_like(Tensor self, Scalar fill_value, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: As `empty_like`, filled with `fill_value`.
  kind: factory
  variants: [out]
  dispatch: {Composite: full_like}
  layout_only: [self]
  examples:
    - {self: [0.5, 2.5], fill_value: 7, result: [7.0, 7.0]}

- func: scalar_tensor(Scalar s, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: A tensor with no dims that holds `s`; float32 by default, whatever `s` is.
  kind: factory
  variants: [out]
  dispatch: {Composite: scalar_tensor}
  serves: wrap_number
  examples:
    - {s: 3, result: 3.0}

- func: linspace(Scalar start, Scalar end, int steps, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: "`steps` evenly spaced numbers, the first exactly `start` and the last exactly `end`; float32 by default."
  kind: factory
  dtypes: numeric
  variants: [out]
  dispatch: linspace
  examples:
    - {start: 0, end: 10, steps: 5, result: [0.0, 2.5, 5.0, 7.5, 10.0]}

- func: eye(SymInt n, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: The identity matrix with `n` rows; float32 by default.
  kind: factory
  variants: [out]
  dispatch: {Composite: eye}
  examples:
    - {n: 2, result: [[1.0, 0.0], [0.0, 1.0]]}

- func: eye.m(SymInt n, SymInt m, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  inherits: eye
  doc: Ones on the diagonal of `n` rows and `m` columns, and zeros elsewhere; float32 by default.
  examples:
    - {n: 2, m: 3, result: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]}

- func: rand(SymInt[] size, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: Uniform numbers in `[0, 1)`, with as many random bits as the dtype has digits. A seed gives the same ones on any device and thread count.
  kind: factory
  dtypes: floating
  rule: sized
  traits: [random]
  variants: [out]
  dispatch: rand
  examples:
    - {size: [2, 3], result: {dtype: float32, shape: [2, 3]}}

- func: rand_like(Tensor self, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: As `rand`, with the shape of `self`, and by default its dtype and device.
  kind: factory
  rule: random_like
  traits: [random]
  variants: [out]
  dispatch: {Composite: rand_like}
  layout_only: [self]
  examples:
    - {self: [[1.0, 2.0, 3.0]], result: {dtype: float32, shape: [1, 3]}}
    - {self: [1, 2], dtype: float64, result: {dtype: float64, shape: [2]}}

- func: randn_like(Tensor self, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: As `randn`, with the shape of `self`, and by default its dtype and device.
  kind: factory
  rule: random_like
  traits: [random]
  variants: [out]
  dispatch: {Composite: randn_like}
  layout_only: [self]
  examples:
    - {self: [[1.0, 2.0, 3.0]], result: {dtype: float32, shape: [1, 3]}}
    - {self: [1, 2], dtype: float64, result: {dtype: float64, shape: [2]}}

- func: randint(SymInt high, SymInt[] size, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: Uniform integers in `[0, high)`; int64 by default.
  kind: factory
  traits: [random]
  variants: [out]
  dispatch: {Composite: randint}
  examples:
    - {high: 10, size: [2, 3], result: {dtype: int64, shape: [2, 3]}}
    - {high: 2, size: [3], dtype: bool, result: {dtype: bool, shape: [3]}}

- func: randint.low(SymInt low, SymInt high, SymInt[] size, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: Uniform integers in `[low, high)`; int64 by default. A floating dtype rounds those it cannot hold, but never out of the range. A seed gives the same ones on any device and thread count.
  kind: factory
  traits: [random]
  variants: [out]
  dispatch: randint
  examples:
    - {low: -5, high: 5, size: [2, 3], result: {dtype: int64, shape: [2, 3]}}
    - {low: 0, high: 2, size: [3], dtype: bool, result: {dtype: bool, shape: [3]}}

- func: randperm(SymInt n, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: The integers in `[0, n)` in a random order; int64 by default. A seed gives the same order on any device and thread count.
  kind: factory
  dtypes: numeric
  traits: [random]
  variants: [out]
  dispatch: randperm
  examples:
    - {n: 4, result: {dtype: int64, shape: [4]}}

- func: new_zeros(Tensor self, SymInt[] size, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: "`zeros`, by default with the dtype and device of `self`."
  kind: decomposition
  variants: [method]
  layout_only: [self]
  examples:
    - {self: [1], size: [2], result: [0, 0]}

- func: new_ones(Tensor self, SymInt[] size, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  inherits: new_zeros
  doc: "`ones`, by default with the dtype and device of `self`."
  examples:
    - {self: [1], size: [2], result: [1, 1]}

- func: new_full(Tensor self, SymInt[] size, Scalar fill_value, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  inherits: new_zeros
  doc: "`full`, by default with the dtype and device of `self`."
  examples:
    - {self: [1], size: [2], fill_value: 7, result: [7, 7]}

- func: new_empty(Tensor self, SymInt[] size, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  inherits: new_zeros
  doc: "`empty`, by default with the dtype and device of `self`."
  traits: [uninitialised]
  examples:
    - {self: [1], size: [2], result: {dtype: int64, shape: [2]}}

- func: randint_like(Tensor self, SymInt high, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: As `randint`, with the shape of `self`, and by default its dtype and device.
  kind: decomposition
  traits: [random]
  layout_only: [self]
  examples:
    - {self: [1, 2], high: 2, result: {dtype: int64, shape: [2]}}

- func: randint_like.low_dtype(Tensor self, SymInt low, SymInt high, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  inherits: randint_like
  examples:
    - {self: [1, 2], low: 0, high: 2, result: {dtype: int64, shape: [2]}}

- func: normal.Tensor_float(Tensor mean, float std=1) -> Tensor
  doc: Draws from normal distributions. No gradient passes.
  kind: decomposition
  dtypes: floating
  traits: [random]
  variants: [out]
  examples:
    - {mean: [1.0, 5.0, 2.0], result: {dtype: float32, shape: [3]}}

- func: normal.float_Tensor(float mean, Tensor std) -> Tensor
  inherits: normal.Tensor_float
  examples:
    - {mean: 1, std: [1.0, 5.0, 2.0], result: {dtype: float32, shape: [3]}}

- func: normal.Tensor_Tensor(Tensor mean, Tensor std) -> Tensor
  inherits: normal.Tensor_float
  examples:
    - {mean: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], std: [1.0, 5.0, 2.0], result: {dtype: float32, shape: [2, 3]}}

- func: normal.float_float(float mean, float std, SymInt[] size, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  inherits: normal.Tensor_float
  examples:
    - {mean: 0, std: 2, size: [2], result: {dtype: float32, shape: [2]}}

- func: normal_functional(Tensor self, float mean=0, float std=1) -> Tensor
  doc: Draws from a normal distribution, in the shape of `self`. Mostly used in place, as `normal_`.
  kind: decomposition
  dtypes: floating
  traits: [random]
  variants: [inplace, method]
  layout_only: [self]
  examples:
    - {self: [1.0, 5.0, 2.0], result: {dtype: float32, shape: [3]}}

- func: uniform(Tensor self, float from=0, float to=1) -> Tensor
  inherits: normal_functional
  doc: Draws from [`from`, `to`), in the shape of `self`. Mostly used in place, as `uniform_`.
  examples:
    - {self: [1.0, 5.0, 2.0], result: {dtype: float32, shape: [3]}}

- func: bernoulli(Tensor self) -> Tensor
  doc: 1 with the probability in each element, and otherwise 0.
  kind: decomposition
  dtypes: floating
  traits: [random]
  variants: [out, method]
  examples:
    - {self: [0.25, 0.5, 1.0], result: {dtype: float32, shape: [3]}}

- func: bernoulli.p(Tensor self, float p=0.5) -> Tensor
  doc: 1 with the probability `p`, and otherwise 0, in the shape and dtype of `self`.
  kind: decomposition
  traits: [random]
  variants: [inplace, method]
  inplace_overload: float
  layout_only: [self]
  examples:
    - {self: [1.0, 5.0, 2.0], p: 0.25, result: {dtype: float32, shape: [3]}}

- func: bernoulli.Tensor(Tensor self, Tensor p) -> Tensor
  inherits: bernoulli.p
  examples:
    - {self: [1.0, 5.0, 2.0], p: [0.25, 0.5, 1.0], result: {dtype: float32, shape: [3]}}

- func: multinomial(Tensor self, SymInt num_samples, bool replacement=False) -> Tensor
  doc: Positions in each row, drawn in proportion to its weights.
  kind: decomposition
  dtypes: floating
  traits: [random]
  variants: [out, method]
  examples:
    - {self: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], num_samples: 2, result: {dtype: int64, shape: [2, 2]}}

# ---------------------------------------------------------------- indexing

- func: index.Tensor(Tensor self, Tensor?[] indices) -> Tensor
  doc: "`self[indices]`, as in NumPy. Each index is None, a tensor of positions, which may be negative, or a mask over as many dims as it has."
  kind: dynamic
  variants: [out, method]
  dispatch: index
  derivatives:
    self: index_put(zeros_like(self), indices, grad, True)
  examples:
    - {self: [[1, 2], [3, 4], [5, 6]], indices: [[2, -3]], result: [[5, 6], [1, 2]]}
    - {self: [[1, 2], [3, 4]], indices: [[0, 1, 1], [1, 0, 1]], result: [2, 3, 4]}
    - {self: [[1, 2], [3, 4]], indices: [[[true, false], [true, true]]], result: [1, 3, 4]}

- func: index_put(Tensor self, Tensor?[] indices, Tensor values, bool accumulate=False) -> Tensor
  doc: "`self` after `self[indices] = values`, in which the last write to a place wins. With `accumulate`, all are added to it instead."
  kind: structured
  traits: [updates_self, undoable]
  variants: [out, inplace, method]
  dispatch: index_put
  derivatives:
    let:
      arrived: index(grad, indices)
      turn: reshape(arange(arrived.numel()), arrived.shape)
      is_last: index(index_put(zeros_like(self, dtype='int64'), indices, turn), indices) == turn
    self: grad if accumulate else index_put(grad, indices, zeros_like(values))
    values: arrived if accumulate else where(is_last, arrived, 0)
  examples:
    - {self: [[1, 2], [3, 4]], indices: [[-1, 1]], values: [[5, 6], [7, 8]], result: [[1, 2], [7, 8]]}
    - {self: [[1, 2], [3, 4]], indices: [[0, 0, 1], [1, 1, 0]], values: [10, 20, 30], accumulate: true, result: [[1, 32], [33, 4]]}
    - {self: [1, 2, 3], indices: [[true, false, true]], values: 0, result: [0, 2, 0]}

- func: index_select(Tensor self, int dim, Tensor index) -> Tensor
  doc: The slices of `self` along `dim` at the positions in `index`.
  kind: structured
  variants: [out, method]
  dispatch: index_select
  derivatives:
    self: index_add(zeros_like(self), dim, index, grad)
  examples:
    - {self: [[1, 2], [3, 4]], dim: 0, index: [1, 1, 0], result: [[3, 4], [3, 4], [1, 2]]}
    - {self: [[1, 2, 3], [4, 5, 6]], dim: 1, index: {dtype: int32, values: [2, 0]}, result: [[3, 1], [6, 4]]}

- func: index_add(Tensor self, int dim, Tensor index, Tensor source, *, Scalar alpha=1) -> Tensor
  doc: "`self` with `alpha` times slice `i` of `source` added to slice `index[i]`, along `dim`."
  kind: structured
  traits: [updates_self, undoable]
  variants: [out, inplace, method]
  dispatch: index_add
  derivatives:
    self: grad
    source: reshape(index_select(grad, dim, index), source.shape) * alpha
  examples:
    - {self: [[1, 2], [3, 4]], dim: 0, index: [1, 0, 1], source: [[1, 2], [3, 4], [5, 6]], result: [[4, 6], [9, 12]]}
    - {self: [[1, 2], [3, 4]], dim: 1, index: [0, 0], source: [[1, 2], [3, 4]], alpha: 2, result: [[7, 2], [17, 4]]}

- func: index_copy(Tensor self, int dim, Tensor index, Tensor source) -> Tensor
  inherits: index_add
  doc: "`self` with slice `i` of `source` in place of slice `index[i]`, along `dim`. Of repeated indices, the last wins."
  dispatch: index_copy
  derivatives:
    let:
      turn: reshape(arange(source.numel()), source.shape)
      last: index_select(index_copy(zeros_like(self, dtype='int64'), dim, index, turn), dim, index)
      arrived: reshape(index_select(grad, dim, index), source.shape)
    self: index_fill(grad, dim, index, 0)
    source: where(reshape(last, source.shape) == turn, arrived, 0)
  examples:
    - {self: [[1, 2], [3, 4]], dim: 0, index: [1], source: [[5, 6]], result: [[1, 2], [5, 6]]}
    - {self: [[1, 2], [3, 4]], dim: 1, index: [1, 0], source: [[5, 6], [7, 8]], result: [[6, 5], [8, 7]]}

- func: index_fill.int_Scalar(Tensor self, int dim, Tensor index, Scalar value) -> Tensor
  inherits: index_add
  doc: "`self` with `value` throughout the slices along `dim` that `index` names. A negative index counts from the end."
  dispatch: index_fill
  derivatives:
    self: index_fill(grad, dim, index, 0)
  examples:
    - {self: [[1, 2], [3, 4]], dim: 1, index: [-1], value: 9, result: [[1, 9], [3, 9]]}

- func: index_fill.int_Tensor(Tensor self, int dim, Tensor index, Tensor value) -> Tensor
  inherits: index_fill.int_Scalar
  derivatives:
    self: index_fill(grad, dim, index, 0)
    value: where(index_fill(zeros_like(self, dtype='bool'), dim, index, True), grad, 0)
  examples:
    - {self: [[1, 2], [3, 4]], dim: 0, index: [0], value: 9, result: [[9, 9], [3, 4]]}

- func: gather(Tensor self, int dim, Tensor index, *, bool sparse_grad=False) -> Tensor
  doc: For each element of `index`, the element of `self` at its coordinates, but at its value along `dim`. `sparse_grad` has no effect.
  kind: structured
  variants: [out, method]
  dispatch: gather
  derivatives:
    self: scatter_add(zeros_like(self), dim, index, grad)
  examples:
    - {self: [[1, 2], [3, 4]], dim: 1, index: [[0, 0], [1, 0]], result: [[1, 1], [4, 3]]}

- func: scatter.src(Tensor self, int dim, Tensor index, Tensor src) -> Tensor
  doc: "`self` with the elements of `src` written where `gather` would read them. The last write to a place wins."
  kind: structured
  traits: [updates_self, undoable]
  variants: [out, inplace, method]
  dispatch: scatter
  derivatives:
    let:
      turn: reshape(arange(index.numel()), index.shape)
      is_last: gather(scatter(zeros_like(self, dtype='int64'), dim, index, turn), dim, index) == turn
    self: scatter(grad, dim, index, 0)
    src: _pad_to_size(where(is_last, gather(grad, dim, index), 0), src.shape)
  examples:
    - {self: [[1, 2, 3], [4, 5, 6]], dim: 1, index: [[2, 0], [1, 1]], src: [[7, 8], [9, 10]], result: [[8, 2, 7], [4, 10, 6]]}

- func: scatter.value(Tensor self, int dim, Tensor index, Scalar value) -> Tensor
  inherits: scatter.src
  doc: "`self` with `value` written where `gather` would read."
  derivatives:
    self: scatter(grad, dim, index, 0)
  examples:
    - {self: [[0, 0, 0], [0, 0, 0]], dim: 1, index: [[2], [0]], value: 1, result: [[0, 0, 1], [1, 0, 0]]}

- func: scatter.reduce(Tensor self, int dim, Tensor index, Tensor src, *, str reduce) -> Tensor
  doc: "`scatter_reduce`, with a `reduce` of add or multiply."
  kind: decomposition
  variants: [out, inplace, method]
  examples:
    - {self: [1.0, 5.0, 2.0], dim: 0, index: [2, 0, 2], src: [2.0, 3.0, 4.0], reduce: multiply, result: [3.0, 5.0, 16.0]}

- func: scatter.value_reduce(Tensor self, int dim, Tensor index, Scalar value, *, str reduce) -> Tensor
  inherits: scatter.reduce
  examples:
    - {self: [1.0, 5.0, 2.0], dim: 0, index: [2, 0, 2], value: 2, reduce: add, result: [3.0, 5.0, 6.0]}

- func: scatter_add(Tensor self, int dim, Tensor index, Tensor src) -> Tensor
  doc: "`self` with the elements of `src` added where `gather` would read them."
  kind: structured
  traits: [updates_self, undoable]
  variants: [out, inplace, method]
  dispatch: scatter_add
  derivatives:
    self: grad
    src: _pad_to_size(gather(grad, dim, index), src.shape)
  examples:
    - {self: [[1, 2], [3, 4]], dim: 0, index: [[1, 0], [1, 1]], src: [[5, 6], [7, 8]], result: [[1, 8], [15, 12]]}

- func: scatter_reduce.two(Tensor self, int dim, Tensor index, Tensor src, str reduce, *, bool include_self=True) -> Tensor
  doc: As `scatter_add`, with `reduce` one of sum, prod, mean, amax and amin. Without `include_self`, a place that gets values loses its own. A mean of integers is rounded down.
  kind: structured
  traits: [updates_self, undoable]
  variants: [out, inplace, method]
  dispatch: scatter_reduce
  derivatives:
    let:
      values: _pad_to_size(src, index.shape)
      counts: ones_like(self) if include_self else scatter(ones_like(self), dim, index, 0)
      ties: counts * (self == result)
      tied: type_as(values == gather(result, dim, index), self)
      zeros: scatter_add(counts * (self == 0), dim, index, type_as(values == 0, self))
      others: scatter_reduce(where(self == 0, 1, self), dim, index, where(values == 0, 1, values), 'prod', include_self=include_self)
      is_extreme: reduce == 'amax' or reduce == 'amin'
      share: grad * others if reduce == 'prod' else grad / scatter_add(ties, dim, index, tied) if is_extreme else grad / scatter_add(counts, dim, index, ones_like(values)) if reduce == 'mean' else grad
      arrived: gather(share, dim, index)
      own: where(self == 0, share * (zeros == 1), share * (zeros == 0) / self)
      theirs: where(values == 0, arrived * (gather(zeros, dim, index) == 1), arrived * (gather(zeros, dim, index) == 0) / values)
    self: where(counts == 0, 0, own if reduce == 'prod' else share * ties if is_extreme else share)
    src: _pad_to_size(theirs if reduce == 'prod' else arrived * tied if is_extreme else arrived, src.shape)
  examples:
    - {self: [5, 5, 5], dim: 0, index: [0, 1, 0], src: [1, 7, 3], reduce: amax, result: [5, 7, 5]}
    - {self: [5.0, 5.0, 5.0], dim: 0, index: [0, 1, 0], src: [1.0, 7.0, 3.0], reduce: mean, include_self: false, result: [2.0, 7.0, 5.0]}

- func: masked_select(Tensor self, Tensor mask) -> Tensor
  doc: The elements of `self` where `mask` is true, in row-major order. The two broadcast together.
  kind: dynamic
  variants: [out, method]
  dispatch: masked_select
  derivatives:
    self: masked_scatter(where(mask, zeros_like(self), 0), mask, grad)
  examples:
    - {self: [[1, 2, 3], [4, 5, 6]], mask: [true, false, true], result: [1, 3, 4, 6]}

- func: masked_scatter(Tensor self, Tensor mask, Tensor source) -> Tensor
  doc: "`self` with the first elements of `source` where `mask` is true, both in row-major order. `self` and `mask` broadcast together."
  kind: structured
  variants: [out, inplace, method]
  dispatch: {Composite: masked_scatter}
  derivatives: traced
  examples:
    - {self: [[1, 2, 3], [4, 5, 6]], mask: [true, false, true], source: [10, 20, 30, 40, 50, 60], result: [[10, 2, 20], [30, 5, 40]]}

- func: slice_scatter(Tensor self, Tensor src, int dim=0, SymInt? start=None, SymInt? end=None, SymInt step=1) -> Tensor
  doc: "`self` with `src` in place of `slice(self, dim, start, end, step)`."
  kind: structured
  traits: [updates_self, undoable]
  variants: [out, method]
  dispatch: {Composite: slice_scatter}
  derivatives:
    self: slice_scatter(grad, zeros_like(src), dim, start, end, step)
    src: slice(grad, dim, start, end, step)
  examples:
    - {self: [[1, 2, 3, 4]], src: [[8, 9]], dim: 1, start: 1, step: 2, result: [[1, 8, 3, 9]]}

- func: select_scatter(Tensor self, Tensor src, int dim, SymInt index) -> Tensor
  doc: "`self` with `src` in place of `select(self, dim, index)`."
  kind: structured
  traits: [updates_self, undoable]
  variants: [out, method]
  dispatch: {Composite: select_scatter}
  derivatives:
    self: select_scatter(grad, zeros_like(src), dim, index)
    src: select(grad, dim, index)
  examples:
    - {self: [[1, 2], [3, 4]], src: [8, 9], dim: 1, index: -1, result: [[1, 8], [3, 9]]}

- func: embedding(Tensor weight, Tensor indices, SymInt padding_idx=-1, bool scale_grad_by_freq=False, bool sparse=False) -> Tensor
  doc: The row of the matrix `weight` for each element of `indices`. The row `padding_idx` gets no gradient, `scale_grad_by_freq` divides each row's by its count, and `sparse` has no effect.
  kind: structured
  variants: [out]
  dispatch: embedding
  sizes: (*indices.shape, weight.shape[1])
  derivatives:
    let:
      places: reshape(indices, [indices.numel()])
      rows: reshape(grad, [indices.numel(), weight.shape[1]])
      total: index_add(zeros_like(weight), 0, places, rows)
      scaled: total / clamp(index_add(zeros_like(weight), 0, places, ones_like(rows)), 1) if scale_grad_by_freq else total
    weight: scaled if padding_idx < 0 else index_fill(scaled, 0, full([1], padding_idx), 0)
  examples:
    - {weight: [[1.0, 2.0], [3.0, 4.0]], indices: [[1, 0], [1, 1]], result: [[[3.0, 4.0], [1.0, 2.0]], [[3.0, 4.0], [3.0, 4.0]]]}

- func: embedding_bag.padding_idx(Tensor weight, Tensor indices, Tensor offsets, bool scale_grad_by_freq, int mode, bool sparse, Tensor? per_sample_weights, bool include_last_offset, int? padding_idx) -> (Tensor, Tensor, Tensor, Tensor)
  doc: For each bag of `indices`, which start at `offsets`, the sum (`mode` 0), mean (1) or maximum (2) of those rows of `weight` but `padding_idx`; zeros for none. Also the bag of each index, the number of rows in each bag, and for the maximum the row that each value comes from.
  kind: structured
  dtypes: floating
  variants: [out]
  dispatch: embedding_bag
  derivatives:
    let:
      sizes: unsqueeze(result[2], 1)
      means: grad[0] / clamp(sizes, 1) if mode == 1 else grad[0]
      arrived: index_select(_pad_to_size(means, [means.shape[0] + 1, means.shape[1]]), 0, result[1])
      rows: arrived if padding_idx is None else where(unsqueeze(indices == padding_idx % weight.shape[0], 1), 0, arrived)
      weighed: rows if per_sample_weights is None else rows * unsqueeze(per_sample_weights, 1)
      total: index_add(zeros_like(weight), 0, indices, weighed)
      scaled: total / clamp(index_add(zeros_like(weight), 0, indices, ones_like(rows)), 1) if scale_grad_by_freq else total
    weight: scatter_add(zeros_like(weight), 0, clamp(result[3], 0), where(sizes == 0, 0, grad[0])) if mode == 2 else scaled
    per_sample_weights: sum(rows * index_select(weight, 0, indices), [1])
  examples:
    - {weight: [[1.0, 2.0], [3.0, 4.0]], indices: [0, 1, 1], offsets: [0, 2, 3], scale_grad_by_freq: false, mode: 0, sparse: false, per_sample_weights: [1.0, 2.0, 0.5], include_last_offset: true, padding_idx: null, result: [[[7.0, 10.0], [1.5, 2.0]], [0, 0, 1], [2, 1], {dtype: int64, shape: [0]}]}
    - {weight: [[1.0, 8.0], [3.0, 4.0], [9.0, 9.0]], indices: [0, 1, 2], offsets: [0, 3], scale_grad_by_freq: false, mode: 2, sparse: false, per_sample_weights: null, include_last_offset: true, padding_idx: 2, result: [[[3.0, 8.0]], [0, 0, 0], [2], [[1, 0]]]}

- func: embedding_bag(Tensor weight, Tensor indices, Tensor offsets, bool scale_grad_by_freq=False, int mode=0, bool sparse=False, Tensor? per_sample_weights=None, bool include_last_offset=False) -> (Tensor, Tensor, Tensor, Tensor)
  doc: "`embedding_bag` with no `padding_idx`."
  kind: decomposition
  dtypes: floating
  examples:
    - {weight: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], indices: [0, 1, 1], offsets: [0, 2, 3], result: [[[5.0, 5.5, 5.0], [4.0, 0.5, 3.0], [0.0, 0.0, 0.0]], [0, 0, 1], [2, 1, 0], {dtype: int64, shape: [0]}]}

- func: _embedding_bag(Tensor weight, Tensor indices, Tensor offsets, bool scale_grad_by_freq=False, int mode=0, bool sparse=False, Tensor? per_sample_weights=None, bool include_last_offset=False, int padding_idx=-1) -> (Tensor, Tensor, Tensor, Tensor)
  inherits: embedding_bag.padding_idx
  doc: As `embedding_bag`, but a negative `padding_idx` means none.
  rule: embedding_bag
  derivatives:
    let:
      sizes: unsqueeze(result[2], 1)
      means: grad[0] / clamp(sizes, 1) if mode == 1 else grad[0]
      arrived: index_select(_pad_to_size(means, [means.shape[0] + 1, means.shape[1]]), 0, result[1])
      rows: arrived if padding_idx < 0 else where(unsqueeze(indices == padding_idx % weight.shape[0], 1), 0, arrived)
      weighed: rows if per_sample_weights is None else rows * unsqueeze(per_sample_weights, 1)
      total: index_add(zeros_like(weight), 0, indices, weighed)
      scaled: total / clamp(index_add(zeros_like(weight), 0, indices, ones_like(rows)), 1) if scale_grad_by_freq else total
    weight: scatter_add(zeros_like(weight), 0, clamp(result[3], 0), where(sizes == 0, 0, grad[0])) if mode == 2 else scaled
    per_sample_weights: sum(rows * index_select(weight, 0, indices), [1])
  examples:
    - {weight: [[1.0, 2.0], [3.0, 4.0]], indices: [0, 1, 1], offsets: [0, 2, 3], include_last_offset: true, result: [[[4.0, 6.0], [3.0, 4.0]], [0, 0, 1], [2, 1], {dtype: int64, shape: [0]}]}

- func: repeat_interleave.Tensor(Tensor repeats, *, SymInt? output_size=None) -> Tensor
  doc: Each position `i`, `repeats[i]` times. `output_size` must be the sum of `repeats`, and makes the shape known in advance.
  kind: dynamic
  dtypes: [int32, int64]
  variants: [out]
  dispatch: repeat_interleave
  examples:
    - {repeats: [2, 0, 3], result: [0, 0, 2, 2, 2]}

- func: repeat_interleave.self_Tensor(Tensor self, Tensor repeats, int? dim=None, *, SymInt? output_size=None) -> Tensor
  doc: Each slice `i` of `self` along `dim`, or each element without a `dim`, `repeats[i]` times.
  kind: dynamic
  variants: [out, method]
  dispatch: {Composite: repeat_interleave}
  derivatives: traced
  examples:
    - {self: [[1, 2], [3, 4]], repeats: [1, 2], dim: 0, result: [[1, 2], [3, 4], [3, 4]]}

- func: repeat_interleave.self_int(Tensor self, SymInt repeats, int? dim=None, *, SymInt? output_size=None) -> Tensor
  doc: Each slice of `self` along `dim`, or each element without a `dim`, `repeats` times.
  kind: composite
  variants: [out, method]
  dispatch: repeat_interleave
  examples:
    - {self: [[1, 2], [3, 4]], repeats: 2, dim: 1, result: [[1, 1, 2, 2], [3, 3, 4, 4]]}
    - {self: [[1, 2], [3, 4]], repeats: 2, result: [1, 1, 2, 2, 3, 3, 4, 4]}

- func: nonzero(Tensor self) -> Tensor
  doc: The coordinates of the elements that are not zero, a row for each, in row-major order.
  kind: dynamic
  variants: [out, method]
  dispatch: nonzero
  derivatives: {self: 0}
  aliases: [argwhere]
  examples:
    - {self: [[0, 7], [5, 0]], result: [[0, 1], [1, 0]]}

- func: bincount(Tensor self, Tensor? weights=None, SymInt minlength=0) -> Tensor
  doc: How often each number from 0 on occurs in `self`, or the sum of its `weights`. Weights that are not float32 give float64.
  kind: dynamic
  dtypes: integral
  variants: [out, method]
  dispatch: bincount
  derivatives:
    weights: index_select(grad, 0, _to_copy(self, dtype='int64'))
  examples:
    - {self: [1, 3, 1], result: [0, 2, 0, 1]}
    - {self: [1, 0, 1], weights: [0.5, 1.0, 2.0], minlength: 3, result: [1.0, 2.5, 0.0]}

- func: take_along_dim(Tensor self, Tensor indices, int? dim=None) -> Tensor
  doc: "`gather`, with broadcasting along the other dims, and negative indices. With no `dim`, both are flattened."
  kind: decomposition
  variants: [out, method]
  examples:
    - {self: [[1, 2, 3], [4, 5, 6]], indices: [[2, 0]], dim: 1, result: [[3, 1], [6, 4]]}
    - {self: [[1, 2, 3], [4, 5, 6]], indices: [4, 0], result: [5, 1]}

- func: one_hot(Tensor self, int num_classes=-1) -> Tensor
  doc: A new last dim of zeros, with 1 at each class. By default it is just long enough.
  kind: decomposition
  dtypes: [int64]
  module: nn.functional
  examples:
    - {self: [0, 2], result: [[1, 0, 0], [0, 0, 1]]}

# ---------------------------------------------------------------- matrix products

- func: mm(Tensor self, Tensor mat2) -> Tensor
  doc: The product of two matrices.
  kind: structured
  dtypes: numeric
  traits: [product]
  variants: [out, method]
  dispatch: matmul
  prepack: {mat2: pack_right_matrix}
  unpack: unpack_right_matrix
  sizes: self.shape[0], mat2.shape[1]
  derivatives:
    self: mm(grad, t(mat2))
    mat2: mm(t(self), grad)
  examples:
    - {self: [[1, 2, 3], [4, 5, 6]], mat2: [[1, 0], [2, 1], [0, 3]], result: [[5, 11], [14, 23]]}

- func: bmm(Tensor self, Tensor mat2) -> Tensor
  doc: The product of each pair of matrices in two batches of one length.
  kind: structured
  dtypes: numeric
  traits: [product]
  variants: [out, method]
  dispatch: matmul
  sizes: (*self.shape[:2], mat2.shape[2])
  derivatives:
    self: bmm(grad, transpose(mat2, 1, 2))
    mat2: bmm(transpose(self, 1, 2), grad)
  examples:
    - {self: [[[1, 2]], [[3, 4]]], mat2: [[[1, 0], [2, 1]], [[0, 3], [1, 1]]], result: [[[5, 2]], [[4, 13]]]}

- func: addmm(Tensor self, Tensor mat1, Tensor mat2, *, Scalar beta=1, Scalar alpha=1) -> Tensor
  doc: "`beta * self + alpha * (mat1 @ mat2)`, where `self` is broadcast. A term whose factor is 0 is not read."
  kind: structured
  dtypes: numeric
  traits: [product]
  variants: [out, inplace, method]
  dispatch: addmm
  prepack: {mat2: pack_right_matrix}
  unpack: unpack_right_matrix
  sizes: mat1.shape[0], mat2.shape[1]
  derivatives:
    self: grad * beta
    mat1: mm(grad, t(mat2)) * alpha
    mat2: mm(t(mat1), grad) * alpha
  examples:
    - {self: [10, 20], mat1: [[1, 2], [3, 4]], mat2: [[1, 0], [2, 1]], result: [[15, 22], [21, 24]]}
    - {self: [[1.0, 2.0], [3.0, 4.0]], mat1: [[1.0], [2.0]], mat2: [[4.0, 6.0]], beta: 2, alpha: 0.5, result: [[4.0, 7.0], [10.0, 14.0]]}

- func: matmul(Tensor self, Tensor other) -> Tensor
  doc: "`self @ other`: the product over the last two dims, with the others broadcast. A vector stands for a row on the left and a column on the right."
  kind: structured
  dtypes: numeric
  traits: [product]
  variants: [out, method]
  dispatch: matmul
  prepack: {other: pack_right_matrix}
  unpack: unpack_right_matrix
  derivatives:
    let:
      folded: "[prod(self.shape[:-1]), self.shape[-1]]"
      left: reshape(self, folded if other.ndim <= 2 or self.ndim == 1 else self.shape)
      right: reshape(other, [*other.shape, 1] if other.ndim == 1 else other.shape)
      both: reshape(grad, [*grad.shape[:max(left.ndim, right.ndim) - 2], left.shape[-2], right.shape[-1]])
    self: reshape(sum_to_size(matmul(both, transpose(right, -2, -1)), left.shape), self.shape)
    other: reshape(sum_to_size(matmul(transpose(left, -2, -1), both), right.shape), other.shape)
  operator: "@"
  module: linalg
  examples:
    - {self: [[[1, 2]], [[3, 4]]], other: [[1, 0], [2, 1]], result: [[[5, 2]], [[11, 4]]]}
    - {self: [[1.0, 2.0], [3.0, 4.0]], other: [1.0, 0.5], result: [2.0, 5.0]}

- func: linear(Tensor input, Tensor weight, Tensor? bias=None) -> Tensor
  doc: "`input @ weight.T + bias`."
  kind: structured
  dtypes: numeric
  traits: [product]
  variants: [out]
  dispatch: linear
  prepack: {weight: pack_linear_weight}
  unpack: unpack_linear_weight
  sizes: (*input.shape[:-1], *weight.shape[:-1])
  derivatives:
    let:
      rows: prod(input.shape[:-1])
      outputs: prod(weight.shape[:-1])
      matrix: reshape(grad, [rows, outputs])
    input: reshape(mm(matrix, reshape(weight, [outputs, weight.shape[-1]])), input.shape)
    weight: reshape(mm(t(matrix), reshape(input, [rows, input.shape[-1]])), weight.shape)
    bias: grad
  module: nn.functional
  examples:
    - {input: [[1.0, 2.0], [3.0, 4.0]], weight: [[1.0, 0.0], [2.0, 1.0], [0.0, 3.0]], bias: [1.0, 2.0, 3.0], result: [[2.0, 6.0, 9.0], [4.0, 12.0, 15.0]]}
    - {input: [1, 2], weight: [[3, 4], [5, 6]], result: [11, 17]}

- func: dot(Tensor self, Tensor tensor) -> Tensor
  doc: The sum of the products of two vectors of one length.
  kind: structured
  dtypes: numeric
  variants: [out, method]
  dispatch: matmul
  derivatives: {self: grad * tensor, tensor: grad * self}
  examples:
    - {self: [1, 2, 3], tensor: [4, 5, 6], result: 32}

- func: baddbmm(Tensor self, Tensor batch1, Tensor batch2, *, Scalar beta=1, Scalar alpha=1) -> Tensor
  doc: "`beta * self + alpha * bmm(batch1, batch2)`. With a `beta` of 0, `self` is not read."
  kind: decomposition
  dtypes: numeric
  variants: [out, inplace, method]
  examples:
    - {self: [[[1.0, 2.0], [3.0, 4.0]]], batch1: [[[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]]], batch2: [[[1.0, 0.0], [2.0, 1.0], [0.0, 3.0]]], beta: 2, result: [[[13.0, 15.0], [11.0, 17.5]]]}

- func: mv(Tensor self, Tensor vec) -> Tensor
  doc: The product of a matrix and a vector.
  kind: decomposition
  dtypes: numeric
  variants: [out, method]
  examples:
    - {self: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], vec: [1.0, 5.0, 2.0], result: [30.0, 12.5]}

- func: outer(Tensor self, Tensor vec2) -> Tensor
  doc: The matrix of the products of each element of `self` with each of `vec2`.
  kind: decomposition
  variants: [out, method]
  examples:
    - {self: [1.0, 2.0], vec2: [1.0, 5.0, 2.0], result: [[1.0, 5.0, 2.0], [2.0, 10.0, 4.0]]}

- func: trace(Tensor self) -> Tensor
  doc: The sum of a matrix's diagonal.
  kind: decomposition
  dtypes: numeric
  variants: [method]
  examples:
    - {self: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], result: 1.5}

- func: linalg_cross(Tensor self, Tensor other, *, int dim=-1) -> Tensor
  doc: The cross products of the vectors of 3 along `dim`.
  kind: decomposition
  dtypes: numeric
  variants: [out]
  module: linalg
  examples:
    - {self: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], other: [[0.5, -1.0, 2.0], [1.5, 3.0, -2.0]], result: [[12.0, -1.0, -3.5], [-10.0, 12.5, 11.25]]}

- func: cross(Tensor self, Tensor other, int? dim=None) -> Tensor
  doc: "`linalg_cross`, by default along the first dim of size 3."
  kind: decomposition
  dtypes: numeric
  variants: [out, method]
  examples:
    - {self: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], other: [[0.5, -1.0, 2.0], [1.5, 3.0, -2.0]], result: [[12.0, -1.0, -3.5], [-10.0, 12.5, 11.25]]}

- func: einsum(str equation, Tensor[] tensors) -> Tensor
  doc: A sum of products in Einstein notation, such as `bij,bjk->bik`. It runs as batched matrix products, on the pair of operands with the smallest result first.
  kind: decomposition
  traits: [varargs]
  examples:
    - {equation: "ij,kj->ik", tensors: [[[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], [[0.5, -1.0, 2.0], [1.5, 3.0, -2.0]]], result: [[-0.5, 12.5], [7.5, 1.5]]}
    - {equation: "...i,i", tensors: [[[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], [1.0, 5.0, 2.0]], result: [30.0, 12.5]}
    - {equation: ii, tensors: [[[1.0, 2.0], [3.0, 4.0]]], result: 5.0}

- func: tensordot(Tensor self, Tensor other, int[] dims_self, int[] dims_other) -> Tensor
  doc: The sums of products over those pairs of dims. The result has the other dims of `self`, and then of `other`.
  kind: decomposition
  variants: [out]
  examples:
    - {self: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], other: [[0.5, -1.0, 2.0], [1.5, 3.0, -2.0]], dims_self: [1], dims_other: [1], result: [[-0.5, 12.5], [7.5, 1.5]]}

- func: tensordot.count(Tensor self, Tensor other, int dims=2) -> Tensor
  inherits: tensordot
  doc: "`tensordot` over the last `dims` dims of `self` and the first of `other`."
  examples:
    - {self: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], other: [1.0, 5.0, 2.0], dims: 1, result: [30.0, 12.5]}

# ---------------------------------------------------------------- layers

- func: _softmax(Tensor self, int dim, bool half_to_float) -> Tensor
  doc: "`softmax`. With `half_to_float`, a 16-bit input gives float32."
  kind: structured
  dtypes: floating
  rule: softmax
  variants: [out]
  dispatch: softmax
  sizes: self.shape
  derivatives:
    self: _softmax_backward(grad, result, dim)
  examples:
    - {self: [[0.0, 1.0], [2.0, 2.0]], dim: 1, half_to_float: false, result: [[0.26894143, 0.7310586], [0.5, 0.5]]}

- func: _log_softmax(Tensor self, int dim, bool half_to_float) -> Tensor
  doc: "`log_softmax`. With `half_to_float`, a 16-bit input gives float32."
  kind: structured
  dtypes: floating
  rule: softmax
  variants: [out]
  dispatch: log_softmax
  sizes: self.shape
  derivatives:
    self: _log_softmax_backward(grad, result, dim)
  examples:
    - {self: [[0.0, 1.0], [2.0, 2.0]], dim: 1, half_to_float: false, result: [[-1.3132616, -0.3132617], [-0.6931472, -0.6931472]]}

- func: softmax.int(Tensor self, int dim, ScalarType? dtype=None) -> Tensor
  doc: "`exp(self) / sum(exp(self))` along `dim`, without overflow. `self` is first cast to `dtype`, which bool and integers need."
  kind: structured
  variants: [out, method]
  dispatch: softmax
  sizes: self.shape
  derivatives:
    self: _softmax_backward(grad, result, dim)
  module: nn.functional
  examples:
    - {self: [[0.0, 1.0], [2.0, 2.0]], dim: -1, result: [[0.26894143, 0.7310586], [0.5, 0.5]]}
    - {self: [[1, 0], [1, 1]], dim: 0, dtype: float32, result: [[0.5, 0.26894143], [0.5, 0.7310586]]}

- func: log_softmax.int(Tensor self, int dim, ScalarType? dtype=None) -> Tensor
  doc: "`self - logsumexp(self)` along `dim`. `self` is first cast to `dtype`, which bool and integers need."
  kind: structured
  rule: softmax
  variants: [out, method]
  dispatch: log_softmax
  sizes: self.shape
  derivatives:
    self: _log_softmax_backward(grad, result, dim)
  module: nn.functional
  examples:
    - {self: [[0.0, 1.0], [2.0, 2.0]], dim: -1, result: [[-1.3132616, -0.3132617], [-0.6931472, -0.6931472]]}
    - {self: [[1, 0], [1, 1]], dim: 0, dtype: float32, result: [[-0.6931472, -1.3132616], [-0.6931472, -0.3132617]]}

- func: layer_norm(Tensor input, SymInt[] normalized_shape, Tensor? weight=None, Tensor? bias=None, float eps=1e-05, bool cudnn_enable=True) -> Tensor
  doc: "`(input - mean) / sqrt(variance + eps) * weight + bias` over the last dims, whose sizes are `normalized_shape`. `cudnn_enable` is ignored."
  kind: structured
  dtypes: floating
  variants: [out]
  dispatch: layer_norm
  sizes: input.shape
  derivatives:
    input: _layer_norm_backward(grad, input, normalized_shape, weight, eps, True)
    weight: grad * layer_norm(input, normalized_shape, eps=eps)
    bias: grad
  module: nn.functional
  examples:
    - {input: [[1.0, 7.0], [4.0, 4.0]], normalized_shape: [2], weight: [2.0, 4.0], bias: [1.0, 0.0], eps: 7.0, result: [[-0.5, 3.0], [1.0, 0.0]]}

- func: native_layer_norm(Tensor input, SymInt[] normalized_shape, Tensor? weight, Tensor? bias, float eps) -> (Tensor, Tensor, Tensor)
  doc: "`layer_norm`, with the mean and `1 / sqrt(variance + eps)`."
  kind: structured
  dtypes: floating
  variants: [out]
  dispatch: native_layer_norm
  derivatives:
    let:
      count: prod(normalized_shape)
      normed: (input - result[1]) * result[2]
    input: _layer_norm_backward(grad[0], input, normalized_shape, weight, eps, True) + expand(grad[1] / count, input.shape) + grad[2] / -count * result[2] * result[2] * normed
    weight: grad[0] * normed
    bias: grad[0]
  examples:
    - {input: [[1.0, 7.0], [8.0, 2.0]], normalized_shape: [2], weight: [2.0, 4.0], bias: null, eps: 7.0, result: [[[-1.5, 3.0], [1.5, -3.0]], [[4.0], [5.0]], [[0.25], [0.25]]]}

- func: rms_norm(Tensor input, SymInt[] normalized_shape, Tensor? weight=None, float? eps=None) -> Tensor
  doc: "`input / sqrt(mean(input ** 2) + eps) * weight` over the last dims, whose sizes are `normalized_shape`. The default `eps` is the epsilon of float32, or of float64 for that dtype."
  kind: structured
  dtypes: floating
  variants: [out]
  dispatch: rms_norm
  sizes: input.shape
  rewrites:
    - let:
        x: ["_to_copy(input, dtype=_)", input]
        squares: [x ** 2, x * x, square(x)]
        spread: mean(squares, [-1], True) + eps
        scaled: [x * rsqrt(spread), x / sqrt(spread)]
        normed: ["_to_copy(scaled, dtype=_)", scaled]
      match: [normed * weight, normed]
      shapes: {input: [..., n], weight: [n]}
      args: {normalized_shape: "[n]"}
  derivatives:
    input: _layer_norm_backward(grad, input, normalized_shape, weight, eps, False)
    weight: grad * rms_norm(input, normalized_shape, eps=eps)
  module: nn.functional
  examples:
    - {input: [[3.0, 3.0], [-3.0, 3.0]], normalized_shape: [2], weight: [2.0, 4.0], eps: 7.0, result: [[1.5, 3.0], [-1.5, 3.0]]}

- func: scaled_dot_product_attention(Tensor query, Tensor key, Tensor value, Tensor? attn_mask=None, float dropout_p=0.0, bool is_causal=False, *, float? scale=None, bool enable_gqa=False) -> Tensor
  doc: "`softmax(query @ key.mT * scale + attn_mask) @ value`. A bool mask keeps the keys where it is true, `is_causal` keeps those up to the query's own position, and a query with no key left gives zeros. Keys that every query masks may be left unread, even if they hold NaN. With `enable_gqa`, groups of query heads (dim -3) share a head of `key` and `value`. `scale` defaults to `1 / sqrt(query.size(-1))`, and `dropout_p` must be 0."
  kind: structured
  dtypes: floating
  rule: attention
  variants: [out]
  dispatch: attention
  rewrites:
    - let: &repeated_heads
        end: [9223372036854775807, None]
        key_slot: unsqueeze(key, -3)
        key_sliced: ["slice(key_slot, _, 0, end)", key_slot]
        key_copies: ["expand(slice(key_sliced, _, 0, end), _)", "expand(key_sliced, _)"]
        key_dense: [contiguous(key_copies), clone(key_copies), key_copies]
        key_heads: ["reshape(key_dense, _)", "repeat_interleave.self_int(key, _, -3)"]
        value_slot: unsqueeze(value, -3)
        value_sliced: ["slice(value_slot, _, 0, end)", value_slot]
        value_copies: ["expand(slice(value_sliced, _, 0, end), _)", "expand(value_sliced, _)"]
        value_dense: [contiguous(value_copies), clone(value_copies), value_copies]
        value_heads: ["reshape(value_dense, _)", "repeat_interleave.self_int(value, _, -3)"]
      match: scaled_dot_product_attention(query, key_heads, value_heads, attn_mask, 0, is_causal, scale=scale, enable_gqa=_)
      shapes: &shapes_of_heads
        key_slot: [b, key_groups, 1, n, d]
        key_copies: [b, key_groups, _, n, d]
        key_heads: [b, _, n, d]
        value_slot: [b, value_groups, 1, n, e]
        value_copies: [b, value_groups, _, n, e]
        value_heads: [b, _, n, e]
      args: {enable_gqa: True}
  derivatives:
    let:
      all: _attention_backward(grad, query, key, value, attn_mask, is_causal, scale, enable_gqa, False)
    query: all[0]
    key: all[1]
    value: all[2]
    attn_mask: _attention_backward(grad, query, key, value, attn_mask, is_causal, scale, enable_gqa, True)[3]
  module: nn.functional
  examples:
    - {query: [[[1.0, 0.0], [0.0, 0.0]]], key: [[[1.0, 0.0], [0.0, 1.0]]], value: [[[1.0, 2.0], [3.0, 6.0]]], scale: 1.0, result: [[[1.5378828, 3.0757656], [2.0, 4.0]]]}
    - {query: [[[1.0], [0.0]], [[0.0], [0.0]]], key: [[[1.0], [2.0]]], value: [[[2.0], [4.0]]], is_causal: true, enable_gqa: true, result: [[[2.0], [3.0]], [[2.0], [3.0]]]}
    - {query: [[[1.0], [1.0]]], key: [[[1.0], [2.0]]], value: [[[2.0], [4.0]]], attn_mask: [[false, true], [false, false]], result: [[[4.0], [0.0]]]}

- func: _softmax_attention(Tensor query, Tensor key, Tensor value, Tensor? mask=None, float scale=1.0, float divisor=1.0) -> Tensor
  doc: "`softmax(query @ key.mT * scale / divisor + mask) @ value`, as `scaled_dot_product_attention` computes it with `enable_gqa`, except that a query with no key left gives NaN. It replaces that formula in graphs."
  kind: structured
  dtypes: floating
  rule: softmax_attention
  variants: [out]
  dispatch: softmax_attention
  rewrites:
    - let:
        - *repeated_heads
        - keys: [key_heads, key]
          values: [value_heads, value]
          flipped: ["transpose(keys, -2, -1)", "transpose(keys, -1, -2)"]
          scores: ["matmul(query, flipped)", "bmm(query, flipped)"]
          scaled: [scores * scale, scores / divisor, scores]
          masked: [scaled + mask, scaled]
          soft: ["softmax(masked, -1, _)", "_softmax(masked, -1, _)"]
          weights: ["_to_copy(soft, dtype=_)", soft]
      match: ["matmul(weights, values)", "bmm(weights, values)"]
      shapes: *shapes_of_heads
  derivatives:
    let:
      has_heads: min(query.ndim, min(key.ndim, value.ndim)) > 2
      all: _attention_backward(grad, query, key, value, mask, False, scale / divisor, has_heads, False)
    query: all[0]
    key: all[1]
    value: all[2]
    mask: _attention_backward(grad, query, key, value, mask, False, scale / divisor, has_heads, True)[3]
  examples:
    - {query: [[[1.0, 0.0], [0.0, 0.0]]], key: [[[1.0, 0.0], [0.0, 1.0]]], value: [[[1.0, 2.0], [3.0, 6.0]]], scale: 3.0, divisor: 3.0, result: [[[1.5378828, 3.0757656], [2.0, 4.0]]]}
    - {query: [[[1.0], [1.0]]], key: [[[1.0], [2.0]]], value: [[[2.0], [4.0]]], mask: [[-.inf, 0.0], [-.inf, -.inf]], result: [[[4.0], [.nan]]]}

- func: _rotary(Tensor self, Tensor cos, Tensor sin) -> Tensor
  doc: "`self * cos + cat([-second, first], -1) * sin`, where `first` and `second` are the halves of the last dim of `self`. It replaces that formula, a rotary embedding, in graphs."
  kind: composite
  dtypes: floating
  rule: rotary
  variants: [out]
  dispatch: rotary
  sizes: self.shape
  rewrites:
    - let:
        start: [0, None]
        end: [9223372036854775807, None]
        first: slice(self, -1, start, half)
        second: slice(self, -1, half, end)
      match: self * cos + cat([-second, first], -1) * sin
      shapes: {second: [..., half]}
  examples:
    - {self: [[1.0, 2.0, 3.0, 4.0]], cos: [1.0, 0.5, 1.0, 0.5], sin: [0.0, 2.0, 0.0, 2.0], result: [[1.0, -7.0, 3.0, 6.0]]}

- func: _quantize_rows(Tensor self, int bits) -> Tensor
  doc: "Each row of a matrix as blocks of 32 elements at 8 or 4 `bits`, in a uint8 tensor of shape `[rows, groups, 2 + 4 * bits]`. A block is a little-endian bfloat16 scale, then levels from 0 that stand for `(level - 2 ** (bits - 1)) * scale`. At 4 bits, byte `i` has level `i` in its low half and level `i + 16` in its high half. The last group is padded with zeros. Of 16 scales, the one with the least squared error is taken. A group with an infinity or a NaN gets a NaN scale."
  kind: structured
  dtypes: &quantizable [float16, bfloat16, float32]
  traits: [quantizer]
  rule: quantize_rows
  variants: [out]
  dispatch: quantize_rows
  sizes: self.shape[0], (self.shape[1] + 31) // 32, 2 + 4 * bits
  derivatives: {self: 0}
  examples:
    - {self: [[-4.0, 1.0, 3.5], [16.0, -2.0, 0.0]], bits: 4, result: &blocks_of_4_bits {dtype: uint8, values: [[[0, 63, 128, 138, 143, 136, 136, 136, 136, 136, 136, 136, 136, 136, 136, 136, 136, 136]], [[0, 192, 128, 137, 136, 136, 136, 136, 136, 136, 136, 136, 136, 136, 136, 136, 136, 136]]]}}
    - {self: [[-32.0, 25.0, -0.75]], bits: 8, result: &block_of_8_bits {dtype: uint8, values: [[[128, 62, 0, 228, 125, 128, 128, 128, 128, 128, 128, 128, 128, 128, 128, 128, 128, 128, 128, 128, 128, 128, 128, 128, 128, 128, 128, 128, 128, 128, 128, 128, 128, 128]]]}}

- func: _quantized_linear(Tensor input, Tensor weight, Tensor? bias=None, int activation_bits=8) -> Tensor
  doc: "`linear` with a `weight` from `_quantize_rows`. Each group of 32 inputs is first rounded to multiples of 1/127 of its largest magnitude; with 16 `activation_bits`, what that leaves is rounded likewise and added. A row of `input` with an infinity or a NaN gives NaN."
  kind: structured
  dtypes: *quantizable
  traits: [product]
  rule: quantized_linear
  variants: [out]
  dispatch: quantized_linear
  prepack: {weight: pack_blocks}
  unpack: unpack_blocks
  sizes: (*input.shape[:-1], weight.shape[0])
  quantizes:
    - match: linear(input, weight, bias)
      shapes: {weight: [rows, width], bias: [rows]}
    - match: ["addmm(bias, input, weight)", "mm(input, weight)", "matmul(input, weight)"]
      shapes: {weight: [width, rows], bias: [rows]}
  derivatives: none
  examples:
    - {input: [[127.0, 2.0, -4.0], [0.0, 0.0, 254.0]], weight: *blocks_of_4_bits, bias: [1.0, 2.0], result: [[-519.0, 2030.0], [890.0, 2.0]]}
    - {input: [127.0, 0.25, 0.0], weight: *block_of_8_bits, activation_bits: 16, result: [-4057.75]}

- func: _quantized_embedding(Tensor weight, Tensor indices, SymInt width, ScalarType out_dtype=float32) -> Tensor
  doc: "`embedding` with a `weight` that `_quantize_rows` made from rows of `width` elements."
  kind: structured
  dtypes: [uint8]
  rule: quantized_embedding
  variants: [out]
  dispatch: quantized_embedding
  prepack: {weight: pack_blocks}
  unpack: unpack_blocks
  sizes: (*indices.shape, width)
  quantizes:
    - match: embedding(weight, indices, _, _, _)
      shapes: {weight: [_, width]}
  examples:
    - {weight: *blocks_of_4_bits, indices: [[1], [0]], width: 3, result: [[[16.0, -2.0, 0.0]], [[-4.0, 1.0, 3.5]]]}
    - {weight: *block_of_8_bits, indices: [0], width: 2, out_dtype: float16, result: {dtype: float16, values: [[-32.0, 25.0]]}}

# ---------------------------------------------------------------- convolution

- func: convolution(Tensor input, Tensor weight, Tensor? bias, SymInt[] stride, SymInt[] padding, SymInt[] dilation, bool transposed, SymInt[] output_padding, SymInt groups) -> Tensor
  doc: Slides `weight` over the 1, 2 or 3 spatial dims of a batch, which is padded with zeros, and adds `bias`. `weight` is output channels by the input channels of one of `groups`, by the kernel. If `transposed`, its first two dims swap roles, each input adds a window to the result, and `output_padding` lengthens that.
  kind: structured
  dtypes: floating
  traits: [product, channels_last]
  variants: [out]
  dispatch: convolution
  prepack: {weight: pack_filters}
  prepack_args: [transposed, groups]
  unpack: unpack_filters
  derivatives:
    input: _convolution_input_backward(grad, input, weight, stride, padding, dilation, transposed, output_padding, groups)
    weight: _convolution_weight_backward(grad, input, weight, stride, padding, dilation, transposed, output_padding, groups)
    bias: reshape(sum_to_size(grad, [*bias.shape, *replace(weight.shape[2:], range(2 - weight.ndim, 0), 1)]), bias.shape)
  examples:
    - {input: [[[[1.0, -2.0, 4.0], [3.0, 0.0, 6.0]], [[-1.0, 5.0, 2.0], [8.0, 7.0, -4.0]]]], weight: [[[[2.0, 1.0], [-1.0, 3.0]], [[0.0, 1.0], [-2.0, 2.0]]], [[[1.0, -1.0], [3.0, 0.0]], [[1.0, -2.0], [2.0, 1.0]]]], bias: [1.0, -2.0], stride: [1, 1], padding: [0, 1], dilation: [1, 1], transposed: false, output_padding: [0, 0], groups: 1, result: [[[[26.0, 1.0, -1.0, 11.0]], [[7.0, 22.0, 3.0, 14.0]]]]}
    - {input: [[[1.0, -2.0, 4.0, 3.0], [0.0, 6.0, -1.0, 5.0]]], weight: [[[2.0, 1.0, -1.0]], [[3.0, 0.0, 1.0]]], bias: null, stride: [2], padding: [1], dilation: [1], transposed: true, output_padding: [1], groups: 2, result: [[[1.0, -5.0, -2.0, 10.0, 4.0, 2.0, 3.0, -3.0], [0.0, 18.0, 0.0, 3.0, 0.0, 14.0, 0.0, 5.0]]]}

- func: _convolution_batch_norm(Tensor input, Tensor weight, Tensor? bias, SymInt[] stride, SymInt[] padding, SymInt[] dilation, bool transposed, SymInt[] output_padding, SymInt groups, Tensor? norm_weight, Tensor? norm_bias, Tensor mean, Tensor variance, float eps) -> Tensor
  inherits: convolution
  doc: "`convolution` and then `batch_norm` with fixed statistics, as one scale and one shift for each channel. It replaces that pair in graphs."
  rule: convolution_batch_norm
  dispatch: convolution_batch_norm
  rewrites:
    - let:
        sums: convolution(input, filters, bias, stride, padding, dilation, transposed, output_padding, groups)
      match: batch_norm(sums, norm_weight, norm_bias, mean, variance, False, _, eps, _)
      args: {weight: filters}
  derivatives: none
  examples:
    - {input: [[[[1.0, -2.0, 4.0], [3.0, 0.0, 6.0]], [[-1.0, 5.0, 2.0], [8.0, 7.0, -4.0]]]], weight: [[[[2.0, 1.0], [-1.0, 3.0]], [[0.0, 1.0], [-2.0, 2.0]]], [[[1.0, -1.0], [3.0, 0.0]], [[1.0, -2.0], [2.0, 1.0]]]], bias: [1.0, -2.0], stride: [1, 1], padding: [0, 1], dilation: [1, 1], transposed: false, output_padding: [0, 0], groups: 1, norm_weight: [2.0, 4.0], norm_bias: [1.0, 0.0], mean: [3.0, -1.0], variance: [3.0, 15.0], eps: 1.0, result: [[[[24.0, -1.0, -3.0, 9.0]], [[8.0, 23.0, 4.0, 15.0]]]]}

- func: conv1d(Tensor input, Tensor weight, Tensor? bias=None, SymInt[1] stride=1, SymInt[1] padding=0, SymInt[1] dilation=1, SymInt groups=1) -> Tensor
  inherits: convolution
  doc: "`convolution` in 1 dim, of a batch or of one sample."
  prepack_args: [groups]
  derivatives:
    input: _convolution_input_backward(grad, input, weight, stride, padding, dilation, False, [0], groups)
    weight: _convolution_weight_backward(grad, input, weight, stride, padding, dilation, False, [0], groups)
    bias: reshape(sum_to_size(grad, [*bias.shape, *replace(weight.shape[2:], range(2 - weight.ndim, 0), 1)]), bias.shape)
  module: nn.functional
  examples:
    - {input: [[[1.0, -2.0, 4.0, 3.0], [0.0, 6.0, -1.0, 5.0]]], weight: [[[2.0, 1.0], [-1.0, 3.0]], [[0.0, 1.0], [-2.0, 2.0]]], bias: [1.0, -2.0], result: [[[19.0, -8.0, 28.0], [8.0, -12.0, 13.0]]]}

- func: conv1d.padding(Tensor input, Tensor weight, Tensor? bias=None, SymInt[1] stride=1, str padding="valid", SymInt[1] dilation=1, SymInt groups=1) -> Tensor
  inherits: conv1d
  doc: With `padding` `valid`, there is none. With `same`, the result has the input's size, and an odd element of padding goes at the end.
  derivatives:
    input: _convolution_input_backward(grad, input, weight, stride, None if padding == 'same' else [0], dilation, False, [0], groups)
    weight: _convolution_weight_backward(grad, input, weight, stride, None if padding == 'same' else [0], dilation, False, [0], groups)
    bias: reshape(sum_to_size(grad, [*bias.shape, *replace(weight.shape[2:], range(2 - weight.ndim, 0), 1)]), bias.shape)
  examples:
    - {input: [[[1.0, -2.0, 4.0, 3.0], [0.0, 6.0, -1.0, 5.0]]], weight: [[[2.0, 1.0], [-1.0, 3.0]]], padding: same, result: [[[18.0, -9.0, 27.0, 1.0]]]}

- func: conv2d(Tensor input, Tensor weight, Tensor? bias=None, SymInt[2] stride=1, SymInt[2] padding=0, SymInt[2] dilation=1, SymInt groups=1) -> Tensor
  inherits: conv1d
  doc: "`convolution` in 2 dims, of a batch or of one sample."
  module: nn.functional
  examples:
    - {input: [[[[1.0, -2.0, 4.0], [3.0, 0.0, 6.0]], [[-1.0, 5.0, 2.0], [8.0, 7.0, -4.0]]]], weight: [[[[2.0, 1.0], [-1.0, 3.0]], [[0.0, 1.0], [-2.0, 2.0]]], [[[1.0, -1.0], [3.0, 0.0]], [[1.0, -2.0], [2.0, 1.0]]]], bias: [1.0, -2.0], result: [[[[1.0, -1.0]], [[22.0, 3.0]]]]}
    - {input: [[[1.0, -2.0, 4.0], [3.0, 0.0, 6.0]], [[-1.0, 5.0, 2.0], [8.0, 7.0, -4.0]]], weight: [[[[2.0, 1.0], [-1.0, 3.0]]], [[[0.0, 1.0], [-2.0, 2.0]]]], stride: [1, 2], padding: [1, 1], groups: 2, result: [[[3.0, 14.0], [10.0, 18.0], [3.0, 6.0]], [[-2.0, -6.0], [15.0, -20.0], [8.0, -4.0]]]}

- func: conv2d.padding(Tensor input, Tensor weight, Tensor? bias=None, SymInt[2] stride=1, str padding="valid", SymInt[2] dilation=1, SymInt groups=1) -> Tensor
  inherits: conv1d.padding
  examples:
    - {input: [[[[1.0, -2.0, 4.0], [3.0, 0.0, 6.0]], [[-1.0, 5.0, 2.0], [8.0, 7.0, -4.0]]]], weight: [[[[2.0, 1.0], [-1.0, 3.0]], [[0.0, 1.0], [-2.0, 2.0]]]], padding: same, result: [[[[0.0, -2.0, 10.0], [13.0, 2.0, 12.0]]]]}

- func: conv3d(Tensor input, Tensor weight, Tensor? bias=None, SymInt[3] stride=1, SymInt[3] padding=0, SymInt[3] dilation=1, SymInt groups=1) -> Tensor
  inherits: conv1d
  doc: "`convolution` in 3 dims, of a batch or of one sample."
  module: nn.functional
  examples:
    - {input: [[[[[1.0, -2.0, 4.0]], [[3.0, 0.0, 6.0]]], [[[-1.0, 5.0, 2.0]], [[8.0, 7.0, -4.0]]]]], weight: [[[[[2.0, 1.0]]], [[[-1.0, 3.0]]]], [[[[0.0, 1.0]]], [[[-2.0, 2.0]]]]], bias: [1.0, -2.0], result: [[[[[17.0, 2.0]], [[20.0, -12.0]]], [[[8.0, -4.0]], [[-4.0, -18.0]]]]]}

- func: conv3d.padding(Tensor input, Tensor weight, Tensor? bias=None, SymInt[3] stride=1, str padding="valid", SymInt[3] dilation=1, SymInt groups=1) -> Tensor
  inherits: conv1d.padding
  examples:
    - {input: [[[[[1.0, -2.0, 4.0]], [[3.0, 0.0, 6.0]]], [[[-1.0, 5.0, 2.0]], [[8.0, 7.0, -4.0]]]]], weight: [[[[[2.0, 1.0]]], [[[-1.0, 3.0]]]]], padding: same, result: [[[[[16.0, 1.0, 6.0]], [[19.0, -13.0, 16.0]]]]]}

- func: conv_transpose1d(Tensor input, Tensor weight, Tensor? bias=None, SymInt[1] stride=1, SymInt[1] padding=0, SymInt[1] output_padding=0, SymInt groups=1, SymInt[1] dilation=1) -> Tensor
  doc: A transposed `convolution`, of a batch or of one sample.
  kind: structured
  dtypes: floating
  traits: [product, channels_last]
  variants: [out]
  dispatch: transposed_convolution
  derivatives:
    input: _convolution_input_backward(grad, input, weight, stride, padding, dilation, True, output_padding, groups)
    weight: _convolution_weight_backward(grad, input, weight, stride, padding, dilation, True, output_padding, groups)
    bias: reshape(sum_to_size(grad, [*bias.shape, *replace(weight.shape[2:], range(2 - weight.ndim, 0), 1)]), bias.shape)
  module: nn.functional
  examples:
    - {input: [[[1.0, -2.0, 4.0, 3.0], [0.0, 6.0, -1.0, 5.0]]], weight: [[[2.0, 1.0]], [[-1.0, 3.0]]], bias: [1.0], stride: [2], result: [[[3.0, 2.0, -9.0, 17.0, 10.0, 2.0, 2.0, 19.0]]]}

- func: conv_transpose2d.input(Tensor input, Tensor weight, Tensor? bias=None, SymInt[2] stride=1, SymInt[2] padding=0, SymInt[2] output_padding=0, SymInt groups=1, SymInt[2] dilation=1) -> Tensor
  inherits: conv_transpose1d
  module: nn.functional
  examples:
    - {input: [[[[1.0, -2.0, 4.0], [3.0, 0.0, 6.0]], [[-1.0, 5.0, 2.0], [8.0, 7.0, -4.0]]]], weight: [[[[2.0, 1.0], [-1.0, 3.0]]], [[[0.0, 1.0], [-2.0, 2.0]]]], bias: [1.0], stride: [1, 2], result: [[[[3.0, 1.0, -3.0, 4.0, 9.0, 7.0], [8.0, 13.0, -7.0, 12.0, 5.0, 19.0], [-18.0, 26.0, -13.0, 15.0, 3.0, 11.0]]]]}

- func: conv_transpose3d.input(Tensor input, Tensor weight, Tensor? bias=None, SymInt[3] stride=1, SymInt[3] padding=0, SymInt[3] output_padding=0, SymInt groups=1, SymInt[3] dilation=1) -> Tensor
  inherits: conv_transpose1d
  module: nn.functional
  examples:
    - {input: [[[[[1.0, -2.0, 4.0]], [[3.0, 0.0, 6.0]]], [[[-1.0, 5.0, 2.0]], [[8.0, 7.0, -4.0]]]]], weight: [[[[[2.0, 1.0]]]], [[[[-1.0, 3.0]]]]], bias: [1.0], stride: [1, 1, 2], result: [[[[[4.0, -1.0, -8.0, 14.0, 7.0, 11.0]], [[-1.0, 28.0, -6.0, 22.0, 17.0, -5.0]]]]]}

- func: im2col(Tensor self, int[2] kernel_size, int[2] dilation, int[2] padding, int[2] stride) -> Tensor
  doc: A column for each window of an image that is padded with zeros, with a row for each channel and tap.
  kind: composite
  dtypes: floating
  variants: [out]
  dispatch: im2col
  examples:
    - {self: [[[[1.0, -2.0, 4.0], [3.0, 0.0, 6.0]]]], kernel_size: [2, 2], dilation: [1, 1], padding: [0, 1], stride: [1, 1], result: [[[0.0, 1.0, -2.0, 4.0], [1.0, -2.0, 4.0, 0.0], [0.0, 3.0, 0.0, 6.0], [3.0, 0.0, 6.0, 0.0]]]}

- func: col2im(Tensor self, SymInt[2] output_size, int[2] kernel_size, int[2] dilation, int[2] padding, int[2] stride) -> Tensor
  inherits: im2col
  doc: Puts the windows of `im2col` back into an image, and sums where they overlap.
  dispatch: col2im
  examples:
    - {self: [[[1.0, -2.0], [4.0, 3.0], [0.0, 6.0], [-1.0, 5.0]]], output_size: [2, 3], kernel_size: [2, 2], dilation: [1, 1], padding: [0, 0], stride: [1, 1], result: [[[[1.0, 2.0, 3.0], [0.0, 5.0, 5.0]]]]}

# ---------------------------------------------------------------- pooling

- func: max_pool1d(Tensor self, int[1] kernel_size, int[1] stride=[], int[1] padding=0, int[1] dilation=1, bool ceil_mode=False) -> Tensor
  doc: The maximum of each window, in which padding never wins and a NaN always does. `stride` defaults to `kernel_size`. With `ceil_mode`, the last window may overhang.
  kind: structured
  dtypes: floating
  variants: [out]
  dispatch: max_pool1d
  derivatives:
    let:
      indices: max_pool1d_with_indices(self, kernel_size, stride, padding, dilation, ceil_mode)[1]
    self: _max_pool_backward(grad, self, indices, 1, prod(dilation) > 1)
  module: nn.functional
  examples:
    - {self: [[[1.0, -2.0, 4.0, 3.0], [0.0, 6.0, -1.0, 5.0]]], kernel_size: [2], stride: [1], result: [[[1.0, 4.0, 4.0], [6.0, 6.0, 5.0]]]}

- func: max_pool1d_with_indices(Tensor self, int[1] kernel_size, int[1] stride=[], int[1] padding=0, int[1] dilation=1, bool ceil_mode=False) -> (Tensor, Tensor)
  inherits: max_pool1d
  doc: "`max_pool1d`, and the place of each maximum in its flattened channel."
  derivatives: &from_maxima
    self: _max_pool_backward(grad[0], self, result[1], len(kernel_size), prod(dilation) > 1)
  examples:
    - {self: [[[1.0, -2.0, 4.0, 3.0], [0.0, 6.0, -1.0, 5.0]]], kernel_size: [2], stride: [1], padding: [1], result: [[[[1.0, 1.0, 4.0, 4.0, 3.0], [0.0, 6.0, 6.0, 5.0, 5.0]]], [[[0, 0, 2, 2, 3], [0, 1, 1, 3, 3]]]]}

- func: max_pool2d(Tensor self, int[2] kernel_size, int[2] stride=[], int[2] padding=0, int[2] dilation=1, bool ceil_mode=False) -> Tensor
  inherits: max_pool1d
  dispatch: max_pool2d
  derivatives:
    let:
      indices: max_pool2d_with_indices(self, kernel_size, stride, padding, dilation, ceil_mode)[1]
    self: _max_pool_backward(grad, self, indices, 2, prod(dilation) > 1)
  module: nn.functional
  examples:
    - {self: [[[[1.0, -2.0, 4.0], [3.0, 0.0, 6.0]], [[-1.0, 5.0, 2.0], [8.0, 7.0, -4.0]]]], kernel_size: [2, 2], stride: [1, 1], result: [[[[3.0, 6.0]], [[8.0, 7.0]]]]}

- func: max_pool2d_with_indices(Tensor self, int[2] kernel_size, int[2] stride=[], int[2] padding=0, int[2] dilation=1, bool ceil_mode=False) -> (Tensor, Tensor)
  inherits: max_pool2d
  doc: "`max_pool2d`, and the place of each maximum in its flattened channel."
  derivatives: *from_maxima
  examples:
    - {self: [[[[1.0, -2.0, 4.0], [3.0, 0.0, 6.0]], [[-1.0, 5.0, 2.0], [8.0, 7.0, -4.0]]]], kernel_size: [2, 2], stride: [1, 1], padding: [0, 1], result: [[[[[3.0, 3.0, 6.0, 6.0]], [[8.0, 8.0, 7.0, 2.0]]]], [[[[3, 3, 5, 5]], [[3, 3, 4, 2]]]]]}

- func: max_pool3d(Tensor self, int[3] kernel_size, int[3] stride=[], int[3] padding=0, int[3] dilation=1, bool ceil_mode=False) -> Tensor
  inherits: max_pool1d
  dispatch: max_pool3d
  derivatives:
    let:
      indices: max_pool3d_with_indices(self, kernel_size, stride, padding, dilation, ceil_mode)[1]
    self: _max_pool_backward(grad, self, indices, 3, prod(dilation) > 1)
  module: nn.functional
  examples:
    - {self: [[[[[1.0, -2.0, 4.0]], [[3.0, 0.0, 6.0]]], [[[-1.0, 5.0, 2.0]], [[8.0, 7.0, -4.0]]]]], kernel_size: [1, 1, 2], stride: [1, 1, 1], result: [[[[[1.0, 4.0]], [[3.0, 6.0]]], [[[5.0, 5.0]], [[8.0, 7.0]]]]]}

- func: max_pool3d_with_indices(Tensor self, int[3] kernel_size, int[3] stride=[], int[3] padding=0, int[3] dilation=1, bool ceil_mode=False) -> (Tensor, Tensor)
  inherits: max_pool3d
  doc: "`max_pool3d`, and the place of each maximum in its flattened channel."
  derivatives: *from_maxima
  examples:
    - {self: [[[[[1.0, -2.0, 4.0]], [[3.0, 0.0, 6.0]]], [[[-1.0, 5.0, 2.0]], [[8.0, 7.0, -4.0]]]]], kernel_size: [1, 1, 2], stride: [1, 1, 1], padding: [0, 0, 1], result: [[[[[[1.0, 1.0, 4.0, 4.0]], [[3.0, 3.0, 6.0, 6.0]]], [[[-1.0, 5.0, 5.0, 2.0]], [[8.0, 8.0, 7.0, -4.0]]]]], [[[[[0, 0, 2, 2]], [[3, 3, 5, 5]]], [[[0, 1, 1, 2]], [[3, 3, 4, 5]]]]]]}

- func: avg_pool1d(Tensor self, int[1] kernel_size, int[1] stride=[], int[1] padding=0, bool ceil_mode=False, bool count_include_pad=True) -> Tensor
  doc: The mean of each window. Padding counts as zeros if `count_include_pad`, but what `ceil_mode` adds never counts.
  kind: structured
  dtypes: floating
  variants: [out]
  dispatch: avg_pool1d
  derivatives:
    self: _average_windows(grad, self, kernel_size, stride, padding, count_include_pad, None, True)
  module: nn.functional
  examples:
    - {self: [[[1.0, -2.0, 4.0, 3.0], [0.0, 6.0, -1.0, 5.0]]], kernel_size: [2], padding: [1], result: [[[0.5, 1.0, 1.5], [0.0, 2.5, 2.5]]]}

- func: avg_pool2d(Tensor self, int[2] kernel_size, int[2] stride=[], int[2] padding=0, bool ceil_mode=False, bool count_include_pad=True, int? divisor_override=None) -> Tensor
  inherits: avg_pool1d
  doc: As `avg_pool1d`. A `divisor_override` divides every sum instead of its count.
  dispatch: avg_pool2d
  derivatives:
    self: _average_windows(grad, self, kernel_size, stride, padding, count_include_pad, divisor_override, True)
  module: nn.functional
  examples:
    - {self: [[[[1.0, -2.0, 4.0], [3.0, 0.0, 6.0]], [[-1.0, 5.0, 2.0], [8.0, 7.0, -4.0]]]], kernel_size: [2, 2], padding: [0, 1], result: [[[[1.0, 2.0]], [[1.75, 2.5]]]]}

- func: avg_pool3d(Tensor self, int[3] kernel_size, int[3] stride=[], int[3] padding=0, bool ceil_mode=False, bool count_include_pad=True, int? divisor_override=None) -> Tensor
  inherits: avg_pool2d
  dispatch: avg_pool3d
  module: nn.functional
  examples:
    - {self: [[[[[1.0, -2.0, 4.0]], [[3.0, 0.0, 6.0]]], [[[-1.0, 5.0, 2.0]], [[8.0, 7.0, -4.0]]]]], kernel_size: [1, 1, 2], padding: [0, 0, 1], result: [[[[[0.5, 1.0]], [[1.5, 3.0]]], [[[-0.5, 3.5]], [[4.0, 1.5]]]]]}

- func: adaptive_avg_pool1d(Tensor self, int[1] output_size) -> Tensor
  doc: The means of `output_size` windows that cover the input. Of n windows over m elements, number i runs from `floor(i * m / n)` to `ceil((i + 1) * m / n)`.
  kind: structured
  dtypes: floating
  variants: [out]
  dispatch: adaptive_avg_pool1d
  derivatives:
    self: _resample(grad, self, 'adaptive', False, [0 for size in output_size], True)
  module: nn.functional
  examples:
    - {self: [[[1.0, -2.0, 4.0, 3.0], [0.0, 6.0, -1.0, 5.0]]], output_size: [3], result: [[[-0.5, 1.0, 3.5], [3.0, 2.5, 2.0]]]}

- func: _adaptive_avg_pool2d(Tensor self, SymInt[2] output_size) -> Tensor
  inherits: adaptive_avg_pool1d
  rule: adaptive_avg_pool2d
  dispatch: adaptive_avg_pool2d
  examples:
    - {self: [[[[1.0, -2.0, 4.0], [3.0, 0.0, 6.0]], [[-1.0, 5.0, 2.0], [8.0, 7.0, -4.0]]]], output_size: [1, 2], result: [[[[0.5, 2.0]], [[4.75, 2.5]]]]}

- func: adaptive_avg_pool2d(Tensor self, SymInt[2] output_size) -> Tensor
  inherits: _adaptive_avg_pool2d
  kind: composite
  module: nn.functional
  examples:
    - {self: [[[[1.0, -2.0], [4.0, 3.0]], [[0.0, 6.0], [-1.0, 5.0]]]], output_size: [1, 1], result: [[[[1.5]], [[2.5]]]]}
    - {self: [[[[1.0, -2.0, 4.0], [3.0, 0.0, 6.0]], [[-1.0, 5.0, 2.0], [8.0, 7.0, -4.0]]]], output_size: [1, 2], result: [[[[0.5, 2.0]], [[4.75, 2.5]]]]}

- func: _adaptive_avg_pool3d(Tensor self, SymInt[3] output_size) -> Tensor
  inherits: adaptive_avg_pool1d
  rule: adaptive_avg_pool3d
  dispatch: adaptive_avg_pool3d
  examples:
    - {self: [[[[[1.0, -2.0, 4.0]], [[3.0, 0.0, 6.0]]], [[[-1.0, 5.0, 2.0]], [[8.0, 7.0, -4.0]]]]], output_size: [1, 1, 2], result: [[[[[0.5, 2.0]]], [[[4.75, 2.5]]]]]}

- func: adaptive_avg_pool3d(Tensor self, SymInt[3] output_size) -> Tensor
  inherits: _adaptive_avg_pool3d
  module: nn.functional
  examples:
    - {self: [[[[[1.0, -2.0, 4.0]], [[3.0, 0.0, 6.0]]], [[[-1.0, 5.0, 2.0]], [[8.0, 7.0, -4.0]]]]], output_size: [1, 1, 2], result: [[[[[0.5, 2.0]]], [[[4.75, 2.5]]]]]}

- func: adaptive_max_pool1d(Tensor self, int[1] output_size) -> (Tensor, Tensor)
  doc: The maxima of the windows of `adaptive_avg_pool1d`, and the place of each in its flattened channel.
  kind: structured
  dtypes: floating
  variants: [out]
  dispatch: adaptive_max_pool1d
  derivatives:
    self: _max_pool_backward(grad[0], self, result[1], len(output_size), False)
  examples:
    - {self: [[[1.0, -2.0, 4.0, 3.0], [0.0, 6.0, -1.0, 5.0]]], output_size: [3], result: [[[[1.0, 4.0, 4.0], [6.0, 6.0, 5.0]]], [[[0, 2, 2], [1, 1, 3]]]]}

- func: adaptive_max_pool2d(Tensor self, int[2] output_size) -> (Tensor, Tensor)
  inherits: adaptive_max_pool1d
  dispatch: adaptive_max_pool2d
  examples:
    - {self: [[[[1.0, -2.0, 4.0], [3.0, 0.0, 6.0]], [[-1.0, 5.0, 2.0], [8.0, 7.0, -4.0]]]], output_size: [1, 2], result: [[[[[3.0, 6.0]], [[8.0, 7.0]]]], [[[[3, 5]], [[3, 4]]]]]}

- func: adaptive_max_pool3d(Tensor self, int[3] output_size) -> (Tensor, Tensor)
  inherits: adaptive_max_pool1d
  dispatch: adaptive_max_pool3d
  examples:
    - {self: [[[[[1.0, -2.0, 4.0]], [[3.0, 0.0, 6.0]]], [[[-1.0, 5.0, 2.0]], [[8.0, 7.0, -4.0]]]]], output_size: [1, 1, 2], result: [[[[[[3.0, 6.0]]], [[[8.0, 7.0]]]]], [[[[[3, 5]]], [[[3, 4]]]]]]}

# ---------------------------------------------------------------- resizing and padding

- func: upsample_nearest1d(Tensor self, SymInt[1] output_size, float? scales=None) -> Tensor
  doc: Resizes the spatial dims of a batch. Output i is input `floor(i / scale)`, and a scale defaults to the ratio of the sizes.
  kind: structured
  dtypes: [floating, uint8]
  rule: resize
  variants: [out]
  dispatch: resize_nearest
  derivatives:
    self: _resample(grad, self, 'nearest', False, [scales or 0], True)
  examples:
    - {self: [[[4.0, 8.0, 16.0, 12.0]]], output_size: [8], result: [[[4.0, 4.0, 8.0, 8.0, 16.0, 16.0, 12.0, 12.0]]]}

- func: upsample_nearest1d.vec(Tensor input, SymInt[]? output_size, float[]? scale_factors) -> Tensor
  inherits: upsample_nearest1d
  doc: "`upsample_nearest1d` to a size, or else by a factor for each dim."
  rule: resize1d
  derivatives:
    input: _resample(grad, input, 'nearest', False, scale_factors or [0], True)
  examples:
    - {input: [[[4.0, 8.0, 16.0, 12.0]]], output_size: null, scale_factors: [2.0], result: [[[4.0, 4.0, 8.0, 8.0, 16.0, 16.0, 12.0, 12.0]]]}

- func: upsample_nearest2d(Tensor self, SymInt[2] output_size, float? scales_h=None, float? scales_w=None) -> Tensor
  inherits: upsample_nearest1d
  derivatives:
    self: _resample(grad, self, 'nearest', False, [scales_h or 0, scales_w or 0], True)
  examples:
    - {self: [[[[4.0, 8.0, 16.0, 12.0], [0.0, 4.0, 8.0, 20.0]]]], output_size: [4, 2], result: [[[[4.0, 16.0], [4.0, 16.0], [0.0, 8.0], [0.0, 8.0]]]]}

- func: upsample_nearest2d.vec(Tensor input, SymInt[]? output_size, float[]? scale_factors) -> Tensor
  inherits: upsample_nearest2d
  doc: "`upsample_nearest2d` to a size, or else by a factor for each dim."
  rule: resize2d
  derivatives:
    input: _resample(grad, input, 'nearest', False, scale_factors or [0, 0], True)
  examples:
    - {input: [[[[4.0, 8.0, 16.0, 12.0], [0.0, 4.0, 8.0, 20.0]]]], output_size: null, scale_factors: [2.0, 0.5], result: [[[[4.0, 16.0], [4.0, 16.0], [0.0, 8.0], [0.0, 8.0]]]]}

- func: upsample_nearest3d(Tensor self, SymInt[3] output_size, float? scales_d=None, float? scales_h=None, float? scales_w=None) -> Tensor
  inherits: upsample_nearest1d
  derivatives:
    self: _resample(grad, self, 'nearest', False, [scales_d or 0, scales_h or 0, scales_w or 0], True)
  examples:
    - {self: [[[[[4.0, 8.0, 16.0, 12.0]], [[0.0, 4.0, 8.0, 20.0]]]]], output_size: [1, 2, 2], result: [[[[[4.0, 16.0], [4.0, 16.0]]]]]}

- func: upsample_nearest3d.vec(Tensor input, SymInt[]? output_size, float[]? scale_factors) -> Tensor
  inherits: upsample_nearest3d
  doc: "`upsample_nearest3d` to a size, or else by a factor for each dim."
  rule: resize3d
  derivatives:
    input: _resample(grad, input, 'nearest', False, scale_factors or [0, 0, 0], True)
  examples:
    - {input: [[[[[4.0, 8.0, 16.0, 12.0]], [[0.0, 4.0, 8.0, 20.0]]]]], output_size: null, scale_factors: [0.5, 2.0, 0.5], result: [[[[[4.0, 16.0], [4.0, 16.0]]]]]}

- func: _upsample_nearest_exact1d(Tensor self, SymInt[1] output_size, float? scales=None) -> Tensor
  doc: As `upsample_nearest1d`, but output i is input `floor((i + 0.5) / scale)`.
  kind: structured
  dtypes: [floating, uint8]
  rule: resize
  variants: [out]
  dispatch: resize_nearest_exact
  derivatives:
    self: _resample(grad, self, 'nearest_exact', False, [scales or 0], True)
  examples:
    - {self: [[[4.0, 8.0, 16.0, 12.0]]], output_size: [8], result: [[[4.0, 4.0, 8.0, 8.0, 16.0, 16.0, 12.0, 12.0]]]}

- func: _upsample_nearest_exact1d.vec(Tensor input, SymInt[]? output_size, float[]? scale_factors) -> Tensor
  inherits: _upsample_nearest_exact1d
  doc: "`_upsample_nearest_exact1d` to a size, or else by a factor for each dim."
  rule: resize1d
  derivatives:
    input: _resample(grad, input, 'nearest_exact', False, scale_factors or [0], True)
  examples:
    - {input: [[[4.0, 8.0, 16.0, 12.0]]], output_size: null, scale_factors: [2.0], result: [[[4.0, 4.0, 8.0, 8.0, 16.0, 16.0, 12.0, 12.0]]]}

- func: _upsample_nearest_exact2d(Tensor self, SymInt[2] output_size, float? scales_h=None, float? scales_w=None) -> Tensor
  inherits: _upsample_nearest_exact1d
  derivatives:
    self: _resample(grad, self, 'nearest_exact', False, [scales_h or 0, scales_w or 0], True)
  examples:
    - {self: [[[[4.0, 8.0, 16.0, 12.0], [0.0, 4.0, 8.0, 20.0]]]], output_size: [4, 2], result: [[[[8.0, 12.0], [8.0, 12.0], [4.0, 20.0], [4.0, 20.0]]]]}

- func: _upsample_nearest_exact2d.vec(Tensor input, SymInt[]? output_size, float[]? scale_factors) -> Tensor
  inherits: _upsample_nearest_exact2d
  doc: "`_upsample_nearest_exact2d` to a size, or else by a factor for each dim."
  rule: resize2d
  derivatives:
    input: _resample(grad, input, 'nearest_exact', False, scale_factors or [0, 0], True)
  examples:
    - {input: [[[[4.0, 8.0, 16.0, 12.0], [0.0, 4.0, 8.0, 20.0]]]], output_size: null, scale_factors: [2.0, 0.5], result: [[[[8.0, 12.0], [8.0, 12.0], [4.0, 20.0], [4.0, 20.0]]]]}

- func: _upsample_nearest_exact3d(Tensor self, SymInt[3] output_size, float? scales_d=None, float? scales_h=None, float? scales_w=None) -> Tensor
  inherits: _upsample_nearest_exact1d
  derivatives:
    self: _resample(grad, self, 'nearest_exact', False, [scales_d or 0, scales_h or 0, scales_w or 0], True)
  examples:
    - {self: [[[[[4.0, 8.0, 16.0, 12.0]], [[0.0, 4.0, 8.0, 20.0]]]]], output_size: [1, 2, 2], result: [[[[[4.0, 20.0], [4.0, 20.0]]]]]}

- func: _upsample_nearest_exact3d.vec(Tensor input, SymInt[]? output_size, float[]? scale_factors) -> Tensor
  inherits: _upsample_nearest_exact3d
  doc: "`_upsample_nearest_exact3d` to a size, or else by a factor for each dim."
  rule: resize3d
  derivatives:
    input: _resample(grad, input, 'nearest_exact', False, scale_factors or [0, 0, 0], True)
  examples:
    - {input: [[[[[4.0, 8.0, 16.0, 12.0]], [[0.0, 4.0, 8.0, 20.0]]]]], output_size: null, scale_factors: [0.5, 2.0, 0.5], result: [[[[[4.0, 20.0], [4.0, 20.0]]]]]}

- func: upsample_linear1d(Tensor self, SymInt[1] output_size, bool align_corners, float? scales=None) -> Tensor
  doc: Resizes the spatial dims of a batch by linear interpolation. With `align_corners`, the centres of the outermost pixels stay in place, and otherwise their edges do.
  kind: structured
  dtypes: floating
  rule: resize
  variants: [out]
  dispatch: resize_linear
  derivatives:
    self: _resample(grad, self, 'linear', align_corners, [scales or 0], True)
  examples:
    - {self: [[[4.0, 8.0, 16.0, 12.0]]], output_size: [8], align_corners: false, result: [[[4.0, 5.0, 7.0, 10.0, 14.0, 15.0, 13.0, 12.0]]]}

- func: upsample_linear1d.vec(Tensor input, SymInt[]? output_size, bool align_corners, float[]? scale_factors) -> Tensor
  inherits: upsample_linear1d
  doc: "`upsample_linear1d` to a size, or else by a factor for each dim."
  rule: resize1d
  derivatives:
    input: _resample(grad, input, 'linear', align_corners, scale_factors or [0], True)
  examples:
    - {input: [[[4.0, 8.0, 16.0, 12.0]]], output_size: null, align_corners: false, scale_factors: [2.0], result: [[[4.0, 5.0, 7.0, 10.0, 14.0, 15.0, 13.0, 12.0]]]}

- func: upsample_bilinear2d(Tensor self, SymInt[2] output_size, bool align_corners, float? scales_h=None, float? scales_w=None) -> Tensor
  inherits: upsample_linear1d
  derivatives:
    self: _resample(grad, self, 'linear', align_corners, [scales_h or 0, scales_w or 0], True)
  examples:
    - {self: [[[[4.0, 8.0, 16.0, 12.0], [0.0, 4.0, 8.0, 20.0]]]], output_size: [4, 2], align_corners: false, result: [[[[6.0, 14.0], [5.0, 14.0], [3.0, 14.0], [2.0, 14.0]]]]}

- func: upsample_bilinear2d.vec(Tensor input, SymInt[]? output_size, bool align_corners, float[]? scale_factors) -> Tensor
  inherits: upsample_bilinear2d
  doc: "`upsample_bilinear2d` to a size, or else by a factor for each dim."
  rule: resize2d
  derivatives:
    input: _resample(grad, input, 'linear', align_corners, scale_factors or [0, 0], True)
  examples:
    - {input: [[[[4.0, 8.0, 16.0, 12.0], [0.0, 4.0, 8.0, 20.0]]]], output_size: null, align_corners: false, scale_factors: [2.0, 0.5], result: [[[[6.0, 14.0], [5.0, 14.0], [3.0, 14.0], [2.0, 14.0]]]]}

- func: upsample_trilinear3d(Tensor self, SymInt[3] output_size, bool align_corners, float? scales_d=None, float? scales_h=None, float? scales_w=None) -> Tensor
  inherits: upsample_linear1d
  derivatives:
    self: _resample(grad, self, 'linear', align_corners, [scales_d or 0, scales_h or 0, scales_w or 0], True)
  examples:
    - {self: [[[[[4.0, 8.0, 16.0, 12.0]], [[0.0, 4.0, 8.0, 20.0]]]]], output_size: [1, 2, 2], align_corners: false, result: [[[[[4.0, 14.0], [4.0, 14.0]]]]]}

- func: upsample_trilinear3d.vec(Tensor input, SymInt[]? output_size, bool align_corners, float[]? scale_factors) -> Tensor
  inherits: upsample_trilinear3d
  doc: "`upsample_trilinear3d` to a size, or else by a factor for each dim."
  rule: resize3d
  derivatives:
    input: _resample(grad, input, 'linear', align_corners, scale_factors or [0, 0, 0], True)
  examples:
    - {input: [[[[[4.0, 8.0, 16.0, 12.0]], [[0.0, 4.0, 8.0, 20.0]]]]], output_size: null, align_corners: false, scale_factors: [0.5, 2.0, 0.5], result: [[[[[4.0, 14.0], [4.0, 14.0]]]]]}

- func: upsample_bicubic2d(Tensor self, SymInt[2] output_size, bool align_corners, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: As `upsample_bilinear2d`, with a cubic filter of 4 by 4 pixels.
  kind: structured
  dtypes: floating
  rule: resize
  variants: [out]
  dispatch: resize_cubic
  derivatives:
    self: _resample(grad, self, 'cubic', align_corners, [scales_h or 0, scales_w or 0], True)
  examples:
    - {self: [[[[4.0, 8.0, 16.0, 12.0], [0.0, 4.0, 8.0, 20.0]]]], output_size: [2, 2], align_corners: false, result: [[[[5.25, 14.75], [1.625, 14.375]]]]}

- func: upsample_bicubic2d.vec(Tensor input, SymInt[]? output_size, bool align_corners, float[]? scale_factors) -> Tensor
  inherits: upsample_bicubic2d
  doc: "`upsample_bicubic2d` to a size, or else by a factor for each dim."
  rule: resize2d
  derivatives:
    input: _resample(grad, input, 'cubic', align_corners, scale_factors or [0, 0], True)
  examples:
    - {input: [[[[4.0, 8.0, 16.0, 12.0], [0.0, 4.0, 8.0, 20.0]]]], output_size: null, align_corners: false, scale_factors: [1.0, 0.5], result: [[[[5.25, 14.75], [1.625, 14.375]]]]}

- func: _upsample_bilinear2d_aa(Tensor self, SymInt[2] output_size, bool align_corners, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: "As `upsample_bilinear2d`, with antialiasing: the filter widens as the image shrinks, as in Pillow."
  kind: structured
  dtypes: floating
  rule: resize
  variants: [out]
  dispatch: resize_smooth_linear
  derivatives:
    self: _resample(grad, self, 'smooth_linear', align_corners, [scales_h or 0, scales_w or 0], True)
  examples:
    - {self: [[[[4.0, 8.0, 16.0, 12.0], [0.0, 4.0, 8.0, 20.0]]]], output_size: [2, 2], align_corners: false, result: [[[[7.428571, 13.142858], [2.857143, 12.571428]]]]}

- func: _upsample_bilinear2d_aa.vec(Tensor input, SymInt[]? output_size, bool align_corners, float[]? scale_factors) -> Tensor
  inherits: _upsample_bilinear2d_aa
  doc: "`_upsample_bilinear2d_aa` to a size, or else by a factor for each dim."
  rule: resize2d
  derivatives:
    input: _resample(grad, input, 'smooth_linear', align_corners, scale_factors or [0, 0], True)
  examples:
    - {input: [[[[4.0, 8.0, 16.0, 12.0], [0.0, 4.0, 8.0, 20.0]]]], output_size: null, align_corners: false, scale_factors: [1.0, 0.5], result: [[[[7.428571, 13.142858], [2.857143, 12.571428]]]]}

- func: _upsample_bicubic2d_aa(Tensor self, SymInt[2] output_size, bool align_corners, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: As `upsample_bicubic2d`, with antialiasing and Pillow's cubic filter.
  kind: structured
  dtypes: floating
  rule: resize
  variants: [out]
  dispatch: resize_smooth_cubic
  derivatives:
    self: _resample(grad, self, 'smooth_cubic', align_corners, [scales_h or 0, scales_w or 0], True)
  examples:
    - {self: [[[[4.0, 8.0, 16.0, 12.0], [0.0, 4.0, 8.0, 20.0]]]], output_size: [1, 2], align_corners: false, result: [[[[4.512397, 13.487603]]]]}

- func: _upsample_bicubic2d_aa.vec(Tensor input, SymInt[]? output_size, bool align_corners, float[]? scale_factors) -> Tensor
  inherits: _upsample_bicubic2d_aa
  doc: "`_upsample_bicubic2d_aa` to a size, or else by a factor for each dim."
  rule: resize2d
  derivatives:
    input: _resample(grad, input, 'smooth_cubic', align_corners, scale_factors or [0, 0], True)
  examples:
    - {input: [[[[4.0, 8.0, 16.0, 12.0], [0.0, 4.0, 8.0, 20.0]]]], output_size: null, align_corners: false, scale_factors: [0.5, 0.5], result: [[[[4.512397, 13.487603]]]]}

- func: grid_sampler(Tensor input, Tensor grid, int interpolation_mode, int padding_mode, bool align_corners) -> Tensor
  doc: Samples a batch of images or volumes at the coordinates in `grid`, which run from -1 to 1, that along the width first. `interpolation_mode` is 0 (linear), 1 (nearest) or 2 (cubic). `padding_mode` is 0 (zeros), 1 (border) or 2 (reflection).
  kind: structured
  dtypes: floating
  variants: [out]
  dispatch: grid_sampler
  derivatives:
    let:
      both: _grid_sampler_backward(grad, input, grid, interpolation_mode, padding_mode, align_corners)
    input: both[0]
    grid: both[1]
  examples:
    - {input: [[[[1.0, -2.0, 4.0], [3.0, 0.0, 6.0]], [[-1.0, 5.0, 2.0], [8.0, 7.0, -4.0]]]], grid: [[[[-0.5, 0.0], [1.25, -0.5]]]], interpolation_mode: 0, padding_mode: 0, align_corners: true, result: [[[[0.5, 3.375]], [[4.75, 0.375]]]]}

- func: grid_sampler_2d(Tensor input, Tensor grid, int interpolation_mode, int padding_mode, bool align_corners) -> Tensor
  inherits: grid_sampler
  doc: "`grid_sampler` of images."
  examples:
    - {input: [[[[1.0, -2.0, 4.0], [3.0, 0.0, 6.0]], [[-1.0, 5.0, 2.0], [8.0, 7.0, -4.0]]]], grid: [[[[-0.5, 0.0], [1.25, -0.5]]]], interpolation_mode: 0, padding_mode: 1, align_corners: true, result: [[[[0.5, 4.5]], [[4.75, 0.5]]]]}

- func: grid_sampler_3d(Tensor input, Tensor grid, int interpolation_mode, int padding_mode, bool align_corners) -> Tensor
  inherits: grid_sampler
  doc: "`grid_sampler` of volumes."
  examples:
    - {input: [[[[[1.0, -2.0, 4.0]], [[3.0, 0.0, 6.0]]], [[[-1.0, 5.0, 2.0]], [[8.0, 7.0, -4.0]]]]], grid: [[[[[-0.5, 0.0, 0.5], [1.5, 0.0, -1.0]]]]], interpolation_mode: 0, padding_mode: 2, align_corners: true, result: [[[[[1.0, 1.0]]], [[[6.125, 3.5]]]]]}

- func: reflection_pad1d(Tensor self, SymInt[2] padding) -> Tensor
  doc: Pads with the elements mirrored about each edge, which is not repeated. `padding` is as in `constant_pad_nd`, and each count is below its dim.
  kind: composite
  variants: [out]
  dispatch: reflection_pad
  examples:
    - {self: [[[1, -2, 4, 3]]], padding: [2, 1], result: [[[4, -2, 1, -2, 4, 3, 4]]]}

- func: reflection_pad2d(Tensor self, SymInt[4] padding) -> Tensor
  inherits: reflection_pad1d
  examples:
    - {self: [[[[1, -2, 4], [3, 0, 6]]]], padding: [1, 0, 0, 1], result: [[[[-2, 1, -2, 4], [0, 3, 0, 6], [-2, 1, -2, 4]]]]}

- func: reflection_pad3d(Tensor self, SymInt[6] padding) -> Tensor
  inherits: reflection_pad1d
  examples:
    - {self: [[[[[1, -2, 4]], [[3, 0, 6]]]]], padding: [1, 1, 0, 0, 0, 1], result: [[[[[-2, 1, -2, 4, -2]], [[0, 3, 0, 6, 0]], [[-2, 1, -2, 4, -2]]]]]}

- func: replication_pad1d(Tensor self, SymInt[2] padding) -> Tensor
  doc: Pads with copies of the elements at each edge. `padding` is as in `constant_pad_nd`.
  kind: composite
  variants: [out]
  dispatch: replication_pad
  examples:
    - {self: [[[1, -2, 4, 3]]], padding: [2, 1], result: [[[1, 1, 1, -2, 4, 3, 3]]]}

- func: replication_pad2d(Tensor self, SymInt[4] padding) -> Tensor
  inherits: replication_pad1d
  examples:
    - {self: [[[[1, -2, 4], [3, 0, 6]]]], padding: [1, 0, 0, 1], result: [[[[1, 1, -2, 4], [3, 3, 0, 6], [3, 3, 0, 6]]]]}

- func: replication_pad3d(Tensor self, SymInt[6] padding) -> Tensor
  inherits: replication_pad1d
  examples:
    - {self: [[[[[1, -2, 4]], [[3, 0, 6]]]]], padding: [1, 1, 0, 0, 0, 1], result: [[[[[1, 1, -2, 4, 4]], [[3, 3, 0, 6, 6]], [[3, 3, 0, 6, 6]]]]]}

- func: _pad_circular(Tensor self, SymInt[] pad) -> Tensor
  doc: Pads up to three dims with the elements from their other ends. `pad` is as in `constant_pad_nd`.
  kind: composite
  rule: circular_pad
  variants: [out]
  dispatch: circular_pad
  examples:
    - {self: [[[1, -2, 4, 3]]], pad: [2, 1], result: [[[4, 3, 1, -2, 4, 3, 1]]]}

- func: pad(Tensor self, SymInt[] pad, str mode="constant", float? value=None) -> Tensor
  doc: "Pads as `mode` says: `constant`, `reflect`, `replicate` or `circular`. `pad` is as in `constant_pad_nd`."
  kind: composite
  traits: [either_layout]
  variants: [out]
  dispatch: pad
  module: nn.functional
  examples:
    - {self: [[[1.0, -2.0, 4.0, 3.0]]], pad: [2, 1], mode: reflect, result: [[[4.0, -2.0, 1.0, -2.0, 4.0, 3.0, 4.0]]]}
    - {self: [1.0, -2.0], pad: [1, 0], value: 9.0, result: [9.0, 1.0, -2.0]}

# ---------------------------------------------------------------- norms over channels

- func: batch_norm(Tensor input, Tensor? weight, Tensor? bias, Tensor(a!)? running_mean, Tensor(b!)? running_var, bool training, float momentum, float eps, bool cudnn_enabled) -> Tensor
  doc: "`(input - mean) / sqrt(variance + eps) * weight + bias` for each channel, which is dim 1. If `training`, the statistics are the batch's own, and the running ones move towards them by `momentum`, with the unbiased variance. Otherwise the running ones are used, and only read. `cudnn_enabled` is ignored."
  kind: composite
  dtypes: floating
  traits: [either_layout]
  variants: [out]
  writes_when: training
  dispatch: batch_norm
  derivatives:
    let:
      all: _channel_norm_backward(grad, input, weight, None if training else running_mean, None if training else running_var, 0, not training, eps)
    input: all[0]
    weight: all[1]
    bias: all[2]
  examples:
    - {input: [[[1.0, 7.0], [2.0, 8.0]], [[7.0, 1.0], [8.0, 2.0]]], weight: [2.0, 4.0], bias: [1.0, 0.0], running_mean: [3.0, 4.0], running_var: [9.0, 57.0], training: false, momentum: 0.5, eps: 7.0, cudnn_enabled: false, result: [[[[0.0, 3.0], [-1.0, 2.0]], [[3.0, 0.0], [2.0, -1.0]]], [3.0, 4.0], [9.0, 57.0]]}
    - {input: [[[1.0, 7.0], [2.0, 8.0]], [[7.0, 1.0], [8.0, 2.0]]], weight: [2.0, 4.0], bias: [1.0, 0.0], running_mean: [3.0, 4.0], running_var: [9.0, 57.0], training: true, momentum: 0.5, eps: 7.0, cudnn_enabled: false, result: [[[[-0.5, 2.5], [-3.0, 3.0]], [[2.5, -0.5], [3.0, -3.0]]], [3.5, 4.5], [10.5, 34.5]]}

- func: _native_batch_norm_legit(Tensor input, Tensor? weight, Tensor? bias, Tensor(a!) running_mean, Tensor(b!) running_var, bool training, float momentum, float eps) -> (Tensor, Tensor, Tensor)
  inherits: batch_norm
  doc: "`batch_norm`, with the batch's mean and `1 / sqrt(variance + eps)`. Those are empty unless `training`."
  rule: native_batch_norm
  dispatch: native_batch_norm
  derivatives: traced
  examples:
    - {input: [[[1.0, 7.0], [2.0, 8.0]], [[7.0, 1.0], [8.0, 2.0]]], weight: [2.0, 4.0], bias: [1.0, 0.0], running_mean: [3.0, 4.0], running_var: [9.0, 57.0], training: true, momentum: 0.5, eps: 7.0, result: [[[[-0.5, 2.5], [-3.0, 3.0]], [[2.5, -0.5], [3.0, -3.0]]], [4.0, 5.0], [0.25, 0.25], [3.5, 4.5], [10.5, 34.5]]}
    - {input: [[[1.0, 7.0], [2.0, 8.0]], [[7.0, 1.0], [8.0, 2.0]]], weight: [2.0, 4.0], bias: [1.0, 0.0], running_mean: [3.0, 4.0], running_var: [9.0, 57.0], training: false, momentum: 0.5, eps: 7.0, result: [[[[0.0, 3.0], [-1.0, 2.0]], [[3.0, 0.0], [2.0, -1.0]]], {dtype: float32, shape: [0]}, {dtype: float32, shape: [0]}, [3.0, 4.0], [9.0, 57.0]]}

- func: _native_batch_norm_legit.no_stats(Tensor input, Tensor? weight, Tensor? bias, bool training, float momentum, float eps) -> (Tensor, Tensor, Tensor)
  doc: The same with no running statistics, for which `training` must be true.
  kind: composite
  dtypes: floating
  traits: [either_layout]
  variants: [out]
  rule: native_batch_norm
  dispatch: native_batch_norm
  examples:
    - {input: [[[1.0, 7.0], [2.0, 8.0]], [[7.0, 1.0], [8.0, 2.0]]], weight: [2.0, 4.0], bias: [1.0, 0.0], training: true, momentum: 0.5, eps: 7.0, result: [[[[-0.5, 2.5], [-3.0, 3.0]], [[2.5, -0.5], [3.0, -3.0]]], [4.0, 5.0], [0.25, 0.25]]}

- func: _native_batch_norm_legit_no_training(Tensor input, Tensor? weight, Tensor? bias, Tensor running_mean, Tensor running_var, float momentum, float eps) -> (Tensor, Tensor, Tensor)
  inherits: _native_batch_norm_legit.no_stats
  doc: "`batch_norm` outside training, and two empty tensors."
  examples:
    - {input: [[[1.0, 7.0], [2.0, 8.0]], [[7.0, 1.0], [8.0, 2.0]]], weight: [2.0, 4.0], bias: [1.0, 0.0], running_mean: [3.0, 4.0], running_var: [9.0, 57.0], momentum: 0.5, eps: 7.0, result: [[[[0.0, 3.0], [-1.0, 2.0]], [[3.0, 0.0], [2.0, -1.0]]], {dtype: float32, shape: [0]}, {dtype: float32, shape: [0]}]}

- func: instance_norm(Tensor input, Tensor? weight, Tensor? bias, Tensor(a!)? running_mean, Tensor(b!)? running_var, bool use_input_stats, float momentum, float eps, bool cudnn_enabled) -> Tensor
  inherits: batch_norm
  doc: As `batch_norm`, but each sample has statistics of its own. The running ones move towards the means of those.
  rule: batch_norm
  writes_when: use_input_stats
  dispatch: instance_norm
  derivatives:
    let:
      all: _channel_norm_backward(grad, input, weight, None, None, input.shape[1], False, eps) if use_input_stats else _channel_norm_backward(grad, input, weight, running_mean, running_var, 0, True, eps)
    input: all[0]
    weight: all[1]
    bias: all[2]
  examples:
    - {input: [[[1.0, 7.0], [2.0, 8.0]], [[7.0, 1.0], [8.0, 2.0]]], weight: [2.0, 4.0], bias: [1.0, 0.0], running_mean: null, running_var: null, use_input_stats: true, momentum: 0.5, eps: 7.0, cudnn_enabled: false, result: [[[-0.5, 2.5], [-3.0, 3.0]], [[2.5, -0.5], [3.0, -3.0]]]}
    - {input: [[[1.0, 7.0], [2.0, 8.0]], [[7.0, 1.0], [8.0, 2.0]]], weight: [2.0, 4.0], bias: [1.0, 0.0], running_mean: [3.0, 4.0], running_var: [9.0, 57.0], use_input_stats: true, momentum: 0.5, eps: 7.0, cudnn_enabled: false, result: [[[[-0.5, 2.5], [-3.0, 3.0]], [[2.5, -0.5], [3.0, -3.0]]], [3.5, 4.5], [13.5, 37.5]]}

- func: group_norm(Tensor input, int num_groups, Tensor? weight=None, Tensor? bias=None, float eps=1e-05, bool cudnn_enabled=True) -> Tensor
  doc: As `instance_norm`, but the channels of each of `num_groups` share their statistics.
  kind: composite
  dtypes: floating
  traits: [either_layout]
  variants: [out]
  dispatch: group_norm
  sizes: input.shape
  derivatives:
    let:
      all: _channel_norm_backward(grad, input, weight, None, None, num_groups, False, eps)
    input: all[0]
    weight: all[1]
    bias: all[2]
  module: nn.functional
  examples:
    - {input: [[[1.0, 7.0], [7.0, 1.0]], [[2.0, 2.0], [8.0, 8.0]]], num_groups: 1, weight: [2.0, 4.0], bias: [1.0, 0.0], eps: 7.0, result: [[[-0.5, 2.5], [3.0, -3.0]], [[-0.5, -0.5], [3.0, 3.0]]]}

- func: native_group_norm(Tensor input, Tensor? weight, Tensor? bias, SymInt N, SymInt C, SymInt HxW, int group, float eps) -> (Tensor, Tensor, Tensor)
  doc: "`group_norm`, with each group's mean and `1 / sqrt(variance + eps)`. `N`, `C` and `HxW` restate the input's sizes."
  kind: composite
  dtypes: floating
  traits: [either_layout]
  variants: [out]
  dispatch: native_group_norm
  examples:
    - {input: [[[1.0, 7.0], [7.0, 1.0]], [[2.0, 2.0], [8.0, 8.0]]], weight: [2.0, 4.0], bias: [1.0, 0.0], N: 2, C: 2, HxW: 2, group: 1, eps: 7.0, result: [[[[-0.5, 2.5], [3.0, -3.0]], [[-0.5, -0.5], [3.0, 3.0]]], [[4.0], [5.0]], [[0.25], [0.25]]]}

- func: _norm_scale(Tensor variance, Tensor weight, float eps) -> Tensor
  doc: "`weight / sqrt(variance + eps)`, a step of the norms over channels."
  kind: pointwise
  dtypes: floating
  roles: {eps: parameter}
  variants: [out]
  dispatch: NormScale
  derivatives:
    variance: -0.5 * grad * result / (variance + eps)
    weight: grad * rsqrt(variance + eps)
  examples:
    - {variance: [3.0, 15.0], weight: [1.0, 2.0], eps: 1.0, result: [0.5, 0.5]}

- func: _shift_and_scale(Tensor self, Tensor mean, Tensor scale, Tensor? bias=None) -> Tensor
  doc: "`(self - mean) * scale + bias`, the last step of the norms over channels."
  kind: pointwise
  dtypes: floating
  absent: {bias: zero}
  variants: [out]
  dispatch: ShiftAndScale
  derivatives:
    self: grad * scale
    mean: -grad * scale
    scale: grad * (self - mean)
    bias: grad
  examples:
    - {self: [3.0, 5.0], mean: [1.0, 2.0], scale: [2.0, 4.0], bias: [1.0, 0.0], result: [5.0, 12.0]}

# ---------------------------------------------------------------- other layers

- func: prelu(Tensor self, Tensor weight) -> Tensor
  doc: "`leaky_relu` with one slope, or one for each channel, which is dim 1."
  kind: composite
  dtypes: floating
  variants: [out, method]
  dispatch: prelu
  sizes: self.shape
  module: nn.functional
  examples:
    - {self: [[-2.0, -4.0], [1.0, -8.0]], weight: [0.5, 0.25], result: [[-1.0, -1.0], [1.0, -2.0]]}

- func: glu(Tensor self, int dim=-1) -> Tensor
  doc: "`first * sigmoid(second)`, of the two halves of `self` along `dim`."
  kind: composite
  dtypes: floating
  traits: [either_layout]
  variants: [out]
  dispatch: glu
  module: nn.functional
  examples:
    - {self: [[4.0, 2.0, 0.0, 1.0], [1.0, 3.0, -1.0, 0.0]], result: [[2.0, 1.4621172], [0.26894143, 1.5]]}

- func: native_dropout(Tensor input, float p, bool? train) -> (Tensor, Tensor)
  doc: Zeroes each element with probability `p`, and divides the others by `1 - p`. Also the mask of those that are kept. If `train` is false, all are kept as they are.
  kind: composite
  dtypes: floating
  traits: [random]
  variants: [out]
  dispatch: native_dropout
  sizes: (input.shape, input.shape)
  derivatives:
    input: grad[0] if train is not None and not train else where(result[1], grad[0] * (1 / (1 - p) if p < 1 else 0), 0)
  examples:
    - {input: [1.0, 2.0], p: 0.5, train: true, result: [{dtype: float32, shape: [2]}, {dtype: bool, shape: [2]}]}
    - {input: [1.0, 2.0], p: 0.5, train: false, result: [[1.0, 2.0], [true, true]]}

- func: _cdist_forward(Tensor x1, Tensor x2, float p, int? compute_mode) -> Tensor
  doc: The `p`-norm of the difference between each row of `x1` and each row of `x2`. The other dims broadcast. `compute_mode` is ignored.
  kind: structured
  dtypes: floating
  variants: [out]
  rule: cdist
  dispatch: cdist
  derivatives:
    let:
      ratio: where(result == 0, 0, grad / result)
      gaps: unsqueeze(x1, -2) - unsqueeze(x2, -3)
      lengths: unsqueeze(result, -1)
      ties: abs(gaps) == lengths
      sizes: type_as(ties, grad) / sum(ties, [-1], True) if p == inf else (abs(gaps) / lengths) ** (p - 1)
      slopes: zeros_like(gaps) if p == 0 else where(gaps == 0, 0, unsqueeze(grad, -1) * sign(gaps) * sizes)
    x1: x1 * sum(ratio, [-1], True) - matmul(ratio, x2) if p == 2 else sum(slopes, [-2])
    x2: x2 * unsqueeze(sum(ratio, [-2]), -1) - matmul(transpose(ratio, -2, -1), x1) if p == 2 else -sum(slopes, [-3])
  examples:
    - {x1: [[0.0, 0.0], [3.0, 1.0]], x2: [[3.0, 4.0], [0.0, 5.0]], p: 2.0, compute_mode: null, result: [[5.0, 5.0], [3.0, 5.0]]}

- func: cdist(Tensor x1, Tensor x2, float p=2.0, int? compute_mode=None) -> Tensor
  inherits: _cdist_forward
  examples:
    - {x1: [[0.0, 0.0], [3.0, 1.0]], x2: [[3.0, 4.0], [0.0, 5.0]], p: 1.0, result: [[7.0, 5.0], [3.0, 7.0]]}

- func: _pdist_forward(Tensor self, float p=2.0) -> Tensor
  doc: The elements of `cdist(self, self, p)` above the diagonal, row after row.
  kind: structured
  dtypes: floating
  variants: [out]
  rule: pdist
  dispatch: pdist
  derivatives:
    let:
      rows: self.shape[0]
      above: triu(ones([rows, rows], dtype='bool'), 1)
      upper: masked_scatter(type_as(zeros([rows, rows]), grad), above, grad)
      gaps: unsqueeze(self, 1) - self
      lengths: unsqueeze(cdist(self, self, p), -1)
      ties: abs(gaps) == lengths
      sizes: type_as(ties, grad) / sum(ties, [-1], True) if p == inf else (abs(gaps) / lengths) ** (p - 1)
      slopes: gaps / lengths if p == 2 else zeros_like(gaps) if p == 0 else where(gaps == 0, 0, sign(gaps) * sizes)
    self: sum(where(lengths == 0, 0, unsqueeze(upper + t(upper), -1) * slopes), [1])
  examples:
    - {self: [[0.0, 0.0], [3.0, 4.0], [3.0, 0.0]], result: [5.0, 3.0, 4.0]}

- func: pdist(Tensor self, float p=2.0) -> Tensor
  inherits: _pdist_forward
  module: nn.functional
  examples:
    - {self: [[0.0, 0.0], [3.0, 4.0], [3.0, 0.0]], p: 1.0, result: [7.0, 3.0, 4.0]}

- func: lstm.input(Tensor input, Tensor[] hx, Tensor[] params, bool has_biases, int num_layers, float dropout, bool train, bool bidirectional, bool batch_first) -> (Tensor, Tensor, Tensor)
  doc: The outputs of `torch.nn.LSTM` at every step, and its last hidden states and cells. `hx` has the first ones. For each layer and direction, `params` has the weights of the input and of the hidden state, then their biases and the projection if there are any. `dropout` must be 0 if `train`.
  kind: composite
  dtypes: floating
  variants: [out]
  dispatch: lstm
  sizes: ((*input.shape[:2], hx[0].shape[2] * (1 + bidirectional)), hx[0].shape, hx[1].shape)
  examples:
    - {input: [[[1.0, 0.5]], [[0.5, 1.0]]], hx: [[[[0.5]]], [[[1.0]]]], params: [[[1.0, 0.5], [0.25, 1.0], [0.5, 0.25], [1.0, 0.5]], [[0.5], [1.0], [0.5], [1.0]]], has_biases: false, num_layers: 1, dropout: 0.0, train: false, bidirectional: false, batch_first: false, result: [[[[0.74521285]], [[0.7997429]]], [[[0.7997429]]], [[[1.7327853]]]]}

- func: gru.input(Tensor input, Tensor hx, Tensor[] params, bool has_biases, int num_layers, float dropout, bool train, bool bidirectional, bool batch_first) -> (Tensor, Tensor)
  inherits: lstm.input
  doc: The outputs of `torch.nn.GRU` at every step, and its last hidden states. The arguments are as for `lstm`.
  dispatch: gru
  sizes: ((*input.shape[:2], hx.shape[2] * (1 + bidirectional)), hx.shape)
  examples:
    - {input: [[[1.0, 0.5]], [[0.5, 1.0]]], hx: [[[0.5]]], params: [[[1.0, 0.5], [0.25, 1.0], [0.5, 0.25]], [[0.5], [1.0], [0.5]]], has_biases: false, num_layers: 1, dropout: 0.0, train: false, bidirectional: false, batch_first: false, result: [[[[0.54011947]], [[0.5514282]]], [[[0.5514282]]]]}

# ---------------------------------------------------------------- nn.functional, where its arguments are not those of an op above

- func: functional_logsigmoid(Tensor input) -> Tensor
  doc: "`log(sigmoid(input))`, with no overflow."
  kind: decomposition
  dtypes: floating
  module: nn.functional
  examples:
    - {input: [-200.0, 0.0, 3.0], result: [-200.0, -0.6931472, -0.048587352]}

- func: functional_dropout(Tensor self, float p=0.5, bool training=True) -> Tensor
  doc: In training, each element is zero with the probability `p`, and otherwise divided by `1 - p`.
  kind: decomposition
  dtypes: floating
  traits: [random]
  variants: [inplace]
  module: nn.functional
  examples:
    - {self: [1.0, 5.0, 2.0], result: {dtype: float32, shape: [3]}}

- func: functional_embedding(Tensor input, Tensor(a!) weight, int? padding_idx=None, float? max_norm=None, float norm_type=2.0, bool scale_grad_by_freq=False, bool sparse=False) -> Tensor
  doc: The rows of `weight` at `input`. With `max_norm`, it first scales down, in place, those whose norm is greater.
  kind: decomposition
  dtypes: [int32, int64]
  module: nn.functional
  examples:
    - {input: [1, 0, 1], weight: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], result: [[[4.0, 0.5, 3.0], [1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]]]}

- func: functional_batch_norm(Tensor input, Tensor(a!)? running_mean, Tensor(b!)? running_var, Tensor? weight=None, Tensor? bias=None, bool training=False, float momentum=0.1, float eps=1e-05) -> Tensor
  doc: "`batch_norm`."
  kind: decomposition
  dtypes: floating
  writes_when: training
  module: nn.functional
  examples:
    - {input: [[1.0, 2.0], [3.0, 6.0]], running_mean: [1.0, 2.0], running_var: [4.0, 16.0], weight: [2.0, 3.0], bias: [0.5, 1.0], result: [[[0.5, 1.0], [2.4999975, 3.999999]], [1.0, 2.0], [4.0, 16.0]]}

- func: functional_instance_norm(Tensor input, Tensor(a!)? running_mean=None, Tensor(b!)? running_var=None, Tensor? weight=None, Tensor? bias=None, bool use_input_stats=True, float momentum=0.1, float eps=1e-05) -> Tensor
  doc: "`instance_norm`."
  kind: decomposition
  dtypes: floating
  writes_when: use_input_stats
  module: nn.functional
  examples:
    - {input: [[[1.0, 7.0], [8.0, 2.0]]], weight: [2.0, 3.0], bias: [0.5, 1.0], eps: 7.0, result: [[[-1.0, 2.0], [3.25, -1.25]]]}

- func: functional_unfold(Tensor input, int[2] kernel_size, int[2] dilation=1, int[2] padding=0, int[2] stride=1) -> Tensor
  doc: "`im2col`."
  kind: decomposition
  dtypes: floating
  module: nn.functional
  examples:
    - {input: [[[[1.0, 2.0, 3.0], [4.0, 6.0, 9.0]]]], kernel_size: [2, 2], result: [[[1.0, 2.0], [2.0, 3.0], [4.0, 6.0], [6.0, 9.0]]]}

- func: functional_fold(Tensor input, int[2] output_size, int[2] kernel_size, int[2] dilation=1, int[2] padding=0, int[2] stride=1) -> Tensor
  doc: "`col2im`."
  kind: decomposition
  dtypes: floating
  module: nn.functional
  examples:
    - {input: [[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0], [7.0, 8.0]]], output_size: [2, 3], kernel_size: [2, 2], result: [[[[1.0, 5.0, 4.0], [5.0, 13.0, 8.0]]]]}

- func: functional_grid_sample(Tensor input, Tensor grid, str mode="bilinear", str padding_mode="zeros", bool? align_corners=None) -> Tensor
  doc: "`grid_sampler`. The modes are bilinear, nearest and bicubic, and the padding modes zeros, border and reflection."
  kind: decomposition
  dtypes: floating
  module: nn.functional
  examples:
    - {input: [[[[1.0, 2.0, 3.0], [4.0, 6.0, 9.0]]]], grid: [[[[0.25, -0.25], [-0.875, 0.375]]]], result: [[[[3.5625, 2.4921875]]]]}

- func: functional_interpolate(Tensor input, int[1]? size=None, float[1]? scale_factor=None, str mode="nearest", bool? align_corners=None, bool? recompute_scale_factor=None, bool antialias=False) -> Tensor
  doc: Resizes the dims after the first two, to `size` or by `scale_factor`. The modes are nearest, nearest-exact, area, linear, bilinear, bicubic and trilinear.
  kind: decomposition
  dtypes: [uint8, floating]
  module: nn.functional
  examples:
    - {input: [[[[1.0, 2.0, 3.0], [4.0, 6.0, 9.0]]]], size: [1, 2], mode: bilinear, result: [[[[2.875, 5.5]]]]}
    - {input: [[[1.0, 5.0, 2.0]]], scale_factor: [2.0], result: [[[1.0, 1.0, 5.0, 5.0, 2.0, 2.0]]]}

- func: functional_normalize(Tensor input, float p=2.0, int[1] dim=1, float eps=1e-12) -> Tensor
  doc: "`input` over its `p`-norm along `dim`, or over `eps` if that is greater."
  kind: decomposition
  dtypes: floating
  variants: [out]
  module: nn.functional
  examples:
    - {input: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], result: [[0.18257418, 0.9128709, 0.36514837], [0.7960298, 0.099503726, 0.59702235]]}

- func: cosine_similarity(Tensor x1, Tensor x2, int dim=1, float eps=1e-08) -> Tensor
  doc: The cosine of the angle between the vectors along `dim`. A norm counts as at least `eps`.
  kind: decomposition
  module: nn.functional
  examples:
    - {x1: [[3.0, 4.0], [1.0, 0.0]], x2: [[4.0, 3.0], [-5.0, 12.0]], result: [0.96000004, -0.3846154]}

# ---------------------------------------------------------------- losses

- func: cross_entropy_loss(Tensor self, Tensor target, Tensor? weight=None, int reduction=1, SymInt ignore_index=-100, float label_smoothing=0.0) -> Tensor
  doc: "`-log_softmax(self)` along the classes (dim 1, or 0 of a vector), at the classes in `target` or weighted by its probabilities, times each class's `weight`. `reduction` is 0 (none), 1 (mean) or 2 (sum)."
  kind: composite
  dtypes: floating
  variants: [out]
  dispatch: cross_entropy
  rule: cross_entropy
  derivatives:
    let:
      classes: min(self.ndim - 1, 1)
      each: reshape(grad, replace(self.shape, classes, 1) if reduction == 0 else [])
      scaled: each / (self.numel() // self.shape[classes] if reduction == 1 else 1)
      weighed: scaled if weight is None else scaled * reshape(weight, [-1, *replace(self.shape[2:], range(0, self.ndim - 2), 1)])
    self: _cross_entropy_backward(grad, self, target, weight, reduction, ignore_index, label_smoothing)
    target: weighed * log_softmax(self, classes) * (label_smoothing - 1)
  examples:
    - {self: [[0.0, 1.0, 2.0], [1.0, 1.0, 1.0]], target: [2, 0], result: 0.7531091}
    - {self: [[0.0, 1.0, 2.0], [1.0, 1.0, 1.0]], target: [-100, 1], weight: [1.0, 2.0, 4.0], reduction: 0, label_smoothing: 0.25, result: [0.0, 2.2887757]}
    - {self: [[0.0, 1.0, 2.0], [1.0, 1.0, 1.0]], target: [[0.25, 0.25, 0.5], [1.0, 0.0, 0.0]], weight: [1.0, 2.0, 4.0], result: 1.6097643}

- func: functional_cross_entropy(Tensor input, Tensor target, Tensor? weight=None, bool? size_average=None, int ignore_index=-100, bool? reduce=None, str reduction="mean", float label_smoothing=0.0) -> Tensor
  doc: "`cross_entropy_loss`. In every loss, `reduction` is none, mean or sum, unless `reduce` or `size_average` says otherwise."
  kind: decomposition
  dtypes: floating
  module: nn.functional
  examples:
    - {input: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], target: [2, 0], result: 1.7004907}

- func: functional_nll_loss(Tensor input, Tensor target, Tensor? weight=None, bool? size_average=None, int ignore_index=-100, bool? reduce=None, str reduction="mean") -> Tensor
  doc: "`-input` at the classes in `target`, times each class's `weight`. A mean divides by the sum of those weights."
  kind: decomposition
  dtypes: floating
  module: nn.functional
  examples:
    - {input: [[0.5, -1.0, 2.0], [1.5, 3.0, -2.0]], target: [2, 0], result: -1.75}

- func: functional_mse_loss(Tensor input, Tensor target, bool? size_average=None, bool? reduce=None, str reduction="mean", Tensor? weight=None) -> Tensor
  doc: "`(input - target) ** 2`. With `weight`, a mean is a weighted one."
  kind: decomposition
  dtypes: numeric
  module: nn.functional
  examples:
    - {input: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], target: [[0.5, -1.0, 2.0], [1.5, 3.0, -2.0]], result: 12.291667}

- func: functional_l1_loss(Tensor input, Tensor target, bool? size_average=None, bool? reduce=None, str reduction="mean", Tensor? weight=None) -> Tensor
  doc: "`abs(input - target)`. With `weight`, a mean is a weighted one."
  kind: decomposition
  dtypes: numeric
  module: nn.functional
  examples:
    - {input: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], target: [[0.5, -1.0, 2.0], [1.5, 3.0, -2.0]], result: 2.75}

- func: _smooth_l1(Tensor self, Tensor target, float beta) -> Tensor
  doc: "`error ** 2 / (2 * beta)` where `error`, which is `abs(self - target)`, is under `beta`; elsewhere `error - beta / 2`."
  kind: pointwise
  dtypes: floating
  roles: {beta: parameter}
  variants: [out]
  dispatch: SmoothL1
  derivatives:
    let:
      slope: sign(self - target) if beta == 0 else clamp((self - target) / beta, -1, 1)
    self: grad * slope
    target: -grad * slope
  examples:
    - {self: [1.0, 5.0], target: [1.5, 2.0], beta: 1.0, result: [0.125, 2.5]}

- func: functional_smooth_l1_loss(Tensor input, Tensor target, bool? size_average=None, bool? reduce=None, str reduction="mean", float beta=1.0) -> Tensor
  doc: "`abs(input - target) - beta / 2`, with a parabola in its place for errors under `beta`."
  kind: decomposition
  module: nn.functional
  examples:
    - {input: [[1.0, 5.0, 2.0], [4.0, 0.5, 3.0]], target: [[0.5, -1.0, 2.0], [1.5, 3.0, -2.0]], result: 2.3541667}

- func: functional_kl_div(Tensor input, Tensor target, bool? size_average=None, bool? reduce=None, str reduction="mean", bool log_target=False) -> Tensor
  doc: "`target * (log(target) - input)`. The reduction batchmean divides the sum by the first size."
  kind: decomposition
  dtypes: floating
  module: nn.functional
  examples:
    - {input: [[0.5, -1.0, 2.0], [1.5, 3.0, -2.0]], target: [[0.25, 0.25, 0.5], [0.125, 0.5, 0.375]], reduction: batchmean, result: -1.9132677}

- func: functional_binary_cross_entropy_with_logits(Tensor input, Tensor target, Tensor? weight=None, bool? size_average=None, bool? reduce=None, str reduction="mean", Tensor? pos_weight=None) -> Tensor
  doc: "`-weight * (pos_weight * target * logsigmoid(input) + (1 - target) * logsigmoid(-input))`."
  kind: decomposition
  dtypes: floating
  module: nn.functional
  examples:
    - {input: [[0.5, -1.0, 2.0], [1.5, 3.0, -2.0]], target: [[0.25, 0.25, 0.5], [0.125, 0.5, 0.375]], result: 1.0797826}

# ---------------------------------------------------------------- gradients

- func: _keep_zeros(Tensor self, Tensor gradient) -> Tensor
  doc: "`self`, but 0 where it is NaN and `gradient` is 0. A pointwise formula ends with this, so that a value that nothing uses adds no NaN to a gradient."
  kind: pointwise
  dtypes: floating
  variants: [out]
  dispatch: KeepZeros
  serves: keep_zeros
  derivatives: {self: grad, gradient: 0}
  examples:
    - {self: [.nan, .nan, 2.0], gradient: [0.0, 1.0, 0.0], result: [0.0, .nan, 2.0]}

- func: _straight_through(Tensor self, Tensor source) -> Tensor
  doc: A copy of `self`, whose gradient goes to `source`. An imported graph has this for a write under `no_grad`.
  kind: composite
  dtypes: floating
  variants: [out]
  dispatch: straight_through
  rule: straight_through
  sizes: self.shape
  layout_only: [source]
  derivatives: {self: 0, source: grad}
  examples:
    - {self: [1.0, 2.0], source: [3.0, 4.0], result: [1.0, 2.0]}

- func: _pad_to_size(Tensor self, SymInt[] size) -> Tensor
  doc: "`self` with zeros after it, or cropped, along each dim. An empty `self` may have any shape."
  kind: composite
  dtypes: floating
  traits: [same_size_is_identity]
  variants: [out]
  dispatch: pad_to_size
  rule: pad_to_size
  sizes: size
  derivatives:
    self: _pad_to_size(grad, self.shape)
  examples:
    - {self: [[1.0, 2.0]], size: [2, 1], result: [[1.0], [0.0]]}

- func: _add_strided(Tensor self, Tensor source, SymInt[] stride, SymInt offset) -> Tensor
  doc: The vector `self`, with `source` added to the view of it that has those strides and that offset. The view may overlap itself.
  kind: composite
  dtypes: floating
  variants: [out]
  dispatch: add_strided
  rule: add_strided
  sizes: self.shape
  serves: add_overlapping
  examples:
    - {self: [1.0, 1.0, 1.0, 1.0], source: [[1.0, 2.0], [4.0, 8.0]], stride: [1, 1], offset: 1, result: [1.0, 2.0, 7.0, 9.0]}
    - {self: [1.0, 1.0], source: [[1.0, 2.0], [4.0, 8.0]], stride: [0, -1], offset: 1, result: [11.0, 6.0]}

- func: _product_of_others(Tensor self, int dim) -> Tensor
  doc: For each element, the product of the others along `dim`, in float64 and with no division.
  kind: composite
  dtypes: floating
  variants: [out]
  dispatch: product_of_others
  rule: product_of_others
  sizes: self.shape
  examples:
    - {self: [[2.0, 0.0, 3.0], [2.0, 4.0, 3.0]], dim: 1, result: [[0.0, 6.0, 0.0], [12.0, 6.0, 8.0]]}

- func: _cumprod_backward(Tensor grad_output, Tensor self, int dim) -> Tensor
  doc: The gradient of `cumprod`, in float64 and with no division.
  kind: composite
  dtypes: floating
  variants: [out]
  dispatch: cumprod_backward
  rule: line_backward
  sizes: self.shape
  examples:
    - {grad_output: [1.0, 1.0, 1.0, 1.0], self: [3.0, 0.0, 5.0, 2.0], dim: 0, result: [1.0, 48.0, 0.0, 0.0]}

- func: _logcumsumexp_backward(Tensor grad_output, Tensor self, Tensor output, int dim) -> Tensor
  doc: The gradient of `logcumsumexp`, which gave `output`.
  kind: composite
  dtypes: floating
  variants: [out]
  dispatch: logcumsumexp_backward
  rule: logcumsumexp_backward
  sizes: self.shape
  examples:
    - {grad_output: [1.0, 2.0], self: [0.0, 0.0], output: [0.0, 0.6931472], dim: 0, result: [2.0, 1.0]}

- func: _softmax_backward(Tensor grad_output, Tensor output, int dim) -> Tensor
  doc: "`output * (grad_output - sum(grad_output * output))` along `dim`: the gradient of `softmax`."
  kind: structured
  dtypes: floating
  variants: [out]
  dispatch: softmax_backward
  rule: line_backward
  sizes: output.shape
  derivatives:
    grad_output: _softmax_backward(grad, output, dim)
    output: grad * (grad_output - sum(grad_output * output, [dim], True)) - grad_output * sum(grad * output, [dim], True)
  examples:
    - {grad_output: [[1.0, 3.0], [2.0, 0.0]], output: [[0.25, 0.75], [0.5, 0.5]], dim: 1, result: [[-0.375, 0.375], [0.5, -0.5]]}

- func: _log_softmax_backward(Tensor grad_output, Tensor output, int dim) -> Tensor
  inherits: _softmax_backward
  doc: "`grad_output - exp(output) * sum(grad_output)` along `dim`: the gradient of `log_softmax`."
  dispatch: log_softmax_backward
  derivatives:
    grad_output: grad - sum(grad * exp(output), [dim], True)
    output: -grad * exp(output) * sum(grad_output, [dim], True)
  examples:
    - {grad_output: [[1.0, 3.0], [2.0, 0.0]], output: [[-1.0, -0.5], [0.0, -2.0]], dim: 1, result: [[-0.47151777, 0.57387733], [0.0, -0.27067056]]}

- func: _layer_norm_backward(Tensor grad_output, Tensor input, SymInt[] normalized_shape, Tensor? weight, float? eps, bool centred) -> Tensor
  doc: The gradient for the input of `layer_norm`, or unless `centred`, of `rms_norm`.
  kind: structured
  dtypes: floating
  variants: [out]
  dispatch: layer_norm_backward
  rule: layer_norm_backward
  sizes: input.shape
  derivatives:
    let:
      dims: range(-len(normalized_shape), 0)
      normed: layer_norm(input, normalized_shape, eps=eps) if centred else rms_norm(input, normalized_shape, eps=eps)
      gap: input - mean(input, dims, True) if centred else input
      scale: rsqrt(mean(gap * gap, dims, True) + (eps or 0))
      weighed: grad_output if weight is None else grad_output * weight
      back: _layer_norm_backward(grad, input, normalized_shape, None, eps, centred)
    grad_output: back if weight is None else back * weight
    input: -scale * (normed * mean(grad * result, dims, True) + back * mean(weighed * normed, dims, True) + result * mean(grad * normed, dims, True))
    weight: back * grad_output
  examples:
    - {grad_output: [[1.0, 2.0, -1.0, 0.5]], input: [[1.0, 7.0, 7.0, 1.0]], normalized_shape: [4], weight: [2.0, 4.0, 1.0, 8.0], eps: 7.0, centred: true, result: [[-0.27734375, 1.1523438, -1.0976562, 0.22265625]]}
    - {grad_output: [[1.0, 2.0, -1.0], [0.5, 0.0, 2.0]], input: [[1.0, 7.0, 2.0], [4.0, 3.0, -1.0]], normalized_shape: [3], weight: null, eps: 0.5, centred: false, result: [[0.17803693, 0.083782084, -0.34141198], [0.16514456, 0.0, 0.66057825]]}

- func: _batch_norm_training(Tensor input, Tensor? weight, Tensor? bias, float eps) -> (Tensor output, Tensor mean, Tensor variance)
  doc: "`batch_norm` with the batch's own statistics, and those in float32 or float64. A graph updates the running ones from them."
  kind: composite
  dtypes: floating
  traits: [either_layout]
  variants: [out]
  dispatch: batch_norm_training
  rule: batch_norm_training
  sizes: input.shape, input.shape[1:2], input.shape[1:2]
  derivatives:
    let:
      all: _channel_norm_backward(grad[0], input, weight, mean, variance, 0, False, eps)
      count: input.numel() // input.shape[1]
      channels: "[-1, *replace(input.shape[2:], range(0, input.ndim - 2), 1)]"
    input: all[0] + expand(reshape(grad[1] / count, channels), input.shape) + reshape(grad[2] * 2 / count, channels) * (input - reshape(mean, channels))
    weight: all[1]
    bias: all[2]
  examples:
    - {input: [[[1.0, 7.0], [2.0, 8.0]], [[7.0, 1.0], [8.0, 2.0]]], weight: [2.0, 4.0], bias: [1.0, 0.0], eps: 7.0, result: [[[[-0.5, 2.5], [-3.0, 3.0]], [[2.5, -0.5], [3.0, -3.0]]], [4.0, 5.0], [9.0, 9.0]]}

- func: _channel_norm_backward(Tensor grad_output, Tensor input, Tensor? weight, Tensor? mean, Tensor? variance, int groups, bool fixed, float eps) -> (Tensor, Tensor, Tensor)
  doc: The gradients for the input, weight and bias of `group_norm`, or with 0 `groups`, of `batch_norm`. That may be given its `mean` and `variance`, which are the batch's own unless they are `fixed`.
  kind: composite
  dtypes: floating
  variants: [out]
  dispatch: channel_norm_backward
  rule: channel_norm_backward
  sizes: input.shape, input.shape[1:2], input.shape[1:2]
  examples:
    - {grad_output: [[[1.0, 0.0], [2.0, -1.0]], [[0.5, 3.0], [1.0, 1.0]]], input: [[[1.0, 7.0], [2.0, 8.0]], [[7.0, 1.0], [8.0, 2.0]]], weight: [2.0, 4.0], mean: null, variance: null, groups: 0, fixed: false, eps: 7.0, result: [[[[-0.30859375, -0.31640625], [0.828125, -1.328125]], [[-0.06640625, 0.69140625], [0.671875, -0.171875]]], [-2.625, -2.25], [4.5, 3.0]]}
    - {grad_output: [[[1.0, 0.0], [2.0, -1.0]], [[0.5, 3.0], [1.0, 1.0]]], input: [[[1.0, 7.0], [1.0, 7.0]], [[8.0, 2.0], [8.0, 2.0]]], weight: null, mean: null, variance: null, groups: 1, fixed: false, eps: 7.0, result: [[[[-0.015625, 0.015625], [0.234375, -0.234375]], [[-0.13085938, 0.31835938], [-0.005859375, -0.18164062]]], [-2.625, -2.25], [4.5, 3.0]]}
    - {grad_output: [[[1.0, 0.0], [2.0, -1.0]], [[0.5, 3.0], [1.0, 1.0]]], input: [[[1.0, 7.0], [2.0, 8.0]], [[7.0, 1.0], [8.0, 2.0]]], weight: [2.0, 4.0], mean: [3.0, 4.0], variance: [9.0, 57.0], groups: 0, fixed: true, eps: 7.0, result: [[[[0.5, 0.0], [1.0, -0.5]], [[0.25, 1.5], [0.5, 0.5]]], [-1.5, -0.75], [4.5, 3.0]]}

- func: _attention_backward(Tensor grad_output, Tensor query, Tensor key, Tensor value, Tensor? attn_mask, bool is_causal, float? scale, bool enable_gqa, bool for_mask) -> (Tensor, Tensor, Tensor, Tensor)
  doc: The gradients for the tensors of `scaled_dot_product_attention`. That of the mask is empty unless `for_mask`. The scores are computed again, a block of queries at a time.
  kind: composite
  dtypes: floating
  variants: [out]
  dispatch: attention_backward
  rule: attention_backward
  sizes: query.shape, key.shape, value.shape, attn_mask.shape if for_mask else (0,)
  examples:
    - {grad_output: [[[1.0, 0.5], [2.0, 1.0]]], query: [[[1.0, 0.0], [0.5, 2.0]]], key: [[[1.0, 0.0], [0.0, 1.0]]], value: [[[1.0, 2.0], [3.0, 6.0]]], attn_mask: null, is_causal: true, scale: null, enable_gqa: false, for_mask: false, result: [[[[0.0, 0.0], [-1.0806857, 1.0806857]]], [[[-0.54034287, -2.1613715], [0.54034287, 2.1613715]]], [[[1.5143666, 0.7571833], [1.4856334, 0.7428167]]], {dtype: float32, shape: [0]}]}
    - {grad_output: [[[1.0], [2.0]], [[0.5], [-1.0]]], query: [[[2.0], [2.0]], [[2.0], [2.0]]], key: [[[1.0], [2.0]]], value: [[[2.0], [4.0]]], attn_mask: [[1.0, 0.0]], is_causal: false, scale: 0.5, enable_gqa: true, for_mask: true, result: [[[[0.25], [0.5]], [[0.125], [-0.25]]], [[[-1.25], [1.25]]], [[[1.25], [1.25]]], [[-1.25, 1.25]]]}

- func: _cross_entropy_backward(Tensor grad_output, Tensor self, Tensor target, Tensor? weight, int reduction, SymInt ignore_index, float label_smoothing) -> Tensor
  doc: The gradient for the logits of `cross_entropy_loss`.
  kind: composite
  dtypes: floating
  variants: [out]
  dispatch: cross_entropy_backward
  rule: cross_entropy_backward
  sizes: self.shape
  examples:
    - {grad_output: [2.0, 1.0], self: [[0.0, 0.0, 0.0, 0.0], [1.0, 1.0, 1.0, 1.0]], target: [2, 0], weight: [1.0, 2.0, 4.0, 8.0], reduction: 0, ignore_index: -100, label_smoothing: 0.25, result: [[1.84375, 1.71875, -4.53125, 0.96875], [-0.390625, 0.296875, 0.171875, -0.078125]]}

- func: _convolution_input_backward(Tensor grad_output, Tensor input, Tensor weight, SymInt[] stride, SymInt[]? padding, SymInt[] dilation, bool transposed, SymInt[] output_padding, SymInt groups) -> Tensor
  doc: The gradient for the input of a `convolution`, of a batch or of one sample. A `padding` of None is `same`.
  kind: composite
  dtypes: floating
  variants: [out]
  dispatch: convolution_input_backward
  rule: convolution_input_backward
  sizes: input.shape
  layout_only: [input]
  examples:
    - {grad_output: [[[1.0, -1.0], [2.0, 0.5]]], input: [[[1.0, -2.0, 4.0, 3.0], [0.0, 6.0, -1.0, 5.0]]], weight: [[[2.0, 1.0, 0.0], [-1.0, 3.0, 1.0]], [[0.0, 1.0, 2.0], [-2.0, 2.0, 1.0]]], stride: [2], padding: [1], dilation: [1], transposed: false, output_padding: [0], groups: 1, result: [[[3.0, 2.0, -0.5, 1.0], [7.0, 3.0, -2.0, -0.5]]]}

- func: _convolution_weight_backward(Tensor grad_output, Tensor input, Tensor weight, SymInt[] stride, SymInt[]? padding, SymInt[] dilation, bool transposed, SymInt[] output_padding, SymInt groups) -> Tensor
  inherits: _convolution_input_backward
  doc: As `_convolution_input_backward`, for the weight.
  dispatch: convolution_weight_backward
  rule: convolution_weight_backward
  sizes: weight.shape
  layout_only: [weight]
  examples:
    - {grad_output: [[[1.0, -1.0], [2.0, 0.5]]], input: [[[1.0, -2.0, 4.0, 3.0], [0.0, 6.0, -1.0, 5.0]]], weight: [[[2.0, 1.0, 0.0], [-1.0, 3.0, 1.0]], [[0.0, 1.0, 2.0], [-2.0, 2.0, 1.0]]], stride: [2], padding: [1], dilation: [1], transposed: false, output_padding: [0], groups: 1, result: [[[2.0, -3.0, -5.0], [-6.0, 1.0, 1.0]], [[-1.0, 4.0, -2.5], [3.0, -0.5, 14.5]]]}

- func: _max_pool_backward(Tensor grad_output, Tensor input, Tensor indices, int dims, bool has_empty_windows) -> Tensor
  doc: The gradient of a max pooling over the last `dims` dims, which gave `indices`. With `has_empty_windows`, an index may be -1.
  kind: composite
  dtypes: floating
  variants: [out]
  dispatch: max_pool_backward
  rule: max_pool_backward
  sizes: input.shape
  layout_only: [input]
  examples:
    - {grad_output: [[[1.0, 2.0, 4.0], [8.0, 16.0, 32.0]]], input: [[[1.0, -2.0, 4.0, 3.0], [0.0, 6.0, -1.0, 5.0]]], indices: [[[0, 2, 2], [1, 1, 3]]], dims: 1, has_empty_windows: false, result: [[[1.0, 0.0, 6.0, 0.0], [0.0, 24.0, 0.0, 32.0]]]}

- func: _average_windows(Tensor self, Tensor like, int[] kernel_size, int[] stride, int[] padding, bool count_include_pad, int? divisor_override, bool transposed) -> Tensor
  doc: Average pooling to the shape of `like`. If `transposed`, the gradient of pooling from that shape to the shape of `self`.
  kind: structured
  dtypes: floating
  variants: [out]
  dispatch: average_windows
  rule: average_windows
  sizes: like.shape
  layout_only: [like]
  derivatives:
    self: _average_windows(grad, self, kernel_size, stride, padding, count_include_pad, divisor_override, not transposed)
  examples:
    - {self: [[[2.0, 4.0, 8.0]]], like: [[[0.0, 0.0, 0.0, 0.0]]], kernel_size: [2], stride: [1], padding: [0], count_include_pad: true, divisor_override: null, transposed: true, result: [[[1.0, 3.0, 6.0, 4.0]]]}

- func: _resample(Tensor self, Tensor like, str mode, bool align_corners, float[] scales, bool transposed) -> Tensor
  doc: Resizes to the shape of `like`, with a scale or 0 for each spatial dim. If `transposed`, the gradient of resizing from that shape to the shape of `self`. `mode` is `adaptive`, `nearest`, `nearest_exact`, `linear`, `cubic`, `smooth_linear` or `smooth_cubic`.
  kind: structured
  dtypes: floating
  variants: [out]
  dispatch: resize_like
  rule: resample
  sizes: like.shape
  layout_only: [like]
  derivatives:
    self: _resample(grad, self, mode, align_corners, scales, not transposed)
  examples:
    - {self: [[[4.0, 8.0, 16.0, 12.0]]], like: [[[0.0, 0.0]]], mode: linear, align_corners: false, scales: [0.0], transposed: true, result: [[[14.0, 26.0]]]}

- func: _grid_sampler_backward(Tensor grad_output, Tensor input, Tensor grid, int interpolation_mode, int padding_mode, bool align_corners) -> (Tensor, Tensor)
  doc: The gradients for the input and the grid of `grid_sampler`.
  kind: composite
  dtypes: floating
  variants: [out]
  dispatch: grid_sampler_backward
  rule: grid_sampler_backward
  sizes: input.shape, grid.shape
  examples:
    - {grad_output: [[[[1.0, 2.0]], [[-1.0, 0.5]]]], input: [[[[1.0, -2.0, 4.0], [3.0, 0.0, 6.0]], [[-1.0, 5.0, 2.0], [8.0, 7.0, -4.0]]]], grid: [[[[-0.5, 0.25], [1.25, -0.5]]]], interpolation_mode: 0, padding_mode: 0, align_corners: true, result: [[[[[0.1875, 0.1875, 1.125], [0.3125, 0.3125, 0.375]], [[-0.1875, -0.1875, 0.28125], [-0.3125, -0.3125, 0.09375]]]], [[[[-4.625, -1.75], [-9.25, 0.375]]]]]}

# ---------------------------------------------------------------- optimisers

- func: _moving_sum(Tensor self, Tensor other, Tensor factor, float decay, float weight) -> Tensor
  doc: "`decay * self + weight * other * factor`: a step of a momentum, or of a mean of squares."
  kind: pointwise
  dtypes: floating
  roles: {decay: parameter, weight: parameter}
  variants: [out]
  dispatch: MovingSum
  serves: moving_sum
  derivatives: {self: grad * decay, other: grad * factor * weight, factor: grad * other * weight}
  examples:
    - {self: [4.0, 8.0], other: [2.0, -4.0], factor: [2.0, 1.0], decay: 0.5, weight: 0.25, result: [3.0, 3.0]}

- func: _adam_direction(Tensor mean, Tensor square, Tensor mean_weight, Tensor square_weight, float eps) -> Tensor
  doc: "`mean / mean_weight / (sqrt(square / square_weight) + eps)`."
  kind: pointwise
  dtypes: floating
  roles: {eps: parameter}
  variants: [out]
  dispatch: AdamDirection
  serves: adam_direction
  derivatives: none
  examples:
    - {mean: [1.0, -3.0], square: [2.25, 0.25], mean_weight: 0.5, square_weight: 0.25, eps: 1.0, result: [0.5, -3.0]}

- func: _descend(Tensor self, Tensor direction, Tensor rate, float decay) -> Tensor
  doc: "`self - rate * (direction + decay * self)`."
  kind: pointwise
  dtypes: floating
  roles: {decay: parameter}
  variants: [out]
  dispatch: Descend
  serves: descend
  derivatives:
    self: grad * (1 - rate * decay)
    direction: -grad * rate
    rate: -grad * (direction + decay * self)
  examples:
    - {self: [4.0, 8.0], direction: [2.0, -4.0], rate: 0.5, decay: 0.25, result: [2.5, 9.0]}
