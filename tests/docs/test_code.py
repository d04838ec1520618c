"""Every block of code in the manual runs, or is quoted from a file that other tests run.

A page's function here takes its blocks in order, and a block that it leaves fails the test.
"""

import json
import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest

from tests.docs.follower import BUILD, Follower
from tests.docs.markdown import PAGES, read
from tests.project.test_adding_an_op import BUILT_BLOCKS
from tests.runtime.python.test_pretrained_models import download

A_MODEL = """
        import numpy as np, torch
        model, x = torch.nn.Linear(3, 2).requires_grad_(False), torch.randn(4, 3)"""


def readme(page: Follower) -> None:
    for language in ("yaml", "cpp"):
        page.quotes(language, "docs/adding-an-op.md")
    printed = page.cpp("""
        #include <iostream>
        int main() {
        BLOCK
          for (const auto& each : {x, y}) std::cout << each.flatten() << '\\n';
        }
    """)
    assert printed == "tensor([0, 1, 2, 3, 5, 7])\n" * 2
    page.python("""
        BLOCK
        assert (rows.tolist(), counts.tolist()) == ([[0, 2], [3, 1]], [1, 2])
    """)
    page.python(f"""{A_MODEL}
        import oploom as ol
        inputs = (x,)
        BLOCK
        np.testing.assert_allclose(ol.runtime.load("m/graph.yaml")(x)[0], model(x), atol=1e-5)
    """)


def adding_an_op(page: Follower) -> None:
    page.leaves_to_another_test(BUILT_BLOCKS)
    page.cpp("""
        #include "kernels/math/reducer.h"
        BLOCK
        int main() {
          Sum<oploom::math::Vec<double, 1>> first, second;
          first.step(2);
          second.step(3);
          first.merge(second);
          return first.finish()[0] == 5 ? 0 : 1;
        }
    """)


def cpp(page: Follower) -> None:
    def run(checks: str) -> str:
        return page.cpp(f"""
            #include <oploom/oploom.h>
            #include <cassert>
            #include <iostream>
            using namespace oploom;
            bool has(const Tensor& x, std::vector<int> all) {{ return x.to_vector<int>() == all; }}
            int main() {{
            BLOCK
              assert(({checks}));
            }}
        """)

    assert page.cpp("BLOCK") == "tensor([ 9, 27])\n"
    run("a.dtype() == kFloat32 && a.size(1) == 2 && b.dtype() == kInt32 && samples[0] == 10")
    run("total == 10 && columns == std::vector{1, 3, 2, 4} && below == 3")
    run("has(x, {1, 1, 0, 8, 8, 7}) && has(snapshot, {0, 0, 0, 0, 0, 0})")
    run(
        "has(sorted, {1, 2, 3}) && has(order, {1, 2, 0}) && has(out, {9, 4, 12}) && has(named, {9})"
        " && has(low, {3, 2, 3})"
    )
    assert run("true").startswith("sum")


def cuda(page: Follower) -> None:
    program = """
        import numpy as np, types
        torch_stream = types.SimpleNamespace(cuda_stream=0)
        BLOCK
        assert y.is_cuda
        np.testing.assert_allclose(y.cpu(), np.exp(x.cpu().numpy()).cumsum(0), rtol=1e-5)
    """
    emulated = BUILD / "tests/cuda_emulator/liboploom_cuda_emulated.so"
    page.python(program, OPLOOM_CUDA_LIBRARY=str(emulated))


def graph_files(page: Follower) -> None:
    page.graph("graph.yaml")
    page.python()
    printed, _, timed = page.commands()
    assert "4.5" in printed and "mul.Tensor" in timed
    assert np.load(page.folder / "y.npy").tolist() == [[4.5, 3.5, 2.5, 1.5]] * 2


def op_packs(page: Follower) -> None:
    page.quotes("yaml", "examples/pack/ops.yaml")
    for name in ("soft_threshold.h", "root_mean_square.h", "moving_average.cc"):
        page.quotes("cpp", f"examples/pack/kernels/{name}")


def profiler(page: Follower) -> None:
    def check(table: str) -> None:
        trace = page.folder / "trace.json"
        names = {event["name"] for event in json.loads(trace.read_text())["traceEvents"]}
        assert all(each in names and each in table for each in ("normalise", "logsumexp"))
        trace.unlink()

    check(page.python())
    program = """
        #include <oploom/oploom.h>
        #include <iostream>
        int main() {
          oploom::Tensor x = oploom::ones({4, 4}), y;
        BLOCK
        }
    """
    check(page.cpp(program))


def python(page: Follower) -> None:
    page.python("""
        BLOCK
        assert (rows.tolist(), counts.tolist()) == ([[0, 2], [3, 1]], [1, 2])
        assert values.tolist() == [[0, 1], [3, 1], [3, 2]]
        assert indices.tolist() == [[2, 0], [0, 1], [1, 2]]
        assert x.tolist() == [[3, 1], [6, 2], [6, 4]]
    """)


