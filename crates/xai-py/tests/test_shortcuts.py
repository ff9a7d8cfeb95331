"""Arrays of floats, single rows and single outputs have quick paths, which change no answer."""

import multiprocessing
import pickle
import sys

import numpy as np
import pandas as pd
import pytest
import xai_rs
import xgboost
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import RandomForestClassifier
from xai_rs._columns import read_column


def random_case(seed):
    """A booster of two or three classes, and rows with missing values."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(200, 1 + seed % 6))
    classes = 2 + seed % 2
    y = np.digitize(x.sum(axis=1), [0, 1][: classes - 1])
    x[random.random(x.shape) < 0.1] = np.nan
    settings = {"objective": "binary:logistic"}
    if classes == 3:
        settings = {"objective": "multi:softprob", "num_class": 3}
    return xgboost.train(settings, xgboost.DMatrix(x, y), num_boost_round=5), x


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("seed", range(6))
def test_a_model_gets_the_same_cells_from_an_array_as_from_a_frame(seed, dtype):
    _, x = random_case(seed)
    seen = {}
    for form in (np.asfortranarray, pd.DataFrame):
        batches = seen[form] = []

        def model(rows, batches=batches):
            batches.append(np.array(rows))
            return np.nansum(batches[-1], axis=1)

        xai_rs.Shap(model, form(x[:5].astype(dtype))).explain(form(x[5:8]))
    for whole, by_column in zip(*seen.values(), strict=True):
        assert whole.dtype == by_column.dtype == dtype
        assert_array_equal(whole, by_column)


@pytest.mark.parametrize("method", ["auto", "tree-path"])
@pytest.mark.parametrize("seed", range(6))
def test_one_row_and_one_output_are_parts_of_the_whole(seed, method):
    booster, x = random_case(seed)
    whole = xai_rs.Shap(booster, x, method=method).explain(x)
    gathered = whole[:]
    for name in ("values", "std_errors", "base_values", "predictions"):
        assert_array_equal(getattr(whole, name), getattr(gathered, name))
        assert not getattr(whole, name).flags.writeable
    margins = booster.predict(xgboost.DMatrix(x), output_margin=True).reshape(len(x), -1)
    assert_allclose(whole.predictions[:, -1], margins[:, -1], atol=1e-5)

    for position, target in enumerate(whole.output_names):
        alone = xai_rs.Shap(booster, x, method=method, target=target).explain(x[7])
        assert alone.output_names == [target]
        for name in ("values", "base_values", "predictions"):
            assert_array_equal(getattr(alone, name)[0], getattr(whole, name)[7, ..., [position]].T)
        assert pickle.loads(pickle.dumps(alone)).to_json() == alone.to_json()


def test_a_booster_that_predicts_in_its_own_way_is_called():
    class Doubled(xgboost.Booster):
        def predict(self, *args, **kwargs):
            return 2 * super().predict(*args, **kwargs)

    booster, x = random_case(2)
    with pytest.warns(xai_rs.XaiWarning, match="the model is called"):
        doubled = xai_rs.Shap(Doubled(model_file=booster.save_raw()), x).explain(x[0])
    assert_allclose(doubled.values, 2 * xai_rs.Shap(booster, x).explain(x[0]).values, atol=1e-5)


def test_one_row_is_still_checked_against_the_library():
    class Overridden(xgboost.XGBRegressor):
        def predict(self, rows):
            return super().predict(rows) + (rows[:, 0] == -999)

    x = np.random.default_rng(0).normal(size=(100, 2))
    model = Overridden(n_estimators=3).fit(x, x[:, 0])
    explainer = xai_rs.Shap(model, x)
    assert list(explainer.explain(x[0]).methods) == ["tree-shap"]
    with pytest.warns(xai_rs.XaiWarning, match="the model is called for 1 of the rows"):
        explainer.explain([-999.0, 0.0])


def test_an_unchecked_row_has_the_same_values_and_costs_no_call(monkeypatch):
    x = np.random.default_rng(0).normal(size=(100, 2))
    model = RandomForestClassifier(3, random_state=0).fit(x, x[:, 0] > 0)
    explainer = xai_rs.Shap(model, x)
    checked = explainer.explain(x[:3])
    monkeypatch.setattr(model, "predict_proba", lambda rows: pytest.fail("the model was called"))
    assert explainer.explain(x[:3], check=False).to_records() == checked.to_records()


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::UserWarning:xgboost")
def test_a_booster_that_cannot_be_sliced_is_still_explained():
    x = np.random.default_rng(0).normal(size=(100, 2))
    matrix = xgboost.DMatrix(x, label=x[:, 0])
    linear = xgboost.train({"booster": "gblinear"}, matrix, 5)
    with pytest.warns(xai_rs.XaiWarning, match="the model is called"):
        result = xai_rs.Shap(linear, x).explain(x[:3])
    assert_allclose(result.predictions[:, 0], linear.predict(matrix)[:3])


def values_of(explainer, rows):
    return explainer.explain(rows[0]).values, explainer.explain(rows).values


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_process_that_has_explained_one_row_can_fork():
    x = np.random.default_rng(0).normal(size=(100, 3))
    model = RandomForestClassifier(3, random_state=0).fit(x, x[:, 0] > 0)
    explainer = xai_rs.Shap(model, x, method="tree-path")
    here = values_of(explainer, x)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        there = pool.apply_async(values_of, [explainer, x]).get(60)
    for found, expected in zip(there, here, strict=True):
        assert_array_equal(found, expected)


@pytest.mark.parametrize("seed", range(10))
def test_integer_codes_are_looked_up_as_objects_are(seed):
    random = np.random.default_rng(seed)
    pool = np.array([0, 1, 2, 7, 8, 65535, 65536, -1, 0.5, np.nan, 1e30, -0.0])
    column = read_column("x", random.choice(pool[: 2 + seed], 20), categorical=True)
    values = random.choice(pool, 200)
    assert_array_equal(column.encode(values), column.encode(values.astype(object)))


def test_lime_asks_the_model_about_a_few_reference_rows_and_its_samples_alone():
    x, sizes = np.random.default_rng(0).normal(size=(5000, 3)), []

    def model(rows):
        sizes.append(len(rows))
        return rows.sum(axis=1)

    xai_rs.Lime(model, x, samples=1000).explain(x[:50])
    # The rest is the check of the model, with 32 ordinary rows and the 6 that have extremes.
    assert sizes == [500, 1200, 38, *[16] * 5, 50, 38, 17]


def test_a_rare_label_is_found_among_all_the_reference_rows():
    x = np.arange(5000.0)[:, np.newaxis]
    explainer = xai_rs.Shap(lambda rows: np.where(rows[:, 0] == 7, "rare", "usual"), x)
    assert explainer.explain(x[7]).output_names == ["rare", "usual"]
