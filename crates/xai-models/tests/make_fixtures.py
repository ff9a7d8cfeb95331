"""Trains small models on synthetic data and records what the real libraries say of them.

Run `python make_fixtures.py` with xgboost 3.4, lightgbm 4.7, scikit-learn 1.10, pandas, onnx and
onnxruntime. Under xgboost 1.7 it writes only the `xgboost-1.7-*` cases, whose files differ in form.

Each case is a directory `fixtures/<library>-<name>/` with one model, as any of `model.json`,
`model.ubj`, `model.txt` and `model.onnx`, and a file `expected.json` with these keys:

    schema         an `xai_core::Schema` to bind the model to; columns are in the model's order,
                   and levels on purpose are not
    rows           rows x columns; null is missing, and a category is its index in `schema`
    predictions    rows x sums, on the natural scale; a binary booster has one sum, class 1's
    margins        rows x sums, the raw scores (boosters only)
    contributions  rows x sums x (columns + 1), path-dependent Tree SHAP of the margins, with the
                   base last (boosters only)
    interactions   the first 4 rows x sums x (columns + 1) x (columns + 1) (XGBoost only)

LightGBM's random forest reports raw scores and contributions summed over its rounds, though it
predicts from their mean. They are stored as the mean.

`fixtures/scikit-learn.json` holds training data, and the probabilities of scikit-learn's
classifiers on other rows.
"""

# pandas, scikit-learn and onnxruntime ship no type information.
# mypy: disable-error-code="import-untyped"

import json
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import lightgbm as lgb
import numpy as np
import onnx
import pandas as pd
import xgboost as xgb
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

Array = NDArray[Any]

FIXTURES = Path(__file__).parent / "fixtures"
ROWS = 600
CITIES = ["Zürich", "Oslo", "東京", " Lima", "=1+1", "Bern"]
ML = "ai.onnx.ml"


def people(columns: Iterable[str], seed: int) -> tuple[pd.DataFrame, Array]:
    """These columns of a synthetic table, and a score that depends on all of them."""
    random = np.random.default_rng(seed)

    def with_gaps(values: Array) -> Array:
        return np.where(random.random(ROWS) < 0.15, np.nan, values)

    def category(levels: list[Any], ordered: bool = False) -> pd.Categorical:
        codes = random.integers(-1, len(levels), ROWS)
        return pd.Categorical.from_codes(codes, levels, ordered=ordered)

    table = pd.DataFrame(
        {
            "age": random.normal(size=ROWS),
            "net income": with_gaps(random.normal(size=ROWS) * 1e4),
            "debt": with_gaps(random.normal(size=ROWS) * (random.random(ROWS) < 0.6)),
            "city": category(CITIES),
            "job": category(["nurse", "clerk", "smith", "baker"]),
            "branch": category([30, -4, 7, 1]),
            "owner": random.integers(0, 2, ROWS).astype(float),
            "grade": category(["low", "mid", "high"], ordered=True),
            "code": with_gaps(random.choice([0, 1, 2, 33, 70, 100], ROWS)),
        }
    )[list(columns)]
    effects = []
    for column in (table[name] for name in table):
        values = column.cat.codes if is_category(column) else column.fillna(0.9 * column.std())
        effects.append(np.sin(2.3 * values.to_numpy(float) / values.std() + 0.4))
    score = np.sum(effects, axis=0) + effects[0] * effects[-1] + random.normal(size=ROWS) * 0.2
    return table, score - np.median(score)


