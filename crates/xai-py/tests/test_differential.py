"""Real models, compared with their own libraries and with Shapley values by enumeration.

Each model is given as an object, as a saved booster and as an ONNX export, wherever it has those
forms. It must agree, or be refused for a listed reason. A sixth of the models are run by default,
and all of them if XAI_EVERYTHING is set.
"""

import json
import math
import os
import subprocess
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
import xai_rs
from differential_cases import all_cases
from numpy.testing import assert_allclose

# The libraries warn of their own affairs, and a fallback to calling the model must agree too.
pytestmark = pytest.mark.filterwarnings("ignore")
CASES = all_cases()[:: 1 if "XAI_EVERYTHING" in os.environ else 6]
REFERENCE, ROWS = slice(1, 9), slice(10, 13)


def cases(wanted=lambda case: True):
    chosen = [case for case in CASES if wanted(case)]
    return pytest.mark.parametrize("case", chosen, ids=[case.name for case in chosen])


def matrix(answer, classes):
    """A library's scores, with a column for each output."""
    answer = np.asarray(answer, dtype=float).reshape(len(answer), -1)
    return np.column_stack([-answer, answer]) if classes and answer.shape[1] == 1 else answer


def enumerated(predict, x):
    """The Shapley values of x[ROWS] against x[REFERENCE], as rows × features × outputs."""
    width, frame = x.shape[1], pd.DataFrame(x)
    masks = list(product([False, True], repeat=width))
    triples = list(product(range(len(x))[ROWS], masks, range(len(x))[REFERENCE]))
    mixed = {
        name: column.iloc[[row if mask[c] else other for row, mask, other in triples]].array
        for c, (name, column) in enumerate(frame.items())
    }
    mixed = pd.DataFrame(mixed)
    scores = predict(mixed.to_numpy() if isinstance(x, np.ndarray) else mixed)
    worth = scores.reshape(len(x[ROWS]), len(masks), len(x[REFERENCE]), -1).mean(axis=2)
    values = np.zeros((len(worth), width, worth.shape[2]))
    for (place, mask), c in product(enumerate(masks), range(width)):
        if not mask[c]:
            gain = worth[:, masks.index((*mask[:c], True, *mask[c + 1 :]))] - worth[:, place]
            values[:, c] += gain / (width * math.comb(width - 1, sum(mask)))
    return values


def assert_agrees(model, x, predict, names, **settings):
    """The reference has its columns in reverse, so that they must be matched by name."""
    order = slice(None) if isinstance(x, np.ndarray) else slice(None, None, -1)
    data = x[REFERENCE] if isinstance(x, np.ndarray) else x.iloc[REFERENCE, order]
    result = xai_rs.Shap(model, data, **settings).explain(x[ROWS])
    expected = predict(x[ROWS])
    tolerance = 1e-5 * max(1, abs(expected).max())
    assert names is None or result.output_names == [str(name) for name in names]
    assert_allclose(result.predictions, expected, rtol=0, atol=tolerance)
    assert_allclose(result.values[:, order], enumerated(predict, x), rtol=0, atol=tolerance)


def assert_has_labels(model, x, labels):
    """Anchors explains the model's own label, and SHAP of the label gives it for every row."""
    labels = [str(label) for label in np.ravel(labels)]
    assert list(xai_rs.Anchors(model, x, budget=1000).explain(x[:4]).labels) == labels[:4]
    result = xai_rs.Shap(model, x[:1], output="label").explain(x)
    assert [result.output_names[place] for place in result.predictions.argmax(axis=1)] == labels


def margin_function(model):
    if hasattr(model, "get_booster"):
        return lambda rows: model.predict(rows, output_margin=True)
    if hasattr(model, "booster_"):
        rounds = model.n_estimators if model.boosting_type == "rf" else 1
        return lambda rows: model.predict(rows, raw_score=True) / rounds
    return getattr(model, "decision_function", None)


def refusal(case, form, scale):
    """The words with which a case must be refused, as its scores cannot be named truthfully."""
    name, count = case.name.partition("/")[0], len(case.classes or ())
    if (name, form) == ("lightgbm-linear", "file"):
        return "linear"
    if (name, count, form, scale) == ("svc-ovo", 3, "object", "margin"):
        return "pairs of classes"
    # Their `predict_proba` gives numbers that are no probabilities, or are not of one whole.
    if scale == "probability" and name in ("xgboost-logitraw", "lightgbm-ova"):
        return "probabilit"
    return (
        "probability"
        if (name, scale) == ("xgboost-hinge", "probability") and form != "object"
        else None
    )


def check(case, form, scale, compare, record_property):
    if words := refusal(case, form, scale):
        with pytest.raises(xai_rs.XaiError, match=words):
            compare()
    else:
        compare()
    record_property("refused" if words else "agreed", f"{form} {scale}")


def library_scores(model, case):
    """The model's own function for each scale of scores that it has."""
    functions = {"margin": margin_function(model)}
    if case.classes is None:
        functions["value"] = model.predict
    else:
        functions["probability"] = getattr(model, "predict_proba", None)
    return {
        scale: lambda rows, function=function: matrix(function(rows), case.classes)
        for scale, function in functions.items()
        if function is not None
    }


@cases()
def test_an_estimator(case, record_property):
    model, x = case.fit()
    names = getattr(model, "classes_", None) if case.classes else None
    for scale, predict in library_scores(model, case).items():
        compare = lambda: assert_agrees(model, x, predict, names, output=scale)  # noqa: B023
        check(case, "object", scale, compare, record_property)
    if case.classes:
        compare = lambda: assert_has_labels(model, x, model.predict(x))
        check(case, "object", "label", compare, record_property)


