"""Results that share a prediction out among features."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native
from ._exact_rows import ExactRows
from ._result import Result
from ._settings import require_one_of
from ._types import Floats, Positions, Record

if TYPE_CHECKING:
    import shap


class Attributions(Result):
    """Arrays are rows × features × outputs, or rows × outputs, and cannot be written to."""

    @property
    def feature_names(self) -> list[str]:
        """The names along the features' axis: columns, groups, words or segments."""
        return [feature["name"] for feature in self._records(0)[0]["features"]]

    @property
    def output_names(self) -> list[str]:
        """The names along the outputs' axis."""
        return [record["output"] for record in self._records(0)]

    @property
    def scale(self) -> str:
        """The unit of every number: `probability`, `margin`, `log_odds`, `label` or `value`."""
        return str(self._records(0)[0]["scale"])

    @property
    def values(self) -> Floats:
        """Each feature's share of each output."""
        if isinstance(self._sources, ExactRows):
            self._sources.values.flags.writeable = False
            return self._sources.values
        return self._arrays["values"]

    @property
    def std_errors(self) -> Floats:
        """The standard errors of `values`: 0 where they are exact, NaN where none is known."""
        return self._arrays["std_errors"]

    @property
    def base_values(self) -> Floats:
        """What each row's values are added to."""
        return self._arrays["base_values"]

    @property
    def predictions(self) -> Floats:
        """The model's outputs for each row."""
        return self._arrays["predictions"]

    def to_frame(self) -> Any:
        """One line for each row, output and feature, under the index of the explained frame.

        It is a frame of the library of the explained rows, and for an array of pandas. `row` is the
        row's position in the call of `explain`, also after indexing a result. A feature's value is in
        `value` if it is a finite number, and otherwise in `level`.
        """
        return self._frame(self._columns(), len(self.feature_names) * len(self.output_names))

    def _columns(self) -> dict[str, Any]:
        rows, features, outputs = self.values.shape
        shown = self._feature_values()
        is_level = np.vectorize(lambda value: isinstance(value, str))(shown)
        numbers = np.where(is_level, np.array(None), shown).astype(float)
        levels = np.where(is_level, shown, np.array(None))
        warnings = np.empty((rows, outputs), dtype=object)
        for row in range(rows):
            # Exact rows have one run for all their outputs.
            warnings[row] = [
                "; ".join(w["message"] for w in r["warnings"]) for r in self._runs(row)
            ]
        lines = outputs * features
        return {
            "row": np.repeat(self._numbers, lines),
            "output": self._texts(self.output_names, np.tile(np.arange(lines) // features, rows)),
            "feature": self._texts(
                self.feature_names, np.tile(np.arange(features), rows * outputs)
            ),
            "value": np.repeat(numbers, outputs, axis=0).ravel(),
            "level": np.repeat(levels, outputs, axis=0).ravel(),
            "attribution": self.values.transpose(0, 2, 1).ravel(),
            "std_error": self.std_errors.transpose(0, 2, 1).ravel(),
            "base": np.repeat(self.base_values, features),
            "prediction": np.repeat(self.predictions, features),
            "scale": self._texts([self.scale], np.zeros(rows * lines, dtype=int)),
            "method": self._texts(self.methods, np.arange(rows).repeat(lines)),
            "warnings": self._texts(warnings.ravel(), np.arange(rows * outputs).repeat(features)),
        }

    def to_shap(self, target: Any = None) -> "shap.Explanation":
        """One output as a `shap.Explanation` of rows × features, for shap's plots.

        The default is the only output, or the second of two classes.
        """
        import shap

        names = self.output_names
        if target is None and len(names) <= (1 if self.scale == "value" else 2):
            target = names[-1]
        require_one_of("target", target if target is None else str(target), names)
        position = names.index(str(target))
        shown = self._feature_values()
        shown[np.equal(shown, np.array(None))] = np.nan
        numeric = not any(isinstance(value, str) for value in shown.flat)
        return shap.Explanation(
            self.values[:, :, position].copy(),
            base_values=self.base_values[:, position].copy(),
            data=shown.astype(float) if numeric else shown,
            feature_names=self.feature_names,
        )

    def _listed(self) -> Iterator[tuple[int, list[Record]]]:
        """The rows that are kept as records."""
        for row, source in enumerate(self._sources):
            if isinstance(source, list):
                yield row, self._records(row)

    def _listed_numbers(self) -> tuple[list[int], Floats, Floats]:
        """Those rows; their values, errors and weights; and their bases and predictions."""
        features, outputs = len(self.feature_names), len(self.output_names)
        listed = {r: source for r, source in enumerate(self._sources) if isinstance(source, list)}
        lines = [line for source in listed.values() for line in source]
        of_features, totals = _native.attribution_arrays(lines, features)
        return (
            list(listed),
            of_features.reshape(-1, outputs, features, 3).transpose(3, 0, 2, 1),
            totals.reshape(-1, outputs, 2).transpose(2, 0, 1),
        )

    def _exact(self) -> Iterator[tuple[Positions, ExactRows, Positions]]:
        """The others: their positions here, their arrays, and their positions in those."""
        blocks: dict[ExactRows, list[tuple[int, int]]] = {}
        for row, source in enumerate(self._sources):
            if isinstance(source, tuple):
                blocks.setdefault(source[0], []).append((row, source[1]))
        for block, pairs in blocks.items():
            here, there = np.array(pairs).T
            yield here, block, there

    def _feature_values(self) -> Any:
        shown = np.empty(self.values.shape[:2], dtype=object)
        for row, records in self._listed():
            shown[row] = np.array([f["value"] for f in records[0]["features"]], dtype=object)
        for here, block, there in self._exact():
            shown[here] = np.array(block.feature_values(there), dtype=object)
        return shown

    @cached_property
    def _arrays(self) -> dict[str, Floats]:
        if isinstance(block := self._sources, ExactRows):
            base = np.full(block.predictions.shape, block.base)
            arrays = block.values, np.zeros(block.values.shape), base, block.predictions.copy()
        else:
            arrays = self._gathered()
        for array in arrays:
            array.flags.writeable = False
        return dict(
            zip(("values", "std_errors", "base_values", "predictions"), arrays, strict=True)
        )

    def _gathered(self) -> tuple[Floats, Floats, Floats, Floats]:
        features, outputs = len(self.feature_names), len(self.output_names)
        values, errors = np.zeros((2, len(self), features, outputs))
        base, predictions = np.zeros((2, len(self), outputs))
        rows, of_features, totals = self._listed_numbers()
        values[rows], errors[rows], _ = of_features
        base[rows], predictions[rows] = totals
        for here, block, there in self._exact():
            values[here], base[here] = block.values[there], block.base
            predictions[here] = block.predictions[there]
        return values, errors, base, predictions
