"""Results that share out the predictions for wide sparse rows."""

import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from . import _native
from ._attributions import Attributions
from ._errors import UnsupportedError
from ._result import Plotted
from ._types import Floats, Positions, Record
from ._wide_rows import WideRows

# The most numbers in an array of rows × features × outputs: 400 MB.
MOST_NUMBERS = 50_000_000
# How many features a report's summary covers.
SUMMARISED = 50


class WideAttributions(Attributions):
    """Records, plots and `to_frame` list each row's largest values, and the sum of the others."""

    @property
    def feature_names(self) -> list[str]:
        """The names of all the columns."""
        return list(self._block.names)

    @property
    def values(self) -> Floats:
        """Each feature's share of each output, for as many rows as fit in 400 MB."""
        return self._values

    @property
    def std_errors(self) -> Floats:
        """The standard errors of `values`: 0 where they are exact, NaN where none is known."""
        return self._std_errors

    @property
    def base_values(self) -> Floats:
        """What each row's values are added to."""
        return self._totals[..., 0]

    @property
    def predictions(self) -> Floats:
        """The model's outputs for each row."""
        return self._totals[..., 1]

    def to_frame(self) -> Any:
        """For each row and output, a line for each of the 50 largest values that are not 0, and a last
        one, `(other features)`, for the sum of the rest. The columns are those of a table's result."""
        counts: Any = np.bincount(self._lines[0] // len(self._block.listings))
        return self._frame(self._columns(), counts)

    def _page(self, target: Any, title: str, top: int, notes: list[str], brief: bool) -> str:
        records = [self._shown(row, target) for row in range(len(self))]
        notes = [*notes, f"{self._summary_note} Each row's own plot accounts for every feature."]
        return _native.wide_html(self._with_leading(records), title, top, notes, brief)

    def _plotted(self, target: Any, kind: str | None, feature: str | None) -> Plotted:
        is_of_one_row = len(self) == 1 and kind is None and feature is None
        if is_of_one_row or kind in ("explanation", "waterfall", "tree"):
            return super()._plotted(target, kind, feature)
        records = [self._shown(row, target) for row in range(len(self))]
        return self._with_leading(records, feature), [self._summary_note]

    @property
    def _summary_note(self) -> str:
        note = (
            f"The summary covers the leading features of {len(self._block.names):,}, at most "
            f"{SUMMARISED}."
        )
        if not self._is_whole:
            note += " In the summary, a value that was too small to be kept counts as 0."
        return note

    @property
    def _block(self) -> WideRows:
        source: Any = self._sources[0]
        block: WideRows = source[0]
        return block

    @cached_property
    def _rows(self) -> Positions:
        """The rows' positions in the block."""
        sources: Any = self._sources
        return np.array([source[1] for source in sources])

    @property
    def _is_whole(self) -> bool:
        return all(listing.are_whole[self._rows].all() for listing in self._block.listings)

    @cached_property
    def _totals(self) -> Floats:
        totals = np.stack([listing.totals[self._rows] for listing in self._block.listings], axis=1)
        totals.flags.writeable = False
        return totals

    @cached_property
    def _values(self) -> Floats:
        return self._written_out(0)

    @cached_property
    def _std_errors(self) -> Floats:
        return self._written_out(1)

    @property
    def _lines(self) -> tuple[Positions, Positions, Floats]:
        """For each line of `to_frame`: its place among rows × outputs, its column, and its numbers.
        The sum of the rest has a column past the last."""
        listings, every_row = self._block.listings, np.arange(len(self))
        pairs, features, numbers = [], [], []
        for slot, listing in enumerate(listings):
            owners, entries = listing.entries(self._rows, _native.LISTED)
            pairs.append(np.concatenate([owners, every_row]) * len(listings) + slot)
            features += [listing.columns[entries], np.full(len(self), len(self._block.names))]
            numbers += [listing.numbers(entries), self._totals[:, slot, 2:]]
        order = np.argsort(np.concatenate(pairs), kind="stable")
        return (
            np.concatenate(pairs)[order],
            np.concatenate(features)[order],
            np.concatenate(numbers)[order],
        )

    def _columns(self) -> dict[str, Any]:
        block, outputs = self._block, len(self._block.listings)
        pairs, features, numbers = self._lines
        rows, is_listed = pairs // outputs, features < len(block.names)
        cells, levels = np.full(len(rows), np.nan), np.full(len(rows), None)
        cells[is_listed] = block.cells(self._rows[rows[is_listed]], features[is_listed])
        is_infinite = np.isinf(cells)
        levels[is_infinite], cells[is_infinite] = cells[is_infinite].astype(str), np.nan
        warnings = np.empty((len(self), outputs), dtype=object)
        for row in range(len(self)):
            warnings[row] = [
                "; ".join(w["message"] for w in r["warnings"]) for r in self._runs(row)
            ]
        return {
            "row": np.array(self._numbers)[rows],
            "output": self._texts(self.output_names, pairs % outputs),
            "feature": self._texts([*block.names, _native.OTHER_FEATURES], features),
            "value": cells,
            "level": levels,
            "attribution": numbers[:, 0],
            "std_error": numbers[:, 1],
            "base": self.base_values.ravel()[pairs],
            "prediction": self.predictions.ravel()[pairs],
            "scale": self._texts([self.scale], np.zeros(len(rows), dtype=int)),
            "method": self._texts(self.methods, rows),
            "warnings": self._texts(warnings.ravel(), pairs),
        }

    def _written_out(self, figure: int) -> Floats:
        listings, width = self._block.listings, len(self._block.names)
        most = max(1, MOST_NUMBERS // (width * len(listings)))
        if len(self) > most or not self._is_whole:
            way = f"take result[:{most}]" if self._is_whole else "explain fewer rows in one call"
            raise UnsupportedError(
                f"an array of {len(self):,} rows × {width:,} features cannot be made"
                f"{'' if self._is_whole else ', as each row kept only its largest values'}; "
                f"to_frame() has each row's largest values and the sum of the rest, or {way}"
            )
        array = np.empty((len(self), width, len(listings)))
        for slot, listing in enumerate(listings):
            listing.write(array[:, :, slot], self._rows, np.arange(width), figure)
        array.flags.writeable = False
        return array

    def _with_leading(
        self, records: list[str], also: str | None = None
    ) -> Iterator[tuple[str, tuple[list[str], Floats]]]:
        """Each record, with its row's numbers for the features that lead among that output's rows."""
        block = self._block
        shown = np.array([json.loads(record)["output"] for record in records], dtype=object)
        for listing in block.listings:
            here = np.flatnonzero(shown == block.outputs[listing.output])
            rows = self._rows[here]
            sizes = listing.sizes(rows, len(block.names))
            count = np.clip(np.count_nonzero(sizes), 1, SUMMARISED)
            columns = np.sort(np.argsort(-sizes, kind="stable")[:count])
            if also in block.names:
                columns = np.union1d(columns, [block.names.index(also)])
            names, numbers = (
                [block.names[c] for c in columns],
                np.empty((len(rows), len(columns), 4)),
            )
            numbers[..., 0] = block.cells(rows[:, np.newaxis], columns)
            for figure in range(3):
                listing.write(numbers[..., 1 + figure], rows, columns, figure)
            yield from (
                (records[row], (names, own)) for row, own in zip(here, numbers, strict=True)
            )

    def _runs(self, row: int) -> list[Record]:
        return self._records(row) if self._block.surrogates else super()._runs(row)

    def _feature_values(self) -> Any:
        columns = np.arange(self.values.shape[1])
        return self._block.cells(self._rows[:, np.newaxis], columns)
