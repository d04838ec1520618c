format: 1
weights: graph.6a96fb3261fd85f6.safetensors
checksum: xxh3:6a96fb3261fd85f6
inputs:
- {name: ids, dtype: int64, shape: [2, s27]}
constants:
- {name: e.weight, dtype: float32, shape: [12, 8]}
- {name: n.weight, dtype: float32, shape: [8]}
- {name: n.bias, dtype: float32, shape: [8]}
- {name: qkv.weight, dtype: float32, shape: [24, 8]}
- {name: qkv.bias, dtype: float32, shape: [24]}
- {name: half_scale, dtype: bfloat16, shape: [8]}
nodes:
- {out: size, op: graph::size, args: [ids, 1]}
- {out: le, op: graph::le, args: [size, 64]}
- {op: graph::check, args: [le, "the export needs ids.shape[1] <= 64"]}
- {out: embedding, op: embedding, args: [e.weight, ids]}
- {out: mul_2, op: mul.Tensor, args: [embedding, half_scale]}
- {out: layer_norm, op: layer_norm, args: [mul_2, [8]], kwargs: {weight: n.weight, bias: n.bias, cudnn_enable: false}}
- {out: linear, op: linear, args: [layer_norm, qkv.weight], kwargs: {bias: qkv.bias}}
- {out: [getitem, getitem_1, getitem_2], op: split.Tensor, args: [linear, 8], kwargs: {dim: -1}}
- {out: view, op: reshape, args: [getitem, [2, size, 2, 4]]}
- {out: transpose, op: transpose.int, args: [view, 1, 2]}
- {out: view_1, op: reshape, args: [getitem_1, [2, size, 2, 4]]}
- {out: transpose_1, op: transpose.int, args: [view_1, 1, 2]}
- {out: view_2, op: reshape, args: [getitem_2, [2, size, 2, 4]]}
- {out: transpose_2, op: transpose.int, args: [view_2, 1, 2]}
- {out: scaled_dot_product_attention, op: scaled_dot_product_attention, args: [transpose, transpose_1, transpose_2], kwargs: {is_causal: true}}
- {out: transpose_3, op: transpose.int, args: [scaled_dot_product_attention, 1, 2]}
- {out: mul, op: graph::mul, args: [2, size]}
- {out: view_3, op: reshape, args: [transpose_3, [mul, 8]]}
- {out: gelu, op: gelu, args: [view_3], kwargs: {approximate: tanh}}
- {out: lt, op: lt.Scalar, args: [view_3, -0.2]}
- {out: masked_fill, op: masked_fill.Scalar, args: [gelu, lt, -.inf]}
- {out: softmax, op: softmax.int, args: [masked_fill, -1]}
- {out: [getitem_6, _, getitem_5], op: _unique2, args: [ids], kwargs: {return_counts: true}}
- {out: size.1, op: graph::size, args: [getitem_6, 0]}
- {out: ge, op: graph::ge, args: [size.1, 0]}
- {op: graph::check, args: [ge, "Runtime assertion failed for expression u0 >= 0 on node 'ge_1'"]}
- {out: cumsum, op: cumsum, args: [getitem_5, 0], kwargs: {dtype: int32}}
- {out: arange, op: arange, args: [size], kwargs: {dtype: int64}}
- {out: flip, op: flip, args: [arange, [0]]}
- {out: index, op: index.Tensor, args: [layer_norm, [null, flip]]}
- {out: mean, op: mean.dim, args: [index, [-1]]}
outputs: [softmax, cumsum, mean]
