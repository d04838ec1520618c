"""Each way to install with pip gives a package that works with no checkout or build tree left,
and that is enough to write a pack with."""

import os
import re
import shutil
import sys
import sysconfig
import time
import zipfile
from pathlib import Path

import pytest
import torch
from torch import nn

import oploom as ol
from tests.install.commands import (
    HEADLINE_OUTPUT,
    REPOSITORY,
    attempt,
    build_project,
    copy_of_the_tree,
    git_url_of,
    needed_libraries,
    program,
    run,
    stems,
)

pytestmark = pytest.mark.install


@pytest.fixture(scope="module", autouse=True)
def package_index(tmp_path_factory):
    command = ("-m", "pip", "download", "--no-deps", "--retries=1", "scikit-build-core")
    done = attempt(sys.executable, *command, cwd=tmp_path_factory.mktemp("download"))
    if done.returncode != 0 and "CI" not in os.environ:
        pytest.skip("pip cannot reach its index, and these tests need a network")


HEADLINE = """
import importlib.metadata, importlib.util, sys
import oploom as ol
assert ol.__file__.startswith(sys.prefix) and not importlib.util.find_spec("numpy")
assert ol.__version__ == importlib.metadata.version("oploom")
assert "running sum" in ol.cumsum.__doc__ and ol.runtime.load
x, cells = ol.arange(6).view(2, 3), ol.tensor([[3, 1], [0, 2], [3, 1]])
rows, counts = ol.unique(cells, dim=0, return_counts=True)
flat = ol.flatten_dense_tensors([x, cells])
parts = ol.unflatten_dense_tensors(flat, [x, cells])
results = dict(cumsum=x.cumsum(1), cumprod=x.cumprod(0), sum=x.sum([0, 1]), unique=rows,
               counts=counts, flatten=flat, unflatten=parts[1])
for label, result in results.items():
    print(f"{label}:", *result.reshape(-1).tolist())
"""
LOADED = """
import oploom as ol
assert ol.mm(ol.ones(600, 600), ol.ones(600, 600))[0, 0].item() == 600
print(*{line.split()[-1] for line in open("/proc/self/maps") if ".so" in line})
"""
WITH_PYTORCH = sysconfig.get_path("purelib")
TRAINING = """
import sys; sys.path.append(sys.argv[1])
import torch, my_ops, oploom as ol
squareplus = ol.register_with_torch(my_ops).squareplus
layer = torch.nn.Linear(1, 1, bias=False)
optimizer, x = torch.optim.SGD(layer.parameters(), lr=0.5), torch.linspace(-1, 1, 9)[:, None]
for _ in range(200):
    optimizer.zero_grad()
    (squareplus(layer(x)) - squareplus(2 * x)).square().mean().backward()
    optimizer.step()
print(round(layer.weight.item(), 3))
"""
SHARING = """
import sys; sys.path.append(sys.argv[1])
first, second = map(__import__, sys.argv[2:])
import torch, oploom as ol
x = torch.linspace(-9, 9, 300_000)
torch.testing.assert_close(torch.from_dlpack(ol.sin(x)), x.sin())
m = x.view(600, 500).round()
torch.testing.assert_close(torch.from_dlpack(ol.mm(m, m.T)), m @ m.T)
"""
CONVOLUTION = """
import importlib.util, oploom as ol
assert not importlib.util.find_spec("torch")
saved = ol.load("model/cases.safetensors")
(logits,) = ol.runtime.load("model/graph.yaml")(input=saved["images"])
assert logits.allclose(saved["logits"], atol=1e-5)
"""


class Environment:
    def __init__(self, folder):
        self.folder = folder
        self.bin = folder / "env/bin"
        run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=folder)

    def pip(self, *arguments, cwd=None):
        command = (sys.executable, "-m", "pip", "--python", self.bin / "python")
        return run(*command, *arguments, cwd=cwd or self.folder)

    def run(self, command, *arguments):
        return run(self.bin / command, *arguments, cwd=self.folder)

    def check(self):
        shutil.rmtree(self.folder / "source", ignore_errors=True)
        assert self.run("python", "-c", HEADLINE) == HEADLINE_OUTPUT
        assert "--benchmark" in self.run("oploom-run", "--help")
        shutil.copy(REPOSITORY / "ops.yaml", self.folder)
        self.run("oploom-gen", "generate")
        for name in ("generated/ops.cc", "generated/python/oploom/_op_functions.pyi"):
            assert (self.folder / name).read_bytes() == (REPOSITORY / name).read_bytes()


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    environment = Environment(tmp_path_factory.mktemp("wheel"))
    source = copy_of_the_tree(environment.folder / "source")
    environment.pip("wheel", "--no-deps", "--wheel-dir", "wheels", source)
    shutil.rmtree(source)
    environment.pip("install", *environment.folder.glob("wheels/*"), "scikit-build-core", "pytest")
    return environment


def test_a_built_wheel(installed):
    (wheel,) = installed.folder.glob("wheels/*")
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    assert {"oploom/liboploom.so", "oploom/py.typed", "oploom/_op_methods.pyi"} <= names
    assert {re.split("[/-]", name)[0] for name in names} == {"oploom", "oploom_gen"}
    installed.check()


