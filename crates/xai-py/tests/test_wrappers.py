"""Wrappers, linear models, rankers, outlier detectors and classifiers of several targets."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xai_rs
import xgboost
from numpy.testing import assert_allclose
from shipped_cases import applicants, assert_enumerated, count_rows, new_applicants, preparation
from sklearn import ensemble, linear_model, preprocessing, svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier, MultiOutputRegressor
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

X, SCORE = applicants()
REFERENCE, ROWS = X[:15], new_applicants()[:4]
# A table that needs no steps. Its `owner` is still a column of levels to us.
PLAIN = X.drop(columns="purpose").fillna(20.0)
OWN = PLAIN[:15], PLAIN[15:19]


def classes(count):
    return np.digitize(SCORE, [0, 1][: count - 1])


def xgb():
    return xgboost.XGBClassifier(n_estimators=8, max_depth=3)


def lgbm():
    return lightgbm.LGBMClassifier(n_estimators=8, verbose=-1)


def forest():
    return ensemble.RandomForestClassifier(5, max_depth=4, random_state=0)


def logistic():
    return linear_model.LogisticRegression(max_iter=1000)


def explained(model, reference, rows, monkeypatch, method="predict_proba", **settings):
    """A result, for which the model itself was asked about little more than the checks' rows."""
    with monkeypatch.context() as patch:
        counts = count_rows(patch, model, method)
        result = xai_rs.Shap(model, reference, **settings).explain(rows)
    # Each of the calls has at most 256 mixtures, and enumeration would take more.
    assert max(counts) <= 256 + len(reference)
    return result


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("method", ["sigmoid", "isotonic", "temperature"])
@pytest.mark.parametrize("inner", [xgb, lgbm, logistic])
def test_calibration_over_folds_of_a_pipeline(inner, method, count, monkeypatch):
    model = CalibratedClassifierCV(make_pipeline(preparation(), inner()), method=method, cv=2)
    model.fit(X, classes(count))
    result = explained(model, REFERENCE, ROWS[:3], monkeypatch)
    assert_enumerated(result, model.predict_proba, REFERENCE, ROWS[:3])


def frozen():
    return CalibratedClassifierCV(
        FrozenEstimator(make_pipeline(preparation(), xgb()).fit(X, classes(2)))
    )


def voting(*members, **settings):
    named = [(f"member {place}", member) for place, member in enumerate(members)]
    return make_pipeline(preparation(), ensemble.VotingClassifier(named, voting="soft", **settings))


@pytest.mark.parametrize(
    "make, count, method",
    [
        (frozen, 2, "shap"),
        (lambda: make_pipeline(preparation(), CalibratedClassifierCV(lgbm(), cv=2)), 2, "shap"),
        (lambda: voting(xgb(), "drop", logistic(), GaussianNB(), weights=[1, 5, 2, 1]), 3, "shap"),
        (
            lambda: voting(forest(), ensemble.ExtraTreesClassifier(3), weights=[3, 1]),
            2,
            "tree-shap",
        ),
        (lambda: make_pipeline(preparation(), OneVsRestClassifier(xgb())), 3, "shap"),
        (lambda: GridSearchCV(make_pipeline(preparation(), forest()), {}, cv=2), 3, "tree-shap"),
    ],
)
def test_wrapped_probabilities_and_labels(make, count, method, monkeypatch):
    model = make().fit(X, classes(count))
    result = explained(model, REFERENCE, ROWS, monkeypatch)
    assert set(result.methods) == {method}
    assert_enumerated(result, model.predict_proba, REFERENCE, ROWS)
    labels = xai_rs.Shap(model, X[:1], output="label").explain(X[:60]).predictions.argmax(axis=1)
    assert list(labels) == list(model.predict(X[:60]))


def test_a_search_has_the_margin_of_its_latest_best_model():
    search = GridSearchCV(xgb(), {"max_depth": [2, 3]}, cv=2).fit(PLAIN, classes(2))
    margin = lambda rows: search.best_estimator_.predict(rows, output_margin=True)
    assert xai_rs.Shap(search, OWN[0]).explain(OWN[1]).scale == "probability"
    explainer = xai_rs.Shap(search, OWN[0], output="margin")
    assert_enumerated(explainer.explain(OWN[1]), margin, *OWN)
    search.fit(PLAIN, 1 - classes(2))
    with pytest.warns(xai_rs.XaiWarning, match="refitted"):
        assert_enumerated(explainer.explain(OWN[1]), margin, *OWN)


