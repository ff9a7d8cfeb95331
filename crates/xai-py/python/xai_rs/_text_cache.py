"""Asking a model about each text once. A sentence has fewer versions than a run has samples."""

from collections.abc import Callable
from hashlib import blake2b

import numpy as np

from ._errors import ModelOutputError
from ._types import Floats


def cached(predict: Callable[[list[str]], Floats]) -> Callable[[list[str]], Floats]:
    # By digest, as the versions of a long document would fill the memory.
    answers: dict[bytes, Floats] = {}

    def predict_once(texts: list[str]) -> Floats:
        keys = [blake2b(text.encode()).digest() for text in texts]
        new = {key: text for key, text in zip(keys, texts, strict=True) if key not in answers}
        if new:
            scores = predict(list(new.values()))
            if len(scores) != len(new):
                raise ModelOutputError(f"the model gave {len(scores)} rows for {len(new)} texts")
            answers.update(zip(new, scores, strict=True))
        rows = [answers[key] for key in keys]
        if len({len(row) for row in rows}) > 1:
            raise ModelOutputError("the model's number of outputs changed between batches")
        return np.array(rows)

    return predict_once
