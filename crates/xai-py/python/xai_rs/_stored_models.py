"""Models that Rust reads from their stored form: files, and XGBoost's and LightGBM's boosters."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _lightgbm, _native, _onnx_runtime
from ._adapter import Adapter
from ._errors import FormatError, SettingError, UnsupportedError, warn
from ._frames import is_frame
from ._layout import Layout
from ._outputs import Outputs
from ._types import Scale

# XGBoost adds up its trees in 32 bits.
XGBOOST_ROUNDING = 1e-5
# The beginnings of the objectives whose margins are, or may be, those of classes.
OF_CLASSES = ("binary", "multi", "cross_entropy", "reg:logistic", "custom", "none")


def bind(
    file: _native.ModelFile, layout: Layout, data: _native.Table, names: Sequence[str]
) -> _native.Model:
    """A library's model, whose notes are moot as its predictions will be checked."""
    outputs = Outputs(Outputs.from_json(file.outputs).scale, tuple(names))
    if layout.is_array_of_numbers:
        file = file.with_category_codes()
    return file.bind(data, _in_model_order(layout), outputs.to_json())[0]


def _in_model_order(layout: Layout) -> list[str]:
    return [layout.columns[position].name for position in layout.model_order]


def _scales(own: Scale, has_trees: bool = True) -> tuple[Scale, ...]:
    return tuple(_native.offered_scales(own, has_trees))


class File(Adapter):
    """The content of a model file, which is all there is of the model."""

    is_readable = True
    is_callable = False

    def __init__(self, content: bytes, declared: Scale | None, has_classes: bool) -> None:
        self.model = content
        file = _native.ModelFile(content, all_rounds=False)
        own = Outputs.from_json(file.outputs)
        self.trained_on, self.classes = file.column_names, own.classes
        self.is_boosted, self.category_columns = file.has_trees, file.category_columns
        self.cutoff = file.cutoff
        self.scales = _scales(own.scale, file.has_trees)
        # An ONNX graph or a custom objective may give a classifier's scores as plain numbers.
        if own.scale == "value" and has_classes and declared in ("probability", "margin"):
            self.scales = _scales(declared, file.has_trees)
        # Only reading a graph shows whether it is a network, and so has margins.
        if declared == "margin" and "margin" not in self.scales:
            self.scales = (*self.scales, "margin")

    def columns_among(self, names: Sequence[Any] | None) -> Sequence[str] | None:
        if names is None or self.trained_on is None or self.is_boosted:
            return self.trained_on
        # Exporters to ONNX rewrite any name that is not an identifier.
        distinct = list(dict.fromkeys(map(str, names)))
        return _native.ModelFile(self.model, all_rounds=False).columns_among(distinct)

    def on_scale(self, read: _native.Model, scale: Scale, own: Outputs) -> _native.Model | None:
        if self.is_boosted or scale != "margin" or self.scales[0] == "margin":
            return super().on_scale(read, scale, own)
        try:
            return read.network_margins()
        except UnsupportedError as error:
            others = [other for other in self.scales if other != "margin"]
            raise SettingError(
                f"output is 'margin', but must be one of {others}: {error}"
            ) from None

    def read(self, layout: Layout, data: _native.Table, outputs: Outputs) -> _native.Model:
        file = _native.ModelFile(self.model, all_rounds=False)
        if not file.has_trees:
            _onnx_runtime.find()
        columns = None if self.trained_on is None else _in_model_order(layout)
        model, notes = file.bind(data, columns, Outputs(self.scales[0], outputs.classes).to_json())
        for note in notes:
            warn(note)
        return model


