"""Reviews of real models, against scikit-learn and against calling the model on made-up rows."""

import inspect
import json
import pickle
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xai_rs
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier, LGBMRegressor
from numpy.testing import assert_allclose
from shipped_cases import applicants, enumerated, preparation
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVR
from xai_rs import _native
from xgboost import XGBClassifier, XGBRegressor


def two(score):
    return (score > 0).astype(int)


def three(score):
    return np.digitize(score, [-0.6, 0.6])


MODELS = {
    "xgboost": (XGBClassifier(n_estimators=20), two),
    "xgboost classes": (XGBClassifier(n_estimators=10), three),
    "xgboost counts": (XGBRegressor(n_estimators=10, objective="count:poisson"), three),
    "lightgbm": (LGBMRegressor(n_estimators=20, verbose=-1), np.asarray),
    "forest": (RandomForestClassifier(10, random_state=0), three),
    "histograms": (HistGradientBoostingClassifier(max_iter=10), two),
    "calibrated": (CalibratedClassifierCV(LGBMClassifier(n_estimators=5, verbose=-1), cv=2), two),
    "line": (LogisticRegression(), three),
    "network": (
        MLPRegressor(hidden_layer_sizes=(5,), solver="sgd", tol=1, random_state=0),
        np.asarray,
    ),
    "called": (SVR(), np.asarray),
}


@pytest.mark.parametrize("name", MODELS)
def test_curves_equal_scikit_learns_brute_force(name, numbers):
    x, score = numbers
    model = MODELS[name][0].fit(x, MODELS[name][1](score))
    weights = np.random.default_rng(1).choice([0, 1, 2.5], len(x))
    for features, given in [([0], None), ([1], weights), ([1, 2], weights)]:
        expected = partial_dependence(
            model, x, features, method="brute", grid_resolution=7, sample_weight=given
        )
        review = xai_rs.Review(model, x, weights=given)
        found = review.partial_dependence(features, expected["grid_values"])
        average = np.moveaxis(expected["average"], 0, -1)
        assert_allclose(found.values[..., -average.shape[-1] :], average, rtol=0, atol=1e-5)
        assert found.is_exact
        assert (found.lower == found.upper).all()

    expected = partial_dependence(model, x, [0], kind="individual", grid_resolution=4)
    found = xai_rs.Review(model, x, individual=300).partial_dependence(
        0, expected["grid_values"][0]
    )
    assert_allclose(found.individual[..., -1], expected["individual"][-1], rtol=0, atol=1e-5)


def brute(predict, frame, name, grid):
    def at(value):
        column = pd.Series([value] * len(frame), index=frame.index)
        kept = frame[name].dtype.kind == "O" or frame[name].dtype.name == "category"
        return predict(frame.assign(**{name: column.astype(frame[name].dtype) if kept else column}))

    return np.array([np.mean(at(value), axis=0) for value in grid])


@pytest.mark.parametrize(
    "last", [XGBClassifier(n_estimators=20), LogisticRegression(), RandomForestClassifier(5)]
)
def test_a_pipeline_is_varied_in_its_own_columns_at_any_values(last):
    frame, score = applicants()
    model = make_pipeline(preparation(), last).fit(frame, two(score))
    review = xai_rs.Review(model, frame)
    for name, grid in [
        ("income", [5.5, 20.0, np.nan, 1000.0]),
        ("age", [20, 40.5, 60]),
        ("purpose", ["travel", np.nan, "car"]),
        ("owner", [True, False]),
    ]:
        expected = brute(model.predict_proba, frame, name, grid)
        assert_allclose(review.partial_dependence(name, grid).values, expected, rtol=0, atol=1e-5)
    usual = review.partial_dependence("income")
    assert np.isnan(usual.grid[-1])
    assert_allclose(usual.row_shares[-1], frame.income.isna().mean())
    assert_allclose(
        usual.values, brute(model.predict_proba, frame, "income", usual.grid), atol=1e-5
    )


