"""The settings around an export or an import, and its examples, never change a result silently."""

import contextlib
import signal
import threading
import time

import pytest
import torch
from torch import nn
from torch._subclasses import FakeTensorMode
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

import oploom as ol
from oploom.runtime._importer.isolation import run_isolated
from tests.runtime.python.programs import assert_matches, export, imported, saved_and_loaded


@contextlib.contextmanager
def default_dtype(dtype):
    torch.set_default_dtype(dtype)
    try:
        yield
    finally:
        torch.set_default_dtype(torch.float32)


class SinesAreCosines(TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs=None):
        swapped = {torch.ops.aten.sin.default: torch.ops.aten.cos.default}
        return swapped.get(function, function)(*args, **kwargs or {})


class NoOps(TorchDispatchMode):
    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        raise AssertionError(f"{function} ran under the caller's mode")


class Sensitive(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(4, 4)

    def forward(self, x):
        return self.linear(x).sin(), torch.ones(3) / 3, torch.arange(3) / 7


MODES = {
    "autocast": lambda: torch.autocast("cpu"),
    "inference mode": torch.inference_mode,
    "no_grad": torch.no_grad,
    "default device": lambda: torch.device("meta"),
    "default dtype": lambda: default_dtype(torch.float64),
    "fake tensors": FakeTensorMode,
    "function mode": SinesAreCosines,
    "dispatch mode": NoOps,
}


@pytest.mark.parametrize("name", MODES)
def test_a_mode_around_the_import_has_no_effect(name):
    model, x = Sensitive(), torch.randn(2, 4)
    program = export(model, x)
    with MODES[name]():
        ambient = torch.get_default_dtype()
        module = ol.runtime.from_torch(program)
        assert torch.get_default_dtype() == ambient
    assert_matches(module(x), model(x))


def test_the_default_dtype_is_that_of_the_export():
    function, x = lambda x: x + torch.ones(3) / 3, torch.ones(3)
    with default_dtype(torch.float64):
        program, expected = export(function, x), function(x)
    assert_matches(ol.runtime.from_torch(program)(x), expected, tolerance=1e-15)


def test_autocast_in_the_model_is_imported():
    def function(x):
        with torch.no_grad(), torch.autocast("cpu"):
            narrow = x @ x
            with torch.autocast("cpu", enabled=False):
                wide = x @ x
        return narrow, wide, x @ x

    x = torch.arange(4.0).view(2, 2)
    assert_matches(imported(function, x)(x), function(x))


def test_autocast_around_the_export_is_refused():
    with torch.autocast("cpu"), pytest.raises(NotImplementedError, match="autocast was on around"):
        imported(nn.Linear(4, 4), torch.ones(4))


def test_ctrl_c_stops_an_import():
    stopped = []

    def work():
        deadline = time.monotonic() + 60
        try:
            time.sleep(0.1)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            while time.monotonic() < deadline:
                time.sleep(0.01)
        except KeyboardInterrupt:
            stopped.append(True)

    # A shell starts a background job with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            run_isolated(work)
    finally:
        signal.signal(signal.SIGINT, before)
    assert stopped


@pytest.mark.parametrize("prepare", [lambda program: program, saved_and_loaded])
def test_one_example_for_two_inputs_is_refused(prepare):
    x = torch.ones(2)
    with pytest.raises(NotImplementedError, match=r"each of inputs_0 and inputs_1 .*clone\(\)"):
        ol.runtime.from_torch(prepare(export(lambda a, b: a - 2 * b, x, x)))


def test_a_weight_as_an_example_is_refused():
    model = nn.Linear(2, 2)
    with pytest.raises(NotImplementedError, match="each of input and the weight bias"):
        imported(model, model.bias)


def test_examples_may_be_views_of_one_tensor():
    function, x = lambda a, b, c: a - 2 * b + 3 * c, torch.ones(2, 2)
    module = imported(function, x, x.view(2, 2), x[1])
    inputs = torch.randn(2, 2), torch.randn(2, 2), torch.randn(2)
    assert_matches(module(*inputs), function(*inputs))


IN_TRAINING = {
    "rrelu": nn.RReLU,
    "alpha dropout": nn.AlphaDropout,
}


@pytest.mark.parametrize("name", IN_TRAINING)
def test_a_layer_that_a_graph_cannot_train_is_told_to_call_eval(name):
    model, x = IN_TRAINING[name](), torch.randn(2, 4, 4)
    with pytest.raises(NotImplementedError, match=r"training mode: call eval\(\)"):
        imported(model, x)
    assert_matches(imported(model.eval(), x)(x), model(x))


def test_training_mode_that_changes_nothing_is_imported():
    model = nn.Sequential(nn.Dropout(0), nn.BatchNorm1d(4, track_running_stats=False))
    x = torch.randn(5, 4)
    assert_matches(imported(model, x)(x), model(x))
