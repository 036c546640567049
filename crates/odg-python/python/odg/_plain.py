"""The oversamplers that are no variant of SMOTE's segments, or that imbalanced-learn lacks."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from . import _core, _params
from ._base import RandomSampler


@dataclass(kw_only=True, repr=False, eq=False)
class RandomOverSampler(RandomSampler):
    """Copies rows that are drawn with replacement. ``X`` may hold anything, NaN and text too.

    Parameters
    ----------
    shrinkage : float or dict, default=None
        Adds normal noise as `ROSE` does. A dict must give every class the same value.

    Examples
    --------
    >>> RandomOverSampler().fit_resample([["a"], ["b"], ["c"]], [0, 0, 1])
    ([['a'], ['b'], ['c'], ['c']], [0, 0, 1, 1])
    """

    shrinkage: float | Mapping[Any, float] | None = None

    _selects_rows = True

    def _start(self) -> _core.Recipe:
        return _core.Recipe.method("random-over" if self.shrinkage is None else "rose")

    def _settings(self) -> dict[str, Any]:
        if not isinstance(self.shrinkage, Mapping):
            return {"shrinkage": self.shrinkage}
        if len(values := set(self.shrinkage.values())) != 1:
            raise _params.refuse("shrinkage", "the same for every class", self.shrinkage)
        return {"shrinkage": values.pop()}

    def _ignores_features(self) -> bool:
        return self.shrinkage is None


@dataclass(kw_only=True, repr=False, eq=False)
class ROSE(RandomSampler):
    """Copies rows at random and adds normal noise.

    Parameters
    ----------
    shrinkage : float, default=1.0
        The size of the noise, as a multiple of Silverman's bandwidth.

    Examples
    --------
    >>> X_new, _ = ROSE().fit_resample([[0.0], [1.0], [2.0], [8.0], [9.0]], [0, 0, 0, 1, 1])
    >>> len(X_new), X_new[5] in X_new[:5]
    (6, False)
    """

    shrinkage: float = 1.0

    _method = "rose"


@dataclass(kw_only=True, repr=False, eq=False)
class Marginals(RandomSampler):
    """Draws each column on its own from the class's values, which keeps no correlation.

    Examples
    --------
    >>> X_new, _ = Marginals().fit_resample([[0.0], [1.0], [2.0], [8.0], [9.0]], [0, 0, 0, 1, 1])
    >>> X_new[5] in ([8.0], [9.0])
    True
    """

    _method = "marginals"


@dataclass(kw_only=True, repr=False, eq=False)
class ProWSyn(RandomSampler):
    """Draws within layers of distance from the majority. The nearest layers seed most.

    Parameters
    ----------
    k_neighbors : int or NearestNeighbors, default=5
        The minority rows that each majority row puts into a layer.
    levels : int, default=5
        The number of layers.
    theta : float, default=1.0
        How fast the weight falls from one layer to the next.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(500, weights=[0.9, 0.1], flip_y=0, random_state=0)
    >>> ProWSyn(levels=2, random_state=0).fit_resample(X, y)[0].shape
    (900, 20)
    """

    k_neighbors: Any = 5
    levels: int = 5
    theta: float = 1.0

    _method = "prowsyn"

    def _settings(self) -> dict[str, Any]:
        search = _params.neighbors(k=("k_neighbors", self.k_neighbors))
        return search | {"levels": self.levels, "theta": self.theta}


@dataclass(kw_only=True, repr=False, eq=False)
class GeometricSMOTE(RandomSampler):
    """Draws in a ball around the parent that reaches to a neighbour, folded and squeezed.

    Parameters
    ----------
    k_neighbors : int or NearestNeighbors, default=5
    truncation_factor : float, default=1.0
        The side of the ball to keep, from -1 (far from the neighbour) through 0 (all) to 1 (near).
    deformation_factor : float, default=0.0
        How far the ball is squeezed towards a line, from 0 to 1.
    selection_strategy : {"combined", "minority", "majority"}, default="combined"
        The class of the neighbour that bounds the ball.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(500, weights=[0.9, 0.1], flip_y=0, random_state=0)
    >>> GeometricSMOTE(sampling_strategy=0.5, random_state=0).fit(X, y).sampling_strategy_
    {1: 175}
    """

    k_neighbors: Any = 5
    truncation_factor: float = 1.0
    deformation_factor: float = 0.0
    selection_strategy: str = "combined"

    _method = "geometric-smote"

    def _settings(self) -> dict[str, Any]:
        return _params.neighbors(k=("k_neighbors", self.k_neighbors)) | {
            "truncation": self.truncation_factor,
            "deformation": self.deformation_factor,
            "surface": self.selection_strategy,
        }
