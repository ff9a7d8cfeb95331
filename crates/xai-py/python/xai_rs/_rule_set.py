"""A few rules that together cover most of a class's decisions."""

import html
import json
import math

from . import _native
from ._pickling import Versioned
from ._types import Record


class RuleSet(Versioned):
    """A few rules for one class. A row is covered if it meets any of them. Read `status` first.

    Its shares are measured on reference rows that the search never saw, and are NaN if there are none.
    """

    def __init__(self, stored: str) -> None:
        """Not public: it comes from `Anchors.rule_set`, or from `RuleSet.from_json`."""
        self._stored = stored

    @staticmethod
    def from_json(stored: str) -> "RuleSet":
        """Reads what `to_json` or `xai rules --format json` wrote."""
        _native.rule_set_text(stored)
        return RuleSet(stored.strip())

    def __len__(self) -> int:
        return len(self.conditions)

    @property
    def label(self) -> str:
        """The name of the class that the rules predict."""
        return str(self.to_dict()["label"])

    @property
    def status(self) -> str:
        """That of the rules together: `certified`, `certified_on_generated_rows`, or why neither."""
        return str(self.to_dict()["status"])

    @property
    def conditions(self) -> list[list[Record]]:
        """Each rule's conditions, with the keys `feature`, `op` and `value`."""
        return [rule["conditions"] for rule in self.to_dict()["rules"]]

    @property
    def rules(self) -> list[str]:
        """Each rule as text."""
        return [_native.rule(json.dumps(rule)) for rule in self.conditions]

    @property
    def precision(self) -> float:
        """The share of the covered rows that get the class."""
        return self._share("agreeing_rows", "covered_rows")

    @property
    def coverage(self) -> float:
        """The share of all rows that are covered."""
        return self._share("covered_rows", "rows")

    @property
    def class_coverage(self) -> float:
        """The share of the class's rows that are covered."""
        return self._share("agreeing_rows", "class_rows")

    @property
    def warnings(self) -> list[str]:
        """The reasons to doubt it."""
        return [warning["message"] for warning in self.to_dict()["warnings"]]

    def to_dict(self) -> Record:
        """Everything that is known, with each rule's own figures."""
        return dict(json.loads(self._stored))

    def to_json(self) -> str:
        """The same as one line of JSON."""
        return self._stored

    def to_html(self, *, title: str | None = None) -> str:
        """A self-contained page."""
        return _native.rule_set_html(self._stored, title or f"When the model decides {self.label}")

    def __repr__(self) -> str:
        return _native.rule_set_text(self._stored)

    def _repr_html_(self) -> str:
        page = html.escape(self.to_html())
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:40em;border:0"></iframe>'

    def _share(self, part: str, whole: str) -> float:
        counts = self.to_dict()["held_out"]
        return float(counts[part] / counts[whole]) if counts[whole] else math.nan
