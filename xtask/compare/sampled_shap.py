"""Sampled SHAP through a callback: the error that is left after equal numbers of model rows."""

from collections.abc import Callable
from functools import partial
from typing import Any

import lightgbm  # noqa: F401 (shapiq would import it while it is timed)
import numpy as np
import shap
import xai_rs
from shapiq import approximator

from . import ours, tree_peers
from .agreement import largest_difference, relative_rmse
from .arrays import Floats
from .coalitions import enumerate_values, worth
from .counted import Counted
from .job import OURS, Job, main

BACKGROUND_ROWS = 100
ROWS = {"adult": 20, "forest": 6, "network": 8, "wide": 3}

# An estimate this far off is of something else than these Shapley values.
MOST_ERROR = 0.5

# A tool may score the background and the row besides its budget.
MOST_OVERSPENT = 1.02

SHAPIQ: dict[str, Callable[..., Any]] = {
    "shapiq KernelSHAP": partial(approximator.KernelSHAP, pairing_trick=True),
    "shapiq LeverageSHAP": approximator.LeverageSHAP,
    "shapiq OddSHAP": approximator.OddSHAP,
    "shapiq RegressionMSR": partial(approximator.RegressionMSR, index="SV"),
}


def with_ours(model: Counted, background: Floats, rows: Floats, budget: int) -> Floats:
    explainer = xai_rs.Shap(model, background, budget=budget)
    return explainer.explain(rows, progress=False).values[:, :, 0]


def with_shap(model: Counted, background: Floats, rows: Floats, budget: int) -> Floats:
    np.random.seed(0)
    # By default it would set all but ten values to 0.
    return shap.KernelExplainer(model, background).shap_values(
        rows, nsamples=budget // len(background), l1_reg=False, silent=True
    )


def with_shapiq(
    estimator: Callable[..., Any], model: Counted, background: Floats, rows: Floats, budget: int
) -> Floats:
    values = []
    for seed, row in enumerate(rows):
        game = partial(worth, model, row, background)
        found = estimator(len(row), random_state=seed).approximate(budget // len(background), game)
        values.append([found[(feature,)] for feature in range(len(row))])
    return np.array(values)


def counting(estimate: Callable[..., Floats], score: Any, *arguments: Any) -> tuple[Floats, int]:
    model = Counted(score)
    return estimate(model, *arguments), model.rows


def exact_values(job: Job, background: Floats, rows: Floats) -> Floats:
    """From other code than ours."""
    workload = job.workload
    if not workload.has_trees:
        return np.array([enumerate_values(workload.score, row, background) for row in rows])
    exact = tree_peers.with_shap(workload, background)(rows)
    difference = largest_difference(ours.tree_shap(workload, background)(rows), exact)
    job.check("Tree SHAP: largest relative difference", "shap", difference, tree_peers.TOLERANCE)
    return exact


def work(job: Job) -> None:
    workload = job.workload
    background = workload.rows[:BACKGROUND_ROWS]
    # A single row would bear all of set-up, in which xai scores some 350 rows.
    rows = workload.later[: job.size(ROWS[workload.name], 2)]
    exact = exact_values(job, background, rows)
    tools: dict[str, Callable[..., Floats]] = {OURS: with_ours, "shap Kernel": with_shap}
    tools |= {name: partial(with_shapiq, estimator) for name, estimator in SHAPIQ.items()}
    for budget in (20_000,) if job.quick and workload.name != "adult" else (20_000, 200_000):
        runs = {
            tool: partial(counting, estimate, workload.score, background, rows, budget)
            for tool, estimate in tools.items()
        }
        timed = job.watch.in_turn(runs, warm=budget > 20_000)
        for tool, (seconds, (values, model_rows)) in timed.items():
            error, spent = relative_rmse(exact, values), model_rows / len(rows)
            case = f"sampled SHAP, {budget:,} model rows"
            job.record(case, tool, seconds=seconds, rows=len(rows), rmse=error, model_rows=spent)
            job.check("sampled SHAP: model rows over budget", tool, spent / budget, MOST_OVERSPENT)
            if budget == 200_000:
                job.check("sampled SHAP: relative RMSE at 200,000", tool, error, MOST_ERROR)


if __name__ == "__main__":
    main(work)
