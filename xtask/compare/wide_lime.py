"""Default LIME on hundreds and thousands of columns: its time, and how soon it can be stopped."""

import signal
import time
from functools import partial
from typing import Any

import numpy as np
import xai_rs
from lime.lime_tabular import LimeTabularExplainer

from .agreement import cosine_distance
from .job import Job, main
from .lime_tabular import MOST_COSINE_DISTANCE, SAMPLES
from .wide_tables import OUTPUTS, WIDTHS, table

ROWS = 5
INTERRUPT_AFTER = 0.2


def time_to_stop(explainer: Any, rows: Any) -> float:
    """The seconds from an interrupt, such as Ctrl-C gives, until `explain` has raised it."""
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    start = time.perf_counter()
    signal.setitimer(signal.ITIMER_REAL, INTERRUPT_AFTER)
    try:
        explainer.explain(rows, progress=False)
    except KeyboardInterrupt:
        return time.perf_counter() - start - INTERRUPT_AFTER
    raise SystemExit("the run ended before it could be interrupted")


def work(job: Job) -> None:
    for width in WIDTHS[: job.size(len(WIDTHS), 1)]:
        rows, model = table(width, used=8)
        build = partial(xai_rs.Lime, model, rows, samples=SAMPLES, target=1, **OUTPUTS)
        set_up, explainer = job.watch.once(build)
        seconds, result = job.watch.once(partial(explainer.explain, rows[:ROWS], progress=False))
        peer = LimeTabularExplainer(rows, random_state=0)
        theirs, found = job.watch.once(
            partial(peer.explain_instance, rows[0], model, num_samples=SAMPLES)
        )
        weights = np.zeros((1, width))
        for feature, weight in found.as_map()[1]:
            weights[0, feature] = weight
        distance = cosine_distance(result.values[:1, :, 0], weights)
        job.check("wide LIME: cosine distance of weights", "lime", distance, MOST_COSINE_DISTANCE)
        figures = {
            "set-up": set_up,
            "a row": seconds / ROWS,
            "lime, a row": theirs,
            "ratio": theirs * ROWS / seconds,
            "stopped after": time_to_stop(explainer, rows),
        }
        job.note("wide-lime", f"{width:,} columns", figures)


if __name__ == "__main__":
    main(work)
