"""The shape of the reference data: how rows become cells, and cells become what the model takes."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from . import _native
from ._columns import Column, Levels, Numbers, read_column
from ._errors import DataError, warn
from ._types import Floats, Positions

NAMED_ROW_ATTRIBUTES = ("iloc", "_fields", "__fields__")


@dataclass(frozen=True)
class Layout:
    columns: tuple[Column, ...]
    # Each column's label in a frame, which need not be a string.
    labels: tuple[Any, ...]
    is_frame: bool
    groups: tuple[tuple[str, tuple[str, ...]], ...]
    # The columns' positions in the order that the model was trained on.
    model_order: tuple[int, ...]

    @staticmethod
    def of(
        data: Any,
        trained_on: Sequence[str] | None,
        feature_names: Sequence[str] | None,
        categorical: Sequence[Any],
        groups: Mapping[str, Sequence[Any]],
        category_columns: Sequence[int] = (),
    ) -> "Layout":
        """`data` is a frame or a matrix. `trained_on` and `category_columns` are the model's own."""
        labels = _labels(data, trained_on, feature_names)
        names = [str(label) for label in labels]
        order = list(range(len(names))) if trained_on is None else find_columns(trained_on, names)
        kept = sorted(order)
        if unused := [name for position, name in enumerate(names) if position not in kept]:
            warn(f"the model was not trained on the columns {unused}, so they are left out")
        forced = {_position(column, labels) for column in categorical}
        forced |= {position for own, position in enumerate(order) if own in category_columns}
        return Layout(
            tuple(read_column(names[p], _column(data, p), p in forced) for p in kept),
            tuple(labels[position] for position in kept),
            is_frame(data),
            tuple(
                (str(group), tuple(names[_position(column, labels)] for column in members))
                for group, members in groups.items()
            ),
            tuple(kept.index(position) for position in order),
        )

    def table(self, cells: Floats) -> _native.Table:
        columns = json.dumps([column.describe() for column in self.columns])
        return _native.Table(columns, self.groups, cells)

    def is_categorical(self, position_in_model: int) -> bool:
        order = self.model_order[position_in_model : position_in_model + 1]
        return all(isinstance(self.columns[position], Levels) for position in order)

    def with_fractions(self) -> "Layout":
        return replace(self, columns=tuple(column.with_fractions() for column in self.columns))

    def select(self, rows: Any) -> Any:
        """A copy of the rows with just these columns. A frame's are found by name."""
        rows = as_rows(rows)
        if is_frame(rows):
            names = [column.name for column in self.columns]
            given = [str(label) for label in rows.columns]
            made_up = not self.is_frame and names == default_names(len(names))
            if not made_up or set(names) <= set(given):
                rows = rows.iloc[:, find_columns(names, given)]
        if rows.shape[1] != len(self.columns):
            raise DataError(f"expected {len(self.columns)} columns, found {rows.shape[1]}")
        if len(rows) == 0:
            raise DataError("there are no rows")
        return rows.copy()

    @cached_property
    def _float_type(self) -> Any:
        """The dtype, if all columns have the same NumPy floats, and so can be converted at once."""
        if not all(isinstance(c, Numbers) and isinstance(c.dtype, np.dtype) for c in self.columns):
            return None
        first, *others = {column.dtype for column in self.columns}
        return first if first.kind == "f" and not others else None

    @cached_property
    def has_levels(self) -> bool:
        return any(isinstance(column, Levels) for column in self.columns)

    @property
    def is_array_of_numbers(self) -> bool:
        return not self.is_frame and all(column.dtype.kind in "biuf" for column in self.columns)

    @cached_property
    def _is_in_model_order(self) -> bool:
        return self.model_order == tuple(range(len(self.columns)))

    def lacks_level(self, cells: Floats) -> Any:
        """For each cell that `encode` gave, whether its value is none of its column's levels."""
        return (cells < 0) & [isinstance(column, Levels) for column in self.columns]

    def encode(self, rows: Any) -> Floats:
        if self._float_type is not None and not is_frame(rows) and rows.dtype.kind == "f":
            cells: Floats = rows.astype(float, order="C")
            cells = cells.astype(self._float_type, copy=False).astype(float, copy=False)
            # A fault is left to its column, which can name it.
            if not np.isinf(cells).any():
                return cells
        # Stored column by column, which is quicker to write.
        by_column = np.empty((len(self.columns), len(rows)))
        for position, column in enumerate(self.columns):
            by_column[position] = column.encode(_column(rows, position))
        cells = by_column.T
        return cells

    def split(self, rows: Any, is_sampled: bool) -> Iterator[tuple["Layout", Positions, Floats]]:
        """The rows' cells, in groups that each come with a layout that has all their levels.

        Random streams are drawn from a row's cells. So if the method `is_sampled`, a level that the
        reference data lacks always gets the first free code, whatever other new levels the batch has.
        """
        cells = self.encode(rows)
        if not self.has_levels:
            yield self, np.arange(len(cells)), cells
            return
        unknown = self.lacks_level(cells)
        is_new = unknown.any(axis=1)
        if not is_new.all():
            yield self, np.flatnonzero(~is_new), cells[~is_new]
        groups: dict[tuple[tuple[int, Any], ...], list[int]] = {}
        values = {p: list(_column(rows, p)) for p in np.flatnonzero(unknown.any(axis=0)).tolist()}
        for row in np.flatnonzero(is_new).tolist():
            new_levels = tuple((p, values[p][row]) for p in values if unknown[row, p])
            groups.setdefault(new_levels if is_sampled else (), []).append(row)
        for members in groups.values():
            columns: list[Any] = list(self.columns)
            for position, given in values.items():
                codes: dict[Any, int] = {}
                for row in (row for row in members if unknown[row, position]):
                    code = codes.setdefault(given[row], len(codes))
                    cells[row, position] = len(columns[position].levels) + code
                columns[position] = columns[position].with_levels(codes)
            yield replace(self, columns=tuple(columns)), np.array(members), cells[members]

    def decode(self, cells: Floats, copy: bool = True) -> Any:
        """The rows as the model was trained on them. Without `copy`, they may be `cells` itself."""
        if self._float_type is not None and self._is_in_model_order and not self.is_frame:
            return cells.astype(self._float_type, copy=copy)
        order = self.model_order
        values = [self.columns[position].decode(cells[:, position]) for position in order]
        if not self.is_frame:
            return np.column_stack(values)
        import pandas as pd

        # Without the dtype, pandas would turn a column of objects into one of its strings.
        series = {
            self.labels[p]: pd.Series(v, dtype=v.dtype) for p, v in zip(order, values, strict=True)
        }
        return pd.DataFrame(series, copy=False)


