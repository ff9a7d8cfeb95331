"""What an estimator takes and returns, where only the estimators inside it say."""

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
    """The columns that it was trained on, in order. None if it was trained on an array or hides them."""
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
    found = [inner for inner in map(column_names, parts_of(model)) if inner is not None]
    is_whole = found and len(found[0]) == getattr(model, "n_features_in_", len(found[0]))
    return found[0] if is_whole and all(inner == found[0] for inner in found) else None


def scores_pairs(model: Any) -> bool:
    """Whether its `decision_function` has a column for each pair of classes, and not for each class."""
    if hasattr(model, "steps"):
        return scores_pairs(model.steps[-1][1])
    if hasattr(model, "final_estimator_"):
        return scores_pairs(model.final_estimator_)
    # These fit their parts to two classes at a time.
    if type(model).__module__ == "sklearn.multiclass":
        return False
    is_own = getattr(model, "decision_function_shape", None) == "ovo"
    return is_own or any(map(scores_pairs, parts_of(model)))


def parts_of(model: Any) -> list[Any]:
    if hasattr(model, "steps"):
        return [step for _, step in model.steps if step not in (None, "passthrough")][:1]
    fields = getattr(model, "__dict__", {})
    kept: Any = next((fields[name] for name in FITTED_PARTS if name in fields), [])
    return kept if isinstance(kept, list) else [kept]
