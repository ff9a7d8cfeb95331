"""Records what statsmodels and scikit-learn say of regressions and trees on synthetic data.

Run `python for_white_box.py` with statsmodels 0.15, scikit-learn 1.10 and pandas. It
writes `fixtures/regressions.json` and `fixtures/tree-readings.json`. Trees are stored as an
`xai_core::TreeEnsemble`; their paths are read from scikit-learn's own node values.
"""

# None of these libraries ships type information.
# mypy: disable-error-code="import-untyped"

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from numpy.typing import NDArray
from sklearn.ensemble import (
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

Array = NDArray[Any]
Json = dict[str, Any]

FIXTURES = Path(__file__).parents[1] / "fixtures"
HOUSING = ["free", "own", "rent"]
NUMBERS = ["income", "debt", "rate", "year"]
EXPLAINED_ROWS = 8


def applicants(rows: int) -> pd.DataFrame:
    """Columns in very different units, two of them correlated and one far from 0."""
    random = np.random.default_rng(0)
    income = random.normal(50_000, 15_000, rows).round()
    table = pd.DataFrame(
        {
            "income": income,
            "debt": (0.3 * income + random.normal(0, 500, rows)).round(),
            "rate": random.uniform(0.001, 0.009, rows).round(5),
            "year": random.integers(2015, 2025, rows).astype(float),
            "code": random.integers(0, len(HOUSING), rows),
        }
    )
    signal = (income - 50_000) / 15_000 - 200 * table.rate + (table.code == 2)
    return table.assign(
        housing=[HOUSING[code] for code in table.code],
        value=(signal + random.normal(0, 1, rows)).round(3),
        label=(signal + random.logistic(0, 1, rows) > 0).astype(int),
    )


def regression(table: pd.DataFrame, target: str, reference: str, level: float) -> Json:
    """One fit's statistics: the intercept's, the numbers', then the levels'."""
    housing = f"C(housing, Treatment('{reference}'))"
    formula = f"{target} ~ {' + '.join(NUMBERS)} + {housing}"
    if target == "label":
        fit = smf.logit(formula, table).fit(disp=False, tol=1e-10)
        assert fit.mle_retvals["converged"]
    else:
        fit = smf.ols(formula, table).fit(method="qr")
    levels = [f"{housing}[T.{name}]" for name in HOUSING if name != reference]
    interval = fit.conf_int(1 - level)
    columns = [fit.params, fit.bse, fit.tvalues, fit.pvalues, interval[0], interval[1]]
    statistics = pd.concat(columns, axis=1).loc[["Intercept", *NUMBERS, *levels]]
    return {
        "logistic": target == "label",
        "rows": len(table),
        "reference": reference,
        "confidence": level,
        "statistics": statistics.to_numpy().tolist(),
        "predictions": fit.predict(table[:EXPLAINED_ROWS]).tolist(),
    }


def regressions() -> Json:
    table = applicants(1100)
    cases = [
        regression(table[:12], "value", "free", 0.95),
        regression(table[:200], "value", "own", 0.9),
        regression(table[:1000], "value", "free", 0.9999),
        regression(table, "value", "rent", 0.99),
        regression(table[:80], "label", "free", 0.95),
        regression(table, "label", "rent", 0.99),
    ]
    return {
        "rows": table[[*NUMBERS, "code"]].to_numpy().tolist(),
        "values": table.value.tolist(),
        "labels": table.label.tolist(),
        "cases": cases,
    }


def node_values(tree: Any) -> Array:
    """Nodes x outputs: a regression's means, or the shares of the classes."""
    return np.asarray(tree.tree_.value).reshape(tree.tree_.node_count, -1)


def stored_tree(fitted: Any, factor: float) -> Json:
    tree, values = fitted.tree_, node_values(fitted) * factor

    def node(index: int) -> Json:
        cover = float(tree.weighted_n_node_samples[index])
        if tree.children_left[index] < 0:
            return {"leaf": {"values": values[index].tolist(), "cover": cover}}
        split = {
            "column": int(tree.feature[index]),
            "test": {"at_most": float(tree.threshold[index])},
            "missing_left": bool(tree.missing_go_to_left[index]),
        }
        left, right = int(tree.children_left[index]), int(tree.children_right[index])
        return {"branch": {"split": split, "left": left, "right": right, "cover": cover}}

    return {"first_output": 0, "nodes": [node(i) for i in range(tree.node_count)]}


def contributions(tree: Any, rows: Array) -> Array:
    """Rows x outputs x columns."""
    values = node_values(tree)
    result = np.zeros((len(rows), values.shape[1], rows.shape[1]))
    for row, visited in enumerate(tree.decision_path(rows).toarray()):
        path = np.flatnonzero(visited)
        for step in range(1, len(path)):
            parent, child = path[step - 1], path[step]
            result[row, :, tree.tree_.feature[parent]] += values[child] - values[parent]
    return result


def tree_case(model: Any, rows: Array, targets: Array) -> Json:
    model.fit(rows, targets)
    trees = list(np.ravel(getattr(model, "estimators_", [model])))
    boosted = isinstance(model, GradientBoostingRegressor)
    factor = model.learning_rate if boosted else 1 / len(trees)
    classifies, shown = hasattr(model, "classes_"), rows[:EXPLAINED_ROWS]
    answers = model.predict_proba(shown) if classifies else model.predict(shown)
    answers = answers.reshape(len(shown), -1)
    names = [str(output) for output in range(answers.shape[1])]
    columns = [{"name": name, "kind": "continuous"} for name in [*NUMBERS, "code"]]
    paths = factor * np.sum([contributions(tree, shown) for tree in trees], axis=0)
    scale = "probability" if classifies else "value"
    return {
        "model": {
            "schema": {"columns": columns},
            "outputs": {"scale": scale, "names": names},
            "link": "identity",
            "base": [float(targets.mean()) if boosted else 0.0] * len(names),
            "trees": [stored_tree(tree, factor) for tree in trees],
        },
        "boosted": boosted,
        "importances": model.feature_importances_.tolist(),
        "rows": [[None if np.isnan(x) else x for x in row] for row in shown.tolist()],
        "predictions": answers.tolist(),
        "contributions": paths.tolist(),
    }


def tree_readings() -> list[Json]:
    table = applicants(300)
    # scikit-learn compares in 32 bits, so cells are made exact in them.
    rows = table[[*NUMBERS, "code"]].to_numpy(np.float32).astype(float)
    gappy = rows.copy()
    gappy[::5, 0] = np.nan
    value, label = table.value.to_numpy(), table.label.to_numpy()
    both = np.column_stack([value, label])
    three = np.digitize(value, [-1, 0])
    small = {"max_depth": 3, "n_estimators": 6, "random_state": 0}
    return [
        tree_case(DecisionTreeRegressor(max_depth=5, random_state=0), rows, value),
        tree_case(DecisionTreeRegressor(max_depth=3, random_state=0), rows, both),
        tree_case(DecisionTreeClassifier(max_depth=3, random_state=0), gappy, label),
        tree_case(RandomForestRegressor(**small), rows, value),
        tree_case(RandomForestClassifier(**small), rows, three),
        tree_case(GradientBoostingRegressor(**small), rows, value),
    ]


if __name__ == "__main__":
    for file, content in [
        ("regressions.json", regressions()),
        ("tree-readings.json", tree_readings()),
    ]:
        text = json.dumps(content, separators=(",", ":"), allow_nan=False)
        (FIXTURES / file).write_text(text + "\n")
