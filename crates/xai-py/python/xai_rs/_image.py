"""Images as segments that can be hidden."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import DataError, SettingError
from ._host import Host
from ._settings import whole

Pixels = NDArray[np.uint8]


@dataclass(frozen=True, kw_only=True, eq=False)
class Image:
    """Takes the place of reference data, to explain one image at a time.

    An image is a `uint8` array of height × width, or of height × width × 1, 3 or 4 channels. The
    model receives an array of such images.

    Attributes:
        segments: about how many superpixels to make, or an integer label for each pixel, or a
            function from an image to such labels.
        compactness: higher gives squarer superpixels.
        colour: the red, green and blue of a hidden segment. By default it gets its own mean.
        blur: hide a segment by a Gaussian blur with this standard deviation, in pixels.
    """

    segments: int | NDArray[Any] | Callable[[Pixels], NDArray[Any]] = 50
    compactness: float = 10.0
    colour: tuple[int, int, int] | None = None
    blur: float | None = None

    def __post_init__(self) -> None:
        if self.colour is None:
            return
        if self.blur is not None:
            raise SettingError("give colour or blur, not both")
        levels = np.asarray(self.colour)
        if (
            levels.shape != (3,)
            or levels.dtype.kind not in "iu"
            or not all(levels == levels % 256.0)
        ):
            raise SettingError(f"colour is {self.colour}, but must be three integers from 0 to 255")

    def feature_map(self, image: Pixels) -> NDArray[np.intp]:
        """Each pixel's position along a result's features: `result.values[0, map, 0]` is a heat map."""
        image = self._checked(image)
        positions = np.empty(image.shape[:2], dtype=np.intp)
        for position, spans in enumerate(self._masker(image).spans()):
            for start, end in spans:
                positions.flat[start:end] = position
        return positions

    def _checked(self, image: Any) -> Pixels:
        pixels = np.array(image)
        if pixels.dtype != np.uint8 or pixels.ndim not in (2, 3):
            raise DataError(
                f"expected one image of uint8, found {pixels.dtype} of shape {pixels.shape}; scale "
                "and normalise it inside the model"
            )
        return pixels

    def _masker(self, image: Pixels) -> _native.Masker:
        segments: Any = self.segments(image) if callable(self.segments) else self.segments
        if isinstance(segments, Integral):
            segments = whole("segments", segments)
        else:
            labels = np.asarray(segments)
            if labels.shape != image.shape[:2] or labels.dtype.kind not in "biu":
                raise SettingError(
                    f"segments is {labels.dtype} of shape {labels.shape}, but must be integers of "
                    f"shape {image.shape[:2]}"
                )
            segments = labels.astype(np.int64).ravel()
        cover = self.blur if self.colour is None else self.colour
        no_model = Host(np.asarray)
        return _native.Masker.of_image(
            no_model, np.atleast_3d(image), segments, self.compactness, cover
        )

    def _alone(self, image: Pixels) -> Pixels:
        return np.array(image[np.newaxis], order="C")

    def _for_model(self, batch: Pixels, image: Pixels) -> Pixels:
        return batch.reshape(-1, *image.shape)
