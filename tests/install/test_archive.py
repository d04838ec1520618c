"""The CPack archive of the dev preset's build, unpacked somewhere else."""

import re
import shutil
import sys

import pytest

from tests.install.commands import HEADLINE_OUTPUT, REPOSITORY, build_project, program, run

pytestmark = pytest.mark.install

BUILD = REPOSITORY / "build" / "dev"
GRAPH = """
format: 1
inputs: [{name: x, dtype: float32, shape: [4]}]
nodes:
- {out: zero, op: sub.Tensor, args: [x, x]}
- {out: three, op: add.Scalar, args: [zero, 3]}
- {out: y, op: "signal_ops::soft_threshold", args: [three]}
outputs: [y]
"""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", "packed", cwd=folder)
    (archive,) = folder.glob("packed/oploom-*.tar.gz")
    moved = folder / "another place"
    moved.mkdir()
    run("tar", "--extract", "--strip-components=1", "--file", archive, cwd=moved)
    shutil.rmtree(folder / "packed")
    return moved


@pytest.fixture(scope="module")
def user_build(prefix):
    folder = prefix.with_name("user")
    shutil.copytree(REPOSITORY / "examples/pack", folder / "pack")
    lists = "find_package(oploom 0.2 REQUIRED)\nadd_subdirectory(pack)\n"
    lists += program("headline") + program("linked_pack", "signal_ops")
    options = (f"-DCMAKE_PREFIX_PATH={prefix}", f"-DPython_EXECUTABLE={sys.executable}")
    return build_project(folder, lists, *options)


def test_it_runs_the_headline_ops(user_build):
    assert run(user_build / "headline", cwd="/") == HEADLINE_OUTPUT


def test_a_program_that_asks_for_another_minor_version_is_refused(prefix):
    lists = "find_package(oploom 0.0 REQUIRED)\n"
    with pytest.raises(AssertionError, match=r'requested\s+version\s+"0\.0"'):
        build_project(prefix.with_name("older"), lists, f"-DCMAKE_PREFIX_PATH={prefix}")


def test_a_pack_is_built_linked_and_loaded(user_build):
    library = user_build / "pack/libsignal_ops.so"
    copy = shutil.copy(library, user_build / "copy.so")
    assert run(user_build / "linked_pack", library, copy, cwd="/").splitlines() == [
        "tensor([ 0.,  5., -3.])",
        "tensor([1., 5., 5.])",
        "tensor([4., 1.])",
        "signal_ops",
        f"{copy}: another pack already has the namespace 'signal_ops'",
    ]


def test_the_commands_run(prefix, user_build, tmp_path):
    (tmp_path / "graph.yaml").write_text(GRAPH)
    pack = ("--load", user_build / "pack/libsignal_ops.so")
    assert "[2., 2., 2., 2.]" in run(prefix / "bin/oploom-run", "graph.yaml", *pack, cwd=tmp_path)
    run(sys.executable, prefix / "bin/oploom-gen", "new", "mine", cwd=tmp_path)
    assert (tmp_path / "mine/ops.yaml").exists()


def refers_to(folder, text):
    # Only at the start of a path, since a checkout at /oploom is also the end of share/oploom.
    return re.search(rf"(?:(?<![\w.}}])|(?<=-[IL])){re.escape(str(folder))}", text) is not None


def test_a_reference_is_told_from_the_end_of_a_path():
    for text in ("/oploom", '"/oploom/core"', "a;/oploom", "$<1:/oploom>", "-I/oploom/include"):
        assert refers_to("/oploom", text), text
    for text in ("share/oploom", "$ORIGIN/../oploom", "${DIR}/oploomTargets.cmake"):
        assert not refers_to("/oploom", text), text


def test_nothing_refers_to_the_checkout(prefix):
    texts = [*prefix.rglob("*.cmake"), prefix / "bin/oploom-gen"]
    assert [path for path in texts if refers_to(REPOSITORY, path.read_text())] == []
    binaries = [*prefix.glob("lib*/**/*.so"), prefix / "bin/oploom-run"]
    paths = re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", run("readelf", "-d", *binaries, cwd="/"))
    assert all(path.startswith("$ORIGIN") for path in paths)


def test_only_what_the_sources_mark_is_exported(prefix):
    (library,) = prefix.glob("lib*/**/liboploom.so")
    listing = run("nm", "--dynamic", "--defined-only", "--demangle", library, cwd="/")
    symbols = [line.split(maxsplit=2)[2] for line in listing.splitlines()]
    own = re.compile(r"(?:(?:typeinfo|typeinfo name|vtable) for )?oploom::(?:[a-z]+::)*([\w:~]+)")
    assert len(symbols) > 500
    assert [symbol for symbol in symbols if not own.match(symbol)] == []

    paths = [*prefix.rglob("include/oploom/**/*.h"), *REPOSITORY.glob("kernels/**/*.cc")]
    paths += [*REPOSITORY.glob("kernels/**/*.h"), *REPOSITORY.glob("runtime/**/*.h")]
    sources = "".join(path.read_text() for path in paths)
    marked = set(re.findall(r"\w+", " ".join(re.findall(r"OPLOOM_API[^;{]*", sources))))
    unmarked = [
        each for each in symbols if not marked & set(re.findall(r"\w+", own.match(each)[1]))
    ]
    assert unmarked == []
