"""What the native module is told besides the rows. Classes are named by their numbers."""

from __future__ import annotations

from dataclasses import dataclass

from . import _core


@dataclass(frozen=True)
class Job:
    recipe: _core.Recipe
    names: list[str]
    counts: list[tuple[int, int]] | None
    """Final class sizes. Without them the recipe's own ratio holds."""
    filtered: list[int] | None
    seed: int
    threads: int


@dataclass(frozen=True)
class Reading:
    """The positions of the columns whose kind is not to be inferred, and the rule for levels."""

    categorical: list[int]
    ignore: list[int]
    levels: str = "nearest"

    @property
    def is_plain(self) -> bool:
        return self == Reading([], [])
