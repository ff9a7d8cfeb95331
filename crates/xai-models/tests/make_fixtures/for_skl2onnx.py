"""Exports a pipeline of strings with skl2onnx 1.20, and records scikit-learn 1.7's answers.

Its columns have the same levels, which only some of them pad, as in a file with ", " between its
fields. The recorded rows are trimmed.
"""

# Not every library here ships type information.
# mypy: disable-error-code="import-untyped"

import numpy as np
import onnx
import pandas as pd
from recording import write
from skl2onnx import to_onnx
from skl2onnx.common.data_types import StringTensorType
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder
from synthetic import ROWS

PADDINGS = {"owner": "{}", "insured": " {}", "married": "{} ", "retired": "{}"}


def main() -> None:
    is_yes = np.random.default_rng(0).random((ROWS, len(PADDINGS))) < 0.5
    trimmed = pd.DataFrame(np.where(is_yes, "yes", "no"), columns=list(PADDINGS))
    padded = pd.DataFrame({name: trimmed[name].map(to.format) for name, to in PADDINGS.items()})
    imputer = SimpleImputer(missing_values="?", strategy="most_frequent")
    encoder = make_column_transformer(
        (make_pipeline(imputer, OneHotEncoder(handle_unknown="ignore")), ["insured", "owner"]),
        (OrdinalEncoder(), ["retired", "married"]),
    )
    fitted = make_pipeline(encoder, LogisticRegression()).fit(padded, is_yes @ [1, 2, 3, 4] > 4)
    inputs = [(name, StringTensorType([None, 1])) for name in PADDINGS]
    graph = to_onnx(fitted, initial_types=inputs, name="strings", target_opset=17)
    rows = trimmed.astype("category").head(12)
    directory = write("onnx-strings", rows, predictions=fitted.predict_proba(padded.head(12)))
    onnx.save(graph, directory / "model.onnx")


if __name__ == "__main__":
    main()
