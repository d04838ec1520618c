"""State: imported buffers, sessions from Python, and their files."""

import copy
import pickle
import subprocess

import numpy as np
import pytest
import torch
from torch import nn
from torch.export import Dim

import oploom as ol
from tests.runtime.python.programs import assert_matches, export, imported
from tests.runtime.python.test_pretrained_models import RUN

CAPACITY = 4096


class Writes(nn.Module):
    """Calls `write(cache, places, x)` with the next places of its cache."""

    def __init__(self, write):
        super().__init__()
        self.write = write
        self.cache = nn.Buffer(torch.zeros(2, CAPACITY, 8))
        self.length = nn.Buffer(torch.tensor(3), persistent=False)

    def forward(self, x):
        self.write(self.cache, self.length + torch.arange(x.shape[0]), x)
        self.length += x.shape[0]
        return self.cache[:, :16].sum(0)


def assign(cache, places, x):
    cache[:, places] = x


def assign_to_layers(cache, places, x):
    cache[0, places] = x
    cache[1][places] = cache[0][places] * 2


def assign_to_slice(cache, places, x):
    start = places[0].item()
    torch._check(start >= 0)
    torch._check(start + x.shape[0] <= CAPACITY)
    # If copy_ broadcasts, PyTorch 2.11 takes the length to be that of the first dim.
    cache.narrow(1, start, x.shape[0]).copy_(x.expand(2, -1, -1))


WRITES = {
    "index_put": assign,
    "layers": assign_to_layers,
    "narrow": assign_to_slice,
    "index_copy": lambda cache, places, x: cache[1].index_copy_(0, places, x),
    "index_add": lambda cache, places, x: cache.index_add_(1, places, x.expand(2, -1, -1)),
    "scatter": lambda cache, places, x: cache[0].scatter_(0, places[:, None].expand_as(x), x),
}


def cached(write=assign):
    model = Writes(write)
    return model, imported(model, torch.randn(2, 8), dynamic=[{0: Dim("n", max=64)}])


@pytest.mark.parametrize("name", WRITES)
def test_a_scatter_into_a_buffer_runs_in_place(name):
    model, module = cached(WRITES[name])
    session = module.session()
    for count in (3, 1, 2):
        x = torch.randn(count, 8)
        assert_matches(session(x), model(x))
    assert_matches(tuple(session.state.values()), [model.cache, model.length])
    assert module.benchmark(x, runs=1).intermediate_bytes < CAPACITY


def test_state_has_pytorchs_names_and_stored_values():
    class Average(nn.Module):
        def __init__(self):
            super().__init__()
            self.mean, self.unwritten = nn.Buffer(torch.randn(3)), nn.Buffer(torch.randn(3))

        def forward(self, x):
            before = self.mean.clone()
            self.mean.mul_(0.5).add_(x)
            return before + self.unwritten

    model = nn.Sequential(Average(), Average())
    session = imported(model, torch.ones(3)).session()
    assert list(session.state) == ["0.mean", "1.mean"]
    inputs = torch.randn(3, 3)
    outputs = [session(x) for x in inputs]
    for x, output in zip(inputs, outputs, strict=True):
        assert_matches(output, model(x))


def test_a_slice_from_a_number_in_the_state():
    class Rest(nn.Module):
        def __init__(self):
            super().__init__()
            self.start = nn.Buffer(torch.tensor(0))

        def forward(self, x):
            self.start += 1
            return x[self.start.item() :].sum()

    session = imported(Rest(), torch.ones(5)).session()
    assert [session(torch.ones(5))[0].item() for _ in range(3)] == [4, 3, 2]


