"""Deep SHAP of scikit-learn's networks and of ONNX graphs."""

import pickle

import numpy as np
import pandas as pd
import pytest
import xai_rs
from numpy.testing import assert_allclose, assert_array_equal
from onnx_graphs import export, needs_command, node, run_graph, write_graph, xai, xai_records
from scipy.special import expit, logit
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

pytestmark = [
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
    pytest.mark.filterwarnings("ignore:the model has no column names"),
]

RANDOM = np.random.default_rng(0)
ROWS = RANDOM.normal(size=(80, 4)).astype("f4").astype(float)
SCORE = ROWS[:, 0] * ROWS[:, 1] + ROWS[:, 2]
TASKS = {
    "two classes": (MLPClassifier, np.where(SCORE > 0, "yes", "no"), {}),
    "three classes": (MLPClassifier, np.digitize(SCORE, [-0.5, 0.5]), {}),
    "labels": (MLPClassifier, (ROWS[:, :3] > 0).astype(int), {}),
    "value": (MLPRegressor, SCORE, {}),
    "values": (MLPRegressor, np.c_[SCORE, ROWS[:, 3]], {}),
    "counts": (MLPRegressor, np.exp(ROWS[:, 0]).round(), {"loss": "poisson"}),
}
ACTIVATIONS = {"relu": lambda z: np.maximum(z, 0), "tanh": np.tanh, "logistic": expit}


def network(task, activation="relu"):
    kind, _, settings = TASKS[task]
    small = {"max_iter": 40, "learning_rate_init": 0.03, "random_state": 0}
    return kind(hidden_layer_sizes=(7, 5), activation=activation, **small, **settings)


def fitted(task, activation="relu"):
    return network(task, activation).fit(ROWS, TASKS[task][1])


def answers(model, rows):
    answer = model.predict_proba(rows) if hasattr(model, "predict_proba") else model.predict(rows)
    return answer.reshape(len(rows), -1)


def assert_explains(result, expected, reference, atol=1e-10):
    """`expected` and `reference` are the model's own answers for the rows and the reference rows."""
    assert set(result.methods) == {"deep-shap"}
    assert_allclose(result.predictions, expected, atol=atol)
    assert_allclose(result.values.sum(axis=1), expected - reference.mean(axis=0), atol=atol)


def rescaled_margins(mlp, row, reference):
    """Columns × raw sums, by the rescale rule for one reference row at a time."""
    total = 0
    for other in reference:
        both, shares = np.array([row, other]), np.diag(row - other)
        for weights, biases in zip(mlp.coefs_[:-1], mlp.intercepts_, strict=False):
            before = both @ weights + biases
            both = ACTIVATIONS[mlp.activation](before)
            run = before[0] - before[1]
            shares = shares @ weights * (both[0] - both[1]) / np.where(run == 0, 1, run)
        total += shares @ mlp.coefs_[-1]
    return total / len(reference)


@pytest.mark.parametrize("task", TASKS)
def test_values_add_up_to_the_networks_own_answers(task):
    mlp = fitted(task)
    result = xai_rs.Shap(mlp, ROWS, method="deep").explain(ROWS[:6])
    assert_explains(result, answers(mlp, ROWS[:6]), answers(mlp, ROWS))
    assert result.has_warning("approximate").all()
    assert np.isnan(result.std_errors).all()
    assert "approximate." in str(result)


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("task", ["two classes", "three classes", "labels", "counts"])
def test_margins_follow_the_rescale_rule(task, activation):
    mlp = fitted(task, activation)
    result = xai_rs.Shap(mlp, ROWS, method="deep", output="margin").explain(ROWS[0])
    expected = rescaled_margins(mlp, ROWS[0], ROWS)
    assert_allclose(result.values[0, :, -mlp.n_outputs_ :], expected, atol=1e-10)


