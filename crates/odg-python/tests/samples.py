"""Generated data, and the samplers grouped by what they promise."""

import numpy as np
import pandas as pd

import odg

LEAVE_ROWS = [
    odg.LocalODG,
    odg.SMOTE,
    odg.BorderlineSMOTE,
    odg.ADASYN,
    odg.KMeansSMOTE,
    odg.ProWSyn,
    odg.GeometricSMOTE,
    odg.ROSE,
    odg.Marginals,
    odg.RandomOverSampler,
    odg.Sampler,
]
OVER = [*LEAVE_ROWS, odg.ODG, odg.CCR]
UNDER = [odg.RandomUnderSampler, odg.ClusterCentroids]
FILTERS = [odg.EditedNearestNeighbours, odg.TomekLinks]
CHAINS = [odg.SMOTEENN, odg.SMOTETomek, odg.ENNSMOTE]
ALL = OVER + UNDER + FILTERS + CHAINS
BLIND = [odg.RandomOverSampler, odg.RandomUnderSampler]


def seeded(kind, **params):
    sampler = kind(**params)
    return sampler.set_params(random_state=0) if hasattr(sampler, "random_state") else sampler


def blobs(sizes=(200, 40), columns=4, gap=1.0, seed=0):
    """Overlapping normal classes in shuffled order, with no tied distances."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    return rng.normal(size=(len(y), columns)) + gap * y[:, None] / np.sqrt(columns), y


def people(sizes=(160, 30), seed=0):
    """A frame with every common kind of column. Only the majority lives in the north."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(["no", "yes"], sizes))
    rows, is_rare = len(y), y == "yes"
    colour = rng.integers(3, size=rows)
    regions = np.where(
        is_rare, *(rng.choice(of, rows) for of in (["east", "west"], ["north", "east"]))
    )
    frame = pd.DataFrame(
        {
            "customer_id": 2**60 + 7 * np.arange(rows) + 1,
            "age": (rng.integers(18, 60, rows) + 10 * is_rare).astype(np.uint8),
            "income": np.where(rng.random(rows) < 0.1, np.nan, rng.lognormal(10, 1, rows)),
            "smoker": rng.random(rows) < 0.4,
            "region": regions,
            "zip": rng.choice(["01234", "10001", "94110"], rows),
            "joined": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(rng.integers(900, size=rows), "D"),
            "plan": pd.Categorical(rng.choice(["s", "m"], rows), ["s", "m", "l"], ordered=True),
            "children": pd.array(rng.choice([0, 1, 2, 5, None], rows), dtype="Int16"),
            **{f"colour_{level}": (colour == level).astype(np.int8) for level in range(3)},
        },
        index=pd.Index([f"p{row}" for row in range(rows)], name="person"),
    )
    return frame, pd.Series(y, index=frame.index, name="churn")


def sizes_of(y):
    return np.unique(np.asarray(y), return_counts=True)[1].tolist()
