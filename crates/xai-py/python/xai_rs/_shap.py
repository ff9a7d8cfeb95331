"""Shapley values."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from ._attributions import Attributions
from ._description import Description
from ._errors import UnsupportedError
from ._explainer import Explainer
from ._host import Host
from ._image import Image
from ._interactions import Interactions
from ._progress import Listener, Meter
from ._settings import BATCH_MEMORY, Method, as_target, require_one_of
from ._subject import Subject
from ._text import Text
from ._types import Scale
from ._wide_attributions import WideAttributions
from ._wide_subject import WideSubject

# The methods that read a model's structure in their own way, with their names in Rust.
STRUCTURAL = {"tree-path": "tree-path", "deep": "deep-shap"}


class ShapResult(Attributions):
    """Shapley values. Each row's sum to its prediction minus its base value."""


class WideShapResult(WideAttributions, ShapResult):
    """The Shapley values of wide sparse rows."""


class Shap(Explainer):
    """How much each feature moved a prediction away from the mean over the reference `data`.

    Values are exact for a sum of trees, for a line, and wherever the budget allows. Elsewhere they
    have standard errors. A bare boosted classifier is explained on its margin, and any other
    classifier on its probabilities, unless `output` asks for another scale.

    Args:
        model: a callable, a scikit-learn estimator or Pipeline, an XGBoost, LightGBM or CatBoost
            object, or the path of a model file.
        data: the reference rows, all of which are used, as a frame or an array. Or `Text()` or
            `Image()`, whose base is the output with every part hidden.
        seed: the seed of every random stream.
        budget: the most model rows that one row's explanation may use. Each record's `settings`
            states the default, which depends on the method and the data.
        method: `auto` reads trees if it can. `tree-path` gives their path-dependent values, and
            uses `data` only to check them. `deep` approximates Shapley values from the weights of a
            dense network, with no error bars; `Faithfulness.audit` measures its error.
        target_error: stop once every standard error is at most this. It also lets a deep forest with
            very many reference rows be explained from samples of them, which is far quicker.
        link: `logit` explains the log-odds of a model's probabilities.
        target: the one class or output to explain. By default a table gets them all.
        output: what a callable returns, or which of an estimator's outputs to explain.
        cutoff: the probability of the second of two classes at or above which that class is
            decided on, whatever `target` is. scikit-learn sorts its classes, so of "bad" and "good" the
            second is "good". Each record then has the row's `decision`, and plots show it.
        classes: the classes of a callable or a file, or the names of a regression's outputs. For a
            library's model with numbered classes, their names in ascending order.
        feature_names: the names of an array's columns.
        categorical: the names or positions of columns whose numbers are categories.
        groups: columns that act as one feature, by the feature's name.
        weights: how much each reference row counts, as numbers or as the name of a column of
            `data`. That column is no feature, unless the model was trained on one of its name.
        batch_memory: about how many bytes one batch for the model may take.
    """

    def __init__(
        self,
        model: Any,
        data: Any,
        *,
        seed: int = 0,
        budget: int | None = None,
        method: Literal["auto", "exact", "sampling", "kernel", "tree-path", "deep"] = "auto",
        target_error: float | None = None,
        link: Literal["identity", "logit"] = "identity",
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
        require_one_of("method", method, ("auto", "exact", "sampling", "kernel", *STRUCTURAL))
        if method in STRUCTURAL and isinstance(data, Text | Image):
            raise UnsupportedError(f"{method} explains tables")
        if method == "tree-path" and weights is not None:
            raise UnsupportedError("weights do not apply to tree-path: it uses no reference data")
        settings = Method.of(
            STRUCTURAL.get(method, "shap"),
            batch_memory,
            seed=seed,
            budget=budget,
            estimator=None if method in STRUCTURAL else method,
            target_error=target_error,
            link=link,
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
    ) -> ShapResult:
        """Explains a frame, an array or one row; or one text or image.

        A frame's columns are matched by name. `progress` is False for silence, or a callable that
        takes each `Progress`.

        An error names the row that caused it. With `on_error="skip"` the other rows are explained,
        and the result's `skipped` lists the bad ones. `id` names the column, or lists the columns,
        that identify a frame's rows. It may also name a pandas index, which is the default.

        With `check`, the model is also asked about a few rows, to make sure that it has not changed
        since the explainer was built and is not random. Where a library's trees are read, the library
        predicts each row and some mixtures too. For one row that can take longer than the explanation.
        """
        kind = WideShapResult if isinstance(self._subject, WideSubject) else ShapResult
        return kind(*self._explain(rows, progress, check, on_error, id))

    def interactions(
        self,
        rows: Any,
        *,
        progress: Listener = True,
        check: bool = True,
        on_error: Literal["raise", "skip"] = "raise",
        id: Any = None,
    ) -> Interactions:
        """Splits each row's exact values into main effects and the interactions of pairs.

        The model must be a sum of trees or a line on the scale that is explained, alone or as the
        last step of a Pipeline. The values are path-dependent with `method="tree-path"`, and otherwise
        interventional. The arguments are those of `explain`.
        """
        subject = self._subject
        if not isinstance(subject, Subject):
            raise UnsupportedError(
                "there are no interaction values for texts, images or wide sparse matrices"
            )
        self._engine(subject.binding()).require_interactions()
        shapley = self.explain(rows, progress=False, check=check, on_error=on_error, id=id)
        if not shapley._is_exact:
            raise UnsupportedError(
                "there are no interaction values here: the model had to be called for some rows"
            )
        values = None
        with Meter(len(shapley), progress) as meter:
            for group in subject.split(shapley.data, check=False):
                host = Host(group.binding.host.predict, meter.next_run())
                own = self._engine(group.binding).interactions(host, group.table)
                if len(own) == len(shapley):
                    return Interactions(shapley, own)
                values = np.empty((len(shapley), *own.shape[1:])) if values is None else values
                values[group.positions] = own
        assert values is not None
        return Interactions(shapley, values)

    def _migrate_from_version_1(self) -> None:
        del self.__dict__["_may_read_trees"]
        if self.__dict__.pop("_path_dependent"):
            self._method = replace(self._method, name="tree-path")