def test_a_network_without_activations_gets_linear_shap():
    mlp = fitted("value", "identity")
    result = xai_rs.Shap(mlp, ROWS, method="deep").explain(ROWS)
    weights = np.linalg.multi_dot(mlp.coefs_)
    assert_allclose(result.values, (ROWS - ROWS.mean(axis=0))[:, :, None] * weights, atol=1e-12)


@pytest.mark.parametrize("output", ["probability", "margin"])
def test_the_audit_measures_the_error(output):
    mlp, rows = fitted("two classes"), ROWS[:5]
    deep = xai_rs.Shap(mlp, ROWS, method="deep", output=output, target="yes").explain(rows)
    exact = xai_rs.Shap(mlp, ROWS, method="exact", output=output, target="yes").explain(rows)
    error, size = ((v**2).sum(axis=1).ravel() for v in (deep.values - exact.values, exact.values))
    assert (error > 1e-4 * size).all()
    audit = xai_rs.Faithfulness(mlp, ROWS, output=output).audit(deep)
    assert_allclose(audit.relative_error.ravel(), np.sqrt(error / size), rtol=1e-8)


def test_a_pipeline_is_explained_in_its_own_columns():
    frame = pd.DataFrame({"income": 3e4 + 1e4 * ROWS[:, 0], "debt": ROWS[:, 1]})
    frame["home"] = np.resize(["own", "rent", "other"], len(frame))
    frame.loc[::7, "debt"] = np.nan
    numbers = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    prepare = make_column_transformer((OneHotEncoder(), ["home"]), (numbers, ["income", "debt"]))
    model = make_pipeline(prepare, network("two classes")).fit(frame, SCORE > 0)

    result = xai_rs.Shap(model, frame, method="deep").explain(frame[:8])
    assert_explains(result, answers(model, frame[:8]), answers(model, frame))
    margins = xai_rs.Shap(model, frame, method="deep", output="margin").explain(frame[:1])
    prepared = prepare.transform(frame)
    shares = rescaled_margins(model[-1], prepared[0], prepared)[:, 0]
    assert margins.feature_names == ["income", "debt", "home"]
    expected = [shares[3], shares[4:].sum(), shares[:3].sum()]
    assert_allclose(margins.values[0, :, 1], expected, atol=1e-10)


def test_groups_and_columns_of_numbered_categories(tmp_path):
    rows = np.c_[ROWS[:, :3], np.resize([36.0, 12.0, 60.0], len(ROWS))]
    mlp = network("value", "tanh").fit(rows, SCORE)
    plain = xai_rs.Shap(mlp, rows, method="deep").explain(rows[:4]).values
    expected = np.stack([plain[:, 0] + plain[:, 1], plain[:, 2], plain[:, 3]], axis=1)
    for model, atol in [(mlp, 1e-12), (export(tmp_path, mlp, rows.astype("f4")), 1e-5)]:
        shap = xai_rs.Shap(model, rows, method="deep", categorical=[3], groups={"pair": [0, 1]})
        assert_allclose(shap.explain(rows[:4]).values, expected, atol=atol)


def test_a_frames_columns_may_come_in_another_order():
    frame = pd.DataFrame(ROWS, columns=list("abcd"))
    mlp = network("value").fit(frame, SCORE)
    result = xai_rs.Shap(mlp, frame[list("bcad")], method="deep").explain(frame[:1])
    assert_allclose(
        result.values[0], rescaled_margins(mlp, ROWS[0], ROWS)[[1, 2, 0, 3]], atol=1e-10
    )


def test_a_scaled_target_is_explained_in_its_own_unit():
    model = TransformedTargetRegressor(network("value"), transformer=StandardScaler())
    model.fit(ROWS, 500 + 100 * SCORE)
    result = xai_rs.Shap(model, ROWS, method="deep").explain(ROWS[:1])
    assert_explains(result, answers(model, ROWS[:1]), answers(model, ROWS))
    expected = rescaled_margins(model.regressor_, ROWS[0], ROWS) * model.transformer_.scale_
    assert_allclose(result.values[0], expected, atol=1e-8)


