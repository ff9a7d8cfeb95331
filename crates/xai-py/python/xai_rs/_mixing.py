"""Finding the step to name when a Pipeline's steps are not column-wise."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ._frames import as_array, is_frame
from ._kinds import is_a
from ._steps import Step, is_pipeline, is_sparse, run, steps_of
from ._types import Floats

TRIAL_ROWS = 200
# With more input columns than this, as many random halves of them are tried.
MOST_TRIALS = 32

Rows = Callable[[Floats], Any]


def mixing_step(steps: Sequence[Step], as_rows: Rows, cells: Floats) -> str:
    """The first step that mixes columns, for a message. `as_rows` makes its input of `cells`."""
    random = np.random.default_rng(0)
    first, second = cells[random.integers(len(cells), size=(2, TRIAL_ROWS))]
    # An imputer may mix columns only where there is a gap.
    gaps = cells[np.isnan(cells).any(axis=1)][: TRIAL_ROWS // 2]
    first[: len(gaps)] = gaps
    width = cells.shape[1]
    masks = (
        np.eye(width, dtype=bool)
        if width <= MOST_TRIALS
        else random.random((MOST_TRIALS, width)) < 0.5
    )
    batches = [first, second, *(np.where(mask, second, first) for mask in masks)]
    path = _search(steps, as_rows, batches)
    if not path:
        return f"one of the steps {[step.name for step in steps]}"
    kind = type(path[-1].transformer).__name__
    return f"the step {'__'.join(step.name for step in path)!r} ({kind})"


def _search(steps: Sequence[Step], before: Rows, batches: list[Floats]) -> list[Step]:
    """The first of the steps that mixes columns, and then the one inside it that does, and so on."""
    for step in steps:
        after = partial(_then, before, step)
        if _mixes(after, batches):
            return [step, *_inside(step.transformer, before, batches)]
        before = after
    return []


def _inside(transformer: Any, before: Rows, batches: list[Floats]) -> list[Step]:
    if is_pipeline(transformer):
        return _search(steps_of(transformer.steps), before, batches)
    branches = []
    if is_a(transformer, "sklearn", "FeatureUnion"):
        branches = [(name, step, before) for name, step in transformer.transformer_list]
    elif is_a(transformer, "sklearn", "ColumnTransformer"):
        branches = [
            (name, step, partial(_columns, before, columns))
            for name, step, columns in transformer.transformers_
            if transformer.output_indices_[name].stop
        ]
    found = (_search(steps_of([(name, step)]), rows, batches) for name, step, rows in branches)
    return next(filter(None, found), [])


def _then(before: Rows, step: Step, cells: Floats) -> Any:
    return run([step], before(cells))


def _columns(before: Rows, columns: Any, cells: Floats) -> Any:
    from sklearn.utils import _safe_indexing

    return _safe_indexing(before(cells), columns, axis=1)


def _mixes(prepare: Rows, batches: list[Floats]) -> bool:
    """A column that has one input column is, in a mixture of two batches, wholly that of one of them."""
    first, second = (_comparable(prepare(batch)) for batch in batches[:2])
    for batch in batches[2:]:
        mixed = _comparable(prepare(batch))
        if not mixed.shape == first.shape == second.shape:
            return True
        if not ((mixed == first).all(axis=0) | (mixed == second).all(axis=0)).all():
            return True
    return False


def _comparable(rows: Any) -> Any:
    """An array whose cells are equal where the rows' are, missing ones included."""
    array = (
        rows.toarray()
        if is_sparse(rows)
        else as_array(rows)
        if is_frame(rows)
        else np.asarray(rows)
    )
    return np.nan_to_num(array, nan=np.pi) if array.dtype.kind in "biuf" else array.astype(str)
