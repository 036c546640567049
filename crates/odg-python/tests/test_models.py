"""The meta-estimator, the prior correction and tuning."""

import pickle
import threading

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, recall_score
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

import odg
from samples import blobs, people, sizes_of


def test_the_meta_estimator_finds_nothing_in_noise():
    X, y = blobs((600, 60), columns=10, gap=0)
    model = odg.ResampledClassifier(KNeighborsClassifier(), odg.SMOTE(), random_state=0)
    leaked = odg.SMOTE(random_state=0).fit_resample(X, y)
    assert cross_val_score(KNeighborsClassifier(), *leaked, scoring="roc_auc").mean() > 0.85
    assert cross_val_score(model, X, y, scoring="roc_auc").mean() == pytest.approx(0.5, abs=0.1)


def test_the_meta_estimator_equals_resampling_by_hand():
    X, y = blobs()
    weights = np.random.default_rng(0).uniform(size=len(y))
    sampler = odg.LocalODG(random_state=1)
    expected = LinearSVC().fit(*sampler.fit_resample(X, y), sampler.carry(weights))
    model = odg.ResampledClassifier(LinearSVC(), random_state=1).fit(X, y, sample_weight=weights)
    model = pickle.loads(pickle.dumps(model))
    np.testing.assert_allclose(model.decision_function(X), expected.decision_function(X))
    assert not hasattr(model, "predict_proba")


def test_corrected_probabilities_are_those_of_the_true_model():
    X, y = blobs((9000, 1000), columns=1, gap=2)
    labels = np.array(["z", "a"])[y]
    truth = 1 / (1 + 9 * np.exp(2 - 2 * X[:, 0]))
    model = odg.ResampledClassifier(LogisticRegression(), odg.RandomOverSampler(), random_state=0)
    assert np.abs(model.fit(X, labels).predict_proba(X)[:, 0] - truth).mean() > 0.1
    corrected = model.set_params(correct_priors=True).fit(X, labels).predict_proba(X)
    assert np.abs(corrected[:, 0] - truth).mean() < 0.01
    np.testing.assert_array_equal(model.predict(X) == "a", corrected[:, 0] > 0.5)
    assert not hasattr(model, "decision_function")


def wide_blobs(sizes, seed):
    return blobs(sizes, columns=8, gap=1.2, seed=seed)


@pytest.mark.parametrize("sizes", [(1950, 50), (900, 100, 30)])
@pytest.mark.parametrize(
    "estimator",
    [HistGradientBoostingClassifier(learning_rate=0.4, max_iter=15), KNeighborsClassifier()],
    ids=["boosted", "neighbours"],
)
def test_corrected_probabilities_have_the_right_mean(estimator, sizes):
    model = odg.ResampledClassifier(estimator, correct_priors=True, random_state=0)
    X, y = wide_blobs([5 * size for size in sizes], seed=1)
    found = model.fit(*wide_blobs(sizes, seed=0)).predict_proba(X)
    np.testing.assert_allclose(found.mean(axis=0), np.divide(sizes, sum(sizes)), rtol=0.15)
    by_rule = odg.correct_priors(model.estimator_.predict_proba(X), np.ones(len(sizes)), sizes)
    assert log_loss(y, found) < log_loss(y, by_rule)


@pytest.mark.parametrize("name", ["sample_weight", "gaussiannb__sample_weight"])
def test_the_corrected_mean_is_the_weighted_one(name):
    X, y = blobs((2000, 200))
    weights = np.where(y == 1, 3e-6, 1e-6) * (np.arange(len(y)) % 3)
    model = odg.ResampledClassifier(make_pipeline(GaussianNB()), correct_priors=True)
    found = model.set_params(random_state=0).fit(X, y, **{name: weights}).predict_proba(X)[:, 1]
    expected = np.average(y, weights=weights)
    assert np.average(found, weights=weights) == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("sizes", [(1, 1), (60, 1), (60, 2), (60, 20, 1), (60, 3, 2)])