def test_a_pipeline_takes_values_that_its_reference_lacks():
    frame = pd.DataFrame({"age": np.round(40 + 10 * ROWS[:, 0]).astype(int), "debt": ROWS[:, 1]})
    frame["home"] = ["own", "rent"] * 39 + ["boat", "own"]
    prepare = make_column_transformer((OneHotEncoder(), ["home"]), remainder=StandardScaler())
    model = make_pipeline(prepare, network("three classes")).fit(frame, TASKS["three classes"][1])
    result = xai_rs.Shap(model, frame[:30], method="deep").explain(frame[70:])
    assert_explains(result, answers(model, frame[70:]), answers(model, frame[:30]))


def test_a_summary_of_many_rows_says_that_it_is_approximate():
    result = xai_rs.Shap(fitted("value"), ROWS, method="deep").explain(ROWS)
    assert "These are not Shapley values" in result.to_html()


def test_an_explainer_pickles_and_notices_a_refit():
    mlp = fitted("three classes")
    shap = xai_rs.Shap(mlp, ROWS, method="deep")
    copy = pickle.loads(pickle.dumps(shap))
    assert_array_equal(copy.explain(ROWS[:3]).values, shap.explain(ROWS[:3]).values)
    mlp.fit(-ROWS, TASKS["three classes"][1])
    with pytest.raises(xai_rs.XaiError, match="refit"):
        shap.explain(ROWS[:3])


def test_other_methods_need_not_call_the_network():
    mlp = fitted("three classes", "tanh")
    called = xai_rs.Shap(lambda rows: mlp.predict_proba(rows), ROWS).explain(ROWS[:4])
    shap, sizes, predict = xai_rs.Shap(mlp, ROWS), [], mlp.predict_proba
    mlp.predict_proba = lambda rows: sizes.append(len(rows)) or predict(rows)
    assert_allclose(shap.explain(ROWS[:4]).values, called.values, atol=1e-12)
    assert sum(sizes) < 100


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (lambda rows: rows[:, 0], "dense network"),
        (RandomForestClassifier(n_estimators=2), "dense network"),
        (make_pipeline(PCA(2), network("two classes")), "pca|PCA"),
    ],
)
def test_a_model_that_is_no_network_is_refused_with_the_reason(model, cause):
    model = model.fit(ROWS, SCORE > 0) if hasattr(model, "fit") else model
    with pytest.raises(xai_rs.UnsupportedError, match=cause):
        xai_rs.Shap(model, ROWS, method="deep")


@pytest.mark.parametrize(
    ("task", "scaler", "dtype", "options"),
    [
        ("two classes", StandardScaler(), "f4", {}),
        ("two classes", None, "f4", {"zipmap": False}),
        ("three classes", None, "f4", {}),
        ("three classes", MinMaxScaler(), "f4", {"zipmap": False}),
        ("labels", StandardScaler(), "f4", {"zipmap": False}),
        ("value", StandardScaler(), "f4", {}),
        ("value", StandardScaler(), "f8", {}),
    ],
)
def test_an_export_is_explained_as_its_estimator_is(tmp_path, task, scaler, dtype, options):
    model = network(task, "tanh") if scaler is None else make_pipeline(scaler, network(task))
    rows = 2 * ROWS + 1
    model.fit(rows, TASKS[task][1])
    path = export(tmp_path, model, rows.astype(dtype), **options)
    for output in [None] if task == "value" else [None, "margin"]:
        ours, theirs = (
            xai_rs.Shap(one, rows, method="deep", output=output).explain(rows[:5])
            for one in (path, model)
        )
        assert_allclose(ours.values, theirs.values, atol=1e-5)


