"""Warning of a new level that is probably a known one, written in another way.

A model that ignores unknown levels gives no sign of it, and explains another person.
"""

import json
from dataclasses import replace
from typing import Any

from ._columns import Levels
from ._exact_rows import ExactRows
from ._layout import Layout
from ._result import Source, Sources


def with_lookalike_warnings(sources: Sources, used: Layout, reference: Layout) -> Sources:
    """The explanations of rows that have all the levels which `used` adds to `reference`."""
    messages = [] if used is reference else _messages(used, reference)
    if not messages:
        return sources
    blocks: dict[ExactRows, ExactRows] = {}
    warned: list[Source] = []
    for source in sources:
        if isinstance(source, list):
            warned.append([_warned(record, messages) for record in source])
            continue
        block, row = source
        if block not in blocks:
            blocks[block] = replace(block, run=_warned(block.run, messages))
        warned.append((blocks[block], row))
    return warned


def _messages(used: Layout, reference: Layout) -> list[str]:
    return [
        f"column {known.name!r} has {new!r}, which is not the reference data's {level!r}"
        for extended, known in zip(used.columns, reference.columns, strict=True)
        if isinstance(extended, Levels) and isinstance(known, Levels)
        for new in extended.levels[len(known.levels) :]
        for level in known.levels
        if _loosely(new) == _loosely(level)
    ]


def _loosely(level: Any) -> str:
    return str(level).strip().casefold()


def _warned(run: str, messages: list[str]) -> str:
    fields = json.loads(run)
    fields["warnings"] += [{"kind": "unseen_value", "message": message} for message in messages]
    return json.dumps(fields)
