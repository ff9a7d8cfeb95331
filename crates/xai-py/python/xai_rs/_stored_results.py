"""Results that are read back from stored records."""

import io
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import cached_property
from typing import Any

import numpy as np

from . import _native
from ._anchors import AnchorsResult
from ._attributions import Attributions
from ._counterfactuals_result import CounterfactualsResult
from ._errors import DataError, FormatError, SettingError, UnsupportedError, XaiError
from ._ids import StoredIds
from ._lime import LimeResult
from ._result import Result, Source
from ._shap import ShapResult
from ._types import Floats, Record


class StoredAttributions(Attributions):
    """A file's rows may differ in their outputs or their features. They then make a frame, but no array."""

    @property
    def feature_names(self) -> list[str]:
        """The names along the features' axis."""
        self._require_alike()
        return super().feature_names

    @property
    def output_names(self) -> list[str]:
        """The names along the outputs' axis."""
        self._require_alike()
        return super().output_names

    @property
    def scale(self) -> str:
        """The unit of every number."""
        self._require_alike()
        return super().scale

    def to_frame(self) -> Any:
        """One line for each row, output and feature, with the columns of a fresh result's frame."""
        owned = [(row, record) for row, records in enumerate(self._parsed) for record in records]
        records = [record for _, record in owned]
        features = [feature for record in records for feature in record["features"]]
        places = np.arange(len(records)).repeat([len(record["features"]) for record in records])
        rows = np.array([row for row, _ in owned])[places]
        values = [feature["value"] for feature in features]

        def numbers(cells: Iterable[Any]) -> Floats:
            return np.array(list(cells), dtype=float)

        warnings = ("; ".join(w["message"] for w in record["warnings"]) for record in records)
        columns = {
            "row": np.array(self._numbers)[rows],
            "output": self._texts((record["output"] for record in records), places),
            "feature": self._texts(feature["name"] for feature in features),
            "value": numbers(None if isinstance(value, str) else value for value in values),
            "level": np.array([v if isinstance(v, str) else None for v in values], dtype=object),
            "attribution": numbers(feature["attribution"] for feature in features),
            "std_error": numbers(feature["std_error"] for feature in features),
            "base": numbers(record["base"] for record in records)[places],
            "prediction": numbers(record["prediction"] for record in records)[places],
            "scale": self._texts((record["scale"] for record in records), places),
            "method": self._texts((record["method"] for record in records), places),
            "warnings": self._texts(warnings, places),
        }
        if isinstance(self, LimeResult):
            columns["local_prediction"] = numbers(r["local_prediction"] for r in records)[places]
            columns["held_out_r2"] = numbers(r["fidelity"]["held_out_r2"] for r in records)[places]
        return self._frame(columns, np.bincount(rows, minlength=len(self)))

    def _numbers_of(self, *path: str) -> Floats:
        self._require_alike()
        return super()._numbers_of(*path)

    def _require_alike(self) -> None:
        if self._difference is not None:
            raise UnsupportedError(
                f"these records differ in their {self._difference}, so they make no array; use "
                "to_frame(), index the result, or choose with the target or method of read_records"
            )

    @cached_property
    def _difference(self) -> str | None:
        records = [record for own in self._parsed for record in own]
        shapes: dict[str, set[Any]] = {
            "outputs": {tuple(record["output"] for record in own) for own in self._parsed},
            "scales": {record["scale"] for record in records},
            "features": {tuple(f["name"] for f in record["features"]) for record in records},
        }
        return next((name for name, found in shapes.items() if len(found) > 1), None)


class StoredShapResult(StoredAttributions, ShapResult):
    """Shapley values that were read from records."""


class StoredLimeResult(StoredAttributions, LimeResult):
    """Surrogates that were read from records."""


RESULT_OF_KIND: dict[str, type[Result]] = {
    "attribution": StoredShapResult,
    "surrogate": StoredLimeResult,
    "anchor": AnchorsResult,
    "counterfactual": CounterfactualsResult,
}


def read_records(
    source: str | os.PathLike[str] | Iterable[str] | Iterable[bytes],
    *,
    target: Any = None,
    method: str | None = None,
) -> Any:
    """Reads JSON Lines, as `xai explain` and `to_json` write them, into a result of their method.

    The result has the rows' numbers and IDs, and needs no model. Its `data` has no columns: the
    features' values are in `to_frame()`.

    Args:
        source: a path, an open file, or the text itself.
        target: read only the records of this class or output.
        method: read only the records of this method, such as `tree-shap`. One result holds one kind
            of explanation, so a file that has both SHAP and rules is read in two calls.
    """
    sources: list[Any] = []
    firsts: list[Record] = []
    taken: set[str] = set()
    found: set[tuple[str, str]] = set()
    for line in _checked_lines(source):
        record = json.loads(line)
        output = record.get("output", record.get("label"))
        found.add((record["method"], output))
        if (target is not None and str(target) != output) or method not in (None, record["method"]):
            continue
        # A row's outputs follow each other. The same output again is another explanation of the row.
        head = {key: record.get(key) for key in ("row", "id", "kind", "method", "fingerprint")}
        if not firsts or head != firsts[-1] or output in taken or "base" not in record:
            firsts.append(head)
            sources.append([])
            taken = set()
        sources[-1].append(line)
        taken.add(output)
    return _result(sources, firsts, found)


def _result(sources: list[Source], firsts: list[Record], found: set[tuple[str, str]]) -> Result:
    if not found:
        raise DataError("there is no record to read")
    if not sources:
        methods, outputs = (sorted(set(map(str, names)))[:20] for names in zip(*found, strict=True))
        raise SettingError(
            f"no record has that target and method; the targets are {outputs}, and the methods {methods}"
        )
    if len({first["kind"] for first in firsts}) > 1:
        methods = sorted({first["method"] for first in firsts})
        raise UnsupportedError(
            f"one result holds one kind of explanation; choose a method among {methods}"
        )
    # An ID that is not text was added by another program, and identifies nothing here.
    texts = [first["id"] if isinstance(first["id"], str) else "" for first in firsts]
    ids = StoredIds(np.array(texts, dtype=object), is_index=False) if any(texts) else None
    numbers = [first["row"] for first in firsts]
    return RESULT_OF_KIND[firsts[0]["kind"]](np.empty((len(sources), 0)), sources, numbers, ids)


def _checked_lines(source: Any) -> Iterator[str]:
    """Each record as this release writes it."""
    if isinstance(source, str) and source.lstrip("\ufeff \r\n").startswith("{") and '"' in source:
        source = io.StringIO(source)
    is_path = isinstance(source, str | os.PathLike)
    with open(source, "rb") if is_path else nullcontext(source) as lines:
        for number, line in enumerate(lines, 1):
            try:
                text = line.decode() if isinstance(line, bytes) else line
                if not isinstance(text, str):
                    raise FormatError(f"a line of text is needed, not a {type(text).__name__}")
                if text := text.lstrip("\ufeff").strip():
                    yield _native.checked_record(text)
            except (XaiError, UnicodeDecodeError) as error:
                name = f"{os.fspath(source)}, " if is_path else ""
                raise FormatError(f"{name}line {number}: {error}") from None
