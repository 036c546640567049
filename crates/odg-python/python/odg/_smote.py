"""SMOTE and its variants, with imbalanced-learn's names and parameters."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from . import _core, _params
from ._base import RandomSampler
from ._columns import Columns, positions
from ._job import Reading


@dataclass(kw_only=True, repr=False, eq=False)
class SMOTE(RandomSampler):
    """Draws new rows on the segments between a row and its nearest rows of the same class.

    See `BaseSampler` for the parameters that all samplers have.

    Parameters
    ----------
    k_neighbors : int or NearestNeighbors, default=5
        The number of neighbours. An object gives its metric too, and counts the row itself.

    Examples
    --------
    >>> X = [[0.0], [0.1], [0.2], [0.3], [5.0], [6.0]]
    >>> X_new, y_new = SMOTE(k_neighbors=1, random_state=0).fit_resample(X, [0, 0, 0, 0, 1, 1])
    >>> y_new, all(5 <= x <= 6 for [x] in X_new[6:])
    ([0, 0, 0, 0, 1, 1, 1, 1], True)
    """

    k_neighbors: Any = 5

    _method = "smote"

    def _settings(self) -> dict[str, Any]:
        return _params.neighbors(k=("k_neighbors", self.k_neighbors))


@dataclass(kw_only=True, repr=False, eq=False)
class BorderlineSMOTE(SMOTE):
    """SMOTE from the rows in danger: those with half or more majority neighbours, but not all.

    Parameters
    ----------
    k_neighbors : int or NearestNeighbors, default=5
        The number of neighbours to draw towards.
    m_neighbors : int or NearestNeighbors, default=10
        The number of neighbours that decide whether a row is in danger.
    kind : {"borderline-1", "borderline-2"}, default="borderline-1"
        The second kind also draws towards majority rows, at most half of the way.

    Examples
    --------
    >>> X, y = [[0.0], [1.0], [2.0], [3.0], [4.0], [5.1], [6.0], [7.0]], [0, 0, 0, 0, 0, 1, 1, 1]
    >>> sampler = BorderlineSMOTE(k_neighbors=2, m_neighbors=2).fit(X, y)
    >>> sampler.provenance_.parent[8:].tolist()
    [5, 5]
    """

    m_neighbors: Any = 10
    kind: str = "borderline-1"

    def _start(self) -> _core.Recipe:
        kinds = {"borderline-1": "borderline1", "borderline-2": "borderline2"}
        return _core.Recipe.method(_params.choose("kind", self.kind, kinds))

    def _settings(self) -> dict[str, Any]:
        return _params.neighbors(
            k=("k_neighbors", self.k_neighbors), m=("m_neighbors", self.m_neighbors)
        )


@dataclass(kw_only=True, repr=False, eq=False)
class ADASYN(RandomSampler):
    """SMOTE in which rows seed in proportion to their majority neighbours.

    Parameters
    ----------
    n_neighbors : int or NearestNeighbors, default=5
        The number of neighbours, both to count and to draw towards.

    Examples
    --------
    >>> X, y = [[0.0], [1.0], [2.0], [3.0], [4.0], [5.1], [6.0], [7.0]], [0, 0, 0, 0, 0, 1, 1, 1]
    >>> ADASYN(n_neighbors=2).fit(X, y).sampling_strategy_
    {1: 2}
    """

    n_neighbors: Any = 5

    _method = "adasyn"

    def _settings(self) -> dict[str, Any]:
        return _params.neighbors(k=("n_neighbors", self.n_neighbors))


@dataclass(kw_only=True, repr=False, eq=False)
class KMeansSMOTE(SMOTE):
    """SMOTE within the k-means clusters that the class dominates, most in the sparse ones.

    Parameters
    ----------
    k_neighbors : int or NearestNeighbors, default=2
    kmeans_estimator : int, KMeans or MiniBatchKMeans, default=None
        The number of clusters, 8 by default. An object gives its ``n_clusters`` and
        ``random_state``; the clustering itself is odg's.
    cluster_balance_threshold : "auto" or float, default="auto"
        The share of a cluster that must be of the class. "auto" is one half.
    density_exponent : "auto" or float, default="auto"
        The power of a cluster's spread in its sparsity.

    Examples
    --------
    >>> X, y = [[0.0], [0.1], [0.2], [0.3], [5.0], [5.5], [6.0]], [0, 0, 0, 0, 1, 1, 1]
    >>> KMeansSMOTE(kmeans_estimator=2, random_state=0).fit_resample(X, y)[1]
    [0, 0, 0, 0, 1, 1, 1, 1]
    """

    k_neighbors: Any = 2
    kmeans_estimator: Any = None
    cluster_balance_threshold: float | str = "auto"
    density_exponent: float | str = "auto"

    _method = "kmeans-smote"

    def _settings(self) -> dict[str, Any]:
        clusters, threshold = self.kmeans_estimator, self.cluster_balance_threshold
        if clusters is not None and not _params.is_whole(clusters):
            _params.check_kmeans("kmeans_estimator", clusters, honoured=["n_clusters"])
            clusters = clusters.n_clusters
        return super()._settings() | {
            "clusters": clusters,
            "min_share": None if threshold == "auto" else threshold,
            "exponent": self.density_exponent,
        }

    def _random_states(self) -> list[Any]:
        return [self.random_state, getattr(self.kmeans_estimator, "random_state", None)]


@dataclass(repr=False, eq=False)
class SMOTENC(SMOTE):
    """SMOTE for numbers and categories: a new row's category is its neighbours' most frequent.

    Every sampler takes categories. This one treats them as the SMOTE paper does.

    Parameters
    ----------
    categorical_features : "auto", list of str, list of int or boolean mask
        The columns that are categories, besides those of text or a categorical dtype.
    categorical_encoder : None
        Categories are encoded by odg, so any other value is an error.
    k_neighbors : int or NearestNeighbors, default=5

    Examples
    --------
    >>> X = [[1.0, "a"], [2.0, "a"], [3.0, "b"], [4.0, "b"], [8.0, "c"], [9.0, "c"]]
    >>> X_new, _ = SMOTENC([1], k_neighbors=1).fit_resample(X, [0, 0, 0, 0, 1, 1])
    >>> [level for _, level in X_new[6:]]
    ['c', 'c']
    """

    categorical_features: Columns
    _: KW_ONLY
    categorical_encoder: None = None

    _levels = "smotenc"

    def _reading(self, names: Sequence[Any]) -> Reading:
        _refuse_encoder(self.categorical_encoder)
        reading, given = super()._reading(names), self.categorical_features
        if isinstance(given, str) and given == "auto":
            return reading
        given = positions("categorical_features", given, names)
        return replace(reading, categorical=reading.categorical + given)


@dataclass(repr=False, eq=False)
class SMOTEN(SMOTE):
    """SMOTE for categories alone, with neighbours by the value difference metric.

    Parameters
    ----------
    categorical_encoder : None
        Categories are encoded by odg, so any other value is an error.
    k_neighbors : int or NearestNeighbors, default=5

    Examples
    --------
    >>> X = [["a"], ["a"], ["b"], ["b"], ["c"], ["c"]]
    >>> SMOTEN(k_neighbors=1).fit_resample(X, [0, 0, 0, 0, 1, 1])[0][6:]
    [['c'], ['c']]
    """

    categorical_encoder: None = None

    _levels = "smoten"

    def _reading(self, names: Sequence[Any]) -> Reading:
        _refuse_encoder(self.categorical_encoder)
        return super()._reading(names)


def _refuse_encoder(encoder: object) -> None:
    if encoder is not None:
        raise _params.refuse("categorical_encoder", "None, as odg encodes categories", encoder)
