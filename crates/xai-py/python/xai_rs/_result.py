"""What every method's result can do."""

import html
import json
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._bad_rows import Skipped
from ._deep_pixels import in_8_bits
from ._errors import SettingError, UnsupportedError
from ._exact_rows import ExactRows
from ._figure import SLIDE, Figure, Size, Theme, look
from ._frames import frame_of, is_frame, library_of, take_rows, text_column
from ._ids import Ids, id_text
from ._pickling import Versioned
from ._settings import require_one_of, whole
from ._types import Floats, Record, Texts

# One row's explanations: packed, as the JSON of one for each output, or as its place among exact values.
Source = _native.Records | list[str] | tuple[ExactRows, int]
Sources = list[Source] | ExactRows
# The records of a plot, each with the features that replace its own, and notes below the plot.
Plotted = tuple[Iterator[tuple[str, Any]], list[str]]
R = TypeVar("R", bound="Result")

ROWS_PRINTED = 3
ROWS_IN_A_NOTEBOOK = 300


@lru_cache(maxsize=256)
def _read_runs(text: str) -> Any:
    """Most rows have the same runs, which are then read once. Nothing may change them."""
    return json.loads(text)


class Explained(NamedTuple):
    """The arguments of a `Result`."""

    data: Any
    sources: Sources
    numbers: Sequence[int] | None = None
    ids: Ids | None = None
    skipped: Sequence[Skipped] = ()


