"""Numbering the rows of Spark's partitions, and noticing when they change."""

from __future__ import annotations

import os
import struct
import zlib
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import Any, NamedTuple

import pyarrow as pa

_CHANGED = (
    "the DataFrame gave other rows, or another order, when it was read again; "
    "write it to files or call checkpoint() on it first"
)
_IDS = 2**33
"""The row ids that Spark sets aside for each partition."""
_PACKED = struct.Struct("<IQI")
_HELD_IN_MEMORY = 64 * 2**20


class Seen(NamedTuple):
    """The number, row count and checksum of a non-empty partition, as one pass read it."""

    number: int
    rows: int
    checksum: int

    def pack(self) -> bytes:
        return _PACKED.pack(*self)


class Partition(NamedTuple):
    """A partition that had rows in the first pass."""

    seen: Seen
    start: int
    """The position of its first row in the table."""


def in_order(packed: bytes) -> list[Partition]:
    """The partitions of the table, from what was seen of each."""
    partitions, start = [], 0
    for seen in sorted(map(Seen._make, _PACKED.iter_unpack(packed))):
        partitions.append(Partition(seen, start))
        start += seen.rows
    return partitions


def position_of(row_id: int, partitions: list[Partition]) -> int:
    """Where the row that had this id in the first pass is in the table."""
    number, row = divmod(row_id, _IDS)
    return next(start for seen, start in partitions if seen.number == number) + row


class Reader:
    """Reads one partition, whose batches end with a row id and a row hash.

    After the first pass only the `known` partitions are read, so a number is a position there.
    """

    def __init__(self, batches: Iterable[Any], known: list[Partition] | None) -> None:
        self._batches, self._known = batches, known
        self.seen = Seen(0, 0, 0)

    def __iter__(self) -> Iterator[tuple[list[Any], int]]:
        """Yields each batch's data columns and its first row's position (in pass 1, its id)."""
        for batch in self._batches:
            if batch.num_rows == 0:
                continue
            *columns, ids, hashes = batch.columns
            number, rows = ids[0].as_py() // _IDS, self.seen.rows
            checksum = zlib.crc32(hashes.to_numpy(), self.seen.checksum)
            self.seen = Seen(number, rows + batch.num_rows, checksum)
            yield columns, rows + (self._known[number].start if self._known else number * _IDS)
        if self._known:
            first = self._known[self.seen.number].seen
            if (first.rows, first.checksum) != (self.seen.rows, self.seen.checksum):
                raise ValueError(_CHANGED)


def expect_no_rows(batches: Iterable[Any]) -> Iterator[Any]:
    """Reads a partition that was empty in the first pass."""
    if any(batch.num_rows for batch in batches):
        raise ValueError(_CHANGED)
    yield from ()


def buffered(batches: Iterator[Any]) -> Iterator[Any]:
    """Buffers all batches, as a Spark `limit` could otherwise stop before the checksum test."""
    first = next(batches, None)
    if first is None:
        return
    folder = os.environ.get("SPARK_LOCAL_DIRS", "").split(",")[0] or None
    with SpooledTemporaryFile(_HELD_IN_MEMORY, dir=folder) as file:
        with pa.ipc.new_stream(file, first.schema) as writer:
            writer.write(first)
            for batch in batches:
                writer.write(batch)
        file.seek(0)
        yield from pa.ipc.open_stream(file)
