"""Samplers that add rows, under the module name that imbalanced-learn uses."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from . import _core, _params
from ._columns import Columns, positions
from ._request import Reading
from .base import RandomSampler

__all__ = [
    "ADASYN",
    "CCR",
    "ODG",
    "ROSE",
    "SMOTE",
    "SMOTEN",
    "SMOTENC",
    "BorderlineSMOTE",
    "GeometricSMOTE",
    "KMeansSMOTE",
    "LocalODG",
    "Marginals",
    "ProWSyn",
    "RandomOverSampler",
]


@dataclass(kw_only=True, repr=False, eq=False)
class LocalODG(RandomSampler):
    """The default method: Gaussian draws that follow each row's own neighbourhood.

    It leaves every real row as it is, and takes any number of classes. A parameter that is None
    keeps the method's own value, which `to_recipe` shows. See `BaseSampler` for the parameters
    that all samplers have.

    Parameters
    ----------
    neighbors : int, default=None
        The number of near rows of the same class that shape a draw.
    pool : int, default=None
        If it is above `neighbors`, each draw picks those from up to this many nearest rows.
    pull : float, default=None
        Where draws are centred: 0 on the mean of those rows, 1 on the parent.
    spread : float, default=None
        The deviation of the draws, as a multiple of the local one.
    k, eps, min_pts, borderline_ratio, noise_ratio, multiple_k : default=None
        As in `ODG`.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(500, weights=[0.9, 0.1], flip_y=0, random_state=0)
    >>> X_new, y_new = LocalODG(random_state=0).fit_resample(X, y)
    >>> int(y.sum()), int(y_new.sum()), bool((X_new[:500] == X).all())
    (50, 450, True)
    """

    neighbors: int | None = None
    pool: int | None = None
    pull: float | None = None
    spread: float | None = None
    k: int | None = None
    eps: float | None = None
    min_pts: int | None = None
    borderline_ratio: float | None = None
    noise_ratio: float | None = None
    multiple_k: int | None = None

    _method = "odg-local"


@dataclass(kw_only=True, repr=False, eq=False)
class ODG(RandomSampler):
    """Oversampling with DBSCAN and Gaussians, and MC-ODG with more than two classes.

    It draws from each cluster's Gaussian, and moves majority rows out of the spheres around border
    rows. See `BaseSampler` for the parameters that all samplers have.

    Parameters
    ----------
    k : int, default=5
        The number of neighbours that weigh a border row, size its sphere and guide noise draws.
    eps : float, default=None
        DBSCAN's radius, on the scaled columns. None takes it from the data.
    min_pts : int, default=4
        The rows within `eps`, the row itself included, that make a row core.
    borderline_ratio : float, default=None
        The border rows' share of what noise leaves. None takes it from the data.
    noise_ratio : float, default=0.1
        The share of noise rows below which noise seeds nothing.
    multiple_k : int, default=4
        One border or noise row seeds at most ``multiple_k * k`` new rows.
    min_core : int, default=5
        The core rows that a cluster needs for its covariance to come from them alone.
    cleaner : {"push", "summed-push", "remove", "none"}, default="push"
        What happens to majority rows inside a sphere. "push" guarantees that they end outside
        every sphere; "summed-push" is the paper's rule, which does not.
    scheme : {"sampling", "complete", "original"}, default="sampling"
        Which rows each of many classes is set against.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(500, weights=[0.9, 0.1], flip_y=0, random_state=0)
    >>> sampler = ODG(random_state=0).fit(X, y)
    >>> sorted(set(sampler.provenance_.origin.tolist()))
    ['moved', 'original', 'synthetic']
    """

    k: int = 5
    eps: float | None = None
    min_pts: int = 4
    borderline_ratio: float | None = None
    noise_ratio: float = 0.1
    multiple_k: int = 4
    min_core: int = 5
    cleaner: str = "push"
    scheme: str = "sampling"

    _method = "odg"


@dataclass(kw_only=True, repr=False, eq=False)
class CCR(RandomSampler):
    """Combined cleaning and resampling, and MC-CCR with more than two classes.

    It grows a sphere around each minority row, moves the majority rows out and draws inside. See
    `BaseSampler` for the parameters that all samplers have.

    Parameters
    ----------
    energy : float, default=0.25
        The largest radius, on the scaled columns. Each majority row inside uses some of it up.
    metric : {"l1", "euclidean"}, default="l1"
    policy : {"inverse-radius", "random"}, default="inverse-radius"
        Whether rows with small spheres seed most, or parents are picked at random.
    cleaner : {"push", "summed-push", "remove", "none"}, default="push"
        As in `ODG`.
    scheme : {"sampling", "complete", "original"}, default="sampling"
        As in `ODG`.

    Examples
    --------
    >>> X = [[0.0], [0.1], [0.2], [0.9], [1.0]]
    >>> CCR(energy=0.1, random_state=0).fit_resample(X, ["a", "a", "a", "b", "b"])[1]
    ['a', 'a', 'a', 'b', 'b', 'b']
    """

    energy: float = 0.25
    metric: str = "l1"
    policy: str = "inverse-radius"
    cleaner: str = "push"
    scheme: str = "sampling"

    _method = "ccr"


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

    _method = "smotenc"

    def _reading(self, names: Sequence[Any]) -> Reading:
        _refuse_encoder(self.categorical_encoder)
        reading, given = replace(super()._reading(names), is_table=True), self.categorical_features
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

    _method = "smoten"

    def _reading(self, names: Sequence[Any]) -> Reading:
        _refuse_encoder(self.categorical_encoder)
        return replace(super()._reading(names), is_table=True)


def _refuse_encoder(encoder: object) -> None:
    if encoder is not None:
        raise _params.refuse("categorical_encoder", "None, as odg encodes categories", encoder)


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
