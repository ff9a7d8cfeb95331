"""The package's exceptions. A model's own exception is never wrapped in one."""

import warnings


class XaiError(Exception):
    """The base of every exception that this package raises."""

    # The position of the row at fault, if the message starts with it.
    _row: int | None = None


class DataError(XaiError, ValueError):
    """The data is empty, or does not fit the reference data or the model."""


class SettingError(XaiError, ValueError):
    """A setting is out of its range, or one that is needed was not given."""


class ModelOutputError(XaiError, ValueError):
    """The model's answer is not what it is declared to be."""


class ModelChangedError(ModelOutputError):
    """The model is no longer the one that the explainer was built on, which is no row's fault."""


class UnsupportedError(XaiError, ValueError):
    """The method does not apply to this model or data."""


class FormatError(XaiError, ValueError):
    """A model file is damaged or of an unknown kind."""


class NumericError(XaiError, ArithmeticError):
    """The arithmetic has no finite, unique answer."""


class XaiWarning(UserWarning):
    """Something was assumed about the model or the data, or a slower method had to be used."""


def warn(message: str) -> None:
    warnings.warn(message, XaiWarning, stacklevel=2)


def cell_error(row: int, column: str, cause: str) -> DataError:
    error = DataError(f"row {row}, column {column!r}: {cause}")
    error._row = row
    return error
