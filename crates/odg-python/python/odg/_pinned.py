"""A DataFrame's partitions, fixed once. All that needs Spark's JVM classes is here."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import BinaryType, DataType, LongType, StructType


@dataclass(frozen=True)
class Pinned:
    """The RDD of a DataFrame's plan. It stores no rows, and they stay in the JVM.

    Spark plans each query anew, and cuts files to suit the cluster as it then is. An RDD keeps
    its partitions.
    """

    spark: SparkSession
    rdd: Any

    @classmethod
    def of(cls, df: DataFrame) -> Pinned:
        """With the partitions and the order that ``df.collect()`` has."""
        # A plan from before `cache()` would read past the cache.
        planned = df.select("*") if df.is_cached else df
        with _settings_sent(df.sparkSession):
            return cls(df.sparkSession, planned._jdf.queryExecution().toRdd())

    @property
    def partitions(self) -> int:
        return int(self.rdd.getNumPartitions())

    def only(self, numbers: list[int]) -> Pinned:
        """The partitions with these numbers, which are numbered from 0 again."""
        if len(numbers) == self.partitions:
            return self
        jvm = _jvm(self.spark)
        is_kept = jvm.PythonUtils.toSeq(numbers).toSet()
        pruned = jvm.org.apache.spark.rdd.PartitionPruningRDD.create(self.rdd, is_kept)
        return replace(self, rdd=pruned)

    def read_as(self, schema: StructType) -> DataFrame:
        """Reads the rows as `schema` with no conversion, so the storage formats must match."""
        return self._frame(self.spark._jsparkSession.parseDataType(schema.json()))

    def read_like(self, source: DataFrame) -> DataFrame:
        """With the schema of `source`, which these rows were made from."""
        rows = self._frame(source._jdf.schema())
        # Spark refuses to overwrite a table that a plan reads, but cannot see into an RDD.
        return rows.union(source.limit(0))

    def _frame(self, schema: Any) -> DataFrame:
        rows = self.spark._jsparkSession.internalCreateDataFrame(self.rdd, schema, False)
        return DataFrame(rows, self.spark)


def stored_type(df: DataFrame, position: int) -> DataType:
    """The type that reads a column's cells as Spark stores them, whatever they mean.

    A cell of an ``UnsafeRow`` is either eight bytes, or a run of bytes that points to nothing
    outside itself.
    """
    row = _jvm(df.sparkSession).org.apache.spark.sql.catalyst.expressions.UnsafeRow
    is_fixed = row.isFixedLength(df._jdf.schema().apply(position).dataType())
    return LongType() if is_fixed else BinaryType()


@contextmanager
def _settings_sent(spark: SparkSession) -> Iterator[None]:
    """Sets SQL settings as local properties, as an action would: planning runs shuffles too."""
    context = spark.sparkContext
    settings = {key: value for key, value in spark.conf.getAll.items() if key.startswith("spark")}
    before: dict[str, Any] = {key: context.getLocalProperty(key) for key in settings}
    try:
        for key, value in settings.items():
            context.setLocalProperty(key, value)
        yield
    finally:
        for key, value in before.items():
            context.setLocalProperty(key, value)


def _jvm(spark: SparkSession) -> Any:
    return spark._jvm
