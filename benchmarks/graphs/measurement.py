"""Gives each engine a process, checks its results against eager's, and times them in turn."""

import functools
import multiprocessing
import statistics
import time
import timeit
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import numpy as np
import torch

from benchmarks.peers.digest import Digest
from benchmarks.peers.measurement import WrongResultError

from .engines import EAGER, ENGINES, OURS, Runner, prepare
from .models import MODELS

TURN_SECONDS = 0.05
# Fast runs are timed in batches at least this long.
BATCH_SECONDS = 0.002


@dataclass(frozen=True)
class Row:
    model: str
    seconds: dict[str, float]  # The median of each engine that runs the model.
    failures: dict[str, str]  # Why each of the others does not.
    memory: dict[str, int]  # oploom's, in bytes.


@contextmanager
def start_processes() -> Iterator[dict[str, ProcessPoolExecutor]]:
    context = multiprocessing.get_context("spawn")
    with ExitStack() as stack:
        yield {name: stack.enter_context(ProcessPoolExecutor(1, context)) for name in ENGINES}


def measure(processes: dict[str, ProcessPoolExecutor], model: str, rounds: int) -> Row:
    first_runs = {name: pool.submit(_first_run, name, model) for name, pool in processes.items()}
    outcomes = {name: run.result() for name, run in first_runs.items()}
    failures = {name: each for name, each in outcomes.items() if isinstance(each, str)}
    results = {name: each for name, each in outcomes.items() if not isinstance(each, str)}
    for name in wrong_peers(model, {name: digests for name, (digests, _) in results.items()}):
        failures[name] = "its results differ from eager PyTorch's"

    times: dict[str, list[float]] = {name: [] for name in results if name not in failures}
    for _ in range(rounds):
        for name in times:
            times[name] += processes[name].submit(_take_turn, name, model).result()
    medians = {name: statistics.median(each) for name, each in times.items()}
    return Row(model, medians, failures, results[OURS][1])


def wrong_peers(model: str, results: dict[str, list[Digest]]) -> list[str]:
    """A wrong result of oploom's own ends the run."""
    expected = results[EAGER]
    wrong = [
        name
        for name, digests in results.items()
        if len(digests) != len(expected) or not all(map(Digest.matches, digests, expected))
    ]
    if OURS in wrong:
        raise WrongResultError(f"{model}: {OURS} and eager PyTorch disagree")
    return wrong


# The rest runs in the engines' processes.


@functools.cache
def _runner(engine: str, model: str) -> Runner:
    return prepare(engine, *MODELS[model]())


def _first_run(engine: str, model: str) -> tuple[list[Digest], dict[str, int]] | str:
    """The results and the memory figures, or why a peer cannot run the model."""
    try:
        runner = _runner(engine, model)
        with torch.inference_mode():
            result = runner.function(*runner.arguments)
    except Exception as error:
        if engine in (OURS, EAGER):
            raise
        return f"{type(error).__name__}: {error}".splitlines()[0]
    outputs = result if isinstance(result, tuple | list) else [result]
    return [Digest.of(np.from_dlpack(output)) for output in outputs], runner.memory


def _take_turn(engine: str, model: str) -> list[float]:
    """Seconds per run, for each of the batches that fit in a turn; at least one."""
    runner = _runner(engine, model)
    names = {"function": runner.function, "arguments": tuple(runner.arguments)}
    timer = timeit.Timer("function(*arguments)", globals=names)
    times: list[float] = []
    with torch.inference_mode():
        timer.timeit(1)  # The other engines have had the caches.
        batch, deadline = 1, time.perf_counter() + TURN_SECONDS
        while not times or time.perf_counter() < deadline:
            elapsed = timer.timeit(batch)
            if elapsed < BATCH_SECONDS:
                batch *= 2
            else:
                times.append(elapsed / batch)
    return times
