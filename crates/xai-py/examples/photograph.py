"""Explains ResNet-18's class for a photograph of a cat with SHAP and LIME.

pip install torch timm scikit-image
python photograph.py DIRECTORY

The photograph is by Stefan van der Walt, who placed it under CC0. It comes with scikit-image.
"""

import sys
from pathlib import Path

import numpy as np
import timm
import torch
import xai_rs
from numpy.typing import NDArray
from skimage.data import chelsea
from skimage.transform import resize
from skimage.util import img_as_ubyte

MODEL = "timm/resnet18.a1_in1k"
IMAGES_AT_A_TIME = 16

network = timm.create_model(f"hf_hub:{MODEL}", pretrained=True).eval().requires_grad_(False)
config = timm.data.resolve_model_data_config(network)
mean, std = torch.tensor(config["mean"]), torch.tensor(config["std"])
imagenet = timm.data.ImageNetInfo()
classes = [imagenet.index_to_description(index) for index in range(imagenet.num_classes())]


def probabilities(images: NDArray[np.uint8]) -> NDArray[np.float32]:
    answers = [
        network(((batch / 255 - mean) / std).permute(0, 3, 1, 2)).softmax(dim=1)
        for batch in torch.from_numpy(images).split(IMAGES_AT_A_TIME)
    ]
    return np.asarray(torch.cat(answers))


def photograph() -> NDArray[np.uint8]:
    """The middle square at the model's size, so that the segments are of what the model sees."""
    whole = chelsea()
    height, width, _ = whole.shape
    square = whole[:, (width - height) // 2 :][:, :height]
    resized = resize(square, config["input_size"][1:])
    return np.asarray(img_as_ubyte(resized))


def main(directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    segments = xai_rs.Image(segments=25, colour=(128, 128, 128))
    for method in (xai_rs.Shap, xai_rs.Lime):
        result = method(probabilities, segments, classes=classes, budget=2000).explain(photograph())
        print(result)
        page = directory / f"{method.__name__.lower()}.html"
        page.write_text(result.to_html(title=MODEL), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
