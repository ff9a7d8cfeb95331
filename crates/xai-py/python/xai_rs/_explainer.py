"""What the three explainers share."""

from typing import Any

import numpy as np

from . import _native
from ._description import Description
from ._exact_rows import ExactRows
from ._host import Host
from ._image import Image
from ._masked_subject import MaskedSubject
from ._outputs import Outputs
from ._pickling import Versioned
from ._progress import Listener, Meter
from ._result import Sources
from ._settings import Method, require_target
from ._subject import Binding, Group, Subject
from ._text import Text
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

    def _explain(self, rows: Any, progress: Listener, check: bool) -> tuple[Any, Sources]:
        """The rows in the explained columns, and each one's explanations."""
        if isinstance(self._subject, MaskedSubject):
            return self._subject.explain(
                rows, self._method.request(), self._target, progress, check
            )
        if isinstance(self._subject, WideSubject):
            return self._subject.explain(rows, self._method.request(), progress, check)
        rows = self._subject.select(rows)
        self._subject.advise(len(rows))
        sources: list[Any] = [None] * len(rows)
        with Meter(len(rows), progress) as meter:
            for group in self._subject.split(rows, check):
                host = Host(group.binding.host.predict, meter.next_run())
                explained = self._explain_group(group, host, check)
                if len(group.positions) == len(rows):
                    return rows, explained
                for position, source in zip(group.positions.tolist(), explained, strict=True):
                    sources[position] = source
        return rows, sources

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
        return ExactRows(binding.layout, cells, run, outputs, first, *numbers, warned_runs)

    def _engine(self, binding: Binding) -> _native.Explainer:
        if binding.engine is None:
            request = self._method.request()
            binding.engine = _native.Explainer(binding.host, request, binding.model, binding.data)
        return binding.engine
