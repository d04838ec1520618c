"""What PyTorch's dispatcher calls for one form of a registered op."""

import operator
from typing import Any

import torch
from torch._subclasses.functional_tensor import FunctionalTensor
from torch.autograd import forward_ad
from torch.fx.experimental.symbolic_shapes import guard_or_false
from torch.utils._pytree import tree_leaves, tree_map
from torch.utils.dlpack import from_dlpack

from oploom._schemas import Schema
from oploom._torch.gradients import Register, with_gradient
from oploom._torch.shapes import fake_results
from oploom._torch.signatures import Form, form_name, out_names
from oploom._torch.streams import cuda_devices, import_from_cuda, on_current_streams, with_index
from oploom._torch.values import dtype_of


class Kernels:
    def __init__(self, namespace: str, schema: Schema, form: Form, register: Register) -> None:
        self._namespace, self._schema, self._form = namespace, schema, form
        self._register = register
        self._function = schema.function(form is Form.IN_PLACE)
        self._names = [parameter.name for parameter in schema.parameters]
        self._defaults = {each.name: each.default for each in schema.parameters}
        self._none_is_default = [
            each.name
            for each in schema.parameters
            if each.type.startswith(("ScalarType", "Device"))
        ]
        self._written_names = [each.name for each in schema.parameters if each.written]
        self._out_names = out_names(schema) if form is Form.OUT else []
        self._is_dynamic = schema.kind == "dynamic"

    # After a graph break, torch.compile would otherwise trace into the kernels.
    @torch.compiler.disable  # type: ignore[untyped-decorator]
    def run(self, /, *args: Any, **kwargs: Any) -> Any:
        given, written = self._bind(args, kwargs)
        if devices := cuda_devices(_items_in([*given.values(), *written])):
            with on_current_streams(self._schema.name, devices):
                return self._call(given, written)
        return self._call(given, written)

    def _call(self, given: dict[str, Any], written: list[torch.Tensor]) -> Any:
        arguments = {name: _shared(value) for name, value in given.items()}
        if self._form is Form.OUT:
            arguments["out"] = _one_or_tuple([_shared(each) for each in written])
        results = self._function(**arguments)
        if written:
            return self._after_writing(written)
        tensors = map(from_dlpack, results if isinstance(results, tuple) else [results])
        # The fake results of a dynamic op are row-major, and compiled code relies on that.
        return _one_or_tuple([each.contiguous() if self._is_dynamic else each for each in tensors])

    def fake(self, /, *args: Any, **kwargs: Any) -> Any:
        given, written = self._bind(args, kwargs)
        if written:
            return self._after_writing(written)
        return _one_or_tuple(fake_results(self._schema, list((self._defaults | given).values())))

    @torch.compiler.disable  # type: ignore[untyped-decorator]
    def autograd(self, keys: Any, /, *args: Any, **kwargs: Any) -> Any:
        op = self._overload(self._form)
        tensors = _tensors_in([*args, *kwargs.values()])
        if forward_ad._current_level >= 0 and any(map(_has_tangent, tensors)):
            raise NotImplementedError(f"{op} has no forward-mode gradient; use reverse mode")
        tracked = torch.is_grad_enabled() and any(each.requires_grad for each in tensors)
        if self._form is not Form.FUNCTIONAL:
            if tracked and self._form is Form.OUT:
                raise RuntimeError(f"{op} has no gradient, since it is an out form")
            if tracked or any(isinstance(each, FunctionalTensor) for each in tensors):
                return self._write_by_copying(args, kwargs, tracked)
            torch.autograd.graph.increment_version(self._bind(args, kwargs)[1])
        updated = []
        if self._written_names:
            given = self._bind(args, kwargs)[0]
            updated = _tensors_in([given.get(name) for name in self._written_names])
            if tracked and any(each.requires_grad for each in updated):
                raise RuntimeError(f"{op} has no gradient for an argument that it writes to")
            torch.autograd.graph.increment_version(updated)
        # As in _write_by_copying(), a traced op must not write to a view itself.
        copies = [(each, each.clone()) for each in updated if isinstance(each, FunctionalTensor)]
        if copies:
            args, kwargs = self._with_copies(args, kwargs, copies)

        def call() -> Any:
            with torch._C._AutoDispatchBelowAutograd():
                return op.redispatch(keys & torch._C._after_autograd_keyset, *args, **kwargs)

        if tracked:
            values = list((self._defaults | self._bind(args, kwargs)[0]).values())
            results = with_gradient(self._schema, values, call, self._register)
        else:
            results = call()
        for original, copy in copies:
            original.copy_(copy)
        return results

    def _bind(self, args: Any, kwargs: dict[str, Any]) -> tuple[dict[str, Any], list[torch.Tensor]]:
        """The op's own arguments by name, and the tensors that this form writes."""
        given = dict(zip(self._names, args, strict=False)) | kwargs
        for name in self._none_is_default:
            if given.get(name, 0) is None and self._defaults[name] is not None:
                del given[name]
        if self._form is Form.IN_PLACE:
            return given, [args[0]]
        return given, [given.pop(name) for name in self._out_names]

    def _with_copies(
        self, args: Any, kwargs: dict[str, Any], copies: list[tuple[Any, torch.Tensor]]
    ) -> tuple[Any, dict[str, Any]]:
        """The arguments, with its copy in place of each tensor that the op writes."""
        by_id = {id(original): copy for original, copy in copies}

        def changed(name: str, value: Any) -> Any:
            if name not in self._written_names:
                return value
            return tree_map(lambda item: by_id.get(id(item), item), value)

        keywords = {name: changed(name, value) for name, value in kwargs.items()}
        return tuple(map(changed, self._names, args)), keywords

    def _overload(self, form: Form) -> Any:
        base, _, overload = form_name(self._schema, form).partition(".")
        return getattr(getattr(getattr(torch.ops, self._namespace), base), overload or "default")

    def _write_by_copying(self, args: Any, kwargs: dict[str, Any], tracked: bool) -> Any:
        """Left to PyTorch, a custom op's write to a view gives wrong values in Inductor."""
        given, written = self._bind(args, kwargs)
        if tracked:  # The gradient may need the values that are about to be overwritten.
            given = tree_map(lambda each: each.clone() if each is written[0] else each, given)
        if "dtype" in self._names and given.get("dtype") is None:
            given["dtype"] = written[0].dtype
        results = tree_leaves(self._overload(Form.FUNCTIONAL)(**given))
        for target, result in zip(written, results, strict=True):
            if _differ(target.shape, result.shape) or not torch.can_cast(
                result.dtype, target.dtype
            ):
                raise ValueError(
                    f"{self._overload(self._form)}: cannot write {result.dtype} of shape "
                    f"{list(result.shape)} to {target.dtype} of shape {list(target.shape)}"
                )
            target.copy_(result)
        return self._after_writing(written)

    def _after_writing(self, written: list[torch.Tensor]) -> torch.Tensor | None:
        return written[0] if self._form is Form.IN_PLACE else None


