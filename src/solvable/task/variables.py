"""Values of the form ${NAME} and ${NAME:-default}, which come from the host."""

import os
import re
from collections.abc import Mapping

from solvable.errors import InvalidTaskError, Problem
from solvable.task.compose import COMPOSE_FILE, variables_in
from solvable.task.model import Task
from solvable.task.steps import environments, steps

_TEMPLATE = re.compile(r"\$\{([^}:]+)(?::-(.*))?\}")


def host_variables(task: Task) -> dict[str, str]:
    """The host's variables that the task asks for. One with no value or default is a problem."""
    tables: list[Mapping[str, str]] = [task.config.environment.env, task.config.solution.env]
    for step in steps(task.config, task.folder):
        tables.append(step.verifier.env)
        if step.verifier_environment:
            tables.append(step.verifier_environment.config.env)
    asked = [
        (key, match)
        for table in tables
        for key, value in table.items()
        if (match := _TEMPLATE.fullmatch(value))
    ]
    problems = [
        Problem(task.config_file, f"env.{key}", f"needs {match[1]}; set it, or give a default")
        for key, match in asked
        if match[1] not in os.environ and match[2] is None
    ]
    if problems:
        raise InvalidTaskError(list(dict.fromkeys(problems)))
    names = [match[1] for _, match in asked]
    for environment in environments(task.config, task.folder):
        if environment.has_services:
            names += sorted(variables_in(environment.folder / COMPOSE_FILE))
    return {name: os.environ[name] for name in names if name in os.environ}


def resolve(table: Mapping[str, str], variables: Mapping[str, str]) -> dict[str, str]:
    return {
        key: variables.get(match[1], match[2]) if (match := _TEMPLATE.fullmatch(value)) else value
        for key, value in table.items()
    }
