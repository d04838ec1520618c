"""The error for a name that PyTorch has and oploom lacks."""

from oploom._C import GRADIENT_ADVICE, Tensor
from oploom._pytorch_names import NAMES

_ADVICE = {
    "autograd": GRADIENT_ADVICE,
    "grad": GRADIENT_ADVICE,
    "optim": "train a graph with runtime.with_optimizer",
    "jit": "export the model with torch.export, and import that with runtime.from_torch",
    "Module": "define the model in PyTorch, and import it with runtime.from_torch",
    "Generator": "seed the random ops with manual_seed",
}


def error_for(owner: str, name: str) -> AttributeError:
    """`owner` is the path from the package, such as "linalg" or "Tensor"."""
    path = f"{owner}.{name}".lstrip(".")
    if name not in NAMES[owner].split():
        module = f"oploom.{owner}".rstrip(".")
        return AttributeError(f"module {module!r} has no attribute {name!r}")
    advice = _ADVICE.get(name, "the op reference lists what oploom has")
    return AttributeError(f"PyTorch has torch.{path}, but oploom does not: {advice}")


class _Missing:
    """Stands for one attribute, since a __getattr__ would slow every call of a method."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: object = None) -> None:
        raise error_for("Tensor", self._name)


def add_missing_attributes() -> None:
    missing = set(NAMES["Tensor"].split()) - vars(Tensor).keys()
    for name in missing:
        setattr(Tensor, name, _Missing(name))

    def present(_: object) -> list[str]:
        return [name for name in type.__dir__(Tensor) if name not in missing]

    for owner in (Tensor, type(Tensor)):
        setattr(owner, "__dir__", present)  # noqa: B010
