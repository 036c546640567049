"""scikit-learn's contract for a classifier that wraps another."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from copy import deepcopy
from functools import wraps
from types import MethodType
from typing import Any, TypeVar, cast

import numpy as np
from sklearn import get_config
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from . import _params
from ._foreign import loaded
from ._training import Training, final_step

F = TypeVar("F", bound=Callable[..., Any])

_ANSWERS = ("predict", "predict_proba", "predict_log_proba", "decision_function")


def is_routing() -> bool:
    return bool(get_config()["enable_metadata_routing"])


class _WeighedIfPossible:
    def __init__(self, fit: Callable[..., Any]) -> None:
        @wraps(fit)
        def unweighed(*args: Any, **kwargs: Any) -> Any:
            return fit(*args, **kwargs)

        signature = inspect.signature(fit)
        others = [p for p in signature.parameters.values() if p.name != "sample_weight"]
        vars(unweighed)["__signature__"] = signature.replace(parameters=others)
        self.fit, self.unweighed = fit, unweighed

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        if instance is None:
            return self.fit
        return MethodType(self.fit if instance._takes_weights() else self.unweighed, instance)


def weighed_if_possible(fit: F) -> F:
    """Hides ``sample_weight`` from the signature if the model cannot use it. Ensembles read the
    signature to choose between weighting rows and repeating them."""
    return cast(F, _WeighedIfPossible(fit))


def _if_offered(method: str) -> Any:
    return available_if(lambda self: self._offers(method))


class Delegating:
    """Forwards predictions and fitted attributes to the fitted ``estimator_``."""

    estimator_: Any
    random_state: _params.RandomState

    def predict(self, X: Any, **params: Any) -> Any:
        if self._is_corrected():
            probabilities = self.predict_proba(X, **params)
            return self.classes_[probabilities.argmax(axis=1)]
        return self._ask("predict", X, params)

    @_if_offered("predict_proba")
    def predict_proba(self, X: Any, **params: Any) -> Any:
        return self._corrected(self._ask("predict_proba", X, params))

    @_if_offered("predict_log_proba")
    def predict_log_proba(self, X: Any, **params: Any) -> Any:
        if self._is_corrected():
            return np.log(self.predict_proba(X, **params))
        return self._ask("predict_log_proba", X, params)

    @_if_offered("decision_function")
    def decision_function(self, X: Any, **params: Any) -> Any:
        return self._ask("decision_function", X, params)

    @property
    def classes_(self) -> Any:
        return self._fitted_model().classes_

    def __getattr__(self, name: str) -> Any:
        if name.endswith("_") and not name.startswith("_") and "estimator_" in vars(self):
            return getattr(self.estimator_, name)
        # Repeat the normal look-up, as a property's own error says more than "no attribute".
        return object.__getattribute__(self, name)

    def get_metadata_routing(self) -> MetadataRouter:
        """Metadata goes to the estimator, by the requests that are set on it."""
        router = MetadataRouter(owner=type(self).__name__).add_self_request(self)
        return router.add(estimator=self._model(), method_mapping=self._method_mapping())

    def _method_mapping(self) -> MethodMapping:
        mapping = MethodMapping()
        for method in ("fit", *_ANSWERS):
            mapping.add(caller=method, callee=method)
        return mapping

    def _model(self) -> Any:
        """A new, unfitted model."""
        raise NotImplementedError

    def _seeded_model(self) -> Any:
        """A new model whose unset ``random_state`` parameters are seeded from this estimator's."""
        model = self._model()
        if self.random_state is not None:
            # Draw from a copy, so that the sampler gets the user's generator in its first state.
            seed = _params.seed(deepcopy(self.random_state)) % 2**32
            for name, value in model.get_params().items():
                if name.rpartition("__")[2] == "random_state" and value is None:
                    model.set_params(**{name: seed})
        return model

    def _fitted_model(self) -> Any:
        check_is_fitted(self, "estimator_")
        return self.estimator_

    def _offers(self, method: str) -> bool:
        # Scorers prefer decision_function, which would bypass the probability correction.
        if method == "decision_function" and self._is_corrected():
            return False
        return hasattr(self.estimator_ if "estimator_" in vars(self) else self._model(), method)

    def _ask(self, method: str, X: Any, params: dict[str, Any]) -> Any:
        return getattr(self._fitted_model(), method)(loaded(X), **self._routed(method, params))

    def _is_corrected(self) -> bool:
        return False

    def _corrected(self, probabilities: Any) -> Any:
        return probabilities

    def _takes_weights(self) -> bool:
        return bool(has_fit_parameter(final_step(self._model())[1], "sample_weight"))

    def _routed(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        if not is_routing():
            return params
        return dict(process_routing(self, method, **params)["estimator"][method])

    def _training(self, X: Any, y: Any, sample_weight: Any, params: dict[str, Any]) -> Training:
        # Without routing, a pipeline takes weights only under the name of a step.
        name = ("" if is_routing() else final_step(self._model())[0]) + "sample_weight"
        if sample_weight is not None:
            if params.get(name) is not None:
                raise ValueError(f"weights are given as both `sample_weight` and `{name}`")
            params = params | {name: sample_weight}
        return Training.of(X, y, self._routed("fit", params), name)

    def _with_models_tags(self, tags: Tags) -> Tags:
        model = get_tags(self._model())
        tags.input_tags.sparse = model.input_tags.sparse
        tags.input_tags.allow_nan = model.input_tags.allow_nan
        tags.input_tags.positive_only = model.input_tags.positive_only
        tags.non_deterministic = model.non_deterministic
        if model.classifier_tags:
            tags.classifier_tags.multi_class = model.classifier_tags.multi_class
            tags.classifier_tags.poor_score = model.classifier_tags.poor_score
        return tags
