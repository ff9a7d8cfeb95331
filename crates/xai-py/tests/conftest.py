"""Small seeded tables."""

import os

# Two libraries' OpenMP threads wait for each other by spinning, which is very slow on few cores.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["MPLBACKEND"] = "Agg"

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def numbers():
    """A matrix, and a score with an interaction."""
    x = np.random.default_rng(0).normal(size=(300, 4))
    return x, x[:, 0] + x[:, 1] * x[:, 2]


@pytest.fixture
def loans():
    """A frame of mixed dtypes, and whether each loan was approved."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "net income": rng.normal(50, 15, 300),
            "age": rng.integers(18, 80, 300),
            "housing": pd.Categorical(
                rng.choice(["rent", "own", "free"], 300), ["rent", "own", "free"]
            ),
            "insured": rng.random(300) < 0.5,
        }
    )
    score = frame["net income"] + 20 * (frame["housing"] == "own") + 8 * frame["insured"]
    frame.loc[::11, "net income"] = np.nan
    return frame, (score > 60).to_numpy().astype(int)
