"""A model that has changed, is random, or gets other input than the user would give it."""

import pickle

import numpy as np
import pandas as pd
import pytest
import xai_rs
import xgboost
from numpy.testing import assert_allclose
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

METHODS = [xai_rs.Shap, xai_rs.Lime, xai_rs.Anchors, xai_rs.Counterfactuals]


@pytest.mark.parametrize("method", METHODS)
def test_a_refitted_model_is_refused_unless_the_check_is_off(method, numbers):
    x, _ = numbers
    model = GaussianNB().fit(x, x[:, 0] > 0)
    explainer = method(model, x)
    model.fit(x, x[:, 1] > 0)
    with pytest.raises(xai_rs.ModelOutputError, match="build a new explainer"):
        explainer.explain(x[0])
    assert len(explainer.explain(x[0], check=False)) == 1


def test_refitted_trees_are_never_explained_as_the_old_ones(numbers):
    x, _ = numbers
    model = RandomForestRegressor(3, max_depth=3, random_state=0).fit(x, x[:, 0] > 0)
    explainer, row = xai_rs.Shap(model, x[:20]), np.array([2.0, 2.0, 0, 0])
    before = model.predict([row])
    model.fit(x, x[:, 1] > 0)
    assert model.predict([row]) == before
    with pytest.warns(xai_rs.XaiWarning, match="refitted"):
        result = explainer.explain(row)
    assert_allclose(result.values, xai_rs.Shap(model, x[:20]).explain(row).values, atol=1e-12)


def test_a_model_refitted_to_other_classes_is_not_given_the_old_names(numbers):
    x, score = numbers
    model = RandomForestClassifier(3, random_state=0).fit(x, np.where(score > 0, "a", "b"))
    explainer = xai_rs.Shap(model, x[:20])
    model.fit(x, np.where(score > 0, "c", "b"))
    with pytest.raises(xai_rs.ModelOutputError, match="classes or columns have changed"):
        pickle.loads(pickle.dumps(explainer)).explain(x[0])


def test_trees_are_checked_on_mixed_rows_too(numbers):
    class Overridden(xgboost.XGBRegressor):
        """Differs from its trees only for a pair of values that no real row has."""

        def predict(self, rows, **options):
            return super().predict(rows, **options) + (rows[:, 0] == -999) * (rows[:, 1] < 9)

    x, score = numbers
    model, row = Overridden(n_estimators=3).fit(x, score), [-999.0, 10, 0, 0]
    with pytest.warns(xai_rs.XaiWarning, match="mixed"):
        result = xai_rs.Shap(model, x[:20]).explain(row)
    called = xai_rs.Shap(lambda rows: model.predict(rows), x[:20], method="exact").explain(row)
    assert_allclose(result.values, called.values, atol=1e-6)


@pytest.mark.parametrize("method", METHODS[:3])
@pytest.mark.parametrize("kind", ["table", "text", "image"])
def test_a_random_model_gets_no_error_bar_and_no_certificate(method, kind, numbers):
    random = np.random.default_rng(0)
    image = np.repeat(np.array([[0, 255]], dtype="u1"), 4, axis=1).repeat(8, axis=0)
    data, given, signal = {
        "table": (numbers[0], np.ones(4), lambda rows: rows[:, 0] > 0),
        "text": (xai_rs.Text(), "a good film", lambda texts: ["good" in text for text in texts]),
        "image": (
            xai_rs.Image(segments=image // 255, colour=(9, 9, 9)),
            image,
            lambda b: b[:, 0, 7] > 99,
        ),
    }[kind]

    def model(batch):
        second = 0.1 + 0.7 * np.array(signal(batch)) + 0.1 * (random.random(len(batch)) < 0.5)
        return np.column_stack([1 - second, second])

    result = method(model, data).explain(given)
    assert result.has_warning("random_model").all()
    assert all(record["stop"] != "exact" for record in result.to_records())
    if method is xai_rs.Anchors:
        assert list(result.status) == ["accepted"]
    else:
        assert np.isnan(result.std_errors).all()
    assert "differed by up to" in repr(result)


def test_a_random_model_of_texts_is_asked_again_for_each_sample():
    random, asked = np.random.default_rng(0), []

    def model(texts):
        asked.extend(texts)
        return random.random(len(texts))

    xai_rs.Lime(model, xai_rs.Text(), samples=1000).explain("a good film")
    assert len(asked) > 1200


class NamesInside(RegressorMixin, BaseEstimator):
    """A wrapper that does not say that its part needs a frame."""

    def fit(self, frame, target):
        self.n_features_in_ = frame.shape[1]
        return self

    def predict(self, rows):
        return rows["income"].to_numpy() if hasattr(rows, "columns") else rows[:, 0]


def test_a_model_that_shows_no_names_gets_the_frame_unless_it_needs_an_array(numbers):
    x, score = numbers
    frame = pd.DataFrame(x[:20, :2], columns=["noise", "income"])
    result = xai_rs.Shap(NamesInside().fit(frame, None), frame).explain(frame)
    assert_allclose(result.predictions[:, 0], frame["income"])

    plain = LinearRegression().fit(x[:, :2], score)
    indexing = make_pipeline(FunctionTransformer(lambda a: a[:, :1]), LinearRegression())
    for model in (plain, indexing.fit(x[:, :2], score)):
        result = xai_rs.Shap(model, frame).explain(frame)
        assert_allclose(result.predictions[:, 0], model.predict(x[:20, :2]))


def test_results_of_two_models_are_not_pooled(numbers):
    x, _ = numbers
    results = [xai_rs.Lime(lambda rows, c=c: rows[:, c], x).explain(x[:3]) for c in (0, 0, 1)]
    assert xai_rs.submodular_pick(results[:2], 1).rows
    with pytest.raises(xai_rs.UnsupportedError, match="another model"):
        xai_rs.submodular_pick(results, 1)


def test_new_names_for_the_same_classes_are_noticed_at_the_next_call(numbers):
    x, score = numbers
    model = LogisticRegression().fit(x, (score > 0) * 1)
    explainer = xai_rs.Shap(model, x[:20])
    model.fit(x, (score > 0) + 1)
    with pytest.raises(xai_rs.ModelOutputError, match="classes or columns have changed"):
        explainer.explain(x[0])


@pytest.mark.parametrize("reference_rows", [3, 20, 100])
def test_a_model_that_rounds_by_its_batch_is_neither_changed_nor_random(reference_rows, numbers):
    x, score = (part.astype("f4") for part in numbers)
    model = KernelRidge(1e-3, kernel="rbf", gamma=0.01).fit(x, score)
    explainer = xai_rs.Shap(model, x[:reference_rows])
    for count in (1, 2, 7):
        assert not explainer.explain(x[-count:]).has_warning("random_model").any()


def test_anchors_explains_an_estimators_own_label_whichever_method_is_given(numbers):
    x, score = numbers
    model = FixedThresholdClassifier(LogisticRegression(), threshold=0.8).fit(x, score > 0)
    rows = x[model.predict(x) != (model.predict_proba(x)[:, 1] > 0.5)][:2]
    assert list(xai_rs.Anchors(model.predict_proba, x).explain(rows).labels) == ["False"] * 2


def test_a_column_that_is_empty_in_every_row_is_warned_of(numbers):
    x, _ = numbers
    x[::10, 1] = np.nan
    explainer, rows = xai_rs.Shap(lambda rows: np.nansum(rows, axis=1), x[:30]), x[:20].copy()
    explainer.explain(rows)
    rows[:, 1] = np.nan
    with pytest.warns(xai_rs.XaiWarning, match="x1 is missing in every row"):
        explainer.explain(rows)
