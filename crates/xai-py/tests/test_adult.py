"""A Pipeline on the raw census data, explained in its original columns."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xai_rs
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

pytestmark = pytest.mark.skipif(
    "XAI_DATA_DIR" not in os.environ, reason="needs adult.csv in XAI_DATA_DIR"
)


@pytest.fixture(scope="module")
def adult():
    path = Path(os.environ["XAI_DATA_DIR"]) / "adult.csv"
    frame = pd.read_csv(path, skipinitialspace=True, na_values="?")
    income = frame.pop("income")
    numeric = list(frame.select_dtypes("number"))
    encode = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder())
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), numeric),
        (encode, [name for name in frame if name not in numeric]),
    )
    pipeline = make_pipeline(columns, LogisticRegression(max_iter=500)).fit(frame, income)
    rows = pd.concat(
        [frame[frame["capital_gain"] > 20_000][:1], frame[frame["occupation"].isna()][:1]]
    )
    return pipeline, frame, rows


def test_shap_finds_each_original_columns_share_of_the_margin(adult):
    pipeline, frame, rows = adult
    data = frame[:100]
    result = xai_rs.Shap(pipeline, data, output="margin", budget=10_000).explain(rows)
    assert (result.feature_names, result.output_names) == (list(frame), ["<=50K", ">50K"])
    # The margin is additive, so a column's value is the mean effect of putting in the row's cell.
    for row in range(len(rows)):
        changed = [data.assign(**{name: rows[name].iloc[[row] * 100].array}) for name in frame]
        expected = [pipeline.decision_function(each).mean() for each in changed]
        expected = np.array(expected) - pipeline.decision_function(data).mean()
        assert_allclose(result.values[row, :, 1], expected, atol=1e-9)


def test_lime_puts_a_large_capital_gain_first(adult):
    pipeline, frame, rows = adult
    result = xai_rs.Lime(pipeline, frame).explain(rows)
    assert result.feature_names == list(frame)
    assert_allclose(result.predictions, pipeline.predict_proba(rows))
    assert result.feature_names[result.weights[0, :, 1].argmax()] == "capital_gain"


def test_anchors_hold_on_the_real_rows(adult):
    pipeline, frame, rows = adult
    result = xai_rs.Anchors(pipeline, frame).explain(rows)
    assert list(result.labels) == list(pipeline.predict(rows))
    assert list(result.status) == ["certified"] * 2
    tests = {
        "<=": pd.Series.le,
        ">": pd.Series.gt,
        "==": pd.Series.eq,
        "missing": lambda s, _: s.isna(),
    }
    for row, conditions in enumerate(result.conditions):
        met = np.all([tests[c["op"]](frame[c["feature"]], c["value"]) for c in conditions], axis=0)
        assert met[rows.index[row]]
        assert met.mean() == pytest.approx(result.coverage[row])
        agreeing = (pipeline.predict(frame[met]) == result.labels[row]).mean()
        assert agreeing == pytest.approx(result.reference_precision[row])
