"""Spark gives the rows that resampling in memory does."""

import os
import pickle
import shutil
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.sql import SparkSession, functions

import odg
import odg.spark
from samples import blobs, people


@pytest.fixture(scope="module")
def spark():
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        stop = pytest.fail if "CI" in os.environ else pytest.skip
        stop("the Spark tests need Java 17 or later")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        options = {
            "spark.master": "local[2,2]",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.execution.arrow.maxRecordsPerBatch": "70",
        }
        with SparkSession.builder.config(map=options).getOrCreate() as session:
            session.sparkContext.setLogLevel("OFF")
            yield session


def in_files(spark, frame, folder, files=3):
    """One partition for each file, in whichever order Spark likes."""
    for number, rows in enumerate(np.array_split(np.arange(len(frame)), files)):
        table = pa.Table.from_pandas(frame.iloc[rows], preserve_index=False)
        pq.write_table(table, folder / f"{number}.parquet", coerce_timestamps="us")
    spark.conf.set("spark.sql.files.minPartitionNum", files)
    df = spark.read.parquet(str(folder))
    assert df.rdd.getNumPartitions() == files
    return df


@pytest.fixture(scope="module")
def numbers(spark, tmp_path_factory):
    X, y = blobs((900, 60))
    frame = pd.DataFrame(X, columns=["a", "b.c", "d e", "f"])
    frame.insert(1, "label", y)
    return in_files(spark, frame, tmp_path_factory.mktemp("numbers"))


def as_set(table):
    return sorted(map(repr, table.to_pylist()))


def assert_as_in_memory(df, label, sampler):
    result = odg.spark.resample(df, label=label, sampler=sampler)
    report, table = sampler.report_, df.toArrow()
    rows, labels = sampler.fit_resample(table.drop_columns(label), table[label])
    assert result.schema == df.schema
    assert as_set(result.toArrow()) == as_set(rows.append_column(label, labels).select(df.columns))
    assert report["classes"] == sampler.report_["classes"]
    assert len(rows) != len(table)


@pytest.mark.parametrize(
    "sampler",
    [
        odg.LocalODG(),
        odg.CCR(),
        odg.SMOTE(sampling_strategy={1: 9000}),
        odg.ADASYN(sampling_strategy=0.5),
        odg.RandomUnderSampler(),
    ],
    ids=repr,
)
def test_numbers(numbers, sampler):
    assert_as_in_memory(numbers, "label", sampler.set_params(random_state=3))


def test_mixed_columns_with_summaries_merged_on_executors(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(odg.spark, "_FAN_IN", 2)
    X, y = people((400, 50))
    df = in_files(spark, X.astype({"age": "int32", "plan": str}).assign(churn=y), tmp_path)
    df = df.withColumn("tags", functions.create_map("zip", "age"))
    assert_as_in_memory(df, "churn", odg.ODG(ignore=["children"], random_state=0))


def test_a_local_table_equals_the_numpy_result(spark):
    X, y = blobs()
    df = spark.createDataFrame(pd.DataFrame(X, columns=list("abcd")).assign(y=y))
    found = odg.spark.resample(df).coalesce(1).toPandas().to_numpy()
    expected = np.column_stack(odg.LocalODG(random_state=0).fit_resample(X, y))
    assert sorted(found.tolist()) == sorted(expected.tolist())


def test_the_majority_stays_on_the_executors(spark, monkeypatch):
    columns = [functions.randn(seed) for seed in range(4)]
    df = spark.range(40_000, numPartitions=2).select(*columns, functions.col("id") % 1000 == 0)
    gathered, collect = [], type(df).collect
    monkeypatch.setattr(
        type(df), "collect", lambda df: gathered.append(collect(df)) or gathered[-1]
    )
    spark.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", 10_000)
    sampler = odg.BorderlineSMOTE()
    odg.spark.resample(df, sampler=sampler)
    spark.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", 70)
    assert sampler.sampling_strategy_ == {True: 39_920}
    assert len(gathered) == 3
    assert len(pickle.dumps(gathered)) < 40_000 * 4 * 8 / 10


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"sampler": odg.SMOTEENN()}, "memory"),
        ({"label": "class"}, "names the column 'class'"),
        ({"label": "a"}, "continuous"),
        ({"memory": 1000}, "must fit in memory"),
    ],
)
def test_refusals(numbers, params, message):
    with pytest.raises(ValueError, match=message):
        odg.spark.resample(numbers, **{"label": "label"} | params)


# A failure costs Spark its Python worker, so these come last.
def test_a_retried_task_gives_the_same_rows(numbers):
    def fail_once(batches):
        from pyspark import TaskContext

        yield from batches
        task = TaskContext.get()
        if task.attemptNumber() == 0 and task.partitionId() >= 2:
            raise RuntimeError("the first attempt fails")

    # The last partition of input rows fails, and the one that draws the new rows.
    result = odg.spark.resample(numbers, "label", odg.ODG())
    plain = result.toDF(*"vwxyz")
    retried = plain.mapInArrow(fail_once, plain.schema)
    assert as_set(retried.toArrow()) == as_set(plain.toArrow())


def test_rows_that_change_between_passes_are_an_error(spark, tmp_path):
    X, y = blobs()
    (path := tmp_path / "rows.csv").write_text(pd.DataFrame(X).assign(y=y).to_csv(index=False))
    df = spark.read.csv(str(path), "a double, b double, c double, d double, y int", header=True)
    result = odg.spark.resample(df, sampler=odg.SMOTE())
    header, *lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join([header, *reversed(lines)]))
    with pytest.raises(Exception, match="other rows, or another order"):
        result.count()
