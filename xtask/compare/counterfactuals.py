"""Counterfactuals beside OCEAN, which is exact on trees, and NICE and DiCE, which take any model.

Every tool gets the same table, in which each number is scaled to a range of 1 and each level is a
column of its own. So a cost is the sum of the changes over their columns' ranges, and 1 for each level
that changes. The model itself judges every answer, and one that it rejects is not counted.
"""

import copy
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import dice_ml
import nice
import numpy as np
import ocean
import pandas as pd
import xai_rs
import xgboost
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier

from . import real_data
from .arrays import Floats
from .job import OURS, Job, main

# OCEAN's own default. A row that it has not proved by then is left out of the comparison with it.
OCEAN_SECONDS = 60
# After this long on one model, OCEAN starts no further row, unless it has yet to prove one.
OCEAN_PATIENCE = 60
# OCEAN rounds costs and scores to whole numbers, and stops a hair beyond each threshold.
OCEAN_ROUNDING = 1e-3
Predict = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Data:
    name: str
    reference: Floats
    labels: Any
    later: Floats
    mapper: Any
    # The columns of each feature that has several levels.
    groups: dict[str, list[int]]

    def cost(self, rows: Floats, changed: Floats) -> Floats:
        weights = np.ones(rows.shape[1])
        for columns in self.groups.values():
            weights[columns] = 0.5
        return np.asarray(np.abs(changed - rows) @ weights)


def read(job: Job, name: str) -> Data:
    frame, labels = real_data.load(name, job.data_folder)
    table, mapper = ocean.feature.parse_features(frame)
    order = np.random.default_rng(0).permutation(len(frame))
    rows, split = table.to_numpy(dtype=float)[order], len(frame) * 4 // 5
    owners = table.columns.get_level_values(0)
    groups = {
        str(own): np.flatnonzero(owners == own).tolist()
        for own, feature in mapper.items()
        if feature.is_one_hot_encoded
    }
    classes = labels.to_numpy(dtype=int)[order]
    return Data(name, rows[:split], classes[:split], rows[split:], mapper, groups)


def with_xai(model: Any, data: Data, **settings: Any) -> xai_rs.Counterfactuals:
    grouped = {column for columns in data.groups.values() for column in columns}
    scales = {own: 1.0 for own in range(data.reference.shape[1]) if own not in grouped}
    return xai_rs.Counterfactuals(
        model, data.reference, groups=data.groups, scales=scales, **settings
    )


def ocean_of(model: Any, data: Data) -> Any:
    if isinstance(model, xgboost.XGBClassifier):
        # OCEAN finds a booster's columns by their names.
        model = copy.deepcopy(model)
        names = [own if isinstance(own, str) else " ".join(own) for own in data.mapper.columns]
        model.get_booster().feature_names = names
    return ocean.ConstraintProgrammingExplainer(model, mapper=data.mapper)


def with_ocean(explainer: Any, model: Any, rows: Floats) -> Floats:
    """The first rows that there was time for. One is NaN unless it was proved to be optimal."""
    changed, start = np.full(rows.shape, np.nan), time.perf_counter()
    for at, (row, label) in enumerate(zip(rows, model.predict(rows), strict=True)):
        found = explainer.explain(
            row, y=1 - int(label), norm=1, max_time=OCEAN_SECONDS, num_workers=1
        )
        if found is not None and explainer.get_solving_status() == "OPTIMAL":
            changed[at] = found.x
        if time.perf_counter() - start > OCEAN_PATIENCE and not np.isnan(changed).all():
            return changed[: at + 1]
    return changed


def with_nice(predict: Predict, data: Data, rows: Floats) -> Floats:
    """NICE takes each feature's level as one column, so it is given a model of those."""
    grouped = {column for columns in data.groups.values() for column in columns}
    plain = [own for own in range(rows.shape[1]) if own not in grouped]

    def packed(wide: Floats) -> Floats:
        levels = [wide[:, columns].argmax(axis=1) for columns in data.groups.values()]
        return np.column_stack([wide[:, plain], *levels])

    def unpacked(narrow: Floats) -> Floats:
        wide = np.zeros((len(narrow), rows.shape[1]))
        wide[:, plain] = narrow[:, : len(plain)]
        for levels, columns in zip(narrow[:, len(plain) :].T, data.groups.values(), strict=True):
            wide[np.arange(len(wide)), np.array(columns)[levels.astype(int)]] = 1
        return wide

    explainer = nice.NICE(
        lambda narrow: predict(unpacked(narrow)),
        packed(data.reference),
        cat_feat=list(range(len(plain), len(plain) + len(data.groups))),
        y_train=data.labels,
        optimization="proximity",
    )
    return unpacked(np.vstack([explainer.explain(row[None]) for row in packed(rows)]))


