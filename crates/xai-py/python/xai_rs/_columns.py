"""One column of the user's data as cells, which are floats, and back in its own dtype."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import repeat
from numbers import Integral, Real
from typing import Any

import numpy as np

from ._errors import DataError, UnsupportedError
from ._types import Floats

LARGEST_EXACT_INTEGER = 2**53
SMALL_CODES = 2**16


@dataclass(frozen=True)
class Numbers:
    """A column whose cells are its values."""

    name: str
    dtype: Any
    whole: bool
    # What stands for a missing value among objects.
    missing: Any = np.nan

    def describe(self) -> dict[str, Any]:
        return {"name": self.name, "kind": "integer" if self.whole else "continuous"}

    def encode(self, values: Any) -> Floats:
        if _is_plain(values.dtype):
            cells = np.asarray(values, dtype=float)
        else:
            objects = _objects(values)
            for row, value in enumerate(objects):
                if not (_is_missing(value) or isinstance(value, Real | np.bool_)):
                    raise _fault(row, self.name, f"{value!r} is not a number")
            cells = np.array([np.nan if _is_missing(v) else v for v in objects], dtype=float)
        # pandas' nullable and sparse dtypes each keep their numbers in one of NumPy's.
        storage = getattr(self.dtype, "numpy_dtype", getattr(self.dtype, "subtype", self.dtype))
        if storage.kind == "f":
            # Trees that are read natively must see the value that the model would be given.
            cells = cells.astype(storage, copy=False).astype(float, copy=False)
        self._refuse(np.isinf(cells), cells, "is not finite; write NaN for missing")
        if self.whole:
            self._refuse(abs(cells) >= LARGEST_EXACT_INTEGER, cells, "is too large to be exact")
            unfit = cells % 1 > 0
            if storage.kind in "iu":
                unfit |= (cells < np.iinfo(storage).min) | (cells > np.iinfo(storage).max)
            if _is_plain(self.dtype):
                unfit |= np.isnan(cells)
            self._refuse(unfit, cells, f"does not fit the reference data's integers ({self.dtype})")
        return cells

    def decode(self, cells: Floats) -> Any:
        if _is_plain(self.dtype):
            return cells.astype(self.dtype)
        absent = np.isnan(cells)
        values = (np.nan_to_num(cells).astype(np.int64) if self.whole else cells).astype(object)
        values[absent] = self.missing if isinstance(self.dtype, np.dtype) else None
        return _in_dtype(values, self.dtype)

    def with_fractions(self) -> "Numbers":
        if not self.whole:
            return self
        return replace(self, whole=False, dtype=self.dtype if self.dtype.kind == "O" else _FLOAT)

    def _refuse(self, unfit: Any, cells: Floats, cause: str) -> None:
        if unfit.any():
            row = int(unfit.argmax())
            raise _fault(row, self.name, f"{cells[row]} {cause}")


@dataclass(frozen=True)
class Levels:
    """A column whose cells are positions among its distinct values."""

    name: str
    dtype: Any
    levels: tuple[Any, ...]
    missing: Any = np.nan
    # A model may tell None from NaN. Unless the reference data has just one of them, and so shows
    # how missing values are written, any other than `missing` is a level of its own.
    merges_missing: bool = True

    def describe(self) -> dict[str, Any]:
        names = [str(level) for level in self.levels]
        if len(set(names)) < len(names):
            names = [repr(level) for level in self.levels]
        return {"name": self.name, "kind": {"categorical": names}}

    def encode(self, values: Any) -> Floats:
        """A value that is not among the levels gets the cell -1."""
        cells = self._look_up(values)
        unknown = np.flatnonzero(cells < 0).tolist()
        objects = _objects(values) if unknown else []
        for row in unknown:
            value = objects[row]
            if self._reads_as_missing(value, values.dtype):
                if _is_plain(self.dtype) and self.dtype.kind != "f":
                    raise _fault(row, self.name, f"is missing, which {self.dtype} cannot hold")
                cells[row] = np.nan
            elif self.dtype.name == "category":
                cause = f"{value!r} is not among the reference data's categories; add it to them"
                raise _fault(row, self.name, cause)
            elif not self._can_hold(value):
                cause = f"{value!r} does not fit the reference data's dtype, {self.dtype}"
                raise _fault(row, self.name, cause)
        return cells

    def decode(self, cells: Floats) -> Any:
        absent = np.isnan(cells)
        known = [*self.levels, self.missing] if absent.any() else self.levels
        codes = np.where(absent, len(self.levels), cells).astype(np.intp)
        return _in_dtype(np.fromiter(known, dtype=object), self.dtype).take(codes)

    def with_fractions(self) -> "Levels":
        return self

    def with_levels(self, levels: Iterable[Any]) -> "Levels":
        return replace(self, levels=(*self.levels, *levels))

    def as_numbers(self) -> list[float]:
        """What each level is to a model that takes numbers."""
        try:
            return [float(level) for level in self.levels]
        except (TypeError, ValueError):
            raise UnsupportedError(f"the levels of {self.name!r} are not numbers") from None

    def _look_up(self, values: Any) -> Floats:
        if _is_plain(values.dtype) and all(map(_is_small_code, self.levels)):
            # Indexing an array is ten times quicker than asking a dictionary for each row.
            table = np.full(int(max(self.levels, default=0)) + 2, -1.0)
            table[np.array(self.levels, dtype=np.intp)] = np.arange(len(self.levels))
            places, fits = _as_places(np.asarray(values), len(table))
            codes = table.take(places)
            return codes if fits.all() else np.where(fits, codes, -1.0)
        by_level = {level: float(code) for code, level in enumerate(self.levels)}
        try:
            return np.fromiter(map(by_level.get, _objects(values), repeat(-1.0)), dtype=float)
        except TypeError as error:
            raise DataError(
                f"column {self.name!r} holds what cannot be a category: {error}"
            ) from None

    def _reads_as_missing(self, value: Any, given_as: Any) -> bool:
        # Only a column of objects can mean two things by two markers.
        has_one_marker = self.merges_missing or given_as != np.dtype(object)
        return _is_missing(value) and (has_one_marker or _is_nan(value))

    def _can_hold(self, value: Any) -> bool:
        try:
            held = _in_dtype(np.fromiter([value], dtype=object), self.dtype)[0]
        except (TypeError, ValueError, OverflowError):
            return False
        return held is value or bool(held == value)


Column = Numbers | Levels
_FLOAT = np.dtype(float)


def read_column(name: str, values: Any, categorical: bool) -> Column:
    """The coding of a column of the reference data: a Series or a one-dimensional array."""
    dtype = values.dtype
    if dtype.name == "category":
        return Levels(name, dtype, tuple(dtype.categories))
    if dtype.kind in "iuf" and not categorical:
        return Numbers(name, dtype, whole=dtype.kind != "f")
    if dtype.kind == "b":
        return Levels(name, dtype, (False, True))
    if dtype.kind in "US":
        # A fixed width would cut a longer string in an explained row.
        dtype = np.dtype(dtype.kind)
    objects = _objects(_distinct(np.asarray(values)) if _is_plain(dtype) else values)
    try:
        # With the type, as 1, 1.0 and True are equal.
        objects = [
            value for _, value in dict.fromkeys(zip(map(type, objects), objects, strict=True))
        ]
    except TypeError as error:
        raise DataError(f"column {name!r} holds neither numbers nor categories: {error}") from None
    present = [value for value in objects if not _is_missing(value)]
    if not categorical and any(isinstance(value, Decimal) for value in present):
        raise DataError(
            f"column {name!r} holds Decimals; convert it to float, or name it in categorical="
        )
    markers = list({np.nan if _is_nan(v) else v: None for v in objects if _is_missing(v)})
    missing = markers[0] if len(markers) == 1 else np.nan
    numeric = all(isinstance(value, Real) and not isinstance(value, bool) for value in present)
    if dtype == np.dtype(object) and present and numeric and not categorical:
        if len(markers) > 1:
            raise DataError(f"column {name!r} writes missing numbers in several ways: {markers}")
        return Numbers(name, dtype, all(isinstance(v, Integral) for v in present), missing)
    merges = len(markers) == 1 or dtype != np.dtype(object)
    others = [] if merges else [marker for marker in markers if not _is_nan(marker)]
    levels = sorted(dict.fromkeys(present), key=None if numeric else str)
    return Levels(name, dtype, (*levels, *others), missing, merges)


def _objects(values: Any) -> Any:
    return np.asarray(values.astype(object))


def _as_places(numbers: Any, count: int) -> tuple[Any, Any]:
    """An index below `count` for each number, and whether it equals the number."""
    with np.errstate(invalid="ignore"):
        places = numbers.astype(np.intp)
    places.clip(0, count - 1, out=places)
    return places, places == numbers


def _distinct(numbers: Any) -> Any:
    places, fits = _as_places(numbers, SMALL_CODES)
    if not fits.all():
        return np.unique(numbers)
    return np.flatnonzero(np.bincount(places)).astype(numbers.dtype)


def _is_small_code(level: Any) -> bool:
    return isinstance(level, int | float) and 0 <= level < SMALL_CODES and level % 1 == 0


def _is_plain(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def _is_nan(value: Any) -> bool:
    return isinstance(value, float | np.floating) and math.isnan(value)


def _is_missing(value: Any) -> bool:
    return value is None or _is_nan(value) or type(value).__name__ in ("NAType", "NaTType")


def _in_dtype(objects: Any, dtype: Any) -> Any:
    if isinstance(dtype, np.dtype) and dtype.kind not in "mM":
        return objects.astype(dtype)
    import pandas as pd

    return pd.array(objects, dtype=dtype)


def _fault(row: int, column: str, cause: str) -> DataError:
    error = DataError(f"row {row}, column {column!r}: {cause}")
    error._row = row
    return error
