"""The figures as Markdown."""

import statistics
from collections.abc import Iterator

from .engines import ENGINES, OURS
from .measurement import Row


def as_markdown(facts: dict[str, str], rows: list[Row]) -> str:
    lines = [f"- {name}: {value}" for name, value in facts.items()]
    lines += ["", "## Microseconds for a run", "", *_times(rows), "", *_summary(rows)]
    return "\n".join([*lines, "", "## Bytes for intermediates", "", *_memory(rows)])


def _speedup(row: Row, peer: str) -> float:
    return row.seconds[peer] / row.seconds[OURS]


def _times(rows: list[Row]) -> Iterator[str]:
    yield f"| Model | {' | '.join(ENGINES)} |"
    yield "|---|" + "--:|" * len(ENGINES)
    for row in rows:
        yield f"| {row.model} | {' | '.join(_time(row, engine) for engine in ENGINES)} |"


def _time(row: Row, engine: str) -> str:
    if engine in row.failures:
        return "cannot run it"
    microseconds = row.seconds[engine] * 1e6
    text = f"{microseconds:.{0 if microseconds >= 100 else 1}f}"
    return text if engine == OURS else f"{text} ({_speedup(row, engine):.2f}x)"


def _summary(rows: list[Row]) -> Iterator[str]:
    for peer in ENGINES:
        ratios = [_speedup(row, peer) for row in rows if peer in row.seconds]
        if peer != OURS and ratios:
            mean = statistics.geometric_mean(ratios)
            yield f"- Against {peer}: geometric mean {mean:.2f}x, lowest {min(ratios):.2f}x"
    for row in rows:
        for engine, reason in row.failures.items():
            yield f"- {engine} cannot run {row.model}: {reason}"


def _memory(rows: list[Row]) -> Iterator[str]:
    yield "| Model | Arena | Peak live | Arena / peak | All intermediates |"
    yield "|---|--:|--:|--:|--:|"
    for row in rows:
        arena, peak, total = (row.memory[key] for key in ("arena", "peak_live", "intermediates"))
        ratio = f"{arena / peak:.2f}x" if peak else ""
        yield f"| {row.model} | {arena:,} | {peak:,} | {ratio} | {total:,} |"
