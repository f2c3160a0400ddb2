"""How an exchange fails, or falls short."""

import warnings


class ExchangeError(ValueError):
    """A file cannot be read, or an assembly cannot be written."""


class ExchangeWarning(UserWarning):
    """The exchange went ahead, but something was changed or left out."""


def warn(message: str) -> None:
    warnings.warn(message, ExchangeWarning, stacklevel=2)
