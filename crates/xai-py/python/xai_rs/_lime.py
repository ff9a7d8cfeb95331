"""Local surrogate models."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np

from . import _native
from ._attributions import Attributions
from ._description import Description
from ._errors import SettingError, UnsupportedError
from ._explainer import Explainer
from ._progress import Listener
from ._settings import BATCH_MEMORY, Method, as_target
from ._types import Floats, Scale
from ._wide_attributions import WideAttributions
from ._wide_subject import WideSubject

Bins = Literal["quartiles", "deciles", "entropy", "gaussian"] | Mapping[str, Sequence[float]]


class LimeResult(Attributions):
    """Surrogates. A row's values sum to its local prediction minus its base value.

    Read `held_out_r2` and `warnings` before the values: nothing makes a surrogate fit.
    """

    @property
    def weights(self) -> Floats:
        """A linear surrogate's weights, as rows × features × outputs; 0 where not selected.

        They equal `values`, except under Gaussian sampling, where a number's weight is a slope per
        standard deviation.
        """
        _, (_, _, weights), _ = self._listed_numbers()
        if np.isnan(weights).any():
            raise UnsupportedError("only a linear surrogate has weights; use values")
        return np.ascontiguousarray(weights)

    @property
    def local_predictions(self) -> Floats:
        """The surrogate's value at each row, as rows × outputs."""
        return np.array(self._fit[0])

    @property
    def held_out_r2(self) -> Floats:
        """How well it follows the model on samples that it was not fitted to, as rows × outputs."""
        return np.array(self._fit[1])

    @cached_property
    def _fit(self) -> Floats:
        if self._listed():
            return self._listed_numbers()[2][2:]
        paths = [("local_prediction",), ("fidelity", "held_out_r2")]
        return np.array([self._numbers_of(*path) for path in paths])

    def curves(self) -> Any:
        """An additive surrogate's curves, as a frame with a line for each step.

        The columns are `output`, `feature`, `step` (the values that the step is for), `at_row`,
        `adds` and `std_error`. A curve's first line has `at_row` set: it is for exactly the explained
        row's value, and what it adds is the feature's attribution.
        """
        lines, owners = [], []
        for row, record in ((r, own) for r in range(len(self)) for own in self._records(r)):
            if "additive" not in record["surrogate"]:
                raise UnsupportedError('only surrogate="additive" has curves')
            for curve in record["surrogate"]["additive"]["curves"]:
                for step in (curve["at_row"], *curve["steps"]):
                    rule = _native.rule(json.dumps(step["rule"])) if step["rule"] else "any other"
                    owners.append(row)
                    names = (record["output"], curve["feature"], rule)
                    lines.append(
                        (*names, step is curve["at_row"], step["value"], step["std_error"])
                    )
        outputs, features, rules, at_row, values, errors = zip(*lines, strict=True)
        columns = {
            "output": self._texts(outputs),
            "feature": self._texts(features),
            "step": self._texts(rules),
            "at_row": np.array(at_row),
            "adds": np.array(values, dtype=float),
            "std_error": np.array(errors, dtype=float),
        }
        return self._frame(columns, np.bincount(owners, minlength=len(self)))

    def to_frame(self) -> Any:
        """The lines of `ShapResult.to_frame`, with `local_prediction` and `held_out_r2`."""
        return super().to_frame()

    def _columns(self) -> dict[str, Any]:
        features = len(self.feature_names)
        return {
            **super()._columns(),
            "local_prediction": np.repeat(self.local_predictions, features),
            "held_out_r2": np.repeat(self.held_out_r2, features),
        }


class WideLimeResult(WideAttributions, LimeResult):
    """The surrogates of wide sparse rows, whose features are each row's own entries."""

    @property
    def weights(self) -> Floats:
        """A linear surrogate's weights, which here equal `values`."""
        if "linear" not in self._records(0)[0]["surrogate"]:
            raise UnsupportedError("a tree surrogate has no weights")
        return self.values

    def _columns(self) -> dict[str, Any]:
        pairs, _, _ = self._lines
        return {
            **super()._columns(),
            "local_prediction": self.local_predictions.ravel()[pairs],
            "held_out_r2": self.held_out_r2.ravel()[pairs],
        }


class Lime(Explainer):
    """A line, a sum of curves or a small tree, fitted to the model's answers near each row.

    Args:
        budget: the model rows that one explanation rests on, in place of `samples`.
        samples: how many are fitted, by default 5,000. A fifth as many more are held out.
        surrogate: the family of the simple model. `additive` has a curve for each feature, with up
            to 16 bins in place of quartiles. It takes no kernel and no selection of features, and
            explains only tables.
        sampling: how numbers are binned, or the edges by column. `gaussian` bins nothing, and
            gives the model floats in place of integers.
        fresh_samples: draw new samples for each row, where by default all rows share one set.
        kernel: how a sample's weight falls with distance. The default is the lime package's.
        kernel_width: by default 0.75 √features for a table.
        max_features: the most features in a linear surrogate.
        selection: how they are chosen.
        ridge: the penalty on squared weights, by default 1 for a table.
        max_leaves: the most leaves in a tree surrogate.

    The other arguments are those of `Shap`. A classifier's probabilities are explained by default.
    """

    def __init__(
        self,
        model: Any,
        data: Any,
        *,
        seed: int = 0,
        budget: int | None = None,
        samples: int | None = None,
        surrogate: Literal["linear", "tree", "additive"] = "linear",
        sampling: Bins = "quartiles",
        fresh_samples: bool = False,
        kernel: Literal["root_gaussian", "gaussian", "laplace", "uniform"] = "root_gaussian",
        kernel_width: float | None = None,
        max_features: int = 10,
        selection: Literal["auto", "forward", "highest_weights", "lasso_path"] = "auto",
        ridge: float | None = None,
        max_leaves: int = 16,
        target: Any = None,
        output: Scale | None = None,
        cutoff: float | None = None,
        classes: Sequence[Any] | None = None,
        feature_names: Sequence[str] | None = None,
        categorical: Sequence[Any] | None = None,
        groups: Mapping[str, Sequence[Any]] | None = None,
        weights: Any = None,
        batch_memory: int = BATCH_MEMORY,
    ) -> None:
        if budget is not None and samples is not None:
            raise SettingError("budget sets the number of samples; give only one of the two")
        settings = Method.of(
            "lime",
            batch_memory,
            seed=seed,
            budget=budget,
            samples=samples,
            surrogate=surrogate,
            sampling={"edges": dict(sampling)} if isinstance(sampling, Mapping) else sampling,
            fresh_samples=fresh_samples,
            kernel=kernel,
            kernel_width=kernel_width,
            max_features=max_features,
            selection=selection,
            ridge=ridge,
            max_leaves=max_leaves,
            target=as_target(target),
        )
        described = Description(
            output, classes, feature_names, categorical, groups, cutoff, weights
        )
        super().__init__(model, data, described, settings, target)

    def explain(
        self,
        rows: Any,
        *,
        progress: Listener = True,
        check: bool = True,
        on_error: Literal["raise", "skip"] = "raise",
        id: Any = None,
    ) -> LimeResult:
        """Explains the rows. The arguments are those of `Shap.explain`."""
        kind = WideLimeResult if isinstance(self._subject, WideSubject) else LimeResult
        return kind(*self._explain(rows, progress, check, on_error, id))
