from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._history import History

Columns: TypeAlias = Any


@dataclass
class Reading:
    categorical: list[int]
    ignore: list[int]
    levels: str


class Input:
    """A numpy array of floats."""

    def __init__(self, X: Any) -> None:
        self.X = np.asarray(X)

    def positions(self, name: str, columns: Columns) -> list[int]:
        if columns is not None:
            raise ValueError(f"`{name}` needs a table")
        return []

    def describe_to(self, estimator: Any) -> None:
        estimator.n_features_in_ = self.X.shape[1]

    def resample(self, job: _core.Job, labels: Any, reading: Any = None) -> tuple[Any, History]:
        rows, history = _core.resample_matrix(job, self.X, labels.numbers)
        return rows, History(len(self.X), **history)

    select = resample


def wrap(X: Any, rows: int) -> Input:
    return Input(X)
