"""A model of a sparse matrix that is too wide to be written out, with its reference data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from . import _native
from ._adapt import adapt
from ._adapter import Adapter
from ._binder import TRIAL_ROWS
from ._columns import LARGEST_EXACT_INTEGER, Numbers
from ._description import Description
from ._errors import DataError, SettingError, UnsupportedError, XaiError, cell_error, warn
from ._frames import as_array, is_frame, labels_of, take_columns
from ._host import Host
from ._layout import Layout, as_rows, default_names, find_columns
from ._outputs import Outputs
from ._progress import Meter
from ._reader import Place, Reader, UnknownPart
from ._settings import require_target
from ._sparse import SparseForm, compressed, refuse_column_of_weights, row_of_each_entry
from ._steps import Step, is_sparse
from ._subject import CALLED_ROWS_WORTH_ADVICE
from ._types import Floats, Scale
from ._weights import take_weights
from ._wide_rows import Listing, WideRows

NO_MODEL = Host(np.asarray)


def is_wide(data: Any) -> bool:
    return is_sparse(data) and data.ndim == 2 and data.shape[1] > _native.WIDEST_TABLE


@dataclass(frozen=True)
class _Reading:
    """The model in Rust, and how far the library's own predictions may be from it."""

    model: _native.SparseModel
    rounding: float


class _PlainPlace(Place):
    """Reads only a model that has no steps and no part that must be called. Steps are learnt from
    rows that are written out."""

    def after(self, steps: Sequence[Step]) -> Place:
        if steps:
            raise UnknownPart
        return self

    def called(self, adapter: Adapter, scale: Scale) -> _native.Model:
        raise UnknownPart


