"""How release 0.1.1 wrote the pickles in this folder. A pickle that exists is never written again."""

import pickle
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import scipy.sparse
import xai_rs
from catboost import CatBoostClassifier
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

HERE = Path(__file__).parent
STEPS = np.arange(120)
APPLICANTS = pd.DataFrame(
    {
        "income": STEPS * 37 % 100,
        "age": 20 + STEPS * 11 % 37,
        "job": np.array(["clerk", "cook", "nurse"])[STEPS % 3],
    },
    index=pd.Index([f"A-{step}" for step in STEPS], name="applicant"),
)
NUMBERS = APPLICANTS[["income", "age"]]
APPROVED = ((APPLICANTS["income"] > 49) & (APPLICANTS["job"] != "clerk")).astype(int)
ROWS = APPLICANTS.iloc[[1, 5]]


def write_missing():
    with warnings.catch_warnings():
        # The records keep the warnings that matter, and the small models need not converge.
        warnings.simplefilter("ignore")
        for samples in (shipped_models, other_data, new_methods, other_results):
            for name, parts in samples():
                if not (file := HERE / f"{name}.pickle").exists():
                    file.write_bytes(pickle.dumps(parts, protocol=4))


def explained(explainer, rows, **options):
    result = explainer.explain(rows, **options)
    return explainer, result, result.to_json()


def pipeline(model):
    steps = make_column_transformer((OneHotEncoder(), ["job"]), remainder=StandardScaler())
    return make_pipeline(steps, model).fit(APPLICANTS, APPROVED)


def boosted():
    return pipeline(GradientBoostingClassifier(n_estimators=5, max_depth=2, random_state=0))


def realistic():
    settings = {"cutoff": 0.3, "max_conditions": 3, "exclude": ["age"]}
    return xai_rs.Anchors(boosted(), APPLICANTS, sampling="realistic", **settings)


def shipped_models():
    trees = xai_rs.Shap(boosted(), APPLICANTS, output="margin", cutoff=0.3, weights=STEPS % 4)
    yield "pipeline-trees", explained(trees, ROWS)
    line = xai_rs.Shap(pipeline(LogisticRegression()), APPLICANTS, output="margin")
    yield "pipeline-line", explained(line, ROWS)
    cats = CatBoostClassifier(3, depth=2, cat_features=["job"], allow_writing_files=False)
    cats.fit(APPLICANTS, APPROVED, verbose=False)
    yield "catboost", explained(xai_rs.Shap(cats, APPLICANTS), ROWS)
    network = MLPRegressor(hidden_layer_sizes=[3], max_iter=20, random_state=0)
    network.fit(NUMBERS, APPROVED)
    yield "deep", explained(xai_rs.Shap(network, NUMBERS, method="deep"), NUMBERS[:2])


def other_data():
    line = Ridge().fit(NUMBERS, APPROVED)
    rows = NUMBERS[:3].astype(float).replace(37, np.nan)
    yield "skipped", explained(xai_rs.Shap(line, NUMBERS), rows, on_error="skip")
    polars = pl.DataFrame(NUMBERS.to_dict("list"))
    yield "polars", explained(xai_rs.Shap(line, polars), polars[:2])

    # This model pickles without a module of its own.
    late = partial(pd.DataFrame.eval, expr="income + 30.0 * (placed.dt.month > 2)")
    dated = NUMBERS.assign(placed=pd.date_range("2024-01-01", periods=len(STEPS)))
    yield "times", explained(xai_rs.Shap(late, dated), dated[100:101])

    cells = (np.ones(60), (np.arange(60) // 3, np.arange(60) * 997 % 5000))
    wide = scipy.sparse.csr_matrix(cells, shape=(20, 5000))
    yield "wide", explained(xai_rs.Shap(Ridge().fit(wide, STEPS[:20]), wide), wide[:1])


def new_methods():
    yield "realistic-anchors", explained(realistic(), ROWS)
    additive = xai_rs.Lime(boosted(), APPLICANTS, surrogate="additive", output="margin", target=1)
    yield "additive-lime", explained(additive, ROWS[1:])
    constraints = {
        "fixed": ["age"],
        "increase_only": ["income", "job"],
        "level_order": {"job": ["clerk", "cook", "nurse"]},
        "ranges": {"income": (10, 95)},
        "steps": {"income": 5},
        "scales": {"income": 20},
    }
    changes = xai_rs.Counterfactuals(boosted(), APPLICANTS, target=1, cutoff=0.4, **constraints)
    yield "counterfactuals", explained(changes, APPLICANTS.iloc[[0, 1, 5]])


def other_results():
    rule_set = realistic().rule_set(0)
    yield "rule-set", (rule_set, rule_set.to_dict(), rule_set.rules)

    shap = xai_rs.Shap(boosted(), APPLICANTS, output="margin", cutoff=0.3)
    found = shap.interactions(ROWS)
    yield "interactions", (found, found.values.tolist(), found.shapley.to_json())

    wordings = {"low": {"income": "Income is low"}, "high": {"income": "Income is high"}}
    codes = xai_rs.ReasonCodes(1, adverse="lower", withhold=["job"], **wordings)
    result = shap.explain(APPLICANTS[:2])
    reasons = codes.reasons(result)
    yield "reasons", (codes, result, reasons, reasons.to_json())

    stored = [result.to_json(), *(lines for _, (_, _, lines) in new_methods())]
    yield "read-records", [(xai_rs.read_records(lines.splitlines()), lines) for lines in stored]

    earlier = pipeline(DecisionTreeClassifier(max_depth=1, random_state=0))
    settings = {"cutoff": 0.4, "grid_points": 4, "individual": 2, "curves": 1}
    review = xai_rs.Review(boosted(), APPLICANTS, APPROVED, by="job", earlier=earlier, **settings)
    findings = [
        review.partial_dependence("income"),
        review.accumulated_effects("income"),
        review.importance(),
        review.interaction_strength(),
        review.group_gap("job", "nurse", "clerk"),
        review.model_change(),
    ]
    yield "review", (review, findings, [each.to_json() for each in findings], review.to_json())
