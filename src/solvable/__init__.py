"""Verify that benchmark tasks can be solved."""

__all__ = ["__version__"]
__version__ = "0.1.0"
