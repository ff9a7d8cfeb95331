"""The frames of pandas, polars and Arrow. A library is imported only if its frames are used.

A column of polars or Arrow is read as a NumPy array, and goes back to the model in its own type.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from ._errors import DataError

Library = Literal["pandas", "polars", "pyarrow"]


class InUtc(np.ndarray[Any, Any]):
    """The times of a column that has a zone. NumPy's own have none."""


# About how many lines of a long column of repeated texts are made one by one.
TILE_LINES = 1 << 16


def library_of(data: Any) -> Library | None:
    """None for anything that is not a frame."""
    if isinstance(data, np.ndarray):
        return None
    if hasattr(data, "iloc"):
        return "pandas" if data.ndim == 2 else None
    kind = type(data)
    found: dict[tuple[str, str], Library] = {
        ("polars", "DataFrame"): "polars",
        ("pyarrow", "Table"): "pyarrow",
        ("pyarrow", "RecordBatch"): "pyarrow",
    }
    return found.get((kind.__module__.partition(".")[0], kind.__name__))


def is_frame(data: Any) -> bool:
    return library_of(data) is not None


def labels_of(frame: Any) -> list[Any]:
    return list(frame.column_names if library_of(frame) == "pyarrow" else frame.columns)


def take_rows(data: Any, rows: Any) -> Any:
    """The rows of a frame or an array at these positions."""
    library = library_of(data)
    return data.take(rows) if library in ("pandas", "pyarrow") else data[rows]


def take_columns(frame: Any, positions: Sequence[int]) -> Any:
    library = library_of(frame)
    if library == "pandas":
        return frame.iloc[:, list(positions)]
    return frame.select(positions) if library == "pyarrow" else frame[:, list(positions)]


def copy_of(data: Any) -> Any:
    """What later changes to `data` leave as it is. An Arrow table cannot be changed."""
    library = library_of(data)
    return data if library == "pyarrow" else data.clone() if library == "polars" else data.copy()


def as_array(frame: Any) -> Any:
    if library_of(frame) == "pyarrow":
        return np.column_stack([own.to_numpy(zero_copy_only=False) for own in frame.columns])
    return np.array(frame.to_numpy())


def own_column(frame: Any, position: int) -> Any:
    """One column, in the frame's own library."""
    library = library_of(frame)
    if library == "pandas":
        return frame.iloc[:, position]
    return frame.column(position) if library == "pyarrow" else frame.to_series(position)


def values_of(data: Any, position: int) -> Any:
    """One column of a frame or an array, as a pandas Series or a NumPy array. A null is NaN or NaT."""
    library = library_of(data)
    if library is None:
        return data[:, position]
    column = own_column(data, position)
    if library == "pandas":
        return column
    if library == "polars":
        values, has_zone = column.to_numpy(), getattr(column.dtype, "time_zone", None)
    else:
        column = column.cast(column.type.value_type) if is_coded(column) else column
        values, has_zone = column.to_numpy(zero_copy_only=False), getattr(column.type, "tz", None)
    if values.ndim != 1:
        raise DataError(f"column {labels_of(data)[position]!r} has several values in each row")
    if values.dtype == object and _nulls(column):
        values = values.copy()
        values[np.equal(values, np.array(None))] = np.nan
    return values.view(InUtc) if has_zone else values


def is_coded(column: Any) -> bool:
    """Whether a polars or Arrow column declares itself to hold categories."""
    if hasattr(column, "dtype"):
        return type(column.dtype).__name__ in ("Categorical", "Enum")
    return hasattr(column.type, "index_type")


def gap_markers(column: Any, values: Any) -> set[str]:
    """Which of "null" and "NaN" a polars or Arrow column has. A model may tell the two apart."""
    nulls = _nulls(column)
    gaps = int(np.isnan(values).sum()) if values.dtype.kind == "f" else nulls
    return {marker for marker, count in (("null", nulls), ("NaN", gaps - nulls)) if count}


def _nulls(column: Any) -> int:
    return int(column.null_count() if hasattr(column, "dtype") else column.null_count)


def pattern_of(column: Any) -> Any:
    """A polars or Arrow column without its rows. It keeps the type, and the codes of categories."""
    if hasattr(column, "dtype"):
        return column.clear()
    whole = column.combine_chunks() if hasattr(column, "chunks") else column
    return whole.take(np.array([], dtype=int))