def test_named_inputs_are_matched_to_their_columns(tmp_path):
    frame = pd.DataFrame(ROWS.astype("f4"), columns=["a", "b-c", "d", "unused"])
    prepare = make_column_transformer((StandardScaler(), ["d", "a"]), ("passthrough", ["b-c"]))
    model = make_pipeline(prepare, network("two classes")).fit(frame, SCORE > 0)
    path, turned = export(tmp_path, model, frame), frame.iloc[:, ::-1]
    ours, theirs = (xai_rs.Shap(m, turned, method="deep").explain(frame[:5]) for m in (path, model))
    assert_allclose(ours.values, theirs.values, atol=1e-5)


WEIGHTS = {
    "w": RANDOM.normal(size=(6, 4)),
    "b": RANDOM.normal(size=6),
    "v": RANDOM.normal(size=(2, 6)),
    "positive": RANDOM.uniform(0.5, 2, size=6),
    "shape": [-1, 6],
    "halves": [-1, 3],
    "zero": 0.0,
    "half": 0.5,
    "one": 1.0,
    "root": 2**0.5,
    "on": True,
    "off": False,
}
GELU = [
    node("Div", "s root", "u"),
    node("Erf", "u", "e"),
    node("Add", "e one", "gate"),
    node("Mul", "s gate", "twice"),
    node("Mul", "twice half", "h"),
]
SIMPLE = "Relu LeakyRelu Abs Sigmoid Tanh Erf Softsign Softplus Elu Selu Celu Gelu HardSigmoid Neg"
MIDDLES = {
    **{name: [node(name, "s", "h")] for name in SIMPLE.split()},
    **{f"{n} alpha": [node(n, "s", "h", alpha=0.3)] for n in ("LeakyRelu", "Elu", "Celu", "Selu")},
    "Gelu by tanh": [node("Gelu", "s", "h", approximate="tanh")],
    "Gelu by Erf": GELU,
    "SiLU": [node("Sigmoid", "s", "gate"), node("Mul", "gate s", "h")],
    "PRelu": [node("PRelu", "s half", "h")],
    "Clip": [node("Clip", "s zero one", "h")],
    "Clip from above": [node("Clip", "s  one", "h")],
    "two activations": [node("Relu", "s", "r"), node("Sub", "one r", "d"), node("Tanh", "d", "h")],
    "BatchNormalization": [
        node("BatchNormalization", "s b positive b positive", "n", epsilon=0.1),
        node("Relu", "n", "r"),
        node("BatchNormalization", "r positive b b positive", "h"),
    ],
    "copies": [
        node("Dropout", "s half off", "d"),
        node("Identity", "d", "i"),
        node("Cast", "i", "c", to=1),
        node("Reshape", "c shape", "r"),
        node("Flatten", "r", "f"),
        node("Shape", "f", "size"),
        node("Reshape", "f size", "g"),
        node("Relu", "g", "h"),
    ],
}


def gemm_graph(folder, middle, last="Identity"):
    """Two linear layers, with the nodes in `middle` to make `h` of `s` between them."""
    first = node("Gemm", "x w b", "s", transB=1, alpha=0.7, beta=1.5)
    rest = [node("Transpose", "v", "t"), node("MatMul", "h t", "z"), node(last, "z", "y")]
    return write_graph(folder, [first, *middle, *rest], WEIGHTS, (4, 2))


@pytest.mark.parametrize(
    ("middle", "last"),
    [
        *((name, "Identity") for name in MIDDLES),
        *(("Tanh", last) for last in ("Softmax", "Sigmoid", "Exp", "Relu")),
    ],
)
def test_a_graph_is_read_as_onnx_runtime_runs_it(tmp_path, middle, last):
    path, rows = gemm_graph(tmp_path, MIDDLES[middle], last), 1.5 * ROWS[:20]
    result = xai_rs.Shap(path, ROWS, method="deep").explain(rows)
    expected = run_graph(path, rows)
    assert_explains(result, expected, run_graph(path, ROWS), atol=1e-5 * abs(expected).max())


