"""Columns that a Pipeline was fitted with, but drops: an ID, say, or the label itself."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ._columns import Levels
from ._errors import DataError, warn
from ._kinds import is_standard
from ._layout import Layout

# A column is taken for an ID if it has at least this many categories, and as many as half its rows.
FEWEST_IDS = 100


def dropped_by(step: Any) -> list[str]:
    """The columns that a ColumnTransformer can do without."""
    if is_standard(step, "Pipeline"):
        return dropped_by(step.steps[0][1])
    if not (is_standard(step, "ColumnTransformer") and hasattr(step, "feature_names_in_")):
        return []
    if (positions := getattr(step, "_transformer_to_input_indices", None)) is None:
        return []
    parts = [name for name, part, _ in step.transformers_ if part != "drop"]
    used = {position for name in parts for position in positions[name]}
    return [str(name) for at, name in enumerate(step.feature_names_in_) if at not in used]


@contextmanager
def advice_to_leave_out(dropped: Sequence[str]) -> Iterator[None]:
    """Adds the remedy to an error that is about one of the `dropped` columns."""
    try:
        yield
    except DataError as error:
        if any(repr(name) in str(error) for name in dropped):
            error.args = (f"{error}; the model drops it, so leave it out of the reference data",)
        raise


def warn_of_ids(dropped: Sequence[str], layout: Layout, rows: int) -> None:
    """Each explained row has a new ID, and each new category costs a pass over the reference data."""
    fewest = max(FEWEST_IDS, rows // 2)
    levelled = (c for c in layout.columns if isinstance(c, Levels) and len(c.levels) >= fewest)
    if names := [column.name for column in levelled if column.name in dropped]:
        warn(f"the model drops {names}; it is far quicker if the reference data leaves them out")
