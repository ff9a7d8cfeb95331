"""One column of the user's data as cells, which are floats, and back in its own dtype.

An explained row may have a value that the reference data's dtype cannot hold, such as a gap among
integers. Each kind of column says which values are such `misfits`, and is `widened` to hold them.
"""

from dataclasses import dataclass, replace
from decimal import MAX_PREC, Context, Decimal
from itertools import repeat
from numbers import Integral, Real
from typing import Any

import numpy as np

from ._errors import DataError, UnsupportedError, cell_error
from ._times import Times
from ._types import Floats
from ._values import as_objects, in_dtype, is_missing, is_nan

LARGEST_EXACT_INTEGER = 2**53
SMALL_CODES = 2**16
ANY_LENGTH = Context(prec=MAX_PREC)


@dataclass(frozen=True)
class Numbers:
    """A column whose cells are its values."""

    name: str
    dtype: Any
    whole: bool
    # What stands for a missing value among objects.
    missing: Any = np.nan
    # Whether its objects are Decimals.
    decimal: bool = False
    # Whether the reference data has no missing value among its objects, so that rows may choose one.
    takes_any_marker: bool = False
    # The Decimal 0.01, if the reference data's all have two decimal places, as from a database.
    last_place: Decimal | None = None

    def describe(self) -> dict[str, Any]:
        kind = "integer" if self.whole else "continuous"
        return {"name": self.name, "kind": kind, "infinities": True}

    def encode(self, values: Any) -> Floats:
        if _is_plain(values.dtype):
            cells = np.asarray(values, dtype=float)
        elif values.dtype.kind in "iuf" and hasattr(values, "to_numpy"):
            cells = values.to_numpy(dtype=float, na_value=np.nan)
        else:
            objects = as_objects(values)
            cells = np.array([self._number(*pair) for pair in enumerate(objects)], dtype=float)
        if self.storage.kind == "f":
            # Trees that are read natively must see the value that the model would be given.
            cells = cells.astype(self.storage, copy=False).astype(float, copy=False)
        if (
            self.whole
            and (is_large := (abs(cells) >= LARGEST_EXACT_INTEGER) & np.isfinite(cells)).any()
        ):
            row = int(is_large.argmax())
            raise cell_error(row, self.name, f"{cells[row]} is too large to be exact")
        return cells

    def misfits(self, values: Any, cells: Floats) -> Any:
        return self._are_not_whole(values, cells) | self._have_other_marker(values, cells)

    def _have_other_marker(self, values: Any, cells: Floats) -> Any:
        if not (self.takes_any_marker and values.dtype == np.dtype(object)):
            return False
        return np.isnan(cells) & [not is_nan(value) for value in values]

    def _are_not_whole(self, values: Any, cells: Floats) -> Any:
        if not self.whole or (_is_plain(values.dtype) and values.dtype == self.dtype):
            return False
        unfit = np.isinf(cells) | (cells != np.floor(cells))
        if self.storage.kind in "iu":
            unfit |= (cells < np.iinfo(self.storage).min) | (cells > np.iinfo(self.storage).max)
        return unfit if _is_plain(self.dtype) else unfit & ~np.isnan(cells)

    def widened(self, values: Any, cells: Floats) -> "Numbers":
        if np.any(marked := self._have_other_marker(values, cells)):
            own = replace(self, missing=as_objects(values)[marked][0], takes_any_marker=False)
            return own.with_fractions() if np.any(self._are_not_whole(values, cells)) else own
        # Whole numbers that are only too large for a narrow type stay whole.
        is_whole = _is_plain(self.dtype) and np.isfinite(cells).all() and (cells % 1 == 0).all()
        return replace(self, dtype=np.dtype(np.int64)) if is_whole else self.with_fractions()

    def decode(self, cells: Floats) -> Any:
        if _is_plain(self.dtype):
            return cells.astype(self.dtype)
        absent = np.isnan(cells)
        values = (np.nan_to_num(cells).astype(np.int64) if self.whole else cells).astype(object)
        if self.decimal:
            values[:] = [self._decimal(value) for value in values]
        values[absent] = self.missing if isinstance(self.dtype, np.dtype) else None
        return in_dtype(values, self.dtype)

    def with_fractions(self) -> "Numbers":
        if not self.whole:
            return self
        return replace(self, whole=False, dtype=self.dtype if self.dtype.kind == "O" else _FLOAT)

    @property
    def storage(self) -> Any:
        # pandas' nullable and sparse dtypes each keep their numbers in one of NumPy's.
        return getattr(self.dtype, "numpy_dtype", getattr(self.dtype, "subtype", self.dtype))

    def _decimal(self, value: float) -> Decimal:
        shortest = Decimal(repr(value))
        if self.last_place is None or not shortest.is_finite():
            return shortest
        padded = shortest.quantize(self.last_place, context=ANY_LENGTH)
        return padded if padded == shortest else shortest

    def _number(self, row: int, value: Any) -> float:
        if is_missing(value):
            return np.nan
        if not isinstance(value, Real | Decimal | np.bool_):
            raise cell_error(row, self.name, f"{value!r} is not a number")
        number = float(value)
        if isinstance(value, Decimal) and value.is_finite() and Decimal(repr(number)) != value:
            cause = "has more digits than a float holds; round it, or name it in categorical="
            raise cell_error(row, self.name, f"{value} {cause}")
        return number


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
        unknown = np.flatnonzero(cells < 0)
        objects = as_objects(values.take(unknown)) if len(unknown) else ()
        fitting = set()
        for row, value in zip(unknown.tolist(), objects, strict=True):
            if self._reads_as_missing(value, values.dtype):
                cells[row] = np.nan
            elif (type(value), value) not in fitting:
                self._require_room(row, value, values.dtype)
                fitting.add((type(value), value))
        return cells

    def misfits(self, values: Any, cells: Floats) -> Any:
        holds_gaps = not _is_plain(self.dtype) or self.dtype.kind == "f"
        return cells < 0 if holds_gaps else ~(cells >= 0)

    def widened(self, values: Any, cells: Floats) -> "Levels":
        """The column with the new levels, whose codes it writes into `cells`."""
        codes: dict[Any, int] = {}
        new = np.flatnonzero(cells < 0)
        for row, value in zip(new, as_objects(values.take(new)), strict=True):
            cells[row] = len(self.levels) + codes.setdefault(value, len(codes))
        dtype = self.dtype
        if dtype.name == "category" and codes:
            dtype = type(dtype)([*dtype.categories, *codes])
        elif _is_plain(dtype) and dtype.kind != "f" and np.isnan(cells).any():
            # These are what pandas makes of truth values and of integers with a gap among them.
            dtype = np.dtype(object) if dtype.kind == "b" else _FLOAT
        return replace(self, dtype=dtype, levels=(*self.levels, *codes))

    def decode(self, cells: Floats) -> Any:
        absent = np.isnan(cells)
        known = [*self.levels, self.missing] if absent.any() else self.levels
        codes = np.where(absent, len(self.levels), cells).astype(np.intp)
        return in_dtype(np.fromiter(known, dtype=object), self.dtype).take(codes)

    def with_fractions(self) -> "Levels":
        return self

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
            if not isinstance(values.dtype, np.dtype):
                # pandas finds the distinct values of its own dtypes sooner than each is looked up.
                places, distinct = values.array.factorize()
                found = [by_level.get(level, -1.0) for level in as_objects(distinct)]
                return np.asarray(np.take([*found, -1.0], places), dtype=float)
            return np.fromiter(map(by_level.get, as_objects(values), repeat(-1.0)), dtype=float)
        except TypeError as error:
            raise DataError(
                f"column {self.name!r} holds what cannot be a category: {error}"
            ) from None

    def _reads_as_missing(self, value: Any, given_as: Any) -> bool:
        # Only a column of objects can mean two things by two markers.
        has_one_marker = self.merges_missing or given_as != np.dtype(object)
        return is_missing(value) and (has_one_marker or is_nan(value))

    def _require_room(self, row: int, level: Any, given_as: Any) -> None:
        """Refuses a new level that cannot reach the model as it is."""
        if self.dtype.name != "category":
            if not self._can_hold(level):
                cause = f"{level!r} does not fit the reference data's dtype, {self.dtype}"
                raise cell_error(row, self.name, cause)
        # Nothing says where in an order a new category belongs.
        elif self.dtype.ordered or given_as.name != "category":
            cause = f"{level!r} is not among the reference data's categories; add it to them"
            raise cell_error(row, self.name, cause)

    def _can_hold(self, value: Any) -> bool:
        try:
            held = in_dtype(np.fromiter([value], dtype=object), self.dtype)[0]
        except (TypeError, ValueError, OverflowError):
            return False
        return held is value or bool(held == value)


