"""Shapley values."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from . import _native
from ._attributions import Attributions
from ._description import Description, Preference
from ._errors import UnsupportedError
from ._exact_rows import ExactRows
from ._explainer import Explainer
from ._host import Host
from ._image import Image
from ._outputs import Outputs
from ._progress import Listener
from ._result import Sources
from ._settings import BATCH_MEMORY, Method, as_target, require_one_of, whole
from ._subject import Binding, Group
from ._text import Text
from ._types import Scale


class ShapResult(Attributions):
    """Shapley values. Each row's sum to its prediction minus its base value."""


class Shap(Explainer):
    """How much each feature moved a prediction away from the mean over the reference `data`.

    Values are exact for a sum of trees and wherever the budget allows, and have standard errors
    elsewhere. A boosted classifier's margin is explained unless `output` asks for another scale.

    Args:
        model: a callable, a scikit-learn estimator or Pipeline, an XGBoost or LightGBM object, or
            the path of a model file.
        data: the reference rows, all of which are used, as a frame or an array. Or `Text()` or
            `Image()`, whose base is the output with every part hidden.
        seed: the seed of every random stream.
        budget: the most model rows that one row's explanation may use. Each record's `settings`
            states the default, which depends on the method and the data.
        method: `auto` reads trees if it can. `tree-path` gives their path-dependent values, and
            uses `data` only to check them.
        target_error: stop once every standard error is at most this.
        link: `logit` explains the log-odds of a model's probabilities.
        target: the one class or output to explain. By default a table gets them all.
        output: what a callable returns, or which of an estimator's outputs to explain.
        classes: the classes of a callable or a file, or the names of its outputs. For a library's
            model with numbered classes, their names in ascending order.
        feature_names: the names of an array's columns.
        categorical: the names or positions of columns whose numbers are categories.
        groups: columns that act as one feature, by the feature's name.
        batch_memory: about how many bytes one batch for the model may take.
    """

    def __init__(
        self,
        model: Any,
        data: Any,
        *,
        seed: int = 0,
        budget: int | None = None,
        method: Literal["auto", "exact", "sampling", "kernel", "tree-path"] = "auto",
        target_error: float | None = None,
        link: Literal["identity", "logit"] = "identity",
        target: Any = None,
        output: Scale | None = None,
        classes: Sequence[Any] | None = None,
        feature_names: Sequence[str] | None = None,
        categorical: Sequence[Any] | None = None,
        groups: Mapping[str, Sequence[Any]] | None = None,
        batch_memory: int = BATCH_MEMORY,
    ) -> None:
        require_one_of("method", method, ("auto", "exact", "sampling", "kernel", "tree-path"))
        self._path_dependent = method == "tree-path"
        if self._path_dependent and isinstance(data, Text | Image):
            raise UnsupportedError("tree-path explains tables")
        self._may_read_trees = method in ("auto", "tree-path") and link == "identity"
        settings = Method.of(
            "shap",
            batch_memory,
            seed=whole("seed", seed),
            budget=None if budget is None else whole("budget", budget),
            estimator="auto" if self._path_dependent else method,
            target_error=target_error,
            link=link,
            target=as_target(target),
        )
        described = Description(output, classes, feature_names, categorical, groups)
        prefers: Preference = "sum" if link == "identity" else "score"
        super().__init__(model, data, described, settings, prefers, target)

    def explain(self, rows: Any, *, progress: Listener = True, check: bool = True) -> ShapResult:
        """Explains a frame, an array or one row; or one text or image.

        A frame's columns are matched by name. `progress` is False for silence, or a callable that
        takes each `Progress`. Where a library's trees are read, the library also predicts each row,
        to `check` that reading. For one row that can take longer than the explanation.
        """
        return ShapResult(*self._explain(rows, progress, check))

    def _build(self, binding: Binding) -> Any:
        if self._may_read_trees and binding.model.is_sum_of_trees:
            names = Outputs.from_json(binding.model.outputs).names
            output = None if self._target is None else names.index(str(self._target))
            return _native.TreeExplainer(
                binding.host, binding.model, binding.data, self._path_dependent, output
            )
        if self._path_dependent:
            raise UnsupportedError(
                "tree-path explains only a sum of trees that could be read; for a boosted model "
                "that is output='margin'"
            )
        return super()._build(binding)

    def _explain_group(self, group: Group, host: Host) -> Sources:
        binding, _, cells, rows, predictions = group
        engine = self._engine(binding)
        if not isinstance(engine, _native.TreeExplainer):
            return super()._explain_group(group, host)
        values, base = engine.explain(host, rows)
        if predictions is None:
            predictions = binding.predict(rows)
        first = engine.output or 0
        return ExactRows(
            binding.layout,
            cells,
            engine.run,
            binding.model.outputs,
            first,
            values,
            np.array(base),
            predictions[:, first : first + len(base)],
        )
