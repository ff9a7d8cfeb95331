"""What the user states about a model and its data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ._errors import SettingError
from ._outputs import SCALES
from ._settings import require_one_of
from ._types import Scale

# What a method would rather explain: the sum of trees, the model's usual score, or its decision.
Preference = Literal["sum", "score", "label"]


@dataclass(frozen=True)
class Description:
    output: Scale | None
    classes: Sequence[Any] | None
    feature_names: Sequence[str] | None
    categorical: Sequence[Any]
    groups: Mapping[str, Sequence[Any]] | None

    def __post_init__(self) -> None:
        require_one_of("output", self.output, (None, *SCALES))
        for name in ("classes", "feature_names", "categorical"):
            if isinstance(value := getattr(self, name), str | int):
                raise SettingError(f"{name} is {value!r}, but must be a list")
