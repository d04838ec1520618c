- name: small integers accumulate in int64
  op: cumsum
  args: {self: {dtype: int8, values: [100, 100, 100]}, dim: 0}
  result: [100, 200, 300]
- name: bools count
  op: cumsum
  args: {self: [true, false, true], dim: -1}
  result: [1, 1, 2]
- name: a 0-d tensor takes dim -1
  op: cumsum
  args: {self: 2.5, dim: -1}
  result: 2.5
- name: empty input keeps its shape and is promoted
  op: cumprod
  args: {self: {dtype: int32, shape: [2, 0, 3]}, dim: 1}
  result: {dtype: int64, shape: [2, 0, 3]}
- name: dtype casts each element first
  op: cumsum
  args: {self: [0.5, 0.75, 1.5, -1.5], dim: 0, dtype: int32}
  result: {dtype: int32, values: [0, 0, 1, 0]}
- name: a narrow dtype wraps
  op: cumsum
  args: {self: [100, 100, 100], dim: 0, dtype: int8}
  result: {dtype: int8, values: [100, -56, 44]}
- name: int64 wraps
  op: cumprod
  args: {self: [4611686018427387904, 2, 2], dim: 0}
  result: [4611686018427387904, -9223372036854775808, 0]
- name: float16 does not stall at 2048
  op: cumsum
  args: {self: {dtype: float16, values: [2048, 1, 1, 1, 1]}, dim: 0}
  result: {dtype: float16, values: [2048, 2048, 2050, 2052, 2052]}
- name: a float32 partial sum may pass the largest float32
  op: cumsum
  args: {self: [3.0e38, 3.0e38, -3.0e38], dim: 0}
  result: [3.0e38, .inf, 3.0e38]
- name: a float16 partial product may pass the smallest float16
  op: cumprod
  args: {self: {dtype: float16, values: [0.0001220703125, 0.0001220703125, 8192]}, dim: 0}
  result: {dtype: float16, values: [0.0001220703125, 0, 0.0001220703125]}
- name: opposite infinities give NaN from then on
  op: cumsum
  args: {self: [1.0, .inf, -.inf, 1.0], dim: 0}
  result: [1.0, .inf, .nan, .nan]
- name: a product keeps the sign of zero
  op: cumprod
  args: {self: [-1.0, 0.0, -2.0, .inf], dim: 0}
  result: [-1.0, -0.0, 0.0, .nan]
- name: in place keeps the dtype of self
  op: cumsum_
  args: {self: {dtype: uint8, values: [200, 100]}, dim: 0}
  result: {dtype: uint8, values: [200, 44]}
- name: out gives its dtype to the scan
  op: cumsum
  args: {self: [1, 2, 3], dim: 0}
  out: {dtype: float64, shape: [3]}
  result: {dtype: float64, values: [1, 3, 6]}
- name: floats are not written to an integer out unasked
  op: cumsum
  args: {self: [0.5, 1.5], dim: 0}
  out: [7, 7]
  error: TypeError
- name: dtype must agree with out
  op: cumprod
  args: {self: [1.0, 2.0], dim: 0, dtype: float64}
  out: [7.0, 7.0]
  error: TypeError
- name: a 0-d tensor has no dim 1
  op: cumsum
  args: {self: 1.0, dim: 1}
  error: IndexError
  message: "[-1, 0]"
- name: each NaN takes over from the one before
  op: cummax
  args: {self: [1.0, 1.0, .nan, .nan, 3.0], dim: 0}
  result: [[1.0, 1.0, .nan, .nan, .nan], [0, 1, 2, 3, 3]]
- name: a bad dim of an empty cummin is refused
  op: cummin
  args: {self: {dtype: float32, shape: [2, 0]}, dim: 5}
  error: IndexError
  message: got 5
- name: logcumsumexp passes through the infinities
  op: logcumsumexp
  args: {self: [-.inf, -.inf, 1.0, .inf, .inf, .nan, 1.0], dim: 0}
  result: [-.inf, -.inf, 1.0, .inf, .inf, .nan, .nan]
