"""Generated tables of many columns, with a model that costs little beside its explainer."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .arrays import Floats

WIDTHS = (500, 1000, 2000)
OUTPUTS: dict[str, Any] = {"output": "probability", "classes": [0, 1]}


def table(width: int, used: int) -> tuple[Floats, Callable[[Floats], Floats]]:
    """2,000 normal rows, and a logistic model of the first `used` columns, of falling importance.

    A wider table has the same first columns, so the same rows are explained at each width.
    """
    rows = np.random.default_rng(0).normal(size=(width, 2000)).T.copy()
    weights = (-1.0) ** np.arange(used) / np.sqrt(np.arange(1, used + 1))

    def probabilities(cells: Floats) -> Floats:
        second = (1 + np.tanh(cells[:, :used] @ weights / 2)) / 2
        return np.column_stack([1 - second, second])

    return rows, probabilities
