- name: topk ranks NaN above infinity
  op: topk
  args: {self: [1.0, .nan, .inf, .nan, -2.0], k: 3}
  result: [[.nan, .nan, .inf], [1, 3, 2]]
- name: topk picks the earliest of equals
  op: topk
  args: {self: [0.0, -0.0, 0.0, -0.0], k: 3, largest: false, sorted: false}
  result: [[0.0, -0.0, 0.0], [0, 1, 2]]
- name: k is checked even when there is nothing to pick
  op: topk
  args: {self: {dtype: int8, shape: [0, 2]}, k: 3}
  error: ValueError
  message: got 3
- name: a sorter is bounds-checked even when there is nothing to find
  op: searchsorted.Tensor
  args: {sorted_sequence: [1, 2], self: {dtype: int64, shape: [0]}, sorter: [0, 2]}
  error: IndexError
  message: holds 2
- name: the sides must agree
  op: searchsorted.Tensor
  args: {sorted_sequence: [1, 2], self: [1], right: true, side: left}
  error: ValueError
  message: side
- name: an integer is found by its true value
  op: searchsorted.Tensor
  args: {sorted_sequence: {dtype: uint8, values: [1, 100, 200]}, self: 300}
  result: 3
- name: the ends of int64 span the whole range of keys
  op: isin.Tensor_Tensor
  args:
    elements: [9223372036854775807, 0, -9223372036854775808]
    test_elements: [-9223372036854775808, 9223372036854775807]
  result: [true, false, true]
