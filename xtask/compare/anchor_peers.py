"""The peers' Anchors, with their default settings.

alibi has an environment of its own, in which this module is the program.
"""

import json
import sys
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from . import workloads
from .arrays import Floats
from .counted import Counted
from .timing import Stopwatch

PRECISION = 0.95

# Gives a row's conditions as text, and the precision and the coverage that are claimed for them.
Search = Callable[[Floats], tuple[list[str], float, float]]


def with_anchor_exp() -> Callable[..., Search]:
    from anchor.anchor_tabular import AnchorTabularExplainer

    def fit(model: Counted, data: Floats, names: list[str], levels: Any) -> Search:
        explainer = AnchorTabularExplainer(["0", "1"], names, data, levels)

        def search(row: Floats) -> tuple[list[str], float, float]:
            found = explainer.explain_instance(row, model, threshold=PRECISION)
            return found.names(), found.precision(), found.coverage()

        return search

    return fit


def with_alibi() -> Callable[..., Search]:
    from alibi.explainers import AnchorTabular

    def fit(model: Counted, data: Floats, names: list[str], levels: Any) -> Search:
        explainer = AnchorTabular(model, names, categorical_names=levels, seed=0).fit(data)

        def search(row: Floats) -> tuple[list[str], float, float]:
            found = explainer.explain(row, threshold=PRECISION)
            return found.anchor, found.precision, found.coverage

        return search

    return fit


def run(
    fit: Callable[..., Search], workload: workloads.Workload, count: int, watch: Stopwatch
) -> dict[str, Any]:
    """Explains the first `count` of the later rows."""
    names = [f"x{column}" for column in range(workload.rows.shape[1])]
    levels = {
        column: [str(code) for code in range(int(workload.rows[:, column].max()) + 1)]
        for column in workload.categorical
    }
    model = Counted(workload.labels)
    np.random.seed(0)
    set_up, search = watch.once(lambda: fit(model, workload.reference, names, levels))
    seconds, found = watch.once(lambda: [search(row) for row in workload.later[:count]])
    return {
        "set_up": set_up,
        "seconds": seconds,
        "model_rows": model.rows,
        "rules": [conditions for conditions, _, _ in found],
        "claimed": [bool(precision >= PRECISION) for _, precision, _ in found],
        "coverage": [float(coverage) for _, _, coverage in found],
    }


if __name__ == "__main__":
    name, adult, models, count, cpu_time = sys.argv[1:]
    workload = workloads.load(name, Path(adult), Path(models))
    answer = run(with_alibi(), workload, int(count), Stopwatch(False, cpu_time == "True"))
    print(json.dumps({**answer, "version": metadata.version("alibi")}))
