"""Writes TORCS's XML parameter files."""

from collections.abc import Mapping
from xml.etree import ElementTree

Section = Mapping[str, "str | float | Section"]


def parameter_file(name: str, sections: Section) -> str:
    """Numbers are in SI units, and angles in radians."""
    root = ElementTree.Element("params", name=name)
    _fill(root, sections)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode")


def _fill(element: ElementTree.Element, section: Section) -> None:
    for name, value in section.items():
        if isinstance(value, Mapping):
            _fill(ElementTree.SubElement(element, "section", name=name), value)
        elif isinstance(value, str):
            ElementTree.SubElement(element, "attstr", name=name, val=value)
        else:
            ElementTree.SubElement(element, "attnum", name=name, val=f"{value:.9g}")
