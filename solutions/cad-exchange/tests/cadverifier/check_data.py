"""The check_data hook: refuses a folder whose STEP files are broken, naming every one."""

import os
import sys
from pathlib import Path

from cadverifier.user_data import DataError, read_step_files

if __name__ == "__main__":
    try:
        read_step_files(Path(os.environ["SOLVABLE_DATA"]), os.environ["SOLVABLE_DATA_LABEL"])
    except DataError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
