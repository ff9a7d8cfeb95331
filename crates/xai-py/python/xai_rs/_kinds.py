"""Telling a model's class by its name, so that no library has to be imported for it."""

from typing import Any

PREDICTING = ("predict", "predict_proba", "decision_function")
# imbalanced-learn's Pipeline predicts as scikit-learn's does, but for skipping its samplers.
STANDARD_PACKAGES = ("sklearn", "imblearn")


def is_a(model: Any, package: str, name: str) -> bool:
    return any((_package(kind), kind.__name__) == (package, name) for kind in type(model).__mro__)


def is_standard(model: Any, *names: str) -> bool:
    """Whether it is of one of these classes of scikit-learn, and predicts as that class does."""
    own = [kind for kind in type(model).__mro__ if _package(kind) not in STANDARD_PACKAGES]
    is_overridden = any(method in vars(kind) for kind in own for method in PREDICTING)
    return not is_overridden and any(is_a(model, "sklearn", name) for name in names)


def _package(kind: type) -> str:
    return kind.__module__.partition(".")[0]
