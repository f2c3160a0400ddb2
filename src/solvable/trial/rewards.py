"""Read a verdict from the files that a verifier wrote."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, FiniteFloat, TypeAdapter, ValidationError

from solvable.kit import Check
from solvable.trial.result import Outcome, Verdict

_MAX_FILE_BYTES = 16 << 20


class _Report(BaseModel):
    schema_: Literal[1]
    score: FiniteFloat | None
    seed: int
    notes: tuple[str, ...]
    checks: tuple[Check, ...]

    model_config = {"alias_generator": lambda name: name.rstrip("_")}


def read_outcome(logs: Path, *, expects_checks: bool) -> Outcome:
    """`error` if the files are missing or malformed."""
    try:
        rewards = _read_rewards(logs)
        passed = all(reward >= 1 for reward in rewards.values())
        verdict = Verdict.PASS if passed else Verdict.FAIL
        if not (expects_checks and (logs / "checks.json").exists()):
            checks = (Check(name, reward >= 1, reward) for name, reward in rewards.items())
            return Outcome(verdict, checks=tuple(checks))
        report = _Report.model_validate_json(_read(logs / "checks.json"))
        if passed != (bool(report.checks) and all(check.passed for check in report.checks)):
            raise ValueError("the verifier's reward contradicts its checks")
    except ValidationError as error:
        first = error.errors()[0]
        fault = " ".join([*map(str, first["loc"]), first["msg"]])
        return Outcome(Verdict.ERROR, "verify", f"the verifier's result is malformed: {fault}")
    except ValueError as error:
        return Outcome(Verdict.ERROR, "verify", str(error))
    return Outcome(
        verdict, score=report.score, seed=report.seed, checks=report.checks, notes=report.notes
    )


def _read_rewards(logs: Path) -> dict[str, float]:
    """The rewards that must reach 1: the one called `reward`, or else all."""
    if (logs / "reward.json").is_file():
        rewards = TypeAdapter(dict[str, FiniteFloat]).validate_json(_read(logs / "reward.json"))
        if not rewards:
            raise ValueError("the verifier's reward.json holds no reward")
        return {"reward": rewards["reward"]} if "reward" in rewards else rewards
    if (logs / "reward.txt").is_file():
        return {"reward": TypeAdapter(FiniteFloat).validate_python(_read(logs / "reward.txt"))}
    raise ValueError("the verifier wrote no reward")


def _read(path: Path) -> str:
    if not path.is_file() or path.stat().st_size > _MAX_FILE_BYTES:
        raise ValueError(f"the verifier's {path.name} is no file under {_MAX_FILE_BYTES >> 20} MB")
    return path.read_text(encoding="utf-8-sig", errors="replace").strip()
