"""What the user states about a model and its data."""

from collections.abc import Collection, Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from ._errors import SettingError
from ._outputs import SCALES
from ._settings import require_one_of
from ._types import Scale


@dataclass(frozen=True)
class Description:
    output: Scale | None
    classes: Sequence[Any] | None
    feature_names: Sequence[str] | None
    categorical: Sequence[Any] | None
    groups: Mapping[str, Sequence[Any]] | None
    cutoff: float | None = None
    weights: Any = None

    def __post_init__(self) -> None:
        if not isinstance(self.cutoff, Real | None):
            raise SettingError(f"cutoff is {self.cutoff!r}, but must be above 0 and below 1")
        require_one_of("output", self.output, (None, *SCALES))
        for name in ("classes", "feature_names"):
            # A set's order changes from one process to the next.
            if isinstance(value := getattr(self, name), str | int | AbstractSet | Mapping):
                raise SettingError(f"{name} is {value!r}, but must be a list")
        if self.categorical is not None:
            _require_columns("categorical", self.categorical)
        if not isinstance(self.groups, Mapping | None):
            raise SettingError(f"groups is {self.groups!r}, but must map names to lists of columns")
        for group, members in (self.groups or {}).items():
            _require_columns(f"groups[{group!r}]", members)


def _require_columns(setting: str, columns: Any) -> None:
    if isinstance(columns, str) or not isinstance(columns, Collection):
        raise SettingError(f"{setting} is {columns!r}, but must be a list")
    # True and False would pass for the positions 1 and 0.
    if any(isinstance(column, bool | np.bool_) for column in columns):
        raise SettingError(f"{setting} must list columns by name or position, and not be a mask")
