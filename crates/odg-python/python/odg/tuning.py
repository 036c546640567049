"""The sampler that cross-validation chooses for a model."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.metadata_routing import MethodMapping

from . import _core, _params
from ._columns import COLUMN_PARAMETERS
from ._containers import shape_of, take
from ._delegating import Delegating, is_routing, weighed_if_possible
from ._encoder import TableEncoder
from ._foreign import loaded, returned_as
from ._labels import Labels
from ._scorer import Scorer
from ._training import Training, flat_labels, no_fallback_warnings
from .base import BaseSampler, RandomSampler
from .compose import Sampler

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = ["Tuned"]

_Rows = NDArray[np.uint32]


@dataclass(frozen=True)
class TuningSettings:
    """What the native tuner is told. None leaves a setting as it has it."""

    rows: NDArray[np.float64]
    classes: _Rows
    groups: _Rows | None
    methods: list[tuple[str, _core.Recipe | None]] | None
    amounts: Sequence[float] | None
    scaling: str | None
    budget: int | None
    outer_folds: int | None
    rules: bool
    seed: int
    threads: int


@dataclass(repr=False, eq=False)
class Tuned(Delegating, RandomSampler):
    """Picks the method and the amount of oversampling, or none, that suit a model and a score.

    Weak candidates are dropped early, and the default method stays unless it is clearly beaten.
    `fit_resample` resamples by the choice, as any sampler does. `fit` then also fits the model, so
    that `predict` works. See `BaseSampler` for the parameters that all samplers have.

    Parameters
    ----------
    estimator : classifier, default=None
        It gets rows in the type that ``X`` has, so it may be a pipeline that encodes them. None
        is a logistic regression on standardised columns and one-hot levels.
    scoring : str or callable, default="f1_macro"
        As in scikit-learn's ``cross_val_score``.
    candidates : list of str or samplers, default=None
        The methods to try, of which the first is the default. None is a built-in list. As there,
        a name such as "smote" or "smote:k=3" is min-max scaled.
    amounts : list of float, default=None
        The shares of the gap between the classes to try closing, besides the whole of it.
    budget : int, default=None
        The most models that one selection may fit.
    outer_folds : int, default=None
        The folds in which the selection is repeated, to give `estimate_`. 0 saves that time.

    Attributes
    ----------
    best_method_ : str
    best_sampler_ : Sampler
        The choice, unfitted.
    estimate_ : dict or None
        The ``mean`` and ``std`` of the score on rows that the selection never saw, for ``tuned``,
        ``default`` and ``none``, and the ``p`` value of tuning against the default.
    candidates_ : list of dict
        The ``method``, ``score`` and ``folds`` of each. The winner's score is too high, because
        it won by it.
    n_fits_ : int
    estimator_ : classifier
        After `fit`. Its fitted attributes, such as ``coef_``, show here too.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = make_classification(400, weights=[0.9], random_state=0)
    >>> model = Tuned(GaussianNB(), scoring="recall", budget=20, random_state=0).fit(X, y)
    >>> sorted(model.estimate_), model.predict(X).shape
    (['default', 'none', 'p', 'tuned'], (400,))
    """

    estimator: Any = None
    _: KW_ONLY
    scoring: str | Callable[..., float] | None = "f1_macro"
    candidates: Sequence[str | BaseSampler] | None = None
    amounts: Sequence[float] | None = None
    budget: int | None = None
    outer_folds: int | None = None

    _sampling_type = "over-sampling"

    # Whether weights are routed follows the wrapped estimator's metadata request.
    __metadata_request__fit: ClassVar = {"groups": True, "sample_weight": False}
    __metadata_request__fit_resample: ClassVar = __metadata_request__fit

    @weighed_if_possible
    def fit(
        self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None, **params: Any
    ) -> Self:
        """Chooses and resamples as `fit_resample` does, and fits the estimator on the result."""
        resampled, model = self._tune(X, flat_labels(y), groups, sample_weight, params)
        self.estimator_ = resampled.fit(model)
        return self

    def fit_resample(
        self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None, **params: Any
    ) -> tuple[Any, Any]:
        """Chooses, and resamples. The rows of one of the `groups` stay on one side of each fold.

        `sample_weight` and `params` go to the estimator as in `ResampledClassifier.fit`. The
        weights also count in the scores.
        """
        resampled, _ = self._tune(X, y, groups, sample_weight, params)
        return returned_as(X, resampled.X), returned_as(y, resampled.y)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The fitted estimator's score, by `scoring`."""
        model, weights = self._fitted_model(), loaded(sample_weight)
        return Scorer(model, self.scoring, weights is not None)(
            model, loaded(X), loaded(y), weights
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        tags.input_tags.string = self.estimator is None
        return self._with_models_tags(tags)

    def _method_mapping(self) -> MethodMapping:
        mapping = super()._method_mapping()
        # scikit-learn knows this method only once imbalanced-learn is imported.
        with suppress(ValueError):
            mapping.add(caller="fit_resample", callee="fit")
        return mapping

    def _model(self) -> Any:
        if self.estimator is not None:
            return clone(self.estimator)
        with config_context(enable_metadata_routing=True):
            scaler = StandardScaler(with_mean=False).set_fit_request(sample_weight=False)
            return make_pipeline(scaler, LogisticRegression().set_fit_request(sample_weight=True))

    def _recipe(self) -> _core.Recipe:
        if not hasattr(self, "best_sampler_"):
            raise ValueError("Tuned has no recipe before it is fitted")
        return self.best_sampler_._recipe()

    def _sampler(self, recipe: _core.Recipe, random_state: Any) -> Sampler:
        shared = {name: getattr(self, name) for name in (*COLUMN_PARAMETERS, "rules", "n_jobs")}
        return Sampler(recipe.to_toml(), random_state=random_state, **shared)

    def _tune(
        self, X: Any, y: Any, groups: Any, sample_weight: Any, params: dict[str, Any]
    ) -> tuple[Training, Any]:
        """The rows as the choice resamples them, and the unfitted model that it was made for."""
        self._check_params()
        self.__dict__.pop("estimator_", None)
        groups = loaded(groups)
        if groups is not None and is_routing():
            params = params | {"groups": groups}
        given, model = self._training(X, y, sample_weight, params), self._seeded_model()
        # Refuses data that no candidate could take, before any model is fitted.
        reader = self._sampler(_core.Recipe.method("none"), 0)
        reader.fit(given.X if self.estimator is None else given.for_sampler(reader), given.y)
        columns = reader.report_.get("columns", [])
        if self.estimator is None and columns and not issparse(given.X):
            model.steps.insert(0, ("tableencoder", TableEncoder(columns)))
        self._choose(given, groups, model, is_table=bool(columns))
        return given.resampled(self, super().fit_resample), model

    def _choose(self, given: Training, groups: Any, model: Any, is_table: bool) -> None:
        X, labels = given.X, Labels.of(given.y)
        if len(shape_of(given.y)) == 2:
            given = replace(given, y=labels.per_row())
        scorer, examples = Scorer(model, self.scoring, given.weights is not None), labels.examples
        is_matrix = type(X) is np.ndarray and X.dtype == np.float64
        is_matrix = is_matrix and not is_table and not given.per_row

        def score(
            recipe: _core.Recipe, seed: int, train: Any, test: Any, rows: Any, classes: _Rows
        ) -> float:
            if is_matrix:
                training = replace(given, X=rows, y=take(given.y, examples[classes]))
            else:
                # The native tuner was given only the labels. Resample here instead, as the model
                # needs rows in the user's container, or their parents.
                with no_fallback_warnings():
                    training = given.take(train).resampled(self._sampler(recipe, seed))
            held = given.take(test)
            return scorer(training.fit(clone(model)), held.X, held.y, held.weights)

        settings = TuningSettings(
            rows=np.require(X, None, "A") if is_matrix else np.zeros((len(labels.numbers), 1)),
            classes=labels.numbers,
            groups=None if groups is None else _core.number_objects(np.asarray(groups, object))[0],
            methods=None if self.candidates is None else list(map(_method, self.candidates)),
            amounts=None if self.amounts is None else list(map(float, self.amounts)),
            scaling=None if self.scaling == "auto" else str(self.scaling),
            budget=self.budget,
            outer_folds=self.outer_folds,
            rules=bool(self.rules),
            seed=_params.seed(self.random_state),
            threads=_params.threads(self.n_jobs),
        )
        recipe, evidence = _core.tune(settings, score)
        found = json.loads(evidence)
        self.best_sampler_: Sampler = self._sampler(recipe, self.random_state)
        self.best_method_, self.candidates_ = found["method"], found["candidates"]
        self.estimate_, self.n_fits_ = found["estimate"], found["fits"]

    def _check_params(self) -> None:
        if not isinstance(self.sampling_strategy, str) or self.sampling_strategy != "auto":
            expected = "'auto', as Tuned picks it from `amounts`"
            raise _params.refuse("sampling_strategy", expected, self.sampling_strategy)
        for name, value in {"budget": self.budget, "outer_folds": self.outer_folds}.items():
            if value is not None and not (_params.is_whole(value) and 0 <= value < 2**32):
                raise _params.refuse(name, "None or a count", value)
        for name, values in {"candidates": self.candidates, "amounts": self.amounts}.items():
            if not isinstance(values, list | tuple | np.ndarray | None):
                raise _params.refuse(name, "None or a list", values)


def _method(candidate: object) -> tuple[str, _core.Recipe | None]:
    """A name means what it does in the built-in list, so it has no recipe of its own."""
    if isinstance(candidate, str):
        is_name = re.match(r"[\w-]+(:|$)", candidate) and not candidate.endswith(".toml")
        return candidate, None if is_name else Sampler(candidate)._recipe()
    if not isinstance(candidate, BaseSampler):
        raise _params.refuse("candidates", "names of methods or odg's samplers", candidate)
    if repr(getattr(candidate, "categorical_features", "auto")) != repr("auto"):
        raise ValueError(
            f"`categorical` is the same for all candidates, so {candidate} cannot set it"
        )
    candidate._refuse_override("tuning")
    for name in ("sampling_strategy", "rules", *COLUMN_PARAMETERS):
        if repr(getattr(candidate, name)) != repr(getattr(BaseSampler, name)):
            raise ValueError(
                f"`{name}` is the same for all candidates, so {candidate} cannot set it"
            )
    return repr(candidate), candidate._recipe()
