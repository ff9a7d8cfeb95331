"""Writing what a library says of a model.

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
"""

# Not every library here ships type information.
# mypy: disable-error-code="import-untyped"

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from synthetic import Array, is_category

FIXTURES = Path(__file__).parents[1] / "fixtures"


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
