"""A user's own rule, on its way to Rust."""

import ast
import json
import math
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta, timezone
from numbers import Real
from typing import Any

import numpy as np

from ._columns import Column, Levels, Numbers
from ._errors import SettingError
from ._layout import Layout
from ._settings import require_one_of
from ._times import Times
from ._types import Record

# Each condition is `(feature, op, value)`, or a dictionary with those keys as a result gives it.
Conditions = Sequence[Sequence[Any] | Mapping[str, Any]]

WITHOUT_VALUE = ("missing", "not missing")
WITH_LEVELS = ("in", "not in")
OPS = ("<=", ">", "<", ">=", "==", *WITH_LEVELS, *WITHOUT_VALUE)


def rule_json(rule: Conditions, layout: Layout) -> str:
    """The rule as Rust stores it, with each level under the name that `layout` gives it."""
    if isinstance(rule, str) or not isinstance(rule, Sequence):
        given = reprlib.repr(rule) if isinstance(rule, str) else f"this {type(rule).__name__}"
        raise SettingError(
            "a rule is a list of conditions, such as [('age', '>', 30)] or result.conditions[0], "
            f"not {given}"
        )
    columns = {column.name: column for column in layout.columns}
    return json.dumps([_condition(condition, columns) for condition in rule])


def new_levels(rule: Conditions, layout: Layout) -> dict[int, Any]:
    """By a column's position, the level that a result's conditions name and the reference data lacks.

    Such a level came from the explained row. In a condition that was typed as a tuple it is more likely
    a misspelling, so it is left to be refused.
    """
    found = {}
    positions = {column.name: position for position, column in enumerate(layout.columns)}
    for given in rule if isinstance(rule, Sequence) else ():
        position = positions.get(str(given.get("feature"))) if isinstance(given, Mapping) else None
        if position is None or not isinstance(column := layout.columns[position], Levels):
            continue
        assert isinstance(given, Mapping)
        known, value = column.describe()["kind"]["categorical"], given.get("value")
        for name in value if isinstance(value, list) else [value]:
            if isinstance(name, str) and name not in known:
                found[position] = _level_named(name, column)
    return found


def _level_named(name: str, column: Levels) -> Any:
    """A level of the same type as the column's others, whose name this is."""
    if all(isinstance(level, str) for level in column.levels):
        return name
    try:
        level = ast.literal_eval(name)
    except (ValueError, SyntaxError):
        level = None
    if not isinstance(level, Real) or not all(
        isinstance(own, Real | np.bool_) for own in column.levels
    ):
        raise SettingError(f"column {column.name!r} has no level {name!r}")
    return level


def _condition(given: Any, columns: Mapping[str, Column]) -> Record:
    if isinstance(given, list) and given and isinstance(given[0], Mapping):
        raise SettingError(
            "this is a list of rules; give one of them (covers also takes a RuleSet)"
        )
    parts = (
        [given.get(key) for key in ("feature", "op", "value")]
        if isinstance(given, Mapping)
        else given
    )
    if not isinstance(parts, tuple | list) or len(parts) not in (2, 3):
        raise SettingError(f"a condition is (feature, op, value), not {reprlib.repr(given)}")
    feature, op, value = (*parts, None)[:3]
    require_one_of("a condition's op", op, OPS)
    column = columns.get(str(feature))
    if op in WITHOUT_VALUE:
        value = None
    elif op not in WITH_LEVELS:
        value = _value(value, column)
    elif isinstance(value, Iterable) and not isinstance(value, str):
        listed = (_value(level, column) for level in value)
        names = [own if isinstance(own, str) else repr(own).removesuffix(".0") for own in listed]
        value = sorted(names) if isinstance(value, set | frozenset) else names
    else:
        raise SettingError(f"{op!r} needs a list of levels, not {value!r}")
    return {"feature": str(feature), "op": op, "value": value}


def _value(value: Any, column: Column | None) -> str | float:
    if value is None or (isinstance(value, Real) and math.isnan(value)):
        raise SettingError("a condition needs a value; to test for a gap, use the op 'missing'")
    if isinstance(column, Levels):
        names = column.describe()["kind"]["categorical"]
        own = (name for name, level in zip(names, column.levels, strict=True) if level == value)
        return str(value) if isinstance(value, str) and value in names else next(own, str(value))
    if isinstance(value, Real):
        if isinstance(column, Times):
            raise SettingError(
                f"{column.name!r} holds times, so compare it with one, not {value!r}"
            )
        if isinstance(column, Numbers) and not column.whole:
            # The threshold is rounded as the column's cells are, which pandas does too.
            value = column.encode(np.array([float(value)]))[0]
        return float(value) if math.isfinite(value) else str(float(value))
    # A time is written as explanations show it.
    if isinstance(value, datetime) and value.tzinfo is not None:
        return str(value.astimezone(timezone.utc))
    if isinstance(value, timedelta):
        length, sign = abs(value), "-" if value < timedelta(0) else ""
        clock = (
            f"{length.seconds // 3600:02}:{length.seconds // 60 % 60:02}:{length.seconds % 60:02}"
        )
        return f"{sign}{length.days} days {clock}.{length.microseconds:06}"
    return str(value)
