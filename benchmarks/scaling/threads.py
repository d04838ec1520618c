"""Every op on more threads: that small calls lose nothing, and that large ones are shared out."""

import re
import statistics
import timeit
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from codegen.schema import read_schema

from ..sweep.cases import Case, Point
from ..sweep.discovery import cases_of
from ..sweep.worker import Worker

SCHEMA = Path(__file__).parents[2] / "ops.yaml"
SLOWER = 1.1
MANY_THREADS = 64
ENOUGH_SHARES = 16


def report_small(rows: re.Pattern[str]) -> list[str]:
    worker = Worker("oploom", 2)
    sizes = ("small", "2K", "8K", "32K", "medium")
    ratios = {}
    for case, call in _calls(
        worker, [Point(each, "dense", "long", "float32") for each in sizes], rows
    ):
        # A loss is timed again, since one pause of the machine can cause it.
        for _ in range(3):
            one, two = (_best_time(worker, call, threads) for threads in (1, 2))
            ratios[str(case)] = two / one
            if two / one <= SLOWER:
                break
    losses = sorted((ratio, case) for case, ratio in ratios.items() if ratio > SLOWER)
    return [
        f"{len(losses)} of {len(ratios)} small calls take over {SLOWER}x as long on two threads.",
        *(f"- {case}: {ratio:.2f}x" for ratio, case in reversed(losses)),
    ]


def report_wide(rows: re.Pattern[str]) -> list[str]:
    """All threads' CPU time over the busiest one's bounds the gain from as many cores."""
    worker = Worker("oploom", MANY_THREADS)
    points = [Point("8M", "dense", inner, "float32") for inner in ("short", "wide")]
    shares = {}
    for case, call in _calls(worker, points, rows):
        before = _thread_times()
        call()
        spent = [time - before.get(thread, 0) for thread, time in _thread_times().items()]
        shares[str(case)] = sum(spent) / max(*spent, 1)
    few = sorted((count, case) for case, count in shares.items() if count < ENOUGH_SHARES)
    return [
        f"On {MANY_THREADS} threads, the median of {len(shares)} calls falls into "
        f"{statistics.median(shares.values()):.0f} equal shares, and {len(few)} into under "
        f"{ENOUGH_SHARES}.",
        *(f"- {case}: {count:.1f}" for count, case in few),
    ]


def _calls(
    worker: Worker, points: list[Point], rows: re.Pattern[str]
) -> Iterator[tuple[Case, Callable[[], Any]]]:
    """Each has run once."""
    for op in read_schema(SCHEMA):
        if op.kind == "view":
            continue
        for case in cases_of(op, points, worker.first_accepted):
            if not rows.search(str(case)) or case.largest_operand() > case.point.extents()["N"]:
                continue
            call = worker.call_for(case)
            with suppress(TypeError):  # The op has no float32.
                call()
                yield case, call


def _best_time(worker: Worker, call: Callable[[], Any], threads: int) -> float:
    worker.module.set_num_threads(threads)
    count = max(1, int(0.0003 / timeit.timeit(call, number=1)))
    return min(timeit.repeat(call, number=count, repeat=6)) / count


def _thread_times() -> dict[str, int]:
    """Nanoseconds on a core."""
    return {
        task.name: int((task / "schedstat").read_text(encoding="ascii").split()[0])
        for task in Path("/proc/self/task").iterdir()
    }
