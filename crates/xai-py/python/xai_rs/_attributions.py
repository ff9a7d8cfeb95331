"""Results that share a prediction out among features."""

import json
from collections.abc import Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native
from ._exact_rows import ExactRows
from ._frames import library_of, tiled_text_column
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
        numbers, places, levels = self._split_values()
        methods, warnings, of_rows = self._distinct_runs()
        lines = outputs * features
        tiled = partial(tiled_text_column, library_of(self._data) or "pandas", times=rows)
        of_outputs, constant = np.arange(lines) // features, np.zeros(lines, dtype=int)
        if len(methods) == 1:
            method, warned = tiled(methods, constant), tiled(warnings, of_outputs)
        else:
            is_same = len(set(methods)) == 1
            method = (
                tiled(methods, constant) if is_same else self._texts(methods, of_rows.repeat(lines))
            )
            warned = self._texts(warnings, (of_rows[:, np.newaxis] * outputs + of_outputs).ravel())
        return {
            "row": np.repeat(self._numbers, lines),
            "output": tiled(self.output_names, of_outputs),
            "feature": tiled(self.feature_names, np.arange(lines) % features),
            "value": np.repeat(numbers, outputs, axis=0).ravel(),
            "level": np.repeat(levels[places], outputs, axis=0).ravel(),
            "attribution": self.values.transpose(0, 2, 1).ravel(),
            "std_error": self.std_errors.transpose(0, 2, 1).ravel(),
            "base": np.repeat(self.base_values, features),
            "prediction": np.repeat(self.predictions, features),
            "scale": tiled([self.scale], constant),
            "method": method,
            "warnings": warned,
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

    def _distinct_runs(self) -> tuple[list[str], list[str], Positions]:
        """The method of each distinct kind of row, its warnings for each output, and each row's kind."""
        outputs, sources = len(self.output_names), self._sources
        kinds: dict[tuple[str, ...], int] = {}

        def kind_of(runs: list[Record]) -> int:
            warnings = ["; ".join([w["message"] for w in run["warnings"]]) for run in runs]
            # Exact rows have one run for all their outputs.
            kind = (runs[0]["method"], *warnings * (outputs // len(runs)))
            return kinds.setdefault(kind, len(kinds))

        if isinstance(sources, ExactRows):
            of_rows = np.full(len(self), kind_of([json.loads(sources.run)]))
            for row in sources.warned_runs or ():
                of_rows[row] = kind_of(self._runs(row))
        else:
            of_rows = np.array([kind_of(self._runs(row)) for row in range(len(self))])
        return [kind[0] for kind in kinds], [text for kind in kinds for text in kind[1:]], of_rows

    @property
    def _is_exact(self) -> bool:
        sources = self._sources
        return isinstance(sources, ExactRows) or all(isinstance(own, tuple) for own in sources)

    def _listed(self) -> dict[int, _native.Records | list[str]]:
        """The rows that are kept as records."""
        sources = [] if isinstance(self._sources, ExactRows) else self._sources
        return {row: own for row, own in enumerate(sources) if not isinstance(own, tuple)}

    def _listed_numbers(self) -> tuple[list[int], Floats, Floats]:
        """Those rows; their values, errors and weights; and their bases, predictions, local
        predictions and held-out R²."""
        features, outputs, listed = len(self.feature_names), len(self.output_names), self._listed()
        of_features, totals = _native.attribution_arrays(list(listed.values()), features)
        return (
            list(listed),
            of_features.reshape(-1, outputs, features, 3).transpose(3, 0, 2, 1),
            totals.reshape(-1, outputs, 4).transpose(2, 0, 1),
        )

    def _exact(self) -> Iterator[tuple[Positions, ExactRows, Positions]]:
        """The others: their positions here, their arrays, and their positions in those."""
        if isinstance(self._sources, ExactRows):
            yield np.arange(len(self)), self._sources, np.arange(len(self))
            return
        blocks: dict[ExactRows, list[tuple[int, int]]] = {}
        for row, source in enumerate(self._sources):
            if isinstance(source, tuple):
                blocks.setdefault(source[0], []).append((row, source[1]))
        for block, pairs in blocks.items():
            here, there = np.array(pairs).T
            yield here, block, there

    def _split_values(self) -> tuple[Floats, Positions, Any]:
        """As rows × features: the values that are finite numbers, and the places of the others in an
        array of levels. That array ends in None, which is at the place -1."""
        shape, listed = self.values.shape[:2], self._listed()
        numbers, places = np.empty(shape), np.empty(shape, dtype=np.intp)
        levels: list[str] = []
        parts = [(here, block.feature_values(there)) for here, block, there in self._exact()]
        parts.append(
            (np.array(list(listed), dtype=int), _native.value_arrays(list(listed.values())))
        )
        for here, (own_numbers, own_places, own_levels) in parts:
            numbers[here] = own_numbers.reshape(-1, shape[1])
            places[here] = np.where(own_places < 0, -1, own_places + len(levels)).reshape(
                -1, shape[1]
            )
            levels += own_levels
        return numbers, places, np.array([*levels, None], dtype=object)

    def _feature_values(self) -> Any:
        numbers, places, levels = self._split_values()
        return np.where(np.isnan(numbers), levels[places], numbers)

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
        base[rows], predictions[rows] = totals[:2]
        for here, block, there in self._exact():
            values[here], base[here] = block.values[there], block.base
            predictions[here] = block.predictions[there]
        return values, errors, base, predictions
