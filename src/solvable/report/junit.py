"""Summaries as JUnit XML: a suite for each task, and a case for each row and for the verdict."""

import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from solvable.kit.text import printable
from solvable.report.summary import TONES, Summary

_KINDS = {"bad": "failure", "skipped": "skipped"}
_VERDICT_KINDS = dict.fromkeys(
    ("error", "invalid", "unsupported", "incomplete", "left out"), "error"
)


def to_junit(summaries: Sequence[Summary]) -> str:
    suites = Element("testsuites", name="solvable")
    for summary in summaries:
        name = _clean(f"{summary.command}.{summary.subject}")
        suite = SubElement(suites, "testsuite", name=name)
        for title, kind, message, text in _cases(summary):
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


def _cases(summary: Summary) -> Iterator[tuple[str, str | None, str, str]]:
    for table in summary.tables:
        for row in table.rows:
            message = "; ".join(
                f"{name} {cell}"
                for name, cell in zip(table.heading[1:], row.cells[1:], strict=True)
                if cell
            )
            yield row.cells[0], _KINDS.get(row.tone), message, row.detail
    kind = _VERDICT_KINDS.get(summary.verdict) or _KINDS.get(TONES[summary.verdict])
    yield "verdict", kind, summary.verdict, "\n".join([*summary.notes, summary.closing])


def _clean(text: str) -> str:
    """XML cannot hold control characters, even escaped."""
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))
