"""Counting the model rows that a tool really spends."""

from collections.abc import Callable
from typing import Any

from .arrays import Floats


class Counted:
    def __init__(self, model: Callable[[Floats], Any]) -> None:
        self._model = model
        self.rows = 0

    def __call__(self, rows: Floats) -> Any:
        self.rows += len(rows)
        return self._model(rows)
