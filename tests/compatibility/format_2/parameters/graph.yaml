format: 2
weights: graph.88910c8324b5a9f0.safetensors
checksum: xxh3:88910c8324b5a9f0
inputs:
- {name: x, dtype: float32, shape: [1, 2]}
constants:
- {name: layer.weight, dtype: float32, shape: [1, 2]}
- {name: layer.bias, dtype: float32, shape: [1]}
parameters:
- {key: layer.weight}
- {key: layer.bias, requires_grad: false}
nodes:
- {out: linear, op: linear, args: [x, layer.weight], kwargs: {bias: layer.bias}}
- {out: sum_1, op: sum, args: [linear]}
outputs: [sum_1]
