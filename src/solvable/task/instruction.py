"""Fill a task's limits into its instruction, so that each is written once."""

import json
import re

from solvable.errors import InvalidTaskError, Problem, suggest
from solvable.task.model import Task
from solvable.task.reading import read_text

# Narrow enough to leave code such as `{{1, 0}, {0, 1}}` alone.
_PLACEHOLDER = re.compile(r"\{\{ *+([A-Za-z][\w.-]*+) *+\}\}")


def render_instruction(task: Task) -> str:
    path = task.folder / "instruction.md"
    text = read_text(path)
    values = _values(task)
    problems = [
        Problem(path, f"line {number}", f"unknown placeholder {name}; {suggest(name, values)}")
        for number, line in enumerate(text.split("\n"), start=1)
        for name in _PLACEHOLDER.findall(line)
        if name not in values
    ]
    if problems:
        raise InvalidTaskError(problems)
    return _PLACEHOLDER.sub(lambda match: values[match[1]], text)


def _values(task: Task) -> dict[str, str]:
    settings = task.config.settings
    values = {f"parameters.{name}": _show(value) for name, value in settings.parameters.items()}
    for name, gate in settings.gates.items():
        values[f"gates.{name}"] = f"{_show(gate.limit)} {gate.unit}".strip()
        values[f"gates.{name}.limit"] = _show(gate.limit)
        if gate.target is not None:
            values[f"gates.{name}.target"] = _show(gate.target)
    if task.config.agent.timeout_sec:
        values["hours"] = f"{task.config.agent.timeout_sec / 3600:g}"
    return values


def _show(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    return value if isinstance(value, str) else json.dumps(value)
