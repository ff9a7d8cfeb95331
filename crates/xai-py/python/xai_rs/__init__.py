"""SHAP, LIME and Anchors for any model, with error bars and warnings."""

from ._anchors import Anchors, AnchorsResult
from ._errors import (
    DataError,
    FormatError,
    ModelOutputError,
    NumericError,
    SettingError,
    UnsupportedError,
    XaiError,
    XaiWarning,
)
from ._faithfulness import Audit, Curves, Faithfulness
from ._lime import Lime, LimeResult
from ._native import VERSION as __version__
from ._progress import Progress
from ._shap import Shap, ShapResult

__all__ = [
    "Anchors",
    "AnchorsResult",
    "Audit",
    "Curves",
    "DataError",
    "Faithfulness",
    "FormatError",
    "Lime",
    "LimeResult",
    "ModelOutputError",
    "NumericError",
    "Progress",
    "SettingError",
    "Shap",
    "ShapResult",
    "UnsupportedError",
    "XaiError",
    "XaiWarning",
    "__version__",
]
