"""The samplers that give rows roles or spheres: Local ODG, ODG and CCR."""

from __future__ import annotations

from dataclasses import dataclass

from ._base import RandomSampler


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
        The number of neighbours that judge a border row, size its sphere and guide noise draws.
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
