"""Gives each engine a process, checks that their losses agree, and times them in turn."""

import statistics
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.models.measurement import in_new_process, new_process
from benchmarks.peers.measurement import WrongResultError

from . import worker

TOLERANCE = 1e-3


@dataclass(frozen=True)
class Row:
    model: str
    seconds: dict[str, float]  # The median of each engine.
    peak_bytes: dict[str, int]


def check_losses(name: str, ours: list[float], theirs: list[float]) -> None:
    if not np.allclose(ours, theirs, rtol=TOLERANCE, atol=0):
        raise WrongResultError(f"{name}: oploom's losses are {ours}, and PyTorch's {theirs}")


def measure(name: str, threads: int, rounds: int) -> Row:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        in_new_process(worker.export, name, folder)
        processes = {engine: stack.enter_context(new_process()) for engine in worker.ENGINES}
        starts = {
            engine: process.submit(worker.start, engine, name, folder, threads).result()
            for engine, process in processes.items()
        }
        check_losses(name, starts["oploom"].losses, starts["PyTorch"].losses)
        times: dict[str, list[float]] = {engine: [] for engine in processes}
        for _ in range(rounds):
            for engine, process in processes.items():
                times[engine] += process.submit(worker.take_turn).result()
    return Row(
        name,
        {engine: statistics.median(each) for engine, each in times.items()},
        {engine: each.peak_bytes for engine, each in starts.items()},
    )
