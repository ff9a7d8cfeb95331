"""Tree SHAP of one row at a time, on explainers that are already fitted."""

import statistics

import numpy as np

from . import ours, shap_rs, tree_peers
from .agreement import largest_difference
from .arrays import Floats
from .job import OURS, Job, main


def compare(job: Job, kind: str, background: Floats | None) -> None:
    """Woodelf is left out: it builds its tables in every call, which takes a second or more."""
    workload, rows = job.workload, job.workload.later[:1000]
    cases = {f"Tree SHAP, fitted, {kind}": False, f"Tree SHAP, fitted, checked, {kind}": True}
    for case, check in cases.items():
        seconds, answers = job.watch.each(ours.tree_shap(workload, background, check), rows)
        job.record(case, OURS, seconds=seconds, rows=1)
    own = np.vstack(answers)

    def record(tool: str, seconds: float, values: Floats) -> None:
        for case in cases:
            job.record(case, tool, seconds=seconds, rows=1)
        difference = largest_difference(own, values[: len(own)])
        job.check("Tree SHAP: largest relative difference", tool, difference, tree_peers.TOLERANCE)

    for tool, fit in tree_peers.row_by_row(workload, background).items():
        seconds, answers = job.watch.each(fit(workload, background), rows)
        record(tool, seconds, np.vstack(answers))
    if background is None:
        _, times, values = shap_rs.tree_shap(job, rows, None)
        record("shap-rs", statistics.median(times), values)


def work(job: Job) -> None:
    compare(job, "path-dependent", None)
    compare(job, "100 background rows", job.workload.rows[:100])


if __name__ == "__main__":
    main(work)
