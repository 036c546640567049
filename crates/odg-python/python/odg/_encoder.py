"""Any table as numbers, for the model that `Tuned` uses when it is given none."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import validate_data

from . import _core
from ._cells import Column
from ._containers import is_missing, library_of, rows_array

if TYPE_CHECKING:
    from typing_extensions import Self

_MAX_LEVELS = 100
"""Only this many of a column's commonest levels get a feature, so that free text adds few."""


class TableEncoder(TransformerMixin, BaseEstimator):
    """One-hot levels, and centred numbers with 0 for an empty cell.

    `columns` says how the sampler read each. What is no feature there is left out here.
    """

    def __init__(self, columns: list[dict[str, Any]]) -> None:
        self.columns = columns

    def fit(self, X: Any, y: Any = None) -> Self:
        self.levels_: dict[int, dict[Any, int]] = {}
        self.means_: dict[int, float] = {}
        for at, cells in enumerate(self._columns(X, True)):
            if (kind := self.columns[at]["kind"]) == "category":
                commonest = Counter(_levels(cells)).most_common(_MAX_LEVELS)
                self.levels_[at] = {level: rank for rank, (level, _) in enumerate(commonest)}
            elif kind not in ("identifier", "ignored"):
                values = self._numbers(at, cells)
                self.means_[at] = float(np.nansum(values)) / max(1, np.isfinite(values).sum())
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:
        columns = self._columns(X, False)
        features = [
            np.nan_to_num(self._numbers(at, columns[at]) - self.means_[at]) for at in self.means_
        ]
        for at, rank_of in self.levels_.items():
            ranks = np.array([rank_of.get(level, -1) for level in _levels(columns[at])])
            features.append(ranks[:, None] == np.arange(len(rank_of)))
        return np.column_stack(features).astype(np.float64, copy=False)

    def _numbers(self, at: int, cells: NDArray[Any]) -> NDArray[np.float64]:
        """Times are in microseconds, and an empty cell is NaN."""
        column = Column.of(cells)
        values = column.values
        if column.texts is not None:
            notation = self.columns[at]["notation"] or "decimal-point"
            values = np.array(_core.read_cells(column.texts, notation))[values]
        elif values.dtype.kind in "mM":
            values = (values - np.zeros((), values.dtype)) / np.timedelta64(1, "us")
        elif column.is_category:
            values = np.full(len(values), np.nan)
        return np.where(False if column.missing is None else column.missing, np.nan, values)

    def _columns(self, X: Any, reset: bool) -> list[NDArray[Any]]:
        library = library_of(X)
        X = X if library else rows_array(X)
        if len(X.shape) != 2:
            raise ValueError(f"X has the shape {X.shape}. Reshape your data to rows and columns")
        # scikit-learn refuses names of mixed types, which the samplers take.
        is_named = library != "pandas" or all(isinstance(name, str) for name in X.columns)
        validate_data(
            self, X if is_named else X.iloc[:0].to_numpy(), reset=reset, skip_check_array=True
        )
        if library == "pandas":
            return [np.asarray(column) for _, column in X.items()]
        if library == "pyarrow":
            # Converting a chunked dictionary directly to numpy would turn nulls into levels.
            return [
                np.asarray(c.combine_chunks() if hasattr(c, "chunks") else c) for c in X.columns
            ]
        return [column.to_numpy() for column in X] if library else list(X.T)


def _levels(cells: NDArray[Any]) -> list[Any]:
    return [None if is_missing(cell) else cell for cell in cells.tolist()]
