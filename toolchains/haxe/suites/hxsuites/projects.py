"""Runs the build files of tests/misc by the rules of its own runner, several at a time."""

import re
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from solvable.kit.upstream import Finished, Runner, Suite, SuiteResult

_NEED_A_NETWORK = {"Issue11737"}
_REPOSITORY = Path("/opt/haxelib/repository")


def run_projects(suite: Suite, folders: Sequence[str], runner: Runner, jobs: int) -> SuiteResult:
    projects = [
        project
        for folder in folders
        for project in sorted((suite.source / folder).iterdir())
        if project.is_dir() and project.name not in _NEED_A_NETWORK
    ]
    std = Path(runner.env["HAXE_STD_PATH"])
    with suite.copy() as copy:
        # Some projects add a library, so they need a repository that they can add to.
        repository = shutil.copytree(_REPOSITORY, copy.with_name("haxelib"))
        repository.chmod(0o1777)
        runner = replace(runner, env={**runner.env, "HAXELIB_PATH": str(repository)})

        def run_build_file(file: Path) -> tuple[str, str]:
            relative = file.relative_to(suite.source)
            cwd = copy / relative.parent
            return str(relative), _find_problem(
                file, runner.run(["haxe", file.name], cwd), cwd, std
            )

        # The build files of one project can depend on each other.
        def run_project(project: Path) -> list[tuple[str, str]]:
            return [run_build_file(file) for file in _build_files(project)]

        with ThreadPoolExecutor(jobs) as pool:
            results = [result for batch in pool.map(run_project, projects) for result in batch]
    return SuiteResult(len(results), {name: problem for name, problem in results if problem})


def _build_files(project: Path) -> list[Path]:
    return [
        file
        for file in sorted(project.rglob("*.hxml"))
        if not file.name.endswith("-each.hxml")
        and not any(part.endswith(".disabled") for part in file.parts)
    ]


def _find_problem(file: Path, finished: Finished, cwd: Path, std: Path) -> str:
    must_fail = file.name.endswith("-fail.hxml")
    if finished.status is None or (finished.status != 0) != must_fail:
        return finished.describe()
    for stream, actual in (("stdout", finished.stdout), ("stderr", finished.stderr)):
        answer = file.with_name(f"{file.name}.{stream}")
        if answer.exists():
            expected = _fill_in(answer.read_text(errors="replace"), cwd, std)
            if _hide_std_positions(actual, std) != _hide_std_positions(expected, std):
                return f"{stream} differs:\n{actual[:1000]}"
    return ""


def _fill_in(template: str, cwd: Path, std: Path) -> str:
    text = template.replace("::cwd::", str(cwd)).replace("::std::", str(std))
    return re.sub(r"\$\$normPath\(([^,)]*)(?:,[^)]*)?\)", r"\1", text)


def _hide_std_positions(text: str, std: Path) -> str:
    position = r"([A-Za-z/]+\.hx):\d+:( characters? \d+(-\d+)( :)?)"
    return re.sub(re.escape(str(std)) + position, r"\1:???:", text.strip())
