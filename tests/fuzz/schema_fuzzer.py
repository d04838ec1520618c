"""Fuzzes the generator with Atheris: `python -m tests.fuzz.schema_fuzzer CORPUS [libFuzzer flags]`.

A file is refused with a message for each of its faults, or else it generates, and prints back as
a file that generates the same. Any file that is one line long is also tried as a signature.
"""

import ast
import functools
import random
import re
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["codegen"], enable_loader_override=False):
    from codegen import render
    from codegen.lower import outputs
    from codegen.printing import schema_source
    from codegen.problems import InvalidError, SchemaError
    from codegen.schema import read_schema
    from codegen.signature import parse_signature, type_problem

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ("ops.yaml", "tests/codegen/every_feature.yaml", "tests/packs/sampler/ops.yaml")
ENTRIES = [
    entry.strip() + b"\n"
    for name in SOURCES
    for entry in re.findall(rb"(?m)^- func.*\n(?: .*\n)*", (ROOT / name).read_bytes())
]
TOKEN = re.compile(rb"[-+]?\w[\w.]*|.", re.DOTALL)
AWKWARD = rb"""
    9223372036854775807 -9223372036854775808 99999999999999999999999999999999 1e999 -0.0 .nan 010
    None True lambda class "" '' "\\" "\n" "\u2028" "\U0010ffff" "\"\"\"" "*/" &a *a << !!str ?
    [] {} [[]] [0] [99] (a) (a!)
""".split()
LINES = [line for entry in ENTRIES for line in entry.splitlines(keepends=True)]
WORDS = sorted({word for entry in ENTRIES for word in TOKEN.findall(entry)})


def check_signature(text: str) -> None:
    try:
        signature = parse_signature(text)
    except InvalidError:
        return
    assert parse_signature(str(signature)) == signature
    for param in signature.params:
        type_problem(param.type)


def check_schema(path: Path, source: bytes) -> None:
    pack = "pack_name" if len(source) % 2 else None
    path.write_bytes(source)
    try:
        ops = read_schema(path, pack)
    except SchemaError as error:
        assert all(line.isprintable() for line in str(error).split("\n"))
        assert all(1 <= problem.line <= len(source) + 1 for problem in error.problems)
        return
    files = render.render(outputs(ops))
    for name, text in files.items():
        text.encode()
        if name.endswith((".py", ".pyi")):
            compile(ast.parse(text), name, "exec")
    path.write_text(schema_source(ops), "utf-8")
    assert render.render(outputs(read_schema(path, pack))) == files


def mutate(data: bytes, max_size: int, seed: int) -> bytes:
    """Mostly by lines and words, since few changes to bytes get past the YAML parser."""
    draw = random.Random(seed)
    how = draw.randrange(8)
    if how < 2 or not data:
        return bytes(atheris.Mutate(data, max_size))
    if how == 2:
        return (data + draw.choice(ENTRIES))[:max_size]
    parts = data.splitlines(keepends=True) if how < 5 else TOKEN.findall(data)
    others = LINES if how < 5 else draw.choice([WORDS, AWKWARD, parts])
    start = draw.randrange(len(parts))
    parts[start : start + draw.randrange(2)] = draw.choices(others, k=draw.choice([0, 1, 1, 1]))
    return b"".join(parts)[:max_size]


def main() -> None:
    corpus = Path(sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    for i, entry in enumerate(ENTRIES):
        (corpus / f"entry-{i}").write_bytes(entry)
        (corpus / f"signature-{i}").write_bytes(entry.splitlines()[0].removeprefix(b"- func: "))
    # Compiling the templates anew would take most of the time.
    render._environment = functools.cache(render._environment)

    with tempfile.TemporaryDirectory() as folder:

        def check(data: bytes) -> None:
            if b"\n" not in data:
                check_signature(data.decode(errors="replace"))
            check_schema(Path(folder, "ops.yaml"), data)

        atheris.Setup(sys.argv, check, custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
