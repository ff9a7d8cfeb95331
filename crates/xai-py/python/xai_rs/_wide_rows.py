"""The values of wide sparse rows, which stay in arrays until a record is asked for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._sparse import row_of_each_entry
from ._types import Floats, Positions


@dataclass(frozen=True, eq=False)
class Listing:
    """One output's values, as compressed rows. Each row's entries start with the listed ones."""

    output: int
    starts: Positions
    columns: NDArray[np.uint32]
    values: Floats
    # Each entry's standard error and 95% margin, unless the values are exact.
    errors: Floats | None
    # By column, the value in a row that has no entry for it, unless those are all 0.
    shared: Floats | None
    # For each row: its base, its prediction, and the sum of the values that are not listed, with
    # that sum's standard error and margin.
    totals: Floats
    # For each row, whether all its values are kept.
    are_whole: NDArray[np.bool_]

    def entries(self, rows: Positions, most: int | None = None) -> tuple[Positions, Positions]:
        """The first entries of these rows: the position of each one's row among them, and its own."""
        counts = (self.starts[rows + 1] - self.starts[rows]).clip(0, most)
        owners = np.repeat(np.arange(len(rows)), counts)
        return owners, np.arange(len(owners)) + (self.starts[rows] - counts.cumsum() + counts)[
            owners
        ]

    def numbers(self, entries: Positions) -> Floats:
        """Entries × (value, standard error, margin)."""
        errors = np.zeros((len(entries), 2)) if self.errors is None else self.errors[entries]
        return np.column_stack([self.values[entries], errors])

    def write(self, table: Floats, rows: Positions, columns: Positions, figure: int) -> None:
        """Fills a table of these rows and ascending columns with one of the three `numbers`."""
        if figure == 0:
            table[:] = 0 if self.shared is None else self.shared[columns]
        else:
            table[:] = 0 if self.errors is None else np.nan
        owners, entries = self.entries(rows)
        places = np.searchsorted(columns, self.columns[entries]).clip(0, len(columns) - 1)
        is_wanted = columns[places] == self.columns[entries]
        table[owners[is_wanted], places[is_wanted]] = self.numbers(entries[is_wanted])[:, figure]

    def sizes(self, rows: Positions, width: int) -> Floats:
        """The sum of each column's absolute values over these rows."""
        _, entries = self.entries(rows)
        columns = self.columns[entries]
        sums = np.bincount(columns, abs(self.values[entries]), width).astype(float)
        if self.shared is not None:
            sums += abs(self.shared) * (len(rows) - np.bincount(columns, minlength=width))
        return sums


@dataclass(frozen=True, eq=False)
class WideRows:
    """The explanations of one call."""

    names: list[str]
    matrix: Any
    absent: float
    # The scale in JSON, and the names of all the model's outputs.
    scale: str
    outputs: list[str]
    listings: list[Listing]
    # Each row's run for Shapley values, or else each row's records.
    runs: list[str]
    surrogates: list[list[str]]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_places"}

    def run_of(self, row: int) -> str:
        return self.runs[row]

    def records(self, row: int) -> list[str]:
        if self.surrogates:
            return self.surrogates[row]
        return [self._record(row, listing) for listing in self.listings]

    def cells(self, rows: Any, columns: Any) -> Floats:
        """The cell in each of these pairs of a row and a column."""
        wanted = rows * len(self.names) + columns.astype(np.int64)
        entries = np.searchsorted(self._places, wanted)
        is_stored = self._places[entries] == wanted
        cells = np.full(wanted.shape, self.absent)
        cells[is_stored] = self.matrix.data[entries[is_stored]]
        return cells

    @cached_property
    def _places(self) -> Positions:
        """Each entry's position among all the cells, followed by one that is past the end."""
        places = row_of_each_entry(self.matrix) * len(self.names) + self.matrix.indices
        return np.append(places, self.matrix.shape[0] * len(self.names))

    def _record(self, row: int, listing: Listing) -> str:
        _, entries = listing.entries(np.array([row]), _native.LISTED)
        columns, (base, prediction, *rest) = listing.columns[entries], listing.totals[row]
        names = [*(self.names[column] for column in columns), _native.OTHER_FEATURES]
        listed = np.column_stack([self.cells(row, columns), listing.numbers(entries)])
        numbers = np.vstack([listed, [np.nan, *rest]])
        head = self.outputs[listing.output], self.scale, self.runs[row]
        return _native.listed_record(head, base, prediction, (names, numbers))
