"""Helpers for any input container. They do not import the library that defines the container."""

from __future__ import annotations

from collections.abc import Sized
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

_LIBRARIES = ("pandas", "polars", "pyarrow")


def library_of(data: object) -> str | None:
    """Which data frame library's type `data` has, or inherits from."""
    packages = (kind.__module__.partition(".")[0] for kind in type(data).__mro__)
    return next((package for package in packages if package in _LIBRARIES), None)


def is_missing(value: Any) -> bool:
    """Whether this is None, NaN, NaT or pandas' NA, whose comparisons return NA and not a bool."""
    differs = value != value
    return value is None or not isinstance(differs, bool | np.bool_) or bool(differs)


def object_array(values: list[Any]) -> NDArray[np.object_]:
    """A 1-D array of objects. ``numpy.array`` would turn tuples into a second dimension."""
    return np.fromiter(values, object, len(values))


def rows_array(rows: Any) -> NDArray[Any]:
    """Rows as an array. Unlike ``numpy.asarray``, it keeps numbers as numbers next to strings."""
    try:
        array = np.asarray(rows)
    except ValueError as error:
        raise ValueError("the rows of X differ in length") from error
    return np.asarray(rows, dtype=object) if array.dtype.kind in "US" else array


def shape_of(data: Any) -> tuple[int, ...]:
    return tuple((data if hasattr(data, "shape") else np.asarray(data)).shape)


def count_rows(data: Any) -> int:
    if issparse(data):
        return int(data.shape[0])
    return len(data if isinstance(data, Sized) else np.asarray(data))


def renumbered(data: Any) -> Any:
    """A pandas frame or series with the index 0, 1, 2 and so on. Anything else stays as it is."""
    has_index = library_of(data) == "pandas" and hasattr(data, "reset_index")
    return data.reset_index(drop=True) if has_index else data


def take(data: Any, rows: NDArray[np.intp]) -> Any:
    """These rows of `data`, in a container of the same type."""
    library = library_of(data)
    if library == "polars":
        return data[rows]
    if library is not None:
        return data.take(rows)
    if issparse(data):
        return data.tocsr()[rows].asformat(data.format)
    if isinstance(data, list | tuple):
        taken = map(data.__getitem__, rows.tolist())
        return [row.copy() if isinstance(row, list) else row for row in taken]
    return np.asarray(data).take(rows, axis=0)
