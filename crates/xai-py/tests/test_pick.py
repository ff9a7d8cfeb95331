"""Submodular pick."""

import numpy as np
import pytest
import xai_rs


def test_each_row_counts_with_its_predicted_class_or_a_stated_one():
    rows = np.array([[4.0, 0, 0], [5, 0, 0], [0, 0, 1], [0, 4, 0]])
    result = xai_rs.Shap(lambda x: x, np.zeros((1, 3)), output="margin").explain(rows)
    pick = xai_rs.submodular_pick(result, 2, top_features=1)
    assert pick.importances == {"x0": 3, "x1": 2, "x2": 1}
    assert (pick.rows, pick.coverage) == ([0, 3], pytest.approx(5 / 6))
    assert xai_rs.submodular_pick(result, 2, target=2).rows == [2]


def test_texts_are_compared_by_their_words():
    explainer = xai_rs.Shap(lambda texts: [float(len(text)) for text in texts], xai_rs.Text())
    results = [explainer.explain(text) for text in ["aa", "aa bb", "bb", "c"]]
    assert xai_rs.submodular_pick(results, 2).rows == [1, 3]
    with pytest.raises(xai_rs.SettingError, match="rows to pick"):
        xai_rs.submodular_pick(results, 0)
