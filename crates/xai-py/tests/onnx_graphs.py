"""ONNX files for the tests: skl2onnx's exports, and graphs written as PyTorch exports them."""

import json
import os
import subprocess

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper, numpy_helper
from skl2onnx import to_onnx

needs_command = pytest.mark.skipif("XAI_COMMAND" not in os.environ, reason="needs XAI_COMMAND")


def export(folder, estimator, rows, **options):
    """`options` are skl2onnx's for the last step."""
    last = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
    model = to_onnx(estimator, rows[:1], options={id(last): options} if options else None)
    onnx.save(model, folder / "model.onnx")
    return folder / "model.onnx"


def node(operator, inputs, output, **attributes):
    return helper.make_node(operator, inputs.split(" "), [output], **attributes)


def write_graph(folder, nodes, constants, widths, opset=20):
    """A graph from the table `x` to the table `y`, whose numbers of columns are `widths`."""
    x, y = (
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None, width])
        for name, width in zip("xy", widths, strict=True)
    )
    arrays = {name: np.asarray(value) for name, value in constants.items()}
    tensors = [
        numpy_helper.from_array(array.astype("f4") if array.dtype.kind == "f" else array, name)
        for name, array in arrays.items()
    ]
    graph = helper.make_graph(nodes, "network", [x], [y], tensors)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=9)
    onnx.save(model, folder / "model.onnx")
    return folder / "model.onnx"


def run_graph(path, rows):
    return onnxruntime.InferenceSession(path).run(["y"], {"x": np.asarray(rows, "f4")})[0]


def xai(*arguments):
    command = [os.environ["XAI_COMMAND"], *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def xai_records(*arguments):
    done = xai(*arguments, "--format", "jsonl")
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]
