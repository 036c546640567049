"""Times the `odg` command from end to end. Each subcommand prints a Markdown table."""

import argparse
import math
import os
import shutil
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq
from imblearn.over_sampling import ADASYN, SMOTE, BorderlineSMOTE, RandomOverSampler
from imblearn.pipeline import Pipeline
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MinMaxScaler
from sklearn.tree import DecisionTreeClassifier

import shapes


def run_odg(*arguments: object) -> tuple[float, float]:
    """The seconds and the peak megabytes of one run."""
    # A child's peak starts from its parent's, so the small program `time` stands between.
    start = time.perf_counter()
    with tempfile.NamedTemporaryFile("r") as peak:
        command = ["time", "-f", "%M", "-o", peak.name, "odg", *map(str, arguments)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start, int(peak.read()) * 1024 / 1e6


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def frame(x: np.ndarray, y: np.ndarray) -> pl.DataFrame:
    return pl.from_numpy(x).with_columns(pl.Series("class", y))


def fastest(
    jobs: Mapping[str, Callable[[], object]], output: Path, rounds: int
) -> dict[str, float]:
    """Each job's best time. They take turns, so a slow spell of the machine hits them alike."""
    best = dict.fromkeys(jobs, math.inf)
    for name in [*jobs] * rounds:
        output.unlink(missing_ok=True)
        os.sync()
        best[name] = min(best[name], seconds(jobs[name]))
    return best


def csv(folder: Path, _: argparse.Namespace) -> None:
    """A 1,000,000 x 30 CSV with 1% minority, against polars and imbalanced-learn."""
    source, output = folder / "in.csv", folder / "out.csv"
    frame(*shapes.mixture([990_000, 10_000], 30)).write_csv(source)

    def peer(sampler: SMOTE | ADASYN) -> None:
        table = pl.read_csv(source)
        rows = sampler.fit_resample(table.drop("class").to_numpy(), table["class"].to_numpy())
        frame(*rows).write_csv(output)

    ours = partial(run_odg, "resample", source, "-o", output, "--method")
    jobs: dict[str, Callable[[], object]] = {
        "SMOTE": partial(peer, SMOTE(random_state=0)),
        "smote": partial(ours, "smote"),
        "odg-local": partial(ours, "odg-local"),
    }
    best = fastest(jobs, output, rounds=5)
    jobs = {
        "ADASYN": partial(peer, ADASYN(random_state=0)),
        "adasyn": partial(ours, "adasyn"),
    }
    best |= fastest(jobs, output, rounds=2)
    print("| odg | peer | peer, s | odg, s | ratio |\n|---|---|---:|---:|---:|")
    for method, sampler in [("smote", "SMOTE"), ("adasyn", "ADASYN"), ("odg-local", "SMOTE")]:
        theirs, own = best[sampler], best[method]
        print(f"| {method} | {sampler} | {theirs:.2f} | {own:.2f} | {theirs / own:.1f} |")


def compare(_: Path, args: argparse.Namespace) -> None:
    """A grid of 4 methods, 3 classifiers and 10 folds, against scikit-learn with n_jobs=2."""
    x, y = shapes.table(args.table)
    # The peer's samplers raise unless k is below the size of the smallest training class.
    k = min(5, np.bincount(y).min() * 4 // 5 - 1)
    samplers = ["passthrough", SMOTE(k_neighbors=k), BorderlineSMOTE(k_neighbors=k)]
    tree = DecisionTreeClassifier(criterion="entropy", max_depth=5, min_samples_split=3)
    search = GridSearchCV(
        Pipeline([("scale", MinMaxScaler()), ("sampler", "passthrough"), ("model", tree)]),
        {
            "sampler": [*samplers, RandomOverSampler()],
            "model": [KNeighborsClassifier(5), tree, LogisticRegression(max_iter=200)],
        },
        scoring=["f1_macro", "balanced_accuracy", "roc_auc_ovr"],
        cv=RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0),
        n_jobs=2,
        refit=False,
        error_score="raise",
    )
    methods = f"smote:k={k},borderline1:k={k},random-over"
    theirs = min(seconds(lambda: search.fit(x, y)) for _ in range(2))
    ours = min(run_odg("compare", args.table, "--method", methods)[0] for _ in range(2))
    print("| peer, s | odg, s | ratio |\n|---:|---:|---:|")
    print(f"| {theirs:.2f} | {ours:.2f} | {theirs / ours:.1f} |")


def large(folder: Path, args: argparse.Namespace) -> None:
    """Parquet files of 20 f64 columns with 0.1% minority, in memory and within 500 MB."""
    source, output, nowhere = (folder / f"{name}.parquet" for name in ["in", "out", "nowhere"])
    nowhere.symlink_to(os.devnull)
    runs = {"memory": (output, "1000GB"), "passes": (output, "500MB"), "null": (nowhere, "500MB")}
    peaks: dict[str, float] = {}

    def run(name: str) -> None:
        path, memory = runs[name]
        command = ["resample", source, "-o", path, "--memory", memory, "--method", args.method]
        peaks[name] = max(peaks.get(name, 0), run_odg(*command)[1])

    print("| rows | in memory, s | MB | in passes, s | MB | speed | output discarded, s |")
    print("|---:" * 7 + "|")
    for rows in args.rows:
        table = frame(*shapes.mixture([rows - rows // 1000, rows // 1000], 20)).to_arrow()
        pq.write_table(table, source)
        del table
        peaks.clear()
        best = fastest({name: partial(run, name) for name in runs}, output, rounds=3)
        cells = " | ".join(f"{best[name]:.2f} | {peaks[name]:.0f}" for name in ["memory", "passes"])
        speed = best["memory"] / best["passes"]
        print(f"| {rows:,} | {cells} | {speed:.2f} | {best['null']:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    parsers = {
        job: commands.add_parser(job.__name__, help=str(job.__doc__).replace("%", "%%"))
        for job in (csv, compare, large)
    }
    parsers[compare].add_argument("table", type=Path, help="a CSV file with the label last")
    parsers[large].add_argument("--rows", type=int, nargs="+", default=[10**6, 3 * 10**6, 10**7])
    parsers[large].add_argument("--method", default="odg-local")
    for job, subparser in parsers.items():
        subparser.set_defaults(job=job)
    args = parser.parse_args()
    if not (shutil.which("odg") and shutil.which("time")):
        parser.error("odg and GNU time must be on the PATH")
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        args.job(Path(folder), args)


if __name__ == "__main__":
    main()
