"""What is too slow for every change. Runs every step, then lists those that failed."""

import argparse
import secrets
import shlex
import sys
from collections.abc import Iterator, Sequence

from repository import ROOT, load_tasks, on_host, shared_data, tests_folder
from solvable.cli import values
from solvable.cli.main import guarded
from solvable.task.model import Task

_SEED_COUNT = 3
_NO_TEST_SELECTED = 5  # pytest's exit code.
_DRIVER_STEPS = (
    ["sh", "ci/apt-install", "chromium"],
    ["ci/python", "-m", "pip", "install", "--quiet", "--editable", ".[dev,browser,local-model]"],
    ["ci/python", "-m", "pytest", "-m", "nightly", "tests/solvable"],
    ["ci/bench-drivers"],
    ["ci/lint-workflows"],
)


def steps_of(task: Task, seeds: Sequence[int]) -> Iterator[list[str]]:
    settings, data = task.config.settings, shared_data(task)
    for inputs in ([], *([[f"--data={data}"]] if data else [])):
        yield from (["solvable", "verify", *inputs, f"--seed={seed}", task.name] for seed in seeds)
        if settings.hooks.bench:
            yield ["solvable", "bench", *inputs, task.name]
    in_lab = ["env", f"SOLVABLE_SEED={seeds[0]}", "ci/lab", "--task", task.name]
    if (ROOT / tests_folder(task)).is_dir():
        yield [*in_lab, "pytest", "-m", "nightly", tests_folder(task)]
    yield from ([*in_lab, *command] for command in settings.development.nightly)
    yield ["ci/harbor", task.name]


def main() -> int:
    parser = argparse.ArgumentParser(prog="ci/nightly", description=__doc__)
    parser.add_argument("tasks", metavar="TASK", nargs="*", help="only the steps of these")
    text = f"to repeat a night; default: {_SEED_COUNT} new ones"
    parser.add_argument("--seed", metavar="N", type=values.seed, action="append", help=text)
    parser.add_argument("--dry-run", action="store_true", help="only list the steps")
    options = parser.parse_args()
    seeds = options.seed or [secrets.randbits(30) for _ in range(_SEED_COUNT)]
    seeds_line = f"Seeds: {' '.join(f'--seed {seed}' for seed in seeds)}"
    print(seeds_line)
    tasks = load_tasks(options.tasks)
    steps = [step for task in tasks for step in steps_of(task, seeds)]
    steps += [["ci/audit-all", *options.tasks], *(() if options.tasks else _DRIVER_STEPS)]
    failed = []
    for step in steps:
        print(f"== {shlex.join(step)}")
        code = 0 if options.dry_run else on_host(step)
        if code != 0 and not (code == _NO_TEST_SELECTED and "pytest" in step):
            failed.append(shlex.join(step))
    print(seeds_line, "\n  ".join(["Failed:", *failed]) if failed else "No step failed", sep="\n")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(guarded(main))
