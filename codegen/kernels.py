"""The hand-written code that an entry asks for: a functor, or a shape rule and a kernel."""

import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from . import cpp
from .forms import CppParameter, out_params, return_type, typed_params
from .model import DTYPES, FLOATS, Op, Parameter

# Fixed, so that CMake's list of sources stays the same and a new op rebuilds one shard.
SHARD_COUNT = 6
_NAMESPACES = {"CPU": "cpu", "CUDA": "cuda", "Composite": "composite"}


@dataclass(frozen=True)
class Function:
    role: str  # "rule", "check", "prepack", "unpack" or "kernel".
    namespace: str  # Also its folder in kernels/.
    returns: str
    name: str
    params: tuple[CppParameter, ...]
    pack: str

    @property
    def qualified(self) -> str:
        """Its name in generated code, which is in the namespace oploom."""
        return f"::{self.pack}::" * bool(self.pack) + f"{self.namespace}::{self.name}"

    @property
    def overload(self) -> tuple[str, ...]:
        """What C++ tells functions apart by."""
        return (self.namespace, self.name, *(param.type for param in self.params))


@dataclass(frozen=True)
class Loops:
    """A functor's instances for one op."""

    op: Op
    functor: str
    qualified: str
    header: str
    shard: int
    dtypes: str
    # Of a pointwise functor: the fields of its Signature, and its call operator.
    signature: tuple[str, ...]
    returns: str
    params: tuple[CppParameter, ...]
    # What the loops are made from: the same, unless the op's operands must be reordered.
    loop_functor: str
    loop_signature: tuple[str, ...]


def functions(op: Op) -> Iterator[Function]:
    function = partial(Function, pack=op.namespace)
    if op.check:
        # A Call is internal, so a pack's check gets the arguments alone.
        given = ("ArrayRef<Arg>", "args") if op.namespace else ("const Call&", "call")
        yield function("check", "meta", "void", op.check, (CppParameter(*given),))
    if op.has_functor:
        return
    params, count = typed_params(op), len(op.signature.results)
    if op.is_decomposition:
        for name in dict.fromkeys(op.dispatch.values()):
            yield function("kernel", "decomposition", return_type(op), name, params)
        return
    for argument, name in op.prepack.items():
        others = tuple(each for other in op.prepack_args for each in params if each.name == other)
        constant = CppParameter("const Tensor&", argument if others else "constant")
        yield function("prepack", "cpu", "Tensor", name, (constant, *others))
    if op.unpack:
        sides = CppParameter("const Tensor&", "packed"), CppParameter("Tensor&", "constant")
        yield function("unpack", "cpu", "void", op.unpack, sides)
    specs = "TensorSpec" if count == 1 else f"TensorSpecs<{count}>"
    returns = return_type(op) if op.kind == "view" else specs
    yield function("rule", "meta", returns, op.rule or op.signature.base, params)
    params = (CppParameter("const Context&", "context"), *params, *out_params(op))
    for backend, namespace in _NAMESPACES.items():
        if backend in op.dispatch:
            yield function("kernel", namespace, "void", op.dispatch[backend], params)


def declarations(ops: Iterable[Op], namespace: str) -> list[tuple[Function, list[str]]]:
    """Each function of the namespace once, with the ops that use it."""
    found: dict[tuple[str, ...], tuple[Function, list[str]]] = {}
    for op in ops:
        for function in functions(op):
            if function.namespace == namespace:
                found.setdefault(function.overload, (function, []))[1].append(op.name)
    return list(found.values())


def _bits(flags: Iterable[bool]) -> str:
    """A C++ literal whose lowest bit is the first flag."""
    return "0b" + "".join("1" if flag else "0" for flag in flags)[::-1]


def _signature(op: Op, operands: tuple[Parameter, ...]) -> tuple[str, ...]:
    masks = _bits(op.role(param) == "mask" for param in operands)
    # Not other scalars, or an op's Tensor and Scalar overloads would no longer share their loops.
    constants = _bits(
        op.role(param) in ("parameter", "value") and param.type.base != "Tensor"
        for param in operands
    )
    return (str(len(operands)), masks, cpp.number(op.result == ("bool",)), constants)


def loops(op: Op, backend: str = "CPU") -> Loops:
    functor = op.dispatch[backend]
    snake_case = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", functor).lower()
    qualified = loop_functor = f"::{op.qualifier}{functor}" if op.namespace else f"math::{functor}"
    if op.loop_operands != op.operands:
        sources = ", ".join(str(op.loop_operands.index(param)) for param in op.operands)
        loop_functor = f"math::Reordered<{qualified}, {sources}>"
    folder = "kernels/math/functors" if op.kind == "pointwise" else "kernels/math/reducers"
    return Loops(
        op=op,
        functor=functor,
        qualified=qualified,
        header=f"kernels/{snake_case}.h" if op.namespace else f"{folder}/{snake_case}.h",
        shard=zlib.crc32(functor.encode()) % SHARD_COUNT,
        dtypes=cpp.dtype_set(loop_dtypes(op)),
        signature=_signature(op, op.operands),
        returns="MaskOf<V>" if op.result == ("bool",) else "V",
        params=tuple(
            CppParameter("MaskOf<V>" if op.role(param) == "mask" else "V", param.name)
            for param in op.operands
        ),
        loop_functor=loop_functor,
        loop_signature=_signature(op, op.loop_operands),
    )


def loop_dtypes(op: Op) -> tuple[str, ...]:
    """The dtypes that calls compute in, when their operands are of the selected dtypes."""
    if op.promote == "to_bool":
        return ("bool",)
    reached = set(op.dtypes) & set(op.selected_dtypes)
    has_integers = bool(reached - set(FLOATS))
    if has_integers and op.scalars in ("widen", "compare"):
        reached.add("int64")
    if has_integers and op.promote == "int_to_float":
        reached = reached & set(FLOATS) | {"float32"}
    elif has_integers and op.promote == "int_to_int64":
        # The `dtype` argument of a reduction or a scan may still ask for a narrower integer.
        reached = (reached & set(FLOATS) if op.kind == "pointwise" else reached) | {"int64"}
    return tuple(dtype for dtype in DTYPES if dtype in reached)
