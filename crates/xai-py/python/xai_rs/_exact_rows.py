"""Exact Shapley values, which stay in arrays until a record is asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from . import _native
from ._layout import Layout
from ._types import Floats, Positions, Values


@dataclass(frozen=True, eq=False)
class ExactRows:
    """It also serves as the list of its rows' sources, which a large batch is spared making."""

    layout: Layout
    cells: Floats
    run: str
    outputs: str
    # The position among `outputs` of the first one that the arrays hold.
    first: int
    values: Floats
    base: Floats
    predictions: Floats
    # By row, the runs that differ from `run` in their warnings or their decision.
    warned_runs: dict[int, str] | None = None
    # Each feature's median among the reference rows. An older pickle has none.
    medians: Sequence[float | None] = ()

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, row: int) -> tuple["ExactRows", int]:
        return self, row

    def __iter__(self) -> Iterator[tuple["ExactRows", int]]:
        return ((self, row) for row in range(len(self)))

    def run_of(self, row: int) -> str:
        return (self.warned_runs or {}).get(row, self.run)

    def records(self, row: int) -> list[str]:
        numbers = list(
            zip(self.predictions[row], self.base, self.values[row].T.tolist(), strict=True)
        )
        table = self.layout.table(self.cells[row : row + 1])
        return _native.exact_records(
            table, self.run_of(row), self.outputs, self.first, numbers, self.medians
        )

    def feature_values(self, rows: Positions) -> Values:
        return self.layout.table(self.cells[rows]).feature_values()
