"""The partial dependence on every feature, set-up included. Each peer chooses the grids."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd  # type: ignore[import-untyped, unused-ignore]
import xai_rs
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.inspection import partial_dependence
from woodelf.pdp import woodelf_pdp

from .arrays import Floats
from .job import OURS, Job, main

# For each feature, its grid and its curve.
Curves = list[tuple[Floats, Floats]]

# XGBoost adds up in 32 bits.
TOLERANCE = 1e-5


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc, unused-ignore]
    """A booster as scikit-learn wants it, with XGBoost's quickest way to predict."""

    def __init__(self, booster: Any) -> None:
        self.booster = booster
        self.classes_ = np.array([0, 1])

    def fit(self, rows: Floats, labels: Any) -> "Classifier":
        raise TypeError("the booster is already fitted")

    def predict_proba(self, rows: Floats) -> Floats:
        second = self.booster.inplace_predict(rows).astype(float)
        return np.column_stack([1 - second, second])


def with_scikit_learn(booster: Any, rows: Floats) -> Curves:
    """The mean probability, on its default grids of up to 100 values."""
    model, columns = Classifier(booster), range(rows.shape[1])
    found = [partial_dependence(model, rows, [column], method="brute") for column in columns]
    return [(own["grid_values"][0], own["average"][0]) for own in found]


def with_woodelf(booster: Any, rows: Floats) -> Curves:
    """The mean margin less that of the rows as they are, on its default grids of 100 values."""
    frame = pd.DataFrame(rows, columns=[f"f{column}" for column in range(rows.shape[1])])
    curves, points = woodelf_pdp(booster, frame, verbose=False)
    return [(points[name].to_numpy(), np.asarray(curves[name])) for name in frame]


def with_xai(booster: Any, rows: Floats, output: Any, grids: list[Floats]) -> list[Floats]:
    review = xai_rs.Review(booster, rows, output=output, individual=0)
    return [review.partial_dependence(*own).values[:, 1] for own in enumerate(grids)]


def work(job: Job) -> None:
    booster, watch = job.workload.model, job.watch
    rows = job.workload.rows[: job.size(len(job.workload.rows), 1000)]
    mean_margin = job.workload.score(rows).astype(float).mean()
    for output, tool, peer, offset in [
        ("probability", "scikit-learn", with_scikit_learn, 0.0),
        ("margin", "woodelf", with_woodelf, mean_margin),
    ]:
        case = f"all partial dependences, {output}"
        theirs, expected = watch.median(partial(peer, booster, rows))
        grids = [grid for grid, _ in expected]
        ours, found = watch.median(partial(with_xai, booster, rows, output, grids))
        job.record(case, OURS, seconds=ours, rows=len(rows))
        job.record(case, tool, seconds=theirs, rows=len(rows))
        gaps = np.concatenate(found) - offset - np.concatenate([curve for _, curve in expected])
        job.check("partial dependence: largest difference", tool, abs(gaps).max(), TOLERANCE)


if __name__ == "__main__":
    main(work)
