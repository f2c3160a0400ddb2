"""Write a small, sound task to start from."""

import os
import re
import secrets
import shutil
from pathlib import Path

from solvable.errors import UsageError
from solvable.support.folders import repository_root
from solvable.task.sources import copy_files, files_under


def create_task(folder: Path) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", folder.name):
        raise UsageError(f"{folder.name!r} is no task name; use up to 64 letters, digits, - and _")
    if os.path.lexists(folder):
        raise UsageError(f"{folder} exists already; choose another name")
    partial = folder.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        copy_files(files_under(repository_root() / "templates/task"), partial)
        config = partial / "task.toml"
        text = config.read_text(encoding="utf-8")
        config.write_text(text.replace("local/template", f"local/{folder.name}"), encoding="utf-8")
        partial.rename(folder)
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise UsageError(f"cannot make {folder}: {error.strerror}; name another place") from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)
