"""Each task's limit and domain, from task.toml files of any age."""

from dataclasses import dataclass
from pathlib import Path

from solvable.errors import InvalidTaskError, UsageError
from solvable.score.documents import table, tables, text
from solvable.score.runs import Skipped
from solvable.score.trajectories import total
from solvable.task.finding import task_folders, tasks_below
from solvable.task.reading import read_toml


@dataclass(frozen=True)
class Entry:
    limit_s: float | None = None
    domain: str = ""


class Catalogue:
    """Holds our own tasks, and those in `folders`: task folders, or files called NAME.toml."""

    def __init__(self, folders: list[Path], skipped: list[Skipped]) -> None:
        self._entries: dict[str, Entry] = {}
        files = [folder / "task.toml" for folder in task_folders().values()]
        for folder in folders:
            found = [*folder.glob("*.toml"), *(task / "task.toml" for task in tasks_below(folder))]
            if not found:
                raise UsageError(f"--tasks {folder}: holds no task.toml; name a folder of tasks")
            files += found
        for file in files:
            try:
                self._add(file)
            except InvalidTaskError as error:
                skipped.append(Skipped(str(file), error.problems[0].message))

    def _add(self, file: Path) -> None:
        document = read_toml(file)
        metadata = table(document, "metadata")
        own_s = table(document, "agent").get("timeout_sec")
        steps_s = [table(s, "agent").get("timeout_sec", own_s) for s in tables(document, "steps")]
        domain = text(table(metadata, "solvable"), "domain") or text(metadata, "domain")
        entry = Entry(total(steps_s or [own_s]), domain or text(metadata, "category"))
        self._entries[file.resolve().parent.name if file.name == "task.toml" else file.stem] = entry
        if name := text(table(document, "task"), "name"):
            self._entries[name] = entry

    def __getitem__(self, task: str) -> Entry:
        return self._entries.get(task) or self._entries.get(task.rpartition("/")[2]) or Entry()
