"""A plot that is shown or saved alone."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from . import _native
from ._errors import SettingError
from ._settings import whole

SLIDE = (1280, 720)

Size = Sequence[int] | None
Theme = Literal["auto", "light", "dark"]
Look = tuple[int, tuple[int, int] | None, str | None, str]


def look(top: int, size: Size, title: str | None, theme: Theme) -> Look:
    """The settings that every plot has, as the native module takes them."""
    pixels = None
    if size is not None:
        try:
            width, height = (whole("size", side) for side in size)
        except (TypeError, ValueError):
            width = height = 0
        if not (min(width, height) >= 200 and max(width, height) <= 8000):
            raise SettingError(
                f"size is {size!r}, but must be None, or a width and a height from 200 to 8000 "
                f"pixels, such as {SLIDE}"
            )
        pixels = width, height
    return whole("top", top), pixels, None if title is None else str(title), str(theme)


class Figure:
    """One plot. A notebook shows it, and `save` writes it to a file."""

    def __init__(self, picture: _native.Picture) -> None:
        """Not public: a figure comes from a result's `plot`."""
        self._picture = picture

    def to_svg(self) -> str:
        """The text of an SVG file."""
        return self._picture.svg()

    def to_png(self) -> bytes:
        """The bytes of a PNG file."""
        return self._picture.png()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the plot as SVG or PNG, as `path` ends in `.svg` or `.png`."""
        file = Path(path)
        if file.suffix.lower() not in (".svg", ".png"):
            raise SettingError(f"path is {str(file)!r}, but must end in .svg or .png")
        file.write_bytes(self.to_png() if file.suffix.lower() == ".png" else self.to_svg().encode())

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def __repr__(self) -> str:
        return "<Figure: use .save(path), .to_svg() or .to_png()>"
