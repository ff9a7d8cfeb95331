"""The weights of reference rows."""

from collections.abc import Iterator, Mapping
from collections.abc import Set as AbstractSet
from contextlib import contextmanager
from dataclasses import replace
from numbers import Number
from typing import Any

import numpy as np

from . import _native
from ._adapter import Adapter
from ._description import Description
from ._errors import DataError, SettingError
from ._frames import is_frame, labels_of, take_columns, take_rows, values_of
from ._layout import find_columns
from ._types import Floats


def take_weights(
    data: Any, described: Description, model: Adapter
) -> tuple[Any, Description, Floats | None]:
    """The rows of `data` whose weight is above 0, their description, and the weight of every row.

    A column of weights is taken out, unless the `model` was trained on a column of its name.
    """
    given = described.weights
    if given is None:
        return data, described, None
    if isinstance(given, str | int | np.integer) and not isinstance(given, bool):
        labels = labels_of(data) if is_frame(data) else list(_feature_names(data, described))
        [position] = find_columns([str(given)], labels)
        given, trained_on = values_of(data, position), model.columns_among(labels)
        if trained_on is None or position not in find_columns(trained_on, labels):
            data, described = without_column(data, described, labels, position)
    elif hasattr(given, "iloc") and hasattr(data, "iloc") and not given.index.equals(data.index):
        raise DataError(
            "the weights' index is not the data's; give weights.loc[data.index] to match them by "
            "label, or weights.to_numpy() to match them by position"
        )
    weights = _as_numbers(given)
    if len(weights) != len(data):
        raise DataError(f"there are {len(weights)} weights for {len(data)} reference rows")
    _native.Table.require_weights(weights)
    if not weights.all():
        data = take_rows(data, np.flatnonzero(weights))
    return data, described, weights


@contextmanager
def rows_numbered_as_given(weights: Floats | None) -> Iterator[None]:
    """Makes an error about a reference row count the rows of weight 0 too, which were left out."""
    try:
        yield
    except DataError as error:
        if weights is not None and error._row is not None:
            cause = str(error).removeprefix(f"row {error._row}")
            error._row = int(np.flatnonzero(weights)[error._row])
            error.args = (f"row {error._row}{cause}",)
        raise


def _feature_names(data: Any, described: Description) -> Any:
    names = described.feature_names
    if names is None or len(names) != data.shape[1]:
        raise DataError(
            f"weights is {described.weights!r}, but an array's columns have no names unless "
            "feature_names lists them all; give one weight for each row"
        )
    return names


def without_column(
    data: Any, described: Description, labels: list[Any], position: int
) -> tuple[Any, Description]:
    # Positions among the columns are about to change, so the other settings get labels instead.
    def labelled(columns: Any) -> list[Any]:
        by_position = dict(enumerate(labels))
        return [c if c in labels else by_position.get(c, c) for c in columns]

    kept = [other for other in range(len(labels)) if other != position]
    described = replace(
        described,
        categorical=None if described.categorical is None else labelled(described.categorical),
        groups={name: labelled(own) for name, own in (described.groups or {}).items()},
    )
    if is_frame(data):
        return take_columns(data, kept), described
    return data[:, kept], replace(described, feature_names=[labels[other] for other in kept])


def _as_numbers(given: Any) -> Floats:
    """A copy of the weights, with NaN for any that is missing."""
    if isinstance(given, Mapping | AbstractSet) or np.ndim(given) != 1:
        raise SettingError(
            "weights must be one number for each reference row, or the name of a column, not this "
            f"{type(given).__name__}"
        )
    if hasattr(given, "iloc"):
        given = given.astype(object).where(given.notna(), np.nan) if given.hasnans else given
    elif np.ma.is_masked(given):
        given = given.astype(float).filled(np.nan)
    values = np.asarray(given)
    if values.dtype.kind not in "biuf":
        # NumPy would have turned the numbers of a mixed list into strings.
        for row, value in enumerate(given if isinstance(given, list | tuple) else values.tolist()):
            if values.dtype.kind in "cmM" or not isinstance(value, Number | np.bool_ | None):
                raise DataError(f"row {row}: its weight is {value!r}, but must be a number")
    return np.array(values, dtype=float)
