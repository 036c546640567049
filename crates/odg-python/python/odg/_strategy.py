"""imbalanced-learn's ``sampling_strategy``, turned into class sizes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._params import choose, is_whole, refuse

Strategy: TypeAlias = (
    "str | float | Mapping[Any, int] | Sequence[Any] | Callable[[Any], Mapping[Any, int]]"
)


@dataclass(frozen=True)
class ClassCounts:
    """The sorted labels, their sizes, and a way to get every row's label for a callable."""

    labels: list[Any]
    sizes: list[int]
    rows: Callable[[], Any]

    def numbers_of(self, labels: Iterable[Any]) -> list[int]:
        numbers = {label: number for number, label in enumerate(self.labels)}
        try:
            return [numbers[label] for label in labels]
        except (KeyError, TypeError) as error:
            known = ", ".join(map(repr, self.labels[:20]))
            raise ValueError(
                f"`sampling_strategy` names a class that y does not have: {error}. It has {known}"
            ) from None


@dataclass(frozen=True)
class Goal:
    """A recipe with the sizes to reach. Classes are named by their numbers."""

    recipe: _core.Recipe
    targets: dict[int, int]
    """What ``sampling_strategy_`` shows: the rows to add to each class, or to keep of it."""
    counts: list[tuple[int, int]] | None = None
    filtered: list[int] | None = None


def is_ratio(strategy: Any) -> bool:
    return isinstance(strategy, Real) and not isinstance(strategy, bool)


def resolve(strategy: Any, recipe: _core.Recipe, counted: ClassCounts) -> Goal:
    effects = [effect for effect in recipe.effects if effect != "filters"]
    if recipe.effects and not effects:
        return _filtering(strategy, recipe, counted)
    grows, sizes = effects[:1] != ["shrinks"], counted.sizes
    if is_ratio(strategy):
        if not 0 < float(strategy) <= 1:
            raise refuse("sampling_strategy", "above 0 and at most 1", strategy)
        recipe, strategy = recipe.set("ratio", float(strategy)), "auto"
    if isinstance(strategy, str):
        wanted = recipe.sizes_for(sizes, grows) if effects else sizes
        final = {number: wanted[number] for number in _named(strategy, sizes, grows)}
    else:
        final = _counts(strategy(counted.rows()) if callable(strategy) else strategy, counted)
    targets = {number: final[number] - (sizes[number] if grows else 0) for number in sorted(final)}
    # Leave "auto" to the steps, as each computes its targets from the previous step's output.
    is_auto = isinstance(strategy, str) and strategy == "auto"
    return Goal(recipe, targets, None if is_auto else list(final.items()))


def filtered_classes(strategy: Any, counted: ClassCounts) -> list[int]:
    if isinstance(strategy, str):
        return _named(strategy, counted.sizes, grows=False)
    if not isinstance(strategy, list | tuple | np.ndarray):
        raise refuse("sampling_strategy", "a name or a list of classes for a filter", strategy)
    return sorted(counted.numbers_of(strategy))


def _filtering(strategy: Any, recipe: _core.Recipe, counted: ClassCounts) -> Goal:
    classes = filtered_classes(strategy, counted)
    is_own_choice = isinstance(strategy, str) and strategy == "auto"
    targets = dict.fromkeys(classes, min(counted.sizes))
    return Goal(recipe, targets, filtered=None if is_own_choice else classes)


def _named(name: str, sizes: list[int], grows: bool) -> list[int]:
    everyone = range(len(sizes))
    smallest, largest = sizes.index(min(sizes)), sizes.index(max(sizes))
    options = {
        "not minority": [number for number in everyone if number != smallest],
        "not majority": [number for number in everyone if number != largest],
        "all": list(everyone),
    }
    if grows:
        options |= {"minority": [smallest], "auto": options["not majority"]}
    else:
        options |= {"majority": [largest], "auto": options["not minority"]}
    return choose("sampling_strategy", name, options)


def _counts(counts: Any, counted: ClassCounts) -> dict[int, int]:
    if not isinstance(counts, Mapping):
        expected = "a name, a ratio, a dict of final counts or a callable that returns one"
        raise refuse("sampling_strategy", expected, counts)
    for label, count in counts.items():
        is_count = is_whole(count) or (isinstance(count, float) and count.is_integer())
        if not is_count or not 0 <= count < 2**63:
            raise refuse(f"sampling_strategy[{label!r}]", "a number of rows", count)
    return dict(zip(counted.numbers_of(counts), map(int, counts.values()), strict=True))