def test_a_write_that_another_buffer_would_see_is_refused():
    class Shared(nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("whole", torch.zeros(4))
            self.register_buffer("part", self.whole[:2])

        def forward(self, x):
            self.whole.add_(x)
            return self.part + 1

    with pytest.raises(NotImplementedError, match="whole that does not reach part"):
        imported(Shared(), torch.ones(4))


def test_any_module_has_a_session_and_one_with_state_needs_it():
    session = imported(torch.neg, torch.ones(2)).session()
    assert (session(torch.ones(2))[0].tolist(), dict(session.state)) == ([-1, -1], {})
    with pytest.raises(TypeError, match=r"has state.*session\(\)"):
        cached()[1](torch.ones(1, 8))


def test_state_is_read_and_written():
    session = cached()[1].session()
    length = session.state["length"]
    session(torch.ones(2, 8))
    assert length.item() == 5
    length.fill_(9)
    session.state["cache"] = np.full((2, CAPACITY, 8), 2, np.float32)
    assert session(torch.zeros(1, 8))[0][:, 0].tolist() == [4] * 9 + [0] + [4] * 6
    with pytest.raises(TypeError, match="length to be int64"):
        session.state = {"cache": torch.zeros(2, CAPACITY, 8), "length": torch.tensor(1.0)}
    assert session.state["cache"].max().item() == 2


def test_state_may_be_an_input_but_not_an_output():
    session = cached(assign_to_layers)[1].session()
    cache = session.state["cache"]
    cache[0, :8] = ol.arange(8.0)[:, None]
    session(cache[0, 2:6])
    assert cache[0, :8, 0].tolist() == [0, 1, 2, 2, 3, 4, 5, 7]
    with pytest.raises(ValueError, match="overlap the session's state"):
        session(torch.ones(1, 8), out=cache[0, :16])


@pytest.mark.parametrize(
    "duplicate",
    [copy.copy, copy.deepcopy, ol.runtime.Session.copy, lambda x: pickle.loads(pickle.dumps(x))],
)
def test_a_copy_goes_on_alone(duplicate):
    session = cached()[1].session()
    session(torch.ones(2, 8))
    other = duplicate(session)
    assert other(torch.ones(1, 8))[0].sum().item() == 48
    assert (session.state["length"].item(), other.state["length"].item()) == (5, 6)
    other.reset()
    assert other.state["length"].item() == 3


def test_saved_state_loads_whole_or_not_at_all(tmp_path):
    module = cached()[1]
    session, other = module.session(), module.session()
    session(torch.ones(2, 8))
    session.save_state(tmp_path / "state.safetensors")
    other.load_state(tmp_path / "state.safetensors")
    assert other(torch.ones(1, 8))[0].sum().item() == 48
    imported(torch.neg, torch.ones(2)).session().save_state(tmp_path / "empty.safetensors")
    with pytest.raises(ValueError, match=r"empty\.safetensors.*no value for the state cache"):
        other.load_state(tmp_path / "empty.safetensors")
    assert other.state["length"].item() == 6


def test_only_a_graph_with_state_is_format_2_and_zeros_take_no_room(tmp_path):
    imported(torch.neg, torch.ones(2)).save(tmp_path / "plain.yaml")
    assert (tmp_path / "plain.yaml").read_text().startswith("format: 1\n")
    model, module = cached()
    module.save(path := tmp_path / "graph.yaml")
    assert path.read_text().startswith("format: 2\n")
    assert sum(each.stat().st_size for each in tmp_path.glob("*.safetensors")) < 1000
    x = torch.randn(2, 8)
    assert_matches(ol.runtime.load(path).session()(x), model(x))
    subprocess.run([RUN, path, "--benchmark", "--runs=600"], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format: 2", "format: 1", "'state' needs 'format: 2'"),
        ("next: ", "next: no_", "undefined value 'no_"),
        ("dtype: int64", "dtype: int32", r"to be int32\[\], but it is int64\[\]"),
        (f"[2, {CAPACITY}, 8]", f"[{CAPACITY}, 8]", r"but it is float32\[1, 1, 1\]"),
        ("{name: length,", "{name: length, key: cache,", "two variables are called 'cache'"),
    ],
)
def test_wrong_state_in_a_file_is_named_with_its_line(tmp_path, old, new, message):
    cached()[1].save(path := tmp_path / "graph.yaml")
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(ValueError, match=rf"graph\.yaml:\d+: .*{message}"):
        ol.runtime.load(path)


def test_a_buffer_that_grows_points_to_from_transformers():
    class Grows(nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("seen", torch.zeros(1))

        def forward(self, x):
            self.seen = torch.cat([self.seen, x])
            return self.seen.sum()

    with pytest.raises(NotImplementedError, match=r"(?s)unlike seen.*from_transformers"):
        ol.runtime.from_torch(export(Grows(), torch.ones(2)))
