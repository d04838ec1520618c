"""What the generated files say, and what does and does not change them."""

import difflib
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

from codegen.cli import main
from codegen.lower import outputs
from codegen.model import Op
from codegen.render import render
from tests.codegen.sample_entries import POINTWISE, STRUCTURED, entry

Read = Callable[[str | bytes], tuple[Op, ...]]
RICH = (Path(__file__).parent / "every_feature.yaml").read_text("utf-8")


def with_spaced_signatures(source: str) -> str:
    return re.sub(
        r"(?m)(?<=^- func: ).*", lambda line: re.sub(r"->|[(),=\[\]]", r"  \g<0> ", line[0]), source
    )


RESPELLINGS: dict[str, Callable[[str], str]] = {
    "CRLF": lambda source: source.replace("\n", "\r\n"),
    "BOM": lambda source: "\ufeff" + source,
    "comments": lambda source: source.replace("\n- func", "\n# größer → 和\n- func"),
    "spaces": with_spaced_signatures,
    "document marks": lambda source: f"---\n{source}...\n",
}


@pytest.mark.parametrize("how", RESPELLINGS)
def test_spelling_changes_nothing(repository: Path, read: Read, how: str) -> None:
    source = (repository / "ops.yaml").read_text("utf-8")
    respelled = RESPELLINGS[how](source)
    assert respelled != source
    assert render(outputs(read(respelled))) == render(outputs(read(source)))


def test_a_new_pointwise_op_only_adds_lines_to_few_files(repository: Path, read: Read) -> None:
    source = (repository / "ops.yaml").read_text("utf-8")
    before = render(outputs(read(source)))
    after = render(outputs(read(entry(variants="[out, inplace, method]") + source)))
    changed = {path for path in after if after[path] != before[path]}
    assert not changed & {"shape_rules.h", "cpu_kernels.h", "composite_kernels.h"}
    assert sum(path.startswith("cpu/") for path in changed) == 1
    for path in changed - {"docs/ops.md"}:  # Its index has one line for each kind.
        matcher = difflib.SequenceMatcher(None, before[path].split("\n"), after[path].split("\n"))
        assert {code for code, *_ in matcher.get_opcodes()} == {"equal", "insert"}, path


def test_a_cuda_entry_changes_only_the_cuda_backend_and_the_reference(read: Read) -> None:
    before = render(outputs(read(entry(dispatch="{CPU: Twice}"))))
    after = render(outputs(read(entry(dispatch="{CPU: Twice, CUDA: Twice}"))))
    shard, *others = sorted(path for path in after if after[path] != before[path])
    assert others == ["cuda/table.cc", "docs/ops.md"]
    assert (
        "pointwise_kernels<math::Twice, Signature{1, 0b0, false, 0b0}, kAllDTypes>()"
        in after[shard]
    )


def test_forms(read: Read) -> None:
    source = entry(
        func="pick(Tensor self, Scalar by=2) -> Tensor", variants="[method, inplace, out]"
    )
    files = render(outputs(read(source)))
    assert (
        "/// Doubles each element.\n"
        "OPLOOM_API Tensor pick(const Tensor& self, Scalar by = 2);\n"
        "OPLOOM_API Tensor& pick_out(Tensor& out, const Tensor& self, Scalar by = 2);\n"
        "OPLOOM_API Tensor& pick_(Tensor& self, Scalar by = 2);\n"
    ) in files["include/oploom/ops.h"]
    methods = "Tensor pick(Scalar by = 2) const;\nTensor& pick_(Scalar by = 2);\n"
    assert methods in files["include/oploom/tensor_methods.inc"]


