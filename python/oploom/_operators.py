"""Python's operators on tensors, for the entries that have the key `operator`."""

from oploom._C import OpTable, Tensor
from oploom._op_names import OPERATORS

_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod"}
_ARITHMETIC |= {"**": "pow", "@": "matmul", "&": "and", "|": "or", "^": "xor"}
_ARITHMETIC |= {"<<": "lshift", ">>": "rshift"}
_COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_UNARY = {"-": "neg", "~": "invert"}


def add_operators(table: OpTable) -> None:
    names = set(table.names())

    def bind(operator: str, op: str, reflected: bool = False) -> None:
        if op in names:
            name = f"__{operator}__"
            setattr(Tensor, name, table.special_method(op, f"Tensor.{name}", reflected))

    bind("abs", "abs")
    for (symbol, operands), op in OPERATORS.items():
        if operands == 1 or symbol in _COMPARISONS:
            bind((_UNARY | _COMPARISONS)[symbol], op)
        else:
            bind(_ARITHMETIC[symbol], op)
            bind(f"r{_ARITHMETIC[symbol]}", op, reflected=True)
            bind(f"i{_ARITHMETIC[symbol]}", f"{op}_")
