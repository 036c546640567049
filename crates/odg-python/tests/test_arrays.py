"""The type and dtype that came in go out."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import odg
from samples import ALL, BLIND, blobs, seeded

X, Y = blobs()


def smote(X, y=Y, **params):
    return odg.SMOTE(random_state=0, **params).fit_resample(X, y)


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "layout",
    [
        np.asfortranarray,
        lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
        lambda array: array[::-1].copy()[::-1],
        lambda array: array.astype(array.dtype.newbyteorder()),
        unaligned,
    ],
)
def test_any_layout_gives_the_same_rows(layout):
    rows, labels = smote(layout(X), layout(Y))
    np.testing.assert_equal((rows, labels), smote(X))
    assert rows.dtype == layout(X).dtype


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_contiguous_floats_are_not_copied(dtype):
    wide = np.tile(X, 500).astype(dtype)
    tracemalloc.start()
    smote(wide)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < wide.nbytes / 4


@pytest.mark.parametrize("kind", ALL)
def test_dtypes_survive_and_the_input_is_untouched(kind):
    for dtype in ("f2", "f4", "g", "i1", "u1", "i8", "u8", ">i4", "?", "O", "M8[D]"):
        values = X > 0 if dtype == "?" else (np.abs(X) * 20).astype(int).astype(dtype)
        values = values / values.dtype.type(3) if values.dtype.kind == "f" else values
        values.flags.writeable = False
        sampler = seeded(kind)
        rows, _ = sampler.fit_resample(values, Y)
        origin, parent, _ = sampler.provenance_
        assert rows.dtype == values.dtype
        assert (rows[origin == "original"] == values[parent[origin == "original"]]).all(), dtype


@pytest.mark.parametrize("kind", [odg.SMOTE, odg.LocalODG, odg.ODG, odg.CCR, odg.ROSE])
def test_integers_are_rounded_without_bias_and_never_wrap(kind):
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1], [6000, 400])
    ends = rng.choice([0, 1, 254, 255], len(y))
    values = np.stack([rng.random(len(y)) < 0.5, ends, rng.integers(100, 110, len(y))], 1)
    sampler = seeded(kind, scaling="minmax", rules=False)
    rows, _ = sampler.fit_resample(values.astype(np.uint8), y)
    exact, _ = sampler.fit_resample(values.astype(float), y)
    errors = (rows - exact.clip(values.min(axis=0), values.max(axis=0)))[len(y) :]
    assert np.abs(errors).max() < 1
    assert np.abs(errors.mean(axis=0)).max() < 0.02

    rows, _ = sampler.set_params(rules=True).fit_resample(values.astype(np.uint8), y)
    assert set(rows[:, 1]) == set(ends)
    assert np.abs(rows[len(y) :, ::2].mean(axis=0) - values[y == 1, ::2].mean(axis=0)).max() < 0.3


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("kind", [odg.SMOTE, odg.LocalODG, odg.ODG, odg.CCR, odg.SMOTEENN])
def test_one_hot_groups_in_a_float_array_stay_valid(kind, dtype):
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1], [500, 80])
    full, without_first = np.eye(4)[rng.integers(0, 4, 580)], np.eye(4)[rng.integers(0, 4, 580), 1:]
    values = np.column_stack([full, rng.normal(size=(580, 2)), without_first]).astype(dtype)

    def are_valid(**params):
        rows, _ = seeded(kind, **params).fit_resample(values, y)
        flags = np.delete(rows, [4, 5], axis=1)
        is_binary = np.isin(flags, [0, 1]).all()
        return is_binary and (flags[:, :4].sum(1) == 1).all() and (flags[:, 4:].sum(1) <= 1).all()

    assert are_valid()
    # ODG draws within clusters, and here each has the same levels throughout.
    assert kind is odg.ODG or not are_valid(rules=False)


def test_other_columns_of_a_float_array_are_drawn_as_without_groups():
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1], [500, 80])
    rare = rng.random((580, 6)) < 0.02
    values = np.column_stack([np.eye(3)[rng.integers(0, 3, 580)], rng.normal(size=580), rare])
    rows = [odg.ROSE(random_state=0, rules=on).fit_resample(values, y)[0] for on in (True, False)]
    assert (rows[0][:, 3:] == rows[1][:, 3:]).all()
    assert (rows[0][:, :3] != rows[1][:, :3]).any()


def test_smote_keeps_the_mean_of_a_boolean_column():
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1], [5000, 40])
    values = rng.random((len(y), 30)) < 0.54
    rows, _ = smote(values, y)
    assert rows[len(y) :].mean() == pytest.approx(values[y == 1].mean(), abs=0.03)


@pytest.mark.parametrize("kind", ALL)
def test_integers_near_two_to_the_sixty_stay_exact(kind):
    values = np.column_stack([2**60 + np.arange(len(X)), (X * 100).astype(int)])
    sampler = seeded(kind)
    rows, _ = sampler.fit_resample(values, Y)
    np.testing.assert_array_equal(rows[:, 0], values[sampler.provenance_.parent, 0])


@pytest.mark.parametrize("offset", [2**60 + 1, -(2**62)])
def test_an_array_of_long_integers_alone_is_resampled_like_the_shifted_one(offset):
    small = (X * 100).astype(np.int64)
    small -= small.min(axis=0)
    np.testing.assert_array_equal(smote(small + offset)[0], smote(small)[0] + offset)
    extremes = (X / np.abs(X).max() * 9e18).astype(np.int64)
    rows, _ = smote(extremes)
    np.testing.assert_array_equal(rows[: len(X)], extremes)
    np.testing.assert_allclose(rows, smote(extremes.astype(float))[0], atol=1e6)


def test_lists_keep_their_cells():
    values = [[int(10 * a), b] for a, b in X[:, :2].tolist()]
    rows, labels = smote(values, Y.tolist())
    assert repr(rows[: len(X)]) == repr(values)
    assert rows[0] is not values[0]
    assert labels == Y.tolist() + [1] * 160


@pytest.mark.parametrize("kind", [odg.SMOTE, odg.TomekLinks, *BLIND])
@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_array, sparse.coo_matrix])
@pytest.mark.parametrize("dtype", [np.float32, np.int32])
def test_sparse_matrices_equal_dense_ones(kind, form, dtype):
    dense = (X.clip(0) * 9).astype(dtype)
    rows, _ = seeded(kind).fit_resample(form(dense), Y)
    assert (type(rows), rows.dtype) == (form, dtype)
    np.testing.assert_array_equal(rows.toarray(), seeded(kind).fit_resample(dense, Y)[0])


def test_a_huge_sparse_matrix_is_refused_unless_it_can_stay_sparse():
    huge = sparse.eye(len(Y), 10**7, format="csr")
    with pytest.raises(ValueError, match="limit of 250,000,000 cells"):
        smote(huge)
    assert odg.RandomOverSampler().fit_resample(huge, Y)[0].nnz == 400


@pytest.mark.parametrize(
    "labels",
    [
        Y.astype(bool),
        Y.astype(np.int8) - 3,
        Y.astype(np.float32),
        Y.astype(np.uint64) * np.uint64(2**63),
        np.array(["no", "yes, é"])[Y],
        pa.array(5 * Y + 2).dictionary_encode(),
        pa.chunked_array([pa.array(part).dictionary_encode() for part in (Y[:9], Y[9:])]),
        pa.table({"y": pa.array(Y).dictionary_encode()}).to_pandas(types_mapper=pd.ArrowDtype).y,
        np.array([b"no", b"yes"])[Y],
        np.array(["no", "yes"], dtype=object)[Y],
        Y[:, None],
        np.eye(2, dtype=int)[Y],
        pd.Series(Y, name="y").astype("category"),
        pd.Series(np.array(["no", "yes"])[Y], dtype="string"),
        pd.DataFrame({"y": Y}),
        pl.Series("y", np.array(["no", "yes"])[Y]).cast(pl.Categorical),
        pl.DataFrame({"y": Y}),
        pa.array(np.array(["no", "yes"])[Y]).dictionary_encode(),
        pa.chunked_array([Y[:9], Y[9:]]),
    ],
    ids=lambda labels: type(labels).__name__,
)
def test_labels_of_any_type(labels):
    sampler = odg.SMOTE(random_state=0)
    rows, found = sampler.fit_resample(X, labels)
    assert type(found) is type(labels)
    assert getattr(found, "dtype", None) == getattr(labels, "dtype", None)
    np.testing.assert_array_equal(rows, smote(X)[0])
    np.testing.assert_array_equal(np.asarray(found), np.asarray(labels)[sampler.provenance_.parent])


def test_numpy_and_scikit_learn_are_enough():
    script = """
import sys
sys.modules.update(dict.fromkeys(["pyarrow", "polars", "imblearn", "pyspark"]))
import numpy as np, odg
y = [0] * 8 + [1] * 4
assert odg.SMOTE().fit_resample(np.arange(24).reshape(12, 2), y)[0].shape == (16, 2)
import pandas as pd
frame = pd.DataFrame({"n": range(5, 17), "word": ["a", "b", None] * 4})
assert odg.LocalODG().fit_resample(frame, y)[0].dtypes.equals(frame.dtypes)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
