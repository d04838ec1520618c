"""Each headline workload at its size and at ten times that."""

import itertools
import re
import timeit
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..peers.digest import Digest
from ..peers.measurement import WrongResultError
from ..peers.report import duration
from ..peers.tables import headline
from ..peers.workload import Array, Inputs, Workload

FACTOR = 10


def report(rows: re.Pattern[str]) -> list[str]:
    workloads = [workload for workload in headline() if rows.search(workload.name)]
    lines = [
        "| Workload | Time | At 10x | Growth | Scratch | At 10x |",
        "|---|--:|--:|--:|--:|--:|",
    ]
    for inputs, sharing in itertools.groupby(workloads, lambda workload: workload.inputs):
        group = list(sharing)
        usual, tenfold = (_measure(group, each) for each in (inputs, _enlarged(inputs)))
        for workload, (time, scratch), (longer, more) in zip(group, usual, tenfold, strict=True):
            times = f"{duration(time)} | {duration(longer)} | {longer / time:.1f}x"
            lines.append(f"| {workload.name} | {times} | {scratch:.1f} MB | {more:.1f} MB |")
    return lines


def _enlarged(inputs: Inputs) -> Inputs:
    """An array grows along its first dim, and a list gets longer."""
    return {
        name: replace(spec, shape=(spec.shape[0] * FACTOR, *spec.shape[1:]))
        if isinstance(spec, Array)
        else spec * FACTOR
        for name, spec in inputs.items()
    }


def _measure(workloads: list[Workload], inputs: Inputs) -> list[tuple[float, float]]:
    """Seconds, and the megabytes beyond the inputs and results at the peak."""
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
    scratches, times = [], []
    for workload in workloads:
        timer = timeit.Timer(workload.code, globals=ours)
        count = max(1, int(0.01 / timer.timeit(1)))
        times.append(min(timer.repeat(7, count)) / count)
        oploom.empty_cache()
        before = _reset_peak_memory()
        results = _arrays(eval(workload.code, ours))
        scratch = _memory("VmHWM") - before - sum(result.nbytes for result in results)
        scratches.append(max(scratch, 0) / 1e6)
        expected = _arrays(eval(workload.expression("PyTorch", False), theirs))
        pairs = zip(results, expected, strict=True)
        if not all(Digest.of(a).matches(Digest.of(b)) for a, b in pairs):
            raise WrongResultError(f"{workload.name}: oploom and PyTorch disagree")
        del results, expected, pairs
    return list(zip(times, scratches, strict=True))


def _arrays(result: Any) -> list[Any]:
    results = result if isinstance(result, tuple | list) else [result]
    return [np.from_dlpack(each) for each in results]


def _reset_peak_memory() -> int:
    Path("/proc/self/clear_refs").write_text("5", encoding="ascii")
    return _memory("VmRSS")


def _memory(field: str) -> int:
    status = Path("/proc/self/status").read_text(encoding="utf-8")
    return int(status.partition(f"{field}:")[2].split()[0]) * 1024
