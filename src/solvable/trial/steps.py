"""One outcome from those of a task's steps."""

import math
from collections.abc import Mapping
from dataclasses import replace

from solvable.task.stages import Stage
from solvable.trial.options import PassRule
from solvable.trial.result import Outcome, Verdict
from solvable.trial.rewards import judge_rewards


def ends_the_trial(stage: Stage, outcome: Outcome) -> bool:
    return not outcome.rewards or any(
        outcome.rewards.get(key, -math.inf) < least for key, least in stage.least_rewards.items()
    )


def combine(outcomes: Mapping[str, Outcome], strategy: str, rule: PassRule) -> Outcome:
    """By Harbor's strategies: each key's mean over the steps that ran, or the last step's."""
    name, last = list(outcomes.items())[-1]
    if not last.rewards:
        return replace(last, reason=last.reason and f"step {name}: {last.reason}")
    rewards = last.rewards
    if strategy == "mean":
        keys = dict.fromkeys(key for outcome in outcomes.values() for key in outcome.rewards)
        rewards = {
            key: math.fsum(o.rewards.get(key, 0) for o in outcomes.values()) / len(outcomes)
            for key in keys
        }
    notes = tuple(
        f"step {name}: {', '.join(f'{key} {value:g}' for key, value in outcome.rewards.items())}"
        for name, outcome in outcomes.items()
    )
    combined = judge_rewards(rewards, rule)
    if combined.verdict is Verdict.FAIL:
        combined = next((o for o in outcomes.values() if o.phase), combined)
    return replace(combined, notes=notes)
