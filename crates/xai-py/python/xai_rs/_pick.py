"""Choosing a few explanations that stand for many."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from . import _native
from ._attributions import Attributions
from ._errors import UnsupportedError
from ._settings import whole


@dataclass(frozen=True)
class Pick:
    """What `submodular_pick` chose.

    Attributes:
        rows: positions among the explanations given, in the order picked. There are fewer than the
            budget if no other row would add a feature.
        coverage: the share of all global importance that their features have.
        importances: each feature's global importance, the largest first.
    """

    rows: list[int]
    coverage: float
    importances: dict[str, float]


def submodular_pick(
    results: Attributions | Iterable[Attributions],
    budget: int,
    *,
    top_features: int = 5,
    target: Any = None,
) -> Pick:
    """Picks up to `budget` rows or texts whose `top_features` cover the most that matters.

    `results` is a SHAP or LIME result, or several. Each row counts with its explanation of `target`,
    or by default of its predicted class, if the result has that.
    """
    records = []
    for result in [results] if isinstance(results, Attributions) else results:
        if result._is_masked and not isinstance(result.data[0], str):
            raise UnsupportedError("the segments of different images cannot be compared")
        records += [result._shown(row, target, predicted=True) for row in range(len(result))]
    budget, top_features = whole("budget", budget), whole("top_features", top_features)
    pick = json.loads(_native.pick(records, budget, top_features))
    return Pick([row["row"] for row in pick["rows"]], pick["coverage"], dict(pick["importances"]))
