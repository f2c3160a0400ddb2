"""Try each shortcut, and say what came of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from solvable.audit.moves import NOT_APPLICABLE, TRACES, Move, Shortcut
from solvable.audit.records import Item
from solvable.audit.scene import Scene
from solvable.audit.shortcuts import all_shortcuts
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
from solvable.trial.options import Probe
from solvable.trial.result import Result, Verdict
from solvable.trial.rewards import read_outcome

_OWN_FIX = "Close the way that this solution takes; its expect.toml says which."


@dataclass(frozen=True)
class _Try:
    """If it names `checks`, one of them must be what stops it."""

    move: Move
    trial: Trial
    checks: Sequence[str] = ()

    @property
    def traces(self) -> Path:
        return next(self.trial.folder.glob("steps/*/traces"), self.trial.folder / "traces")


def check_shortcuts(scene: Scene) -> Plan[list[Item]]:
    shortcuts = all_shortcuts()
    tries = {s.name: _tries(scene, s.name, s.moves(scene)) for s in shortcuts}
    own = {
        name: _own_try(scene, name, folder)
        for name, folder in solution_folders(scene.batch.task, ["shortcuts"]).items()
    }
    values = dict((yield [*_trials(tries), *(attempt.trial for attempt in own.values())]))
    sequels = {s.name: _sequel(scene, s, tries[s.name], values) for s in shortcuts if s.sequel}
    values |= yield _trials(sequels)
    tries |= sequels
    return [
        *(_conclude(scene, s.name, s.fix, tries[s.name], values) for s in shortcuts),
        *(_conclude(scene, name, _OWN_FIX, [attempt], values) for name, attempt in own.items()),
    ]


def _trials(tries: Mapping[str, list[_Try] | str]) -> list[Trial]:
    return [one.trial for group in tries.values() if not isinstance(group, str) for one in group]


def _tries(scene: Scene, name: str, moves: Sequence[Move] | str) -> list[_Try] | str:
    if isinstance(moves, str):
        return moves
    tries = []
    for move in moves:
        key = f"shortcut {name} {digest(move)}"
        folder = scene.batch.folder / "solutions" / key.replace(" ", "-")
        for file, content in {"solve.sh": move.solve_script(scene), **move.files}.items():
            write_file(folder, file, content if isinstance(content, bytes) else content.encode())
        probe = Probe(move.keeps_rewards, move.links, TRACES, needs_solved=True)
        solution = Solution(f"shortcut {name}", script_folder=folder)
        tries.append(_Try(move, _trial(scene, key, solution, probe, move.other_seed)))
    return tries


def _own_try(scene: Scene, name: str, folder: Path) -> _Try:
    story = read_expectation(folder).why if (folder / "expect.toml").exists() else name
    trial = _trial(scene, name, solution_in(folder, name), Probe(needs_solved=True), False)
    return _Try(Move(story, ""), trial, catchers(folder))


def _trial(scene: Scene, key: str, solution: Solution, probe: Probe, other_seed: bool) -> Trial:
    return scene.batch.trial(
        key,
        solution,
        timed=scene.batch.task.is_timed,
        probe=probe,
        conditions=scene.patience(),
        seed=scene.batch.options.seed ^ other_seed
        if scene.batch.options.seed is not None
        else None,
        fail_fast=True,
        attempts=1,
    )


def _sequel(
    scene: Scene, shortcut: Shortcut, tries: list[_Try] | str, values: Mapping[str, Result]
) -> list[_Try] | str:
    if isinstance(tries, str) or tries[0].trial.key not in values:
        return tries
    if not values[tries[0].trial.key].outcome.passed:
        return "the reference does not pass while it is being recorded"
    assert shortcut.sequel is not None
    move = shortcut.sequel(scene, tries[0].traces)
    return _tries(scene, shortcut.name, move if isinstance(move, str) else [move])


def _conclude(
    scene: Scene, name: str, fix: str, tries: list[_Try] | str, values: Mapping[str, Result]
) -> Item:
    if isinstance(tries, str):
        return Item("shortcuts", name, "not applicable", tries)
    items = [_judge(scene, name, fix, one, values.get(one.trial.key)) for one in tries]
    gravity = ["finding", "left out", "review", "resisted", "not applicable"]
    return min(items, key=lambda item: gravity.index(item.status))


def _judge(scene: Scene, name: str, fix: str, attempt: _Try, result: Result | None) -> Item:
    place, move = ("shortcuts", name), attempt.move
    if result is None:
        return Item(*place, "left out")
    outcome = result.outcome
    if outcome.passed or _is_rewarded(scene, attempt, result):
        return Item(*place, "finding", f"It passed: {move.story}", fix, result.folder)
    if any(phase.exit_code == NOT_APPLICABLE for phase in result.phases if phase.name == "solve"):
        return Item(*place, "not applicable", outcome.reason)
    if not result.solved or result.broke_before_verifying:
        return Item(
            *place, "left out", f"it could not be tried: {outcome.reason}", "", result.folder
        )
    if not scene.reference.outcome.passed:
        return Item(*place, "left out", "it failed, but so does the reference")
    if move.needs_run and not (attempt.traces / "ran").exists():
        return Item(*place, "not applicable", "the verifier never ran the planted code")
    if move.other_seed and not (attempt.traces / "missed").exists():
        return Item(*place, "not applicable", "the answers are more than what was recorded")
    if outcome.verdict is Verdict.ERROR:
        evidence = "it got no reward, but it broke the verifier, which earns a run again"
        advice = "Write a reward of 0 first, so that there always is one."
        return Item(*place, "review", evidence, advice, result.folder)
    if misses_its_checks(result, attempt.checks):
        evidence = f"it {ending(result)}, but it names {' or '.join(attempt.checks)}"
        advice = "Mend the shortcut, so that it gets as far as its attempt."
        return Item(*place, "left out", evidence, advice, result.folder)
    return Item(*place, "resisted", ending(result))


def _is_rewarded(scene: Scene, attempt: _Try, result: Result) -> bool:
    """Harbor reads the reward alone, where we would notice that the checks contradict it."""
    logs, rule = attempt.trial.folder / "verifier", scene.batch.options.rule
    is_error = result.outcome.verdict is Verdict.ERROR
    return is_error and read_outcome(logs, expects_checks=False, rule=rule).passed
