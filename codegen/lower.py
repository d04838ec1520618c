"""Says which files there are, and prepares what each one's template prints."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from . import cpp, cuda, kernels
from .conveniences import lower_modules, lower_operators, lower_options
from .derivatives import builtin_signatures, lower_derivatives
from .forms import Form, lower_forms
from .model import DTYPES, Op, symbol_prefix
from .op_cases import lower_case
from .pack_cases import case_data
from .python_api import pack_stubs, python_files
from .reference import lower_sections
from .rewrites import lower_rewrites
from .table import lower_row


@dataclass(frozen=True)
class Output:
    path: str
    template: str
    context: Mapping[str, object]


def outputs(ops: Sequence[Op]) -> Iterator[Output]:
    """Every generated file, of the library or of a pack. A new one needs a line and a template."""
    forms, pack = lower_forms(ops), ops[0].namespace
    functions = [(op, [form for form in forms[op.name] if not form.is_method]) for op in ops]
    if pack:
        forms = {op.name: tuple(its_functions) for op, its_functions in functions}
    named = {"pack": pack}
    options = lower_options(ops, forms)
    modules = lower_modules(ops, forms, options)
    context = {"entries": functions, "options": options, "modules": modules}
    context |= {"constants": cpp.CONSTANTS}
    yield Output(f"include/{pack or 'oploom'}/ops.h", "ops.h.j2", context | named)
    operators = [] if pack else list(lower_operators(ops))
    defined = [(op, forms[op.name]) for op in ops] + [(each.op, (each.form,)) for each in operators]
    yield Output("ops.cc", "ops.cc.j2", {"entries": defined} | named)
    if not pack:
        yield Output("include/oploom/operators.h", "operators.h.j2", {"operators": operators})
    by_name = sorted(ops, key=lambda op: op.name)
    yield Output("op_table.h", "op_table.h.j2", {"ops": by_name} | named)
    yield from tables_and_loops(ops)
    yield Output("docs/ops.md", "ops.md.j2", {"sections": lower_sections(ops, forms)} | named)
    yield from _pack_outputs(ops, pack) if pack else _library_outputs(ops, forms)


def tables_and_loops(ops: Sequence[Op]) -> Iterator[Output]:
    """The files that a selective build has its own of."""
    pack = ops[0].namespace
    by_name = sorted(ops, key=lambda op: op.name)
    built = [op for op in by_name if not op.is_left_out]
    is_selective = any(op.is_left_out or op.selected_dtypes != DTYPES for op in ops)
    common = {"pack": pack, "prefix": symbol_prefix(pack), "is_selective": is_selective}
    rows = [lower_row(op) for op in ops]
    renamed = [
        op for op in by_name if op.inplace_overload or op.inplace_base != f"{op.signature.base}_"
    ]
    context = {"rows": rows, "by_name": by_name, "renamed": renamed}
    yield Output("op_table.cc", "op_table.cc.j2", context | common)
    yield Output("derivatives.cc", "derivatives.cc.j2", lower_derivatives(ops) | common)
    loops = [kernels.loops(op) for op in built if op.has_functor]
    yield from _shards("cpu/loops_{}.cc", "loops.cc.j2", loops)

    cuda_rows = cuda.lower_rows(built)
    yield Output("cuda/table.cc", "cuda_table.cc.j2", {"rows": cuda_rows} | common)
    loops = [kernels.loops(row.op, "CUDA") for row in cuda_rows if row.op.has_functor]
    yield from _shards("cuda/kernels_{}.cu", "cuda_kernels.cu.j2", loops)


def _library_outputs(ops: Sequence[Op], forms: Mapping[str, tuple[Form, ...]]) -> Iterator[Output]:
    methods = [(op, [form for form in forms[op.name] if form.is_method]) for op in ops]
    methods = [(op, its_methods) for op, its_methods in methods if its_methods]
    yield Output("include/oploom/tensor_methods.inc", "tensor_methods.inc.j2", {"entries": methods})
    rules = kernels.declarations(ops, "meta")
    yield Output("shape_rules.h", "shape_rules.h.j2", {"declarations": rules})
    for namespace in ("cpu", "cuda", "composite", "decomposition"):
        context = {"namespace": namespace, "declarations": kernels.declarations(ops, namespace)}
        yield Output(f"{namespace}_kernels.h", "kernels.h.j2", context)
    yield Output("rewrites.cc", "rewrites.cc.j2", {"tables": lower_rewrites(ops)})
    yield Output("signatures.json", "signatures.json.j2", {"ops": builtin_signatures(ops)})
    cases = [lower_case(op, forms[op.name]) for op in ops]
    yield Output("tests/op_cases.cc", "op_cases.cc.j2", {"cases": cases})
    yield from (Output(*file) for file in python_files(ops))


def _pack_outputs(ops: Sequence[Op], pack: str) -> Iterator[Output]:
    namespaces = ("meta", "cpu", "cuda", "composite")
    declared = {namespace: kernels.declarations(ops, namespace) for namespace in namespaces}
    files: dict[str, Mapping[str, object]] = {
        f"include/{pack}/kernels.h": {"namespaces": declared},
        "entry.cc": {},
        "python/__init__.py": {},
        "python/__init__.pyi": pack_stubs(ops),
        "python/cases.json": {"cases": [case_data(op) for op in ops]},
    }
    for path, context in files.items():
        yield Output(path, f"pack/{path.rpartition('/')[2]}.j2", {"pack": pack, **context})


def _shards(path: str, template: str, loops: list[kernels.Loops]) -> Iterator[Output]:
    for shard in range(kernels.SHARD_COUNT):
        yield _shard(path.format(shard), template, [each for each in loops if each.shard == shard])


def _shard(path: str, template: str, loops: list[kernels.Loops]) -> Output:
    users: dict[str, list[str]] = {}
    for each in loops:
        users.setdefault(each.header, []).append(each.op.name)
    kinds = sorted({each.op.kind for each in loops})
    reorders = any(each.loop_functor != each.qualified for each in loops)
    context = {"all_loops": loops, "users": users, "kinds": kinds, "reorders": reorders}
    return Output(path, template, context)
