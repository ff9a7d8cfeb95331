"""Explaining a Spark DataFrame, with each partition's rows explained where they are."""

import os
import pickle
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from ._anchors import Anchors
from ._errors import DataError, UnsupportedError
from ._lime import Lime
from ._shap import Shap
from ._spark_input import KEPT, KeptColumns, feature_columns, feature_rows
from ._spark_nulls import null_markers
from ._spark_output import output_frames, output_types
from ._subject import Subject

if TYPE_CHECKING:
    import pandas
    import pyspark.sql


def explain_spark(
    explainer: Shap | Lime | Anchors, frame: "pyspark.sql.DataFrame", *, keep: Sequence[str]
) -> "pyspark.sql.DataFrame":
    """The explanations of a Spark DataFrame's rows, as a lazy DataFrame.

    Its columns are those in `keep`, and then those of the result's `to_frame()` but for `row`.

    Args:
        explainer: an explainer of tables. It is broadcast once, with its model and reference data.
        frame: the rows to explain. Columns are matched by name, and a null is a missing value.
        keep: the columns that are copied to each of a row's lines, such as its id.
    """
    subject = _subject(explainer)
    if not hasattr(frame, "mapInPandas"):
        raise DataError(f"expected a Spark DataFrame, found a {type(frame).__name__}")
    types = output_types(explainer)
    kept = KeptColumns(frame, keep, taken=types)
    inputs = frame.select(kept.packed(), *feature_columns(frame, subject.layout))
    shipped = frame.sparkSession.sparkContext.broadcast(_Cloudpickled(explainer))
    schema = ", ".join(f"`{name}` {kind}" for name, kind in {KEPT: "string", **types}.items())
    lines = inputs.mapInPandas(partial(_explain_partition, shipped, null_markers(subject)), schema)
    return lines.select(*kept.unpacked(), *types)


class _Cloudpickled:
    """Loads as the object itself. Spark's broadcast uses plain pickle, which refuses a lambda."""

    def __init__(self, content: Any) -> None:
        from pyspark import cloudpickle

        self._stored = cloudpickle.dumps(content)

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self._stored,)


def _subject(explainer: Any) -> Subject:
    if not isinstance(explainer, Shap | Lime | Anchors):
        raise UnsupportedError(
            f"expected a Shap, Lime or Anchors, found a {type(explainer).__name__}"
        )
    if not isinstance(explainer._subject, Subject):
        raise UnsupportedError("explain_spark explains tables, not texts or images")
    return explainer._subject


def _explain_partition(
    shipped: Any, nulls: dict[str, Any], batches: Iterable["pandas.DataFrame"]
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
            rows = feature_rows(batch, _subject(explainer).layout, nulls)
            result = explainer.explain(rows, progress=False)
        except DataError as error:
            if error._row is None:
                raise
            # A position within a batch would tell the user nothing.
            cause = str(error).removeprefix(f"row {error._row}")
            raise DataError(f"row {kept[error._row]}{cause}") from None
        for lines in output_frames(result):
            lines = lines.reset_index(drop=True)
            yield lines.assign(**{KEPT: kept[lines["row"]]})[[KEPT, *output_types(explainer)]]
