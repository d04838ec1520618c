"""Lists the public names. Run as a module, it adds those that the manual shows to surface.txt."""

import importlib
import inspect
import pkgutil
import re
import subprocess
from functools import cache
from pathlib import Path

from clang.cindex import AccessSpecifier, AvailabilityKind, Diagnostic, Index, TranslationUnit

import oploom
from codegen import cli, entries, model
from codegen.schema import read_schema
from oploom._missing import _Missing
from tests.docs.markdown import PAGES, code_in, read

ROOT = Path(__file__).parents[2]
LISTING = Path(__file__).with_name("surface.txt")
# The library's own build, beside its Python package.
BUILD = Path(oploom.__file__).parents[2]
SCOPES = ("NAMESPACE", "CLASS_DECL", "STRUCT_DECL", "CLASS_TEMPLATE", "ENUM_DECL")
# The parts of a line that the manual need not spell: its sort, C++ parameter types, and special
# methods, which it shows as operators and other syntax.
NO_NAME = re.compile(r"^schema \w+|^\S+| form .*|\((?!\w+=).*|operator.*|\.__(?!init|new|repr)\w+")


def _output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def _matches(pattern, *paths):
    return [found for path in paths for found in re.findall(pattern, path.read_text("utf-8"))]


def ops():
    for op in read_schema(ROOT / "ops.yaml"):
        yield f"op {op.signature}"
        yield from (f"op {op.name} form {variant}" for variant in op.variants)
    native = ROOT / "runtime/graph/native_ops.cc"
    yield from (f"node {name}" for name in _matches(r'"(graph::\w+)"', native))


def _is_internal(cursor):
    # Packs reach the functions of oploom::math through oploom::pack, which is listed.
    if cursor.kind.name == "NAMESPACE":
        return cursor.spelling in ("detail", "math")
    # libclang does not say whether a template is deleted; all that take a bool this way are.
    is_deleted = cursor.availability == AvailabilityKind.NOT_AVAILABLE
    return is_deleted or re.search("detail::|same_as<bool>", cursor.displayname)


def cpp():
    folders = (ROOT / "include", ROOT / "generated/include")
    headers = sorted(path for folder in folders for path in folder.rglob("*.h"))
    headers = [path for path in headers if path.parent.name != "detail"]
    yield from (f"header {str(path).rpartition('/include/')[2]}" for path in headers)
    # The pack's CUDA header needs the toolkit.
    source = "".join(
        f'#include "{path}"\n' for path in headers if path.parts[-2:] != ("pack", "cuda.h")
    )
    flags = ["-std=c++20", *(f"-I{folder}" for folder in (ROOT, *folders))]
    flags += ["-isystem", _output("g++", "-print-file-name=include").strip()]
    unit = Index.create().parse(
        "all.cc", flags, [("all.cc", source)], TranslationUnit.PARSE_SKIP_FUNCTION_BODIES
    )
    assert not [str(each) for each in unit.diagnostics if each.severity >= Diagnostic.Fatal]

    def names(scope, prefix):
        for cursor in scope.get_children():
            file, kind = cursor.location.file, cursor.kind.name
            is_ours = file and any(Path(file.name).is_relative_to(each) for each in folders)
            is_hidden = cursor.access_specifier == AccessSpecifier.PRIVATE
            if not is_ours or is_hidden or _is_internal(cursor):
                continue
            if kind in ("FRIEND_DECL", "LINKAGE_SPEC"):
                yield from names(cursor, prefix)
            elif kind in SCOPES:
                yield from names(cursor, f"{prefix}{cursor.spelling}::")
                yield f"c++ {prefix}{cursor.spelling}"
            elif cursor.kind.is_declaration() and "PARAM" not in kind and cursor.spelling:
                yield f"c++ {prefix}{cursor.displayname}"

    yield from names(unit.cursor, "")
    for_cuda = _matches(r"(?:using cuda::|inline void )(\w+)", ROOT / "include/oploom/pack/cuda.h")
    yield from (f"c++ oploom::pack::{name}" for name in for_cuda)


def public_modules():
    names = [each.name for each in pkgutil.iter_modules(oploom.__path__, "oploom.")]
    names.append("oploom.nn.functional")
    return [importlib.import_module(name) for name in ("oploom", *names) if "._" not in name]


