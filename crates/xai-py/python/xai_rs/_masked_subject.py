"""A model of texts or images, with the way in which their parts are hidden."""

from typing import Any

import numpy as np

from . import _native
from ._adapt import adapt
from ._description import Description
from ._errors import SettingError, UnsupportedError
from ._host import Host
from ._image import Image
from ._progress import Listener, Meter
from ._result import Source
from ._settings import require_target
from ._text import Text
from ._text_cache import TextCache
from ._types import Floats


class MaskedSubject:
    def __init__(
        self, model: Any, parts: Text | Image, described: Description, request: _native.Request
    ) -> None:
        of_tables = (described.feature_names, described.categorical, described.groups)
        if any(setting is not None for setting in of_tables):
            raise SettingError("feature_names, categorical and groups are for tables")
        if described.weights is not None:
            raise SettingError("weights are for reference rows, and a text or an image has none")
        self._adapter, output = adapt(model, described.output, described.classes is not None)
        if self._adapter.is_readable and not self._adapter.is_wrapper:
            raise UnsupportedError("this model takes tables; a text or an image needs a callable")
        self._scale = request.default_scale(self._adapter.scales, is_boosted=False) or output
        if described.cutoff is not None:
            if not request.explains_decision:
                raise SettingError("for a text or an image, cutoff applies to Anchors alone")
            self._scale = self._adapter.scales[0] if self._adapter.scales else output
        self._parts: Any = parts
        self._classes = described.classes

    def explain(
        self, given: Any, request: _native.Request, target: Any, progress: Listener, check: bool
    ) -> tuple[Any, list[Source]]:
        """The input as the one entry of an array, and its explanation."""
        given = self._parts._checked(given)
        masker, for_model = self._parts._hiding(given)
        own = self._adapter.outputs(
            self._scale, self._classes, request.explains_decision, lambda: self._parts._alone(given)
        )
        outputs = own.on(self._scale or own.scale)
        require_target(target, outputs.names)
        if outputs.scale == "value" and len(outputs.classes) > 1 and target is None:
            raise SettingError(
                f"the model returns {len(outputs.classes)} numbers; choose one with target=, or "
                "declare a classifier's logits with output='margin'"
            )

        def predict(batch: Any) -> Floats:
            return outputs.matrix(self._adapter.call(outputs.scale, for_model(batch)))

        with Meter(1, progress) as meter:
            model = TextCache(predict, outputs.scale, check) if isinstance(given, str) else predict
            host = Host(model, meter.next_run())
            record = masker.explain(host, request, outputs.to_json(), check)
        return np.fromiter([given], dtype=object), [[record]]
