"""Build HTML so that text is escaped unless it is markup of our own."""

import html
from collections.abc import Iterable

from solvable.kit.text import printable


class Markup(str):
    """Already escaped."""


def tag(name: str, /, *children: str | Iterable[str], **attributes: object) -> Markup:
    """`class_` and `aria_label` give `class` and `aria-label`."""
    settings = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{html.escape(printable(str(value)))}"'
        for key, value in attributes.items()
        if value is not None
    )
    if name in ("img", "meta"):
        return Markup(f"<{name}{settings}>")
    parts = (part for child in children for part in ([child] if isinstance(child, str) else child))
    inner = "".join(p if isinstance(p, Markup) else html.escape(printable(p)) for p in parts)
    return Markup(f"<{name}{settings}>{inner}</{name}>")