def like(pattern: Any, values: Any, gap: str) -> Any:
    """A polars or Arrow column of `values`, in the type of `pattern` if they fit it."""
    keeps_nan = gap == "NaN"
    if values.dtype == object:
        values = [None if isinstance(v, float) and np.isnan(v) else v for v in values]
    if hasattr(pattern, "dtype"):
        return _like_polars(pattern.dtype, values, keeps_nan)
    return _like_arrow(pattern, values, keeps_nan)


def _like_polars(dtype: Any, values: Any, keeps_nan: bool) -> Any:
    import polars as pl

    if isinstance(values, list):
        return pl.Series(values, dtype=dtype)
    column = pl.Series(values, nan_to_null=not keeps_nan)
    if getattr(dtype, "time_zone", None):
        return column.dt.replace_time_zone("UTC").dt.convert_time_zone(dtype.time_zone)
    if dtype.is_integer() and values.dtype.kind == "f":
        whole = column.cast(dtype, strict=False)
        return whole if whole.cast(column.dtype).equals(column) else column
    return column


def _like_arrow(pattern: Any, values: Any, keeps_nan: bool) -> Any:
    import pyarrow as pa
    from pyarrow import compute

    kind = pattern.type.value_type if is_coded(pattern) else pattern.type
    if isinstance(values, list):
        column = pa.array(values, type=kind)
    else:
        column = pa.array(values, from_pandas=not keeps_nan)
        try:
            column = column.cast(kind)
        except pa.ArrowInvalid:
            # It has a fraction, or a finer time, which the reference data's type cannot hold.
            zone = getattr(kind, "tz", None)
            return column.cast(pa.timestamp(column.type.unit, zone)) if zone else column
    if not is_coded(pattern):
        return column
    levels = compute.unique(pa.concat_arrays([pattern.dictionary, column.drop_null()]))
    codes = compute.index_in(column, levels).cast(pattern.type.index_type)
    return pa.DictionaryArray.from_arrays(codes, levels, ordered=pattern.type.ordered)


def text_column(library: Library, texts: list[str], places: Any) -> Any:
    """The library's column of the `texts` at these `places`, or with None of them all."""
    places = np.arange(len(texts)) if places is None else places
    if library == "pandas":
        import pandas as pd

        return pd.Series(texts).array.take(places)
    if library == "polars":
        return _for_polars(np.array(texts, dtype=object)).gather(places)
    return _for_arrow(np.array(texts, dtype=object)).take(places)


def tiled_text_column(library: Library, texts: list[str], places: Any, times: int) -> Any:
    """As `text_column`, with the `places` repeated this many `times`."""
    at_once = max(1, TILE_LINES // len(places))
    if library != "pandas" or times <= at_once:
        return text_column(library, texts, np.tile(places, times))
    import pandas as pd

    # Where pandas keeps its strings in Arrow, the tiles share one copy of them.
    tile = pd.Series(text_column(library, texts, np.tile(places, at_once)))
    tiles = [tile] * (times // at_once) + [tile.iloc[: times % at_once * len(places)]]
    return pd.concat(tiles, ignore_index=True).array


def frame_of(library: Library, columns: Mapping[Any, Any]) -> Any:
    """A frame of the library's own columns or of NumPy's, in which NaN and None become null."""
    if library == "pandas":
        import pandas as pd

        # Without the dtype, pandas would turn a column of objects into one of its strings.
        own = {
            k: pd.Series(v, dtype=object) if v.dtype == np.dtype(object) else v
            for k, v in columns.items()
        }
        return pd.DataFrame(own, copy=False)
    if library == "polars":
        import polars as pl

        return pl.DataFrame({name: _for_polars(column) for name, column in columns.items()})
    import pyarrow as pa

    return pa.table({name: _for_arrow(column) for name, column in columns.items()})


def _for_polars(column: Any) -> Any:
    import polars as pl

    if not isinstance(column, np.ndarray):
        return column
    is_text = column.dtype.kind in "OU"
    return (
        pl.Series(column.tolist(), dtype=pl.String)
        if is_text
        else pl.Series(column, nan_to_null=True)
    )


def _for_arrow(column: Any) -> Any:
    import pyarrow as pa

    if not isinstance(column, np.ndarray):
        return column
    return pa.array(column, pa.string() if column.dtype.kind in "OU" else None, from_pandas=True)
