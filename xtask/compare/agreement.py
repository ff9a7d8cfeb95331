"""How far two tools' answers are apart."""

import numpy as np

from .arrays import Floats


def largest_difference(ours: Floats, theirs: Floats) -> float:
    """Relative to our largest value, on the first rows if they explained no more."""
    ours = _same_rows(ours, theirs)
    return float(abs(ours - theirs).max() / abs(ours).max())


def relative_rmse(exact: Floats, estimates: Floats) -> float:
    """The root mean square of the errors over that of the exact values."""
    exact = _same_rows(exact, estimates)
    return float(np.linalg.norm(estimates - exact) / np.linalg.norm(exact))


def cosine_distance(ours: Floats, theirs: Floats) -> float:
    """1 minus the cosine between the two answers for a row, averaged over the rows."""
    ours = _same_rows(ours, theirs)
    lengths = np.linalg.norm(ours, axis=1) * np.linalg.norm(theirs, axis=1)
    return float(1 - np.mean((ours * theirs).sum(axis=1) / lengths))


def _same_rows(whole: Floats, prefix: Floats) -> Floats:
    # Broadcasting would hide an answer of the wrong shape.
    if len(prefix) == 0 or whole[: len(prefix)].shape != prefix.shape:
        raise ValueError(f"answers of the shapes {whole.shape} and {prefix.shape} do not compare")
    return whole[: len(prefix)]
