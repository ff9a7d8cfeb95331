"""Classifiers and regressors with scikit-learn's interface."""

import json
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from . import _lightgbm, _native, _sklearn_trees
from ._adapter import Adapter
from ._errors import ModelChangedError, UnsupportedError
from ._frames import as_array, copy_of, is_frame, labels_of
from ._layout import Layout
from ._outputs import Outputs
from ._steps import is_sparse
from ._stored_models import XGBOOST_ROUNDING, bind
from ._types import Scale
from ._wrappers import column_names, scores_pairs

METHODS: dict[Scale | None, str] = {
    "probability": "predict_proba",
    "label": "predict",
    "margin": "decision_function",
    "value": "predict",
}


class Estimator(Adapter):
    # Whether a model that has no column names is given frames. None until it has been tried.
    _takes_frames: bool | None = None
    # Whether each of its scales is what the method of that name in `METHODS` returns.
    is_ordinary = True

    def __init__(self, model: Any, is_classifier: bool) -> None:
        self.model = model
        self.trained_on = column_names(model)
        self.is_readable = _sklearn_trees.is_made_of_trees(model)
        self.is_boosted = _sklearn_trees.is_boosted(model)
        self.scales = ("value",)
        if is_classifier:
            self.classes = np.asarray(model.classes_).tolist()
            scales: tuple[Scale, ...] = ("probability", "label", "margin")
            self.scales = tuple(scale for scale in scales if hasattr(model, METHODS[scale]))

    def call(self, scale: Scale | None, rows: Any) -> Any:
        if scale == "margin" and len(self.classes or ()) > 2 and scores_pairs(self.model):
            raise UnsupportedError(
                "under decision_function_shape='ovo' the margins are of pairs of classes; set it "
                "to 'ovr', or explain output='label'"
            )
        return self._call(getattr(self.model, METHODS[scale]), rows)

    def require_same_names(self) -> None:
        has_classes = self.is_ordinary and self.classes is not None
        classes = np.asarray(self.model.classes_).tolist() if has_classes else self.classes
        # An older pickle may lack the names of a wrapper's columns.
        columns = self.trained_on and column_names(self.model)
        if (classes, columns) != (self.classes, self.trained_on):
            raise ModelChangedError(
                "the model's classes or columns have changed since the explainer was built; "
                "build a new explainer"
            )

    def read(self, layout: Layout, data: _native.Table, outputs: Outputs) -> _native.Model:
        return _sklearn_trees.read(
            self.model, layout, data, Outputs(self.scales[0], outputs.classes)
        )

    def categorical(self) -> Sequence[int]:
        marks = getattr(self.model, "is_categorical_", None)
        return self.category_columns if marks is None else np.flatnonzero(marks).tolist()

    def scale_of_method(self, name: str) -> Scale | None:
        """The scale on which the model's method of this name answers, if it is one of its scales."""
        found = (scale for scale in self.scales if METHODS[scale] == name)
        return next(found, None) if self.is_ordinary else None

    def as_given(self, rows: Any) -> Any:
        """The rows in the form that the model is given them: as a frame or as an array."""
        if self.trained_on is not None and not (is_frame(rows) or is_sparse(rows)):
            import pandas as pd

            return pd.DataFrame(rows, columns=self.trained_on).infer_objects()
        # A frame whose columns are numbered leaves no names either, so one like that is kept.
        named = is_frame(rows) and all(isinstance(label, str) for label in labels_of(rows))
        if self.trained_on is None and named and hasattr(self.model, "n_features_in_"):
            if self._takes_frames is None:
                self._takes_frames = _takes_frames(self._trial_method(), rows)
            return rows if self._takes_frames else as_array(rows)
        return rows

    def _call(self, predict: Callable[[Any], Any], rows: Any) -> Any:
        return predict(self.as_given(rows))

    def _trial_method(self) -> Any:
        """The method whose answers tell most about what the model was given."""
        names = ("predict_proba", "decision_function", "predict")
        return next(getattr(self.model, name) for name in names if hasattr(self.model, name))


def _takes_frames(predict: Callable[[Any], Any], frame: Any) -> bool:
    """Whether to give a frame as it is, as the user would, to a model that shows no column names.

    A part of it may still need the frame's names or categories. An array is given only to a model
    that fails on the frame, or that complains of it and answers the same without it.
    """
    with warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always")
        # A model may refuse its input with an exception of any type.
        try:
            answer = predict(copy_of(frame))
        except Exception:  # noqa: BLE001
            return False
        if not complaints:
            return True
        try:
            return not np.array_equal(answer, predict(as_array(frame)))
        except Exception:  # noqa: BLE001
            return True


class BoostedEstimator(Estimator):
    # The argument of `predict` that asks for the sum of the trees.
    margin_flag: str

    def __init__(self, model: Any, is_classifier: bool) -> None:
        super().__init__(model, is_classifier)
        self.is_readable = self.is_boosted = True
        self.scales = ("probability", "margin", "label") if is_classifier else ("value", "margin")

    def call(self, scale: Scale | None, rows: Any) -> Any:
        if scale == "margin":
            return self._call(partial(self.model.predict, **{self.margin_flag: True}), rows)
        return super().call(scale, rows)

    def _call(self, predict: Callable[[Any], Any], rows: Any) -> Any:
        if not (is_sparse(rows) or (isinstance(rows, np.ndarray) and rows.dtype.kind in "biuf")):
            return super()._call(predict, rows)
        # In an array a category is its code. A frame would have to have the categories themselves.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "X does not have valid feature names")
            return predict(rows)


class XgboostEstimator(BoostedEstimator):
    margin_flag = "output_margin"
    rounding = XGBOOST_ROUNDING
    absent = np.nan

    def read(self, layout: Layout, data: _native.Table, outputs: Outputs) -> _native.Model:
        content = bytes(self.model.get_booster().save_raw())
        file = _native.ModelFile(content, all_rounds=False, missing=self.model.missing)
        return bind(file, layout, data, outputs.names)


class LightgbmEstimator(BoostedEstimator):
    margin_flag = "raw_score"

    def __init__(self, model: Any, is_classifier: bool) -> None:
        super().__init__(model, is_classifier)
        self._rounds_averaged = _lightgbm.rounds_averaged(model.booster_)
        if is_classifier and model.booster_.params.get("objective") in _lightgbm.ONE_AGAINST_ALL:
            # Its classes' probabilities do not add up to 1, so they are explained as plain values.
            self.is_ordinary, self.scales = False, (*self.scales, "value")

    def scale_for(self, wanted: Scale) -> Scale:
        return "value" if wanted == "probability" and not self.is_ordinary else wanted

    def on_scale(self, read: _native.Model, scale: Scale, own: Outputs) -> _native.Model | None:
        if self.is_ordinary or scale != "value":
            return super().on_scale(read, scale, own)
        link = {"sigmoid": {"scale": self.model.booster_.params.get("sigmoid", 1.0)}}
        return read.through(json.dumps([{"link": link}]), own.on(scale).to_json())

    def call(self, scale: Scale | None, rows: Any) -> Any:
        if scale == "value" and not self.is_ordinary:
            scale = "probability"
        answer = super().call(scale, rows)
        return answer / self._rounds_averaged if scale == "margin" else answer

    def read(self, layout: Layout, data: _native.Table, outputs: Outputs) -> _native.Model:
        _lightgbm.require_same_levels(self.model.booster_, layout)
        content = self.model.booster_.model_to_string().encode()
        return bind(_native.ModelFile(content, all_rounds=False), layout, data, outputs.names)
