"""Classifiers of several targets at once, as in multi-label classification."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _native
from ._errors import UnsupportedError
from ._estimators import Estimator, XgboostEstimator
from ._kinds import is_a
from ._layout import Layout
from ._outputs import Outputs
from ._types import Scale


def has_several(classifier: Any) -> bool:
    if is_a(classifier, "xgboost", "XGBModel"):
        learner = json.loads(classifier.get_booster().save_config())["learner"]
        return int(learner["learner_model_param"].get("num_target", 1)) > 1
    fields = getattr(classifier, "__dict__", {})
    binarizer = fields.get("label_binarizer_", fields.get("_label_binarizer"))
    is_indicated = getattr(binarizer, "y_type_", "").startswith("multilabel")
    return is_indicated or np.ndim(classifier.classes_[0]) > 0


class SeveralTargets(Estimator):
    """The targets' probabilities do not add up to 1, so they are explained as plain values.

    A target of two classes has one output, for the second. One of more has an output for each class.
    """

    is_ordinary = False

    def __init__(self, model: Any, booster: Estimator | None = None) -> None:
        """`booster` adapts the same model as a regression, if its trees can be read."""
        super().__init__(model, is_classifier=False)
        is_xgboost = is_a(model, "xgboost", "XGBModel")
        self._booster = XgboostEstimator(model, False) if is_xgboost else booster
        self.is_readable = self._booster is not None
        if self._booster is not None:
            self.rounding, self.absent = self._booster.rounding, self._booster.absent
            self.category_columns = self._booster.category_columns
        if self._booster or all(hasattr(model, m) for m in ("predict_proba", "decision_function")):
            self.scales = ("value", "margin")
        if isinstance(model.classes_, list) and any(len(own) != 2 for own in model.classes_):
            self.classes = [
                str(target) if len(own) == 2 else f"{target} = {label}"
                for target, own in enumerate(model.classes_)
                for label in (own[1:] if len(own) == 2 else own)
            ]

    def outputs(
        self,
        declared: Scale | None,
        classes: Sequence[Any] | None,
        needs_classes: bool,
        inputs: Callable[[], Any],
        all_inputs: Callable[[], Any] | None = None,
    ) -> Outputs:
        if needs_classes:
            raise UnsupportedError(
                "a rule is about one decision, and this model has several targets; give a function "
                "for one of them, such as lambda rows: model.predict(rows)[:, 0]"
            )
        return super().outputs(declared, classes, needs_classes, inputs, all_inputs)

    def scale_for(self, wanted: Scale) -> Scale:
        is_value = wanted == "probability" and (
            self._booster or hasattr(self.model, "predict_proba")
        )
        return "value" if is_value else wanted

    def scale_of_method(self, name: str) -> Scale | None:
        return "value" if name == "predict_proba" else None

    def call(self, scale: Scale | None, rows: Any) -> Any:
        if self._booster is not None and (
            scale == "margin" or not hasattr(self.model, "predict_proba")
        ):
            return self._booster.call(scale, rows)
        method = self.model.decision_function if scale == "margin" else self._trial_method()
        answer = self._call(method, rows)
        if isinstance(answer, list):
            return np.hstack([own[:, 1:] if own.shape[1] == 2 else own for own in answer])
        return answer

    def read(self, layout: Layout, data: _native.Table, outputs: Outputs) -> _native.Model:
        assert self._booster is not None
        return self._booster.read(layout, data, outputs)
