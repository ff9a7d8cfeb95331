"""Trains small CatBoost models, and records what CatBoost 1.2 says of them.

Besides the keys that `recording.py` lists, `expected.json` has these:

    labels    rows x 1, the position of the predicted class (classifiers only)
    shapley   the first 6 rows x sums x (columns + 1), the Shapley values of the margins against
              all the rows, from CatBoost's answers for every mixture, with the base last

Only the model of the first case is kept as CatBoost wrote it. The others lose their indentation and
the settings that no reader needs, which are most of such a file.
"""

# Not every library here ships type information.
# mypy: disable-error-code="import-untyped"

import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import catboost
import numpy as np
import pandas as pd
from booster_cases import around
from recording import dump, write
from synthetic import ROWS, TARGETS, Array, is_category, people

MIXED = ("city", "debt", "branch", "age", "job")
EXPLAINED_ROWS = 6


@dataclass
class Case:
    loss: str
    target: str
    parameters: dict[str, Any] = field(default_factory=dict)
    columns: tuple[str, ...] = ("debt", "job", "age")
    # What the classes 0, 1 and so on are called.
    classes: tuple[Any, ...] = ()
    threshold: float | None = None
    scale_and_bias: tuple[float, float] | None = None


def combined(iterations: int, depth: int, **parameters: Any) -> dict[str, Any]:
    # By default a short run makes no combination, and large tables of counts are penalised.
    allowed = {"max_ctr_complexity": 4, "model_size_reg": 0}
    return {**allowed, "iterations": iterations, "depth": depth, **parameters}


def statistic(kind: str) -> Case:
    settings = combined(4, 3, simple_ctr=[kind], combinations_ctr=[kind])
    return Case("RMSE", "real", settings, ("city", "branch", "job"))


CASES = {
    "binary": Case("Logloss", "binary", {"iterations": 8}, MIXED, classes=("repaid", "bad")),
    "combinations": Case("Logloss", "binary", combined(16, 5, one_hot_max_size=5), MIXED),
    "combinations-small": Case("Logloss", "binary", combined(3, 3), ("city", "job")),
    "combinations-classes": Case("MultiClass", "classes", combined(4, 4), MIXED, classes=(7, 1, 4)),
    "threshold": Case("Logloss", "binary", combined(4, 4), MIXED, (False, True), threshold=0.3),
    "one-hot": Case("RMSE", "real", {"one_hot_max_size": 10, "iterations": 8}, MIXED),
    "missing-above": Case("RMSE", "real", {"nan_mode": "Max", "iterations": 8}, ("debt", "age")),
    "scaled": Case("RMSE", "real", scale_and_bias=(-0.5, 2.0)),
    "one-leaf": Case("RMSE", "real", {"depth": 0}),
    "depthwise": Case("Logloss", "binary", {"grow_policy": "Depthwise", "iterations": 5}, MIXED),
    "lossguide": Case("MultiClass", "classes", {"grow_policy": "Lossguide", "depth": 4}, MIXED),
    "borders": statistic("Borders:TargetBorderCount=3"),
    "buckets": statistic("Buckets:TargetBorderCount=2"),
    "mean": statistic("BinarizedTargetMeanValue:TargetBorderCount=3"),
    "counter": statistic("Counter:Prior=0.5"),
    "cross-entropy": Case("CrossEntropy", "binary"),
    "one-against-all": Case("MultiClassOneVsAll", "classes"),
    # CatBoost's JSON cannot hold the statistics of several targets.
    "several-labels": Case("MultiLogloss", "flags", {"one_hot_max_size": 10}),
    "several-targets": Case("MultiRMSE", "pair", {"one_hot_max_size": 10}),
    "quantile": Case("Quantile:alpha=0.8", "real"),
    "poisson": Case("Poisson", "positive"),
    "tweedie": Case("Tweedie:variance_power=1.5", "positive"),
    "ranker": Case("YetiRank", "classes"),
}


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """CatBoost takes no missing category, so they become "nan", as under `astype(str)`."""
    texts = {
        name: [
            str(column.cat.categories[code]) if code >= 0 else "nan" for code in column.cat.codes
        ]
        for name, column in table.items()
        if is_category(column)
    }
    return table.assign(**texts)


def joint_effect(table: pd.DataFrame) -> Array:
    """An effect of the city together with each other column, which only a combination can follow."""
    codes = [
        column.cat.codes if is_category(column) else column > 0
        for name, column in table.items()
        if name != "city"
    ]
    effects = [np.sin(2.0 * (table["city"].cat.codes + 2) * (own + 2)) for own in codes]
    return np.asarray(np.sum(effects, axis=0) - np.median(np.sum(effects, axis=0)))


