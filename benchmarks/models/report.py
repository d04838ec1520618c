"""The figures as Markdown."""

import statistics
from collections.abc import Callable, Iterator

from .catalogue import OTHER_FAMILIES, TEXT, VISION_AND_SPEECH
from .engines import ENGINES, OURS
from .measurement import Row
from .worker import NewLengths


def _table(
    title: str, rows: list[Row], cell: Callable[[Row, str], str], **more: Callable[[Row], str]
) -> Iterator[str]:
    headings = [*ENGINES, *(name.replace("_", " ") for name in more)]
    yield from ("", f"## {title}", "", f"| Model | {' | '.join(headings)} |")
    yield "|---|" + "--:|" * len(headings)
    for row in rows:
        cells = [*(cell(row, name) for name in ENGINES), *(each(row) for each in more.values())]
        yield f"| {row.model} | {' | '.join(cells)} |"


def _megabytes(count: int) -> str:
    return f"{count / 1e6:.0f}"


def as_markdown(rows: list[Row], peak_flops: float) -> Iterator[str]:
    yield from _table(
        "Milliseconds for a run",
        rows,
        lambda row, name: f"{row.seconds[name] * 1e3:.2f}",
        Ratio_to_the_fastest_peer=lambda row: f"{row.ratio:.2f}x",
        Share_of_peak=lambda row: f"{row.flops / row.seconds[OURS] / peak_flops:.0%}",
    )
    yield ""
    groups = {"Text": TEXT, "Vision and speech": VISION_AND_SPEECH, "Others": OTHER_FAMILIES}
    for title, models in groups.items():
        names = [model.name for model in models]
        if ratios := [row.ratio for row in rows if row.model in names]:
            mean = statistics.geometric_mean(ratios)
            yield f"- {title}: geometric mean {mean:.2f}x, lowest {min(ratios):.2f}x"
    yield from _table(
        "Milliseconds to the first result",
        rows,
        lambda row, name: f"{row.starts[name].first_result_seconds * 1e3:.0f}",
    )
    yield from _table(
        "Resident megabytes",
        rows,
        lambda row, name: _megabytes(row.starts[name].resident_bytes),
        Weights=lambda row: _megabytes(row.weight_bytes),
        Arena=lambda row: _megabytes(row.arena_bytes),
    )


def describe_new_lengths(figures: NewLengths) -> Iterator[str]:
    yield from ("", "## New lengths, from 8 to 127 tokens of minilm", "")
    yield f"- A first run over a warm one: {figures.ratio:.2f}x in the median"
    yield f"- The same for the shortest quarter: {figures.worst_quarter_ratio:.2f}x"
    yield f"- Growth during the second half of the lengths: {figures.growth_bytes / 1e6:.1f} MB"
