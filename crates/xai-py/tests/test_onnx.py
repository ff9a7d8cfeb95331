"""ONNX files of ordinary models, against the estimators that they were exported from."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import xai_rs
from numpy.testing import assert_allclose
from onnx_graphs import export, needs_command, node, write_graph, xai_records
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC

pytestmark = pytest.mark.filterwarnings("ignore:the model has no column names")

ROWS = np.random.default_rng(0).normal(size=(60, 3)).astype("f4")
WEIGHTS = np.array([[1.0, -2.0, 0.5], [0.0, 3.0, -1.0], [2.0, 1.0, 1.0]])


def linear_graph(folder, width=3):
    return write_graph(folder, [node("MatMul", "x w", "y")], {"w": WEIGHTS[:, :width]}, (3, width))


def scorecard(folder, number, category, levels):
    """A Pipeline of one column of each kind, its file, and its training rows."""
    frame = pd.DataFrame({number: ROWS[:, 0], category: np.resize(levels, len(ROWS))})
    encoder = make_column_transformer((OneHotEncoder(), [category]), remainder="passthrough")
    approved = ROWS[:, 0] + np.resize(np.linspace(-1, 1, len(levels)), len(ROWS)) > 0
    pipeline = make_pipeline(encoder, LogisticRegression()).fit(frame, approved.astype(int))
    return pipeline, export(folder, pipeline, frame), frame


@pytest.mark.parametrize(("stated", "works"), [(None, True), ("", True), ("no-such-file", False)])
def test_the_installed_runtime_is_found_unless_another_is_stated(tmp_path, stated, works):
    program = """
import os, sys, numpy, xai_rs
before = dict(os.environ)
print(xai_rs.Shap(sys.argv[1], numpy.eye(3)).explain(numpy.ones(3)).predictions.tolist())
assert dict(os.environ) == before and "onnxruntime" not in sys.modules
"""
    variables = {name: value for name, value in os.environ.items() if name != "ORT_DYLIB_PATH"}
    variables |= {} if stated is None else {"ORT_DYLIB_PATH": stated}
    command = [sys.executable, "-c", program, linear_graph(tmp_path)]
    done = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
    if works:
        assert (done.returncode, done.stdout) == (0, "[[3.0, 2.0, 0.5]]\n"), done.stderr
    else:
        assert "no-such-file" in done.stderr
        assert "pip install onnxruntime" in done.stderr


@pytest.mark.parametrize(("width", "classes"), [(3, ["p", "q", "r"]), (1, ["no", "yes"])])
def test_a_graphs_plain_numbers_may_be_declared_margins(tmp_path, width, classes):
    shap = xai_rs.Shap(linear_graph(tmp_path, width), ROWS, output="margin", classes=classes)
    result = shap.explain(ROWS[:5])
    assert (result.scale, result.output_names) == ("margin", classes)
    expected = (ROWS[:5] - ROWS.mean(axis=0))[:, :, np.newaxis] * WEIGHTS[:, :width]
    assert_allclose(result.values[:, :, -width:], expected, atol=1e-5)


@pytest.mark.parametrize("cuts", [[0.0], [-0.5, 0.5], [-0.7, 0.0, 0.7]])
def test_an_svcs_margins_are_those_of_its_decision_function(tmp_path, cuts):
    machine = SVC().fit(ROWS, np.digitize(ROWS[:, 0], cuts) + 1)
    ours = xai_rs.Shap(export(tmp_path, machine, ROWS), ROWS, output="margin").explain(ROWS[:5])
    theirs = xai_rs.Shap(machine, ROWS, output="margin").explain(ROWS[:5])
    assert (ours.scale, ours.output_names) == ("margin", theirs.output_names)
    assert_allclose(ours.values, theirs.values, atol=1e-5)


@pytest.mark.parametrize(
    "names", [("hours-per-week", "work"), ("2nd income (€)", "job.kind"), ("größe ", "a/b + c")]
)
def test_columns_are_found_under_the_names_that_the_exporter_changed(tmp_path, names):
    pipeline, path, frame = scorecard(tmp_path, *names, ["a", "b", "c"])
    ours = xai_rs.Shap(path, frame.iloc[:, ::-1]).explain(frame[:5])
    theirs = xai_rs.Shap(pipeline, frame.iloc[:, ::-1]).explain(frame[:5])
    assert ours.feature_names == list(names[::-1])
    assert_allclose(ours.values, theirs.values, atol=1e-5)


def test_two_columns_that_fit_one_changed_name_are_refused(tmp_path):
    _, path, frame = scorecard(tmp_path, "hours-per-week", "work", ["a", "b"])
    with pytest.raises(xai_rs.DataError, match="may be any of"):
        xai_rs.Shap(path, frame.assign(**{"hours per week": 0.0}))


@needs_command
def test_a_level_that_looks_like_a_missing_cell_reaches_the_graph(tmp_path):
    pipeline, path, frame = scorecard(tmp_path, "x", "work", ["?", "NA", "None", "nan", "", "a"])
    frame.to_csv(tmp_path / "rows.csv", index=False)
    expected = xai_rs.Shap(pipeline, frame).explain(frame).values
    assert_allclose(xai_rs.Shap(path, frame).explain(frame).values, expected, atol=1e-5)
    records = xai_records("explain", "--model", path, "--data", tmp_path / "rows.csv")
    values = [[feature["attribution"] for feature in record["features"]] for record in records]
    assert_allclose(values, expected[:, :, 1], atol=1e-5)


def test_a_graph_is_reviewed_as_its_estimator_is(tmp_path):
    pipeline, path, frame = scorecard(tmp_path, "income", "city", ["Oslo", "Rome", "Bern"])
    ours, theirs = (xai_rs.Review(model, frame, cutoff=0.4) for model in (path, pipeline))
    for feature in frame:
        curves = [review.partial_dependence(feature).values for review in (ours, theirs)]
        assert_allclose(*curves, rtol=0, atol=1e-5)
    assert ours.model_change(pipeline).flips == {}