def python():
    for module in public_modules():
        name = module.__name__
        yield f"python {name}"
        for member in getattr(module, "__all__", ()):
            yield from _python_names(f"{name}.{member}", getattr(module, member))
    # These are made on first use.
    yield from _python_names("oploom.register_with_torch", oploom.register_with_torch)
    stub = ROOT / "generated/python/oploom/_op_results.pyi"
    for name in _matches(r"(?m)^class (\w+)", stub):
        yield f"python oploom.return_types.{name}{getattr(oploom.return_types, name)._fields}"
    options = _matches(
        r'(?:\{|name != )"(\w+)"(?:, &Options::|\))', ROOT / "python/src/runtime_module.cc"
    )
    yield from (f"python oploom.runtime.Module({name}=)" for name in options)


@cache
def _with_out():
    return {str(op.signature) for op in read_schema(ROOT / "ops.yaml") if "out" in op.variants}


def _python_names(name, value):
    yield f"python {name}"
    if inspect.isfunction(value):
        for each in inspect.signature(value).parameters.values():
            if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY) and each.name != "self":
                yield f"python {name}({each.name}=)"
    elif signatures := getattr(value, "signatures", None):
        keywords = {"input", *re.findall(r"[\w?\])] (\w+)(?=[,=)])", " ".join(signatures))}
        keywords |= {"out"} if _with_out().intersection(signatures) else set()
        yield from (f"python {name}({each}=)" for each in keywords - {"self"})
    elif inspect.isclass(value):
        for member in filter(vars(value).__contains__, dir(value)):
            if isinstance(vars(value)[member], _Missing):
                continue
            is_special = member.endswith("__") and callable(getattr(value, member))
            if is_special or not member.startswith("_"):
                yield f"python {name}.{member}"
                if not is_special:
                    yield from _python_names(f"{name}.{member}", getattr(value, member))


def commands():
    (subcommands,) = cli._parser()._subparsers._group_actions
    for name, parser in subcommands.choices.items():
        yield f"command oploom-gen {name}"
        yield from (f"command oploom-gen {name} {flag}" for flag in parser._option_string_actions)
    usage = _output(BUILD / "runtime/command/oploom-run", "--help")
    yield from (f"command oploom-run {flag}" for flag in re.findall(r"[ ,](--?[a-z][\w-]*)", usage))
    usage = _output(ROOT / "dev", "help")
    yield from (f"command dev {name}" for name in re.findall(r"(?m)^  ([\w-]+)", usage))
    sources = sorted(ROOT.glob("core/*.cc"))
    yield from (f"environment {name}" for name in _matches(r'getenv\("(\w+)"', *sources))


def schema():
    yield from (f"schema key {key}" for key in entries.KEYS)
    for group in ("KINDS", "VARIANTS", "BACKENDS", "PROMOTIONS", "ROLES", "STAND_INS", "TRAITS"):
        yield from (f"schema {group.lower()} {word}" for word in getattr(model, group))
    for word in (*model.SCALAR_POLICIES, *model.DTYPE_GROUPS):
        yield f"schema word {word}"


def cmake():
    files = [ROOT / "CMakeLists.txt", *sorted(ROOT.glob("cmake/*.cmake"))]
    for pattern in (
        r"option\((OPLOOM_\w+)",
        r"set\((OPLOOM_\w+) \S+ CACHE [^I]",
        r"add_library\((oploom::\w+) ALIAS",
        r"find_(?:library|path)\((OPLOOM_SLEEF) ",
        r"macro\((oploom_\w+)",
    ):
        yield from (f"cmake {name}" for name in _matches(pattern, *files))
    (keywords,) = _matches(r"cmake_parse_arguments\(oploom_pack (.*) \$", *files)
    yield from (f"cmake oploom_add_pack {word}" for word in re.findall(r"\w+", keywords))


def _helper_ops():
    """Entries with an underscore that exist to take another's `cases`. The others are ATen's."""
    cases = (each for op in read_schema(ROOT / "ops.yaml") for each in op.cases.values())
    return {name for each in cases for name in each.values() if name.startswith("_")}


def current():
    lines = {line for part in (ops, cpp, python, commands, schema, cmake) for line in part()}
    helpers = _helper_ops()
    return {line for line in lines if not any(name in line for name in helpers)}


def shown(lines: set[str]) -> set[str]:
    """The lines whose every name is in the code of the manual or of the op reference."""
    code = " ".join(code_in(read(page)) for page in (*PAGES, "generated/docs/ops.md"))
    words = set(re.findall(r"[\w-]+", code))
    return {line for line in lines if words >= set(re.findall(r"[\w-]+", NO_NAME.sub("", line)))}


def listed():
    return set(LISTING.read_text("utf-8").splitlines())


if __name__ == "__main__":
    lines = sorted(listed() | shown(current()))
    LISTING.write_text("".join(f"{line}\n" for line in lines), "utf-8")
