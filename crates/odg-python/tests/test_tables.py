"""Real tables in, valid tables out."""

from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from imblearn import combine, over_sampling, under_sampling

import odg
from samples import ALL, OVER, blobs, people, seeded, sizes_of

X, Y = people()
WITH_LEVELS = [*map(seeded, ALL), odg.SMOTENC("auto", random_state=0), odg.SMOTEN(random_state=0)]


def assert_valid(rows, labels, sampler):
    origin, parent, _ = sampler.provenance_
    kept = origin == "original"
    expected = X.iloc[parent].set_axis(rows.index)
    pd.testing.assert_frame_equal(rows[kept], expected[kept], check_exact=True)
    assert rows["customer_id"].tolist() == X["customer_id"].iloc[parent].tolist()
    assert (rows.filter(like="colour").sum(axis=1) == 1).all()
    assert (rows["joined"] == rows["joined"].dt.normalize()).all()
    for name in ("age", "income", "joined", "children"):
        assert rows[name].dropna().between(X[name].min(), X[name].max()).all(), name
    for name in ("region", "zip", "plan"):
        assert set(zip(labels, rows[name], strict=True)) <= set(zip(Y, X[name], strict=True))
    if type(sampler) in OVER:
        assert sizes_of(labels) == [160, 160]


@pytest.mark.parametrize("sampler", WITH_LEVELS, ids=repr)
def test_pandas(sampler):
    before = X.copy()
    rows, labels = sampler.fit_resample(X, Y)
    assert_valid(rows, labels, sampler)
    origin, parent, _ = sampler.provenance_
    assert rows.index.equals(pd.RangeIndex(len(rows)) if "synthetic" in origin else X.index[parent])
    assert sampler.carry(X.index).equals(X.index[parent])
    assert sampler.carry(X["age"]).index.equals(rows.index)
    assert labels.index.equals(rows.index)
    assert sampler.get_feature_names_out().tolist() == X.columns.tolist()
    pd.testing.assert_frame_equal(X, before)


@pytest.mark.parametrize("sampler", WITH_LEVELS, ids=repr)
@pytest.mark.parametrize("library", ["polars", "table", "batch"])
def test_polars_and_pyarrow(sampler, library):
    table = pa.Table.from_pandas(X, preserve_index=False)
    given = {
        "polars": pl.from_arrow(table).with_columns(pl.col("plan").cast(pl.Enum(["s", "m", "l"]))),
        "table": pa.Table.from_batches(table.to_batches(50)),
        "batch": table.to_batches()[0],
    }[library]
    rows, labels = sampler.fit_resample(given, Y.to_numpy())
    assert (type(rows), rows.schema) == (type(given), given.schema)
    frame = rows.to_pandas().astype(X.dtypes).set_index(X.index[sampler.provenance_.parent])
    assert_valid(frame, labels, sampler)


