"""The model receives what it was trained on."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow
import pytest
import xai_rs
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor

METHODS = [xai_rs.Shap, xai_rs.Lime, xai_rs.Anchors, xai_rs.Counterfactuals]


# Counterfactuals make up values of their own.
@pytest.mark.parametrize("method", METHODS[:3])
def test_every_batch_has_the_columns_dtypes_and_values_of_the_data(method):
    frame = pd.DataFrame(
        {
            "single": np.array([0.1, np.nan, 0.3, 0.4], dtype="f4"),
            7: np.array([1, 2, 3, 200], dtype="u1"),
            "nullable": pd.array([1, None, 3, 4], dtype="Int32"),
            "nullable float": pd.array([0.1, None, 3, 4], dtype="Float32"),
            "flag": [True, False, True, True],
            "nullable flag": pd.array([True, None, False, True], dtype="boolean"),
            "ordered": pd.Categorical(["b", "a", None, "b"], ["c", "b", "a"], ordered=True),
            "string": pd.array(["x", None, "y", "x"], dtype="string"),
            "inferred": ["x", None, "y", "x"],
            "none": pd.Series(["x", None, "y", "x"], dtype=object),
            "nan": pd.Series(["x", np.nan, "y", "x"], dtype=object),
            "both": pd.Series(["x", np.nan, None, "x"], dtype=object),
            "objects": pd.Series([1, None, 3, 4], dtype=object),
            "day": pd.to_datetime(["2020-01-01", None, "2021-01-01", "2020-01-01"]),
        }
    )
    batches = []

    def model(rows):
        batches.append(rows)
        return rows["flag"].to_numpy()

    method(model, frame, budget=3000).explain(frame.iloc[:, ::-1])
    pd.testing.assert_frame_equal(batches[0], frame)
    for batch in batches:
        pd.testing.assert_series_equal(batch.dtypes, frame.dtypes)
        assert list(batch["ordered"].cat.categories) == ["c", "b", "a"]
        for name in frame:
            assert set(map(repr, batch[name])) <= set(map(repr, frame[name]))


@pytest.mark.parametrize(
    "data",
    [
        np.array([[1, 2], [3, 4]], dtype="i2"),
        np.array([[0.1, 2], [3, np.nan]], dtype="f4"),
        np.array([["a", "bb"], ["c", "d"]]),
        np.array([["a", 1, 0.5], [None, 2, np.nan]], dtype=object),
    ],
)
def test_an_array_keeps_its_dtype(data):
    batches = []
    xai_rs.Shap(lambda rows: batches.append(rows) or np.zeros(len(rows)), data).explain(data)
    assert repr(batches[0]) == repr(data)
    assert {batch.dtype.kind for batch in batches} == {data.dtype.kind}


@pytest.mark.parametrize("method", METHODS)
def test_levels_that_the_reference_lacks_reach_the_model_whatever_the_batch(method):
    data = pd.DataFrame({"city": ["a", "bb"] * 20, "size": np.arange(40.0)})
    rows = pd.DataFrame({"city": ["cccc", "a", "ddddd", "cccc"], "size": [1.0, 2, 3, 4]})
    explainer = method(lambda f: (f["city"].str.len() > 3).to_numpy(), data)
    together = explainer.explain(rows).to_records()
    each = [explainer.explain(rows[i : i + 1].reset_index(drop=True)) for i in range(4)]
    alone = [{**r, "row": i} for i in range(4) for r in each[i].to_records()]
    assert together == alone
    if method is xai_rs.Shap:
        assert_allclose(explainer.explain(rows).values[:, 0, 1], [1, 0, 1, 1])


@pytest.mark.parametrize("method", METHODS)
def test_a_new_level_that_looks_like_a_known_one_is_a_warning_on_its_row(method):
    data = pd.DataFrame({"city": [" Oslo", " Lima"] * 20})
    rows = pd.DataFrame({"city": [" Oslo", "oslo", "Bern"]})
    result = method(lambda f: (f["city"] == " Oslo").to_numpy(), data).explain(rows)
    message = "column 'city' has 'oslo', which is not the reference data's ' Oslo'"
    assert [message in warnings for warnings in result.warnings] == [False, True, False]
    assert "is not the reference data" in result.to_html()


def test_exact_tree_values_carry_that_warning_too():
    data = pd.DataFrame({"grade": pd.Series([1, 2] * 5, dtype=object)})
    model = DecisionTreeRegressor().fit(data, [0, 1] * 5)
    rows = pd.DataFrame({"grade": pd.Series([2, " 2"], dtype=object)})
    result = xai_rs.Shap(model, data, categorical=["grade"]).explain(rows)
    assert list(result.methods) == ["tree-shap"] * 2
    assert [len(warnings) for warnings in result.warnings] == [0, 1]
    assert [len(record["warnings"]) for record in result.to_records()] == [0, 1]


def test_a_typed_columns_missing_cell_is_not_a_new_level():
    data = pd.DataFrame({"city": pd.Series(["a", "b"], dtype=object)})
    rows = pd.DataFrame({"city": pd.array([None], dtype="string")})
    result = xai_rs.Shap(lambda f: f["city"].isna() * 1.0, data).explain(rows)
    assert result.to_frame()[["level", "attribution"]].to_numpy().tolist() == [[None, 1]]


def test_a_table_whose_names_would_be_lost_is_refused():
    data = pd.DataFrame({"a": [0.0, 1, 2], "b": [10.0, 30, 20]})
    other = pyarrow.table({"b": [20.0], "a": [2.0]})
    assert_allclose(xai_rs.Shap(lambda f: f["a"], data).explain(other).values.ravel(), [1, 0])
    turned = data[["b", "a"]]
    for rows in ([turned.iloc[0]], list(turned.itertuples()), next(turned.itertuples(index=False))):
        with pytest.raises(xai_rs.DataError, match="names would be lost"):
            xai_rs.Shap(lambda f: f["a"], data).explain(rows)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"categorical": [False, False, False, True]}, "not be a mask"),
        ({"categorical": pd.Series([False, True])}, "not be a mask"),
        ({"groups": {"g": np.array([True, True])}}, "not be a mask"),
        ({"groups": {"g": "x0"}}, "must be a list"),
        ({"groups": [["x0", "x1"]]}, "must map names"),
        ({"classes": {"no", "yes"}}, "must be a list"),
        ({"classes": {0: "no", 1: "yes"}}, "must be a list"),
        ({"feature_names": set("abcd")}, "must be a list"),
    ],
)
def test_a_description_that_would_be_misread_is_refused(settings, cause, numbers):
    with pytest.raises(xai_rs.SettingError, match=cause):
        xai_rs.Shap(lambda x: x[:, 0] > 0, numbers[0], **settings)


def test_decimals_are_not_taken_for_categories_unasked():
    data = pd.DataFrame({"due": [Decimal("1.5"), Decimal("2.5")]})
    result = xai_rs.Shap(lambda f: f["due"].astype(float), data).explain(data)
    assert list(result.to_frame()["value"]) == [1.5, 2.5]
    explainer = xai_rs.Shap(lambda f: f["due"].astype(float), data, categorical=["due"])
    assert_allclose(explainer.explain(data).values.ravel(), [-0.5, 0.5])


def test_an_estimator_gets_its_own_columns_in_its_own_order(numbers):
    x, _ = numbers
    frame = pd.DataFrame(x, columns=list("abcd"))
    model = LinearRegression().fit(frame, x @ [1, 2, 3, 4])
    expected = (x[0] - x.mean(axis=0)) * [1, 2, 3, 4]
    with pytest.warns(xai_rs.XaiWarning, match="outcome"):
        result = xai_rs.Shap(model, frame[list("dcba")].assign(outcome=1)).explain(frame.iloc[0])
    assert result.feature_names == list("dcba")
    assert_allclose(result.values[0, :, 0], expected[::-1])
    from_array = xai_rs.Shap(model, x).explain(x[0])
    assert from_array.feature_names == list("abcd")
    assert_allclose(from_array.values[0, :, 0], expected)


def test_columns_named_like_an_arrays_are_matched_by_name_too():
    data = pd.DataFrame({"x0": [0.0], "x1": [0.0]})
    row = pd.DataFrame({"x1": [1.0], "x0": [5.0]})
    for reference in (data, data.to_numpy()):
        explainer = xai_rs.Shap(lambda rows: np.asarray(rows)[:, 0], reference)
        assert_array_equal(explainer.explain(row).values.ravel(), [5, 0])


def test_a_group_is_one_player():
    explainer = xai_rs.Shap(
        lambda x: x[:, 0] * (1 - x[:, 1]) * x[:, 2],
        [[0.0, 1, 0]],
        feature_names=["a", "b", "z"],
        groups={"hot": ["a", "b"]},
    )
    result = explainer.explain([1, 0, 1])
    assert result.feature_names == ["hot", "z"]
    assert_array_equal(result.values.ravel(), [0.5, 0.5])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f: f.drop(columns="age"), "no column named 'age'"),
        (lambda f: f.rename(columns={"age": " Age"}), "but there is ' Age'"),
        (lambda f: f.iloc[0].to_dict(), "dictionaries"),
        (lambda f: f.to_dict("records"), "dictionaries"),
        (lambda f: f[:0], "no rows"),
        (lambda f: f.assign(age=2**60), "too large"),
        (lambda f: f.assign(age="old"), "not a number"),
        (lambda f: f.assign(housing="boat"), "'boat'"),
        (lambda f: f.assign(insured="no"), "'no'"),
        (lambda f: f.to_numpy()[:, :2], "expected 4 columns"),
        (lambda f: np.zeros((2, 4, 1)), "dimensions"),
        (lambda f: [[1, 2], [3]], "table"),
        (lambda f: None, "NoneType"),
    ],
)
def test_rows_that_do_not_fit_are_refused(change, message, loans):
    frame, _ = loans
    explainer = xai_rs.Shap(lambda rows: rows["age"] * 1.0, frame)
    with pytest.raises(xai_rs.DataError, match=message):
        explainer.explain(change(frame[:2]))
