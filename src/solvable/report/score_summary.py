"""The summary of `score`, and its figures as CSV."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence

from solvable.kit.text import printable_line
from solvable.report.summary import Row, Summary, Table, duration, percent
from solvable.score.board import Scoreboard, Standing, TaskStanding
from solvable.score.hours import SHOWN_SHARES
from solvable.score.rates import Comparison, Estimate


def score_summary(board: Scoreboard) -> Summary:
    counts = Counter(board.counts)
    return Summary(
        *("score", "runs", ""),
        f"Scored {counts['scored']} of {counts['read']} runs: {counts['passed']} passed, "
        f"{counts['timed_out']} timed out; {counts['lost']} lost, "
        f"{counts['unfinished']} unfinished; {len(board.skipped)} files skipped.",
        [
            leaderboard(board),
            effort_table("Effort and time", board.models),
            effort_table("Domains", board.domains),
            task_table(board),
            *leftover_tables(board),
        ],
        [*([describe(board.comparison)] if board.comparison else []), *board.notes, board.rule],
    )


def leaderboard(board: Scoreboard) -> Table:
    heading = ("model", "pass@1", "95% interval", "passed", "tasks", "k", "pass@k", "avg@k ± SE")
    rows = [
        Row(
            (
                *(s.model, percent(s.pass_at_1.value), _interval(s.pass_at_1)),
                *(f"{s.passes}/{s.runs}", str(s.pass_at_1.tasks), str(s.k)),
                f"{percent(s.pass_at_k.value)} ({_interval(s.pass_at_k)})" if s.pass_at_k else "",
                _with_error(s.avg_at_k),
            )
        )
        for s in board.models
    ]
    return Table("Leaderboard", heading, rows, range(1, 8))


def _interval(estimate: Estimate) -> str:
    return f"{100 * estimate.low:.0f} to {percent(estimate.high)}"


def _with_error(estimate: Estimate | None) -> str:
    if estimate is None or estimate.standard_error is None:
        return f"{estimate.value:.1%}" if estimate else ""
    return f"{estimate.value:.1%} ± {100 * estimate.standard_error:.1f}"


def effort_table(title: str, standings: Sequence[Standing]) -> Table:
    def number(value: float | None, layout: str) -> str:
        return "" if value is None else format(value, layout)

    names = ("model", "domain") if standings and standings[0].domain else ("model",)
    heading = (*names, "passed", "score", "tokens", "steps", "cost $", "of limit", "repeated calls")
    rows = [
        Row(
            (
                *filter(None, (s.model, s.domain)),
                *(f"{s.passes}/{s.runs}", number(s.mean_score, ".1f")),
                *(number(s.mean_tokens, ",.0f"), number(s.mean_steps, ".1f")),
                *(number(s.mean_cost_usd, ".3f"), percent(s.median_time_share)),
                number(s.mean_repeated_calls, ".1f"),
            )
        )
        for s in standings
    ]
    return Table(title, heading, rows, range(len(names), len(heading)))


def task_table(board: Scoreboard) -> Table:
    heading = (
        "task",
        "passed",
        "solved",
        "timeouts",
        "limit",
        "passes at ¼, ½, all",
        "recommended",
    )
    return Table("Tasks", heading, [_task_row(task) for task in board.tasks], (1, 3, 4, 5))


def _task_row(task: TaskStanding) -> Row:
    advice = task.advice
    recommended = f"the data cannot say: {advice.reason}"
    if advice.limit_s:
        reach = f"to {duration(advice.high_s)}" if advice.high_s else "or more"
        recommended = f"{duration(advice.limit_s)} ({duration(advice.low_s)} {reach})"
    rates = ""
    if advice.curve and (limit_s := task.present_limit_s):
        rates = ", ".join(
            percent(
                max((rate for s, rate in advice.curve if s <= share * limit_s + 1e-3), default=0)
            )
            for share in SHOWN_SHARES
        )
    facts = (f"{task.passes}/{task.runs}", task.solved, str(task.timeouts))
    return Row((task.task, *facts, duration(task.present_limit_s), rates, recommended))


def leftover_tables(board: Scoreboard) -> list[Table]:
    reruns = [Row((r.task, r.model, r.reason, r.source)) for r in board.reruns]
    skipped = [Row((s.path, s.reason)) for s in board.skipped]
    return [
        Table("To run again", ("run again", "model", "why", "from"), reruns),
        Table("Skipped", ("skipped", "why"), skipped),
    ]


def describe(pair: Comparison) -> str:
    text = (
        f"{pair.first} less {pair.second}, paired over {pair.tasks} task{'s' * (pair.tasks > 1)}: "
        f"{100 * pair.difference:+.1f} points, better on {pair.wins} and worse on {pair.losses}"
    )
    if pair.low is None or pair.high is None:
        return f"{text}; there is no spread between tasks to test that against."
    interval = f"{100 * pair.low:+.1f} to {100 * pair.high:+.1f}"
    return f"{text}; 95% interval {interval}, p = {pair.p_value:.2g}."


def score_csv(board: Scoreboard) -> str:
    """One row for each model, each model's domain and each task."""
    rows = list(_csv_rows(board))
    columns = dict.fromkeys(["level", "model", "domain", "task", *(k for row in rows for k in row)])
    out = io.StringIO()
    writer = csv.DictWriter(out, list(columns), lineterminator="\n")
    writer.writeheader()
    writer.writerows({key: _as_text(value) for key, value in row.items()} for row in rows)
    return out.getvalue()


def _csv_rows(board: Scoreboard) -> Iterator[dict[str, object]]:
    for standing in (*board.models, *board.domains):
        row: dict[str, object] = {"level": "domain" if standing.domain else "model"}
        for name, value in vars(standing).items():
            row[name] = value.value if isinstance(value, Estimate) else value
            if isinstance(value, Estimate):
                parts = {"se": value.standard_error, "low": value.low, "high": value.high}
                row |= {f"{name}_{part}": number for part, number in parts.items()}
        yield row
    for task in board.tasks:
        facts = {name: value for name, value in vars(task).items() if name != "advice"}
        yield {"level": "task", **facts, "recommended_limit_s": task.advice.limit_s}


def _as_text(value: object) -> object:
    """A spreadsheet would run a name that starts like a formula."""
    if isinstance(value, str):
        return "'" * value.startswith(("=", "+", "-", "@")) + printable_line(value)
    return round(value, 6) if isinstance(value, float) else value
