"""Training rows, with the fit parameters that have to follow them."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Mapping, Sized
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline
from sklearn.utils import column_or_1d

from ._containers import count_rows, shape_of, take
from ._foreign import loaded
from ._inputs import WithGaps
from ._labels import Labels
from .base import BaseSampler
from .exceptions import FallbackWarning


@dataclass(frozen=True)
class Training:
    X: Any
    y: Any
    params: dict[str, Any]
    """The parameters of the model's ``fit`` that are the same for any rows."""
    per_row: dict[str, Any]
    weights_name: str
    """The name of the fit parameter that holds the final classifier's sample weights."""

    @classmethod
    def of(cls, X: Any, y: Any, params: dict[str, Any], weights_name: str) -> Training:
        X, y, shared, per_row = loaded(X), loaded(y), {}, {}
        for name, given in params.items():
            value = loaded(given)
            if name.rpartition("__")[2] == "sample_weight" and value is not None:
                per_row[name] = checked_weights(name, value, count_rows(X))
            elif _is_per_row(name, value, count_rows(X)):
                per_row[name] = value
            else:
                shared[name] = value
        return cls(X, y, shared, per_row, weights_name)

    @property
    def weights(self) -> NDArray[np.float64] | None:
        return self.per_row.get(self.weights_name)

    def take(self, rows: NDArray[Any]) -> Training:
        return self._with(take(self.X, rows), take(self.y, rows), rows)

    def fit(self, model: Any) -> Any:
        model.fit(self.X, self.y, **self.params, **self.per_row)
        return model

    def resampled(self, sampler: Any, run: Callable[..., Any] | None = None) -> Training:
        """The output of `run`, which is the sampler's ``fit_resample`` unless it is given."""
        present = self._present()
        given = self if present is None else self.take(present)
        X, y = (run or sampler.fit_resample)(given.for_sampler(sampler), given.y)
        output = given._with(X, y, _parents(sampler, self.per_row) if self.per_row else None)
        if present is not None and hasattr(sampler, "_history"):
            sampler._history = sampler._history.within(present, count_rows(self.X))
        return output

    def for_sampler(self, sampler: Any) -> Any:
        """`X`, marked so that the sampler accepts NaN and leaves it to the model to refuse it."""
        is_matrix = type(self.X) is np.ndarray and self.X.dtype.kind == "f"
        has_gaps = is_matrix and isinstance(sampler, BaseSampler) and np.isnan(self.X).any()
        return self.X.view(WithGaps) if has_gaps else self.X

    def _with(self, X: Any, y: Any, rows: Any) -> Training:
        per_row = {name: take(values, rows) for name, values in self.per_row.items()}
        return replace(self, X=X, y=y, per_row=per_row)

    def _present(self) -> NDArray[np.intp] | None:
        """The rows to resample, or None for all. Bagging holds rows out by a weight of 0, and they
        would leak into the model as neighbours. A class whose weights are all 0 is kept."""
        if self.weights is None or self.weights.all():
            return None
        classes = Labels.of(self.y).numbers
        if len(classes) != len(self.weights):
            return None
        is_weightless = np.bincount(classes, self.weights != 0) == 0
        return np.flatnonzero((self.weights != 0) | is_weightless[classes])


def flat_labels(y: Any) -> Any:
    """Flattens a column of labels with a warning, as classifiers do and samplers do not."""
    y = loaded(y)
    return column_or_1d(y, warn=True) if shape_of(y)[1:] == (1,) else y


def final_step(model: Any) -> tuple[str, Any]:
    """The classifier at the end of any pipelines, and the prefix of its parameters."""
    if not isinstance(model, Pipeline):
        return "", model
    name, last = model.steps[-1]
    prefix, classifier = final_step(last)
    return f"{name}__{prefix}", classifier


def checked_weights(name: str, given: Any, rows: int) -> NDArray[np.float64]:
    weights = np.asarray(given, dtype=np.float64)
    if weights.shape not in ((), (rows,)):
        raise ValueError(f"`{name}` has the shape {weights.shape}, but X has {rows} rows")
    return np.full(rows, weights)


@contextmanager
def no_fallback_warnings() -> Iterator[None]:
    """Silences fallback warnings for a fold, whose classes are smaller than the user's."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FallbackWarning)
        yield


def _is_per_row(name: str, value: Any, rows: int) -> bool:
    """Decides by length, as scikit-learn does, but excludes validation data by its name."""
    name = name.rpartition("__")[2]
    if name.endswith("_val") or "eval" in name.split("_") or isinstance(value, str | Mapping):
        return False
    if hasattr(value, "shape"):
        return tuple(value.shape[:1]) == (rows,)
    return isinstance(value, Sized) and len(value) == rows


def _parents(sampler: Any, names: Mapping[str, Any]) -> Any:
    if hasattr(sampler, "sample_indices_"):
        return np.asarray(sampler.sample_indices_)
    if isinstance(sampler, BaseSampler):
        return sampler._fitted().sources
    raise ValueError(
        f"`{next(iter(names))}` cannot follow its rows, because {type(sampler).__name__} does not "
        "say where they come from; use one of odg's samplers"
    )
