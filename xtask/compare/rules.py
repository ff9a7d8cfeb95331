"""One definition of a rule's coverage and precision, for every tool's anchors."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from .arrays import Floats

TESTS = {"<=": np.less_equal, ">": np.greater, "==": np.equal}


class Condition(NamedTuple):
    column: int
    op: str
    value: float


Rule = list[Condition]


def parse(printed: Iterable[str]) -> Rule:
    """Reads conditions such as `x1 = 4`, `x0 > 37.00` and `28.00 < x0 <= 37.00`."""
    rule = []
    for text in printed:
        found = re.fullmatch(r"(?:(\S+) < )?x(\d+) (<=|>|==?) (\S+)", text)
        if found is None:
            raise ValueError(f"cannot read the condition {text!r}")
        lower, column, op, value = found.groups()
        if lower is not None:
            rule.append(Condition(int(column), ">", float(lower)))
        rule.append(Condition(int(column), "==" if op == "=" else op, float(value)))
    return rule


def meets(rule: Rule, rows: Floats) -> Any:
    met = np.ones(len(rows), dtype=bool)
    for column, op, value in rule:
        met &= TESTS[op](rows[:, column], value)
    return met


def sample(rule: Rule, reference: Floats, count: int, random: np.random.Generator) -> Floats:
    """Reference rows, in which a value that breaks the rule is redrawn from those that meet it."""
    samples = reference[random.integers(len(reference), size=count)]
    for column in sorted({condition.column for condition in rule}):
        own = [condition for condition in rule if condition.column == column]
        donors = reference[meets(own, reference), column]
        if len(donors) == 0:
            # A category that only the explained row has.
            donors = np.array([value for _, op, value in own if op == "=="])
        broken = ~meets(own, samples)
        samples[broken, column] = random.choice(donors, size=broken.sum())
    return samples
