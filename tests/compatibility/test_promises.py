import pickle
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

import oploom as ol

from . import surface

FORMAT_1 = Path(__file__).with_name("format_1")
FORMAT_2 = Path(__file__).with_name("format_2")


def test_nothing_has_left_the_public_surface():
    listed = surface.listed()
    sorts = {line.partition(" ")[0] for line in listed}
    assert sorts >= {"op", "node", "header", "c++", "python", "command", "schema", "cmake"}
    assert not sorted(listed - surface.current())


def test_the_manual_shows_every_listed_name() -> None:
    assert not sorted(surface.listed() - surface.shown(surface.listed()))


def test_a_name_that_the_manual_does_not_show_is_not_listed() -> None:
    shown = {"c++ oploom::Tensor::size(int64_t)", "python oploom.Tensor.__add__"}
    hidden = {"c++ oploom::Error::add_context(std::string)", "python oploom.sum(no_such_keyword=)"}
    assert surface.shown(shown | hidden) == shown


@pytest.mark.parametrize("case", ["short", "long"])
def test_a_model_saved_in_format_1_gives_what_pytorch_did(case):
    stored = load_file(FORMAT_1 / "cases.safetensors")
    outputs = ol.runtime.load(FORMAT_1 / "graph.yaml")(stored[f"{case}.ids"])
    assert len(outputs) == 3
    for i, output in enumerate(outputs):
        expected = stored[f"{case}.output{i}"]
        np.testing.assert_allclose(np.from_dlpack(output), expected, 1e-5, 1e-6, strict=True)


@pytest.mark.parametrize("is_pickled", [False, True])
def test_a_session_saved_with_format_2_goes_on(is_pickled):
    if is_pickled:
        session = pickle.loads((FORMAT_2 / "session.pickle").read_bytes())
    else:
        session = ol.runtime.load(FORMAT_2 / "graph.yaml").session()
        session.load_state(FORMAT_2 / "state.safetensors")
    # The model writes each input to the next row of its cache, and sums the rows so far.
    assert session(ol.arange(8.0, 12.0)[None])[0][:, 1].tolist() == [0, 1, 6, 15, 15, 15]
    session.reset()
    assert session.state["0.length"].tolist() == [1]


def test_a_model_saved_with_its_parameters_still_trains():
    # A Linear(2, 1) of ones with a frozen bias, whose output is summed.
    graph = ol.runtime.load_graph(FORMAT_2 / "parameters/graph.yaml")
    session = ol.runtime.Module(ol.runtime.with_optimizer(graph, "sgd", lr=0.5)).session()
    assert session(ol.tensor([[1.0, 4.0]]))[0].item() == 6
    assert session.state["layer.weight"].tolist() == [[0.5, -1]]
    assert "layer.bias" not in session.state


def test_a_tensor_pickled_by_the_first_release_opens():
    tensors = pickle.loads((FORMAT_1 / "tensors.pickle").read_bytes())
    assert len(tensors) == 10
    for name, tensor in tensors.items():
        assert tensor.dtype == getattr(ol, name)
        assert tensor.tolist() == (
            [[False, True], [True, True]] if name == "bool" else [[0, 2], [1, 3]]
        )


@pytest.mark.parametrize("module", surface.public_modules(), ids=lambda module: module.__name__)
def test_a_public_module_defines_no_name_that_is_neither_listed_nor_private(module):
    defined = {
        name
        for name, value in vars(module).items()
        if getattr(value, "__module__", None) == module.__name__ and not name.startswith("_")
    }
    assert defined <= set(getattr(module, "__all__", ()))
