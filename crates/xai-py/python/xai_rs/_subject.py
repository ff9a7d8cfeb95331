"""The function that is explained, with its reference data."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._adapt import adapt
from ._adapter import Adapter
from ._description import Description
from ._errors import DataError, SettingError, XaiError, warn
from ._host import Host
from ._layout import Layout, as_rows, is_frame
from ._outputs import Outputs
from ._types import Floats, Positions, Scale

# About how many reference rows show what an undeclared model returns.
TRIAL_ROWS = 500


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


class Subject:
    def __init__(
        self, model: Any, data: Any, described: Description, request: _native.Request
    ) -> None:
        classes = described.classes
        self._adapter, output = adapt(model, described.output, classes is not None)
        if np.ndim(data) == 1:
            raise DataError("the reference data must have two dimensions: rows and columns")
        data = as_rows(data)
        if len(data) == 0:
            raise DataError("there are no rows")
        if not is_frame(data):
            # It is read column by column, several times.
            data = np.asfortranarray(data)
        layout = Layout.of(
            data,
            self._adapter.trained_on,
            described.feature_names,
            () if described.categorical is None else described.categorical,
            described.groups or {},
        )
        if len(layout.columns) < data.shape[1] and not layout.is_frame:
            raise DataError("an array must have just the columns that the model was trained on")
        self.layout = layout.with_fractions() if request.draws_fractions else layout
        self._cells = self.layout.encode(self.layout.select(data) if is_frame(data) else data)
        self._table: _native.Table | None = self.layout.table(self._cells)
        self._reads_trees = self._adapter.is_readable and not (
            request.needs_few_model_rows and self._adapter.is_callable
        )
        step = len(self._cells) // TRIAL_ROWS
        every_row = partial(self.layout.decode, self._cells)
        find_outputs = partial(self._adapter.outputs, output, classes, request.explains_decision)
        if step > 1:
            self._own = find_outputs(partial(self.layout.decode, self._cells[::step]), every_row)
        else:
            self._own = find_outputs(every_row)
        default = request.default_scale(self._adapter.scales, self._adapter.is_boosted)
        # A model's own labels need not be the classes with the highest scores.
        chosen = default or output if request.explains_decision else output or default
        self._scale = chosen or self._own.scale
        self._bindings: dict[bool, Binding] = {}

    def __getstate__(self) -> dict[str, Any]:
        # They are built and checked anew, against the library that is installed there.
        return {**self.__dict__, "_bindings": {}, "_table": None}

    def binding(self) -> Binding:
        """The binding of rows like the reference data's."""
        return self._bound(self.layout, self._reads_trees)

    def some_reference_rows(self, count: int) -> Any:
        """About `count` of them, as the model takes them."""
        return self.layout.decode(self._cells[:: max(1, len(self._cells) // count)])

    def finest_answers(self, rows: Any) -> Any:
        """The model's own answers on its usual scale, which for a classifier is not its labels."""
        return self._own.matrix(self._adapter.call(self._own.scale, rows))

    def split(self, rows: Any, check: bool = True) -> Iterator[Group]:
        """Selected rows in groups. With `check`, the model is called where its trees are wrong."""
        if check:
            self._adapter.require_same_names()
        for layout, positions, cells in self.layout.split(rows):
            binding = self._bound(layout, self._reads_trees)
            group = Group(binding, positions, cells, binding.data.with_cells(cells))
            if len(cells) == len(rows):
                for message in group.table.empty_columns(binding.data):
                    warn(message)
            yield self._checked(group) if check and binding.checks else group

    def _checked(self, group: Group) -> Group:
        """The group with its predictions, or else with a binding that calls the model."""
        trial = group.table.with_mixtures(group.binding.data)
        for ours, theirs, size in group.binding.checks:
            found = ours.predict(theirs.host, trial)
            # A value that is misread may leave a row's own prediction right, and only spoil its
            # explanation. So after one difference, no row of the group is trusted.
            if self._rows_off(found, theirs.predict(trial), size):
                warn(
                    f"the model is called for {len(group.cells)} of the rows, as the trees that "
                    "were read do not give its predictions for them or for rows mixed with them; "
                    "if the model was refitted, build a new explainer"
                )
                return group._replace(binding=self._bound(group.binding.layout, False))
        return group._replace(predictions=found[: len(group.cells)])

    def _bound(self, layout: Layout, native: bool) -> Binding:
        if layout is not self.layout:
            return self._bind(layout, native)
        if native not in self._bindings:
            self._bindings[native] = self._bind(layout, native)
        return self._bindings[native]

    def _bind(self, layout: Layout, native: bool) -> Binding:
        self._adapter.require_same_names()
        known = self._table if layout is self.layout else None
        called = self._called(layout, known or layout.table(self._cells), self._scale)
        if not native:
            return called
        try:
            return self._read(called)
        except XaiError as error:
            if not self._adapter.is_callable:
                raise
            warn(f"the model is called, as its trees cannot be used: {error}")
            return called

    def _called(self, layout: Layout, data: _native.Table, scale: Scale) -> Binding:
        outputs = self._own.on(scale)
        host = Host(partial(_call, self._adapter, scale, layout, outputs))
        model = _native.Model.hosted(outputs.to_json())
        return Binding(layout, data, model, host)

    def _read(self, called: Binding) -> Binding:
        layout, data = called.layout, called.data
        own = self._adapter.read(layout, data, self._own)
        binding = Binding(layout, data, self._on_scale(own, self._scale), called.host)
        if not self._adapter.is_callable:
            return binding
        # Labels that agree say little about the trees, so scores are compared too.
        finest: Scale = "margin" if "margin" in self._adapter.scales else self._own.scale
        off: list[int] = []
        trial = data.with_mixtures(data)
        for scale in [finest, self._scale] if self._scale == "label" else [self._scale]:
            ours, theirs = self._on_scale(own, scale), self._called(layout, data, scale)
            found = ours.predict(theirs.host, trial)
            size = float(np.max(abs(found)))
            off += self._rows_off(found, theirs.predict(trial), size)
            binding.checks.append((ours, theirs, size))
        if count := len(set(off)):
            raise XaiError(
                f"they do not give its predictions for {count} of the reference rows or their mixtures"
            )
        return binding

    def _on_scale(self, own: _native.Model, scale: Scale) -> _native.Model:
        model = own.on(scale)
        found, wanted = Outputs.from_json(model.outputs), self._own.on(scale)
        if found.scale != wanted.scale:
            raise SettingError(f"output is {scale!r}, but the stored model gives a {found.scale}")
        return model

    def _rows_off(self, found: Floats, expected: Floats, size: float) -> list[int]:
        gaps: Any = np.abs(found - expected)
        # No row's slack is less than this, and one comparison is much quicker.
        if gaps.flat[gaps.argmax()] <= self._adapter.rounding * size:
            return []
        slack = self._adapter.rounding * np.maximum(size, abs(expected))
        return list(np.flatnonzero((gaps > slack).any(axis=1)))


def _call(
    adapter: Adapter, scale: Scale, layout: Layout, outputs: Outputs, cells: Floats
) -> Floats:
    # Each batch from Rust is a new array, which the model may keep or change.
    return outputs.matrix(adapter.call(scale, layout.decode(cells, copy=False)))
