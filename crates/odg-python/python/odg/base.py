"""What every sampler has in common."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, OneToOneFeatureMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import InputTags, Tags, TargetTags

from . import _core, _params
from ._columns import COLUMN_PARAMETERS, Columns, positions
from ._containers import count_rows, library_of, renumbered, take
from ._foreign import loaded, returned_as
from ._history import History
from ._inputs import Input
from ._labels import Labels
from ._override import bare_rows, examples_of, rows_like
from ._params import RandomState
from ._request import Reading, Request
from ._strategy import ClassCounts, Goal, Strategy, is_ratio, resolve
from ._wrap import wrap
from .exceptions import FallbackWarning
from .provenance import Provenance

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = ["BaseSampler", "RandomSampler"]

_WARNINGS_SHOWN = 10
_STAND_INS = {"under-sampling": "random-under", "clean-sampling": "tomek"}
"""For a subclass with no method of ours: one that reads ``sampling_strategy`` as its type does."""


@dataclass
class _InputTags(InputTags):
    dataframe: bool = True


@dataclass
class _SamplerTags:
    sample_indices: bool = False


@dataclass
class _Tags(Tags):
    """scikit-learn's tags, and those that imbalanced-learn adds to them."""

    sampler_tags: _SamplerTags | None = None


@dataclass(kw_only=True, repr=False, eq=False)
class BaseSampler(OneToOneFeatureMixin, BaseEstimator):
    """The parameters, methods and attributes of all samplers.

    Parameters
    ----------
    sampling_strategy : str, float, dict, list or callable, default="auto"
        The classes to resample: "auto", "minority", "majority", "not minority", "not majority" or
        "all". Or the ratio of the smaller classes to the largest, a dict of final class sizes, or
        a function of ``y`` that returns such a dict. Filters take a list of classes instead.
    scaling : {"auto", "minmax", "none"}, default="auto"
        How columns are scaled for distances. The output is always in the original units. "auto"
        is "minmax" for LocalODG, ODG and CCR, and "none" for the others.
    categorical : list of str or int, default=None
        The names or positions of columns whose values are levels, whatever they look like.
    numeric : list of str or int, default=None
        Columns that hold amounts or dates, even if they look like codes or are stored as text.
    ignore : list of str or int, default=None
        Columns that are no features, such as weights and groups. A new row has its parent's cells.
    rules : bool, default=True
        Whether new rows obey the rules that a table's real rows obey, such as a precision, an order
        or a sum. In an array of floats, the only rule is that one-hot groups stay valid.
    n_jobs : int, default=None
        The number of threads. None uses every core, up to ``OMP_NUM_THREADS`` if that is set. The
        result does not depend on it.

    Attributes
    ----------
    sampling_strategy_ : dict
        For each class that is resampled, the rows to add or, when undersampling, to keep.
    report_ : dict
        Counts for each class and role, values chosen from the data, and each fallback taken.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if ``X`` is a frame whose columns have names.
    """

    sampling_strategy: Strategy = "auto"
    scaling: str = "auto"
    categorical: Columns = None
    numeric: Columns = None
    ignore: Columns = None
    rules: bool = True
    n_jobs: int | None = None

    _method: ClassVar[str]
    """The named method that the recipe starts from."""
    _selects_rows: ClassVar[bool] = False
    """Whether each output row stands for one input row, which ``sample_indices_`` names."""

    def fit(self, X: Any, y: Any) -> Self:
        """Does the work of `fit_resample`, and keeps only the fitted attributes."""
        warn_of(self._resample(loaded(X), loaded(y))[2])
        return self

    def fit_resample(self, X: Any, y: Any, **params: Any) -> tuple[Any, Any]:
        """Returns the resampled ``X`` and ``y``, each in the type and dtypes that it came in.

        The surviving input rows come first, in their order, then the new rows by sorted class.
        ``X`` is an array, a list of rows, a sparse matrix, a pandas, polars, pyarrow or dask
        table, or an Arrow stream, which comes back as a pyarrow table. `params` are for a
        subclass's ``_fit_resample``.
        """
        rows, labels, fallbacks = self._resample(loaded(X), loaded(y), **params)
        warn_of(fallbacks)
        return returned_as(X, rows), returned_as(y, labels)

    def carry(self, values: Any) -> Any:
        """Lines up weights, groups or any other values of the input rows with the output rows.

        A new row gets its parent's value. ``carry(X.index)`` gives each row's pandas label in the
        input, which the output loses when rows are added.
        """
        return returned_as(values, self._fitted().carry(loaded(values)))

    def to_recipe(self) -> str:
        """The method as the text of a recipe file, for `Sampler` and the command line."""
        self._refuse_override("a recipe")
        recipe, strategy = self._recipe(), self._strategy()
        return (recipe.set("ratio", float(strategy)) if is_ratio(strategy) else recipe).to_toml()

    @property
    def provenance_(self) -> Provenance:
        """Each output row's origin, parent and partner."""
        return self._fitted().provenance

    @property
    def roles_(self) -> NDArray[np.str_]:
        """Each input row's role: "core", "border", "noise", or "" if it was not clustered."""
        return self._fitted().role_names

    @property
    def sample_indices_(self) -> NDArray[np.intp]:
        """The input row of each output row, for the samplers that select rows."""
        if hasattr(self, "_own_indices"):
            return self._own_indices
        if not self._selects_rows:
            raise AttributeError(f"{type(self).__name__} selects no rows; see `provenance_`")
        return self._fitted().sources

    @sample_indices_.setter
    def sample_indices_(self, rows: NDArray[np.intp]) -> None:
        self._own_indices = rows

    @property
    def _sampling_type(self) -> str:
        """imbalanced-learn's ensembles ask for this."""
        effects = self._recipe().effects
        if "grows" in effects:
            return "over-sampling"
        return "under-sampling" if "shrinks" in effects else "clean-sampling"

    def __sklearn_tags__(self) -> Tags:
        blind = self._ignores_features()
        return _Tags(
            estimator_type="sampler",
            target_tags=TargetTags(required=True),
            input_tags=_InputTags(sparse=True, allow_nan=blind, string=blind),
            sampler_tags=_SamplerTags(self._selects_rows),
        )

    def _fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """What a subclass overrides, as in imbalanced-learn. It is given arrays, unless ``X`` is a
        table that holds more than numbers, and ``sampling_strategy_`` is set."""
        frame = vars(self).get("_bared")
        if frame is None or not isinstance(X, np.ndarray) or X.shape[1:] != frame.shape[1:]:
            return self._run(X, y), self.carry(y)
        # The names and dtypes say how the columns are read.
        return bare_rows(self._run(rows_like(frame, X), y)), self.carry(y)

    def _is_overridden(self) -> bool:
        return type(self)._fit_resample is not BaseSampler._fit_resample

    def _refuse_override(self, user: str) -> None:
        """For whatever runs the recipe in place of the sampler."""
        if self._is_overridden():
            name = type(self).__name__
            raise ValueError(f"{name} has its own `_fit_resample`, which {user} cannot run")

    def _resample(self, X: Any, y: Any, **params: Any) -> tuple[Any, Any, list[str]]:
        """The output, and the fallbacks to warn of."""
        if self._is_overridden():
            return self._run_override(X, y, params)
        return *self._fit_resample(X, y, **params), self._history.warnings

    def _run_override(self, X: Any, y: Any, params: dict[str, Any]) -> tuple[Any, Any, list[str]]:
        labels, data, counted, goal = self._read(X, y)
        self.__dict__.pop("_history", None)
        data.describe_to(self)
        self._record(goal, counted, {})
        bare, given = bare_rows(X), labels.per_row()
        self._bared = X if bare is not X and library_of(X) else None
        try:
            rows, found = self._fit_resample(bare, given.copy(), **params)
        finally:
            del self._bared
        data.describe_to(self)
        examples, history = examples_of(labels, found), self.__dict__.pop("_history", None)
        # The history comes from the call to super(), so it is valid only if the rows line up.
        if (
            history
            and history.input_rows == count_rows(X)
            and np.array_equal(history.carry(labels.numbers), labels.numbers[examples])
        ):
            self._history: History = history
        fallbacks = history.warnings if history else []
        return rows_like(X, rows), renumbered(take(y, examples)), fallbacks

    def _read(self, X: Any, y: Any) -> tuple[Labels, Input, ClassCounts, Goal]:
        labels = Labels.of(y)
        data = wrap(X, labels)
        if len(labels.sizes) == 1:
            found = f"y has one class, {labels.names[0]}"
            raise ValueError(f"{found}; resampling needs at least two classes")
        counted = ClassCounts(labels.classes.tolist(), labels.sizes, labels.per_row)
        return labels, data, counted, self._goal(self._recipe(), counted)

    def _run(self, X: Any, y: Any) -> Any:
        labels, data, counted, goal = self._read(X, y)
        request = self._request(goal, labels.names)
        reading = self._reading(data.names)
        if self._ignores_features():
            resampled, history = data.select(request, labels)
        else:
            resampled, history = data.resample(request, labels, reading)

        self._history = history
        data.describe_to(self)
        self._record(goal, counted, history.details)
        return resampled

    def _record(self, goal: Goal, counted: ClassCounts, report: dict[str, Any]) -> None:
        self.sampling_strategy_ = {counted.labels[of]: rows for of, rows in goal.targets.items()}
        self.report_ = report

    def _fitted(self) -> History:
        if not hasattr(self, "_history"):
            if self._is_overridden() and hasattr(self, "sampling_strategy_"):
                raise NotFittedError(
                    f"{type(self).__name__}._fit_resample chose its own rows, so their parents are "
                    "not known"
                )
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet")
        return self._history

    def _settings(self) -> dict[str, Any]:
        """The recipe's keys and their values. None leaves a key as the method has it."""
        common = {field.name for field in fields(RandomSampler)}
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name not in common}

    def _start(self) -> _core.Recipe:
        stand_in = _STAND_INS.get(str(type(self)._sampling_type), "random-over")
        return _core.Recipe.method(getattr(self, "_method", stand_in))

    def _recipe(self) -> _core.Recipe:
        options = {"auto": None, "minmax": "minmax", "none": "none"}
        settings = self._settings() | {"scaling": _params.choose("scaling", self.scaling, options)}
        recipe = self._start()
        for key, value in settings.items():
            if value is not None:
                recipe = recipe.set(key, value)
        return recipe

    def _strategy(self) -> Any:
        return self.sampling_strategy

    def _goal(self, recipe: _core.Recipe, counted: ClassCounts) -> Goal:
        return resolve(self._strategy(), recipe, counted)

    def _random_states(self) -> list[Any]:
        return [0]

    def _request(self, goal: Goal, names: list[str]) -> Request:
        return Request(
            goal.recipe,
            names,
            counts=goal.counts,
            filtered=goal.filtered,
            seed=_params.seed(*self._random_states()),
            threads=_params.threads(self.n_jobs),
        )

    def _reading(self, names: Sequence[Any]) -> Reading:
        named: dict[str, Any]
        named = {name: positions(name, getattr(self, name), names) for name in COLUMN_PARAMETERS}
        if not isinstance(self.rules, bool | np.bool_):
            raise _params.refuse("rules", "True or False", self.rules)
        return Reading(**named, rules=bool(self.rules))

    def _ignores_features(self) -> bool:
        """Whether the result depends on the labels alone, so that ``X`` may hold anything."""
        return False


@dataclass(kw_only=True, repr=False, eq=False)
class RandomSampler(BaseSampler):
    """A sampler that draws at random.

    Parameters
    ----------
    random_state : int, RandomState or Generator, default=None
        The same int gives the same bits on any number of threads. None takes a seed from numpy's
        global generator.
    """

    random_state: RandomState = None

    def _random_states(self) -> list[Any]:
        return [self.random_state]


def warn_of(fallbacks: list[str]) -> None:
    if fallbacks:
        hidden = len(fallbacks) - _WARNINGS_SHOWN
        shown = fallbacks[:_WARNINGS_SHOWN] + [f"and {hidden} more in `report_`"] * (hidden > 0)
        warnings.warn("; ".join(shown), FallbackWarning, stacklevel=3)
