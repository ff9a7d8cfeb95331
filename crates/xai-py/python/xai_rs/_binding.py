"""A model and its reference data as Rust holds them, and the rows that they are right for."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from . import _native
from ._host import Host
from ._layout import Layout
from ._reader import Reader
from ._types import Floats, Positions


@dataclass(eq=False)
class Binding:
    """The subject in Rust, under one layout."""

    layout: Layout
    data: _native.Table
    model: _native.Model
    host: Host
    # Pairs of our model and the library's that must agree, with the size of their outputs. The
    # last is on the scale of `model`.
    checks: list[tuple[_native.Model, "Binding", float]] = field(default_factory=list)
    # What a method has built on it.
    engine: _native.Explainer | None = None
    # How the model was read, unless it is called.
    reader: Reader | None = None
    # Those of the rows that the user gave. `data` lacks the rows whose weight is 0.
    weights: Floats | None = None

    @cached_property
    def reference(self) -> _native.Table:
        """The reference data with its weights."""
        return self.data if self.weights is None else self.data.as_reference(self.weights)

    def predict(self, rows: _native.Table) -> Floats:
        return self.model.predict(self.host, rows)


class Group(NamedTuple):
    """Some of the rows to explain, with a binding that is right for them all."""

    binding: Binding
    positions: Positions
    cells: Floats
    table: _native.Table
    # Those of the binding's model, if checking the rows has given them.
    predictions: Floats | None = None
    # The binding's model takes these rows' values only for as long as this is kept.
    admissions: list[_native.Admission] | None = None
