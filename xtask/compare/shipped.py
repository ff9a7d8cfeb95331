"""SHAP of Pipelines, calibrated boosters and CatBoost, set-up included."""

from collections.abc import Callable
from functools import partial
from typing import Any

import catboost
import numpy as np
import shap
import xai_rs

from . import frames
from .agreement import largest_difference, relative_rmse
from .arrays import Floats
from .job import OURS, Job, main
from .timing import Explain, Timed

SMALL_REFERENCE = 100
# XGBoost adds up in 32 bits.
TOLERANCE = 1e-4
# Two samplers with the default budget are usually within a fifth of this of each other.
SAMPLING_TOLERANCE = 0.25
CALLING = "calling the model"


def with_xai(model: Any, reference: Any, **settings: Any) -> Explain:
    explainer = xai_rs.Shap(model, reference, **settings)
    return lambda rows: explainer.explain(rows, progress=False).values[:, :, -1]


def unwrapped(pipeline: Any, fit: Callable[[Any, Floats], Explain], reference: Any) -> Explain:
    """What a user does by hand: run the steps, and explain the last model in its own columns."""
    explain = fit(pipeline[-1], pipeline[:-1].transform(reference))
    return lambda rows: explain(pipeline[:-1].transform(rows))


def with_shap_trees(model: Any, reference: Floats) -> Explain:
    explainer = shap.TreeExplainer(model, reference, feature_perturbation="interventional")
    return partial(explainer.shap_values, check_additivity=False)


def with_shap_line(model: Any, reference: Floats) -> Explain:
    # By default it would keep only 100 of the rows.
    masker = shap.maskers.Independent(reference, max_samples=len(reference))
    return shap.LinearExplainer(model, masker).shap_values


def with_shap_values(model: Any, rows: Any) -> Floats:
    pool = catboost.Pool(rows, cat_features=frames.words_of(rows), thread_count=1)
    return model.get_feature_importance(pool, type="ShapValues", thread_count=1)


def record(job: Job, case: str, tool: str, timed: Timed, rows: Any) -> None:
    job.record(case, tool, seconds=timed.seconds, rows=len(rows), timed_rows=len(timed.answers))


def margins(job: Job, reference: Any, rows: Any) -> None:
    """A prepared column's value is not a share of its input's, so only rows' sums are compared."""
    models, watch = job.workload.model, job.watch
    for case, model, others, tool, fit in [
        ("Pipeline, margin", "Pipeline", reference, "its transform, then xai", with_xai),
        ("scorecard, margin", "scorecard", reference, "shap, unwrapped", with_shap_line),
        (
            f"Pipeline, margin, {SMALL_REFERENCE} reference rows",
            "Pipeline",
            reference[:SMALL_REFERENCE],
            "shap, unwrapped",
            with_shap_trees,
        ),
    ]:
        own = watch.whole(partial(with_xai, models[model], others, output="margin"), rows)
        timing = watch.by_prefix if fit is with_shap_trees else watch.whole
        theirs = timing(partial(unwrapped, models[model], fit, others), rows)
        record(job, case, OURS, own, rows)
        record(job, case, tool, theirs, rows)
        gap = largest_difference(own.answers.sum(axis=1), theirs.answers.sum(axis=1))
        job.check("Pipelines: largest relative difference of rows' sums", tool, gap, TOLERANCE)


def against_calling(
    job: Job, case: str, fit: Callable[[], Explain], predict: Any, reference: Any, rows: Any
) -> None:
    """Both are timed on the first rows, as each row of a sampled explanation costs the same."""
    own = job.watch.by_prefix(fit, rows)
    called = job.watch.by_prefix(partial(with_xai, lambda x: predict(x), reference), rows)
    record(job, case, OURS, own, rows)
    record(job, case, CALLING, called, rows)
    count = min(len(own.answers), len(called.answers))
    gap = relative_rmse(own.answers[:count], called.answers[:count])
    job.check("read against called: relative RMSE", CALLING, gap, SAMPLING_TOLERANCE)


def work(job: Job) -> None:
    workload, models = job.workload, job.workload.model
    frame: Any = workload.rows
    chosen = workload.split + np.arange(job.size(2000, 30)) % len(workload.later)
    kept = slice(job.size(workload.split, 300))
    reference, rows = frame[kept], frame.iloc[chosen]
    margins(job, reference, rows)

    for name, table in [("Pipeline", frame), ("calibrated booster", frames.with_categories(frame))]:
        model, others = models[name], table[kept]
        fit = partial(with_xai, model, others, output="probability")
        case = f"{name}, probability"
        against_calling(job, case, fit, model.predict_proba, others, table.iloc[chosen])

    case = "CatBoost without combinations"
    record(job, case, OURS, job.watch.whole(partial(with_xai, models[case], reference), rows), rows)
    theirs = job.watch.whole(lambda: partial(with_shap_values, models[case]), rows)
    record(job, case, "its ShapValues", theirs, rows)
    case = "CatBoost with combinations"
    margin = partial(models[case].predict, prediction_type="RawFormulaVal", thread_count=1)
    against_calling(job, case, partial(with_xai, models[case], reference), margin, reference, rows)


if __name__ == "__main__":
    main(work)
