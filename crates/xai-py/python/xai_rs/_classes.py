"""Giving names to a model's own classes, without putting one on the wrong class."""

from collections.abc import Sequence
from typing import Any

from ._errors import SettingError
from ._outputs import Outputs
from ._types import Scale


def named_classes(scale: Scale, own: Sequence[Any] | None, names: tuple[Any, ...]) -> Outputs:
    """The outputs of a library's model, with `names` for its numbered classes in ascending order."""
    if own is None:
        raise SettingError("classes is given, but this model has none")
    if list(map(str, names)) == list(map(str, own)):
        return Outputs(scale, tuple(own))
    numbers = [number for number in map(_number, own) if number is not None]
    # Words have no evident order.
    if len(numbers) < len(own):
        raise SettingError(f"classes can only name numbered classes, and the model's are {own}")
    is_number = (_number(name) is not None for name in names)
    if not len(names) == len(set(names)) == len(own) or any(is_number):
        raise SettingError(f"classes is {list(names)}, but must give a name to each of {list(own)}")
    # scikit-learn sorts "10" before "2".
    ascending = sorted(range(len(own)), key=numbers.__getitem__)
    name_at = dict(zip(ascending, names, strict=True))
    return Outputs(scale, tuple(name_at[position] for position in range(len(own))), tuple(own))


def named_values(answer: Any, names: tuple[Any, ...]) -> Outputs:
    """The outputs of a regression that gave this `answer`, with one of `names` for each."""
    count = len(Outputs.of_answer(answer, "value", None, needs_classes=False).classes)
    if count != len(names):
        raise SettingError(
            f"classes is {list(names)}, but this model is a regression with {count} output(s)"
        )
    return Outputs("value", names)


def require_no_swap(own: Sequence[Any], names: Sequence[Any]) -> None:
    """Refuses the model's own classes in another order."""
    known, given = list(map(str, own)), list(map(str, names))
    if known != given and sorted(known) == sorted(given):
        raise SettingError(f"classes is {given}, but the model's order is {known}")


def _number(label: Any) -> float | None:
    try:
        return float({"False": 0, "True": 1}.get(label, label))
    except (TypeError, ValueError):
        return None
