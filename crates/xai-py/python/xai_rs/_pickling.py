"""The version of what explainers and results pickle."""

from typing import Any

from ._errors import FormatError

# Raise this, and migrate older states in `Versioned`, when a pickled attribute changes. The private
# classes that a pickle names must stay importable too.
FORMAT_VERSION = 2


class Versioned:
    def _state(self) -> dict[str, Any]:
        return self.__dict__

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        return FORMAT_VERSION, self._state()

    def __setstate__(self, stored: tuple[int, dict[str, Any]]) -> None:
        version, state = stored
        if not 1 <= version <= FORMAT_VERSION:
            raise FormatError(
                f"the pickle has format version {version}; "
                f"this release reads versions 1 to {FORMAT_VERSION}"
            )
        self.__dict__.update(state)
        if version == 1:
            self._migrate_from_version_1()

    def _migrate_from_version_1(self) -> None:
        """Most classes have the same attributes in both versions."""