@pytest.mark.parametrize(
    "name", ["SMOTE", "RandomOverSampler", "ClusterCentroids", "SMOTEENN", "SMOTETomek"]
)
def test_added_rows_are_numbered_as_in_imbalanced_learn(name):
    values, y = blobs(gap=20)
    index = pd.MultiIndex.from_arrays([y, np.arange(len(y)) // 2])
    frame, labels = pd.DataFrame(values, index), pd.DataFrame({"y": y}, index)
    module = next(m for m in (over_sampling, under_sampling, combine) if hasattr(m, name))
    theirs = getattr(module, name)().fit_resample(frame, labels)
    ours = getattr(odg, name)().fit_resample(frame, labels)
    for found, expected in zip(ours, theirs, strict=True):
        pd.testing.assert_index_equal(found.index, expected.index)


def test_rows_that_are_drawn_twice_join_once():
    sampler = odg.RandomUnderSampler(sampling_strategy={"no": 150}, replacement=True)
    rows, labels = sampler.fit_resample(X, Y)
    assert len(rows.join(labels)) == 180


def test_the_report_says_how_each_column_was_read():
    columns = odg.LocalODG(categorical=["children"], ignore="age").fit(X, Y).report_["columns"]
    assert [column["kind"] for column in columns] == [
        *("identifier", "ignored", "real", "boolean", "category", "category", "date"),
        *("category", "category", "one-hot", "one-hot", "one-hot"),
    ]


def test_new_rows_are_new():
    rows, _ = odg.SMOTE(random_state=0, scaling="minmax").fit_resample(X, Y)
    new = rows.iloc[len(X) :]
    for name in ("income", "joined"):
        assert new[name].dropna().isin(X[name]).mean() < 0.5


@pytest.mark.parametrize("wrap", [pd.DataFrame, pl.DataFrame])
def test_ignored_columns_are_carried_and_change_nothing(wrap):
    values, y = blobs()
    weights = np.random.default_rng(1).uniform(1, 1e6, len(y))
    # Names that look like positions must not be taken for them.
    frame = wrap({"3": weights, **{str(at): values[:, at] for at in (0, 1, 2)}})
    for ignore in ("3", [0], [-4], np.array([True, False, False, False])):
        sampler = odg.SMOTE(ignore=ignore, random_state=0)
        rows = np.asarray(sampler.fit_resample(frame, y)[0])
        np.testing.assert_array_equal(rows[:, 0], sampler.carry(weights))
        np.testing.assert_array_equal(rows[:, 0], weights[sampler.provenance_.parent])
        expected = odg.SMOTE(random_state=0).fit_resample(values[:, :3], y)[0]
        np.testing.assert_array_equal(rows[:, 1:], expected)


def test_a_float_column_can_be_made_categorical():
    values, y = blobs()
    values[:, 2] = np.digitize(values[:, 2], [-1, 0, 1]) * 2.5
    rows, _ = odg.LocalODG(categorical=[2]).fit_resample(values, y)
    assert set(rows[:, 2]) == {0, 2.5, 5, 7.5}


def test_a_frame_of_amounts_stays_in_range():
    values, y = blobs()
    rows, _ = odg.ROSE(shrinkage=5, random_state=0).fit_resample(pd.DataFrame(values**2), y)
    assert rows.min().tolist() == (values**2).min(axis=0).tolist()


STEPS = np.random.default_rng(0).integers(0, 12, len(Y)).tolist()
NOON = datetime(2024, 3, 25, 12)
UNUSUAL = {
    "Float32": [step / 7 for step in STEPS],
    "float16": [step / 7 for step in STEPS],
    "boolean": [step > 5 for step in STEPS],
    "UInt64": [2**63 + step for step in STEPS],
    "Sparse[float]": [step / 7 for step in STEPS],
    "string[python]": [f"level {step}" for step in STEPS],
    "datetime64[ns, Europe/Paris]": [NOON + timedelta(hours=2 * step) for step in STEPS],
    "timedelta64[ms]": [timedelta(hours=step) for step in STEPS],
    "period[M]": [f"2024-{step + 1:02}" for step in STEPS],
    "int32[pyarrow]": STEPS,
    "bool[pyarrow]": [step > 5 for step in STEPS],
    "date32[pyarrow]": [date(2024, 1, 2 * step + 1) for step in STEPS],
    pd.ArrowDtype(pa.string()): [f"level {step}" for step in STEPS],
    pd.ArrowDtype(pa.timestamp("us", "UTC")): [NOON + timedelta(step) for step in STEPS],
    pd.ArrowDtype(pa.decimal128(6, 2)): [Decimal(step) / 4 for step in STEPS],
}
OBJECTS = {
    "bool": lambda step: step > 5,
    "int": lambda step: 3 * step,
    "huge int": lambda step: 2**70 + step,
    "float": lambda step: step / 7,
    "decimal": lambda step: Decimal(step) / 4,
    "date": lambda step: date(2024, 1, 2 * step + 1),
    "datetime": lambda step: (NOON + timedelta(step)).replace(tzinfo=timezone(timedelta(hours=2))),
    "time": time,
    "date as text": lambda step: f"2024-01-{2 * step + 1:02}",
    "tuple": lambda step: (step, step),
    "list": lambda step: [step],
}


@pytest.mark.parametrize("kind", [odg.ODG, odg.SMOTE])
@pytest.mark.parametrize("dtype", [*UNUSUAL, *OBJECTS], ids=str)
def test_unusual_pandas_columns(kind, dtype):
    values = UNUSUAL.get(dtype) or list(map(OBJECTS[dtype], STEPS))
    values = [None if row % 9 == 0 else value for row, value in enumerate(values)]
    column = pd.Series(values, dtype=dtype if dtype in UNUSUAL else object)
    frame = pd.DataFrame({"age": X["age"].to_numpy(), "odd": column})
    sampler = kind(random_state=0)
    rows, _ = sampler.fit_resample(frame, Y)
    kept = sampler.provenance_.origin == "original"
    pd.testing.assert_frame_equal(rows[kept], frame[kept[: len(frame)]], check_exact=True)
    old, new = column.dropna().tolist(), rows["odd"].dropna().tolist()
    assert len(new) > len(old) + 90
    assert {type(value) for value in new} == {type(value) for value in old}
    assert (min(new), max(new)) == (min(old), max(old))


def test_unusual_polars_columns():
    frame = pl.DataFrame({"step": STEPS, "age": X["age"].to_numpy()}).with_columns(
        level=pl.col("step").cast(pl.String).cast(pl.Categorical),
        price=pl.col("step").cast(pl.Decimal(8, 2)),
        day=pl.col("step").cast(pl.Date),
        moment=pl.col("step").cast(pl.Datetime("ms", "Asia/Tokyo")),
        span=pl.col("step").cast(pl.Duration("us")),
        items=pl.concat_list("step", "step"),
        record=pl.struct("step"),
        blob=pl.col("step").cast(pl.String).cast(pl.Binary),
        nothing=None,
        anything=pl.Series([object() for _ in STEPS]),
    )
    sampler = odg.LocalODG(random_state=0)
    rows, _ = sampler.fit_resample(frame, Y)
    assert rows.schema == frame.schema
    assert rows[: len(frame)].rows() == frame.rows()
    for name in ("items", "anything"):
        assert rows[name].to_list() == frame[name][sampler.provenance_.parent].to_list()
    with pytest.raises(ValueError, match="collect"):
        sampler.fit_resample(frame.lazy(), Y)


def test_repeated_and_layered_column_names_survive():
    values, y = blobs()
    for columns in (list("aabb"), pd.MultiIndex.from_product([["a", "b"], [1, 2]])):
        frame = pd.DataFrame(values, columns=columns)
        assert odg.SMOTE(ignore=[1]).fit_resample(frame, y)[0].columns.equals(frame.columns)


def test_a_stray_word_among_numbers_is_named():
    frame = pd.DataFrame({"size": [*(np.arange(len(Y) - 1) / 4), "oops"]})
    with pytest.raises(ValueError, match=r'"size".*row 189 has "oops"'):
        odg.SMOTE().fit_resample(frame, Y)


def test_smotenc_votes_as_imbalanced_learn_does():
    # With all other rows of the class as neighbours, the vote has one clear winner.
    values, y = blobs((40, 8), columns=2)
    levels = np.where(y == 1, "common", "other").astype(object)
    levels[np.flatnonzero(y)[:2]] = "rare"
    frame = pd.DataFrame(values).assign(level=levels).rename(columns=str)
    for features in ([2], ["level"], [False, False, True]):
        ours = odg.SMOTENC(features, k_neighbors=7).fit_resample(frame, y)[0]
        theirs = over_sampling.SMOTENC(features, k_neighbors=7).fit_resample(frame, y)[0]
        assert ours["level"].tolist() == theirs["level"].tolist()
    assert "rare" in odg.SMOTE(k_neighbors=7).fit_resample(frame, y)[0]["level"].iloc[48:].tolist()


@pytest.mark.parametrize("dtype", [str, object])
def test_smoten_votes_as_imbalanced_learn_does(dtype):
    values = (
        np.array([*["ax"] * 9, "by", "bz", *["cy"] * 4]).view("U1").reshape(-1, 2).astype(dtype)
    )
    y = [0] * 9 + [1] * 6
    ours = odg.SMOTEN().fit_resample(values, y)[0]
    np.testing.assert_array_equal(ours, over_sampling.SMOTEN().fit_resample(values, y)[0])
    assert ours.dtype == values.dtype


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
def test_the_text_of_a_frame_is_text_unless_it_is_named_as_numeric(kind):
    columns = {
        "x": np.linspace(0, 1, 60),
        "country": np.resize(["NA", "none", "null", "US"], 60).tolist(),
        "code": [f"250.{(row % 21) ** 2 % 97:02}" for row in range(60)],
    }
    y = np.arange(60) % 5 == 0

    def read(**named):
        sampler = odg.SMOTE(random_state=0, **named)
        new = set(np.asarray(sampler.fit_resample(kind(columns), y)[0]["code"]))
        return sampler.report_["columns"], new <= set(columns["code"])

    (_, country, code), only_copies = read()
    assert (country["levels"], country["missing"], code["kind"]) == (4, 0, "category")
    assert only_copies
    (*_, code), only_copies = read(numeric=["code"])
    assert code["kind"] == "real" and not only_copies


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
def test_new_rows_obey_the_rules_of_a_frame_unless_those_are_off(kind):
    rng = np.random.default_rng(0)
    total = rng.integers(0, 60, 400)
    columns = {
        "fee": rng.uniform(10, 90, 400).round(2).astype(np.float32),
        "total": total,
        "here": np.minimum(total, rng.integers(0, 70, 400)),
    }

    def obeys(**params):
        sampler = odg.ROSE(random_state=0, **params)
        new = sampler.fit_resample(kind(columns), np.arange(400) < 60)[0]
        fee, total, here = (np.asarray(new[name]) for name in columns)
        return [(fee == fee.astype(float).round(2).astype(np.float32)).all(), (here <= total).all()]

    assert (obeys(), obeys(rules=False)) == ([True, True], [False, False])
    with pytest.raises(ValueError, match="`rules`"):
        obeys(rules="no")


def test_text_without_a_type_of_its_own_is_read_like_a_file():
    cells = ["?" if row == 3 else row + 0.5 for row in range(30)]
    for X in (pd.DataFrame({"x": cells}), np.array(cells, dtype=str)[:, None]):
        [column] = odg.SMOTE().fit(X, np.arange(30) % 4 == 0).report_["columns"]
        assert (column["kind"], column["missing"]) == ("real", 1)


@pytest.mark.parametrize("index_type", [pa.int8(), pa.uint32(), pa.int64()])
def test_a_dictionary_of_integers_is_a_category(index_type):
    codes = pa.array([None, *np.arange(1, 60) % 3], index_type)
    shops = pa.DictionaryArray.from_arrays(codes, [30, 10, 20, 99])
    X = pa.table({"x": np.linspace(0, 1, 60), "shop": shops})
    for name in ("odg-local", "odg", "smote"):
        sampler = odg.Sampler(name, random_state=0)
        found = sampler.fit_resample(X, np.arange(60) % 5 == 0)[0]
        assert found.schema == X.schema and found["shop"][:60].to_pylist() == shops.to_pylist()
        assert set(found["shop"].to_pylist()) == {None, 10, 20, 30}
        assert sampler.report_["columns"][1]["levels"] == 3


@pytest.mark.parametrize("chain", [odg.SMOTEENN, odg.SMOTETomek])
def test_smotenc_can_be_the_first_step_of_a_chain(chain):
    X, y = people()
    X = X[["income", "region", "plan"]].fillna({"income": 0})
    smote = odg.SMOTENC("auto", random_state=0)
    alone = set(smote.fit_resample(X, y)[0].itertuples(index=False))
    rows, _ = chain(smote=smote, random_state=0).fit_resample(X, y)
    before, after = (set(frame.itertuples(index=False)) for frame in (X, rows))
    assert before - after
    assert after - before
    assert after < alone
