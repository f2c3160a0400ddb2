"""A result, as people read it: a table of checks, what failed, and one closing line."""

import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from solvable.cli.terminal import GREEN, RED, paint, table
from solvable.kit import Check
from solvable.kit.text import printable, printable_line
from solvable.trial.result import Result, Verdict

_MAX_DETAIL_LINES = 20


def summarise(result: Result) -> str:
    outcome = result.outcome
    failures = [_failure(check) for check in outcome.checks if not check.passed]
    remarks = [f"note: {note}" for note in outcome.notes]
    remarks += [f"note: {new} stood in for {old}" for old, new in result.substitutions.items()]
    sections = [
        "\n".join(_check_table(outcome.checks)),
        printable("\n".join(failures)),
        printable(outcome.reason),
        printable("\n".join(remarks)),
        _closing_line(result),
    ]
    return "\n\n".join(section for section in sections if section)


def _check_table(checks: Sequence[Check]) -> Iterator[str]:
    if not checks:
        return
    rows = [
        (
            check.name,
            _quantity(check.value, check.unit),
            _quantity(check.limit, check.unit),
            _margin(check),
            "pass" if check.passed else "FAIL",
            check.input or "",
        )
        for check in checks
    ]
    last_heading = "input" if any(check.input for check in checks) else ""
    heading = ("check", "value", "limit", "margin", "result", last_heading)
    first, *lines = table([heading, *rows], right_aligned=(1, 2, 3))
    yield first
    for check, line in zip(checks, lines, strict=True):
        yield line if check.passed else paint(line, RED)


def _quantity(number: float | None, unit: str) -> str:
    if number is None:
        return ""
    digits = f"{number:.0f}" if 1000 <= abs(number) < 1e12 else f"{number:.4g}"
    return f"{digits} {unit}".strip()


def _margin(check: Check) -> str:
    if check.value is None or not check.limit:
        return ""
    return f"{(check.limit - check.value) / abs(check.limit):+.0%}"


def _failure(check: Check) -> str:
    headline = f"{check.name} failed" + (f" on {check.input}" if check.input else "")
    if check.value is not None and check.limit is not None:
        value, limit = _quantity(check.value, check.unit), _quantity(check.limit, check.unit)
        headline += f": {value}, limit {limit}"
    lines = check.detail.splitlines()
    if len(lines) > _MAX_DETAIL_LINES:
        lines[_MAX_DETAIL_LINES:] = ["(result.json has the rest)"]
    return "\n".join([headline, *(textwrap.indent(line, "  ") for line in lines)])


def _closing_line(result: Result) -> str:
    outcome = result.outcome
    passed = outcome.verdict is Verdict.PASS
    verdict = outcome.verdict.upper() + (f" in {outcome.phase}" if outcome.phase else "")
    facts = [result.solution]
    if passed and outcome.score is not None:
        facts.append(f"score {outcome.score:g}")
    if outcome.seed is not None:
        facts.append(f"seed {outcome.seed}")
    kept = "Logs and plots" if any(Path(result.folder).glob("plots/*")) else "Logs"
    rest = f"{result.task} ({', '.join(facts)}). {kept}: {result.folder}"
    return f"{paint(verdict, GREEN if passed else RED)} {printable_line(rest)}"
