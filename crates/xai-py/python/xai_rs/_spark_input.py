"""Getting a Spark DataFrame's cells through pandas unchanged, whatever else is in their batch.

In Spark 3.5, one null makes floats of a batch's integers, which rounds a large id or category.
"""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ._columns import Levels
from ._errors import DataError, SettingError
from ._layout import Layout, find_columns
from ._times import Times

if TYPE_CHECKING:
    import pandas

KEPT = "xai_kept"
# By default, JSON would lose a timestamp's microseconds.
EXACT_JSON = {
    "timestampFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXXXX",
    "timestampNTZFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSS",
    "mode": "FAILFAST",
}
DIGITS = "digits"
MICROSECONDS = "microseconds"


class KeptColumns:
    """Columns that pass through a worker as one string of JSON."""

    def __init__(self, frame: Any, names: Sequence[str], taken: Collection[str]) -> None:
        if isinstance(names, str) or not len(names) or len(set(names)) < len(names):
            raise SettingError(f"keep is {names!r}, but must list one or more distinct columns")
        if clashes := [name for name in names if str(name).lower() in {KEPT, *taken}]:
            raise SettingError(f"keep has {clashes}, as the result does; rename them in the frame")
        self._fields = [frame.schema[position] for position in find_columns(names, frame.columns)]

    def packed(self) -> Any:
        from pyspark.sql import functions as sql

        columns = [_column(field.name) for field in self._fields]
        return sql.to_json(sql.struct(*columns), EXACT_JSON).alias(KEPT)

    def unpacked(self) -> list[Any]:
        from pyspark.sql import functions as sql
        from pyspark.sql.types import StructType

        kept = sql.from_json(KEPT, StructType(self._fields), EXACT_JSON)
        return [kept.getField(field.name).alias(field.name) for field in self._fields]


def feature_columns(frame: Any, layout: Layout) -> list[Any]:
    """The layout's columns in its order, under names that tell `feature_rows` how to read them."""
    from pyspark.sql import functions as sql
    from pyspark.sql import types

    positions = find_columns([column.name for column in layout.columns], frame.columns)
    selected = []
    for column, position in zip(layout.columns, positions, strict=True):
        field = frame.schema[position]
        cells, form = _column(field.name), "plain"
        if isinstance(column, Levels):
            if isinstance(field.dataType, types.IntegralType):
                cells, form = cells.cast("string"), DIGITS
        elif isinstance(column, Times):
            # Spark would hand such times over as they read in its session's zone, without the zone.
            if column.kind == "instant" and isinstance(field.dataType, types.TimestampType):
                cells, form = sql.unix_micros(cells).cast("string"), MICROSECONDS
        elif isinstance(field.dataType, types.NumericType | types.BooleanType | types.NullType):
            cells = cells.cast("double")
        else:
            raise DataError(
                f"column {field.name!r} is {field.dataType.simpleString()}, but the reference data "
                "has numbers there"
            )
        selected.append(cells.alias(f"{form}_{position}"))
    return selected


def feature_rows(
    batch: "pandas.DataFrame", layout: Layout, nulls: dict[str, Any]
) -> "pandas.DataFrame":
    """A batch's features under their own names. `nulls` has the markers of missing categories."""
    import pandas as pd

    rows = {}
    for column, (name, cells) in zip(layout.columns, batch.drop(columns=KEPT).items(), strict=True):
        if isinstance(column, Levels):
            present = cells.notna().to_numpy()
            if column.name not in nulls and not present.all():
                raise DataError(
                    f"column {column.name!r} has a null, and the model answers differently for None "
                    "and for NaN there; put a row with the right one in the reference data"
                )
            levels = np.full(len(cells), nulls.get(column.name), dtype=object)
            given = cells[present].tolist()
            read = map(int, given) if name.startswith(DIGITS) else given
            levels[present] = np.fromiter(read, dtype=object)
            cells = pd.Series(levels, index=cells.index, dtype=object)
        elif name.startswith(MICROSECONDS):
            times = [int(own) if isinstance(own, str) else None for own in cells]
            cells = pd.Series(np.array(times, dtype="M8[us]"), index=cells.index).dt.tz_localize(
                "UTC"
            )
        rows[column.name] = cells
    return pd.DataFrame(rows)


def _column(name: str) -> Any:
    from pyspark.sql import functions as sql

    # Without the quotes, a dot would mean a field of a struct.
    return sql.col("`" + name.replace("`", "``") + "`")
