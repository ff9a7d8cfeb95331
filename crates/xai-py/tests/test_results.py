"""Frames, JSON, displays, pickles and scores."""

import json
import pickle

import lightgbm
import numpy as np
import pandas as pd
import pytest
import shap
import xai_rs
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal

METHODS = [xai_rs.Shap, xai_rs.Lime, xai_rs.Anchors, xai_rs.Counterfactuals]


def owns(rows):
    return (rows["housing"] == "own").to_numpy()


@pytest.fixture
def boosted(loans):
    return lightgbm.LGBMClassifier(n_estimators=10, verbose=-1, n_jobs=1).fit(*loans)


@pytest.mark.parametrize("form", ["callable", "estimator", "file"])
@pytest.mark.parametrize("method", METHODS)
def test_explainers_and_results_pickle(method, form, loans, boosted, tmp_path):
    frame, _ = loans
    path = tmp_path / "model.txt"
    boosted.booster_.save_model(path)
    model = {"callable": owns, "estimator": boosted, "file": path}[form]
    explainer = method(model, frame, seed=7, budget=4000)
    result = explainer.explain(frame[:4])
    stored = pickle.dumps((explainer, result))
    path.unlink()
    loaded_explainer, loaded_result = pickle.loads(stored)
    assert loaded_explainer.explain(frame[:4]).to_json() == result.to_json()
    pd.testing.assert_frame_equal(loaded_result.to_frame(), result.to_frame())


@pytest.mark.parametrize("method", [xai_rs.Shap, xai_rs.Lime])
def test_arrays_frame_and_json_say_the_same(method, loans, boosted):
    frame, _ = loans
    result = method(boosted, frame).explain(frame[:5])[[3, 0]]
    records = [json.loads(line) for line in result.to_json().splitlines()]
    expected = [
        [r["row"], r["output"], f["name"], f["value"], f["attribution"], r["base"], r["prediction"]]
        for r in records
        for f in r["features"]
    ]
    columns = ["row", "output", "feature", "value", "attribution", "base", "prediction"]
    lines = result.to_frame().reset_index(drop=True)
    lines["value"] = lines["level"].where(lines["value"].isna(), lines["value"])
    assert lines[columns].to_numpy().tolist() == expected
    assert [(r["row"], r["output"]) for r in records] == [(3, "0"), (3, "1"), (0, "0"), (0, "1")]
    assert [f["value"] for f in records[2]["features"]][:3] == [None, *frame.iloc[0, 1:3]]
    assert list(result.data.index) == [3, 0]
    one = method(boosted, frame, target=0).explain(frame[:5])[[3, 0]]
    assert_array_equal(one.values, result.values[:, :, :1])


@pytest.mark.parametrize("method", METHODS)
def test_a_frame_joins_back_and_is_stored_as_parquet(method, loans, boosted, tmp_path):
    frame = loans[0].rename(index=lambda row: f"loan {row}")
    lines = method(boosted, frame).explain(frame[10:14])[[3, 1]].to_frame()
    assert dict(lines["row"].drop_duplicates()) == {"loan 13": 3, "loan 11": 1}
    if method is not xai_rs.Anchors:
        ages = lines.query("feature == 'age'").join(frame)
        assert list(ages["value"]) == list(ages["age"])
    lines.to_parquet(tmp_path / "lines.parquet")
    assert len(pd.read_parquet(tmp_path / "lines.parquet")) == len(lines)


def test_a_mask_in_another_order_is_refused(loans, boosted):
    rows = loans[0][10:14]
    result, mask = xai_rs.Shap(boosted, rows).explain(rows), rows["age"] == rows["age"].max()
    assert list(result[mask].data.index) == list(rows[mask].index)
    with pytest.raises(IndexError, match="index of its rows"):
        result[mask[::-1]]


@pytest.mark.parametrize("method", METHODS)
def test_displays_name_the_features_and_escape_them(method):
    frame = pd.DataFrame({"<b>x": np.arange(20.0)})
    result = method(lambda rows: rows["<b>x"].to_numpy() > 9, frame).explain(frame[:5])
    assert "<b>x" in repr(result)
    for markup in (result._repr_html_(), result[0]._repr_html_(), result.to_html()):
        assert "<b>x" not in markup
        assert ";x" in markup


def test_shaps_plots_take_the_result(loans, boosted):
    frame, _ = loans
    result = xai_rs.Shap(boosted, frame).explain(frame[:30])
    converted = result.to_shap()
    assert_array_equal(converted.values, result.values[:, :, 1])
    shap.plots.waterfall(converted[1], show=False)
    labels = " ".join(label.get_text() for label in pyplot.gcf().axes[0].get_yticklabels())
    assert f"{frame['housing'][1]} = housing" in labels
    for plot, shown in [
        (shap.plots.beeswarm, converted),
        (shap.plots.bar, converted),
        (shap.plots.scatter, converted[:, "age"]),
    ]:
        pyplot.close("all")
        plot(shown, show=False)
        assert pyplot.gcf().axes[0].has_data()
    pyplot.close("all")


def test_faithfulness_tells_good_explanations_from_bad(numbers):
    x, _ = numbers

    def model(rows):
        return 3 * rows[:, 0] + rows[:, 1]

    data, row = x[:50], np.full(4, 2.0)
    metric = xai_rs.Faithfulness(model, data)
    right = xai_rs.Shap(model, data).explain(row)
    wrong = xai_rs.Shap(lambda rows: -model(rows), data).explain(row)
    assert_allclose(metric.audit(right).relative_error, [0], atol=1e-6)
    assert_allclose(metric.audit(wrong).relative_error, [2])
    curves = metric.curves(right)
    assert_allclose(curves.deletion[0, [0, 2]], [8, model(data).mean()])
    assert curves.deletion_area < metric.random_curves(row).deletion_area
    assert metric.random_curves(row).deletion_area < metric.curves(wrong).deletion_area


def test_an_audit_refuses_another_scale(loans, boosted):
    frame, _ = loans
    result = xai_rs.Lime(boosted, frame).explain(frame[:2])
    with pytest.raises(xai_rs.UnsupportedError, match="scale"):
        xai_rs.Faithfulness(boosted, frame).audit(result)
