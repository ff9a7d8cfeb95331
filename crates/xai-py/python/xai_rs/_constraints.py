"""The constraints on counterfactuals, from Python's objects to the names and numbers that Rust takes."""

from collections.abc import Collection, Mapping
from numbers import Real
from typing import Any

import numpy as np

from ._columns import Column, Levels, Numbers
from ._errors import SettingError
from ._layout import Layout

LISTS = ("fixed", "increase_only", "decrease_only")
MAPPINGS = ("ranges", "allowed_levels", "steps", "scales")


def constraints_of(layout: Layout, given: Mapping[str, Any]) -> dict[str, Any]:
    """The settings in `LISTS` and `MAPPINGS`. Rust checks them against the data and each other."""
    settings: dict[str, Any] = {
        name: [_name(layout, own) for own in _listed(name, given[name])] for name in LISTS
    }
    for name in MAPPINGS:
        if not (given[name] is None or hasattr(given[name], "items")):
            raise SettingError(f"{name} is {given[name]!r}, but must map columns to values")
        entries = () if given[name] is None else given[name].items()
        settings[name] = {_name(layout, column): value for column, value in entries}
    columns = {column.name: column for column in layout.columns}
    for name, ends in settings["ranges"].items():
        settings["ranges"][name] = ends_of(f"ranges[{name!r}]", ends)
        _require_room(columns.get(name), settings["ranges"][name])
    listed = {
        name: _listed(f"allowed_levels[{name!r}]", levels)
        for name, levels in settings["allowed_levels"].items()
    }
    for name in settings["increase_only"] + settings["decrease_only"]:
        column = columns.get(name)
        if isinstance(column, Levels) and (order := _own_order(column)) is not None:
            # The column's own order says which way is up, whatever the order of the user's list.
            unknown = [level for level in listed.get(name, ()) if level not in order]
            listed[name] = [own for own in order if own in listed.get(name, order)] + unknown
    settings["allowed_levels"] = {
        name: [_level_name(columns.get(name), level) for level in levels]
        for name, levels in listed.items()
    }
    return settings


def ends_of(setting: str, ends: Any) -> list[float | None]:
    """A pair of numbers, of which either may be None."""
    pair = list(ends) if isinstance(ends, list | tuple | np.ndarray) else []
    if len(pair) != 2 or not all(
        e is None or (isinstance(e, Real) and np.isfinite(float(e))) for e in pair
    ):
        raise SettingError(
            f"{setting} is {ends!r}, but must be a pair of finite numbers, such as (6, 48); "
            "None leaves an end out"
        )
    return [None if end is None else float(end) for end in pair]


def _listed(setting: str, values: Any) -> list[Any]:
    if isinstance(values, str) or not isinstance(values, Collection | None):
        raise SettingError(f"{setting} is {values!r}, but must be a list")
    # A set's order changes from one process to the next.
    return (
        sorted(values, key=str)
        if isinstance(values, set | frozenset)
        else list(() if values is None else values)
    )


def _name(layout: Layout, column: Any) -> str:
    """An array's column may be given by its position."""
    is_position = isinstance(column, int | np.integer) and not isinstance(column, bool)
    if is_position and not layout.is_frame and 0 <= column < len(layout.columns):
        return layout.columns[int(column)].name
    return str(column)


def _own_order(column: Levels) -> tuple[Any, ...] | None:
    is_ordered = getattr(column.dtype, "ordered", False) or column.dtype.kind == "b"
    return column.levels if is_ordered else None


def _level_name(column: Column | None, level: Any) -> str:
    if not isinstance(column, Levels) or level not in column.levels:
        return str(level)
    return str(column.describe()["kind"]["categorical"][column.levels.index(level)])


def _require_room(column: Column | None, ends: list[float | None]) -> None:
    """A number that is too large for a column's dtype would reach the model as another."""
    if isinstance(column, Numbers) and column.storage.kind in "iu":
        limits = np.iinfo(column.storage)
        if any(end is not None and not limits.min <= end <= limits.max for end in ends):
            raise SettingError(
                f"ranges[{column.name!r}] goes beyond what its dtype, {column.dtype}, can hold; "
                "give the reference data a wider one"
            )
