"""A small credit table, and Shapley values by enumeration through a real model."""

import math
from itertools import product

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

NUMBERS, LEVELS = ["income", "debt", "age"], ["purpose", "owner"]


def applicants(count=400, seed=0):
    """A frame with gaps, and a score that is higher for worse risks."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "purpose": rng.choice(["car", "home", "study", "travel"], count),
            "income": rng.lognormal(3, 0.5, count),
            "owner": rng.random(count) < 0.4,
            "debt": rng.exponential(5, count) * (rng.random(count) < 0.7),
            "age": rng.integers(18, 80, count),
        }
    )
    score = 4 * frame.debt / frame.income + (frame.purpose == "travel") * (1 + frame.owner)
    score += abs(frame.age - 45) / 15 + rng.normal(0, 0.5, count)
    frame.loc[rng.random(count) < 0.1, "income"] = np.nan
    frame.loc[rng.random(count) < 0.05, "purpose"] = np.nan
    return frame, (score - score.median()).to_numpy()


def new_applicants():
    """Rows with new numbers, a gap that the reference lacks, and two levels that nobody has seen."""
    rows = applicants(5, seed=1)[0]
    rows.loc[1, "income"] = rows.loc[2, "debt"] = np.nan
    rows.loc[3:, "purpose"] = ["boat", "wedding"]
    return rows


def preparation(numbers=(), levels=None, **settings):
    """Imputes the numbers and then applies `numbers`, by default a scaler. Encodes the levels."""
    steps = make_pipeline(SimpleImputer(add_indicator=True), *(numbers or [StandardScaler()]))
    levels = levels or OneHotEncoder(handle_unknown="ignore")
    return ColumnTransformer([("numbers", steps, NUMBERS), ("levels", levels, LEVELS)], **settings)


def enumerated(predict, reference, rows):
    """Rows × features × outputs. `predict` is given one frame of every mixture."""
    both, width = pd.concat([rows, reference], ignore_index=True), rows.shape[1]
    masks = list(product([False, True], repeat=width))
    triples = list(product(range(len(rows)), masks, range(len(rows), len(both))))
    mixed = {
        name: column.iloc[[row if mask[c] else other for row, mask, other in triples]].array
        for c, (name, column) in enumerate(both.items())
    }
    scores = np.asarray(predict(pd.DataFrame(mixed)), dtype=float)
    worth = scores.reshape(len(rows), len(masks), len(reference), -1).mean(axis=2)
    values = np.zeros((len(rows), width, worth.shape[2]))
    for (place, mask), c in product(enumerate(masks), range(width)):
        if not mask[c]:
            gain = worth[:, masks.index((*mask[:c], True, *mask[c + 1 :]))] - worth[:, place]
            values[:, c] += gain / (width * math.comb(width - 1, sum(mask)))
    return values


def assert_enumerated(result, predict, reference, rows):
    """A lone margin is compared with the second class's."""
    expected = enumerated(predict, reference, rows)
    outputs = expected.shape[2]
    assert_allclose(result.values[:, :, -outputs:], expected, rtol=0, atol=1e-5)
    own = np.asarray(predict(rows), dtype=float).reshape(len(rows), -1)
    assert_allclose(result.predictions[:, -outputs:], own, rtol=0, atol=1e-5)
    assert not result.std_errors.any()


def count_rows(monkeypatch, model, method):
    """A list that gets the number of rows of each later call of the model's method."""
    counts, real = [], getattr(model, method)

    def counting(rows, *arguments, **settings):
        counts.append(rows.shape[0])
        return real(rows, *arguments, **settings)

    monkeypatch.setattr(model, method, counting, raising=False)
    return counts
