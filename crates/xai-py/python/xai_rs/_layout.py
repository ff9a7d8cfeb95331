"""The shape of the reference data: how rows become cells, and cells become what the model takes."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np

from . import _frames, _native
from ._columns import Column, Levels, Numbers, read_column
from ._errors import DataError, warn
from ._frames import Library, is_frame, labels_of, library_of, values_of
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
    # The library of a frame.
    library: Library = "pandas"
    # For polars and Arrow: each column without its rows, and its gap, "null" or "NaN", if it has one.
    patterns: tuple[Any, ...] = ()
    gaps: tuple[str | None, ...] = ()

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
        order = list(range(len(names))) if trained_on is None else find_columns(trained_on, labels)
        kept = sorted(order)
        if unused := [name for position, name in enumerate(names) if position not in kept]:
            warn(f"the model was not trained on the columns {unused}, so they are left out")
        forced = {_position(column, labels) for column in categorical}
        forced |= {position for own, position in enumerate(order) if own in category_columns}
        library = library_of(data) or "pandas"
        own = {} if library == "pandas" else {p: _frames.own_column(data, p) for p in kept}
        forced |= {position for position, column in own.items() if _frames.is_coded(column)}
        columns = [read_column(names[p], values_of(data, p), p in forced) for p in kept]
        # A null is the one missing value that polars and Arrow have among categories.
        columns = [
            replace(c, merges_missing=True) if own and isinstance(c, Levels) else c for c in columns
        ]
        layout = Layout(
            tuple(columns),
            tuple(labels[position] for position in kept),
            is_frame(data),
            tuple(
                (str(group), tuple(names[_position(column, labels)] for column in members))
                for group, members in groups.items()
            ),
            tuple(np.argsort(np.argsort(order)).tolist()),
            library,
            tuple(map(_frames.pattern_of, own.values())),
            (None,) * len(own),
        )
        return (
            replace(layout, gaps=layout._gaps_with(_frames.take_columns(data, kept)))
            if own
            else layout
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
            given = [str(label) for label in labels_of(rows)]
            made_up = not self.is_frame and names == default_names(len(names))
            if not made_up or set(names) <= set(given):
                rows = _frames.take_columns(rows, find_columns(names, given))
        if rows.shape[1] != len(self.columns):
            raise DataError(f"expected {len(self.columns)} columns, found {rows.shape[1]}")
        if len(rows) == 0:
            raise DataError("there are no rows")
        return _frames.copy_of(rows)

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

    def encode(self, rows: Any) -> Floats:
        """The rows' cells. A level that is not among its column's is -1."""
        return self._encode(rows)[0]

    def split(self, rows: Any, is_sampled: bool) -> Iterator[tuple["Layout", Positions, Floats]]:
        """The rows' cells, in groups that each come with a layout that can hold all their values.

        Random streams are drawn from a row's cells. So if the method `is_sampled`, a level that the
        reference data lacks always gets the first free code, whatever other new levels the batch has.
        """
        gaps = self._gaps_with(rows)
        has_first_nan = gaps.count("NaN") > self.gaps.count("NaN")
        usual = replace(self, gaps=gaps) if has_first_nan else self
        cells, misfits = self._encode(rows)
        is_new = np.zeros(len(cells), dtype=bool)
        for _, unfit in misfits.values():
            is_new |= unfit
        if not misfits:
            yield usual, np.arange(len(cells)), cells
        elif not is_new.all():
            yield usual, np.flatnonzero(~is_new), cells[~is_new]
        levelled = [p for p in misfits if is_sampled and isinstance(self.columns[p], Levels)]
        given = {position: list(misfits[position][0]) for position in levelled}
        groups: dict[tuple[tuple[int, Any], ...], list[int]] = {}
        for row in np.flatnonzero(is_new).tolist():
            new_levels = tuple((p, given[p][row]) for p in given if cells[row, p] < 0)
            groups.setdefault(new_levels, []).append(row)
        for members in map(np.array, groups.values()):
            columns, own = list(self.columns), cells[members]
            for position, (values, unfit) in misfits.items():
                if unfit[members].any():
                    columns[position] = columns[position].widened(
                        values.take(members), own[:, position]
                    )
            yield replace(usual, columns=tuple(columns)), members, own

    def decode(self, cells: Floats, copy: bool = True) -> Any:
        """The rows as the model was trained on them. Without `copy`, they may be `cells` itself."""
        if self._float_type is not None and self._is_in_model_order and not self.is_frame:
            return cells.astype(self._float_type, copy=copy)
        columns = {self.labels[p]: self._decode_column(p, cells[:, p]) for p in self.model_order}
        if not self.is_frame:
            return np.column_stack(list(columns.values()))
        return _frames.frame_of(self.library, columns)

    def _decode_column(self, position: int, cells: Floats) -> Any:
        column = self.columns[position]
        if not self.patterns:
            return column.decode(cells)
        pattern, gap = self.patterns[position], self.gaps[position] or "null"
        if not isinstance(column, Levels):
            return _frames.like(pattern, column.decode(cells), gap)
        # Each level is converted once, and not once for each row.
        distinct, places = np.unique(cells, return_inverse=True)
        levels = _frames.like(pattern, column.decode(distinct), gap)
        return levels.gather(places) if self.library == "polars" else levels.take(places)

    def _encode(self, rows: Any) -> tuple[Floats, dict[int, tuple[Any, Any]]]:
        """The cells. Also, for each column that cannot hold them all, its values and which are unfit."""
        if self._float_type is not None and not is_frame(rows) and rows.dtype.kind == "f":
            cells: Floats = rows.astype(float, order="C")
            return cells.astype(self._float_type, copy=False).astype(float, copy=False), {}
        # Stored column by column, which is quicker to write.
        by_column, misfits = np.empty((len(self.columns), len(rows))), {}
        for position, column in enumerate(self.columns):
            values = values_of(rows, position)
            by_column[position] = column.encode(values)
            if np.any(unfit := column.misfits(values, by_column[position])):
                misfits[position] = values, unfit
        return by_column.T, misfits

    def _gaps_with(self, rows: Any) -> tuple[str | None, ...]:
        """Each column's gap, once these rows are taken into account too."""
        if not self.patterns or library_of(rows) in (None, "pandas"):
            return self.gaps
        gaps = list(self.gaps)
        for position, column in enumerate(self.columns):
            if column.dtype.kind not in "iuf":
                continue
            found = _frames.gap_markers(
                _frames.own_column(rows, position), values_of(rows, position)
            )
            if len(found | {self.gaps[position]} - {None}) > 1:
                raise DataError(
                    f"column {column.name!r} has both null and NaN, here or with the reference data, "
                    "and a model may tell them apart; use one of them, as fill_nan(None) does"
                )
            gaps[position] = next(iter(found), gaps[position])
        return tuple(gaps)


