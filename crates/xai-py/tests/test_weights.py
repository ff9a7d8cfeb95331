"""Weighted reference rows, against repeated rows."""

import json
import pickle

import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest
import xai_rs
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

pytestmark = pytest.mark.filterwarnings("error::xai_rs.XaiWarning")

RNG = np.random.default_rng(0)
DATA = pd.DataFrame(
    {
        "job": ["clerk", "nurse", "pilot", *RNG.choice(["clerk", "nurse", "pilot"], 57)],
        "income": RNG.normal(size=60),
        "age": RNG.integers(18, 80, 60),
    },
    index=RNG.permutation(60) + 100,
)
WEIGHTS = np.r_[1, 2, 3, RNG.integers(0, 5, 57)]
REPEATED = DATA.iloc[np.repeat(np.arange(60), WEIGHTS)]
ROWS = DATA[:3]


def score(rows):
    return (rows.income * rows.age / 40 + (rows.job == "pilot")).to_numpy()


def decision(rows):
    assert list(rows.columns) == list(DATA.columns)
    return score(rows) > 0.3


def figures(result):
    if isinstance(result, xai_rs.AnchorsResult):
        return np.r_[result.precision, result.coverage, result.base_rate]
    return np.r_[result.values.ravel(), result.base_values.ravel()]


def record(result):
    return json.loads(result.to_json().splitlines()[0])


@pytest.mark.parametrize("method", [xai_rs.Shap, xai_rs.Lime, xai_rs.Anchors])
def test_every_form_of_weights_equals_repeated_rows_and_is_pickled(method):
    expected = figures(method(decision, REPEATED).explain(ROWS))
    for data, weights in [
        (DATA, WEIGHTS.tolist()),
        (DATA, WEIGHTS / 7),
        (DATA, pd.Series(WEIGHTS, DATA.index, dtype="Int64")),
        (DATA.assign(w=WEIGHTS), "w"),
    ]:
        explainer = pickle.loads(pickle.dumps(method(decision, data, weights=weights)))
        result = explainer.explain(data[:3])
        assert_allclose(figures(result), expected, atol=1e-12)
        assert "weights" in record(result)["settings"]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("last", "method", "name"),
    [
        (LinearRegression(), "auto", "linear-shap"),
        (RandomForestRegressor(5, random_state=0), "auto", "tree-shap"),
        (MLPRegressor(hidden_layer_sizes=4, max_iter=20, random_state=0), "deep", "deep-shap"),
    ],
)
def test_a_pipeline_that_is_read_counts_by_weight(last, method, name):
    steps = make_column_transformer((OneHotEncoder(), ["job"]), remainder=StandardScaler())
    model = make_pipeline(steps, last).fit(DATA, score(DATA))
    result = xai_rs.Shap(model, DATA, method=method, weights=WEIGHTS).explain(ROWS)
    expected = xai_rs.Shap(model, REPEATED, method=method).explain(ROWS)
    assert_allclose(figures(result), figures(expected), atol=1e-12)
    assert record(result)["method"] == name and "weights" in record(result)["settings"]

    fractions = np.sqrt(WEIGHTS)
    result = xai_rs.Shap(model, DATA, method=method, weights=fractions).explain(ROWS)
    assert_allclose(result.base_values, np.average(model.predict(DATA), weights=fractions))
    assert_allclose(result.values.sum(axis=1) + result.base_values, result.predictions)


def test_a_row_with_a_new_level_is_compared_with_the_weighted_rows_too():
    result = xai_rs.Shap(score, DATA, weights=WEIGHTS).explain(ROWS.assign(job="welder"))
    assert_allclose(result.base_values, np.average(score(DATA), weights=WEIGHTS))


def test_faithfulness_is_measured_against_the_weighted_rows():
    result = xai_rs.Shap(score, REPEATED).explain(ROWS)
    assert (
        xai_rs.Faithfulness(score, DATA, weights=WEIGHTS).audit(result).squared_error.max() < 1e-20
    )
    assert xai_rs.Faithfulness(score, DATA).audit(result).squared_error.min() > 1e-6