def _differ(shape: torch.Size, other: torch.Size) -> bool:
    """An unbacked size is known only when the program runs, so it is checked then."""
    if len(shape) != len(other) or any(map(guard_or_false, map(operator.ne, shape, other))):
        return True
    for equal in map(operator.eq, shape, other):
        torch._check(equal)
    return False


def _has_tangent(tensor: torch.Tensor) -> bool:
    return forward_ad.unpack_dual(tensor).tangent is not None  # type: ignore[no-untyped-call]


def _items_in(values: list[Any]) -> list[Any]:
    return [item for each in values for item in (each if isinstance(each, list) else [each])]


def _tensors_in(values: list[Any]) -> list[torch.Tensor]:
    return [item for item in _items_in(values) if isinstance(item, torch.Tensor)]


def _shared(value: Any) -> object:
    if isinstance(value, torch.Tensor):
        tensor = value.detach() if value.requires_grad else value
        return import_from_cuda(tensor) if tensor.is_cuda else tensor
    if isinstance(value, list):
        return [_shared(item) for item in value]
    if isinstance(value, torch.dtype):
        return dtype_of(value)
    return str(with_index(value)) if isinstance(value, torch.device) else value


def _one_or_tuple(items: list[Any]) -> Any:
    return items[0] if len(items) == 1 else tuple(items)
