from collections.abc import Iterable, Sequence
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from ._host import Host
from ._settings import Method
from ._sklearn_trees import TreeArrays

__all__ = [
    "VERSION",
    "Explainer",
    "Faithfulness",
    "Masker",
    "Model",
    "ModelFile",
    "Table",
    "TreeExplainer",
    "attribution_arrays",
    "exact_records",
    "fitted_trees",
    "highlighted_text",
    "html",
    "image_overlay",
    "pick",
    "require_warning_kind",
    "rule",
    "svg",
    "text",
]

VERSION: str

@final
class Table:
    def __new__(
        cls, columns: str, groups: Sequence[tuple[str, Sequence[str]]], cells: NDArray[np.float64]
    ) -> Table: ...
    def with_cells(self, cells: NDArray[np.float64]) -> Table: ...
    def feature_values(self) -> str: ...

@final
class Model:
    @staticmethod
    def hosted(outputs: str) -> Model: ...
    @property
    def is_sum_of_trees(self) -> bool: ...
    @property
    def outputs(self) -> str: ...
    def margins(self) -> Model: ...
    def labels(self, like: Table) -> Model: ...
    def predict(self, host: Host, rows: Table) -> NDArray[np.float64]: ...

@final
class ModelFile:
    def __new__(cls, content: bytes, all_rounds: bool) -> ModelFile: ...
    @property
    def has_trees(self) -> bool: ...
    @property
    def column_names(self) -> list[str] | None: ...
    @property
    def outputs(self) -> str: ...
    def bind(
        self, data: Table, columns: Sequence[str] | None, outputs: str
    ) -> tuple[Model, list[str]]: ...

@final
class Explainer:
    def __new__(cls, host: Host, method: Method, model: Model, data: Table) -> Explainer: ...
    def explain(self, host: Host, rows: Table, all_outputs: bool) -> list[list[str]]: ...

@final
class TreeExplainer:
    def __new__(
        cls, host: Host, model: Model, data: Table, path_dependent: bool, output: int | None
    ) -> TreeExplainer: ...
    @property
    def output(self) -> int | None: ...
    @property
    def run(self) -> str: ...
    def explain(self, host: Host, rows: Table) -> tuple[NDArray[np.float64], list[float]]: ...

@final
class Faithfulness:
    def __new__(
        cls, model: Model, data: Table, seed: int, budget: int | None, log_odds: bool
    ) -> Faithfulness: ...
    def audit(self, host: Host, rows: Table, records: Sequence[str]) -> list[str]: ...
    def curves(self, host: Host, rows: Table, records: Sequence[str] | None) -> list[str]: ...

@final
class Masker:
    @staticmethod
    def of_text(
        text: str, spans: Sequence[tuple[int, int]] | None, by_position: bool, mask_token: str
    ) -> Masker: ...
    @staticmethod
    def of_image(
        host: Host,
        pixels: NDArray[np.uint8],
        segments: int | NDArray[np.int64],
        compactness: float,
        cover: tuple[int, int, int] | float | None,
    ) -> Masker: ...
    def spans(self) -> list[list[tuple[int, int]]]: ...
    def explain(self, host: Host, method: Method, outputs: str) -> str: ...

def attribution_arrays(
    records: Sequence[str], features: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]: ...
def pick(records: Sequence[str], budget: int, top: int) -> str: ...
def highlighted_text(text: str, record: str, title: str, top: int) -> str: ...
def image_overlay(pixels: NDArray[np.uint8], record: str, title: str, top: int) -> str: ...
def fitted_trees(
    data: Table,
    sources: Sequence[tuple[int, Sequence[float] | None]],
    outputs: str,
    link: str,
    base: Sequence[float],
    trees: Sequence[TreeArrays],
) -> Model: ...
def exact_records(
    row: Table, run: str, outputs: str, first: int, numbers: Sequence[tuple[float, float, Any]]
) -> list[str]: ...
def text(record: str, top: int) -> str: ...
def require_warning_kind(kind: str) -> None: ...
def rule(conditions: str) -> str: ...
def svg(record: str, top: int) -> str: ...
def html(records: Iterable[str], title: str, top: int) -> str: ...
