- func: soft_threshold(Tensor self, Scalar level=1) -> Tensor
  doc: Moves each element towards zero by `level`, and stops at zero.
  kind: pointwise
  dtypes: floating
  variants: [out, inplace]
  dispatch: SoftThreshold
  derivatives: {self: grad * (result != 0)}
  ref: ol.sign(self) * ol.relu(abs(self) - level)
  examples:
    - {self: [-3.0, 0.5, 2.0], result: [-2.0, 0.0, 1.0]}

- func: running_rms(Tensor self, int dim=-1) -> Tensor
  doc: The root mean square of the elements so far along `dim`.
  kind: scan
  promote: int_to_float
  variants: [out, inplace]
  dispatch: RootMeanSquare
  ref: ((self * self).cumsum(dim) / ol.ones_like(self).cumsum(dim)).sqrt()
  examples:
    - {self: [1.0, 7.0, -5.0], result: [1.0, 5.0, 5.0]}
    - {self: [[1.0, 2.0], [7.0, 14.0]], dim: 0, result: [[1.0, 2.0], [5.0, 10.0]]}

- func: moving_average(Tensor self, int window) -> Tensor
  doc: The mean of each `window` neighbours along the last dim, which shrinks by `window - 1`.
  kind: structured
  dtypes: floating
  variants: [out]
  dispatch: moving_average
  sizes: (*self.shape[:-1], self.shape[-1] - window + 1)
  derivatives:
    self: moving_average(constant_pad_nd(grad, [window - 1, window - 1]), window)
  ref: sum(self.narrow(-1, i, self.size(-1) - window + 1) for i in range(window)) / window
  examples:
    - {self: [[1.0, 2.0, 6.0, 4.0], [0.0, 3.0, 3.0, 9.0]], window: 3, result: [[3.0, 4.0], [2.0, 5.0]]}