def is_frame(data: Any) -> bool:
    return hasattr(data, "iloc") and data.ndim == 2


def default_names(count: int) -> list[str]:
    return [f"x{position}" for position in range(count)]


def as_rows(rows: Any) -> Any:
    """A frame or a matrix. A Series or a flat sequence is one row."""
    if hasattr(rows, "iloc"):
        return rows if is_frame(rows) else rows.to_frame().T
    # NumPy would drop its names, and the columns would be matched by position.
    if hasattr(rows, "columns"):
        library = type(rows).__module__.partition(".")[0]
        raise DataError(
            f"a {library} {type(rows).__name__} is not read; convert it to a pandas frame, as "
            "to_pandas() does"
        )
    first = rows[0] if isinstance(rows, list | tuple) and rows else rows
    if isinstance(first, Mapping):
        raise DataError("rows cannot be dictionaries; give a pandas.DataFrame of a list of them")
    # Series, named tuples and Spark's rows.
    if any(hasattr(part, name) for part in (rows, first) for name in NAMED_ROW_ATTRIBUTES):
        raise DataError("the rows' names would be lost; give a pandas.DataFrame of a list of them")
    try:
        array = np.asarray(rows)
        if array.dtype.kind == "U" and not isinstance(rows, np.ndarray):
            # NumPy would turn the numbers of a mixed list into strings.
            array = np.array(rows, dtype=object)
    except ValueError as error:
        raise DataError(f"the rows do not form a table: {error}") from None
    if array.ndim not in (1, 2) or np.ma.is_masked(rows):
        raise DataError(
            "a table must be a pandas frame or a dense, unmasked array of one or two dimensions, "
            f"not this {type(rows).__name__}"
        )
    return np.atleast_2d(array)


def _column(rows: Any, position: int) -> Any:
    return rows.iloc[:, position] if is_frame(rows) else rows[:, position]


def _labels(data: Any, trained_on: Sequence[str] | None, given: Sequence[str] | None) -> list[Any]:
    if is_frame(data):
        if given is not None:
            raise DataError("feature_names is for arrays; a frame's columns are named already")
        labels = list(data.columns)
    else:
        labels = list(given if given is not None else trained_on or default_names(data.shape[1]))
    if len(labels) != data.shape[1]:
        raise DataError(f"the data has {data.shape[1]} columns for the names {labels}")
    if not labels:
        raise DataError("the data has no columns")
    return labels


def _position(column: Any, labels: Sequence[Any]) -> int:
    if column in labels:
        return labels.index(column)
    if isinstance(column, int | np.integer) and 0 <= column < len(labels):
        return int(column)
    raise DataError(f"there is no column {column!r}")


def find_columns(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    exact: dict[str, list[int]] = {}
    spelt: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        exact.setdefault(name, []).append(position)
        # LightGBM stores names in this way.
        spelt.setdefault(name.replace(" ", "_"), []).append(position)
    found = [exact.get(name) or spelt.get(name, []) for name in wanted]
    for name, positions in zip(wanted, found, strict=True):
        if len(positions) != 1:
            count = "more than one" if positions else "no"
            alike = [n for n in names if n.strip().casefold() == str(name).strip().casefold()]
            hint = f", but there is {alike[0]!r}" if alike and not positions else ""
            raise DataError(f"there is {count} column named {name!r}{hint}")
    return [positions[0] for positions in found]
