"""solvable list"""

from argparse import Namespace

from solvable.cli import exit_codes
from solvable.cli.terminal import table
from solvable.errors import UsageError
from solvable.task.finding import task_folders
from solvable.task.loading import load_task


def run(_: Namespace) -> int:
    rows = [("task", "domain", "hours", "description")]
    complaints = []
    for name, folder in task_folders().items():
        try:
            config = load_task(folder).config
        except UsageError as error:
            complaints.append(f"{name}: {error}")
            rows.append((name, "", "", "(invalid)"))
            continue
        hours = f"{config.agent.timeout_sec / 3600:g}" if config.agent.timeout_sec else ""
        description = config.task.description if config.task else ""
        rows.append((name, config.settings.domain, hours, description))
    print(*table(rows, right_aligned=(2,)), sep="\n")
    if complaints:
        raise UsageError("\n".join(complaints))
    return exit_codes.PASSED
