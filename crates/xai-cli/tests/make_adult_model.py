"""Trains the XGBoost model that the Adult tests explain.

Usage: python make_adult_model.py adult.csv model.json

It needs pandas, and XGBoost 3.1 or later, whose files hold the names of categories.
"""

import argparse
from pathlib import Path

import pandas as pd  # type: ignore[import-untyped, unused-ignore]
import xgboost


def train(table: Path) -> xgboost.Booster:
    """Fits 100 trees of depth 6. Class 1 is an income above 50K."""
    people = pd.read_csv(table, skipinitialspace=True, na_values="?")
    labels = people.pop("income") == ">50K"
    words = people.select_dtypes(exclude="number").columns
    people = people.astype(dict.fromkeys(words, "category"))
    matrix = xgboost.DMatrix(people, label=labels, enable_categorical=True)
    settings = {"objective": "binary:logistic", "max_depth": 6, "nthread": 1, "seed": 0}
    return xgboost.train(settings, matrix, num_boost_round=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("model", type=Path)
    arguments = parser.parse_args()
    train(arguments.table).save_model(arguments.model)


if __name__ == "__main__":
    main()
