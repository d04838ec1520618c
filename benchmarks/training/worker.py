"""What runs in each engine's own process, which trains one model."""

import ctypes
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import oploom as ol
from benchmarks.peers.worker import wait_until_idle

FIRST_STEPS = 5
TURN_SECONDS = 0.3

Step = Callable[[], float]
_step: Step


@dataclass(frozen=True)
class Start:
    losses: list[float]
    peak_bytes: int  # How far the process grew, from before it had the model.


def export(name: str, folder: Path) -> None:
    import torch

    from .models import make

    model, batch = make(name)
    module = ol.runtime.from_torch(torch.export.export(model, batch))
    ol.runtime.with_optimizer(module, "adamw").save(folder / "graph.yaml")
    np.savez(folder / "batch.npz", *(each.numpy() for each in batch))


def _oploom(_name: str, folder: Path, threads: int) -> Callable[[], Step]:
    ol.set_num_threads(threads)

    def load() -> Step:
        session = ol.runtime.load(folder / "graph.yaml").session()
        batch = [ol.from_dlpack(each) for each in np.load(folder / "batch.npz").values()]
        return lambda: float(session(*batch)[0])

    return load


def _pytorch(name: str, _folder: Path, threads: int) -> Callable[[], Step]:
    import torch

    from .models import make

    torch.set_num_threads(threads)
    # An optimiser's first use imports 100 MB of Python, which is no cost of training.
    torch.optim.AdamW([torch.zeros(1)], fused=True).step()

    def load() -> Step:
        model, batch = make(name)
        optimizer = torch.optim.AdamW(model.parameters(), fused=True)

        def step() -> float:
            optimizer.zero_grad()
            loss = model(*batch)
            loss.backward()
            optimizer.step()
            return float(loss.detach())

        return step

    return load


ENGINES = {"oploom": _oploom, "PyTorch": _pytorch}


def _status_bytes(field: str) -> int:
    status = Path("/proc/self/status").read_text(encoding="utf-8")
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", status)[0])


def start(engine: str, name: str, folder: Path, threads: int) -> Start:
    global _step
    load = ENGINES[engine](name, folder, threads)
    ctypes.CDLL(None).malloc_trim(0)  # Or what the imports freed would hide the first megabytes.
    Path("/proc/self/clear_refs").write_text("5", encoding="utf-8")  # Resets the peak.
    # Pages of the library that are touched for the first time do not count.
    before, code_before = _status_bytes("VmRSS"), _status_bytes("RssFile")
    _step = load()
    losses = [_step() for _ in range(FIRST_STEPS)]
    code = _status_bytes("RssFile") - code_before
    wait_until_idle()
    return Start(losses, _status_bytes("VmHWM") - before - code)


def take_turn() -> list[float]:
    """The seconds of each step that fits in a turn."""
    _step()  # The other engine has had the caches.
    times: list[float] = []
    while sum(times) < TURN_SECONDS:
        began = time.perf_counter()
        _step()
        times.append(time.perf_counter() - began)
    wait_until_idle()
    return times
