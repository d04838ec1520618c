"""Gives each engine a new process for each model, checks its result, and times them in turn."""

import json
import multiprocessing
import statistics
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TypeVar

from benchmarks.peers.measurement import WrongResultError

from . import worker
from .catalogue import Model
from .engines import ENGINES, OURS

Result = TypeVar("Result")


@dataclass(frozen=True)
class Row:
    model: str
    flops: int
    weight_bytes: int
    arena_bytes: int
    seconds: dict[str, float]  # The median of each engine.
    starts: dict[str, worker.Start]

    @property
    def ratio(self) -> float:
        """How many times faster oploom is than the fastest peer."""
        return min(each for name, each in self.seconds.items() if name != OURS) / self.seconds[OURS]


def new_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def in_new_process(function: Callable[..., Result], *args: object) -> Result:
    with new_process() as process:
        return process.submit(function, *args).result()


def _export(model: Model) -> None:
    from .exports import export  # Only the process that exports should hold PyTorch.

    export(model)


def prepare(model: Model) -> None:
    if not (model.folder / "facts.json").exists():
        in_new_process(_export, model)


def _start(process: Executor, engine: str, model: Model, threads: int) -> worker.Start:
    # So that no engine is the one to read the files from the disk, or to be the first to touch
    # memory that a virtual machine has given back to its host.
    held = [path.read_bytes() for path in model.folder.iterdir()]
    del held
    return process.submit(worker.start, engine, model, threads).result()


def measure(model: Model, threads: int, rounds: int) -> Row:
    with ExitStack() as stack:
        processes = {name: stack.enter_context(new_process()) for name in ENGINES}
        starts = {name: _start(each, name, model, threads) for name, each in processes.items()}
        for name, start in starts.items():
            if not start.is_right:
                raise WrongResultError(f"{model.name}: {name} and eager PyTorch disagree")
        times: dict[str, list[float]] = {name: [] for name in processes}
        for _ in range(rounds):
            for name, process in processes.items():
                times[name] += process.submit(worker.take_turn).result()
        arena_bytes = processes[OURS].submit(worker.arena_bytes, model).result()
    facts = json.loads((model.folder / "facts.json").read_text(encoding="utf-8"))
    medians = {name: statistics.median(each) for name, each in times.items()}
    return Row(model.name, facts["flops"], facts["weight_bytes"], arena_bytes, medians, starts)
