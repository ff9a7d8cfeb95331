"""Reading a model into Rust, part by part.

A *leaf* is a part that has no parts of its own, such as a booster. Each leaf is read as a model of the
user's own columns, behind all the steps that lead to it. Wrappers then combine those models.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from . import _native
from ._adapt import adapt_estimator
from ._adapter import Adapter
from ._errors import DataError, UnsupportedError
from ._estimators import Estimator
from ._layout import Layout
from ._mixing import mixing_step
from ._outputs import Outputs
from ._steps import Prepared, Step, run
from ._types import Floats, Scale

# A leaf that is called gets every prepared cell written out. Past this many columns, running the
# steps costs less.
WIDEST_WRITTEN_OUT = 512
# A library's stated rounding is this many times what it usually is.
ROUNDING_TO_SPARE = 10.0
# No calibration excuses a larger difference from the model's own predictions than this.
MOST_ROUNDING = 1e-2


class MixedColumns(UnsupportedError):
    """A step is not column-wise."""


class UnknownPart(Exception):
    """A wrapper has a part that is no estimator. The wrapper is then called, with no warning."""


class Reader:
    """One reading of a model, for rows whose values are among those of the `known` cells."""

    def __init__(
        self, adapter: Adapter, layout: Layout, known: Floats, table: _native.Table
    ) -> None:
        self.adapter, self.layout, self.known, self.table = adapter, layout, known, table
        # Whether anything was read, so that this is quicker than calling the whole model.
        self.is_useful = False
        self.calls_a_leaf = False
        self.leaf_rounding = adapter.rounding
        self.steepness = 1.0
        self.leaves: dict[tuple[Any, ...], _native.Model] = {}
        self.preparations: dict[tuple[Any, ...], tuple[_native.Preparation, Prepared]] = {}

    def model(self, own: Outputs, scale: Scale) -> _native.Model:
        return self.adapter.compose(Place(self, own.classes), scale)

    @property
    def rounding(self) -> float:
        """How far the model's own predictions may be from ours, relative to their size."""
        magnified = self.leaf_rounding * self.steepness / ROUNDING_TO_SPARE
        return max(self.leaf_rounding, min(magnified, MOST_ROUNDING))

    def admit(self, rows: _native.Table) -> list[_native.Admission] | None:
        """While these are kept, the models take the values of `rows` too. None if they cannot."""
        try:
            found = [
                learnt.admit(rows, prepared) for learnt, prepared in self.preparations.values()
            ]
        except DataError:
            return None
        admissions = [admission for admission in found if admission is not None]
        return admissions if len(admissions) == len(found) else None


@dataclass(frozen=True)
class Place:
    """Where a part stands in the model: which steps come before it, and what its outputs are called."""

    _reader: Reader
    _classes: tuple[Any, ...]
    _steps: tuple[Step, ...] = ()

    def after(self, steps: Sequence[Step]) -> "Place":
        return replace(self, _steps=(*self._steps, *steps))

    def naming(self, classes: tuple[Any, ...]) -> "Place":
        return replace(self, _classes=classes)

    def outputs(self, scale: Scale) -> Outputs:
        return Outputs(scale, self._classes)

    def allow_for(self, steepness: float) -> None:
        """Notes that a wrapper may magnify its parts' rounding by this much."""
        self._reader.steepness = max(self._reader.steepness, steepness)

    def part(self, model: Any, scale: Scale) -> _native.Model:
        adapter = adapt_estimator(model)
        if adapter is None or scale not in adapter.scales:
            raise UnknownPart
        return adapter.compose(self, scale)

    def leaf(self, adapter: Adapter, scale: Scale) -> _native.Model:
        reader, own = self._reader, self.outputs(adapter.scales[0])
        reader.leaf_rounding = max(reader.leaf_rounding, adapter.rounding)
        if adapter.is_readable:
            key = id(adapter.model), self._identity
            if key not in reader.leaves:
                reader.leaves[key] = self._read(adapter, own)
            if (model := adapter.on_scale(reader.leaves[key], scale, own)) is not None:
                reader.is_useful = True
                return model
        return self.called(adapter, scale)

    def called(self, adapter: Adapter, scale: Scale) -> _native.Model:
        """The part as a function that Rust calls."""
        reader, labels = self._reader, tuple(adapter.classes or ())
        outputs = Outputs(adapter.scales[0], self._classes, labels or None).on(scale)
        call = partial(_answer, adapter, scale, outputs)
        reader.calls_a_leaf = True
        # A library's own rounding may depend on its batch, and on how the batch lies in memory.
        reader.leaf_rounding = max(reader.leaf_rounding, 1e-5)
        # Steps on numbers alone take no longer than looking their results up does.
        if self._steps and reader.layout.has_levels:
            learnt, prepared = self._preparation(0.0, ())
            if len(prepared.layout.columns) <= WIDEST_WRITTEN_OUT:
                reader.is_useful = True
                last = _native.Model.called(outputs.to_json(), partial(call, prepared.decode))
                return last.behind(learnt)
        return _native.Model.called(outputs.to_json(), partial(call, self._prepare))

    def _read(self, adapter: Adapter, own: Outputs) -> _native.Model:
        layout = self._reader.layout
        # A wrapper does not say which numbers its parts take as categories, so those are prepared.
        if not self._steps and all(map(layout.is_categorical, adapter.category_columns)):
            return adapter.read(layout, self._reader.table, own)
        learnt, prepared = self._preparation(adapter.absent, adapter.categorical())
        assert prepared.table is not None
        return adapter.read(prepared.layout, prepared.table, own).behind(learnt)

    def _preparation(
        self, absent: float, categorical: Sequence[int]
    ) -> tuple[_native.Preparation, Prepared]:
        reader, key = self._reader, (self._identity, repr(absent), *categorical)
        if key not in reader.preparations:
            prepared = Prepared(self._prepare, categorical)
            learnt = _native.Preparation.learn(reader.table, absent, prepared)
            if learnt is None:
                step = mixing_step(self._steps, self._as_rows, reader.known)
                raise MixedColumns(f"{step} makes a column of several columns, or of several rows")
            reader.preparations[key] = learnt, prepared
        return reader.preparations[key]

    @property
    def _identity(self) -> tuple[int, ...]:
        return tuple(id(step.transformer) for step in self._steps)

    # Rust keeps these two functions, where the garbage collector cannot see them. So they must not
    # refer to the reader, which keeps Rust's models.

    @property
    def _as_rows(self) -> Callable[[Floats], Any]:
        return partial(_as_rows, self._reader.adapter, self._reader.layout)

    @property
    def _prepare(self) -> Callable[[Floats], Any]:
        as_rows, steps = self._as_rows, self._steps
        return lambda cells: run(steps, as_rows(cells))


def _as_rows(adapter: Adapter, layout: Layout, cells: Floats) -> Any:
    rows = layout.decode(cells)
    return adapter.as_given(rows) if isinstance(adapter, Estimator) else rows


def _answer(
    adapter: Adapter,
    scale: Scale,
    outputs: Outputs,
    as_rows: Callable[[Floats], Any],
    cells: Floats,
) -> Floats:
    return outputs.matrix(adapter.call(scale, as_rows(cells)))
