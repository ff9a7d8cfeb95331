"""Reason codes: the features that count most against each row, in the user's own words."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import SettingError, UnsupportedError, warn
from ._pickling import Versioned
from ._result import ROWS_PRINTED, Result
from ._settings import require_one_of, whole
from ._types import Record, Texts


class ReasonCodes(Versioned):
    """Turns Shapley values into the few reasons that count most against each row.

    The rows are compared with the explainer's reference data, so build the explainer on a group such
    as the approved applicants. Give it `cutoff`, and each row's reasons come with its decision.

    Args:
        target: the class or output that `adverse` is about.
        adverse: the direction of that output that is bad for the person.
        top: the most reasons to give.
        wording: each feature's reason. Features with one wording are added up, and a feature with
            none is a reason under its own name.
        high: by feature, the wording to use where its value is above the reference data's median.
        low: the same for a value below the median.
        withhold: features that must not be given as reasons. A row in which one would have been
            listed is flagged.
        reference: what to call the reference data, such as "approved applicants".
    """

    def __init__(
        self,
        target: Any,
        *,
        adverse: Literal["higher", "lower"],
        top: int = 4,
        wording: Mapping[Any, str] | None = None,
        high: Mapping[Any, str] | None = None,
        low: Mapping[Any, str] | None = None,
        withhold: Sequence[Any] | None = None,
        reference: str | None = None,
    ) -> None:
        require_one_of("adverse", adverse, ("higher", "lower"))
        if isinstance(withhold, str):
            raise SettingError(f"withhold is a list of features, such as [{withhold!r}]")
        self._target, self._adverse, self._top = str(target), adverse, whole("top", top)
        self._wordings = [_pairs("wording", wording), _pairs("high", high), _pairs("low", low)]
        self._withheld = [] if withhold is None else [str(name) for name in withhold]
        self._reference = None if reference is None else str(reference)

    def reasons(self, result: Result) -> "Reasons":
        """The reasons for each row of a `ShapResult`, fresh or from `read_records`."""
        if not isinstance(result, Result):
            raise UnsupportedError(f"reasons need a result of Shap, not a {type(result).__name__}")
        codes, first = self._engine(), result._records(0)
        if "output" not in first[0]:
            # Rust says why a rule has no reasons, which helps more than that its label is another.
            codes.reasons(json.dumps(first[0]))
        found = [codes.reasons(result._shown(row, self._target)) for row in range(len(result))]
        if len(first) > 2 and first[0]["scale"] == "margin":
            warn(
                "these are margins; with more than two classes, a feature can raise a class's margin "
                'and yet lower its probability, so consider output="probability"'
            )
        return Reasons(self, result, found)

    def _engine(self) -> _native.ReasonCodes:
        return _native.ReasonCodes(
            self._target, self._adverse, self._top, self._wordings, self._withheld, self._reference
        )


def _pairs(name: str, given: Any) -> list[tuple[str, str]]:
    """A mapping's features with their wordings. A pandas Series serves as a mapping."""
    if given is None:
        return []
    if not hasattr(given, "items"):
        raise SettingError(f"{name} maps each feature to its wording, but is {given!r}")
    for feature, text in given.items():
        if not isinstance(text, str) or not text.strip():
            raise SettingError(f"{name}[{feature!r}] is {text!r}, but must be a wording")
    return [(str(feature), text) for feature, text in given.items()]


