"""Values that come with each row, such as its true label or its group, on their way to Rust."""

import json
import math
from collections.abc import Mapping
from collections.abc import Set as AbstractSet
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np

from ._columns import LARGEST_EXACT_INTEGER
from ._errors import DataError, SettingError
from ._frames import is_frame, labels_of, values_of
from ._layout import find_columns
from ._values import is_missing


def plain(value: Any) -> float | str | None:
    """A number, a text, or None for a missing value."""
    if is_missing(value):
        return None
    if isinstance(value, bool | np.bool_) or not isinstance(value, Real | Decimal):
        return str(value)
    number = float(value)
    is_rounded = isinstance(value, Integral) and abs(number) >= LARGEST_EXACT_INTEGER
    return str(value) if is_rounded or math.isinf(number) else number


def is_column_name(given: Any) -> bool:
    return isinstance(given, str | int | np.integer) and not isinstance(given, bool)


def position_of(setting: str, name: Any, data: Any) -> int:
    if not is_frame(data):
        raise DataError(
            f"{setting} is {name!r}, but only a frame's columns can be named; give the values"
        )
    return find_columns([str(name)], labels_of(data))[0]


def row_values(setting: str, given: Any, data: Any) -> str:
    """One value for each row of `data`, as JSON. `given` has them, or names a column of `data`."""
    if is_column_name(given):
        given = values_of(data, position_of(setting, given, data))
    elif is_frame(given) and len(labels_of(given)) == 1:
        given = values_of(given, 0)
    if hasattr(given, "iloc") and hasattr(data, "iloc") and not given.index.equals(data.index):
        raise DataError(
            f"the index of {setting} is not the data's; give {setting}.loc[data.index] to match by "
            f"label, or {setting}.to_numpy() to match by position"
        )
    if isinstance(given, Mapping | AbstractSet) or np.ndim(given) != 1:
        raise SettingError(
            f"{setting} must be one value for each row, or the name of a column, not this "
            f"{type(given).__name__}"
        )
    if hasattr(given, "to_pylist"):
        given = given.to_pylist()
    elif np.ma.is_masked(given):
        given = given.tolist()
    return json.dumps([plain(value) for value in given])
