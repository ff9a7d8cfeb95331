"""scikit-learn's multi-layer perceptrons."""

import copy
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
from ._several_targets import SeveralTargets, has_several
from ._types import Scale

# Our names for the functions that scikit-learn calls otherwise.
ACTIVATIONS = {"logistic": "sigmoid"}
LINKS = {"logistic": {"sigmoid": {"scale": 1.0}}}


def is_network(model: Any) -> bool:
    return is_standard(model, "MLPClassifier", "MLPRegressor") and hasattr(model, "coefs_")


def adapter(model: Any, is_classifier: bool) -> Estimator:
    found = (
        MultiLabel(model) if is_classifier and has_several(model) else Network(model, is_classifier)
    )
    found.is_readable = True
    found.rounding = 1e-4 if model.coefs_[0].dtype == np.float32 else 1e-8
    if model.out_activation_ != "identity":
        found.scales = (*found.scales, "margin")
    return found


class Network(Estimator):
    """Its margins are the sums of its last layer, for which scikit-learn has no method."""

    parts_name = "weights"

    def call(self, scale: Scale | None, rows: Any) -> Any:
        if scale != "margin":
            return super().call(scale, rows)
        bare = copy.copy(self.model)
        bare.out_activation_ = "identity"
        if not hasattr(bare, "predict_proba"):
            return self._call(bare.predict, rows)
        return self._call(bare.predict_proba, rows)[:, -bare.n_outputs_ :]

    def read(self, layout: Layout, data: _native.Table, outputs: Outputs) -> _native.Model:
        model = self.model
        weights = [np.array(layer, float) for layer in model.coefs_]
        if len(weights[0]) != len(layout.columns):
            raise UnsupportedError(f"there are {len(weights[0])} for {len(layout.columns)} columns")
        weights[0] = weights[0][np.argsort(layout.model_order)]
        biases = [layer.tolist() for layer in model.intercepts_]
        hidden = [ACTIVATIONS.get(model.activation, model.activation)] * (len(weights) - 1)
        layers = list(zip(weights, biases, [*hidden, "identity"], strict=True))
        numbers = [c.as_numbers() if isinstance(c, Levels) else None for c in layout.columns]
        link = json.dumps(LINKS.get(model.out_activation_, model.out_activation_))
        return _native.fitted_network(data, numbers, outputs.to_json(), link, layers)


class MultiLabel(Network, SeveralTargets):
    """A network with a sigmoid of its own for each label."""
