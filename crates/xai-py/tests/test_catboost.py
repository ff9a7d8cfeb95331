"""CatBoost models, as objects and as files, against enumeration through the library."""

import json
import pickle
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
import xai_rs
from catboost import (
    CatBoost,
    CatBoostClassifier,
    CatBoostRanker,
    CatBoostRegressor,
    Pool,
    sum_models,
)
from numpy.testing import assert_allclose, assert_array_equal
from shipped_cases import assert_enumerated, count_rows, enumerated
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

pytestmark = pytest.mark.filterwarnings("error:the model is called")

CATEGORIES = ["purpose", "branch", "owner"]
QUIET = {"verbose": 0, "thread_count": 1, "allow_writing_files": False}
# By default a short run makes no combination, and large tables of counts are penalised.
COMBINED = {"max_ctr_complexity": 3, "model_size_reg": 0}
# These are the only statistics of a model of several targets that its JSON can hold.
COUNTED = {"simple_ctr": ["Counter"], "combinations_ctr": ["Counter"]}


def applicants(count=400, seed=0):
    """A frame whose categories are words, integers and truth values, and a score that combines them."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "purpose": rng.choice(["car", " home", "étude", "travel"], count),
            "income": rng.lognormal(3, 0.5, count),
            "branch": rng.choice([30, -4, 7, 1, 12], count),
            "owner": rng.random(count) < 0.4,
            "age": rng.integers(18, 80, count),
        }
    )
    length = frame.purpose.str.len() + frame.purpose.str.contains("é") * 2
    score = 2 * np.sin(length * frame.branch) + np.cos(length * (frame.age > 40)) + frame.owner
    score += np.log(frame.income) + rng.normal(0, 0.3, count)
    frame.loc[rng.random(count) < 0.1, "income"] = np.nan
    return frame, (score - score.median()).to_numpy()


X, SCORE = applicants()
REFERENCE = X[:25]
# They have a gap, levels that nobody has seen, and one that differs from a known one by its padding.
ROWS = applicants(5, seed=1)[0].assign(
    purpose=["car", "boat", "home", " home", "travel"],
    branch=[7, 30, -4, 99, 1],
    income=[np.nan, 20.0, 1e39, 3.0, 45.0],
)
TARGETS = {
    "two": np.where(SCORE > 0, "bad", "good"),
    "share": 1 / (1 + np.exp(-SCORE)),
    "three": np.array([7, 1, 4])[np.digitize(SCORE, [-1, 1])],
    "flags": np.column_stack([SCORE > 0, abs(SCORE) > 1]).astype(int),
    "real": SCORE,
    "positive": np.exp(SCORE / 3),
    "pair": np.column_stack([SCORE, abs(SCORE)]),
}


def make(kind=CatBoostClassifier, categories=CATEGORIES, **settings):
    settings = {"iterations": 12, "depth": 4, "learning_rate": 0.5} | QUIET | settings
    settings["cat_features"] = list(categories)
    return CatBoost(settings) if kind is CatBoost else kind(**settings)


@cache
def classifier():
    return make(**COMBINED).fit(X, TARGETS["two"])


def raw(model):
    return partial(CatBoost.predict, model, prediction_type="RawFormulaVal")


def saved(model, folder):
    model.save_model(str(folder / "model.json"), format="json")
    return folder / "model.json"


def has_combinations(model, folder):
    statistics = json.loads(saved(model, folder).read_bytes())["features_info"].get("ctrs", [])
    return any(len(statistic["elements"]) > 1 for statistic in statistics)


CASES = {
    "binary": (CatBoostClassifier, "two", {}),
    "cross-entropy": (CatBoostClassifier, "share", {"loss_function": "CrossEntropy"}),
    "classes": (CatBoostClassifier, "three", {}),
    "one-against-all": (CatBoostClassifier, "three", {"loss_function": "MultiClassOneVsAll"}),
    "several-labels": (CatBoostClassifier, "flags", {"loss_function": "MultiLogloss", **COUNTED}),
    "regression": (CatBoostRegressor, "real", {"nan_mode": "Max"}),
    "deep": (CatBoostRegressor, "real", {"depth": 9, "iterations": 3}),
    "poisson": (CatBoostRegressor, "positive", {"loss_function": "Poisson"}),
    "several-targets": (CatBoostRegressor, "pair", {"loss_function": "MultiRMSE", **COUNTED}),
    "generic": (CatBoost, "two", {"loss_function": "Logloss"}),
    "generic-tweedie": (CatBoost, "positive", {"loss_function": "Tweedie:variance_power=1.5"}),
    "generic-labels": (CatBoost, "flags", {"loss_function": "MultiLogloss", **COUNTED}),
    "ranker": (CatBoostRanker, "share", {"loss_function": "QueryRMSE", "one_hot_max_size": 2}),
}


def fitted(case, **more):
    kind, target, settings = CASES[case]
    groups = {"group_id": np.arange(len(X)) // 10} if kind is CatBoostRanker else {}
    return make(kind, **settings | more).fit(X, TARGETS[target], **groups)


@pytest.mark.parametrize("is_combined", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_margins_are_those_of_enumeration(case, is_combined, tmp_path):
    model = fitted(case, **COMBINED if is_combined else {})
    assert has_combinations(model, tmp_path) == is_combined
    result = xai_rs.Shap(model, REFERENCE, output="margin").explain(ROWS)
    assert set(result.methods) == {"tree-shap"}
    assert_enumerated(result, raw(model), REFERENCE, ROWS)


@pytest.mark.parametrize(
    "settings",
    [
        {"grow_policy": "Depthwise"},
        {"grow_policy": "Lossguide"},
        {"one_hot_max_size": 4, **COMBINED},
    ],
    ids=str,
)
def test_other_trees_and_splits(settings):
    model = fitted("classes", **settings)
    result = xai_rs.Shap(model, REFERENCE).explain(ROWS)
    assert (result.scale, list(result.output_names)) == ("margin", ["1", "4", "7"])
    assert_enumerated(result, raw(model), REFERENCE, ROWS)


@pytest.mark.parametrize(
    ("case", "output", "prediction_type"),
    [
        ("binary", "probability", "Probability"),
        ("classes", "probability", "Probability"),
        ("one-against-all", "probability", "Probability"),
        ("several-labels", "probability", "Probability"),
        ("generic", "probability", "Probability"),
        ("generic-labels", "probability", "Probability"),
        ("poisson", None, "Exponent"),
        ("generic-tweedie", None, "Exponent"),
        ("ranker", None, "RawFormulaVal"),
    ],
)
def test_probabilities_and_values_are_the_librarys(case, output, prediction_type):
    model = fitted(case, **COMBINED)
    result = xai_rs.Shap(model, REFERENCE, output=output).explain(ROWS)
    predict = partial(CatBoost.predict, model, prediction_type=prediction_type)
    assert_enumerated(result, predict, REFERENCE, ROWS)


def test_sampled_probabilities_have_honest_error_bars():
    model, rows = classifier(), applicants(40, seed=2)[0]
    result = xai_rs.Shap(
        model, X[:100], output="probability", method="sampling", budget=1500
    ).explain(rows)
    errors = abs(result.values - enumerated(model.predict_proba, X[:100], rows))
    margins = [
        feature["margin_of_error"] for own in result.to_records() for feature in own["features"]
    ]
    assert result.std_errors.all()
    assert (errors.transpose(0, 2, 1).ravel() <= margins).mean() > 0.9


def test_a_bound_method_is_a_plain_function_and_leads_to_the_model():
    model = classifier()
    explainer = xai_rs.Shap(model.predict_proba, REFERENCE)
    result = explainer.explain(ROWS)
    assert_enumerated(result, model.predict_proba, REFERENCE, ROWS)
    wrapped = xai_rs.Shap(lambda rows: model.predict_proba(rows), REFERENCE).explain(ROWS)
    assert result.to_frame().equals(wrapped.to_frame())
    with pytest.warns(xai_rs.XaiWarning, match="CatBoostClassifier, give that itself"):
        explainer.explain(REFERENCE.iloc[[0] * 20])


def test_probabilities_are_computed_without_calling_the_model(monkeypatch):
    model = classifier()
    explainer = xai_rs.Shap(model, X, output="probability")
    counts = count_rows(monkeypatch, model, "predict_proba")
    explainer.explain(X[:10])
    assert 0 < sum(counts) < 500


def test_a_file_gives_the_objects_values(tmp_path):
    model, rows = classifier(), ROWS.drop(index=2)
    with pytest.warns(UserWarning) as notes:
        result = xai_rs.Shap(saved(model, tmp_path), REFERENCE[X.columns[::-1]]).explain(rows)
    assert any('never saw "boat"' in str(note.message) for note in notes)
    assert_allclose(result.values[:, ::-1, 1:], enumerated(raw(model), REFERENCE, rows), atol=1e-9)

    model.save_model(str(tmp_path / "model.cbm"))
    with pytest.raises(xai_rs.UnsupportedError, match='format="json"'):
        xai_rs.Shap(tmp_path / "model.cbm", REFERENCE)


def test_arrays_and_pandas_categories():
    table = X.to_numpy(dtype=object)
    model = make(categories=[0, 2, 3], **COMBINED).fit(table, TARGETS["two"])
    result = xai_rs.Shap(model, table[:25]).explain(ROWS.to_numpy(dtype=object))
    assert_enumerated(result, lambda rows: raw(model)(rows.to_numpy(dtype=object)), REFERENCE, ROWS)

    frame = X.astype(dict.fromkeys(CATEGORIES, "category"))
    model = make(**COMBINED).fit(frame, TARGETS["two"])
    assert_enumerated(
        xai_rs.Shap(model, frame[:25]).explain(frame[-3:]), raw(model), frame[:25], frame[-3:]
    )


def test_path_dependent_values_are_catboosts_own_where_there_is_no_combination():
    model = fitted("binary")
    result = xai_rs.Shap(model, REFERENCE, method="tree-path").explain(ROWS)
    own = model.get_feature_importance(Pool(ROWS, cat_features=CATEGORIES), type="ShapValues")
    assert_allclose(result.values[:, :, 1], own[:, :-1], atol=1e-5)
    with pytest.raises(xai_rs.UnsupportedError, match="combinations"):
        xai_rs.Shap(classifier(), REFERENCE, method="tree-path")


@pytest.mark.parametrize("as_file", [False, True])
@pytest.mark.filterwarnings("ignore:column")
def test_a_stored_threshold_decides(as_file, tmp_path):
    model = make(iterations=3, **COMBINED).fit(X, TARGETS["two"])
    model.set_probability_threshold(0.2)
    rows = X[(model.predict_proba(X)[:, 1] > 0.2) & (model.predict_proba(X)[:, 1] < 0.5)][:2]
    assert list(model.predict(rows)) == ["good", "good"]
    given = saved(model, tmp_path) if as_file else model
    assert list(xai_rs.Anchors(given, X).explain(rows).labels) == ["good", "good"]
    assert set(xai_rs.Shap(given, X).explain(rows).to_frame()["decision"]) == {"good"}


def test_the_last_step_of_a_pipeline_has_exact_margins_in_the_input_columns(tmp_path):
    imputer = SimpleImputer(add_indicator=True)
    steps = ColumnTransformer([("gaps", imputer, ["income", "age"])], remainder="passthrough")
    pipeline = make_pipeline(steps, make(categories=[3, 4, 5], **COMBINED)).fit(X, TARGETS["two"])
    assert has_combinations(pipeline[-1], tmp_path)

    def margins(rows):
        return raw(pipeline[-1])(pipeline[0].transform(rows))

    explainer = xai_rs.Shap(pipeline, REFERENCE, output="margin")
    assert_enumerated(explainer.explain(ROWS), margins, REFERENCE, ROWS)
    assert_enumerated(
        xai_rs.Shap(pipeline, REFERENCE).explain(ROWS), pipeline.predict_proba, REFERENCE, ROWS
    )

    groups = {"person": ["age", "purpose"]}
    grouped = partial(xai_rs.Shap, pipeline, REFERENCE, output="margin", groups=groups)
    read, expected = grouped().explain(ROWS), grouped(method="exact").explain(ROWS)
    assert set(read.methods) == {"tree-shap"}
    assert_allclose(read.values, expected.values, atol=1e-9)
    assert (
        read.to_records()[0]["fingerprint"]["reference"]
        == expected.to_records()[0]["fingerprint"]["reference"]
    )


def test_a_calibrated_model_is_read_though_a_category_is_numbered():
    model = CalibratedClassifierCV(FrozenEstimator(classifier())).fit(X, TARGETS["two"])
    assert_enumerated(
        xai_rs.Shap(model, REFERENCE).explain(ROWS), model.predict_proba, REFERENCE, ROWS
    )


def test_an_explainer_pickles_and_notices_a_refit():
    model = make(**COMBINED).fit(X, TARGETS["two"])
    explainer = xai_rs.Shap(model, REFERENCE)
    before = explainer.explain(ROWS).values
    assert_array_equal(pickle.loads(pickle.dumps(explainer)).explain(ROWS).values, before)
    model.fit(X, TARGETS["two"][::-1])
    with pytest.warns(UserWarning, match="the model is called"):
        assert_enumerated(explainer.explain(X[:2]), raw(model), REFERENCE, X[:2])


def with_text():
    words = {"dictionaries": [{"dictionary_id": "words", "occurrence_lower_bound": "1"}]}
    model = make(
        categories=CATEGORIES[1:], text_features=["purpose"], feature_calcers=["BoW"], **words
    )
    return model.fit(X, TARGETS["two"])


def summed():
    halves = [make().fit(X[half::2], TARGETS["two"][half::2]) for half in (0, 1)]
    return sum_models(halves, ctr_merge_policy="KeepAllTables")


def cut_twice():
    kinds = ["Borders:TargetBorderCount=1", "Borders:TargetBorderCount=3"]
    return make(CatBoostRegressor, simple_ctr=kinds).fit(X, SCORE)


def several_labels():
    return make(loss_function="MultiLogloss").fit(X, TARGETS["flags"])


def uncertain():
    return make(CatBoostRegressor, loss_function="RMSEWithUncertainty").fit(X, SCORE)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (with_text, "text features"),
        (summed, "a sum of models"),
        (cut_twice, "cut the target differently"),
        (several_labels, "several targets"),
        (uncertain, "RMSEWithUncertainty"),
    ],
)
def test_what_cannot_be_read_is_called_and_named(build, cause):
    model = build()
    with pytest.warns(UserWarning, match=f"the model is called.*{cause}"):
        result = xai_rs.Shap(model, REFERENCE, output="margin").explain(ROWS)
    assert_enumerated(result, raw(model), REFERENCE, ROWS)


def test_a_class_without_training_rows_keeps_its_place():
    model = make(classes_count=8, loss_function="MultiClass").fit(X, TARGETS["three"])
    result = xai_rs.Shap(model, REFERENCE).explain(ROWS)
    assert_enumerated(result, model.predict_proba, REFERENCE, ROWS)


class OwnLoss:
    def calc_ders_range(self, margins, targets, weights):
        # CatBoost compiles only a method that never uses `self`, which would take seconds.
        return [self.derivatives(*pair) for pair in zip(margins, targets, strict=True)]

    def derivatives(self, margin, target):
        return target - 1 / (1 + np.exp(-margin)), -0.25


@pytest.mark.filterwarnings("ignore:Can't optimi?ze method")
@pytest.mark.parametrize(
    ("kind", "metric"), [(CatBoostClassifier, "Logloss"), (CatBoostRegressor, "RMSE")]
)
def test_a_loss_of_the_users_own(kind, metric):
    model = make(kind, loss_function=OwnLoss(), eval_metric=metric, iterations=3).fit(X, SCORE > 0)
    assert_enumerated(xai_rs.Shap(model, REFERENCE).explain(ROWS), raw(model), REFERENCE, ROWS)


def test_a_model_that_is_not_fitted_is_refused():
    with pytest.raises(xai_rs.UnsupportedError, match="not fitted"):
        xai_rs.Shap(make(), REFERENCE)


def test_weights_equal_repeated_rows_behind_a_pipelines_steps(tmp_path):
    steps = ColumnTransformer(
        [("gaps", SimpleImputer(), ["income", "age"])], remainder="passthrough"
    )
    pipeline = make_pipeline(steps, make(categories=[2, 3, 4], **COMBINED)).fit(X, TARGETS["two"])
    assert has_combinations(pipeline[-1], tmp_path)
    weights = np.arange(len(REFERENCE)) % 4
    repeated = REFERENCE.iloc[np.repeat(np.arange(len(REFERENCE)), weights)]
    found = xai_rs.Shap(pipeline, REFERENCE, output="margin", weights=weights).explain(ROWS)
    expected = xai_rs.Shap(pipeline, repeated, output="margin").explain(ROWS)
    assert set(found.methods) == {"tree-shap"}
    assert_allclose(found.values, expected.values, atol=1e-12)
    assert_allclose(found.base_values, expected.base_values, atol=1e-12)


def test_a_last_column_that_no_tree_asks_about_may_be_left_out():
    rows = np.random.default_rng(0).normal(size=(50, 3)) * [1, 1, 0]
    model = CatBoostRegressor(iterations=5, verbose=0, allow_writing_files=False)
    model.fit(rows, rows[:, 0] * rows[:, 1])
    whole = xai_rs.Shap(model, rows).explain(rows[:3])
    with pytest.warns(xai_rs.XaiWarning, match="the model is called"):
        fewer = xai_rs.Shap(model, rows[:, :2]).explain(rows[:3, :2])
    assert_allclose(fewer.values, whole.values[:, :2], atol=1e-9)
