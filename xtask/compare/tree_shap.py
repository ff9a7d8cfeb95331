"""Tree SHAP of many rows, set-up included."""

import statistics
from functools import partial

from . import ours, shap_rs, tree_peers
from .agreement import largest_difference
from .arrays import Floats
from .job import OURS, Job, main
from .timing import Timed

SMALL_BACKGROUND = 100


def compare(job: Job, case: str, rows: Floats, background: Floats | None, peers: bool) -> None:
    """With Woodelf, and with the other `peers` or not."""
    workload, watch = job.workload, job.watch
    own = watch.whole(partial(ours.tree_shap, workload, background), rows)
    job.record(case, OURS, seconds=own.seconds, rows=len(rows))

    def record(tool: str, timed: Timed) -> None:
        count = len(timed.answers)
        job.record(case, tool, seconds=timed.seconds, rows=len(rows), timed_rows=count)
        difference = largest_difference(own.answers, timed.answers)
        job.check("Tree SHAP: largest relative difference", tool, difference, tree_peers.TOLERANCE)

    # Its set-up alone takes many seconds on the larger models.
    if workload.name == "adult" or not job.quick:
        record("woodelf", watch.whole(partial(tree_peers.with_woodelf, workload, background), rows))
    if not peers:
        return
    for tool, fit in tree_peers.row_by_row(workload, background).items():
        record(tool, watch.by_prefix(partial(fit, workload, background), rows))
    # With a background it enumerates every coalition, which takes seconds a row even here.
    can_enumerate = workload.name == "adult" and not job.quick
    if background is None or (can_enumerate and len(background) == SMALL_BACKGROUND):
        set_up, seconds, values = shap_rs.tree_shap(job, rows, background)
        record("shap-rs", Timed(set_up + statistics.mean(seconds) * len(rows), values))


def work(job: Job) -> None:
    workload = job.workload
    rows = workload.rows[-job.size(10_000, 600) :]
    whole = workload.rows[: job.size(len(workload.rows), 300)]
    compare(job, "Tree SHAP, path-dependent", rows, None, peers=True)
    small = workload.rows[:SMALL_BACKGROUND]
    compare(job, "Tree SHAP, 100 background rows", rows, small, peers=True)
    compare(job, "Tree SHAP, whole background", rows, whole, peers=True)
    if workload.name == "adult":
        rows = workload.repeated(job.size(325_610, 5_000))
        compare(job, "Tree SHAP in bulk, path-dependent", rows, None, peers=False)
        compare(job, "Tree SHAP in bulk, whole background", rows, whole, peers=False)


if __name__ == "__main__":
    main(work)
