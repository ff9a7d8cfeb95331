"""SHAP of a booster's probabilities, beside shap, which rescales the values of the margin."""

from functools import partial
from typing import Any

import numpy as np
import shap
import xai_rs
from xgboost import XGBClassifier

from . import real_data
from .agreement import relative_rmse
from .arrays import Floats
from .job import OURS, Job, main

DATA_SETS = ("adult", "German credit", "breast cancer")
BACKGROUND_ROWS = 100
DEFAULT_BUDGET = 50_000
# Its error is a tenth of the default's, which adds half a percent to that.
TRUE_BUDGET = 5_000_000


def with_xai(model: Any, background: Floats, rows: Floats, budget: int, seed: int = 0) -> Floats:
    settings: Any = {"output": "probability", "target": 1, "budget": budget, "seed": seed}
    return xai_rs.Shap(model, background, **settings).explain(rows, progress=False).values[:, :, 0]


def with_shap(model: Any, background: Floats, rows: Floats) -> Floats:
    explainer = shap.TreeExplainer(
        model, background, feature_perturbation="interventional", model_output="probability"
    )
    return np.asarray(explainer.shap_values(rows, check_additivity=False))


def measure(job: Job, name: str) -> None:
    frame, labels = real_data.load(name, job.data_folder)
    for word in frame.select_dtypes(exclude="number"):
        frame[word] = frame[word].astype("category").cat.codes
    order = np.random.default_rng(0).permutation(len(frame))
    table, split = frame.to_numpy(dtype=float)[order], len(frame) * 3 // 5
    model = XGBClassifier(n_estimators=100, max_depth=6, n_jobs=1)
    model.fit(table[:split], labels.to_numpy()[order][:split])
    background, rows = table[:BACKGROUND_ROWS], table[split:][: job.size(200, 4)]
    judged = rows[: job.size(20, 2)]
    truth = with_xai(model, background, judged, TRUE_BUDGET, seed=1)

    def figures(explain: Any) -> tuple[float, float]:
        seconds, values = job.watch.median(partial(explain, model, background, rows))
        return seconds / len(rows), relative_rmse(truth, values[: len(judged)])

    (own_time, own_error), (their_time, their_error) = (
        figures(partial(with_xai, budget=DEFAULT_BUDGET)),
        figures(with_shap),
    )
    budget, time_within, error_within = DEFAULT_BUDGET, own_time, own_error
    while time_within > their_time and budget > 5000:
        budget = max(5000, int(budget * 0.9 * their_time / time_within))
        time_within, error_within = figures(partial(with_xai, budget=budget))
    called = xai_rs.Shap(lambda x: model.predict_proba(x)[:, 1:], background, output="value")
    gap = relative_rmse(truth[:2], called.explain(judged[:2], progress=False).values[:, :, 0])
    job.check("probabilities: relative RMSE against calling the model", OURS, gap, 0.1)
    measured = {
        "a row": own_time,
        "error": own_error,
        "shap, a row": their_time,
        "shap's error": their_error,
        "budget in shap's time": budget,
    }
    if time_within <= their_time:
        measured["error over shap's"] = error_within / their_error
    job.note("probabilities", name, measured)


def work(job: Job) -> None:
    for name in DATA_SETS:
        measure(job, name)


if __name__ == "__main__":
    main(work)
