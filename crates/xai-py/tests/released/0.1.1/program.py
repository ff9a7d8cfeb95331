"""A program written against release 0.1.1. It uses what that release added."""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import scipy.sparse
import xai_rs
from sklearn.compose import make_column_transformer
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

HERE = Path(__file__).parent
STEPS = np.arange(300)
APPLICANTS = pd.DataFrame(
    {
        "income": STEPS * 37 % 100,
        "age": 18 + STEPS * 11 % 53,
        "job": np.array(["clerk", "cook", "nurse"])[STEPS % 3],
    },
    index=pd.Index([f"A-{step}" for step in STEPS], name="applicant"),
)
APPROVED = (APPLICANTS["income"] > 49) & (APPLICANTS["job"] != "clerk")
OUTCOMES = np.where(APPROVED, "granted", "declined")
CLASSES = {"classes": ["declined", "approved"]}


def run():
    """Names, each with a result as JSON."""
    for part in (models, tables, rules, counterfactuals, review, views):
        yield from part()


def lender(rows):
    score = rows["income"] * (1 + rows["age"] / 200) / 160 + 0.125 * (rows["job"] == "nurse")
    approved = score.to_numpy(dtype=float)
    return np.column_stack([1 - approved, approved])


def shipped():
    steps = make_column_transformer((OneHotEncoder(), ["job"]), remainder="passthrough")
    tree = DecisionTreeClassifier(max_depth=2, random_state=0)
    return make_pipeline(steps, tree).fit(APPLICANTS, OUTCOMES)


def last(result):
    return result.to_records()[-1]


def models():
    row = APPLICANTS[5:6]
    weighted = xai_rs.Shap(shipped(), APPLICANTS, cutoff=0.3, weights=STEPS % 4)
    yield "pipeline", last(weighted.explain(row))
    found = xai_rs.Shap(shipped(), APPLICANTS).interactions(APPLICANTS[:2])
    assert len(found.pairs(top=1)) == 1 and "<svg" in found.plot().to_svg()
    yield "interactions", [found.values.tolist(), found.feature_names, found.output_names]

    cities = np.array(["Bern", "Oslo", "Zürich"])[STEPS[:24] % 3]
    jobs = np.array(["baker", "smith", "clerk", "nurse"])[STEPS[:24] % 4]
    people = pd.DataFrame({"city": cities, "job": jobs})
    yield "catboost", last(xai_rs.Shap(HERE / "catboost.json", people).explain(people[1:2]))

    numbers = APPLICANTS[["income", "age"]]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        network = MLPRegressor(hidden_layer_sizes=[2], max_iter=1).fit(numbers, APPROVED)
    # Weights that are set here do not depend on the version of scikit-learn.
    network.coefs_ = [np.array([[0.04, -0.02], [0.01, 0.03]]), np.array([[1.5], [-0.75]])]
    network.intercepts_ = [np.array([-2.0, 0.25]), np.array([-0.5])]
    yield "deep", last(xai_rs.Shap(network, numbers, method="deep").explain(numbers[5:6]))
    additive = xai_rs.Lime(lender, APPLICANTS, surrogate="additive").explain(row)
    yield "additive lime", last(additive)


