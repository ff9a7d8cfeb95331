"""Naming the row that makes a batch fail, or explaining the others without it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from . import _native
from ._errors import (
    DataError,
    FormatError,
    ModelChangedError,
    SettingError,
    UnsupportedError,
    XaiError,
)
from ._progress import Meter

NO_ROWS_FAULT = (
    FormatError,
    ModelChangedError,
    SettingError,
    UnsupportedError,
    MemoryError,
    Warning,
)
# How a message starts if it names a row by its place in some part of the batch.
PLACE = re.compile(r"^row \d+(, |: )")


@dataclass(frozen=True)
class Skipped:
    """A row that `on_error="skip"` left out.

    Attributes:
        row: its position among the rows that were given.
        id: its ID, if the rows have any.
        reason: the error that it caused.
    """

    row: int
    id: str | None
    reason: str


def is_fault_of_a_row(error: Exception, meter: Meter) -> bool:
    return not (isinstance(error, NO_ROWS_FAULT) or meter.has_failed)


def isolate(
    count: int, error: Exception, skip: bool, explain: Callable[[int, int], Any], meter: Meter
) -> tuple[dict[int, Any], dict[int, Exception]]:
    """By row, what `explain` gives and its errors, after it has raised `error` for all `count` rows.

    `explain` takes the start and the end of some rows. Without `skip`, the first error is the last.
    """
    if not skip and isinstance(error, DataError) and error._row is not None:
        return {}, {error._row: error}
    results: dict[int, Any] = {}
    errors = {(0, count): error}

    def attempt(start: int, end: int) -> bool:
        if (start, end) in errors:
            return False
        try:
            results.update(zip(range(start, end), explain(start, end), strict=True))
        except Exception as own:
            if not is_fault_of_a_row(own, meter):
                raise
            errors[start, end] = own
            return False
        return True

    rows = _native.failing_rows(count, skip, attempt)
    return results, {row: errors[row, row + 1] for row in rows}


def reason(error: Exception) -> str:
    if isinstance(error, XaiError):
        return PLACE.sub("", str(error))
    return f"the model raised {type(error).__name__}: {error}"


def naming_row(error: Exception, row: int, id: str | None) -> Exception:
    """The error with its row named. A model's own exception stays as it is, but for a note."""
    label = _native.row_label(row, id)
    if not isinstance(error, XaiError):
        if hasattr(error, "add_note"):
            error.add_note(f"It was raised while row {label} was explained.")
        return error
    cause = reason(error)
    named = type(error)(f"row {label}{', ' if cause.startswith('column ') else ': '}{cause}")
    named._row = row
    return named