class Booster(Adapter):
    """A booster outside scikit-learn's interface. Only its stored form tells what it returns."""

    is_boosted = True

    def __init__(self, model: Any) -> None:
        self.model = model
        try:
            own = Outputs.from_json(self._head().outputs)
        except (FormatError, UnsupportedError) as error:
            warn(f"the model is called, as its trees cannot be read: {error}")
        else:
            self.is_readable, self.classes, self.scales = True, own.classes, _scales(own.scale)

    def outputs(
        self,
        declared: Scale | None,
        classes: Sequence[Any] | None,
        needs_classes: bool,
        inputs: Callable[[], Any],
        all_inputs: Callable[[], Any] | None = None,
    ) -> Outputs:
        # If the trees cannot be read, a regression's one margin would pass for that of two classes.
        is_bare_margin = not self.is_readable and declared == "margin" and classes is None
        if is_bare_margin and not self._objective().startswith(OF_CLASSES):
            declared = "value"
        return super().outputs(declared, classes, needs_classes, inputs, all_inputs)

    def call(self, scale: Scale | None, rows: Any) -> Any:
        answer = self._predict(rows, margins=scale == "margin" or self._picks_winner(scale))
        if not self._picks_winner(scale):
            return answer
        return (answer.argmax(axis=1) if answer.ndim == 2 else (answer > 0).astype(int)).astype(str)

    def read(self, layout: Layout, data: _native.Table, outputs: Outputs) -> _native.Model:
        return bind(self._file(), layout, data, outputs.names)

    def _picks_winner(self, scale: Scale | None) -> bool:
        return scale == "label" and self.is_readable

    def _file(self) -> _native.ModelFile:
        raise NotImplementedError

    def _objective(self) -> str:
        raise NotImplementedError

    def _head(self) -> _native.ModelFile:
        """Enough of the file to tell its outputs."""
        return self._file()

    def _predict(self, rows: Any, margins: bool) -> Any:
        raise NotImplementedError


class XgboostBooster(Booster):
    rounding = XGBOOST_ROUNDING
    absent = np.nan

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.trained_on = model.feature_names

    def call(self, scale: Scale | None, rows: Any) -> Any:
        answer = super().call(scale, rows)
        if scale != "probability" or answer.ndim > 1 or self._objective() != "multi:softmax":
            return answer
        # This objective predicts labels. Its probabilities are those that XGBClassifier gives.
        margins = self._predict(rows, margins=True).astype(float)
        weights = np.exp(margins - margins.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)

    def _objective(self) -> str:
        return str(json.loads(self.model.save_config())["learner"]["objective"]["name"])

    def _file(self) -> _native.ModelFile:
        return _native.ModelFile(bytes(self.model.save_raw()), all_rounds=True)

    def _head(self) -> _native.ModelFile:
        try:
            first_round = self.model[:1]
        except (ValueError, IndexError):
            # A linear booster or an empty one cannot be sliced.
            return self._file()
        return _native.ModelFile(bytes(first_round.save_raw()), all_rounds=True)

    def _predict(self, rows: Any, margins: bool) -> Any:
        import xgboost

        # Making a DMatrix takes longer than explaining a row. A subclass may predict in its own way.
        is_plain = self.is_readable and type(self.model) is xgboost.Booster
        if is_plain and isinstance(rows, np.ndarray) and rows.dtype in (np.float32, np.float64):
            return self.model.inplace_predict(rows, predict_type="margin" if margins else "value")
        known = {"feature_names": self.trained_on, "feature_types": self.model.feature_types}
        matrix = xgboost.DMatrix(rows, enable_categorical=True, **({} if is_frame(rows) else known))
        return self.model.predict(matrix, output_margin=margins)


class LightgbmBooster(Booster):
    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.trained_on = _lightgbm.column_names(model)
        self._rounds_averaged = _lightgbm.rounds_averaged(model)

    def read(self, layout: Layout, data: _native.Table, outputs: Outputs) -> _native.Model:
        _lightgbm.require_same_levels(self.model, layout)
        return super().read(layout, data, outputs)

    def _file(self) -> _native.ModelFile:
        return _native.ModelFile(self.model.model_to_string().encode(), all_rounds=False)

    def _objective(self) -> str:
        return str(self.model.dump_model(num_iteration=1).get("objective", "custom"))

    def _predict(self, rows: Any, margins: bool) -> Any:
        answer = self.model.predict(rows, raw_score=margins)
        return answer / self._rounds_averaged if margins else answer
