"""Where OCaml 5.5.2 gives another answer than the verifier's truth, and why."""

import re
import tomllib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mlverifier.case import Case
from mlverifier.compiler import SUBMITTED, Compiler
from mlverifier.grading import COMMAND_LIMIT_S, families, first_problem, truths
from solvable.kit.bench import Figure
from solvable.kit.cpus import usable_cpus
from solvable.kit.upstream import Runner

PEER = Path("/opt/peer")
_REASONS = Path(__file__).with_name("disagreements.toml")
_REPORT = Path("/out/disagreements.txt")
# The peer's package is used for its bytecode compiler alone.
_WAYS = ("typing", "bytecode", "principal", "interface")


def disagreements(seed: int) -> Iterator[Figure]:
    name = "disagreements with the peer that have no explanation"
    if not PEER.exists():
        yield Figure(name, None, target=0, note="the image could not get OCaml 5.5.2")
        return
    cases = [case for _, family in families(seed) for case in family]
    with ThreadPoolExecutor(usable_cpus()) as pool:
        ours, theirs = zip(*pool.map(_problems, cases), strict=True)
    explained = [(problem, _reason(problem)) for problem in theirs if problem]
    report = (f"{problem}\nWhy: {reason or 'not explained'}\n\n" for problem, reason in explained)
    _REPORT.write_text("".join(report), encoding="utf-8")
    note = f"of {len(cases)}; {_REPORT.name} has the peer's"
    wrong = sum(map(bool, ours))
    yield Figure("programs with another answer", wrong, peer=len(explained), target=0, note=note)
    yield Figure(name, sum(not reason for _, reason in explained), target=0)


def _problems(case: Case) -> tuple[str | None, ...]:
    expected = {way: outcome for way, outcome in truths(case).items() if way in _WAYS}
    runner = Runner(command_limit_s=COMMAND_LIMIT_S)
    return tuple(first_problem(Compiler(runner, it), case, expected) for it in (SUBMITTED, PEER))


def _reason(problem: str) -> str | None:
    known = tomllib.loads(_REASONS.read_text(encoding="utf-8"))["disagreement"]
    return next((it["why"] for it in known if re.match(it["problem"], problem, re.DOTALL)), None)