def is_category(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


TARGETS: dict[str, Callable[[Array], Array]] = {
    "real": lambda score: score + 3,
    "positive": lambda score: np.exp(score / 2),
    "binary": lambda score: (score > 0.5).astype(int),
    "classes": lambda score: np.digitize(score, [-0.3, 1.0]),
    "pair": lambda score: np.column_stack([score, np.abs(score)]),
    "flags": lambda score: np.column_stack([score > 0.5, np.abs(score) > 1]).astype(int),
}


@dataclass
class Case:
    """How to train a booster."""

    target: str
    parameters: dict[str, Any]
    columns: tuple[str, ...] = ("age", "net income", "debt")
    rounds: int = 3
    named: bool = True
    stop_early: bool = False
    # Whether to add rows on and around the thresholds, and keep both of XGBoost's formats.
    thorough: bool = False
    # Levels that only the predicted rows have.
    unseen: dict[str, str] = field(default_factory=dict)


def objective(name: str, target: str, **parameters: Any) -> Case:
    return Case(target, {"objective": name, **parameters}, rounds=2)


BINARY = {"objective": "binary:logistic"}
THREE = {"objective": "multi:softprob", "num_class": 3}
CATEGORIES = ("age", "city", "job", "branch", "debt")
CODES = ("age", "code", "debt")
DART = {"booster": "dart", "rate_drop": 0.5, "one_drop": 1}
XGBOOST = {
    "binary": Case("binary", BINARY, rounds=8, thorough=True),
    "multiclass": Case("classes", THREE, thorough=True),
    "categorical": Case("binary", BINARY, CATEGORIES, 8, thorough=True),
    "one-hot": Case("real", {"max_cat_to_onehot": 10}, CATEGORIES),
    "codes": Case("binary", BINARY, CODES, 5, named=False, thorough=True),
    "dart": Case("binary", BINARY | DART, rounds=6),
    "early-stopping": Case(
        "classes", THREE | {"eta": 1.5, "num_parallel_tree": 2}, rounds=50, stop_early=True
    ),
    "pruned": Case("real", {"tree_method": "exact", "gamma": 12, "max_depth": 5}),
    "deep": Case("real", {"max_depth": 0, "grow_policy": "lossguide", "lambda": 0}, rounds=1),
    "vector-leaves": Case("classes", THREE | {"multi_strategy": "multi_output_tree"}),
    "two-targets": objective("reg:squarederror", "pair"),
    "multi-label": objective("binary:logistic", "flags"),
    "softmax": objective("multi:softmax", "classes", num_class=3),
    "logitraw": objective("binary:logitraw", "binary"),
    "hinge": objective("binary:hinge", "binary"),
    "logistic": objective("reg:logistic", "binary"),
    "squared-log": objective("reg:squaredlogerror", "positive"),
    "huber": objective("reg:pseudohubererror", "real"),
    "absolute": objective("reg:absoluteerror", "real"),
    "quantile": objective("reg:quantileerror", "real", quantile_alpha=0.8),
    "expectile": objective("reg:expectileerror", "real", expectile_alpha=0.8),
    "poisson": objective("count:poisson", "positive"),
    "gamma": objective("reg:gamma", "positive"),
    "tweedie": objective("reg:tweedie", "positive"),
    "cox": objective("survival:cox", "positive"),
    "aft": objective("survival:aft", "positive"),
    "pairwise": objective("rank:pairwise", "classes"),
    "ndcg": objective("rank:ndcg", "classes"),
    "map": objective("rank:map", "binary"),
}
OLD_XGBOOST = ("multiclass", "codes", "dart", "early-stopping")
TWO = {"objective": "binary"}
LIGHTGBM = {
    "binary": Case("binary", TWO | {"sigmoid": 0.7}, rounds=8, thorough=True),
    "multiclass": Case("classes", {"objective": "multiclass", "num_class": 3}, thorough=True),
    "zero-as-missing": Case("real", {"zero_as_missing": True}, rounds=8, thorough=True),
    "no-missing": Case("real", {"use_missing": False}, rounds=8, thorough=True),
    "categorical": Case("binary", TWO, CATEGORIES, 10, thorough=True, unseen={"job": "pilot"}),
    "ordered": Case("real", {}, ("job", "owner", "grade", "age"), 10, unseen={"grade": "top"}),
    "codes": Case("binary", TWO, CODES, 5, named=False, thorough=True),
    "dart": Case("binary", TWO | {"boosting": "dart", "drop_rate": 0.5}, rounds=6),
    "forest": Case("binary", TWO | {"boosting": "rf", "bagging_freq": 1, "subsample": 0.6}),
    "early-stopping": Case("real", {"learning_rate": 1.5}, rounds=50, stop_early=True),
    "deep": Case("real", {"num_leaves": 400, "min_data_in_leaf": 1}, rounds=1),
    "one-leaf": Case("real", {"min_data_in_leaf": ROWS}),
    "one-against-all": objective("multiclassova", "classes", num_class=3),
    "cross-entropy": objective("cross_entropy", "binary"),
    "cross-entropy-lambda": objective("cross_entropy_lambda", "binary"),
    "square-root": objective("regression", "real", reg_sqrt=True),
    "absolute": objective("regression_l1", "real"),
    "huber": objective("huber", "real"),
    "fair": objective("fair", "real"),
    "quantile": objective("quantile", "real"),
    "mape": objective("mape", "positive"),
    "poisson": objective("poisson", "positive"),
    "gamma": objective("gamma", "positive"),
    "tweedie": objective("tweedie", "positive"),
    "lambdarank": objective("lambdarank", "classes"),
    "xendcg": objective("rank_xendcg", "classes"),
}


def rows_to_predict(case: Case, edges: Iterable[tuple[int, float]]) -> pd.DataFrame:
    """Fresh rows, with one more for each pair of a column and a value in `edges`."""
    edges = sorted(set(edges)) if case.thorough else []
    plain = 30 if case.thorough or case.unseen else 10
    rows = people(case.columns, seed=1)[0].head(plain + len(edges)).copy()
    for row, (column, value) in enumerate(edges, start=plain):
        rows.iloc[row, column] = value
    rows.iloc[0] = np.nan
    for name, level in case.unseen.items():
        rows[name] = rows[name].cat.add_categories([level])
        rows.loc[1:4, name] = level
    if "code" in rows:
        rows.loc[1:3, "code"] = [-1.0, 5.0, 4000.0]
    return rows


def around(value: Any) -> list[float]:
    """A number and its two neighbours, in its own width."""
    below, above = (np.nextafter(value, type(value)(end)) for end in (-np.inf, np.inf))
    return [float(below), float(value), float(above)]


def write(name: str, rows: pd.DataFrame, **answers: Array) -> Path:
    """Writes a case's `expected.json`, and returns its directory."""
    columns, cells = [], []
    for title, column in rows.items():
        kind: Any = "integer" if title == "code" else "continuous"
        if is_category(column):
            levels = list(column.cat.categories)[::-1]
            kind = {"categorical": [str(level) for level in levels]}
            cells.append([None if pd.isna(cell) else levels.index(cell) for cell in column])
        else:
            cells.append([None if np.isnan(cell) else cell for cell in column])
        columns.append({"name": title, "kind": kind})
    expected = {"schema": {"columns": columns}, "rows": list(zip(*cells, strict=True))}
    directory = FIXTURES / name
    directory.mkdir(parents=True, exist_ok=True)
    dump(directory / "expected.json", expected | {k: rounded(v) for k, v in answers.items()})
    return directory


def rounded(numbers: Array) -> Any:
    return np.vectorize(lambda number: float(f"{number:.9g}"))(numbers).tolist()


def dump(path: Path, content: dict[str, Any]) -> None:
    path.write_text(json.dumps(content, separators=(",", ":"), allow_nan=False) + "\n")


def xgboost_matrix(case: Case, table: pd.DataFrame, score: Array | None = None) -> xgb.DMatrix:
    label = None if score is None else TARGETS[case.target](score)
    if not case.named:
        types = ["c" if name == "code" else "q" for name in table]
        return xgb.DMatrix(table.to_numpy(), label, feature_types=types, enable_categorical=True)
    matrix = xgb.DMatrix(table, label, enable_categorical=True)
    if label is not None and case.parameters.get("objective") == "survival:aft":
        matrix.set_info(label_lower_bound=label, label_upper_bound=label)
    return matrix


def xgboost_edges(booster: xgb.Booster) -> Iterable[tuple[int, float]]:
    """Values around each root's threshold: in 32 bits, and where 64 bits round to it."""
    learner = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]
    for tree in learner.get("gbtree", learner)["model"]["trees"]:
        if tree["split_type"][0] == 0:
            near = around(np.float32(tree["split_conditions"][0]))
            halfway = around(np.float64((near[0] + near[1]) / 2))
            yield from ((tree["split_indices"][0], value) for value in near + halfway)


