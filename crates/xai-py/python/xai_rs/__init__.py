"""SHAP, LIME, Anchors and counterfactuals for any model, with error bars and warnings."""

from ._anchors import Anchors, AnchorsResult
from ._bad_rows import Skipped
from ._counterfactuals import Counterfactuals
from ._counterfactuals_result import CounterfactualsResult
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
from ._figure import Figure
from ._findings import (
    AccumulatedEffects,
    Finding,
    GroupGap,
    Importance,
    InteractionStrength,
    ModelChange,
    PartialDependence,
)
from ._image import Image
from ._interactions import Interactions
from ._lime import Lime, LimeResult
from ._native import VERSION as __version__
from ._pick import Pick, submodular_pick
from ._progress import Progress
from ._reasons import ReasonCodes, Reasons
from ._review import Review
from ._rule_set import RuleSet
from ._shap import Shap, ShapResult
from ._spark import explain_spark
from ._stored_results import read_records
from ._text import Text

__all__ = [
    "AccumulatedEffects",
    "Anchors",
    "AnchorsResult",
    "Audit",
    "Counterfactuals",
    "CounterfactualsResult",
    "Curves",
    "DataError",
    "Faithfulness",
    "Figure",
    "Finding",
    "FormatError",
    "GroupGap",
    "Image",
    "Importance",
    "InteractionStrength",
    "Interactions",
    "Lime",
    "LimeResult",
    "ModelChange",
    "ModelOutputError",
    "NumericError",
    "PartialDependence",
    "Pick",
    "Progress",
    "ReasonCodes",
    "Reasons",
    "Review",
    "RuleSet",
    "SettingError",
    "Shap",
    "ShapResult",
    "Skipped",
    "Text",
    "UnsupportedError",
    "XaiError",
    "XaiWarning",
    "__version__",
    "explain_spark",
    "read_records",
    "submodular_pick",
]
