"""What a subclass's ``_fit_resample`` is given, and what becomes of its result.

Code that was written for imbalanced-learn expects arrays, and may return arrays for a frame.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ._containers import library_of, renumbered, rows_array
from ._labels import Labels


def bare_rows(X: Any) -> Any:
    """A list or a pandas frame as an array, if that holds its numbers exactly."""
    if isinstance(X, list | tuple):
        return rows_array(X)
    if library_of(X) == "pandas" and all(_is_number(dtype) for dtype in X.dtypes):
        array = np.array(X, dtype=np.result_type(*X.dtypes))
        if rows_like(X, array).equals(renumbered(X)):
            return array
    return X


def rows_like(X: Any, rows: Any) -> Any:
    """`rows` in the container type of `X`. A column gets its dtype back if the values allow it."""
    if isinstance(X, list | tuple) and isinstance(rows, np.ndarray):
        return rows.tolist()
    if library_of(X) != "pandas" or not isinstance(rows, np.ndarray):
        return renumbered(rows)
    import pandas as pd

    if rows.shape[1:] != X.shape[1:]:
        return pd.DataFrame(rows)

    def typed(values: Any, dtype: Any) -> Any:
        if not _is_number(values.dtype):
            return pd.Series(values, dtype=dtype)
        with np.errstate(invalid="ignore"):
            cast = values.astype(dtype)
        return cast if dtype.kind == "f" or (cast == values).all() else values

    frame = pd.DataFrame(dict(enumerate(map(typed, rows.T, X.dtypes))))
    return frame.set_axis(X.columns, axis=1)


def examples_of(labels: Labels, found: Any) -> Any:
    """For each label in `found`, an input row that has it."""
    rows = dict(zip(labels.classes.tolist(), labels.examples, strict=True))
    returned = Labels.of(found)
    if unknown := [label for label in returned.classes.tolist() if label not in rows]:
        raise ValueError(f"`_fit_resample` returned the class {unknown[0]!r}, which y lacks")
    return np.array([rows[label] for label in returned.classes.tolist()])[returned.numbers]


def _is_number(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"
