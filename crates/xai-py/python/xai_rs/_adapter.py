"""The one interface to every kind of model."""

from collections.abc import Callable, Sequence
from typing import Any

from . import _native
from ._layout import Layout
from ._outputs import Outputs
from ._types import Scale


class Adapter:
    """A plain callable. Subclasses know more of their model."""

    # The names of the columns that it was trained on, in order.
    trained_on: Sequence[str] | None = None
    # Its classes, or the names of its outputs.
    classes: Sequence[Any] | None = None
    # The scales on which it answers, its usual one first. Empty if they are not known.
    scales: tuple[Scale, ...] = ()
    # Whether `read` is worth trying.
    is_readable = False
    # Whether its margins are a sum of trees.
    is_boosted = False
    # Whether `call` works, so that what is read can be checked and done without.
    is_callable = True
    # How far its own rounding may take its predictions from ours, relative to their size.
    rounding = 1e-9

    def __init__(self, model: Callable[[Any], Any]) -> None:
        self.model: Any = model

    def call(self, scale: Scale | None, rows: Any) -> Any:
        return self.model(rows)

    def read(self, layout: Layout, data: _native.Table, outputs: Outputs) -> _native.Model:
        """The model in Rust, on its usual scale, with the names in `outputs`."""
        raise NotImplementedError
