"""Grade mutants of the reference, and see which the verifier lets through."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from solvable.audit.context import AuditContext, small_files
from solvable.audit.mutation import Mutant, draw_mutants, is_source, spoil_outputs
from solvable.audit.probes import ProbingSolver
from solvable.audit.records import AuditCheck, Fate, MutantResult
from solvable.pool.jobs import Trial
from solvable.pool.scheduler import Plan
from solvable.task.solutions import Solution
from solvable.task.sources import copy_files, files_under, write_file
from solvable.trial.result import Result

LEAST_CAUGHT = 0.5
_MOST_ROUNDS = 4
_LOGS = (".log", ".txt", ".out", ".err")
_GRADED: tuple[Fate, ...] = ("caught", "survived", "harmless")
_BUILD_CHECK = re.compile(r"(?:.*-)?(?:build|compile|import)s?")
_BUILD_ERROR = re.compile(
    rb"SyntaxError|IndentationError|[Ss]yntax error|:\d+(?::\d+)?: (?:fatal )?error"
    rb"|error\[E\d+\]|undefined reference|\[build failed\]|\.go:\d+:\d+: |error TS\d+"
)


def check_mutants(audit: AuditContext, count: int) -> Plan[tuple[AuditCheck, list[MutantResult]]]:
    """A mutant that does not build, or changes nothing, is replaced by another."""
    sources = _sources(audit)
    drawn = draw_mutants(_code_among(sources), audit.batch.options.seed or 0)
    if (script := f"{[*_solution_folders(audit)][-1]}solve.sh") in sources:
        outputs = {p: c for p, c in audit.named_outputs.items() if not is_source(p, c)}
        drawn += spoil_outputs(script, sources[script], outputs)
    waiting = list({mutant.name(sources[mutant.file]): mutant for mutant in drawn}.items())
    results: list[MutantResult] = []
    for _ in range(_MOST_ROUNDS):
        wanted = count - sum(result.fate in (*_GRADED, "left out") for result in results)
        chosen, waiting = waiting[:wanted], waiting[wanted:]
        trials = [_trial(audit, name, mutant, sources[mutant.file]) for name, mutant in chosen]
        values = yield trials
        for (name, mutant), trial in zip(chosen, trials, strict=True):
            fate, detail = _fate(audit, name, trial.folder, values.get(trial.key))
            diff = mutant.diff(sources[mutant.file])
            results.append(MutantResult(name, mutant.operator, fate, detail, diff))
    return summarise(results), results


def _solution_folders(audit: AuditContext) -> dict[str, Path]:
    """By their place in a solution's folder."""
    return {f"steps/{s.name}/" if s.name else "": s.solution for s in audit.steps}


def _originals(audit: AuditContext) -> dict[str, bytes]:
    return {
        f"/{prefix}{path[1:]}": content
        for prefix, folder in _solution_folders(audit).items()
        for path, content in small_files(folder).items()
    }


def _sources(audit: AuditContext) -> dict[str, str]:
    return {
        path[1:]: content.decode()
        for path, content in _originals(audit).items()
        if is_source(path, content) and content.decode(errors="replace").encode() == content
    }


def _code_among(sources: dict[str, str]) -> dict[str, str]:
    """Beside other sources, solve.sh only puts them in place."""
    others = {path: text for path, text in sources.items() if not path.endswith("solve.sh")}
    return others or sources


def _trial(audit: AuditContext, name: str, mutant: Mutant, text: str) -> Trial:
    folder = audit.batch.folder / "solutions" / name
    for prefix, source in _solution_folders(audit).items():
        copy_files(files_under(source), folder / prefix)
    write_file(folder, mutant.file, mutant.apply(text).encode())
    # Listing what a container holds takes seconds, and of a file that is only copied we know it.
    is_copied = text.encode() in audit.written.values()
    return audit.batch.trial(
        f"mutant {name}",
        ProbingSolver(
            Solution("mutant", script_folder=folder), keeps_changes=not is_copied, must_succeed=True
        ),
        timed=audit.batch.task.is_timed,
        conditions=audit.patience(),
        fail_fast=True,
        max_tries=1,
    )


def _fate(audit: AuditContext, name: str, folder: Path, result: Result | None) -> tuple[Fate, str]:
    if result is None:
        return "left out", ""
    outcome, written = result.outcome, small_files(folder / "changes")
    if result.broke_before_verifying:
        return "left out", outcome.reason
    if outcome.passed:
        if written and written == audit.written:
            return "no effect", "it writes the same files as the reference"
        why = audit.batch.task.config.settings.audit.harmless.get(name)
        return ("harmless", why) if why else ("survived", "")
    own = small_files(audit.batch.folder / "solutions" / name)
    if (
        not result.solved
        or _unparsable(own) - _unparsable(_originals(audit))
        or any(_BUILD_CHECK.fullmatch(check) for check in outcome.failed_checks)
        or _unparsable(written) - _unparsable(audit.written)
        or _build_errors(folder) > _build_errors(audit.reference_folder)
    ):
        return "does not build", ""
    return "caught", ", ".join(outcome.failed_checks)


def _unparsable(files: Mapping[str, bytes]) -> set[str]:
    broken = set()
    for path in (path for path in files if path.endswith(".py")):
        try:
            with warnings.catch_warnings(action="ignore"):
                ast.parse(files[path])
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            broken.add(path)
    return broken


def _build_errors(folder: Path) -> int:
    places = [folder, *folder.glob("steps/*")]
    logs = [log.read_bytes() for place in places for log in place.glob("*.log")]
    kept = [small_files(place / "verifier") for place in places]
    logs += [log for files in kept for path, log in files.items() if path.endswith(_LOGS)]
    return sum(len(_BUILD_ERROR.findall(log)) for log in logs)


def summarise(results: list[MutantResult]) -> AuditCheck:
    place, fates = ("mutants", "mutants"), Counter(result.fate for result in results)
    graded = sum(fates[fate] for fate in _GRADED)
    others = ", ".join(f"{count} {fate}" for fate, count in fates.items() if fate != "caught")
    if not graded:
        if fates["left out"]:
            return AuditCheck(*place, "left out", others)
        return AuditCheck(*place, "not applicable", others or "the reference has no code to change")
    evidence = f"{fates['caught']} of {graded} caught" + (f"; {others}" if others else "")
    if not fates["survived"]:
        return AuditCheck(*place, "left out" if fates["left out"] else "ok", evidence)
    fix = (
        "Add an input or a check for each survivor that is wrong. List the others under "
        "[metadata.solvable.audit.harmless], with why."
    )
    is_weak = fates["caught"] < LEAST_CAUGHT * (fates["caught"] + fates["survived"])
    if fates["left out"] and not is_weak:
        return AuditCheck(*place, "left out", evidence)
    return AuditCheck(*place, "finding" if is_weak else "review", evidence, fix)
