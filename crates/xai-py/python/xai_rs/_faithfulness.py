"""Scores of explanations against the model itself."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from . import _native
from ._attributions import Attributions
from ._description import Description
from ._errors import SettingError
from ._progress import Listener, Meter
from ._result import Result
from ._settings import BATCH_MEMORY, Method, require_one_of, whole
from ._subject import Subject
from ._types import Floats, Scale


@dataclass(frozen=True, eq=False)
class Audit:
    """How far each row's attribution is from its true Shapley values.

    Attributes:
        squared_error: an unbiased estimate of the squared distance, which may be below 0.
        interval: its 95% interval, as rows × 2.
        relative_error: 0 is right and 1 is no better than all zeros; NaN if the values are all 0.
    """

    squared_error: Floats
    interval: Floats
    relative_error: Floats


@dataclass(frozen=True, eq=False)
class Curves:
    """The output for each row's predicted class as its top 0, 1, 2… features are changed.

    Attributes:
        deletion: with them taken away, as rows × (features + 1). It should fall fast.
        insertion: with them alone. It should rise fast.
        deletion_area: the area under each deletion curve. Lower is better.
        insertion_area: the area under each insertion curve. Higher is better.
    """

    deletion: Floats
    insertion: Floats
    deletion_area: Floats
    insertion_area: Floats


class Faithfulness:
    """Scores explanations of tables. Give it the reference data that they were made with.

    The arguments are those of `Shap`, and so is the default scale. `budget` is for one row's score.
    """

    def __init__(
        self,
        model: Any,
        data: Any,
        *,
        seed: int = 0,
        budget: int | None = None,
        link: Literal["identity", "logit"] = "identity",
        output: Scale | None = None,
        classes: Sequence[Any] | None = None,
        feature_names: Sequence[str] | None = None,
        categorical: Sequence[Any] | None = None,
        groups: Mapping[str, Sequence[Any]] | None = None,
        cutoff: float | None = None,
        weights: Any = None,
    ) -> None:
        require_one_of("link", link, ("identity", "logit"))
        budget = None if budget is None else whole("budget", budget)
        self._settings = (whole("seed", seed), budget, link == "logit")
        described = Description(
            output, classes, feature_names, categorical, groups, cutoff, weights
        )
        like_shap = Method.of("shap", BATCH_MEMORY, link=link).request()
        self._subject = Subject(model, data, described, like_shap)

    def audit(
        self, result: Attributions, *, target: Any = None, progress: Listener = True
    ) -> Audit:
        """Audits the output `target`, or each row's default one. LIME does not aim at Shapley values."""
        records = [result._shown(row, target) for row in range(len(result))]
        if result.scale == "label" and records:
            used = json.loads(records[0]).get("decision", {}).get("cutoff")
            if used != self._subject.cutoff:
                raise SettingError(
                    f"the result's labels were decided with cutoff={used}; give that"
                )
        return Audit(**self._score("audit", result.data, records, progress))

    def curves(self, result: Result, *, progress: Listener = True) -> Curves:
        """The deletion and insertion curves of any method's result."""
        records = [result._shown(row, predicted=True) for row in range(len(result))]
        return Curves(**self._score("curves", result.data, records, progress))

    def random_curves(self, rows: Any, *, progress: Listener = True) -> Curves:
        """The curves of features in random order, which any explanation should beat."""
        return Curves(**self._score("curves", rows, None, progress))

    def _score(
        self, metric: str, rows: Any, records: list[str] | None, progress: Listener
    ) -> dict[str, Floats]:
        rows = self._subject.select(rows)
        scores: list[Any] = [None] * len(rows)
        with Meter(len(rows), progress) as meter:
            for group in self._subject.split(rows):
                binding, positions, _, table, _, _ = group
                scorer = _native.Faithfulness(binding.model, binding.reference, *self._settings)
                host = replace(binding.host, report=meter.next_run())
                claims = None if records is None else [records[row] for row in positions]
                lines = getattr(scorer, metric)(host, table, claims)
                for row, line in zip(positions, lines, strict=True):
                    scores[row] = json.loads(line)
        return {key: np.array([score[key] for score in scores], dtype=float) for key in scores[0]}
