"""A column of dates, times or durations as cells, which count microseconds, and back."""

import datetime
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ._errors import cell_error
from ._frames import InUtc
from ._types import Floats
from ._values import as_objects, in_dtype, is_missing

# The kinds of time as Rust names them, and what a message calls each.
NOUNS = {
    "local": "a date or a time without a zone",
    "instant": "a time with a zone",
    "of_day": "a time of day",
    "duration": "a duration",
}
EPOCH = datetime.date(1970, 1, 1)


@dataclass(frozen=True)
class Times:
    name: str
    dtype: Any
    kind: str
    # NumPy's type for the times, which says how fine they are.
    unit: Any
    # What stands for a missing value among objects.
    missing: Any = np.nan
    # The times that their cells do not give back, such as those with nanoseconds.
    exact: dict[float, Any] = field(default_factory=dict)

    @staticmethod
    def of(name: str, values: Any) -> "Times | None":
        """The coding of a column of the reference data, if it holds times of one kind."""
        missing: Any = np.nan
        if values.dtype.kind not in "mM":
            # Other objects, such as times with zones of their own, are categories.
            objects = (
                as_objects(values) if values.dtype.kind == "O" and _starts_with_time(values) else ()
            )
            types = {type(value) for value in objects if not is_missing(value)}
            if len(types) != 1 or any(getattr(value, "tzinfo", None) for value in objects):
                return None
            missing = next((value for value in objects if is_missing(value)), None)
        kind, times = _as_numpy(name, values)
        if kind is None:
            return None
        column = Times(name, values.dtype, kind, times.dtype, missing)
        return column.widened(values, _cells(times))

    def describe(self) -> dict[str, Any]:
        return {"name": self.name, "kind": {"time": self.kind}}

    def encode(self, values: Any) -> Floats:
        return _cells(self._read(values))

    def misfits(self, values: Any, cells: Floats) -> Any:
        """For each value, whether `decode` would not give it back."""
        return (self._times(cells) != self._read(values)) & ~np.isnan(cells)

    def widened(self, values: Any, cells: Floats) -> "Times":
        times = self._read(values)
        is_finer = ((times.astype(self.unit) != times) & ~np.isnat(times)).any()
        column = replace(self, unit=times.dtype) if is_finer else self
        lost = column.misfits(values, cells)
        return replace(
            column, exact={**self.exact, **dict(zip(cells[lost], times[lost], strict=True))}
        )

    def decode(self, cells: Floats) -> Any:
        times = self._times(cells)
        if self.dtype.kind not in "mM":
            return in_dtype(self._objects(times), self.dtype)
        if isinstance(self.dtype, np.dtype):
            return times
        import pandas as pd

        own = pd.Series(times)
        own = own.dt.tz_localize("UTC") if self.kind == "instant" else own
        zone = getattr(self.dtype, "tz", None)
        return (own.dt.tz_convert(zone) if zone else own.astype(self.dtype)).array

    def with_fractions(self) -> "Times":
        return self

    def _read(self, values: Any) -> Any:
        kind, times = _as_numpy(self.name, values, self.kind)
        if kind not in (self.kind, None):
            raise cell_error(0, self.name, f"it holds {NOUNS[kind]}, and not {NOUNS[self.kind]}")
        return times if kind else np.full(len(values), "NaT", dtype=self.unit)

    def _times(self, cells: Floats) -> Any:
        absent = np.isnan(cells)
        micros = np.where(absent, 0, cells).astype(np.int64).view(f"{self.unit.kind}8[us]")
        times = micros.astype(self.unit)
        times[absent] = "NaT"
        if self.exact:
            rows = np.flatnonzero(np.isin(cells, list(self.exact)))
            times[rows] = [self.exact[cell] for cell in cells[rows]]
        return times

    def _objects(self, times: Any) -> Any:
        objects = times.astype(object)
        if self.kind == "of_day":
            midnight = datetime.datetime.combine(EPOCH, datetime.time())
            objects[:] = [own if own is None else (midnight + own).time() for own in objects]
        objects[np.isnat(times)] = self.missing
        return objects


def _starts_with_time(values: Any) -> bool:
    first = next((value for value in values if not is_missing(value)), None)
    return type(first) in (datetime.date, datetime.datetime, datetime.time, datetime.timedelta)


def _cells(times: Any) -> Floats:
    micros = times.astype(f"{times.dtype.kind}8[us]").view(np.int64)
    return np.where(np.isnat(times), np.nan, micros.astype(float))


def _as_numpy(name: str, values: Any, wanted: str | None = None) -> tuple[str | None, Any]:
    """The values' kind of time, and the values in NumPy's form. The kind is None if all are missing."""
    dtype = values.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "mM":
        kind = (
            "instant" if isinstance(values, InUtc) else "local" if dtype.kind == "M" else "duration"
        )
        return kind, np.asarray(values)
    if getattr(dtype, "tz", None):
        return "instant", values.dt.tz_convert(None).to_numpy()
    kinds, times = set(), []
    for row, value in enumerate(as_objects(values)):
        found, time = (None, None) if is_missing(value) else _one(value)
        if not is_missing(value) and (found is None or found != (wanted or found)):
            raise cell_error(row, name, f"{value!r} is not {NOUNS[wanted or 'local']}")
        kinds.add(found)
        times.append(time)
    first = next(iter(kinds - {None}), None)
    return first, np.array(times, dtype="M8" if first in ("local", "instant") else "m8")


def _one(value: Any) -> tuple[str | None, Any]:
    has_zone = getattr(value, "tzinfo", None) is not None
    # pandas' own scalars have nanoseconds, which only this attribute keeps.
    own = getattr(value, "asm8", value)
    if isinstance(value, datetime.timedelta | np.timedelta64):
        return "duration", np.timedelta64(own)
    if isinstance(value, datetime.time) and not has_zone:
        day = datetime.datetime.combine(EPOCH, value)
        return "of_day", np.timedelta64(day - datetime.datetime.combine(EPOCH, datetime.time()))
    if not isinstance(value, datetime.date | np.datetime64):
        return None, None
    if has_zone and isinstance(own, datetime.datetime):
        own = own.astimezone(datetime.timezone.utc).replace(tzinfo=None)
    return "instant" if has_zone else "local", np.datetime64(own)
