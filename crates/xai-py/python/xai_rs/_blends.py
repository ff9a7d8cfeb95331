"""Wrappers that change or combine their parts' scores: calibration, voting and transformed targets."""

import json
import re
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native
from ._estimators import METHODS, Estimator
from ._kinds import is_standard
from ._lines import SIGMOID
from ._outputs import Outputs
from ._types import Floats, Scale

if TYPE_CHECKING:
    from ._reader import Place

# Before 1.10, scikit-learn adds this to a probability before it takes the logarithm.
BEFORE_LOGARITHM = 1e-12
# Later versions keep a probability off 0 and 1, as this curve does.
CLIPPING = [[2.0**-52] * 2, [1 - 2.0**-52] * 2]
# How much a curved transformation of the target is taken to magnify its regressor's rounding.
STEEPNESS_OF_CURVES = 1000.0


def adapter_of(model: Any) -> type[Estimator] | None:
    is_hard = getattr(model, "voting", None) == "hard"
    found = (kind for name, kind in ADAPTERS.items() if is_standard(model, name) and not is_hard)
    return next(found, None)


class Blend(Estimator):
    is_wrapper = True
    parts_name = "parts"

    def __init__(self, model: Any, is_classifier: bool) -> None:
        super().__init__(model, is_classifier)
        self.is_readable = True

    def compose(self, place: "Place", scale: Scale) -> _native.Model:
        if scale == "label":
            return self._scores(place, self.scales[0]).on(scale)
        return self._scores(place, scale)

    def _scores(self, place: "Place", scale: Scale) -> _native.Model:
        raise NotImplementedError


class Calibrated(Blend):
    def _scores(self, place: "Place", scale: Scale) -> _native.Model:
        import sklearn

        # From 1.10 on, it prefers a model's probabilities, and fits a sigmoid to their log-odds.
        is_newer = tuple(map(int, re.findall(r"\d+", sklearn.__version__)[:2])) >= (1, 10)
        order: list[Scale] = ["probability", "margin"] if is_newer else ["margin", "probability"]
        parts = []
        for fold in self.model.calibrated_classifiers_:
            source = next(own for own in order if hasattr(fold.estimator, METHODS[own]))
            steps, steepness = _calibration(fold, source, is_newer)
            place.allow_for(steepness)
            scores = place.part(fold.estimator, source)
            parts.append((1.0, scores.through(json.dumps(steps), place.outputs(scale).to_json())))
        return _native.Model.mean(parts)


def _calibration(fold: Any, source: Scale, is_newer: bool) -> tuple[list[Any], float]:
    """The steps from one fold's scores to its probabilities, and their steepest slope."""
    curves, count = fold.calibrators, len(fold.classes)
    if fold.method == "temperature":
        shifted = {"affine": [[1.0, BEFORE_LOGARITHM]] * count}
        logarithm = [{"interpolate": [CLIPPING] * count} if is_newer else shifted, "log"]
        scaling = [{"affine": [[float(curves[0].beta_), 0.0]] * count}, {"link": "softmax"}]
        if source == "margin":
            return scaling, float(curves[0].beta_)
        return logarithm + scaling, STEEPNESS_OF_CURVES
    steps: list[Any]
    if fold.method == "sigmoid":
        steps = [{"affine": [[-float(curve.a_), -float(curve.b_)] for curve in curves]}, SIGMOID]
        steepness = max(abs(float(curve.a_)) / 4 for curve in curves)
        if is_newer and source == "probability":
            steps = [{"interpolate": [CLIPPING] * len(curves)}, "logit", *steps]
            steepness = STEEPNESS_OF_CURVES
    else:
        points = [np.column_stack([c.X_thresholds_, c.y_thresholds_]).astype(float) for c in curves]
        steps = [{"interpolate": [own.tolist() for own in points]}]
        rises = np.vstack([np.diff(own, axis=0) for own in points])
        steepness = float(np.max(rises[:, 1] / rises[:, 0], initial=0.0))
    return ([{"keep": 1}, *steps] if count == 2 else [*steps, "normalise"]), steepness


class Voting(Blend):
    def _scores(self, place: "Place", scale: Scale) -> _native.Model:
        model = self.model
        given = [1.0] * len(model.estimators) if model.weights is None else model.weights
        weights = [w for (_, own), w in zip(model.estimators, given, strict=True) if own != "drop"]
        parts = [place.part(member, scale) for member in model.estimators_]
        return _native.Model.mean(list(zip(map(float, weights), parts, strict=True)))


class OneAgainstRest(Blend):
    def compose(self, place: "Place", scale: Scale) -> _native.Model:
        # Its own labels break ties in another way than the highest score does.
        return place.called(self, scale) if scale == "label" else self._scores(place, scale)

    def _scores(self, place: "Place", scale: Scale) -> _native.Model:
        members, outputs = self.model.estimators_, place.outputs(scale).to_json()
        if len(members) == 1:
            return place.part(members[0], scale)
        parts = [place.naming((0, 1)).part(member, scale) for member in members]
        if scale == "margin":
            return _native.Model.side_by_side(parts, outputs)
        apart = _native.Model.side_by_side(parts, place.outputs("value").to_json())
        return apart.through(json.dumps(["normalise"]), outputs)


class OneForEachOutput(Blend):
    def _scores(self, place: "Place", scale: Scale) -> _native.Model:
        parts = [place.naming(("value",)).part(member, scale) for member in self.model.estimators_]
        return _native.Model.side_by_side(parts, place.outputs(scale).to_json())


class TransformedTarget(Blend):
    """Its margin is what its regressor predicts, which is the transformed target."""

    def __init__(self, model: Any, is_classifier: bool) -> None:
        super().__init__(model, is_classifier)
        self.scales = ("value", "margin")

    def call(self, scale: Scale | None, rows: Any) -> Any:
        return self._call(
            (self.model.regressor_ if scale == "margin" else self.model).predict, rows
        )

    def _scores(self, place: "Place", scale: Scale) -> _native.Model:
        values, own = place.part(self.model.regressor_, "value"), place.outputs("value")
        if scale == "margin":
            return values.through("[]", own.on(scale).to_json())
        inverse = partial(_inverse, self.model.transformer_, own)
        if not is_standard(self.model.transformer_, *STRAIGHT):
            place.allow_for(STEEPNESS_OF_CURVES)
            return values.then(_native.Model.called(own.to_json(), inverse))
        shifts, ends = inverse(np.outer([0.0, 1.0], np.ones(len(own.classes))))
        maps = np.column_stack([ends - shifts, shifts]).tolist()
        return values.through(json.dumps([{"affine": maps}]), own.to_json())


def _inverse(transformer: Any, outputs: Outputs, values: Floats) -> Floats:
    return outputs.matrix(transformer.inverse_transform(values))


# The transformers that only scale and shift, under which a sum of trees stays one.
STRAIGHT = ("StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler")
ADAPTERS: dict[str, type[Estimator]] = {
    "CalibratedClassifierCV": Calibrated,
    "VotingClassifier": Voting,
    "VotingRegressor": Voting,
    "OneVsRestClassifier": OneAgainstRest,
    "MultiOutputRegressor": OneForEachOutput,
    "TransformedTargetRegressor": TransformedTarget,
}
