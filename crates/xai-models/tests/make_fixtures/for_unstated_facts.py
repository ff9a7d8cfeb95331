"""Trains boosters whose files leave something unsaid, and records what their libraries predict.

The `marker-*` cases are XGBoost 3.2's, with a number for missing values. The `lists-*` cases are
LightGBM 4.7's, with a list of levels that fits more than one column. `logitraw-labels` holds the
labels of `XGBClassifier`, and `lookalikes` is skl2onnx 1.20's export of levels that differ little.
"""

# Not every library here ships type information.
# mypy: disable-error-code="import-untyped"

from typing import Any

import lightgbm as lgb
import numpy as np
import onnx
import pandas as pd
import xgboost as xgb
from booster_cases import around
from recording import write
from skl2onnx import to_onnx
from skl2onnx.common.data_types import StringTensorType
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from synthetic import ROWS, people

MARKERS = {"low": -999.0, "zero": 0.0, "middle": 0.1, "high": 9999.0}


def marker_case(name: str, marker: float) -> None:
    table, score = people(("age", "debt", "code", "job"), seed=0)
    numbers = ["age", "debt"]
    matrix: dict[str, Any] = {"missing": marker, "enable_categorical": True}
    if marker == int(marker):
        matrix["feature_types"] = ["q", "q", "c", "c"]
        numbers.append("code")
    else:
        table = table.drop(columns="code")
    table[numbers] = table[numbers].fillna(marker)
    settings = {"max_depth": 4, "nthread": 1}
    booster = xgb.train(settings, xgb.DMatrix(table, score, **matrix), 3)

    # Each cell may be the marker, a neighbour of it in either width, or well beyond it.
    edges = around(np.float32(marker)) + around(np.float64(marker)) + [marker - 1, marker + 1]
    random, rows = np.random.default_rng(1), table.head(30).copy()
    for column in numbers:
        choices = [marker, marker - 1, np.nan] if column == "code" else [*edges, np.nan]
        rows[column] = rows[column].mask(random.random(30) < 0.6, random.choice(choices, 30))
    asked = xgb.DMatrix(rows, **matrix)
    directory = write(
        f"marker-{name}",
        rows,
        predictions=booster.predict(asked)[:, np.newaxis],
        contributions=booster.predict(asked, pred_contribs=True)[:, np.newaxis],
    )
    booster.save_model(directory / "model.json")


def lists_case(name: str, regions: list[int], ratings: list[Any]) -> None:
    """`region` is a column of numbers that is trained as categorical, and `rating` has the list."""
    random = np.random.default_rng(0)
    region, codes = random.choice(regions, ROWS), random.integers(0, len(ratings), ROWS)
    rating = pd.Categorical.from_codes(codes, ratings, ordered=True)
    table = pd.DataFrame({"region": region, "rating": rating})
    data = lgb.Dataset(table, (region == 2) * 2.0 + codes, categorical_feature=["region"])
    booster = lgb.train({"verbose": -1, "num_threads": 1, "num_leaves": 10}, data, 2)
    rows = table.drop_duplicates()
    predictions = np.asarray(booster.predict(rows))[:, np.newaxis]
    directory = write(f"lists-{name}", rows.astype({"region": float}), predictions=predictions)
    booster.save_model(directory / "model.txt")


def logitraw_case() -> None:
    table, score = people(("age", "debt"), seed=0)
    model = xgb.XGBClassifier(n_estimators=3, max_depth=2, objective="binary:logitraw")
    rows = table.head(30)
    labels = model.fit(table, score > 0).predict(rows)[:, np.newaxis]
    margins = model.predict(rows, output_margin=True)[:, np.newaxis]
    directory = write("logitraw-labels", rows, predictions=labels, margins=margins)
    model.save_model(directory / "model.json")


def lookalikes_case() -> None:
    rows = pd.DataFrame({"grade": ["a", "A", " a", "a ", "\u00e9", "e\u0301", "True", "?"]})
    model = make_pipeline(OneHotEncoder(), LinearRegression()).fit(rows, np.arange(len(rows)))
    inputs = [("grade", StringTensorType([None, 1]))]
    graph = to_onnx(model, initial_types=inputs, name="lookalikes", target_opset=17)
    predictions = model.predict(rows)[:, np.newaxis]
    directory = write("lookalikes", rows.astype("category"), predictions=predictions)
    onnx.save(graph, directory / "model.onnx")


def main() -> None:
    for name, marker in MARKERS.items():
        marker_case(name, marker)
    lists_case("numbers", [1, 2, 3, 4], [1, 2, 3, 4, 5])
    lists_case("words", [0, 1, 2], ["poor", "fair", "good"])
    lists_case("open", [0, 1, 2], [2, 0, 1])
    logitraw_case()
    lookalikes_case()


if __name__ == "__main__":
    main()
