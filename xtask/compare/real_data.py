"""Real data sets, each with an outcome to predict."""

from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits


def load(name: str, folder: Path) -> tuple[Any, Any]:
    """A set's features and its outcome. Those that scikit-learn lacks are read from `folder`."""
    if name == "adult":
        rows = _read(folder / "adult.csv", skipinitialspace=True, na_values="?")
        return rows, rows.pop("income").str.startswith(">")
    if name == "German credit":
        rows = _read(folder / "german.csv")
        return rows, rows.pop("class") == 2
    if name == "white wine":
        rows = _read(folder / "wine-white.csv")
        return rows, rows.pop("quality") > 5
    if name == "divorce":
        rows = _read(folder / "divorce.csv", sep=";").dropna()
        return rows, rows.pop("Class") == 1
    if name == "diabetes":
        rows, progress = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
        return rows, progress > progress.median()
    loaders = {"breast cancer": load_breast_cancer, "digits": load_digits}
    rows, outcome = loaders[name](return_X_y=True, as_frame=True)
    return rows, outcome


def _read(path: Path, **settings: Any) -> Any:
    if not path.is_file():
        raise SystemExit(f"there is no file {path}; docs/performance.md says where it comes from")
    return pd.read_csv(path, **settings)
