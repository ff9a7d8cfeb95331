"""The steps that prepare a Pipeline's input. They are only ever run, and never rewritten."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._errors import DataError
from ._frames import is_frame
from ._kinds import is_a
from ._layout import Layout
from ._types import Floats


class Step(NamedTuple):
    name: str
    transformer: Any


def steps_of(named: Iterable[tuple[str, Any]]) -> list[Step]:
    """Those of a Pipeline's steps that act when it predicts, which a sampler does not."""
    return [
        Step(name, step)
        for name, step in named
        if not (step is None or isinstance(step, str) or hasattr(step, "fit_resample"))
    ]


def run(steps: Iterable[Step], rows: Any) -> Any:
    for step in steps:
        rows = step.transformer.transform(rows)
    return rows


def is_sparse(matrix: Any) -> bool:
    return hasattr(matrix, "tocsr")


class Prepared:
    """What some steps make of input cells, as cells under a layout of their own."""

    layout: Layout
    # A few prepared rows. They are None until the steps have been run.
    table: _native.Table | None = None
    _is_sparse = False

    def __init__(self, prepare: Callable[[Floats], Any], categorical: Sequence[int]) -> None:
        self._prepare = prepare
        self._categorical = categorical

    def __call__(self, cells: Floats) -> Any:
        """The prepared cells, in the form that `_native.Preparation` takes."""
        rows = self._prepare(cells)
        if is_sparse(rows):
            return self._sparse(rows.tocsr())
        rows = rows if is_frame(rows) else np.asarray(rows)
        if len(rows.shape) != 2:
            raise DataError(f"the steps return {len(rows.shape)} dimension(s), and not a table")
        if self.table is None:
            self.layout = Layout.of(rows, None, None, self._categorical, {})
        if rows.shape[1] != len(self.layout.columns):
            raise DataError("the steps return another number of columns for other rows")
        layout, _, prepared = next(self.layout.split(rows, is_sampled=False))
        if layout is not self.layout or len(prepared) < len(rows):
            raise DataError("the steps return a kind of value that they did not return before")
        if self.table is None:
            self.table = self.layout.table(prepared[:1] if not is_frame(rows) else prepared)
        return prepared

    def decode(self, cells: Floats) -> Any:
        """Prepared cells in the form that the steps return."""
        rows = self.layout.decode(cells, copy=False)
        if not self._is_sparse:
            return rows
        from scipy.sparse import csr_matrix

        return csr_matrix(rows)

    def _sparse(self, rows: Any) -> tuple[int, Any, Any, Floats]:
        width = rows.shape[1]
        if self.table is None:
            self.layout = Layout.of(np.zeros((1, width), dtype=rows.dtype), None, None, (), {})
            self.table, self._is_sparse = self.layout.table(np.zeros((1, width))), True
        rows.sum_duplicates()
        return (
            width,
            rows.indptr.astype(np.uintp),
            rows.indices.astype(np.uintp),
            rows.data.astype(float),
        )


def is_pipeline(model: Any) -> bool:
    return is_a(model, "sklearn", "Pipeline")
