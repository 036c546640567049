"""SMOTE chained with a filter, with imbalanced-learn's names and parameters."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, TypeVar

from . import _core, _params
from ._columns import COLUMN_PARAMETERS
from ._request import Reading, Request
from ._strategy import ClassCounts, Goal, filtered_classes
from .base import BaseSampler, RandomSampler
from .over_sampling import SMOTE
from .under_sampling import EditedNearestNeighbours, TomekLinks

__all__ = ["ENNSMOTE", "SMOTEENN", "SMOTETomek"]

S = TypeVar("S", bound=BaseSampler)


@dataclass(kw_only=True, repr=False, eq=False)
class _Chain(RandomSampler):
    smote: Any = None

    _filters_first: ClassVar[bool] = False

    def _filter(self) -> BaseSampler:
        raise NotImplementedError

    def _smote(self) -> SMOTE:
        return _member("smote", self.smote, SMOTE())

    def _settings(self) -> dict[str, Any]:
        return {}

    def _start(self) -> _core.Recipe:
        smote, cleaning = self._smote()._recipe(), self._filter()._recipe()
        if self._filter().sampling_strategy == "all":
            cleaning = cleaning.set("classes", "all")
        return cleaning.then(smote) if self._filters_first else smote.then(cleaning)

    def _strategy(self) -> Any:
        return self._agreed("sampling_strategy", self._smote())

    def _goal(self, recipe: _core.Recipe, counted: ClassCounts) -> Goal:
        goal = super()._goal(recipe, counted)
        if not self._filters_first:
            sizes = [size + goal.targets.get(of, 0) for of, size in enumerate(counted.sizes)]
            counted = replace(counted, sizes=sizes)
        return replace(goal, filtered=filtered_classes(self._filter().sampling_strategy, counted))

    def _random_states(self) -> list[Any]:
        return [self.random_state, *self._smote()._random_states()]

    def _request(self, goal: Goal, names: list[str]) -> Request:
        n_jobs = self._agreed("n_jobs", self._smote(), self._filter())
        return BaseSampler._request(replace(self, n_jobs=n_jobs), goal, names)

    def _reading(self, names: Sequence[Any]) -> Reading:
        members = self._smote(), self._filter()
        agreed = {name: self._agreed(name, *members) for name in (*COLUMN_PARAMETERS, "rules")}
        return replace(self._smote(), **agreed)._reading(names)

    def _agreed(self, name: str, *members: BaseSampler) -> Any:
        """The value of a parameter that the chain has only one of, wherever it was given."""
        default = repr(getattr(BaseSampler, name))
        values = (getattr(sampler, name) for sampler in (self, *members))
        given = {repr(value): value for value in values if repr(value) != default}
        if len(given) > 1:
            raise ValueError(f"`{name}` is given as both {' and '.join(given)}; give it once")
        return next(iter(given.values()), getattr(self, name))


def _member(name: str, given: Any, default: S) -> S:
    kind = type(default)
    if given is None:
        return default
    if isinstance(given, kind):
        given._refuse_override("a chain")
        return given
    if type(given).__name__ == kind.__name__:
        # imbalanced-learn's class of the same name has the same parameters.
        return kind(**given.get_params(deep=False))
    raise _params.refuse(name, f"None or a {kind.__name__}", given)


@dataclass(kw_only=True, repr=False, eq=False)
class SMOTEENN(_Chain):
    """SMOTE, then edited nearest neighbours. The filter never empties a class.

    Parameters
    ----------
    smote : SMOTE, default=None
    enn : EditedNearestNeighbours, default=None
        None filters all classes.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(500, weights=[0.9, 0.1], flip_y=0, random_state=0)
    >>> report = SMOTEENN(smote=SMOTE(k_neighbors=3), random_state=0).fit(X, y).report_
    >>> report["classes"][0]["removed"] > 0, report["classes"][1]["new"] > 0
    (True, True)
    """

    enn: Any = None

    def _filter(self) -> BaseSampler:
        return _member("enn", self.enn, EditedNearestNeighbours(sampling_strategy="all"))


@dataclass(kw_only=True, repr=False, eq=False)
class ENNSMOTE(_Chain):
    """Edited nearest neighbours, then SMOTE up to the sizes that the filter left.

    Parameters
    ----------
    smote : SMOTE, default=None
    enn : EditedNearestNeighbours, default=None
        None filters all classes but the smallest.

    Examples
    --------
    >>> X, y = [[0.0], [1.0], [2.0], [8.0], [8.5], [9.5]], [0, 0, 0, 0, 1, 1]
    >>> sampler = ENNSMOTE(enn=EditedNearestNeighbours(n_neighbors=2), smote=SMOTE(k_neighbors=1))
    >>> sampler.fit_resample(X, y)[1]
    [0, 0, 0, 1, 1, 1]
    >>> sampler.sampling_strategy_
    {1: 1}
    """

    enn: Any = None

    _filters_first = True

    def _filter(self) -> BaseSampler:
        return _member("enn", self.enn, EditedNearestNeighbours())

    def _record(self, goal: Goal, counted: ClassCounts, report: dict[str, Any]) -> None:
        # How many rows SMOTE adds is known only once the filter has run.
        if report:
            added = {number: report["classes"][number]["new"] for number in goal.targets}
            goal = replace(goal, targets=added)
        super()._record(goal, counted, report)


@dataclass(kw_only=True, repr=False, eq=False)
class SMOTETomek(_Chain):
    """SMOTE, then the removal of Tomek links.

    Parameters
    ----------
    smote : SMOTE, default=None
    tomek : TomekLinks, default=None
        None removes both ends of each link.

    Examples
    --------
    >>> X, y = [[0.0], [1.0], [2.0], [8.0], [9.0]], [0, 0, 0, 1, 1]
    >>> SMOTETomek(smote=SMOTE(k_neighbors=1)).fit_resample(X, y)[1]
    [0, 0, 0, 1, 1, 1]
    """

    tomek: Any = None

    def _filter(self) -> BaseSampler:
        return _member("tomek", self.tomek, TomekLinks(sampling_strategy="all"))
