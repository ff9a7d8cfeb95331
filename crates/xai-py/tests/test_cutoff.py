"""A cut-off decides the class for everything that speaks of a decision."""

import json

import numpy as np
import pytest
import xai_rs
import xgboost
from numpy.testing import assert_allclose
from shipped_cases import applicants, preparation
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline

X, SCORE = applicants()
Y = np.where(SCORE > 0, "declined", "approved")


def scorecard():
    return make_pipeline(preparation(), LogisticRegression())


def borderline(model):
    """Rows that are declined at 0.3, and would be approved at 0.5."""
    probabilities = model.predict_proba(X)[:, 1]
    return X[(probabilities > 0.3) & (probabilities < 0.5)][:3]


def decided(result):
    return [result[row].to_records()[0]["decision"]["class"] for row in range(len(result))]


def test_rules_are_those_of_the_model_with_a_threshold():
    model = scorecard().fit(X, Y)
    rows, fixed = borderline(model), FixedThresholdClassifier(model, threshold=0.3)
    assert set(xai_rs.Anchors(model, X).explain(rows).labels) == {"approved"}
    expected = xai_rs.Anchors(lambda rows: fixed.predict(rows), X).explain(rows)
    by_function = lambda rows: model.predict_proba(rows)
    for explainer in (
        xai_rs.Anchors(model, X, cutoff=0.3),
        xai_rs.Anchors(by_function, X, cutoff=0.3, classes=model.classes_),
        xai_rs.Anchors(fixed.fit(X, Y), X),
    ):
        result = explainer.explain(rows)
        assert list(result.labels) == decided(result) == ["declined"] * 3
        assert list(result.rules) == list(expected.rules)


@pytest.mark.parametrize(
    "settings",
    [
        {"threshold": 0.3},
        {"threshold": 0.3, "pos_label": "approved"},
        {"threshold": -1.0, "response_method": "decision_function"},
        {"threshold": 1.0, "response_method": "decision_function", "pos_label": "approved"},
        None,
    ],
)
def test_a_models_own_threshold(settings):
    kind = FixedThresholdClassifier if settings else TunedThresholdClassifierCV
    model = kind(scorecard(), **(settings or {"cv": 2})).fit(X, Y)
    result = xai_rs.Shap(model, X[:1], output="label").explain(X)
    assert list(model.classes_[result.predictions.argmax(axis=1)]) == list(model.predict(X))
    if "response_method" not in (settings or {}):
        assert decided(xai_rs.Shap(model, X, output="margin").explain(X[:99])) == list(
            model.predict(X[:99])
        )


def test_a_forests_votes_reach_the_cutoff_that_they_equal():
    model = make_pipeline(preparation(), RandomForestClassifier(10, random_state=0)).fit(X, Y)
    rows = applicants(300, seed=1)[0]
    probabilities = model.predict_proba(rows)[:, 1]
    for cutoff in (0.3, 0.6, 0.8):
        assert (probabilities == cutoff).any()
        result = xai_rs.Shap(model, X[:1], output="label", cutoff=cutoff).explain(rows)
        assert list(result.predictions[:, 1]) == list(probabilities >= cutoff)


def test_records_and_plots_show_the_decision(tmp_path):
    x = X[["debt", "age"]]
    booster = xgboost.XGBClassifier(n_estimators=5).fit(x, SCORE > 0)
    booster.save_model(tmp_path / "model.json")
    probabilities = booster.predict_proba(x[:30])[:, 1]
    for model, explain in [
        (booster, xai_rs.Shap),
        (tmp_path / "model.json", xai_rs.Shap),
        (booster, xai_rs.Lime),
    ]:
        result = explain(model, x, cutoff=0.3, classes=["approved", "declined"]).explain(x[:30])
        assert decided(result) == list(np.where(probabilities >= 0.3, "declined", "approved"))
        stored = [json.loads(line)["decision"] for line in result.to_json().splitlines()[::2]]
        assert_allclose([decision["probability"] for decision in stored], probabilities, atol=1e-6)
        assert list(result.to_frame().decision[::4]) == decided(result)
        assert "cut-off of 0.3" in repr(result[0])
    one = xai_rs.Shap(booster, x, cutoff=0.3).explain(x[:1])
    # The log-odds of 0.3.
    assert "Cut-off" in one.to_svg() and "-0.847" in repr(one)


def test_what_cannot_be_cut():
    x = X[["debt", "age"]]
    for model, cause in [
        (Ridge().fit(x, SCORE), "is a regression"),
        (LogisticRegression().fit(x, np.digitize(SCORE, [0, 1])), "has 3 classes"),
        (lambda rows: rows.age > 40, "returns labels"),
    ]:
        with pytest.raises(xai_rs.UnsupportedError, match=cause):
            xai_rs.Shap(model, x, cutoff=0.3)
    for cutoff in (0, 30, "0.3", float("nan")):
        with pytest.raises(xai_rs.SettingError, match="cutoff is"):
            xai_rs.Anchors(LogisticRegression().fit(x, Y), x, cutoff=cutoff)


def test_an_audit_of_labels_needs_their_cutoff():
    model = scorecard().fit(X, Y)
    reference, rows = X[:20], borderline(model)
    result = xai_rs.Shap(model, reference, output="label", cutoff=0.3).explain(rows)
    assert not result.std_errors.any()
    with pytest.raises(xai_rs.SettingError, match=r"decided with cutoff=0\.3"):
        xai_rs.Faithfulness(model, reference, output="label").audit(result)
    audit = xai_rs.Faithfulness(model, reference, output="label", cutoff=0.3).audit(result)
    assert audit.relative_error.max() < 1e-9