def command_line(path, x, flags):
    """The records that the command line gives for every row, if it has been built."""
    if "XAI_COMMAND" not in os.environ:
        return []
    data = path.with_name("data.csv")
    # A 32-bit number is written with the digits of its 64-bit value, so that it is read back as is.
    frame = pd.DataFrame(x).apply(lambda c: c.astype(float) if c.dtype == "f4" else c)
    frame.add_prefix("x" if isinstance(x, np.ndarray) else "").to_csv(data, index=False)
    files = ["--model", path, "--data", data]
    command = [os.environ["XAI_COMMAND"], "explain", *files, "--format=jsonl"]
    done = subprocess.run([*command, *flags.split()], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def assert_file_has_labels(path, x, labels):
    assert_has_labels(path, x, labels)
    rules = command_line(path, x, "--method anchors --budget 1000 --first 12")
    assert [rule["label"] for rule in rules] == [str(label) for label in labels[: len(rules)]]


@cases(lambda case: case.name.startswith(("xgboost", "lightgbm")) and "marker" not in case.name)
def test_a_booster_and_its_file(case, tmp_path, record_property):
    model, x = case.fit()
    booster = model.get_booster() if hasattr(model, "get_booster") else model.booster_
    path = tmp_path / "model.json"
    (model if hasattr(model, "get_booster") else booster).save_model(path)
    # A booster knows its classes only by their positions.
    names = range(len(case.classes)) if case.classes else None
    for form, given in {"booster": booster, "file": path}.items():
        for scale, predict in library_scores(model, case).items():
            compare = lambda: assert_agrees(given, x, predict, names, output=scale)  # noqa: B023
            check(case, form, scale, compare, record_property)
        if case.classes:
            labels = np.searchsorted(model.classes_, model.predict(x))
            if form == "booster" and case.name.startswith("xgboost-logitraw"):
                # Only XGBClassifier cuts these margins at 0.5.
                labels = (margin_function(model)(x) > 0).astype(int)
            has_labels = assert_file_has_labels if form == "file" else assert_has_labels
            check(case, form, "label", lambda: has_labels(given, x, labels), record_property)  # noqa: B023


def export(model, x, options):
    import onnxmltools
    import skl2onnx
    from onnxmltools.convert.common.data_types import FloatTensorType

    inputs = [("X", FloatTensorType([None, x.shape[1]]))]
    if hasattr(model, "get_booster"):
        return onnxmltools.convert_xgboost(model, initial_types=inputs)
    if hasattr(model, "booster_"):
        return onnxmltools.convert_lightgbm(model, initial_types=inputs, **options)
    return skl2onnx.to_onnx(model, x[:1], options=options or None)


EXPORTED = [
    "logistic",
    "ridge",
    "linear-svc",
    "svc",
    "svc-platt",
    "lda",
    "bayes",
    "network",
    "tree",
    "forest",
    "boosting",
    "lightgbm",
    "xgboost",
    "line",
    "svr",
]


@pytest.mark.skipif("ORT_DYLIB_PATH" not in os.environ, reason="needs ORT_DYLIB_PATH")
@pytest.mark.parametrize("zipmap", [False, True])
@cases(
    lambda case: (
        case.name.partition("/")[0] in EXPORTED and case.data not in ("category", "missing")
    )
)
def test_an_onnx_export(case, zipmap, tmp_path, record_property):
    import onnxruntime

    model, x = replace(case, data="array").fit()
    x = x.astype("f4")
    has_option = hasattr(model, "predict_proba") and not hasattr(model, "get_booster")
    is_boolean = hasattr(model, "booster_") and model.classes_.dtype == bool
    if (zipmap and not has_option) or is_boolean:
        pytest.skip("its exporter cannot write that")
    path = tmp_path / "model.onnx"
    path.write_bytes(export(model, x, {"zipmap": zipmap} if has_option else {}).SerializeToString())
    session = onnxruntime.InferenceSession(path)

    def run(rows):
        return session.run(None, {session.get_inputs()[0].name: rows.astype("f4")})

    if case.classes is None:
        compare = lambda: assert_agrees(path, x, lambda r: matrix(run(r)[0], None), None)
        return check(case, "onnx", "value", compare, record_property)
    # ONNX has no labels that are True and False.
    names = [int(name) if isinstance(name, bool) else name for name in model.classes_.tolist()]
    labels = np.ravel(run(x)[0])
    labels = labels.astype(int) if labels.dtype == bool else labels
    check(case, "onnx", "label", lambda: assert_file_has_labels(path, x, labels), record_property)

    # An exporter may change probabilities, and the graph is then the model. Its margins may have any
    # sign, so only the estimator's show which class each belongs to.
    scale = "probability" if hasattr(model, "predict_proba") else "margin"

    def own(rows):
        if scale == "margin":
            return library_scores(model, case)[scale](rows)
        return pd.DataFrame(run(rows)[1])[names].to_numpy() if zipmap else run(rows)[1]

    def compare():
        result = xai_rs.Shap(path, x[REFERENCE], output=scale, classes=names).explain(x[ROWS])
        assert result.output_names == [str(name) for name in names]
        assert_allclose(result.predictions, own(x[ROWS]), rtol=0, atol=1e-4)
        assert_allclose(result.values, enumerated(own, x), rtol=0, atol=1e-4)

    check(case, "onnx", scale, compare, record_property)
