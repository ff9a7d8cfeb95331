"""Additive LIME on the margins of XGBoost models of real data: its fit, and its speed beside lime's."""

from typing import Any

import numpy as np
import pandas as pd
import xai_rs
from lime.lime_tabular import LimeTabularExplainer
from xgboost import XGBClassifier

from . import real_data
from .arrays import Floats
from .job import Job, main

DATA_SETS = ("adult", "German credit", "white wine", "breast cancer")
SPLITS = 3
BATCH_ROWS, JUDGED_ROWS, LIME_ROWS = 1000, 50, 10
SAMPLES = 5000
TESTS = {"<=": np.less_equal, ">": np.greater, "==": np.equal}


def value_of(surrogate: dict[str, Any], points: Floats) -> Floats:
    """The stored curves at these points, whose columns are called x0, x1 and so on."""
    total = np.full(len(points), surrogate["intercept"], dtype=float)
    for curve in surrogate["curves"]:
        cells, own = points[:, int(curve["feature"][1:])], np.zeros(len(points))
        for step in reversed([curve["at_row"], *curve["steps"]]):
            holds = np.ones(len(points), dtype=bool)
            for test in step["rule"]:
                holds &= TESTS[test["op"]](cells, float(test["value"]))
            own[holds] = step["value"]
        total += own
    return total


def fit_on_default_samples(
    model: Any, reference: Floats, categorical: list[int], result: Any
) -> list[float]:
    """The R² of each row's curves, without a refit, on samples drawn and weighted as a line's are."""
    random, width = np.random.default_rng(0), reference.shape[1]
    points = np.column_stack([random.choice(column, SAMPLES) for column in reference.T])
    margins = model.predict(points, output_margin=True)
    edges = np.quantile(reference, [0.25, 0.5, 0.75], axis=0)

    def bins(rows: Floats) -> Floats:
        quartiles = (rows[:, None, :] > edges).sum(axis=1)
        return np.where(np.isin(np.arange(width), categorical), rows, quartiles)

    fits, of_points = [], bins(points)
    for row, record in zip(bins(result.data), result.to_records()[1::2], strict=True):
        weights = np.exp(-(of_points != row).sum(axis=1) / (2 * 0.75**2 * width))
        errors = margins - value_of(record["surrogate"]["additive"], points)
        spread = margins - np.average(margins, weights=weights)
        fits.append(1 - weights @ errors**2 / (weights @ spread**2))
    return fits


def measure(job: Job, frame: pd.DataFrame, labels: Any) -> dict[str, Any]:
    words = [column for column in frame if not pd.api.types.is_numeric_dtype(frame[column])]
    categorical = [list(frame).index(column) for column in words]
    cells = frame.assign(
        **{column: pd.factorize(frame[column], use_na_sentinel=False)[0] for column in words}
    )
    x, y = cells.to_numpy(dtype=float), np.asarray(labels, dtype=int)
    settings: dict[str, Any] = {"output": "margin", "categorical": categorical}
    near, far, line = [], [], []
    warned: list[bool] = []
    line_warned: list[bool] = []
    for split in range(job.size(SPLITS, 1)):
        past, later = np.split(np.random.default_rng(split).permutation(len(x)), [len(x) * 3 // 5])
        reference, rows = x[past], x[later[:JUDGED_ROWS]]
        model = XGBClassifier(n_estimators=100, max_depth=6, learning_rate=0.1, n_jobs=1)
        model.fit(reference, y[past])
        additive = xai_rs.Lime(model, reference, surrogate="additive", **settings)
        curves = additive.explain(rows, progress=False)
        lines = xai_rs.Lime(model, reference, **settings).explain(rows, progress=False)
        near += list(curves.held_out_r2[:, 1])
        warned += map(bool, curves.warnings)
        far += fit_on_default_samples(model, reference, categorical, curves)
        line += list(lines.held_out_r2[:, 1])
        line_warned += map(bool, lines.warnings)

    batch = x[np.resize(later, job.size(BATCH_ROWS, 10))]

    def explain_batch() -> Floats:
        # lime explains one class too.
        explainer = xai_rs.Lime(model, reference, surrogate="additive", target=1, **settings)
        return explainer.explain(batch, progress=False).values

    peer = LimeTabularExplainer(reference, categorical_features=categorical, random_state=0)

    def explain_with_lime() -> None:
        for row in batch[:LIME_ROWS]:
            peer.explain_instance(row, model.predict_proba, num_samples=SAMPLES)

    ours = job.watch.median(explain_batch)[0] / len(batch)
    theirs = job.watch.median(explain_with_lime)[0] / LIME_ROWS
    return {
        "line's R²": np.median(line),
        "line warned": np.mean(line_warned),
        "R²": np.median(near),
        "warned": np.mean(warned),
        "R² on the line's samples": np.median(far),
        "a row": ours,
        "lime, a row": theirs,
        "ratio": theirs / ours,
    }


def work(job: Job) -> None:
    for name in ("German credit",) if job.quick else DATA_SETS:
        job.note("lime-additive", name, measure(job, *real_data.load(name, job.data_folder)))


if __name__ == "__main__":
    main(work)
