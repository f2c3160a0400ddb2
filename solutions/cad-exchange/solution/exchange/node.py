"""What an Assembly node holds for the sake of exchange."""

from __future__ import annotations

from dataclasses import dataclass

from ..assembly import Color
from .model import Style


@dataclass(frozen=True)
class Subshape:
    """The annotations of a sub-shape. `curveColor` is for the edges of a face, shell or solid."""

    name: str | None = None
    color: Color | None = None
    layers: tuple[str, ...] = ()
    curveColor: Color | None = None
    hidden: bool = False


@dataclass(frozen=True, eq=False)
class Source:
    """Where an imported node came from.

    A file styles both the definition and the instance, and a node has one colour. While that is
    still `color`, both styles are written back as they were. Nodes of one definition have the
    same `identity`, which keeps apart definitions that merely look alike.
    """

    identity: object
    definition_style: Style
    instance_style: Style
    color: Color | None


SEVERAL_ROOTS = Source(None, Style(), Style(), None)
"""The source of the unnamed node that holds the roots of a file with several."""
