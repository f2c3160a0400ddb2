"""Read a verdict from the files that a verifier wrote, and combine those of a task's steps."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, FiniteFloat, TypeAdapter, ValidationError

from solvable.errors import UsageError, suggest
from solvable.kit import Check, Timing
from solvable.task.steps import Step
from solvable.trial.options import PassRule
from solvable.trial.result import Outcome, Verdict

NO_REWARD = "the verifier wrote no reward"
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
    if (file := _reward_file(logs)) is None:
        return Outcome(Verdict.ERROR, "verify", NO_REWARD)
    try:
        outcome = judge_rewards(_read_rewards(file), rule or PassRule())
        outcome = replace(outcome, notes=tuple(_harbor_warnings(file)))
        file = logs / "checks.json"
        if not (expects_checks and file.exists()):
            return outcome
        report = _Report.model_validate_json(_read(file))
        checks_pass = bool(report.checks) and all(check.passed for check in report.checks)
        if judge_rewards(outcome.rewards, PassRule()).passed != checks_pass:
            raise ValueError("contradicts the verifier's reward")
    except ValidationError as error:
        first = error.errors()[0]
        fault = " ".join([*map(str, first["loc"]), first["msg"]])
        reason = f"{file} is malformed: {fault}; it holds {_read(file)[:80]!r}"
        return Outcome(Verdict.ERROR, "verify", reason)
    except ValueError as error:
        return Outcome(Verdict.ERROR, "verify", f"{file} {error}")
    return replace(outcome, **{key: value for key, value in report if key != "schema_"})


def _reward_file(logs: Path) -> Path | None:
    """The one that counts."""
    return next((logs / n for n in ("reward.json", "reward.txt") if (logs / n).exists()), None)


def judge_rewards(rewards: Mapping[str, float], rule: PassRule) -> Outcome:
    key = rule.key or ("reward" if "reward" in rewards else None)
    if key and key not in rewards:
        raise UsageError(f"the verifier wrote no reward called {key}; {suggest(key, rewards)}")
    deciding = {key: rewards[key]} if key else rewards
    checks = tuple(Check(name, value >= rule.threshold, value) for name, value in deciding.items())
    verdict = Verdict.PASS if all(check.passed for check in checks) else Verdict.FAIL
    return Outcome(verdict, checks=checks, rewards=rewards)


def _read_rewards(file: Path) -> dict[str, float]:
    if not (text := _read(file)):
        raise ValueError("is empty")
    if file.suffix == ".txt":
        return {"reward": TypeAdapter(FiniteFloat).validate_python(text)}
    if not (rewards := TypeAdapter(dict[str, FiniteFloat]).validate_json(text)):
        raise ValueError("holds no reward")
    return rewards


def _harbor_warnings(file: Path) -> Iterator[str]:
    if file.read_text(encoding="utf-8", errors="replace").startswith("\ufeff"):
        yield f"{file.name} starts with a byte order mark, which Harbor rejects"
    if file.suffix == ".json":
        for key, value in json.loads(_read(file)).items():
            if isinstance(value, str):
                yield f'{file.name} gives {key} as the text "{value}", which Harbor rejects'


def _read(path: Path) -> str:
    if not path.is_file() or path.stat().st_size > _MAX_FILE_BYTES:
        raise ValueError(f"is no file under {_MAX_FILE_BYTES >> 20} MB")
    return path.read_text(encoding="utf-8-sig", errors="replace").strip()


def with_cause(outcome: Outcome, cause: str) -> Outcome:
    """As the detail of its first failed check."""
    first = next((check for check in outcome.checks if not check.passed), None)
    checks = (replace(c, detail=cause) if c is first else c for c in outcome.checks)
    return replace(outcome, checks=tuple(checks))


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
    notes += tuple(dict.fromkeys(note for outcome in outcomes.values() for note in outcome.notes))
    combined = judge_rewards(rewards, rule)
    causes = dict.fromkeys(
        f"step {name}: {check.detail}"
        for name, outcome in outcomes.items()
        for check in outcome.checks
        if check.detail and not check.passed
    )
    combined = with_cause(combined, "\n".join(causes))
    if combined.verdict is Verdict.FAIL:
        combined = next((o for o in outcomes.values() if o.phase), combined)
    return replace(combined, notes=notes)
