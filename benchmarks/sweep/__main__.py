"""Times every op beside PyTorch and NumPy, and lists the cases from the worst ratio up."""

import argparse
import json
import multiprocessing
import statistics
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass, replace

from codegen.model import Op
from codegen.schema import read_schema

from ..peers.digest import Digest
from ..peers.options import count, new_file, pattern
from ..peers.report import duration, machine_facts
from . import worker
from .cases import SIZES, Case, points
from .discovery import SCHEMA, cases_of
from .recipes import Recipe
from .worker import Timing, Worker

TARGET = 0.9
ROUNDS = 2
# A case that takes PyTorch longer than this at the medium size is not run at the large one.
SLOWEST_MEDIUM = 0.005
# PyTorch rounds partial results of 16-bit floats, which oploom does not.
TOLERANCES = {"bfloat16": 0.05}


@dataclass(frozen=True)
class Row:
    case: str
    oploom: float
    pytorch: float
    agrees: bool
    numpy: float | None = None  # Where it has the op, and gives the same result.

    @property
    def ratio(self) -> float:
        return min(self.pytorch, self.numpy or self.pytorch) / self.oploom


class Sweep:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        context = multiprocessing.get_context("spawn")
        self.ours, self.theirs, self.numpy = (
            ProcessPoolExecutor(1, context, worker.start, (library, options.threads))
            for library in ("oploom", "torch", "numpy")
        )

    def cases(self, op: Op) -> list[Case]:
        def first_accepted(probe: Case, recipes: list[Recipe]) -> Recipe | None:
            asked = self.theirs.submit(worker.call, Worker.first_accepted, probe, recipes)
            recipe: Recipe | None = asked.result()
            return recipe

        found = cases_of(op, points(self.options.full), first_accepted)
        return [case for case in found if self.options.filter.search(str(case))]

    def measure(self, cases: list[Case]) -> Iterator[Row]:
        """The libraries take turns, equally often, and each has its best time."""
        pools = self.ours, self.theirs, self.numpy
        rounds = [
            [pool.submit(worker.call, Worker.time_all, cases, turn == 0).result() for pool in pools]
            for turn in range(ROUNDS)
        ]
        timings = (map(_best, *turns) for turns in zip(*rounds, strict=True))
        for case, mine, other, array in zip(cases, *timings, strict=True):
            if mine is None or other is None:
                continue
            agrees = not case.has_stated_values or _match(case, mine[1], other[1])
            if not agrees:
                exact = self.theirs.submit(worker.call, Worker.exact_digests, case).result()
                agrees = _match(case, mine[1], exact)
            numpy = array[0] if array and _match(case, mine[1], array[1]) else None
            yield Row(str(case), mine[0], other[0], agrees, numpy)

    def rows(self, op: Op) -> list[Row]:
        cases = self.cases(op)
        smaller = [case for case in cases if case.point.size != "large"]
        rows = {row.case: row for row in self.measure(smaller)}

        def is_bearable(case: Case) -> bool:
            medium = rows.get(str(replace(case, point=replace(case.point, size="medium"))))
            return medium is None or medium.pytorch < SLOWEST_MEDIUM

        large = [case for case in cases if case.point.size == "large" and is_bearable(case)]
        return [*rows.values(), *self.measure(large)]


def _best(first: Timing | None, *others: Timing | None) -> Timing | None:
    return first and (min(each[0] for each in (first, *others) if each), first[1])


def _match(case: Case, ours: list[Digest], theirs: list[Digest]) -> bool:
    tolerance = TOLERANCES.get(case.point.dtype, 1e-3)
    return len(ours) == len(theirs) and all(
        a.matches(b, tolerance) for a, b in zip(ours, theirs, strict=True)
    )


def main() -> None:
    parser = argparse.ArgumentParser("./dev bench sweep", description=__doc__)
    add = parser.add_argument
    add("--ops", type=pattern, default="", help="a regular expression for the ops' names")
    add("--filter", type=pattern, default="", help="one for 'OP DIM SIZE LAYOUT INNER DTYPE'")
    add("--full", action="store_true", help="every dtype in every layout; four times as long")
    add("--threads", type=count, default=2, help="of both libraries (default: 2)")
    add("--worst", type=count, default=40, metavar="N", help="how many cases to list (default: 40)")
    add("--json", type=new_file, metavar="FILE", help="also write every case as JSON")
    options = parser.parse_args()
    ops = [
        op
        for op in read_schema(SCHEMA)
        if not op.signature.results[0].type.alias and options.ops.search(op.name)
    ]

    sweep = Sweep(options)
    rows: dict[str, list[Row]] = {}
    for number, op in enumerate(ops, 1):
        if sys.stderr.isatty():
            print(f"\r\033[K[{number}/{len(ops)}] {op.name}", end="", file=sys.stderr, flush=True)
        rows[op.name] = sweep.rows(op)
    ranked = sorted((row for each in rows.values() for row in each), key=lambda row: row.ratio)
    wrong = [row.case for row in ranked if not row.agrees]
    if not ranked:
        parser.error("no case matches")
    print("\n".join(_report(ranked, [name for name in rows if not rows[name]], options)))
    if options.json:
        listed = [asdict(row) | {"ratio": row.ratio} for row in ranked]
        options.json.write_text(json.dumps(listed, indent=1) + "\n", encoding="utf-8")
    if wrong:
        sys.exit("These results differ from PyTorch's:\n" + "\n".join(wrong))


def _report(ranked: list[Row], untimed: list[str], options: argparse.Namespace) -> Iterator[str]:
    ratios = [row.ratio for row in ranked]
    yield ""
    yield from (f"- {name}: {value}" for name, value in machine_facts().items())
    yield f"- Threads: {options.threads}"
    mean = statistics.geometric_mean(ratios)
    yield f"- {len(ranked)} cases: geometric mean {mean:.2f}x the faster peer"
    for bound in (TARGET, 0.5):
        yield f"- Under {bound}x: {sum(ratio < bound for ratio in ratios)}"
    for size in SIZES:
        if some := [row.ratio for row in ranked if f" {size} " in row.case]:
            losses = sum(ratio < TARGET for ratio in some)
            mean = statistics.geometric_mean(some)
            yield f"- {size}: {len(some)} cases, mean {mean:.2f}x, {losses} under {TARGET}x"
    if untimed:
        yield f"- No case that both libraries run: {', '.join(untimed)}"
    yield ""
    yield "| Case | oploom | PyTorch | NumPy | Ratio |"
    yield "|---|--:|--:|--:|--:|"
    for row in ranked[: options.worst]:
        times = " | ".join(duration(t) if t else "" for t in (row.oploom, row.pytorch, row.numpy))
        yield f"| {row.case} | {times} | {row.ratio:.2f}x |"


if __name__ == "__main__":
    main()