def test_catboost_with_categories_and_a_function_of_polars_frames_have_the_same_curves():
    frame, score = applicants()
    frame = frame.fillna({"purpose": "other"})
    model = CatBoostClassifier(30, cat_features=["purpose"], verbose=0, allow_writing_files=False)
    model.fit(frame, two(score))
    grid = ["travel", "home"]
    expected = brute(model.predict_proba, frame, "purpose", grid)
    found = xai_rs.Review(model, frame).partial_dependence("purpose", grid)
    assert_allclose(found.values, expected, rtol=0, atol=1e-5)

    def predict(rows):
        return model.predict_proba(pd.DataFrame(rows.to_dict(as_series=False)))

    own = pl.DataFrame(frame.to_dict("list"))
    found = xai_rs.Review(predict, own).partial_dependence("purpose", grid)
    assert_allclose(found.values, expected, rtol=0, atol=1e-5)
    assert isinstance(found.to_frame(), pl.DataFrame)


def test_groups_of_columns_and_times_are_features_too():
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(90), "D")
    frame = pd.DataFrame(
        {"a": [1, 0, 0] * 30, "b": [0, 1, 0] * 30, "c": [0, 0, 1] * 30, "day": days}
    )

    def price(rows):
        return rows.a + 10.0 * rows.b + rows.day.dt.month

    review = xai_rs.Review(price, frame, groups={"kind": ["a", "b", "c"]})
    kinds = review.partial_dependence("kind")
    assert kinds.grid.tolist() == ["a", "b", "c"]
    assert_allclose(kinds.values[:, 0] - days.month.to_numpy().mean(), [1, 10, 0], atol=1e-12)
    months = review.partial_dependence("day", pd.to_datetime(["2024-01-15", "2024-03-01"]))
    assert_allclose(months.values[:, 0], [1 + 11 / 3, 3 + 11 / 3])
    assert "2024-01-01" in review.accumulated_effects("day").plot().to_svg()


def test_importance_agrees_with_scikit_learn_on_any_scale(numbers):
    x, score = numbers
    y = two(score)
    model = XGBClassifier(n_estimators=10, max_depth=3).fit(x, y)
    expected = permutation_importance(
        model, x, y, scoring="neg_log_loss", n_repeats=30, random_state=0
    )
    found = xai_rs.Review(model, x, labels=y).importance()
    assert_allclose(found.model_loss, log_loss(y, model.predict_proba(x)), atol=1e-6)
    theirs = expected.importances_mean[[int(name[1:]) for name in found.feature_names]]
    assert ((found.lower <= theirs) & (theirs <= found.upper)).all()
    on_margin = xai_rs.Review(model, x, labels=y, output="margin").importance()
    assert_allclose(on_margin.values, found.values)


@pytest.mark.parametrize("output", ["margin", "probability"])
def test_a_gap_is_that_of_the_groups_mean_shapley_values(output):
    frame, score = applicants(40)
    model = make_pipeline(preparation(), XGBClassifier(n_estimators=8, min_child_weight=0))
    model.fit(frame, two(score))
    region = np.where(frame.age > 45, "north", "south")
    gap = xai_rs.Review(model, frame, output=output).group_gap(region, "north")

    def predict(rows):
        return (
            model.predict(rows, output_margin=True)
            if output == "margin"
            else model.predict_proba(rows)
        )

    values = enumerated(predict, frame, frame)[:, :, -1]
    expected = values[region == "north"].mean(axis=0) - values[region == "south"].mean(axis=0)
    order = [frame.columns.get_loc(name) for name in gap.feature_names]
    assert_allclose(gap.values[:, 1], expected[order], atol=1e-5)
    assert_allclose(gap.values.sum(axis=0), gap.total, atol=1e-9)
    assert gap.groups == ("north", "south")


def test_a_change_lists_the_flips_at_each_models_cutoff(numbers):
    x, score = numbers
    frame = pd.DataFrame(x, columns=list("abcd"))
    new = XGBClassifier(n_estimators=10).fit(frame, two(score))
    old = LogisticRegression().fit(frame[["a", "b"]], two(score))
    review = xai_rs.Review(new, frame, cutoff=0.3, budget=100_000)
    with pytest.warns(xai_rs.XaiWarning, match="not trained on"):
        change = review.model_change(old, cutoff=0.6)
    before = old.predict_proba(frame[["a", "b"]])[:, 1]
    after = new.predict_proba(frame)[:, 1]
    assert change.flips["0", "1"] == np.flatnonzero((before < 0.6) & (after >= 0.3)).tolist()
    assert change.flips["1", "0"] == np.flatnonzero((before >= 0.6) & (after < 0.3)).tolist()
    assert_allclose(change.total[1], abs(after - before).mean(), atol=1e-6)
    assert change.model_rows <= 100_000


