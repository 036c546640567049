"""Labels of any type, as class numbers."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from . import _core
from ._containers import is_missing, library_of, object_array

_CONTINUOUS = (
    "Unknown label type: continuous. y must hold classes, but row {row} is {value}; "
    "for a regression target, bin it first"
)


@dataclass(frozen=True)
class Labels:
    """Each row's class number, and the label and size of each class, in sorted label order."""

    numbers: NDArray[np.uint32]
    classes: NDArray[Any]
    sizes: list[int]

    @classmethod
    def of(cls, y: Any) -> Labels:
        if y is None:
            raise ValueError("resampling requires y to be passed, but the target y is None")
        if library_of(y) == "pandas" and y.ndim == 1 and not isinstance(y.dtype, np.dtype):
            codes, distinct = y.factorize(use_na_sentinel=False)
            return cls._of_codes(codes, distinct.tolist())
        labels = _one_per_row(y)
        if labels.dtype.kind == "f":
            _check_whole(labels)
        if labels.dtype.kind == "U":
            keys = labels.view(np.uint32).reshape(len(labels), labels.itemsize // 4)
        elif labels.dtype.kind == "f" or np.can_cast(labels.dtype, np.int64):
            keys = labels.astype(np.int64, copy=False)
        else:
            return cls._of_objects(labels.astype(object, copy=False))
        numbers, first_rows, sizes = _core.number_labels(keys)
        return cls(numbers, labels[first_rows], sizes)

    @classmethod
    def _of_objects(cls, labels: NDArray[np.object_]) -> Labels:
        try:
            return cls._of_codes(*_core.number_objects(labels))
        except TypeError as error:
            raise ValueError(f"Unknown label type: {error}") from error

    @classmethod
    def _of_codes(cls, codes: NDArray[Any], distinct: list[Any]) -> Labels:
        for code, label in enumerate(distinct):
            if is_missing(label):
                raise _missing(int(np.argmax(codes == code)))
            if isinstance(label, Real) and label % 1 != 0:
                raise ValueError(_CONTINUOUS.format(row=np.argmax(codes == code), value=label))
        try:
            order = sorted(range(len(distinct)), key=distinct.__getitem__)
        except TypeError as error:
            raise ValueError(f"Unknown label type: the labels do not sort ({error})") from error
        classes = object_array(distinct).take(order)
        numbers = np.argsort(order).astype(np.uint32).take(codes)
        return cls(numbers, classes, np.bincount(numbers).tolist())

    @property
    def names(self) -> list[str]:
        return [str(label) for label in self.classes.tolist()]

    @property
    def examples(self) -> NDArray[np.intp]:
        """A row of each class."""
        rows = np.empty(len(self.sizes), np.intp)
        rows[self.numbers] = np.arange(len(self.numbers))
        return rows

    def per_row(self) -> NDArray[Any]:
        return self.classes.take(self.numbers)


def _one_per_row(y: Any) -> NDArray[Any]:
    if library_of(y) == "pyarrow":
        # Check nulls first: converting a chunked dictionary to numpy would turn them into levels.
        for column in getattr(y, "columns", [y]):
            if column.null_count:
                raise _missing(int(np.argmax(np.asarray(column.is_null()))))
    labels = np.asarray(y.toarray() if issparse(y) else y)
    if labels.dtype.kind == "c":
        raise ValueError("Complex data not supported: y must hold classes")
    if labels.dtype.kind == "T" or (labels.dtype.kind == "U" and isinstance(y, list | tuple)):
        # numpy would spell NaN as "nan", and make one class of 1 and "1".
        labels = np.asarray(y, dtype=object)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    elif labels.ndim == 2:
        is_set = labels == 1
        if not (is_set | (labels == 0)).all() or (is_set.sum(axis=1) != 1).any():
            raise ValueError(
                "Multilabel and multioutput targets are not supported. "
                "A y with several columns needs exactly one 1 in each row, and 0 elsewhere"
            )
        labels = is_set.argmax(axis=1)
    elif labels.ndim != 1:
        raise ValueError(f"y must hold one label for each row, but has {labels.ndim} dimensions")
    return np.require(labels, labels.dtype.newbyteorder("="), ["C", "A"])


def _check_whole(labels: NDArray[Any]) -> None:
    whole = (np.trunc(labels) == labels) & (np.abs(labels) < np.float64(2**63))
    if not whole.all():
        row = int(whole.argmin())
        if np.isnan(labels[row]):
            raise _missing(row)
        raise ValueError(_CONTINUOUS.format(row=row, value=labels[row]))


def _missing(row: int) -> ValueError:
    return ValueError(f"y has no label in row {row} (NaN or None); fill in or drop such rows")
