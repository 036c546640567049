"""Resampling a Spark DataFrame whose minority fits in memory. Install it as ``odg[spark]``."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NoReturn

try:
    import pyarrow  # noqa: F401
    from pyspark.sql import DataFrame
except ImportError as error:
    raise ImportError("odg.spark needs pyspark and pyarrow: pip install 'odg[spark]'") from error

from . import _core, _params
from ._label_column import plain_label_errors, strip_sentinel
from ._layout import Layout
from ._partitions import expect_no_rows
from ._passes import FINDINGS, PassState
from ._pinned import Pinned
from ._strategy import ClassCounts, Goal
from .base import BaseSampler, warn_of
from .over_sampling import LocalODG

__all__ = ["resample"]

_FAN_IN = 32
"""About how many findings one task merges."""


def resample(
    df: DataFrame,
    label: str | None = None,
    sampler: BaseSampler | None = None,
    *,
    memory: int = 4 * 2**30,
) -> DataFrame:
    """Resamples `df` on its executors. Only the minority and the rows near it are gathered.

    It reads `df` up to three times at once, and once more for each action on the result. The result
    has the rows that ``sampler.fit_resample`` gives for the same table.

    Parameters
    ----------
    df : pyspark.sql.DataFrame
        It must give the same rows in the same order whenever it is read, as files do.
    label : str, default=None
        The column of classes; None is the last one, unless another is as likely to be meant.
    sampler : sampler, default=None
        None is ``LocalODG(random_state=0)``. It gets ``report_`` and ``sampling_strategy_``. One
        that needs the whole majority at once, such as a filter, is refused.
    memory : int, default=4 GiB
        The bytes that the driver and each task may use for the minority and the rows near it.
    """
    sampler = LocalODG(random_state=0) if sampler is None else sampler
    if not isinstance(sampler, BaseSampler):
        raise _params.refuse("sampler", "one of odg's", sampler)
    sampler._refuse_override("Spark")
    if not _params.is_whole(memory) or not 0 < memory < 2**64:
        raise _params.refuse("memory", "a number of bytes", memory)
    layout = Layout(df, label)
    recipe, asked = sampler._recipe(), sampler._reading(layout.names[:-1])
    reading, threads = layout.completed(asked), _params.threads(sampler.n_jobs)
    _core.check_streamable(sampler._request(Goal(recipe, {}), []))
    table = _Table(df, layout)

    known = PassState(layout.names, layout.schema.names, reading, label is None, memory, threads)
    known = table.profile(known)
    class_names, sizes = map(list, zip(*known.classes(), strict=True))
    labels = layout.label.values(class_names, known.schema.types[-1])
    counted = ClassCounts(labels, sizes, _refuse_callable)
    goal = sampler._goal(recipe, counted)
    known = replace(known, request=sampler._request(goal, class_names))
    with plain_label_errors():
        known = table.search(table.gather(known))
        execution = known.resume().execute()

    report, fallbacks = execution.report()
    sampler.__dict__.pop("_history", None)
    sampler._record(goal, counted, json.loads(strip_sentinel(report)))
    doubts = [] if sampler._ignores_features() else layout.vector_warnings(asked)
    warn_of([*doubts, *map(strip_sentinel, fallbacks)])
    return table.output(known, execution.blocks())


class _Table:
    """A DataFrame whose partitions are fixed, and what it takes to run each pass over it."""

    def __init__(self, df: DataFrame, layout: Layout) -> None:
        self.spark, self.layout, self.source = df.sparkSession, layout, Pinned.of(df)

    def profile(self, known: PassState) -> PassState:
        return self._run(known, self.source)

    def gather(self, known: PassState) -> PassState:
        known.resume()  # Refuses a minority that is too large before any of it is read.
        return self._run(known, self.source.only(_filled(known)))

    def search(self, known: PassState) -> PassState:
        is_needed = known.resume().is_needed
        return self._run(known, self.source.only(_filled(known))) if is_needed else known

    def output(self, known: PassState, blocks: int) -> DataFrame:
        task, schema, filled = self._broadcast(known), self.layout.schema, _filled(known)
        result = self.layout.send(self.source.only(filled)).mapInArrow(task(PassState.edit), schema)
        # A task with no rows cannot tell which partition it has, so check empty ones separately.
        if empty := sorted({*range(self.source.partitions)} - {*filled}):
            rows = self.layout.send(self.source.only(empty))
            result = result.union(rows.mapInArrow(expect_no_rows, schema))
        if blocks:
            tasks = max(len(filled), self.spark.sparkContext.defaultParallelism)
            numbers = self.spark.range(blocks, numPartitions=min(blocks, tasks))
            result = result.union(numbers.mapInArrow(task(PassState.draw), schema))
        return self.layout.restore(result)

    def _run(self, known: PassState, source: Pinned) -> PassState:
        """Runs the current pass, and merges its findings in a tree whose root is one task.

        Spark counts some kilobytes against `maxResultSize` for each task of the last stage.
        """
        task, count = self._broadcast(known), source.partitions
        findings = self.layout.send(source).mapInArrow(task(PassState.scan), FINDINGS)
        while count > 1:
            count = -(-count // _FAN_IN)
            findings = findings.repartition(count).mapInArrow(task(PassState.combine), FINDINGS)
        merged = findings.collect()
        if not merged:
            raise ValueError("the DataFrame has no rows")
        return known.after(merged[0])

    def _broadcast(self, known: PassState) -> Callable[[Any], Any]:
        """Sends `known` to the executors, and gives a way to run its methods there."""
        cpus = int(self.spark.sparkContext.getConf().get("spark.task.cpus", "1"))
        shared = self.spark.sparkContext.broadcast(replace(known, threads=cpus))
        return lambda method: lambda batches: method(shared.value, batches)


def _filled(known: PassState) -> list[int]:
    return [partition.seen.number for partition in known.partitions or ()]


def _refuse_callable() -> NoReturn:
    raise ValueError("a callable `sampling_strategy` would need every label at once; give a dict")
