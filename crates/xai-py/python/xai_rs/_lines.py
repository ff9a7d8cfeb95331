"""scikit-learn's linear models and generalised linear models."""

import json
from typing import Any

import numpy as np

from . import _native
from ._columns import Levels
from ._errors import UnsupportedError
from ._estimators import Estimator
from ._kinds import is_standard
from ._layout import Layout
from ._outputs import Outputs
from ._types import Scale

GENERALISED = "_GeneralizedLinearRegressor"
LINEAR = ("LinearModel", "LinearClassifierMixin", "BaseSGDRegressor", GENERALISED)
SIGMOID = {"link": {"sigmoid": {"scale": 1.0}}}


def is_linear(model: Any) -> bool:
    # A support vector machine of more than two classes has a line for each pair of them.
    is_one_line = (
        getattr(model, "kernel", None) == "linear" and len(getattr(model, "classes_", ())) < 3
    )
    is_machine = is_one_line and is_standard(model, "BaseLibSVM")
    return (is_machine or is_standard(model, *LINEAR)) and hasattr(model, "coef_")


class LinearEstimator(Estimator):
    parts_name = "weights"

    def __init__(self, model: Any, is_classifier: bool) -> None:
        super().__init__(model, is_classifier)
        self.is_readable = True
        self.rounding = 1e-5 if model.coef_.dtype == np.float32 else 1e-8
        if is_standard(model, GENERALISED) and type(model._base_loss.link).__name__ == "LogLink":
            self.scales = ("value", "margin")

    def call(self, scale: Scale | None, rows: Any) -> Any:
        if scale == "margin" and self.classes is None:
            return np.log(super().call("value", rows))
        return super().call(scale, rows)

    def read(self, layout: Layout, data: _native.Table, outputs: Outputs) -> _native.Model:
        stored = self.model.coef_
        stored = np.atleast_2d(stored.toarray() if hasattr(stored, "toarray") else stored)
        if stored.shape[1] != len(layout.columns):
            raise UnsupportedError(f"there are {stored.shape[1]} for {len(layout.columns)} columns")
        weights = np.empty(stored.T.shape)
        weights[list(layout.model_order)] = stored.T
        intercepts = np.broadcast_to(self.model.intercept_, len(stored)).tolist()
        numbers = [c.as_numbers() if isinstance(c, Levels) else None for c in layout.columns]
        sums = outputs.on(self._scale_of_sums).to_json()
        return _native.fitted_line(data, numbers, sums, intercepts, weights)

    def on_scale(self, read: _native.Model, scale: Scale, own: Outputs) -> _native.Model | None:
        if scale == self._scale_of_sums:
            return read
        if scale == "label":
            return read.on(scale)
        steps = [{"link": "exp"}] if scale == "value" else self._to_probabilities()
        return None if steps is None else read.through(json.dumps(steps), own.on(scale).to_json())

    @property
    def _scale_of_sums(self) -> Scale:
        return "margin" if "margin" in self.scales else "value"

    def _to_probabilities(self) -> list[Any] | None:
        """The steps from its margins to its probabilities, if those are the usual ones."""
        model = self.model
        is_joint = is_standard(model, "LogisticRegression", "LinearDiscriminantAnalysis")
        if not (is_joint or getattr(model, "loss", None) == "log_loss"):
            return None
        if len(model.classes_) == 2:
            return [{"keep": 1}, SIGMOID]
        is_apart = getattr(model, "multi_class", None) == "ovr"
        is_apart |= getattr(model, "solver", None) == "liblinear"
        return [{"link": "softmax"}] if is_joint and not is_apart else [SIGMOID, "normalise"]
