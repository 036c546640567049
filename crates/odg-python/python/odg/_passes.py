"""The work of one Spark task, on Arrow batches. Nothing here imports Spark."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import pyarrow as pa

from . import _core
from ._job import Job, Reading

_CHANGED = (
    "the DataFrame gave other rows, or another order, when it was read again; "
    "write it to files or call checkpoint() on it first"
)


class Partition(NamedTuple):
    """What tells a partition from the others, and from itself after a change."""

    first_id: int
    rows: int
    checksum: int


class Reader:
    """Numbers the rows of one partition, whose batches end with a row id and a row hash."""

    def __init__(self, batches: Iterable[Any], known: dict[int, tuple[int, Partition]] | None):
        self._batches, self._known = batches, known
        self.seen: Partition | None = None

    def __iter__(self) -> Iterator[tuple[Any, int]]:
        """Each batch without those columns, and the position of its first row in the table."""
        for batch in self._batches:
            if batch.num_rows == 0:
                continue
            *columns, ids, hashes = batch.columns
            first_id, rows, checksum = self.seen or Partition(ids[0].as_py(), 0, 0)
            checksum = zlib.crc32(hashes.to_numpy(), checksum)
            self.seen = Partition(first_id, rows + batch.num_rows, checksum)
            yield columns, self._start(first_id) + rows
        if self.seen and self._known and self._known[self.seen.first_id][1] != self.seen:
            raise ValueError(_CHANGED)

    def _start(self, first_id: int) -> int:
        if self._known is None:
            return 0
        if first_id not in self._known:
            raise ValueError(_CHANGED)
        return self._known[first_id][0]


@dataclass
class Knowledge:
    """All that the passes so far have found out. It is broadcast before the next one."""

    names: list[str]
    reading: Reading
    memory: int
    threads: int
    schema: Any = None
    partitions: dict[int, tuple[int, Partition]] | None = None
    """For each partition's first id, the position of its first row and what it held."""
    job: Job | None = None
    states: list[bytes] = field(default_factory=list)
    """The merged state of each pass that is over."""

    def after(self, finished: _core.Pass) -> Knowledge:
        return replace(self, states=[*self.states, finished.state()])

    def resume(self) -> _core.Pass:
        """The first pass that is not over, or the last one if all are."""
        current = _core.Pass(_core.Batches(self.schema.empty_table()), self.reading, self.threads)
        for number, state in enumerate(self.states):
            current.merge(state)
            if number == 0 and self.job:
                current = current.census(self.job, self.reading, self.memory)
            elif number == 1:
                current = current.search()
        return current

    @cached_property
    def execution(self) -> _core.Execution:
        """Spark keeps a broadcast value, and so this too, for a worker's later tasks."""
        return self.resume().execute()

    def scan(self, batches: Iterable[Any]) -> Iterator[Any]:
        """Runs the current pass over a partition, and gives its state as one row."""
        reader, current, known = Reader(batches, self.partitions), None, self
        for columns, start in reader:
            batch = pa.record_batch(columns, names=self.names)
            if current is None:
                known = replace(self, schema=batch.schema)
                current = known.resume()
            current.add(_core.Batches(batch), start)
        if current is not None and reader.seen is not None:
            schema = known.schema.serialize().to_pybytes()
            row = {"state": current.state(), "schema": schema, **reader.seen._asdict()}
            yield pa.RecordBatch.from_pylist([row])

    def merged(self, states: Iterable[bytes]) -> _core.Pass:
        current = self.resume()
        for state in states:
            current.merge(bytes(state))
        return current

    def combine(self, batches: Iterable[Any]) -> Iterator[Any]:
        """Merges rows of states into one."""
        states = (state.as_py() for batch in batches for state in batch["state"])
        yield pa.RecordBatch.from_pylist([{"state": self.merged(states).state()}])

    def edit(self, batches: Iterable[Any]) -> Iterator[Any]:
        """What becomes of a partition's rows."""
        for columns, start in Reader(batches, self.partitions):
            rows = _core.Batches(pa.record_batch(columns, names=self.names))
            yield from _positional(self.execution.edit(rows, start))

    def draw(self, batches: Iterable[Any]) -> Iterator[Any]:
        """The new rows of the blocks with these numbers."""
        for batch in batches:
            for block in batch["id"].to_pylist():
                yield from _positional(self.execution.draw(block))


def column_name(position: int) -> str:
    """Spark would take the dots and backticks in a user's column name for syntax."""
    return f"column_{position}"


def _positional(rows: _core.Batches) -> list[Any]:
    table = pa.table(rows)
    return list(table.rename_columns(list(map(column_name, range(table.num_columns)))).to_batches())
