"""The names of the columns that an estimator was trained on, looked for inside its wrappers too."""

from typing import Any

from . import _lightgbm

# Where scikit-learn's wrappers keep the fitted estimators that get the wrapper's own input.
FITTED_PARTS = (
    "best_estimator_",
    "calibrated_classifiers_",
    "estimators_",
    "regressor_",
    "estimator_",
    "estimator",
)


def column_names(model: Any) -> list[str] | None:
    """None if the model was trained on an array, or does not say."""
    packages = {kind.__module__.partition(".")[0] for kind in type(model).__mro__}
    # Both libraries make up names for an array, and may not offer scikit-learn's attribute.
    if "lightgbm" in packages and hasattr(model, "booster_"):
        return _lightgbm.column_names(model.booster_)
    if "catboost" in packages:
        names = list(model.feature_names_ or ())
        return None if names == [str(index) for index in range(len(names))] else names
    if (own := getattr(model, "feature_names_in_", None)) is not None:
        names = [str(name) for name in own]
        return None if names == [f"Column_{index}" for index in range(len(names))] else names
    # Another package's wrapper may change its input before it passes it on.
    if not type(model).__module__.startswith("sklearn."):
        return None
    found = [names for part in _parts(model) if (names := column_names(part)) is not None]
    is_whole = found and len(found[0]) == getattr(model, "n_features_in_", len(found[0]))
    return found[0] if is_whole and all(names == found[0] for names in found) else None


def _parts(model: Any) -> list[Any]:
    if hasattr(model, "steps"):
        return [step for _, step in model.steps if step not in (None, "passthrough")][:1]
    kept = next((vars(model)[name] for name in FITTED_PARTS if name in vars(model)), [])
    return kept if isinstance(kept, list) else [kept]
