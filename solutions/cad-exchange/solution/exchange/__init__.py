"""Exact exchange of assemblies through STEP and OpenCascade's XML and XBF documents."""

from .errors import ExchangeError, ExchangeWarning
from .files import FORMATS, format_of, load_assembly, save_assembly, saves_in_old_layout
from .names import add_paths, unique_names
from .node import Source, Subshape
from .subshapes import add_subshape
from .units import Unit

__all__ = [
    "FORMATS",
    "ExchangeError",
    "ExchangeWarning",
    "Source",
    "Subshape",
    "Unit",
    "add_paths",
    "add_subshape",
    "format_of",
    "load_assembly",
    "save_assembly",
    "saves_in_old_layout",
    "unique_names",
]
