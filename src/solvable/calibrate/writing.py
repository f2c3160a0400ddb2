"""Put new limits into task.toml, and change nothing else in it."""

import codecs
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from solvable.calibrate.limits import TomlPath
from solvable.errors import UsageError
from solvable.kit.atomic import write_text
from solvable.task.model import Task


def write_limits(task: Task, values: Mapping[TomlPath, float]) -> None:
    path = Path(os.path.realpath(task.config_file))
    content = path.read_bytes()
    text = content.decode("utf-8-sig").replace("\r\n", "\n")
    if tomllib.loads(text) != task.document:
        raise UsageError(f"{path} was edited meanwhile, so it is left alone; calibrate again")
    document = tomlkit.parse(text if text.endswith("\n") else f"{text}\n")
    for (*tables, key), value in values.items():
        table: Any = document
        for part in tables:
            if isinstance(part, str) and part not in table:
                table[part] = {}
            table = table[part]
        keeps_point = isinstance(table.get(key), float) and "timeout" in str(key)
        table[key] = int(value) if value.is_integer() and not keeps_point else value
    text = tomlkit.dumps(document).replace("\n", "\r\n" if b"\r\n" in content else "\n")
    write_text(path, "\ufeff" * content.startswith(codecs.BOM_UTF8) + text)
