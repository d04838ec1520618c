"""Draws docs/performance.png from the tables of docs/performance.md, so that the two agree."""

import re
import statistics
from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter

PAGE = Path(__file__).parents[1] / "docs/performance.md"
# By the heading of the table.
LABELS = {
    "Headline": "Headline ops\nPyTorch, NumPy",
    "Breadth": "Other common ops\nPyTorch, NumPy",
    "Every op": "The worst cases of all ops\nPyTorch, NumPy",
    "Models": "Models\nPyTorch, ONNX Runtime, OpenVINO",
    "Generation": "Generation\nllama.cpp",
    "Training": "Training\nPyTorch",
}


def ratios_under(heading: str, page: str) -> Iterator[float]:
    """Every cell of that section in a column whose name starts with "Ratio"."""
    section = re.split(r"(?m)^#+ ", page.partition(f"# {heading}\n")[2])[0]
    for table in re.findall(r"(?m)(?:^\|.*\n)+", section):
        names, _, *rows = ([*map(str.strip, line.split("|"))] for line in table.splitlines())
        columns = [index for index, name in enumerate(names) if name.startswith("Ratio")]
        yield from (float(row[index].removesuffix("x")) for row in rows for index in columns)


def main() -> None:
    page = PAGE.read_text("utf-8")
    figure = Figure(figsize=(9, 4.4), layout="constrained")
    axes = figure.add_subplot()
    for place, heading in enumerate(LABELS):
        ratios = sorted(ratios_under(heading, page))
        heights = [place + (index % 5 - 2) * 0.09 for index in range(len(ratios))]
        colours = ["#2a6fb0" if ratio >= 1 else "#d55e00" for ratio in ratios]
        axes.scatter(ratios, heights, s=18, c=colours, linewidths=0, alpha=0.85)
        mean = statistics.geometric_mean(ratios)
        axes.vlines(mean, place - 0.32, place + 0.32, color="black")
        axes.annotate(f" {mean:.2f}x", (mean, place - 0.26), fontsize=8)
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}x"))
    axes.set_yticks(range(len(LABELS)), list(LABELS.values()), fontsize=8)
    axes.set_ylim(len(LABELS) - 0.5, -0.5)
    axes.set_title("Times as fast as the best peer, on 2 cores with AVX2", loc="left")
    axes.set_xlabel("A dot is a workload, and a bar their geometric mean", fontsize=8)
    axes.axvline(1, color="grey", linewidth=0.8)
    axes.grid(axis="x", alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(PAGE.with_suffix(".png"), dpi=120)


if __name__ == "__main__":
    main()
