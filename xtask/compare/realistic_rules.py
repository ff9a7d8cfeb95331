"""Realistic rules: how they do on real rows that were not in the reference data, and what they cost."""

import json
import subprocess
from typing import Any, Literal

import numpy as np
import xai_rs
from scipy.stats import binom
from sklearn.ensemble import RandomForestClassifier
from xgboost import XGBClassifier

from . import anchor_peers, real_data
from .counted import Counted
from .job import Job, main

SPLITS = range(10, 15)
CLAIMS = ("certified", "no_condition_needed", "certified_on_generated_rows")
COMPARED = ("adult", "German credit", "white wine", "breast cancer", "divorce")
# Independent sampling would take minutes on these.
OTHERS = ("diabetes", "digits")
BATCH_ROWS, ALIBI_ROWS = 1000, 40


def split(rows: Any, outcome: Any, seed: int) -> tuple[Any, Any, Any]:
    """A model, the 60% of the rows that it was trained on, and the rest."""
    rows = rows.astype(dict.fromkeys(rows.select_dtypes(exclude="number"), "category"))
    first, rest = np.split(
        np.random.default_rng(seed).permutation(len(rows)), [int(0.6 * len(rows))]
    )
    model = (
        RandomForestClassifier(100, random_state=0)
        if len(rows) < 600
        else XGBClassifier(
            n_estimators=100, max_depth=4, learning_rate=0.1, enable_categorical=True, n_jobs=1
        )
    )
    return (
        model.fit(rows.iloc[first], outcome.iloc[first].astype(int)),
        rows.iloc[first],
        rows.iloc[rest],
    )


def judge(
    splits: list[tuple[Any, Any, Any]], sampling: Literal["independent", "realistic"]
) -> dict[str, Any]:
    """The figures of the certified rules, pooled over the splits."""
    judged, explained = [], 0
    for model, reference, later in splits:
        count = 20 if len(later) < 100 else 40
        anchors, labels = xai_rs.Anchors(model, reference, sampling=sampling), model.predict(later)
        result = anchors.explain(later[:count], progress=False)
        explained, conditions = explained + count, result.conditions
        for row in np.flatnonzero(np.isin(result.status, CLAIMS)).tolist():
            rule = conditions[row]
            covered = anchors.covers(rule, later[count:])
            features = len({condition["feature"] for condition in rule})
            agreeing = (labels[count:][covered] == labels[row]).sum()
            is_real = result.measured_on[row] == "real_rows"
            judged.append((features, covered.mean(), agreeing, covered.sum(), is_real))
    lengths, coverage, hits, rows, real = np.array(judged, dtype=float).T
    refuted = binom.cdf(hits, rows, 0.95) <= 0.05
    return {
        "rows with a rule": len(judged) / explained,
        "on real rows": real.mean(),
        "features": np.median(lengths),
        "coverage": coverage.mean(),
        "precision": hits.sum() / rows.sum(),
        "refuted": refuted.mean(),
    }


def cost(job: Job) -> dict[str, Any]:
    """The time and the model rows for each row of a batch of the adult workload, set-up included."""
    workload, count = job.workload, job.size(BATCH_ROWS, 10)

    def explain(model: Any) -> Any:
        explainer = xai_rs.Anchors(
            model, workload.reference, categorical=workload.categorical, sampling="realistic"
        )
        # Results are decoded when they are first read, which must count.
        return explainer.explain(workload.later[:count], progress=False).conditions

    seconds, _ = job.watch.median(lambda: explain(workload.model))
    explain(counted := Counted(workload.labels))
    prefix = job.size(ALIBI_ROWS, 1)
    arguments = [*job.workload_arguments, str(prefix), str(job.watch.cpu_time)]
    command = [str(job.alibi_python), "-m", anchor_peers.__name__, *arguments]
    alibi = json.loads(subprocess.check_output(command).splitlines()[-1])
    job.versions["alibi"] = alibi["version"]
    their_seconds = alibi["set_up"] / count + alibi["seconds"] / prefix
    their_rows = alibi["model_rows"] / prefix
    return {
        "time": seconds / count,
        "alibi's time": their_seconds,
        "faster": their_seconds * count / seconds,
        "model rows": counted.rows / count,
        "alibi's model rows": their_rows,
        "fewer": their_rows * count / counted.rows,
    }


def work(job: Job) -> None:
    for name in ("white wine",) if job.quick else COMPARED + OTHERS:
        rows, outcome = real_data.load(name, job.data_folder)
        splits = [split(rows, outcome, seed) for seed in SPLITS[: job.size(len(SPLITS), 1)]]
        figures = judge(splits, "realistic")
        if name in COMPARED:
            independent = judge(splits, "independent")
            figures["independent features"] = independent["features"]
            figures["over independent"] = figures["coverage"] / independent["coverage"]
        job.note("realistic-rules", name, figures)
    job.note("realistic-cost", "adult", cost(job))


if __name__ == "__main__":
    main(work)
