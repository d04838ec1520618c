# The formula is wrong on purpose: the tests of gradients must notice.
- func: square(Tensor self) -> Tensor
  doc: "`self * self`."
  kind: pointwise
  dtypes: [float64]
  dispatch: {CPU: Square}
  derivatives: {self: grad * self}
  examples:
    - {self: {dtype: float64, values: [1.5, -2.0]}, result: {dtype: float64, values: [2.25, 4.0]}}
