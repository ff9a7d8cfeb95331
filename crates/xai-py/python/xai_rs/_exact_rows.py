"""Tree SHAP's values, which stay in arrays until a record is asked for."""

import json
from dataclasses import dataclass
from typing import Any

from . import _native
from ._layout import Layout
from ._types import Floats, Positions


@dataclass(frozen=True, eq=False)
class ExactRows:
    layout: Layout
    cells: Floats
    run: str
    outputs: str
    # The positions of the outputs that were asked for.
    wanted: slice
    values: Floats
    base: Floats
    predictions: Floats

    def records(self, row: int) -> list[str]:
        numbers = list(
            zip(self.predictions[row], self.base, self.values[row].T.tolist(), strict=True)
        )
        table = self.layout.table(self.cells[row : row + 1])
        return _native.exact_records(table, self.run, self.outputs, numbers)[self.wanted]

    def feature_values(self, rows: Positions) -> Any:
        return json.loads(self.layout.table(self.cells[rows]).feature_values())
