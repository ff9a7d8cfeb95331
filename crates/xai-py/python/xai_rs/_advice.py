"""Advice for a model that was likely given in the wrong form: behind a function, or without its steps."""

import inspect
from functools import partial
from typing import Any

from ._adapt import adapt
from ._errors import DataError, XaiError
from ._frames import take_rows


def readable_model_behind(function: Any) -> str | None:
    """The name of the class of a model that `function` refers to, and that Rust could read."""
    referred = [getattr(function, "__self__", None)]
    if isinstance(function, partial):
        referred += [getattr(function.func, "__self__", None), *function.args]
    elif inspect.isfunction(function):
        variables = inspect.getclosurevars(function)
        referred += [*variables.nonlocals.values(), *variables.globals.values()]
    # Anything else, such as a string, is no model here, though it could be the path of one.
    for model in (model for model in referred if hasattr(model, "predict")):
        try:
            adapter, _ = adapt(model, None, has_classes=False)
        except XaiError:
            continue
        if adapter.is_readable:
            return type(model).__name__
    return None


def require_enough_columns(model: Any, data: Any) -> None:
    """Names the likely cause if an estimator refuses data with fewer columns than it was trained on."""
    trained, given = getattr(model, "n_features_in_", None) or 0, data.shape[1]
    if trained <= given:
        return
    # CatBoost can do without last columns that its trees never ask about, so the model is the judge.
    try:
        model.predict(take_rows(data, [0]))
    except Exception as error:
        raise DataError(
            f"the model was trained on {trained} columns, and the data has {given}; "
            "if the model is the last step of a Pipeline, give the whole Pipeline"
        ) from error
