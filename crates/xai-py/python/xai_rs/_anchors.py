"""Rules under which a classifier keeps its prediction."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from . import _native
from ._description import Description
from ._explainer import Explainer
from ._progress import Listener
from ._result import Result
from ._settings import BATCH_MEMORY, Method
from ._types import Floats, Record, Scale, Texts

SHARES = (
    "precision",
    "precision_lower",
    "precision_upper",
    "coverage",
    "reference_precision",
    "base_rate",
)


class AnchorsResult(Result):
    """One rule for each row. Read `status` first: a rule is given even if it is not precise."""

    @property
    def status(self) -> Texts:
        """`certified`, `no_condition_needed`, `accepted`, `not_reached` or `budget_spent`."""
        return np.array(self._field("status"), dtype=object)

    @property
    def labels(self) -> Texts:
        """The name of the class that each rule predicts: a string, also for a numbered class."""
        return np.array(self._field("label"), dtype=object)

    @property
    def rules(self) -> Texts:
        """Each rule as text."""
        return np.array([_native.rule(json.dumps(rule)) for rule in self.conditions], dtype=object)

    @property
    def conditions(self) -> list[list[Record]]:
        """Each rule's conditions, with the keys `feature`, `op` and `value`."""
        return self._field("conditions")

    @property
    def precision(self) -> Floats:
        """The share of perturbed samples within each rule that get its label."""
        return self._numbers_of("precision")[:, 0]

    @property
    def precision_lower(self) -> Floats:
        """A lower bound on the true precision, at the confidence 1 − `delta`."""
        return self._numbers_of("precision_lower")[:, 0]

    @property
    def precision_upper(self) -> Floats:
        """An upper bound on it, at the same confidence."""
        return self._numbers_of("precision_upper")[:, 0]

    @property
    def reference_precision(self) -> Floats:
        """The precision on the reference rows that meet each rule; NaN if none does."""
        return self._numbers_of("reference_precision")[:, 0]

    @property
    def base_rate(self) -> Floats:
        """The share of all reference rows that get each label."""
        return self._numbers_of("base_rate")[:, 0]

    @property
    def coverage(self) -> Floats:
        """The share of the reference rows that meet each rule."""
        return self._numbers_of("coverage")[:, 0]

    def to_frame(self) -> Any:
        """One line for each row, with the library, the index and the `row` of `ShapResult.to_frame`."""
        columns = {
            "row": np.array(self._numbers),
            "label": self._texts(self.labels),
            "status": self._texts(self.status),
            "rule": self._texts(self.rules),
            **{name: self._numbers_of(name)[:, 0] for name in SHARES},
            "model_rows": self.model_rows,
            "warnings": self._texts(map("; ".join, self.warnings)),
        }
        return self._frame(columns, lines_per_row=1)

    def _field(self, key: str) -> list[Any]:
        return [records[0][key] for records in self._parsed]


class Anchors(Explainer):
    """An if-then rule for each row, under which the model keeps the class that it predicts.

    Args:
        precision: the precision that a rule must have.
        delta: the greatest chance of certifying a rule that does not have it.
        epsilon: how much less precise than the best a rule that the search keeps may be.
        beam_width: how many rules the search extends at each step.
        batch_size: how many samples of a rule are drawn at a time.
        bins: how many bins give the search its first thresholds on a numeric column.
        procedure: `thesis` accepts rules as the anchor-exp package does, with no guarantee.

    The other arguments are those of `Shap`. An estimator's classes are those of its `predict`,
    unless `cutoff` is given.
    """

    def __init__(
        self,
        model: Any,
        data: Any,
        *,
        seed: int = 0,
        budget: int | None = None,
        precision: float = 0.95,
        delta: float = 0.05,
        epsilon: float = 0.15,
        beam_width: int = 1,
        batch_size: int = 100,
        bins: int = 4,
        procedure: Literal["certified", "thesis"] = "certified",
        output: Scale | None = None,
        cutoff: float | None = None,
        classes: Sequence[Any] | None = None,
        feature_names: Sequence[str] | None = None,
        categorical: Sequence[Any] | None = None,
        groups: Mapping[str, Sequence[Any]] | None = None,
        weights: Any = None,
        batch_memory: int = BATCH_MEMORY,
    ) -> None:
        settings = Method.of(
            "anchors",
            batch_memory,
            seed=seed,
            budget=budget,
            precision=precision,
            delta=delta,
            epsilon=epsilon,
            beam_width=beam_width,
            batch_size=batch_size,
            bins=bins,
            procedure=procedure,
            cutoff=cutoff,
        )
        described = Description(
            output, classes, feature_names, categorical, groups, cutoff, weights
        )
        super().__init__(model, data, described, settings)

    def explain(
        self,
        rows: Any,
        *,
        progress: Listener = True,
        check: bool = True,
        on_error: Literal["raise", "skip"] = "raise",
        id: Any = None,
    ) -> AnchorsResult:
        """Explains the rows. The arguments are those of `Shap.explain`."""
        return AnchorsResult(*self._explain(rows, progress, check, on_error, id))
