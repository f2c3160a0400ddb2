"""The check_data hook: refuses a folder of drives that cannot be graded, naming every one."""

import os
import sys
from pathlib import Path

from navscore.drive import DriveError
from navscore.scenario import make_scenario
from verifier.inputs import drive_makers

REFUSED = 2


def problems(data_dir: Path) -> list[str]:
    try:
        makers = drive_makers(data_dir, seed=0, count=0)
    except DriveError as error:
        return [str(error)]
    found = []
    for make_drive in makers:
        try:
            # A drive that has room for one seed's faults has room for any.
            make_scenario(make_drive(), seed=0)
        except DriveError as error:
            found.append(str(error))
    return found


if __name__ == "__main__":
    if refusals := problems(Path(os.environ["SOLVABLE_DATA"])):
        print("\n".join(refusals), file=sys.stderr)
        sys.exit(REFUSED)