def xgboost_case(name: str, case: Case) -> None:
    booster = xgb.train(
        {"max_depth": 3, "tree_method": "hist", "nthread": 1} | case.parameters,
        xgboost_matrix(case, *people(case.columns, seed=0)),
        case.rounds,
        evals=[(xgboost_matrix(case, *people(case.columns, seed=2)), "held_out")],
        early_stopping_rounds=2 if case.stop_early else None,
        verbose_eval=False,
    )
    rows = rows_to_predict(case, xgboost_edges(booster))
    rounds = booster.best_iteration + 1 if case.stop_early else case.rounds
    assert (rounds < booster.num_boosted_rounds()) == case.stop_early
    predict = partial(booster.predict, xgboost_matrix(case, rows), iteration_range=(0, rounds))
    count, width = len(rows), len(case.columns) + 1
    directory = write(
        name,
        rows,
        predictions=predict().reshape(count, -1),
        margins=predict(output_margin=True).reshape(count, -1),
        contributions=predict(pred_contribs=True).reshape(count, -1, width),
        interactions=predict(pred_interactions=True).reshape(count, -1, width, width)[:4],
    )
    for extension in ("json", "ubj") if case.thorough else ("json",):
        booster.save_model(directory / f"model.{extension}")


def lightgbm_edges(booster: lgb.Booster, rows: pd.DataFrame) -> Iterable[tuple[int, float]]:
    """Values around each root's threshold, and around what LightGBM takes for zero."""
    for tree in booster.dump_model()["tree_info"]:
        root = tree["tree_structure"]
        if root.get("decision_type") == "<=":
            near = around(np.float64(root["threshold"])) + around(np.float32(root["threshold"]))
            yield from ((root["split_feature"], value) for value in near)
    tiny = around(np.float64(np.float32(1e-35)))
    for column, name in enumerate(rows):
        if name in ("age", "debt"):
            yield from ((column, value) for value in [0.0, *tiny, *(-value for value in tiny)])


