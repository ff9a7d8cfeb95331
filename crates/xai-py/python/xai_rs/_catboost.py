"""CatBoost's classifiers, regressors and rankers, and its plain `CatBoost` objects."""

import json
import tempfile
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from . import _native
from ._columns import Levels
from ._errors import UnsupportedError
from ._estimators import Estimator
from ._kinds import is_a
from ._layout import Layout
from ._lines import SIGMOID
from ._outputs import Outputs
from ._several_targets import SeveralTargets
from ._stored_models import bind
from ._types import Scale

ONE_AGAINST_ALL = "MultiClassOneVsAll"
OF_CLASSES = ("Logloss", "CrossEntropy", "Focal", "MultiClass", ONE_AGAINST_ALL)
OF_SEVERAL_LABELS = ("MultiLogloss", "MultiCrossEntropy")
OF_LOGARITHMS = ("Poisson", "Tweedie")
# The `prediction_type` that gives each scale. That of a value depends on the loss function.
PREDICTION_TYPES: dict[Scale | None, str] = {
    "probability": "Probability",
    "label": "Class",
    "margin": "RawFormulaVal",
}


def adapter_of(model: Any) -> Estimator:
    if not model.is_fitted():
        raise UnsupportedError(f"the {type(model).__name__} is not fitted")
    adapter = CatboostEstimator(model)
    return SeveralTargets(model, adapter) if adapter.loss in OF_SEVERAL_LABELS else adapter


class CatboostEstimator(Estimator):
    # The model as Rust has read it. Writing it out takes too long to do for each new category.
    _file: _native.ModelFile | None = None

    def __init__(self, model: Any) -> None:
        super().__init__(model, is_classifier=False)
        metadata = model.get_metadata()
        self.loss = _loss(metadata)
        self.category_columns = model.get_cat_feature_indices()
        self.is_readable = self.is_boosted = True
        self.scales = ("value", "margin")
        is_classifier = is_a(model, "catboost", "CatBoostClassifier") or self.loss in OF_CLASSES
        if not is_classifier or self.loss in OF_SEVERAL_LABELS:
            return
        self.classes = np.asarray(model.classes_).tolist()
        self.scales = ("probability", "margin", "label")
        if self.loss == ONE_AGAINST_ALL:
            # Its classes' probabilities do not add up to 1, so they are explained as plain values.
            self.is_ordinary, self.scales = False, (*self.scales, "value")
        trained = json.loads(metadata.get("class_params", "{}")).get("class_to_label", self.classes)
        if len(trained) < len(self.classes):
            # A class that had no training rows has no trees, and a margin of minus infinity.
            self.is_readable = self.is_boosted = False
            self.scales = tuple(scale for scale in self.scales if scale != "margin")
        threshold = float(metadata.get("binclass_probability_threshold", 0.5))
        if (
            self.loss not in ("MultiClass", ONE_AGAINST_ALL)
            and 0 < threshold < 1
            and threshold != 0.5
        ):
            self.cutoff = threshold

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_file": None}

    def scale_for(self, wanted: Scale) -> Scale:
        return "value" if wanted == "probability" and not self.is_ordinary else wanted

    def call(self, scale: Scale | None, rows: Any) -> Any:
        if scale == "value" and self.classes is not None:
            scale = "probability"
        # A model's usual methods are used where it has them, in case a subclass has changed them.
        if is_a(self.model, "catboost", "CatBoostRanker"):
            return self._call(self.model.predict, rows)
        if scale != "margin" and not self._is_generic:
            return super().call(scale, rows)
        wanted = PREDICTION_TYPES.get(scale, self._value_type)
        return self._call(partial(self.model.predict, prediction_type=wanted), rows)

    def read(self, layout: Layout, data: _native.Table, outputs: Outputs) -> _native.Model:
        file = self._file = self._file or _export(self.model)
        for position, in_layout in enumerate(layout.model_order):
            column = layout.columns[in_layout]
            if position in self.category_columns and isinstance(column, Levels):
                file = file.with_category_texts(position, list(map(_text, column.levels)))
        return bind(file, layout, data, outputs.names)

    def on_scale(self, read: _native.Model, scale: Scale, own: Outputs) -> _native.Model | None:
        if self.is_ordinary or scale != "value":
            return super().on_scale(read, scale, own)
        return read.through(json.dumps([SIGMOID]), own.on(scale).to_json())

    @property
    def _is_generic(self) -> bool:
        kinds = ("CatBoostClassifier", "CatBoostRegressor", "CatBoostRanker")
        return not any(is_a(self.model, "catboost", kind) for kind in kinds)

    @property
    def _value_type(self) -> str:
        if self.loss in OF_SEVERAL_LABELS:
            return "Probability"
        return "Exponent" if self.loss in OF_LOGARITHMS else "RawFormulaVal"


def _loss(metadata: Any) -> str | None:
    """The name of the loss function. A sum of models keeps it apart, and has no parameters."""
    if "loss_function" in metadata:
        loss = json.loads(metadata["loss_function"])
    else:
        loss = json.loads(metadata.get("params", "{}")).get("loss_function", {})
    name: str | None = loss.get("type")
    return name


def _export(model: Any) -> _native.ModelFile:
    if model.get_text_feature_indices():
        raise UnsupportedError("a CatBoost model with text features is not supported")
    if model.get_embedding_feature_indices():
        raise UnsupportedError("a CatBoost model with embedding features is not supported")
    from catboost import CatBoostError

    # CatBoost writes JSON only to a path.
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.json")
            model.save_model(str(path), format="json")
            return _native.ModelFile(path.read_bytes(), all_rounds=False)
    except (CatBoostError, OSError) as error:
        raise UnsupportedError(f"CatBoost could not write the model as JSON: {error}") from None


def _text(level: Any) -> str:
    """The text that CatBoost hashes for a category. To it, True is the number 1."""
    if isinstance(level, Integral | np.bool_):
        return str(int(level))
    return level.decode(errors="replace") if isinstance(level, bytes) else str(level)
