"""Judges the rules of both of Anchors' samplers on real rows that were not in the reference data.

Run `python -m compare.realistic_rules FOLDER` in `xtask`. The folder holds adult.csv, german.csv,
wine-white.csv and divorce.csv, each with a header line.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import xai_rs
from scipy.stats import binom
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from xgboost import XGBClassifier

SPLITS = range(10, 15)
CLAIMS = ("certified", "no_condition_needed", "certified_on_generated_rows")


def data_sets(folder: Path) -> Iterator[tuple[str, Any, Any]]:
    """Each set's name, features and outcome."""
    adult = pd.read_csv(folder / "adult.csv", skipinitialspace=True, na_values="?")
    yield "adult", adult, adult.pop("income").str.startswith(">")
    german = pd.read_csv(folder / "german.csv")
    yield "German credit", german, german.pop("class") == 2
    wine = pd.read_csv(folder / "wine-white.csv")
    yield "white wine", wine, wine.pop("quality") > 5
    cancer = load_breast_cancer(as_frame=True)
    yield "breast cancer", cancer.data, cancer.target
    divorce = pd.read_csv(folder / "divorce.csv", sep=";").dropna()
    yield "divorce", divorce, divorce.pop("Class") == 1


def split(rows: Any, outcome: Any, seed: int) -> tuple[Any, Any, Any]:
    """A model, the 60% of the rows that it was trained on, and the rest."""
    rows = rows.astype(dict.fromkeys(rows.select_dtypes(exclude="number"), "category"))
    first, rest = np.split(
        np.random.default_rng(seed).permutation(len(rows)), [int(0.6 * len(rows))]
    )
    model = (
        RandomForestClassifier(100, random_state=0)
        if len(rows) < 600
        else XGBClassifier(
            n_estimators=100, max_depth=4, learning_rate=0.1, enable_categorical=True, n_jobs=1
        )
    )
    return (
        model.fit(rows.iloc[first], outcome.iloc[first].astype(int)),
        rows.iloc[first],
        rows.iloc[rest],
    )


def judge(splits: list[tuple[Any, Any, Any]], sampling: Literal["independent", "realistic"]) -> str:
    """The cells of one line of the table."""
    judged, explained = [], 0
    for model, reference, later in splits:
        count = 20 if len(later) < 100 else 40
        anchors, labels = xai_rs.Anchors(model, reference, sampling=sampling), model.predict(later)
        result = anchors.explain(later[:count], progress=False)
        explained += count
        for row in np.flatnonzero(np.isin(result.status, CLAIMS)).tolist():
            rule = result[row].conditions[0]
            covered = anchors.covers(rule, later[count:])
            features = len({condition["feature"] for condition in rule})
            agreeing = (labels[count:][covered] == labels[row]).sum()
            is_real = result.measured_on[row] == "real_rows"
            judged.append((features, covered.mean(), agreeing, covered.sum(), is_real))
    lengths, coverage, hits, rows, real = np.array(judged, dtype=float).T
    refuted = binom.cdf(hits, rows, 0.95) <= 0.05
    return (
        f"{len(judged) / explained:.1%} | {real.mean():.0%} | {np.median(lengths):g} | "
        f"{coverage.mean():.3f} | {hits.sum() / rows.sum():.3f} | {refuted.mean():.1%}"
    )


def main(folder: Path) -> None:
    for name, rows, outcome in data_sets(folder):
        splits = [split(rows, outcome, seed) for seed in SPLITS]
        print(f"| {name} | independent | {judge(splits, 'independent')} |")
        print(f"| | realistic | {judge(splits, 'realistic')} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