class Reasons(Versioned):
    """The reasons for some rows. Indexing it by position gives those of fewer rows.

    Read `is_flagged`, `is_settled` and `is_decided_favourably` before passing a row's reasons on.
    """

    def __init__(
        self, codes: ReasonCodes, result: Result, found: list[tuple[str, bool, bool]]
    ) -> None:
        """Not public: it comes from `ReasonCodes.reasons`."""
        self._codes, self._result, self._found = codes, result, found

    def __len__(self) -> int:
        return len(self._found)

    def __getitem__(self, rows: int | slice | Sequence[int] | NDArray[Any]) -> "Reasons":
        result, chosen = self._result[rows], np.atleast_1d(np.arange(len(self))[rows])
        return Reasons(self._codes, result, [self._found[row] for row in chosen])

    def __iter__(self) -> Iterator["Reasons"]:
        return (self[row] for row in range(len(self)))

    def _state(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("_codes", "_result", "_found")}

    def by_id(self, id: Any) -> "Reasons":
        """The rows that have this ID, as in `ShapResult.by_id`."""
        return self[self._result._rows_with_id(id)]

    @property
    def ids(self) -> list[str]:
        """Each row's ID as text."""
        return self._result.ids

    @property
    def wordings(self) -> list[list[str]]:
        """Each row's reasons, the worst first."""
        return [[reason["wording"] for reason in row["reasons"]] for row in self._parsed]

    @property
    def withheld(self) -> list[list[str]]:
        """Each row's withheld reasons that would have been listed, or within their error could have."""
        return [[own["wording"] for own in row.get("withheld", [])] for row in self._parsed]

    @property
    def is_flagged(self) -> NDArray[np.bool_]:
        """For each row, whether it has any of those, so that its list is not the whole story."""
        return np.array(["withheld" in row for row in self._parsed])

    @property
    def is_settled(self) -> NDArray[np.bool_]:
        """For each row, whether its list and its order stand, with no doubt, flag or warning."""
        return np.array([found[1] for found in self._found])

    @property
    def is_decided_favourably(self) -> NDArray[np.bool_]:
        """For each row, whether it is on the good side of the cut-off, with no refusal to explain."""
        self._decisions()
        return np.array([found[2] for found in self._found])

    @property
    def decisions(self) -> Texts:
        """The class that each row gets at the explainer's `cutoff`."""
        return np.array([decision["class"] for decision in self._decisions()], dtype=object)

    def to_frame(self) -> Any:
        """One line for each reason, or one with no rank for a row that has none.

        The columns are those of the command line's CSV file. The library, the index and the IDs are
        those of `ShapResult.to_frame`.
        """
        result = self._result
        columns = {
            name: result._texts(cells) if is_text else np.array(cells, dtype=float)
            for name, is_text, cells in _native.reason_columns([found[0] for found in self._found])
        }
        rows = columns["row"].astype(int)
        columns["row"] = np.array(result._numbers)[rows]
        return result._frame(columns, np.bincount(rows))

    def to_records(self) -> list[Record]:
        """Each row's record of the target, with its reasons in the further field `reason_codes`."""
        return [
            {**json.loads(record), "reason_codes": json.loads(found[0])}
            for record, found in zip(self._shown(), self._found, strict=True)
        ]

    def to_json(self) -> str:
        """The records as JSON Lines, as `xai explain --reasons` writes them."""
        return "".join(json.dumps(record) + "\n" for record in self.to_records())

    def to_html(self, *, title: str = "Reasons", top: int = 10) -> str:
        """A self-contained report for a reviewer, which counts the reasons and the flagged rows."""
        return self._codes._engine().html(self._shown(), title, whole("top", top))

    def __repr__(self) -> str:
        parts = [
            f"row {self._result._label(row)}\n{_native.reasons_text(found[0])}"
            for row, found in enumerate(self._found[:ROWS_PRINTED])
        ]
        if len(self) > ROWS_PRINTED:
            doubted = np.count_nonzero(~self.is_settled[ROWS_PRINTED:])
            parts.append(
                f"and {len(self) - ROWS_PRINTED} more rows, {doubted} with warnings or doubts"
            )
        return "\n\n".join(parts)

    @cached_property
    def _parsed(self) -> list[Record]:
        return [json.loads(found[0]) for found in self._found]

    def _shown(self) -> Iterator[str]:
        return (self._result._shown(row, self._codes._target) for row in range(len(self)))

    def _source_of(self, id: str) -> tuple[_native.ReasonCodes, str]:
        """The codes, and the record of the one row that has this ID."""
        rows = [row for row, own in enumerate(self.ids) if own == id]
        if len(rows) != 1:
            raise UnsupportedError(
                f"the reasons have {len(rows)} rows with the ID {id!r}, and one is needed; "
                "explain the same rows, with the same id, for the reasons and for the changes"
            )
        return self._codes._engine(), self._result._shown(rows[0], self._codes._target)

    def _decisions(self) -> list[Record]:
        if any("decision" not in row for row in self._parsed):
            raise UnsupportedError("these rows have no decision; give the explainer a cutoff")
        return [row["decision"] for row in self._parsed]
