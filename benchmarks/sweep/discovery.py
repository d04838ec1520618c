"""The calls of an op that a library accepts."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from codegen.model import Op

from .cases import Case, Point
from .recipes import ONLY_DENSE, Recipe, variants

SCHEMA = Path(__file__).parents[2] / "ops.yaml"

FirstAccepted = Callable[[Case, list[Recipe]], Recipe | None]


def cases_of(op: Op, points: Iterable[Point], first_accepted: FirstAccepted) -> Iterator[Case]:
    points = list(points)
    stated = not {"random", "uninitialised"} & set(op.traits)
    names = tuple(param.name for param in op.params if not param.keyword_only)
    for variant, candidates in variants(op):
        recipes = list(candidates)
        for inner in dict.fromkeys(point.inner for point in points):
            probe = Case(op.name, variant, {}, Point("small", "dense", inner, ""), stated, names)
            if (args := first_accepted(probe, recipes)) is not None:
                chosen = [point for point in points if point.inner == inner]
                if variant in ONLY_DENSE:
                    chosen = [point for point in chosen if point.layout == "dense"]
                yield from (Case(op.name, variant, args, point, stated, names) for point in chosen)
