"""The trees of scikit-learn's models, as arrays for Rust."""

import json
from dataclasses import dataclass, field, replace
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
    # By node, for the splits that are by category.
    left_levels: dict[int, list[int]] = field(default_factory=dict)


Ensemble = tuple[Any, list[float], list[TreeArrays]]
# For each categorical feature, the model's code of each of the table's levels, if it has one.
Codes = dict[int, list[int | None]]


def is_made_of_trees(model: Any) -> bool:
    return _family(model) in AVERAGED + BOOSTED


def is_boosted(model: Any) -> bool:
    return _family(model) in BOOSTED


def read(model: Any, layout: Layout, data: _native.Table, outputs: Outputs) -> _native.Model:
    columns = [layout.columns[position] for position in layout.model_order]
    codes: Codes = {}
    try:
        if _family(model) == "HistGradientBoosting":
            codes = _category_codes(model, columns)
            link, base, trees = _histogram_boosted(model, codes)
        elif _family(model) == "IsolationForest":
            link, base, trees = _isolating(model)
        else:
            link, base, trees = _boosted(model) if is_boosted(model) else _averaged(model)
    except (AttributeError, KeyError) as error:
        # Part of what is read is private, and may be gone in another release.
        raise UnsupportedError(f"this scikit-learn keeps its trees otherwise: {error!r}") from None
    sources = [
        (position, None if feature in codes else _level_numbers(columns[feature]))
        for feature, position in enumerate(layout.model_order)
    ]
    return _native.fitted_trees(data, sources, outputs.to_json(), json.dumps(link), base, trees)


def _family(model: Any) -> str:
    kind = type(model)
    name = kind.__name__ if kind.__module__.startswith("sklearn.") else ""
    return name.removesuffix("Classifier").removesuffix("Regressor")


def _level_numbers(column: Column) -> list[float] | None:
    return column.as_numbers() if isinstance(column, Levels) else None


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


def _isolating(model: Any) -> Ensemble:
    """The trees of an IsolationForest, whose sum is the mean length of a row's paths."""
    trees = []
    for member, features in zip(model.estimators_, model.estimators_features_, strict=True):
        tree = member.tree_
        lengths = tree.compute_node_depths() - 1 + usual_path_length(tree.n_node_samples)
        arrays = _arrays(tree, 0, lengths[:, np.newaxis] / len(model.estimators_))
        if len(features) < model.n_features_in_:
            arrays = replace(arrays, feature=features[arrays.feature.clip(0)].astype(np.int64))
        trees.append(arrays)
    return "identity", [0.0], trees


def usual_path_length(rows: Any) -> Any:
    """How many further splits an IsolationForest expects it takes to isolate one of these rows."""
    many = np.maximum(rows, 2.0)
    expected = 2 * (np.log(many - 1) + np.euler_gamma) - 2 * (many - 1) / many
    return np.where(rows <= 2, rows - 1, expected)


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


def _category_codes(model: Any, columns: list[Column]) -> Codes:
    if model.is_categorical_ is None:
        return {}
    encoder = model._preprocessor.named_transformers_["encoder"]
    codes = {}
    features = np.flatnonzero(model.is_categorical_).tolist()
    for feature, known in zip(features, encoder.categories_, strict=True):
        column = columns[feature]
        if not isinstance(column, Levels):
            raise UnsupportedError(
                f"it takes {column.name!r} as categories; say so in categorical="
            )
        code_of = {level: code for code, level in enumerate(known.tolist())}
        codes[feature] = [code_of.get(level) for level in column.levels]
    return codes


def _histogram_boosted(model: Any, codes: Codes) -> Ensemble:
    # The trees count the categorical features first.
    features = np.array([*codes, *(f for f in range(model.n_features_in_) if f not in codes)])
    trees = [
        _histogram_arrays(predictor, output, features, codes)
        for predictors in model._predictors
        for output, predictor in enumerate(predictors)
    ]
    base = model._baseline_prediction.ravel().tolist()
    return LINKS[type(model._loss.link).__name__], base, trees


def _histogram_arrays(
    predictor: Any, output: int, features: NDArray[np.int64], codes: Codes
) -> TreeArrays:
    nodes = predictor.nodes
    feature = features[nodes["feature_idx"]].astype(np.int64)
    missing_left = nodes["missing_go_to_left"].astype(bool)
    left_levels = {}
    for node in np.flatnonzero(nodes["is_categorical"]).tolist():
        words = predictor.raw_left_cat_bitsets[nodes["bitset_idx"][node]].tolist()
        # A level that the model never saw goes the way of missing cells.
        left_levels[node] = [
            level
            for level, code in enumerate(codes[feature[node]])
            if (missing_left[node] if code is None else words[code // 32] >> code % 32 & 1)
        ]
    return TreeArrays(
        output,
        single_precision=False,
        left=np.where(nodes["is_leaf"], -1, nodes["left"].astype(np.int64)),
        right=nodes["right"].astype(np.int64),
        feature=feature,
        threshold=nodes["num_threshold"].astype(float),
        missing_left=missing_left,
        cover=nodes["count"].astype(float),
        values=nodes["value"].astype(float)[:, np.newaxis],
        left_levels=left_levels,
    )