def with_dice(model: Any, data: Data, rows: Floats, method: str) -> Floats:
    names = [f"x{column}" for column in range(rows.shape[1])]
    frame = pd.DataFrame(data.reference, columns=names).assign(label=data.labels)
    described = dice_ml.Data(dataframe=frame, continuous_features=names, outcome_name="label")
    explainer = dice_ml.Dice(described, dice_ml.Model(model, backend="sklearn"), method=method)
    found = explainer.generate_counterfactuals(pd.DataFrame(rows, columns=names), total_CFs=1)
    changed = np.full(rows.shape, np.nan)
    for at, own in enumerate(found.cf_examples_list):
        best = own.final_cfs_df if own.final_cfs_df_sparse is None else own.final_cfs_df_sparse
        if best is not None and len(best):
            changed[at] = best[names].to_numpy(dtype=float)[0]
    return changed


def valid_costs(model: Any, data: Data, rows: Floats, changed: Floats) -> Floats:
    """NaN where there is no answer, or the model's class has not changed."""
    is_answer = ~np.isnan(changed).any(axis=1, keepdims=True)
    has_turned = model.predict(np.where(is_answer, changed, rows)) != model.predict(rows)
    return np.where(has_turned, data.cost(rows, changed), np.nan)


def mean_ratio(own: Floats, theirs: Floats) -> float:
    """Our mean cost over a peer's, on the rows that the peer answered."""
    answered = ~np.isnan(theirs)
    return float(own[answered].mean() / theirs[answered].mean())


def ours(job: Job, model: Any, given: Any, data: Data, rows: Floats) -> tuple[float, Any, Floats]:
    """The time for each row, the result and the costs. `given` is the model as the explainer gets it."""
    explainer = with_xai(given, data)
    seconds, result = job.watch.median(lambda: explainer.explain(rows, progress=False))
    costs = valid_costs(model, data, rows, result.changed_rows)
    job.check("counterfactuals: rows with no valid answer", OURS, np.isnan(costs).sum(), 0)
    job.check(
        "counterfactuals: error of the stated cost", OURS, np.nanmax(abs(costs - result.cost)), 1e-9
    )
    return seconds / len(rows), result, costs


def on_trees(job: Job, data: Data, name: str, model: Any) -> None:
    model.fit(data.reference, data.labels)
    offered, many = data.later[: job.size(10, 2)], data.later[: job.size(200, 10)]
    each, result, costs = ours(job, model, model, data, many)
    is_proved = result.status == "optimal"
    solver = ocean_of(model, data)
    seconds, changed = job.watch.once(lambda: with_ocean(solver, model, offered))
    few = offered[: len(changed)]
    of_few = ours(job, model, model, data, few)[0]
    optimal, theirs = valid_costs(model, data, few, changed), seconds / len(few)
    saving = np.nanmax(optimal - costs[: len(few)])
    job.check("counterfactuals: our cost below the optimum", "OCEAN", saving, OCEAN_ROUNDING)
    by_nice = valid_costs(model, data, many, with_nice(model.predict_proba, data, many))
    figures = {
        "a row": each,
        "proved": is_proved.mean(),
        "a proved row": ours(job, model, model, data, many[is_proved])[0],
        "rows that OCEAN proved": np.count_nonzero(~np.isnan(optimal)),
        "OCEAN, a row": theirs,
        "faster": theirs / of_few,
        "cost over OCEAN's": mean_ratio(costs[: len(few)], optimal),
        "cost over NICE's": mean_ratio(costs, by_nice),
    }
    job.note("counterfactuals-trees", f"{data.name}, {name}", figures)


def on_network(job: Job, data: Data) -> None:
    model = MLPClassifier((64, 64), max_iter=job.size(200, 20), random_state=0)
    model.fit(data.reference, data.labels)
    rows = data.later[: job.size(20, 2)]
    each, result, costs = ours(job, model, lambda x: model.predict_proba(x), data, rows)
    figures = {"a row": each, "model rows": result.model_rows.mean(), "cost": costs.mean()}
    by_nice = valid_costs(model, data, rows, with_nice(model.predict_proba, data, rows))
    figures["cost over NICE's"] = mean_ratio(costs, by_nice)
    # DiCE has several searches, and the one that gives the cheapest answers counts.
    by_dice = [
        valid_costs(model, data, rows, with_dice(model, data, rows, method))
        for method in ("random", "genetic")
    ]
    figures["cost over DiCE's"] = max(mean_ratio(costs, theirs) for theirs in by_dice)
    job.note("counterfactuals-network", f"{data.name}, 64 × 64", figures)


def work(job: Job) -> None:
    warnings.simplefilter("ignore")
    wine, credit = read(job, "white wine"), read(job, "German credit")

    def booster(trees: int, depth: int) -> Any:
        # OCEAN takes a booster's margin to start from 0.
        return xgboost.XGBClassifier(n_estimators=trees, max_depth=depth, base_score=0.5, n_jobs=1)

    on_trees(job, wine, "XGBoost 60 × 4", booster(60, 4))
    on_trees(job, credit, "XGBoost 100 × 4", booster(100, 4))
    on_trees(job, wine, "forest 30 × 6", RandomForestClassifier(30, max_depth=6, random_state=0))
    on_network(job, wine)


if __name__ == "__main__":
    main(work)