class WideSubject:
    def __init__(
        self, model: Any, data: Any, described: Description, request: _native.Request, target: Any
    ) -> None:
        if described.groups or (described.categorical is not None and len(described.categorical)):
            raise UnsupportedError(_not_for_wide("groups and categorical do not apply"))
        refuse_column_of_weights(described)
        classes, needs_classes = described.classes, request.explains_decision
        self._adapter, output = adapt(model, described.output, classes is not None, needs_classes)
        trained_on = self._adapter.columns_among(described.feature_names)
        self._names = _names(data.shape[1], described.feature_names, trained_on)
        self._data = compressed(data, self._adapter)
        self._require_exact(self._data)
        kept, _, weights = take_weights(np.arange(data.shape[0]), described, self._adapter)
        self._weights = None if weights is None else weights[kept]
        self._data = self._data if len(kept) == data.shape[0] else self._data[kept]
        self._form = SparseForm.of(self._data, self._adapter)
        step = max(1, self._data.shape[0] // TRIAL_ROWS)
        self._own = self._adapter.outputs(
            output, classes, needs_classes, lambda: self._data[::step], self._data.copy
        )
        default = request.default_scale(self._adapter.scales, self._adapter.is_boosted)
        chosen = default or output if needs_classes else output or default
        self._scale = self._adapter.scale_for(chosen or self._own.scale)
        self._cutoff = self._adapter.cutoff if described.cutoff is None else described.cutoff
        if described.cutoff is not None and self._scale == "label":
            if not needs_classes:
                raise UnsupportedError(_not_for_wide("give either cutoff or output='label'"))
            self._scale = self._own.scale
        require_target(target, self._own.on(self._scale).names)
        self._may_advise = request.reads_values and output is None
        self._engines: dict[bool, tuple[_native.WideExplainer, _Reading | None]] = {}
        self._engine(request, may_read=True)

    def __getstate__(self) -> dict[str, Any]:
        # They are built and checked anew, against the library that is installed there.
        return {**self.__dict__, "_engines": {}}

    def explain(self, rows: Any, request: _native.Request, meter: Meter, check: bool) -> list[Any]:
        """The explanations of each of the rows that `select` gave."""
        self._require_exact(rows)
        cells, count = _in_rust(rows), rows.shape[0]
        engine, reading = self._engine(request, may_read=True)
        if check:
            self._adapter.require_same_names()
        if check and reading is not None and not self._is_right(reading, cells):
            warn(
                f"the model is called, as the {self._adapter.parts_name} that were read do not give "
                "its predictions for these rows or for rows mixed with them; if the model was "
                "refitted, build a new explainer"
            )
            engine, _ = self._engine(request, may_read=False)
        report, passes = meter.next_run(), engine.passes
        host = Host(np.asarray, lambda done, model_rows: report(done // passes, model_rows))
        listings, runs, records = engine.explain(host, cells, check)
        if not listings:
            return records
        block = WideRows(
            self._names,
            rows,
            self._form.absent,
            engine.scale,
            self._own.on(self._scale).names,
            [Listing(**fields) for fields in listings],
            runs,
            records,
        )
        return [(block, row) for row in range(count)]

    def select(self, given: Any) -> Any:
        """A copy of the rows to explain, in compressed rows."""
        width = len(self._names)
        if not is_sparse(given):
            table = as_rows(given)
            if is_frame(table) and self._names != default_names(width):
                table = take_columns(table, find_columns(self._names, labels_of(table)))
            try:
                table = np.asarray(as_array(table) if is_frame(table) else table, dtype=float)
            except (TypeError, ValueError) as error:
                raise DataError(f"the rows must hold numbers: {error}") from None
            self._form.warn_of_dense(table)
            given = self._form.of_table(table)
        if given.shape[-1] != width:
            raise DataError(f"expected {width} columns, found {given.shape[-1]}")
        return compressed(given, self._adapter)

    def _require_exact(self, rows: Any) -> None:
        if rows.dtype.kind not in "iu":
            return
        for entry in np.flatnonzero(abs(rows.data.astype(float)) >= LARGEST_EXACT_INTEGER)[:1]:
            row, name = int(row_of_each_entry(rows)[entry]), self._names[rows.indices[entry]]
            raise cell_error(row, name, f"{rows.data[entry]} is too large to be exact")

    def _engine(
        self, request: _native.Request, may_read: bool
    ) -> tuple[_native.WideExplainer, _Reading | None]:
        if may_read not in self._engines:
            layout, data = self._layout(), _in_rust(self._data)
            data = data if self._weights is None else data.with_weights(self._weights)
            columns = layout.table(np.zeros((1, len(self._names))))
            # A library predicts sparse rows as quickly as we do, so it is read only for exact values.
            is_wanted = may_read and (request.reads_values or not self._adapter.is_callable)
            reading = self._reading(layout, columns, data) if is_wanted else None
            cutoff = None
            if self._cutoff is not None and self._adapter.is_callable:
                cutoff = self._cutoff, self._called(self._own.scale)
            elif self._cutoff is not None:
                probabilities, _ = self._read(layout, columns, self._own.scale)
                cutoff = self._cutoff, _native.SparseModel.read(probabilities, self._form.absent)
            model = reading.model if reading else self._called(self._scale)
            engine = _native.WideExplainer(NO_MODEL, request, model, cutoff, columns, data)
            self._engines[may_read] = engine, reading
            if advice := engine.advice:
                warn(advice)
        return self._engines[may_read]

    def _reading(
        self, layout: Layout, columns: _native.Table, data: _native.SparseRows
    ) -> _Reading | None:
        """The model in Rust, if it cannot be called or if its values can then be read exactly."""
        adapter = self._adapter
        try:
            model, rounding = self._read(layout, columns, self._scale)
            if adapter.is_callable and not model.is_exact:
                return None
            reading = _Reading(_native.SparseModel.read(model, self._form.absent), rounding)
            if not self._is_right(reading, data):
                raise XaiError("they do not give its predictions for the reference rows")
        except UnknownPart:
            return None
        except XaiError as error:
            if not adapter.is_callable:
                raise
            warn(f"the model is called, as its {adapter.parts_name} cannot be used: {error}")
            return None
        return reading

    def _read(
        self, layout: Layout, columns: _native.Table, scale: Scale
    ) -> tuple[_native.Model, float]:
        if not self._adapter.is_readable:
            raise UnknownPart
        reader = Reader(self._adapter, layout, np.zeros((1, len(self._names))), columns)
        model = self._adapter.compose(_PlainPlace(reader, self._own.classes), scale)
        if (found := Outputs.from_json(model.outputs).scale) != self._own.on(scale).scale:
            raise SettingError(f"output is {scale!r}, but the stored model gives a {found}")
        return model, reader.rounding

    def _is_right(self, reading: _Reading, rows: _native.SparseRows) -> bool:
        """Whether it gives the library's predictions for the rows, and for mixtures of them."""
        if not self._adapter.is_callable:
            return True
        trials = rows, rows.mixtures(_in_rust(self._data[:: self._data.shape[0] // TRIAL_ROWS + 1]))
        expected, found = (
            np.vstack([model.predict(NO_MODEL, trial) for trial in trials])
            for model in (self._called(self._scale), reading.model)
        )
        return bool((abs(found - expected) <= reading.rounding * abs(expected).max()).all())

    def _called(self, scale: Scale) -> _native.SparseModel:
        outputs, matrix = self._own.on(scale), partial(self._form.matrix, width=len(self._names))
        predict = partial(_call, self._adapter, scale, outputs, matrix)
        return _native.SparseModel.called(outputs.to_json(), predict)

    def _layout(self) -> Layout:
        columns = tuple(Numbers(name, np.dtype(float), False) for name in self._names)
        return Layout(columns, tuple(self._names), False, (), tuple(range(len(columns))))

    def advise(self, rows: int) -> None:
        """Warns, once, if so many rows will be slow and their margins would be exact."""
        if not self._may_advise or rows < CALLED_ROWS_WORTH_ADVICE:
            return
        self._may_advise = False
        is_exact = self._adapter.is_callable and any(read for _, read in self._engines.values())
        if is_exact or self._scale == "margin" or "margin" not in self._adapter.scales:
            return
        layout = self._layout()
        try:
            margin, _ = self._read(layout, layout.table(np.zeros((1, len(self._names)))), "margin")
        except (UnknownPart, XaiError):
            return
        if margin.is_exact:
            warn(
                f"the {self._scale} is explained by sampling; output='margin' gives exact values "
                f"far sooner, and output={self._scale!r} keeps these without this warning"
            )


def _call(
    adapter: Adapter, scale: Scale, outputs: Outputs, matrix: Callable[..., Any], arrays: Any
) -> Floats:
    return outputs.matrix(adapter.call(scale, matrix(*arrays)))


def _in_rust(rows: Any) -> _native.SparseRows:
    cells, columns = rows.data.astype(float, copy=False), rows.indices.astype(np.uint32)
    return _native.SparseRows(rows.shape[1], cells, columns, rows.indptr.astype(np.uintp))


def _names(width: int, given: Sequence[str] | None, trained_on: Sequence[str] | None) -> list[str]:
    known = trained_on if given is None else given
    names = default_names(width) if known is None else list(map(str, known))
    if len(names) != width:
        raise DataError(f"the data has {width:,} columns for {len(names):,} names")
    if trained_on is not None and find_columns(trained_on, names) != list(range(width)):
        raise DataError(_not_for_wide("the columns must be the model's own, in its order"))
    if _native.OTHER_FEATURES in names:
        raise DataError(f"no column may be named {_native.OTHER_FEATURES!r}, which results use")
    return names


def _not_for_wide(cause: str) -> str:
    return f"for a sparse matrix of more than {_native.WIDEST_TABLE} columns, {cause}"