@pytest.mark.parametrize(
    ("middle", "cause"),
    [
        ([node("LayerNormalization", "s positive", "h")], "operator LayerNormalization"),
        ([node("Softmax", "s", "h")], "Softmax is not its last step"),
        ([node("Relu", "s", "r"), node("Add", "r s", "h")], "Add joins two branches"),
        ([node("Tanh", "s", "r"), node("Mul", "r s", "h")], "Mul joins two branches"),
        ([node("Dropout", "s half on", "h")], "Dropout is in training mode"),
        ([node("PRelu", "s positive", "h")], "PRelu has a setting of its own"),
        ([node("Cast", "s", "i", to=7), node("Cast", "i", "h", to=1)], "operator Cast"),
        ([node("Reshape", "s halves", "r"), node("Reshape", "r shape", "h")], "operator Reshape"),
    ],
)
def test_other_operators_are_refused_by_name(tmp_path, middle, cause):
    with pytest.raises(xai_rs.UnsupportedError, match=cause):
        xai_rs.Shap(gemm_graph(tmp_path, middle), ROWS, method="deep")


def test_a_graph_whose_answers_are_mostly_rounding_is_not_trusted(tmp_path):
    nodes = [node("Add", "x large", "a"), node("Relu", "a", "r"), node("Sub", "r large", "y")]
    path = write_graph(tmp_path, nodes, {"large": 1e7}, (4, 4))
    with pytest.raises(xai_rs.UnsupportedError, match="where ONNX Runtime gives"):
        xai_rs.Shap(path, ROWS, method="deep")


@needs_command
def test_the_command_line_explains_and_audits_a_network(tmp_path):
    mlp = fitted("two classes", "tanh")
    # The model's columns are in another order, and one that it does not take has gaps.
    frame = pd.DataFrame(ROWS, columns=list("abcd")).assign(other=np.nan).iloc[:, ::-1]
    frame.to_csv(tmp_path / "rows.csv", index=False)
    inputs = ["--model", export(tmp_path, mlp, ROWS.astype("f4")), "--data", tmp_path / "rows.csv"]
    inputs += ["--model-columns", "a,b,c,d"]
    for output, scale in [("probability", lambda p: p), ("margin", logit)]:
        flags = ["--method", "deep-shap", "--output", output, "--row", 0]
        [record] = xai_records("explain", *inputs, *flags)
        values = {feature["name"]: feature["attribution"] for feature in record["features"]}
        expected = xai_rs.Shap(mlp, ROWS, method="deep", output=output).explain(ROWS[0]).values
        assert_allclose([values[name] for name in "abcd"], expected[0, :, 1], atol=1e-5)
        assert record["prediction"] == pytest.approx(scale(answers(mlp, ROWS[:1])[0, 1]), abs=1e-5)
        assert [warning["kind"] for warning in record["warnings"]] == ["approximate"]

    everything = ["evaluate", *inputs, "--method", "shap,deep-shap", "--sample", len(ROWS)]
    exact, deep = (found["distance_from_shapley"]["value"] for found in xai_records(*everything))
    truth, ours = (xai_rs.Shap(mlp, ROWS, method=m).explain(ROWS).values for m in ("exact", "deep"))
    assert exact < 1e-6
    assert deep == pytest.approx(np.linalg.norm(ours - truth) / np.linalg.norm(truth), rel=1e-3)
    assert "deep-shap: It is an approximation" in xai(*everything).stdout
    reasons = ["--reasons", 2, "--adverse", "lower", "--class", "yes"]
    assert "--reasons does not apply" in xai("explain", *inputs, *flags, *reasons).stderr


@needs_command
def test_the_command_line_names_the_operator_that_it_cannot_read(tmp_path):
    pd.DataFrame(ROWS, columns=list("abcd")).to_csv(tmp_path / "rows.csv", index=False)
    path = gemm_graph(tmp_path, [node("Sin", "s", "h")])
    done = xai("explain", "--model", path, "--data", tmp_path / "rows.csv", "--method", "deep-shap")
    assert done.returncode != 0
    assert "its operator Sin" in done.stderr
