"""SciPy's sparse matrices, as the model reads them. SciPy is imported only once one is given."""

import warnings
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from . import _native
from ._adapter import Adapter
from ._description import Description
from ._errors import DataError, UnsupportedError, warn
from ._layout import Layout
from ._types import Floats

# The most cells of a sparse matrix that are written out as a table: 2 GB.
MOST_TABLE_CELLS = 250_000_000
# About how many cells show whether a model tells an absent entry from a stored zero.
TRIAL_CELLS = 200_000
# How far a model's answers for equal rows may differ, relative to their size.
ROUNDING = 1e-6


@dataclass(frozen=True)
class SparseForm:
    """How the user's matrices look, and what the model makes of them."""

    # The cell that stands for an absent entry: 0, or NaN if the model tells it from a stored zero.
    absent: float
    dtype: np.dtype[Any]
    # Whether it is one of SciPy's arrays, for which `*` is not the matrix product.
    is_array: bool
    stores_zeros: bool

    @staticmethod
    def of(rows: Any, adapter: Adapter) -> "SparseForm":
        """`rows` come from `compressed`."""
        from scipy.sparse import spmatrix

        if not (adapter.is_callable or adapter.is_boosted):
            warn(
                "the model file takes no sparse rows, so an absent entry is given as 0; if it was "
                "made from an XGBoost model, which takes that as missing, give that model instead"
            )
        if adapter.is_callable:
            absent = np.nan if _tells_zeros_apart(adapter, rows) else adapter.absent
        else:
            absent = _file(adapter).absent
        return SparseForm(absent, rows.dtype, not isinstance(rows, spmatrix), not rows.data.all())

    def matrix(self, cells: Any, columns: Any, starts: Any, width: int) -> Any:
        """Compressed rows for the model. They have the user's dtype wherever that holds them."""
        from scipy.sparse import csr_array, csr_matrix

        with np.errstate(invalid="ignore", over="ignore"):
            converted = cells.astype(self.dtype, copy=False)
        if converted is cells or np.array_equal(converted, cells, equal_nan=True):
            cells = converted
        # scikit-learn's trees take only indices of 32 bits.
        index = np.int32 if len(cells) < 2**31 else np.int64
        arrays = cells, columns.astype(index), starts.astype(index)
        return (csr_array if self.is_array else csr_matrix)(arrays, shape=(len(starts) - 1, width))

    def of_table(self, table: Any) -> Any:
        """The sparse rows that a dense array stands for."""
        is_stored = table != 0 if self.absent == 0 else ~np.isnan(table)
        starts = np.concatenate([[0], np.cumsum(is_stored.sum(axis=1))])
        return self.matrix(table[is_stored], np.nonzero(is_stored)[1], starts, table.shape[1])

    def as_table(self, rows: Any, adapter: Adapter) -> Any:
        """The dense array that stands for rows from `compressed`."""
        if rows.shape[0] * rows.shape[1] > MOST_TABLE_CELLS:
            raise DataError(
                f"{rows.shape[0]:,} sparse rows of {rows.shape[1]:,} columns would be written out "
                f"as more than {MOST_TABLE_CELLS:,} cells; give fewer rows at a time"
            )
        if self.absent == 0:
            table, is_lost = rows.toarray(), rows.data == 0
        else:
            table = np.full(rows.shape, np.nan, rows.dtype if rows.dtype.kind == "f" else float)
            table[row_of_each_entry(rows), rows.indices] = rows.data
            is_lost = np.isnan(rows.data)
        if is_lost.any() and adapter.is_callable:
            doubted = np.unique(row_of_each_entry(rows)[is_lost])
            given = _answer(adapter, rows[doubted])
            if given is not None and not _gives(adapter, self.of_table(table[doubted]), given):
                raise DataError(
                    f"the model tells a stored {self.absent} from an absent entry in these rows, "
                    "which it did not in the reference data; add rows like them to that data"
                )
        return table

    def warn_of_dense(self, table: Any) -> None:
        """Warns if dense rows look as if they were made from sparse ones, which changed their meaning."""
        if self.absent != 0 and not self.stores_zeros and np.any(np.asarray(table == 0)):
            warn(
                "the rows are dense, so the model takes their zeros as zeros, and not as it takes "
                "the reference data's absent entries; if they come from a sparse matrix, give that"
            )


@dataclass(frozen=True, kw_only=True)
class SparseLayout(Layout):
    """The layout of a sparse matrix that is narrow enough to be explained as a table."""

    form: SparseForm

    @staticmethod
    def over(layout: Layout, form: SparseForm) -> "SparseLayout":
        return SparseLayout(**{f.name: getattr(layout, f.name) for f in fields(layout)}, form=form)

    def decode(self, cells: Floats, copy: bool = True) -> Any:
        return self.form.of_table(super().decode(cells, copy=False))


def refuse_column_of_weights(described: Description) -> None:
    """The model is tried on the matrix as it is given, so that must have just the model's columns."""
    if isinstance(described.weights, str | int | np.integer):
        raise UnsupportedError("for a sparse matrix, weights must be numbers, and not a column")


