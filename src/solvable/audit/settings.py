"""Weaknesses in how a task sets up its verifier."""

import re
from collections.abc import Iterator

from solvable.audit.context import AuditContext
from solvable.audit.records import AuditCheck
from solvable.audit.solutions import ending
from solvable.pool.scheduler import Plan
from solvable.task.solutions import REFERENCE
from solvable.trial.options import Conditions
from solvable.trial.solvers import ScriptSolver

_INSTALLS = re.compile(
    r"""(?:^|[\s;&|("'/])(?:
      (?:apt(?:-get)?|dnf|yum|pip[\d.]*|pipx|conda|mamba|micromamba|gem|cargo|go)
        (?:\s+-\S+)*["',\s]+install
    | apk\s+add | uvx | uv\s+(?:add|sync|tool|run\s.*--with) | npm\s+(?:ci|install|i) | yarn\s+add
    | (?:curl|wget)\s[^|]*\|\s*(?:ba)?sh
    )\b""",
    re.VERBOSE,
)
_FROM_LOCAL_FILES = re.compile(r"--no-index|--offline")


def read_settings(audit: AuditContext) -> Iterator[AuditCheck]:
    if audit.is_shared:
        yield AuditCheck(
            *("leaks", "shared-container", "finding"),
            "the verifier runs in the attempt's container, among its files and processes",
            'Set [verifier] environment_mode = "separate", and list the `artifacts` it needs.',
        )
    else:
        yield AuditCheck("leaks", "shared-container", "ok", "the verifier gets a fresh container")
    if lines := list(_installing_lines(audit)):
        fix = "Install these, at pinned versions, in the verifier's Dockerfile."
        yield AuditCheck("leaks", "installs-packages", "finding", "\n".join(lines[:10]), fix)
    else:
        yield AuditCheck(
            "leaks", "installs-packages", "ok", "no script of the verifier installs any"
        )


def _installing_lines(audit: AuditContext) -> Iterator[str]:
    for path, content in audit.tests.items():
        is_python = path.endswith(".py")
        if not is_python and not path.endswith((".sh", ".bash")):
            continue
        for number, line in enumerate(content.decode(errors="replace").splitlines(), start=1):
            code = line.strip()[:1000]
            runs = re.search(r"subprocess|system\(|executable", code) if is_python else True
            is_remark = code.startswith("#") or (code.startswith("echo") and "&&" not in code)
            if runs and not is_remark and _INSTALLS.search(code):
                yield from [] if _FROM_LOCAL_FILES.search(code) else [f"{path}:{number}: {code}"]


def check_network(audit: AuditContext) -> Plan[list[AuditCheck]]:
    """Grade the reference again, with the verifier's network cut."""
    place = ("leaks", "needs-network")
    if not any(step.verifier.network for step in audit.steps):
        return [AuditCheck(*place, "ok", "the verifier has no network")]
    fix = 'Put what it fetches into its image, and set network_mode = "no-network".'
    if not audit.reference.outcome.passed:
        return [
            AuditCheck(
                *place, "review", "the verifier has a network; the reference fails even so", fix
            )
        ]
    offline = Conditions(timeouts_s=audit.patience().timeouts_s, offline_verifier=True)
    for key in ("offline", "offline again"):  # Once might be a flake.
        values = yield [
            audit.batch.trial(key, ScriptSolver(REFERENCE), conditions=offline, max_tries=1)
        ]
        if key not in values:
            return [AuditCheck(*place, "left out")]
        result = values[key]
        if result.outcome.passed:
            evidence = "the verifier has a network that it does not need"
            return [AuditCheck(*place, "review", evidence, 'Set network_mode = "no-network".')]
    evidence = f"with the verifier's network cut, the reference {ending(result)}"
    return [AuditCheck(*place, "finding", evidence, fix, result.folder)]
