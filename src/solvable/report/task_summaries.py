"""The summaries of `verify`, `calibrate`, `audit` and `bench`."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from solvable.audit.records import Audit, AuditCheck
from solvable.calibrate.records import Calibration, Judgement, PassRate
from solvable.kit import Check
from solvable.kit.bench import Figure
from solvable.report.summary import TONES, Row, Summary, Table, bounded, percent, quantity
from solvable.trial.hooks import Bench
from solvable.trial.result import NotRun, Result

_MAX_DETAIL_LINES = 20
_MAX_NAMED = 6


def verify_summary(result: Result) -> Summary:
    outcome = result.outcome
    last_heading = "input" if any(check.input for check in outcome.checks) else ""
    heading = ("check", "value", "limit", "margin", "result", last_heading)
    facts = [result.solution, *_revision(result.revision)]
    if outcome.passed and outcome.score is not None:
        facts.append(f"score {outcome.score:g}")
    if outcome.seed is not None:
        facts.append(f"seed {outcome.seed}")
    kept = "Logs and plots" if any(Path(result.folder).glob("plots/*")) else "Logs"
    where = f"in {outcome.phase} " if outcome.phase else ""
    return Summary(
        *("verify", result.task, outcome.verdict.value),
        f"{where}{result.task} ({', '.join(facts)}). {kept}: {result.folder}",
        [Table("Gates", heading, [_check_row(check) for check in outcome.checks], (1, 2, 3))],
        [
            *([outcome.reason] if outcome.reason else []),
            *outcome.notes,
            *(f"{new} stood in for {old}" for old, new in result.substitutions.items()),
        ],
    )


def not_run_summary(command: str, not_run: NotRun) -> Summary:
    is_skipped = TONES[not_run.verdict] == "skipped"
    closing, notes = (not_run.reason, []) if is_skipped else ("not run", [not_run.reason])
    return Summary(command, not_run.task, not_run.verdict, f"{not_run.task}: {closing}", (), notes)


def _revision(number: int) -> list[str]:
    return [f"revision {number}"] if number > 1 else []


def _check_row(check: Check) -> Row:
    value, limit = quantity(check.value, check.unit), bounded(check.limit, check.unit, check.bound)
    margin = ""
    if check.value is not None and check.limit:
        spare = check.value - check.limit if check.bound == "lower" else check.limit - check.value
        margin = f"{spare / abs(check.limit):+.0%}"
    cells = (
        check.name,
        value,
        limit,
        margin,
        "pass" if check.passed else "FAIL",
        check.input or "",
    )
    if check.passed:
        return Row(cells, "good")
    headline = f"{check.name} failed" + (f" on {check.input}" if check.input else "")
    if value and limit:
        headline += f": {value}, limit {limit}"
    lines = check.detail.splitlines()
    if len(lines) > _MAX_DETAIL_LINES:
        lines[_MAX_DETAIL_LINES:] = ["(result.json has the rest)"]
    return Row(cells, "bad", _explained(headline, *lines))


def _explained(headline: str, *parts: str) -> str:
    return "\n".join([headline, *(textwrap.indent(part, "  ") for part in parts if part)])


def calibration_summary(calibration: Calibration) -> Summary:
    limits = [_limit_row(j, j.name in calibration.written) for j in calibration.limits]
    rates = [_rate_row(rate, bool(calibration.written)) for rate in calibration.pass_rates]
    slow = [
        Row(
            (s.solution, s.limit or "", quantity(s.ratio), s.reason or "misses it by the margin"),
            "good" if s.separated else "bad",
        )
        for s in calibration.separations
    ]
    notes = [*calibration.notes]
    if left_out := calibration.left_out:
        named = ", ".join(left_out[:_MAX_NAMED]) + ", …" * (len(left_out) > _MAX_NAMED)
        notes.append(f"Left out {len(left_out)} runs: {named}")
    accepted = [sample for sample in calibration.samples if sample.role == "accepted"]
    contended = sum(sample.contended for sample in accepted)
    facts = [f"{len(accepted) - contended} idle and {contended} contended runs"]
    facts += [f"{len(calibration.written)} limits written"] if calibration.written else []
    facts += _revision(calibration.revision)
    return Summary(
        *("calibrate", calibration.task, calibration.verdict),
        f"{calibration.task} ({', '.join(facts)}). Samples: {calibration.folder}",
        [
            Table(
                "Limits", ("limit", "present", "worst", "proposed", "is", "why"), limits, (1, 2, 3)
            ),
            Table("Pass rates", ("solution", "passed", "95% interval", "failed on"), rates, (1, 2)),
            Table("Too slow", ("too slow", "limit", "used / proposed", "result"), slow, (2,)),
        ],
        notes,
    )


def _limit_row(limit: Judgement, is_written: bool) -> Row:
    amounts = (quantity(x, limit.unit) for x in (limit.present, limit.worst, limit.proposed))
    reason = limit.reason
    if is_written:
        reason += "; written"
    elif limit.proposed and not limit.writable and limit.verdict != "sound":
        reason += "; yours to change"
    tone = "good" if is_written else TONES[limit.verdict]
    return Row((limit.name, *amounts, limit.verdict, reason), tone)


def _rate_row(rate: PassRate, limits_changed: bool) -> Row:
    causes = ", ".join(
        f"{cause} ({count}{', only under contention' * (cause in rate.only_contended)})"
        for cause, count in rate.causes.items()
    )
    interval = f"{percent(rate.low)} to {percent(rate.high)}"
    cells = (rate.solution, f"{rate.passes} of {rate.runs}", interval, causes)
    if not rate.runs:
        return Row(cells, "skipped")
    return Row(cells, "good" if not causes else "doubtful" if limits_changed else "bad")


def audit_summary(audit: Audit) -> Summary:
    survivors = [
        Row((m.name, m.operator), "doubtful", _explained(f"{m.name} survived", m.diff))
        for m in audit.mutants
        if m.fate == "survived"
    ]
    counts = {
        status: sum(item.status == status for item in audit.items)
        for status in ("finding", "review", "left out")
    }
    facts = [f"{counts['finding'] or 'no'} finding{'s' * (counts['finding'] != 1)}"]
    facts += [f"{counts['review']} to review"] if counts["review"] else []
    facts += [f"{counts['left out']} checks left out"] if counts["left out"] else []
    facts += _revision(audit.revision)
    rows = [_audit_row(item) for item in audit.items]
    return Summary(
        *("audit", audit.task, audit.verdict),
        f"{audit.task} ({', '.join(facts)}). Trials: {audit.folder}",
        [
            Table("Findings", ("check", "group", "result", "evidence"), rows),
            Table("Surviving mutants", ("survivor", "change"), survivors),
        ],
    )


def _audit_row(item: AuditCheck) -> Row:
    brief = textwrap.shorten(item.evidence.partition("\n")[0], 80, placeholder="…")
    detail = ""
    if item.fix:
        trial = f"Trial: {item.folder}" if item.folder else ""
        detail = _explained(f"{item.name}: {item.status}", item.evidence, f"Fix: {item.fix}", trial)
    return Row((item.name, item.group, item.status, brief), TONES[item.status], detail)


def bench_summary(bench: Bench) -> Summary:
    counts = Counter(figure.verdict for figure in bench.figures if figure.target is not None)
    facts = [f"{count} {verdict}" for verdict, count in counts.items()] or ["no target"]
    facts += _revision(bench.revision)
    return Summary(
        *("bench", bench.task, "" if bench.succeeded else "fail"),
        f"{bench.task} ({', '.join(facts)}). Logs: {bench.folder}",
        [figure_table(bench.figures)],
    )


def figure_table(figures: Sequence[Figure]) -> Table:
    last_heading = "note" if any(figure.note for figure in figures) else ""
    heading = ("figure", "ours", "peer", "ours / peer", "target", "verdict", last_heading)
    return Table("Figures", heading, [_figure_row(figure) for figure in figures], (1, 2, 3, 4))


def _figure_row(figure: Figure) -> Row:
    value, peer, unit = figure.value, figure.peer, figure.unit
    cells = (
        *(figure.name, quantity(value, unit), quantity(peer, unit)),
        f"{value / peer:.3g}" if value is not None and peer else "",
        bounded(figure.target, unit, figure.bound),
        "" if figure.verdict == "no target" else figure.verdict,
        figure.note,
    )
    return Row(cells, TONES[figure.verdict])
