"""Tables with words in them, and the models that a lender would ship."""

from pathlib import Path
from typing import Any

import pandas as pd  # type: ignore[import-untyped, unused-ignore]
import xgboost
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

NAMES = ("credit", "census")


def read(name: str, adult_csv: Path) -> tuple[Any, Any, int]:
    """The rows, their classes, and how many of the first are for training and reference."""
    if name == "census":
        people = pd.read_csv(adult_csv, skipinitialspace=True)
        return people, (people.pop("income") == ">50K").to_numpy(dtype=int), 30_000
    path = adult_csv.with_name("german.csv")
    if not path.is_file():
        raise SystemExit(f"there is no file {path}; docs/performance.md says what it must hold")
    loans = pd.read_csv(path)
    return loans, (loans.pop("class") == 2).to_numpy(dtype=int), 800


def words_of(frame: Any) -> list[str]:
    return list(frame.select_dtypes(exclude="number"))


def with_categories(frame: Any) -> Any:
    return frame.astype(dict.fromkeys(words_of(frame), "category"))


def shipped_models(frame: Any, labels: Any) -> dict[str, Any]:
    # alibi's environment reads other workloads through this module, and lacks these two.
    import catboost
    import lightgbm

    words = words_of(frame)

    def pipeline(last: Any) -> Any:
        steps = make_column_transformer(
            (OneHotEncoder(handle_unknown="ignore", sparse_output=False), words),
            remainder=make_pipeline(SimpleImputer(), StandardScaler()),
        )
        return make_pipeline(steps, last).fit(frame, labels)

    def of_catboost(**settings: int) -> Any:
        model = catboost.CatBoostClassifier(300, verbose=0, allow_writing_files=False, **settings)
        return model.fit(frame, labels, cat_features=words)

    calibrated = CalibratedClassifierCV(lightgbm.LGBMClassifier(verbose=-1), method="isotonic")
    return {
        "Pipeline": pipeline(xgboost.XGBClassifier(n_estimators=100, max_depth=6)),
        "scorecard": pipeline(LogisticRegression(max_iter=1000)),
        "calibrated booster": calibrated.fit(with_categories(frame), labels),
        "CatBoost without combinations": of_catboost(max_ctr_complexity=1),
        "CatBoost with combinations": of_catboost(),
    }
