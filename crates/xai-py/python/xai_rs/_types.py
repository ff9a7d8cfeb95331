"""Aliases that the modules share."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Positions = NDArray[np.intp]
OnError = Literal["raise", "skip"]
Scale = Literal["label", "probability", "margin", "value"]
# One explanation, as parsed from its JSON.
Record = dict[str, Any]
Texts = NDArray[np.object_]
# Features' values: each as a finite number or NaN, its place among the levels or -1, and the levels.
Values = tuple[Floats, NDArray[np.int32], list[str]]
