"""Rules under which a classifier keeps its prediction."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._conditions import Conditions, new_levels, rule_json
from ._description import Description
from ._errors import UnsupportedError
from ._explainer import Explainer
from ._progress import Listener
from ._result import Result
from ._rule_set import RuleSet
from ._settings import BATCH_MEMORY, Method, whole
from ._subject import Subject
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
        """`certified`, `no_condition_needed`, `accepted`, `not_reached` or `budget_spent`.

        Under realistic sampling it may also be `certified_on_generated_rows`.
        """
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
        """The share of the rows within each rule that get its label. `measured_on` says which rows."""
        return self._numbers_of("precision")[:, 0]

    @property
    def measured_on(self) -> Texts:
        """`samples`, or under realistic sampling `real_rows` or `generated_rows`."""
        return np.array([r[0].get("measured_on", "samples") for r in self._parsed], dtype=object)

    @property
    def independent_precision(self) -> Floats:
        """Under realistic sampling, the precision with features redrawn independently; else NaN."""
        return np.array([r[0].get("independent_precision") for r in self._parsed], dtype=float)

    @property
    def proxies(self) -> list[list[str]]:
        """Each rule's features that made no difference to the model, under realistic sampling."""
        return [[e["feature"] for e in own if e.get("is_proxy")] for own in self._field("effects")]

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
        if (self.measured_on != "samples").any():
            columns["measured_on"] = self._texts(self.measured_on)
            columns["independent_precision"] = self.independent_precision
        return self._frame(columns, lines_per_row=1)

    def _field(self, key: str) -> list[Any]:
        return [records[0][key] for records in self._parsed]


class Anchors(Explainer):
    """An if-then rule for each row, under which the model keeps the class that it predicts.

    Args:
        sampling: `realistic` measures precision on real rows, or on rows like them, which gives shorter
            and wider rules. `independent` redraws each feature on its own.
        max_conditions: the most conditions in a rule.
        min_coverage: the least share of the reference rows that a rule must cover.
        exclude: the names of columns or groups that no rule may name.
        level_sets: whether a condition may be a set of levels or "not missing". Under realistic sampling
            it always may.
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
        sampling: Literal["independent", "realistic"] = "independent",
        max_conditions: int | None = None,
        min_coverage: float | None = None,
        exclude: Sequence[str] | None = None,
        level_sets: bool = False,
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
            sampling=sampling,
            max_conditions=max_conditions,
            min_coverage=min_coverage,
            exclude=exclude,
            level_sets=level_sets,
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

    def score(self, rule: Conditions, label: Any) -> AnchorsResult:
        """Measures how reliably the model predicts the class `label` under a rule of your own.

        A rule is a list of conditions, such as `[("age", ">", 30), ("housing", "in", ["rent"])]`, or
        one of a result's `conditions`. The confidence is for one rule that was chosen beforehand.
        """
        subject = self._table_subject()
        binding = subject.checked_binding(new_levels(rule, subject.layout))
        record = self._engine(binding).score(
            binding.host, rule_json(rule, binding.layout), str(label)
        )
        return AnchorsResult(np.empty((1, 0)), [[record]])

    def covers(self, rule: Conditions | RuleSet, rows: Any) -> NDArray[np.bool_]:
        """For each of the `rows`, whether it meets a rule, or any rule of a set. No model is called."""
        subject = self._table_subject()
        rules: Sequence[Conditions] = rule.conditions if isinstance(rule, RuleSet) else [rule]
        rows = subject.select(rows)
        covered = np.zeros(len(rows), dtype=bool)
        for layout, positions, cells in subject.layout.split(rows, is_sampled=False):
            table = layout.table(cells)
            for own in rules:
                covered[positions] |= table.meet(rule_json(own, layout))
        return covered

    def rule_set(self, label: Any, *, max_rules: int = 5) -> RuleSet:
        """A few rules that together cover as many as they can of the rows that get the class `label`.

        It needs `sampling="realistic"`.
        """
        binding, count = self._table_subject().checked_binding(), whole("max_rules", max_rules)
        return RuleSet(self._engine(binding).rule_set(binding.host, str(label), count))

    def _table_subject(self) -> Subject:
        if not isinstance(self._subject, Subject):
            raise UnsupportedError("this is for rules about a table, not a text or an image")
        return self._subject
