"""Scores samplers by how well a random forest and gradient boosting do after them.

The score is 100 times the mean of macro F1, balanced accuracy and one-against-rest ROC AUC, over
stratified folds and files. Scaling and resampling see the training fold only.
"""

import argparse
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.metrics import f1_score, recall_score, roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.preprocessing import MinMaxScaler

import odg
import shapes

CLASSIFIERS = {
    "forest": RandomForestClassifier(50, random_state=0),
    "boosting": HistGradientBoostingClassifier(max_iter=50, max_bins=63, early_stopping=False),
}


def score_file(path: Path, method: str, classifier: Any, repeats: int) -> np.ndarray:
    warnings.simplefilter("ignore")
    x, y = shapes.table(path, scale=False)
    splits = RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=0).split(x, y)
    scores = []
    for seed, (train, test) in enumerate(splits):
        scaler = MinMaxScaler().fit(x[train])
        sampler = odg.Sampler(method, random_state=seed, n_jobs=1)
        model = clone(classifier).fit(*sampler.fit_resample(scaler.transform(x[train]), y[train]))
        chances = np.zeros((len(test), y.max() + 1))
        chances[:, model.classes_] = model.predict_proba(scaler.transform(x[test]))
        actual, present = y[test], np.unique(y[test])
        by_class = [
            metric(actual, chances.argmax(axis=1), labels=present, average="macro")
            for metric in (f1_score, recall_score)
        ]
        auc = np.mean([roc_auc_score(actual == label, chances[:, label]) for label in present])
        scores.append([*by_class, auc])
    return np.asarray(100 * np.mean(scores, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path, help="CSV files with the label last")
    parser.add_argument("--method", nargs="+", default=["none", "smote", "odg-local"])
    parser.add_argument("--classifier", nargs="+", choices=CLASSIFIERS, default=CLASSIFIERS)
    parser.add_argument("--repeats", type=int, default=1)
    args = parser.parse_args()
    print("| classifier | method | score | F1 | balanced accuracy | AUC |\n|---|---|" + "---:|" * 4)
    for name in args.classifier:
        for method in args.method:
            jobs = (
                delayed(score_file)(path, method, CLASSIFIERS[name], args.repeats)
                for path in args.tables
            )
            means = np.mean(Parallel(n_jobs=-1)(jobs), axis=0)
            cells = " | ".join(f"{value:.1f}" for value in [means.mean(), *means])
            print(f"| {name} | {method} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
