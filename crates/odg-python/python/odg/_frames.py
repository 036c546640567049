"""pandas, polars and pyarrow tables. Each library is imported only when its table is given."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from . import _core
from ._cells import Column, of_codes
from ._history import History
from ._inputs import ColumnInput, Input, check_dense_size
from ._job import Job, Reading
from ._labels import Labels


class PandasInput(ColumnInput):
    """It crosses as numpy arrays, and so needs no pyarrow."""

    def __init__(self, X: Any) -> None:
        super().__init__(X, X.shape, list(getattr(X, "columns", [])))

    def _series(self, position: int) -> Any:
        import pandas as pd

        series = self.X.iloc[:, position]
        if not isinstance(series.dtype, pd.SparseDtype):
            return series
        check_dense_size(self.rows, self.width)
        return series.sparse.to_dense()

    def _read(self, position: int) -> Column:
        import pandas as pd

        series = self._series(position)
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

        return [carry(self._series(position)) for position in range(self.width)]

    def _assemble(self, arrays: list[Any], history: History) -> Any:
        import pandas as pd

        typed = enumerate(zip(arrays, self.X.dtypes, strict=True))
        columns = {at: pd.Series(array, dtype=dtype, copy=False) for at, (array, dtype) in typed}
        frame = pd.DataFrame(columns, copy=False)
        frame.columns, frame.index = self.X.columns, self.X.index.take(history.sources)
        frame.attrs = self.X.attrs
        return frame


class ArrowInput(Input):
    """A pyarrow table or record batch, which crosses by the Arrow C stream interface."""

    def __init__(self, X: Any) -> None:
        names = getattr(X, "column_names", None) or getattr(X, "columns", [])
        super().__init__(X, getattr(X, "shape", None) or (len(X),), list(names))

    def resample(self, job: Job, labels: Labels, reading: Reading) -> tuple[Any, History]:
        output, found = _core.resample_table(job, self._send(), labels.numbers, reading, whole=True)
        return self._receive(output), History(self.rows, **found)

    def _send(self) -> _core.Batches:
        return _core.Batches(self.X)

    def _receive(self, rows: _core.Batches) -> Any:
        import pyarrow as pa

        table = pa.table(rows).replace_schema_metadata(self.X.schema.metadata)
        return table if isinstance(self.X, pa.Table) else pa.concat_batches(table.to_batches())


class PolarsInput(ArrowInput):
    """polars gives its Null type a buffer that Arrow does not allow, so that crosses as text."""

    def __init__(self, X: Any) -> None:
        if hasattr(X, "collect"):
            raise ValueError("X is a lazy frame; call its collect() first")
        super().__init__(X)

    def _send(self) -> _core.Batches:
        import polars as pl

        return _core.Batches(self.X.cast({pl.Null: pl.String}))

    def _receive(self, rows: _core.Batches) -> Any:
        import polars as pl

        empty = [name for name, dtype in self.X.schema.items() if dtype == pl.Null]
        return pl.DataFrame(rows).with_columns(pl.lit(None).alias(name) for name in empty)
