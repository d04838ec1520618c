"""The figures as Markdown and as JSON."""

import os
import platform
import re
import statistics
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from .measurement import Row
from .workload import LIBRARIES


@dataclass(frozen=True)
class Report:
    facts: dict[str, str]  # The hardware, the versions and the method's settings.
    rows: list[Row]
    copy_bandwidth: float | None = None  # Of a GPU: bytes read and written in a second.

    def tables(self) -> dict[str, list[Row]]:
        tables: dict[str, list[Row]] = {}
        for row in self.rows:
            tables.setdefault(row.table, []).append(row)
        return tables

    def as_json(self) -> dict[str, object]:
        return asdict(self) | {"rows": [asdict(row) | {"ratio": row.ratio} for row in self.rows]}

    def as_markdown(self) -> str:
        lines = [f"- {name}: {value}" for name, value in self.facts.items()]
        if self.copy_bandwidth:
            lines.append(f"- Copy bandwidth: {self.copy_bandwidth / 1e9:.0f} GB/s")
        for title, rows in self.tables().items():
            lines += ["", f"## {title}", "", *self._table(rows), "", *_summary(rows)]
        return "\n".join(lines)

    def _table(self, rows: list[Row]) -> Iterator[str]:
        libraries = [name for name in LIBRARIES if any(name in row.seconds for row in rows)]
        figures = [*libraries, "Ratio to the faster peer"]
        if self.copy_bandwidth:
            figures.append("Of copy bandwidth")
        if rows[0].limit:
            figures.append("Time / limit")
        yield f"| Workload | Form | {' | '.join(figures)} |"
        yield "|---|---|" + "--:|" * len(figures)
        for row in rows:
            cells = [
                duration(row.seconds[each]) if each in row.seconds else "" for each in libraries
            ]
            cells.append(f"{row.ratio:.2f}x")
            if self.copy_bandwidth:
                cells.append(f"{row.bytes_moved / row.seconds['oploom'] / self.copy_bandwidth:.0%}")
            if row.limit:
                cells.append(f"{row.seconds['oploom'] / row.limit:.2f}")
            yield f"| {row.name} | {row.form} | {' | '.join(cells)} |"


def machine_facts() -> dict[str, str]:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text(encoding="utf-8"))
    return {
        "CPU": f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores",
        "Python": platform.python_version(),
    }


def _summary(rows: list[Row]) -> Iterator[str]:
    for form in dict.fromkeys(row.form for row in rows):
        ratios = [row.ratio for row in rows if row.form == form]
        mean = statistics.geometric_mean(ratios)
        yield f"- {form}: geometric mean {mean:.2f}x, lowest {min(ratios):.2f}x"


def duration(seconds: float) -> str:
    value, unit = (seconds * 1e3, "ms") if seconds >= 1e-3 else (seconds * 1e6, "us")
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f} {unit}"