@pytest.mark.parametrize(
    "inner", [xgboost.XGBRegressor(n_estimators=8, max_depth=3), linear_model.Ridge()]
)
@pytest.mark.parametrize(
    "settings, is_exact",
    [
        ({"transformer": preprocessing.MinMaxScaler()}, True),
        ({"func": np.log1p, "inverse_func": np.expm1}, False),
        ({"transformer": preprocessing.PowerTransformer()}, False),
    ],
)
def test_a_transformed_target(inner, settings, is_exact, monkeypatch):
    model = TransformedTargetRegressor(make_pipeline(preparation(), inner), **settings)
    model.fit(X, np.exp(np.tanh(SCORE)))
    result = explained(model, REFERENCE, ROWS, monkeypatch, "predict")
    assert (result.methods[0] != "shap") == is_exact
    assert_enumerated(result, model.predict, REFERENCE, ROWS)
    result = xai_rs.Shap(model, REFERENCE, output="margin").explain(ROWS)
    assert result.methods[0] != "shap" and result.output_names == ["value (margin)"]
    assert_enumerated(result, model.regressor_.predict, REFERENCE, ROWS)


def test_sums_of_trees_side_by_side_stay_exact():
    both = MultiOutputRegressor(lightgbm.LGBMRegressor(n_estimators=5, verbose=-1))
    both.fit(PLAIN, np.column_stack([SCORE, SCORE**2]))
    result = xai_rs.Shap(both, OWN[0], classes=["heat", "cool"]).explain(OWN[1])
    assert (result.output_names, result.methods[0]) == (["heat", "cool"], "tree-shap")
    assert_enumerated(result, both.predict, *OWN)
    apart = OneVsRestClassifier(ensemble.GradientBoostingClassifier(n_estimators=5))
    result = xai_rs.Shap(apart.fit(PLAIN, classes(3)), OWN[0], output="margin").explain(OWN[1])
    assert result.methods[0] == "tree-shap"
    assert_enumerated(result, apart.decision_function, *OWN)


@pytest.mark.parametrize(
    "model, target",
    [
        (linear_model.LinearRegression(), SCORE),
        (linear_model.Lasso(0.1), np.column_stack([SCORE, -SCORE])),
        (linear_model.HuberRegressor(max_iter=500), SCORE),
        (linear_model.TweedieRegressor(power=0), SCORE),
        (svm.SVR(kernel="linear", C=0.01), SCORE),
        (linear_model.PoissonRegressor(max_iter=500), np.exp(np.tanh(SCORE))),
        (linear_model.GammaRegressor(max_iter=500), np.exp(np.tanh(SCORE))),
        (logistic(), classes(2)),
        (logistic(), classes(3)),
        (linear_model.SGDClassifier(loss="log_loss", alpha=10, random_state=0), classes(3)),
        (linear_model.SGDClassifier(loss="modified_huber", alpha=10, random_state=0), classes(2)),
        (LinearDiscriminantAnalysis(), classes(3)),
        (svm.LinearSVC(), classes(3)),
    ],
)
def test_linear_models(model, target):
    model.fit(PLAIN, target)
    # The columns are in another order than the model's.
    reference, rows = (table.iloc[:, ::-1] for table in OWN)
    in_order = lambda predict: lambda rows: predict(rows[list(PLAIN)])
    if hasattr(model, "classes_"):
        line, output = model.decision_function, "margin"
    elif isinstance(model, linear_model.PoissonRegressor | linear_model.GammaRegressor):
        line, output = lambda rows: np.log(model.predict(rows)), "margin"
    else:
        line, output = model.predict, None
    result = xai_rs.Shap(model, reference, output=output).explain(rows)
    assert set(result.methods) == {"linear-shap"}
    assert_enumerated(result, in_order(line), reference, rows)
    assert_allclose(result.values.sum(axis=1) + result.base_values, result.predictions, atol=1e-9)
    last = result.output_names[-1]
    alone = xai_rs.Shap(model, reference, output=output, target=last).explain(rows)
    assert (
        alone.to_records()[0]["features"]
        == result.to_records()[len(result.output_names) - 1]["features"]
    )
    if hasattr(model, "predict_proba") or not hasattr(model, "classes_"):
        usual = getattr(model, "predict_proba", model.predict)
        assert_enumerated(
            xai_rs.Shap(model, reference).explain(rows), in_order(usual), reference, rows
        )


