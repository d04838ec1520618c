"""Times a training step with AdamW in oploom, and in eager PyTorch with its fused optimiser."""

import argparse
import json
import sys
from dataclasses import asdict
from importlib import metadata

import oploom as ol
from benchmarks.peers.measurement import WrongResultError
from benchmarks.peers.options import count, new_file, pattern
from benchmarks.peers.report import machine_facts

from .measurement import Row, measure


def as_markdown(rows: list[Row]) -> list[str]:
    lines = [
        "| Model | oploom, ms | PyTorch, ms | Ratio | oploom, peak MB | PyTorch, peak MB |",
        "|---|--:|--:|--:|--:|--:|",
    ]
    for row in rows:
        ours, theirs = row.seconds["oploom"], row.seconds["PyTorch"]
        cells = [row.model, f"{ours * 1e3:.2f}", f"{theirs * 1e3:.2f}", f"{theirs / ours:.2f}x"]
        cells += [f"{row.peak_bytes[engine] / 1e6:.1f}" for engine in ("oploom", "PyTorch")]
        lines.append(f"| {' | '.join(cells)} |")
    return lines


def main() -> None:
    from .models import MODELS  # Workers import this file, and oploom's must not hold PyTorch.

    parser = argparse.ArgumentParser("./dev bench training", description=__doc__)
    add = parser.add_argument
    add("--filter", type=pattern, default="", help="a regular expression for the model's name")
    add("--json", type=new_file, metavar="FILE", help="also write the figures as JSON")
    add("--threads", type=count, default=2, help="of both engines (default: 2)")
    add("--rounds", type=count, default=9, help="each engine's turns at a model (default: 9)")
    options = parser.parse_args()
    chosen = list(filter(options.filter.search, MODELS))
    if not chosen:
        parser.error(f"no model matches '{options.filter.pattern}'")
    try:
        rows = [measure(name, options.threads, options.rounds) for name in chosen]
    except WrongResultError as error:
        sys.exit(str(error))

    facts = machine_facts() | {"oploom": ol.__version__, "SIMD level": ol.simd_level()}
    facts |= {"PyTorch": metadata.version("torch"), "Threads": str(options.threads)}
    lines = [f"- {name}: {value}" for name, value in facts.items()]
    print(*lines, "", *as_markdown(rows), sep="\n")
    if options.json:
        figures = {"facts": facts, "rows": list(map(asdict, rows))}
        options.json.write_text(json.dumps(figures, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
