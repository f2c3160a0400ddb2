"""Refuse a damaged file before it can crash this process."""

import faulthandler
import os
import warnings
from collections.abc import Callable

from .errors import ExchangeError


def rehearse(transfer: Callable[[], object], faults: list[str]) -> None:
    """OpenCascade can crash on damaged data, so let a child process go first."""
    if not hasattr(os, "fork"):
        raise damaged(faults)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # The child takes no lock of Python's.
        child = os.fork()
    if child == 0:
        try:
            faulthandler.disable()
            transfer()
        finally:
            os._exit(0)
    if os.waitpid(child, 0)[1] != 0:
        raise damaged(faults)


def damaged(faults: list[str]) -> ExchangeError:
    return ExchangeError(f"the file is damaged: {summary(faults)}; copy or export it again")


def summary(messages: list[str]) -> str:
    return messages[0] + (f", and {len(messages) - 1} more" if len(messages) > 1 else "")
