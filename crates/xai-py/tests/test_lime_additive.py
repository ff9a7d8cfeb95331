"""The additive surrogate, on models as they are shipped."""

import pickle

import numpy as np
import pandas as pd
import pytest
import xai_rs
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from xgboost import XGBClassifier


@pytest.fixture(scope="module")
def loans():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "income": random.choice([10, 20, 40, 80, np.nan], 400),
            "debt": random.integers(0, 8, 400),
            "job": random.choice(["clerk", "nurse", "<b>pilot"], 400),
        }
    )
    risk = frame.debt / 2 - frame.income.fillna(0) / 20 + (frame.job == "clerk")
    return frame, risk + random.normal(size=400)


def test_a_weighted_scorecard_gets_its_shapley_values_and_its_decision(loans):
    frame, risk = loans
    steps = make_column_transformer(
        (SimpleImputer(), ["income", "debt"]), (OneHotEncoder(), ["job"])
    )
    model = make_pipeline(steps, LogisticRegression(max_iter=500)).fit(frame, risk > 0)
    settings = {"output": "margin", "weights": 1 + frame.debt, "cutoff": 0.3}
    rows = frame[:20]
    found = xai_rs.Lime(model, frame, surrogate="additive", **settings).explain(rows)
    exact = xai_rs.Shap(model, frame, **settings).explain(rows)
    assert_allclose(found.values, exact.values, atol=1e-9)
    assert_allclose(found.local_predictions[:, 1], model.decision_function(rows), atol=1e-9)
    assert list(found.to_frame()["decision"]) == list(exact.to_frame()["decision"])
    assert not any(found.warnings)


def test_stumps_of_three_classes_are_recovered(loans):
    frame, risk = loans
    frame = frame.astype({"job": "category"})
    model = XGBClassifier(n_estimators=20, max_depth=1, enable_categorical=True)
    model.fit(frame, np.digitize(risk, [-1, 1]))
    lime = xai_rs.Lime(model, frame, surrogate="additive", output="margin")
    found = lime.explain(frame[:10])
    assert_allclose(found.values, xai_rs.Shap(model, frame).explain(frame[:10]).values, atol=1e-5)
    assert pickle.loads(pickle.dumps(lime)).explain(frame[:10]).to_json() == found.to_json()
    page = found.to_html()
    assert "What job adds" in page and "<b>pilot" not in page


def test_the_curves_of_dates_and_infinities_are_listed():
    days = pd.to_datetime(["2024-01-01", "2024-02-01", "2024-03-01", None] * 30)
    frame = pd.DataFrame({"day": days, "ratio": [0.0, 1.0, np.inf] * 40})

    def model(rows):
        return 4.0 * (rows.day >= "2024-03-01") + 3.0 * np.isinf(rows.ratio)

    found = xai_rs.Lime(model, frame, surrogate="additive").explain(frame[2:4])
    assert_allclose(found.values[:, :, 0], [[3, 2], [-1, -1]], atol=1e-9)
    lines = found.curves().loc[2].set_index("step")
    assert list(lines.index[lines.at_row]) == ["day = 2024-03-01", "ratio = inf"]
    assert_allclose(lines.adds[["day is missing", "ratio <= 0"]], -1, atol=1e-9)
    assert "What day adds" in found[0].to_svg()
    with pytest.raises(xai_rs.UnsupportedError, match="additive"):
        xai_rs.Lime(model, frame).explain(frame[:1]).curves()


def test_a_text_is_refused():
    def model(texts):
        return np.array([float(len(text)) for text in texts])

    with pytest.raises(xai_rs.UnsupportedError, match="only tables"):
        xai_rs.Lime(model, xai_rs.Text(), surrogate="additive").explain("not bad")


def test_rare_values_that_no_sample_has_are_warned_of():
    data = np.column_stack([np.r_[np.zeros(4998), 1000, 1000], np.linspace(-1, 1, 5000)])
    missed = 0
    for seed in range(8):
        lime = xai_rs.Lime(lambda x: x.sum(axis=1), data, surrogate="additive", seed=seed)
        result = lime.explain(data[:1])
        rare = result.to_records()[0]["features"][0]
        if any("rarest values of x0" in warning for warning in result.warnings[0]):
            missed += 1
            assert rare["std_error"] is None
        else:
            assert rare["attribution"] == pytest.approx(-0.4, abs=0.01)
    assert missed > 0


@pytest.mark.parametrize("setting", [{"max_features": 3}, {"selection": "forward"}])
def test_a_choice_of_features_is_refused(numbers, setting):
    with pytest.raises(xai_rs.UnsupportedError, match="a curve for every feature"):
        xai_rs.Lime(lambda x: x[:, 0], numbers[0], surrogate="additive", **setting)


def test_a_very_rare_level_shares_the_step_of_an_uncommon_one():
    jobs = np.repeat([0.0, 1.0, 2.0, 3.0], [50_000, 49_000, 999, 1])[:, None]
    lime = xai_rs.Lime(
        lambda x: np.minimum(x[:, 0], 2), jobs, surrogate="additive", categorical=[0]
    )
    result = lime.explain(jobs[:1])
    assert not result.has_warning("few_samples").any()
    assert result.values[0, 0, 0] == pytest.approx(-np.minimum(jobs, 2).mean())
