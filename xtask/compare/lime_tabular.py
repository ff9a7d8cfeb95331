"""LIME with equal numbers of samples and of features, set-up included."""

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


def work(job: Job) -> None:
    workload, watch = job.workload, job.watch
    rows = workload.later[: job.size(1000, 10)]
    batch = watch.by_prefix(partial(with_lime, workload), rows)
    single = watch.whole(partial(with_lime, workload), rows[:1])

    # lime always calls the model, so both of our ways are compared with the same run of it.
    models: dict[str, Any] = {"model object": workload.model} if workload.has_trees else {}
    for way, model in (models | {"callback": workload.probabilities}).items():
        fit = partial(ours.lime, workload, model, SAMPLES)
        case, own = f"LIME, {way}", watch.whole(fit, rows)
        job.record(case, OURS, seconds=own.seconds, rows=len(rows))
        timed_rows = len(batch.answers)
        job.record(case, "lime", seconds=batch.seconds, rows=len(rows), timed_rows=timed_rows)
        distance = cosine_distance(own.answers, batch.answers)
        job.check("LIME: mean cosine distance of weights", "lime", distance, MOST_COSINE_DISTANCE)

        case = f"LIME with set-up, {way}"
        job.record(case, OURS, seconds=watch.whole(fit, rows[:1]).seconds, rows=1)
        job.record(case, "lime", seconds=single.seconds, rows=1)


if __name__ == "__main__":
    main(work)
