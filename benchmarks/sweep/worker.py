"""What runs in each library's own process."""

import importlib
import time
import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache, partial
from itertools import takewhile
from typing import Any

import numpy as np

from ..peers.digest import Digest
from ..peers.worker import wait_until_idle
from .cases import SIZES, Case, Dtype, Letters, Operand, Point
from .comparable import comparable
from .functions import function_for, numpy_call
from .recipes import Recipe

_BATCH_SECONDS = 0.0005
_BATCHES = 4
_ENOUGH_SECONDS = 0.02
_LONG_SECONDS = 0.1
_LARGEST_GROWTH = 8
_REFUSALS = (RuntimeError, TypeError, ValueError, IndexError, AttributeError)

Timing = tuple[float, list[Digest]]


class Worker:
    def __init__(self, library: str, threads: int) -> None:
        warnings.simplefilter("ignore")
        self.module = importlib.import_module(library)
        if library != "numpy":
            self.module.set_num_threads(threads)
        # One thread's own time is the same as the clock's, but for what other programs take.
        self.clock = time.thread_time if threads == 1 else time.perf_counter
        self.tensor = lru_cache(maxsize=96)(self._tensor)

    def first_accepted(self, case: Case, recipes: Iterable[Recipe]) -> Recipe | None:
        """The first that runs in a dtype of `case`, and makes nothing far larger than its input."""
        for recipe in recipes:
            for dtype in ("float32", "int64"):
                point = replace(case.point, dtype=dtype)
                try:
                    results = _as_list(self.call_for(replace(case, args=recipe, point=point))())
                except _REFUSALS:
                    continue
                sizes = [1 if isinstance(each, bool) else each.numel() for each in results]
                if max(sizes) <= _LARGEST_GROWTH * SIZES[point.size]:
                    return recipe
        return None

    def time_all(self, cases: list[Case], with_results: bool = True) -> list[Timing | None]:
        """Seconds for each call, and its results; None where the library refuses it."""
        timings = [self._time(case, with_results) for case in cases]
        wait_until_idle()
        return timings

    def exact_digests(self, case: Case) -> list[Digest]:
        """In float64 on one thread, for where the library loses digits or lets writes race."""
        call = self.call_for(case)
        floats = (self.module.float32, self.module.bfloat16)

        def widened(value: Any) -> Any:
            if isinstance(value, list):
                return [widened(item) for item in value]
            return value.double() if getattr(value, "dtype", None) in floats else value

        wide = {name: widened(value) for name, value in call.keywords.items()}
        threads = self.module.get_num_threads()
        self.module.set_num_threads(1)
        pairs = zip(_as_list(call.func(**wide)), _as_list(call()), strict=True)
        self.module.set_num_threads(threads)
        results = [exact.to(own.dtype) for exact, own in pairs]
        return [self._digest(each) for each in comparable(case.op, call.keywords, results)]

    def _time(self, case: Case, with_results: bool) -> Timing | None:
        try:
            call = self.call_for(case)
            start = self.clock()
            results = _as_list(call())
            best = self._since(start)
        except _REFUSALS:
            return None
        stated = comparable(case.op, call.keywords, results) if with_results else []
        digests = [self._digest(each) for each in stated]
        del stated
        del results
        if best > _LONG_SECONDS:
            return best, digests
        # As users call, and as NumPy is called: keywords cost a small op as much as its work.
        keywords = dict(call.keywords)
        leading = [*takewhile(call.keywords.__contains__, case.positional)]
        call = partial(call.func, *call.args, *map(keywords.pop, leading), **keywords)
        batch, spent = max(1, int(_BATCH_SECONDS / max(best, 1e-6))), 0.0
        for _ in range(_BATCHES):
            start = self.clock()
            for _ in range(batch):
                call()
            elapsed = self._since(start)
            best, spent = min(best, elapsed / batch), spent + elapsed
            batch = max(1, int(_BATCH_SECONDS / max(best, 1e-7)))
            if spent > _ENOUGH_SECONDS:
                break
        return best, digests

    def _since(self, start: float) -> float:
        """In a virtual machine a thread's clock can stand still, and such a reading is no time."""
        elapsed = self.clock() - start
        return elapsed if elapsed > 0 else _ENOUGH_SECONDS

    def _digest(self, tensor: Any) -> Digest:
        if isinstance(tensor, bool | np.generic | np.ndarray):
            return Digest.of(np.asarray(tensor), sample_size=2048)
        is_rough = tensor.dtype == self.module.bfloat16
        array = np.from_dlpack(tensor.to(self.module.float32) if is_rough else tensor)
        return Digest.of(array, sample_size=2048)

    def call_for(self, case: Case) -> partial[Any]:
        function = function_for(self.module, case.op)
        tensors_so_far = iter(range(1000))

        def made(value: Any) -> Any:
            if isinstance(value, Operand):
                return self.tensor(value, case.point, str(next(tensors_so_far)))
            if isinstance(value, Letters):
                extents = [case.point.extents()[letter] for letter in value.shape]
                return extents[0] if value.single else extents
            if isinstance(value, Dtype):
                return getattr(self.module, value.name or case.point.dtype)
            return [made(item) for item in value] if isinstance(value, list) else value

        arguments = {name: made(value) for name, value in case.args.items()}
        return (
            numpy_call(function, arguments) if self.module is np else partial(function, **arguments)
        )

    def _tensor(self, operand: Operand, point: Point, seed: str) -> Any:
        return operand.tensor(self.module, point, seed)


def _as_list(results: Any) -> list[Any]:
    return list(results) if isinstance(results, tuple | list) else [results]


_worker: Worker


def start(library: str, threads: int) -> None:
    global _worker
    _worker = Worker(library, threads)


def call(method: Callable[..., Any], *args: object) -> Any:
    return method(_worker, *args)
