"""One HTML file that needs nothing else, and runs no script."""

import base64
from collections.abc import Iterator
from pathlib import Path

from solvable.audit.records import GROUPS
from solvable.report import charts
from solvable.report.gathering import Gathered, TaskResults
from solvable.report.markup import Markup, tag
from solvable.report.score_sheet import (
    describe,
    effort_table,
    leaderboard,
    leftover_tables,
    score_sheet,
    task_table,
)
from solvable.report.sheet import TONES, Row, Sheet, Table, Tone
from solvable.report.task_sheets import audit_sheet, calibration_sheet, verify_sheet
from solvable.score.board import Scoreboard

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_MAX_PLOT_BYTES, _MAX_PLOTS, _MAX_ROWS, _MAX_CURVES = 4 << 20, 12, 500, 50


def render_page(gathered: Gathered) -> str:
    tasks = dict(enumerate(sorted(gathered.tasks.items())))
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("title", "solvable report"),
        tag("style", Markup(Path(__file__).with_name("page.css").read_text(encoding="utf-8"))),
    )
    skipped = Table(
        "", ("file not read", "why"), [Row((s.path, s.reason)) for s in gathered.skipped]
    )
    overview = tag(
        "div",
        _matrix(tasks) if tasks else "",
        _scores(gathered.board) if gathered.board else (),
        _table(skipped),
        id="overview",
    )
    pages = (_task_page(index, name, results) for index, (name, results) in tasks.items())
    body = tag("body", tag("h1", "solvable report"), pages, overview)
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}\n"


def _badge(word: str, tone: Tone) -> Markup:
    return tag("span", word, class_=f"badge {tone}")


def _matrix(tasks: dict[int, tuple[str, TaskResults]]) -> Markup:
    heading = tag("tr", (tag("th", t) for t in ("task", "solvable", "limits sound", "audit clean")))
    rows = [
        tag(
            "tr",
            tag("th", tag("a", name, href=f"#task-{index}"), scope="row"),
            (tag("td", _badge(*answer)) for answer in _answers(results)),
        )
        for index, (name, results) in tasks.items()
    ]
    return tag("table", tag("thead", heading), tag("tbody", rows), id="matrix")


def _answers(results: TaskResults) -> Iterator[tuple[str, Tone]]:
    unknown: tuple[str, Tone] = ("not run", "skipped")
    words = {"pass": "yes", "fail": "no"}
    result, calibration, audit = results.result, results.calibration, results.audit
    if result and result.solution == "reference":
        yield (
            words.get(result.outcome.verdict, result.outcome.verdict),
            TONES[result.outcome.verdict],
        )
    elif audit and (status := audit.items[0].status if audit.items else "") in ("ok", "finding"):
        yield "yes" if status == "ok" else "no", TONES[status]
    else:
        yield unknown
    if calibration is None:
        yield unknown
    elif calibration.verdict == "pass" and any(
        limit.verdict == "loose" and limit.writable and limit.name not in calibration.written
        for limit in calibration.limits
    ):
        yield "loose", "doubtful"
    else:
        yield words.get(calibration.verdict, calibration.verdict), TONES[calibration.verdict]
    if audit is None:
        yield unknown
    elif audit.verdict == "pass" and set(GROUPS) - {item.group for item in audit.items}:
        yield "in part", "doubtful"
    elif audit.verdict == "pass" and any(item.status == "review" for item in audit.items):
        yield "yes, to review", "doubtful"
    else:
        yield words.get(audit.verdict, audit.verdict), TONES[audit.verdict]


def _task_page(index: int, name: str, results: TaskResults) -> Markup:
    result, calibration, audit = results.result, results.calibration, results.audit
    parts = [tag("p", tag("a", "← All tasks", href="#")), tag("h2", name)]
    if len({record.fingerprint for record in (result, calibration, audit) if record}) > 1:
        parts.append(
            tag("p", "These results are of different versions of the task.", class_="note")
        )
    if result:
        parts += [*_sheet(verify_sheet(result)), *map(_plot, results.plots[:_MAX_PLOTS])]
    if calibration:
        parts += [*_sheet(calibration_sheet(calibration)), charts.timing_samples(calibration)]
    if audit:
        parts += _sheet(audit_sheet(audit))
    if result:
        machine = result.machine
        facts = {**result.toolchain, "engine": machine.engine, "CPUs": str(machine.cpus)}
        rows = [Row(fact) for fact in facts.items()]
        parts += [tag("h3", "Toolchain"), _table(Table("", ("tool", "version"), rows))]
    return tag("section", parts, id=f"task-{index}", class_="task")


def _sheet(sheet: Sheet) -> Iterator[Markup]:
    yield tag("h3", f"{sheet.command} ", _badge(sheet.verdict, TONES[sheet.verdict]))
    yield from map(_table, sheet.tables)
    yield from (tag("pre", detail) for detail in sheet.details)
    yield from (tag("p", note, class_="note") for note in (*sheet.notes, sheet.closing))


def _table(table: Table) -> Markup:
    def line(kind: str, row: Row) -> Markup:
        cells = (
            tag(kind, cell, class_="number" if index in table.right_aligned else None)
            for index, cell in enumerate(row.cells)
        )
        return tag("tr", cells, class_=row.tone)

    if not table.rows:
        return Markup()
    head = tag("thead", line("th", Row(table.heading)))
    body = tag("tbody", (line("td", row) for row in table.rows[:_MAX_ROWS]))
    hidden = len(table.rows) - _MAX_ROWS
    more = tag("p", f"The JSON has {hidden} more rows.", class_="note") if hidden > 0 else ""
    return tag("div", tag("table", head, body), more, class_="scroll", tabindex=0)


def _plot(file: Path) -> Markup:
    if not file.is_file() or file.stat().st_size > _MAX_PLOT_BYTES:
        return tag("p", f"{file} is too large to include.", class_="note")
    source = f"data:image/png;base64,{base64.b64encode(file.read_bytes()).decode()}"
    return tag("img", src=source, alt=file.stem)


def _scores(board: Scoreboard) -> Iterator[Markup]:
    yield from (tag("h2", "Leaderboard"), charts.pass_rates(board.models))
    yield _table(leaderboard(board))
    notes = [describe(board.comparison)] if board.comparison else []
    for note in (*notes, board.rule, score_sheet(board).closing):
        yield tag("p", note, class_="note")
    if board.domains:
        yield from (tag("h2", "Domains"), _table(effort_table("", board.domains)))
    yield from (tag("h2", "Time use"), charts.time_use(board.models))
    yield from (_table(effort_table("", board.models)), _table(task_table(board)))
    yield tag("div", map(charts.limit_curve, board.tasks[:_MAX_CURVES]), class_="curves")
    for table in leftover_tables(board):
        if table.rows:
            yield tag("details", tag("summary", f"{table.title}: {len(table.rows)}"), _table(table))