class Result(Versioned):
    """The explanations of some rows. Indexing it by position gives a result of fewer rows."""

    # These are the values of a pickle that is older than they are.
    _ids: Ids | None = None
    _skipped: Sequence[Skipped] = ()

    def __init__(
        self,
        data: Any,
        sources: Sources,
        numbers: Sequence[int] | None = None,
        ids: Ids | None = None,
        skipped: Sequence[Skipped] = (),
    ) -> None:
        """Not public: a result comes from an explainer's `explain`."""
        self._data = data
        self._sources = sources
        self._numbers = range(len(sources)) if numbers is None else numbers
        self._ids = ids
        self._skipped = skipped

    def __len__(self) -> int:
        return len(self._sources)

    def __getitem__(self: R, rows: int | slice | Sequence[int] | NDArray[Any]) -> R:
        mask: Any = rows
        is_labelled_mask = hasattr(mask, "iloc") and np.asarray(mask).dtype == bool
        has_index = library_of(self._data) == "pandas"
        if is_labelled_mask and has_index and not mask.index.equals(self._data.index):
            raise IndexError("a Series that masks a result must have the index of its rows")
        chosen = np.atleast_1d(np.arange(len(self))[rows])
        if chosen.ndim != 1 or len(chosen) == 0:
            raise IndexError("a result is indexed by one or more of its rows")
        sources, numbers = [self._sources[r] for r in chosen], [self._numbers[r] for r in chosen]
        return type(self)(
            take_rows(self._data, chosen), sources, numbers, self._ids and self._ids.take(chosen)
        )

    def __iter__(self: R) -> Iterator[R]:
        return (self[row] for row in range(len(self)))

    def _state(self) -> dict[str, Any]:
        names = ("_data", "_sources", "_numbers", "_ids", "_skipped")
        return {name: getattr(self, name) for name in names}

    def by_id(self: R, id: Any) -> R:
        """The rows that have this ID: a value, a tuple of several, or one of the texts in `ids`."""
        return self[self._rows_with_id(id)]

    def _rows_with_id(self, id: Any) -> list[int]:
        wanted = id_text(id)
        rows = [row for row, text in enumerate(self.ids) if text == wanted]
        if not rows:
            why = next(
                (
                    f": it was skipped, as {s.reason}"
                    for s in self._skipped
                    if wanted == (s.id or str(s.row))
                ),
                "",
            )
            raise KeyError(f"no row has the ID {wanted!r}{why}")
        return rows

    @cached_property
    def ids(self) -> list[str]:
        """Each row's ID as text. Without an index or `id`, it is the row's position in the call."""
        return list(map(str, self._numbers)) if self._ids is None else self._ids.texts()

    @property
    def skipped(self) -> list[Skipped]:
        """The rows that `on_error="skip"` left out of this result, and why."""
        return list(self._skipped)

    @property
    def data(self) -> Any:
        """The explained inputs. A frame keeps its index. A text or an image is `data[0]`."""
        return self._data

    @property
    def warnings(self) -> list[list[str]]:
        """For each row, the reasons to doubt it, over all its outputs."""
        return [
            list(dict.fromkeys(w["message"] for run in self._runs(row) for w in run["warnings"]))
            for row in range(len(self))
        ]

    def has_warning(self, kind: str) -> NDArray[np.bool_]:
        """For each row, whether any of its outputs has a warning of this kind, such as `poor_fit`."""
        found = [
            [w["kind"] for run in self._runs(row) for w in run["warnings"]]
            for row in range(len(self))
        ]
        has_kind = np.array([kind in kinds for kinds in found])
        if not has_kind.any():
            _native.require_warning_kind(kind)
        return has_kind

    @property
    def methods(self) -> Texts:
        """For each row, the method that was used, such as `tree-shap`."""
        return np.array([self._runs(row)[0]["method"] for row in range(len(self))], dtype=object)

    @property
    def model_rows(self) -> NDArray[np.int64]:
        """For each row, the number of model rows that its explanation rests on."""
        return np.array([self._runs(row)[0]["model_rows"] for row in range(len(self))])

    def to_records(self) -> list[Record]:
        """Everything that is known, as one dictionary for each row and output."""
        return [record for row in range(len(self)) for record in self._records(row)]

    def to_json(self) -> str:
        """The records as JSON Lines, which the command line and the Rust crates read."""
        return "".join(json.dumps(record) + "\n" for record in self.to_records())

    def to_html(self, *, target: Any = None, title: str = "Explanations", top: int = 10) -> str:
        """A self-contained report, on the output `target` or else on each row's default output."""
        if self._is_masked:
            given, record, top = self._data[0], self._shown(0, target), whole("top", top)
            if isinstance(given, str):
                return _native.highlighted_text(given, record, title, top)
            return _native.image_overlay(in_8_bits(given), record, title, top)
        return self._page(target, title, whole("top", top), self._left_out(target), brief=False)

    def _page(self, target: Any, title: str, top: int, notes: list[str], brief: bool) -> str:
        records = (self._shown(row, target) for row in range(len(self)))
        return _native.html(records, title, top, notes, brief)

    def _left_out(self, target: Any, rows: int | None = None) -> list[str]:
        """A sentence, if one is needed, about the outputs that a view of the first `rows` omits."""
        records = self._records(0)
        if len(records) == 1:
            return []
        names, scale = [record["output"] for record in records], records[0]["scale"]
        # Only among more than two classes does the output that is shown depend on the row.
        varies = target is None and scale != "value" and len(names) > 2
        shown: set[str] = set()
        for row in range(min(len(self), rows or len(self)) if varies else 1):
            shown.add(self._shown_record(row, target)["output"])
            if len(shown) == len(names):
                break
        note = _native.left_out(names, scale, list(shown))
        return [] if note is None else [note]

    def to_svg(self, *, target: Any = None, top: int = 10) -> str:
        """The plot of a result of one row."""
        if len(self) != 1:
            raise UnsupportedError(f"a plot shows one row, not {len(self)}; use result[row]")
        return self.plot(target=target, top=top, size=None).to_svg()

    def plot(
        self,
        kind: str | None = None,
        *,
        feature: str | None = None,
        target: Any = None,
        top: int = 10,
        size: Size = SLIDE,
        title: str | None = None,
        theme: Theme = "auto",
    ) -> Figure:
        """One plot, to show in a notebook or to save as SVG or PNG.

        The kinds for one row are `explanation` (the default), `waterfall` and `tree`. Those for many
        rows are `summary` (the default), `beeswarm` and `dependence`, which is about `feature` or else
        the most important one. `size` is in pixels; None gives the narrow shape that a page has.
        """
        settings = look(top, size, title, theme)
        kind, feature = (None if name is None else str(name) for name in (kind, feature))
        records, note = self._plotted(target, kind, feature)
        notes = " ".join([*note, *self._left_out(target)])
        return Figure(_native.picture(records, kind, feature, settings, notes or None))

    def _plotted(self, target: Any, kind: str | None, feature: str | None) -> Plotted:
        return ((self._shown(row, target), None) for row in range(len(self))), []

    def __repr__(self) -> str:
        rows = islice(range(len(self)), ROWS_PRINTED)
        parts = [f"row {self._label(r)}\n{_native.text(self._shown(r), 10)}" for r in rows]
        if len(self) > ROWS_PRINTED:
            doubted = sum(map(bool, self.warnings[ROWS_PRINTED:]))
            parts.append(f"and {len(self) - ROWS_PRINTED} more rows, {doubted} with warnings")
        parts += self._left_out(None, ROWS_PRINTED)
        if self._skipped:
            parts.append(f"Rows that were skipped: {len(self._skipped)}; see .skipped")
        return "\n".join(parts)

    def _repr_html_(self) -> str:
        if len(self) == 1 and not self._is_masked:
            return self.to_svg()
        page = html.escape(self.to_html() if self._is_masked else self._brief_page())
        # A frame keeps the report's styles and the notebook's apart.
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:40em;border:0"></iframe>'

    def _brief_page(self) -> str:
        """A small page about a random sample, since the first rows of sorted data are not typical."""
        shown, notes = self, ["to_html() gives the whole report, and plot() gives one plot."]
        if len(self) > ROWS_IN_A_NOTEBOOK:
            drawn = np.random.default_rng(0).choice(len(self), ROWS_IN_A_NOTEBOOK, replace=False)
            shown, doubted = self[np.sort(drawn)], sum(map(bool, self.warnings))
            sample = f"This sums up a random {len(shown):,} of the {len(self):,} rows."
            notes.insert(0, f"{sample} Rows with warnings, among them all: {doubted:,}.")
        if self._skipped:
            notes.append(f"Rows that were skipped: {len(self._skipped):,}; see .skipped.")
        return shown._page(None, "Explanations", 10, notes + shown._left_out(None), brief=True)

    @property
    def _is_masked(self) -> bool:
        return not is_frame(self._data) and bool(self._data.ndim == 1)

    def _label(self, row: int) -> str:
        return _native.row_label(self._numbers[row], None if self._ids is None else self.ids[row])

    def _frame(self, columns: dict[str, Any], lines_per_row: int | NDArray[Any]) -> Any:
        """A frame in the library of the explained rows, and by default pandas. It has their IDs too."""
        library, ids = library_of(self._data) or "pandas", self._ids
        rows = np.repeat(np.arange(len(self)), lines_per_row)
        if ids is not None and not ids.is_index:
            own = ids.take(rows).columns()
            if clashes := [label for label in own if label in columns]:
                raise SettingError(
                    f"id has {clashes}, as the result does; rename them in the frame"
                )
            own = {label: c.array if library == "pandas" else c for label, c in own.items()}
            columns = {**own, **columns}
        if "decision" in self._runs(0)[0]:
            runs = (self._runs(row)[0] for row in range(len(self)))
            decided = (run.get("decision", {}).get("class", "") for run in runs)
            columns = {**columns, "decision": self._texts(decided, rows)}
        frame = frame_of(library, columns)
        if library != "pandas":
            return frame
        import pandas as pd

        index = self._data.index if is_frame(self._data) else pd.Index(self._numbers)
        return frame.set_axis(index.take(rows))

    def _texts(self, texts: Any, places: Any = None) -> Any:
        """A column for `_frame` of the `texts` at these `places`, each converted only once."""
        return text_column(library_of(self._data) or "pandas", list(texts), places)

    def _records(self, row: int) -> list[Record]:
        source = self._sources[row]
        if isinstance(source, tuple):
            lines = source[0].records(source[1])
        else:
            lines = source if isinstance(source, list) else source.lines()
        name = {"row": self._numbers[row], **({} if self._ids is None else {"id": self.ids[row]})}
        return [{**json.loads(line), **name} for line in lines]

    @cached_property
    def _parsed(self) -> list[list[Record]]:
        return [self._records(row) for row in range(len(self))]

    def _runs(self, row: int) -> list[Record]:
        source = self._sources[row]
        if isinstance(source, list):
            return self._records(row)
        if isinstance(source, tuple):
            return [_read_runs(source[0].run_of(source[1]))]
        runs: list[Record] = _read_runs(source.runs())
        return runs

    def _numbers_of(self, *path: str) -> Floats:
        """One number of each record, as rows × outputs. One that is not known is NaN."""
        found: Any = self._parsed
        for key in path:
            found = [[record[key] for record in records] for records in found]
        return np.array(found, dtype=float)

    def _shown(self, row: int, target: Any = None, predicted: bool = False) -> str:
        return json.dumps(self._shown_record(row, target, predicted))

    def _shown_record(self, row: int, target: Any = None, predicted: bool = False) -> Record:
        """The record of `target`. By default: of the second of two classes, of the predicted one of
        more, or of a regression's first output."""
        records = self._records(row)
        names = [record.get("output", record.get("label")) for record in records]
        if target is None and predicted and len(records) > 1 and "decision" in records[0]:
            target = records[0]["decision"]["class"]
        if target is not None:
            require_one_of("target", str(target), names)
            return records[names.index(str(target))]
        if len(records) == 1:
            return records[0]
        outputs = json.dumps({"scale": records[0]["scale"], "names": names})
        predictions = [record["prediction"] for record in records]
        return records[_native.default_output(outputs, predictions, predicted)]
