"""Interaction values of many rows, set-up included."""

from functools import partial

import shap
import xai_rs
import xgboost

from . import ours
from .agreement import largest_difference
from .arrays import Floats
from .job import OURS, Job, main
from .timing import Explain
from .workloads import Workload

# The peers add up in 32 bits.
TOLERANCE = 1e-4
SMALL_BACKGROUND = 100


def with_xai(workload: Workload, background: Floats | None) -> Explain:
    if background is None:
        data = workload.rows[: ours.ROWS_FOR_THE_COLUMNS]
        explainer = xai_rs.Shap(workload.model, data, method="tree-path", target=1)
    else:
        explainer = xai_rs.Shap(workload.model, background, target=1)
    return lambda rows: explainer.interactions(rows, progress=False).values[..., 0]


def with_shap(workload: Workload) -> Explain:
    explainer = shap.TreeExplainer(workload.model)

    def explain(rows: Floats) -> Floats:
        values = explainer.shap_interaction_values(rows)
        return values[..., 1] if values.ndim == 4 else values

    return explain


def with_xgboost(workload: Workload) -> Explain:
    def explain(rows: Floats) -> Floats:
        matrix = xgboost.DMatrix(rows)
        values = workload.model.predict(matrix, pred_interactions=True, validate_features=False)
        return values[:, :-1, :-1]

    return explain


def work(job: Job) -> None:
    workload, watch = job.workload, job.watch
    rows, case = workload.rows[-job.size(2_000, 40) :], "interactions, path-dependent"
    own = watch.whole(partial(with_xai, workload, None), rows)
    job.record(case, OURS, seconds=own.seconds, rows=len(rows))
    peers = {"shap": with_shap, **({"xgboost": with_xgboost} if workload.is_xgboost else {})}
    for tool, fit in peers.items():
        timed = watch.by_prefix(partial(fit, workload), rows)
        job.record(case, tool, seconds=timed.seconds, rows=len(rows), timed_rows=len(timed.answers))
        difference = largest_difference(own.answers, timed.answers)
        job.check("interactions: largest relative difference", tool, difference, TOLERANCE)
    # shap has no interventional interaction values.
    for name, background in [
        (f"{SMALL_BACKGROUND} background rows", workload.rows[:SMALL_BACKGROUND]),
        ("whole background", workload.rows[: job.size(len(workload.rows), 300)]),
    ]:
        seconds = watch.whole(partial(with_xai, workload, background), rows).seconds
        job.record(f"interactions, {name}", OURS, seconds=seconds, rows=len(rows))


if __name__ == "__main__":
    main(work)
