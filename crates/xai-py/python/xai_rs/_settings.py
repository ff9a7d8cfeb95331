"""Settings on their way to Rust, which checks their ranges."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from numbers import Real
from typing import Any

import numpy as np

from . import _native
from ._errors import SettingError

BATCH_MEMORY = 64 << 20
NAMES_LISTED = 20


@dataclass(frozen=True)
class Method:
    """A method with its settings, in the form that is pickled."""

    name: str
    settings: str
    batch_memory: int

    @staticmethod
    def of(name: str, batch_memory: int, **settings: Any) -> "Method":
        """A setting that is None keeps its default."""
        given = {key: _plain(key, value) for key, value in settings.items() if value is not None}
        return Method(name, json.dumps(given), whole("batch_memory", batch_memory))

    def request(self) -> _native.Request:
        return _native.Request(self.name, self.settings, self.batch_memory)


def _plain(name: str, value: Any) -> Any:
    try:
        return json.loads(json.dumps(value, allow_nan=False, default=_from_numpy))
    except (TypeError, ValueError) as error:
        raise SettingError(f"{name} is {value!r}: {error}") from None


def _from_numpy(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} is not a setting")


def whole(name: str, value: Any) -> int:
    """`value` as an int. A count is often written like 1e5, which is a float."""
    number: Any = value if isinstance(value, Real) and not isinstance(value, bool) else -1
    if not (0 <= number < 1 << 64 and number % 1 == 0):
        raise SettingError(f"{name} is {value!r}, but must be a whole number from 0 to 2**64 - 1")
    return int(value)


def require_one_of(name: str, value: Any, allowed: Collection[Any]) -> None:
    if value not in list(allowed):
        raise SettingError(f"{name} is {value!r}, but must be one of {list(allowed)}")


def require_target(target: Any, names: Sequence[str]) -> None:
    if target is None or str(target) in names:
        return
    if len(names) <= NAMES_LISTED:
        raise SettingError(f"target is {target!r}, but must be one of {list(names)}")
    similar = get_close_matches(str(target), names, cutoff=0.3)
    raise SettingError(
        f"target is {target!r}, but must name an output, such as {similar or names[:3]}"
    )


def as_target(output: Any) -> dict[str, str] | None:
    return None if output is None else {"named": str(output)}
