"""Model files, against the predictions that their libraries recorded."""

import json
import os
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xai_rs
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

FIXTURES = Path(__file__).parents[2] / "xai-models" / "tests" / "fixtures"
needs_onnx = pytest.mark.skipif("ORT_DYLIB_PATH" not in os.environ, reason="needs ORT_DYLIB_PATH")


def load(case):
    expected = json.loads((FIXTURES / case / "expected.json").read_text())
    columns = {}
    for column, cells in zip(
        expected["schema"]["columns"], np.array(expected["rows"], float).T, strict=True
    ):
        if isinstance(column["kind"], dict):
            codes = np.nan_to_num(cells, nan=-1).astype(int)
            cells = pd.Categorical.from_codes(codes, column["kind"]["categorical"])
        columns[column["name"]] = cells
    return min((FIXTURES / case).glob("model.*")), pd.DataFrame(columns), expected["predictions"]


@pytest.mark.parametrize(
    "case",
    [
        "xgboost-categorical",
        "lightgbm-multiclass",
        "lightgbm-poisson",
        pytest.param("onnx-pipeline", marks=needs_onnx),
    ],
)
def test_a_file_predicts_as_its_library_did(case):
    path, frame, predictions = load(case)
    result = xai_rs.Lime(path, frame, samples=100).explain(frame[:20])
    assert_allclose(result.predictions[:, -1], np.array(predictions)[:20, -1], atol=1e-5)


def test_a_files_classes_can_be_named_and_its_assumptions_are_warnings():
    path, frame, _ = load("lightgbm-multiclass")
    assert xai_rs.Shap(path, frame, classes=list("abc")).explain(frame[:1]).output_names == list(
        "abc"
    )
    path, frame, _ = load("xgboost-early-stopping")
    with pytest.warns(xai_rs.XaiWarning, match="stopped early"):
        xai_rs.Shap(path, frame)


def as_trained(frame):
    """The fixtures write every level as text, but LightGBM was given integers for these."""
    if "branch" not in frame:
        return frame
    return frame.assign(branch=frame["branch"].cat.rename_categories(int))


@pytest.mark.filterwarnings('ignore:column "job" holds "pilot"')
@pytest.mark.parametrize("case", ["lightgbm-forest", "lightgbm-categorical"])
def test_a_loaded_booster_is_read_as_its_file_is(case):
    path, frame, predictions = load(case)
    frame = as_trained(frame)
    result = xai_rs.Shap(lightgbm.Booster(model_file=path), frame).explain(frame)
    assert set(result.methods) == {"tree-shap"}
    assert_allclose(expit(result.predictions[:, 1:]), predictions, rtol=0, atol=1e-8)
    assert_array_equal(result.values, xai_rs.Shap(path, frame).explain(frame).values)


def test_levels_that_lightgbm_does_not_recognise_are_named():
    path, frame, _ = load("lightgbm-categorical")
    booster = lightgbm.Booster(model_file=path)
    assert (booster.predict(frame) != booster.predict(as_trained(frame))).any()
    with pytest.warns(xai_rs.XaiWarning, match="takes '1' in column 'branch' as missing.* on 1$"):
        result = xai_rs.Shap(booster, frame[:20]).explain(frame[:20])
    assert_allclose(result.predictions[:, 1], booster.predict(frame[:20], raw_score=True))
