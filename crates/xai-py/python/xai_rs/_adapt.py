"""Telling which kind of model was given, without importing any library."""

import os
from pathlib import Path
from typing import Any

from ._adapter import Adapter
from ._errors import UnsupportedError
from ._estimators import Estimator, LightgbmEstimator, XgboostEstimator
from ._stored_models import File, LightgbmBooster, XgboostBooster
from ._types import Scale

SCALE_OF_METHOD: dict[str, Scale] = {"predict_proba": "probability", "decision_function": "margin"}


def adapt(model: Any, output: Scale | None, has_classes: bool) -> tuple[Adapter, Scale | None]:
    """The model's adapter, and its scale if that is declared or follows from a method's name."""
    if isinstance(model, str | os.PathLike):
        return File(Path(model).read_bytes(), output, has_classes), output
    if _is_a(model, "xgboost", "Booster"):
        return XgboostBooster(model), output
    if _is_a(model, "lightgbm", "Booster"):
        return LightgbmBooster(model), output
    if estimator := _estimator(model):
        return estimator, output
    if estimator := _estimator(getattr(model, "__self__", None)):
        predicts: Scale = "value" if estimator.classes is None else "label"
        scale = {**SCALE_OF_METHOD, "predict": predicts}.get(model.__name__)
        if scale in estimator.scales and output in (None, scale):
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


def _estimator(model: Any) -> Estimator | None:
    if not _is_a(model, "sklearn", "BaseEstimator"):
        return None
    from sklearn.base import is_classifier, is_regressor

    if not (is_classifier(model) or is_regressor(model)):
        return None
    if is_classifier(model) and not hasattr(model, "classes_"):
        raise UnsupportedError(f"the {type(model).__name__} has no classes_; is it fitted?")
    if _is_a(model, "xgboost", "XGBModel"):
        return XgboostEstimator(model, is_classifier(model))
    if _is_a(model, "lightgbm", "LGBMModel"):
        return LightgbmEstimator(model, is_classifier(model))
    return Estimator(model, is_classifier(model))


def _is_a(model: Any, package: str, name: str) -> bool:
    return any(
        (kind.__module__.partition(".")[0], kind.__name__) == (package, name)
        for kind in type(model).__mro__
    )