def lightgbm_case(name: str, case: Case) -> None:
    def dataset(seed: int) -> lgb.Dataset:
        table, score = people(case.columns, seed)
        label = TARGETS[case.target](score)
        if case.named:
            return lgb.Dataset(table, label, group=[ROWS // 10] * 10)
        return lgb.Dataset(table.to_numpy(), label, categorical_feature=[CODES.index("code")])

    small = {"num_leaves": 7, "min_data_per_group": 5, "learning_rate": 0.3, "min_data_in_bin": 1}
    booster = lgb.train(
        small | {"verbose": -1, "num_threads": 1} | case.parameters,
        dataset(seed=0),
        case.rounds,
        valid_sets=[dataset(seed=2)] if case.stop_early else None,
        callbacks=[lgb.early_stopping(2, verbose=False)] if case.stop_early else None,
    )
    rows = rows_to_predict(case, lightgbm_edges(booster, rows_to_predict(case, [])))
    predict = partial(booster.predict, rows if case.named else rows.to_numpy())
    count, width = len(rows), len(case.columns) + 1
    rounds = case.rounds if case.parameters.get("boosting") == "rf" else 1
    directory = write(
        name,
        rows,
        predictions=np.asarray(predict()).reshape(count, -1),
        margins=np.asarray(predict(raw_score=True)).reshape(count, -1) / rounds,
        contributions=np.asarray(predict(pred_contrib=True)).reshape(count, -1, width) / rounds,
    )
    booster.save_model(directory / "model.txt")


def onnx_case(
    name: str, graph: onnx.GraphProto, rows: pd.DataFrame, feed: dict[str, Array], truth: Array
) -> None:
    """Stores `truth`, the answers of the model that `graph` was made from, once the two agree."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime  # It reads the variable when it is loaded.

    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(ML, 1)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
    onnx.checker.check_model(model)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    for row, expected in enumerate(truth):
        [answer] = session.run(None, {key: cells[row : row + 1] for key, cells in feed.items()})[-1]
        scores = [answer[key] for key in sorted(answer)] if isinstance(answer, dict) else answer
        np.testing.assert_allclose(np.sort(np.ravel(scores)), np.sort(expected), atol=1e-5)
    onnx.save(model, write(name, rows, predictions=truth) / "model.onnx")


def tensor(name: str, element: int, *shape: int | None) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, element, shape)


def classifier_nodes(
    fitted: LogisticRegression, classes: list[Any], zipped: bool
) -> tuple[list[onnx.NodeProto], list[onnx.ValueInfoProto]]:
    """The nodes from `features` on, and the outputs, laid out as skl2onnx lays them out."""
    strings = isinstance(classes[0], str)
    element = TensorProto.STRING if strings else TensorProto.INT64
    settings: dict[str, Any] = {
        "classlabels_strings" if strings else "classlabels_ints": classes,
        "coefficients": fitted.coef_.ravel().tolist(),
        "intercepts": fitted.intercept_.tolist(),
        "post_transform": "SOFTMAX",
    }
    nodes = [
        helper.make_node("LinearClassifier", ["features"], ["best", "p"], domain=ML, **settings),
        helper.make_node("Identity", ["best"], ["label"]),
    ]
    label = tensor("label", element, None)
    if not zipped:
        return nodes, [label, tensor("p", TensorProto.FLOAT, None, len(classes))]
    keys: dict[str, Any] = {"classlabels_strings" if strings else "classlabels_int64s": classes}
    nodes.append(helper.make_node("ZipMap", ["p"], ["maps"], domain=ML, **keys))
    one = helper.make_map_type_proto(element, helper.make_tensor_type_proto(TensorProto.FLOAT, []))
    return nodes, [label, helper.make_value_info("maps", helper.make_sequence_type_proto(one))]


def onnx_matrix_cases() -> None:
    table, score = people(["age", "owner", "debt"], seed=0)
    table = table.fillna(0)
    fitted = LogisticRegression().fit(table, TARGETS["classes"](score))
    rows = table.head(12)
    inputs = [tensor("features", TensorProto.FLOAT, None, 3)]
    for name, zipped in (("onnx-zipmap", True), ("onnx-tensor", False)):
        nodes, outputs = classifier_nodes(fitted, [10, -1, 2], zipped)
        graph = helper.make_graph(nodes, name, inputs, outputs)
        feed = {"features": rows.to_numpy(np.float32)}
        onnx_case(name, graph, rows, feed, fitted.predict_proba(rows))

    weights = np.array([[0.5], [-2.0], [1.25]])
    graph = helper.make_graph(
        [helper.make_node("MatMul", ["x", "w"], ["y"])],
        "one row of doubles",
        [tensor("x", TensorProto.DOUBLE, 1, 3)],
        [tensor("y", TensorProto.DOUBLE, 1, 1)],
        [numpy_helper.from_array(weights, "w")],
    )
    onnx_case("onnx-one-row", graph, rows, {"x": rows.to_numpy()}, rows.to_numpy() @ weights)


def onnx_pipeline_case() -> None:
    """Named inputs of three types, one-hot encoding, and classes that are not in sorted order."""
    table, score = people(["net income", "city", "code"], seed=0)
    complete = table.notna().all(axis=1).to_numpy()
    table, score = table[complete], score[complete]
    encoder = OneHotEncoder(sparse_output=False).fit(table[["city"]])
    scaler = StandardScaler().fit(table[["net income", "code"]])
    features = np.hstack(
        [scaler.transform(table[["net income", "code"]]), encoder.transform(table[["city"]])]
    )
    fitted = LogisticRegression().fit(features, TARGETS["classes"](score))
    nodes, outputs = classifier_nodes(fitted, ["low", "mid", "high"], zipped=True)
    scaling: dict[str, Any] = {"offset": list(scaler.mean_), "scale": list(1 / scaler.scale_)}
    cities = list(encoder.categories_[0])
    preparation = [
        helper.make_node("Cast", ["code"], ["real code"], to=TensorProto.FLOAT),
        helper.make_node("Concat", ["net_income", "real code"], ["numbers"], axis=1),
        helper.make_node("Scaler", ["numbers"], ["scaled"], domain=ML, **scaling),
        helper.make_node("OneHotEncoder", ["city"], ["hot"], domain=ML, cats_strings=cities),
        helper.make_node("Concat", ["scaled", "hot"], ["features"], axis=1),
    ]
    inputs = [
        tensor("net_income", TensorProto.FLOAT, None, 1),
        tensor("city", TensorProto.STRING, None),
        tensor("code", TensorProto.INT64, None, 1),
    ]
    rows = table.head(20)
    feed = {
        "net_income": rows[["net income"]].to_numpy(np.float32),
        "city": rows["city"].to_numpy(object),
        "code": rows[["code"]].to_numpy(np.int64),
    }
    graph = helper.make_graph(preparation + nodes, "pipeline", inputs, outputs)
    onnx_case("onnx-pipeline", graph, rows, feed, fitted.predict_proba(features[:20]))


def image_classifiers() -> None:
    """Graphs of images 12 wide and 8 high, whose three logits are: the mean of the first channel in
    the top left 4 x 4, that of the last channel in the bottom right 4 x 4, and 0."""
    weights = np.zeros((3, 8, 12, 3), np.float32)
    weights[0, :4, :4, 0] = weights[2, 4:, 8:, 1] = 1 / 16
    flatten = helper.make_node("Flatten", ["image"], ["flat"])
    logits = [flatten, helper.make_node("MatMul", ["flat", "weights"], ["logits"])]
    softmax = [*logits, helper.make_node("Softmax", ["logits"], ["probabilities"])]
    cases = {
        "nchw-logits": (logits, (None, 3, 8, 12), weights, 3),
        "nhwc-softmax": (softmax, (1, None, None, 3), weights.transpose(1, 2, 0, 3), 3),
        "grey-one-logit": (logits, (None, 1, 8, 12), weights[0, :, :, 0], 1),
    }
    (FIXTURES / "images").mkdir(exist_ok=True)
    for name, (nodes, shape, matrix, width) in cases.items():
        graph = helper.make_graph(
            nodes,
            name,
            [tensor("image", TensorProto.FLOAT, *shape)],
            [tensor(nodes[-1].output[0], TensorProto.FLOAT, shape[0], width)],
            [numpy_helper.from_array(matrix.reshape(-1, width), "weights")],
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        onnx.checker.check_model(model)
        onnx.save(model, FIXTURES / "images" / f"{name}.onnx")


def scikit_learn_answers() -> None:
    random = np.random.default_rng(3)
    # Multiples of 2^-14 are exact in the 32 bits that scikit-learn's trees use.
    cells = np.round(random.normal(0.5, [1, 2, 0.5, 1], (340, 4)) * 2**14) / 2**14
    score = cells[:, 0] + np.sin(cells[:, 1]) - cells[:, 2] + random.normal(size=340) * 0.5
    gappy = np.where((random.random(cells.shape) < 0.3) & (score[:, None] > 0.3), np.nan, cells)
    logistic = LogisticRegression(alpha=5, tol=1e-10, solver="newton-cholesky")
    tree = DecisionTreeClassifier(max_depth=3, min_samples_leaf=12, random_state=0)
    models = {
        "bernoulli": BernoulliNB(binarize=0.5),
        "gaussian": GaussianNB(),
        "logistic": make_pipeline(StandardScaler(), logistic),
        "neighbours": KNeighborsClassifier(5),
        "tree": tree,
        "tree with gaps": tree,
        "forest": RandomForestClassifier(4000, max_depth=4, random_state=0),
    }
    tasks = []
    for labels in (TARGETS["binary"](score)[:300], TARGETS["classes"](score)[:300]):
        answers = {}
        for name, model in models.items():
            rows = gappy if name.endswith("gaps") else cells
            answers[name] = rounded(model.fit(rows[:300], labels).predict_proba(rows[300:]))
        tasks.append({"labels": labels.tolist(), "probabilities": answers})
    with_nulls = [[None if np.isnan(cell) else cell for cell in row] for row in gappy]
    content = {"rows": cells.tolist(), "rows_with_gaps": with_nulls, "tasks": tasks}
    dump(FIXTURES / "scikit-learn.json", content)


def main() -> None:
    if xgb.__version__.startswith("1.7"):
        for name in OLD_XGBOOST:
            xgboost_case(f"xgboost-1.7-{name}", XGBOOST[name])
        return
    for name, case in XGBOOST.items():
        xgboost_case(f"xgboost-{name}", case)
    for name, case in LIGHTGBM.items():
        lightgbm_case(f"lightgbm-{name}", case)
    onnx_matrix_cases()
    onnx_pipeline_case()
    image_classifiers()
    scikit_learn_answers()


if __name__ == "__main__":
    main()
