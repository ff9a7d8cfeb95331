"""Saying so when a slow run has a quicker way."""

import inspect
from functools import partial
from typing import Any

from ._adapt import adapt
from ._errors import XaiError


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
