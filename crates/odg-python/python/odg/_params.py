"""scikit-learn's ways of giving parameters, turned into the values that recipes take."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from numbers import Integral
from typing import Any, TypeAlias, TypeVar

import numpy as np
from joblib import effective_n_jobs
from sklearn.utils import check_random_state

RandomState: TypeAlias = "int | np.random.RandomState | np.random.Generator | None"
T = TypeVar("T")

_L1 = ("cityblock", "l1", "manhattan")
_EUCLIDEAN = ("euclidean", "l2")


def refuse(name: str, expected: str, found: object) -> ValueError:
    """The error for a parameter outside its range, worded like those of the native module."""
    return ValueError(f"`{name}` must be {expected}, but is {found!r}")


def is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def choose(name: str, value: object, options: Mapping[str, T]) -> T:
    if not isinstance(value, str) or value not in options:
        raise refuse(name, f"one of {', '.join(map(repr, options))}", value)
    return options[value]


def seed(*states: Any) -> int:
    """One seed that depends on each of the random states that is not None."""
    seeds = sorted({_seed(state) for state in states if state is not None}) or [_seed(None)]
    if len(seeds) == 1:
        return seeds[0]
    return int(np.random.SeedSequence(seeds).generate_state(1, np.uint64)[0])


def _seed(state: Any) -> int:
    if is_whole(state) and 0 <= state < 2**64:
        return int(state)
    if isinstance(state, np.random.Generator):
        return int(state.integers(2**63))
    if state is None or isinstance(state, np.random.RandomState):
        return int(check_random_state(state).randint(2**63, dtype=np.uint64))
    raise refuse("random_state", "None, a whole number from 0 or a numpy generator", state)


def threads(n_jobs: Any) -> int:
    """The number of threads, where 0 stands for one on each core."""
    if n_jobs is not None and not (is_whole(n_jobs) and 0 < abs(n_jobs) < 2**32):
        raise refuse("n_jobs", "None or a number of threads", n_jobs)
    if n_jobs is None:
        return _thread_limit()
    return 0 if n_jobs == -1 else int(n_jobs if n_jobs > 0 else effective_n_jobs(n_jobs))


def _thread_limit() -> int:
    """The limit in OMP_NUM_THREADS, which joblib sets so that its workers share the cores, or 0. If
    the variable is a list, its first entry is for the outermost level."""
    limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return int(limit) if limit.isdecimal() and int(limit) < (os.cpu_count() or 1) else 0


def neighbors(**given: tuple[str, Any]) -> dict[str, Any]:
    """The settings for ``key=(parameter name, a count or a NearestNeighbors object)``."""
    read = {key: _neighbors(name, value) for key, (name, value) in given.items()}
    metric, *others = {metric for _, metric in read.values()}
    if others:
        names = " and ".join(f"`{name}`" for name, _ in given.values())
        raise ValueError(f"{names} must use the same metric")
    return {key: count for key, (count, _) in read.items()} | {"metric": metric}


def _neighbors(name: str, value: Any) -> tuple[int, str | None]:
    """The count and the metric, which is None for the default, Euclidean one."""
    if is_whole(value) and value >= 1:
        return int(value), None
    # The object's count includes the row itself.
    count: Any = getattr(value, "n_neighbors", None)
    if not is_whole(count) or count < 2 or not hasattr(value, "metric"):
        raise refuse(name, "at least 1, or a NearestNeighbors with n_neighbors from 2", value)
    metric = value.metric
    if metric == "minkowski":
        metric = {1: "l1", 2: "l2"}.get(getattr(value, "p", 2))
    if metric not in _L1 + _EUCLIDEAN or getattr(value, "metric_params", None):
        raise refuse(name, "a search by plain Euclidean or Manhattan distance", value)
    return int(count) - 1, "l1" if metric in _L1 else None


def check_kmeans(name: str, estimator: Any, honoured: Collection[str]) -> None:
    """Refuses an estimator that asks for more than the built-in k-means does."""
    if type(estimator).__name__ not in ("KMeans", "MiniBatchKMeans"):
        raise refuse(name, "a KMeans or MiniBatchKMeans, as odg runs its own k-means", estimator)
    defaults = type(estimator)().get_params()
    free = {"algorithm", "copy_x", "random_state", "verbose", *honoured}
    for key, value in estimator.get_params().items():
        as_built_in = np.array_equal(value, defaults[key]) or (key, value) == ("n_init", 1)
        if key not in free and not as_built_in:
            raise ValueError(f"odg runs its own k-means, which cannot honour `{name}__{key}`")
