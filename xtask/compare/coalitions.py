"""The game behind interventional Shapley values."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .arrays import Floats

COALITIONS_PER_CALL = 256


def worth(model: Callable[[Floats], Any], row: Floats, background: Floats, masks: Any) -> Floats:
    """For each mask, the mean score with its features from `row` and the rest from `background`."""
    masks = np.atleast_2d(masks).astype(bool)
    means = []
    for some in np.array_split(masks, range(COALITIONS_PER_CALL, len(masks), COALITIONS_PER_CALL)):
        scores = model(np.where(some[:, None, :], row, background).reshape(-1, len(row)))
        means.append(scores.reshape(len(some), -1).mean(axis=1, dtype=float))
    return np.concatenate(means)


def enumerate_values(model: Callable[[Floats], Any], row: Floats, background: Floats) -> Floats:
    """The exact values, by their definition."""
    count = len(row)
    masks = (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(bool)
    worths = worth(model, row, background, masks)
    weights = np.array([1 / (count * math.comb(count - 1, size)) for size in range(count)])
    values = np.zeros(count)
    for feature in range(count):
        without = np.flatnonzero(~masks[:, feature])
        gains = worths[without + 2**feature] - worths[without]
        values[feature] = weights[masks[without].sum(axis=1)] @ gains
    return values
