"""Each native job, set-up included, with one thread and with two in turn."""

import hashlib
import json
import os
import statistics
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from . import ours, workloads
from .job import OURS, Job, main
from .timing import MOST_REPEATS, Stopwatch

# Those of xai and of XGBoost, which checks our reading of its trees.
THREAD_LIMITS = ("RAYON_NUM_THREADS", "OMP_NUM_THREADS")


class Case(NamedTuple):
    rows: int
    run: Callable[[], Any]


# Filled in each worker process.
CASES: dict[str, Case] = {}


def prepare(arguments: list[str], file: Path, many_rows: int, few_rows: int) -> dict[str, int]:
    """Returns each case's number of rows."""
    name, adult_csv, models = arguments
    workload = workloads.load(name, Path(adult_csv), Path(models))
    many, few = workload.repeated(many_rows), workload.later[:few_rows]
    CASES.update(
        {
            "Tree SHAP, path-dependent": Case(
                many_rows, lambda: ours.tree_shap(workload, None)(many)
            ),
            "Tree SHAP, whole background": Case(
                many_rows, lambda: ours.tree_shap(workload, workload.rows)(many)
            ),
            "tree prediction": Case(many_rows, ours.prediction(workload, many)),
            "LIME": Case(few_rows, lambda: ours.lime(workload, file, 5000)(few)),
            "Anchors": Case(few_rows, lambda: ours.anchors(workload, few)),
        }
    )
    return {name: case.rows for name, case in CASES.items()}


def time_once(case: str, cpu_time: bool) -> tuple[float, str]:
    """The seconds, and a digest of the answer."""
    seconds, answer = Stopwatch(False, cpu_time).once(CASES[case].run)
    content = json.dumps(answer.conditions).encode() if case == "Anchors" else answer.tobytes()
    return seconds, hashlib.sha256(content).hexdigest()


def time_in_turn(job: Job, workers: dict[int, ProcessPoolExecutor], case: str, rows: int) -> None:
    repeats = job.watch.least_rounds if job.quick or case == "Anchors" else MOST_REPEATS
    runs: dict[int, list[tuple[float, str]]] = {threads: [] for threads in workers}
    for _ in range(repeats):
        for threads, worker in workers.items():
            runs[threads].append(worker.submit(time_once, case, job.watch.cpu_time).result())
    for threads, own in runs.items():
        times, digests = zip(*own, strict=True)
        job.record(case, OURS, seconds=statistics.median(times), rows=rows, threads=threads)
        job.measurements[-1]["digest"] = digests[-1]


def work(job: Job) -> None:
    # A process fixes its number of threads when it starts.
    spawn = get_context("spawn")
    with (
        TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, spawn) as one,
        ProcessPoolExecutor(1, spawn) as two,
    ):
        # LIME calls a library's model object, and runs only its file natively.
        file = Path(folder, "model.json")
        job.workload.model.save_model(file)
        sizes = job.size(325_610, 5_000), job.size(1000, 10)
        workers = {1: one, 2: two}
        for threads, worker in workers.items():
            os.environ.update(dict.fromkeys(THREAD_LIMITS, str(threads)))
            cases = worker.submit(prepare, job.workload_arguments, file, *sizes).result()
        for case, rows in cases.items():
            time_in_turn(job, workers, case, rows)


if __name__ == "__main__":
    main(work)
