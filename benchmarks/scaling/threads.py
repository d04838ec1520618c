"""Every op on more threads: that small calls lose nothing, and that large ones are shared out."""

import os
import re
import statistics
import threading
import time
import timeit
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from codegen.schema import read_schema

from ..sweep.cases import SIZES, Case, Point
from ..sweep.discovery import SCHEMA, cases_of
from ..sweep.worker import Worker

SLOWER = 1.1
MANY_THREADS = 64
# With few real cores, waking the threads blurs any count above this.
ENOUGH_SHARES = 8
SLOWEST_MEDIUM = 0.03
# In seconds. In a shorter call, waking a thread would pass for its share.
SHORTEST_SHARED = 0.001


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
    """A call's CPU time on one thread, over its largest share on many, bounds the gain."""
    os.environ["OMP_WAIT_POLICY"] = "passive"  # Spinning would count as work.
    worker = Worker("oploom", MANY_THREADS)
    points = [Point("8M", "dense", inner, "float32") for inner in ("short", "wide")]
    shares = {}
    for case, call in _calls(worker, points, rows):
        worker.module.set_num_threads(1)
        whole = min(timeit.repeat(call, timer=time.thread_time, number=1, repeat=2))
        worker.module.set_num_threads(MANY_THREADS)
        if whole > SHORTEST_SHARED:
            shares[str(case)] = whole / min(_largest_share(call, whole) for _ in range(2))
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
            with suppress(TypeError):  # The op has no float32.
                if case.point.size in SIZES or _is_quick_at_medium(worker, case):
                    call = worker.call_for(case)
                    call()
                    yield case, call


def _is_quick_at_medium(worker: Worker, case: Case) -> bool:
    """Attention over millions of short rows, for one, would take hours."""
    call = worker.call_for(replace(case, point=replace(case.point, size="medium")))
    return min(timeit.repeat(call, number=1, repeat=2)) < SLOWEST_MEDIUM


def _best_time(worker: Worker, call: Callable[[], Any], threads: int) -> float:
    worker.module.set_num_threads(threads)
    count = max(1, int(0.0003 / timeit.timeit(call, number=1)))
    return min(timeit.repeat(call, number=count, repeat=6)) / count


def _largest_share(call: Callable[[], Any], whole: float) -> float:
    """The caller's own clock also counts waking the others, so its share is what they left."""
    before = _other_threads_seconds()
    call()
    spent = [now - before.get(thread, 0) for thread, now in _other_threads_seconds().items()]
    return max(*spent, whole - sum(spent), whole / MANY_THREADS)


def _other_threads_seconds() -> dict[str, float]:
    return {
        task.name: int((task / "schedstat").read_text(encoding="ascii").split()[0]) / 1e9
        for task in Path("/proc/self/task").iterdir()
        if task.name != str(threading.get_native_id())
    }
