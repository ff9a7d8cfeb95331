"""Explains DistilBERT's verdict on a sentence with all three methods.

pip install torch transformers
python sentiment.py DIRECTORY
"""

import sys
from pathlib import Path

import numpy as np
import torch
import xai_rs
from numpy.typing import NDArray
from transformers import AutoModelForSequenceClassification, AutoTokenizer

MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
SENTENCE = "The plot is thin, but the acting is superb and never boring."
TEXTS_AT_A_TIME = 64

tokeniser = AutoTokenizer.from_pretrained(MODEL)
network = AutoModelForSequenceClassification.from_pretrained(MODEL).eval().requires_grad_(False)
classes = [network.config.id2label[index] for index in range(network.config.num_labels)]


def log_odds(texts: list[str]) -> NDArray[np.float32]:
    """Of the second class. Its logit alone means nothing: only the difference decides."""
    answers = []
    for start in range(0, len(texts), TEXTS_AT_A_TIME):
        tokens = tokeniser(
            texts[start : start + TEXTS_AT_A_TIME], padding=True, return_tensors="pt"
        )
        answers.append(network(**tokens).logits)
    logits = torch.cat(answers).numpy()
    return np.asarray(logits[:, 1] - logits[:, 0])


def main(directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    words = xai_rs.Text(mask_token=tokeniser.mask_token)
    for method in (xai_rs.Shap, xai_rs.Lime, xai_rs.Anchors):
        result = method(log_odds, words, output="margin", classes=classes).explain(SENTENCE)
        print(result)
        page = directory / f"{method.__name__.lower()}.html"
        page.write_text(result.to_html(title=MODEL), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
