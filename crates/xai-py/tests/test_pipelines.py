"""Pipelines are explained in their input columns, and equal enumeration through the real one.

Any warning of the package fails a test here, so a Pipeline that had to be called does too.
"""

import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xai_rs
import xgboost
from numpy.testing import assert_allclose, assert_array_equal
from shipped_cases import (
    LEVELS,
    NUMBERS,
    applicants,
    assert_enumerated,
    count_rows,
    new_applicants,
    preparation,
)
from sklearn import ensemble, linear_model, preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder

X, SCORE = applicants()
Y = np.where(SCORE > 0, "risky", "safe")
REFERENCE, ROWS = X[:25], new_applicants()


def booster():
    return xgboost.XGBClassifier(n_estimators=15, max_depth=4)


def margin_of(pipeline):
    if hasattr(pipeline, "decision_function"):
        return pipeline.decision_function
    return lambda rows: pipeline.predict(rows, output_margin=True)


def as_categories(frame):
    return frame.assign(
        purpose=pd.Categorical(frame.purpose.where(frame.purpose.isin(KNOWN)), KNOWN)
    )


KNOWN = ["car", "home", "study", "travel"]
CODES = {"handle_unknown": "use_encoded_value", "unknown_value": np.nan}
STEPS = {
    "scaled": lambda: [preparation()],
    "sparse": lambda: [preparation([preprocessing.MaxAbsScaler()], sparse_threshold=1.0)],
    "bins": lambda: [preparation([preprocessing.KBinsDiscretizer(4, strategy="uniform")])],
    "splines": lambda: [preparation([preprocessing.SplineTransformer()])],
    "quantiles": lambda: [preparation([preprocessing.QuantileTransformer(n_quantiles=20)])],
    "own step": lambda: [preparation([FunctionTransformer(lambda x: np.hstack([np.sin(x), -x]))])],
    "selection": lambda: [preparation(), "passthrough", SelectKBest(k=5)],
    "target encoder": lambda: [preparation(levels=preprocessing.TargetEncoder())],
    "frames": lambda: [
        preparation(levels=OneHotEncoder(handle_unknown="ignore", sparse_output=False)).set_output(
            transform="pandas"
        )
    ],
    "nested": lambda: [make_pipeline(preparation(), preprocessing.MinMaxScaler())],
}
LAST = {
    "xgboost": (booster, "tree-shap"),
    "logistic": (lambda: linear_model.LogisticRegression(max_iter=500), "linear-shap"),
}


@pytest.mark.parametrize("last", LAST)
@pytest.mark.parametrize("steps", STEPS)
def test_a_margin_is_exact_in_the_input_columns(steps, last):
    make, method = LAST[last]
    pipeline = make_pipeline(*STEPS[steps](), make()).fit(X, SCORE > 0)
    result = xai_rs.Shap(pipeline, REFERENCE, output="margin").explain(ROWS)
    assert (result.feature_names, set(result.methods)) == (list(X), {method})
    assert_enumerated(result, margin_of(pipeline), REFERENCE, ROWS)


@pytest.mark.parametrize(
    "steps, last",
    [
        ([preparation(sparse_threshold=1.0)], lightgbm.LGBMClassifier(n_estimators=9, verbose=-1)),
        ([FunctionTransformer(as_categories)], lightgbm.LGBMClassifier(n_estimators=9, verbose=-1)),
        ([FunctionTransformer(as_categories)], booster().set_params(enable_categorical=True)),
        (
            [
                ColumnTransformer(
                    [("codes", OrdinalEncoder(**CODES), LEVELS)], remainder="passthrough"
                )
            ],
            ensemble.HistGradientBoostingClassifier(max_iter=9, categorical_features=[0]),
        ),
        ([preparation()], ensemble.GradientBoostingClassifier(n_estimators=9)),
        (
            [preparation()],
            make_pipeline(preprocessing.MinMaxScaler(), linear_model.RidgeClassifier()),
        ),
    ],
)
@pytest.mark.parametrize("classes", [2, 3])
def test_other_last_steps(steps, last, classes):
    pipeline = make_pipeline(*steps, last).fit(X, np.digitize(SCORE, [0, 1][: classes - 1]))
    result = xai_rs.Shap(pipeline, REFERENCE, output="margin").explain(ROWS)
    assert set(result.methods) <= {"tree-shap", "linear-shap"}
    assert_enumerated(result, margin_of(pipeline), REFERENCE, ROWS)


