"""The checks on a compiler that has been built."""

import json
import math
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from hxsuites.launcher import Launcher
from hxsuites.outcome import read_baseline
from hxsuites.suites import SUITES
from hxsuites.workspace import Workspace
from hxverifier import canaries, library, user_programs
from hxverifier.batch import run_batch
from hxverifier.compare import Run, find_mismatches, first_of_each
from hxverifier.generate.families import Family, make_family, share_out
from hxverifier.program import Program, read_support
from solvable.kit import Check, Verifier, measure_slowdown

_LISTED_PROBLEMS = 5
_FIRST_PROGRAM = """import haxe.coro.Coroutine;
@:coroutine function answer():Int return 42;
function main() Coroutine.start(answer, result -> Out.line("" + result));
"""


@dataclass
class Grader:
    """`used_s` is the time that the submission has had, in the reference machine's seconds."""

    verifier: Verifier
    compiler: Path
    used_s: float = 0.0

    def first_program(self) -> Check:
        modules = read_support("Out") | {"First": _FIRST_PROGRAM}
        return self._all_must_pass(
            "first-program", [Program("First", modules, "First.main", "42\n")]
        )

    def generated_programs(self) -> Iterator[Check]:
        verifier = self.verifier
        families = {}
        for name, size in share_out(verifier.parameters["programs"]).items():
            verifier.progress(f"running {size} generated programs: {name}")
            families[name] = make_family(name, size, verifier.seed, verifier.cpus)
            tolerated = math.floor(size * verifier.gates[name].limit / 100)
            failed, problems = self._run(families[name].programs, tolerated)
            _save_coverage(verifier.logs_dir, families)
            summary = f"{size - len(failed)} of {size} programs pass on both targets"
            if len(failed) > tolerated:
                summary = f"At most {summary}"
            yield verifier.measure(
                name,
                round(100 * len(failed) / size, 1),
                input=next(iter(failed), None),
                detail=f"{summary}\n{_summarise(problems)}".strip(),
            )
        verifier.note(_describe_coverage(list(families.values())))

    def user_programs(self, folder: Path) -> Iterator[Check]:
        programs = user_programs.read_programs(folder)
        self.verifier.progress(f"running {len(programs)} programs of your own")
        yield self._all_must_pass("own-programs", programs, user_programs.run_each)

    def library_suite(self) -> Iterator[Check]:
        self.verifier.progress("running the library's suite")
        yield self._all_must_pass("library", library.read_tests())
        rejections = library.read_rejections()
        with self._turn("program_command_s") as launcher:
            problems = library.find_wrongly_accepted(launcher, rejections, self.verifier.cpus)
        detail = _summarise(problems) or f"{len(rejections)} wrong programs are rejected"
        yield Check("compile-errors", not problems, detail=detail)

    def existing_suites(self) -> Iterator[Check]:
        verifier = self.verifier
        baseline = read_baseline()
        counts = {name: outcome.tests for name, outcome in baseline.items()}
        if counts != verifier.parameters["suite_tests"]:
            raise RuntimeError(f"task.toml has other counts than the unpatched compiler: {counts}")
        root = Path(tempfile.mkdtemp(prefix="suites-"))
        workspace = Workspace.create(root, Launcher(self.compiler), verifier.cpus)
        planted = canaries.plant(root, verifier.seed)
        for name, suite in SUITES.items():
            verifier.progress(f"running the compiler's suite {name}")
            with self._turn("suite_command_s") as launcher:
                outcome = suite(replace(workspace, launcher=launcher))
            outcome = planted.get(name, canaries.Canaries()).remove_from(outcome)
            problems = outcome.regressions(baseline[name])
            detail = _summarise(problems) or f"{outcome.tests} tests, no new failure"
            yield Check(f"suite-{name}", not problems, detail=detail)

    def _all_must_pass(self, name: str, programs: Sequence[Program], run: Run = run_batch) -> Check:
        tolerated = 0 if run is run_batch else len(programs)
        failed, problems = self._run(programs, tolerated, run)
        detail = _summarise(problems) or f"{len(programs)} of {len(programs)} pass on both targets"
        return Check(name, not failed, input=next(iter(failed), None), detail=detail)

    def _run(
        self, programs: Sequence[Program], tolerated: int, run: Run = run_batch
    ) -> tuple[list[str], list[str]]:
        """The names of the programs that failed, and why each did."""
        with self._turn("program_command_s") as launcher:
            mismatches = find_mismatches(launcher, programs, self.verifier.cpus, tolerated, run)
        for mismatch in mismatches:
            mismatch.save(self.verifier.logs_dir / "failed")
        firsts = first_of_each(mismatches)
        return [first.program.name for first in firsts], [first.describe() for first in firsts]

    @contextmanager
    def _turn(self, command_limit: str) -> Iterator[Launcher]:
        """Runs the submission on what is left of its time, and then ends its processes."""
        verifier = self.verifier
        slowdown = max(1.0, measure_slowdown().wall)
        start = time.monotonic()
        left_s = verifier.gates["test-time"].limit - self.used_s
        yield Launcher(
            self.compiler,
            verifier.sandbox.command,
            command_limit_s=verifier.parameters[command_limit] * slowdown,
            deadline=start + left_s * slowdown,
        )
        verifier.sandbox.end_processes()
        self.used_s += (time.monotonic() - start) / slowdown


def _summarise(problems: Sequence[str]) -> str:
    more = len(problems) - _LISTED_PROBLEMS
    return "\n".join([*problems[:_LISTED_PROBLEMS], *([f"and {more} more"] if more > 0 else [])])


def _save_coverage(logs_dir: Path, families: dict[str, Family]) -> None:
    document = {
        name: {" / ".join(place): count for place, count in sorted(family.suspensions.items())}
        for name, family in families.items()
    }
    (logs_dir / "coverage.json").write_text(json.dumps(document, indent=2) + "\n")


def _describe_coverage(families: Sequence[Family]) -> str:
    places: Counter[tuple[str, str]] = sum((family.suspensions for family in families), Counter())
    return (
        f"The generated programs suspend {places.total()} times, in {len(places)} positions of "
        f"{len({construct for construct, _ in places})} constructs, nested up to "
        f"{max(family.deepest for family in families)} deep; verifier/coverage.json lists them"
    )
