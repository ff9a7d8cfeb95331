"""Model files, against the predictions that their libraries recorded."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xai_rs
from numpy.testing import assert_allclose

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
