"""Times odg's samplers and imbalanced-learn's on the same arrays, and prints a Markdown table.

The peer gets the fastest of three searches: its default, and a tree and brute force on all cores.
ODG, Local ODG and CCR are set against its ADASYN, which does the same search.
"""

import argparse
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
from imblearn import combine, over_sampling, under_sampling
from sklearn.neighbors import NearestNeighbors

import odg
import shapes
from measure import Measurement, measure

PEER_OF = {
    "SMOTE": "SMOTE",
    "BorderlineSMOTE": "BorderlineSMOTE",
    "ADASYN": "ADASYN",
    "LocalODG": "ADASYN",
    "ODG": "ADASYN",
    "CCR": "ADASYN",
    "SMOTEENN": "SMOTEENN",
}
#: All pairs of 568,630 rows: too long for the peer.
TOO_LONG = {("284807x30", "SMOTEENN")}


def peer(name: str, search: str | None, k: int) -> Any:
    def nearest(n: int) -> Any:
        return NearestNeighbors(n_neighbors=n + 1, algorithm=search, n_jobs=-1) if search else n

    if name == "SMOTEENN":
        enn = under_sampling.EditedNearestNeighbours(
            sampling_strategy="all", n_neighbors=nearest(3)
        )
        enn.set_params(n_jobs=-1 if search else None)
        return combine.SMOTEENN(smote=peer("SMOTE", search, k), enn=enn)
    options = {
        "SMOTE": {"k_neighbors": nearest(k)},
        "BorderlineSMOTE": {"k_neighbors": nearest(k), "m_neighbors": nearest(10)},
        "ADASYN": {"n_neighbors": nearest(k)},
    }
    return getattr(over_sampling, name)(random_state=0, **options[name])


def ours(name: str, threads: int | None) -> Any:
    return getattr(odg, name)(random_state=0, n_jobs=threads)


def prepare(build: Callable[[], Any], arrays: Path) -> Callable[[], int]:
    with np.load(arrays) as stored:
        x, y = stored["x"], stored["y"]
    return lambda: sum(part.nbytes for part in build().fit_resample(x, y))


def best_peer(name: str, arrays: Path, columns: int, k: int) -> Measurement | None:
    """Tries the likely best search first, and stops the others once they have lost."""
    searches = ["kd_tree", "brute", None] if columns < 10 else ["brute", "kd_tree", None]
    best = None
    for search in searches:
        # On long runs the default is one of the other two on fewer threads, and only between 10
        # and 15 columns can either of those win.
        if best and best.seconds > 5 and (search is None or not 10 <= columns <= 15):
            break
        timeout = None if best is None else min(2 * best.seconds, best.seconds + 2) + 0.2
        result = measure(partial(prepare, partial(peer, name, search, k), arrays), timeout)
        if result and (best is None or result.seconds < best.seconds):
            best = result
    return best


def compare(shape: str, data: shapes.Data, arrays: Path, args: argparse.Namespace) -> list[float]:
    x, y = data
    np.savez(arrays, x=x, y=y)
    # The peer raises unless k is below the size of the smallest class; odg lowers it by itself.
    k = min(5, int(np.bincount(y).min()) - 1)
    ratios = []
    peers: dict[str, Measurement | None] = {}
    for name in args.method or PEER_OF:
        if (shape, name) in TOO_LONG and not args.method:
            continue
        if PEER_OF[name] not in peers and not args.no_peer:
            peers[PEER_OF[name]] = best_peer(PEER_OF[name], arrays, x.shape[1], k)
        own, single = (measure(partial(prepare, partial(ours, name, n), arrays)) for n in (None, 1))
        if own is None or single is None:
            raise SystemExit(f"odg.{name} failed on {shape}")
        theirs = ["-" if args.no_peer else "raises", "", ""]
        if other := peers.get(PEER_OF[name]):
            ratios.append(other.seconds / own.seconds)
            theirs = [f"{other.seconds:.3g}", f"{ratios[-1]:.1f}", f"{other.extra_megabytes:.0f}"]
        cells = [shape, name, theirs[0], f"{own.seconds:.3g}", theirs[1]]
        cells += [f"{single.seconds / own.seconds:.2f}", theirs[2], f"{own.extra_megabytes:.0f}"]
        print("|", " | ".join(cells), f"| {1.5 * x.nbytes / 1e6 + 64:.0f} |", flush=True)
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "tables", nargs="*", type=Path, help="CSV files to time as well, label last"
    )
    parser.add_argument("--shape", action="append", help="only this shape, or this table's stem")
    parser.add_argument("--method", action="append", choices=PEER_OF, help="only this method")
    parser.add_argument("--no-peer", action="store_true", help="time odg alone")
    args = parser.parse_args()

    sources: dict[str, Callable[[], shapes.Data]] = {
        path.stem: partial(shapes.table, path) for path in args.tables
    }
    sources |= shapes.GENERATED
    print("| data | method | peer, s | odg, s | ratio | gain from threads ", end="")
    print("| peer, MB | odg, MB | limit, MB |\n|---|---|" + "---:|" * 7)
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        for shape in args.shape or sources:
            ratios += compare(shape, sources[shape](), Path(folder, "arrays.npz"), args)
    if ratios:
        print(f"\nGeometric mean {geometric_mean(ratios):.1f}, lowest {min(ratios):.1f}.")


if __name__ == "__main__":
    main()
