"""Trains small LightGBM models, and records what LightGBM 4.7 says of them.

LightGBM's random forest reports raw scores and contributions summed over its rounds, though it
predicts from their mean. They are stored as the mean.
"""

# Not every library here ships type information.
# mypy: disable-error-code="import-untyped"

from collections.abc import Iterable
from functools import partial

import lightgbm as lgb
import numpy as np
import pandas as pd
from booster_cases import CATEGORIES, CODES, Case, around, objective, rows_to_predict
from recording import write
from synthetic import ROWS, TARGETS, people

TWO = {"objective": "binary"}
LIGHTGBM = {
    "binary": Case("binary", TWO | {"sigmoid": 0.7}, rounds=8, thorough=True),
    "multiclass": Case("classes", {"objective": "multiclass", "num_class": 3}, thorough=True),
    "zero-as-missing": Case("real", {"zero_as_missing": True}, rounds=8, thorough=True),
    "no-missing": Case("real", {"use_missing": False}, rounds=8, thorough=True),
    "categorical": Case("binary", TWO, CATEGORIES, 10, thorough=True, unseen={"job": "pilot"}),
    "ordered": Case("real", {}, ("job", "owner", "grade", "age"), 10, unseen={"grade": "top"}),
    "codes": Case("binary", TWO, CODES, 5, named=False, thorough=True),
    "dart": Case("binary", TWO | {"boosting": "dart", "drop_rate": 0.5}, rounds=6),
    "forest": Case("binary", TWO | {"boosting": "rf", "bagging_freq": 1, "subsample": 0.6}),
    "early-stopping": Case("real", {"learning_rate": 1.5}, rounds=50, stop_early=True),
    "deep": Case("real", {"num_leaves": 400, "min_data_in_leaf": 1}, rounds=1),
    "one-leaf": Case("real", {"min_data_in_leaf": ROWS}),
    "one-against-all": objective("multiclassova", "classes", num_class=3),
    "cross-entropy": objective("cross_entropy", "binary"),
    "cross-entropy-lambda": objective("cross_entropy_lambda", "binary"),
    "square-root": objective("regression", "real", reg_sqrt=True),
    "absolute": objective("regression_l1", "real"),
    "huber": objective("huber", "real"),
    "fair": objective("fair", "real"),
    "quantile": objective("quantile", "real"),
    "mape": objective("mape", "positive"),
    "poisson": objective("poisson", "positive"),
    "gamma": objective("gamma", "positive"),
    "tweedie": objective("tweedie", "positive"),
    "lambdarank": objective("lambdarank", "classes"),
    "xendcg": objective("rank_xendcg", "classes"),
}


def lightgbm_edges(booster: lgb.Booster, rows: pd.DataFrame) -> Iterable[tuple[int, float]]:
    """Values around each root's threshold, and around what LightGBM takes for zero."""
    for tree in booster.dump_model()["tree_info"]:
        root = tree["tree_structure"]
        if root.get("decision_type") == "<=":
            near = around(np.float64(root["threshold"])) + around(np.float32(root["threshold"]))
            yield from ((root["split_feature"], value) for value in near)
    tiny = around(np.float64(np.float32(1e-35)))
    for column, name in enumerate(rows):
        if name in ("age", "debt"):
            yield from ((column, value) for value in [0.0, *tiny, *(-value for value in tiny)])


def lightgbm_case(name: str, case: Case) -> None:
    def dataset(seed: int) -> lgb.Dataset:
        table, score = people(case.columns, seed)
        label = TARGETS[case.target](score)
        if case.named:
            return lgb.Dataset(table, label, group=[ROWS // 10] * 10)
        return lgb.Dataset(table.to_numpy(), label, categorical_feature=[CODES.index("code")])

    small = {"num_leaves": 7, "min_data_per_group": 5, "learning_rate": 0.3, "min_data_in_bin": 1}
    booster = lgb.train(
        small | {"verbose": -1, "num_threads": 1} | case.parameters,
        dataset(seed=0),
        case.rounds,
        valid_sets=[dataset(seed=2)] if case.stop_early else None,
        callbacks=[lgb.early_stopping(2, verbose=False)] if case.stop_early else None,
    )
    rows = rows_to_predict(case, lightgbm_edges(booster, rows_to_predict(case, [])))
    predict = partial(booster.predict, rows if case.named else rows.to_numpy())
    count, width = len(rows), len(case.columns) + 1
    rounds = case.rounds if case.parameters.get("boosting") == "rf" else 1
    directory = write(
        name,
        rows,
        predictions=np.asarray(predict()).reshape(count, -1),
        margins=np.asarray(predict(raw_score=True)).reshape(count, -1) / rounds,
        contributions=np.asarray(predict(pred_contrib=True)).reshape(count, -1, width) / rounds,
    )
    booster.save_model(directory / "model.txt")


if __name__ == "__main__":
    for name, case in LIGHTGBM.items():
        lightgbm_case(f"lightgbm-{name}", case)