def test_two_functions_can_be_compared(numbers):
    x = numbers[0][:60]
    review = xai_rs.Review(lambda r: r[:, 0] + 2 * r[:, 1], x, earlier=lambda r: r[:, 0] + 0.0)
    change = review.model_change()
    assert (change.feature_names[0], change.flips) == ("x1", {})
    assert_allclose(change.values[1:], 0, atol=1e-12)


@pytest.mark.parametrize("name", ["xgboost", "forest", "lightgbm", "called"])
def test_the_page_has_every_part_with_the_warnings_first(name, numbers):
    x, score = numbers
    y = MODELS[name][1](score)
    frame = pd.DataFrame(x, columns=["<b>a", "b", "c", "d"] if name == "called" else list("abcd"))
    model = MODELS[name][0].fit(frame, y)
    groups = {"<script>": np.where(x[:, 0] > 0, "<i>", "b")}
    review = xai_rs.Review(model, frame.assign(y=y), "y", by=groups, earlier=model, budget=20_000)
    page = review.to_html()
    expected = [
        "Warnings",
        "Summary",
        "What the model relies on",
        "Effects",
        "Interactions",
        "Groups",
    ]
    expected += ["Change from the earlier model", *["Rules"] * hasattr(model, "classes_"), "Method"]
    assert re.findall("<h2>(.*)</h2>", page) == expected
    assert not re.search("<script|<b>|<i>|NaN", page)
    assert xai_rs.Finding.from_json(review.to_json()).to_html() == page

    stored = json.loads(review.to_json())
    assert stored["importance"] == {
        k: review.importance().to_dict()[k] for k in stored["importance"]
    }
    again = pickle.loads(pickle.dumps(review))
    parts = [
        again.partial_dependence("b"),
        again.partial_dependence(("b", "c")),
        again.importance(),
    ]
    parts += [again.accumulated_effects("b"), again.interaction_strength(), again.model_change()]
    for part in [*parts, again.group_gap("<script>")]:
        read = xai_rs.Finding.from_json(part.to_json())
        assert type(read) is type(part)
        assert ((read.lower <= part.values) & (part.values <= read.upper)).all()
        assert {"value", "lower", "upper"} <= set(part.to_frame())
        assert "Mine" in part.plot(title="Mine").to_svg()
        assert repr(pickle.loads(pickle.dumps(part))) == repr(part)


def test_a_model_that_ignores_its_one_feature_on_few_rows_still_has_a_page():
    review = xai_rs.Review(lambda rows: np.ones(len(rows)), np.arange(3.0).reshape(3, 1))
    assert "never seen to change the output" in review.to_html()
    assert "only 3 rows" in review.warnings[0]


def test_mistakes_are_named(loans):
    frame, approved = loans
    model = XGBClassifier(n_estimators=3, enable_categorical=True).fit(frame, approved)
    review = xai_rs.Review(model, frame)
    shuffled = pd.Series(approved, index=frame.index[::-1])
    for mistake, words in [
        (review.importance, "needs each row's true label"),
        (review.model_change, "needs an earlier model"),
        (lambda: review.partial_dependence("Age"), "but there is 'age'"),
        (lambda: review.partial_dependence("housing", ["boat"]), "the grid .* 'boat' is not"),
        (lambda: review.partial_dependence("age", ["old"]), "not a number"),
        (lambda: review.partial_dependence("age", []), "at least one value"),
        (lambda: review.partial_dependence(["age"] * 3), "one or two features"),
        (lambda: review.group_gap("housing"), "several groups"),
        (lambda: review.group_gap("net income"), "into a few bands"),
        (lambda: review.group_gap([1, 2]), "300, one for each row"),
        (lambda: review.model_change(lambda rows: 1.5 * rows.age), "cannot be compared"),
        (lambda: xai_rs.Review(model, frame, shuffled), "index of labels"),
        (lambda: xai_rs.Review(model, frame, approved + 1).importance(), "classes are"),
        (lambda: xai_rs.Review(model, frame, by=list(approved)), "by must list columns"),
        (lambda: xai_rs.Review(model, frame, target="yes"), "target is"),
        (lambda: xai_rs.Review(model, frame, curves=-1), "curves is -1"),
        (lambda: xai_rs.Review(model, xai_rs.Text()), "of a table"),
        (lambda: xai_rs.Finding.from_json("{}"), "not a stored review"),
    ]:
        with pytest.raises(xai_rs.XaiError, match=words):
            mistake()


