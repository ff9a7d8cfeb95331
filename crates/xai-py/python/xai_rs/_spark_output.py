"""A result as lines whose every column has one Spark type."""

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ._anchors import Anchors, AnchorsResult
from ._attributions import Attributions
from ._bad_rows import Skipped
from ._counterfactuals import Counterfactuals
from ._counterfactuals_result import CounterfactualsResult
from ._lime import Lime
from ._shap import Shap

if TYPE_CHECKING:
    import pandas

SHAP_TYPES = {
    "output": "string",
    "feature": "string",
    "value": "double",
    "level": "string",
    "attribution": "double",
    "std_error": "double",
    "base": "double",
    "prediction": "double",
    "scale": "string",
    "method": "string",
    "warnings": "string",
}
LIME_TYPES = {**SHAP_TYPES, "local_prediction": "double", "held_out_r2": "double"}
ANCHORS_TYPES = {
    "label": "string",
    "status": "string",
    "rule": "string",
    "precision": "double",
    "precision_lower": "double",
    "precision_upper": "double",
    "coverage": "double",
    "reference_precision": "double",
    "base_rate": "double",
    "model_rows": "long",
    "warnings": "string",
    "conditions": "string",
}
COUNTERFACTUALS_TYPES = {
    "output": "string",
    "status": "string",
    "prediction": "double",
    "lower_bound": "double",
    "answer": "double",
    "cost": "double",
    "new_prediction": "double",
    "feature": "string",
    "value": "double",
    "level": "string",
    "new_value": "double",
    "new_level": "string",
    "change_cost": "double",
    "unusual": "string",
    "model_rows": "long",
    "warnings": "string",
}
# Each row becomes features × outputs lines, and a frame goes to Spark in one piece.
LINES_IN_A_FRAME = 100_000


def output_types(explainer: Shap | Lime | Anchors | Counterfactuals) -> dict[str, str]:
    if isinstance(explainer, Counterfactuals):
        return COUNTERFACTUALS_TYPES
    if isinstance(explainer, Anchors):
        return ANCHORS_TYPES
    return LIME_TYPES if isinstance(explainer, Lime) else SHAP_TYPES


def output_frames(
    result: Attributions | AnchorsResult | CounterfactualsResult,
) -> Iterator["pandas.DataFrame"]:
    """Frames with `row` and the columns of `output_types`."""
    if isinstance(result, CounterfactualsResult):
        yield result.to_frame()
        return
    if isinstance(result, AnchorsResult):
        yield result.to_frame().assign(conditions=list(map(json.dumps, result.conditions)))
        return
    step = max(1, LINES_IN_A_FRAME // (len(result.feature_names) * len(result.output_names)))
    for start in range(0, len(result), step):
        yield result[start : start + step].to_frame()


def skipped_lines(
    skipped: Sequence[Skipped], types: dict[str, str]
) -> Iterator["pandas.DataFrame"]:
    """One line for each row that was skipped, with its reason and otherwise nulls."""
    import pandas as pd

    if skipped:
        lines = pd.DataFrame(
            {name: pd.Series([None] * len(skipped), dtype=object) for name in types}
        )
        reasons = [f"skipped: {own.reason}" for own in skipped]
        yield lines.assign(row=[own.row for own in skipped], warnings=reasons)
