"""What identifies each explained row to people: a frame's index, or some of its columns."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import _frames, _native
from ._errors import DataError
from ._layout import find_columns
from ._values import is_missing


@dataclass(frozen=True, eq=False)
class Ids:
    # One column for each of an ID's values, in the library of the explained rows.
    frame: Any
    is_index: bool

    @staticmethod
    def of(rows: Any, columns: Any) -> "Ids | None":
        """`columns` is one label or a list of them, of columns or of an index's levels.

        None stands for the index, unless that only counts.
        """
        library = _frames.library_of(rows)
        if columns is not None:
            if library is None:
                raise DataError("id names a frame's columns, and these rows are not a frame")
            wanted = [str(label) for label in (columns if isinstance(columns, list) else [columns])]
            if library == "pandas":
                labels = {str(label) for label in rows.columns}
                levels = [
                    n for n in rows.index.names if n is not None and str(n) in set(wanted) - labels
                ]
                if list(map(str, levels)) == wanted and len(levels) == rows.index.nlevels:
                    return Ids.of(rows, None)
                rows = rows.reset_index(levels) if levels else rows
            own = _frames.take_columns(rows, find_columns(wanted, _frames.labels_of(rows)))
            return Ids(_frames.copy_of(own), is_index=False)
        if library != "pandas" or _only_counts(rows.index):
            return None
        # Levels of an index may share a name, which columns must not.
        return Ids(rows.index.set_names([None] * rows.index.nlevels).to_frame(index=False), True)

    def take(self, rows: Any) -> "Ids":
        return replace(self, frame=_frames.take_rows(self.frame, rows))

    def columns(self) -> dict[Any, Any]:
        """Each column by its label, in its own library."""
        labels = _frames.labels_of(self.frame)
        return {label: _frames.own_column(self.frame, at) for at, label in enumerate(labels)}

    def texts(self) -> list[str]:
        columns = [
            c.to_pylist() if hasattr(c, "to_pylist") else c.to_list()
            for c in self.columns().values()
        ]
        return [id_text(values) for values in zip(*columns, strict=True)]


class StoredIds(Ids):
    """The IDs of stored records. `frame` is an array of their texts, as no library is needed to read them."""

    def columns(self) -> dict[Any, Any]:
        import pandas as pd

        return {"id": pd.Series(self.texts())}

    def texts(self) -> list[str]:
        return list(self.frame)


def id_text(values: Any) -> str:
    """One value, or a tuple of them, as the command line writes it."""
    values = values if isinstance(values, tuple) else (values,)
    return _native.joined_id(["" if is_missing(value) else str(value) for value in values])


def _only_counts(index: Any) -> bool:
    is_unnamed = index.nlevels == 1 and index.name is None and index.dtype.kind == "i"
    return bool(is_unnamed and np.array_equal(index, np.arange(len(index))))
