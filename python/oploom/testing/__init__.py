"""The generated tests of an op pack. They need no package but oploom, and any test runner."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType

from oploom.testing._checks import checks_for
from oploom.testing._entry import Entry, read_entries

__all__ = ["Check", "checks_of"]


@dataclass(frozen=True)
class Check:
    """One property of one op. Calling it raises AssertionError if the op lacks the property."""

    _entry: Entry
    _run: Callable[[Entry], None]

    def __call__(self) -> None:
        self._run(self._entry)

    def __str__(self) -> str:
        return f"{self._entry.name}-{self._run.__name__}"


def checks_of(pack: str | ModuleType) -> list[Check]:
    """Every check of every op of a pack, given as its Python package or that package's name."""
    package = import_module(pack) if isinstance(pack, str) else pack
    if not hasattr(package, "LIBRARY_PATH"):
        raise ValueError(f"{package.__name__} is not the package of an op pack; is it installed?")
    entries = read_entries(package.__name__, Path(package.LIBRARY_PATH).with_name("cases.json"))
    return [Check(entry, run) for entry in entries for run in checks_for(entry)]