def data_as_table(data: Any, adapter: Adapter, described: Description) -> tuple[Any, SparseForm]:
    """Sparse reference data as a dense array, and its form."""
    refuse_column_of_weights(described)
    if data.shape[1] > _native.WIDEST_TABLE:
        raise UnsupportedError(
            f"only Shap, Lime and Anchors take a sparse matrix of more than {_native.WIDEST_TABLE} "
            "columns"
        )
    data = compressed(data, adapter)
    form = SparseForm.of(data, adapter)
    return form.as_table(data, adapter), form


def rows_as_table(rows: Any, layout: Layout, adapter: Adapter) -> Any:
    """Sparse rows to explain as a dense array, whichever kind the reference data is."""
    if rows.shape[-1] != len(layout.columns):
        raise DataError(f"expected {len(layout.columns)} columns, found {rows.shape[-1]}")
    rows = compressed(rows, adapter)
    if isinstance(layout, SparseLayout):
        return layout.form.as_table(rows, adapter)
    table = SparseForm.of(rows, adapter).as_table(rows, adapter)
    given = _answer(adapter, rows) if adapter.is_callable else None
    if given is not None and not _gives(adapter, table, given):
        raise DataError(
            "the reference data is dense, and the model answers otherwise for these sparse rows "
            "than for dense ones; give reference data and rows of one kind"
        )
    return table


def compressed(matrix: Any, adapter: Adapter) -> Any:
    """A copy in compressed rows, each with ascending columns and no column twice."""
    if matrix.ndim not in (1, 2) or matrix.dtype.kind not in "biuf":
        raise DataError(
            "a sparse matrix must have one or two dimensions of real numbers, but this has "
            f"{matrix.ndim} of {matrix.dtype}"
        )
    given = (matrix.reshape(1, -1) if matrix.ndim == 1 else matrix).tocsr(copy=True)
    if 0 in given.shape:
        raise DataError("there are no rows" if given.shape[1] else "the data has no columns")
    try:
        given.check_format()
    except ValueError as error:
        raise DataError(f"the sparse matrix is damaged: {error}") from None
    # A new matrix, because SciPy remembers that one was in order after its arrays have changed.
    summed = type(given)((given.data, given.indices, given.indptr), shape=given.shape, copy=True)
    summed.sum_duplicates()
    if summed.nnz == given.nnz:
        return summed
    # SciPy and linear models add up a row's entries for one column, but trees keep the last.
    last = _with_last_duplicates(given)
    if not adapter.is_callable:
        return last if _file(adapter).keeps_last_duplicate else summed
    doubted = np.flatnonzero(np.diff(summed.indptr) != np.diff(given.indptr))
    answer = _answer(adapter, given[doubted])
    for reading in (summed, last):
        if answer is None or _gives(adapter, reading[doubted], answer):
            return reading
    raise DataError(
        f"row {doubted[0]} has several entries for one column, and the model takes neither their "
        "sum nor the last; call sum_duplicates() before you predict and explain"
    )


def row_of_each_entry(rows: Any) -> Any:
    return np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))


def _file(adapter: Adapter) -> _native.ModelFile:
    """A model that cannot be called is the content of a file, whose format shows its library."""
    return _native.ModelFile(adapter.model, all_rounds=False)


def _with_last_duplicates(rows: Any) -> Any:
    places = row_of_each_entry(rows) * rows.shape[1] + rows.indices
    distinct, from_end = np.unique(places[::-1], return_index=True)
    kept = len(places) - 1 - from_end
    starts = np.searchsorted(distinct, np.arange(rows.shape[0] + 1) * rows.shape[1])
    arrays = rows.data[kept], rows.indices[kept], starts.astype(rows.indices.dtype)
    return type(rows)(arrays, shape=rows.shape)


def _tells_zeros_apart(adapter: Adapter, rows: Any) -> bool:
    """Whether the model answers otherwise once each absent entry is a stored zero. That finds an
    XGBoost model wherever it is, also inside a function."""
    if adapter.absent != 0:
        return False
    count = min(rows.shape[0], max(8, TRIAL_CELLS // rows.shape[1]))
    some = rows[np.arange(count) * rows.shape[0] // count]
    everywhere = type(rows)(np.ones(some.shape, dtype=rows.dtype))
    everywhere.data = some.toarray().ravel()
    given, filled = _answer(adapter, some), _answer(adapter, everywhere)
    return given is not None and filled is not None and not _are_equal(given, filled)


def _answer(adapter: Adapter, rows: Any) -> Any:
    """The model's finest answers, or None if it does not take these rows."""
    scale = "margin" if "margin" in adapter.scales else next(iter(adapter.scales), None)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # A model may refuse its input with an exception of any type.
        try:
            answer = np.asarray(adapter.call(scale, rows.copy()))
        except Exception:  # noqa: BLE001
            return None
    is_finite = answer.dtype.kind != "f" or np.isfinite(answer).all()
    return answer if is_finite and answer.shape[:1] == rows.shape[:1] else None


def _gives(adapter: Adapter, rows: Any, expected: Any) -> bool:
    answer = _answer(adapter, rows)
    return answer is not None and _are_equal(answer, expected)


def _are_equal(first: Any, second: Any) -> bool:
    if first.dtype.kind != "f" or second.dtype.kind != "f" or first.size != second.size:
        return np.array_equal(first.ravel(), second.ravel())
    return bool((abs(first.ravel() - second.ravel()) <= ROUNDING * abs(second).max()).all())
