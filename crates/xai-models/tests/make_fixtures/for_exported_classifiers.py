"""Exports classifiers to ONNX, and records their libraries' own classes, scores and labels.

Run it with skl2onnx 1.20, scikit-learn 1.9, onnxmltools 1.16, XGBoost 3.2, LightGBM 4.7 and
CatBoost 1.2. It writes `fixtures/exports/`, with a graph for each case and one `expected.json`.
"""

# Not every library here ships type information.
# mypy: disable-error-code="import-untyped"

from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx
import onnxmltools
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from onnxmltools.convert.common.data_types import FloatTensorType
from recording import FIXTURES, dump, rounded
from skl2onnx import to_onnx
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.multiclass import OneVsOneClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC, LinearSVC
from synthetic import Array
from xgboost import XGBClassifier

DIRECTORY = FIXTURES / "exports"
RANDOM = np.random.default_rng(0)
TRAINING = RANDOM.normal(size=(40, 2)).astype(np.float32)
SCORE = TRAINING[:, 0] + RANDOM.normal(size=40) * 0.7
THIRDS = np.digitize(SCORE, [-0.5, 0.5])
TWO = np.where(SCORE > 0.3, 5, -1)
THREE = THIRDS + 1
WORDS = np.array(["lo", "mid", "hi"])[THIRDS]
CANDIDATES = RANDOM.normal(size=(2000, 2)).round(3).astype(np.float32)

# A case's name, its fitted model, its graph, and the scale of the graph's class scores.
Export = tuple[str, Any, onnx.ModelProto, str]


def scikit_learn() -> Iterator[Export]:
    bare, raw = {"zipmap": False}, {"zipmap": False, "raw_scores": True}
    listing = bare | {"output_class_labels": True}
    network = {"hidden_layer_sizes": (3,), "solver": "lbfgs", "random_state": 0}
    trees = {"n_estimators": 2, "max_depth": 2, "random_state": 0}
    calibrated = {"probability": True, "random_state": 0}
    cases: list[tuple[str, Any, Array, Any, str]] = [
        ("network-numbers", MLPClassifier(**network), THREE, bare, "probability"),
        ("network-words", MLPClassifier(**network), WORDS, listing, "probability"),
        ("bayes-negative", GaussianNB(), TWO, bare, "probability"),
        ("forest", RandomForestClassifier(**trees), TWO, bare, "probability"),
        ("boosted-raw", GradientBoostingClassifier(**trees), THREE, raw, "margin"),
        ("logistic-raw-zipmap", LogisticRegression(), WORDS, {"raw_scores": True}, "margin"),
        ("logistic-listed", LogisticRegression(), THREE, listing, "probability"),
        ("logistic-columns", LogisticRegression(), THREE, {"zipmap": "columns"}, "label"),
        ("ridge", RidgeClassifier(), TWO, bare, "margin"),
        ("linear-svc", LinearSVC(), TWO, None, "margin"),
        ("hinge", SGDClassifier(random_state=0), THREE, bare, "margin"),
        ("hinge-two", SGDClassifier(random_state=0), TWO, bare, "margin"),
        ("one-against-one", OneVsOneClassifier(LogisticRegression()), THREE, None, "margin"),
        ("svc", SVC(), TWO, bare, "margin"),
        ("svc-zipmap", SVC(), TWO, None, "margin"),
        ("svc-raw", SVC(), TWO, raw, "margin"),
        ("svc-votes", SVC(), THREE, bare, "margin"),
        ("svc-pairs", SVC(decision_function_shape="ovo"), THREE, bare, "label"),
        ("svc-probability", SVC(**calibrated), TWO, bare, "probability"),
        ("svc-probability-raw", SVC(**calibrated), TWO, raw, "probability"),
    ]
    for name, model, target, options, scale in cases:
        model.fit(TRAINING, target)
        opsets = {"": 17, "ai.onnx.ml": 3}
        graph = to_onnx(model, TRAINING[:1], name=name, options=options, target_opset=opsets)
        yield name, model, graph, scale


def boosters() -> Iterator[Export]:
    inputs = [("X", FloatTensorType([None, 2]))]
    model: Any
    for name, objective, target, scale in [
        ("xgboost-softmax", "multi:softmax", THIRDS, "margin"),
        ("xgboost-hinge", "binary:hinge", TWO > 0, "probability"),
    ]:
        model = XGBClassifier(n_estimators=2, max_depth=2, objective=objective)
        model.fit(TRAINING, target.astype(int))
        yield name, model, onnxmltools.convert_xgboost(model, name, inputs), scale
    model = LGBMClassifier(n_estimators=2, num_leaves=3, min_child_samples=5, verbose=-1)
    graph = onnxmltools.convert_lightgbm(model.fit(TRAINING, THREE), "lgb", inputs, zipmap=False)
    yield "lightgbm", model, graph, "probability"
    model = CatBoostClassifier(iterations=2, depth=2, verbose=0, allow_writing_files=False)
    model.fit(TRAINING, (TWO > 0) + 1).save_model(DIRECTORY / "catboost.onnx", format="onnx")
    yield "catboost", model, onnx.load(DIRECTORY / "catboost.onnx"), "probability"


def class_scores(model: Any, scale: str, rows: Array) -> Array:
    if scale == "probability":
        return np.asarray(model.predict_proba(rows))
    if isinstance(model, XGBClassifier):
        return np.asarray(model.predict(rows, output_margin=True))
    margins = model.decision_function(rows)
    return np.asarray(margins if margins.ndim == 2 else np.column_stack([-margins, margins]))


def main() -> None:
    DIRECTORY.mkdir(exist_ok=True)
    expected = {}
    for name, model, graph, scale in [*scikit_learn(), *boosters()]:
        rows, scores = CANDIDATES[:8], []
        if scale != "label":
            # The rows whose label is not the class with the highest score matter most.
            highest = model.classes_[class_scores(model, scale, CANDIDATES).argmax(axis=1)]
            rows = np.vstack([rows, CANDIDATES[highest != model.predict(CANDIDATES).ravel()][:2]])
            scores = rounded(class_scores(model, scale, rows))
        expected[name] = {
            "outputs": {"scale": scale, "names": [str(label) for label in model.classes_]},
            "rows": rows.astype(float).round(3).tolist(),
            "labels": [str(label) for label in model.predict(rows).ravel()],
            "scores": scores,
        }
        onnx.save(graph, DIRECTORY / f"{name}.onnx")
    dump(DIRECTORY / "expected.json", expected)


if __name__ == "__main__":
    main()
