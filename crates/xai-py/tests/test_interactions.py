"""Interaction values, against enumeration and against XGBoost's own."""

import itertools
import math
import pickle

import numpy as np
import pandas as pd
import pytest
import xai_rs
import xgboost
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

RNG = np.random.default_rng(0)
NUMBERS = pd.DataFrame(RNG.normal(size=(400, 4)), columns=["age", "debt", "income", "term"])
LOANS = NUMBERS.assign(job=RNG.choice(["cook", "pilot", "clerk"], 400))
SCORE = 2 * LOANS.age * LOANS.debt + (LOANS.job == "cook") * LOANS.income + LOANS.term / 2
LABELS = (SCORE > 0).astype(int)


def enumerated(score, row, reference, weights=None):
    """Features × features × outputs, from the definition of Shapley's interaction index."""
    count = reference.shape[1]
    sets = [frozenset(c) for n in range(count + 1) for c in itertools.combinations(range(count), n)]
    mixed = [reference.assign(**{row.index[f]: row.iloc[f] for f in own}) for own in sets]
    scores = score(pd.concat(mixed)).reshape(len(sets), len(reference), -1)
    worth = dict(zip(sets, np.average(scores, axis=1, weights=weights), strict=True))
    matrix = np.zeros((count, count, scores.shape[2]))
    for own, a in itertools.product(sets, range(count)):
        if a in own:
            continue
        gain = worth[own | {a}] - worth[own]
        matrix[a, a] += gain / count / math.comb(count - 1, len(own))
        for b in set(range(count)) - own - {a}:
            joint = worth[own | {a, b}] - worth[own | {b}] - gain
            half = joint / 2 / (count - 1) / math.comb(count - 2, len(own))
            matrix[a, b] += half
            matrix[a, a] -= half
    return matrix


def pipeline(last):
    steps = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["job"]), remainder=StandardScaler()
    )
    return make_pipeline(steps, last).fit(LOANS, LABELS)


@pytest.fixture(scope="module")
def boosted():
    return pipeline(xgboost.XGBClassifier(n_estimators=30, max_depth=4))


@pytest.mark.parametrize("count", [2, 12])
def test_a_pipelines_values_are_those_of_enumeration_in_its_own_columns(boosted, count):
    reference, rows, weights = LOANS[:25], LOANS[100 : 100 + count].copy(), RNG.random(25)
    rows.loc[101, "job"] = "poet"
    found = xai_rs.Shap(boosted, reference, output="margin", weights=weights).interactions(rows)
    assert found.values.shape == (count, 5, 5, 2) and found.feature_names == list(LOANS)
    for row in range(2):
        expected = enumerated(
            lambda x: boosted.predict(x, output_margin=True), rows.iloc[row], reference, weights
        )
        assert_allclose(found.values[row, :, :, 1], expected[:, :, 0], atol=1e-5)
    assert_array_equal(found.values[..., 0], -found.values[..., 1])
    assert_allclose(found.values.sum(axis=2), found.shapley.values, atol=1e-12)


def test_a_forest_of_three_classes_and_a_line():
    forest = RandomForestClassifier(5, random_state=0).fit(NUMBERS, np.digitize(SCORE, [-1, 1]))
    found = xai_rs.Shap(forest, NUMBERS[:30]).interactions(NUMBERS[50:70])
    expected = enumerated(forest.predict_proba, NUMBERS.iloc[53], NUMBERS[:30])
    assert_allclose(found.values[3], expected, atol=1e-12)
    one = xai_rs.Shap(forest, NUMBERS[:30], target=2).interactions(NUMBERS[50:70])
    assert_array_equal(one.values, found.values[..., 2:])

    line = pipeline(LogisticRegression())
    found = xai_rs.Shap(line, LOANS[:30], output="margin", target=1).interactions(LOANS[50:52])
    assert_allclose(
        found.values[0], enumerated(line.decision_function, LOANS.iloc[50], LOANS[:30]), atol=1e-12
    )
    assert len(found.pairs()) == 0 and "No two features interact" in repr(found)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("count", [1, 60])
