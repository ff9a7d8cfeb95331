"""Compares our superpixels with scikit-image's and with a grid, on its sample photographs.

Run `python compare_slic.py target/debug/examples/superpixels` with scikit-image 0.26, after
`cargo build -p xai-core --features image --example superpixels`. It fails if a superpixel is not
connected, or if ours explain no more of a photograph's colour than the grid does.
"""

import json
import subprocess
import sys

import numpy as np
from numpy.typing import NDArray
from skimage import color, data, measure, segmentation, transform, util

SIDE, SEGMENTS, GRID = 224, 50, 7


def explained(photograph: NDArray[np.uint8], labels: NDArray[np.int64]) -> float:
    """The share of the variance in CIELAB that lies between segments."""
    lab = color.rgb2lab(photograph)
    within = sum(
        lab[labels == k].var(axis=0).sum() * (labels == k).mean() for k in np.unique(labels)
    )
    return float(1 - within / lab.var(axis=(0, 1)).sum())


def with_as_many(photograph: NDArray[np.uint8], count: int) -> NDArray[np.int64]:
    """scikit-image merges more, and more segments explain more, so it is asked for extra ones."""
    tries = (segmentation.slic(photograph, n_segments=side**2) for side in range(GRID, 30))
    return next(labels for labels in tries if len(np.unique(labels)) >= count)


def main() -> None:
    cells = np.arange(SIDE) * GRID // SIDE
    grid = cells[:, None] * GRID + cells
    print("| photograph | ours | scikit-image | with as many | grid |\n|---|--:|--:|--:|--:|")
    for name in ("astronaut", "chelsea", "coffee", "rocket", "camera"):
        photograph = util.img_as_ubyte(transform.resize(getattr(data, name)(), (SIDE, SIDE)))
        photograph = color.gray2rgb(photograph) if photograph.ndim == 2 else photograph
        command = [sys.argv[1], str(SIDE), str(SIDE), str(SEGMENTS)]
        printed = subprocess.check_output(command, input=photograph.tobytes())
        ours = np.reshape(json.loads(printed), (SIDE, SIDE))
        theirs = segmentation.slic(photograph, n_segments=SEGMENTS, compactness=10)
        maps = (ours, theirs, with_as_many(photograph, ours.max() + 1), grid)
        scores = (f"{explained(photograph, m):.2f} ({len(np.unique(m))})" for m in maps)
        print(f"| {name} | {' | '.join(scores)} |")
        assert measure.label(ours + 1, connectivity=1).max() == ours.max() + 1
        assert explained(photograph, ours) > explained(photograph, grid)


if __name__ == "__main__":
    main()
