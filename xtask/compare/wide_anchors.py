"""Default Anchors on hundreds and thousands of columns. The peers take minutes for one such row."""

from functools import partial

import numpy as np
import xai_rs

from .job import Job, main
from .wide_tables import OUTPUTS, WIDTHS, table


def work(job: Job) -> None:
    for reads_all, count in [(False, job.size(4, 1)), (True, 1)]:
        first_cost = None
        for width in WIDTHS[: job.size(len(WIDTHS), 1)]:
            rows, model = table(width, used=width if reads_all else 8)
            explainer = xai_rs.Anchors(model, rows, **OUTPUTS)
            seconds, result = job.watch.once(
                partial(explainer.explain, rows[:count], progress=False)
            )
            first_cost = first_cost or seconds / width
            budget = int(result.to_records()[0]["settings"]["budget"])
            figures = {
                "a row": seconds / count,
                "time per column": seconds / width / first_cost,
                "model rows": result.model_rows.mean(),
                "most of the budget": result.model_rows.max() / budget,
                "certified": np.mean(result.status == "certified"),
                "conditions": np.median([len(rule) for rule in result.conditions]),
            }
            subject = f"{width:,} columns, {'all' if reads_all else 8} read"
            job.note("wide-anchors", subject, figures)


if __name__ == "__main__":
    main(work)
