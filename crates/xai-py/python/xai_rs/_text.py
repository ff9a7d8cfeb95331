"""Texts as words that can be hidden."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from . import _native
from ._errors import DataError


@dataclass(frozen=True, kw_only=True)
class Text:
    """Takes the place of reference data, to explain one text at a time.

    The model receives a list of strings.

    Attributes:
        mask_token: what stands in for a hidden word. By default it is removed.
        by_position: make each occurrence of a word a feature, where by default they are one.
        spans: gives a text's parts as (start, end) positions of characters, such as a tokeniser's
            offsets. By default they are its words, numbers and emoji.
    """

    mask_token: str = ""
    by_position: bool = False
    spans: Callable[[str], Iterable[tuple[int, int]]] | None = None

    def _checked(self, text: Any) -> str:
        if not isinstance(text, str):
            raise DataError(f"expected one string, found a {type(text).__name__}")
        try:
            return text.encode().decode()
        except UnicodeEncodeError as error:
            raise DataError(f"the text is not valid Unicode: {error}") from None

    def _hiding(self, text: str) -> tuple[_native.Masker, Callable[[Any], list[str]]]:
        """The text's masker, and what turns each of that masker's batches into the model's."""
        spans = None if self.spans is None else _in_bytes(list(self.spans(text)), text)
        return _native.Masker.of_text(text, spans, self.by_position, self.mask_token), list

    def _alone(self, text: str) -> list[str]:
        return [text]


def _in_bytes(spans: list[tuple[int, int]], text: str) -> list[tuple[int, int]]:
    for start, end in spans:
        if not 0 <= start <= end <= len(text):
            raise DataError(f"the span {(start, end)} is not within {len(text)} characters")
    offsets = [0, *accumulate(len(character.encode()) for character in text)]
    # A tokeniser gives empty spans to the tokens that it adds.
    return [(offsets[start], offsets[end]) for start, end in spans if start < end]