def pytorch(page: Follower) -> None:
    page.python("""
        BLOCK
        assert y.tolist() == [[1, 2, 3]] * 2 and ops is torch.ops.signal_ops
        assert ops.soft_threshold(y).tolist() == [[0, 1, 2]] * 2
    """)


def running_models(page: Follower) -> None:
    printed = page.python(f"""{A_MODEL}
        BLOCK
        np.testing.assert_allclose(y, model(x), atol=1e-5)
        assert ol.runtime.load("model/graph.yaml")(x[:3])[0].shape == (3, 2)
        np.save("expected.npy", model(torch.ones(8, 3)))
    """)
    assert "linear" in printed
    page.cpp("""
        int main() {
        BLOCK
          const oploom::Tensor error = outputs[0] - oploom::runtime::load_npy("expected.npy");
          return error.abs().max().item<float>() < 1e-5 ? 0 : 1;
        }
    """)
    assert "linear" in page.commands()[0]
    printed = page.python("""
        import torch, oploom as ol
        class Model(torch.nn.Module):
            def forward(self, x):
                return self.layer.running_mean.add_(x) + 1
        model, x = Model(), torch.ones(2)
        model.layer = torch.nn.BatchNorm1d(2)
        module = ol.runtime.from_torch(torch.export.export(model, (x,)))
        BLOCK
    """)
    assert printed == "tensor([1., 1.])\n"


def generating_text(page: Follower) -> None:
    download("HuggingFaceTB/SmolLM2-135M-Instruct")
    printed = page.python("BLOCK")
    assert printed.startswith("Once upon a time") and len(printed.split()) > 25
    page.python("""
        import oploom as ol
        module = ol.runtime.load("smol/graph.yaml")
        BLOCK
    """)
    from_python = (page.folder / "small/graph.yaml").read_text()
    (page.folder / "small/graph.yaml").unlink()
    page.commands()
    assert (page.folder / "small/graph.yaml").read_text() == from_python
    shutil.rmtree(page.folder / "smol")


def runtime(page: Follower) -> None:
    page.cpp("""
        #include <cassert>
        int main() {
        BLOCK
          assert(outputs[0].to_vector<float>() == std::vector<float>(10, 0));
          const std::byte* memory = outputs[0].data_ptr();
          module.run({oploom::ones({5, 3})}, outputs);
          assert(outputs[0].data_ptr() == memory);
          assert(outputs[0].to_vector<float>() == std::vector<float>(10, 3));
        }
    """)
    page.cpp("""
        #include <oploom/oploom.h>
        #include <oploom/runtime.h>
        int main() {
          oploom::runtime::Graph graph;
          const auto x = graph.input("x", oploom::kFloat32, {3});
        BLOCK
          return session.state()[0].second.sum().item<float>() == 3 ? 0 : 1;
        }
    """)
    page.python("""
        BLOCK
        assert total.tolist() == [[9], [9]]
    """)


def shipping(page: Follower) -> None:
    """tests/install/test_static_package.py follows the page's CMake."""
    page.python(f"""{A_MODEL}
        BLOCK
        np.save("x.npy", x)
        print(ol.runtime.load("model/graph.yaml")(x)[0], file=open("expected.txt", "w"))
    """)
    printed = page.cpp("BLOCK", "model/graph.yaml", "x.npy")
    assert printed == (page.folder / "expected.txt").read_text()


def training(page: Follower) -> None:
    page.python("""
        BLOCK
        assert value == 1 and gradients["bias"].tolist() == [1, 1]
    """)
    page.cpp("""
        int main() {
        BLOCK
          return slopes.to_vector<int>() == std::vector{3, 12} ? 0 : 1;
        }
    """)
    page.python("""
        import torch
        class Model(torch.nn.Linear):
            def forward(self, x, labels):
                return torch.nn.functional.cross_entropy(super().forward(x), labels)
        model, x, labels = Model(3, 3), torch.eye(3) * 5, torch.arange(3)
        before = model(x, labels).item()
        BLOCK
        assert model(x, labels).item() <= loss.item() < before / 2
    """)


def schema(page: Follower) -> None:
    for _ in range(4):
        page.quotes("yaml", "ops.yaml")


@pytest.mark.parametrize("path", PAGES)
def test_the_code_of_a_page(path: str, tmp_path: Path) -> None:
    page = Follower(read(path), tmp_path)
    name = Path(path).stem.lower().replace("-", "_")
    follow: Callable[[Follower], None] = globals().get(name, lambda page: None)
    follow(page)
    assert not page.left_over(), f"{name}() must run or quote these blocks of {path}"
