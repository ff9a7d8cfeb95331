"""Telling which kind of model was given, without importing any library."""

import os
from pathlib import Path
from typing import Any

from . import _blends, _catboost, _lines, _networks, _pipelines, _several_targets
from ._adapter import Adapter
from ._errors import UnsupportedError
from ._estimators import Estimator, LightgbmEstimator, XgboostEstimator
from ._kinds import is_a
from ._outliers import OutlierDetector
from ._stored_models import File, LightgbmBooster, XgboostBooster
from ._types import Scale


def adapt(
    model: Any, output: Scale | None, has_classes: bool, needs_classes: bool = False
) -> tuple[Adapter, Scale | None]:
    """The model's adapter, and its scale if that is declared or follows from a method's name."""
    if isinstance(model, str | os.PathLike):
        return File(Path(model).read_bytes(), output, has_classes), output
    if is_a(model, "xgboost", "Booster"):
        return XgboostBooster(model), output
    if is_a(model, "lightgbm", "Booster"):
        return LightgbmBooster(model), output
    if estimator := adapt_estimator(model, needs_classes or output == "label"):
        return estimator, output and estimator.scale_for(output)
    owner = getattr(model, "__self__", None)
    # Programs rely on CatBoost's methods being plain functions, with numbered outputs.
    if not is_a(owner, "catboost", "CatBoost") and (estimator := adapt_estimator(owner)):
        scale = estimator.scale_of_method(model.__name__)
        if scale is not None and output in (None, scale):
            return estimator, scale
    if isinstance(model, type) and hasattr(model, "fit"):
        raise UnsupportedError(f"{model.__name__} is a class; give a fitted instance of it")
    if callable(model):
        return Adapter(model), output
    if hasattr(model, "shape"):
        raise UnsupportedError(f"the model is a {type(model).__name__}; it comes before the data")
    raise UnsupportedError(
        f"a {type(model).__name__} is not a classifier, a regressor, a booster or the path of a "
        "model file; give the function or method that predicts"
    )


def adapt_estimator(model: Any, wants_labels: bool = False) -> Estimator | None:
    """The adapter of a model with scikit-learn's interface, or of a part of one."""
    if is_a(model, "catboost", "CatBoost"):
        return _catboost.adapter_of(model)
    if not is_a(model, "sklearn", "BaseEstimator"):
        return None
    from sklearn.base import is_classifier, is_outlier_detector, is_regressor

    classifies = is_classifier(model)
    if classifies and not hasattr(model, "classes_"):
        raise UnsupportedError(f"the {type(model).__name__} has no classes_; is it fitted?")
    if (inner := _pipelines.inner_of(model)) is not None:
        adapt_inner = _Inner(wants_labels)
        if adapt_inner(inner) is not None:
            return _pipelines.wrapper(model, adapt_inner)
    if _networks.is_network(model):
        return _networks.adapter(model, classifies)
    if classifies and _several_targets.has_several(model):
        return _several_targets.SeveralTargets(model)
    if is_a(model, "xgboost", "XGBModel"):
        return XgboostEstimator(model, classifies)
    if is_a(model, "lightgbm", "LGBMModel"):
        return LightgbmEstimator(model, classifies)
    if is_outlier_detector(model) and hasattr(model, "decision_function"):
        return OutlierDetector(model, wants_labels)
    if not (classifies or is_regressor(model)):
        return None
    kind = _lines.LinearEstimator if _lines.is_linear(model) else _blends.adapter_of(model)
    return (kind or Estimator)(model, classifies)


class _Inner:
    """Adapts a wrapper's inner model. It keeps the adapter until a refit puts another model there."""

    def __init__(self, wants_labels: bool) -> None:
        self._wants_labels = wants_labels
        self._last: Estimator | None = None

    def __call__(self, model: Any) -> Estimator | None:
        if self._last is None or self._last.model is not model:
            self._last = adapt_estimator(model, self._wants_labels)
        return self._last
