"""Probabilities with the right mean, from a model that learnt on resampled rows.

Bayes' rule is enough only for a model whose probabilities fit its training rows. A flexible one
also learns where the few real rows are, so its shift has to be measured on rows that it never saw.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.base import clone

from ._containers import take
from ._labels import Labels
from ._training import Training, no_fallback_warnings

Floats = NDArray[np.float64]

_FOLDS = 5
_FLOOR = 1e-4
"""Added before taking a log, as no shift could correct the exact 0s that trees and k-NN give."""
_TINY = 1e-100
"""Added to class shares before taking a log, in case a class has zero weight."""
_SLOPE_DEVIATION, _SHIFT_DEVIATION = 0.5, 10.0
"""Deviations of the normal priors around Bayes' rule. They dominate when few rows are held out."""
_MIN_SLOPE = 1e-3
"""Above 0, so that two classes keep their ranking."""


@dataclass(frozen=True)
class Correction:
    """A softmax of ``slope * evidence + offsets``."""

    trained: Floats
    slope: float
    offsets: Floats

    @classmethod
    def learn(
        cls, given: Training, resampled: Training, sampler: Any, model: Any, seed: int
    ) -> Correction:
        """`model` was fitted on `resampled`, which is the output of `sampler` on `given`."""
        labels, classes = Labels.of(given.y), model.classes_.tolist()
        column_of = {label: column for column, label in enumerate(classes)}
        # A class that the sampler erased has no column.
        columns = np.array([column_of.get(c, -1) for c in labels.classes.tolist()])[labels.numbers]
        weights = np.ones(len(columns)) if given.weights is None else given.weights
        is_usable = (weights > 0) & (columns >= 0)
        folds = _folds(np.where(is_usable, columns, -1), seed)
        evidence = np.zeros((len(columns), len(classes)))
        for fold in np.unique(folds[folds >= 0]):
            train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            with no_fallback_warnings():
                part = given.take(train).resampled(_for_rows(sampler, labels, train))
            fitted = part.fit(clone(model))
            probabilities = np.zeros((len(test), len(classes)))
            known = [column_of[label] for label in fitted.classes_.tolist()]
            probabilities[:, known] = fitted.predict_proba(take(given.X, test))
            evidence[test] = _evidence(probabilities, _shares(part, classes))

        held, priors = folds >= 0, np.log(_shares(given, classes) + _TINY)
        weights = weights[held] / weights[is_usable].mean()
        slope, shifts = _regress(evidence[held], columns[held], weights, priors)
        return cls(_shares(resampled, classes), slope, priors + shifts)

    def __call__(self, probabilities: Any) -> Floats:
        logits = self.slope * _evidence(probabilities, self.trained) + self.offsets
        return np.asarray(softmax(logits, axis=1))


def _folds(classes: NDArray[Any], seed: int) -> NDArray[np.intp]:
    """Each row's stratified fold, or -1 if it is never held out: a row of class -1, or the only row
    of its class, which every fold must train on."""
    order = np.lexsort((np.random.default_rng(seed).random(len(classes)), classes))
    folds = np.empty(len(classes), np.intp)
    folds[order] = np.arange(len(classes)) % _FOLDS
    folds[(classes < 0) | (np.bincount(classes + 1)[classes + 1] == 1)] = -1
    return folds


def _for_rows(sampler: Any, labels: Labels, rows: NDArray[np.intp]) -> Any:
    """A clone of `sampler` for the subset `rows`, with any target counts scaled down to match."""
    sampler = clone(sampler)
    if isinstance(counts := getattr(sampler, "sampling_strategy", None), Mapping):
        sizes = zip(np.bincount(labels.numbers[rows]).tolist(), labels.sizes, strict=True)
        size_of = dict(zip(labels.classes.tolist(), sizes, strict=True))
        scaled = {c: max(1, int(n) * size_of[c][0] // size_of[c][1]) for c, n in counts.items()}
        sampler.set_params(sampling_strategy=scaled)
    return sampler


def _shares(training: Training, classes: list[Any]) -> Floats:
    labels = Labels.of(training.y)
    totals = np.bincount(labels.numbers, training.weights)
    total_of = dict(zip(labels.classes.tolist(), totals / totals.sum(), strict=True))
    return np.array([total_of.get(label, 0.0) for label in classes])


def _evidence(probabilities: Any, trained: Floats) -> Floats:
    """The log of how much likelier each class is for a row than among the training rows."""
    return np.log(
        np.asarray(probabilities, np.float64) / np.where(trained > 0, trained, 1) + _FLOOR
    )


def _regress(
    evidence: Floats, classes: NDArray[Any], weights: Floats, priors: Floats
) -> tuple[float, Floats]:
    """Fits the slope and shifts by penalised maximum likelihood. The shifts make each class's
    probabilities add up to about its number of rows."""
    rows = np.arange(len(classes))
    start = np.append(1.0, np.zeros(len(priors)))
    precision = np.append(_SLOPE_DEVIATION, np.full(len(priors), _SHIFT_DEVIATION)) ** -2

    def cost(values: Floats) -> tuple[float, Floats]:
        logs = log_softmax(values[0] * evidence + priors + values[1:], axis=1)
        errors = np.exp(logs)
        errors[rows, classes] -= 1
        errors *= weights[:, None]
        pull = precision * (values - start)
        gradient = np.append((errors * evidence).sum(), errors.sum(axis=0)) + pull
        return pull @ (values - start) / 2 - weights @ logs[rows, classes], gradient

    if len(rows) == 0:
        return 1.0, start[1:]
    bounds = [(_MIN_SLOPE, None)] + [(None, None)] * len(priors)
    options = {"ftol": 1e-13}
    best = minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    return float(best[0]), best[1:]
