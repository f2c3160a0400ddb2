"""One HTML file that needs nothing else, and runs no script. templates/ holds its markup."""

import base64
from collections.abc import Iterator
from pathlib import Path

from solvable.audit.records import GROUPS
from solvable.kit.text import printable
from solvable.report import charts, score_summary, task_summaries
from solvable.report.gathering import Gathered, TaskResults
from solvable.report.summary import TONES, Row, Table, Tone, duration
from solvable.trial.result import Result

_MAX_PLOT_BYTES = 4 << 20


def render_page(gathered: Gathered) -> str:
    import jinja2

    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        # Markup is a macro's own, and has been through here already.
        finalize=lambda value: value if hasattr(value, "__html__") else printable(str(value)),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    pages.globals |= {"charts": charts, "scores": score_summary, "summaries": task_summaries}
    pages.globals |= {"TONES": TONES, "duration": duration}
    skipped = [Row((entry.path, entry.reason)) for entry in gathered.skipped]
    return pages.get_template("page.html").render(
        tasks=sorted(gathered.tasks.items()),
        board=gathered.board,
        skipped=Table("", ("file not read", "why"), skipped),
        answers=_answers,
        mixes_versions=_mixes_versions,
        toolchain_table=_toolchain_table,
        data_url=_data_url,
    )


def _answers(results: TaskResults) -> Iterator[tuple[str, Tone]]:
    """A task that was only left out keeps its earlier answer, marked as such."""
    answers = zip(("verify", "calibrate", "audit"), _latest_answers(results), strict=True)
    for command, (word, tone) in answers:
        not_run = results.not_run.get(command)
        if not_run is None:
            yield word, tone
        elif not_run.verdict == "unchanged":
            yield "yes, unchanged", "good"
        elif not_run.verdict == "left out" and results.of(command):
            yield f"{word}, earlier", "doubtful" if tone == "good" else tone
        else:
            yield not_run.verdict, TONES[not_run.verdict]


def _latest_answers(results: TaskResults) -> Iterator[tuple[str, Tone]]:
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


def _mixes_versions(results: TaskResults) -> bool:
    records = (results.result, results.calibration, results.audit)
    return len({record.fingerprint for record in records if record}) > 1


def _toolchain_table(result: Result) -> Table:
    facts = {**result.toolchain, "engine": result.machine.engine, "CPUs": str(result.machine.cpus)}
    return Table("", ("tool", "version"), [Row(fact) for fact in facts.items()])


def _data_url(plot: Path) -> str | None:
    if not plot.is_file() or plot.stat().st_size > _MAX_PLOT_BYTES:
        return None
    return f"data:image/png;base64,{base64.b64encode(plot.read_bytes()).decode()}"
