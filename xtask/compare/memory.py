"""The peak memory of Tree SHAP on a million rows. Each kind needs a process of its own."""

import resource
import sys

from . import ours
from .job import OURS, Job, main


def work(job: Job) -> None:
    workload = job.workload
    rows = workload.repeated(job.size(1_000_000, 20_000))
    background = None if job.part == "path-dependent" else workload.rows
    seconds, values = job.watch.once(lambda: ours.tree_shap(workload, background)(rows))
    unit = 1 if sys.platform == "darwin" else 1024
    job.record(
        f"Tree SHAP, {job.part}",
        OURS,
        seconds=seconds,
        rows=len(rows),
        peak_bytes=resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit,
        input_output_bytes=rows.nbytes + values.nbytes,
    )


if __name__ == "__main__":
    main(work)
