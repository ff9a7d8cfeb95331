"""Shapley values that are split into main effects and the interactions of pairs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._attributions import Attributions
from ._figure import SLIDE, Figure, Size, Theme, look
from ._frames import frame_of, library_of
from ._pickling import Versioned
from ._settings import require_target, whole
from ._types import Floats


class Interactions(Versioned):
    """Each row's Shapley values, split into main effects and the interactions of pairs of features.

    Indexing it by position gives the interactions of fewer rows.
    """

    def __init__(self, shapley: Attributions, values: Floats) -> None:
        """Not public: these come from `Shap.interactions`."""
        self._shapley = shapley
        self._values = values

    def __len__(self) -> int:
        return len(self._shapley)

    def __getitem__(self, rows: int | slice | Sequence[int] | NDArray[Any]) -> "Interactions":
        shapley = self._shapley[rows]
        return Interactions(shapley, self._values[np.atleast_1d(np.arange(len(self))[rows])])

    @property
    def values(self) -> Floats:
        """Rows × features × features × outputs, as in shap and XGBoost.

        Each matrix is symmetric, and its lines add up to the Shapley values. The diagonal holds the
        main effects. A pair's interaction is split equally between its two places.
        """
        self._values.flags.writeable = False
        return self._values

    @property
    def shapley(self) -> Attributions:
        """The values that are split, with the rows' IDs, predictions and warnings."""
        return self._shapley

    @property
    def feature_names(self) -> list[str]:
        """The names along the second and the third axis."""
        return self._shapley.feature_names

    @property
    def output_names(self) -> list[str]:
        """The names along the last axis."""
        return self._shapley.output_names

    @property
    def scale(self) -> str:
        """The unit of every number."""
        return self._shapley.scale

    @property
    def base_values(self) -> Floats:
        """What the sum of each matrix is added to, as rows × outputs."""
        return self._shapley.base_values

    def pairs(self, top: int | None = None, *, target: Any = None) -> Any:
        """A frame of the pairs that interact, the strongest first, for one output.

        Its columns are `feature`, `other`, `mean_absolute` and `mean`. The last two are of a pair's
        whole interaction, which is twice its entry in `values`.
        """
        ranked = self._summary(target)[0].ranked()[: None if top is None else whole("top", top)]
        columns = {
            "feature": self._shapley._texts(pair[0] for pair in ranked),
            "other": self._shapley._texts(pair[1] for pair in ranked),
            "mean_absolute": np.array([pair[2] for pair in ranked], dtype=float),
            "mean": np.array([pair[3] for pair in ranked], dtype=float),
        }
        return frame_of(library_of(self._shapley.data) or "pandas", columns)

    def to_frame(self) -> Any:
        """One line for each row, output and pair, with the pair's whole `interaction`.

        Where `feature` and `other` are the same, it is that feature's main effect. A row's lines add up
        to its prediction minus its base value.
        """
        rows, features, _, outputs = self._values.shape
        first, second = np.triu_indices(features)
        twice = np.where(first == second, 1.0, 2.0)[:, np.newaxis]
        lines, texts = outputs * len(first), self._shapley._texts
        columns = {
            "row": np.repeat(self._shapley._numbers, lines),
            "output": texts(self.output_names, np.tile(np.arange(lines) // len(first), rows)),
            "scale": texts([self.scale], np.zeros(rows * lines, dtype=int)),
            "feature": texts(self.feature_names, np.tile(first, rows * outputs)),
            "other": texts(self.feature_names, np.tile(second, rows * outputs)),
            "interaction": (self._values[:, first, second] * twice).transpose(0, 2, 1).ravel(),
        }
        return self._shapley._frame(columns, lines)

    def plot(
        self,
        *,
        target: Any = None,
        top: int = 10,
        size: Size = SLIDE,
        title: str | None = None,
        theme: Theme = "auto",
    ) -> Figure:
        """The strongest pairs, as a figure. The arguments are those of a result's `plot`."""
        summary, left_out = self._summary(target)
        return Figure(summary.picture(look(top, size, title, theme), left_out))

    def __repr__(self) -> str:
        summary, left_out = self._summary(None)
        return "\n".join(filter(None, [summary.text(), left_out]))

    def _repr_html_(self) -> str:
        return self.plot(size=None).to_svg()

    def _summary(self, target: Any) -> tuple[_native.Pairs, str | None]:
        """That of `target`, or else of the first row's usual output; and a note on the others."""
        shapley, names = self._shapley, self.output_names
        require_target(target, names)
        output = shapley._shown_record(0, target)["output"]
        head = output, self.scale, shapley._runs(0)[0]["method"]
        warned = list(map(bool, shapley.warnings))
        values = self._values[..., names.index(output)]
        summary = _native.Pairs(values, self.feature_names, head, warned)
        return summary, _native.left_out(names, self.scale, [output])
