"""What the three explainers share."""

from typing import Any

from . import _native
from ._description import Description, Preference
from ._host import Host
from ._image import Image
from ._lookalikes import with_lookalike_warnings
from ._masked_subject import MaskedSubject
from ._outputs import Outputs
from ._pickling import Versioned
from ._progress import Listener, Meter
from ._result import Sources
from ._settings import Method, require_target
from ._subject import Binding, Group, Subject
from ._text import Text


class Explainer(Versioned):
    def __init__(
        self,
        model: Any,
        data: Any,
        described: Description,
        method: Method,
        prefers: Preference,
        target: Any,
        fractions: bool = False,
        few_calls: bool = False,
    ) -> None:
        self._method = method
        self._target = target
        self._subject: Subject | MaskedSubject
        if isinstance(data, Text | Image):
            self._subject = MaskedSubject(model, data, described, prefers)
        else:
            self._subject = Subject(model, data, described, prefers, fractions, few_calls)
            binding = self._subject.binding()
            require_target(target, Outputs.from_json(binding.model.outputs).names)
            self._engine(binding)

    def _explain(self, rows: Any, progress: Listener, check: bool = True) -> tuple[Any, Sources]:
        """The rows in the explained columns, and each one's explanations."""
        if isinstance(self._subject, MaskedSubject):
            return self._subject.explain(rows, self._method, self._target, progress)
        layout = self._subject.layout
        rows = layout.select(rows)
        sources: list[Any] = [None] * len(rows)
        with Meter(len(rows), progress) as meter:
            for group in self._subject.split(rows, check):
                host = Host(group.binding.host.predict, meter.next_run())
                explained = self._explain_group(group, host)
                explained = with_lookalike_warnings(explained, group.binding.layout, layout)
                if len(group.positions) == len(rows):
                    return rows, explained
                for position, source in zip(group.positions.tolist(), explained, strict=True):
                    sources[position] = source
        return rows, sources

    def _explain_group(self, group: Group, host: Host) -> Sources:
        return list(self._engine(group.binding).explain(host, group.table, self._target is None))

    def _engine(self, binding: Binding) -> Any:
        if binding.engine is None:
            binding.engine = self._build(binding)
        return binding.engine

    def _build(self, binding: Binding) -> Any:
        return _native.Explainer(binding.host, self._method, binding.model, binding.data)