Column = Numbers | Levels | Times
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
    if not categorical and (times := Times.of(name, values)) is not None:
        return times
    if dtype.kind in "US":
        # A fixed width would cut a longer string in an explained row.
        dtype = np.dtype(dtype.kind)
    try:
        if _is_plain(dtype):
            values = _distinct(np.asarray(values))
        objects = as_objects(values if isinstance(dtype, np.dtype) else values.unique())
        # With the type, as 1, 1.0 and True are equal.
        objects = [
            value for _, value in dict.fromkeys(zip(map(type, objects), objects, strict=True))
        ]
    except (TypeError, NotImplementedError) as error:
        raise DataError(f"column {name!r} holds neither numbers nor categories: {error}") from None
    present = [value for value in objects if not is_missing(value)]
    markers = list({np.nan if is_nan(v) else v: None for v in objects if is_missing(v)})
    missing = markers[0] if len(markers) == 1 else np.nan
    numeric = all(isinstance(value, Real) and not isinstance(value, bool) for value in present)
    decimal = all(isinstance(value, Decimal) for value in present)
    if present and (decimal or (numeric and dtype == np.dtype(object))) and not categorical:
        if len(markers) > 1:
            raise DataError(f"column {name!r} writes missing numbers in several ways: {markers}")
        whole = all(isinstance(value, Integral) for value in present)
        takes_any_marker = not markers and dtype == np.dtype(object)
        is_padded = (
            decimal and present[0].is_finite() and all(map(present[0].same_quantum, present))
        )
        last_place = Decimal(1).scaleb(present[0].as_tuple().exponent) if is_padded else None
        return Numbers(name, dtype, whole, missing, decimal, takes_any_marker, last_place)
    merges = len(markers) == 1 or dtype != np.dtype(object)
    others = [] if merges else [marker for marker in markers if not is_nan(marker)]
    levels = sorted(dict.fromkeys(present), key=None if numeric else str)
    return Levels(name, dtype, (*levels, *others), missing, merges)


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