def train(case: Case) -> Any:
    table, score = people(case.columns, seed=0)
    if "max_ctr_complexity" in case.parameters:
        score = score + 1.5 * joint_effect(table)
    target = TARGETS[case.target](score)
    is_ranker, is_regressor = case.loss == "YetiRank", case.target in ("real", "positive", "pair")
    kind = "Ranker" if is_ranker else "Regressor" if is_regressor else "Classifier"
    small = {"iterations": 3, "depth": 3, "learning_rate": 0.5, "random_strength": 0.3}
    quiet = {"verbose": 0, "thread_count": 1, "allow_writing_files": False}
    model = getattr(catboost, f"CatBoost{kind}")(
        loss_function=case.loss,
        cat_features=[name for name in table if is_category(table[name])],
        **small | quiet | case.parameters,
    )
    groups = {"group_id": np.arange(ROWS) // 10} if is_ranker else {}
    model.fit(as_text(table), np.array(case.classes)[target] if case.classes else target, **groups)
    if case.threshold is not None:
        model.set_probability_threshold(case.threshold)
    if case.scale_and_bias is not None:
        model.set_scale_and_bias(*case.scale_and_bias)
    return model


def rows_to_predict(case: Case, model: Any) -> pd.DataFrame:
    """Fresh rows, some with unseen levels, and some on and around a border of each number."""
    rows = people(case.columns, seed=1)[0].head(40 if case.parameters else 14).copy()
    rows.iloc[0] = np.nan
    for position, name in enumerate(case.columns):
        if is_category(rows[name]):
            unseen = 99 if name == "branch" else "unseen"
            rows[name] = rows[name].cat.add_categories([unseen])
            rows.loc[[1, 2 + position % 3], name] = unseen
        elif borders := model.get_borders()[position]:
            border = np.float32(borders[len(borders) // 2])
            halfway = (float(border) + float(np.nextafter(border, np.float32(np.inf)))) / 2
            rows.loc[8:13, name] = around(border) + around(np.float64(halfway))
    return rows


def margins(model: Any, rows: pd.DataFrame) -> Array:
    return np.asarray(catboost.CatBoost.predict(model, rows)).reshape(len(rows), -1)


def shapley(model: Any, row: pd.Series, reference: pd.DataFrame) -> Array:
    """Sums x (columns + 1), by the definition."""
    width = reference.shape[1]
    worths = []
    for present in range(1 << width):
        own = {name: row[name] for at, name in enumerate(reference) if present >> at & 1}
        worths.append(margins(model, reference.assign(**own)).mean(axis=0))
    values = [
        sum(
            (worths[others | 1 << at] - worths[others])
            / (width * math.comb(width - 1, others.bit_count()))
            for others in range(1 << width)
            if not others >> at & 1
        )
        for at in range(width)
    ]
    return np.array([*values, worths[0]]).T


def shorten(path: Path) -> None:
    document = json.loads(path.read_text())
    info = document["model_info"]
    info["params"] = {key: info["params"][key] for key in ("loss_function", "cat_feature_params")}
    kept = ("params", "class_params", "binclass_probability_threshold")
    dump(path, document | {"model_info": {key: info[key] for key in kept if key in info}})


def record(name: str, case: Case) -> Path:
    model = train(case)
    rows = rows_to_predict(case, model)
    given, count = as_text(rows), len(rows)
    answers = {"margins": margins(model, given)}
    if isinstance(model, catboost.CatBoostClassifier):
        answers["predictions"] = model.predict_proba(given)[:, -answers["margins"].shape[1] :]
        if case.loss != "MultiLogloss":
            labels = np.reshape(model.predict(given), (count, 1))
            answers["labels"] = (labels == model.classes_).argmax(axis=1).reshape(count, 1)
    else:
        answers["predictions"] = model.predict(given).reshape(count, -1)
    explained = given.head(EXPLAINED_ROWS).iterrows()
    answers["shapley"] = np.array([shapley(model, row, given) for _, row in explained])
    if "max_ctr_complexity" not in case.parameters and case.scale_and_bias is None:
        pool = catboost.Pool(given, cat_features=model.get_cat_feature_indices())
        values = model.get_feature_importance(pool, type="ShapValues", thread_count=1)
        answers["contributions"] = values.reshape(count, -1, len(case.columns) + 1)
    path = write(f"catboost-{name}", rows, **answers) / "model.json"
    model.save_model(str(path), format="json")
    return path


def record_hashes() -> None:
    """A model of texts of every length up to 200 bytes, which take different routes to a hash."""
    random = np.random.default_rng(0)
    texts = ["".join(random.choice(list("abcxyz 019"), length)) for length in range(201)]
    rows = pd.DataFrame({"text": pd.Categorical([*texts, "Zürich", "東京"])})
    target = random.normal(size=len(rows))
    model = catboost.CatBoostRegressor(
        1, 1.0, 1, verbose=0, thread_count=1, allow_writing_files=False
    )
    # Each text comes several times, so that its statistic tells something.
    model.fit(pd.concat([rows] * 4), np.tile(target, 4), cat_features=["text"])
    answers = margins(model, rows)
    path = write("long-categories", rows, predictions=answers) / "model.json"
    model.save_model(str(path), format="json")
    shorten(path)


if __name__ == "__main__":
    _, *others = [record(name, case) for name, case in CASES.items()]
    for path in others:
        shorten(path)
    record_hashes()