def test_path_dependent_values_are_xgboosts_own(classes, count):
    data = NUMBERS.mask(RNG.random(NUMBERS.shape) < 0.1)
    model = xgboost.XGBClassifier(n_estimators=15).fit(
        data, np.digitize(SCORE, [0, 1][: classes - 1])
    )
    found = xai_rs.Shap(model, data, method="tree-path").interactions(data[:count]).values
    own = model.get_booster().predict(xgboost.DMatrix(data[:count]), pred_interactions=True)
    own = np.moveaxis(own.reshape(count, -1, 5, 5), 1, 3)[:, :4, :4]
    assert_allclose(found[..., -own.shape[3] :], own, atol=1e-5)


def test_path_dependent_values_of_a_pipeline_are_xgboosts_on_the_prepared_columns():
    model = make_pipeline(StandardScaler(), xgboost.XGBRegressor(n_estimators=15)).fit(
        NUMBERS, SCORE
    )
    found = xai_rs.Shap(model, NUMBERS, method="tree-path").interactions(NUMBERS[:20]).values
    prepared = xgboost.DMatrix(model[0].transform(NUMBERS[:20]))
    own = model[1].get_booster().predict(prepared, pred_interactions=True)
    assert_allclose(found[..., 0], own[:, :4, :4], atol=1e-5)


def test_the_table_and_the_figure_have_the_strongest_pairs(boosted):
    rows = LOANS[:200].set_axis([f"A-{n}" for n in range(200)])
    found = xai_rs.Shap(boosted, LOANS, output="margin").interactions(rows)
    pairs, whole = found.pairs(), 2 * found.values[..., 1]
    assert (pairs.feature[0], pairs.other[0]) == ("age", "debt") and len(found.pairs(2)) == 2
    first, second = (LOANS.columns.get_indexer(pairs[name]) for name in ("feature", "other"))
    assert len(pairs) == 10 and pairs.mean_absolute.is_monotonic_decreasing
    assert_allclose(pairs.mean_absolute, abs(whole[:, first, second]).mean(axis=0))
    assert_allclose(pairs["mean"], whole[:, first, second].mean(axis=0))
    for view in (repr(found), found.plot().to_svg(), found._repr_html_()):
        assert "age × debt" in view and f"{pairs.mean_absolute[0]:.3f}" in view
    assert f"{2 * found.values[7, 0, 1, 1]:+.3f}" in repr(found[7])

    lines = found.to_frame().query("output == '1'").loc["A-7"]
    total = found.shapley.predictions[7, 1] - found.base_values[7, 1]
    assert len(lines) == 15 and lines.interaction.sum() == pytest.approx(total)
    assert_array_equal(pickle.loads(pickle.dumps(found)).values, found.values)


def test_a_bad_row_can_be_skipped():
    model = LGBMClassifier(n_estimators=10, verbose=-1).fit(NUMBERS, LABELS)
    rows = NUMBERS[:4].astype(object)
    rows.iloc[1, 0] = "old"
    explainer = xai_rs.Shap(model, NUMBERS)
    with pytest.warns(xai_rs.XaiWarning, match="skipped"):
        found = explainer.interactions(rows, on_error="skip")
    assert_allclose(
        found.values, explainer.interactions(NUMBERS.iloc[[0, 2, 3]]).values, atol=1e-12
    )


def test_where_there_are_none_the_error_says_why(boosted):
    combined = CatBoostClassifier(
        60, verbose=0, allow_writing_files=False, one_hot_max_size=1, max_ctr_complexity=2
    )
    words = LOANS.assign(term=np.where(LOANS.term > 0, "long", "short"))
    combined.fit(
        words, (words.job == "cook") ^ (words.term == "long"), cat_features=["job", "term"]
    )
    for explainer, rows, cause in [
        (xai_rs.Shap(boosted, LOANS), LOANS, "choose the margin"),
        (xai_rs.Shap(lambda x: x.age * x.debt, NUMBERS), NUMBERS, "a sum of trees or a line"),
        (xai_rs.Shap(combined, words), words, "combinations of columns"),
        (
            xai_rs.Shap(lambda texts: [len(t) for t in texts], xai_rs.Text(), output="value"),
            "a b",
            "texts",
        ),
    ]:
        with pytest.raises(xai_rs.UnsupportedError, match=cause):
            explainer.interactions(rows)
    wide = RNG.normal(size=(600, 1000))
    model = xgboost.XGBRegressor(n_estimators=1, max_depth=1).fit(wide[:20], wide[:20, 0])
    with pytest.raises(xai_rs.SettingError, match="fewer rows at a time"):
        xai_rs.Shap(model, wide[:20]).interactions(wide)
