"""Explaining a Spark DataFrame, with each partition's rows explained where they are."""

import os
import pickle
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, Literal

from ._anchors import Anchors, AnchorsResult
from ._counterfactuals import Counterfactuals
from ._counterfactuals_result import CounterfactualsResult
from ._errors import DataError, UnsupportedError, XaiError
from ._lime import Lime, LimeResult
from ._settings import require_one_of
from ._shap import Shap, ShapResult
from ._spark_input import KEPT, KeptColumns, feature_columns, feature_rows
from ._spark_nulls import null_markers
from ._spark_output import output_frames, output_types, skipped_lines
from ._subject import Subject
from ._types import OnError

if TYPE_CHECKING:
    import pandas
    import pyspark.sql


RESULTS: dict[type, Any] = {
    Shap: ShapResult,
    Lime: LimeResult,
    Anchors: AnchorsResult,
    Counterfactuals: CounterfactualsResult,
}


def explain_spark(
    explainer: Shap | Lime | Anchors | Counterfactuals,
    frame: "pyspark.sql.DataFrame",
    *,
    keep: Sequence[str],
    on_error: Literal["raise", "skip"] = "raise",
) -> "pyspark.sql.DataFrame":
    """The explanations of a Spark DataFrame's rows, as a lazy DataFrame.

    Its columns are those in `keep`, and then those of the result's `to_frame()` but for `row`.

    Args:
        explainer: an explainer of tables. It is broadcast once, with its model and reference data.
        frame: the rows to explain. Columns are matched by name, and a null is a missing value.
        keep: the columns that are copied to each of a row's lines, such as its id.
        on_error: with `skip`, a bad row gets one line, whose `warnings` starts with "skipped:" and
            gives the cause. The result's other columns are null there.
    """
    require_one_of("on_error", on_error, ("raise", "skip"))
    subject = _subject(explainer)
    if not hasattr(frame, "mapInPandas"):
        raise DataError(f"expected a Spark DataFrame, found a {type(frame).__name__}")
    types = output_types(explainer)
    kept = KeptColumns(frame, keep, taken=types)
    inputs = frame.select(kept.packed(), *feature_columns(frame, subject.layout))
    shipped = frame.sparkSession.sparkContext.broadcast(_Cloudpickled(explainer))
    schema = ", ".join(f"`{name}` {kind}" for name, kind in {KEPT: "string", **types}.items())
    lines = inputs.mapInPandas(
        partial(_explain_partition, shipped, null_markers(subject), on_error), schema
    )
    return lines.select(*kept.unpacked(), *types)


class _Cloudpickled:
    """Loads as the object itself. Spark's broadcast uses plain pickle, which refuses a lambda."""

    def __init__(self, content: Any) -> None:
        from pyspark import cloudpickle

        self._stored = cloudpickle.dumps(content)

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self._stored,)


def _subject(explainer: Any) -> Subject:
    if not isinstance(explainer, Shap | Lime | Anchors | Counterfactuals):
        raise UnsupportedError(
            f"expected a Shap, Lime, Anchors or Counterfactuals, found a {type(explainer).__name__}"
        )
    if not isinstance(explainer._subject, Subject):
        raise UnsupportedError(
            "explain_spark explains tables, not texts, images or wide sparse matrices"
        )
    return explainer._subject


def _explain_partition(
    shipped: Any, nulls: dict[str, Any], on_error: OnError, batches: Iterable["pandas.DataFrame"]
) -> Iterator["pandas.DataFrame"]:
    from pyspark import TaskContext

    # Spark already runs a task on each core.
    os.environ.setdefault("RAYON_NUM_THREADS", str(TaskContext.get().cpus()))
    # A worker keeps a broadcast's value between tasks, and so what the explainer has built.
    explainer = shipped.value
    for batch in batches:
        if batch.empty:
            continue
        kept = batch[KEPT].to_numpy()
        try:
            rows = feature_rows(batch, _subject(explainer).layout, nulls).reset_index(drop=True)
            explained, _ = explainer._explain_table(rows, False, True, on_error, None)
        except XaiError as error:
            if error._row is None:
                raise
            # A position within a batch would tell the user nothing.
            cause = str(error).removeprefix(f"row {error._row}")
            raise type(error)(f"row {kept[error._row]}{cause}") from None
        kind = next(result for own, result in RESULTS.items() if isinstance(explainer, own))
        frames = output_frames(kind(*explained)) if len(explained.sources) else ()
        for lines in chain(frames, skipped_lines(explained.skipped, output_types(explainer))):
            lines = lines.reset_index(drop=True)
            yield lines.assign(**{KEPT: kept[lines["row"]]})[[KEPT, *output_types(explainer)]]