def test_the_correction_of_tiny_classes_is_off_by_about_a_row(sizes):
    X, y = blobs(sizes)
    model = odg.ResampledClassifier(LogisticRegression(), correct_priors=True, random_state=0)
    np.testing.assert_allclose(model.fit(X, y).predict_proba(X).sum(axis=0), sizes, atol=1.5)


def test_the_correction_with_counts_that_no_fold_has():
    X, y = blobs((500, 50))
    sampler = odg.RandomUnderSampler(sampling_strategy={0: 450}, random_state=0)
    model = odg.ResampledClassifier(GaussianNB(), sampler, correct_priors=True).fit(X, y)
    assert model.predict_proba(X)[:, 1].sum() == pytest.approx(50, rel=0.1)
    np.testing.assert_array_equal(model.predict_log_proba(X), np.log(model.predict_proba(X)))


def test_the_correction_by_a_worked_example():
    found = odg.correct_priors([[0.2, 0.3, 0.5]], trained=[10, 10, 10], original=[10, 5, 1])
    np.testing.assert_allclose(found, [[0.5, 0.375, 0.125]])
    with pytest.raises(ValueError, match="shape"):
        odg.correct_priors([0.2, 0.8], [1, 1], [1, 2])
    with pytest.raises(ValueError, match="probability"):
        odg.correct_priors([[2, -1]], [1, 1], [1, 2])


def tuned(estimator, **params):
    return odg.Tuned(estimator, **{"budget": 30, "outer_folds": 0, "random_state": 0} | params)


def test_tuning_follows_the_score():
    X, y = blobs((500, 50), gap=1.5)
    for_recall = tuned(GaussianNB(), scoring="recall")
    assert sizes_of(for_recall.fit_resample(X, y)[1]) == [500, 500]
    for_accuracy = tuned(GaussianNB(), scoring="accuracy")
    np.testing.assert_equal(for_accuracy.fit_resample(X, y), (X, y))
    assert for_accuracy.best_method_ == "none"
    assert 10 <= for_accuracy.n_fits_ <= 30


def test_the_choice_is_a_sampler_and_the_model_predicts():
    X, y = blobs((300, 40), gap=2)
    model = tuned(GaussianNB(), scoring="recall", candidates=["smote", odg.CCR(energy=1)]).fit(X, y)
    expected = GaussianNB().fit(*model.best_sampler_.fit_resample(X, y))
    model = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(model.predict_proba(X), expected.predict_proba(X))
    assert model.score(X, y) == recall_score(y, expected.predict(X))
    assert {"smote", "none", "CCR(energy=1)"} <= {tried["method"] for tried in model.candidates_}


def test_the_estimate_is_not_inflated_on_noise():
    X, y = blobs((2400, 600), columns=5, gap=0)
    model = tuned(KNeighborsClassifier(), scoring="roc_auc", budget=15, outer_folds=3).fit(X, y)
    assert model.estimate_["tuned"]["mean"] == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_the_scorer_sees_real_rows_whose_groups_were_held_out(dtype):
    X, y = blobs((200, 40))
    groups = np.arange(len(y)) % 12
    X = np.column_stack([groups, X]).astype(dtype)
    real, calls = set(map(tuple, X)), []

    class Remembering(DummyClassifier):
        def fit(self, X, y):
            self.groups_ = {row[0] for row in map(tuple, X) if row in real}
            return super().fit(X, y)

    def scorer(model, X, y):
        calls.append(threading.current_thread())
        assert set(map(tuple, X)) <= real
        assert model.groups_
        assert not model.groups_ & set(X[:, 0])
        return 0.5

    model = tuned(Remembering(), scoring=scorer, n_jobs=1)
    model.fit_resample(X, y, groups=groups.astype(str))
    assert calls == [threading.current_thread()] * model.n_fits_
    assert model.best_method_ == "odg-local"


