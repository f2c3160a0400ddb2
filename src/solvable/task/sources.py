"""Which repository file goes where in a bundle, and how it is copied."""

import stat
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from solvable import kit
from solvable.errors import InvalidTaskError, Problem, UsageError
from solvable.support.folders import walk
from solvable.task.model import Task

Sources = dict[PurePosixPath, Path]

KIT = Path(kit.__file__).parent
BENCH_MODULE = "bench.py"

_GENERATED = (
    "starter/gates.json",
    "tests/gates.json",
    "tests/Dockerfile",
    "tests/solvable",
    "tests/toolchains",
)


def files_under(source: Path) -> Sources:
    """The files of a folder by relative path, without git's records; or one file, as `.`."""
    paths = walk(source, follow_links=True) if source.is_dir() else [source]
    relative = {PurePosixPath(path.relative_to(source)): path for path in paths if path.is_file()}
    return {name: path for name, path in relative.items() if ".git" not in name.parts}


def kit_files() -> Sources:
    """What a verifier needs of the kit, by path within it."""
    return {name: path for name, path in files_under(KIT).items() if str(name) != BENCH_MODULE}


def plan_sources(task: Task) -> tuple[Sources, list[Problem]]:
    """The files of starter/, solution/ and tests/: the task's own and the mapped ones."""
    own = [task.folder / name for name in ("starter", "solution", "tests")]
    entries = [(folder.name, folder, "") for folder in own if folder.is_dir()]
    entries += [
        (target, task.root / source, f'metadata.solvable.bundle."{target}"')
        for target, source in task.config.settings.bundle.items()
    ]
    sources: Sources = {}
    problems = []
    for target, source, key in entries:
        try:
            if not source.exists():
                raise UsageError(f"{source} is missing; give a path within {task.root}")
            _merge(sources, PurePosixPath(target), files_under(source))
        except UsageError as error:
            problems.append(Problem(task.config_file if key else task.folder, key, str(error)))
    return sources, problems


def _merge(sources: Sources, target: PurePosixPath, files: Sources) -> None:
    folders = {parent for name in sources for parent in name.parents}
    for relative, path in files.items():
        name = target / relative
        if any(name.is_relative_to(generated) for generated in _GENERATED):
            raise UsageError(f"{path} would land on {name}, which assembly writes; rename it")
        if name in folders or any(place in sources for place in (name, *name.parents)):
            raise UsageError(f"{path} would land on {name}, which is taken; keep one of the two")
        sources[name] = path


def saved_on_windows(content: bytes) -> bool:
    first_line = content[:4096].partition(b"\n")[0] + b"\n"
    return as_saved_on_linux(first_line) != first_line


def as_saved_on_linux(content: bytes) -> bytes:
    """With no byte order mark and no CRLF. All other bytes stay, text or not."""
    text = content.decode("utf-8-sig", errors="surrogateescape")
    return text.replace("\r\n", "\n").encode(errors="surrogateescape")


def copy_files(sources: Mapping[PurePosixPath, Path], folder: Path) -> None:
    """Copy with modes that depend on content alone, and scripts as Linux can run them."""
    for name, source in sources.items():
        try:
            content = source.read_bytes()
        except OSError as error:
            problem = Problem(source, "", f"cannot be read: {error.strerror}")
            raise InvalidTaskError([problem]) from error
        is_script = as_saved_on_linux(content[:8]).startswith(b"#!") or name.suffix == ".sh"
        if (is_script or name.suffix == ".patch") and saved_on_windows(content):
            content = as_saved_on_linux(content)
        is_binary_program = content.startswith(b"\x7fELF") and source.stat().st_mode & stat.S_IXUSR
        write_file(folder, name, content, runs=bool(is_script or is_binary_program))


def write_file(
    folder: Path, name: PurePosixPath | str, content: bytes, *, runs: bool = False
) -> None:
    """Modes are explicit, since the umask would change the image's layers."""
    for parent in reversed(PurePosixPath(name).parents):
        if not (folder / parent).is_dir():
            (folder / parent).mkdir(parents=True)
            (folder / parent).chmod(0o755)
    (folder / name).write_bytes(content)
    (folder / name).chmod(0o755 if runs else 0o644)
