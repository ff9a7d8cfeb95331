"""What a review finds about a whole model: curves, importance, interactions and differences."""

import html
import json
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from . import _frames, _native
from ._figure import SLIDE, Figure, Size, Theme, look
from ._pickling import Versioned
from ._types import Floats, Record

UNKNOWN = (np.nan, np.nan)


class Finding(Versioned):
    """A whole review, or one part of it. Every figure is exact or has a 95% interval."""

    def __init__(self, stored: str, library: _frames.Library = "pandas") -> None:
        """Not public: it comes from a `Review`, or from `Finding.from_json`."""
        self._stored, self._library = stored, library

    @staticmethod
    def from_json(stored: str) -> "Finding":
        """Reads what `to_json` or `xai review --format json` wrote, as its own kind of finding."""
        _native.FindingViews(stored)
        return KINDS.get(json.loads(stored)["kind"], Finding)(stored.strip())

    def _state(self) -> dict[str, Any]:
        return {"_stored": self._stored, "_library": self._library}

    @cached_property
    def _parsed(self) -> Record:
        return self.to_dict()

    @cached_property
    def _views(self) -> _native.FindingViews:
        return _native.FindingViews(self._stored)

    @property
    def output_names(self) -> list[str]:
        """The classes or outputs that it has figures for."""
        return list(self._parsed["scope"]["outputs"])

    @property
    def scale(self) -> str:
        """The unit of the model's outputs."""
        return str(self._parsed["scope"]["scale"])

    @property
    def is_exact(self) -> bool:
        """Whether the figures are exact for the rows of the data."""
        return bool(self._parsed["scope"]["interval_over"] == "nothing")

    @property
    def interval_meaning(self) -> str:
        """A sentence on what the intervals allow for."""
        return self._views.interval_meaning()

    @property
    def rows_used(self) -> int:
        """How many rows it was measured on. If that is not all, they are a random sample."""
        return int(self._parsed["scope"]["rows_used"])

    @property
    def model_rows(self) -> int:
        """How many rows the model was asked about, beyond one pass over the data."""
        return int(self._parsed["scope"]["run"]["model_rows"])

    @property
    def warnings(self) -> list[str]:
        """The reasons to doubt it."""
        return self._views.warnings()

    def to_frame(self) -> Any:
        """One line for each figure, with the columns `value`, `lower` and `upper` among others."""
        table = json.loads(self._views.table())
        columns = {
            name: _column([line[place] for line in table["lines"]])
            for place, name in enumerate(table["columns"])
        }
        return _frames.frame_of(self._library, columns)

    def plot(
        self,
        *,
        target: Any = None,
        top: int = 10,
        size: Size = SLIDE,
        title: str | None = None,
        theme: Theme = "auto",
    ) -> Figure:
        """Its picture, to show in a notebook or to save as SVG or PNG.

        It is about the output `target`: by default the second of two classes, or else the first.
        """
        output = None if target is None else str(target)
        return Figure(self._views.picture(output, look(top, size, title, theme)))

    def to_html(self, *, title: str = "Model review") -> str:
        """A self-contained page."""
        return self._views.html(title)

    def to_dict(self) -> Record:
        """Everything that is known."""
        return dict(json.loads(self._stored))

    def to_json(self) -> str:
        """The same as one line of versioned JSON."""
        return self._stored

    def __repr__(self) -> str:
        return self._views.text()

    def _repr_html_(self) -> str:
        if type(self) is not Finding:
            return self.plot(size=None).to_svg()
        page = html.escape(self.to_html())
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:40em;border:0"></iframe>'


class Measured(Finding):
    """A finding whose main figures are one array."""

    def _measures(self) -> Any:
        """Those figures' records, as an array of objects."""
        raise NotImplementedError

    def _numbers(self, end: int | None) -> Floats:
        measures = self._measures()
        numbers = [
            own["value"] if end is None else (own["interval"] or UNKNOWN)[end]
            for own in measures.flat
        ]
        shaped: Floats = np.array(numbers, dtype=float).reshape(measures.shape)
        return shaped

    @property
    def values(self) -> Floats:
        """The figures."""
        return self._numbers(None)

    @property
    def lower(self) -> Floats:
        """Where their 95% intervals start: at the value if that is exact, and NaN if unknown."""
        return self._numbers(0)

    @property
    def upper(self) -> Floats:
        """Where those intervals end."""
        return self._numbers(1)


