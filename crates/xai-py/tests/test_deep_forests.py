"""Deep trees against much reference data, and large batches."""

import numpy as np
import pytest
import xai_rs
from sklearn.tree import ExtraTreeRegressor


@pytest.fixture(scope="module")
def case():
    x = np.random.default_rng(0).random((260_000, 16))
    return ExtraTreeRegressor(random_state=0).fit(x[:20_000], x[:20_000].sum(axis=1)), x


def test_a_target_error_samples_the_reference_where_exact_values_are_costly(case):
    model, x = case
    exact = xai_rs.Shap(model, x).explain(x[0])
    sampled = xai_rs.Shap(model, x, target_error=0.05, seed=3).explain(x[0])
    assert (list(exact.methods), list(sampled.methods)) == (["tree-shap"], ["sampled-tree-shap"])
    assert 0 < sampled.std_errors.min() <= sampled.std_errors.max() <= 0.05
    assert (abs(sampled.values - exact.values) <= 4 * sampled.std_errors).all()
    np.testing.assert_allclose(sampled.base_values, exact.base_values, rtol=1e-12)
    np.testing.assert_allclose(sampled.values.sum(), exact.values.sum(), atol=1e-10)


def test_a_target_error_leaves_quick_values_exact(case):
    model, x = case
    result = xai_rs.Shap(model, x[:2000], target_error=0.05).explain(x[0])
    assert list(result.methods) == ["tree-shap"]
    assert not result.std_errors.any()


def test_the_last_row_of_a_large_batch_is_still_checked(case):
    _, x = case
    rows = x[:17_000].copy()
    model = ExtraTreeRegressor(max_depth=1, random_state=0).fit(x[:100], x[:100, 0])
    explainer = xai_rs.Shap(model, x[:100])
    np.testing.assert_allclose(explainer.explain(rows).predictions[:, 0], model.predict(rows))
    own = model.predict
    model.predict = lambda given: own(given) + (given == rows[-1]).all(axis=1)
    with pytest.warns(xai_rs.XaiWarning, match="do not give its predictions"):
        next(explainer._subject.split(rows))
