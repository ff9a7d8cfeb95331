"""Checking that a model does not notice how its rows were converted.

Rows reach a model as cells that are turned back into the reference data's dtypes, or into wider ones.
Most models do not care. A step such as `astype(str)` does: to it, 36 and 36.0 are two categories.
scikit-learn's imputer cares too: it fills pandas' NaN in a column of texts, but not the null of polars.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._columns import Levels, Numbers
from ._errors import DataError, warn
from ._frames import is_frame, library_of, take_columns, take_rows, values_of
from ._layout import Layout
from ._types import Floats

# About how many reference rows are tried.
TRIAL_ROWS = 200
# How far answers may differ, relative to the largest. A model's own rounding moves them by less.
ROUNDING = 1e-4


@dataclass(frozen=True)
class Conversions:
    layout: Layout
    # The reference data's cells.
    cells: Floats
    answers: Callable[[Any], Floats]

    def check_reference(self, data: Any) -> None:
        """Refuses reference data whose numbers are objects, if the model minds how they are spelt."""
        if not (names := self._changed_among(data)):
            return
        given = self._in_model_order(take_rows(data, self._tried))
        if self._count_differences(given, self.layout.decode(self.cells[self._tried])):
            raise DataError(
                f"the model minds how the numbers in {names} are written, as with 4.5 and 4.50; "
                "name those columns in categorical="
            )

    def check_widening(self, wider: Layout) -> None:
        """Refuses to give the reference data in wider dtypes to a model that minds them."""
        names = [
            usual.name
            for usual, own in zip(self.layout.columns, wider.columns, strict=True)
            if own is not usual
            and not (isinstance(own, Levels) and own.dtype.kind == usual.dtype.kind)
        ]
        cells = self.cells[self._tried]
        if names and self._count_differences(self.layout.decode(cells), wider.decode(cells)):
            raise DataError(
                f"a value in {names} needs a wider dtype than the reference data's, and the model "
                "answers otherwise in that one; give reference data of the rows' dtypes"
            )

    def check_rows(self, rows: Any, positions: Any, layout: Layout, cells: Floats) -> None:
        """Warns if the model's answers for these rows change as their numbers are written anew."""
        if not (names := self._changed_among(rows)):
            return
        given = self._in_model_order(take_rows(rows, positions))
        if count := self._count_differences(given, layout.decode(cells)):
            warn(
                f"the model answers otherwise for {count} of the rows once {names} are written anew, "
                "as 4.50 may be as 4.5; name those columns in categorical="
            )

    def check_gaps(self, rows: Any, positions: Any, layout: Layout, cells: Floats) -> None:
        """Refuses another library's frame if the model minds which library's missing values it gets."""
        library = library_of(rows)
        if not layout.is_frame or library in (None, layout.library):
            return
        has_gap = np.isnan(cells).any(axis=1)
        if not has_gap.any():
            return
        given = self._in_model_order(take_rows(rows, positions[has_gap]))
        if self._count_differences(given, layout.decode(cells[has_gap])):
            raise DataError(
                f"the model answers otherwise for missing values in {library}, which the rows are in, "
                f"than in {layout.library}, which the reference data is in; give both in the library "
                "that the model is used with"
            )

    @property
    def _tried(self) -> Any:
        return np.arange(0, len(self.cells), max(1, len(self.cells) // TRIAL_ROWS))

    def _changed_among(self, rows: Any) -> list[str]:
        """The columns of numbers that are objects, which may come back from cells written otherwise."""
        layout = self.layout
        if library_of(rows) != (layout.library if layout.is_frame else None):
            return []
        return [
            column.name
            for position, column in enumerate(layout.columns)
            if isinstance(column, Numbers)
            and column.dtype.kind == "O"
            and values_of(rows, position).dtype == column.dtype
        ]

    def _in_model_order(self, rows: Any) -> Any:
        order = list(self.layout.model_order)
        return take_columns(rows, order) if is_frame(rows) else rows[:, order]

    def _count_differences(self, given: Any, converted: Any) -> int:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # A model may refuse its input with an exception of any type. If it refuses the
            # converted rows, the explanation fails by itself.
            try:
                found, expected = self.answers(converted), self.answers(given)
                slack = ROUNDING * np.abs(expected).max()
                count = int((abs(found - expected) > slack).any(axis=1).sum())
                # A model that is random has a warning of its own.
                return count and count * bool((abs(self.answers(given) - expected) <= slack).all())
            except Exception:  # noqa: BLE001
                return 0
