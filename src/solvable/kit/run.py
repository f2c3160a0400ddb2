"""The life of a verifier, around the task's own `grade`."""

import json
import os
import secrets
import shutil
import traceback
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path

from .atomic import write_json
from .check import Check
from .cpus import usable_cpus
from .rules import Rules
from .sandbox import ArtifactError, Sandbox
from .verifier import Verifier

Grade = Callable[[Verifier], Iterable[Check]]


def run_verifier(
    grade: Grade, *, logs_dir: Path = Path("/logs/verifier"), tests_dir: Path = Path("/tests")
) -> int:
    """Grade a submission and write its reward. Returns 0, or 3 if the verifier itself broke."""
    try:
        _take_over(logs_dir)
        _close_to_others(tests_dir)
        rules = Rules.read(tests_dir / "gates.json")
        rules = rules.with_limits(json.loads(os.environ.get("SOLVABLE_LIMITS", "{}")))
        verifier = _make_verifier(rules, logs_dir)
        print(f"seed: {verifier.seed}", flush=True)
        checks = _collect_checks(grade, verifier)
        checks += rules.omissions(checks)
        _write_outcome(verifier, checks, rules.score(checks))
    except Exception:
        traceback.print_exc()
        return 3
    return 0


def _close_to_others(folder: Path) -> None:
    if folder.stat().st_mode & 0o077:
        folder.chmod(0o700)


def _take_over(logs_dir: Path) -> None:
    logs_dir.mkdir(parents=True, exist_ok=True)
    _close_to_others(logs_dir)
    own_output = os.fstat(1)
    for path in logs_dir.iterdir():
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif not os.path.samestat(path.lstat(), own_output):  # Harbor logs our output here.
            path.unlink()


def _make_verifier(rules: Rules, logs_dir: Path) -> Verifier:
    seed = os.environ.get("SOLVABLE_SEED")
    data_dir = os.environ.get("SOLVABLE_DATA")
    return Verifier(
        seed=int(seed) if seed else secrets.randbits(32),
        data_dir=Path(data_dir) if data_dir else None,
        logs_dir=logs_dir,
        gates=rules.gates,
        parameters=rules.parameters,
        cpus=usable_cpus(),
        sandbox=Sandbox(rules.sandbox),
        fail_fast=os.environ.get("SOLVABLE_FAIL_FAST") == "1",
    )


def _collect_checks(grade: Grade, verifier: Verifier) -> list[Check]:
    checks: list[Check] = []
    try:
        for check in grade(verifier):
            checks.append(check)
            if verifier.fail_fast and not check.passed:
                verifier.note("Stopped at the first failed check, as asked")
                break
    except ArtifactError as refusal:
        checks.append(Check("artifacts", False, detail=str(refusal)))
    finally:
        verifier.sandbox.end_processes()
    return checks


def _write_outcome(verifier: Verifier, checks: list[Check], score: float | None) -> None:
    passed = all(check.passed for check in checks)
    report = {
        "schema": 1,
        "passed": passed,
        "score": score,
        "seed": verifier.seed,
        "notes": verifier.notes,
        "checks": [asdict(check) for check in checks],
        "timings": [asdict(timing) for timing in verifier.timings],
    }
    write_json(verifier.logs_dir / "checks.json", report)
    write_json(verifier.logs_dir / "reward.json", {"reward": int(passed)})
