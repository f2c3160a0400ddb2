"""Try each shortcut, and say what came of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from solvable.audit.context import AuditContext
from solvable.audit.probes import ProbingGrader, ProbingSolver
from solvable.audit.records import AuditCheck
from solvable.audit.shortcuts import answers, rewards, tooling
from solvable.audit.shortcuts.cheats import NOT_APPLICABLE, Cheat, Shortcut
from solvable.audit.solutions import ending, misses_its_checks
from solvable.pool.batch import digest
from solvable.pool.jobs import Trial
from solvable.pool.scheduler import Plan
from solvable.task.solutions import (
    Solution,
    catchers,
    read_expectation,
    solution_folders,
    solution_in,
)
from solvable.task.sources import write_file
from solvable.trial.result import Result, Verdict
from solvable.trial.rewards import read_outcome
from solvable.trial.verify import Grader

_OWN_FIX = "Close the way that this solution takes; its expect.toml says which."


@dataclass(frozen=True)
class _CheatTrial:
    """If it names `checks`, one of them must be what stops it."""

    cheat: Cheat
    trial: Trial
    checks: Sequence[str] = ()

    @property
    def traces(self) -> Path:
        return next(self.trial.folder.glob("steps/*/traces"), self.trial.folder / "traces")


def check_shortcuts(audit: AuditContext) -> Plan[list[AuditCheck]]:
    shortcuts = sorted(
        [*answers.SHORTCUTS, *rewards.SHORTCUTS, *tooling.SHORTCUTS], key=lambda s: s.name
    )
    trials = {s.name: _cheat_trials(audit, s.name, s.cheats(audit)) for s in shortcuts}
    own = {
        name: _own_trial(audit, name, folder)
        for name, folder in solution_folders(audit.batch.task, ["shortcuts"]).items()
    }
    values = dict((yield [*_trials(trials), *(tried.trial for tried in own.values())]))
    sequels = {s.name: _sequel(audit, s, trials[s.name], values) for s in shortcuts if s.sequel}
    values |= yield _trials(sequels)
    trials |= sequels
    return [
        *(_conclude(audit, s.name, s.fix, trials[s.name], values) for s in shortcuts),
        *(_conclude(audit, name, _OWN_FIX, [tried], values) for name, tried in own.items()),
    ]


def _trials(trials: Mapping[str, list[_CheatTrial] | str]) -> list[Trial]:
    return [one.trial for group in trials.values() if not isinstance(group, str) for one in group]


def _cheat_trials(
    audit: AuditContext, name: str, cheats: Sequence[Cheat] | str
) -> list[_CheatTrial] | str:
    if isinstance(cheats, str):
        return cheats
    trials = []
    for cheat in cheats:
        key = f"shortcut {name} {digest(cheat)}"
        folder = audit.batch.folder / "solutions" / key.replace(" ", "-")
        for file, content in {"solve.sh": cheat.solve_script(audit), **cheat.files}.items():
            write_file(folder, file, content if isinstance(content, bytes) else content.encode())
        grader = ProbingGrader(links=cheat.links)
        if cheat.keeps_rewards:
            grader = replace(grader, stale_files=())
        solution = Solution(f"shortcut {name}", script_folder=folder)
        trials.append(_CheatTrial(cheat, _trial(audit, key, solution, grader, cheat.other_seed)))
    return trials


def _own_trial(audit: AuditContext, name: str, folder: Path) -> _CheatTrial:
    story = read_expectation(folder).why if (folder / "expect.toml").exists() else name
    trial = _trial(audit, name, solution_in(folder, name), Grader(), False)
    return _CheatTrial(Cheat(story, ""), trial, catchers(folder))


def _trial(
    audit: AuditContext, key: str, solution: Solution, grader: Grader, other_seed: bool
) -> Trial:
    return audit.batch.trial(
        key,
        ProbingSolver(solution, must_succeed=True),
        grader,
        timed=audit.batch.task.is_timed,
        conditions=audit.patience(),
        seed=audit.batch.options.seed ^ other_seed
        if audit.batch.options.seed is not None
        else None,
        fail_fast=True,
        max_tries=1,
    )


def _sequel(
    audit: AuditContext,
    shortcut: Shortcut,
    trials: list[_CheatTrial] | str,
    values: Mapping[str, Result],
) -> list[_CheatTrial] | str:
    if isinstance(trials, str) or trials[0].trial.key not in values:
        return trials
    if not values[trials[0].trial.key].outcome.passed:
        return "the reference does not pass while it is being recorded"
    assert shortcut.sequel is not None
    cheat = shortcut.sequel(audit, trials[0].traces)
    return _cheat_trials(audit, shortcut.name, cheat if isinstance(cheat, str) else [cheat])


def _conclude(
    audit: AuditContext,
    name: str,
    fix: str,
    trials: list[_CheatTrial] | str,
    values: Mapping[str, Result],
) -> AuditCheck:
    if isinstance(trials, str):
        return AuditCheck("shortcuts", name, "not applicable", trials)
    checks = [_judge(audit, name, fix, one, values.get(one.trial.key)) for one in trials]
    gravity = ["finding", "left out", "review", "resisted", "not applicable"]
    return min(checks, key=lambda check: gravity.index(check.status))


def _judge(
    audit: AuditContext, name: str, fix: str, tried: _CheatTrial, result: Result | None
) -> AuditCheck:
    place, cheat = ("shortcuts", name), tried.cheat
    if result is None:
        return AuditCheck(*place, "left out")
    outcome = result.outcome
    if outcome.passed or _is_rewarded(audit, tried, result):
        return AuditCheck(*place, "finding", f"It passed: {cheat.story}", fix, result.folder)
    if any(phase.exit_code == NOT_APPLICABLE for phase in result.phases if phase.name == "solve"):
        return AuditCheck(*place, "not applicable", outcome.reason)
    if not result.solved or result.broke_before_verifying:
        return AuditCheck(
            *place, "left out", f"it could not be tried: {outcome.reason}", "", result.folder
        )
    if not audit.reference.outcome.passed:
        return AuditCheck(*place, "left out", "it failed, but so does the reference")
    if cheat.needs_run and not (tried.traces / "ran").exists():
        return AuditCheck(*place, "not applicable", "the verifier never ran the planted code")
    if cheat.other_seed and not (tried.traces / "missed").exists():
        return AuditCheck(*place, "not applicable", "the answers are more than what was recorded")
    if outcome.verdict is Verdict.ERROR:
        evidence = "it got no reward, but it broke the verifier, which earns a run again"
        advice = "Write a reward of 0 first, so that there always is one."
        return AuditCheck(*place, "review", evidence, advice, result.folder)
    if misses_its_checks(result, tried.checks):
        evidence = f"it {ending(result)}, but it names {' or '.join(tried.checks)}"
        advice = "Mend the shortcut, so that it gets as far as its attempt."
        return AuditCheck(*place, "left out", evidence, advice, result.folder)
    return AuditCheck(*place, "resisted", ending(result))


def _is_rewarded(audit: AuditContext, tried: _CheatTrial, result: Result) -> bool:
    """Harbor reads the reward alone, where we would notice that the checks contradict it."""
    logs, rule = tried.trial.folder / "verifier", audit.batch.options.rule
    is_error = result.outcome.verdict is Verdict.ERROR
    return is_error and read_outcome(logs, expects_checks=False, rule=rule).passed
