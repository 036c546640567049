"""The work of one Spark task, on Arrow batches. Nothing here imports Spark."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa

from . import _core
from ._cached import cached_property
from ._partitions import Partition, Reader, buffered, in_order, position_of
from ._request import Reading, Request

FINDINGS = "state binary, schema binary, seen binary"
"""What a pass found in some partitions. Only the first pass fills the last two columns."""
_ROW_ID = re.compile(r'(?<=row )\d+(?= has ")')


@dataclass
class PassState:
    """All that the passes so far have found out. It is broadcast before the next one."""

    names: list[str]
    sent_names: list[str]
    """Safe column names, as Spark would parse dots and backticks in the user's names."""
    reading: Reading
    guesses_label: bool
    memory: int
    threads: int
    schema: Any = None
    partitions: list[Partition] | None = None
    request: Request | None = None
    states: list[bytes] = field(default_factory=list)
    """The merged state of each pass that is over."""

    def after(self, findings: Any) -> PassState:
        """The next state, given the current pass's merged findings for the whole table."""
        known = replace(self, states=[*self.states, _unpacked(findings["state"])])
        if self.partitions is None:
            known.schema, known.partitions = _schema_of(findings), in_order(findings["seen"])
        return known

    def resume(self) -> _core.Pass:
        """The first unfinished pass, or the last pass if all have finished."""
        like = _core.Batches(self.schema.empty_table())
        current = _core.Pass(like, self.reading, self.guesses_label, self.threads)
        for number, state in enumerate(self.states):
            current.merge(state)
            if number == 0 and self.request:
                current = current.minority(self.request, self.memory)
            elif number == 1:
                current = current.search()
        return current

    def classes(self) -> list[tuple[str, int]]:
        """After the first pass, the name and size of each class."""
        try:
            return self.resume().classes()
        except ValueError as error:
            # The first pass names rows by Spark's ids, so convert those to positions.
            def position(row_id: re.Match[str]) -> str:
                return str(position_of(int(row_id[0]), self.partitions or []))

            raise ValueError(_ROW_ID.sub(position, str(error))) from None

    @cached_property
    def execution(self) -> _core.Execution:
        """Cached on the broadcast value, which Spark keeps for a worker's later tasks."""
        return self.resume().execute()

    def scan(self, batches: Iterable[Any]) -> Iterator[Any]:
        """Runs the current pass over a partition, and gives its findings as one row."""
        reader, current, schema = Reader(batches, self.partitions), None, None
        for columns, start in reader:
            batch = pa.record_batch(columns, names=self.names)
            if current is None:
                schema = batch.schema
                current = replace(self, schema=schema).resume()
            current.add(_core.Batches(batch), start)
        if current is not None:
            yield self._findings(current, schema, reader.seen.pack())

    def combine(self, batches: Iterable[Any]) -> Iterator[Any]:
        """Merges rows of findings into one. Their order makes no difference."""
        current, schema, seen = None, self.schema, []
        for findings in (row for batch in batches for row in batch.to_pylist()):
            if current is None:
                schema = _schema_of(findings) if schema is None else schema
                current = replace(self, schema=schema).resume()
            current.merge(_unpacked(findings["state"]))
            seen.append(findings["seen"])
        if current is not None:
            yield self._findings(current, schema, b"".join(seen))

    def edit(self, batches: Iterable[Any]) -> Iterator[Any]:
        """A partition's output rows, after moves and removals."""
        edited = (
            self.execution.edit(_core.Batches(pa.record_batch(columns, names=self.names)), start)
            for columns, start in Reader(batches, self.partitions)
        )
        return buffered(batch for rows in edited for batch in self._for_spark(rows))

    def draw(self, batches: Iterable[Any]) -> Iterator[Any]:
        """The new rows of the blocks with these numbers."""
        for batch in batches:
            for block in batch["id"].to_pylist():
                yield from self._for_spark(self.execution.draw(block))

    def _findings(self, current: _core.Pass, schema: Any, seen: bytes) -> Any:
        row = {"state": _packed(current.state()), "schema": b"", "seen": b""}
        if self.partitions is None:
            row |= {"schema": schema.serialize().to_pybytes(), "seen": seen}
        return pa.RecordBatch.from_pylist([row])

    def _for_spark(self, rows: _core.Batches) -> list[Any]:
        return list(pa.table(rows).rename_columns(self.sent_names).to_batches())


def _schema_of(findings: Any) -> Any:
    return pa.ipc.read_schema(pa.py_buffer(findings["schema"]))


def _packed(state: bytes) -> bytes:
    """Compresses a state, as the minority's repeats the schema for each batch it came from."""
    sink = pa.BufferOutputStream()
    with pa.output_stream(sink, compression="zstd") as stream:
        stream.write(state)
    return bytes(sink.getvalue())


def _unpacked(state: bytes) -> bytes:
    return bytes(pa.input_stream(pa.py_buffer(state), compression="zstd").read())
