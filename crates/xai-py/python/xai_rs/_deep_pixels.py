"""Images whose pixels are not 8-bit. Rust finds their segments in an 8-bit copy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import SettingError
from ._types import Floats, Positions

LUMA = (0.299, 0.587, 0.114)


def in_8_bits(image: NDArray[Any], like: Floats | None = None) -> NDArray[np.uint8]:
    """Height × width × channels, stretched so that the levels of the image, or of `like`, fill 0 to
    255. The colours share one scale, which keeps their hues. A `uint8` image stays as it is."""
    if image.dtype == np.uint8:
        return np.atleast_3d(image)
    # Halves, so that the width of the range cannot overflow.
    levels = np.atleast_3d(image).astype(float) / 2
    ends = levels if like is None else like / 2
    least, most = ends[..., :3].min(), ends[..., :3].max()
    shares = np.ones(levels.shape)
    shares[..., :3] = (levels[..., :3] - least) / (most - least) if most > least else 0.5
    if levels.shape[2] == 4 and (opaque := ends[..., 3].max()) > 0:
        shares[..., 3] = levels[..., 3] / opaque
    return np.array(np.rint(255 * shares.clip(0, 1)), dtype=np.uint8)


def pixel_of(colour: Any, image: NDArray[Any]) -> Floats:
    """A colour in the image's channels. A grey image takes its luma, and a fourth channel its own
    highest level."""
    pixels, levels = np.atleast_3d(image), np.broadcast_to(np.array(colour, dtype=float), 3)
    limits: Any = np.finfo(image.dtype) if image.dtype.kind == "f" else np.iinfo(image.dtype)
    is_whole = image.dtype.kind == "f" or not (levels % 1).any()
    if not (is_whole and float(limits.min) <= levels.min() and levels.max() <= float(limits.max)):
        raise SettingError(f"colour is {colour}, which an image of {image.dtype} cannot hold")
    if pixels.shape[2] == 1:
        return np.array([levels @ LUMA if np.ptp(levels) else levels[0]])
    return np.array([*levels, *pixels[..., 3:].max(axis=(0, 1))])


def means_of(image: NDArray[Any], segments: Positions) -> Floats:
    """Each pixel as the mean of its segment."""
    pixels, labels = np.atleast_3d(image).astype(float), segments.ravel()
    channels = pixels.reshape(len(labels), -1).T
    # Summing distances from one of its pixels gives a segment of one colour exactly that colour.
    firsts = channels[:, np.unique(labels, return_index=True)[1]]
    sums = np.array([np.bincount(labels, gaps) for gaps in channels - firsts[:, labels]])
    means: Floats = (firsts + sums / np.bincount(labels)).T[segments]
    return means


def blurred(image: NDArray[Any], sigma: float) -> Floats:
    """Only the pixels that exist count, so that the edges do not darken."""
    levels = np.atleast_3d(image).astype(float)
    for _ in ("down", "across"):
        count = len(levels)
        sums, totals = np.zeros(levels.shape), np.zeros((count, 1, 1))
        reach = min(int(np.ceil(4 * sigma)), count - 1)
        for offset in range(-reach, reach + 1):
            weight = np.exp(-0.5 * (offset / sigma) ** 2)
            start, end = max(0, -offset), min(count, count - offset)
            sums[start:end] += weight * levels[start + offset : end + offset]
            totals[start:end] += weight
        levels = (sums / totals).swapaxes(0, 1)
    return levels


def with_hidden(
    image: NDArray[Any], fill: Floats, segments: Positions, shown: NDArray[np.bool_]
) -> NDArray[Any]:
    """A copy of the image for each row of `shown`, with the `fill` in its other segments."""
    pixels = np.atleast_3d(image)
    fill = fill if image.dtype.kind == "f" else np.rint(fill)
    batch = np.empty((len(shown), *pixels.shape), dtype=image.dtype)
    batch[:] = fill.astype(image.dtype)
    np.copyto(batch, pixels, where=shown[:, segments, np.newaxis])
    return batch.reshape(-1, *image.shape)
