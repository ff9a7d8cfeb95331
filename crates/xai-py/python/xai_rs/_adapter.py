"""The one interface to every kind of model."""

from collections.abc import Callable, Sequence
from typing import Any

from . import _native
from ._description import Preference
from ._errors import SettingError
from ._layout import Layout
from ._outputs import Outputs
from ._settings import require_one_of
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

    def preferred(self, prefers: Preference) -> Scale | None:
        """The scale that suits a method, if that is not the model's usual one."""
        if prefers == "label" and "label" in self.scales:
            return "label"
        boosted_classifier = self.is_boosted and {"margin", "label"} <= set(self.scales)
        return "margin" if prefers == "sum" and boosted_classifier else None

    def outputs(
        self,
        declared: Scale | None,
        classes: Sequence[Any] | None,
        prefers: Preference,
        inputs: Callable[[], Any],
        all_inputs: Callable[[], Any] | None = None,
    ) -> Outputs:
        """Its outputs on its usual scale. If they are not known, it is called on `inputs()`."""
        if self.scales:
            require_one_of("output", declared, (None, *self.scales))
            if classes is not None and self.is_callable:
                return self._named(tuple(classes))
            declared, classes = self.scales[0], self.classes if classes is None else classes
        if declared is not None and classes is not None:
            return Outputs(declared, tuple(classes))
        needs_classes = prefers == "label"
        answer = self.call(declared, inputs())
        if all_inputs and classes is None and Outputs.are_labels(answer, declared, needs_classes):
            # A rare label may be missing from a few rows' answers.
            answer = self.call(declared, all_inputs())
        return Outputs.of_answer(answer, declared, classes, needs_classes)

    def _named(self, names: tuple[Any, ...]) -> Outputs:
        """Its outputs with `names` for its numbered classes, in the order of their numbers."""
        own = () if self.classes is None or self.scales[0] == "value" else tuple(self.classes)
        # Words could be given in another order than the model's, and so swap its classes.
        if not own or not all(map(_is_number, own)):
            raise SettingError("classes is only for naming numbered classes; this model has none")
        if len(names) != len(own) or any(map(_is_number, names)):
            raise SettingError(
                f"classes is {list(names)}, but must give a name to each of {list(own)}"
            )
        return Outputs(self.scales[0], names, own)

    def call(self, scale: Scale | None, rows: Any) -> Any:
        return self.model(rows)

    def read(self, layout: Layout, data: _native.Table, outputs: Outputs) -> _native.Model:
        """The model in Rust, on its usual scale, with the names in `outputs`."""
        raise NotImplementedError


def _is_number(label: Any) -> bool:
    return not isinstance(label, str) or label.isdigit()
