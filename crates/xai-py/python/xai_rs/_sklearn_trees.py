"""The trees of scikit-learn's models, as arrays for Rust."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._columns import Column, Levels
from ._errors import UnsupportedError
from ._layout import Layout
from ._outputs import Outputs
from ._types import Floats

AVERAGED = ("DecisionTree", "ExtraTree", "RandomForest", "ExtraTrees")
BOOSTED = ("GradientBoosting", "HistGradientBoosting")
# By the name of the link's class in scikit-learn.
LINKS = {
    "IdentityLink": "identity",
    "LogLink": "exp",
    "LogitLink": {"sigmoid": {"scale": 1.0}},
    "HalfLogitLink": {"sigmoid": {"scale": 2.0}},
    "MultinomialLogit": "softmax",
}


@dataclass(frozen=True)
class TreeArrays:
    first_output: int
    single_precision: bool
    left: NDArray[np.int64]
    right: NDArray[np.int64]
    feature: NDArray[np.int64]
    threshold: Floats
    missing_left: NDArray[np.bool_]
    cover: Floats
    values: Floats


Ensemble = tuple[Any, list[float], list[TreeArrays]]


def is_made_of_trees(model: Any) -> bool:
    return _family(model) in AVERAGED + BOOSTED


def is_boosted(model: Any) -> bool:
    return _family(model) in BOOSTED


def read(model: Any, layout: Layout, data: _native.Table, outputs: Outputs) -> _native.Model:
    readers = {"GradientBoosting": _boosted, "HistGradientBoosting": _histogram_boosted}
    try:
        link, base, trees = readers.get(_family(model), _averaged)(model)
    except (AttributeError, KeyError) as error:
        # Part of what is read is private, and may be gone in another release.
        raise UnsupportedError(f"this scikit-learn keeps its trees otherwise: {error!r}") from None
    sources = [(p, _level_numbers(layout.columns[p])) for p in layout.model_order]
    return _native.fitted_trees(data, sources, outputs.to_json(), json.dumps(link), base, trees)


def _family(model: Any) -> str:
    kind = type(model)
    name = kind.__name__ if kind.__module__.startswith("sklearn.") else ""
    return name.removesuffix("Classifier").removesuffix("Regressor")


def _level_numbers(column: Column) -> list[float] | None:
    if not isinstance(column, Levels):
        return None
    try:
        return [float(level) for level in column.levels]
    except (TypeError, ValueError):
        raise UnsupportedError(f"the levels of {column.name!r} are not numbers") from None


def _averaged(model: Any) -> Ensemble:
    members = [member.tree_ for member in getattr(model, "estimators_", [model])]
    trees = []
    for tree in members:
        values = tree.value.reshape(tree.node_count, -1)
        if hasattr(model, "classes_"):
            values = values / values.sum(axis=1, keepdims=True)
        trees.append(_arrays(tree, 0, values / len(members)))
    return "identity", [0.0] * trees[0].values.shape[1], trees


def _boosted(model: Any) -> Ensemble:
    if model.init not in (None, "zero"):
        raise UnsupportedError("its trees are added to the predictions of another model")
    trees = [
        _arrays(member.tree_, output, member.tree_.value[:, 0] * model.learning_rate)
        for (_, output), member in np.ndenumerate(model.estimators_)
    ]
    base = model._raw_predict_init(np.zeros((1, model.n_features_in_), dtype=np.float32))
    return LINKS[type(model._loss.link).__name__], base[0].tolist(), trees


def _arrays(tree: Any, first_output: int, values: Floats) -> TreeArrays:
    return TreeArrays(
        first_output,
        single_precision=True,
        left=tree.children_left.astype(np.int64),
        right=tree.children_right.astype(np.int64),
        feature=tree.feature.astype(np.int64),
        threshold=tree.threshold.astype(float),
        missing_left=tree.missing_go_to_left.astype(bool),
        cover=tree.weighted_n_node_samples.astype(float),
        values=values,
    )


def _histogram_boosted(model: Any) -> Ensemble:
    if model.is_categorical_ is not None:
        raise UnsupportedError("the categorical splits of HistGradientBoosting are not read")
    trees = [
        TreeArrays(
            output,
            single_precision=False,
            left=np.where(nodes["is_leaf"], -1, nodes["left"].astype(np.int64)),
            right=nodes["right"].astype(np.int64),
            feature=nodes["feature_idx"].astype(np.int64),
            threshold=nodes["num_threshold"].astype(float),
            missing_left=nodes["missing_go_to_left"].astype(bool),
            cover=nodes["count"].astype(float),
            values=nodes["value"].astype(float)[:, np.newaxis],
        )
        for predictors in model._predictors
        for output, nodes in enumerate(predictor.nodes for predictor in predictors)
    ]
    base = model._baseline_prediction.ravel().tolist()
    return LINKS[type(model._loss.link).__name__], base, trees
