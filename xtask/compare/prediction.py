"""Scoring rows with trees, against the library that grew them. Each gets the floats it prefers."""

from typing import Any

import numpy as np

from . import ours
from .agreement import largest_difference
from .job import OURS, Job, main

CASE = "tree prediction"


def work(job: Job) -> None:
    workload = job.workload
    rows = workload.repeated(job.size(100_000, 5_000))
    seconds, own = job.watch.median(ours.prediction(workload, rows))
    job.record(CASE, OURS, seconds=seconds, rows=len(rows))

    tool = "xgboost" if workload.is_xgboost else "scikit-learn"
    narrow: Any = rows.astype(np.float32)
    seconds, theirs = job.watch.median(lambda: workload.score(narrow))
    job.record(CASE, tool, seconds=seconds, rows=len(rows))
    job.check(
        "prediction: largest relative difference", tool, largest_difference(own, theirs), 1e-5
    )


if __name__ == "__main__":
    main(work)