@pytest.mark.parametrize(
    "last, method",
    [
        (booster(), "shap"),
        (linear_model.LogisticRegression(), "shap"),
        (ensemble.RandomForestClassifier(5), "tree-shap"),
        (GaussianNB(var_smoothing=0.1), "shap"),
    ],
)
def test_the_default_is_the_probability_and_the_steps_see_few_rows(last, method, monkeypatch):
    pipeline = make_pipeline(preparation(), last).fit(X, SCORE > 0)
    result = xai_rs.Shap(pipeline, REFERENCE).explain(ROWS)
    assert (result.scale, set(result.methods)) == ("probability", {method})
    assert_enumerated(result, pipeline.predict_proba, REFERENCE, ROWS)

    prepared = count_rows(monkeypatch, pipeline[0], "transform")
    result = xai_rs.Shap(pipeline, X).explain(applicants(10, seed=2)[0])
    assert sum(prepared) < 3000 and (method != "shap" or result.model_rows.sum() > 50_000)


def test_anchors_and_lime_give_what_calling_the_pipeline_gives(monkeypatch):
    pipeline = make_pipeline(preparation(), booster()).fit(X, SCORE > 0)
    called = xai_rs.Anchors(lambda rows: pipeline.predict(rows), X, classes=[0, 1]).explain(
        ROWS[:2]
    )
    fitted = xai_rs.Lime(lambda rows: pipeline.predict_proba(rows), X, fresh_samples=True)
    fitted = fitted.explain(ROWS[:2])
    prepared = count_rows(monkeypatch, pipeline[0], "transform")
    assert list(xai_rs.Anchors(pipeline, X).explain(ROWS[:2]).rules) == list(called.rules)
    native = xai_rs.Lime(pipeline, X, fresh_samples=True).explain(ROWS[:2])
    assert_allclose(native.values, fitted.values, atol=1e-6)
    assert sum(prepared) < 10_000 < called.model_rows.sum()
    # Gaussian samples fall between the values that the steps were asked about.
    xai_rs.Lime(pipeline, X, fresh_samples=True, sampling="gaussian").explain(ROWS[:1])


@pytest.mark.parametrize("steps", ["scaled", "splines", "own step"])
def test_many_new_values_go_the_right_way_even_unchecked(steps):
    """With 4 reference rows, nearly every threshold is first a guess."""
    pipeline = make_pipeline(*STEPS[steps](), booster()).fit(X, SCORE > 0)
    explainer, rows = xai_rs.Shap(pipeline, X[:4], output="margin"), applicants(300, seed=3)[0]
    expected = pipeline.predict(rows, output_margin=True)
    together = explainer.explain(rows, check=False)
    assert_allclose(together.predictions[:, 1], expected, atol=1e-5)
    for row in range(8):
        alone = explainer.explain(rows[row : row + 1], check=False)
        assert_allclose(alone.values[0], together.values[row], atol=1e-12)
        assert alone.to_records()[0]["fingerprint"] == together[row].to_records()[0]["fingerprint"]


def test_groups_arrays_and_path_dependent_values():
    x = X[NUMBERS].fillna(20).to_numpy()
    pipeline = make_pipeline(preprocessing.StandardScaler(), booster()).fit(x, SCORE > 0)
    prepared, groups = pipeline[0].transform(x), {"money": [0, 1]}
    for settings in ({"groups": groups}, {"method": "tree-path"}):
        ours = xai_rs.Shap(pipeline, x[:50], output="margin", **settings).explain(x[50:60])
        bare = xai_rs.Shap(pipeline[1], prepared[:50], **settings).explain(prepared[50:60])
        assert_allclose(ours.values, bare.values, atol=1e-12)

    pipeline = make_pipeline(preparation(), booster()).fit(X, SCORE > 0)
    with pytest.raises(xai_rs.UnsupportedError, match="never varies in the data"):
        xai_rs.Shap(pipeline, X[X.purpose == "car"], output="margin", method="tree-path")


def test_a_column_of_texts():
    words = np.random.default_rng(0).choice(["late", "paid", "early", "call", "moved"], (400, 3))
    frame = X[["age"]].assign(note=[" ".join(own) for own in words])
    steps = ColumnTransformer([("note", TfidfVectorizer(), "note")], remainder="passthrough")
    pipeline = make_pipeline(steps, linear_model.Ridge()).fit(frame, SCORE)
    result = xai_rs.Shap(pipeline, frame[:20]).explain(frame[20:30])
    assert_enumerated(result, pipeline.predict, frame[:20], frame[20:30])


def with_ratio(frame):
    return frame.assign(debt=frame.debt / frame.income)


def with_rare_flag(frame):
    is_rare = (frame.age == X.age.max()) & (frame.purpose == "study")
    return frame.assign(debt=frame.debt.mask(is_rare, 99.0))


