"""The one interface to every kind of model."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from . import _native
from ._classes import named_classes, named_values, require_no_swap
from ._layout import Layout
from ._outputs import Outputs
from ._settings import require_one_of
from ._types import Scale

if TYPE_CHECKING:
    from ._reader import Place


class Adapter:
    """A plain callable. Subclasses know more of their model."""

    # The names of the columns that it was trained on, in order.
    trained_on: Sequence[str] | None = None
    # Those of them that it can do without.
    dropped: Sequence[str] = ()
    # Its classes, or the names of its outputs.
    classes: Sequence[Any] | None = None
    # The scales on which it answers, its usual one first. Empty if they are not known.
    scales: tuple[Scale, ...] = ()
    # Whether `read` is worth trying.
    is_readable = False
    # Whether its margins are a sum of trees.
    is_boosted = False
    # Whether `call` works, so that what is read can be checked and done without.
    is_callable = True
    # How far its own rounding may take its predictions from ours, relative to their size.
    rounding = 1e-9
    # What `read` reads, for messages.
    parts_name = "trees"
    # Whether it is made of other models, and so takes whatever they take, texts included.
    is_wrapper = False
    # What it takes a cell that a sparse matrix leaves out for.
    absent = 0.0
    # The positions, in training, of the columns that it takes only as categories, even numbered ones.
    category_columns: Sequence[int] = ()
    # The probability of the second class at which it decides, if it has one of its own.
    cutoff: float | None = None

    def __init__(self, model: Callable[[Any], Any]) -> None:
        self.model: Any = model

    def outputs(
        self,
        declared: Scale | None,
        classes: Sequence[Any] | None,
        needs_classes: bool,
        inputs: Callable[[], Any],
        all_inputs: Callable[[], Any] | None = None,
    ) -> Outputs:
        """Its outputs on its usual scale. If they are not known, it is called on `inputs()`."""
        if self.scales:
            require_one_of("output", declared, (None, *self.scales))
            if classes is not None and self.is_callable and self.scales[0] == "value":
                return named_values(self.call("value", inputs()), tuple(classes))
            if classes is not None and self.is_callable:
                return named_classes(self.scales[0], self.classes, tuple(classes))
            if classes is not None and self.classes is not None:
                require_no_swap(self.classes, classes)
            declared, classes = self.scales[0], self.classes if classes is None else classes
        elif classes is not None:
            # A method such as `predict_log_proba` answers in the order of its estimator's classes.
            estimator = getattr(self.model, "__self__", None)
            require_no_swap(list(getattr(estimator, "classes_", ())), classes)
        if declared is not None and classes is not None:
            return Outputs(declared, tuple(classes))
        answer = self.call(declared, inputs())
        if all_inputs and classes is None and Outputs.are_labels(answer, declared, needs_classes):
            # A rare label may be missing from a few rows' answers.
            answer = self.call(declared, all_inputs())
        return Outputs.of_answer(answer, declared, classes, needs_classes)

    def columns_among(self, names: Sequence[Any] | None) -> Sequence[str] | None:
        """The columns that it was trained on, as a table with these column `names` spells them."""
        return self.trained_on

    def scale_for(self, wanted: Scale) -> Scale:
        """The scale on which it answers when this one is asked for."""
        return wanted

    def require_same_names(self) -> None:
        """Refuses a model that was refitted to other classes or columns since it was adapted."""

    def call(self, scale: Scale | None, rows: Any) -> Any:
        return self.model(rows)

    def read(self, layout: Layout, data: _native.Table, outputs: Outputs) -> _native.Model:
        """The model in Rust, on its usual scale, with the names in `outputs`."""
        raise NotImplementedError

    def on_scale(self, read: _native.Model, scale: Scale, own: Outputs) -> _native.Model | None:
        """What `read` gave, on this scale. None if that scale can only be had by calling it."""
        return read.on(scale)

    def categorical(self) -> Sequence[int]:
        """The positions of the columns that `read` needs as categories, even if they hold numbers."""
        return self.category_columns

    def compose(self, place: "Place", scale: Scale) -> _native.Model:
        """It in Rust, as a model of the user's own columns. A wrapper composes its parts."""
        return place.leaf(self, scale)