@pytest.mark.parametrize(
    "ranker", [xgboost.XGBRanker(n_estimators=5), lightgbm.LGBMRanker(n_estimators=5, verbose=-1)]
)
def test_rankers(ranker):
    ranker.fit(PLAIN, classes(3), group=[20] * 20)
    result = xai_rs.Shap(ranker, OWN[0]).explain(OWN[1])
    assert result.methods[0] == "tree-shap"
    assert_enumerated(result, ranker.predict, *OWN)


@pytest.mark.parametrize("features", [1.0, 0.5])
def test_an_isolation_forest(features):
    detector = ensemble.IsolationForest(n_estimators=10, max_features=features, random_state=0)
    model = make_pipeline(preparation(), detector).fit(X)
    result = xai_rs.Shap(model, REFERENCE).explain(ROWS)
    assert_enumerated(result, model.decision_function, REFERENCE, ROWS)
    lengths = xai_rs.Shap(model, REFERENCE, output="margin").explain(ROWS)
    # The usual length of a path among 256 rows, as the method's paper gives it.
    usual = 2 * (np.log(255) + np.euler_gamma) - 2 * 255 / 256
    assert lengths.methods[0] == "tree-shap"
    assert_enumerated(lengths, lambda r: -usual * np.log2(-model.score_samples(r)), REFERENCE, ROWS)
    rows = X.iloc[np.argsort(model.score_samples(X))[[0, -1]]]
    assert list(xai_rs.Anchors(model, X, budget=5000).explain(rows).labels) == ["-1", "1"]
    # A method keeps the one output that it had as a plain function.
    assert xai_rs.Shap(model.decision_function, REFERENCE).explain(ROWS).output_names == ["value"]


TAGS = np.column_stack([SCORE > 0, X.age > 40, X.debt > 3]).astype(int)


@pytest.mark.parametrize(
    "make",
    [xgb, forest, lambda: OneVsRestClassifier(logistic()), lambda: MultiOutputClassifier(lgbm())],
)
def test_several_labels(make):
    model = make_pipeline(preparation(), make()).fit(X, TAGS)

    def probabilities(rows):
        answer = model.predict_proba(rows)
        return (
            np.column_stack([own[:, 1] for own in answer]) if isinstance(answer, list) else answer
        )

    result = xai_rs.Shap(model, REFERENCE, output="probability", classes=list("abc")).explain(ROWS)
    assert result.output_names == list("abc")
    assert_enumerated(result, probabilities, REFERENCE, ROWS)
    with pytest.raises(xai_rs.UnsupportedError, match="several targets"):
        xai_rs.Anchors(model, X)


def test_several_targets_of_several_classes():
    model = forest().fit(PLAIN, np.column_stack([classes(2), classes(3)]))
    result = xai_rs.Shap(model, OWN[0]).explain(OWN[1])
    assert result.output_names == ["0", "1 = 0", "1 = 1", "1 = 2"]
    assert_enumerated(result, lambda rows: np.hstack(model.predict_proba(rows))[:, 1:], *OWN)


def test_probabilities_of_one_class_against_all():
    model = lgbm().set_params(objective="multiclassova", sigmoid=2.0).fit(PLAIN, classes(3))
    result = xai_rs.Shap(model, OWN[0], output="probability").explain(OWN[1])
    assert_enumerated(result, model.predict_proba, *OWN)
    assert_allclose(
        xai_rs.Lime(model, PLAIN).explain(OWN[1]).predictions, model.predict_proba(OWN[1])
    )


@pytest.mark.parametrize("make", [lgbm, lambda: xgb().set_params(enable_categorical=True)])
def test_an_array_of_codes_and_a_sparse_dtype(make):
    sizes = pd.Categorical.from_codes(classes(3), [30, 10, 20])
    frame = PLAIN[["debt"]].assign(size=sizes)
    model = make().fit(frame, (sizes.codes == 1) ^ (frame.debt > 3))
    codes = frame.assign(size=sizes.codes).to_numpy()
    expected = xai_rs.Shap(model, frame).explain(frame[:9])
    assert_allclose(xai_rs.Shap(model, codes).explain(codes[:9]).values, expected.values)
    sparse = frame.astype({"debt": pd.SparseDtype(float, 0.0)})
    assert_allclose(xai_rs.Shap(model, sparse).explain(sparse[:9]).values, expected.values)
