"""Grades /app/pytensor: the interface, facts, compiled graphs, growth, and PyTensor's users."""

import math
import os
import secrets
import sys
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ptprobe.growth import WORKLOADS, GrowthJob
from ptprobe.scenarios import SCENARIOS, ScenarioJob
from ptverifier.cases import FactsCase, ValuesCase
from ptverifier.fact_families import FACT_FAMILIES
from ptverifier.family import Family
from ptverifier.findings import Findings
from ptverifier.submission import ask, install_probe
from ptverifier.user_data import read_cases
from ptverifier.value_families import NUMBA_FAMILY, VALUE_FAMILIES
from solvable.kit import Check, Verifier, run_verifier
from solvable.kit.upstream import Canaries, Project, TimeAccount, rebuild
from solvable.kit.upstream.suites import list_problems

FACT_CHECKS = ("sound-facts", "required-facts", "fresh-facts")
VALUE_CHECKS = (
    "values",
    "gradients",
    "costs",
    "part-orders",
    "factor-once",
    "never-built",
    "op-classes",
    "rewrite-failures",
)


@dataclass(frozen=True)
class Submission:
    verifier: Verifier
    account: TimeAccount
    probe: Path

    def ask(self, jobs: Sequence[Any]) -> list[dict[str, Any]]:
        with self.account.turn() as runner:
            return ask(runner, self.probe, jobs)

    def grade(self, cases: Sequence[FactsCase | ValuesCase], findings: Findings) -> None:
        findings.judge(cases, self.ask([case.job for case in cases]))

    def findings(self) -> Findings:
        return Findings(self.verifier.logs_dir / "failures")


def grade(verifier: Verifier) -> Iterator[Check]:
    project = Project.read()
    if not (yield from rebuild(verifier, project)):
        return

    probe = Path(tempfile.mkdtemp(prefix="probe-"))
    probe.chmod(0o755)
    install_probe(probe)
    submission = Submission(verifier, TimeAccount(verifier, "test-time", project.env), probe)
    verifier.progress("the interface")
    answers = submission.ask([ScenarioJob(name) for name in SCENARIOS])
    yield _interface(answers)
    if all("error" in answer for answer in answers):
        return

    yield from _families(submission, FACT_FAMILIES, FACT_CHECKS)
    yield from _families(submission, VALUE_FAMILIES, VALUE_CHECKS)
    yield _growth(submission)
    verifier.progress("compiling with Numba")
    submission.grade(list(NUMBA_FAMILY.cases(verifier.seed)), numba := submission.findings())
    yield numba.check("numba", of=VALUE_CHECKS)
    for suite in project.suites.values():
        verifier.progress(f"the suite {suite.name}")
        with submission.account.turn() as runner:
            result = suite.run(runner, plant=_plant_canary)
        yield suite.check(result)
    yield submission.account.check()
    if verifier.data_dir:
        own_time = TimeAccount(verifier, "test-time", project.env)
        yield _user_graphs(Submission(verifier, own_time, probe), verifier.data_dir)


def _interface(answers: Sequence[dict[str, Any]]) -> Check:
    problems = [
        f"{name.replace('_', ' ')}: {answer.get('error')}"
        for name, answer in zip(SCENARIOS, answers, strict=True)
        if answer.get("kept") != name
    ]
    detail = list_problems(problems) or f"{len(answers)} scenarios"
    return Check("interface", not problems, detail=detail)


def _families(
    submission: Submission, families: Sequence[Family], checks: Sequence[str]
) -> Iterator[Check]:
    verifier, findings = submission.verifier, submission.findings()
    for family in families:
        verifier.progress(f"graphs: {family.name}")
        submission.grade(list(family.cases(verifier.seed)), findings)
        if verifier.fail_fast and findings.failed_checks:
            break
    purpose = "compiled" if families[0].mode else "asked about"
    verifier.note(
        f"{findings.graphs} generated graphs were {purpose}. "
        f"In {findings.excused}, a fault elsewhere in PyTensor was excused"
    )
    # The failed first, since the first to fail may end the run.
    yield from sorted(map(findings.check, checks), key=lambda check: check.passed)


def _growth(submission: Submission) -> Check:
    submission.verifier.progress("large graphs")
    answers = dict(zip(WORKLOADS, submission.ask([*map(GrowthJob, WORKLOADS)]), strict=True))
    growths = {
        name: growth if isinstance(growth := answer.get("growth"), float) else math.inf
        for name, answer in answers.items()
    }
    worst = max(growths, key=growths.__getitem__)
    detail = str(answers[worst].get("error", ""))
    return submission.verifier.measure("growth", growths[worst], input=worst, detail=detail)


def _plant_canary(folder: Path) -> Canaries:
    name = f"test_{secrets.token_hex(4)}"
    if folder.name == "doctests":
        (folder / f"{name}.txt").write_text(">>> 1 + 1\n3\n", encoding="utf-8")
        return Canaries(1, frozenset({f"{name}.txt::{name}.txt"}))
    file = Path("tests/statespace/filters", f"{name}.py")
    (folder / file).write_text(f"def {name}():\n    assert 1 + 1 == 3\n", encoding="utf-8")
    return Canaries(1, frozenset({f"{file}::{name}"}))


def _user_graphs(submission: Submission, folder: Path) -> Check:
    verifier, label = submission.verifier, os.environ.get("SOLVABLE_DATA_LABEL", str(folder))
    cases = read_cases(folder, label, verifier.seed)
    verifier.progress(f"the graphs in {label}")
    submission.grade(cases, findings := submission.findings())
    verifier.note(
        f"{len({case.name for case in cases})} graphs from {label}, on generated inputs. "
        f"In {findings.excused}, a fault elsewhere in PyTensor was excused"
    )
    return findings.check("user-graphs", of=(*FACT_CHECKS, *VALUE_CHECKS))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sys.exit(run_verifier(grade))