def test_a_pipeline_gets_the_users_own_columns():
    X, y = people()
    encoder = make_column_transformer((OneHotEncoder(), ["region"]), ("passthrough", ["age"]))
    model = tuned(make_pipeline(encoder, GaussianNB()), budget=10).fit(X, y)
    assert set(model.predict(X)) == {"no", "yes"}


@pytest.mark.parametrize("convert", [lambda X: X, pa.table, pl.from_pandas, np.asarray])
def test_the_default_model_reads_a_table_as_an_encoder_would(convert):
    X, y = people()
    X = X.reset_index(drop=True).assign(leak=(y == "yes").to_numpy())
    model = tuned(None, budget=10, ignore=[-1]).fit(convert(X), y)
    rows, labels = model.best_sampler_.fit_resample(convert(X), y)
    rows = pd.DataFrame(rows.to_pandas() if hasattr(rows, "to_pandas") else rows, columns=X.columns)

    def in_days(frame):
        return frame.assign(joined=(pd.to_datetime(frame["joined"]) - X["joined"].min()).dt.days)

    levels = ["region", "zip", "plan"]
    numbers = X.columns.drop([*levels, "customer_id", "leak"]).tolist()
    encoder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), levels), (SimpleImputer(), numbers)
    )
    expected = make_pipeline(encoder, StandardScaler(), LogisticRegression())
    expected.fit(in_days(rows.astype(X.dtypes)), labels)
    unseen = X.assign(region=np.resize(["south", "west", "north"], len(X)))
    found = model.predict_proba(convert(unseen))
    np.testing.assert_allclose(found, expected.predict_proba(in_days(unseen)), atol=0.01)


def test_the_default_model_reads_text_as_the_sampler_does():
    X, y = blobs((200, 40), columns=2, gap=3)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta((60 * X[:, 1]).round(), "D")
    typed = pd.DataFrame({"amount": X[:, 0].round(2), "day": days})
    text = pd.DataFrame(
        {
            "amount": [f"{value:.2f}".replace(".", ",") for value in typed["amount"]],
            "day": days.strftime("%d.%m.%Y"),
        }
    )
    expected, found = (
        tuned(None, budget=10, candidates=["none"], numeric=["amount", "day"])
        .fit(rows, y)
        .predict_proba(rows)
        for rows in (typed, text)
    )
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_a_named_candidate_is_scaled_like_the_built_in_ones():
    X, y = blobs((300, 40), gap=2)
    X[:, 0] *= 1000
    model = tuned(GaussianNB(), scoring="recall", candidates=["smote"])
    rows, _ = model.fit_resample(X, y)
    assert model.best_method_ == "smote"
    scaled, unscaled = (
        clone(model.best_sampler_).set_params(scaling=scaling).fit_resample(X, y)[0]
        for scaling in ("minmax", "none")
    )
    np.testing.assert_array_equal(rows, scaled)
    assert not np.array_equal(rows, unscaled)


def test_the_default_model_takes_columns_of_any_names():
    X, y = blobs()
    frame = pd.DataFrame(X).assign(plan=np.resize(list("abc"), len(y)))
    mixed, named = (
        tuned(None, budget=10).fit(rows, y).predict_proba(rows)
        for rows in (frame, frame.rename(columns=str))
    )
    np.testing.assert_array_equal(mixed, named)


def test_the_scorers_own_error_comes_through():
    with pytest.raises(ZeroDivisionError):
        tuned(GaussianNB(), scoring=lambda model, X, y: 1 / 0).fit(*blobs())


@pytest.mark.parametrize(
    "params",
    [{"budget": 1}, {"budget": -1}, {"sampling_strategy": 0.5}, {"candidates": "smote"}],
    ids=str,
)
def test_a_bad_tuning_parameter_is_named(params):
    with pytest.raises(ValueError, match=f"`{next(iter(params))}`"):
        tuned(GaussianNB(), **params).fit(*blobs())
