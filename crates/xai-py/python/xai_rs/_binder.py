"""Putting a model into Rust: read if that gives its own predictions, and otherwise called."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from . import _native
from ._adapter import Adapter
from ._binding import Binding
from ._errors import SettingError, UnsupportedError, XaiError, warn
from ._host import Host
from ._layout import Layout
from ._outputs import Outputs
from ._reader import MixedColumns, Reader, UnknownPart
from ._types import Floats, Scale

# About how many reference rows a model is tried on, to see what it returns or that it was read right.
TRIAL_ROWS = 500
# About how many show whether its margins are log-odds.
LINK_ROWS = 16


@dataclass(frozen=True, eq=False)
class Binder:
    """Makes the bindings of one subject."""

    adapter: Adapter
    # The model's outputs on its usual scale.
    own: Outputs
    # The scale that is explained.
    scale: Scale
    cutoff: float | None
    # Whether the labels that the cut-off gives are explained, in place of the scores on `scale`.
    explains_cut_labels: bool
    needs_network: bool
    # The reference rows.
    cells: Floats
    weights: Floats | None
    # Cells with the values that the method may make up, which a Pipeline's steps must know too.
    made_up: Floats | None

    def bind(
        self, layout: Layout, data: _native.Table, native: bool, rows: Floats | None
    ) -> Binding:
        """A binding for the reference `data`, and for these further `rows`."""
        binding = self.called(layout, data, self.scale)
        try:
            binding = (self._read(binding, rows) if native else None) or binding
        except UnknownPart:
            pass
        except MixedColumns as error:
            self.refuse_to_call(str(error))
            warn(f"the model is called, which is slow, as {error}")
        except XaiError as error:
            if not self.adapter.is_callable:
                raise
            cause = f"its {self.adapter.parts_name} cannot be used: {error}"
            self.refuse_to_call(cause)
            warn(f"the model is called, as {cause}")
        return self._with_cutoff(self._with_link_seen(replace(binding, weights=self.weights)))

    def confirming(self, binding: Binding, decides_by_own_rule: bool) -> _native.Model:
        """The library's own model, with whatever was read of its trees or its line."""
        if not self.adapter.is_callable:
            return binding.model
        own, cutoff = self.own, self.cutoff

        def called(scale: Scale) -> _native.Model:
            predict = partial(_call, self.adapter, scale, binding.layout, own.on(scale))
            return _native.Model.called(own.on(scale).to_json(), predict)

        scale = self.scale if cutoff is None else own.scale
        model = called(scale)
        if binding.reader is not None and not decides_by_own_rule:
            model = model.with_form_of(binding.reader.model(own, scale))
        if cutoff is not None:
            return model.with_cutoff(cutoff, model)
        has_labels = "label" in self.adapter.scales and scale != "label"
        return model.with_labels(called("label")) if has_labels else model

    def standalone(self, binding: Binding) -> _native.Model:
        """The binding's model in a form that needs no host, so that one run can call two models."""
        if binding.reader is not None:
            return binding.model
        model = _native.Model.called(self.own.on(self.scale).to_json(), binding.host.predict)
        return self._with_cutoff(replace(binding, model=model)).model

    def has_exact_margin(self, reader: Reader) -> bool:
        if "margin" not in self.adapter.scales or reader.calls_a_leaf:
            return False
        return reader.model(self.own, "margin").is_exact

    def refuse_to_call(self, cause: str) -> None:
        """Raises if the method cannot do with a model that is called."""
        if self.needs_network:
            raise UnsupportedError(f"deep-shap does not apply to this model: {cause}") from None

    def called(self, layout: Layout, data: _native.Table, scale: Scale) -> Binding:
        outputs = self.own.on(scale)
        host = Host(partial(_call, self.adapter, scale, layout, outputs))
        model = _native.Model.hosted(outputs.to_json())
        return Binding(layout, data, model, host)

    def _read(self, called: Binding, rows: Floats | None) -> Binding | None:
        """The binding of the model in Rust, or None if that would only call it."""
        layout, data = called.layout, called.data
        further = [own for own in (rows, self.made_up) if own is not None]
        if not further or not self.adapter.is_wrapper:
            reader = Reader(self.adapter, layout, self.cells, data)
        else:
            known = np.vstack([self.cells, *further])
            reader = Reader(self.adapter, layout, known, data.with_cells(known))
        model = self._on_scale(reader, self.scale)
        if not reader.is_useful:
            return None
        binding = Binding(layout, data, model, called.host, reader=reader)
        if self.adapter.is_callable:
            # A leaf that is called is slow, and all the rows were checked before any further ones.
            is_brief = reader.calls_a_leaf or (rows is not None and self.adapter.is_wrapper)
            step = max(1, len(self.cells) // TRIAL_ROWS)
            self._add_checks(
                binding, reader, data.with_cells(self.cells[::step]) if is_brief else data
            )
        return binding

    def _add_checks(self, binding: Binding, reader: Reader, rows: _native.Table) -> None:
        # Labels that agree say little about the trees, so scores are compared too.
        finest: Scale = "margin" if "margin" in self.adapter.scales else self.own.scale
        models = {finest: self._on_scale(reader, finest)} if self.scale == "label" else {}
        off: list[int] = []
        trial = rows.with_mixtures(binding.data, bool(reader.preparations))
        for scale, ours in {**models, self.scale: binding.model}.items():
            theirs = self.called(binding.layout, binding.data, scale)
            expected = theirs.predict(trial)
            found = ours.predict(theirs.host, trial)
            size = float(np.max(abs(found)))
            off += rows_off(found, expected, size, reader.rounding)
            binding.checks.append((ours, theirs, size))
        if count := len(set(off)):
            raise XaiError(
                f"they do not give its predictions for {count} of the reference rows or their mixtures"
            )

    def _on_scale(self, reader: Reader, scale: Scale) -> _native.Model:
        model = reader.model(self.own, scale)
        found, wanted = Outputs.from_json(model.outputs), self.own.on(scale)
        if found.scale != wanted.scale:
            raise SettingError(f"output is {scale!r}, but the stored model gives a {found.scale}")
        return model

    def _with_link_seen(self, binding: Binding) -> Binding:
        """Shows the model some of its probabilities, so that a plot of a margin can give them too."""
        own = self.own
        if own.scale != "probability" or not binding.model.may_be_log_odds:
            return binding
        cells = self.cells[:: -(-len(self.cells) // LINK_ROWS)]
        rows = binding.data.with_cells(cells)
        try:
            if self.adapter.is_callable or binding.reader is None:
                probabilities = self.called(binding.layout, binding.data, own.scale).predict(rows)
            else:
                probabilities = binding.reader.model(own, own.scale).predict(binding.host, rows)
            seen = [scores[:, -1].tolist() for scores in (binding.predict(rows), probabilities)]
        except Exception:  # noqa: BLE001
            # Margins can be explained without probabilities, and their own faults are named later.
            return binding
        return replace(binding, model=binding.model.with_link_seen(*seen))

    def _with_cutoff(self, binding: Binding) -> Binding:
        if (cutoff := self.cutoff) is None:
            return binding
        own, probabilities = self.own, binding.model
        if self.scale != own.scale and self.adapter.is_callable:
            predict = partial(_call, self.adapter, own.scale, binding.layout, own)
            probabilities = _native.Model.called(own.to_json(), predict)
        elif self.scale != own.scale and binding.reader is not None:
            probabilities = binding.reader.model(own, own.scale)
        model = binding.model.with_cutoff(cutoff, probabilities)
        return replace(binding, model=model.on("label") if self.explains_cut_labels else model)


def rows_off(found: Floats, expected: Floats, size: float, rounding: float) -> list[int]:
    gaps: Any = np.abs(found - expected)
    # No row's slack is less than this, and one comparison is much quicker.
    if gaps.flat[gaps.argmax()] <= rounding * size:
        return []
    return list(np.flatnonzero((gaps > rounding * np.maximum(size, abs(expected))).any(axis=1)))


def _call(
    adapter: Adapter, scale: Scale, layout: Layout, outputs: Outputs, cells: Floats
) -> Floats:
    # Each batch from Rust is a new array, which the model may keep or change.
    return outputs.matrix(adapter.call(scale, layout.decode(cells, copy=False)))
