"""What the native module is told besides the rows. Classes are named by their numbers."""

from __future__ import annotations

from dataclasses import dataclass, field

from . import _core


@dataclass(frozen=True)
class Request:
    recipe: _core.Recipe
    names: list[str]
    counts: list[tuple[int, int]] | None
    """Final class sizes. Without them the recipe's own ratio holds."""
    filtered: list[int] | None
    seed: int
    threads: int


@dataclass(frozen=True)
class Reading:
    """The positions of the columns whose kind is not to be inferred."""

    categorical: list[int]
    ignore: list[int]
    is_table: bool = False
    """Whether even an array of floats has its columns typed."""
    numeric: list[int] = field(default_factory=list)
    untyped: list[int] = field(default_factory=list)
    """Text that has no type of its own, and so is read like that of a file."""
    rules: bool = True

    @property
    def is_plain(self) -> bool:
        return self == Reading([], [], rules=self.rules)
