"""Names for a model's own classes."""

import lightgbm
import numpy as np
import pytest
import xai_rs
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression


@pytest.mark.parametrize("form", ["estimator", "booster", "forest", "called"])
def test_numbered_classes_can_be_named(form, numbers):
    x, score = numbers
    boosted = lightgbm.LGBMClassifier(n_estimators=10, verbose=-1, n_jobs=1).fit(x, score > 0)
    model = {
        "estimator": boosted,
        "booster": boosted.booster_,
        "forest": RandomForestClassifier(5, random_state=0).fit(x, np.where(score > 0, 1, -1)),
        "called": LogisticRegression().fit(x, np.where(score > 0, 7, 2)),
    }[form]
    names = ["low", "high"]
    plain, named = (xai_rs.Shap(model, x, classes=c).explain(x[:6]) for c in (None, names))
    assert named.output_names == names
    assert_array_equal(named.values, plain.values)
    anchors = xai_rs.Anchors(model, x, classes=names, budget=2000).explain(x[:6])
    assert list(anchors.labels == "high") == list(plain.predictions.argmax(axis=1) == 1)
    assert set(anchors.labels) == set(names)
    for wrong in (["low"], ["a", "a"], [1, 0], ["True", "False"], ["+1", "-1"]):
        with pytest.raises(xai_rs.SettingError, match="must give a name to each"):
            xai_rs.Shap(model, x, classes=wrong)


def test_classes_that_have_names_keep_them(numbers):
    x, score = numbers
    model = LogisticRegression().fit(x, np.where(score > 0, "high", "low"))
    with pytest.raises(xai_rs.SettingError, match="numbered classes"):
        xai_rs.Shap(model, x, classes=["low", "high"])
    assert xai_rs.Shap(model, x, classes=["high", "low"]).explain(x[0]).output_names[0] == "high"
    with pytest.raises(xai_rs.SettingError, match="the model's order"):
        xai_rs.Shap(model.predict_log_proba, x, output="margin", classes=["low", "high"])


def test_digits_are_named_in_the_order_of_their_numbers(numbers):
    x, _ = numbers
    model = LogisticRegression().fit(x, np.where(x[:, 0] > 0, "10", "2"))
    result = xai_rs.Shap(model, x, classes=["two", "ten"], target="ten").explain(x[:4])
    assert_allclose(result.predictions[:, 0], model.predict_proba(x[:4])[:, 0])
    assert model.classes_[0] == "10"


def test_a_files_classes_cannot_be_swapped(numbers, tmp_path):
    x, score = numbers
    model = lightgbm.LGBMClassifier(n_estimators=2, verbose=-1, n_jobs=1).fit(x, score > 0)
    model.booster_.save_model(tmp_path / "model.txt")
    with pytest.raises(xai_rs.SettingError, match="the model's order"):
        xai_rs.Shap(tmp_path / "model.txt", x, classes=[1, 0])
