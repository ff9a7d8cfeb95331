"""Wrappers that pass their input on to one model: Pipelines, searches, frozen models and thresholds."""

import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from . import _native
from ._dropped import dropped_by
from ._estimators import METHODS, Estimator
from ._kinds import is_standard
from ._outputs import Outputs
from ._steps import Step, run, steps_of
from ._types import Scale

if TYPE_CHECKING:
    from ._reader import Place

THRESHOLDS = ("FixedThresholdClassifier", "TunedThresholdClassifierCV")
LIBRARIES = ("sklearn", "imblearn", "xgboost", "lightgbm", "catboost")
# A threshold on the first class gives that class a tie, so the second needs a little more.
PAST_A_TIE = 2e-13


def inner_of(model: Any) -> Any:
    """The fitted model that it passes its input on to, or None if it is no such wrapper."""
    if is_standard(model, "Pipeline"):
        return model.steps[-1][1]
    if is_standard(model, "BaseSearchCV"):
        return getattr(model, "best_estimator_", None)
    if is_standard(model, "FrozenEstimator", *THRESHOLDS):
        return vars(model).get("estimator_", model.estimator)
    return None


def has_own_rule(model: Any) -> bool:
    """Whether a threshold, or a `predict` of the user's own, stands between its scores and its class."""
    owners = [kind.__module__ for kind in type(model).__mro__ if "predict" in vars(kind)]
    if is_standard(model, *THRESHOLDS) or (owners and owners[0].partition(".")[0] not in LIBRARIES):
        return bool(hasattr(model, "classes_"))
    return (inner := inner_of(model)) is not None and has_own_rule(inner)


def wrapper(model: Any, adapt_inner: Callable[[Any], Any]) -> "Passing":
    return (Threshold if is_standard(model, *THRESHOLDS) else Passing)(model, adapt_inner)


class Passing(Estimator):
    """It answers as its inner model does, on every scale of that model."""

    is_wrapper = True
    parts_name = "parts"

    def __init__(self, model: Any, adapt_inner: Callable[[Any], Any]) -> None:
        super().__init__(model, is_classifier=False)
        self._adapt_inner = adapt_inner
        inner = self._inner
        self.classes, self.scales, self.is_ordinary = inner.classes, inner.scales, inner.is_ordinary
        self.is_readable, self.cutoff = True, inner.cutoff
        self.dropped = dropped_by(model) if self._steps else inner.dropped

    def outputs(
        self,
        declared: Scale | None,
        classes: Sequence[Any] | None,
        needs_classes: bool,
        inputs: Callable[[], Any],
        all_inputs: Callable[[], Any] | None = None,
    ) -> Outputs:
        if self.is_ordinary:
            return super().outputs(declared, classes, needs_classes, inputs, all_inputs)
        return self._inner.outputs(
            declared, classes, needs_classes, lambda: self._prepared(inputs())
        )

    def scale_for(self, wanted: Scale) -> Scale:
        return self._inner.scale_for(wanted)

    def scale_of_method(self, name: str) -> Scale | None:
        return self._inner.scale_of_method(name)

    def call(self, scale: Scale | None, rows: Any) -> Any:
        # A wrapper has no method for the margin of a booster or of a regression.
        lacks_margin = self.classes is None or not hasattr(self.model, METHODS["margin"])
        if self.is_ordinary and not (scale == "margin" and lacks_margin):
            return super().call(scale, rows)
        return self._inner.call(scale, self._prepared(rows))

    def compose(self, place: "Place", scale: Scale) -> _native.Model:
        return self._inner.compose(place.after(self._steps), scale)

    @property
    def _inner(self) -> Estimator:
        inner: Estimator = self._adapt_inner(inner_of(self.model))
        return inner

    @property
    def _steps(self) -> list[Step]:
        return steps_of(self.model.steps[:-1]) if is_standard(self.model, "Pipeline") else []

    def _prepared(self, rows: Any) -> Any:
        return run(self._steps, self.as_given(rows))


class Threshold(Passing):
    """Its labels come from a threshold on one of the inner model's scores."""

    def __init__(self, model: Any, adapt_inner: Callable[[Any], Any]) -> None:
        super().__init__(model, adapt_inner)
        scale, least = self._rule()
        self.cutoff = least if scale == "probability" and 0 < least < 1 else None

    def compose(self, place: "Place", scale: Scale) -> _native.Model:
        if scale != "label":
            return super().compose(place, scale)
        source, least = self._rule()
        steps = json.dumps([{"keep": 1}, {"at_least": least}])
        return super().compose(place, source).through(steps, place.outputs(scale).to_json())

    def _rule(self) -> tuple[Scale, float]:
        """A scale, and the second class's score on it from which that class is decided on."""
        model = self.model
        is_probability = (
            model.response_method != "decision_function" and "probability" in self.scales
        )
        if hasattr(model, "best_threshold_"):
            threshold, positive = model.best_threshold_, model._curve_scorer._get_pos_label()
        else:
            threshold, positive = model.threshold, model.pos_label
        if threshold == "auto":
            threshold = 0.5 if is_probability else 0.0
        if positive is not None and positive == model.classes_[0]:
            threshold = float(is_probability) - float(threshold) + PAST_A_TIE
        return "probability" if is_probability else "margin", float(threshold)
