"""Sheets as JUnit XML: a suite for each task, and a case for each row and for the verdict."""

import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from solvable.kit.text import printable
from solvable.report.sheet import TONES, Sheet

_KINDS = {"bad": "failure", "skipped": "skipped"}
_VERDICT_KINDS = {"error": "error", "invalid": "error", "incomplete": "error", "left out": "error"}


def to_junit(sheets: Sequence[Sheet]) -> str:
    suites = Element("testsuites", name="solvable")
    for sheet in sheets:
        name = _clean(f"{sheet.command}.{sheet.subject}")
        suite = SubElement(suites, "testsuite", name=name)
        for title, kind, message, text in _cases(sheet):
            case = SubElement(suite, "testcase", classname=name, name=_clean(title))
            if kind:
                SubElement(case, kind, message=_clean(message)).text = _clean(text)
            elif text:
                SubElement(case, "system-out").text = _clean(text)
    for element in (suites, *suites):
        totals = {
            "tests": "testcase",
            "failures": "failure",
            "errors": "error",
            "skipped": "skipped",
        }
        for attribute, tag in totals.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    indent(suites)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(suites, encoding="unicode")}\n'


def _cases(sheet: Sheet) -> Iterator[tuple[str, str | None, str, str]]:
    for table in sheet.tables:
        for row in table.rows:
            message = "; ".join(
                f"{name} {cell}"
                for name, cell in zip(table.heading[1:], row.cells[1:], strict=True)
                if cell
            )
            yield row.cells[0], _KINDS.get(row.tone), message, row.detail
    kind = _VERDICT_KINDS.get(sheet.verdict) or _KINDS.get(TONES[sheet.verdict])
    yield "verdict", kind, sheet.verdict, "\n".join([*sheet.notes, sheet.closing])


def _clean(text: str) -> str:
    """XML cannot hold control characters, even escaped."""
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))