def test_it_carries_its_libraries_and_their_licences(installed):
    (package,) = installed.folder.glob("env/lib/*/site-packages/oploom")
    carried = {path.name for path in package.glob("*.so*")}
    needed = needed_libraries(*package.glob("*.so*"), package / "bin/oploom-run")
    assert stems(needed - carried) <= {"stdc++", "gcc_s", "m", "c", "pthread", "ld"}

    loaded = [Path(path) for path in installed.run("python", "-c", LOADED).split()]
    assert {path.name for path in loaded if path.parent == package.resolve()} == carried
    assert stems(carried) >= {"sleef", "yaml"}

    borrowed = {name for name in carried if not name.startswith(("_C", "liboploom"))}
    assert all(re.search(r"-oploom-\w{8}\.so", name) for name in borrowed)

    licensed = " ".join(path.parent.name for path in package.glob("licenses/*/*"))
    for name in (stems(carried) - {"_", "oploom"}) | {"fmt", "json", "nanobind", "robin-map"}:
        assert name in licensed


def test_auditwheel_finds_nothing_to_add(installed):
    (wheel,) = installed.folder.glob("wheels/*")
    shown = run(sys.executable, "-m", "auditwheel", "show", wheel, cwd=installed.folder)
    assert 'platform tag: "manylinux' in " ".join(shown.split())


@pytest.mark.parametrize("order", [("torch", "oploom"), ("oploom", "torch")])
def test_it_shares_a_process_with_pytorch(installed, order):
    installed.run("python", "-c", SHARING, WITH_PYTORCH, *order)


def test_it_runs_a_convolutional_model_without_pytorch(installed):
    layers = [nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten()]
    model, images = nn.Sequential(*layers, nn.Linear(72, 4)).eval(), torch.randn(2, 3, 8, 8)
    folder, program = installed.folder / "model", torch.export.export(model, (images,))
    ol.runtime.from_torch(program).save(folder / "graph.yaml")
    ol.save({"images": images, "logits": model(images).detach()}, folder / "cases.safetensors")
    installed.run("python", "-c", CONVOLUTION)

    torch.export.save(program, folder / "model.pt2")
    refused = attempt(installed.bin / "oploom-run", "model.pt2", cwd=folder)
    assert refused.returncode == 1
    assert "No module named 'torch'" in refused.stdout


def test_a_program_builds_against_it(installed):
    found_at = installed.run("oploom-gen", "cmake-dir").strip()
    lists = "find_package(oploom REQUIRED)\n" + program("headline")
    build = build_project(installed.folder / "user", lists, f"-Doploom_DIR={found_at}")
    assert run(build / "headline", cwd="/") == HEADLINE_OUTPUT


def test_a_new_pack_passes_its_tests_until_its_formula_is_wrong(installed, report):
    installed.run("oploom-gen", "new", "my-ops")
    installed.pip("install", "--no-build-isolation", "./my-ops")
    assert re.search(r"\b12 passed", installed.run("pytest", "my-ops"))
    use = "import my_ops, oploom as ol; print(my_ops.squareplus(ol.tensor([0, 3]), b=16))"
    assert installed.run("python", "-c", use) == "tensor([2., 4.])\n"
    (page,) = installed.folder.glob("env/lib/*/site-packages/my_ops/ops.md")
    assert "### `squareplus`" in page.read_text()

    # The tests' own environment has PyTorch.
    assert installed.run("python", "-c", TRAINING, WITH_PYTORCH) == "2.0\n"

    schema, functor = (
        installed.folder / "my-ops" / name for name in ("ops.yaml", "kernels/squareplus.h")
    )
    lines = (schema.read_text() + functor.read_text()).splitlines()
    assert len([line for line in lines if line.strip()]) < 20

    right = functor.read_text()
    for old, new in (("V x, V b", "V x"), ("V operator", "oploom::pack::MaskOf<V> operator")):
        functor.write_text(right.replace(old, new).replace("(x + sqrt(x * x + b)) / 2", "{}"))
        command = (sys.executable, "-m", "pip", "--python", installed.bin / "python", "install")
        output = attempt(*command, "--no-build-isolation", "./my-ops", cwd=installed.folder).stdout
        (error,) = re.findall(r"\.(?:cc|h):\d+:\d+: error: .*", output)
        assert "op squareplus: ::my_ops::Squareplus needs" in error
    functor.write_text(right)

    # Right for the example, and wrong beyond it.
    functor.write_text(functor.read_text().replace("(x + sqrt", "(at_most(x, 2) + sqrt"))
    start = time.perf_counter()
    installed.pip("install", "--no-build-isolation", "./my-ops")
    report(f"A pack's functor edited, and installed again: {time.perf_counter() - start:.1f} s")
    failed = attempt(installed.bin / "pytest", "my-ops", cwd=installed.folder).stdout
    assert re.findall(r"FAILED .*\[(.*?)\]", failed)[0] == "squareplus-matches_ref"


@pytest.mark.slow
def test_pip_install_from_the_folder(tmp_path):
    environment = Environment(tmp_path)
    environment.pip("install", ".", cwd=copy_of_the_tree(tmp_path / "source"))
    environment.check()


@pytest.mark.slow
def test_pip_install_from_git(tmp_path):
    environment = Environment(tmp_path)
    environment.pip("install", f"git+{git_url_of(copy_of_the_tree(tmp_path / 'source'))}")
    environment.check()
