"""What a null among a Spark column's categories is to the model: None or NaN.

In a pandas column of objects these are two values, and a model knows the one that it was trained on.
"""

from typing import Any

import numpy as np

from ._columns import Levels
from ._frames import is_frame
from ._subject import Subject

TRIAL_ROWS = 32
UNKNOWN_LEVEL = "a level that no model was trained on"


def null_markers(subject: Subject) -> dict[str, Any]:
    """What stands for a null, by the name of each column of categories for which that is known."""
    markers: dict[str, Any] = {}
    for position, column in enumerate(subject.layout.columns):
        if not isinstance(column, Levels):
            continue
        if column.merges_missing:
            # Either is read as the one marker that the reference data or its dtype has.
            markers[column.name] = np.nan
        elif None in column.levels:
            markers[column.name] = None
        else:
            for marker in _known_to_model(subject, position):
                markers[column.name] = marker
    return markers


def _known_to_model(subject: Subject, position: int) -> list[Any]:
    """The one marker that the model does not refuse or take for an unknown level, if there is one."""
    nan, none, unknown = (_answers(subject, position, v) for v in (np.nan, None, UNKNOWN_LEVEL))
    if np.array_equal(nan, none) or none is None:
        return [np.nan]
    if nan is None or np.array_equal(nan, unknown):
        return [None]
    return [np.nan] if np.array_equal(none, unknown) else []


def _answers(subject: Subject, position: int, level: Any) -> Any:
    """The model's answers for some reference rows with `level` in a column; None if it fails."""
    rows = subject.some_reference_rows(TRIAL_ROWS)
    cells = rows.iloc if is_frame(rows) else rows
    cells[:, subject.layout.model_order.index(position)] = np.full(len(rows), level, dtype=object)
    try:
        return subject.finest_answers(rows)
    except Exception:  # noqa: BLE001
        return None