def test_the_column_of_weights_is_a_feature_only_if_the_model_takes_it():
    numbers = DATA[["income", "age"]]
    for columns in (["income", "age"], ["income"]):
        model = LinearRegression().fit(numbers[columns], score(DATA))
        result = xai_rs.Shap(model, numbers, weights="age").explain(numbers[:1])
        assert list(result.feature_names) == columns
        mean = np.average(model.predict(numbers[columns]), weights=numbers.age)
        assert_allclose(result.base_values, mean)


def test_positions_of_columns_count_the_column_of_weights():
    data = np.array([[9.0, 0.0, 0.0, 0.0], [1.0, 10.0, 20.0, 40.0]])
    settings = {"feature_names": list("wabc"), "weights": "w", "groups": {"ab": [1, 2]}}
    result = xai_rs.Shap(lambda rows: rows.sum(axis=1), data, **settings).explain(np.zeros(3))
    assert list(result.feature_names) == ["ab", "c"]
    assert_allclose(result.values[0, :, 0], [-3, -4])


def test_a_row_of_weight_zero_is_never_read_but_keeps_its_position():
    data = np.array([[99.0], [0.0], [99.0], [1.0]])

    def model(rows):
        assert (rows <= 1).all()
        return rows[:, 0] > 0.5

    result = xai_rs.Anchors(model, data, weights=[0, 97, 0, 3]).explain(np.zeros(1))
    assert_array_equal(result.base_rate, 0.97)
    assert record(result)["counter_examples"][0]["reference_row"] == 3
    with pytest.raises(xai_rs.DataError, match="row 2, column"):
        xai_rs.Anchors(model, np.array([[2**60], [0], [2**60]]), weights=[0, 1, 1])


@pytest.mark.parametrize("table", [polars.DataFrame, pyarrow.table])
def test_frames_of_other_libraries_take_weights(table):
    def model(rows):
        assert rows.shape[1] == 1
        return np.asarray(rows["x"])

    both = table({"w": [9, 0, 1], "x": [0.0, 5.0, 10.0]})
    for data, weights in [(both, "w"), (both.select(["x"]), both["w"])]:
        result = xai_rs.Shap(model, data, weights=weights).explain(data)
        assert_allclose(result.values.ravel(), [-1, 4, 9])
    with pytest.raises(xai_rs.DataError, match="row 1: its weight is missing"):
        xai_rs.Shap(model, both, weights=table({"w": [1, None, 1]})["w"])


def test_later_changes_to_the_weights_do_not_reach_the_explainer():
    weights = WEIGHTS.astype(float)
    explainer = xai_rs.Shap(score, DATA, weights=weights)
    weights[:] = 1
    result = pickle.loads(pickle.dumps(explainer)).explain(ROWS)
    assert_allclose(result.base_values, np.average(score(DATA), weights=WEIGHTS))


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ([1, -2, 1], "row 1: its weight is -2"),
        ([1, 1, None], "row 2: its weight is missing"),
        (pd.Series([1, None, 1], ROWS.index, dtype="Int64"), "row 1: its weight is missing"),
        (np.ma.array([1, 1, 1], mask=[1, 0, 0]), "row 0: its weight is missing"),
        ([1, np.inf, 1], "row 1: its weight is inf"),
        ([1, "2", 1], "row 1: its weight is '2'"),
        ("job", "row 0: its weight is 'clerk'"),
        ([0, 0, 0], "every row has a weight of 0"),
        ([1, 2], "2 weights for 3 reference rows"),
        (pd.Series([1, 2, 3], ROWS.index[::-1]), "index is not the data's"),
        ("size", "no column named 'size'"),
        ({0: 1, 1: 1, 2: 1}, "one number for each reference row"),
        (np.ones((3, 1)), "one number for each reference row"),
    ],
)
def test_bad_weights_are_refused(weights, cause):
    with pytest.raises(xai_rs.XaiError, match=cause):
        xai_rs.Shap(score, ROWS, weights=weights)


def test_weights_are_refused_where_there_are_no_reference_rows():
    with pytest.raises(xai_rs.UnsupportedError, match="tree-path"):
        xai_rs.Shap(score, DATA, weights=WEIGHTS, method="tree-path")
    with pytest.raises(xai_rs.SettingError, match="a text or an image"):
        xai_rs.Shap(len, xai_rs.Text(), weights=[1])
