"""Images as segments that can be hidden."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._deep_pixels import blurred, in_8_bits, means_of, pixel_of, with_hidden
from ._errors import DataError, SettingError
from ._host import Host
from ._settings import whole

Pixels = NDArray[Any]


@dataclass(frozen=True, kw_only=True, eq=False)
class Image:
    """Takes the place of reference data, to explain one image at a time.

    An image is an array of integers or floats, of height × width, or of height × width × 1, 3 or 4
    channels. The model receives an array of such images, in the same dtype and units.

    Attributes:
        segments: about how many superpixels to make, or an integer label for each pixel, or a
            function from an image to such labels.
        compactness: higher gives squarer superpixels.
        colour: the red, green and blue of a hidden segment, or one level for all three, in the
            image's own units. By default a segment gets its own mean.
        blur: hide a segment by a Gaussian blur with this standard deviation, in pixels.
    """

    segments: int | NDArray[Any] | Callable[[Pixels], NDArray[Any]] = 50
    compactness: float = 10.0
    colour: tuple[float, float, float] | float | None = None
    blur: float | None = None

    def __post_init__(self) -> None:
        if self.colour is None:
            return
        if self.blur is not None:
            raise SettingError("give colour or blur, not both")
        levels = np.asarray(self.colour)
        is_numbers = levels.shape in ((), (3,)) and levels.dtype.kind in "iuf"
        if not (is_numbers and np.isfinite(levels).all()):
            raise SettingError(f"colour is {self.colour}, but must be one or three finite numbers")

    def feature_map(self, image: Pixels) -> NDArray[np.intp]:
        """Each pixel's position along a result's features: `result.values[0, map, 0]` is a heat map."""
        image = self._checked(image)
        return _positions(self._masker(in_8_bits(image), self._segments(image), None), image)

    def _checked(self, image: Any) -> Pixels:
        pixels = np.array(image)
        if pixels.dtype.kind not in "iuf" or pixels.ndim not in (2, 3) or pixels.size == 0:
            raise DataError(
                f"expected one image of integers or floats, found {pixels.dtype} of shape "
                f"{pixels.shape}"
            )
        if pixels.ndim == 3 and pixels.shape[2] not in (1, 3, 4):
            raise DataError(
                f"an image's last axis must have 1, 3 or 4 channels, not {pixels.shape[2]}"
            )
        if len(unfit := np.argwhere(~np.isfinite(pixels))):
            raise DataError(
                f"the pixel in row {unfit[0][0]}, column {unfit[0][1]} is {pixels[tuple(unfit[0])]}; "
                "replace such pixels with the finite level that the model is to see"
            )
        return pixels

    def _hiding(self, image: Pixels) -> tuple[_native.Masker, Callable[[Any], Pixels]]:
        """The image's masker, and what turns each of that masker's batches into the model's."""
        segments = self._segments(image)
        pixel = None if self.colour is None else pixel_of(self.colour, image)
        if image.dtype == np.uint8:
            cover = self.blur if self.colour is None else _as_bytes(self.colour)
            masker = self._masker(in_8_bits(image), segments, cover)
            return masker, lambda batch: batch.reshape(-1, *image.shape)
        masker = self._masker(in_8_bits(image), segments, self.blur)
        positions = _positions(masker, image)
        if pixel is None:
            fill = means_of(image, positions) if self.blur is None else blurred(image, self.blur)
        else:
            # The masker warns where the fill changes little, so its levels must reach the colour.
            fill = pixel.reshape(1, 1, -1)
            both = np.concatenate([image.reshape(1, -1, len(pixel)), fill], axis=1)
            labels = positions.ravel().astype(np.int64) if isinstance(segments, int) else segments
            cover = _as_bytes(in_8_bits(fill, both)[0, 0, :3])
            masker = self._masker(in_8_bits(image, both), labels, cover)
        return masker.of_masks(image.nbytes + positions.size), partial(
            with_hidden, image, fill, positions
        )

    def _segments(self, image: Pixels) -> int | NDArray[np.int64]:
        segments: Any = self.segments(image) if callable(self.segments) else self.segments
        if isinstance(segments, Integral):
            return whole("segments", segments)
        labels = np.asarray(segments)
        if labels.shape != image.shape[:2] or labels.dtype.kind not in "biu":
            raise SettingError(
                f"segments is {labels.dtype} of shape {labels.shape}, but must be integers of "
                f"shape {image.shape[:2]}"
            )
        return labels.astype(np.int64).ravel()

    def _masker(
        self,
        pixels: NDArray[np.uint8],
        segments: int | NDArray[np.int64],
        cover: tuple[int, int, int] | float | None,
    ) -> _native.Masker:
        no_model = Host(np.asarray)
        return _native.Masker.of_image(no_model, pixels, segments, self.compactness, cover)

    def _alone(self, image: Pixels) -> Pixels:
        return np.array(image[np.newaxis], order="C")


def _as_bytes(colour: Any) -> tuple[int, int, int]:
    red, green, blue = map(int, np.broadcast_to(colour, 3))
    return red, green, blue


def _positions(masker: _native.Masker, image: Pixels) -> NDArray[np.intp]:
    positions = np.empty(image.shape[:2], dtype=np.intp)
    for position, spans in enumerate(masker.spans()):
        for start, end in spans:
            positions.flat[start:end] = position
    return positions
