"""The oploom-gen command."""

import argparse
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from . import write
from .lower import Output, outputs
from .model import Op
from .problems import GeneratorError
from .render import render
from .scaffold import namespace_beside, scaffold
from .schema import read_schema
from .selection import selective_outputs
from .stub import stubs


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        arguments.run(arguments)
    except GeneratorError as error:
        print(error, file=sys.stderr)
        return 1
    except OSError as error:
        print(f"{error.filename or 'oploom-gen'}: {error.strerror or error}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("oploom-gen", description="Generates C++ from an op schema.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    schema = argparse.ArgumentParser(add_help=False)
    schema.add_argument("--schema", type=Path, default="ops.yaml", help="default: %(default)s")
    schema.add_argument(
        "--pack", metavar="NAME", help="default: the pack in the CMakeLists.txt beside the schema"
    )

    generate = commands.add_parser("generate", parents=[schema], help="update the generated files")
    generate.add_argument("--output", type=Path, default="generated", help="default: %(default)s")
    generate.add_argument("--check", action="store_true", help="write nothing; fail if stale")
    selection = generate.add_argument_group("a selective build")
    selection.add_argument("--ops", nargs="*", default=[], metavar="OP")
    selection.add_argument("--graphs", nargs="*", default=[], metavar="FILE", type=Path)
    selection.add_argument("--dtypes", nargs="*", default=[], metavar="DTYPE")
    generate.set_defaults(run=_generate)

    check = commands.add_parser("check", help="report every error in a schema file")
    check.add_argument("file", type=Path, metavar="FILE")
    check.set_defaults(run=_check)

    stub = commands.add_parser("stub", parents=[schema], help="write the skeletons an op lacks")
    stub.add_argument("op", metavar="OP", help="its name in the schema, with the overload")
    stub.set_defaults(run=_stub)

    new = commands.add_parser("new", help="start an op pack")
    new.add_argument("folder", type=Path, metavar="DIR")
    new.add_argument("--pack", metavar="NAME", help="its namespace; default: the name of DIR")
    new.set_defaults(run=_new)

    cmake_dir = commands.add_parser("cmake-dir", help="print the wheel's oploom_DIR, for CMake")
    cmake_dir.set_defaults(run=_cmake_dir)
    return parser


def _read(arguments: argparse.Namespace) -> tuple[Op, ...]:
    pack = namespace_beside(arguments.schema) if arguments.pack is None else arguments.pack
    return read_schema(arguments.schema, pack)


def _generate(arguments: argparse.Namespace) -> None:
    ops, selection = _read(arguments), (arguments.ops, arguments.graphs, arguments.dtypes)
    if not any(selection):
        files = render(outputs(ops))
    elif ops[0].namespace:
        raise GeneratorError("oploom-gen: a pack is built whole; remove --ops, --graphs, --dtypes")
    elif arguments.output.resolve() == arguments.schema.resolve().with_name("generated"):
        raise GeneratorError("oploom-gen: a selection goes beside generated/; give an --output")
    else:
        files = render(selective_outputs(ops, arguments.schema.parent, *selection))
    changes = write.plan(arguments.output, files)
    if arguments.check and (stale := [*changes.write, *changes.remove]):
        raise GeneratorError("\n".join(f"{p}: stale; run 'oploom-gen generate'" for p in stale))
    _apply(changes)


def _check(arguments: argparse.Namespace) -> None:
    count = len(read_schema(arguments.file))
    print(f"{arguments.file}: {count} op{'s' * (count != 1)}, no errors")


def _stub(arguments: argparse.Namespace) -> None:
    root = arguments.schema.parent
    if not _create(root, stubs(_read(arguments), arguments.op, root)):
        print(f"{arguments.op} lacks nothing")


def _new(arguments: argparse.Namespace) -> None:
    _create(arguments.folder, scaffold(arguments.folder, arguments.pack))


def _cmake_dir(_arguments: argparse.Namespace) -> None:
    folder = Path(__file__).resolve().parents[1] / "oploom" / "cmake"
    if not (folder / "oploomConfig.cmake").is_file():
        raise GeneratorError("oploom-gen: this copy is not from the wheel; set CMAKE_PREFIX_PATH")
    print(folder)


def _create(root: Path, wanted: Iterable[Output]) -> int:
    files = render(wanted)
    _apply(write.Changes({root / path: text.encode() for path, text in files.items()}, []))
    return len(files)


def _apply(changes: write.Changes) -> None:
    write.apply(changes)
    for verb, paths in (("wrote", changes.write), ("removed", changes.remove)):
        for path in paths:
            print(verb, path)
