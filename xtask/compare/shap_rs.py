"""The shap-rs crate, which runs in a program of its own and times itself."""

import json
import subprocess
from collections.abc import Iterator
from typing import Any

import numpy as np

from .arrays import Floats
from .job import Job
from .workloads import Workload


def tree_shap(
    job: Job, rows: Floats, background: Floats | None
) -> tuple[float, list[float], Floats]:
    """The seconds of set-up, and the seconds and the values of each row that there was time for."""
    request = {
        "trees": list(_trees(job.workload)),
        "rows": rows[:10_000].tolist(),
        "background": None if background is None else background.tolist(),
        "patience": job.watch.patience,
    }
    printed = subprocess.check_output([job.shap_rs], input=json.dumps(request), text=True)
    answer = json.loads(printed)
    job.versions["shap-rs"] = answer["version"]
    return answer["set_up"], answer["seconds"], np.array(answer["values"])


def _trees(workload: Workload) -> Iterator[list[Any]]:
    """Each node's children, column, greatest value that goes left, leaf value and cover."""
    if workload.is_xgboost:
        learner = json.loads(workload.model.save_raw("json"))["learner"]
        for tree in learner["gradient_booster"]["model"]["trees"]:
            numbers = np.array(tree["split_conditions"], dtype=np.float32)
            below = np.nextafter(numbers, np.float32(-np.inf))
            links = tree["left_children"], tree["right_children"], tree["split_indices"]
            yield _nodes(*links, below, numbers, tree["sum_hessian"])
    else:
        for estimator in workload.model.estimators_:
            tree = estimator.tree_
            values = tree.value[:, 0, 1] / len(workload.model.estimators_)
            links = tree.children_left, tree.children_right, tree.feature
            yield _nodes(*links, tree.threshold, values, tree.weighted_n_node_samples)


def _nodes(*fields: Any) -> list[Any]:
    return list(zip(*(np.asarray(field).tolist() for field in fields), strict=True))
