"""pandas, polars and pyarrow tables. Each library is imported only when its table is given."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from . import _core
from ._cached import cached_property
from ._cells import Column, of_codes
from ._history import History
from ._inputs import ColumnInput, Input, check_dense_size
from ._labels import Labels
from ._request import Reading, Request


class PandasInput(ColumnInput):
    """A pandas frame. It is passed to Rust as numpy arrays, and so needs no pyarrow."""

    _has_column_types = True

    def __init__(self, X: Any) -> None:
        super().__init__(X, X.shape, list(getattr(X, "columns", [])))

    @cached_property
    def _series(self) -> list[Any]:
        import pandas as pd

        def writable(series: Any) -> Any:
            if isinstance(series.dtype, pd.SparseDtype):
                check_dense_size(self.rows, self.width)
                return series.sparse.to_dense()
            if _is_dictionary(series.dtype):
                import pyarrow as pa

                return pa.array(series).to_pandas()
            return series

        return [writable(series) for _, series in self.X.items()]

    def _read(self, position: int) -> Column:
        import pandas as pd

        series = self._series[position]
        dtype = series.dtype
        if isinstance(dtype, np.dtype):
            return Column.of(series.to_numpy())
        missing = series.isna().to_numpy()
        if isinstance(dtype, pd.CategoricalDtype):
            codes = Column(series.cat.codes.to_numpy(), missing, is_category=True)
            return codes.then(lambda new: pd.Categorical.from_codes(new, dtype=dtype))
        if isinstance(dtype, pd.DatetimeTZDtype):
            in_utc = Column.of(series.dt.tz_convert(None).to_numpy())
            return in_utc.then(lambda new: pd.DatetimeIndex(new, tz="UTC").tz_convert(dtype.tz))
        if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
            values = series.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0))
            return replace(Column.of(values), missing=missing)
        if isinstance(dtype, pd.StringDtype):
            codes, distinct = series.factorize()
            return of_codes(codes, distinct.tolist())
        return Column.of(series.to_numpy(object))

    def _carried(self, history: History) -> list[Any]:
        def carry(series: Any) -> Any:
            is_numpy = isinstance(series.dtype, np.dtype)
            return history.carry(series.to_numpy()) if is_numpy else series.array[history.sources]

        return list(map(carry, self._series))

    def _assemble(self, arrays: list[Any], history: History) -> Any:
        import pandas as pd

        def typed(array: Any, dtype: Any) -> Any:
            if _is_dictionary(dtype):
                import pyarrow as pa

                return pd.array(pa.array(array).cast(dtype.pyarrow_dtype), dtype)
            # Left alone, pandas would guess a new dtype for objects.
            is_settled = dtype == array.dtype and dtype.kind != "O"
            return array if is_settled else pd.Series(array, dtype=dtype, copy=False)

        frame = pd.DataFrame(dict(enumerate(map(typed, arrays, self.X.dtypes))), copy=False)
        frame.columns, frame.index = self.X.columns, self.X.index.take(history.sources)
        frame.attrs = self.X.attrs
        return history.indexed(frame)


def _is_dictionary(dtype: Any) -> bool:
    """Whether this is Arrow's type for categories. pandas loses its nulls when a cell is set."""
    return hasattr(getattr(dtype, "pyarrow_dtype", None), "index_type")


class ArrowInput(Input):
    """A pyarrow table or record batch, passed to Rust through the Arrow C stream interface."""

    def __init__(self, X: Any) -> None:
        super().__init__(X, getattr(X, "shape", (len(X),)), getattr(X, "column_names", None))

    def resample(self, request: Request, labels: Labels, reading: Reading) -> tuple[Any, History]:
        import pyarrow as pa

        rows, history = _resample_arrow(self.X, request, labels, reading)
        table = pa.table(rows).replace_schema_metadata(self.X.schema.metadata)
        if isinstance(self.X, pa.Table):
            return table, history
        return pa.concat_batches(table.to_batches()), history


class PolarsInput(Input):
    """A polars frame, passed as Arrow. Nested and polars-only columns are copied from parents."""

    def __init__(self, X: Any) -> None:
        if hasattr(X, "collect"):
            raise ValueError("X is a lazy frame; call its collect() first")
        super().__init__(X, X.shape, getattr(X, "columns", None))

    def resample(self, request: Request, labels: Labels, reading: Reading) -> tuple[Any, History]:
        import polars as pl

        own = {
            position: name
            for position, (name, dtype) in enumerate(self.X.schema.items())
            if dtype.is_nested() or str(dtype) in ("Null", "Object", "Int128", "UInt128")
        }
        sent = self.X.with_columns(pl.lit(False).alias(name) for name in own.values())
        reading = replace(reading, ignore=[*reading.ignore, *own])
        rows, history = _resample_arrow(sent, request, labels, reading)
        carried = [history.carry(self.X[name]) for name in own.values()]
        return pl.DataFrame(rows).with_columns(carried), history


def _resample_arrow(
    X: Any, request: Request, labels: Labels, reading: Reading
) -> tuple[_core.Batches, History]:
    rows, found = _core.resample_table(
        request, _core.Batches(X), labels.numbers, reading, whole=True
    )
    return rows, History(len(X), **found)
