"""LIME with equal numbers of samples and of features, set-up included."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from lime.lime_tabular import LimeTabularExplainer

from . import ours
from .agreement import cosine_distance
from .arrays import Floats
from .job import OURS, Job, main
from .timing import Explain
from .workloads import Workload

SAMPLES = 5000

# Both are noisy, and they draw a bin's values differently, so only the direction must agree.
MOST_COSINE_DISTANCE = 0.1


def with_lime(workload: Workload) -> Explain:
    explainer = LimeTabularExplainer(
        workload.reference, categorical_features=workload.categorical, random_state=0
    )

    def explain(rows: Floats) -> Floats:
        weights = np.zeros(rows.shape)
        for row, own in zip(rows, weights, strict=True):
            found = explainer.explain_instance(row, workload.probabilities, num_samples=SAMPLES)
            for feature, weight in found.as_map()[1]:
                own[feature] = weight
        return weights

    return explain


def fit_and_explain(fit: Callable[[], Explain], rows: Floats) -> Floats:
    return fit()(rows)


def work(job: Job) -> None:
    workload, watch = job.workload, job.watch
    rows = workload.later[: job.size(1000, 10)]
    batch = watch.by_prefix(partial(with_lime, workload), rows)

    # lime always calls the model, so both of our ways are compared with the same run of it.
    models: dict[str, Any] = {"model object": workload.model} if workload.has_trees else {}
    models["callback"] = workload.probabilities
    fits = {way: partial(ours.lime, workload, model, SAMPLES) for way, model in models.items()}
    for way, fit in fits.items():
        case, own = f"LIME, {way}", watch.whole(fit, rows)
        job.record(case, OURS, seconds=own.seconds, rows=len(rows))
        timed_rows = len(batch.answers)
        job.record(case, "lime", seconds=batch.seconds, rows=len(rows), timed_rows=timed_rows)
        distance = cosine_distance(own.answers, batch.answers)
        job.check("LIME: mean cosine distance of weights", "lime", distance, MOST_COSINE_DISTANCE)

    tools = fits | {"lime": partial(with_lime, workload)}
    single = watch.in_turn(
        {tool: partial(fit_and_explain, tools[tool], rows[:1]) for tool in tools}
    )
    for way in fits:
        job.record(f"LIME with set-up, {way}", OURS, seconds=single[way][0], rows=1)
        job.record(f"LIME with set-up, {way}", "lime", seconds=single["lime"][0], rows=1)


if __name__ == "__main__":
    main(work)
