"""Which weights `quantize` shrinks, and what the graph then gives."""

import subprocess

import pytest
import torch
from torch import nn

import oploom as ol
from tests.runtime.python.programs import CHECKED, export, imported
from tests.runtime.python.test_pretrained_models import RUN


class Tied(nn.Module):
    def __init__(self):
        super().__init__()
        self.table, self.hidden = nn.Embedding(100, 70), nn.Linear(70, 90)
        self.right, self.bias = nn.Parameter(torch.randn(90, 70) / 8), nn.Parameter(torch.randn(70))

    def forward(self, ids):
        x = torch.addmm(self.bias, self.hidden(self.table(ids)).relu(), self.right)
        return x @ self.table.weight.T


def blocks_of(graph):
    return {name: shape for name, dtype, shape in graph.constants if dtype is ol.uint8}


def relative_error(graph, model, x):
    (result,) = ol.runtime.Module(graph, **CHECKED)(x)
    return ((torch.from_dlpack(result) - model(x)).float().norm() / model(x).float().norm()).item()


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize(("bits", "most_error"), [(8, 0.02), (4, 0.15)])
@pytest.mark.parametrize("is_decomposed", [False, True])
def test_layers_shrink_and_a_tied_table_stays_one(bits, most_error, dtype, is_decomposed):
    torch.manual_seed(0)
    model, ids = Tied().to(dtype), torch.arange(0, 100, 7)
    program = export(model, ids)
    module = ol.runtime.from_torch(program.run_decompositions() if is_decomposed else program)
    graph = ol.runtime.quantize(module.graph, bits=bits)
    assert blocks_of(graph) == {
        "table.weight.q8": (100, 3, 34),
        f"hidden.weight.q{bits}": (90, 3, 2 + 4 * bits),
        f"right.q{bits}": (70, 3, 2 + 4 * bits),
    }
    assert len(graph.constants) == 5
    assert relative_error(graph, model, ids) < most_error


def test_the_output_layer_shrinks_too_on_request_or_when_it_is_the_only_one():
    graph = ol.runtime.quantize(imported(Tied(), torch.arange(3)), 4, output_bits=4)
    assert "table.weight.q4" in blocks_of(graph)
    graph = ol.runtime.quantize(imported(nn.Linear(64, 8), torch.ones(64)), 4)
    assert blocks_of(graph) == {"weight.q4": (8, 2, 18)}


def test_the_report_says_what_was_left_and_why(capsys):
    class Awkward(nn.Module):
        def __init__(self):
            super().__init__()
            self.plain, self.summed, self.masking = (
                nn.Linear(64, 64, bias=False) for _ in range(3)
            )
            self.narrow, self.wide = nn.Linear(2, 64, bias=False), nn.Linear(64, 64).double()
            self.masking.weight.data[0, 0] = -torch.inf

        def forward(self, x):
            y = self.plain(self.summed(self.narrow(x))) + self.summed.weight.T.sum(0)
            return self.wide(y.double()), self.masking(y)

    graph = ol.runtime.quantize(imported(Awkward(), torch.ones(1, 2)))
    assert list(blocks_of(graph)) == ["plain.weight.q8"]
    assert capsys.readouterr().err.splitlines() == [
        "8 bits: plain.weight, 0.02 MB -> 0.00 MB",
        "left (also read by another kind of node): summed.weight, 0.02 MB",
        "left (not finite): masking.weight, 0.02 MB",
        "left (not the weight of a linear layer or an embedding): wide.bias, 0.00 MB",
        "left (of dtype float64): wide.weight, 0.03 MB",
        "left (too small to shrink): narrow.weight, 0.00 MB",
        "total: 0.08 MB -> 0.07 MB",
    ]


@pytest.mark.parametrize(
    "function",
    [
        lambda x, w: torch.addmm(x, x, w),
        lambda x, w: torch.addmm(w[0].clone() * 2, x, w, alpha=2),
        lambda x, w: w @ x,
        lambda x, w: x @ w.view(2, 64, 32),
    ],
)
def test_a_product_that_is_no_linear_layer_is_left(function):
    weight = torch.randn(64, 64)
    module = imported(lambda x: function(x, weight), torch.ones(64, 64))
    assert ol.runtime.quantize(module).nodes == module.graph.nodes


def test_the_command_line_gives_the_same_file(tmp_path):
    module = imported(Tied(), torch.arange(3))
    module.save(tmp_path / "graph.yaml")
    ol.runtime.quantize(module, 4).save(tmp_path / "python/small.yaml")
    command = [RUN, tmp_path / "graph.yaml", "--quantize=4", "--save", tmp_path / "run/small.yaml"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "8 bits (gives an output): table.weight" in done.stderr
    text = (tmp_path / "run/small.yaml").read_text()
    assert text == (tmp_path / "python/small.yaml").read_text()
    assert text.startswith("format: 2\n")


@pytest.mark.parametrize("bits", [0, 5, 16, "4"])
def test_other_bits_are_refused(bits):
    with pytest.raises(ValueError, match="bits to be 4 or 8"):
        ol.runtime.quantize(ol.runtime.Graph(), bits)
