"""The review of a whole model."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from . import _native
from ._description import Description
from ._errors import DataError, SettingError, UnsupportedError
from ._findings import (
    AccumulatedEffects,
    Finding,
    GroupGap,
    Importance,
    InteractionStrength,
    ModelChange,
    PartialDependence,
)
from ._frames import copy_of, is_frame, labels_of
from ._image import Image
from ._pickling import Versioned
from ._reviewed import HOST, Reviewed
from ._row_values import is_column_name, plain, position_of, row_values
from ._rule_set import RuleSet
from ._settings import BATCH_MEMORY, Method
from ._text import Text
from ._types import Scale
from ._weights import without_column
from ._wide_subject import is_wide

Loss = Literal["log_loss", "error_rate", "squared_error", "absolute_error"]
Grouped = tuple[str, str, str | None, str | None]


class Review(Versioned):
    """What a model does on a table as a whole. `to_html` gives one page, and each part has a method.

    A classifier is reviewed on its probabilities, unless `output` asks for another scale.

    Args:
        model: a callable, a scikit-learn estimator or Pipeline, an XGBoost, LightGBM or CatBoost
            object, or the path of a model file.
        data: the rows, as a frame or an array. Rows that the model was not trained on are best.
        labels: each row's true class or number, or the name of the column of `data` that has them.
            That column is no feature. Only permutation importance needs them.
        by: the groups of rows that the page compares: a column's name, a list of names, or a
            mapping from a name to each row's value. The column need not be a feature.
        earlier: a model that the page compares this one with.
        earlier_cutoff: the earlier model's cut-off, if that is not `cutoff`.
        seed: the seed of every random stream.
        budget: the most model rows for one part, such as one curve. A part that would need more is
            measured on a random sample of the rows.
        grid_points: the most values of a feature in a curve.
        individual: how many single rows' curves come with a partial dependence.
        repeats: from how many other rows each row takes a feature, for importance and interactions.
        loss: what importance is measured by. By default it is `log_loss` for probabilities,
            `error_rate` for other classifiers, and `squared_error` for a regression.
        interaction_features: among how many features, those that interact most, pairs are measured.
        curves: how many features, those that move the output most, get curves on the page.
        max_rules: the most rules for each class, or 0 for a page without any.
        target: the one class or output to give figures for. By default they all have some.
        output, cutoff, classes, feature_names, categorical, groups, weights, batch_memory: as for
            `Shap`.
    """

    def __init__(
        self,
        model: Any,
        data: Any,
        labels: Any = None,
        *,
        by: Any = None,
        earlier: Any = None,
        earlier_cutoff: float | None = None,
        seed: int = 0,
        budget: int = 1_000_000,
        grid_points: int = 20,
        individual: int = 30,
        repeats: int = 5,
        loss: Loss | None = None,
        interaction_features: int = 10,
        curves: int = 12,
        max_rules: int = 5,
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
        if isinstance(data, Text | Image) or is_wide(data):
            raise UnsupportedError(
                "a review is of a table, and not of texts, images or wide matrices"
            )
        if earlier is None and earlier_cutoff is not None:
            raise SettingError("earlier_cutoff needs an earlier model")
        settings = Method.of(
            "review",
            batch_memory,
            seed=seed,
            budget=budget,
            grid_points=grid_points,
            individual=individual,
            repeats=repeats,
            loss=loss,
            interaction_features=interaction_features,
            curves=curves,
            max_rules=max_rules,
            target=None if target is None else str(target),
        )
        self._settings = json.dumps(
            {**json.loads(settings.settings), "batch_memory": settings.batch_memory}
        )
        # Groups and earlier models may be asked for later, and must meet these same rows.
        self._given = self._data = (
            copy_of(data) if hasattr(data, "copy") or is_frame(data) else data
        )
        self._described = Description(
            output, classes, feature_names, categorical, groups, cutoff, weights
        )
        self._labels = None if labels is None else row_values("labels", labels, data)
        if is_column_name(labels):
            position = position_of("labels", labels, data)
            self._data, self._described = without_column(
                self._given, self._described, labels_of(data), position
            )
        self._by = [self._grouped(own) for own in _groupings(by)]
        has_labels = labels is not None
        self._reviewed = Reviewed(model, self._data, self._described, self._settings, has_labels)
        self._earlier = None if earlier is None else self._other(earlier, earlier_cutoff)

    def partial_dependence(self, feature: Any, grid: Any = None) -> PartialDependence:
        """The mean output if every row had each value of a feature, with some single rows' curves.

        `feature` is a name or a position. For two features it is a pair, and `grid` is then a pair too.
        By default the grid has quantiles of numbers, or the commonest levels.
        """
        features, grids = [feature], [grid]
        if isinstance(feature, list | tuple) and not self._reviewed.has_column(feature):
            features, grids = list(feature), [None] * len(feature) if grid is None else list(grid)
            if len(grids) != len(features):
                raise SettingError("grid must have one list of values, or None, for each feature")
        with self._reviewed.varying(features, grids) as (reviewer, sweeps):
            return PartialDependence(
                reviewer.partial_dependence(HOST, sweeps), self._reviewed.library
            )

    def accumulated_effects(self, feature: Any, grid: Any = None) -> AccumulatedEffects:
        """A feature's effect from moving each row only to the values next to its own.

        Unlike a partial dependence, it is not misled by correlated features.
        """
        with self._reviewed.varying([feature], [grid]) as (reviewer, [sweep]):
            return AccumulatedEffects(
                reviewer.accumulated_effects(HOST, sweep), self._reviewed.library
            )

    def importance(self) -> Importance:
        """How much the loss rises when each feature is shuffled among the rows."""
        if self._labels is None:
            raise UnsupportedError("importance needs each row's true label; give Review its labels")
        return Importance(self._reviewer.importance(HOST, self._labels), self._reviewed.library)

    def interaction_strength(self) -> InteractionStrength:
        """How much each feature moves the output, and how strongly pairs of them interact."""
        return InteractionStrength(
            self._reviewer.interaction_strength(HOST), self._reviewed.library
        )

    def group_gap(self, by: Any, group: Any = None, against: Any = None) -> GroupGap:
        """The gap in mean output between two groups of rows, split among the features.

        `by` names a column of the data, or has each row's value. The rows whose value is `group` are
        compared with those whose value is `against`, which by default are the largest other group.
        """
        known = [own for own in self._by if isinstance(by, str) and own[0] == by]
        name, values, _, _ = known[0] if known else self._grouped((None, by))
        first, second = (
            None if own is None else json.dumps(plain(own)) for own in (group, against)
        )
        return GroupGap(
            self._reviewer.group_gap(HOST, (name, values, first, second)), self._reviewed.library
        )

    def model_change(self, earlier: Any = None, *, cutoff: float | None = None) -> ModelChange:
        """Which decisions flip since an `earlier` model, and which features account for the change.

        By default it is the review's own earlier model. `cutoff` is that model's, if it has another.
        """
        if earlier is None and (self._earlier is None or cutoff is not None):
            raise SettingError("model_change needs an earlier model")
        other = self._earlier if earlier is None else self._other(earlier, cutoff)
        assert other is not None
        return ModelChange(
            self._reviewer.model_change(HOST, other.reviewer), self._reviewed.library
        )

    def rule_set(self, label: Any) -> RuleSet:
        """A few rules that together cover most decisions for a class."""
        return RuleSet(self._reviewer.rule_set(HOST, str(label)))

    @property
    def warnings(self) -> list[str]:
        """The warnings of every part. The first use of this, or of a page, runs the whole review."""
        return self._whole.warnings

    def to_html(self, *, title: str = "Model review") -> str:
        """The whole review as a self-contained page, with its warnings first."""
        return self._whole.to_html(title=title)

    def to_json(self) -> str:
        """The whole review as versioned JSON, which `Finding.from_json` reads."""
        return self._whole.to_json()

    def __repr__(self) -> str:
        return (
            "<Review: use .to_html() for its page, or a method such as .partial_dependence(name)>"
        )

    @property
    def _reviewer(self) -> _native.Reviewer:
        return self._reviewed.reviewer

    @cached_property
    def _whole(self) -> Finding:
        earlier = None if self._earlier is None else self._earlier.reviewer
        return Finding(self._reviewer.review(HOST, self._labels, self._by, earlier))

    def _grouped(self, named: tuple[str | None, Any]) -> Grouped:
        name, given = named
        own = given if is_column_name(given) else getattr(given, "name", None)
        name = name or ("group" if own is None or own == "" else str(own))
        return name, row_values("by", given, self._given), None, None

    def _other(self, model: Any, cutoff: float | None) -> Reviewed:
        described = self._described if cutoff is None else replace(self._described, cutoff=cutoff)
        if described.feature_names is None and not is_frame(self._data):
            # An array is in the order of the reviewed model's columns, and the other's may differ.
            described = replace(described, feature_names=self._reviewed.trained_on)
        try:
            return Reviewed(model, self._data, described, self._settings)
        except (DataError, SettingError, UnsupportedError) as error:
            raise type(error)(f"the earlier model: {error}") from error


def _groupings(by: Any) -> list[tuple[str | None, Any]]:
    """Each grouping's name, if it has one apart, and its column or values."""
    if isinstance(by, Mapping):
        return [(str(name), values) for name, values in by.items()]
    if isinstance(by, list | tuple):
        if len(set(map(str, by))) < len(by) or not all(is_column_name(o) or np.ndim(o) for o in by):
            raise SettingError("by must list columns; give each row's value as by={'name': values}")
        return [(None, own) for own in by]
    return [] if by is None else [(None, by)]
