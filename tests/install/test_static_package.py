"""A static build for one graph, installed, moved, and linked with no --whole-archive."""

import shutil
import sys

import pytest
import torch

import oploom as ol
from benchmarks.graphs.models import MODELS
from tests.install.commands import (
    REPOSITORY,
    build_project,
    copy_of_the_tree,
    needed_libraries,
    program,
    run,
    stems,
)

pytestmark = [pytest.mark.install, pytest.mark.slow]


@pytest.fixture(scope="module")
def model():
    return MODELS["deep_wide"]()


@pytest.fixture(scope="module")
def user_build(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("static")
    graph = folder / "model/graph.yaml"
    ol.runtime.from_torch(torch.export.export(*model)).save(graph)
    source = copy_of_the_tree(folder / "source")
    options = [f"-DOPLOOM_SELECT_GRAPHS={graph}", "-DOPLOOM_SELECT_DTYPES=float32"]
    options += ["-DOPLOOM_BUILD_COMMAND=OFF", f"-DPython_EXECUTABLE={sys.executable}"]
    run("cmake", "-B", "build/small", *options, cwd=source)
    run("cmake", "--build", "build/small", cwd=source)
    run("cmake", "--install", "build/small", "--prefix", folder / "installed", cwd=source)
    shutil.rmtree(source)
    prefix = (folder / "installed").rename(folder / "moved")

    shutil.copytree(REPOSITORY / "examples/pack", folder / "user/pack")
    lists = "find_package(oploom REQUIRED)\nadd_subdirectory(pack)\n"
    lists += program("run_graph") + program("linked_pack", "signal_ops")
    return build_project(folder / "user", lists, f"-DCMAKE_PREFIX_PATH={prefix}", options[-1])


def test_a_program_that_runs_deep_wide_is_under_2_mb(model, user_build, report):
    run("strip", "run_graph", cwd=user_build)
    printed = run(user_build / "run_graph", user_build.parents[1] / "model/graph.yaml", cwd="/")
    module, examples = model
    inputs = [torch.arange(each.numel()).view(each.shape) / 64 for each in examples]
    actual = torch.tensor([float(line) for line in printed.splitlines()])
    torch.testing.assert_close(actual, module(*inputs).detach().flatten())

    size = (user_build / "run_graph").stat().st_size
    libraries = needed_libraries(user_build / "run_graph")
    report(f"deep_wide, static and stripped: {size:,} bytes; needs {', '.join(sorted(libraries))}")
    assert size < 2_000_000
    assert not stems(libraries) & {"oploom", "sleef"}
    assert "whole-archive" not in (user_build / "build.ninja").read_text()


def test_a_pack_links_statically_and_a_shared_one_is_refused(user_build):
    shared = REPOSITORY / "build/dev/tests/packs/libsampler.so"
    *results, refusal = run(user_build / "linked_pack", shared, cwd="/").splitlines()
    assert results == ["tensor([ 0.,  5., -3.])", "tensor([1., 5., 5.])", "tensor([4., 1.])"]
    assert "the pack 'sampler' calls another copy of oploom" in refusal
