"""Asking a model about each text once. A sentence has fewer versions than a run has samples."""

from collections.abc import Callable
from hashlib import blake2b

import numpy as np

from ._errors import ModelOutputError
from ._types import Floats, Scale

# In each of this many batches at the start, some repeated texts go to the model all the same. That
# lets Rust's check of the model, which comes within them, see any noise.
TRIAL_BATCHES = 12
# How many. A label hides most of the noise in a score, so labels need more.
TRIALS, TRIALS_OF_LABELS = 17, 65
# A model's rounding may depend on its batch.
ROUNDING = 1e-5


class TextCache:
    """Reuses answers once the model has been seen to repeat them, as a random one would not."""

    def __init__(self, predict: Callable[[list[str]], Floats], scale: Scale, check: bool) -> None:
        self._predict = predict
        # By digest, as the versions of a long document would fill the memory.
        self._answers: dict[bytes, Floats] = {}
        self._trials = [TRIALS_OF_LABELS if scale == "label" else TRIALS] * TRIAL_BATCHES * check
        self._is_random = False

    def __call__(self, texts: list[str]) -> Floats:
        if self._is_random:
            return self._predict(texts)
        keys = [blake2b(text.encode()).digest() for text in texts]
        asked = self._to_ask(keys)
        fresh = dict(zip(asked, self._ask([texts[place] for place in asked]), strict=True))
        for place, answer in fresh.items():
            first = self._answers.setdefault(keys[place], answer)
            if first is not answer and len(first) == len(answer):
                self._is_random |= bool(abs(answer - first).max() > ROUNDING * abs(first).max())
        rows = [fresh.get(place, self._answers[key]) for place, key in enumerate(keys)]
        if len({len(row) for row in rows}) > 1:
            raise ModelOutputError("the model's number of outputs changed between batches")
        return np.array(rows)

    def _to_ask(self, keys: list[bytes]) -> list[int]:
        """The positions of the new texts, and of repeated ones while the trials last."""
        asked, new, trials = [], set(), self._trials.pop() if self._trials else 0
        for place, key in enumerate(keys):
            is_repeat = key in self._answers or key in new
            if not is_repeat or trials:
                trials -= is_repeat
                asked.append(place)
                new.add(key)
        return asked

    def _ask(self, texts: list[str]) -> list[Floats]:
        scores = list(self._predict(texts)) if texts else []
        if len(scores) != len(texts):
            raise ModelOutputError(f"the model gave {len(scores)} rows for {len(texts)} texts")
        return scores
