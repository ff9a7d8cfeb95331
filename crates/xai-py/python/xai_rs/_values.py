"""Single values, and arrays of them as Python's objects."""

import math
from typing import Any

import numpy as np


def is_nan(value: Any) -> bool:
    return isinstance(value, float | np.floating) and math.isnan(value)


def is_missing(value: Any) -> bool:
    return value is None or is_nan(value) or type(value).__name__ in ("NAType", "NaTType")


def as_objects(values: Any) -> Any:
    return np.asarray(values.astype(object))


def in_dtype(objects: Any, dtype: Any) -> Any:
    if isinstance(dtype, np.dtype) and dtype.kind not in "mM":
        return objects.astype(dtype)
    import pandas as pd

    return pd.array(objects, dtype=dtype)
