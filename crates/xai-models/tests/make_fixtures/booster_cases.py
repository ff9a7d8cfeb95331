"""What the cases of XGBoost and LightGBM share."""

# Not every library here ships type information.
# mypy: disable-error-code="import-untyped"

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from synthetic import people

CATEGORIES = ("age", "city", "job", "branch", "debt")
CODES = ("age", "code", "debt")


@dataclass
class Case:
    """How to train a booster."""

    target: str
    parameters: dict[str, Any]
    columns: tuple[str, ...] = ("age", "net income", "debt")
    rounds: int = 3
    named: bool = True
    stop_early: bool = False
    # Whether to add rows on and around the thresholds, and keep both of XGBoost's formats.
    thorough: bool = False
    # Levels that only the predicted rows have.
    unseen: dict[str, str] = field(default_factory=dict)


def objective(name: str, target: str, **parameters: Any) -> Case:
    return Case(target, {"objective": name, **parameters}, rounds=2)


def rows_to_predict(case: Case, edges: Iterable[tuple[int, float]]) -> pd.DataFrame:
    """Fresh rows, with one more for each pair of a column and a value in `edges`."""
    edges = sorted(set(edges)) if case.thorough else []
    plain = 30 if case.thorough or case.unseen else 10
    rows = people(case.columns, seed=1)[0].head(plain + len(edges)).copy()
    for row, (column, value) in enumerate(edges, start=plain):
        rows.iloc[row, column] = value
    rows.iloc[0] = np.nan
    for name, level in case.unseen.items():
        rows[name] = rows[name].cat.add_categories([level])
        rows.loc[1:4, name] = level
    if "code" in rows:
        rows.loc[1:3, "code"] = [-1.0, 5.0, 4000.0]
    return rows


def around(value: Any) -> list[float]:
    """A number and its two neighbours, in its own width."""
    below, above = (np.nextafter(value, type(value)(end)) for end in (-np.inf, np.inf))
    return [float(below), float(value), float(above)]
