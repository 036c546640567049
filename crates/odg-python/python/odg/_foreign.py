"""Data that is not in memory yet: dask collections and Arrow streams."""

from __future__ import annotations

from typing import Any

from ._containers import library_of


def loaded(data: Any) -> Any:
    """`data` in a container whose rows can be counted and taken. A stream may give its rows only
    once, so each entry point calls this first and passes the result on."""
    if _is_dask(data):
        return data.compute()
    is_stream = hasattr(data, "__arrow_c_stream__")
    if is_stream and not (library_of(data) and hasattr(data, "__len__")):
        return _read_stream(data)
    return data


def returned_as(given: Any, output: Any) -> Any:
    """Makes a dask collection of `output` if `given` was one."""
    if not _is_dask(given):
        return output
    if library_of(output) == "pandas":
        import dask
        import dask.dataframe

        # dask would sort the rows by their labels, and change the dtype of text.
        is_sorted = output.index.is_monotonic_increasing
        with dask.config.set({"dataframe.convert-string": False}):
            return dask.dataframe.from_pandas(output, given.npartitions, sort=is_sorted)
    import dask.array

    return dask.array.from_array(output, (-(-len(output) // given.numblocks[0]), *output.shape[1:]))


def _is_dask(data: Any) -> bool:
    return hasattr(type(data), "__dask_graph__") and hasattr(type(data), "npartitions")


def _read_stream(stream: Any) -> Any:
    try:
        import pyarrow as pa
    except ImportError as error:
        raise ValueError("an Arrow stream is read as a pyarrow table; install pyarrow") from error

    if isinstance(stream, pa.RecordBatchReader):
        return stream.read_all()
    # A table arrives as a stream of structs.
    column = pa.chunked_array(stream)
    return pa.Table.from_struct_array(column) if pa.types.is_struct(column.type) else column
