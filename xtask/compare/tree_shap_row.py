"""Tree SHAP of one row at a time, on explainers that are already fitted."""

import statistics
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from . import ours, shap_rs, tree_peers
from .agreement import largest_difference
from .arrays import Floats
from .job import OURS, Job, main


def compare(job: Job, kind: str, background: Floats | None, file: Path | None) -> None:
    """Woodelf is left out: it builds its tables in every call, which takes a second or more."""
    workload, rows = job.workload, job.workload.later[:1000]
    # Only a library's own object has each row's prediction checked against it.
    files: dict[str, Path | None] = {f"Tree SHAP, fitted, checked, {kind}": None}
    if file:
        files[f"Tree SHAP, fitted, from a file, {kind}"] = file
    for case, source in files.items():
        seconds, answers = job.watch.each(ours.tree_shap(workload, background, source), rows)
        job.record(case, OURS, seconds=seconds, rows=1)
    own = np.vstack(answers)

    def record(tool: str, seconds: float, values: Floats) -> None:
        for case in files:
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
    with TemporaryDirectory() as folder:
        file = Path(folder, "model.json") if job.workload.is_xgboost else None
        if file:
            job.workload.model.save_model(file)
        compare(job, "path-dependent", None, file)
        compare(job, "100 background rows", job.workload.rows[:100], file)


if __name__ == "__main__":
    main(work)
