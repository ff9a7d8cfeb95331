"""Trains small XGBoost models, and records what XGBoost says of them.

Run it with xgboost 3.4. Under 1.7 it writes the `xgboost-1.7-*` cases, whose files differ in form.
"""

# Not every library here ships type information.
# mypy: disable-error-code="import-untyped"

import json
from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd
import xgboost as xgb
from booster_cases import CATEGORIES, CODES, Case, around, objective, rows_to_predict
from recording import write
from synthetic import TARGETS, Array, people

BINARY = {"objective": "binary:logistic"}
THREE = {"objective": "multi:softprob", "num_class": 3}
DART = {"booster": "dart", "rate_drop": 0.5, "one_drop": 1}
XGBOOST = {
    "binary": Case("binary", BINARY, rounds=8, thorough=True),
    "multiclass": Case("classes", THREE, thorough=True),
    "categorical": Case("binary", BINARY, CATEGORIES, 8, thorough=True),
    "one-hot": Case("real", {"max_cat_to_onehot": 10}, CATEGORIES),
    "codes": Case("binary", BINARY, CODES, 5, named=False, thorough=True),
    "dart": Case("binary", BINARY | DART, rounds=6),
    "early-stopping": Case(
        "classes", THREE | {"eta": 1.5, "num_parallel_tree": 2}, rounds=50, stop_early=True
    ),
    "pruned": Case("real", {"tree_method": "exact", "gamma": 12, "max_depth": 5}),
    "deep": Case("real", {"max_depth": 0, "grow_policy": "lossguide", "lambda": 0}, rounds=1),
    "vector-leaves": Case("classes", THREE | {"multi_strategy": "multi_output_tree"}),
    "two-targets": objective("reg:squarederror", "pair"),
    "multi-label": objective("binary:logistic", "flags"),
    "softmax": objective("multi:softmax", "classes", num_class=3),
    "logitraw": objective("binary:logitraw", "binary"),
    "hinge": objective("binary:hinge", "binary"),
    "logistic": objective("reg:logistic", "binary"),
    "squared-log": objective("reg:squaredlogerror", "positive"),
    "huber": objective("reg:pseudohubererror", "real"),
    "absolute": objective("reg:absoluteerror", "real"),
    "quantile": objective("reg:quantileerror", "real", quantile_alpha=0.8),
    "expectile": objective("reg:expectileerror", "real", expectile_alpha=0.8),
    "poisson": objective("count:poisson", "positive"),
    "gamma": objective("reg:gamma", "positive"),
    "tweedie": objective("reg:tweedie", "positive"),
    "cox": objective("survival:cox", "positive"),
    "aft": objective("survival:aft", "positive"),
    "pairwise": objective("rank:pairwise", "classes"),
    "ndcg": objective("rank:ndcg", "classes"),
    "map": objective("rank:map", "binary"),
}
OLD_XGBOOST = ("multiclass", "codes", "dart", "early-stopping")


def xgboost_matrix(case: Case, table: pd.DataFrame, score: Array | None = None) -> xgb.DMatrix:
    label = None if score is None else TARGETS[case.target](score)
    if not case.named:
        types = ["c" if name == "code" else "q" for name in table]
        return xgb.DMatrix(table.to_numpy(), label, feature_types=types, enable_categorical=True)
    matrix = xgb.DMatrix(table, label, enable_categorical=True)
    if label is not None and case.parameters.get("objective") == "survival:aft":
        matrix.set_info(label_lower_bound=label, label_upper_bound=label)
    return matrix


def xgboost_edges(booster: xgb.Booster) -> Iterable[tuple[int, float]]:
    """Values around each root's threshold: in 32 bits, and where 64 bits round to it."""
    learner = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]
    for tree in learner.get("gbtree", learner)["model"]["trees"]:
        if tree["split_type"][0] == 0:
            near = around(np.float32(tree["split_conditions"][0]))
            halfway = around(np.float64((near[0] + near[1]) / 2))
            yield from ((tree["split_indices"][0], value) for value in near + halfway)


def xgboost_case(name: str, case: Case) -> None:
    booster = xgb.train(
        {"max_depth": 3, "tree_method": "hist", "nthread": 1} | case.parameters,
        xgboost_matrix(case, *people(case.columns, seed=0)),
        case.rounds,
        evals=[(xgboost_matrix(case, *people(case.columns, seed=2)), "held_out")],
        early_stopping_rounds=2 if case.stop_early else None,
        verbose_eval=False,
    )
    rows = rows_to_predict(case, xgboost_edges(booster))
    rounds = booster.best_iteration + 1 if case.stop_early else case.rounds
    assert (rounds < booster.num_boosted_rounds()) == case.stop_early
    predict = partial(booster.predict, xgboost_matrix(case, rows), iteration_range=(0, rounds))
    count, width = len(rows), len(case.columns) + 1
    directory = write(
        name,
        rows,
        predictions=predict().reshape(count, -1),
        margins=predict(output_margin=True).reshape(count, -1),
        contributions=predict(pred_contribs=True).reshape(count, -1, width),
        interactions=predict(pred_interactions=True).reshape(count, -1, width, width)[:4],
    )
    for extension in ("json", "ubj") if case.thorough else ("json",):
        booster.save_model(directory / f"model.{extension}")


def main() -> None:
    if xgb.__version__.startswith("1.7"):
        for name in OLD_XGBOOST:
            xgboost_case(f"xgboost-1.7-{name}", XGBOOST[name])
        return
    for name, case in XGBOOST.items():
        xgboost_case(f"xgboost-{name}", case)


if __name__ == "__main__":
    main()
