"""The function that is explained, with its reference data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from . import _native
from ._adapt import adapt
from ._advice import readable_model_behind, require_enough_columns
from ._binder import TRIAL_ROWS, Binder, rows_off
from ._binding import Binding, Group
from ._codes import coded_columns
from ._conversions import Conversions
from ._description import Description
from ._dropped import advice_to_leave_out, warn_of_ids
from ._errors import DataError, warn
from ._frames import is_frame, labels_of
from ._layout import Layout, as_rows
from ._pipelines import has_own_rule
from ._sparse import SparseLayout, data_as_table, rows_as_table
from ._steps import is_sparse
from ._types import Floats, Positions
from ._weights import rows_numbered_as_given, take_weights

# From this many rows on, sampling takes long enough for a quicker way to be worth a warning: where
# Rust runs the model, and where Python does.
ROWS_WORTH_ADVICE, CALLED_ROWS_WORTH_ADVICE = 200, 20


class Subject:
    # These are the values of a pickle that is older than they are.
    _cutoff: float | None = None
    _explains_cut_labels = False
    _made_up: Floats | None = None
    _may_advise = False
    _needs_network = False
    _weights: Floats | None = None

    def __init__(
        self, model: Any, data: Any, described: Description, request: _native.Request
    ) -> None:
        classes, needs_classes = described.classes, request.explains_decision
        self._adapter, output = adapt(model, described.output, classes is not None, needs_classes)
        if not hasattr(type(data), "columns") and np.ndim(data) == 1:
            raise DataError("the reference data must have two dimensions: rows and columns")
        form = None
        if is_sparse(data):
            data, form = data_as_table(data, self._adapter, described)
        data = as_rows(data)
        if len(data) == 0:
            raise DataError("there are no rows")
        data, described, self._weights = take_weights(data, described, self._adapter)
        if not is_frame(data):
            # It is read column by column, several times.
            data = np.asfortranarray(data)
        with advice_to_leave_out(self._adapter.dropped):
            layout = self._layout_of(data, described, request.makes_up_values)
            layout = layout if form is None else SparseLayout.over(layout, form)
            self.layout = layout.with_fractions() if request.draws_fractions else layout
            data = self.layout.select(data) if is_frame(data) else data
            with rows_numbered_as_given(self._weights):
                self._cells = self.layout.encode(data)
        warn_of_ids(self._adapter.dropped, self.layout, len(data))
        self._table: _native.Table | None = self.layout.table(self._cells)
        # A Pipeline's steps are learnt for the data's own values, and not for those between them.
        is_between = request.draws_fractions and self._adapter.is_wrapper
        is_called = self._adapter.is_callable and (request.needs_few_model_rows or is_between)
        self._reads_trees = self._adapter.is_readable and not is_called
        step = len(self._cells) // TRIAL_ROWS
        every_row = partial(self.layout.decode, self._cells)
        find_outputs = partial(self._adapter.outputs, output, classes, needs_classes)
        if step > 1:
            self._own = find_outputs(partial(self.layout.decode, self._cells[::step]), every_row)
        else:
            self._own = find_outputs(every_row)
        default = request.default_scale(self._adapter.scales, self._adapter.is_boosted)
        # A model's own labels need not be the classes with the highest scores.
        chosen = default or output if needs_classes else output or default
        self._scale = self._adapter.scale_for(chosen or self._own.scale)
        self._cutoff = described.cutoff
        if self._cutoff is not None and self._scale == "label":
            # The labels are then not the model's own, but those that the cut-off gives.
            self._scale, self._explains_cut_labels = self._own.scale, not needs_classes
        self._may_advise = request.reads_values and (output is None or not self._adapter.scales)
        self._needs_network = request.reads_network
        self._bindings: dict[bool, Binding] = {}
        if conversions := self._conversions:
            conversions.check_reference(data)

    def __getstate__(self) -> dict[str, Any]:
        # They are built and checked anew, against the library that is installed there.
        return {**self.__dict__, "_bindings": {}, "_table": None}

    def binding(self) -> Binding:
        """The binding of rows like the reference data's."""
        return self._bound(self.layout, self._reads_trees)

    def values_to_try(self, request: _native.Request) -> Floats:
        """Cells that between them hold every value that the method may make up."""
        called = self._binder.called(self.layout, self.layout.table(self._cells), self._scale)
        cells = request.values_to_try(replace(called, weights=self._weights).reference)
        return self._cells[:0] if cells is None else cells

    def prepare_for(self, request: _native.Request) -> None:
        """Has a Pipeline's steps learnt on the values that the method may make up, too."""
        if self._adapter.is_wrapper:
            self._made_up = self.values_to_try(request)

    @property
    def decides_by_own_rule(self) -> bool:
        """Whether its class follows neither its highest score nor a cut-off."""
        return self.cutoff is None and has_own_rule(self._adapter.model)

    def confirming(self, binding: Binding) -> _native.Model:
        """The library's own model, with whatever was read of its trees or its line."""
        return self._binder.confirming(binding, self.decides_by_own_rule)

    def checked_binding(self, new_levels: Mapping[int, Any] | None = None) -> Binding:
        """The same, once the model that was read is seen to agree still on some reference rows.

        `new_levels` has, by a column's position, a level that the reference data lacks.
        """
        self._adapter.require_same_names()
        layout, cells = self.layout, self._cells[:: max(1, len(self._cells) // TRIAL_ROWS)]
        if new_levels:
            columns, cells = list(layout.columns), cells.copy()
            for position, level in new_levels.items():
                cells[0, position] = -1
                values = np.array([level], dtype=object)
                columns[position] = columns[position].widened(values, cells[:1, position])
            layout = replace(layout, columns=tuple(columns))
        group = self._group(layout, np.arange(len(cells)), cells)
        return (self._checked(group) if group.binding.checks else group).binding

    def select(self, rows: Any) -> Any:
        """A copy of the rows to explain, in the reference data's columns. Sparse ones are written out."""
        if is_sparse(rows):
            return rows_as_table(rows, self.layout, self._adapter)
        with advice_to_leave_out(self._adapter.dropped):
            rows = self.layout.select(rows)
        if isinstance(self.layout, SparseLayout):
            self.layout.form.warn_of_dense(rows)
        return rows

    def some_reference_rows(self, count: int) -> Any:
        """About `count` of them, as the model takes them."""
        return self.layout.decode(self._cells[:: max(1, len(self._cells) // count)])

    def finest_answers(self, rows: Any) -> Any:
        """The model's own answers on its usual scale, which for a classifier is not its labels."""
        return self._own.matrix(self._adapter.call(self._own.scale, rows))

    def advise(self, rows: int) -> None:
        """Warns, once, if so many rows will be slow and there is a much quicker way."""
        if not self._may_advise or rows < CALLED_ROWS_WORTH_ADVICE:
            return
        binding, advice = self.binding(), None
        if binding.reader is None:
            if not self._adapter.scales and (name := readable_model_behind(self._adapter.model)):
                advice = f"the model is a function, which is called; if it only runs the {name}, "
                advice += "give that itself, which is far quicker"
        elif rows < ROWS_WORTH_ADVICE:
            return
        elif not binding.model.is_exact and self._binder.has_exact_margin(binding.reader):
            advice = f"the {self._scale} is explained by sampling; output='margin' gives exact "
            advice += (
                f"values far sooner, and output={self._scale!r} keeps these without this warning"
            )
        self._may_advise = False
        if advice is not None:
            warn(advice)

    def split(self, rows: Any, check: bool = True) -> Iterator[Group]:
        """Selected rows in groups. With `check`, the model is called where it was read wrongly."""
        if check:
            self._adapter.require_same_names()
        engine = self.binding().engine
        is_sampled = engine is None or engine.exact_run is None
        for layout, positions, cells in self.layout.split(rows, is_sampled):
            if check and (conversions := self._conversions):
                conversions.check_widening(layout)
                conversions.check_rows(rows, positions, layout, cells)
                conversions.check_gaps(rows, positions, layout, cells)
            group = self._group(layout, positions, cells)
            if len(cells) == len(rows):
                for message in group.table.empty_columns(group.binding.reference):
                    warn(message)
            yield self._checked(group) if check and group.binding.checks else group

    def with_values(self, layout: Layout, values: dict[int, Floats]) -> Group:
        """Checked reference rows whose columns at some positions have been given these `values`."""
        count = max(map(len, values.values()))
        cells = self._cells[np.arange(count) * len(self._cells) // count]
        for position, own in values.items():
            cells[:, position] = np.resize(own, count)
        if conversions := self._conversions:
            conversions.check_widening(layout)
        group = self._group(layout, np.arange(count), cells)
        # A bare model's splits are the same whatever values it meets, and have been checked.
        return self._checked(group) if group.binding.checks and self._adapter.is_wrapper else group

    def standalone(self, binding: Binding) -> _native.Model:
        """The binding's model in a form that needs no host, so that one run can call two models."""
        return self._binder.standalone(binding)

    @property
    def trained_on(self) -> Sequence[str] | None:
        """The model's own names for its columns, if it has any."""
        return self._adapter.trained_on

    @property
    def is_on_own_scale(self) -> bool:
        return self._scale == self._own.scale and not self._explains_cut_labels

    @property
    def cutoff(self) -> float | None:
        return self._adapter.cutoff if self._cutoff is None else self._cutoff

    @property
    def _binder(self) -> Binder:
        # It is made when it is needed, so that it is no part of a pickle.
        return Binder(
            adapter=self._adapter,
            own=self._own,
            scale=self._scale,
            cutoff=self.cutoff,
            explains_cut_labels=self._explains_cut_labels,
            needs_network=self._needs_network,
            cells=self._cells,
            weights=self._weights,
            made_up=self._made_up,
        )

    @property
    def _conversions(self) -> Conversions | None:
        """None for sparse data, and for a bare model that is read, which takes numbers as numbers."""
        is_bare = self._adapter.is_readable and not self._adapter.is_wrapper
        if is_bare or isinstance(self.layout, SparseLayout):
            return None
        return Conversions(self.layout, self._cells, self.finest_answers)

    def _layout_of(self, data: Any, described: Description, minds_codes: bool) -> Layout:
        names = labels_of(data) if is_frame(data) else described.feature_names
        needed = self._adapter.columns_among(names)
        if needed is not None and is_frame(data):
            absent = set(self._adapter.dropped) - set(labels_of(data))
            needed = [name for name in needed if name not in absent]
        layout = Layout.of(
            data,
            needed,
            described.feature_names,
            () if described.categorical is None else described.categorical,
            described.groups or {},
            [
                *self._adapter.category_columns,
                *(coded_columns(self._adapter.model) if minds_codes else ()),
            ],
        )
        if self._adapter.is_readable and not self._adapter.is_wrapper:
            require_enough_columns(self._adapter.model, data)
        if len(layout.columns) < data.shape[1] and not layout.is_frame:
            raise DataError("an array must have just the columns that the model was trained on")
        return layout

    def _group(self, layout: Layout, positions: Positions, cells: Floats) -> Group:
        usual = self.binding()
        if layout is self.layout:
            table = usual.data.with_cells(cells)
            admissions = usual.reader.admit(table) if usual.reader else []
            if admissions is not None:
                return Group(usual, positions, cells, table, admissions=admissions)
        binding = self._bind(layout, usual.reader is not None, cells)
        return Group(binding, positions, cells, binding.data.with_cells(cells))

    def _checked(self, group: Group) -> Group:
        """The group with its predictions, or else with a binding that calls the model."""
        reader = group.binding.reader
        assert reader is not None
        trials = group.table.trials(group.binding.data, bool(reader.preparations))
        for ours, theirs, size in group.binding.checks:
            expected = np.concatenate([theirs.predict(trial) for trial in trials])
            found = np.concatenate([ours.predict(theirs.host, trial) for trial in trials])
            # A value that is misread may leave a row's own prediction right, and only spoil its
            # explanation. So after one difference, no row of the group is trusted.
            if rows_off(found, expected, size, reader.rounding):
                self._binder.refuse_to_call(
                    "the weights that were read do not give the model's predictions for these rows; "
                    "if the model was refitted, build a new explainer"
                )
                warn(
                    f"the model is called for {len(group.cells)} of the rows, as the "
                    f"{self._adapter.parts_name} that were read do not give its predictions for them "
                    "or for rows mixed with them; if the model was refitted, build a new explainer"
                )
                return group._replace(binding=self._bound(group.binding.layout, False))
        return group._replace(predictions=found[: len(group.cells)])

    def _bound(self, layout: Layout, native: bool) -> Binding:
        if layout is not self.layout:
            return self._bind(layout, native)
        if native not in self._bindings:
            self._bindings[native] = self._bind(layout, native)
        return self._bindings[native]

    def _bind(self, layout: Layout, native: bool, rows: Floats | None = None) -> Binding:
        self._adapter.require_same_names()
        known = self._table if layout is self.layout else None
        return self._binder.bind(layout, known or layout.table(self._cells), native, rows)