@pytest.mark.parametrize(
    ("first", "declared", "later"),
    [
        ('str s="a"', 'std::string_view s = "a"', "int64_t n, int64_t m = 2"),
        # f(x, 1) would fit both.
        ("bool b=True", "bool b = true", "int64_t n, int64_t m"),
    ],
)
def test_a_later_overload_loses_only_the_ambiguous_defaults(
    read: Read, first: str, declared: str, later: str
) -> None:
    source = entry(STRUCTURED, func=f"f(Tensor self, {first}) -> Tensor") + entry(
        STRUCTURED, func="f.steps(Tensor self, int n=1, int m=2) -> Tensor"
    )
    header = render(outputs(read(source)))["include/oploom/ops.h"]
    assert f"f(const Tensor& self, {declared});" in header
    assert f"f(const Tensor& self, {later});" in header


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, "kAllDTypes"),
        ({"promote": "int_to_float"}, "kFloats"),
        ({"promote": "int_to_float", "dtypes": "integral"}, "dtype_set(kFloat32)"),
        ({"promote": "int_to_int64", "dtypes": "[bool, float64]"}, "dtype_set(kInt64, kFloat64)"),
        ({"scalars": "widen", "dtypes": "uint8"}, "dtype_set(kUInt8, kInt64)"),
    ],
)
def test_loops_cover_the_dtypes_after_promotion(
    read: Read, keys: dict[str, str], expected: str
) -> None:
    text = "".join(render(outputs(read(entry(POINTWISE | keys)))).values())
    assert f"pointwise_loops<math::Twice, Signature{{1, 0b0, false, 0b0}}, {expected}>()" in text


def test_the_reference_has_each_fact_and_the_doc_as_text(read: Read) -> None:
    page = render(outputs(read(RICH)))["docs/ops.md"]
    article = page.split("### `halve`\n")[1].split("###")[0]
    for line in (
        "halve(Tensor self, Scalar by, *, str? mode=None) -> Tensor",
        r"\# \<b\>Not\</b\> a \| heading, but `a | <b>` is code.",
        "- Forms: `halve`, `halve_out`, `halve_`, `Tensor::halve`, `Tensor::halve_`",
        "- Dtypes: all",
        "- Backends: CPU, CUDA",
        "- Error: at most 2 ULP",
        "{self: [4.0], by: 2, result: [2.0]}",
    ):
        assert line in article.split("\n")


def test_every_feature_and_its_stubs_compile(
    repository: Path, read: Read, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.chdir(tmp_path)
    for op in read(RICH):
        assert main(["stub", op.name]) == 0
    assert main(["generate"]) == 0
    # One translation unit, so that the shared headers are parsed once.
    sources = [*tmp_path.glob("generated/**/*.cc"), *tmp_path.glob("kernels/*/*.cc")]
    Path("all.cc").write_text("".join(f'#include "{path}"\n' for path in sorted(sources)))
    folders = (".", "generated/include", repository, repository / "include")
    command = ["c++", "-std=c++20", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-Wno-psabi"]
    command += ["-DOPLOOM_LEVEL=baseline", "-DOPLOOM_VECTOR_BYTES=16"]
    subprocess.run([*command, *(f"-I{folder}" for folder in folders), "all.cc"], check=True)


def test_a_bool_never_passes_for_the_int_of_another_overload(repository: Path) -> None:
    compiles = {
        "argsort(x, 1)": True,
        "argsort(x, 1, true)": True,
        "argsort(x, true, 0, false)": True,
        "sort(x, true, 0, false)": True,
        "x.argsort(0)": True,
        "var(x, 1)": True,
        "argsort(x, true)": False,
        "argsort(x, true, 0)": False,
        "argsort_out(x, x, true)": False,
        "x.argsort(true)": False,
        "sort(x, true)": False,
        "x.sort(false, 0)": False,
        "var(x, true)": True,
        "amax(x, true)": False,
    }
    source = '#include "oploom/ops.h"\n'
    for i, (call, expected) in enumerate(compiles.items()):
        source += f"template <class T> concept Call{i} = requires(T& x) {{ {call}; }};\n"
        source += f'static_assert(Call{i}<oploom::Tensor> == {int(expected)}, "{call}");\n'
    folders = (f"-I{repository / folder}" for folder in ("include", "generated/include"))
    command = ["c++", "-std=c++20", "-fsyntax-only", *folders, "-xc++", "-"]
    subprocess.run(command, input=source, text=True, check=True)
