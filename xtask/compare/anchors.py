"""Anchors: the time for many rows, and the quality of the rules on those that the peers explain."""

import json
import subprocess
from typing import Any

import numpy as np

from . import anchor_peers, ours, rules
from .anchor_peers import PRECISION
from .job import OURS, Job, main

CASE = "Anchors"
FRESH_SAMPLES = 10_000

# For each workload, the rows to explain, and how many of them the peers are timed on.
ROWS = {"adult": (1000, 60), "forest": (200, 10), "network": (200, 20), "wide": (4, 1)}

# The peers estimate coverage from 10,000 draws, and this is six standard errors.
MOST_COVERAGE_ERROR = 0.03


def judge(job: Job, tool: str, found: dict[str, Any], **figures: float) -> None:
    """Measures a tool's rules anew, and checks that they say what the tool takes them to say."""
    workload, random = job.workload, np.random.default_rng(0)
    reference, read = workload.reference, [rules.parse(texts) for texts in found["rules"]]
    rows, reference_labels = workload.later[: len(read)], workload.labels(reference)
    coverage, strays, on_samples, on_reference = [], 0, 0, 0
    for rule, row, claimed in zip(read, rows, found["claimed"], strict=True):
        covered, label = rules.meets(rule, reference), workload.labels(row[None])[0]
        coverage.append(covered.mean())
        strays += not rules.meets(rule, row[None])[0]
        if claimed:
            labels = workload.labels(rules.sample(rule, reference, FRESH_SAMPLES, random))
            on_samples += bool((labels == label).mean() >= PRECISION)
            same = reference_labels[covered] == label
            on_reference += bool(covered.any() and same.mean() >= PRECISION)
    job.record(
        CASE,
        tool,
        coverage=float(np.mean(coverage)),
        judged=len(read),
        claimed=sum(found["claimed"]),
        hold_on_samples=on_samples,
        hold_on_reference=on_reference,
        **figures,
    )
    job.check("Anchors: rules that their own row breaks", tool, strays, 0)
    error = abs(np.array(coverage) - found["coverage"]).max()
    job.check("Anchors: largest error of stated coverage", tool, error, MOST_COVERAGE_ERROR)


def work(job: Job) -> None:
    workload = job.workload
    if job.quick and workload.name == "wide":
        # Even one row takes the peers most of a minute.
        return
    count, prefix = (2, 1) if job.quick else ROWS[workload.name]
    rows = workload.later[:count]

    seconds, result = job.watch.median(lambda: ours.anchors(workload, rows))
    wrong = np.array(result.labels, dtype=int) != workload.labels(rows)
    job.check("Anchors: labels that are not the model's", OURS, wrong.sum(), 0)
    first = result[:prefix]
    own = {
        "rules": [[f"{c['feature']} {c['op']} {c['value']}" for c in r] for r in first.conditions],
        "claimed": [status in ("certified", "no_condition_needed") for status in first.status],
        "coverage": first.coverage,
    }
    judge(job, OURS, own, seconds=seconds, rows=count, model_rows=first.model_rows.mean())

    peers = {
        "anchor-exp": anchor_peers.run(anchor_peers.with_anchor_exp(), workload, prefix, job.watch)
    }
    arguments = [*job.workload_arguments, str(prefix), str(job.watch.cpu_time)]
    command = [str(job.alibi_python), "-m", anchor_peers.__name__, *arguments]
    peers["alibi"] = json.loads(subprocess.check_output(command).splitlines()[-1])
    job.versions["alibi"] = peers["alibi"]["version"]
    for tool, found in peers.items():
        seconds = found["set_up"] + found["seconds"] / prefix * count
        spent = found["model_rows"] / prefix
        judge(job, tool, found, seconds=seconds, rows=count, timed_rows=prefix, model_rows=spent)


if __name__ == "__main__":
    main(work)
