"""Each headline workload at its size and at ten times that."""

import itertools
import re
import timeit
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..peers.digest import Digest
from ..peers.limit import Limit
from ..peers.measurement import WrongResultError
from ..peers.report import duration
from ..peers.tables import headline
from ..peers.worker import wait_until_idle
from ..peers.workload import Array, Inputs, Workload

FACTOR = 10


@dataclass(frozen=True)
class Cost:
    seconds: float
    limit: float
    scratch_bytes: int  # At the peak, beyond the inputs and the results.


def report(rows: re.Pattern[str]) -> list[str]:
    workloads = [workload for workload in headline() if rows.search(workload.name)]
    lines = [
        "| Workload | Time | At 10x | Growth | Growth of the limit | Scratch | At 10x |",
        "|---|--:|--:|--:|--:|--:|--:|",
    ]
    for inputs, sharing in itertools.groupby(workloads, lambda workload: workload.inputs):
        group = list(sharing)
        usual, tenfold = (_measure(group, each) for each in (inputs, _enlarged(inputs)))
        for workload, one, ten in zip(group, usual, tenfold, strict=True):
            cells = [duration(one.seconds), duration(ten.seconds)]
            cells += [f"{ten.seconds / one.seconds:.1f}x", f"{ten.limit / one.limit:.1f}x"]
            cells += [f"{each.scratch_bytes / 1e6:.1f} MB" for each in (one, ten)]
            lines.append(f"| {workload.name} | {' | '.join(cells)} |")
    return lines


def _enlarged(inputs: Inputs) -> Inputs:
    """An array grows along its first dim, and a list gets longer."""
    return {
        name: replace(spec, shape=(spec.shape[0] * FACTOR, *spec.shape[1:]))
        if isinstance(spec, Array)
        else spec * FACTOR
        for name, spec in inputs.items()
    }


def _measure(workloads: list[Workload], inputs: Inputs) -> list[Cost]:
    # Here, so that the processes of the other tables do not load them first.
    import torch

    import oploom

    arrays = {
        name: spec.make(name) if isinstance(spec, Array) else [each.make(name) for each in spec]
        for name, spec in inputs.items()
    }

    def names_for(library: Any) -> dict[str, Any]:
        load = library.from_dlpack
        return {"t": library} | {
            name: list(map(load, value)) if isinstance(value, list) else load(value)
            for name, value in arrays.items()
        }

    ours, theirs = names_for(oploom), names_for(torch)
    first = next(iter(arrays.values()))
    source = (np.concatenate(first, None) if isinstance(first, list) else first).ravel()
    costs = []
    for workload in workloads:
        oploom.empty_cache()
        before = _reset_peak_memory()
        results = _arrays(eval(workload.code, ours))
        written = sum(result.nbytes for result in results)
        scratch = max(_memory("VmHWM") - before - written, 0)
        expected = _arrays(eval(workload.expression("PyTorch", False), theirs))
        if not all(map(Digest.matches, map(Digest.of, results), map(Digest.of, expected))):
            raise WrongResultError(f"{workload.name}: oploom and PyTorch disagree")
        del results, expected
        wait_until_idle()

        timer = timeit.Timer(workload.code, globals=ours)
        count = max(1, int(0.01 / timer.timeit(1)))
        limit = Limit(source.view(np.uint8), written, oploom.get_num_threads())
        turns = [(min(timer.repeat(2, count)) / count, limit.seconds()) for _ in range(2)]
        costs.append(Cost(min(turn[0] for turn in turns), min(turn[1] for turn in turns), scratch))
    return costs


def _arrays(result: Any) -> list[Any]:
    results = result if isinstance(result, tuple | list) else [result]
    return [np.from_dlpack(each) for each in results]


def _reset_peak_memory() -> int:
    Path("/proc/self/clear_refs").write_text("5", encoding="ascii")
    return _memory("VmRSS")


def _memory(field: str) -> int:
    status = Path("/proc/self/status").read_text(encoding="utf-8")
    return int(status.partition(f"{field}:")[2].split()[0]) * 1024
