"""What a model's answers mean."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _native
from ._errors import ModelOutputError, SettingError
from ._types import Floats, Scale

SCALES = ("label", "probability", "margin", "value")


@dataclass(frozen=True)
class Outputs:
    scale: Scale
    # The classes as the model writes them, or the names of a regression's outputs.
    classes: tuple[Any, ...]
    # What the model writes in their place, if the user has named its numbered classes.
    numbers: tuple[Any, ...] | None = None

    @staticmethod
    def from_json(text: str) -> "Outputs":
        stored = json.loads(text)
        return Outputs(stored["scale"], tuple(stored["names"]))

    @staticmethod
    def are_labels(answer: Any, declared: Scale | None, needs_classes: bool) -> bool:
        """Whether that is the `answer` of a model whose classes were not given."""
        answer = _array(answer)
        width = 1 if answer.ndim == 1 else answer.shape[1]
        return (declared or _evident_scale(answer, width, False, needs_classes)) == "label"

    @staticmethod
    def of_answer(
        answer: Any, scale: Scale | None, classes: Sequence[Any] | None, needs_classes: bool
    ) -> "Outputs":
        """Fills in what was not declared, where the model's `answer` leaves no doubt."""
        answer = _array(answer)
        width = 1 if answer.ndim == 1 else answer.shape[1]
        scale = scale or _evident_scale(answer, width, classes is not None, needs_classes)
        if classes is not None:
            return Outputs(scale, tuple(classes))
        if scale == "value":
            return Outputs(scale, ("value",) if width == 1 else tuple(range(width)))
        if scale != "label":
            return Outputs(scale, tuple(range(max(width, 2))))
        if answer.dtype.kind == "b":
            return Outputs(scale, (False, True))
        seen = sorted(set(answer.ravel().tolist()), key=str if answer.dtype.kind == "O" else None)
        if len(seen) < 2:
            raise SettingError(f"the model has predicted only {seen}; list them all in classes=")
        return Outputs(scale, tuple(seen))

    @property
    def names(self) -> list[str]:
        names = [str(name) for name in self.classes]
        if self.scale == "label":
            return names
        # ImageNet has two classes called "crane". Only labels are matched by value.
        counts = Counter(names)
        return [name if counts[name] == 1 else f"{name} [{at}]" for at, name in enumerate(names)]

    def on(self, scale: Scale) -> "Outputs":
        """The same model's outputs on another scale."""
        if (self.scale, scale) == ("value", "margin"):
            return Outputs.from_json(_native.margin_outputs(self.to_json()))
        return Outputs(scale, self.classes, self.numbers)

    def to_json(self) -> str:
        return json.dumps({"scale": self.scale, "names": self.names})

    def matrix(self, answer: Any) -> Floats:
        """An answer as Rust takes it, which then checks it. Labels become positions."""
        answer = _array(answer)
        answer = answer[:, np.newaxis] if answer.ndim == 1 else answer
        if self.scale != "label":
            if answer.dtype.kind not in "biuf":
                raise ModelOutputError(f"the model returned {answer.dtype}, not numbers")
            return np.array(answer, dtype=float)
        positions = np.full(answer.shape, np.nan)
        for position, label in enumerate(self.numbers or self.classes):
            positions[answer == label] = position
        if len(unknown := answer[np.isnan(positions)]):
            raise ModelOutputError(
                f"the model returned {unknown[:1].tolist()[0]!r}, which is not one of the labels "
                f"{self.names}; list them all in classes=, or declare another output="
            )
        return positions


def _array(answer: Any) -> Any:
    try:
        array = np.asarray(answer)
    except ValueError as error:
        raise ModelOutputError(f"the model's answer is not an array: {error}") from None
    if array.ndim not in (1, 2):
        raise ModelOutputError(
            f"the model returned a {type(answer).__name__} of shape {array.shape}, but must return "
            "one value or one row of values for each input"
        )
    return array


def _evident_scale(answer: Any, width: int, has_classes: bool, needs_classes: bool) -> Scale:
    kind = answer.dtype.kind
    if width == 1 and (kind in "bU" or all(isinstance(value, str) for value in answer.flat)):
        return "label"
    if width == 1 and kind in "iu" and (needs_classes or has_classes):
        return "label"
    if kind == "f":
        if width > 1 and (answer >= 0).all() and (abs(answer.sum(axis=1) - 1) < 1e-5).all():
            return "probability"
        # This claims nothing: the numbers are explained as they are.
        if not (needs_classes or has_classes):
            return "value"
    raise SettingError(
        f"the model returns {width} column(s) of {answer.dtype}, which does not show what they "
        f"mean; declare it with output=, one of {list(SCALES)}"
    )
