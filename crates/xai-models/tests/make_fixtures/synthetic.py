"""The synthetic table that the fixtures' models are trained on."""

# Not every library here ships type information.
# mypy: disable-error-code="import-untyped"

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[Any]

ROWS = 600
CITIES = ["Zürich", "Oslo", "東京", " Lima", "=1+1", "Bern"]


def people(columns: Iterable[str], seed: int) -> tuple[pd.DataFrame, Array]:
    """These columns of a synthetic table, and a score that depends on all of them."""
    random = np.random.default_rng(seed)

    def with_gaps(values: Array) -> Array:
        return np.where(random.random(ROWS) < 0.15, np.nan, values)

    def category(levels: list[Any], ordered: bool = False) -> pd.Categorical:
        codes = random.integers(-1, len(levels), ROWS)
        return pd.Categorical.from_codes(codes, levels, ordered=ordered)

    table = pd.DataFrame(
        {
            "age": random.normal(size=ROWS),
            "net income": with_gaps(random.normal(size=ROWS) * 1e4),
            "debt": with_gaps(random.normal(size=ROWS) * (random.random(ROWS) < 0.6)),
            "city": category(CITIES),
            "job": category(["nurse", "clerk", "smith", "baker"]),
            "branch": category([30, -4, 7, 1]),
            "owner": random.integers(0, 2, ROWS).astype(float),
            "grade": category(["low", "mid", "high"], ordered=True),
            "code": with_gaps(random.choice([0, 1, 2, 33, 70, 100], ROWS)),
        }
    )[list(columns)]
    effects = []
    for column in (table[name] for name in table):
        values = column.cat.codes if is_category(column) else column.fillna(0.9 * column.std())
        effects.append(np.sin(2.3 * values.to_numpy(float) / values.std() + 0.4))
    score = np.sum(effects, axis=0) + effects[0] * effects[-1] + random.normal(size=ROWS) * 0.2
    return table, score - np.median(score)


def is_category(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


TARGETS: dict[str, Callable[[Array], Array]] = {
    "real": lambda score: score + 3,
    "positive": lambda score: np.exp(score / 2),
    "binary": lambda score: (score > 0.5).astype(int),
    "classes": lambda score: np.digitize(score, [-0.3, 1.0]),
    "pair": lambda score: np.column_stack([score, np.abs(score)]),
    "flags": lambda score: np.column_stack([score > 0.5, np.abs(score) > 1]).astype(int),
}
