"""scikit-learn's default random forest against all its training rows: exact, and by sampling."""

from functools import partial
from typing import Any

import numpy as np
import shap
import xai_rs
from sklearn.ensemble import RandomForestClassifier

from . import real_data
from .agreement import largest_difference
from .arrays import Floats
from .job import Job, main
from .tree_peers import TOLERANCE

ROWS = 10
TRAINING_ROWS = 30_000
TARGET_ERROR = 0.003
# shap takes seconds a row against more reference rows than this.
CHECKED_REFERENCE_ROWS = 1024


def rmse(found: Floats, exact: Floats) -> float:
    return float(np.sqrt(np.mean((found - exact) ** 2)))


def check_exact_values(job: Job, model: Any, reference: Floats, row: Floats) -> None:
    masker = shap.maskers.Independent(reference, max_samples=len(reference))
    theirs = shap.TreeExplainer(model, masker).shap_values(row, check_additivity=False)
    ours = xai_rs.Shap(model, reference).explain(row, progress=False).values
    difference = largest_difference(ours[:, :, 1], theirs[:, :, 1])
    job.check("deep forest: largest relative difference", "shap", difference, TOLERANCE)


def work(job: Job) -> None:
    people, (_, labels) = job.workload.rows, real_data.load("adult", job.data_folder)
    reference, rows = people[:TRAINING_ROWS], people[TRAINING_ROWS:][:ROWS]
    # A quick run's forest is too small to be sampled.
    model = RandomForestClassifier(job.size(100, 3), random_state=0)
    model.fit(reference, labels[:TRAINING_ROWS])
    check_exact_values(job, model, reference[:CHECKED_REFERENCE_ROWS], rows[:1])

    def ours(target_error: float | None) -> tuple[dict[str, float], Any]:
        build = partial(xai_rs.Shap, model, reference, target_error=target_error)
        set_up, explainer = job.watch.once(build)
        seconds, result = job.watch.once(partial(explainer.explain, rows, progress=False))
        return {"set-up": set_up, "a row": seconds / ROWS}, result

    exact_times, exact = ours(None)
    job.note("deep-forest", "xai, exact", exact_times)
    truth = exact.values[:, :, 1]

    # By default it keeps 100 of the reference rows.
    set_up, peer = job.watch.once(partial(shap.TreeExplainer, model, reference))
    seconds, values = job.watch.once(partial(peer.shap_values, rows, check_additivity=False))
    their_error = rmse(values[:, :, 1], truth)
    figures = {"set-up": set_up, "a row": seconds / ROWS, "RMSE": their_error}
    job.note("deep-forest", "shap's default", figures)

    times, sampled = ours(TARGET_ERROR)
    found, errors = sampled.values[:, :, 1], sampled.std_errors[:, :, 1]
    figures = {
        **times,
        "RMSE": rmse(found, truth),
        "of shap's time a row": times["a row"] * ROWS / seconds,
        "of shap's RMSE": rmse(found, truth) / their_error,
        "within 2 standard errors": float(np.mean(abs(found - truth) <= 2 * errors + 1e-12)),
    }
    job.note("deep-forest", f"xai, target_error={TARGET_ERROR}", figures)


if __name__ == "__main__":
    main(work)
