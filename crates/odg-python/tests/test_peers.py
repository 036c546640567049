"""Equality with imbalanced-learn and scikit-learn, on data without tied distances."""

import numpy as np
import pytest
from imblearn import over_sampling, under_sampling
from sklearn.cluster import DBSCAN
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import minmax_scale

import odg
from samples import blobs, sizes_of

DATA = [blobs((400, 80), 3), blobs((300, 120, 50), 20, seed=1)]
FILTER_STRATEGIES = ["auto", "all", "majority", "not majority", [1]]
pytestmark = pytest.mark.parametrize(("X", "y"), DATA, ids=["two classes", "three classes"])


def assert_same_selection(name, X, y, **params):
    ours, theirs = getattr(odg, name)(**params), getattr(under_sampling, name)(**params)
    rows, _ = ours.fit_resample(X, y)
    theirs.fit_resample(X, y)
    assert 0 < len(rows) < len(X)
    np.testing.assert_array_equal(ours.sample_indices_, np.sort(theirs.sample_indices_))
    np.testing.assert_array_equal(rows, X[ours.sample_indices_])
    assert ours.sampling_strategy_ == theirs.sampling_strategy_


def seeds_per_row(sampler, rows):
    origin, parent, _ = sampler.provenance_
    return np.bincount(parent[origin == "synthetic"], minlength=rows)


@pytest.mark.parametrize("strategy", FILTER_STRATEGIES, ids=str)
@pytest.mark.parametrize("kind_sel", ["all", "mode"])
def test_enn(X, y, strategy, kind_sel):
    params = {"sampling_strategy": strategy, "kind_sel": kind_sel, "n_neighbors": 2}
    assert_same_selection("EditedNearestNeighbours", X, y, **params)


def test_enn_with_a_search_object(X, y):
    search = NearestNeighbors(n_neighbors=5, metric="manhattan")
    assert_same_selection("EditedNearestNeighbours", X, y, n_neighbors=search)


@pytest.mark.parametrize("strategy", FILTER_STRATEGIES, ids=str)
def test_tomek_links(X, y, strategy):
    assert_same_selection("TomekLinks", X, y, sampling_strategy=strategy)


@pytest.mark.parametrize("kind", ["borderline-1", "borderline-2"])
def test_borderline_danger_set(X, y, kind):
    theirs = over_sampling.BorderlineSMOTE(kind=kind)
    theirs.fit_resample(X, y)
    danger = np.sort(np.concatenate(list(theirs.in_danger_indices.values())))
    seeds = seeds_per_row(odg.BorderlineSMOTE(kind=kind).fit(X, y), len(X))
    assert 0 < len(danger) < (y > 0).sum()
    np.testing.assert_array_equal(np.flatnonzero(seeds), danger)


def test_adasyn_weights(X, y):
    # imbalanced-learn keeps no weights, so its parents are read from the runs of its new rows:
    # with steps of 0, each is a copy of its parent.
    class NoStep(np.random.RandomState):
        def uniform(self, size):
            return np.zeros(size)

    strategy = {1: 20_000}
    rows, _ = over_sampling.ADASYN(sampling_strategy=strategy, random_state=NoStep(0)).fit_resample(
        X, y
    )
    parents = NearestNeighbors(n_neighbors=1).fit(X).kneighbors(rows[len(X) :])[1].ravel()
    theirs = np.bincount(parents, minlength=len(X))
    ours = seeds_per_row(odg.ADASYN(sampling_strategy=strategy).fit(X, y), len(X))
    assert len(set(theirs)) > 3
    assert np.abs(ours - theirs).max() <= 1


@pytest.mark.parametrize("min_pts", [3, 6])
def test_dbscan_roles(X, y, min_pts):
    scaled = minmax_scale(X)[y == 1]
    reach = NearestNeighbors(n_neighbors=min_pts).fit(scaled).kneighbors(scaled)[0][:, -1]
    eps = 1.001 * np.median(reach)
    theirs = DBSCAN(eps=eps, min_samples=min_pts).fit(scaled)
    expected = np.where(theirs.labels_ < 0, "noise", "border")
    expected[theirs.core_sample_indices_] = "core"
    ours = odg.ODG(eps=eps, min_pts=min_pts, sampling_strategy={1: 400}).fit(X, y)
    assert set(expected) == {"core", "border", "noise"}
    np.testing.assert_array_equal(ours.roles_[y == 1], expected)
    assert set(ours.roles_[y != 1]) == {""}
    assert ours.report_["rounds"][0]["clusters"] == theirs.labels_.max() + 1


def test_smote_draws_between_a_row_and_one_of_its_neighbours(X, y):
    sampler = odg.SMOTE(k_neighbors=3, sampling_strategy="minority")
    new = sampler.fit_resample(X, y)[0][len(X) :]
    _, parent, partner = (column[len(X) :] for column in sampler.provenance_)
    members = np.flatnonzero(y == y.max())
    nearest = members[NearestNeighbors(n_neighbors=4).fit(X[members]).kneighbors(X[parent])[1]]
    assert (nearest[:, 1:] == partner[:, None]).any(axis=1).all()
    steps = (new - X[parent]) / (X[partner] - X[parent])
    assert np.ptp(steps, axis=1).max() < 1e-6
    assert 0 <= steps.min() < 0.1 < 0.9 < steps.max() <= 1


@pytest.mark.parametrize(
    ("name", "key", "cleaner"),
    [("SMOTEENN", "enn", "EditedNearestNeighbours"), ("SMOTETomek", "tomek", "TomekLinks")],
)
@pytest.mark.parametrize("strategy", [None, "auto", "not majority"])
def test_chains_are_smote_then_imbalanced_learns_filter(X, y, name, key, cleaner, strategy):
    theirs = getattr(under_sampling, cleaner)(sampling_strategy=strategy or "all")
    expected, _ = theirs.fit_resample(*odg.SMOTE(random_state=0).fit_resample(X, y))
    given = {key: theirs} if strategy else {}
    rows, _ = getattr(odg, name)(random_state=0, **given).fit_resample(X, y)
    assert sorted(rows.tolist()) == sorted(expected.tolist())


@pytest.mark.parametrize(
    ("peer", "strategy"),
    [
        *((over_sampling.SMOTE, s) for s in ("auto", "minority", "not minority", "all", {1: 222})),
        *((under_sampling.RandomUnderSampler, s) for s in ("auto", "majority", "not majority")),
        (over_sampling.RandomOverSampler, lambda y: {1: len(y)}),
        (under_sampling.RandomUnderSampler, {0: 33, 1: 44}),
    ],
)
def test_sampling_strategies(X, y, peer, strategy):
    labels = np.array(["b", "c", "a"])[y] if isinstance(strategy, str) else y
    ours = getattr(odg, peer.__name__)(sampling_strategy=strategy)
    theirs = peer(sampling_strategy=strategy)
    found, expected = ours.fit_resample(X, labels)[1], theirs.fit_resample(X, labels)[1]
    assert sizes_of(found) == sizes_of(expected)
    assert list(ours.sampling_strategy_.items()) == list(theirs.sampling_strategy_.items())
    if len(found) > len(X):
        np.testing.assert_array_equal(found, expected)
