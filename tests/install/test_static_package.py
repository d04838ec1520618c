"""A static build for one graph, installed, moved, and linked with no --whole-archive."""

import re
import shutil
import sys

import pytest
import torch
from matplotlib import cbook

import oploom as ol
from benchmarks.graphs.models import MODELS
from examples import classify_export
from tests.docs.markdown import blocks_in, read
from tests.install.commands import (
    REPOSITORY,
    build_project,
    copy_of_the_tree,
    needed_libraries,
    program,
    run,
    sharing_ccache,
    stems,
)
from tests.runtime.python.test_pretrained_models import download

pytestmark = [pytest.mark.install, pytest.mark.slow]
PYTHON = f"-DPython_EXECUTABLE={sys.executable}"


@pytest.fixture(scope="module")
def model():
    return MODELS["deep_wide"]()


def installed_for(graph, folder):
    """The prefix of a static oploom that is built for one graph."""
    source = copy_of_the_tree(folder / "source")
    options = [f"-DOPLOOM_SELECT_GRAPHS={graph}", "-DOPLOOM_SELECT_DTYPES=float32"]
    options += ["-DOPLOOM_BUILD_COMMAND=OFF", PYTHON]
    run("cmake", "-B", "build/small", *options, cwd=source)
    run("cmake", "--build", "build/small", cwd=source)
    run("cmake", "--install", "build/small", "--prefix", folder / "installed", cwd=source)
    shutil.rmtree(source)
    return (folder / "installed").rename(folder / "moved")


@pytest.fixture(scope="module")
def user_build(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("static")
    graph = folder / "model/graph.yaml"
    ol.runtime.from_torch(torch.export.export(*model)).save(graph)
    prefix = installed_for(graph, folder)

    shutil.copytree(REPOSITORY / "examples/pack", folder / "user/pack")
    lists = "find_package(oploom REQUIRED)\nadd_subdirectory(pack)\n"
    lists += program("run_graph") + program("linked_pack", "signal_ops")
    return build_project(folder / "user", lists, f"-DCMAKE_PREFIX_PATH={prefix}", PYTHON)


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


def test_the_classifier_is_under_3_mb_and_its_layers_keep_every_dtype(
    tmp_path, monkeypatch, report
):
    download(f"timm/{classify_export.MODEL}")
    monkeypatch.setattr(sys, "argv", ["classify_export.py", str(tmp_path / "model")])
    classify_export.main()
    prefix = installed_for(tmp_path / "model/graph.yaml", tmp_path)
    lists = f"""
        find_package(oploom REQUIRED)
        find_package(PkgConfig REQUIRED)
        pkg_check_modules(GdkPixbuf REQUIRED IMPORTED_TARGET gdk-pixbuf-2.0)
        add_executable(classify {REPOSITORY / "examples/classify.cc"})
        target_link_libraries(classify PRIVATE oploom::oploom PkgConfig::GdkPixbuf)
    """
    lists += program("other_dtypes")
    build = build_project(tmp_path / "user", lists, f"-DCMAKE_PREFIX_PATH={prefix}")
    printed = run(build / "other_dtypes", cwd="/")
    numbers = re.findall(r"(?<=[\[ ])\d+", printed)
    assert numbers == ["5", "11", "11", "25"] * 2 + ["30"], printed

    run("strip", "classify", cwd=build)
    arguments = tmp_path / "model", cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)
    whole = run(REPOSITORY / "build/dev/examples/oploom_classify", *arguments, cwd="/")
    assert run(build / "classify", *arguments, cwd="/") == whole

    size = (build / "classify").stat().st_size
    report(f"classify, static and stripped: {size:,} bytes")
    assert size < 3_000_000


def test_the_shipping_page_gives_a_folder_that_runs_anywhere(tmp_path):
    """With a graph whose gradient is traced, which needs ops that no node names."""
    padded = torch.nn.Conv1d(1, 1, 3, padding=1, padding_mode="reflect")
    module = ol.runtime.from_torch(torch.export.export(padded, (x := torch.randn(1, 1, 4),)))
    graph = ol.runtime.with_gradients(module, ["input"])
    assert any(op.startswith("graph::backward::") for op, *_ in graph.nodes)
    graph.save(tmp_path / "model/graph.yaml")
    ol.save(x, tmp_path / "input.npy")

    blocks = {block.language: block.text for block in blocks_in(read("docs/shipping.md"))}
    (tmp_path / "main.cc").write_text(blocks["cpp"])
    (tmp_path / "CMakeLists.txt").write_text(blocks["cmake"])
    source = copy_of_the_tree(tmp_path / "oploom")
    run("cmake", "-B", "build", PYTHON, sharing_ccache(source), cwd=tmp_path)
    run("sh", "-ec", blocks["sh"], cwd=tmp_path)
    shutil.rmtree(source)
    dist = (tmp_path / "dist").rename(tmp_path / "moved")
    printed = run(dist / "bin/app", dist / "model/graph.yaml", "input.npy", cwd=tmp_path)
    assert printed == f"{module(x)[0]}\n"
    outside = [
        line for line in run("ldd", dist / "bin/app", cwd="/").splitlines() if "moved" not in line
    ]
    assert stems(line.split()[0].rpartition("/")[2] for line in outside) == {
        "linux",
        "c",
        "m",
        "ld",
    }