def test_the_signature_has_the_defaults_of_rust():
    parameters = inspect.signature(xai_rs.Review).parameters
    for name, default in json.loads(_native.Reviewer.defaults()).items():
        assert parameters[name].default == default, name


def normal_frame(rows=600):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 3)), columns=["a", "b", "c"])


def test_an_earlier_model_gets_an_arrays_columns_by_their_names():
    X = normal_frame()
    later, earlier = (LogisticRegression().fit(own, X.a > 0) for own in (X, X[["c", "b", "a"]]))
    change = xai_rs.Review(later, X.to_numpy(), earlier=earlier).model_change()
    assert json.loads(change.to_json())["flips"] == []
    other = LogisticRegression().fit(X.rename(columns={"a": "z"}), X.a > 0)
    with pytest.raises(xai_rs.XaiError, match="the earlier model"):
        xai_rs.Review(later, X.to_numpy(), earlier=other)


def test_a_moved_cut_off_is_named_as_a_cause_of_flips():
    X = normal_frame()
    model = LogisticRegression().fit(X, X.a > 0)
    review = xai_rs.Review(model, X, cutoff=0.3, earlier=model, earlier_cutoff=0.6)
    assert "the cut-off moved from 0.6 to 0.3" in review.model_change().to_json()
    assert "cut-off moved" not in review.model_change(model).to_json()


def test_the_summary_shows_the_class_in_which_groups_differ_most():
    X = normal_frame()

    def decide(rows):
        return np.eye(3)[1 + (np.asarray(rows)[:, 1] > 0)]

    classes = ["refer", "approve", "decline"]
    page = xai_rs.Review(decide, X, classes=classes, by={"side": X.b > 0}).to_html()
    summary = page[page.index("Largest gap") :].split("</table>")[0]
    assert f"({(X.b > 0).sum()} rows)" in summary
    assert "refer" not in summary


def test_accumulated_effects_count_only_the_rows_on_their_grid():
    X = normal_frame()
    found = xai_rs.Review(lambda rows: rows.a * 2, X).accumulated_effects("a", grid=[1, 1.5, 2])
    stored = json.loads(found.to_json())
    assert_allclose(stored["row_shares"], np.histogram(X.a, [1, 1.25, 1.75, 2])[0] / len(X))
    assert f"all {X.a.between(1, 2).sum()} rows" in " ".join(repr(found).split())


def test_importance_warns_of_shuffles_that_part_columns_which_go_together():
    X = normal_frame(2000)
    X["b"] = X.a + X.b / 100
    found = xai_rs.Review(lambda rows: rows.a - rows.b + rows.c, X, labels=X.c).importance()
    assert set(re.findall(r"shuffling (\w) mostly", found.to_json())) == {"a", "b"}


def test_accumulated_effects_of_levels_are_drawn_in_the_order_that_they_were_added_up():
    X = pd.DataFrame({"job": ["cook", "nurse", "pilot"] * 30})
    review = xai_rs.Review(lambda rows: rows.job.map({"cook": 1.0, "nurse": 3.0, "pilot": 2.0}), X)
    order = ["pilot", "cook", "nurse"]
    drawn = review.accumulated_effects("job", grid=order).plot().to_svg()
    assert re.findall(r">(cook|nurse|pilot)<", drawn) == order and "Compare only" in drawn
