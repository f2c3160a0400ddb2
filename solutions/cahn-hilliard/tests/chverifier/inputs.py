"""The questions to grade on: drawn from the seed, or about the user's own instance files."""

import os
from dataclasses import replace
from pathlib import Path
from random import Random

from chharness.instance import Instance, InstanceError, read_instance
from chharness.question import Question, ask
from chverifier.fairness import Survey
from chverifier.suite import CASES, draw_instance

MAX_FILES = 50


def make_questions(
    seed: int, data_dir: Path | None, survey: Survey, amplification_limit: float
) -> list[Question]:
    if data_dir is None:
        instances = [draw_instance(case, seed, survey, amplification_limit) for case in CASES]
    else:
        instances = read_instances(data_dir, survey, amplification_limit)
    return [ask(instance, Random(f"{seed} points {instance.name}")) for instance in instances]


def read_instances(data_dir: Path, survey: Survey, amplification_limit: float) -> list[Instance]:
    """Raises InstanceError with the problems of every file."""
    label = Path(os.environ.get("SOLVABLE_DATA_LABEL", data_dir))
    names = sorted(path.relative_to(data_dir) for path in data_dir.rglob("*") if path.is_file())
    names = [
        name
        for name in names
        if name.suffix.lower() == ".toml" and not any(p.startswith(".") for p in name.parts)
    ]
    if not 1 <= len(names) <= MAX_FILES:
        raise InstanceError(f"{label}: holds {len(names)} .toml files; give it 1 to {MAX_FILES}")
    instances, problems = [], []
    for name in names:
        try:
            instance = read_instance(data_dir / name, str(label / name))
        except InstanceError as error:
            problems.append(str(error))
            continue
        problems += [
            f"{label / name}: {o}" for o in survey.objections(instance, amplification_limit)
        ]
        instances.append(replace(instance, name=str(name.with_suffix(""))))
    if problems:
        raise InstanceError("\n".join(problems))
    return instances
