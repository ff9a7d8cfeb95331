"""The least change to a row that gets another decision."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Literal

from . import _native
from ._binding import Binding
from ._constraints import constraints_of, ends_of, steps_that_fit
from ._counterfactuals_result import CounterfactualsResult
from ._description import Description
from ._errors import SettingError, UnsupportedError
from ._explainer import Explainer
from ._image import Image
from ._progress import Listener
from ._settings import BATCH_MEMORY, Method, as_target
from ._subject import Subject
from ._text import Text
from ._types import Scale
from ._wide_subject import is_wide

Ends = tuple[float | None, float | None]


class Counterfactuals(Explainer):
    """The least change to each row that gets the wanted class, or a regression's wanted range.

    A change's cost is its size over its feature's scale, and an answer's cost is the sum over its
    changes. Your own model confirms every answer. For trees and linear models, also inside a Pipeline
    or a calibration, the answer is proved to be the cheapest where the budget allows.

    A constraint limits the values that a feature may be changed to; a row's own value may always stay.

    Args:
        target: the wanted class. By default it is the one of two classes that a row does not get now.
            For a regression of several outputs, it names one.
        target_range: for a regression, the lowest and the highest wanted value. Either may be None.
        safety_margin: how far beyond the cut-off, or inside the range, the changed row must be.
        fixed: the columns or groups that may not change.
        increase_only: the columns that may only rise.
        decrease_only: the columns that may only fall.
        ranges: by column, the lowest and the highest new value. By default those of the reference data.
        allowed_levels: by column, the levels that it may be changed to. By default those that occur.
        level_order: by column, all its levels from the lowest to the highest, so that it can move one
            way. An ordered categorical, truth values and numbered levels need none.
        steps: by column, the number that new values must be multiples of. By default a power of ten
            that is small beside the column's spread, and at least 1 for whole numbers.
        scales: by column, the size of a change that costs 1. By default the median distance from the
            column's median, among the values that differ from it. A change of level has the size 1.
        max_changes: the most features that one answer may change.
        answers: the most answers for one row. Each further one leaves alone the feature that cost
            most in each earlier one.
        budget: the most rows that the model is asked about for one row. By default 20,000 for each answer.
        proof_budget: the most steps of the search through trees or a line for one answer.
        groups: columns that move together. They take only combinations that occur in the reference data.

    The other arguments are those of `Shap`. An estimator's classes are those of its `predict`,
    unless `cutoff` is given.
    """

    def __init__(
        self,
        model: Any,
        data: Any,
        *,
        target: Any = None,
        target_range: Ends | None = None,
        cutoff: float | None = None,
        safety_margin: float = 0.0,
        fixed: Sequence[Any] | None = None,
        increase_only: Sequence[Any] | None = None,
        decrease_only: Sequence[Any] | None = None,
        ranges: Mapping[Any, Ends] | None = None,
        allowed_levels: Mapping[Any, Sequence[Any]] | None = None,
        level_order: Mapping[Any, Sequence[Any]] | None = None,
        steps: Mapping[Any, float] | None = None,
        scales: Mapping[Any, float] | None = None,
        max_changes: int | None = None,
        answers: int = 1,
        seed: int = 0,
        budget: int | None = None,
        proof_budget: int = 2_000_000,
        output: Scale | None = None,
        classes: Sequence[Any] | None = None,
        feature_names: Sequence[str] | None = None,
        categorical: Sequence[Any] | None = None,
        groups: Mapping[str, Sequence[Any]] | None = None,
        weights: Any = None,
        batch_memory: int = BATCH_MEMORY,
    ) -> None:
        if isinstance(data, Text | Image) or is_wide(data):
            raise UnsupportedError(
                "counterfactuals are for tables, and not for texts, images or wide sparse matrices"
            )
        described = Description(
            output, classes, feature_names, categorical, groups, cutoff, weights
        )
        # The constraints name columns and levels, so they are read once the data has been.
        subject = Subject(
            model, data, described, Method.of("counterfactuals", batch_memory).request()
        )
        given = {
            "fixed": fixed,
            "increase_only": increase_only,
            "decrease_only": decrease_only,
            "ranges": ranges,
            "allowed_levels": allowed_levels,
            "level_order": level_order,
            "steps": steps,
            "scales": scales,
        }
        if safety_margin and subject.decides_by_own_rule:
            raise SettingError(
                "safety_margin needs to know where the model's decision turns, and its predict has a "
                "rule of its own; give cutoff too"
            )
        method = partial(
            Method.of,
            "counterfactuals",
            batch_memory,
            target=as_target(target),
            target_range=None if target_range is None else ends_of("target_range", target_range),
            safety_margin=safety_margin,
            max_changes=max_changes,
            answers=answers,
            seed=seed,
            budget=budget,
            proof_budget=proof_budget,
        )
        limits = constraints_of(subject.layout, given)
        tried = partial(subject.values_to_try, method(**limits).request())
        limits["steps"] = steps_that_fit(subject.layout, limits["steps"], tried)
        self._method = method(**limits)
        self._subject, self._target = subject, None
        subject.prepare_for(self._method.request())
        self._engine(subject.binding())

    def explain(
        self,
        rows: Any,
        *,
        progress: Listener = True,
        check: bool = True,
        on_error: Literal["raise", "skip"] = "raise",
        id: Any = None,
    ) -> CounterfactualsResult:
        """Searches for each row's answers. The arguments are those of `Shap.explain`."""
        result = CounterfactualsResult(*self._explain(rows, progress, check, on_error, id))
        assert isinstance(self._subject, Subject)
        result._layout = self._subject.layout
        return result

    def _model_of(self, binding: Binding) -> _native.Model:
        assert isinstance(self._subject, Subject)
        return self._subject.confirming(binding)
