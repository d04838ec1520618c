- name: small integers sum in int64
  op: sum
  args: {self: {dtype: uint8, values: [200, 200]}}
  result: 400
- name: int64 wraps
  op: sum
  args: {self: [9223372036854775807, 1]}
  result: -9223372036854775808
- name: dtype casts each element first
  op: sum
  args: {self: [0.75, 0.75, -1.5], dtype: int64}
  result: -1
- name: a bool sum is any, even where the integers cancel
  op: sum
  args: {self: [1, -1], dtype: bool}
  result: true
- name: no dims means all dims
  op: sum.dim_IntList
  args: {self: [[1, 2], [3, 4]], dim: [], keepdim: true}
  result: [[10]]
- name: one integer stands for a list
  op: sum.dim_IntList
  args: {self: [[1, 2], [3, 4]], dim: -1}
  result: [3, 7]
- name: the sum of nothing is zero
  op: sum.dim_IntList
  args: {self: {dtype: float32, shape: [2, 0]}, dim: [1]}
  result: [0.0, 0.0]
- name: a float32 partial sum may pass the largest float32
  op: sum
  args: {self: [3.0e38, 3.0e38, -3.0e38]}
  result: 3.0e38
- name: opposite infinities give NaN
  op: sum
  args: {self: [.inf, -.inf]}
  result: .nan
- name: a dim named from both ends is a repeat
  op: sum.dim_IntList
  args: {self: [[1, 2]], dim: [1, -1]}
  error: ValueError
  message: twice
- name: floats are not summed into an integer out unasked
  op: sum.dim_IntList
  args: {self: [[0.5, 0.5]], dim: [1]}
  out: [7]
  error: TypeError
- name: the mean of nothing is NaN
  op: mean.dim
  args: {self: {dtype: float32, shape: [0, 2]}, dim: [0]}
  result: [.nan, .nan]
- name: the mean of integers needs a dtype
  op: mean
  args: {self: [1, 2]}
  error: TypeError
  message: int64
- name: with a dtype, integers have a mean
  op: mean
  args: {self: [1, 2], dtype: float64}
  result: {dtype: float64, values: 1.5}
- name: the mean of huge float64 values of both signs is finite
  op: mean
  args: {self: {dtype: float64, values: [1.5e308, 1.5e308, -1.5e308, 1.5e308]}}
  result: {dtype: float64, values: 0.75e308}
  ulps: 1
- name: the mean of an infinity is infinite
  op: mean
  args: {self: {dtype: float64, values: [1, -.inf]}}
  result: {dtype: float64, values: -.inf}
- name: amax of bools is any
  op: amax
  args: {self: [[false, true], [false, false]], dim: [1]}
  result: [true, false]
- name: amax of an empty dim is refused
  op: amax
  args: {self: {dtype: float32, shape: [2, 0]}, dim: [1]}
  error: IndexError
- name: amax beside an empty dim is empty
  op: amax
  args: {self: {dtype: float32, shape: [2, 0]}, dim: [0]}
  result: {dtype: float32, shape: [0]}
- name: argmax of bools is the first true
  op: argmax
  args: {self: [false, false, true, true]}
  result: 2
- name: flat argmax keeps every dim when asked
  op: argmax
  args: {self: [[1, 5], [5, 2]], keepdim: true}
  result: [[1]]
- name: argmax of a 0-d tensor
  op: argmax
  args: {self: 3.0, dim: 0}
  result: 0
- name: argmax of nothing is refused
  op: argmax
  args: {self: {dtype: float32, shape: [0]}}
  error: IndexError
- name: argmax writes only int64
  op: argmax
  args: {self: [1.0, 2.0]}
  out: 7.0
  error: TypeError
- name: close values far from zero do not cancel
  op: var.correction
  args: {self: [8388608.0, 8388609.0]}
  result: 0.5
- name: no degrees of freedom give NaN or infinity
  op: var.correction
  args: {self: [[1.0, 1.0], [1.0, 2.0]], dim: [1], correction: 3}
  result: [.nan, .inf]
- name: a variance past the range of float64 is infinite
  op: var.correction
  args: {self: {dtype: float64, values: [1.0e+200, -1.0e+200, 0.0]}}
  result: {dtype: float64, values: .inf}
- name: the variance and the mean of nothing are NaN
  op: var_mean.correction
  args: {self: {dtype: float32, shape: [0]}, correction: -1}
  result: [.nan, .nan]
- name: a dim named twice is refused
  op: std.correction
  args: {self: [[1.0, 2.0]], dim: [1, -1]}
  error: ValueError
  message: twice
- name: the minimum of the zeros is negative
  op: aminmax
  args: {self: [0.0, -0.0, 0.0]}
  result: [-0.0, 0.0]
- name: nothing has no maximum
  op: max
  args: {self: {dtype: float32, shape: [3, 0]}}
  error: IndexError
  message: dim 1
- name: the first false is the argmin of bools
  op: argmin
  args: {self: [true, false, false]}
  result: 1
- name: all of nothing is true
  op: all.dim
  args: {self: {dtype: float32, shape: [2, 0]}, dim: 1}
  result: [true, true]
- name: a fraction and NaN are true, and minus zero is not
  op: any.dim
  args: {self: [[0.25], [.nan], [-0.0]], dim: 1}
  result: [true, true, false]
- name: the squares of a float32 norm may leave its range
  op: linalg_vector_norm
  args: {self: [[3.0e+30, 4.0e+30], [3.0e-30, 4.0e-30]], dim: [1]}
  result: [5.0e+30, 5.0e-30]
  ulps: 1
- name: nothing has no negative norm
  op: linalg_vector_norm
  args: {self: {dtype: float32, shape: [0]}, ord: -1}
  error: IndexError
  message: dim 0
- name: a norm refuses a narrower dtype
  op: linalg_vector_norm
  args: {self: [1.0], dtype: float16}
  error: TypeError
  message: float16
