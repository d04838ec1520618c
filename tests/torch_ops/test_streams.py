"""Where a registered op runs on CUDA. Stand-ins take the place of both libraries' CUDA calls."""

import contextlib
from types import SimpleNamespace

import pytest
import torch
from torch._subclasses import FakeTensorMode

import oploom as ol
from oploom import _schemas
from oploom._torch import kernels
from oploom._torch.signatures import Form


@pytest.fixture
def cuda(monkeypatch):
    """Two devices, of which the second is current. PyTorch's stream on device i is 100 + i."""
    state = SimpleNamespace(device=1, capturing=False, streams={0: 0, 1: 0}, calls=[])

    @contextlib.contextmanager
    def device(wanted):
        before, state.device = state.device, wanted.index
        yield
        state.device = before

    def from_dlpack(tensor):
        assert tensor.device.index == state.device, "PyTorch exports only from the current device"
        return state.streams[state.device]

    def current_stream(device):
        return SimpleNamespace(cuda_stream=100 + device.index, device_index=device.index)

    def set_stream(handle, device):
        state.streams[device.index] = handle

    monkeypatch.setattr(torch.cuda, "device", device)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: state.device)
    monkeypatch.setattr(torch.cuda, "current_stream", current_stream)
    monkeypatch.setattr(torch.cuda, "is_current_stream_capturing", lambda: state.capturing)
    monkeypatch.setattr(ol, "from_dlpack", from_dlpack)
    monkeypatch.setattr(ol._C, "cuda_get_stream", lambda device: state.streams[device.index])
    monkeypatch.setattr(ol._C, "cuda_set_stream", set_stream)
    return state


def on(device):
    with FakeTensorMode():
        return torch.empty(3, device=device)


def run(cuda, name, form, *args, **kwargs):
    """The arguments that the op got, with its stream for each tensor, and the streams set then."""
    registered = kernels.Kernels("streams", _schemas.find(name), form, register=None)
    registered._function = lambda **given: cuda.calls.append((given, dict(cuda.streams)))
    registered.run(*args, **kwargs)
    assert (cuda.device, cuda.streams) == (1, {0: 0, 1: 0})
    return cuda.calls.pop()


def test_a_write_runs_on_the_current_stream_of_its_own_device(cuda):
    given, streams = run(cuda, "cumsum", Form.IN_PLACE, on("cuda:0"), 0)
    assert (given, streams) == ({"self": 100, "dim": 0}, {0: 100, 1: 0})
    given, streams = run(cuda, "cat", Form.OUT, [on("cuda:1")] * 2, out=on("cuda:1"))
    assert (given, streams) == ({"tensors": [101, 101], "out": 101}, {0: 0, 1: 101})


def test_a_copy_between_devices_follows_both_streams(cuda):
    given, streams = run(cuda, "copy", Form.IN_PLACE, on("cuda:0"), on("cuda:1"))
    assert (given, streams) == ({"self": 100, "src": 101}, {0: 100, 1: 101})


def test_a_bare_cuda_is_the_current_device(cuda):
    given, _ = run(cuda, "ones", Form.OUT, [3], device=torch.device("cuda"), out=on("cuda:1"))
    assert given["device"] == "cuda:1"


def test_a_capture_is_refused(cuda):
    cuda.capturing = True
    with pytest.raises(RuntimeError, match="cumsum cannot be captured in a CUDA graph"):
        run(cuda, "cumsum", Form.IN_PLACE, on("cuda:0"), 0)


def test_every_form_tells_the_compiler_to_keep_it_out_of_cuda_graphs():
    ops = ol.register_with_torch("cumsum", namespace="streams")
    for op in (ops.cumsum.default, ops.cumsum.out, ops.cumsum_.default):
        assert torch.Tag.cudagraph_unsafe in op.tags
