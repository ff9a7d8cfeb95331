"""What the explainers share."""

from typing import Any

import numpy as np

from . import _bad_rows, _native
from ._bad_rows import Skipped
from ._binding import Binding, Group
from ._description import Description
from ._errors import SettingError, warn
from ._exact_rows import ExactRows
from ._frames import take_rows
from ._host import Host
from ._ids import Ids
from ._image import Image
from ._layout import as_rows
from ._masked_subject import MaskedSubject
from ._outputs import Outputs
from ._pickling import Versioned
from ._progress import Listener, Meter
from ._result import Explained, Sources
from ._settings import Method, require_one_of, require_target
from ._steps import is_sparse
from ._subject import Subject
from ._text import Text
from ._types import OnError
from ._wide_subject import WideSubject, is_wide


class Explainer(Versioned):
    def __init__(
        self, model: Any, data: Any, described: Description, method: Method, target: Any = None
    ) -> None:
        self._method = method
        self._target = target
        self._subject: Subject | MaskedSubject | WideSubject
        if isinstance(data, Text | Image):
            self._subject = MaskedSubject(model, data, described, method.request())
        elif is_wide(data):
            self._subject = WideSubject(model, data, described, method.request(), target)
        else:
            self._subject = Subject(model, data, described, method.request())
            binding = self._subject.binding()
            require_target(target, Outputs.from_json(binding.model.outputs).names)
            self._engine(binding)

    def _explain(
        self, rows: Any, progress: Listener, check: bool, on_error: OnError, id: Any
    ) -> Explained:
        require_one_of("on_error", on_error, ("raise", "skip"))
        if isinstance(self._subject, MaskedSubject):
            if id is not None or on_error != "raise":
                raise SettingError("id and on_error are for tables")
            request = self._method.request()
            return Explained(*self._subject.explain(rows, request, self._target, progress, check))
        explained, errors = self._explain_table(rows, progress, check, on_error, id)
        if len(explained.sources) == 0:
            first = explained.skipped[0]
            raise _bad_rows.naming_row(errors[first.row], first.row, first.id)
        if explained.skipped:
            first, count = explained.skipped[0], len(explained.skipped)
            warn(
                f"{count} of the {count + len(explained.sources)} rows were skipped, and "
                f"result.skipped lists them; row {_native.row_label(first.row, first.id)}: {first.reason}"
            )
        return explained

    def _explain_table(
        self, rows: Any, progress: Listener, check: bool, on_error: OnError, id: Any
    ) -> tuple[Explained, dict[int, Exception]]:
        """The rows that could be explained, of which there may be none, and the others' errors."""
        subject = self._subject
        assert not isinstance(subject, MaskedSubject)
        ids = Ids.of(rows if is_sparse(rows) else as_rows(rows), id)
        rows = subject.select(rows)
        subject.advise(rows.shape[0])
        with Meter(rows.shape[0], progress) as meter:
            try:
                return Explained(rows, self._sources(subject, rows, meter, check), ids=ids), {}
            except Exception as error:
                if not _bad_rows.is_fault_of_a_row(error, meter):
                    raise
                whole = error
            meter.start_again()

            def explain_part(start: int, end: int) -> Sources:
                return self._sources(subject, take_rows(rows, np.arange(start, end)), meter, check)

            sources, errors = _bad_rows.isolate(
                rows.shape[0], whole, on_error == "skip", explain_part, meter
            )
        texts: list[Any] = (
            [None] * len(errors)
            if ids is None
            else ids.take(np.array(list(errors), dtype=int)).texts()
        )
        if on_error == "raise":
            # Where no row fails alone, the batch is at fault, as when it is too large for the model.
            named = (
                _bad_rows.naming_row(e, r, text)
                for (r, e), text in zip(errors.items(), texts, strict=True)
            )
            raise next(named, whole)
        skipped = [
            Skipped(r, text, _bad_rows.reason(e))
            for (r, e), text in zip(errors.items(), texts, strict=True)
        ]
        kept = np.array(sorted(sources), dtype=int)
        found: Sources = [sources[row] for row in kept]
        if isinstance(subject, WideSubject) and len(kept):
            # A result of wide rows keeps the arrays of just one call.
            found = self._sources(subject, rows[kept], Meter(len(kept), False), check)
        return Explained(
            take_rows(rows, kept), found, kept.tolist(), ids and ids.take(kept), skipped
        ), errors

    def _sources(
        self, subject: Subject | WideSubject, rows: Any, meter: Meter, check: bool
    ) -> Sources:
        """Each row's explanations."""
        if isinstance(subject, WideSubject):
            return subject.explain(rows, self._method.request(), meter, check)
        sources: list[Any] = [None] * len(rows)
        for group in subject.split(rows, check):
            host = Host(group.binding.host.predict, meter.next_run())
            explained = self._explain_group(group, host, check)
            if len(group.positions) == len(rows):
                return explained
            for position, source in zip(group.positions.tolist(), explained, strict=True):
                sources[position] = source
        return sources

    def _explain_group(self, group: Group, host: Host, check: bool) -> Sources:
        binding, _, cells, rows, predictions, _ = group
        engine = self._engine(binding)
        if (run := engine.exact_run) is None:
            return list(engine.explain(host, rows, self._target is None, check))
        values, base, warned_runs = engine.explain_exactly(host, rows)
        if predictions is None:
            predictions = binding.predict(rows)
        outputs, first = binding.model.outputs, 0
        if self._target is not None:
            first = Outputs.from_json(outputs).names.index(str(self._target))
        predictions = predictions[:, first : first + len(base)]
        numbers = values, np.array(base), predictions
        return ExactRows(
            binding.layout, cells, run, outputs, first, *numbers, warned_runs, engine.medians
        )

    def _engine(self, binding: Binding) -> _native.Explainer:
        if binding.engine is None:
            request = self._method.request()
            binding.engine = _native.Explainer(
                binding.host, request, self._model_of(binding), binding.reference
            )
        return binding.engine

    def _model_of(self, binding: Binding) -> _native.Model:
        return binding.model
