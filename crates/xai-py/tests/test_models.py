"""What a model returns is declared or evident."""

import numpy as np
import pytest
import xai_rs
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier


def probabilities(rows):
    second = 1 / (1 + np.exp(-rows[:, 0]))
    return np.column_stack([1 - second, second])


@pytest.mark.parametrize(
    ("model", "declared", "scale", "names"),
    [
        (lambda x: x[:, 0], {}, "value", ["value"]),
        (lambda x: x[:, :2], {}, "value", ["0", "1"]),
        (probabilities, {}, "probability", ["0", "1"]),
        (probabilities, {"target": "b", "classes": ["a", "b"]}, "probability", ["b"]),
        (probabilities, {"link": "logit"}, "log_odds", ["0", "1"]),
        (lambda x: x[:, 0], {"output": "margin"}, "margin", ["0", "1"]),
        (lambda x: x[:, 0] > 0, {}, "label", ["False", "True"]),
        (lambda x: ["yes" if v > 0 else "no" for v in x[:, 0]], {}, "label", ["no", "yes"]),
        (lambda x: np.where(x[:, 0] > 0, 5, -1), {"output": "label"}, "label", ["-1", "5"]),
    ],
)
def test_the_scale_and_the_outputs_are_stated(model, declared, scale, names, numbers):
    x, _ = numbers
    result = xai_rs.Shap(model, x[:20], **declared).explain(x[:3])
    assert (result.scale, result.output_names) == (scale, names)
    assert result.values.shape == (3, 4, len(names))


@pytest.mark.parametrize(
    ("method", "model", "settings", "error", "message"),
    [
        (xai_rs.Shap, lambda x: (x[:, 0] > 0) * 2, {}, xai_rs.SettingError, "output="),
        (xai_rs.Anchors, lambda x: x[:, 0], {}, xai_rs.SettingError, "output="),
        (xai_rs.Anchors, lambda x: ["a"] * len(x), {}, xai_rs.SettingError, "classes="),
        (
            xai_rs.Anchors,
            lambda x: x[:, 0],
            {"output": "value"},
            xai_rs.UnsupportedError,
            "classifiers",
        ),
        (
            xai_rs.Shap,
            lambda x: x[:, 0],
            {"output": "probability"},
            xai_rs.ModelOutputError,
            "probabilities",
        ),
        (
            xai_rs.Shap,
            lambda x: x[:, 0] > 0,
            {"classes": ["a", "b"]},
            xai_rs.ModelOutputError,
            "labels",
        ),
        (xai_rs.Shap, lambda x: x[1:, 0], {}, xai_rs.ModelOutputError, "rows"),
        (xai_rs.Shap, lambda x: x[:, 0] * np.nan, {}, xai_rs.ModelOutputError, "finite"),
        (xai_rs.Shap, lambda x: None, {}, xai_rs.ModelOutputError, "NoneType"),
        (xai_rs.Shap, 3, {}, xai_rs.UnsupportedError, "int"),
        (xai_rs.Shap, LogisticRegression(), {}, xai_rs.UnsupportedError, "fitted"),
        (xai_rs.Shap, __file__, {}, xai_rs.FormatError, "file"),
        (xai_rs.Shap, probabilities, {"budget": 0}, xai_rs.SettingError, "budget"),
        (xai_rs.Shap, probabilities, {"target": "c"}, xai_rs.SettingError, "one of"),
        (xai_rs.Lime, probabilities, {"seed": -1}, xai_rs.SettingError, "seed"),
        (xai_rs.Lime, probabilities, {"kernel": "box"}, xai_rs.SettingError, "laplace"),
        (xai_rs.Lime, probabilities, {"ridge": np.nan}, xai_rs.SettingError, "ridge"),
        (xai_rs.Anchors, probabilities, {"precision": 2}, xai_rs.SettingError, "precision"),
    ],
)
def test_what_is_unclear_or_wrong_is_refused(method, model, settings, error, message, numbers):
    with pytest.raises(error, match=message):
        method(model, numbers[0], **settings)


def test_an_estimators_method_states_its_scale(numbers):
    x, score = numbers
    model = LogisticRegression().fit(x, np.where(score > 0, "up", "down"))
    given = [model, model.predict_proba, model.predict, model.decision_function]
    results = [xai_rs.Shap(each, x).explain(x[0]) for each in given]
    assert [r.scale for r in results] == ["probability", "probability", "label", "margin"]
    assert all(r.output_names == ["down", "up"] for r in results)
    assert_allclose(results[3].values[0, :, 1], model.coef_[0] * (x[0] - x.mean(axis=0)))


def test_anchors_follow_the_decision_and_not_the_likeliest_class(numbers):
    x, score = numbers
    model = FixedThresholdClassifier(LogisticRegression(), threshold=0.9).fit(x, score > 0)
    row = x[model.predict(x) != model.predict_proba(x).argmax(axis=1)][:1]
    assert list(xai_rs.Anchors(model, x).explain(row).labels) == ["False"]
