"""Which columns a model takes as codes, though they may hold numbers.

A method that makes up values must not offer such a model a number between two codes.
"""

from typing import Any

import numpy as np

from ._kinds import is_a, is_standard
from ._steps import steps_of
from ._wrappers import parts_of


def coded_columns(model: Any) -> set[int]:
    """The positions, among the columns that it was trained on, of those that it encodes as they are."""
    if is_a(model, "sklearn", "_BaseEncoder"):
        return set(range(getattr(model, "n_features_in_", 0)))
    if is_standard(model, "Pipeline"):
        steps = [step.transformer for step in steps_of(model.steps)]
        # Filling in gaps leaves each code as it is.
        kept = [step for step in steps if not is_standard(step, "SimpleImputer")]
        return coded_columns(kept[0]) if kept else set()
    if is_standard(model, "ColumnTransformer"):
        inputs = getattr(model, "_transformer_to_input_indices", {})
        parts = [
            (inputs.get(name, ()), part) for name, part, _ in getattr(model, "transformers_", ())
        ]
        return {
            own[at]
            for own, part in parts
            if len(own)
            for at in coded_columns(part)
            if at < len(own)
        }
    if (marks := getattr(model, "is_categorical_", None)) is not None:
        return set(np.flatnonzero(marks).tolist())
    # Bagging gives each of its parts other columns, and another package's wrapper may do anything.
    if not type(model).__module__.startswith("sklearn.") or hasattr(model, "estimators_features_"):
        return set()
    return {position for part in parts_of(model) for position in coded_columns(part)}
