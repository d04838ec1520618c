"""What a schema says, frozen. A signature prints back to its source with str()."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

# core/op.h has the same limits.
MAX_ARGUMENTS = 16
MAX_RESULTS = 4
MAX_OPERANDS = 8
MAX_TENSOR_OPERANDS = 4

INTEGERS = ("uint8", "int8", "int16", "int32", "int64")
FLOATS = ("float16", "bfloat16", "float32", "float64")
DTYPES = ("bool", *INTEGERS, *FLOATS)
DTYPE_GROUPS = {
    "all": DTYPES,
    "numeric": INTEGERS + FLOATS,
    "floating": FLOATS,
    "integral": INTEGERS,
}

# These kinds have a shared driver and shape rule; an op gives them only a functor.
FUNCTOR_KINDS = ("pointwise", "reduction", "scan")
KINDS = (*FUNCTOR_KINDS, "structured", "dynamic", "view", "factory", "composite", "decomposition")
VARIANTS = ("out", "inplace", "method")
BACKENDS = ("CPU", "CUDA", "Composite")
PROMOTIONS = ("common", "int_to_float", "int_to_int64", "to_bool")
ROLES = ("operand", "mask", "parameter", "divisor", "value")
STAND_INS = ("zero", "lowest", "highest", "lowest_finite", "highest_finite")
SCALAR_POLICIES = ("refuse", "wrap", "widen", "compare")
TRAITS = (
    "needs_elements",
    "any_out",
    "mixed_devices",
    "random",
    "updates_self",
    "literal_dims",
    "may_copy",
    "uninitialised",
    "product",
    "channels_last",
    "either_layout",
    "reads_strides",
    "undoable",
    "quantizer",
    "same_size_is_identity",
    "varargs",
)
# The prefix that an entry's name drops in each module.
MODULES = {"linalg": "linalg_", "nn.functional": "functional_"}
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
OPERATORS = ("+", "-", "*", "/", "//", "%", "**", "@", *COMPARISONS, "&", "|", "^", "<<", ">>", "~")
# In the order of Service, in core/derivatives.h.
SERVICES = (
    "add_gradients",
    "zero_gradient",
    "first_gradient",
    "restore_dims",
    "broadcast",
    "undo_broadcast",
    "undo_promotion",
    "wrap_number",
    "split_gradients",
    "add_overlapping",
    "keep_zeros",
    "moving_sum",
    "running_maximum",
    "adam_direction",
    "descend",
)

Number = bool | int | float


def symbol_prefix(namespace: str) -> str:
    """Keeps the generated C++ names of packs apart in a static link, as the length does in turn."""
    return f"pack{len(namespace)}{namespace}_" if namespace else ""


@dataclass(frozen=True)
class TensorValue:
    """A tensor in an example. It has no values where only its dtype and shape are stated."""

    dtype: str
    shape: tuple[int, ...]
    values: tuple[Number, ...]


# Strings, dtypes and devices are all `str`; the parameter's type tells them apart.
Value = Number | str | TensorValue | tuple[Number, ...] | tuple[TensorValue, ...] | None


@dataclass(frozen=True)
class Type:
    base: str
    alias: str = ""  # What `Tensor(a -> *)` has in brackets.
    suffix: str = ""  # Such as `[1]?`.

    def __str__(self) -> str:
        return self.base + (f"({self.alias})" if self.alias else "") + self.suffix

    @property
    def optional(self) -> bool:
        return self.suffix.endswith("?")

    @property
    def length(self) -> int:
        """The N of a list such as `int[N]`, or 0."""
        return int(re.sub(r"\D", "", self.suffix) or 0)

    @property
    def plain(self) -> str:
        """The type without alias, length or `?`: `SymInt[2]?` is `int[]`."""
        base = "int" if self.base == "SymInt" else self.base
        return base + re.sub(r"\d", "", self.suffix.replace("?", ""))

    @property
    def has_holes(self) -> bool:
        """Whether this is a list whose items may be None."""
        return self.suffix.startswith("?[")

    @property
    def is_written(self) -> bool:
        return "!" in self.alias


@dataclass(frozen=True)
class Parameter:
    type: Type
    name: str
    default: str | None = None  # As the signature spells it.
    keyword_only: bool = False

    def __str__(self) -> str:
        return f"{self.type} {self.name}" + (f"={self.default}" if self.default else "")


@dataclass(frozen=True)
class Result:
    type: Type
    name: str = ""

    def __str__(self) -> str:
        return f"{self.type} {self.name}".rstrip()


@dataclass(frozen=True)
class Signature:
    base: str
    overload: str
    params: tuple[Parameter, ...]
    results: tuple[Result, ...]

    def __str__(self) -> str:
        params = [str(param) for param in self.params]
        positional = sum(not param.keyword_only for param in self.params)
        if positional < len(params):
            params.insert(positional, "*")
        results = ", ".join(map(str, self.results))
        if len(self.results) != 1:
            results = f"({results})"
        return f"{self.name}({', '.join(params)}) -> {results}"

    @property
    def name(self) -> str:
        return f"{self.base}.{self.overload}" if self.overload else self.base

    @property
    def returns_list(self) -> bool:
        return any(result.type.plain == "Tensor[]" for result in self.results)

    @property
    def returns_bool(self) -> bool:
        return any(result.type.base == "bool" for result in self.results)

    def find(self, name: str) -> Parameter | None:
        return next((param for param in self.params if param.name == name), None)


@dataclass(frozen=True)
class Example:
    args: Mapping[str, Value]  # Only those that the example gives.
    # The op's results, and then the new value of each tensor that it writes.
    results: tuple[TensorValue, ...]


@dataclass(frozen=True)
class Rewrite:
    """Fields are named for their keys. A tuple of formulas is a choice among them."""

    match: tuple[str, ...]
    let: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    shapes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    args: Mapping[str, str] = field(default_factory=dict)
    line: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Derivatives:
    """Formulas by argument, or else one word: `none` or `traced`."""

    formulas: Mapping[str, str] = field(default_factory=dict)
    let: Mapping[str, str] = field(default_factory=dict)
    word: str = ""
    # The line of each formula, by its argument or its name.
    lines: Mapping[str, int] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Op:
    """One entry. Fields after the signature are named for their keys: see docs/schema.md."""

    signature: Signature
    kind: str
    doc: str = ""
    dtypes: tuple[str, ...] = DTYPES
    promote: str = "common"
    result: tuple[str, ...] = ()
    roles: Mapping[str, str] = field(default_factory=dict)
    absent: Mapping[str, str] = field(default_factory=dict)
    scalars: str = "refuse"
    cases: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    prepack: Mapping[str, str] = field(default_factory=dict)
    prepack_args: tuple[str, ...] = ()
    unpack: str = ""
    writes_when: str = ""
    operator: str = ""
    aliases: tuple[str, ...] = ()
    module: str = ""
    rewrites: tuple[Rewrite, ...] = ()
    quantizes: tuple[Rewrite, ...] = ()
    derivatives: Derivatives | None = None
    layout_only: tuple[str, ...] = ()
    serves: str = ""
    check: str = ""
    max_ulp: float = 0
    rule: str = ""
    traits: tuple[str, ...] = ()
    variants: tuple[str, ...] = ()
    inplace_overload: str = ""
    dispatch: Mapping[str, str] = field(default_factory=dict)
    ref: str = ""
    sizes: str = ""
    examples: tuple[Example, ...] = ()
    # The line of each key that the entry has.
    lines: Mapping[str, int] = field(default_factory=dict, compare=False)
    # What the build says: the pack that the entry is in, and what a selection keeps of it.
    namespace: str = field(default="", compare=False)
    is_left_out: bool = field(default=False, compare=False)
    selected_dtypes: tuple[str, ...] = field(default=DTYPES, compare=False)

    @property
    def name(self) -> str:
        return self.signature.name

    @property
    def inplace_base(self) -> str:
        """As in ATen, `normal_` is the in-place form of `normal_functional`."""
        return self.signature.base.removesuffix("_functional") + "_"

    @property
    def inplace_name(self) -> str:
        overload = self.inplace_overload or self.signature.overload or "default"
        return f"{self.inplace_base}.{overload}".removesuffix(".default")

    @property
    def name_in_module(self) -> str:
        return self.signature.base.removeprefix(MODULES.get(self.module, ""))

    @property
    def is_decomposition(self) -> bool:
        return self.kind == "decomposition"

    @property
    def identifier(self) -> str:
        return self.identifier_of(self.name)

    def identifier_of(self, name: str) -> str:
        """For an entry of the same schema."""
        return symbol_prefix(self.namespace) + name.replace(".", "_")

    @property
    def qualifier(self) -> str:
        """What comes before the op's name in calls by name."""
        return f"{self.namespace}::" if self.namespace else ""

    @property
    def params(self) -> tuple[Parameter, ...]:
        return self.signature.params

    @property
    def has_functor(self) -> bool:
        return self.kind in FUNCTOR_KINDS

    @property
    def operands(self) -> tuple[Parameter, ...]:
        """What a pointwise op passes to its functor."""
        if self.kind != "pointwise":
            return ()
        types = ("Tensor", "Scalar", "float", "bool")
        return tuple(param for param in self.params if param.type.plain in types)

    @property
    def loop_operands(self) -> tuple[Parameter, ...]:
        """The operands as the drivers pass them, which have strides for the first few only."""
        if len(self.operands) <= MAX_TENSOR_OPERANDS:
            return self.operands
        return tuple(sorted(self.operands, key=lambda param: param.type.base != "Tensor"))

    @property
    def reducer_parameter(self) -> Parameter | None:
        """The number that a reduction passes to its reducer."""
        numbers = (param for param in self.params if param.type.plain in ("Scalar", "float"))
        return next(numbers, None) if self.kind == "reduction" else None

    def role(self, param: Parameter) -> str | None:
        usual = "mask" if param.type.plain == "bool" else "operand"
        return self.roles.get(param.name, usual) if param in self.operands else None