@pytest.mark.parametrize(
    "steps, named",
    [
        ([("prepare", preparation()), ("squeeze", PCA(3))], r"'squeeze' \(PCA\)"),
        ([("prepare", preparation([PCA(2)]))], r"'prepare__numbers__pca' \(PCA\)"),
        ([("ratio", FunctionTransformer(with_ratio)), ("prepare", preparation())], "'ratio'"),
        ([("flag", FunctionTransformer(with_rare_flag)), ("prepare", preparation())], "'flag'"),
        ([("fill", ColumnTransformer([("near", KNNImputer(), NUMBERS)]))], "'fill__near'"),
    ],
)
def test_a_step_that_mixes_columns_is_called_and_named_once(steps, named):
    pipeline = Pipeline([*steps, ("model", linear_model.Ridge())]).fit(X, SCORE)
    reference = pd.concat([X[:20], X[X.age == X.age.max()], X[X.income.isna()][:3]])
    with pytest.warns(xai_rs.XaiWarning, match=named):
        explainer = xai_rs.Shap(pipeline, reference)
    assert_enumerated(explainer.explain(ROWS), pipeline.predict, reference, ROWS)


def test_a_step_that_mixes_columns_only_for_the_new_rows():
    pipeline = make_pipeline(KNNImputer(), linear_model.Ridge()).fit(X[NUMBERS], SCORE)
    reference, rows = X[NUMBERS].dropna()[:20], ROWS[NUMBERS]
    explainer = xai_rs.Shap(pipeline, reference)
    assert explainer.explain(reference[:1]).methods[0] == "linear-shap"
    with pytest.warns(xai_rs.XaiWarning, match="KNNImputer"):
        result = explainer.explain(rows, check=False)
    assert_enumerated(result, pipeline.predict, reference, rows)


def test_a_refit_and_a_pipeline_that_predicts_in_its_own_way():
    pipeline = make_pipeline(preparation(), linear_model.Ridge()).fit(X, SCORE)
    explainer = xai_rs.Shap(pipeline, REFERENCE)
    pipeline.fit(X[100:], -SCORE[100:])
    with pytest.warns(xai_rs.XaiWarning, match="refitted"):
        assert_enumerated(explainer.explain(X[:2]), pipeline.predict, REFERENCE, X[:2])
    # New values show that the steps have changed, and so the whole model is read again.
    assert_enumerated(explainer.explain(ROWS), pipeline.predict, REFERENCE, ROWS)

    class Clipping(Pipeline):
        def predict(self, rows):
            return super().predict(rows).clip(0, 1)

    clipping = Clipping(pipeline.steps)
    assert_enumerated(
        xai_rs.Shap(clipping, REFERENCE).explain(ROWS), clipping.predict, REFERENCE, ROWS
    )


def test_a_step_raises_its_own_error():
    steps = [preparation(levels=OneHotEncoder()), linear_model.Ridge()]
    explainer = xai_rs.Shap(make_pipeline(*steps).fit(X, SCORE), X)
    with pytest.raises(ValueError, match="unknown categories"):
        explainer.explain(ROWS)
    bare = make_pipeline(preprocessing.StandardScaler(), linear_model.Ridge())
    explainer = xai_rs.Shap(bare.fit(X[["debt"]], SCORE), X[["debt"]])
    with pytest.raises(ValueError, match="contains NaN"):
        explainer.explain(ROWS)


def test_pickles_threads_and_memory():
    pipeline = make_pipeline(SimpleImputer(), GaussianNB()).fit(X[[*NUMBERS, "owner"]], Y)
    explainer = xai_rs.Shap(pipeline, X[[*NUMBERS, "owner"]][:20])
    batches = [applicants(3, seed)[0] for seed in range(6)]
    alone = [explainer.explain(rows).values for rows in batches]
    with ThreadPoolExecutor(3) as pool:
        assert_array_equal(
            [result.values for result in pool.map(explainer.explain, batches)], alone
        )
    assert_array_equal(pickle.loads(pickle.dumps(explainer)).explain(batches[0]).values, alone[0])
    kept = weakref.ref(pipeline)
    del pipeline, explainer
    gc.collect()
    assert kept() is None


def test_a_slow_run_is_told_of_a_quicker_way_once():
    pipeline = make_pipeline(preparation(), booster()).fit(X, SCORE > 0)
    explainer = xai_rs.Shap(pipeline, REFERENCE)
    explainer.explain(X[:20])
    with pytest.warns(xai_rs.XaiWarning, match="output='margin' gives exact"):
        explainer.explain(X[:200])
    explainer.explain(X[:200])
    xai_rs.Shap(pipeline, REFERENCE, output="probability").explain(X[:200])
    with pytest.warns(xai_rs.XaiWarning, match="only runs the Pipeline"):
        xai_rs.Shap(lambda rows: pipeline.predict_proba(rows)[:, 1], REFERENCE).explain(X[:20])
