"""The native path, against the shap package and the libraries themselves."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
import shap
import xai_rs
import xgboost
from numpy.testing import assert_allclose
from scipy.special import logit
from sklearn import ensemble, tree

SMALL = {"n_estimators": 15, "max_depth": 4, "random_state": 0}
MODELS = {
    "xgboost": (xgboost.XGBClassifier, xgboost.XGBRegressor, SMALL),
    "lightgbm": (
        lightgbm.LGBMClassifier,
        lightgbm.LGBMRegressor,
        {**SMALL, "verbose": -1, "n_jobs": 1},
    ),
    "tree": (tree.DecisionTreeClassifier, tree.DecisionTreeRegressor, {"random_state": 0}),
    "forest": (ensemble.RandomForestClassifier, ensemble.RandomForestRegressor, SMALL),
    "extra": (ensemble.ExtraTreesClassifier, ensemble.ExtraTreesRegressor, SMALL),
    "boosting": (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor, SMALL),
    "histogram": (
        ensemble.HistGradientBoostingClassifier,
        ensemble.HistGradientBoostingRegressor,
        {"max_iter": 15, "max_depth": 4, "random_state": 0},
    ),
}
# shap does not read GradientBoostingClassifier with more than two classes.
CASES = [(name, n) for name in MODELS for n in (0, 2, 3) if (name, n) != ("boosting", 3)]


def fit(name, classes, x, score):
    classifier, regressor, settings = MODELS[name]
    if classes == 0:
        return regressor(**settings).fit(x, score)
    return classifier(**settings).fit(x, np.digitize(score, [0, 1][: classes - 1]))


def assert_adds_up(result, expected):
    assert_allclose(result.values.sum(axis=1) + result.base_values, result.predictions, atol=1e-9)
    assert_allclose(result.predictions[:, -1], expected, rtol=0, atol=1e-5)


@pytest.mark.parametrize("method", ["auto", "tree-path"])
@pytest.mark.parametrize(("name", "classes"), CASES)
def test_tree_shap_equals_the_shap_package(name, classes, method, numbers, record_property):
    x, score = numbers
    model = fit(name, classes, x, score)
    # shap rounds thresholds to 32 bits against reference data, so it misplaces a training row that
    # lies on one. These rows are new.
    data, rows = np.split(np.random.default_rng(1).normal(size=(80, 4)), [50])
    ours = xai_rs.Shap(model, data, method=method).explain(rows)
    theirs = shap.TreeExplainer(model, data if method == "auto" else None)(rows)

    assert set(ours.methods) == {"tree-shap" if method == "auto" else "tree-path"}
    assert ours.values.shape == (30, 4, max(classes, 1))
    outputs = slice(None) if theirs.values.ndim == 3 else -1
    record_property("gap", abs(ours.values[:, :, outputs] - theirs.values).max())
    assert_allclose(ours.values[:, :, outputs], theirs.values, rtol=0, atol=1e-5)
    bases = theirs.base_values
    if (name, classes, method) == ("xgboost", 3, "auto"):
        # shap 0.51 gets the bases of the later classes wrong here, so XGBoost itself is asked.
        bases = np.tile(model.predict(data, output_margin=True).mean(axis=0), (len(rows), 1))
    assert_allclose(ours.base_values[:, outputs], bases, rtol=0, atol=1e-5)
    assert not ours.std_errors.any()


@pytest.mark.parametrize("name", MODELS)
def test_read_trees_give_the_values_of_calling_the_model(name, numbers):
    x, score = numbers
    if name != "boosting":
        x[::7, 0] = np.nan
    model = fit(name, 3, x, score)
    read = xai_rs.Shap(model, x[:20]).explain(x[20:30])
    adapter = {
        "xgboost": lambda rows: model.predict(rows, output_margin=True),
        "lightgbm": lambda rows: model.predict(rows, raw_score=True),
    }.get(name, getattr(model, "decision_function", model.predict_proba))
    called = xai_rs.Shap(lambda rows: adapter(rows), x[:20], method="exact").explain(x[20:30])
    assert (read.methods[0], called.methods[0]) == ("tree-shap", "exact-shap")
    assert_allclose(read.values, called.values, rtol=0, atol=1e-5)


def test_values_within_a_32_bit_step_of_a_threshold_go_scikit_learns_way(numbers):
    x, score = numbers
    model = tree.DecisionTreeRegressor(random_state=0).fit(x[:, :1], score)
    edges = model.tree_.threshold[model.tree_.feature == 0]
    rows = (
        edges[:, None] + np.spacing(edges.astype("f4"))[:, None] * np.arange(-4, 5) / 4
    ).reshape(-1, 1)
    result = xai_rs.Shap(model, x[:, :1]).explain(rows)
    assert set(result.methods) == {"tree-shap"}
    assert_adds_up(result, model.predict(rows))


@pytest.mark.parametrize("form", ["estimator", "booster", "file"])
@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_categories_and_missing_values_in_any_column_order(library, form, loans, tmp_path):
    frame, approved = loans
    if library == "xgboost":
        model = xgboost.XGBClassifier(**SMALL, enable_categorical=True).fit(frame, approved)
        booster, margins = model.get_booster(), model.predict(frame, output_margin=True)
    else:
        model = lightgbm.LGBMClassifier(**SMALL, verbose=-1, n_jobs=1).fit(frame, approved)
        booster, margins = model.booster_, model.predict(frame, raw_score=True)
    booster.save_model(tmp_path / "model.json")
    given = {"estimator": model, "booster": booster, "file": tmp_path / "model.json"}[form]

    result = xai_rs.Shap(given, frame.iloc[:50, ::-1]).explain(frame)
    assert (result.scale, set(result.methods)) == ("margin", {"tree-shap"})
    assert result.feature_names == list(frame.columns[::-1])
    assert_adds_up(result, margins)
    labels = xai_rs.Anchors(given, frame).explain(frame[:3]).labels
    assert list(labels) == [str(label) for label in model.predict(frame[:3])]


def test_probabilities_are_explained_as_such_and_not_rescaled(numbers):
    x, score = numbers
    model = fit("xgboost", 2, x, score)
    ours = xai_rs.Shap(model, x[:20], output="probability").explain(x[20:25])
    theirs = shap.explainers.Exact(model.predict_proba, x[:20])(x[20:25])
    assert ours.scale == "probability"
    assert_allclose(ours.values, theirs.values, rtol=0, atol=1e-5)
    with pytest.raises(xai_rs.UnsupportedError, match="margin"):
        xai_rs.Shap(model, x, output="probability", method="tree-path")


def test_a_regression_with_a_link_is_explained_in_its_own_unit_by_default(numbers):
    x, score = numbers
    model = xgboost.XGBRegressor(**SMALL, objective="count:poisson").fit(x, abs(score))
    assert_adds_up(xai_rs.Shap(model, x[:20]).explain(x[:5]), model.predict(x[:5]))
    margins = xai_rs.Shap(model, x[:20], output="margin").explain(x[:5])
    assert margins.output_names == ["value (margin)"]
    assert_adds_up(margins, model.predict(x[:5], output_margin=True))


def test_early_stopping_follows_the_object_that_is_given(numbers):
    x, score = numbers
    model = xgboost.XGBRegressor(early_stopping_rounds=3, learning_rate=1)
    model.fit(x[:100], score[:100], eval_set=[(x[100:], score[100:])], verbose=False)
    all_rounds = model.get_booster().predict(xgboost.DMatrix(x))
    assert abs(all_rounds - model.predict(x)).max() > 1e-3
    assert_adds_up(xai_rs.Shap(model, x[:20]).explain(x), model.predict(x))
    assert_adds_up(xai_rs.Shap(model.get_booster(), x[:20]).explain(x), all_rounds)


@pytest.mark.parametrize("reference_has_it", [False, True])
def test_xgboosts_marker_of_missing_values_is_read(reference_has_it, numbers):
    x, score = numbers
    marked = x.copy()
    marked[score > 1, 3] = -999
    model = xgboost.XGBClassifier(**SMALL, missing=-999).fit(marked, score > 0)
    data, rows = (marked if reference_has_it else x)[:20], marked[score > 0.5][:10]

    read = xai_rs.Shap(model, data).explain(rows)
    margins = lambda batch: model.predict(batch, output_margin=True)
    called = xai_rs.Shap(margins, data, method="exact").explain(rows)
    assert set(read.methods) == {"tree-shap"}
    assert_allclose(read.values[:, :, 1:], called.values, rtol=0, atol=1e-5)


def test_trees_that_predict_otherwise_on_the_reference_rows_are_not_used(numbers):
    class Shifted(xgboost.XGBRegressor):
        def predict(self, rows):
            return super().predict(rows) + (rows[:, 3] > 1)

    x, score = numbers
    model = Shifted(**SMALL).fit(x, score)
    with pytest.warns(xai_rs.XaiWarning, match="reference rows"):
        result = xai_rs.Shap(model, x[:40]).explain(x[:3])
    assert set(result.methods) == {"shap"}
    assert_adds_up(result, model.predict(x[:3]))


def test_a_model_that_cannot_be_read_is_called(numbers):
    x, score = numbers
    model = lightgbm.LGBMRegressor(**SMALL, linear_tree=True, verbose=-1, n_jobs=1).fit(x, score)
    for given in (model, model.booster_):
        with pytest.warns(xai_rs.XaiWarning, match="linear"):
            result = xai_rs.Shap(given, x[:20]).explain(x[:5])
        assert_adds_up(result, model.predict(x[:5]))


def test_scikit_learn_trees_split_columns_that_are_categories_here(loans):
    frame, approved = loans
    frame = frame.drop(columns="housing")
    model = ensemble.RandomForestClassifier(**SMALL).fit(frame, approved)
    result = xai_rs.Shap(model, frame[:40], categorical=["age"]).explain(frame[35:50])
    assert set(result.methods) == {"tree-shap"}
    assert_adds_up(result, model.predict_proba(frame[35:50])[:, 1])


@pytest.mark.parametrize("stops_early", [False, True])
def test_a_lightgbm_forests_margin_is_the_mean_of_its_trees(stops_early, numbers):
    x, score = numbers
    forest = {"boosting_type": "rf", "subsample": 0.5, "subsample_freq": 1}
    model = lightgbm.LGBMClassifier(**forest, random_state=0, verbose=-1, n_jobs=1)
    stop = [lightgbm.early_stopping(2, verbose=False)] if stops_early else []
    model.fit(x[:200], score[:200] > 0, eval_X=x[200:], eval_y=score[200:] > 0, callbacks=stop)
    assert (0 < model.best_iteration_ < 100) == stops_early
    for given in (model, model.booster_):
        result = xai_rs.Shap(given, x[:20]).explain(x[:10])
        assert set(result.methods) == {"tree-shap"}
        assert_adds_up(result, logit(model.predict_proba(x[:10])[:, 1]))


@pytest.mark.parametrize("as_strings", [False, True])
def test_histogram_boostings_categorical_splits_are_read(as_strings, loans):
    frame, approved = loans
    # There are more towns than the 32 that one word of a split's bit set holds.
    town = np.random.default_rng(1).integers(0, 45, len(frame) * 10)
    frame = pd.concat([frame] * 10, ignore_index=True).assign(town=town.astype(str))
    frame.loc[::7, "town"] = None
    labels = np.tile(approved, 10) + (town % 3 == 0)
    frame = frame.astype({"town": "category"})
    model = ensemble.HistGradientBoostingClassifier(max_iter=15, random_state=0).fit(frame, labels)
    frame = frame.astype({"town": object}) if as_strings else frame
    data, rows = frame.iloc[:30, ::-1], frame[30:50].assign(town=["new", *frame["town"][31:50]])
    if not as_strings:
        data = data.assign(town=data["town"].cat.add_categories("new"))

    read = xai_rs.Shap(model, data).explain(rows)
    margins = lambda batch: model.decision_function(batch[frame.columns])
    called = xai_rs.Shap(margins, data, method="exact").explain(rows)
    assert set(read.methods) == {"tree-shap"}
    assert abs(read.values[:, 0]).max() > 0.5
    assert_allclose(read.values, called.values, rtol=0, atol=1e-9)


def test_histogram_boostings_codes_must_be_declared_to_be_read(numbers):
    x, score = numbers
    x[:, 1] = np.digitize(x[:, 1], [-1, 0, 1]) * 10
    model = ensemble.HistGradientBoostingRegressor(max_iter=15, categorical_features=[1])
    model.fit(x, score + (x[:, 1] == 10))
    read = xai_rs.Shap(model, x[:20], categorical=[1]).explain(x[20:30])
    with pytest.warns(xai_rs.XaiWarning, match="'x1' as categories"):
        called = xai_rs.Shap(model, x[:20]).explain(x[20:30])
    assert set(read.methods) == {"tree-shap"}
    assert_allclose(read.values, called.values, rtol=0, atol=1e-9)
