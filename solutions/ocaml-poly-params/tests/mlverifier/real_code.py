"""Libraries that know nothing of the feature must compile to the same types and code."""

import contextlib
import difflib
import json
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mlverifier.compiler import UNPATCHED, Compiler, folder_of
from solvable.kit import Check
from solvable.kit.upstream import Runner
from solvable.kit.upstream.suites import list_problems

PROJECTS = Path("/opt/real-code")
Listings = dict[str, str]


@contextlib.contextmanager
def compilations(project: Path, tree: Path) -> Iterator[list[tuple[Path, list[str]]]]:
    """In a copy of the project: each file's folder, and the arguments that end with its name."""
    libraries = [f"-I={tree}/otherlibs/{name}" for name in ("unix", "str")]
    with folder_of({}) as copy:
        steps = []
        for library in sorted(project.iterdir()):
            folder = Path(shutil.copytree(library, copy / library.name))
            folder.chmod(0o1777)
            files = json.loads((library / "build.json").read_text(encoding="utf-8"))
            steps += [(folder, [*libraries, *options, file]) for file, options in files.items()]
        yield steps


def listings(compiler: Compiler, project: Path) -> Listings:
    """What `-dlambda` and `-i` print, up to the first file that does not compile."""
    found = {}
    with compilations(project, compiler.tree) as steps:
        for folder, arguments in steps:
            name = f"{project.name}/{folder.name}/{arguments[-1]}"
            code = compiler.run(
                folder, "ocamlc.opt", "-c", "-dlambda", "-dno-unique-ids", *arguments
            )
            found[f"{name}.lambda"] = f"{code.ending}\n{code.stderr}"
            if code.status != 0:
                break
            types = compiler.run(folder, "ocamlc.opt", "-i", *arguments)
            found[f"{name}.types"] = f"{types.ending}\n{types.stdout}"
    return found


def check_real_code(
    turn: Callable[[], contextlib.AbstractContextManager[Compiler]], failures_dir: Path, cpus: int
) -> Check:
    def all_listings(compiler: Compiler) -> Listings:
        with ThreadPoolExecutor(cpus) as pool:
            found = pool.map(lambda it: listings(compiler, it), sorted(PROJECTS.iterdir()))
            return {name: text for project in found for name, text in project.items()}

    expected = all_listings(Compiler(Runner(), UNPATCHED))
    if broken := [name for name, text in expected.items() if not text.startswith("exited with 0")]:
        raise RuntimeError(f"the unpatched compiler fails on {broken}")
    with turn() as compiler:
        found = all_listings(compiler)
    problems = []
    # Files are missing only after one that differs.
    for name in (name for name in found if found[name] != expected[name]):
        before, after = (it[name].splitlines(keepends=True) for it in (expected, found))
        difference = "".join(difflib.unified_diff(before, after, "expected", "found"))
        problems.append(f"{name}\n{difference[:600]}")
        (failures_dir / name).parent.mkdir(parents=True, exist_ok=True)
        (failures_dir / f"{name}.diff").write_text(difference, encoding="utf-8")
    detail = list_problems(problems) or f"{len(expected) // 2} files"
    return Check("real-code", found == expected, detail=detail)
