"""A booster's predictions through XGBoost's C interface.

Every explained row is checked against them, and for a few rows the Python wrapper of this call takes
several times as long as the explanation.
"""

import ctypes
import json
import math
import sys
from typing import Any

import numpy as np

FLOATS = (np.dtype(np.float32), np.dtype(np.float64))
SETTINGS = {
    margins: json.dumps(
        {
            "type": int(margins),
            "training": False,
            "iteration_begin": 0,
            "iteration_end": 0,
            "missing": math.nan,
            "strict_shape": False,
            "cache_id": 0,
        }
    ).encode()
    for margins in (False, True)
}


def predict_directly(booster: Any, rows: Any, margins: bool) -> Any:
    """What `booster.predict` gives for a matrix of floats, or None if that must be called."""
    core = sys.modules.get("xgboost.core")
    function = getattr(getattr(core, "_LIB", None), "XGBoosterPredictFromDense", None)
    # A subclass may predict in its own way.
    if function is None or type(booster) is not getattr(core, "Booster", None):
        return None
    if not isinstance(rows, np.ndarray) or rows.dtype not in FLOATS:
        return None
    rows = np.ascontiguousarray(rows)
    address, (count, width) = rows.__array_interface__["data"][0], rows.shape
    matrix = (
        f'{{"data": [{address}, true], "shape": [{count}, {width}], '
        f'"typestr": "{rows.dtype.str}", "version": 3}}'
    )
    lengths, axes, numbers = ctypes.POINTER(ctypes.c_uint64)(), ctypes.c_uint64(), ctypes.c_void_p()
    answer = map(ctypes.byref, (lengths, axes, numbers))
    if function(booster.handle, matrix.encode(), SETTINGS[margins], None, *answer) != 0:
        return None
    shape = lengths[: axes.value]
    # The buffer is XGBoost's, and lasts until this thread's next call.
    copied = ctypes.string_at(numbers, 4 * math.prod(shape))
    return np.frombuffer(copied, dtype=np.float32).reshape(shape)
