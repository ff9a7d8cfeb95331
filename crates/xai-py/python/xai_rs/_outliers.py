"""Outlier detectors, such as IsolationForest. A score below 0 marks an outlier."""

import json
from typing import Any

import numpy as np

from . import _native, _sklearn_trees
from ._estimators import Estimator
from ._layout import Layout
from ._outputs import Outputs
from ._types import Scale


class OutlierDetector(Estimator):
    """A regression of `decision_function`, or if labels are wanted a classifier of -1 and 1.

    As a regression, an IsolationForest's margin is the mean length of a row's paths.
    """

    is_ordinary = False

    def __init__(self, model: Any, wants_labels: bool) -> None:
        super().__init__(model, is_classifier=False)
        kind = type(model)
        self.is_readable = (
            kind.__module__.startswith("sklearn.") and kind.__name__ == "IsolationForest"
        )
        if wants_labels:
            self.classes, self.scales = [-1, 1], ("margin", "label")
        elif self.is_readable:
            self.scales = ("value", "margin")

    def call(self, scale: Scale | None, rows: Any) -> Any:
        if scale == "label":
            return self._call(self.model.predict, rows)
        if scale == "margin" and self.classes is None:
            return -self._usual_length * np.log2(-self._call(self.model.score_samples, rows))
        return self._call(self.model.decision_function, rows)

    def read(self, layout: Layout, data: _native.Table, outputs: Outputs) -> _native.Model:
        lengths = Outputs("value", outputs.classes[-1:]).on("margin")
        return _sklearn_trees.read(self.model, layout, data, lengths)

    def on_scale(self, read: _native.Model, scale: Scale, own: Outputs) -> _native.Model | None:
        if scale == "margin" and self.classes is None:
            return read
        steps = [
            {"affine": [[-np.log(2) / self._usual_length, 0.0]]},
            {"link": "exp"},
            {"affine": [[-1.0, -float(self.model.offset_)]]},
            *([{"at_least": 0.0}] if scale == "label" else []),
        ]
        return read.through(json.dumps(steps), own.on(scale).to_json())

    @property
    def _usual_length(self) -> float:
        return float(_sklearn_trees.usual_path_length(np.array(self.model.max_samples_)))
