"""Builds ONNX graphs node by node, and records the answers of the models that they stand for."""

# Not every library here ships type information.
# mypy: disable-error-code="import-untyped"

import os
from typing import Any

import numpy as np
import onnx
import pandas as pd
from onnx import TensorProto, helper, numpy_helper
from recording import FIXTURES, write
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from synthetic import TARGETS, Array, people

ML = "ai.onnx.ml"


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


if __name__ == "__main__":
    onnx_matrix_cases()
    onnx_pipeline_case()
    image_classifiers()
