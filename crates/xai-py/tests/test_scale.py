"""The quick ways with wide tables and large results, each against the plain way."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
import xai_rs
import xgboost
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import GradientBoostingRegressor

RNG = np.random.default_rng(0)


@pytest.mark.parametrize("method", ["sampling", "kernel"])
def test_sampling_on_the_trees_of_a_wide_table_agrees_with_their_exact_values(method):
    x = RNG.normal(size=(200, 300))
    model = GradientBoostingRegressor(n_estimators=12, max_features=20, random_state=0)
    model.fit(x, x[:, 0] * x[:, 1] + x[:, 2])
    exact = xai_rs.Shap(model, x[:10]).explain(x[50:53]).values
    found = xai_rs.Shap(model, x[:10], method=method, budget=60_000).explain(x[50:53])
    assert (abs(found.values - exact) <= 5 * found.std_errors + 1e-9).all()
    assert not found.values[:, model.feature_importances_ == 0].any()


def test_features_that_the_trees_never_use_cost_no_model_row():
    x = RNG.normal(size=(200, 300))
    booster = xgboost.XGBClassifier(n_estimators=2, max_depth=2).fit(
        x, x[:, 7] * x[:, 9] + x[:, 2] > 0
    )
    used = np.flatnonzero(booster.feature_importances_)

    def on_used(cells):
        whole = np.zeros((len(cells), 300))
        whole[:, used] = cells
        return booster.predict_proba(whole)

    found = xai_rs.Shap(booster, x[:10], output="probability").explain(x[50:53])
    expected = xai_rs.Shap(on_used, x[:10, used], method="exact").explain(x[50:53, used])
    assert_allclose(found.values[:, used], expected.values, atol=1e-6)
    assert not found.std_errors.any() and np.count_nonzero(found.values[0, :, 1]) <= len(used)
    assert found.model_rows.max() <= 10 * 2 ** len(used)


@pytest.mark.parametrize(("rows", "features"), [(100, 20), (500, 20), (100, 100), (1000, 8)])
def test_a_target_error_on_a_line_costs_less_than_the_default(rows, features):
    x, slopes = RNG.normal(size=(rows, features)), RNG.normal(size=features)
    usual, aimed = (
        xai_rs.Shap(lambda z: z @ slopes, x, target_error=target).explain(x[0])
        for target in (None, 0.01)
    )
    assert aimed.model_rows[0] < usual.model_rows[0]
    assert_allclose(aimed.values[0, :, 0], slopes * (x[0] - x.mean(axis=0)), atol=1e-12)
    assert "±" not in repr(usual) + repr(aimed) and "budget" not in repr(usual)


def mixed_table():
    frame = pd.DataFrame(RNG.normal(size=(60, 2)), columns=["a", "b"])
    frame.loc[::7, "a"], frame.loc[3, "b"] = np.nan, np.inf
    when = pd.Timestamp("2020-01-01") + pd.to_timedelta(RNG.integers(0, 99, 60), "D")
    return frame.assign(job=RNG.choice(["cook", "1.5", None], 60), when=when)


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        (xai_rs.Shap, {"budget": 300}),
        (xai_rs.Lime, {"samples": 300}),
        (xai_rs.Lime, {"samples": 300, "surrogate": "tree"}),
        (xai_rs.Lime, {"surrogate": "additive", "cutoff": 0.4}),
    ],
)
def test_a_frame_has_what_the_records_have_whether_they_are_packed_or_not(method, settings):
    def model(rows):
        second = 1 / (1 + np.exp(-rows.a.fillna(1) - (rows.job == "cook")))
        return np.column_stack([1 - second, second])

    frame = mixed_table()
    packed = method(model, frame, **settings).explain(frame[:9])
    plain = pickle.loads(pickle.dumps(packed))
    assert isinstance(plain._sources[0], list) and not isinstance(packed._sources[0], list)
    pd.testing.assert_frame_equal(packed.to_frame(), plain.to_frame())
    assert packed.warnings == plain.warnings
    assert_matches_records(packed)
    for record in packed.to_records():
        for term in record.get("surrogate", {}).get("linear", {}).get("terms", []):
            own = next(f for f in record["features"] if f["name"] == term["feature"])
            assert (term["weight"], term["std_error"]) == (own["attribution"], own["std_error"])
            assert json.dumps(term).count(term["feature"]) > 1


def test_the_frame_of_exact_values_has_what_the_records_have(monkeypatch):
    monkeypatch.setattr("xai_rs._frames.TILE_LINES", 16)
    frame = mixed_table().drop(columns=["b", "when"]).astype({"job": "category"})
    model = xgboost.XGBClassifier(n_estimators=3, enable_categorical=True).fit(frame, frame.a > 0)
    rows = frame[:9].assign(a=lambda own: own.a.mask(own.index == 2, 1e6))
    result = xai_rs.Shap(model, frame).explain(rows)
    assert result.warnings[2] and not result.warnings[1]
    assert_matches_records(result)
    assert_matches_records(result[[4, 2]])


def assert_matches_records(result):
    lines = result.to_frame()
    pairs = [(r, f) for r in result.to_records() for f in r["features"]]
    values = [f["value"] for _, f in pairs]
    assert list(lines.level) == [v if isinstance(v, str) else None for v in values]
    assert_array_equal(
        lines.value, np.array([None if isinstance(v, str) else v for v in values], float)
    )
    assert_array_equal(lines.attribution, [f["attribution"] for _, f in pairs])
    assert list(lines.warnings) == [
        "; ".join(w["message"] for w in r["warnings"]) for r, _ in pairs
    ]
    assert list(lines.method) == [r["method"] for r, _ in pairs]
    if "held_out_r2" in lines:
        assert list(lines.held_out_r2) == [r["fidelity"]["held_out_r2"] for r, _ in pairs]
