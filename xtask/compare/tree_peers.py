"""The Python peers' Tree SHAP. Each is path-dependent if there is no background."""

from typing import Any

import numpy as np
import pandas as pd  # type: ignore[import-untyped, unused-ignore]
import shap
import shapiq
import xgboost
from woodelf import WoodelfExplainer

from .arrays import Floats
from .timing import Explain
from .workloads import Workload

# Several peers add up in 32 bits.
TOLERANCE = 1e-4


def with_shap(workload: Workload, background: Floats | None) -> Explain:
    if background is None:
        explainer = shap.TreeExplainer(workload.model)
    else:
        # By default it would keep only 100 of the rows.
        masker = shap.maskers.Independent(background, max_samples=len(background))
        explainer = shap.TreeExplainer(
            workload.model, masker, feature_perturbation="interventional"
        )

    def explain(rows: Floats) -> Floats:
        values = explainer.shap_values(rows, check_additivity=False)
        return values[:, :, 1] if values.ndim == 3 else values

    return explain


def with_shapiq(workload: Workload, background: Floats | None) -> Explain:
    """Its own kernels. For large inputs it would hand over to Woodelf, which is timed apart."""
    mode = "pathdependent" if background is None else "interventional"
    explainer = shapiq.TreeExplainer(
        workload.model, mode=mode, reference_dataset=background, backend="shapiq"
    )
    features = range(workload.rows.shape[1])

    def explain(rows: Floats) -> Floats:
        found = [explainer.explain(row).dict_values for row in rows]
        return np.array([[values.get((feature,), 0.0) for feature in features] for values in found])

    return explain


def with_xgboost(workload: Workload, background: None) -> Explain:
    def explain(rows: Floats) -> Floats:
        matrix = xgboost.DMatrix(rows)
        return workload.model.predict(matrix, pred_contribs=True, validate_features=False)[:, :-1]

    return explain


def with_woodelf(workload: Workload, background: Floats | None) -> Explain:
    def frame(rows: Floats) -> Any:
        return pd.DataFrame(rows, columns=[f"f{column}" for column in range(rows.shape[1])])

    explainer = WoodelfExplainer(workload.model, None if background is None else frame(background))
    # Of a forest it explains the first class, whose values are the second's with the other sign.
    sign = 1 if workload.is_xgboost else -1
    return lambda rows: sign * explainer.shap_values(frame(rows), verbose=False)


def row_by_row(workload: Workload, background: Floats | None) -> dict[str, Any]:
    """The peers that apply, of those whose cost is the same for each row."""
    peers: dict[str, Any] = {"shap": with_shap, "shapiq": with_shapiq}
    if workload.is_xgboost and background is None:
        peers["xgboost"] = with_xgboost
    return peers
