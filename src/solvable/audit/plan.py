"""Which checks one task's audit makes, the cheapest first."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from solvable.audit.context import AuditContext
from solvable.audit.leaks import check_leaks
from solvable.audit.mutants import check_mutants
from solvable.audit.probes import ProbingSolver
from solvable.audit.records import GROUPS, Audit, AuditCheck, MutantResult
from solvable.audit.settings import check_network, read_settings
from solvable.audit.shortcuts.trying import check_shortcuts
from solvable.audit.solutions import check_flakiness, check_shipped_solutions, must_fail, must_pass
from solvable.errors import InfrastructureError
from solvable.pool.batch import Batch, stored_form
from solvable.pool.scheduler import Plan
from solvable.pool.suite import Procedure
from solvable.support.files import write_json
from solvable.support.runs import now
from solvable.task.solutions import REFERENCE, STARTER
from solvable.trial.solvers import ScriptSolver

DEFAULT_BUDGET_S = 20 * 60


@dataclass(frozen=True)
class AuditRequest:
    groups: Collection[str] = GROUPS
    mutants: int = 20
    repeats: int | None = None


def auditing(request: AuditRequest) -> Procedure[Audit]:
    return Procedure(
        "audit",
        partial(_audit, request),
        lambda task: [task.folder / name for name in ("accepted", "wrong", "shortcuts")],
        stored_form(request, "Request"),
    )


def _audit(request: AuditRequest, batch: Batch) -> Plan[Audit]:
    groups, timed = request.groups, batch.task.is_timed
    batch.options = replace(batch.options, seed=batch.identity["seed"] or 0, plots=False)
    yield from batch.prepare(timed=timed)
    first = batch.trial("reference", ProbingSolver(REFERENCE, keeps_changes=True), timed=timed)
    values = yield [
        first,
        batch.trial("starter", ScriptSolver(STARTER), timed=timed, fail_fast=True),
    ]
    reference, starter = values.get("reference"), values.get("starter")
    checks = [must_pass("reference", reference), must_fail("starter", starter, [])]
    if reference is None:
        return _conclude(
            request, batch, [*checks, *(AuditCheck(g, "all", "left out") for g in groups)], []
        )
    if reference.broke_before_verifying:
        raise InfrastructureError(reference.outcome.reason)

    context = AuditContext(batch, reference, first.folder)
    mutants: list[MutantResult] = []
    if "leaks" in groups:
        checks += read_settings(context)
        checks += yield from check_leaks(context)
        checks += yield from check_network(context)
    if "shortcuts" in groups and starter and starter.outcome.passed:
        checks.append(
            AuditCheck("shortcuts", "all", "not applicable", "doing nothing passes already")
        )
    elif "shortcuts" in groups:
        checks += yield from check_shortcuts(context)
    if "solutions" in groups:
        checks += yield from check_shipped_solutions(batch)
    if "flakiness" in groups:
        checks += yield from check_flakiness(context, starter, request.repeats)
    if "mutants" in groups and not reference.outcome.passed:
        checks.append(
            AuditCheck("mutants", "mutants", "not applicable", "the reference fails already")
        )
    elif "mutants" in groups and request.mutants:
        summary, mutants = yield from check_mutants(context, request.mutants)
        checks.append(summary)
    return _conclude(request, batch, checks, mutants)


def _conclude(
    request: AuditRequest, batch: Batch, checks: list[AuditCheck], mutants: list[MutantResult]
) -> Audit:
    statuses = {check.status for check in checks}
    verdict: Literal["pass", "fail", "incomplete"] = "pass"
    if statuses & {"finding", "left out"}:
        verdict = "fail" if "finding" in statuses else "incomplete"
    checks.sort(key=lambda check: GROUPS.index(check.group))
    facts = (batch.assembled.fingerprint, tuple(checks), tuple(mutants), str(batch.folder))
    revision = batch.task.config.settings.revision
    audit = Audit(batch.task.name, verdict, *facts, revision, batch.origin, now())
    write_json(batch.folder / "audit.json", audit.document())
    if verdict == "fail" or (verdict == "pass" and set(request.groups) == set(GROUPS)):
        batch.close(passed=verdict == "pass")
    return audit