def default_names(count: int) -> list[str]:
    return [f"x{position}" for position in range(count)]


def as_rows(rows: Any) -> Any:
    """A frame or a matrix. A Series or a flat sequence is one row."""
    if is_frame(rows):
        return rows
    if hasattr(rows, "iloc"):
        return rows.to_frame().T
    if isinstance(rows, str | PathLike):
        raise DataError(
            "a table cannot be a text or a path; read a file with pandas or polars first"
        )
    if type(rows).__name__ == "LazyFrame":
        raise DataError("a LazyFrame has no rows yet; give what its collect() returns")
    # NumPy would drop its names, and the columns would be matched by position.
    if hasattr(rows, "columns"):
        library = type(rows).__module__.partition(".")[0]
        raise DataError(
            f"a {library} {type(rows).__name__} is not read; convert it to a frame of pandas or "
            "polars, or to an Arrow table"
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
            "a table must be a frame, a sparse matrix or an unmasked array of one or two dimensions, "
            f"not this {type(rows).__name__}"
        )
    return np.atleast_2d(array)


def _labels(data: Any, trained_on: Sequence[str] | None, given: Sequence[str] | None) -> list[Any]:
    if is_frame(data):
        if given is not None:
            raise DataError("feature_names is for arrays; a frame's columns are named already")
        labels = labels_of(data)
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


def find_columns(wanted: Sequence[str], labels: Sequence[Any]) -> list[int]:
    names = [str(label) for label in labels]
    exact: dict[str, list[int]] = {}
    spelt: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        exact.setdefault(name, []).append(position)
        # LightGBM stores names in this way.
        spelt.setdefault(name.replace(" ", "_"), []).append(position)
        if isinstance(label := labels[position], tuple):
            # XGBoost stores the labels of a MultiIndex in this way.
            spelt.setdefault(" ".join(map(str, label)), []).append(position)
    found = [exact.get(name) or spelt.get(name, []) for name in wanted]
    for name, positions in zip(wanted, found, strict=True):
        if len(positions) != 1:
            count = "more than one" if positions else "no"
            alike = [n for n in names if n.strip().casefold() == str(name).strip().casefold()]
            hint = f", but there is {alike[0]!r}" if alike and not positions else ""
            raise DataError(f"there is {count} column named {name!r}{hint}")
    return [positions[0] for positions in found]
