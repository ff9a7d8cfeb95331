"""The models and rows that every tool is given."""

import hashlib
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd  # type: ignore[import-untyped, unused-ignore]
import xgboost
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier

from . import frames
from .arrays import Floats


@dataclass(frozen=True)
class Network:
    """A ReLU network in plain NumPy, so that no library's checks slow each call down."""

    mean: Floats
    spread: Floats
    layers: list[tuple[Floats, Floats]]

    def __call__(self, rows: Floats) -> Floats:
        # Pieces that stay in cache give a row the same cost in a batch of any size.
        pieces = np.array_split(rows, range(2048, len(rows), 2048))
        return np.concatenate([self._margins(piece) for piece in pieces])

    def _margins(self, rows: Floats) -> Floats:
        signal = (rows - self.mean) / self.spread
        for weights, bias in self.layers[:-1]:
            signal = np.maximum(signal @ weights + bias, 0)
        weights, bias = self.layers[-1]
        return (signal @ weights + bias)[:, 0]


@dataclass(frozen=True)
class Workload:
    """A classifier of two classes, with all its rows. Categories are integer codes.

    A workload of `frames` has a frame as its rows instead, and several models by name.
    """

    name: str
    model: Any
    rows: Floats
    categorical: list[int]
    # How many of the first rows are reference data, where later ones are explained.
    split: int

    @property
    def reference(self) -> Floats:
        return self.rows[: self.split]

    @property
    def later(self) -> Floats:
        return self.rows[self.split :]

    @property
    def is_xgboost(self) -> bool:
        return isinstance(self.model, xgboost.Booster)

    @property
    def has_trees(self) -> bool:
        return not isinstance(self.model, Network)

    def repeated(self, count: int) -> Floats:
        """This many rows, starting again after the last."""
        return np.resize(self.rows, (count, self.rows.shape[1]))

    def score(self, rows: Floats) -> Floats:
        """What SHAP explains: the margin, or a forest's probability of the second class."""
        if self.is_xgboost:
            return self.model.inplace_predict(rows, predict_type="margin")
        return self.model.predict_proba(rows)[:, 1] if self.has_trees else self.model(rows)

    def probabilities(self, rows: Floats) -> Floats:
        second = np.asarray(self.score(rows), dtype=float)
        if not isinstance(self.model, RandomForestClassifier):
            second = (1 + np.tanh(second / 2)) / 2
        return np.column_stack([1 - second, second])

    def labels(self, rows: Floats) -> Any:
        middle = 0.5 if isinstance(self.model, RandomForestClassifier) else 0
        return (self.score(rows) > middle).astype(int)


def load(name: str, adult_csv: Path, folder: Path) -> Workload:
    """Trains the model, unless `folder` has one from this code, these libraries and this data."""
    sources = (
        Path(__file__),
        Path(frames.__file__),
        Path(__file__).with_name("peers.txt"),
        adult_csv,
    )
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    path = folder / f"{name}-{digest[:12]}.pickle"
    if not path.exists():
        unfinished = path.with_suffix(".part")
        with unfinished.open("wb") as file:
            _PortablePickler(file, protocol=4).dump(_train(name, adult_csv))
        unfinished.replace(path)
    workload: Workload = pickle.loads(path.read_bytes())
    return workload


class _PortablePickler(pickle.Pickler):
    """alibi's NumPy 1 cannot read NumPy 2's own form of the dtype of a forest's nodes."""

    def reducer_override(self, item: Any) -> Any:
        if isinstance(item, np.dtype) and item.fields and item.isalignedstruct:
            return np.dtype, ([(name, field[0]) for name, field in item.fields.items()], True)
        return NotImplemented


def _train(name: str, adult_csv: Path) -> Workload:
    if name in frames.NAMES:
        frame, labels, split = frames.read(name, adult_csv)
        return Workload(
            name, frames.shipped_models(frame[:split], labels[:split]), frame, [], split
        )
    if name == "wide":
        rows, labels = _wide()
        return Workload(name, _boost(rows, labels, trees=500, rate=0.05), rows, [], 9_000)
    rows, labels, categorical = _adult(adult_csv)
    model: Any
    if name == "adult":
        model = _boost(rows, labels, trees=100, rate=0.3)
    elif name == "forest":
        model = RandomForestClassifier(10, min_samples_leaf=5, random_state=0).fit(rows, labels)
    else:
        mean, spread = rows.mean(axis=0), rows.std(axis=0)
        fitted = MLPClassifier((64, 64), early_stopping=True, random_state=0)
        fitted.fit((rows - mean) / spread, labels)
        model = Network(mean, spread, list(zip(fitted.coefs_, fitted.intercepts_, strict=True)))
    return Workload(name, model, rows, categorical, 30_000)


def _boost(rows: Floats, labels: Any, trees: int, rate: float) -> xgboost.Booster:
    settings = {"objective": "binary:logistic", "max_depth": 6, "eta": rate, "seed": 0}
    return xgboost.train(settings, xgboost.DMatrix(rows, label=labels), num_boost_round=trees)


def _adult(path: Path) -> tuple[Floats, Any, list[int]]:
    people = pd.read_csv(path, skipinitialspace=True)
    if people.shape != (32_561, 15) or "income" not in people:
        raise SystemExit(f"{path} must have a header that ends in income, and 32,561 rows of 15")
    labels = (people.pop("income") == ">50K").to_numpy(dtype=int)
    words = people.select_dtypes(exclude="number").columns
    for word in words:
        people[word] = people[word].astype("category").cat.codes
    categorical = [position for position, name in enumerate(people) if name in words]
    return np.ascontiguousarray(people, dtype=float), labels, categorical


def _wide() -> tuple[Floats, Any]:
    """120 normal columns of falling importance, with 12 interactions and noise."""
    random = np.random.default_rng(0)
    columns = random.normal(size=(10_000, 120))
    score = columns @ (random.normal(size=120) / np.sqrt(np.arange(1, 121)))
    score += (columns[:, 0:60:5] * columns[:, 7:67:5]).sum(axis=1) / 2
    # Whole numbers are the same in 32 and 64 bits, and in a rule that a peer prints.
    return np.round(1000 * columns), (score + random.normal(size=10_000) > 0).astype(int)
