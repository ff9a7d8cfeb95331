"""One model under review: its reviewer in Rust, and grids of values that the data may lack."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from . import _native
from ._binding import Binding
from ._columns import Column, Levels
from ._description import Description
from ._errors import DataError, SettingError
from ._frames import Library
from ._host import Host
from ._layout import find_columns
from ._row_values import plain
from ._subject import Subject
from ._types import Floats

# A feature's name, and its grid as JSON if it has one.
Sweep = tuple[str, str | None]


def _never_called(cells: Any) -> Floats:
    raise AssertionError("a reviewed model brings its own function")


# A run may call two models, so neither is the host's.
HOST = Host(_never_called)


class Reviewed:
    def __init__(
        self, model: Any, data: Any, described: Description, settings: str, has_labels: bool = False
    ) -> None:
        request = _native.Reviewer.reading()
        self._subject = self._shipped = Subject(model, data, described, request)
        # Labels are compared with the model's own outputs, whatever scale is reviewed.
        if has_labels and not self._subject.is_on_own_scale:
            self._shipped = Subject(model, data, replace(described, output=None), request)
        self._settings = settings
        self._reviewer: _native.Reviewer | None = self._build(self._subject.binding())

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_reviewer": None}

    @property
    def reviewer(self) -> _native.Reviewer:
        self._reviewer = self._reviewer or self._build(self._subject.binding())
        return self._reviewer

    @property
    def library(self) -> Library:
        return self._subject.layout.library

    @property
    def trained_on(self) -> Sequence[str] | None:
        return self._subject.trained_on

    def has_column(self, label: Any) -> bool:
        return any(label == own for own in self._subject.layout.labels)

    def _build(self, binding: Binding) -> _native.Reviewer:
        model = shipped = self._subject.standalone(binding)
        if self._shipped is not self._subject and binding is self._subject.binding():
            shipped = self._shipped.standalone(self._shipped.binding())
        return _native.Reviewer(HOST, self._settings, model, shipped, binding.reference)

    @contextmanager
    def varying(
        self, features: Sequence[Any], grids: Sequence[Any]
    ) -> Iterator[tuple[_native.Reviewer, list[Sweep]]]:
        """A reviewer whose model takes the values of these `grids`, and the sweeps to ask it for."""
        layout, sweeps, cells = self._subject.layout, [], {}
        columns = list(layout.columns)
        for feature, grid in zip(features, grids, strict=True):
            position = self._position_of(feature)
            name = str(feature) if position is None else columns[position].name
            values = None if grid is None else _as_values(grid)
            if values is not None and position is not None:
                columns[position], cells[position] = _encode(columns[position], values)
                values = _as_read(columns[position], cells[position])
            sweeps.append(
                (name, None if values is None else json.dumps([plain(v) for v in values]))
            )
        if not cells:
            yield self.reviewer, sweeps
            return
        if any(new is not old for new, old in zip(columns, layout.columns, strict=True)):
            layout = replace(layout, columns=tuple(columns))
        # A Pipeline's steps know the new values only for as long as this group is kept.
        group = self._subject.with_values(layout, cells)
        is_usual = group.binding is self._subject.binding()
        yield self.reviewer if is_usual else self._build(group.binding), sweeps

    def _position_of(self, feature: Any) -> int | None:
        """The position of the column that `feature` names, or None for a group."""
        layout = self._subject.layout
        if any(str(feature) == name for name, _ in layout.groups):
            return None
        is_position = isinstance(feature, int | np.integer) and not self.has_column(feature)
        if is_position and 0 <= feature < len(layout.columns):
            return int(feature)
        return find_columns([str(feature)], [column.name for column in layout.columns])[0]


def _as_values(grid: Any) -> Any:
    if isinstance(grid, str) or np.ndim(grid) != 1 or len(grid) == 0:
        raise SettingError(f"grid is {grid!r}, but must be a list of at least one value")
    return (
        grid
        if hasattr(grid, "iloc") or isinstance(grid, np.ndarray)
        else np.array(list(grid), dtype=object)
    )


def _encode(column: Column, values: Any) -> tuple[Column, Floats]:
    """The cells of `values`, and a column that can hold them."""
    try:
        cells = column.encode(values)
    except DataError as error:
        cause = str(error).removeprefix(f"row {error._row}, ")
        raise DataError(f"the grid does not fit {cause}") from None
    if isinstance(column, Levels) and (cells < 0).any():
        unknown = list(values)[int(np.argmax(cells < 0))]
        raise DataError(
            f"the grid of {column.name!r} has {unknown!r}, which is not one of its levels"
        )
    if np.any(column.misfits(values, cells)):
        column = column.widened(values, cells)
    return column, cells


def _as_read(column: Column, cells: Floats) -> list[Any]:
    """What Rust reads these `cells` from: the names of levels, or else the cells themselves."""
    if not isinstance(column, Levels):
        return list(cells)
    names = column.describe()["kind"]["categorical"]
    return [None if np.isnan(cell) else names[int(cell)] for cell in cells]
