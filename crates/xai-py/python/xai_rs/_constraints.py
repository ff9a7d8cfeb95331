"""The constraints on counterfactuals, from Python's objects to the names and numbers that Rust takes."""

from collections.abc import Callable, Collection, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from ._columns import Column, Levels, Numbers
from ._errors import SettingError
from ._layout import Layout
from ._types import Floats

LISTS = ("fixed", "increase_only", "decrease_only")
MAPPINGS = ("ranges", "allowed_levels", "level_order", "steps", "scales")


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
    for name in settings["increase_only"] + settings["decrease_only"]:
        if name in columns and (order := _own_order(layout, name)) is not None:
            settings["level_order"].setdefault(name, order)
    for setting in ("allowed_levels", "level_order"):
        settings[setting] = {
            name: [
                _level_name(columns.get(name), own)
                for own in _listed(f"{setting}[{name!r}]", levels)
            ]
            for name, levels in settings[setting].items()
        }
    return settings


def steps_that_fit(
    layout: Layout, steps: Mapping[str, Any], tried: Callable[[], Floats]
) -> dict[str, Any]:
    """The `steps`, with one more for each column of Decimals that cannot hold the values that are `tried`."""
    places = {
        at: c for at, c in enumerate(layout.columns) if isinstance(c, Numbers) and c.last_place
    }
    fitting, cells = dict(steps), tried() if places else np.empty((0, 0))
    for at, column in places.items():
        last_place = float(column.last_place or 0)
        units = cells[np.isfinite(cells[:, at]), at] / last_place
        if not np.allclose(units, units.round(), rtol=1e-14, atol=0):
            if column.name in steps:
                raise SettingError(
                    f"steps[{column.name!r}] is {steps[column.name]}, but must be a multiple of "
                    f"{column.last_place}, as the column's Decimals are"
                )
            fitting[column.name] = last_place
    return fitting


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


def _own_order(layout: Layout, name: str) -> Sequence[Any] | None:
    """A column's levels from the lowest to the highest, if its dtype or its values have an order."""
    at = [column.name for column in layout.columns].index(name)
    column = layout.columns[at]
    if not isinstance(column, Levels):
        return None
    if getattr(column.dtype, "ordered", False):
        return column.levels
    own = getattr(layout.patterns[at], "dtype", None) if layout.patterns else None
    if type(own).__name__ == "Enum" and own is not None:
        return [level for level in own.categories if level in column.levels]
    are_numbers = all(isinstance(level, Real | np.bool_) for level in column.levels)
    return sorted(column.levels) if are_numbers else None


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
