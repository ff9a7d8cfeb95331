"""Large results and wide tables. Each is set beside the work that it cannot do without."""

import resource
import sys
from functools import partial
from typing import Any

import numpy as np
import xai_rs
import xgboost

from . import ours  # noqa: F401 (it sets the filters of warnings)
from .agreement import relative_rmse
from .arrays import Floats
from .job import OURS, Job, main

REFERENCE_ROWS = 100
# Two samplers with the default budget are usually within a third of this of each other.
SAMPLING_TOLERANCE = 0.5


def frames(job: Job) -> None:
    workload = job.workload
    rows = workload.repeated(job.size(100_000, 2_000))
    explainer = xai_rs.Shap(workload.model, workload.rows)
    explaining, result = job.watch.median(partial(explainer.explain, rows, progress=False))
    job.record("to_frame", OURS, seconds=job.watch.median(result.to_frame)[0], rows=len(rows))
    job.record("to_frame", "explaining", seconds=explaining, rows=len(rows))


def lime_memory(job: Job) -> None:
    workload = job.workload
    rows = workload.repeated(job.size(30_000, 300))
    explainer = xai_rs.Lime(workload.model, workload.reference, categorical=workload.categorical)
    seconds, result = job.watch.once(partial(explainer.explain, rows, progress=False))
    arrays = (rows, result.values, result.std_errors, result.weights)
    unit = 1 if sys.platform == "darwin" else 1024
    job.record(
        "LIME",
        OURS,
        seconds=seconds,
        rows=len(rows),
        peak_bytes=resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit,
        input_output_bytes=sum(array.nbytes for array in arrays),
    )


def wide(job: Job, columns: int) -> None:
    random, clock = np.random.default_rng(0), job.watch.clock
    data = np.round(1000 * random.normal(size=(1_000, columns)))
    slopes = random.normal(size=columns) / np.arange(1, columns + 1) / 1000
    labels = data @ slopes + random.normal(size=len(data)) / 2 > 0
    settings = {"objective": "binary:logistic", "max_bin": 16, "colsample_bytree": 0.2}
    booster = xgboost.train(settings, xgboost.DMatrix(data, label=labels), job.size(100, 10))
    in_the_model = 0.0

    def called(rows: Floats) -> Any:
        nonlocal in_the_model
        start = clock()
        answer = booster.inplace_predict(rows)
        in_the_model += clock() - start
        return answer

    def timed(model: Any) -> tuple[float, Floats]:
        nonlocal in_the_model
        explainer = xai_rs.Shap(model, data[:REFERENCE_ROWS], output="probability")
        in_the_model = 0.0
        seconds, result = job.watch.once(partial(explainer.explain, data[-1:], progress=False))
        return seconds, result.values[:, :, 1]

    (calling, expected), case = timed(called), f"sampled SHAP, {columns:,} columns"
    job.record(f"{case}, callback", OURS, seconds=calling, rows=1)
    job.record(f"{case}, callback", "the model's calls alone", seconds=in_the_model, rows=1)
    reading, found = timed(booster)
    job.record(f"{case}, trees", OURS, seconds=reading, rows=1)
    job.record(f"{case}, trees", "calling the model", seconds=calling, rows=1)
    gap = relative_rmse(expected, found)
    job.check("wide tables: relative RMSE between two samplers", "calling", gap, SAMPLING_TOLERANCE)


def target_error(job: Job) -> None:
    random = np.random.default_rng(0)
    data, slopes = random.normal(size=(500, 20)), random.normal(size=20)
    exact = slopes * (data[:10] - data.mean(axis=0))
    for tool, target in [(OURS, 0.01), ("the default budget", None)]:
        explainer = xai_rs.Shap(lambda rows: rows @ slopes, data, target_error=target)
        seconds, result = job.watch.median(partial(explainer.explain, data[:10], progress=False))
        spent = float(result.model_rows.mean())
        job.record("target_error on a line", tool, seconds=seconds, rows=10, model_rows=spent)
        gap = relative_rmse(exact, result.values[:, :, 0])
        job.check("a line: relative RMSE", tool, gap, 1e-9)


def work(job: Job) -> None:
    if job.part == "lime-memory":
        lime_memory(job)
        return
    frames(job)
    target_error(job)
    for columns in (500, 5_000)[: job.size(2, 1)]:
        wide(job, columns)


if __name__ == "__main__":
    main(work)
