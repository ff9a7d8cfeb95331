"""Our explainers, through the Python package."""

import warnings
from typing import Any

import xai_rs

from .arrays import Floats
from .timing import Explain
from .workloads import Workload

# Such a warning may mean that the trees were not read, and so that another job would be timed.
warnings.simplefilter("error", xai_rs.XaiWarning)
# The workloads are arrays, so a saved model takes their columns in order.
warnings.filterwarnings("ignore", "the model has no column names", xai_rs.XaiWarning)

# Path-dependent values use no reference data, but the package learns the columns from some.
ROWS_FOR_THE_COLUMNS = 100


def tree_shap(workload: Workload, background: Floats | None, check: bool = True) -> Explain:
    """Path-dependent if there is no background."""
    if background is None:
        data = workload.rows[:ROWS_FOR_THE_COLUMNS]
        explainer = xai_rs.Shap(workload.model, data, method="tree-path", target=1)
    else:
        explainer = xai_rs.Shap(workload.model, background, target=1)
    return lambda rows: explainer.explain(rows, progress=False, check=check).values[:, :, 0]


def lime(workload: Workload, model: Any, samples: int) -> Explain:
    explainer = xai_rs.Lime(
        model, workload.reference, samples=samples, categorical=workload.categorical, target=1
    )
    return lambda rows: explainer.explain(rows, progress=False).values[:, :, 0]


def anchors(workload: Workload, rows: Floats) -> Any:
    model = workload.model if workload.has_trees else workload.labels
    explainer = xai_rs.Anchors(model, workload.reference, categorical=workload.categorical)
    result = explainer.explain(rows, progress=False)
    # Results are decoded when they are first read, which must count.
    result.conditions  # noqa: B018
    return result


def prediction(workload: Workload, rows: Floats) -> Any:
    """A function that scores `rows`. The package has no public one, so this reaches for the call
    that its explainers make."""
    explainer: Any = xai_rs.Shap(workload.model, rows[:ROWS_FOR_THE_COLUMNS])
    binding = explainer._subject.binding()
    table = binding.layout.table(rows)
    return lambda: binding.predict(table)[:, 1]
