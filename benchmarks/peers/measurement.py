"""Gives each library a process, checks their results against each other, and times them in turn."""

import multiprocessing
import statistics
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Concatenate, ParamSpec, TypeVar

from . import worker
from .digest import Digest
from .worker import Worker
from .workload import LIBRARIES, Workload

TURN_SECONDS = 0.025

Params = ParamSpec("Params")
Result = TypeVar("Result")


class WrongResultError(Exception):
    pass


@dataclass(frozen=True)
class Row:
    table: str
    name: str
    form: str  # "allocating" or "out=".
    seconds: dict[str, float]  # The median of each library that has the workload.
    bytes_moved: int
    limit: float | None = None  # The CPU's seconds to move those bytes.

    @property
    def ratio(self) -> float:
        """How many times faster oploom is than the faster peer."""
        peers = [seconds for library, seconds in self.seconds.items() if library != "oploom"]
        return min(peers) / self.seconds["oploom"]


class Process:
    def __init__(self, pool: ProcessPoolExecutor) -> None:
        self._pool = pool

    def run(
        self,
        method: Callable[Concatenate[Worker, Params], Result],
        *args: Params.args,
        **kwargs: Params.kwargs,
    ) -> Result:
        result: Result = self._pool.submit(worker.call, method, *args, **kwargs).result()
        return result


@contextmanager
def start_processes(device: str, threads: int) -> Iterator[dict[str, Process]]:
    libraries = [name for name in LIBRARIES if device == "cpu" or name != "NumPy"]
    context = multiprocessing.get_context("spawn")
    with ExitStack() as stack:
        pools = {name: stack.enter_context(ProcessPoolExecutor(1, context)) for name in libraries}
        starts = [pool.submit(worker.start, name, device, threads) for name, pool in pools.items()]
        for start in starts:
            start.result()
        yield {name: Process(pool) for name, pool in pools.items()}


def measure(
    processes: dict[str, Process],
    table: str,
    workload: Workload,
    rounds: int,
    with_limit: bool = False,
) -> Iterator[Row]:
    entrants = {name: each for name, each in processes.items() if workload.expression(name, False)}
    for with_out in (False, True) if workload.has_out else (False,):
        form = "out=" if with_out else "allocating"
        prepared = {
            name: process.run(Worker.prepare, workload, with_out)
            for name, process in entrants.items()
        }
        reference, bytes_moved = prepared["PyTorch"]
        for name, (digests, _) in prepared.items():
            if len(digests) != len(reference) or not all(map(Digest.matches, digests, reference)):
                raise WrongResultError(f"{workload.name}, {form}: {name} and PyTorch disagree")

        times: dict[str, list[float]] = {name: [] for name in entrants}
        limits: list[float] = []
        for _ in range(rounds):
            if with_limit:
                limits.append(entrants["oploom"].run(Worker.time_limit))
            for name, process in entrants.items():
                times[name] += process.run(Worker.take_turn, TURN_SECONDS)
        medians = {name: statistics.median(each) for name, each in times.items()}
        limit = statistics.median(limits) if limits else None
        yield Row(table, workload.name, form, medians, bytes_moved, limit)
