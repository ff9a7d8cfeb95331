"""What Python lends to a run in Rust."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ._types import Floats


def unheard(rows_explained: int, model_rows: int) -> None:
    """Takes the progress of a run that nobody watches."""


@dataclass(frozen=True)
class Host:
    predict: Callable[[Any], Floats]
    report: Callable[[int, int], None] = unheard
