"""Check that solutions which are correct but too slow still miss the limits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from solvable.calibrate.judging import Need
from solvable.calibrate.limits import Limit
from solvable.calibrate.records import Judgement, Policy, Separation
from solvable.task.model import Task
from solvable.task.solutions import Solution, catchers, solution_folders, solution_in
from solvable.trial.result import Result


@dataclass(frozen=True)
class TooSlow:
    solution: Solution
    limits: tuple[Limit, ...]


def too_slow_solutions(task: Task, limits: Sequence[Limit]) -> list[TooSlow]:
    """The wrong solutions that name only time limits, or have `slow` in their name."""
    writable, found = [limit for limit in limits if limit.is_writable], []
    for name, folder in solution_folders(task, ["wrong"]).items():
        checks = set(catchers(folder))
        named = [limit for limit in writable if limit.catches in checks]
        if named and checks <= {limit.catches for limit in named}:
            found.append(TooSlow(solution_in(folder, name), tuple(named)))
        elif "slow" in folder.name.lower():
            found.append(TooSlow(solution_in(folder, name), tuple(named or writable)))
    return found


def cut_off(judgement: Judgement, policy: Policy) -> float:
    """How far a too-slow solution must be let run to show the margin, to either limit."""
    proposed = judgement.proposed or judgement.present
    return policy.margin * max(proposed, min(judgement.present, policy.loose * proposed))


def separate(
    slow: TooSlow,
    results: Sequence[Result],
    judgements: dict[str, Judgement],
    needs: Mapping[str, Need | None],
    policy: Policy,
) -> Separation:
    """Lowers a proposal in `judgements` if that is what it takes, and there is room."""
    name = slow.solution.name
    timely = {limit.catches for limit in slow.limits}
    for outcome in (result.outcome for result in results):
        if not outcome.passed and not timely.intersection(outcome.failed_checks):
            failed = ", ".join(outcome.failed_checks)
            return Separation(name, None, None, False, f"it failed on {failed}, not on time")
    least_uses = {
        limit.name: min(use.value for use in uses if use)
        for limit in slow.limits
        if all(uses := [limit.use(result) for result in results])
    }
    if not least_uses:
        return Separation(name, None, None, False, "no limit was measured")

    def ratio(limit: str) -> float:
        return least_uses[limit] / (judgements[limit].proposed or judgements[limit].present)

    limit = max(least_uses, key=ratio)
    judgement, need, used = judgements[limit], needs[limit], least_uses[limit]
    if judgement.verdict == "sound" and all(
        least_uses[other] < 0.999 * policy.margin * judgements[other].present
        for other in least_uses
    ):
        reason = f"{name} does not miss it by a factor of {policy.margin:g}"
        judgement = replace(judgement, verdict="loose", reason=reason)
    if ratio(limit) >= 0.999 * policy.margin:
        separated, reason = True, ""
    elif need and judgement.proposed and used / policy.margin >= need.least:
        lowered = float(f"{used / policy.margin:.3g}")
        judgement = replace(judgement, proposed=lowered, reason=f"lowered to keep {name} out")
        separated, reason = True, ""
    else:
        worst = f"{judgement.worst:.3g} s" if judgement.worst else "an unknown time"
        reason = f"no limit separates its {used:.3g} s from the {worst} of accepted solutions"
        judgement, separated = replace(judgement, proposed=None), False
    judgements[limit] = judgement
    return Separation(name, limit, round(ratio(limit), 2), separated, reason)
