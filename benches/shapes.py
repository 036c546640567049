"""The arrays that the Python benchmarks run on."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.preprocessing import minmax_scale

Data = tuple[np.ndarray, np.ndarray]
GROUPS = 8


def mixture(sizes: Sequence[int], columns: int, dtype: type = np.float64) -> Data:
    """Eight overlapping Gaussian groups of unit variance, with centres drawn from N(0, 1).

    The first class lies in all of them. Each other class lies in four, shifted by two deviations.
    """
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(GROUPS, columns))
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    x = rng.normal(size=(len(y), columns))
    for label, size in enumerate(sizes):
        groups = rng.permutation(GROUPS)[: GROUPS if label == 0 else GROUPS // 2]
        shift = rng.normal(size=columns)
        shift *= 0 if label == 0 else 2 / np.linalg.norm(shift)
        x[y == label] += centres[rng.choice(groups, size)] + shift
    return x.astype(dtype), y


def duplicates(sizes: Sequence[int], columns: int) -> Data:
    """The mixture cut to three values a column, so that most rows have copies in both classes."""
    x, y = mixture(sizes, columns)
    return np.digitize(x, [-1.0, 1.0]).astype(float), y


def table(path: Path, scale: bool = True) -> Data:
    """A CSV file with the label last, one-hot, and min-max scaled unless told otherwise."""
    frame = pd.read_csv(path)
    y = np.unique(frame.pop(frame.columns[-1]), return_inverse=True)[1]
    x = np.ascontiguousarray(pd.get_dummies(frame).to_numpy(float))
    return (minmax_scale(x) if scale else x), y


GENERATED: dict[str, Callable[[], Data]] = {
    "284807x30": lambda: mixture([284_315, 492], 30),
    "1000000x6": lambda: mixture([950_000, 50_000], 6),
    "50000x384-f32": lambda: mixture([45_000, 5_000], 384, np.float32),
    "100000x6": lambda: mixture([95_000, 5_000], 6),
    "100000x12": lambda: mixture([90_000, 10_000], 12),
    "60000x20": lambda: mixture([57_000, 3_000], 20),
    "duplicates": lambda: duplicates([90_000, 10_000], 8),
    "50-classes": lambda: mixture([round(3_000 * 0.93**rank) for rank in range(50)], 16),
}
