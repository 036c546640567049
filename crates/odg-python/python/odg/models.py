"""A classifier that is fitted on resampled rows, and the correction of its probabilities."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils import Tags, get_tags

from . import _core
from ._correction import Correction
from ._delegating import Delegating, weighed_if_possible
from ._params import RandomState, refuse, seed
from ._training import flat_labels
from .base import BaseSampler
from .over_sampling import LocalODG

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = ["ResampledClassifier", "correct_priors"]


def correct_priors(
    probabilities: ArrayLike, trained: ArrayLike, original: ArrayLike
) -> NDArray[np.float64]:
    """Undoes the shift that resampling gives to a model's probabilities, by Bayes' rule.

    It suits smooth models such as logistic regression. For boosted trees and other flexible ones
    it gives too little to the rare class: use ``ResampledClassifier(correct_priors=True)``.

    Parameters
    ----------
    probabilities : array of shape (rows, classes)
        What ``predict_proba`` returned.
    trained, original : array of shape (classes,)
        The size or share of each class after resampling, and before it.

    Examples
    --------
    >>> correct_priors([[0.5, 0.5]], trained=[900, 900], original=[900, 100]).round(2).tolist()
    [[0.9, 0.1]]
    """
    values = np.asarray(probabilities, dtype=np.float64)
    after, before = (np.asarray(sizes, dtype=np.float64).ravel() for sizes in (trained, original))
    if values.shape[1:] != after.shape:
        raise refuse("probabilities", f"of the shape (rows, {len(after)})", values.shape)
    corrected = _core.correct_priors(values.ravel(), after.tolist(), before.tolist())
    return corrected.reshape(values.shape)


class ResampledClassifier(Delegating, ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Resamples in `fit` only, so that no cross-validation can score on synthetic rows.

    Parameters
    ----------
    estimator : classifier
    sampler : sampler, "auto", "passthrough" or None, default="auto"
        "auto" is `LocalODG`. None and "passthrough" resample nothing.
    correct_priors : bool, default=False
        Whether `predict_proba` is calibrated to the class shares before resampling. The correction
        is learnt on held-out rows, which takes five more fits. `predict` then follows those
        probabilities, and so favours the large classes again.
    random_state : int, RandomState or Generator, default=None
        If it is given, it replaces the sampler's, and seeds an estimator that has no seed.

    Attributes
    ----------
    estimator_, sampler_
        The fitted clones. The estimator's fitted attributes, such as ``coef_``, show here too.
    classes_ : ndarray

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.model_selection import cross_val_score
    >>> X, y = make_classification(500, weights=[0.9], random_state=0)
    >>> model = ResampledClassifier(LogisticRegression(), random_state=0)
    >>> bool(cross_val_score(model, X, y, scoring="balanced_accuracy").mean() > 0.7)
    True
    """

    # Whether weights are routed follows the wrapped estimator's metadata request.
    __metadata_request__fit: ClassVar = {"sample_weight": False}

    def __init__(
        self,
        estimator: Any,
        sampler: Any = "auto",
        *,
        correct_priors: bool = False,
        random_state: RandomState = None,
    ) -> None:
        self.estimator = estimator
        self.sampler = sampler
        self.correct_priors = correct_priors
        self.random_state = random_state

    @weighed_if_possible
    def fit(self, X: Any, y: Any, sample_weight: Any = None, **params: Any) -> Self:
        """Fits the estimator on the resampled rows.

        `sample_weight` and `params` go to the estimator's ``fit``. Of those with a value for each
        row, a new row gets its parent's. Rows of weight 0 are left out before resampling.
        """
        if self.correct_priors and not hasattr(self.estimator, "predict_proba"):
            raise refuse("estimator", "one with predict_proba, to correct priors", self.estimator)
        sampler, given = self._sampler(), self._training(X, flat_labels(y), sample_weight, params)
        resampled = given if sampler is None else given.resampled(sampler)
        model, self._correction = resampled.fit(self._seeded_model()), None
        if self._is_corrected():
            state = getattr(sampler, "random_state", None)
            folds_seed = seed(state if self.random_state is None else self.random_state)
            self._correction = Correction.learn(given, resampled, sampler, model, folds_seed)
        self.sampler_, self.estimator_ = sampler, model
        return self

    @property
    def n_features_in_(self) -> Any:
        return self.sampler_.n_features_in_

    @property
    def feature_names_in_(self) -> Any:
        return self.sampler_.feature_names_in_

    def __sklearn_tags__(self) -> Tags:
        tags = self._with_models_tags(super().__sklearn_tags__())
        if self._passes_through():
            tags.input_tags = get_tags(self.estimator).input_tags
        return tags

    def _passes_through(self) -> bool:
        return self.sampler is None or self.sampler == "passthrough"

    def _sampler(self) -> Any:
        if self._passes_through():
            return None
        if self.sampler != "auto" and not hasattr(self.sampler, "fit_resample"):
            raise refuse("sampler", "a sampler, 'auto', 'passthrough' or None", self.sampler)
        sampler = LocalODG() if self.sampler == "auto" else clone(self.sampler)
        if self.random_state is not None and "random_state" in sampler.get_params():
            sampler.set_params(random_state=self.random_state)
        return sampler

    def _model(self) -> Any:
        return clone(self.estimator)

    def _takes_weights(self) -> bool:
        # Other samplers may not know their rows' parents.
        is_ours = isinstance(self.sampler, BaseSampler) and not self.sampler._is_overridden()
        return (is_ours or isinstance(self.sampler, str | None)) and super()._takes_weights()

    def _is_corrected(self) -> bool:
        return self.correct_priors and not self._passes_through()

    def _corrected(self, probabilities: Any) -> Any:
        return probabilities if self._correction is None else self._correction(probabilities)
