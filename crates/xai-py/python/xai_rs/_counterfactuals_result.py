"""What the search for counterfactuals found."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _frames, _native
from ._errors import UnsupportedError
from ._layout import Layout
from ._result import Result
from ._types import Floats, Record, Texts

if TYPE_CHECKING:
    from ._reasons import Reasons


class CounterfactualsResult(Result):
    """The least change for each row. Read `status` first: not every row has an answer."""

    # That of the explainer. Records that were read from a file have none.
    _layout: Layout | None = None

    def __getitem__(
        self, rows: int | slice | Sequence[int] | NDArray[Any]
    ) -> "CounterfactualsResult":
        chosen = super().__getitem__(rows)
        chosen._layout = self._layout
        return chosen

    def _state(self) -> dict[str, Any]:
        return {**super()._state(), "_layout": self._layout}

    @property
    def status(self) -> Texts:
        """`optimal`, `found`, `impossible`, `not_found` or `no_change_needed`.

        `optimal` and `impossible` are proved. After `found`, a cheaper answer may exist, and after
        `not_found` any answer may.
        """
        return np.array([record["status"] for record in self._own], dtype=object)

    @property
    def targets(self) -> Texts:
        """The name of the class that is wanted for each row, or of the regression's output."""
        return np.array([record["output"] for record in self._own], dtype=object)

    @property
    def cost(self) -> Floats:
        """The cost of each row's best answer. It is 0 if no change is needed, and NaN if none was found."""
        return np.where(self.status == "no_change_needed", 0.0, self._of_best("cost"))

    @property
    def lower_bound(self) -> Floats:
        """What each row's answer is proved to cost at least: 0 if nothing is, and inf if it is impossible."""
        bounds = [record["lower_bound"] or 0.0 for record in self._own]
        return np.where(self.status == "impossible", np.inf, bounds)

    @property
    def predictions(self) -> Floats:
        """The model's score of the target for each row as it is."""
        return self._numbers_of("prediction")[:, 0]

    @property
    def new_predictions(self) -> Floats:
        """The same score after each row's best answer, or NaN if it has none."""
        return self._of_best("prediction")

    @property
    def changes(self) -> list[list[Record]]:
        """The changes of each row's best answer, with the keys `feature`, `from`, `to` and `cost`."""
        return [answers[0]["changes"] if answers else [] for answers in self.answers]

    @property
    def answers(self) -> list[list[Record]]:
        """All of each row's answers, the cheapest first, with the keys `changes`, `cost` and `prediction`."""
        return [record["answers"] for record in self._own]

    @property
    def is_unusual(self) -> NDArray[np.bool_]:
        """For each row, whether its best answer is unlike every reference row. A warning says how."""
        return np.array([bool(answers) and "unusual" in answers[0] for answers in self.answers])

    @property
    def changed_rows(self) -> Any:
        """Each row after its best answer, as a table like `data`. A row with no answer is as it was."""
        if self._layout is None:
            raise UnsupportedError(
                "stored records do not hold whole rows; use changes or to_frame()"
            )
        cells = np.empty((len(self), len(self._layout.columns)))
        # The last layout is wide enough for every row.
        groups = list(self._layout.split(self._data, is_sampled=False))
        for _, positions, own in groups:
            cells[positions] = own
        layout = replace(groups[-1][0], model_order=tuple(range(cells.shape[1])))
        best = [json.dumps(answers[0]) if answers else None for answers in self.answers]
        return self._like_data(layout, layout.table(cells).changed_by(best))

    def to_frame(self) -> Any:
        """One line for each change of each answer, or one with no change for a row that has no answer.

        A number is in `value` and `new_value`, and a level in `level` and `new_level`. The library, the
        index and the IDs are those of `ShapResult.to_frame`.
        """
        lines: list[tuple[int, Record, Record]] = []
        for row, of_row in enumerate(self.answers):
            numbered = ({**answer, "number": number} for number, answer in enumerate(of_row, 1))
            lines += [(row, own, c) for own in numbered for c in own["changes"]] or [(row, {}, {})]
        rows, answers, changes = zip(*lines, strict=True)
        places = np.array(rows)

        def numbers(records: Sequence[Record], key: str) -> Floats:
            found = (record.get(key) for record in records)
            return np.array([None if isinstance(own, str) else own for own in found], dtype=float)

        def texts(records: Sequence[Record], key: str) -> Texts:
            found = (record.get(key) for record in records)
            return np.array([own if isinstance(own, str) else None for own in found], dtype=object)

        columns = {
            "row": np.array(self._numbers)[places],
            "output": self._texts(self.targets, places),
            "status": self._texts(self.status, places),
            "prediction": self.predictions[places],
            "lower_bound": numbers(self._own, "lower_bound")[places],
            "answer": numbers(answers, "number"),
            "cost": numbers(answers, "cost"),
            "new_prediction": numbers(answers, "prediction"),
            "feature": texts(changes, "feature"),
            "value": numbers(changes, "from"),
            "level": texts(changes, "from"),
            "new_value": numbers(changes, "to"),
            "new_level": texts(changes, "to"),
            "change_cost": numbers(changes, "cost"),
            "unusual": texts(answers, "unusual"),
            "model_rows": self.model_rows[places],
            "warnings": self._texts(map("; ".join, self.warnings), places),
        }
        return self._frame(columns, np.bincount(places))

    def decision_page(
        self, reasons: "Reasons | None" = None, *, title: str = "About this decision"
    ) -> str:
        """One self-contained page for one person: the decision, its reasons, and what would change it.

        The result must be of one row, as `result.by_id(...)` is. That row's `reasons`, from
        `ReasonCodes.reasons`, are found among any others by its ID.
        """
        if len(self) != 1:
            raise UnsupportedError(
                f"the page is about one row, not {len(self)}; use result.by_id(...)"
            )
        if reasons is not None and not hasattr(reasons, "_source_of"):
            raise UnsupportedError(
                f"reasons come from ReasonCodes.reasons, not as a {type(reasons).__name__}"
            )
        source = None if reasons is None else reasons._source_of(self.ids[0])
        return _native.decision_page(self._shown(0), source, title)

    @property
    def _own(self) -> list[Record]:
        return [records[0] for records in self._parsed]

    def _of_best(self, key: str) -> Floats:
        return np.array([own[0][key] if own else None for own in self.answers], dtype=float)

    def _like_data(self, layout: Layout, cells: Floats) -> Any:
        library = _frames.library_of(self._data)
        if library == (layout.library if layout.is_frame else None):
            rows = layout.decode(cells)
        else:
            columns = [
                np.asarray(own.decode(cells[:, at])) for at, own in enumerate(layout.columns)
            ]
            if library is None:
                return np.column_stack(columns)
            rows = _frames.frame_of(
                library, dict(zip(_frames.labels_of(self._data), columns, strict=True))
            )
        if library != "pandas":
            return rows
        return rows.set_axis(self._data.index).set_axis(self._data.columns, axis=1)
