"""Resampling a Spark DataFrame whose minority fits in memory. Install it as ``odg[spark]``."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate
from typing import Any, NoReturn

try:
    import pyarrow as pa
    from pyspark.sql import DataFrame, functions
    from pyspark.sql.types import StructField, StructType
except ImportError as error:
    raise ImportError("odg.spark needs pyspark and pyarrow: pip install 'odg[spark]'") from error

from . import _core, _params
from ._base import BaseSampler, warn_of
from ._columns import positions
from ._labels import Labels
from ._odg import LocalODG
from ._passes import Knowledge, Partition, column_name
from ._strategy import Census, Goal

__all__ = ["resample"]

_SCANNED = "state binary, schema binary, first_id long, rows long, checksum long"
_FAN_IN = 32
"""The most summaries of the majority that one task, or the driver, merges."""


def resample(
    df: DataFrame,
    label: str | None = None,
    sampler: BaseSampler | None = None,
    *,
    memory: int = 4 * 2**30,
) -> DataFrame:
    """Resamples `df` on its executors. Only the minority and the rows near it are gathered.

    It reads `df` up to three times at once, and once more for each action on the result. With two
    classes the result has the rows that ``sampler.fit_resample`` gives for the same table.

    Parameters
    ----------
    df : pyspark.sql.DataFrame
        It must give the same rows in the same order whenever it is read, as files do.
    label : str, default=None
        The column of classes; None is the last one.
    sampler : sampler, default=None
        None is ``LocalODG(random_state=0)``. It gets ``report_`` and ``sampling_strategy_``. One
        that needs the whole majority at once, such as a filter, is refused.
    memory : int, default=4 GiB
        The bytes that the driver and each task may use for the minority and the rows near it.
    """
    sampler = LocalODG(random_state=0) if sampler is None else sampler
    if not isinstance(sampler, BaseSampler):
        raise _params.refuse("sampler", "one of odg's", sampler)
    if not _params.is_whole(memory) or not 0 < memory < 2**64:
        raise _params.refuse("memory", "a number of bytes", memory)
    order = _label_last(df.columns, label)
    names = [df.columns[position] for position in order]
    recipe, reading = sampler._recipe(), sampler._reading(names[:-1])
    _core.check_streamable(sampler._job(Goal(recipe, {}), []), reading)
    table = _Table(df, order)

    known = table.profile(Knowledge(names, reading, memory, _params.threads(sampler.n_jobs)))
    class_names, sizes = map(list, zip(*known.resume().classes(), strict=True))
    labels = pa.array(class_names).cast(known.schema.types[-1])
    Labels.of(labels)  # Refuses a continuous label, as in memory.
    census = Census(labels.to_pylist(), sizes, _refuse_callable)
    goal = sampler._goal(recipe, census)
    known = replace(known, job=sampler._job(goal, class_names))
    known = table.search(table.gather(known))

    execution = known.resume().execute()
    report, fallbacks = execution.report()
    sampler.__dict__.pop("_history", None)
    sampler._record(goal, census, json.loads(report))
    # Moved rows are made valid only when an action reads them.
    del sampler.report_["put_back"]
    warn_of(fallbacks)
    return table.output(known, execution.blocks())


class _Table:
    """A DataFrame with its label last, and what it takes to run each pass over it."""

    def __init__(self, df: DataFrame, order: list[int]) -> None:
        self.spark, self.fields, self.order = df.sparkSession, df.schema.fields, order
        columns = list(map(column_name, range(len(order))))
        # Spark hashes no maps.
        hashed = [
            functions.to_json(column) if "map<" in field.dataType.simpleString() else column
            for column, field in zip(columns, self.fields, strict=True)
        ]
        self.rows = df.toDF(*columns).select(
            *(columns[position] for position in order),
            functions.monotonically_increasing_id().alias("id"),
            functions.xxhash64(*hashed).alias("hash"),
        )

    def profile(self, known: Knowledge) -> Knowledge:
        scanned = sorted(self._scan(known).collect(), key=lambda row: row.first_id)
        if not scanned:
            raise ValueError("the DataFrame has no rows")
        found = [Partition(row.first_id, row.rows, row.checksum) for row in scanned]
        starts = accumulate((partition.rows for partition in found), initial=0)
        known = replace(
            known,
            schema=pa.ipc.read_schema(pa.py_buffer(bytes(scanned[0].schema))),
            partitions={part.first_id: (at, part) for part, at in zip(found, starts, strict=False)},
        )
        return known.after(known.merged(row.state for row in scanned))

    def gather(self, known: Knowledge) -> Knowledge:
        known.resume()  # Refuses a minority that is too large before any of it is read.
        return known.after(known.merged(row.state for row in self._scan(known).collect()))

    def search(self, known: Knowledge) -> Knowledge:
        if not known.resume().is_needed:
            return known
        task = self._broadcast(known)
        states = self.rows.mapInArrow(task(Knowledge.scan), _SCANNED).select("state")
        count = len(known.partitions or ())
        while count > _FAN_IN:
            count = -(-count // _FAN_IN)
            states = states.repartition(count).mapInArrow(task(Knowledge.combine), "state binary")
        return known.after(known.merged(row.state for row in states.collect()))

    def output(self, known: Knowledge, blocks: int) -> DataFrame:
        fields = [self.fields[position] for position in self.order]
        schema = StructType(
            [StructField(column_name(at), f.dataType, f.nullable) for at, f in enumerate(fields)]
        )
        task = self._broadcast(known)
        result = self.rows.mapInArrow(task(Knowledge.edit), schema)
        if blocks:
            tasks = max(len(known.partitions or ()), self.spark.sparkContext.defaultParallelism)
            numbers = self.spark.range(blocks, numPartitions=min(blocks, tasks))
            result = result.union(numbers.mapInArrow(task(Knowledge.draw), schema))
        columns = [result[self.order.index(position)] for position in range(len(fields))]
        named = zip(columns, self.fields, strict=True)
        return result.select([column.alias(f.name, metadata=f.metadata) for column, f in named])

    def _scan(self, known: Knowledge) -> DataFrame:
        return self.rows.mapInArrow(self._broadcast(known)(Knowledge.scan), _SCANNED)

    def _broadcast(self, known: Knowledge) -> Callable[[Any], Any]:
        """Sends `known` to the executors, and gives a way to run its methods there."""
        cpus = int(self.spark.sparkContext.getConf().get("spark.task.cpus", "1"))
        shared = self.spark.sparkContext.broadcast(replace(known, threads=cpus))
        return lambda method: lambda batches: method(shared.value, batches)


def _label_last(columns: list[str], label: str | None) -> list[int]:
    found = positions("label", -1 if label is None else label, columns)
    if len(found) != 1:
        raise _params.refuse("label", "the name of one column", label)
    return [position for position in range(len(columns)) if position not in found] + found


def _refuse_callable() -> NoReturn:
    raise ValueError("a callable `sampling_strategy` would need every label at once; give a dict")
