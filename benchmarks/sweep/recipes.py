"""Arguments of any size for any op, found from its signature and its first example."""

import itertools
from collections.abc import Iterator
from typing import Any

from codegen.model import Op, Parameter, TensorValue

from .cases import Dtype, Letters, Operand
from .image_recipes import image_recipe

Recipe = dict[str, Any]

# By the rank of the example's tensor, the likeliest first.
_SHAPES = {1: ("RC", "N", "R", "C"), 2: ("RC", "CC", "CR", "RH"), 3: ("BQC", "BCC")}
_MOST_CANDIDATES = 400
CROSSED, TRIPLES = "crossed", "along 3"
_IMAGE_DIMS = {"per channel": [0, 2, 3], "even dims": [0, 2], "odd dims": [1, 3]}
# These variants state their own layout.
ONLY_DENSE = (CROSSED, TRIPLES, *_IMAGE_DIMS)


def variants(op: Op) -> Iterator[tuple[str, Iterator[Recipe]]]:
    """For each way to call the op, recipes of which the first that PyTorch accepts is taken."""
    if recipe := image_recipe(op):
        yield "", iter([recipe])
        return
    dim = op.signature.find("dim")
    if dim is None:
        yield "", _candidates(op, {})
        if op.operator and sum(param.type.plain == "Tensor" for param in op.operands) == 2:
            first, second = (param.name for param in op.operands[:2])
            yield CROSSED, iter([{first: Operand("RC"), second: Operand("RC", crosses=True)}])
        return
    if op.kind == "reduction" and dim.type.plain == "int[]":
        for name, dims in _IMAGE_DIMS.items():
            yield name, iter([{"self": Operand("BKYX"), "dim": dims}])
    if op.kind == "scan":
        yield TRIPLES, iter([{"self": Operand("MT"), "dim": 1}])
    for value in (0, 1):
        given = [value] if dim.type.plain == "int[]" else value
        yield f"dim {value}", _candidates(op, {"dim": given})


def _candidates(op: Op, fixed: Recipe) -> Iterator[Recipe]:
    example = op.examples[0].args
    params = [param for param in op.params if param.name in example and param.name not in fixed]
    tensors = [param for param in params if param.type.base == "Tensor"]
    data = [param.name for param in tensors if _holds(op, param) == "data"]
    if not tensors and op.signature.find("dtype"):
        fixed = fixed | {"dtype": Dtype()}
        params = [param for param in params if param.name != "dtype"]
    options = [_options(op, param, example[param.name], data, not tensors) for param in params]
    for values in itertools.islice(itertools.product(*options), _MOST_CANDIDATES):
        yield dict(zip((param.name for param in params), values, strict=True)) | fixed


def _holds(op: Op, param: Parameter) -> Any:
    """Goes by ATen's names for arguments."""
    if op.role(param) == "mask" or param.name.endswith("mask"):
        return "mask"
    if param.name in ("index", "indices"):
        return "indices"
    return {
        "boundaries": "sorted",
        "offsets": "offsets",
        "repeats": "counts",
        "sorted_sequence": "sorted",
    }.get(param.name, "data")


def _options(op: Op, param: Parameter, value: Any, data: list[str], is_factory: bool) -> list[Any]:
    if isinstance(value, TensorValue):
        return _operands(op, param, value, data)
    if isinstance(value, tuple) and param.type.base == "Tensor":
        return [[each] * len(value) for each in _operands(op, param, value[0], data)]
    if isinstance(value, str) and param.type.plain == "ScalarType":
        return [Dtype(value)]
    if is_factory and param.type.plain == "int[]":
        return [Letters("CO" if param.name == "stride" else "RC")]
    if is_factory and param.name in ("n", "end", "steps"):
        return [Letters(letter, single=True) for letter in "NC"]
    if isinstance(value, tuple):
        return [list(value), Letters("C"), Letters("RC")]
    return [value]


def _operands(op: Op, param: Parameter, value: TensorValue, data: list[str]) -> list[Operand]:
    holds = _holds(op, param)
    rank = 2 if op.has_functor else max(len(value.shape), 1)
    shapes: tuple[str, ...] = _SHAPES.get(rank, ("B" * (rank - 2) + "CC",))
    if not value.shape and not op.has_functor:
        shapes = (*shapes, "")
    if holds == "offsets":
        return [Operand("Q", holds, "R")]
    if holds == "indices":
        shapes = ("R", "C", "RC") if rank == 1 else ("RC", "R", "RH")
        return [Operand(shape, holds, below) for shape in shapes for below in "RC"]
    return [Operand(shape, holds, is_last_data=data[-1:] == [param.name]) for shape in shapes]
