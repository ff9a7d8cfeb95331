"""Each native job, set-up included. The command runs this with one thread and with two."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from . import ours
from .job import OURS, Job, main


def work(job: Job) -> None:
    # LIME calls a library's model object, and runs only its file natively.
    with TemporaryDirectory() as folder:
        file = Path(folder, "model.json")
        job.workload.model.save_model(file)
        time_each(job, file)


def time_each(job: Job, file: Path) -> None:
    workload = job.workload
    many = workload.repeated(job.size(325_610, 5_000))
    few = workload.later[: job.size(1000, 10)]
    cases: dict[str, tuple[Any, Callable[[], Any]]] = {
        "Tree SHAP, path-dependent": (many, lambda: ours.tree_shap(workload, None)(many)),
        "Tree SHAP, whole background": (
            many,
            lambda: ours.tree_shap(workload, workload.rows)(many),
        ),
        "tree prediction": (many, ours.prediction(workload, many)),
        "LIME": (few, lambda: ours.lime(workload, file, 5000)(few)),
        "Anchors": (few, lambda: ours.anchors(workload, few)),
    }
    timed = job.watch.in_turn({case: run for case, (_, run) in cases.items()})
    for case, (rows, _) in cases.items():
        seconds, answer = timed[case]
        content = json.dumps(answer.conditions).encode() if case == "Anchors" else answer.tobytes()
        job.record(case, OURS, seconds=seconds, rows=len(rows), threads=int(job.part))
        job.measurements[-1]["digest"] = hashlib.sha256(content).hexdigest()


if __name__ == "__main__":
    main(work)