class PartialDependence(Measured):
    """The mean output if every row had the same value of a feature.

    `values` is grid × outputs, or for two features first grid × second grid × outputs.
    """

    @property
    def _shape(self) -> list[int]:
        return [len(grid["values"]) for grid in self._parsed["grids"]]

    def _measures(self) -> Any:
        return np.array(self._parsed["values"]).reshape(*self._shape, -1)

    @property
    def grid(self) -> Any:
        """The feature's values, or a pair of such arrays. A level or a time is its text."""
        grids = tuple(_grid(grid) for grid in self._parsed["grids"])
        return grids[0] if len(grids) == 1 else grids

    @property
    def row_shares(self) -> Floats:
        """Where the data lies: the share of the rows that are nearest to each point."""
        return np.array(self._parsed["row_shares"], dtype=float).reshape(self._shape)

    @property
    def unrealistic_shares(self) -> Floats:
        """The share of the rows that each point turns into rows that do not occur."""
        return np.array(self._parsed["unrealistic_shares"], dtype=float).reshape(self._shape)

    @property
    def individual(self) -> Floats:
        """The exact curves of some single rows: rows × grid × outputs."""
        curves = [curve["values"] for curve in self._parsed["individual"]]
        return np.array(curves, dtype=float).reshape(
            len(curves), *self._shape, len(self.output_names)
        )

    @property
    def individual_rows(self) -> list[int]:
        """The positions of those rows in the data."""
        return [curve["row"] for curve in self._parsed["individual"]]


class AccumulatedEffects(Measured):
    """A feature's accumulated local effects. `values` is grid × outputs, and centred on the rows."""

    def _measures(self) -> Any:
        return np.array(self._parsed["values"])

    @property
    def grid(self) -> Any:
        """The feature's values. Levels are in an order in which neighbours have similar rows."""
        return _grid(self._parsed["grid"])

    @property
    def row_shares(self) -> Floats:
        """Where the data lies: the share of the rows that are nearest to each value."""
        return np.array(self._parsed["row_shares"], dtype=float)


class Importance(Measured):
    """Permutation importance. `values` is each feature's rise in the loss, the largest first."""

    def _measures(self) -> Any:
        return np.array([own["measure"] for own in self._parsed["features"]])

    @property
    def feature_names(self) -> list[str]:
        """The features, in the order of `values`."""
        return [own["feature"] for own in self._parsed["features"]]

    @property
    def loss(self) -> str:
        """The name of the loss."""
        return str(self._parsed["loss"])

    @property
    def model_loss(self) -> float:
        """The model's mean loss on the rows as they are."""
        return float(self._parsed["model_loss"]["value"])


class InteractionStrength(Measured):
    """How strongly features interact. `values` is each pair's strength, the strongest first.

    `to_frame` also has each feature's total effect, and the part of it that interacts.
    """

    def _measures(self) -> Any:
        return np.array([pair["strength"] for pair in self._parsed["pairs"]])

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """The pairs of features, in the order of `values`."""
        return [tuple(pair["features"]) for pair in self._parsed["pairs"]]


class Difference(Measured):
    """A difference in each output, which is split among the features."""

    _key: str

    @property
    def feature_names(self) -> list[str]:
        """The features, in the order of `values`: the largest part of the last output first."""
        return [own["feature"] for own in self._parsed[self._key][-1]["features"]]

    def _measures(self) -> Any:
        splits = self._parsed[self._key]
        by_name = [{own["feature"]: own["measure"] for own in s["features"]} for s in splits]
        return np.array([[output[name] for output in by_name] for name in self.feature_names])

    @property
    def total(self) -> Floats:
        """The whole difference in each output. `to_frame` has its interval."""
        return _values(split["total"] for split in self._parsed[self._key])


class GroupGap(Difference):
    """One group's mean output less another's. `values` is features × outputs, and sums to `total`."""

    _key = "gaps"

    @property
    def groups(self) -> tuple[str, str]:
        """The names of the group, and of the one that it is compared with."""
        first, second = self._parsed["groups"]
        return first["name"], second["name"]

    @property
    def means(self) -> Floats:
        """The two groups' mean outputs: groups × outputs."""
        return np.array([_values(group["means"]) for group in self._parsed["groups"]])


class ModelChange(Difference):
    """How a model differs from an earlier one. `total` is the mean size of a row's change.

    `values` is features × outputs. With the shift of the model's mean, it sums to `total`.
    `to_frame` also splits the change of each kind of flip.
    """

    _key = "sizes"

    @property
    def flips(self) -> dict[tuple[str, str], list[int]]:
        """The positions of the rows whose decision changes, by their earlier and later class."""
        return {(flip["from"], flip["to"]): list(flip["rows"]) for flip in self._parsed["flips"]}


KINDS: dict[str, type[Finding]] = {
    "partial_dependence": PartialDependence,
    "accumulated_effects": AccumulatedEffects,
    "importance": Importance,
    "interaction_strength": InteractionStrength,
    "group_gap": GroupGap,
    "model_change": ModelChange,
}


def _values(measures: Iterable[Record]) -> Floats:
    return np.array([own["value"] for own in measures], dtype=float)


def _grid(grid: Record) -> Any:
    cells = grid["values"]
    has_text = any(isinstance(cell, str) for cell in cells)
    return np.array(cells, dtype=object if has_text else float)


def _column(cells: list[Any]) -> Any:
    """Numbers with NaN for a gap, or else texts with None."""
    if any(isinstance(cell, str) for cell in cells):
        return np.array([None if cell is None else str(cell) for cell in cells], dtype=object)
    return np.array(cells, dtype=float)
