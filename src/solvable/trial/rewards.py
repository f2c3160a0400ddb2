"""Read a verdict from the files that a verifier wrote, and combine those of a task's steps."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, FiniteFloat, TypeAdapter, ValidationError

from solvable.errors import UsageError, suggest
from solvable.kit import Check, Timing
from solvable.task.steps import Step
from solvable.trial.options import PassRule
from solvable.trial.result import Outcome, Verdict

_MAX_FILE_BYTES = 16 << 20


class _Report(BaseModel):
    schema_: Literal[1]
    score: FiniteFloat | None
    seed: int
    notes: tuple[str, ...]
    checks: tuple[Check, ...]
    timings: tuple[Timing, ...] = ()

    model_config = {"alias_generator": lambda name: name.rstrip("_"), "defer_build": True}


def read_outcome(logs: Path, *, expects_checks: bool, rule: PassRule | None = None) -> Outcome:
    """`error` if the files are missing or malformed."""
    try:
        outcome = judge_rewards(_read_rewards(logs), rule or PassRule())
        if not (expects_checks and (logs / "checks.json").exists()):
            return outcome
        report = _Report.model_validate_json(_read(logs / "checks.json"))
        checks_pass = bool(report.checks) and all(check.passed for check in report.checks)
        if judge_rewards(outcome.rewards, PassRule()).passed != checks_pass:
            raise ValueError("the verifier's reward contradicts its checks")
    except ValidationError as error:
        first = error.errors()[0]
        fault = " ".join([*map(str, first["loc"]), first["msg"]])
        return Outcome(Verdict.ERROR, "verify", f"the verifier's result is malformed: {fault}")
    except ValueError as error:
        return Outcome(Verdict.ERROR, "verify", str(error))
    return replace(outcome, **{key: value for key, value in report if key != "schema_"})


def judge_rewards(rewards: Mapping[str, float], rule: PassRule) -> Outcome:
    key = rule.key or ("reward" if "reward" in rewards else None)
    if key and key not in rewards:
        raise UsageError(f"the verifier wrote no reward called {key}; {suggest(key, rewards)}")
    deciding = {key: rewards[key]} if key else rewards
    checks = tuple(Check(name, value >= rule.threshold, value) for name, value in deciding.items())
    verdict = Verdict.PASS if all(check.passed for check in checks) else Verdict.FAIL
    return Outcome(verdict, checks=checks, rewards=rewards)


def _read_rewards(logs: Path) -> dict[str, float]:
    if (logs / "reward.json").is_file():
        rewards = TypeAdapter(dict[str, FiniteFloat]).validate_json(_read(logs / "reward.json"))
        if not rewards:
            raise ValueError("the verifier's reward.json holds no reward")
        return rewards
    if (logs / "reward.txt").is_file():
        return {"reward": TypeAdapter(FiniteFloat).validate_python(_read(logs / "reward.txt"))}
    raise ValueError("the verifier wrote no reward")


def _read(path: Path) -> str:
    if not path.is_file() or path.stat().st_size > _MAX_FILE_BYTES:
        raise ValueError(f"the verifier's {path.name} is no file under {_MAX_FILE_BYTES >> 20} MB")
    return path.read_text(encoding="utf-8-sig", errors="replace").strip()


def ends_the_trial(step: Step, outcome: Outcome) -> bool:
    return not outcome.rewards or any(
        outcome.rewards.get(key, -math.inf) < least for key, least in step.least_rewards.items()
    )


def combine(outcomes: Mapping[str | None, Outcome], strategy: str, rule: PassRule) -> Outcome:
    """By Harbor's strategies: each key's mean over the steps that ran, or the last step's."""
    name, last = list(outcomes.items())[-1]
    if name is None:  # The task has no steps.
        return last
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