def tables():
    def strict(rows):
        if rows["income"].isna().any():
            raise ValueError("an income is missing")
        return lender(rows)

    rows = APPLICANTS[:3].assign(income=[10, np.nan, 30], case=["x", "y", "z"])
    result = xai_rs.Shap(strict, APPLICANTS).explain(rows, on_error="skip", id="case")
    yield "skipped", [result.ids, [[each.row, each.id] for each in result.skipped]]
    yield "by id", last(result.by_id("z"))

    polars = pl.DataFrame(APPLICANTS[["income", "age"]].to_dict("list"))
    product = xai_rs.Shap(lambda rows: (rows["income"] * rows["age"] / 100).to_numpy(), polars)
    result = product.explain(polars[4:5])
    assert isinstance(result.to_frame(), pl.DataFrame)
    yield "polars", last(result)

    orders = pd.DataFrame({"placed": pd.date_range("2024-01-01", periods=300), "size": STEPS % 7})
    late = xai_rs.Anchors(lambda rows: (rows["placed"] >= "2024-05-30").to_numpy(), orders)
    yield "times", last(late.explain(orders[280:281]))

    cells = (np.ones(60), (np.arange(60) // 3, np.arange(60) * 997 % 5000))
    wide = scipy.sparse.csr_matrix(cells, shape=(20, 5000))
    line = LinearRegression().fit(wide, STEPS[:20])
    line.coef_, line.intercept_ = np.arange(5000) / 1000, 0.5
    result = xai_rs.Shap(line, wide).explain(wide[:1])
    yield "wide", [result.predictions.tolist(), result.base_values.tolist()]


def rules():
    settings = {"sampling": "realistic", "max_conditions": 3, "exclude": ["age"]}
    anchors = xai_rs.Anchors(shipped(), APPLICANTS, cutoff=0.3, **settings)
    result = anchors.explain(APPLICANTS[5:6])
    yield "realistic anchor", [last(result), list(result.measured_on), result.proxies]
    policy = [("income", ">", 49), ("job", "not in", ["clerk"])]
    yield "scored rule", last(anchors.score(policy, "granted"))
    assert (anchors.covers(policy, APPLICANTS) == APPROVED).all()
    found = anchors.rule_set("granted", max_rules=2)
    assert "Grants" in found.to_html(title="Grants") and "income" in found.rules[0]
    yield "rule set", [found.label, found.status]


def counterfactuals():
    rows = APPLICANTS.iloc[[1, 5]]
    constraints = {"fixed": ["age"], "increase_only": ["income"], "steps": {"income": 5}}
    explainer = xai_rs.Counterfactuals(shipped(), APPLICANTS, target="granted", **constraints)
    result = explainer.explain(rows)
    assert list(shipped().predict(result.changed_rows)) == ["granted", "granted"]
    assert result.changed_rows.index.equals(rows.index)
    assert "Your loan" in result.by_id("A-1").decision_page(title="Your loan")
    yield "proved", [result.to_records(), list(result.status), result.cost.tolist()]

    limits = {"ranges": {"income": (0, 40)}, "scales": {"income": 20}, "max_changes": 2}
    capped = xai_rs.Counterfactuals(shipped(), APPLICANTS, **limits).explain(rows[:1])
    yield "impossible", last(capped)
    called = xai_rs.Counterfactuals(lender, APPLICANTS, cutoff=0.5, **constraints, **CLASSES)
    yield "called", last(called.explain(rows[:1]))


def review():
    def earlier(rows):
        return lender(rows.assign(job="clerk"))

    labels = np.where(APPROVED, "approved", "declined")
    settings = {"cutoff": 0.3, "individual": 2, "grid_points": 4}
    whole = xai_rs.Review(lender, APPLICANTS, labels, earlier=earlier, **settings, **CLASSES)
    curve = whole.partial_dependence("income", grid=[20, 50, 80])
    yield "curve", [curve.values.tolist(), curve.grid.tolist(), curve.is_exact]
    for finding in (
        whole.partial_dependence(("age", "job"), grid=([30, 60], None)),
        whole.accumulated_effects("income", grid=[0, 50, 99]),
        whole.importance(),
        whole.interaction_strength(),
        whole.group_gap("job", group="nurse", against="clerk"),
        whole.model_change(),
    ):
        assert ((finding.lower <= finding.values) & (finding.values <= finding.upper)).all()
        assert {"value", "lower", "upper"} <= set(finding.to_frame())
        assert "Lender" in finding.plot(title="Lender").to_svg()
        read = xai_rs.Finding.from_json(finding.to_json())
        yield type(read).__name__, json.loads(read.to_json())
    assert "Lender" in whole.to_html(title="Lender")


def views():
    result = xai_rs.Shap(lender, APPLICANTS, cutoff=0.3, **CLASSES).explain(APPLICANTS[:3])
    figure = result.plot("beeswarm", target="approved", size=(800, 600), theme="dark")
    assert figure.to_png().startswith(b"\x89PNG")
    stored = xai_rs.read_records(result.to_json().splitlines())
    assert stored.ids == ["A-0", "A-1", "A-2"] and np.array_equal(stored.values, result.values)

    wordings = {"low": {"income": "Income is low"}, "high": {"income": "Income is high"}}
    codes = xai_rs.ReasonCodes("approved", adverse="lower", top=2, withhold=["age"], **wordings)
    reasons = codes.reasons(stored)
    assert "Income is low" in reasons.to_html() and len(reasons.to_frame()) >= 3
    yield "reasons", [reasons.wordings, reasons.withheld, reasons.is_flagged.tolist()]
    yield "decisions", [list(reasons.decisions), reasons.is_decided_favourably.tolist()]
