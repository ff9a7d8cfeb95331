"""What a LightGBM booster does differently, as an estimator's part or alone."""

from typing import Any

from ._columns import Levels
from ._errors import UnsupportedError
from ._layout import Layout

# The names of the objective that fits each class apart.
ONE_AGAINST_ALL = ("multiclassova", "multiclass_ova", "ova", "ovr")


def column_names(booster: Any) -> list[str] | None:
    names: list[str] = booster.feature_name()
    return None if names == [f"Column_{index}" for index in range(len(names))] else names


def rounds_averaged(booster: Any) -> int:
    """What `raw_score` is to be divided by: a random forest sums what it predicts the mean of."""
    # A booster that was loaded from an older file has no parameters to tell by.
    header = booster.model_to_string(num_iteration=1).partition("\nTree=")[0]
    if "average_output" not in header.splitlines():
        return 1
    return int(
        booster.best_iteration if booster.best_iteration > 0 else booster.current_iteration()
    )


def require_same_levels(booster: Any, layout: Layout) -> None:
    """Refuses a level that Rust would know by its name, and LightGBM not by its value."""
    columns = [layout.columns[position] for position in layout.model_order]
    categorical = [c for c in columns if isinstance(c, Levels) and c.dtype.name == "category"]
    for column, trained in zip(categorical, booster.pandas_categorical or (), strict=False):
        known, by_name = set(trained), {str(level).strip(): level for level in trained}
        for level in column.levels:
            if level not in known and (name := str(level).strip()) in by_name:
                raise UnsupportedError(
                    f"LightGBM takes {level!r} in column {column.name!r} as missing, because it was "
                    f"trained on {by_name[name]!r}"
                )
