"""The base class for each kind of ``X``, and the kinds that are backed by numpy arrays."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._cached import cached_property
from ._cells import Column, of_offsets
from ._containers import rows_array
from ._history import History
from ._labels import Labels
from ._request import Reading, Request

MAX_SPARSE_CELLS = 250_000_000
"""The most cells, zeros included, of a sparse matrix that is made dense: 2 GB as float64."""


class Input(ABC):
    """A user's ``X``. The output has the same container type and dtypes."""

    def __init__(self, X: Any, shape: tuple[int, ...], names: list[Any] | None = None) -> None:
        if len(shape) != 2:
            raise ValueError(
                f"X must be a table of rows and columns, but has the shape {shape}; "
                "make a single feature a column with X.reshape(-1, 1)"
            )
        self.X, (self.rows, self.width), self._names = X, shape, names

    @property
    def names(self) -> Sequence[Any]:
        return self._names or range(self.width)

    def describe_to(self, estimator: Any) -> None:
        estimator.n_features_in_ = self.width
        vars(estimator).pop("feature_names_in_", None)
        if self._names and all(isinstance(name, str) for name in self._names):
            estimator.feature_names_in_ = np.array(self._names, dtype=object)

    def select(self, request: Request, labels: Labels) -> tuple[Any, History]:
        """Runs a method that only picks rows, without showing it the features."""
        _, found = _core.resample_matrix(
            request, np.zeros((self.rows, 1), np.float32), labels.numbers, rules=False
        )
        history = History(self.rows, **found)
        return history.carry(self.X), history

    @abstractmethod
    def resample(
        self, request: Request, labels: Labels, reading: Reading
    ) -> tuple[Any, History]: ...


class ColumnInput(Input):
    """A table that is passed to Rust column by column. Unchanged rows are copied from the input
    itself, so they stay exact whatever their types."""

    _has_column_types = False
    """Whether a column of strings is meant as text. In an array it may hold anything."""

    @abstractmethod
    def _read(self, position: int) -> Column: ...

    @abstractmethod
    def _carried(self, history: History) -> list[Any]:
        """For each column, an array that has the parent's cell in every output row."""

    @abstractmethod
    def _assemble(self, arrays: list[Any], history: History) -> Any: ...

    def resample(self, request: Request, labels: Labels, reading: Reading) -> tuple[Any, History]:
        columns = [self._read(position) for position in range(self.width)]
        reading = replace(
            reading,
            categorical=reading.categorical + [at for at, c in enumerate(columns) if c.is_category],
            ignore=reading.ignore + [at for at, c in enumerate(columns) if c.is_opaque],
            untyped=[at for at, c in enumerate(columns) if self._is_untyped(c)],
        )
        names = [str(name) if self._names else f"x{name}" for name in self.names]
        rows = _core.Batches.of_columns(names, [column.cells() for column in columns])
        changed, found = _core.resample_table(request, rows, labels.numbers, reading, whole=False)
        history = History(self.rows, **found)
        arrays = self._carried(history)
        for at, read in enumerate(history.details["columns"]):
            if read["kind"] not in ("identifier", "ignored") and len(history.changed):
                columns[at].write(changed.column(at), history.changed, arrays[at])
        return self._assemble(arrays, history), history

    def _is_untyped(self, column: Column) -> bool:
        return column.texts is not None and (column.has_numbers or not self._has_column_types)


class WithGaps(np.ndarray[Any, Any]):
    """Marks a float array in which NaN means a missing cell rather than an error."""


class ArrayInput(ColumnInput):
    """A numpy array. Floats are resampled as a plain matrix, and other dtypes as a table."""

    def __init__(self, X: Any, has_gaps: bool = False) -> None:
        super().__init__(X, X.shape)
        self._has_gaps = has_gaps
        if X.dtype.kind in "cV":
            raise ValueError(f"X must hold real numbers, text or dates, but has dtype {X.dtype}")

    @cached_property
    def array(self) -> NDArray[Any]:
        return np.asarray(self.X)

    def resample(self, request: Request, labels: Labels, reading: Reading) -> tuple[Any, History]:
        if self.X.dtype.kind != "f" or self._has_gaps or not reading.is_plain:
            return super().resample(request, labels, reading)
        dtype = self.array.dtype
        matrix = np.require(self.array, np.float32 if dtype.itemsize <= 4 else np.float64, "A")
        rows, found = _core.resample_matrix(request, matrix, labels.numbers, reading.rules)
        history = History(self.rows, **found)
        if dtype.itemsize > rows.itemsize:
            # Extended precision was rounded on the way in.
            exact = history.carry_array(self.array)
            exact[history.changed] = rows[history.changed]
            return exact, history
        if dtype.itemsize < rows.itemsize:
            rows = rows.clip(np.finfo(dtype).min, np.finfo(dtype).max)
        return rows.astype(dtype, copy=False), history

    def _read(self, position: int) -> Column:
        values = self.array[:, position]
        return Column.of(values) if self._step is None else of_offsets(values, self._step)

    @cached_property
    def _step(self) -> np.uint64 | None:
        """If all columns hold integers too large for a float, all would be taken for identifiers.
        This is then a step size, in multiples of which a float can hold each column's range."""
        if self.array.dtype.kind not in "iu" or self.array.itemsize < 8:
            return None
        low, high = self.array.min(axis=0).astype(object), self.array.max(axis=0).astype(object)
        if np.maximum(high, -low).min() < 2**53:
            return None
        return np.uint64(1 + (high - low).max() // 2**50)

    def _carried(self, history: History) -> list[Any]:
        # A new cell's text may be longer than any old one.
        source = self.array.astype(object) if self.array.dtype.kind in "UST" else self.array
        self._output = history.carry_array(source)
        return list(self._output.T)

    def _assemble(self, arrays: list[Any], history: History) -> Any:
        if self.array.dtype.kind not in "US":
            return self._output.astype(self.array.dtype, copy=False)
        texts = self._output.astype(self.array.dtype.kind)
        return texts.astype(np.promote_types(texts.dtype, self.array.dtype))


class ListInput(ArrayInput):
    def __init__(self, X: list[Any] | tuple[Any, ...]) -> None:
        super().__init__(rows_array(X))
        self._rows = X

    def select(self, request: Request, labels: Labels) -> tuple[Any, History]:
        _, history = super().select(request, labels)
        return history.carry(self._rows), history

    def resample(self, request: Request, labels: Labels, reading: Reading) -> tuple[Any, History]:
        array, history = super().resample(request, labels, reading)
        # The array may have turned integers into floats, so take unchanged rows from the list.
        rows = history.carry(self._rows)
        for row, values in zip(history.changed, array[history.changed].tolist(), strict=True):
            rows[row] = values
        return rows, history


class SparseInput(ArrayInput):
    @cached_property
    def array(self) -> NDArray[Any]:
        check_dense_size(self.rows, self.width)
        return np.asarray(self.X.toarray())

    def resample(self, request: Request, labels: Labels, reading: Reading) -> tuple[Any, History]:
        array, history = super().resample(request, labels, reading)
        return type(self.X)(array), history


def check_dense_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_SPARSE_CELLS:
        raise ValueError(
            f"this method makes sparse data dense, and {rows} rows by {columns} columns are more "
            f"than the limit of {MAX_SPARSE_CELLS:,} cells; reduce the columns first, as with "
            "TruncatedSVD, or use RandomOverSampler or RandomUnderSampler, which keep it sparse"
        )
