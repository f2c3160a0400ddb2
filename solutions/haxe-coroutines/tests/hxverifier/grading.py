"""The checks on a compiler that has been built."""

import json
import math
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from hxsuites.compiler import with_compiler
from hxsuites.suites import READERS, run_suite
from hxsuites.work import SIZE, WorkError, count_work
from hxverifier import canaries, library, user_programs
from hxverifier.batch import run_batch
from hxverifier.compare import ProgramRunner, find_mismatches, first_of_each
from hxverifier.generate.families import Family, make_family, share_out
from hxverifier.program import Program, read_support
from solvable.kit import Check, Verifier
from solvable.kit.upstream import Project, Runner, TimeAccount, read_tap
from solvable.kit.upstream.suites import list_problems

_FIRST_PROGRAM = """import haxe.coro.Coroutine;
@:coroutine function answer():Int return 42;
function main() Coroutine.start(answer, result -> Out.line("" + result));
"""


class Grader:
    def __init__(self, verifier: Verifier, project: Project) -> None:
        self.verifier, self.project = verifier, project
        self.account = TimeAccount(verifier, "test-time")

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
                detail=f"{summary}\n{list_problems(problems)}".strip(),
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
        with self._turn("program_command_s") as runner:
            problems = library.find_wrongly_accepted(runner, rejections, self.verifier.cpus)
        detail = list_problems(problems) or f"{len(rejections)} wrong programs are rejected"
        yield Check("compile-errors", not problems, detail=detail)

    def work(self) -> Check:
        verifier, draw = self.verifier, random.Random(f"{self.verifier.seed} work")
        verifier.progress("counting the instructions of four workloads")
        size, salt = round(SIZE * draw.uniform(0.9, 1.1)), draw.randrange(10_000)
        with self._turn("suite_command_s") as runner:
            try:
                work = count_work(runner, verifier.cpus, size, salt)
            except WorkError as error:
                return verifier.measure("work", math.inf, detail=str(error))
        return verifier.measure("work", round(work.ratio, 2), detail=work.describe())

    def existing_suites(self) -> Iterator[Check]:
        verifier = self.verifier
        for name, suite in self.project.suites.items():
            verifier.progress(f"running the compiler's suite {name}")
            plant = partial(canaries.plant, name, verifier.seed)
            with self._turn("suite_command_s") as runner:
                result = run_suite(suite, runner, verifier.cpus, plant)
            yield suite.check(result, READERS.get(name, read_tap))

    def _all_must_pass(
        self, name: str, programs: Sequence[Program], run: ProgramRunner = run_batch
    ) -> Check:
        tolerated = 0 if run is run_batch else len(programs)
        failed, problems = self._run(programs, tolerated, run)
        detail = (
            list_problems(problems) or f"{len(programs)} of {len(programs)} pass on both targets"
        )
        return Check(name, not failed, input=next(iter(failed), None), detail=detail)

    def _run(
        self, programs: Sequence[Program], tolerated: int, run: ProgramRunner = run_batch
    ) -> tuple[list[str], list[str]]:
        """The names of the programs that failed, and why each did."""
        with self._turn("program_command_s") as runner:
            mismatches = find_mismatches(runner, programs, self.verifier.cpus, tolerated, run)
        for mismatch in mismatches:
            mismatch.save(self.verifier.logs_dir / "failed")
        firsts = first_of_each(mismatches)
        return [first.program.name for first in firsts], [first.describe() for first in firsts]

    @contextmanager
    def _turn(self, command_limit: str) -> Iterator[Runner]:
        with self.account.turn(self.verifier.parameters[command_limit]) as runner:
            yield with_compiler(self.project.tree, runner)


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
